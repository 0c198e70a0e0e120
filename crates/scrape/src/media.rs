//! The images, video and audio that a document names.

use crate::dom::Node;

/// Where lazy loaders keep the real address, while `src` holds a placeholder.
const LAZY_SOURCES: [&str; 4] = ["data-src", "data-lazy-src", "data-original", "data-lazy"];

/// An image's address as written, never a data URI.
pub(crate) fn image_source(image: Node<'_>) -> Option<&str> {
    let is_address = |source: &&str| !source.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
    let plain = LAZY_SOURCES.iter().chain(&["src"]).filter_map(|name| image.filled_attr(name));
    let sets = ["srcset", "data-srcset"].iter().filter_map(|name| image.filled_attr(name));
    plain.chain(sets.filter_map(|set| Some(set.split_whitespace().next()?.trim_end_matches(',')))).find(is_address)
}
