//! The models that the settings ask for: an embeddings service, a local SigLIP, both or neither.

use std::time::Duration;

use serde_json::Value;
use url::Url;
use webrain_net::retry::{Backoff, RetryCause};
use webrain_net::{Client, Method, Request, header};
use webrain_policy::Source;
use webrain_vision::{Service, Tile, Vector};

use super::index::failure;
#[cfg(feature = "local-vision")]
use super::local::Local;
use crate::http_client::own_client;
use crate::text::head;
use crate::{Call, Context, Error, Result};

/// A local server may first have to load its model.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Models {
    remote: Option<Remote>,
    #[cfg(feature = "local-vision")]
    local: Option<Local>,
}

impl Models {
    pub async fn configured(call: &Call) -> Result<Self> {
        let model = call.settings().vision_model.as_deref();
        let is_off = model.is_some_and(|model| model.eq_ignore_ascii_case("none"));
        if !cfg!(feature = "local-vision") && model.is_some() && !is_off {
            let error = Error::new("WEBRAIN_VISION_MODEL is set, but this webrain was built without local vision");
            return Err(error.next("unset it, or build webrain with `--features local-vision`"));
        }
        Ok(Self {
            remote: Remote::configured(call)?,
            #[cfg(feature = "local-vision")]
            local: if is_off { None } else { Some(Local::open(call, model).await?) },
        })
    }

    /// What ranks the tiles.
    pub fn names(&self) -> Vec<&'static str> {
        let mut names = vec!["text"];
        names.extend(self.remote.as_ref().map(|_| "service"));
        #[cfg(feature = "local-vision")]
        names.extend(self.local.as_ref().map(|_| "siglip"));
        names
    }

    pub async fn tile(&self, tile: &Tile) -> Result<Vec<Vector>> {
        let mut vectors = Vec::new();
        if let Some(remote) = &self.remote {
            for (body, count) in remote.service.tile(&tile.text, &tile.image) {
                vectors.extend(remote.ask(&body, count).await?);
            }
        }
        #[cfg(feature = "local-vision")]
        if let Some(local) = &self.local {
            vectors.extend(local.run(|model| model.tile(&tile.image, &tile.figures)).await?);
        }
        Ok(vectors)
    }

    pub async fn query(&self, query: &str) -> Result<Vec<Vector>> {
        let mut vectors = Vec::new();
        if let Some(remote) = &self.remote {
            vectors.extend(remote.ask(&remote.service.query(query), 1).await?);
        }
        #[cfg(feature = "local-vision")]
        if let Some(local) = &self.local {
            vectors.push(local.run(|model| model.query(query)).await?);
        }
        Ok(vectors)
    }
}

struct Remote {
    service: Service,
    client: Client,
    url: Url,
    key: Option<String>,
}

impl Remote {
    fn configured(call: &Call) -> Result<Option<Self>> {
        let settings = call.settings();
        let Some(address) = &settings.embed_url else { return Ok(None) };
        let url = endpoint(webrain_net::parse_address(address).during("EMBED_URL")?);
        let images = settings.embed_images.as_deref().map(str::parse).transpose().map_err(failure)?;
        let name = url[url::Position::BeforeHost..url::Position::AfterPath].to_owned();
        let service = Service { name, model: settings.embed_model.clone(), images };
        Ok(Some(Self { service, client: own_client()?, url, key: settings.embed_api_key.clone() }))
    }

    async fn ask(&self, body: &Value, count: usize) -> Result<Vec<Vector>> {
        let fault = |cause: String| failure(webrain_vision::Error::Service(cause));
        let mut request = Request::get(self.url.clone(), Source::Caller);
        (request.method, request.body, request.timeout) = (Method::POST, Some(body.to_string().into()), Some(TIMEOUT));
        request.headers.insert(header::CONTENT_TYPE, header::HeaderValue::from_static("application/json"));
        request.headers.insert(header::ACCEPT, header::HeaderValue::from_static("application/json"));
        if let Some(key) = &self.key {
            request
                .headers
                .insert(header::AUTHORIZATION, format!("Bearer {}", key.trim()).parse().during("EMBED_API_KEY")?);
        }
        let mut backoff = Backoff::default();
        loop {
            let mut response =
                self.client.send(request.clone()).await.map_err(|error| fault(format!("failed: {error}")))?;
            let answer = response.bytes().await.map_err(|error| fault(format!("failed: {error}")))?;
            if response.status == 200 {
                return self.service.vectors(&answer, count).map_err(failure);
            }
            if !backoff.wait(RetryCause::of_status(response.status, &response.headers)).await {
                // Cut only after masking: a refusal may quote the key.
                let said = webrain_redact::global().text(&String::from_utf8_lossy(&answer)).into_owned();
                return Err(fault(format!("answered {}: {}", response.status, head(said.trim(), 300))));
            }
        }
    }
}

/// People give a server's address, its API's base, or the endpoint itself.
fn endpoint(mut url: Url) -> Url {
    let path = url.path().trim_end_matches('/').to_owned();
    match path.rsplit('/').next() {
        Some("embeddings") => url.set_path(&path),
        Some("") | None => url.set_path("/v1/embeddings"),
        Some(_) => url.set_path(&format!("{path}/embeddings")),
    }
    url
}
