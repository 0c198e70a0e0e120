//! `download`: files from addresses, by our own client or by yt-dlp.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_net::download::Saved;
use webrain_net::{parse_address, without_password};

use crate::saved_files::{folder, listing};
use crate::ytdlp::Ytdlp;
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool};

const MAX_URLS: usize = 1000;

/// Save files, with the session's cookies. A download that was cut goes on where it stopped.
///
/// Answers `{count, failed, files}`: `count` rows, of which `failed` have an `error`. A name that is taken gets a number,
/// and a file has its name only once it is whole. With the engine `ytdlp`, each address is a page whose videos or sound
/// are saved by yt-dlp.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Download {
    /// The addresses.
    urls: Vec<String>,
    /// The folder for the files; otherwise the output folder.
    dir: Option<PathBuf>,
    /// `ytdlp` saves the video on a page.
    #[serde(default)]
    engine: Engine,
    /// With ytdlp, keep the sound alone.
    #[serde(default)]
    audio_only: bool,
    /// With ytdlp, a format selector such as `mp4` or `best[height<=720]`; with `audio_only`, also a codec such as `mp3`.
    format: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Engine {
    #[default]
    Http,
    Ytdlp,
}

#[derive(Serialize)]
struct Downloads<'a> {
    count: usize,
    failed: usize,
    files: &'a [Row],
}

#[derive(Serialize)]
struct Row {
    url: String,
    #[serde(flatten)]
    saved: Option<Saved>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Tool for Download {
    type Output = Reply;

    const NAME: &str = "download";
    const EFFECTS: Effects = Effects::READS.adding_files();
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget];

    async fn run(self, call: &Call) -> Result<Reply> {
        if !(1..=MAX_URLS).contains(&self.urls.len()) {
            return Err(Error::usage(format!("`urls` must have from 1 to {MAX_URLS} addresses")));
        }
        let format = self.format.as_deref().filter(|format| !format.trim().is_empty());
        let ytdlp = match self.engine {
            Engine::Ytdlp => {
                let targets: Vec<_> = self.urls.iter().filter_map(|typed| parse_address(typed).ok()).collect();
                Some(Ytdlp::new(call, &targets, self.audio_only, format).await?)
            }
            Engine::Http if self.audio_only || format.is_some() => {
                return Err(Error::usage("`audio_only` and `format` are for videos").next("set engine to ytdlp"));
            }
            Engine::Http => None,
        };
        let (client, folder) = (call.http().await?, folder(call, self.dir.as_deref())?);
        let mut rows = Vec::new();
        for (index, typed) in self.urls.iter().enumerate() {
            let label = format!("bytes of file {} of {}", index + 1, self.urls.len());
            let progress = |done, total| call.progress(done, total, &label);
            let mut files = Vec::new();
            let done = match (parse_address(typed), &ytdlp) {
                (Err(error), _) => Err(error.into()),
                (Ok(url), Some(ytdlp)) => ytdlp.save(&url, &folder, &progress, &mut files).await,
                (Ok(url), None) => {
                    let download = webrain_load::download(&client, &url, &folder);
                    let saved = webrain_net::download::Download { progress: &progress, ..download }.save().await;
                    saved.map(|saved| files.push(saved)).map_err(Error::from)
                }
            };
            rows.extend(files.into_iter().map(|saved| Row {
                url: without_password(typed),
                saved: Some(saved),
                error: None,
            }));
            match done {
                Ok(()) => {}
                Err(error) if self.urls.len() == 1 && rows.is_empty() => return Err(error),
                Err(error) => {
                    rows.push(Row { url: without_password(typed), saved: None, error: Some(error.to_string()) })
                }
            }
        }
        let failed = rows.iter().filter(|row| row.error.is_some()).count();
        let reply = listing(call, &folder, Downloads { count: rows.len(), failed, files: &rows }, "files")?;
        Ok(if failed > 0 {
            reply.partial(Error::new(format!("{failed} of {} could not be saved", rows.len())))
        } else {
            reply
        })
    }

    fn access(&self) -> Access {
        Access::Background
    }
}
