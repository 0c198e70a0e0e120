//! Records what a page draws that matters to reading: glyphs, pictures, and the shapes of tables and charts.
//!
//! Positions are in points, with y growing downwards.

use compact_str::CompactString;
use hayro::hayro_interpret::font::GlyphRun;
use hayro::hayro_interpret::hayro_cmap::WritingMode;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::{self, Dict};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Line, ParamCurve, PathEl, PathSeg, Point, Rect, Shape, Vec2};

use super::fonts::{Fonts, Letters};
use super::overprint::Drawn;
use super::rules::{Rules, Shade};
use super::text_string;

/// Glyph outlines and advances are given in thousandths of the font size.
const EM: f64 = 1000.0;
/// A filled shape thinner than this, in points, is a line.
const MAX_RULE_WIDTH: f64 = 3.0;
/// More lines than this are a drawing, and finding grids among them would take long.
const MAX_RULES: usize = 20_000;
/// The same for shaded boxes.
const MAX_SHADES: usize = 3000;
/// A filled shape that covers this share of its bounds is a box, though its corners may be round.
const MIN_BOX_SHARE: f64 = 0.9;
/// The outline of a rectangle has at most this many parts.
const MAX_BOX_ELEMENTS: usize = 6;
/// A colour whose channels are all this light cannot be seen on paper.
const WHITE: u8 = 253;
/// Directions of writing closer than this, in degrees, are one: the lines of a scan each have a slant of their own.
const SAME_DIRECTION: f64 = 2.0;
/// The width in ems of a glyph whose font gives none.
const DEFAULT_ADVANCE: f64 = 0.5;
/// About as many as a full page has.
const USUAL_GLYPHS: usize = 3500;
/// In points.
const MIN_GLYPH_SIZE: f64 = 0.01;

#[derive(Debug, Clone)]
pub(super) struct Glyph {
    pub text: CompactString,
    /// The start of its baseline.
    pub origin: Point,
    /// The direction of writing, in degrees from -135 to 225, so that no common one is where the range wraps around.
    pub angle: f64,
    pub advance: f64,
    pub size: f64,
    pub bold: bool,
    /// Whether it is drawn with no ink.
    pub is_invisible: bool,
}

/// The glyphs that run in one direction and the page's rules, rotated so that the text is upright.
pub(super) struct Layer {
    pub glyphs: Vec<Glyph>,
    pub rules: Rules,
    pub page: Rect,
}

/// An image on the page.
pub(super) struct Bitmap {
    /// From its pixels to the page.
    pub transform: Affine,
    pub width: u32,
    pub height: u32,
}

#[derive(Default)]
pub(crate) struct Drawing {
    pub(super) glyphs: Vec<Glyph>,
    /// How many glyphs stand for no known character.
    pub unmapped: usize,
    /// Whether any glyph is invisible, as the words are that a scanner has recognised.
    pub has_invisible_text: bool,
    pub(super) bitmaps: Vec<Bitmap>,
    /// The bounds of slanted and curved shapes.
    pub curves: Vec<Rect>,
    pub page: Rect,
    /// The bounds of shapes that are filled with a gradient or a pattern, or that paint is clipped to.
    pub(super) patterns: Vec<Rect>,
    rules: Vec<Line>,
    shades: Vec<Shade>,
    drawn: Drawn,
    /// Lent for as long as the page is recorded.
    fonts: Fonts,
    /// For each open marked-content sequence, its replacement text and its first glyph.
    marked_content: Vec<Option<(String, usize)>>,
}

/// Keeps a document's fonts between its pages.
#[derive(Default)]
pub(crate) struct Cache<'a> {
    interpreter: InterpreterCache<'a>,
    fonts: Fonts,
}

pub(super) fn record<'a>(page: &'a Page<'a>, cache: &mut Cache<'a>) -> Drawing {
    let (width, height) = page.render_dimensions();
    let mut drawing = Drawing { page: Rect::new(0.0, 0.0, width.into(), height.into()), ..Drawing::default() };
    drawing.glyphs.reserve(USUAL_GLYPHS);
    drawing.fonts = std::mem::take(&mut cache.fonts);
    let mut context =
        Context::new(to_display(page), drawing.page, &cache.interpreter, page.xref(), InterpreterSettings::default());
    interpret_page(page, &mut context, &mut drawing);
    (cache.fonts, drawing.drawn) = (std::mem::take(&mut drawing.fonts), Drawn::default());
    drawing
}

/// From the page's own coordinates to ours.
pub(super) fn to_display(page: &Page<'_>) -> Affine {
    page.initial_transform(true).to_kurbo()
}

impl Drawing {
    /// One layer for each direction of writing, the one with the most glyphs first.
    pub(super) fn layers(self) -> Vec<Layer> {
        let mut angles: Vec<f64> = self.glyphs.iter().map(|glyph| glyph.angle).collect();
        angles.sort_by(f64::total_cmp);
        let directions: Vec<&[f64]> = angles.chunk_by(|a, b| b - a < SAME_DIRECTION).collect();
        let mut by_angle: Vec<_> = directions.iter().map(|angles| (angles[angles.len() / 2], Vec::new())).collect();
        if let [(_, only)] = &mut by_angle[..] {
            *only = self.glyphs;
        } else {
            for glyph in self.glyphs {
                by_angle[directions.partition_point(|angles| angles[angles.len() - 1] < glyph.angle)].1.push(glyph);
            }
        }
        let rules = if self.rules.len() > MAX_RULES { Vec::new() } else { self.rules };
        let shades = if self.shades.len() > MAX_SHADES { Vec::new() } else { self.shades };
        let upright = |(angle, mut glyphs): (f64, Vec<Glyph>)| {
            let back = Affine::rotate(-angle.to_radians());
            if angle != 0.0 {
                for glyph in &mut glyphs {
                    glyph.origin = back * glyph.origin;
                }
            }
            let rotated = rules.iter().map(|rule| Rect::from_points(back * rule.p0, back * rule.p1));
            let lines = rotated.filter(|rule| rule.width().min(rule.height()) < 1.0).collect();
            let is_square = (angle / 90.0 - (angle / 90.0).round()).abs() * 90.0 < SAME_DIRECTION;
            let turned = |shade: &Shade| Shade { area: back.transform_rect_bbox(shade.area), ..*shade };
            let shades: Vec<Shade> = shades.iter().filter(|_| is_square).map(turned).collect();
            let curves = self.curves.iter().map(|curve| back.transform_rect_bbox(*curve)).collect();
            Layer { glyphs, rules: Rules::new(lines, &shades, curves), page: back.transform_rect_bbox(self.page) }
        };
        let mut layers: Vec<Layer> = by_angle.into_iter().map(upright).collect();
        layers.sort_by_key(|layer| std::cmp::Reverse(layer.glyphs.len()));
        layers
    }

    fn add_filled(&mut self, shape: &[PathEl], paint: &Paint<'_>) {
        let bounds = shape.bounding_box();
        let middle = bounds.center();
        if bounds.height() <= MAX_RULE_WIDTH && bounds.width() > bounds.height() {
            self.rules.push(Line::new((bounds.x0, middle.y), (bounds.x1, middle.y)));
        } else if bounds.width() <= MAX_RULE_WIDTH {
            self.rules.push(Line::new((middle.x, bounds.y0), (middle.x, bounds.y1)));
        } else if is_curved(shape) {
            self.curves.push(bounds);
        } else if let Paint::Color(colour) = paint {
            let colour = colour.to_rgba().to_rgba8();
            let closed = [shape, &[PathEl::ClosePath]].concat();
            let is_box = closed.as_slice().area().abs() > MIN_BOX_SHARE * bounds.area();
            if is_box && colour[3] > 0 && colour[..3].iter().any(|channel| *channel < WHITE) {
                self.shades.push(Shade { area: bounds, colour });
            }
        } else {
            self.patterns.push(bounds);
        }
    }

    fn add_stroked(&mut self, shape: &[PathEl]) {
        if is_curved(shape) {
            return self.curves.push(shape.bounding_box());
        }
        for segment in shape.path_segments(1.0) {
            if let PathSeg::Line(line) = segment {
                self.rules.push(line);
            }
        }
    }

    /// Replaces the shapes by nothing and the page by `page`, for text that was recognised in a picture of it.
    pub(super) fn keep_only_text(&mut self, page: Rect) {
        *self = Self { glyphs: std::mem::take(&mut self.glyphs), unmapped: self.unmapped, page, ..Self::default() };
    }
}

/// Whether most of the outline of `shape` runs neither across the page nor down it.
fn is_curved(shape: &[PathEl]) -> bool {
    let (mut curved, mut all) = (0.0, 0.0);
    for segment in shape.path_segments(1.0) {
        let chord = segment.end() - segment.start();
        let length = chord.x.abs() + chord.y.abs();
        all += length;
        if !matches!(segment, PathSeg::Line(_)) || chord.x.abs().min(chord.y.abs()) > (0.02 * length).max(0.1) {
            curved += length;
        }
    }
    curved * 2.0 > all
}

/// An angle in degrees, in the range of [`Glyph::angle`].
pub(super) fn normal_angle(degrees: f64) -> f64 {
    (degrees + 135.0).rem_euclid(360.0) - 135.0
}

impl<'a> Device<'a> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let is_invisible = matches!(mode, DrawMode::Invisible);
        self.has_invisible_text |= is_invisible;
        let font = self.fonts.key(run);
        for placed in run.glyphs() {
            let Letters { text, width, bold } = self.fonts.letters(font, placed);
            let [a, b, c, d, x, y] = (props.transform * placed.transform()).as_coeffs();
            let (origin, across, up) = (Point::new(x, y), EM * Vec2::new(a, b), EM * Vec2::new(c, d));
            let em = if across.y == 0.0 { across.x.abs() } else { across.length() };
            let (direction, advance): (Vec2, f64) = match run.writing_mode() {
                WritingMode::Vertical => (-up, up.length()),
                WritingMode::Horizontal => (across, em * width.map_or(DEFAULT_ADVANCE, |width| f64::from(width) / EM)),
            };
            let size = across.cross(up).abs() / em;
            let is_legible = size > MIN_GLYPH_SIZE && size.is_finite() && advance.is_finite();
            if !is_legible || !self.page.inflate(size, size).contains(origin) {
                continue;
            }
            let is_upright = direction.y == 0.0 && direction.x > 0.0;
            let angle = if is_upright { 0.0 } else { normal_angle(direction.atan2().to_degrees()) };
            let glyph = Glyph { text, origin, angle, advance, size, bold, is_invisible };
            if !glyph.text.chars().next().is_some_and(|letter| self.drawn.repeats(letter, size, origin)) {
                if glyph.text.starts_with(char::REPLACEMENT_CHARACTER)
                    && self.marked_content.iter().all(Option::is_none)
                {
                    self.unmapped += 1;
                }
                self.glyphs.push(glyph);
            } else if self.has_invisible_text && !is_invisible {
                // The first copy stands for both, and may have had no ink.
                let is_copy = |it: &&mut Glyph| it.text == glyph.text && it.origin.distance(origin) < size / 2.0;
                if let Some(first) = self.glyphs.iter_mut().rfind(is_copy) {
                    first.is_invisible = false;
                }
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        if self.rules.len() > MAX_RULES || self.curves.len() > MAX_RULES {
            return;
        }
        let path = props.transform * path;
        for shape in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
            match (shape[0], mode) {
                (PathEl::MoveTo(_), DrawMode::Fill(_)) => self.add_filled(shape, &props.paint),
                (PathEl::MoveTo(_), _) => self.add_stroked(shape),
                _ => {}
            }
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
            self.glyphs.push(Glyph {
                text: text.into(),
                advance: replaced.iter().map(reach).fold(0.0, f64::max),
                ..first.clone()
            });
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.bitmaps.push(Bitmap { transform: props.transform, width: image.width(), height: image.height() });
    }

    /// Letters that only clip paint are given as invisible, and then as such a path.
    fn push_clip_path(&mut self, clip: &ClipPath) {
        if self.has_invisible_text && clip.path.elements().len() > MAX_BOX_ELEMENTS {
            self.patterns.push(clip.path.bounding_box());
        }
    }

    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
