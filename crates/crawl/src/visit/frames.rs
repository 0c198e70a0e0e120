//! The frames that hold a page's content. One with an address is a page of its own, since it has to meet the scope,
//! robots.txt and the throttle as any request does.

use url::Url;
use webrain_extract::{Content, Document, Format, Frame};

/// Puts in each frame's place its text if the page has that, or else its address. Gives those addresses.
pub(super) fn fill(content: &mut Content, part_of: impl Fn(&Document) -> Content) -> Vec<Url> {
    let mut addresses = Vec::new();
    for (node, frame) in content.frames() {
        match frame {
            Frame::Inline(html) => {
                let Ok(document) = Document::parse(html, node.document().base().clone()) else { continue };
                let part = if content.has_headline() { part_of(&document).framed() } else { part_of(&document) };
                content.fill_frame(node, part.write(Format::Markdown));
            }
            Frame::Address(url) if super::is_web(&url) => {
                content.fill_frame(node, format!("[Frame]({})", url.as_str().replace('(', "%28").replace(')', "%29")));
                addresses.push(url);
            }
            Frame::Address(_) => {}
        }
    }
    addresses
}
