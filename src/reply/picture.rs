//! Brings a picture within what model clients accept. One that is too large stays in a chat and fails every later turn.

use std::io::Cursor;
use std::path::PathBuf;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, ImageReader, RgbImage};

use crate::Result;

const MAX_SIDE: u32 = 1568;
/// Still under 700 KB once it is in base64.
const MAX_BYTES: usize = 512_000;
const JPEG_QUALITY: u8 = 85;

/// A picture for the model, at most 1,568 px a side and 700 KB.
#[derive(Clone, Debug)]
pub struct Image {
    /// The encoded picture.
    pub bytes: Vec<u8>,
    /// `image/png` or `image/jpeg`.
    pub mime: &'static str,
    /// The file that holds the original. Without one, a command saves the picture in the output folder.
    pub file: Option<PathBuf>,
}

impl Image {
    /// The PNG or JPEG in `bytes`: as it is if it fits, and otherwise as a JPEG that does.
    pub fn fitted(bytes: Vec<u8>, file: Option<PathBuf>) -> Result<Self> {
        let format = image::guess_format(&bytes)?;
        let (width, height) = ImageReader::with_format(Cursor::new(&bytes), format).into_dimensions()?;
        if width.max(height) <= MAX_SIDE && bytes.len() <= MAX_BYTES {
            return Ok(Self { bytes, mime: format.to_mime_type(), file });
        }
        let original = ImageReader::with_format(Cursor::new(&bytes), format).decode()?;
        let mut side = width.max(height).min(MAX_SIDE);
        loop {
            let small = original.thumbnail(side, side).into_rgba8();
            let on_white = RgbImage::from_fn(small.width(), small.height(), |x, y| {
                let [red, green, blue, alpha] = small[(x, y)].0.map(u16::from);
                [red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8).into()
            });
            let mut bytes = Vec::new();
            on_white.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
            if bytes.len() <= MAX_BYTES {
                return Ok(Self { bytes, mime: ImageFormat::Jpeg.to_mime_type(), file });
            }
            side = side * 3 / 4;
        }
    }
}
