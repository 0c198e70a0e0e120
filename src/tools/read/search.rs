//! `search`: results from a search service.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_net::parse_address;
use webrain_search::{MAX_RESULTS, SearchResult, Service, search_in_turn};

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
    /// duckduckgo (default), bing, brave or searxng.
    ///
    /// If none is named and DuckDuckGo fails, Bing is asked, and a note says so. `brave` needs BRAVE_API_KEY, and
    /// `searxng` SEARXNG_URL, which also makes it the default. A SearXNG instance's address works here too.
    engine: Option<String>,
    /// Default 10.
    limit: Option<u32>,
    /// Search this kept crawl instead.
    ///
    /// It is the `crawldir` of a `spider`. Each result is a passage, with its `headings`. No network is needed.
    crawldir: Option<std::path::PathBuf>,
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
        if let Some(crawldir) = self.crawldir.filter(|folder| !folder.as_os_str().is_empty()) {
            if given(&self.engine).is_some() {
                return Err(Error::usage("engine and crawldir are two places to search").next("give one"));
            }
            return crate::crawling::library::search(call, &crawldir, query, limit as usize).await;
        }
        let services = services(given(&self.engine), call.settings())?;
        let services = services.into_iter().map(|service| (service.endpoint(), service)).collect();
        let found = search_in_turn(services, &call.http().await?, query, limit as usize).await?;
        let reply = Reply::data(SearchResults { engine: found.service, results: found.results })?;
        let reply = reply.with_rows("results").with_warnings(found.warnings);
        Ok(match found.cut_short {
            Some(error) => reply.partial(Error::from(error).during("no more could be had")),
            None => reply,
        })
    }
}

/// The services to try in turn. A query goes to no other than the one that the user chose.
fn services(engine: Option<&str>, settings: &Settings) -> Result<Vec<Service>> {
    match engine.or(given(&settings.searxng_url).map(|_| "searxng")) {
        Some(chosen) => Ok(vec![service(chosen.trim(), settings)?]),
        None => Ok(vec![Service::DuckDuckGo, Service::Bing]),
    }
}

fn service(engine: &str, settings: &Settings) -> Result<Service> {
    let setting = |value: &Option<String>, variable: &str| {
        let missing =
            || Error::new(format!("{engine} needs {variable}, which is not set")).next("set it, or choose duckduckgo");
        given(value).map(|value| value.trim().to_owned()).ok_or_else(missing)
    };
    Ok(match engine.to_ascii_lowercase().as_str() {
        "duckduckgo" | "ddg" => Service::DuckDuckGo,
        "bing" => Service::Bing,
        "google" => {
            let error = Error::usage("the engine google was removed: Google's search API ended on 2027-01-01");
            return Err(error.next("leave out the engine, or use duckduckgo, bing, brave or searxng"));
        }
        "brave" => Service::Brave { key: setting(&settings.brave_api_key, "BRAVE_API_KEY")? },
        "searxng" | "searx" => Service::SearXng(parse_address(&setting(&settings.searxng_url, "SEARXNG_URL")?)?),
        address if address.contains("://") => Service::SearXng(parse_address(engine)?),
        _ => {
            let error = Error::usage(format!("there is no engine {engine:?}"));
            return Err(error.next("use duckduckgo, bing, brave, searxng or a SearXNG address"));
        }
    })
}

#[test]
fn only_an_engine_that_nobody_chose_has_a_fallback() {
    let names = |engine, settings| services(engine, settings).unwrap().iter().map(Service::name).collect::<Vec<_>>();
    let plain = Settings::default();
    let with_searxng = Settings { searxng_url: Some("http://search.test".into()), ..Settings::default() };
    assert_eq!(names(None, &plain), ["DuckDuckGo", "Bing"]);
    assert_eq!(names(Some("duckduckgo"), &plain), ["DuckDuckGo"]);
    assert_eq!(names(None, &with_searxng), ["SearXNG"]);
}
