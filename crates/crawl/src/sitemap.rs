//! Reading one sitemap, sitemap index or feed, whatever its name and content type say.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use url::Url;

/// The protocol's own limit for one file, unpacked.
pub(crate) const MAX_BYTES: u64 = 50 * 1024 * 1024;
/// How many indexes may lead to a sitemap.
pub(crate) const MAX_NESTING: i64 = 5;
/// How many sitemaps one crawl or listing reads.
pub(crate) const MAX_FILES: u64 = 1_000;
/// Four times what the protocol allows in one file.
const MAX_ENTRIES: usize = 200_000;
const MAX_ELEMENT_DEPTH: usize = 256;

/// What one file lists.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The pages.
    pub pages: Vec<Url>,
    /// Further sitemaps.
    pub sitemaps: Vec<Url>,
    /// Why the rest of the file could not be read.
    pub damage: Option<String>,
}

/// Why a file lists nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant is documented by its message")]
pub enum Unreadable {
    #[error("it is not a sitemap or a feed")]
    Other,
    #[error("it unpacks to more than 50 MiB")]
    TooLarge,
    #[error("its gzip data is damaged: {0}")]
    Gzip(String),
}

/// Reads XML sitemaps and indexes, RSS, Atom and plain lists, gzipped or not. `base` is the file's own address.
pub fn parse(bytes: &[u8], base: &Url) -> Result<Listing, Unreadable> {
    // Twice, for servers that compress a .gz file again without saying so.
    let bytes = unpack(unpack(bytes.into())?)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.trim_start();
    if text.starts_with('<') {
        return xml(text, base);
    }
    let mut listing = Listing::default();
    for line in text.lines().filter(|line| line.trim_start().starts_with("http")) {
        listing.add(Entry::Page, line, base);
    }
    if listing.pages.is_empty() { Err(Unreadable::Other) } else { Ok(listing) }
}

fn unpack(bytes: Cow<'_, [u8]>) -> Result<Cow<'_, [u8]>, Unreadable> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let mut plain = Vec::new();
    let read = MultiGzDecoder::new(&*bytes).take(MAX_BYTES + 1).read_to_end(&mut plain);
    match read.map_err(|error| Unreadable::Gzip(error.to_string()))? as u64 {
        0..=MAX_BYTES => Ok(plain.into()),
        _ => Err(Unreadable::TooLarge),
    }
}

#[derive(Clone, Copy)]
enum Entry {
    Page,
    Sitemap,
}

impl Listing {
    fn add(&mut self, entry: Entry, address: &str, base: &Url) {
        if self.pages.len() + self.sitemaps.len() >= MAX_ENTRIES {
            self.damage.get_or_insert_with(|| format!("only its first {MAX_ENTRIES} addresses were read"));
            return;
        }
        let url = Some(address.trim()).filter(|address| !address.is_empty()).and_then(|text| base.join(text).ok());
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        match entry {
            Entry::Page => self.pages.extend(url),
            Entry::Sitemap => self.sitemaps.extend(url),
        }
    }
}

fn xml(text: &str, base: &Url) -> Result<Listing, Unreadable> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.expand_empty_elements) = (true, true);
    let (mut listing, mut open, mut value) = (Listing::default(), Vec::<String>::new(), String::new());
    let mut known = false;
    let damage = loop {
        match reader.read_event() {
            Ok(Event::Start(element)) => {
                let name = element.local_name().as_ref().to_ascii_lowercase();
                known |= matches!(name.as_str(), "urlset" | "sitemapindex" | "rss" | "rdf" | "feed");
                if !known || open.len() == MAX_ELEMENT_DEPTH {
                    break Some("its elements are nested too deeply".to_owned());
                }
                if name == "link" && open.last().is_some_and(|parent| parent == "entry") {
                    listing.add(Entry::Page, &atom_link(&element).unwrap_or_default(), base);
                }
                open.push(name);
                value.clear();
            }
            Ok(Event::End(_)) => {
                // The parent tells a page's own `loc` from that of an image or a video on it.
                match (open.pop().as_deref(), open.last().map(String::as_str)) {
                    (Some("loc"), Some("url")) | (Some("link"), Some("item")) => listing.add(Entry::Page, &value, base),
                    (Some("loc"), Some("sitemap")) => listing.add(Entry::Sitemap, &value, base),
                    _ => {}
                }
            }
            Ok(Event::Text(text)) => value.push_str(&text),
            Ok(Event::CData(text)) => value.push_str(&text),
            Ok(Event::GeneralRef(name)) => {
                let written = format!("&{};", &*name);
                value.push_str(&quick_xml::escape::unescape(&written).unwrap_or(Cow::Borrowed(&written)));
            }
            Ok(Event::Eof) => break (!open.is_empty()).then(|| "it is cut short".to_owned()),
            Ok(_) => {}
            Err(error) => break Some(format!("its XML is damaged at byte {}: {error}", reader.error_position())),
        }
    };
    listing.damage = listing.damage.or(damage);
    if known { Ok(listing) } else { Err(Unreadable::Other) }
}

fn atom_link(element: &BytesStart) -> Option<String> {
    let attribute = |name: &str| {
        Some(element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    };
    attribute("href").filter(|_| attribute("rel").is_none_or(|rel| rel == "alternate"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Listing, Unreadable> {
        parse(bytes.as_ref(), &"http://site.test/maps/a.xml".parse().unwrap())
    }

    fn pages(bytes: impl AsRef<[u8]>) -> Vec<String> {
        read(bytes).unwrap().pages.iter().map(|url| url.as_str().replace("http://site.test", "")).collect()
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(bytes).unwrap();
        packer.finish().unwrap()
    }

    const MAP: &str = "\n<?xml version='1.0'?><s:urlset xmlns:s='x'><s:url><s:loc>\n <![CDATA[/a?x=1&y=2]]> </s:loc>\
        <image:image><image:loc>/a.png</image:loc></image:image></s:url><url><loc>/b?x=1&amp;y=&#50;&z</loc></url>\
        <url><loc>mailto:a@site.test</loc></url><url><loc/></url></s:urlset>";

    #[test]
    fn a_sitemap_reads_the_same_however_it_is_packed_or_encoded() {
        let wide: Vec<u8> = format!("\u{feff}{MAP}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [MAP.into(), gzip(MAP.as_bytes()), gzip(&gzip(MAP.as_bytes())), wide] {
            assert_eq!(pages(bytes), ["/a?x=1&y=2", "/b?x=1&y=2&z"]);
        }
    }

    #[test]
    fn feeds_indexes_and_plain_lists_are_read() {
        assert_eq!(pages("<rss><channel><link>/</link><item><link>/1</link></item></channel></rss>"), ["/1"]);
        let atom = "<feed><link href='/'/><entry><link rel='edit' href='/e'/><link href='/2?a&amp;b'/></entry></feed>";
        assert_eq!(pages(atom), ["/2?a&b"]);
        assert_eq!(pages("http://site.test/3\r\n\r\nhttp://site.test/4"), ["/3", "/4"]);
        let index = read("<sitemapindex><sitemap><loc>b.xml</loc></sitemap></sitemapindex>").unwrap();
        assert_eq!(index.sitemaps[0].as_str(), "http://site.test/maps/b.xml");
    }

    #[test]
    fn a_damaged_sitemap_keeps_what_came_first_and_says_so() {
        let listing = read("<urlset><url><loc>/a</loc></url><url><loc>/half").unwrap();
        assert_eq!((listing.pages.len(), listing.damage.as_deref()), (1, Some("it is cut short")));
        assert!(read(format!("<urlset>{}", "<a>".repeat(100_000))).unwrap().damage.unwrap().contains("nested"));
        assert_eq!(read("<!doctype html><html><p>Not found"), Err(Unreadable::Other));
    }

    #[test]
    fn a_gzip_bomb_is_refused() {
        assert_eq!(read(gzip(&[b' '; 1 << 20]).repeat(51)), Err(Unreadable::TooLarge));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_web_addresses_come_out_of_any_text(text in "(</?(url|loc|urlset)>|&#?[a-z0-9]*;?|<!\\[CDATA\\[|\\PC){0,30}") {
            let listing = read(format!("<urlset><url><loc>{text}</loc></url>")).unwrap();
            prop_assert!(listing.pages.iter().all(|url| url.scheme().starts_with("http")));
        }
    }
}
