//! The local SigLIP: where its files are, and the one copy of it that this process loads.

use std::path::PathBuf;

use tokio::sync::Mutex;
use tokio::task::block_in_place;
use webrain_net::download::Download;
use webrain_net::parse_address;
use webrain_vision::Siglip;

use super::index::failure;
use crate::http_client::own_client;
use crate::{Call, Context, Error, Result};

const DEFAULT_MODEL: &str = "google/siglip-base-patch16-224";
const HUB: &str = "https://huggingface.co";

/// The model takes most of a gigabyte and all cores, so calls share it and take turns.
static LOADED: Mutex<Option<(PathBuf, Siglip)>> = Mutex::const_new(None);

/// The folder of a model whose files are all there.
pub struct Local(PathBuf);

impl Local {
    /// Finds `model` as a folder, or else fetches it from Hugging Face, once.
    pub async fn open(call: &Call, model: Option<&str>) -> Result<Self> {
        let named = model.map(|model| call.caller().folder.join(model));
        if let Some(folder) = named.filter(|folder| folder.is_dir()) {
            return Ok(Self(folder));
        }
        let model = model.unwrap_or(DEFAULT_MODEL);
        let is_word = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !model.split_once('/').is_some_and(|(owner, name)| is_word(owner) && is_word(name)) {
            let error = Error::new(format!(
                "WEBRAIN_VISION_MODEL is {model:?}, which is neither a folder nor a name on Hugging Face"
            ));
            return Err(error.next(format!("set it to a folder, to a name such as {DEFAULT_MODEL}, or to none")));
        }
        let folder = call.settings().folders.cache.join("models").join(model.replace('/', "--"));
        let hub = call.settings().hf_endpoint.as_deref().unwrap_or(HUB).trim_end_matches('/');
        let client = own_client()?;
        let _turn = LOADED.lock().await;
        for file in Siglip::FILES.iter().filter(|file| !folder.join(file).is_file()) {
            std::fs::create_dir_all(&folder).during(format!("cannot make {}", folder.display()))?;
            let url = parse_address(&format!("{hub}/{model}/resolve/main/{file}"))?;
            let progress = |done, total| call.progress(done, total, format!("bytes of {file}"));
            Download { name: Some(file), progress: &progress, ..webrain_load::download(&client, &url, &folder) }
                .save()
                .await
                .during(format!("cannot fetch {file} of {model}"))
                .or_try("set WEBRAIN_VISION_MODEL to a model's folder, or to none")?;
        }
        Ok(Self(folder))
    }

    pub async fn run<T>(&self, work: impl FnOnce(&mut Siglip) -> Result<T, webrain_vision::Error>) -> Result<T> {
        let mut loaded = LOADED.lock().await;
        let (_, model) = match &mut *loaded {
            Some(current) if current.0 == self.0 => current,
            other => other.insert((self.0.clone(), Siglip::open(&self.0).map_err(failure)?)),
        };
        block_in_place(|| work(model)).map_err(failure)
    }
}
