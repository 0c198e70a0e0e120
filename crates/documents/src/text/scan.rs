//! Decides which pages have their words in a picture, and adds to those the words that Tesseract recognises.

use std::collections::HashMap;
use std::io;

use hayro::RenderCache;
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Rect, Size, Vec2};
use image::{GrayImage, imageops};

use super::drawing::{Bitmap, Drawing, Glyph, normal_angle};
use super::hocr::Recognised;
use crate::tesseract::Run;
use crate::{Scan, render};

/// A page is a scan if pictures cover at least one of these shares of it, and it has no more letters of its own than
/// stand beside that share. Those are a stamp, such as the scanner's name or a court's case number.
const SCANS: [(f64, usize); 3] = [(0.02, 0), (0.2, 80), (0.5, 200)];
/// A page within these is read as a scan too, but is as likely a slide or a leaflet.
const POSSIBLE_SCANS: [(f64, usize); 1] = [(0.6, 600)];
/// A picture that covers less of a page with text may be a figure, whose labels are not worth their errors.
const WHOLE_PAGE: (f64, usize) = (0.8, usize::MAX);
/// A picture that is narrower than this many pixels holds no words.
const MIN_PICTURE_WIDTH: u32 = 64;
/// So many curved shapes on a page without text may be letters that were turned into outlines.
const MIN_OUTLINES: usize = 100;
/// The fewest words that a picture has to add to a page with text of its own.
const MIN_NEW_WORDS: usize = 3;
/// The least share of the words that Tesseract has to be sure of, in a scan and in what may be a figure.
const MIN_SURE_SHARE: f64 = 0.2;
const MIN_SURE_SHARE_IN_FIGURE: f64 = 0.75;
/// What Tesseract reads best.
const DPI: f64 = 300.0;
/// The longer side of a picture, in pixels: of a legal page at [`DPI`], and of one whose scan has more.
const USUAL_SIDE: f64 = 4200.0;
const MAX_SIDE: f64 = 7000.0;
/// A fax has pixels twice as tall as wide. A picture that is stretched more is read in its own proportions.
const MAX_STRETCH: f64 = 2.2;

/// Whether Tesseract should read the page.
pub(crate) fn is_wanted(drawing: &Drawing) -> bool {
    is_scan(drawing)
        || is_within(drawing, &POSSIBLE_SCANS)
        || is_garbled(drawing)
        || (drawing.glyphs.is_empty() && drawing.curves.len() >= MIN_OUTLINES)
}

/// Drops text that nobody can see. Invisible words stay if they may stand for what is seen: on a picture or a gradient,
/// among outlined letters, or as all the text that a page has.
pub(super) fn drop_hidden_text(drawing: &mut Drawing) {
    let is_seen = |glyph: &Glyph| !glyph.is_invisible && !glyph.text.trim().is_empty();
    if !drawing.has_invisible_text || drawing.curves.len() >= MIN_OUTLINES || !drawing.glyphs.iter().any(is_seen) {
        return;
    }
    let pictures: Vec<_> =
        drawing.bitmaps.iter().map(area).chain([&drawing.patterns[..], &drawing.curves].concat()).collect();
    let is_on_picture =
        |glyph: &Glyph| pictures.iter().any(|picture| picture.inflate(glyph.size, glyph.size).contains(glyph.origin));
    let lines =
        drawing.glyphs.chunk_by(|a, b| a.is_invisible == b.is_invisible && (a.origin.y - b.origin.y).abs() < a.size);
    drawing.glyphs =
        lines.filter(|line| !line[0].is_invisible || line.iter().any(is_on_picture)).flatten().cloned().collect();
    drawing.has_invisible_text = drawing.glyphs.iter().any(|glyph| glyph.is_invisible);
}

fn is_scan(drawing: &Drawing) -> bool {
    is_within(drawing, &SCANS)
}

fn is_within(drawing: &Drawing, kinds: &[(f64, usize)]) -> bool {
    let pictures = drawing.bitmaps.iter().filter(|bitmap| bitmap.width >= MIN_PICTURE_WIDTH);
    let covered = pictures.map(|bitmap| area(bitmap).intersect(drawing.page).area()).sum::<f64>() / drawing.page.area();
    let letters = || drawing.glyphs.iter().filter(|glyph| !glyph.text.trim().is_empty()).count();
    !drawing.has_invisible_text && kinds.iter().any(|(share, most)| covered >= *share && letters() <= *most)
}

/// Whether its fonts do not say which letters most of its glyphs are.
fn is_garbled(drawing: &Drawing) -> bool {
    drawing.unmapped * 2 > drawing.glyphs.len()
}

fn area(bitmap: &Bitmap) -> Rect {
    bitmap.transform.transform_rect_bbox(Rect::new(0.0, 0.0, bitmap.width.into(), bitmap.height.into()))
}

/// A page that Tesseract is reading.
struct Job {
    run: Run,
    picture: GrayImage,
    /// Pixels to a point, across the page and down it.
    scale: Vec2,
}

/// Reads the scans of one document, a few at once.
pub(crate) struct Scanner {
    languages: Option<String>,
    /// The pages that were looked at ahead of their turn, with a job for each that is a scan.
    ahead: HashMap<u32, Option<io::Result<Job>>>,
}

impl Scanner {
    pub fn new(languages: Option<String>) -> Self {
        Self { languages, ahead: HashMap::new() }
    }

    /// Adds the recognised words to `drawing`. Meanwhile it starts on the scans among `next_pages`.
    pub fn read<'a>(
        &mut self,
        number: u32,
        page: &'a Page<'a>,
        drawing: &mut Drawing,
        next_pages: impl Iterator<Item = (u32, &'a Page<'a>, Drawing)>,
    ) -> Result<Option<Scan>, String> {
        let job = self.ahead.remove(&number).flatten().unwrap_or_else(|| self.start(page, drawing));
        if job.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            return Ok(is_scan(drawing).then_some(Scan::Unread));
        }
        for (number, page, drawing) in next_pages {
            if !self.ahead.contains_key(&number) {
                self.ahead.insert(number, is_wanted(&drawing).then(|| self.start(page, &drawing)));
            }
        }
        job.and_then(|job| self.finish(job, drawing))
            .map_err(|error| format!("Tesseract failed ({error}); `webrain doctor` checks it"))
    }

    fn start<'a>(&self, page: &'a Page<'a>, drawing: &Drawing) -> io::Result<Job> {
        let mut run = Run::start(self.languages.as_deref(), DPI as u32, true)?;
        let Size { width, height } = picture_size(drawing);
        let picture = imageops::grayscale(&render::draw(page, &RenderCache::new(), width as f32, height as f32));
        run.send(&picture);
        Ok(Job { run, picture, scale: Vec2::new(width / drawing.page.width(), height / drawing.page.height()) })
    }

    fn finish(&self, Job { run, mut picture, scale }: Job, drawing: &mut Drawing) -> io::Result<Option<Scan>> {
        let mut recognised = Recognised::parse(&run.finish()?);
        let angle = recognised.angle();
        if angle != 0 {
            // Tesseract gives baselines only for upright text.
            picture = match angle {
                90 => imageops::rotate90(&picture),
                180 => imageops::rotate180(&picture),
                _ => imageops::rotate270(&picture),
            };
            let mut run = Run::start(self.languages.as_deref(), DPI as u32, false)?;
            run.send(&picture);
            recognised = Recognised::parse(&run.finish()?);
        }
        let bounds = Rect::new(0.0, 0.0, picture.width().into(), picture.height().into());
        let turned = Affine::rotate(f64::from(angle).to_radians()) * Affine::scale_non_uniform(scale.x, scale.y);
        let to_picture = turned.then_translate(-turned.transform_rect_bbox(drawing.page).origin().to_vec2());
        let points = 1.0 / scale.x.max(scale.y);
        let own = if is_garbled(drawing) { &[][..] } else { &drawing.glyphs };
        recognised.remove(|word| {
            let word = word.inflate(0.0, 0.25 * word.height());
            let covers = |glyph: &&Glyph| {
                word.contains(
                    to_picture * (glyph.origin + Vec2::from_angle(glyph.angle.to_radians()) * glyph.advance / 2.0),
                )
            };
            own.iter()
                .filter(covers)
                .any(|glyph| glyph.size < 2.0 * points * word.height().max(word.width()) && glyph.angle % 90.0 == 0.0)
        });
        let may_be_figure = !own.is_empty() && !is_within(drawing, &[WHOLE_PAGE]);
        let (min_words, min_share) = (
            if own.is_empty() { 1 } else { MIN_NEW_WORDS },
            if may_be_figure { MIN_SURE_SHARE_IN_FIGURE } else { MIN_SURE_SHARE },
        );
        if !recognised.is_text(min_words, min_share) {
            return Ok(is_within(drawing, &[SCANS[0], SCANS[2]]).then_some(Scan::Illegible));
        }
        if own.is_empty() {
            (drawing.glyphs, drawing.unmapped) = (Vec::new(), 0);
        }
        for glyph in &mut drawing.glyphs {
            glyph.origin = Affine::scale(points) * to_picture * glyph.origin;
            glyph.angle = normal_angle(glyph.angle + f64::from(angle));
        }
        drawing.keep_only_text(bounds.scale_from_origin(points));
        drawing.glyphs.extend(recognised.glyphs(bounds.center(), points));
        Ok(Some(Scan::Recognised))
    }
}

/// The size in pixels at which the page is drawn for Tesseract.
fn picture_size(drawing: &Drawing) -> Size {
    let page = drawing.page.size();
    let largest = drawing.bitmaps.iter().max_by(|a, b| area(a).area().total_cmp(&area(b).area()));
    // The size of one of its pixels on the page.
    let pixel = largest.map_or(Size::new(1.0, 1.0), |bitmap| {
        bitmap.transform.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0)).size()
    });
    let stretch = pixel.height / pixel.width;
    let shape = match stretch {
        _ if !stretch.is_normal() || area_share(largest, drawing) < SCANS[1].0 => page,
        MAX_STRETCH.. => Size::new(page.width, page.height / stretch),
        _ if stretch < 1.0 / MAX_STRETCH => Size::new(page.width * stretch, page.height),
        _ => page,
    };
    let own_side = page.max_side() / pixel.min_side();
    let side = (shape.max_side() * DPI / 72.0).min(own_side.clamp(USUAL_SIDE, MAX_SIDE));
    let size = (shape * (side / shape.max_side())).round();
    Size::new(size.width.max(1.0), size.height.max(1.0))
}

fn area_share(bitmap: Option<&Bitmap>, drawing: &Drawing) -> f64 {
    bitmap
        .filter(|bitmap| bitmap.width.min(bitmap.height) >= MIN_PICTURE_WIDTH)
        .map_or(0.0, |bitmap| area(bitmap).area() / drawing.page.area())
}
