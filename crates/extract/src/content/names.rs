//! What authors' own class names and ids say about an element.

use html5ever::local_name;

use crate::dom::{Node, is_shown_on_wide_screens};
use crate::text::name_words;

const MAX_CLASSES: usize = 40;

/// The sort of boilerplate that a name suggests, from the weakest suggestion to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hint {
    /// Goes with a picture.
    Caption,
    /// Says who and when: around an article it is boilerplate, in a thread or a list it is content.
    Byline,
    /// Often boilerplate, and often just a wrapper.
    Weak,
    /// In a thread it closes a post, and in a manual it says how a function is called.
    Signature,
    /// Readers' comments.
    Comments,
    /// Seldom what a page is for.
    Boilerplate,
    /// Lies over the page.
    Overlay,
    /// Leads around the site.
    Navigation,
    /// Is not seen at all.
    Unseen,
}

fn word_hint(word: &str) -> Option<Hint> {
    Some(match word {
        "cookie" | "cookies" | "consent" | "gdpr" | "onetrust" | "cookiebot" | "cmplz" | "modal" | "popup"
        | "offcanvas" | "minicart" | "flyout" | "lightbox" | "tooltip" | "popover" | "rollover" | "hovercard" => {
            Hint::Overlay
        }
        "nav" | "navbar" | "navheader" | "navfooter" | "breadcrumb" | "breadcrumbs" | "crumbs" | "footer"
        | "sidebar" | "submenu" | "megamenu" | "topbar" | "pagination" | "pager" | "share" | "sharing"
        | "sharedaddy" | "shares" | "addthis" | "newsletter" | "subscribe" | "signup" | "related" | "relatedposts"
        | "recommended" | "recommendations" | "recirc" | "upsell" | "upsells" | "outbrain" | "taboola" | "ad"
        | "ads" | "advert" | "advertisement" | "advertising" | "adsense" | "adsbygoogle" | "carbonads"
        | "ethicalads" | "adslot" | "adunit" | "dfp" | "sponsored" | "skip" | "login" | "copyright" | "facet"
        | "facets" | "toolbar" | "editsection" | "headerlink" | "noprint" | "nocontent" | "respond" | "trending"
        | "ticker" | "breaking" | "donate" | "donation" | "mailchimp" | "optin" | "readmore" | "feedback" => {
            Hint::Boilerplate
        }
        "signature" => Hint::Signature,
        "comment" | "comments" | "commentlist" | "disqus" => Hint::Comments,
        "menu" | "toc" | "navigation" | "social" | "promo" | "banner" | "widget" | "tags" | "popular" | "filter"
        | "filters" | "sort" | "search" | "dropdown" | "drawer" | "masthead" | "actions" | "controls" | "tools"
        | "follow" | "print" | "subscription" | "paywall" | "cart" | "wishlist" | "compare" | "quickview"
        | "swatch" | "swatches" | "alert" | "announcement" | "reactions" | "vote" | "prev" | "next" | "btn"
        | "button" | "aside" | "rail" | "latest" | "recent" | "sponsor" => Hint::Weak,
        "byline" | "author" | "authors" | "bio" | "meta" | "metadata" | "date" | "timestamp" | "published"
        | "dateline" | "updated" | "postmeta" | "postinfo" | "standfirst" | "dek" | "disclaimer" | "disclosure"
        | "cta" => Hint::Byline,
        "caption" | "credit" | "credits" | "gallery" | "slideshow" => Hint::Caption,
        _ => return None,
    })
}

fn name_hint(name: &str) -> Option<Hint> {
    // The copy for small screens.
    if matches!(
        name,
        "sm:hidden" | "md:hidden" | "lg:hidden" | "d-md-none" | "d-lg-none" | "visible-xs" | "mobile-only"
    ) {
        return Some(Hint::Unseen);
    }
    // Utility classes, and those that tell of state or of the post's topics, do not say what the element is.
    if name.contains([':', '[']) {
        return None;
    }
    let mut strongest = None;
    for (position, word) in name_words(name).enumerate() {
        let mut buffer = [0; 16];
        let Some(lower) = buffer.get_mut(..word.len()) else { continue };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        match str::from_utf8(lower).unwrap_or_default() {
            "tag" | "category" | "is" if position == 0 => break,
            "has" | "with" | "no" | "without" | "not" | "and" => break,
            // In a generated name such as `jXK0ad-x`, so short a word is chance.
            "ad" | "ads" if !name.split(['-', '_']).any(|part| part.starts_with(word) || part.ends_with("Ad")) => {}
            word => strongest = strongest.max(word_hint(word)),
        }
    }
    strongest
}

/// The strongest thing that the element's names suggest.
pub(super) fn hint(node: Node) -> Option<Hint> {
    // Other ids are made from the content, for links to it: from a section's title, or a function's name.
    let names_a_part = |id: &str| {
        let is_titled = node.shown().take(6).any(|below| below.heading_level().is_some());
        let is_spelled_out = || node.shown().take(40).any(|below| below.as_text().map(str::trim) == Some(id));
        let has_similar_sibling = || {
            let mut near = node.following_siblings().take(4).chain(node.preceding_siblings().take(4));
            node.attr("class").is_some() && near.any(|near| are_similar(near, node))
        };
        match node.name() {
            _ if id.contains('.') || is_spelled_out() => false,
            "div" if is_titled => !(is_chapter(node) || name_words(id).count() > 3),
            "div" => {
                !(name_words(id).count() > 2
                    && (has_similar_sibling() || node.shown().take(30).any(|below| below.name() == "th")))
            }
            "section" => !is_titled || (id == "comments" && node.attr("class").is_some()),
            name => matches!(name, "ul" | "ol" | "form" | "table" | "td" | "header" | "aside"),
        }
    };
    let by_id = node.known_attr(&local_name!("id")).and_then(|id| name_hint(id).filter(|_| names_a_part(id)));
    let classes = || node.classes().take(MAX_CLASSES);
    let unseen = |class: &str| match class {
        "hidden" | "hide" | "d-none" => {
            !is_shown_on_wide_screens(node) && node.tab_label().is_none() && !node.is_closed_panel()
        }
        _ => [
            "sr-only",
            "visually-hidden",
            "visuallyhidden",
            "screen-reader-text",
            "print-only",
            "sr-text",
            "srOnly",
            "screenreader",
            "screen-reader-only",
            "visuallyHidden",
        ]
        .iter()
        .any(|name| class.ends_with(name) && !class.contains("not-")),
    };
    let by_class = classes().map(|class| if unseen(class) { Some(Hint::Unseen) } else { name_hint(class) });
    by_class.max().flatten().max(by_id)
}

/// Whether a class says that this is a chapter or a section of a text.
pub(super) fn is_chapter(node: Node) -> bool {
    let mut kinds = node.classes().take(MAX_CLASSES).map(|class| class.trim_end_matches(char::is_numeric));
    kinds.any(|kind| kind.ends_with("sect") || matches!(kind, "section" | "chapter"))
}

/// Manuals name a function's description a comment too. Those of readers come as a list, or say who wrote them.
pub(super) fn is_readers_comment(node: Node, in_manual: bool) -> bool {
    let names = || node.classes().take(MAX_CLASSES).chain(node.attr("id")).flat_map(name_words);
    let is_signed = |below: Node| {
        matches!(below.name(), "time" | "form")
            || (!in_manual && (matches!(below.name(), "img" | "cite") || hint(below) == Some(Hint::Byline)))
    };
    let is_list = node.attr("id").is_some() || !names().any(|word| word.eq_ignore_ascii_case("comment"));
    (is_list && !in_manual) || node.attr("id") == Some("comments") || node.shown().take(200).any(is_signed)
}

/// Whether two elements look similar: the same tag, and the same first class or no class.
pub(super) fn are_similar(left: Node, right: Node) -> bool {
    left.name() == right.name() && left.classes().next() == right.classes().next()
}

fn names_footnotes(node: Node) -> bool {
    const NAMES: [&str; 4] = ["footnote", "footnotes", "endnote", "endnotes"];
    let mut words = ["class", "id", "role"].into_iter().filter_map(|name| node.attr(name)).flat_map(name_words);
    words.any(|word| NAMES.iter().any(|name| word.eq_ignore_ascii_case(name)))
}

/// What the element's tag or role suggests.
pub(super) fn role_hint(node: Node) -> Option<Hint> {
    let in_section = || {
        node.ancestors().any(|above| matches!(above.name(), "article" | "main" | "section" | "blockquote" | "figure"))
    };
    let is_remark = || {
        node.is_callout()
            || node.attr("role") == Some("doc-footnote")
            || node.has_class_word(&["footnote", "quote", "topic"])
    };
    match (node.name(), node.known_attr(&local_name!("role")).unwrap_or_default()) {
        ("dialog", _) | (_, "dialog" | "alertdialog" | "tooltip") => Some(Hint::Overlay),
        ("aside", _) if is_remark() => None,
        ("aside" | "footer", _) if names_footnotes(node) => None,
        ("footer", _) if in_section() && node.shown().take(8).any(names_footnotes) => None,
        ("footer", _) if node.parent().is_some_and(|parent| parent.name() == "blockquote") => None,
        ("nav" | "footer" | "search" | "select" | "textarea", _) => Some(Hint::Navigation),
        (_, "navigation" | "contentinfo" | "search" | "menu" | "menubar" | "toolbar") => Some(Hint::Navigation),
        ("aside", _) | (_, "complementary" | "banner") => Some(Hint::Boilerplate),
        ("header", _) if !in_section() => Some(Hint::Boilerplate),
        ("form" | "button" | "label" | "legend", _) => Some(Hint::Weak),
        _ => None,
    }
}
