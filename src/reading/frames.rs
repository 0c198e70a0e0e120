//! Reading the frames that hold a page's content, and putting their text in their place.

use tokio::task::block_in_place;
use url::Url;
use webrain_extract::{Content, Document, Frame};

use super::reader::Reader;
use crate::{Error, Result};

/// The most frames of one page that are read.
const MAX_FRAMES: usize = 8;

/// Fills the frames in `content` with what `write` makes of their documents, and names those that it could not read.
pub async fn fill(content: &mut Content<'_>, reader: &Reader, write: impl Fn(&Document) -> String) -> Vec<String> {
    let mut frames = content.frames();
    let mut warnings = Vec::new();
    if frames.len() > MAX_FRAMES {
        warnings.push(format!("only the first {MAX_FRAMES} of {} frames were read", frames.len()));
        frames.truncate(MAX_FRAMES);
    }
    for (node, frame) in frames {
        let text = match frame {
            Frame::Inline(html) => {
                block_in_place(|| Ok(write(&Document::parse(html, node.document().base().clone())?)))
            }
            Frame::Address(url) => read(reader, &url, &write).await.map_err(|error| error.during(url.to_string())),
        };
        match text {
            Ok(text) if text.is_empty() => {}
            Ok(text) => content.fill_frame(node, text),
            Err(error) => warnings.push(format!("a frame was not read: {}", error.in_one_line())),
        }
    }
    warnings
}

async fn read(reader: &Reader, url: &Url, write: impl Fn(&Document) -> String) -> Result<String> {
    if !may_load(&reader.page.url, url) {
        return Err(Error::new("a saved page's frames are read only from its own folder").next("`fetch` it by itself"));
    }
    let frame = reader.open_frame(url).await?;
    block_in_place(|| Ok(write(frame.document()?)))
}

/// A saved page calls out to no site, and a page on the web reads no file.
fn may_load(page: &Url, frame: &Url) -> bool {
    if page.scheme() != "file" {
        return frame.scheme() != "file";
    }
    // An escaped slash would become a step out of the folder once it is decoded.
    let has_escaped_slash = ["%2f", "%5c"].iter().any(|slash| frame.path().to_ascii_lowercase().contains(slash));
    !has_escaped_slash && page.join(".").is_ok_and(|folder| frame.as_str().starts_with(folder.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_stays_on_its_page_s_side_of_the_network() {
        for (page, frame, expected) in [
            ("https://a.test/", "https://b.test/jobs", true),
            ("https://a.test/", "file:///notes.html", false),
            ("file:///saved/a.html", "file:///saved/a_files/b.html", true),
            ("file:///saved/a.html", "file:///saved/../notes.html", false),
            ("file:///saved/a.html", "file:///saved/..%2Fnotes.html", false),
            ("file:///saved/a.html", "https://b.test/jobs", false),
        ] {
            assert_eq!(may_load(&page.parse().unwrap(), &frame.parse().unwrap()), expected, "{frame}");
        }
    }
}
