//! From HTML text to a frozen [`Document`], in time that grows with the length alone.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use html5ever::interface::TreeSink;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{LocalName, TokenizerResult, local_name, ns};
use url::Url;

use super::arena::{Arena, ROOT, Slot, Slots};
use super::{Display, Document, MAX_DEPTH, MAX_HTML_BYTES, MAX_NODES, NodeData, ParseError, Role, Span, shortcut};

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
    // The standard's first step, taken here because the short cut does not take it.
    let html: Cow<str> = if memchr::memchr(b'\r', html.as_bytes()).is_some() {
        html.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        html.into()
    };
    let options = TreeBuilderOpts { scripting_enabled, ..Default::default() };
    let builder = TreeBuilder::new(Arena::with_capacity(html.len() / 64), options);
    let input = BufferQueue::default();
    let sink = Bounded { builder, max_nodes: MAX_NODES.min(html.len() + SPARE_NODES), input: &input };
    let tokenizer = Tokenizer::new(sink, Default::default());
    let (start, mut rest) = (Instant::now(), &*html);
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
    let mut slots = tokenizer.sink.builder.sink.finish();
    slots.compose_shadow_roots();
    slots.place_streamed_parts();
    slots.unmask_addresses();
    if !scripting_enabled {
        let notes = slots.0.iter_mut().filter(|slot| slot.name.local == local_name!("noscript"));
        notes.for_each(|slot| slot.name.local = local_name!("div"));
    }
    Ok(Document::frozen(&slots, url, html.len()))
}

/// The standard's tree builder searches its open elements for most tags, so their number has to be bounded.
/// So has the number of nodes.
struct Bounded<'i> {
    builder: TreeBuilder<u32, Arena>,
    max_nodes: usize,
    /// What the tokenizer has yet to read.
    input: &'i BufferQueue,
}

impl Bounded<'_> {
    /// Builds on with the tokens that `take` finds at the start of the input, so that the tokenizer need not read them.
    fn take_short_cut(&self, take: fn(&mut StrTendril) -> Option<Token>, line: u64) {
        let Some(mut chunk) = self.input.pop_front() else { return };
        while !self.is_full()
            && let Some(token) = take(&mut chunk)
        {
            let _ = self.build(token, line);
        }
        self.input.push_front(chunk);
    }

    fn build(&self, token: Token, line: u64) -> TokenSinkResult<u32> {
        let opens = matches!(token, Token::TagToken(Tag { kind: TagKind::StartTag, .. }));
        let before = self.builder.sink.newest.get();
        let result = self.builder.process_token(token, line);
        if opens && result == TokenSinkResult::Continue && self.builder.sink.newest.get() != before {
            for name in self.excess() {
                let (kind, attrs) = (TagKind::EndTag, Vec::new());
                let end = Tag { kind, name, attrs, self_closing: false, had_duplicate_attributes: false };
                let _ = self.builder.process_token(Token::TagToken(end), line);
            }
        }
        result
    }

    fn is_full(&self) -> bool {
        self.builder.sink.slots.borrow().0.len() > self.max_nodes
    }

    /// The open elements to close, innermost first, if the newest one is too deep.
    fn excess(&self) -> Vec<LocalName> {
        let (slots, newest) = (self.builder.sink.slots.borrow(), self.builder.sink.newest.get());
        let names = || slots.ancestors_and_self(newest).map(|id| &slots.get(id).name.local);
        let depth = names().count();
        let too_deep = depth >= MAX_DEPTH - 1 || (depth >= RUN_DEPTH && names().next() == names().nth(1));
        if too_deep { names().take(depth - RESUME_DEPTH).cloned().collect() } else { Vec::new() }
    }
}

impl TokenSink for Bounded<'_> {
    type Handle = u32;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<u32> {
        if self.is_full() {
            return TokenSinkResult::Continue;
        }
        let is_tag = matches!(token, Token::TagToken(_));
        let is_code = matches!(token, Token::TagToken(Tag { name: local_name!("script") | local_name!("style"), .. }));
        let result = self.build(token, line);
        match result {
            TokenSinkResult::Continue if is_tag => self.take_short_cut(shortcut::take_token, line),
            TokenSinkResult::RawData(_) if is_code => self.take_short_cut(shortcut::take_code, line),
            _ => {}
        }
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

impl Document {
    fn frozen(slots: &Slots, url: Url, html_bytes: usize) -> Self {
        let mut document = Self {
            nodes: Vec::with_capacity(slots.0.len()),
            attributes: Vec::with_capacity(slots.0.len()),
            strings: String::with_capacity(html_bytes),
            base: None,
            encoding: encoding_rs::UTF_8,
            tabs: Box::default(),
            formulas: Vec::new(),
            is_typeset: false,
            controlled_ids: Default::default(),
            url,
        };
        document.freeze(slots);
        document
    }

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
            // What a frame holds is for browsers that have no frames.
            if !matches!(slot.name.local, local_name!("template") | local_name!("iframe")) {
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
        let name = slot.name.local.clone();
        let is_struck = matches!(name, local_name!("del") | local_name!("s") | local_name!("strike"));
        self.nodes.push(NodeData { name, parent, previous, end: 0, span, display, is_struck, role: Role::Plain });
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

/// How an element is laid out unless the page says otherwise.
fn display(slot: &Slot) -> Display {
    match &*slot.name.local {
        "head" | "script" | "style" | "template" | "noscript" | "title" | "meta" | "link" | "base" | "datalist"
        | "noembed" | "noframes" | "rp" | "desc" | "defs" | "metadata" | "annotation" | "annotation-xml" | "symbol"
        | "clipPath" | "mask" | "pattern" => Display::None,
        "dialog" if slot.attr("open").is_none() => Display::None,
        "" | "html" | "body" | "address" | "article" | "aside" | "blockquote" | "br" | "caption" | "center" | "dd"
        | "details" | "dialog" | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer"
        | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "legend" | "li"
        | "listing" | "main" | "menu" | "nav" | "ol" | "option" | "p" | "plaintext" | "pre" | "search" | "section"
        | "summary" | "table" | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" | "ul" | "xmp" => Display::Block,
        _ if slot.name.ns == ns!(svg) && is_undrawn(slot) => Display::None,
        _ => Display::Inline,
    }
}

/// SVG has attributes where HTML has styles.
fn is_undrawn(shape: &Slot) -> bool {
    let hiding = [("display", "none"), ("visibility", "hidden"), ("opacity", "0"), ("font-size", "0")];
    hiding.iter().any(|&(name, value)| shape.attr(name) == Some(value))
}

#[cfg(test)]
mod tests {
    use html5ever::tendril::TendrilSink;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_short_cut_builds_the_tree_that_the_tokenizer_does(
            html in r#"(</?(p|b|P|pre|td|table|svg|meta|br|x-y|script|style|title|select)( a| a="é"| b='>&amp;'| cD=""| a =1|\n){0,3}/?>|[a <>/&"=\r\n\x00é]|&lt;|<!--|-->|<!\[CDATA\[){0,30}"#
        ) {
            let url = Url::parse("https://site.test/").unwrap();
            let ours = parse(&html, url.clone(), true, MIN_TIME).unwrap();
            let slots = html5ever::parse_document(Arena::with_capacity(0), Default::default()).one(&*html);
            prop_assert_eq!(ours.root().outer_html(), Document::frozen(&slots, url, 0).root().outer_html());
        }
    }

    #[test]
    fn a_tag_with_countless_attributes_is_given_up_in_the_middle() {
        // Parsing this to its end would take minutes.
        let html = format!("<p {}>", (0..500_000).map(|n| format!("a{n} ")).collect::<String>());
        let url = Url::parse("https://site.test/").unwrap();
        assert_eq!(parse(&html, url, true, Duration::from_millis(1)).err(), Some(ParseError::TooSlow));
    }
}
