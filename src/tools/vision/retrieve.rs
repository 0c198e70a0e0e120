//! `vision_retrieve`: the tiles that best match a query.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::task::block_in_place;
use webrain_vision::{Hit, Query};

use crate::arguments::within;
use crate::output::Output;
use crate::saved_files::folder;
use crate::vision::embed::Models;
use crate::vision::index::{tag, with_index};
use crate::{Call, Effects, Error, Frontend, Image, Reply, Result, Tool};

const MAX_QUERY_CHARS: usize = 2000;

/// Find the indexed tiles that best match a query, as images, each with its address and a line of its text.
///
/// Tiles are ranked by their text and, if a model is set up, by what they show.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VisionRetrieve {
    /// What to look for.
    query: String,
    /// Search this collection alone.
    tag: Option<String>,
    /// How many tiles; 3 unless set.
    k: Option<u32>,
}

impl Tool for VisionRetrieve {
    type Output = Reply;

    const NAME: &str = "vision_retrieve";
    const EFFECTS: Effects = Effects::READS;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (text, tag) = (self.query.trim(), tag(self.tag.as_deref())?);
        let limit = within("k", self.k.unwrap_or(3), 1..=20)? as usize;
        if !(1..=MAX_QUERY_CHARS).contains(&text.chars().count()) {
            return Err(Error::usage(format!("`query` must have from 1 to {MAX_QUERY_CHARS} characters")));
        }
        // Before any model is fetched or asked.
        with_index(call, |index| index.count(tag.as_deref()))?;
        let models = Models::configured(call).await?;
        let vectors = models.query(text).await?;
        let results =
            with_index(call, |index| index.search(&Query { text, vectors: &vectors, tag: tag.as_deref(), limit }))?;

        let (mut rows, mut images) = (Vec::new(), Vec::new());
        for Hit { page, tile, line } in results.hits {
            let mut row = json!({
                "rank": rows.len() + 1, "url": page.url, "title": page.title, "tag": page.tag,
                "x": tile.x, "y": tile.y, "width": tile.width, "height": tile.height, "text": line,
            });
            if call.frontend() == Frontend::Mcp {
                images.push(block_in_place(|| Image::fitted(tile.image, None))?);
            } else {
                row["path"] = json!(Output::write_new(&folder(call, None)?, "found.png", &tile.image)?);
            }
            rows.push(row);
        }
        let data =
            json!({"searched": results.searched, "ranked_by": models.names(), "count": rows.len(), "results": rows});
        let mut reply = images.into_iter().fold(Reply::data(data)?.with_rows("results"), Reply::with_image);
        if let [first, others @ ..] = &results.unseen[..] {
            let pages = if others.is_empty() { first.clone() } else { format!("{first} and {} more", others.len()) };
            reply = reply.with_note(format!("the current model has not seen {pages}: call `vision_index` there again"));
        }
        if rows.is_empty() {
            reply = reply.with_note(format!("no match for {text:?} in the tiles' text; try other words"));
        }
        Ok(reply)
    }
}
