//! Markdown that a site or an author wrote: its title, and its links.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_FOOTNOTES)
}

/// The `title` of the front matter, or else the words of the first H1.
pub fn title(markdown: &str) -> Option<String> {
    let mut events = parser(markdown);
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::MetadataBlock(_)) => {
                let Some(Event::Text(fields)) = events.next() else { continue };
                if let Some(title) = fields.lines().find_map(|line| line.strip_prefix("title:")) {
                    return Some(title.trim().trim_matches(['"', '\'']).to_owned());
                }
            }
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) => {
                let words = |part| {
                    if let Event::Text(text) | Event::Code(text) = part { text.to_string() } else { String::new() }
                };
                return Some(
                    events.take_while(|part| !matches!(part, Event::End(TagEnd::Heading(_)))).map(words).collect(),
                );
            }
            _ => {}
        }
    }
    None
}

/// The same text with the address in each link and image made absolute.
pub fn with_absolute_links(markdown: &str, base: &Url) -> String {
    with_addresses(markdown, |address| base.join(address).ok().map(String::from))
}

/// The same text with the address in each link and image replaced by what `replace` gives for it, if anything.
pub fn with_addresses(markdown: &str, replace: impl Fn(&str) -> Option<String>) -> String {
    let edit = |(event, place): (Event, Range<usize>)| {
        let (Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. })
        | Event::Start(Tag::Image { link_type: LinkType::Inline, dest_url, .. })) = event
        else {
            return None;
        };
        let start = place.start + markdown[place].rfind(&format!("]({dest_url}"))? + "](".len();
        Some((start..start + dest_url.len(), replace(&dest_url)?))
    };
    edited(markdown, parser(markdown).into_offset_iter().filter_map(edit).collect())
}

/// The same text with the words of its links and images, but not their addresses.
pub fn without_links(markdown: &str) -> String {
    let events = parser(markdown).into_offset_iter();
    let mut cuts: Vec<Range<usize>> = events.reference_definitions().iter().map(|(_, it)| it.span.clone()).collect();
    let mut words_end = 0;
    for (event, place) in events {
        match event {
            // A link such as `<https://a.test>` opens with one sign too, and its address is its words.
            Event::Start(Tag::Link { .. }) => {
                words_end = place.start + "[".len();
                cuts.push(place.start..words_end);
            }
            Event::Start(Tag::Image { .. }) => {
                words_end = place.start + "![".len();
                cuts.push(place.start..words_end);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                cuts.push(words_end..place.end);
                words_end = place.end;
            }
            _ => words_end = place.end,
        }
    }
    edited(markdown, cuts.into_iter().map(|cut| (cut, String::new())).collect())
}

fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(place, _)| place.start);
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for (place, replacement) in edits {
        if let Some(between) = text.get(copied..place.start).filter(|_| text.get(place.clone()).is_some()) {
            out.extend([between, &replacement]);
            copied = place.end;
        }
    }
    out + &text[copied..]
}
