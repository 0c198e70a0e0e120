//! The headers, menus and footers that a page repeats from the last one. A reply only names them, so they keep their refs.

use std::ops::Range;

use super::identity::{hash_of, route_of, without_counts};
use super::model::{Control, ElementSummary, Kind, Line, Part, Ref, View};
use super::text::quote;
use crate::clip;
use crate::script::Role;
use crate::util::HashMap;

/// How many marked regions of a page are compared with those of the last one.
const MAX_COMPARED_REGIONS: usize = 20;
/// Lines with no role that marks them are a menu only if they have this many controls.
const MIN_MENU_CONTROLS: usize = 4;
const MAX_NAME_CHARS: usize = 30;

/// Lines that read as they did on the last page, but for numbers and for which item is selected.
pub(super) struct Repeat {
    pub lines: Range<usize>,
    old_lines: Range<usize>,
    /// The indexes of the region in both views, if the page marks it as one.
    groups: Option<(usize, usize)>,
}

impl View {
    pub(super) fn repeats_from(&self, last_view: &View) -> Vec<Repeat> {
        let mut repeats = self.repeated_regions(last_view);
        if route_of(&self.url) != route_of(&last_view.url) {
            repeats.extend(self.repeated_menus(last_view, &repeats));
        }
        repeats
    }

    fn repeated_regions(&self, last_view: &View) -> Vec<Repeat> {
        let signed = |view: &View| -> Vec<_> {
            let regions = view.groups.iter().enumerate().filter(|(_, group)| group.is_boilerplate());
            let sign = |lines: &Range<usize>| lines.clone().map(|at| view.signature(at)).collect::<Vec<_>>();
            let regions = regions.take(MAX_COMPARED_REGIONS);
            regions.map(|(index, it)| (index, hash_of((&it.role, &it.name, sign(&it.lines))))).collect()
        };
        let mut unmatched = signed(last_view);
        let mut repeats = Vec::new();
        for (index, signature) in signed(self) {
            if let Some(position) = unmatched.iter().position(|&(_, old)| old == signature) {
                let (old, _) = unmatched.remove(position);
                let (lines, old_lines) = (self.groups[index].lines.clone(), last_view.groups[old].lines.clone());
                let repeat = Repeat { lines, old_lines, groups: Some((index, old)) };
                // Outside a footer, another number may mean that the same buttons are for another record.
                let is_for_same = self.groups[index].role == Role::ContentInfo
                    || repeat.new_texts(self, last_view).next().is_none()
                    || repeat.pairs(self, last_view).all(|(new, _)| new.href.starts_with("http"));
                if is_for_same {
                    repeats.push(repeat);
                }
            }
        }
        repeats
    }

    /// Runs of lines outside those regions that are mostly the same links, or the very same controls.
    fn repeated_menus(&self, last_view: &View, regions: &[Repeat]) -> Vec<Repeat> {
        let old_signatures: Vec<_> = (0..last_view.lines.len()).map(|at| last_view.signature(at)).collect();
        let first_with: HashMap<_, _> = old_signatures.iter().copied().zip(0..old_signatures.len()).rev().collect();
        let mut is_content = vec![false; self.lines.len()];
        let tables = self.groups.iter().filter(|it| it.is_dialog() || matches!(it.role, Role::Table | Role::Grid));
        for lines in tables.map(|table| &table.lines).chain(regions.iter().map(|region| &region.lines)) {
            is_content[lines.clone()].fill(true);
        }
        let repeats_line = |at: usize, old: usize, is_in_header: bool| {
            let (Some(line), Some(old_line)) = (self.lines.get(at), last_view.lines.get(old)) else { return false };
            // Below anything that is new, a button of the same name may be for another record.
            let does_the_same = |(new, old): (&Control, &Control)| {
                new.node == old.node || new.href.starts_with("http") || (is_in_header && !new.is_field())
            };
            let is_news = is_content[at] || line.is_message() || line.kind == Kind::Heading(1);
            !is_news
                && texts_of(line).eq(texts_of(old_line))
                && self.signature(at) == old_signatures[old]
                && line.controls().zip(old_line.controls()).all(does_the_same)
        };

        let mut repeats = Vec::new();
        let mut start = 0;
        let mut header_end = 0;
        while start < self.lines.len() {
            if let Some(region) = regions.iter().find(|region| region.lines.start == header_end) {
                header_end = region.lines.end;
                start = start.max(header_end);
                continue;
            }
            let old = first_with.get(&self.signature(start)).copied().unwrap_or(old_signatures.len());
            let length =
                (0..).take_while(|offset| repeats_line(start + offset, old + offset, start == header_end)).count();
            let run = &self.lines[start..start + length];
            let with_controls = run.iter().filter(|line| line.controls().next().is_some()).count();
            let controls: Vec<_> = run.iter().flat_map(Line::controls).collect();
            let links = controls.iter().filter(|it| it.role == Role::Link).count();
            let is_menu = self.document == last_view.document || links * 2 > controls.len();
            if is_menu && controls.len() >= MIN_MENU_CONTROLS && with_controls * 2 > length {
                repeats.push(Repeat { lines: start..start + length, old_lines: old..old + length, groups: None });
            }
            start += length.max(1);
        }
        repeats
    }

    /// A hash of what a line says, but for its numbers, and of where its links lead.
    fn signature(&self, at: usize) -> u64 {
        let page = self.url.split('#').next().unwrap_or_default();
        let line = &self.lines[at];
        let words = |text: &str| text.replace(|c: char| c.is_numeric() || c.is_whitespace(), "");
        let mut texts: Vec<_> = texts_of(line).map(words).collect();
        for Control { role, name, href, .. } in line.controls() {
            // A link to a place on the page itself has another address on each page.
            let place = href.strip_prefix(page).filter(|rest| rest.starts_with('#') && !rest.starts_with("#/"));
            let name = if href.is_empty() { without_counts(name).into_owned() } else { words(name) };
            texts.extend([role.as_str().into(), name, place.unwrap_or(href).into()]);
        }
        hash_of(texts)
    }
}

fn texts_of(line: &Line) -> impl Iterator<Item = &str> {
    line.parts.iter().filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        _ => None,
    })
}

impl Repeat {
    /// Each of its controls, and that of the last page.
    fn pairs<'a>(&self, view: &'a View, last_view: &'a View) -> impl Iterator<Item = (&'a Control, &'a Control)> {
        let controls = |view: &'a View, lines: &Range<usize>| view.lines[lines.clone()].iter().flat_map(Line::controls);
        controls(view, &self.lines).zip(controls(last_view, &self.old_lines))
    }

    /// Its texts that differ from those of the last page.
    fn new_texts<'a>(&self, view: &'a View, last_view: &'a View) -> impl Iterator<Item = &'a str> {
        let texts = view.lines[self.lines.clone()].iter().flat_map(texts_of);
        let old_texts = last_view.lines[self.old_lines.clone()].iter().flat_map(texts_of);
        texts.zip(old_texts).filter(|(new, old)| new != old).map(|(new, _)| new)
    }

    /// The refs that it had on the last page, each with its index in [`View::identities`].
    pub fn carried_refs(&self, view: &View, last_view: &View) -> Vec<(usize, Ref)> {
        let controls_before = |line: usize| view.lines[..line].iter().flat_map(Line::controls).count();
        let old_refs = self.pairs(view, last_view).map(|(_, old)| old.reference);
        let mut carried: Vec<_> = (controls_before(self.lines.start)..).zip(old_refs).collect();
        if let Some((index, old)) = self.groups {
            carried.push((controls_before(view.lines.len()) + index, last_view.groups[old].reference));
        }
        carried
    }

    /// The line that stands for it. `None` if it has not kept its refs.
    pub fn write(&self, view: &View, last_view: &View) -> Option<String> {
        let is_marked = |control: &Control| control.is("selected") || control.is("current");
        let has_moved_mark = self.pairs(view, last_view).any(|(new, old)| is_marked(new) && !is_marked(old));
        let mut altered = Vec::new();
        for (new, old) in self.pairs(view, last_view) {
            if new.reference != old.reference {
                return None;
            }
            // That another item is now selected says that this one no longer is.
            let has_new_state = new.state != old.state && !(new.state.is_empty() && is_marked(old) && has_moved_mark);
            if has_new_state || new.name != old.name || new.value != old.value {
                altered.push(new.to_string());
            }
        }
        altered.extend(self.new_texts(view, last_view).map(|text| quote(text.trim())));
        let name = match self.groups {
            Some((index, _)) => ElementSummary::from(&view.groups[index]).to_string(),
            None => {
                let names: Vec<_> = self.pairs(view, last_view).map(|(new, _)| &new.name).collect();
                let [first, last] = [names.first()?, names.last()?].map(|name| quote(&clip(name, MAX_NAME_CHARS)));
                format!("{first} to {last}")
            }
        };
        let exceptions = if altered.is_empty() { String::new() } else { format!(", but {}", altered.join(", ")) };
        Some(format!("{name}: same as on the last page{exceptions}"))
    }
}
