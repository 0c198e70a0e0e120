//! For tools that save files: their folder, and the reply that lists and shows them.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use tempfile::TempDir;
use tokio::task::block_in_place;

use crate::output::Output;
use crate::{Call, Context, Frontend, Image, Reply, Result};

/// Each picture costs a model about 1,500 tokens, so a reply shows no more than this. The rest are in files.
pub const MAX_SHOWN: usize = 8;
const CHARS_FOR_NOTES: usize = 1000;

/// The folder that the caller named, or else the output folder. It is made if need be.
pub fn folder(call: &Call, named: Option<&Path>) -> Result<PathBuf> {
    let files = call.files();
    let folder = match named.filter(|named| !named.as_os_str().is_empty()) {
        Some(named) => files.write(named)?,
        None => files.output_folder().to_owned(),
    };
    std::fs::create_dir_all(&folder)
        .during(format!("cannot make the folder {}", folder.display()))
        .or_try("choose another dir")?;
    Ok(folder)
}

/// Where another process writes, inside the final folder, so that a file that it did not finish never gets a name.
pub fn staging(folder: &Path) -> Result<TempDir> {
    let made = tempfile::Builder::new().prefix(".webrain-").tempdir_in(folder);
    made.during(format!("cannot write in {}", folder.display())).or_try("choose another dir")
}

/// A reply that lists files which were just written. Paging through it would write them all again, so a list that is
/// over budget goes into a file beside them.
pub fn listing(call: &Call, folder: &Path, data: impl Serialize, member: &'static str) -> Result<Reply> {
    let mut data = serde_json::to_value(data)?;
    if data.to_string().len() + CHARS_FOR_NOTES > call.text_chars() {
        let list = data[member].take().to_string();
        data["list"] = json!(Output::write_new(folder, &format!("webrain-{member}.json"), list.as_bytes())?);
        data[member] = json!([]);
    }
    Ok(Reply::from(data).with_rows(member))
}

/// Over MCP, adds the first of these image files to `reply`, and says if there are more.
pub fn show(call: &Call, mut reply: Reply, files: &[&Path]) -> Result<Reply> {
    if call.frontend() != Frontend::Mcp {
        return Ok(reply);
    }
    for file in files.iter().take(MAX_SHOWN) {
        reply = match block_in_place(|| Image::fitted(std::fs::read(file)?, Some(file.into()))) {
            Ok(image) => reply.with_image(image),
            Err(error) => reply.with_note(format!("{} is saved but cannot be shown: {error}", file.display())),
        };
    }
    if files.len() > MAX_SHOWN {
        reply = reply.with_note(format!("the first {MAX_SHOWN} of {} are shown; all are saved", files.len()));
    }
    Ok(reply)
}
