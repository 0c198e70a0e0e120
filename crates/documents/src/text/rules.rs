//! The lines and shapes of a page that tell where its tables and charts are.

use hayro::kurbo::{Point, Rect, Vec2};

/// Lines this close, in points, touch or coincide.
pub(super) const TOLERANCE: f64 = 3.0;
/// How far beside a shaded box, in points, its neighbour is looked for.
const BESIDE: f64 = 0.5;

/// A line along one axis: where it lies on the other, and its two ends.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    pub offset: f64,
    pub from: f64,
    pub to: f64,
}

impl Rule {
    pub fn spans(&self, position: f64) -> bool {
        (self.from - TOLERANCE..=self.to + TOLERANCE).contains(&position)
    }

    pub fn length(&self) -> f64 {
        self.to - self.from
    }
}

/// A box filled with one colour.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shade {
    pub area: Rect,
    pub colour: [u8; 4],
}

/// What is drawn on a page besides its text. Rules are sorted by their offset.
#[derive(Debug, Default)]
pub(super) struct Rules {
    pub horizontal: Vec<Rule>,
    pub vertical: Vec<Rule>,
    /// The bounds of slanted and curved shapes, such as a chart's lines.
    pub curves: Vec<Rect>,
    /// Shaded boxes: a table's cells, or a chart's bars.
    pub shades: Vec<Rect>,
}

impl Rules {
    /// The edges of shaded boxes count as rules, except between boxes of one colour.
    pub fn new(mut lines: Vec<Rect>, shades: &[Shade], curves: Vec<Rect>) -> Self {
        for Shade { area, colour } in shades {
            let Rect { x0, y0, x1, y1 } = *area;
            for (edge, outwards) in [
                (Rect::new(x0, y0, x1, y0), Vec2::new(0.0, -BESIDE)),
                (Rect::new(x0, y1, x1, y1), Vec2::new(0.0, BESIDE)),
                (Rect::new(x0, y0, x0, y1), Vec2::new(-BESIDE, 0.0)),
                (Rect::new(x1, y0, x1, y1), Vec2::new(BESIDE, 0.0)),
            ] {
                let beside: Point = edge.center() + outwards;
                if !shades.iter().any(|other| other.colour == *colour && other.area.contains(beside)) {
                    lines.push(edge);
                }
            }
        }
        let (horizontal, vertical): (Vec<Rect>, Vec<Rect>) =
            lines.iter().partition(|line| line.width() > line.height());
        Self {
            horizontal: merged(horizontal.iter().map(|line| Rule { offset: line.y0, from: line.x0, to: line.x1 })),
            vertical: merged(vertical.iter().map(|line| Rule { offset: line.x0, from: line.y0, to: line.y1 })),
            curves,
            shades: shades.iter().map(|shade| shade.area).collect(),
        }
    }

    /// The horizontal rules from `top` to `bottom`.
    pub fn horizontal_in(&self, top: f64, bottom: f64) -> &[Rule] {
        between(&self.horizontal, top, bottom)
    }

    /// The vertical rules from `left` to `right`.
    pub fn vertical_in(&self, left: f64, right: f64) -> &[Rule] {
        between(&self.vertical, left, right)
    }

    /// Whether a vertical rule passes between `left` and `right` at the height `y`.
    pub fn divide(&self, left: f64, right: f64, y: f64) -> bool {
        self.vertical_in(left, right).iter().any(|rule| (rule.from..=rule.to).contains(&y))
    }

    /// The bounds of each set of horizontal and vertical rules that touch each other.
    pub fn meshes(&self) -> Vec<Rect> {
        let (mut horizontal, mut vertical) = (self.horizontal.clone(), self.vertical.clone());
        let crossing = |rules: &mut Vec<Rule>, other: Rule| -> Vec<Rule> {
            rules.extract_if(.., |rule| rule.spans(other.offset) && other.spans(rule.offset)).collect()
        };
        let mut meshes = Vec::new();
        while let Some(seed) = vertical.pop() {
            let mut bounds = Rect::new(seed.offset, seed.from, seed.offset, seed.to);
            let mut waiting = vec![seed];
            while let Some(rule) = waiting.pop() {
                bounds = bounds.union(Rect::new(rule.offset, rule.from, rule.offset, rule.to));
                for found in crossing(&mut horizontal, rule) {
                    bounds = bounds.union(Rect::new(found.from, found.offset, found.to, found.offset));
                    waiting.extend(crossing(&mut vertical, found));
                }
            }
            if bounds.width() > TOLERANCE {
                meshes.push(bounds);
            }
        }
        meshes
    }
}

fn between(rules: &[Rule], from: f64, to: f64) -> &[Rule] {
    let rest = &rules[rules.partition_point(|rule| rule.offset < from)..];
    &rest[..rest.partition_point(|rule| rule.offset <= to)]
}

/// Joins the pieces in which lines are often drawn, a cell's side at a time.
fn merged(pieces: impl Iterator<Item = Rule>) -> Vec<Rule> {
    let mut pieces: Vec<Rule> = pieces.collect();
    pieces.sort_by(|a, b| a.offset.total_cmp(&b.offset));
    let mut rules: Vec<Rule> = Vec::new();
    for line in pieces.chunk_by_mut(|a, b| b.offset - a.offset < 1.0) {
        line.sort_by(|a, b| a.from.total_cmp(&b.from));
        let start = rules.len();
        for piece in line {
            let is_same = |rule: &&mut Rule| rule.spans(piece.from) && (rule.offset - piece.offset).abs() < TOLERANCE;
            match rules[start..].last_mut().filter(is_same) {
                Some(rule) => rule.to = rule.to.max(piece.to),
                None => rules.push(*piece),
            }
        }
    }
    rules.retain(|rule| rule.length() > 2.0 * TOLERANCE);
    rules.sort_by(|a, b| a.offset.total_cmp(&b.offset));
    rules
}
