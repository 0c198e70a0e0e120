//! From HTML text to a frozen [`Document`], in time that grows with the length alone.

use std::time::{Duration, Instant};

use html5ever::interface::TreeSink;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{LocalName, TokenizerResult, local_name};
use url::Url;

use super::arena::{Arena, ROOT, Slot, Slots};
use super::{Display, Document, MAX_DEPTH, MAX_HTML_BYTES, MAX_NODES, NodeData, ParseError, Span};
use crate::text::name_words;

/// Open elements are closed back to this depth, which leaves room for whatever is at the bottom to keep its shape.
const RESUME_DEPTH: usize = 160;
/// The depth at which a run of like elements is cut. Any other element is cut only at [`MAX_DEPTH`].
const RUN_DEPTH: usize = 208;

/// Tags that are left open are made again in each paragraph, so a page can have more nodes than it spells out. It may
/// have this many, and one for each of its bytes.
const SPARE_NODES: usize = 10_000;
/// Parsing may take this long and a microsecond a byte, which is about a hundred times what it needs.
const MIN_TIME: Duration = Duration::from_secs(10);
const CHUNK_BYTES: usize = 64 << 10;

/// How long parsing may take.
pub(super) fn time_for(html: &str) -> Duration {
    MIN_TIME + Duration::from_micros(html.len() as u64)
}

/// Parses as a browser with scripts on or off does. Only the second shows what is in `<noscript>`.
pub(super) fn parse(html: &str, url: Url, scripting_enabled: bool, allowed: Duration) -> Result<Document, ParseError> {
    if html.len() > MAX_HTML_BYTES {
        return Err(ParseError::TooLong);
    }
    let options = TreeBuilderOpts { scripting_enabled, ..Default::default() };
    let builder = TreeBuilder::new(Arena::with_capacity(html.len() / 64), options);
    let tokenizer = Tokenizer::new(Bounded(builder, MAX_NODES.min(html.len() + SPARE_NODES)), Default::default());
    let input = BufferQueue::default();
    let (start, mut rest) = (Instant::now(), html);
    while !rest.is_empty() && !tokenizer.sink.is_full() {
        let (chunk, later) = rest.split_at(rest.ceil_char_boundary(CHUNK_BYTES));
        input.push_back(StrTendril::from_slice(chunk));
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        // The tokenizer compares each attribute with all before it, and does not show how many a tag has.
        if start.elapsed() > allowed {
            return Err(ParseError::TooSlow);
        }
        rest = later;
    }
    tokenizer.end();
    if tokenizer.sink.is_full() {
        return Err(ParseError::TooManyNodes);
    }
    let mut slots = tokenizer.sink.0.sink.finish();
    slots.compose_shadow_roots();
    let mut document = Document {
        nodes: Vec::with_capacity(slots.0.len()),
        attributes: Vec::with_capacity(slots.0.len()),
        strings: String::with_capacity(html.len()),
        base: None,
        encoding: encoding_rs::UTF_8,
        tabs: Box::default(),
        url,
    };
    if !scripting_enabled {
        let notes = slots.0.iter_mut().filter(|slot| slot.name.local == local_name!("noscript"));
        notes.for_each(|slot| slot.name.local = local_name!("div"));
    }
    document.freeze(&slots);
    Ok(document)
}

/// The standard's tree builder searches its open elements for most tags, so their number has to be bounded.
/// So has the number of nodes, which is the second field.
struct Bounded(TreeBuilder<u32, Arena>, usize);

impl Bounded {
    fn is_full(&self) -> bool {
        self.0.sink.slots.borrow().0.len() > self.1
    }

    /// The open elements to close, innermost first, if the newest one is too deep.
    fn excess(&self) -> Vec<LocalName> {
        let (slots, newest) = (self.0.sink.slots.borrow(), self.0.sink.newest.get());
        let names = || slots.ancestors_and_self(newest).map(|id| &slots.get(id).name.local);
        let depth = names().count();
        let too_deep = depth >= MAX_DEPTH - 1 || (depth >= RUN_DEPTH && names().next() == names().nth(1));
        if too_deep { names().take(depth - RESUME_DEPTH).cloned().collect() } else { Vec::new() }
    }
}

impl TokenSink for Bounded {
    type Handle = u32;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<u32> {
        if self.is_full() {
            return TokenSinkResult::Continue;
        }
        let opens = matches!(token, Token::TagToken(Tag { kind: TagKind::StartTag, .. }));
        let before = self.0.sink.newest.get();
        let result = self.0.process_token(token, line);
        if opens && result == TokenSinkResult::Continue && self.0.sink.newest.get() != before {
            for name in self.excess() {
                let (kind, attrs) = (TagKind::EndTag, Vec::new());
                let end = Tag { kind, name, attrs, self_closing: false, had_duplicate_attributes: false };
                let _ = self.0.process_token(Token::TagToken(end), line);
            }
        }
        result
    }

    fn end(&self) {
        self.0.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.0.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

impl Document {
    /// Copies the tree in document order. Shadow roots can nest past the parser's bound; those levels are flattened.
    fn freeze(&mut self, slots: &Slots) {
        self.push(slots.get(ROOT), 0, 0);
        // Each open element with its last child so far.
        let mut open: Vec<(u32, u32)> = vec![(0, 0)];
        let mut todo: Vec<(u32, usize)> = vec![(slots.get(ROOT).first, 1)];
        while let Some((id, depth)) = todo.pop() {
            if id == ROOT {
                continue;
            }
            let (slot, index) = (slots.get(id), self.nodes.len() as u32);
            let level = depth.min(MAX_DEPTH + 1);
            for (closed, _) in open.drain(level..) {
                self.nodes[closed as usize].end = index;
            }
            let (parent, last) = &mut open[level - 1];
            self.push(slot, *parent, std::mem::replace(last, index));
            open.push((index, 0));
            todo.push((slot.next, depth));
            if slot.name.local != local_name!("template") {
                todo.push((slot.first, depth + 1));
            }
        }
        for (closed, _) in open {
            self.nodes[closed as usize].end = self.nodes.len() as u32;
        }
    }

    fn push(&mut self, slot: &Slot, parent: u32, previous: u32) {
        let (span, display) = match &slot.text {
            Some(text) => (self.store(text), Display::Text),
            None => {
                let start = self.attributes.len() as u32;
                for attribute in &slot.attributes {
                    let value = self.store(&attribute.value);
                    self.attributes.push((attribute.name.local.clone(), value));
                }
                (Span(start, self.attributes.len() as u32), display(slot))
            }
        };
        self.nodes.push(NodeData { name: slot.name.local.clone(), parent, previous, end: 0, span, display });
    }

    /// Reopened formatting elements copy their attributes, so a page can ask for more than its own length.
    fn store(&mut self, text: &str) -> Span {
        let start = self.strings.len() as u32;
        if self.strings.len() + text.len() <= 3 * MAX_HTML_BYTES {
            self.strings.push_str(text);
        }
        Span(start, self.strings.len() as u32)
    }
}

fn display(slot: &Slot) -> Display {
    let usual = match &*slot.name.local {
        // Pages hide these until a script has run, and never for good.
        "" | "html" | "body" => return Display::Block,
        "head" | "script" | "style" | "template" | "noscript" | "title" | "meta" | "link" | "base" | "datalist"
        | "noembed" | "noframes" | "rp" | "desc" | "defs" | "metadata" | "annotation" | "annotation-xml" | "iframe" => {
            return Display::None;
        }
        "dialog" if slot.attr("open").is_none() => return Display::None,
        "address" | "article" | "aside" | "blockquote" | "br" | "caption" | "center" | "dd" | "details" | "dialog"
        | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2"
        | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "legend" | "li" | "listing" | "main" | "menu"
        | "nav" | "ol" | "option" | "p" | "plaintext" | "pre" | "search" | "section" | "summary" | "table"
        | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" | "ul" | "xmp" => Display::Block,
        _ => Display::Inline,
    };
    let hides = |attribute: &html5ever::Attribute| match attribute.name.local {
        // React streams finished content in hidden blocks with these ids, and a script then moves it into place.
        local_name!("hidden") => {
            &*attribute.value != "until-found" && !slot.attr("id").is_some_and(|id| id.starts_with("S:"))
        }
        local_name!("style") => style_hides(&attribute.value),
        _ => false,
    };
    if slot.attributes.iter().any(hides) && !is_collapsed(slot) { Display::None } else { usual }
}

/// A closed tab or accordion section is content: any reader can open it.
fn is_collapsed(slot: &Slot) -> bool {
    let collapses =
        |word: &str| ["accordion", "collapsible", "faq", "tabpanel"].iter().any(|w| word.eq_ignore_ascii_case(w));
    matches!(slot.attr("role"), Some("tabpanel" | "region"))
        || slot.attr("class").is_some_and(|class| name_words(class).any(collapses))
}

fn style_hides(style: &str) -> bool {
    style.split(';').filter_map(|declaration| declaration.split_once(':')).any(|(property, value)| {
        let (property, value) = (property.trim(), value.split('!').next().unwrap_or_default().trim());
        let is = |name: &str, wanted: &str| property.eq_ignore_ascii_case(name) && value.eq_ignore_ascii_case(wanted);
        let far_off = ["left", "top", "text-indent"].iter().any(|name| property.eq_ignore_ascii_case(name))
            && value.strip_suffix("px").and_then(|px| px.parse::<i32>().ok()).is_some_and(|px| px <= -5000);
        is("display", "none") || is("visibility", "hidden") || far_off
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_with_countless_attributes_is_given_up_in_the_middle() {
        // Parsing this to its end would take minutes.
        let html = format!("<p {}>", (0..500_000).map(|n| format!("a{n} ")).collect::<String>());
        let url = Url::parse("https://site.test/").unwrap();
        assert_eq!(parse(&html, url, true, Duration::from_millis(1)).err(), Some(ParseError::TooSlow));
    }
}
