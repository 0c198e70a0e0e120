//! Cuts the screens that a tab was scrolled through into tiles of any size.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage, imageops};
use tokio::task::block_in_place;
use webrain_browser::{Area, PageCapture, Screen};
use webrain_vision::Tile;

use crate::arguments::within;
use crate::{Call, Result};

const SIDES: std::ops::RangeInclusive<u32> = 64..=4096;
const MAX_TILES: u32 = 500;
/// A picture with a shorter side than this, in pixels, is an icon.
const MIN_FIGURE: u32 = 96;
const MAX_FIGURES_A_TILE: usize = 6;

/// How to cut. Without a size, a tile is one screen.
pub struct Cut {
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub most: u32,
}

/// The current page in tiles, row by row.
pub struct Tiled {
    pub url: String,
    pub title: String,
    pub width: u32,
    pub height: u32,
    pub tiles: Vec<Tile>,
    /// What was left out, if anything.
    pub note: Option<String>,
}

impl Cut {
    pub async fn current_page(self, call: &Call) -> Result<Tiled> {
        let width = self.width.map(|width| within("tile_width", width, SIDES)).transpose()?;
        let height = self.height.map(|height| within("tile_height", height, SIDES)).transpose()?;
        let most = within("max_tiles", self.most, 1..=MAX_TILES)?;
        let size = |window: (u32, u32)| (width.unwrap_or(window.0), height.unwrap_or(window.1));
        let depth = |window, page_width: u32| most.div_ceil(page_width.div_ceil(size(window).0)) * size(window).1;
        let tab = call.tab()?;
        let page_capture = tab.capture_page(depth).await?;
        let (width, height) = size(page_capture.viewport);
        let row = |y: u32| {
            let (page_width, height) = (page_capture.width, height.min(page_capture.reached - y));
            (0..page_width).step_by(width as usize).map(move |x| Area {
                x,
                y,
                width: width.min(page_width - x),
                height,
            })
        };
        let areas = || (0..page_capture.reached).step_by(height as usize).flat_map(row);
        let mut canvas = Canvas { page_capture: &page_capture, decoded: Vec::new() };
        let tiles =
            block_in_place(|| areas().take(most as usize).map(|area| canvas.tile(area)).collect::<Result<Vec<_>>>())?;
        let all = page_capture.height.div_ceil(height) as usize * page_capture.width.div_ceil(width) as usize;
        let note = (all > tiles.len())
            .then(|| format!("only the first {} of {all} tiles were cut: raise max_tiles for more", tiles.len()));
        let redact = |text: String| webrain_redact::global().text(&text).into_owned();
        Ok(Tiled {
            url: redact(tab.url()),
            title: redact(tab.title().await?),
            width: page_capture.width,
            height: page_capture.height,
            tiles,
            note,
        })
    }
}

/// The page as one picture, of which only the screens under the current row of tiles are ever decoded.
struct Canvas<'a> {
    page_capture: &'a PageCapture,
    decoded: Vec<(&'a Screen, RgbImage)>,
}

impl Canvas<'_> {
    fn tile(&mut self, area: Area) -> Result<Tile> {
        self.decoded.retain(|(screen, _)| screen.area.y + screen.area.height > area.y);
        let mut picture = RgbImage::from_pixel(area.width, area.height, Rgb([255; 3]));
        let (mut text, mut figures) = (String::new(), Vec::new());
        for screen in self.page_capture.screens.iter().filter(|screen| screen.area.overlap(area).is_some()) {
            let known = self.decoded.iter().position(|(known, _)| std::ptr::eq(*known, screen));
            if known.is_none() {
                self.decoded.push((screen, self.decode(screen)?));
            }
            let (_, pixels) = &self.decoded[known.unwrap_or(self.decoded.len() - 1)];
            imageops::replace(
                &mut picture,
                pixels,
                i64::from(screen.area.x) - i64::from(area.x),
                i64::from(screen.area.y) - i64::from(area.y),
            );
            let words: Vec<_> = screen.words.iter().filter(|word| area.contains(word.x, word.y)).collect();
            for passage in words.chunk_by(|word, next| word.paragraph == next.paragraph) {
                text.push_str(passage.iter().map(|word| word.text.as_str()).collect::<String>().trim());
                text.push('\n');
            }
            let shown = screen.figures.iter().filter_map(|figure| figure.overlap(area));
            figures.extend(shown.filter(|part| part.width.min(part.height) >= MIN_FIGURE));
        }
        figures.sort_by_key(|part| (std::cmp::Reverse(part.width * part.height), part.x, part.y));
        figures.dedup();
        let figures = figures
            .iter()
            .take(MAX_FIGURES_A_TILE)
            .map(|part| [part.x - area.x, part.y - area.y, part.width, part.height]);
        let mut image = Vec::new();
        picture.write_with_encoder(PngEncoder::new_with_quality(&mut image, CompressionType::Fast, FilterType::Up))?;
        let Area { x, y, width, height } = area;
        let text = webrain_redact::global().text(text.trim_end()).into_owned();
        Ok(Tile { x, y, width, height, image, text, figures: figures.collect() })
    }

    /// A screen's new part, at one pixel for each CSS pixel.
    fn decode(&self, screen: &Screen) -> Result<RgbImage> {
        let mut whole = image::load_from_memory(&screen.png)?;
        let (width, height) = self.page_capture.viewport;
        if whole.width() != width {
            whole = whole.thumbnail_exact(width, height);
        }
        Ok(whole.crop_imm(screen.from.0, screen.from.1, screen.area.width, screen.area.height).into_rgb8())
    }
}
