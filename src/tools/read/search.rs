//! `search`: results from a search service.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_net::parse_address;
use webrain_search::{MAX_RESULTS, SearchResult, Service};

use crate::arguments::{given, within};
use crate::settings::Settings;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

const MAX_QUERY_CHARS: usize = 2000;

/// Search the web.
///
/// It answers with `{results: [{position, title, url, snippet}]}`. An empty list means that the engine said there
/// are none: a block page or an unknown layout is an error.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// The query.
    q: String,
    /// duckduckgo (default), bing, google, brave or searxng.
    ///
    /// `google` needs GOOGLE_API_KEY and GOOGLE_CSE_ID, `brave` BRAVE_API_KEY, and `searxng` SEARXNG_URL, which also
    /// makes it the default. A SearXNG instance's address works here too.
    engine: Option<String>,
    /// Default 10.
    limit: Option<u32>,
}

#[derive(Serialize)]
struct SearchResults {
    engine: &'static str,
    results: Vec<SearchResult>,
}

impl Tool for Search {
    type Output = Reply;

    const NAME: &str = "search";
    const EFFECTS: Effects = Effects::READS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Paging, Shared::Output];
    const RARE: &[&str] = &["max_chars", "offset", "output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let query = self.q.trim();
        if query.is_empty() || query.chars().count() > MAX_QUERY_CHARS {
            return Err(Error::usage(format!("`q` must have from 1 to {MAX_QUERY_CHARS} characters")));
        }
        let limit = within("limit", self.limit.unwrap_or(10), 1..=MAX_RESULTS as u32)?;
        let service = service(given(&self.engine), call.settings())?;
        let found = service.search(&call.http().await?, &service.endpoint(), query, limit as usize).await?;
        let reply = Reply::data(SearchResults { engine: service.name(), results: found.results })?.with_rows("results");
        Ok(match found.cut_short {
            Some(error) => reply.partial(Error::from(error).during("no more could be had")),
            None => reply,
        })
    }
}

fn service(engine: Option<&str>, settings: &Settings) -> Result<Service> {
    let engine =
        engine.map_or(if given(&settings.searxng_url).is_some() { "searxng" } else { "duckduckgo" }, str::trim);
    let setting = |value: &Option<String>, variable: &str| {
        let missing =
            || Error::new(format!("{engine} needs {variable}, which is not set")).next("set it, or choose duckduckgo");
        given(value).map(|value| value.trim().to_owned()).ok_or_else(missing)
    };
    Ok(match engine.to_ascii_lowercase().as_str() {
        "duckduckgo" | "ddg" => Service::DuckDuckGo,
        "bing" => Service::Bing,
        "google" => Service::Google {
            key: setting(&settings.google_api_key, "GOOGLE_API_KEY")?,
            engine_id: setting(&settings.google_cse_id, "GOOGLE_CSE_ID")?,
        },
        "brave" => Service::Brave { key: setting(&settings.brave_api_key, "BRAVE_API_KEY")? },
        "searxng" | "searx" => Service::SearXng(parse_address(&setting(&settings.searxng_url, "SEARXNG_URL")?)?),
        address if address.contains("://") => Service::SearXng(parse_address(engine)?),
        _ => {
            let error = Error::usage(format!("there is no engine {engine:?}"));
            return Err(error.next("use duckduckgo, bing, google, brave, searxng or a SearXNG address"));
        }
    })
}
