//! How much there is to read below each node, and how much of it is prose.

use std::ops::{AddAssign, Index};

use html5ever::local_name;

use super::Verdict;
use crate::dom::{Display, Node};
use crate::text::weight;

/// A paragraph counts as prose by degrees, from nothing at the first length to fully at the second.
const PROSE_LENGTHS: (u32, u32) = (20, 70);

/// Amounts of text, by [`weight`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Measure {
    pub text: u32,
    /// The part of it that is in links.
    pub linked: u32,
    /// The part of it that is in paragraphs, code and data.
    pub prose: u32,
    pub links: u32,
    pub images: u32,
    pub headings: u32,
    /// Buttons and fields.
    pub controls: u32,
    /// Blocks of code, and formulas.
    pub code: u32,
    /// Cells of tables, those of them that are headers, and the text in those that hold no table.
    pub cells: u32,
    pub headers: u32,
    pub in_cells: u32,
}

impl Measure {
    /// How much a reader might have come for, with prose counting most.
    pub fn score(self) -> u64 {
        u64::from(self.prose + (self.text - self.linked) / 2 + self.linked / 4 + self.images * 10)
    }

    /// The text, links and images that are left when `part` is taken away.
    pub fn without(self, part: Self) -> Self {
        Self {
            text: self.text.saturating_sub(part.text),
            linked: self.linked.saturating_sub(part.linked).min(self.text.saturating_sub(part.text)),
            prose: self.prose.saturating_sub(part.prose),
            images: self.images.saturating_sub(part.images),
            ..self
        }
    }

    /// Whether over `percent` of the text is in links.
    pub fn is_linked_over(self, percent: u32) -> bool {
        u64::from(self.linked) * 100 > u64::from(self.text) * u64::from(percent)
    }
}

impl AddAssign for Measure {
    fn add_assign(&mut self, other: Self) {
        self.text += other.text;
        self.linked += other.linked;
        self.prose += other.prose;
        self.links += other.links;
        self.images += other.images;
        self.headings += other.headings;
        self.controls += other.controls;
        self.code += other.code;
        self.cells += other.cells;
        self.headers += other.headers;
        self.in_cells += other.in_cells;
    }
}

pub(super) struct Measures {
    totals: Vec<Measure>,
    /// The prose directly in each block.
    own_prose: Vec<u32>,
}

impl Index<Node<'_>> for Measures {
    type Output = Measure;

    fn index(&self, node: Node) -> &Measure {
        &self.totals[node.index()]
    }
}

impl Measures {
    pub fn of(body: Node, verdicts: &[Verdict]) -> Self {
        let mut measures =
            Self { totals: vec![Measure::default(); verdicts.len()], own_prose: vec![0; verdicts.len()] };
        for node in body.shown() {
            measures.totals[node.index()].text = node.as_text().map_or(0, weight);
        }
        measures.update(body, verdicts);
        measures
    }

    pub fn own_prose(&self, node: Node) -> u32 {
        self.own_prose[node.index()]
    }

    /// Measures again what `verdicts` leaves. A dropped node keeps its last measure.
    pub fn update(&mut self, body: Node, verdicts: &[Verdict]) {
        self.visit(body, verdicts, false);
    }

    /// Gives the part of `node` that belongs to the paragraph around it.
    fn visit(&mut self, node: Node, verdicts: &[Verdict], in_link: bool) -> Measure {
        let name = node.name();
        let is_link = name == "a" && node.known_attr(&local_name!("href")).is_some();
        let in_link = in_link || is_link;
        let mut total = Measure { links: is_link.into(), ..Measure::default() };
        match name {
            "img" => total.images = 1,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => total.headings = 1,
            "input" if node.attr_has("type", "hidden") => {}
            "button" | "input" | "select" | "textarea" => total.controls = 1,
            "pre" => total.code = 1,
            "td" => total.cells = 1,
            "th" => (total.cells, total.headers) = (1, 1),
            _ => {}
        }
        let mut line = Measure::default();
        if let Some(formula) = node.formula() {
            line.text = weight(formula);
            (total.text, total.code) = (line.text, 1);
        }
        for child in node.children().filter(|_| node.formula().is_none()) {
            match child.display() {
                Display::Text => {
                    let measure = &mut self.totals[child.index()];
                    measure.linked = if in_link { measure.text } else { 0 };
                    line += *measure;
                }
                Display::None => continue,
                _ if verdicts[child.index()] == Verdict::Dropped || matches!(name, "select" | "textarea") => {
                    continue;
                }
                _ => line += self.visit(child, verdicts, in_link),
            }
            total += self.totals[child.index()];
        }
        if node.display() == Display::Block {
            if matches!(name, "td" | "th") && total.cells == 1 {
                total.in_cells = total.text;
            }
            self.own_prose[node.index()] = prose(node, std::mem::take(&mut line));
            total.prose += self.own_prose(node);
        }
        self.totals[node.index()] = total;
        line
    }
}

fn prose(block: Node, line: Measure) -> u32 {
    let (least, full) = PROSE_LENGTHS;
    let plain = line.text - line.linked;
    match block.name() {
        "pre" => line.text,
        "td" | "th" if !line.is_linked_over(50) && plain < full => plain / 2,
        _ if line.is_linked_over(70) => 0,
        _ if plain >= full => plain + line.linked / 2,
        _ => plain * plain.saturating_sub(least) / (full - least),
    }
}
