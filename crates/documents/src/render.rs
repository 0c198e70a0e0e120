//! Draws pages as PNG files, whole or in tiles.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_syntax::page::Page;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbImage};

use crate::child::PageOutcome;
use crate::{Error, Picture};

/// The rasteriser counts pixels in 16 bits and rounds sizes up to its own tiles.
const MAX_SIDE: f32 = 65_000.0;

pub(crate) struct Renderer<'a, 'f> {
    cache: RenderCache<'a>,
    dpi: u32,
    tile_size: Option<u32>,
    max_pixels: u64,
    folder: &'f Path,
}

impl<'a, 'f> Renderer<'a, 'f> {
    pub fn new(dpi: u32, tile_size: Option<u32>, max_pixels: u64, folder: &'f Path) -> Self {
        Self { cache: RenderCache::new(), dpi, tile_size, max_pixels, folder }
    }

    pub fn page(&self, number: u32, page: &'a Page<'a>) -> PageOutcome<Picture> {
        let (points_wide, points_high) = page.render_dimensions();
        let scale = self.dpi as f32 / 72.0;
        let (width, height) = ((points_wide * scale).round().max(1.0), (points_high * scale).round().max(1.0));
        let excess = (width * height / self.max_pixels as f32).sqrt().max(width.max(height) / MAX_SIDE);
        if excess > 1.0 {
            let (dpi, fitting) = (self.dpi, (self.dpi as f32 / excess) as u32);
            let warning =
                format!("at {dpi} dpi it is {width} by {height} pixels, past the limit; use {fitting} dpi or less");
            return Ok((Vec::new(), Some(warning)));
        }
        let whole = DynamicImage::from(draw(page, &self.cache, width, height));
        let (width, height) = (whole.width(), whole.height());
        let Some(size) = self.tile_size else {
            return Ok((vec![save(&whole, number, &self.folder.join(format!("page-{number}.png")))?], None));
        };
        let mut tiles = Vec::new();
        for y in (0..height).step_by(size as usize) {
            for x in (0..width).step_by(size as usize) {
                let path = self.folder.join(format!("page-{number}-tile-{}.png", tiles.len() + 1));
                tiles.push(Picture { tile: Some((x, y)), ..save(&whole.crop_imm(x, y, size, size), number, &path)? });
            }
        }
        Ok((tiles, None))
    }
}

/// The page on white, in a picture of this size.
pub(crate) fn draw<'a>(page: &'a Page<'a>, cache: &RenderCache<'a>, width: f32, height: f32) -> RgbImage {
    let (points_wide, points_high) = page.render_dimensions();
    // The renderer truncates the scaled size, which would lose a row to a rounding error.
    let (x_scale, y_scale) = ((width + 0.01) / points_wide, (height + 0.01) / points_high);
    let settings = PixmapSettings { x_scale, y_scale, bg_color: WHITE };
    let pixmap = hayro::render(page, cache, &InterpreterSettings::default(), &RenderSettings::default(), &settings);
    let rgb: Vec<[u8; 3]> = pixmap.data().iter().map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
    RgbImage::from_raw(pixmap.width().into(), pixmap.height().into(), rgb.into_flattened()).expect("3 bytes a pixel")
}

pub(crate) fn save(image: &DynamicImage, page: u32, path: &Path) -> Result<Picture, Error> {
    let write = || -> image::ImageResult<()> {
        let mut file = BufWriter::new(File::create(path)?);
        image.write_with_encoder(PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Up))?;
        Ok(file.flush()?)
    };
    write().map_err(|error| unwritable(path, &error))?;
    Ok(Picture { page, path: path.to_owned(), tile: None, width: image.width(), height: image.height() })
}

pub(crate) fn unwritable(path: &Path, error: &dyn std::error::Error) -> Error {
    Error::Io(format!("{} cannot be written: {error}", path.display()))
}
