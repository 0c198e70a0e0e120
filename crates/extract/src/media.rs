//! The images, video and audio that a document names.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use url::Url;

use crate::dom::{Document, Node};
use crate::text::collapse_whitespace;

/// Where lazy loaders keep the real address, while `src` holds a placeholder.
const LAZY_SOURCES: [&str; 4] = ["data-src", "data-lazy-src", "data-original", "data-lazy"];

/// An image's address as written, never a data URI.
pub(crate) fn image_source(image: Node<'_>) -> Option<&str> {
    let is_address = |source: &&str| !source.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
    let plain = LAZY_SOURCES.iter().chain(&["src"]).filter_map(|name| image.filled_attr(name));
    let sets = ["srcset", "data-srcset"].iter().filter_map(|name| image.filled_attr(name));
    plain.chain(sets.filter_map(|set| Some(set.split_whitespace().next()?.trim_end_matches(',')))).find(is_address)
}

/// An image on a page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Image {
    /// The absolute address of its largest version.
    pub src: Url,
    /// Its alternative text.
    pub alt: String,
    /// The width that the page declares.
    pub width: Option<u32>,
    /// The height that the page declares.
    pub height: Option<u32>,
}

/// What a media address holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MediaKind {
    /// A video file.
    Video,
    /// A sound file.
    Audio,
    /// An HLS or DASH playlist.
    Stream,
    /// A subtitle track.
    Subtitles,
    /// Another site's player.
    Embed,
}

impl MediaKind {
    /// The kind that an address's extension or a response's media type stands for. Stream segments have none.
    pub fn of(url: &Url, media_type: &str) -> Option<Self> {
        let extension = url.path().rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        let media_type = media_type.to_ascii_lowercase();
        match extension.as_deref().unwrap_or_default() {
            "ts" | "m4s" => None,
            "m3u8" | "mpd" => Some(Self::Stream),
            "vtt" | "srt" => Some(Self::Subtitles),
            _ if media_type.contains("mpegurl") || media_type.contains("dash+xml") => Some(Self::Stream),
            _ if media_type.starts_with("audio/") => Some(Self::Audio),
            _ if media_type.starts_with("video/") => Some(Self::Video),
            "mp4" | "m4v" | "webm" | "mov" | "mkv" | "ogv" | "avi" => Some(Self::Video),
            "mp3" | "m4a" | "ogg" | "oga" | "opus" | "wav" | "flac" | "aac" => Some(Self::Audio),
            _ => None,
        }
    }
}

/// A video, sound or player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Media {
    /// Its absolute address.
    pub url: Url,
    /// What it is.
    pub kind: MediaKind,
}

/// Quoted media addresses, as players are given them in scripts.
static QUOTED_MEDIA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["']((?:https?:)?\\?/[^"'\s]{1,2000}?\.(?:m3u8|mpd|mp4|webm|mp3|m4a)(?:\?[^"'\s]{0,2000})?)["']"#)
        .expect("a valid pattern")
});

/// The candidate with the largest descriptor. Addresses may hold commas, so candidates end at white space.
fn largest(srcset: &str) -> Option<&str> {
    let mut best: Option<(f32, &str)> = None;
    let mut rest = srcset.trim_start();
    while !rest.is_empty() {
        let (address, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (descriptor, after) =
            if address.ends_with(',') { ("", after) } else { after.split_once(',').unwrap_or((after, "")) };
        let size = descriptor.trim().trim_end_matches(['w', 'x']).parse().unwrap_or(1.0);
        if !address.starts_with("data:") && best.is_none_or(|(largest, _)| size > largest) {
            best = Some((size, address.trim_end_matches(',')));
        }
        rest = after.trim_start();
    }
    best.map(|(_, address)| address)
}

fn background(node: Node<'_>) -> Option<&str> {
    let (_, rest) = node.attr("style")?.split_once("background")?.1.split_once("url(")?;
    Some(rest.split(')').next()?.trim().trim_matches(['"', '\'']))
}

impl Document {
    fn loadable(&self, href: &str) -> Option<Url> {
        self.resolve(href).filter(|url| matches!(url.scheme(), "http" | "https" | "file"))
    }

    /// The images, posters and inline backgrounds, each once. Data URIs and tracking pixels are left out.
    pub fn images(&self) -> Vec<Image> {
        let image = |node: Node| {
            let source = match node.name() {
                "img" => ["data-srcset", "srcset"]
                    .iter()
                    .find_map(|set| largest(node.attr(set)?))
                    .or_else(|| image_source(node)),
                "video" => node.filled_attr("poster"),
                _ => background(node),
            };
            let size = |side| node.attr(side).and_then(|value| value.trim().trim_end_matches("px").parse().ok());
            let alt = collapse_whitespace(node.attr("alt").or_else(|| node.attr("aria-label")).unwrap_or_default());
            Some(Image { src: self.loadable(source?)?, alt, width: size("width"), height: size("height") })
        };
        let is_pixel =
            |image: &Image| image.width.zip(image.height).is_some_and(|(width, height)| width <= 1 && height <= 1);
        let mut seen = HashSet::new();
        self.body()
            .descendants()
            .filter_map(image)
            .filter(|image| !is_pixel(image) && seen.insert(image.src.clone()))
            .collect()
    }

    /// The video, sound and players that the markup and inline scripts name, each once.
    pub fn media(&self) -> Vec<Media> {
        let mut found = Vec::new();
        let mut add = |href: Option<&str>, media_type: &str, otherwise: Option<MediaKind>| {
            let url = href.and_then(|href| self.loadable(href));
            found.extend(url.and_then(|url| Some(Media { kind: MediaKind::of(&url, media_type).or(otherwise)?, url })));
        };
        for node in self.root().descendants() {
            let source = || node.filled_attr("src").or_else(|| node.filled_attr("data-src"));
            let player = if node.name() == "source" { node.parent().unwrap_or(node) } else { node };
            match player.name() {
                "video" => add(source(), node.attr("type").unwrap_or("video/"), Some(MediaKind::Video)),
                "audio" => add(source(), node.attr("type").unwrap_or("audio/"), Some(MediaKind::Audio)),
                "track" => add(source(), "", Some(MediaKind::Subtitles)),
                "a" => add(node.attr("href"), "", None),
                "iframe" | "embed" => add(source(), "", is_player(node).then_some(MediaKind::Embed)),
                "script" => {
                    for quoted in QUOTED_MEDIA.captures_iter(&node.raw_text()) {
                        add(Some(&quoted[1].replace("\\/", "/").replace("\\u0026", "&")), "", None);
                    }
                }
                _ => {}
            }
        }
        for key in ["og:video", "og:video:url", "og:audio"] {
            add(self.meta(key), "", Some(MediaKind::Embed));
        }
        let mut seen = HashSet::new();
        found.retain(|media| seen.insert(media.url.clone()));
        found
    }
}

/// Whether a frame plays video or sound.
pub(crate) fn is_player(frame: Node) -> bool {
    let source = frame.filled_attr("src").or_else(|| frame.filled_attr("data-src")).unwrap_or_default();
    frame.attr("allowfullscreen").is_some() || source.contains("/embed") || source.contains("player")
}
