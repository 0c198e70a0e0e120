//! Saves the images that pages show: a plain JPEG as it is stored, anything else as a PNG with its transparency.

use std::collections::HashSet;
use std::path::Path;

use hayro::hayro_interpret::font::GlyphRun;
use hayro::hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageData, ImageDrawProps,
    InterpreterCache, InterpreterSettings, LumaData, RasterImage, SoftMask, interpret_page,
};
use hayro::hayro_syntax::Filter;
use hayro::hayro_syntax::object::Name;
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Rect};
use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, RgbImage};

use crate::child::PageOutcome;
use crate::render::{save, unwritable};
use crate::{Error, Picture};

pub(crate) struct Extractor<'a, 'f> {
    cache: InterpreterCache<'a>,
    max_pixels: u64,
    folder: &'f Path,
    seen: HashSet<u128>,
    page: u32,
    saved: Vec<Result<Picture, Error>>,
    warning: Option<String>,
}

impl<'a, 'f> Extractor<'a, 'f> {
    pub fn new(max_pixels: u64, folder: &'f Path) -> Self {
        let cache = InterpreterCache::new();
        Self { cache, max_pixels, folder, seen: HashSet::new(), page: 0, saved: Vec::new(), warning: None }
    }

    pub fn page(&mut self, number: u32, page: &'a Page<'a>) -> PageOutcome<Picture> {
        self.page = number;
        let everywhere = Rect::new(-1e6, -1e6, 1e6, 1e6);
        let cache = self.cache.clone();
        let mut context =
            Context::new(Affine::IDENTITY, everywhere, &cache, page.xref(), InterpreterSettings::default());
        interpret_page(page, &mut context, self);
        Ok((self.saved.drain(..).collect::<Result<_, _>>()?, self.warning.take()))
    }
}

impl<'a> Device<'a> for Extractor<'a, '_> {
    fn draw_image(&mut self, image: Image<'a, '_>, _: ImageDrawProps<'a>) {
        if !self.seen.insert(image.cache_key()) {
            return;
        }
        let (page, width, height) = (self.page, image.width(), image.height());
        if u64::from(width) * u64::from(height) > self.max_pixels {
            self.warning = Some(format!("an image of {width} by {height} pixels is past the limit"));
            return;
        }
        let path = self.folder.join(format!("page-{page}-image-{}.png", self.saved.len() + 1));
        let mut decoded = None;
        match &image {
            Image::Raster(raster) if is_plain_jpeg(raster) => {
                let path = path.with_extension("jpg");
                let written =
                    std::fs::write(&path, raster.stream().raw_data()).map_err(|error| unwritable(&path, &error));
                return self.saved.push(written.map(|()| Picture { page, path, tile: None, width, height }));
            }
            Image::Raster(raster) => raster.with_rgba(|colour, alpha| decoded = combine(colour, alpha), None),
            Image::Stencil(stencil) => stencil.with_stencil(|mask, _| decoded = black_on_white(mask), None),
        }
        match decoded {
            Some(decoded) => self.saved.push(save(&decoded, page, &path)),
            None => self.warning = Some("an image on it is damaged".to_owned()),
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_glyph_run(&mut self, _: &GlyphRun<'_, 'a>, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

/// Whether the stored bytes, as a file of their own, look as they do on the page.
fn is_plain_jpeg(raster: &RasterImage<'_>) -> bool {
    let dict = raster.stream().dict();
    let ordinary_colours =
        dict.get::<Name<'_>>("ColorSpace").is_some_and(|name| matches!(name.as_str(), "DeviceRGB" | "DeviceGray"));
    ordinary_colours
        && raster.stream().filters()[..] == [Filter::DctDecode]
        && !["SMask", "Mask", "Decode"].iter().any(|key| dict.contains_key(key))
}

fn grey(luma: LumaData) -> Option<GrayImage> {
    GrayImage::from_raw(luma.width, luma.height, luma.data)
}

fn black_on_white(mask: LumaData) -> Option<DynamicImage> {
    let mut image = grey(mask)?;
    imageops::invert(&mut image);
    Some(image.into())
}

fn combine(colour: ImageData, alpha: Option<LumaData>) -> Option<DynamicImage> {
    let opaque: DynamicImage = match colour {
        ImageData::Rgb(rgb) => RgbImage::from_raw(rgb.width, rgb.height, rgb.data)?.into(),
        ImageData::Luma(luma) => grey(luma)?.into(),
    };
    let Some(alpha) = alpha.and_then(grey) else { return Some(opaque) };
    let mut rgba = opaque.into_rgba8();
    let alpha = imageops::resize(&alpha, rgba.width(), rgba.height(), FilterType::Triangle);
    for (pixel, alpha) in rgba.pixels_mut().zip(alpha.pixels()) {
        pixel[3] = alpha[0];
    }
    Some(rgba.into())
}
