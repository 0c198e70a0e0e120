//! Frames that hold a page's content, as opposed to its players, widgets and advertisements.

use url::Url;

use super::Content;
use crate::dom::Node;
use crate::media::is_player;
use crate::text::weight;
use crate::write::Format;

/// A frame that says it is narrower or lower than this, in pixels, is a button or a banner.
const MIN_WIDTH: u32 = 340;
const MIN_HEIGHT: u32 = 260;
/// With more text than this, a page has content of its own, and another site's frame is an extra.
const MAX_HOST_TEXT: u32 = 1500;

/// A frame within the content.
#[derive(Clone, Debug)]
pub enum Frame<'a> {
    /// It loads this address.
    Address(Url),
    /// Its HTML stands in its `srcdoc`.
    Inline(&'a str),
}

impl<'a> Content<'a> {
    /// The frames that hold some of the content, in order. [`Self::fill_frame`] takes what they say.
    pub fn frames(&self) -> Vec<(Node<'a>, Frame<'a>)> {
        let kept = || self.root.descendants_where(|node| self.keeps(node, Format::Markdown));
        let is_short = || kept().filter_map(Node::as_text).map(weight).sum::<u32>() <= MAX_HOST_TEXT;
        let is_short = std::cell::LazyCell::new(is_short);
        let document = self.document();
        let frame = |node: Node<'a>| {
            if let Some(html) = node.filled_attr("srcdoc") {
                return Some((node, Frame::Inline(html)));
            }
            let url = document.resolve(node.filled_attr("src").or_else(|| node.filled_attr("data-src"))?)?;
            let is_page = matches!(url.scheme(), "http" | "https" | "file") && url != *document.url();
            (is_page && (url.host() == document.url().host() || *is_short)).then_some((node, Frame::Address(url)))
        };
        kept().filter(|&node| may_hold_text(node)).filter_map(frame).collect()
    }

    /// Has `text`, which is already in the format that will be asked for, written in place of a frame.
    pub fn fill_frame(&mut self, frame: Node<'a>, text: String) {
        self.frame_texts.push((frame, text));
    }

    pub(crate) fn frame_text(&self, frame: Node) -> Option<&str> {
        self.frame_texts.iter().find(|(filled, _)| filled.index() == frame.index()).map(|(_, text)| text.as_str())
    }
}

pub(super) fn may_hold_text(frame: Node) -> bool {
    let is_below = |name, least| {
        frame
            .attr(name)
            .and_then(|size| size.trim_end_matches("px").parse::<u32>().ok())
            .is_some_and(|size| size < least)
    };
    matches!(frame.name(), "iframe" | "frame")
        && !is_below("width", MIN_WIDTH)
        && !is_below("height", MIN_HEIGHT)
        && !is_player(frame)
}
