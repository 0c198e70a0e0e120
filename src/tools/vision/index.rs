//! `vision_index`: keeps the current page's tiles.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use webrain_vision::Page;

use crate::vision::embed::Models;
use crate::vision::index::{tag, with_index};
use crate::vision::tiles::Cut;
use crate::{Call, Context, Effects, Reply, Result, Shared, Tool};

const TILES: u32 = 100;

/// Keep the current page as tiles, with their text, for `vision_retrieve`.
///
/// Indexing a page again under the same tag replaces it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VisionIndex {
    /// The collection to add it to; `default` unless set.
    tag: Option<String>,
    /// In pixels; otherwise the window's width.
    tile_width: Option<u32>,
    /// In pixels; otherwise the window's height.
    tile_height: Option<u32>,
    /// Stop after this many; 100 unless set.
    max_tiles: Option<u32>,
}

impl Tool for VisionIndex {
    type Output = Reply;

    const NAME: &str = "vision_index";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Reply> {
        let tag = tag(self.tag.as_deref())?.unwrap_or_else(|| "default".to_owned());
        let models = Models::configured(call).await?;
        let cut = Cut { width: self.tile_width, height: self.tile_height, most: self.max_tiles.unwrap_or(TILES) };
        let tiled = cut.current_page(call).await?;
        let (total, mut tiles) = (tiled.tiles.len() as u64, Vec::new());
        for tile in tiled.tiles {
            call.progress(tiles.len() as u64, Some(total), "tiles embedded");
            let vectors = models.tile(&tile).await.during("nothing was indexed")?;
            tiles.push((tile, vectors));
        }
        let page = Page { tag, url: without_anchor(&tiled.url).to_owned(), title: tiled.title };
        let replaced = with_index(call, |index| index.replace(&page, &tiles))?;
        let data = json!({"tag": page.tag, "url": page.url, "tiles": total, "replaced": replaced, "ranked_by": models.names()});
        Ok(tiled.note.into_iter().fold(Reply::data(data)?, Reply::with_note))
    }
}

/// An anchor names a place in the same page, unless an app uses it as a route.
fn without_anchor(url: &str) -> &str {
    match url.split_once('#') {
        Some((page, anchor)) if !anchor.contains(['/', '!', '=']) => page,
        _ => url,
    }
}
