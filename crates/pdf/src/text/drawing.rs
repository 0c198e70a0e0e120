//! Records what a page draws that matters to reading: glyphs, and the straight lines that may rule a table.
//!
//! Positions are in points, with y growing downwards.

use std::collections::HashSet;

use hayro::hayro_interpret::font::{self, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::{self, Dict};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Line, PathEl, PathSeg, Point, Rect, Shape, Vec2};

use super::text_string;

/// Glyph outlines and advances are given in thousandths of the font size.
const EM: f64 = 1000.0;
/// A filled shape thinner than this, in points, is a line.
const MAX_RULE_WIDTH: f64 = 3.0;
/// More lines than this are a drawing, and finding grids among them would take long.
const MAX_RULES: usize = 20_000;
/// Directions of writing closer than this, in degrees, are one: the lines of a scan each have a slant of their own.
const SAME_DIRECTION: f64 = 2.0;
/// A letter that is drawn again within about this many ems is the same letter.
const OVERPRINT_DISTANCE: f64 = 0.06;
/// The width in ems of a glyph whose font gives none.
const DEFAULT_ADVANCE: f64 = 0.5;
/// In points.
const MIN_GLYPH_SIZE: f64 = 0.01;

#[derive(Debug, Clone)]
pub(super) struct Glyph {
    pub text: String,
    /// The start of its baseline.
    pub origin: Point,
    /// The direction of writing, in degrees from -135 to 225, so that no common one is where the range wraps around.
    pub angle: f64,
    pub advance: f64,
    pub size: f64,
    pub bold: bool,
}

/// The glyphs that run in one direction and the page's rules, rotated so that the text is upright.
pub(super) struct Layer {
    pub glyphs: Vec<Glyph>,
    pub rules: Vec<Rect>,
}

#[derive(Default)]
pub(super) struct Drawing {
    pub glyphs: Vec<Glyph>,
    /// How many glyphs stand for no known character.
    pub unmapped: usize,
    rules: Vec<Line>,
    page: Rect,
    drawn: HashSet<(char, u64, i32, i32)>,
    /// For each open marked-content sequence, its replacement text and its first glyph.
    marked_content: Vec<Option<(String, usize)>>,
}

pub(super) fn record<'a>(page: &'a Page<'a>, cache: &InterpreterCache<'a>) -> Drawing {
    let (width, height) = page.render_dimensions();
    let mut drawing = Drawing { page: Rect::new(0.0, 0.0, width.into(), height.into()), ..Drawing::default() };
    let mut context = Context::new(to_display(page), drawing.page, cache, page.xref(), InterpreterSettings::default());
    interpret_page(page, &mut context, &mut drawing);
    drawing
}

/// From the page's own coordinates to ours.
pub(super) fn to_display(page: &Page<'_>) -> Affine {
    page.initial_transform(true).to_kurbo()
}

impl Drawing {
    /// One layer for each direction of writing, the one with the most glyphs first.
    pub fn layers(self) -> Vec<Layer> {
        let mut angles: Vec<f64> = self.glyphs.iter().map(|glyph| glyph.angle).collect();
        angles.sort_by(f64::total_cmp);
        let directions: Vec<&[f64]> = angles.chunk_by(|a, b| b - a < SAME_DIRECTION).collect();
        let mut by_angle: Vec<_> = directions.iter().map(|angles| (angles[angles.len() / 2], Vec::new())).collect();
        for glyph in self.glyphs {
            by_angle[directions.partition_point(|angles| angles[angles.len() - 1] < glyph.angle)].1.push(glyph);
        }
        let rules = if self.rules.len() > MAX_RULES { Vec::new() } else { self.rules };
        let upright = |(angle, mut glyphs): (f64, Vec<Glyph>)| {
            let back = Affine::rotate(-angle.to_radians());
            for glyph in &mut glyphs {
                glyph.origin = back * glyph.origin;
            }
            let rotated = rules.iter().map(|rule| Rect::from_points(back * rule.p0, back * rule.p1));
            Layer { glyphs, rules: rotated.filter(|rule| rule.width().min(rule.height()) < 1.0).collect() }
        };
        let mut layers: Vec<Layer> = by_angle.into_iter().map(upright).collect();
        layers.sort_by_key(|layer| std::cmp::Reverse(layer.glyphs.len()));
        layers
    }

    /// Text is often drawn twice, a little apart, to look bold or to get an outline.
    fn is_overprint(&mut self, glyph: &Glyph) -> bool {
        let Some(letter) = glyph.text.chars().next() else { return false };
        let (cell, size) = (glyph.size * OVERPRINT_DISTANCE, glyph.size.to_bits());
        let (x, y) = ((glyph.origin.x / cell) as i32, (glyph.origin.y / cell) as i32);
        let near = |dx: i32, dy: i32| self.drawn.contains(&(letter, size, x.saturating_add(dx), y.saturating_add(dy)));
        let seen = (-1..=1).any(|dx| (-1..=1).any(|dy| near(dx, dy)));
        self.drawn.insert((letter, size, x, y));
        seen
    }

    fn add_filled(&mut self, shape: Rect) {
        let middle = shape.center();
        if shape.height() <= MAX_RULE_WIDTH && shape.width() > shape.height() {
            self.rules.push(Line::new((shape.x0, middle.y), (shape.x1, middle.y)));
        } else if shape.width() <= MAX_RULE_WIDTH && shape.height() > shape.width() {
            self.rules.push(Line::new((middle.x, shape.y0), (middle.x, shape.y1)));
        }
    }
}

fn characters(glyph: &font::Glyph<'_>) -> Option<String> {
    match glyph.as_unicode() {
        Some(BfString::Char(letter)) => Some(letter.to_string()),
        Some(BfString::String(letters)) => Some(letters),
        // Bitmap fonts made by TeX name their glyphs by number, and those numbers are ASCII.
        None if matches!(glyph, font::Glyph::Type3(_)) => {
            char::from_u32(glyph.char_code()).filter(char::is_ascii_graphic).map(String::from)
        }
        None => None,
    }
}

fn is_bold(glyph: &font::Glyph<'_>) -> bool {
    let font::Glyph::Outline(outline) = glyph else { return false };
    outline.font_data().is_some_and(|font| font.postscript_name.is_some_and(|name| name.contains("Bold")))
}

impl<'a> Device<'a> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let bold = run.glyphs().first().is_some_and(|glyph| is_bold(glyph));
        for placed in run.glyphs() {
            let transform = props.transform * placed.transform();
            let origin = transform * Point::ZERO;
            let (across, up) = (transform * Point::new(EM, 0.0) - origin, transform * Point::new(0.0, EM) - origin);
            let width = match &**placed {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let (direction, advance): (Vec2, f64) = match run.writing_mode() {
                WritingMode::Vertical => (-up, up.length()),
                WritingMode::Horizontal => {
                    (across, across.length() * width.map_or(DEFAULT_ADVANCE, |width| f64::from(width) / EM))
                }
            };
            let size = across.cross(up).abs() / across.length();
            let is_legible = size > MIN_GLYPH_SIZE && size.is_finite() && advance.is_finite();
            if !is_legible || !self.page.inflate(size, size).contains(origin) {
                continue;
            }
            let angle = (direction.atan2().to_degrees() + 135.0).rem_euclid(360.0) - 135.0;
            let text = characters(placed).unwrap_or_else(|| char::REPLACEMENT_CHARACTER.into());
            let glyph = Glyph { text, origin, angle, advance, size, bold };
            let is_replaced = self.marked_content.iter().any(Option::is_some);
            if !self.is_overprint(&glyph) {
                if !is_replaced && glyph.text.starts_with(char::REPLACEMENT_CHARACTER) {
                    self.unmapped += 1;
                }
                self.glyphs.push(glyph);
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        if self.rules.len() > MAX_RULES {
            return;
        }
        let path = props.transform * path;
        if matches!(mode, DrawMode::Fill(_)) {
            for shape in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
                if matches!(shape[0], PathEl::MoveTo(_)) {
                    self.add_filled(shape.bounding_box());
                }
            }
        } else if matches!(path.elements().first(), Some(PathEl::MoveTo(_))) {
            self.rules.extend(path.segments().filter_map(|segment| match segment {
                PathSeg::Line(line) => Some(line),
                _ => None,
            }));
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|properties| properties.get::<object::String<'_>>("ActualText"));
        self.marked_content.push(actual.map(|actual| (text_string(actual.as_bytes()), self.glyphs.len())));
    }

    fn end_marked_content(&mut self) {
        let Some(Some((text, first))) = self.marked_content.pop() else { return };
        let replaced = self.glyphs.split_off(first.min(self.glyphs.len()));
        if let Some(first) = replaced.first() {
            let reach = |glyph: &Glyph| glyph.origin.distance(first.origin) + glyph.advance;
            self.glyphs.push(Glyph { text, advance: replaced.iter().map(reach).fold(0.0, f64::max), ..first.clone() });
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
