//! `pixel`: the whole page as tiles.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::output::Output;
use crate::saved_files::{MAX_SHOWN, folder, listing, show};
use crate::vision::tiles::Cut;
use crate::{Call, Effects, Frontend, Reply, Result, Shared, Tool};

const TILES_FOR_A_COMMAND: u32 = 100;

/// See the whole page as tiles, with lazy content loaded and sticky bars shown once.
///
/// Each tile is saved as a PNG. Over MCP the first 8 are shown.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pixel {
    /// In pixels; otherwise the window's width.
    tile_width: Option<u32>,
    /// In pixels; otherwise the window's height.
    tile_height: Option<u32>,
    /// Stop after this many; 8 over MCP and 100 for a command unless set.
    max_tiles: Option<u32>,
    /// The folder for the files; otherwise the output folder.
    dir: Option<PathBuf>,
}

impl Tool for Pixel {
    type Output = Reply;

    const NAME: &str = "pixel";
    const EFFECTS: Effects = Effects::CHANGES.adding_files();
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget];

    async fn run(self, call: &Call) -> Result<Reply> {
        let folder = folder(call, self.dir.as_deref())?;
        let most = self.max_tiles.unwrap_or(if call.frontend() == Frontend::Mcp {
            MAX_SHOWN as u32
        } else {
            TILES_FOR_A_COMMAND
        });
        let page = Cut { width: self.tile_width, height: self.tile_height, most }.current_page(call).await?;
        let (mut files, mut rows) = (Vec::new(), Vec::new());
        for tile in &page.tiles {
            let path = Output::write_new(&folder, &format!("tile-{}x{}.png", tile.x, tile.y), &tile.image)?;
            rows.push(json!({"x": tile.x, "y": tile.y, "width": tile.width, "height": tile.height, "path": path}));
            files.push(path);
        }
        let data =
            json!({"url": page.url, "width": page.width, "height": page.height, "count": rows.len(), "tiles": rows});
        let reply = page.note.into_iter().fold(listing(call, &folder, data, "tiles")?, Reply::with_note);
        show(call, reply, &files.iter().map(PathBuf::as_path).collect::<Vec<&Path>>())
    }
}
