//! Gives console messages the files and lines that their scripts were built from.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::join_all;
use regex::{Captures, Regex};
use sourcemap::DecodedMap;
use url::Url;
use webrain_browser::{Location, Message, Script, Tab};
use webrain_net::Request;
use webrain_policy::{Source, Zone};

use crate::text::shorten;
use crate::{Call, Error, Result};

/// Scripts are taken from the latest messages first.
const MAX_SCRIPTS: usize = 20;
const MAX_FILE_BYTES: u64 = 32 << 20;
const LOAD_TIMEOUT: Duration = Duration::from_secs(5);
/// How long an action's reply waits for the place of an error.
const REPLY_TIMEOUT: Duration = Duration::from_secs(1);

/// A line of a stack trace as V8 writes it: `at name (url:line:column)` or `at url:line:column`.
static STACK_FRAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(\s+at (?:async )?(?:[^(\n]*\()?)(\S+):(\d+):(\d+)").expect("it is valid"));

/// The source maps of the scripts that some messages name.
pub struct SourceMaps {
    maps: Vec<(Script, DecodedMap)>,
    /// For each map that a script names and that could not be used, why.
    pub notes: Vec<String>,
}

impl SourceMaps {
    /// Loads the maps. A script chooses its map's address, so that has only the trust of the script's document.
    pub async fn load(call: &Call, tab: &Tab, messages: &[Message]) -> Self {
        let zones = named_scripts(messages);
        let mut scripts = tab.scripts(zones.keys().cloned().collect()).await;
        let gone = zones.iter().filter(|(url, _)| scripts.iter().all(|script| script.url != **url));
        let refetched = join_all(gone.map(|(url, zone)| refetch(call, url, *zone)).collect::<Vec<_>>()).await;
        scripts.extend(refetched.into_iter().flatten());
        scripts.retain(|script| script.source_map.is_some());
        // Hot reloading runs a script anew under the same name, and only the latest version is looked up.
        scripts.reverse();
        scripts.sort_by_key(|script| (script.url.clone(), *script.extent.start()));
        scripts.dedup_by_key(|script| (script.url.clone(), *script.extent.start()));
        scripts.truncate(MAX_SCRIPTS);

        let mut loaded = Self { maps: Vec::new(), notes: Vec::new() };
        let loads: Vec<_> = scripts.iter().map(|script| load_map(call, script, zones[&script.url])).collect();
        let results = join_all(loads).await;
        for (script, result) in scripts.into_iter().zip(results) {
            match result {
                Ok(map) => loaded.maps.push((script, map)),
                Err(error) => {
                    let note = format!("the source map of {} was not read: {}", script.url, error.in_one_line());
                    loaded.notes.push(shorten(&note, 400).into_owned());
                }
            }
        }
        loaded
    }

    /// The place in the original source, or `place` itself if no map covers it.
    pub fn original(&self, place: &Location) -> Location {
        self.look_up(place).unwrap_or_else(|| place.clone())
    }

    /// `text` with the original places in its stack trace.
    pub fn rewrite_stack(&self, text: &str) -> String {
        let rewritten = STACK_FRAME.replace_all(text, |frame: &Captures| {
            let Location { url, line, column } = self.original(&location_in(frame));
            format!("{}{url}:{}:{}", &frame[1], line.saturating_add(1), column.saturating_add(1))
        });
        rewritten.into_owned()
    }

    fn look_up(&self, Location { url, line, column }: &Location) -> Option<Location> {
        let covers = |script: &Script| script.url == *url && script.extent.contains(&(*line, *column));
        let (script, map) = self.maps.iter().find(|(script, _)| covers(script))?;
        let (first_line, first_column) = *script.extent.start();
        let (line, column) = (line - first_line, if *line == first_line { column - first_column } else { *column });
        // The library gives the nearest earlier mapping, even one of another line.
        let token = map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?;
        let source = token.get_source()?;
        let base = map_address(script).filter(|url| url.scheme() != "data").or_else(|| script.url.parse().ok());
        let resolved = base.filter(Url::is_special).and_then(|base| base.join(source).ok());
        let url = resolved.map_or_else(|| source.to_owned(), String::from);
        Some(Location { url, line: token.get_src_line(), column: token.get_src_col() })
    }
}

/// The original file and line of a message from a page on the user's own network, if they are known at once.
///
/// Public pages log errors all the time, and loading their maps would slow down every action.
pub async fn place_in_own_app(call: &Call, tab: &Tab, message: &Message) -> Option<String> {
    let place = message.source.as_ref().filter(|_| message.zone != Zone::Public)?;
    // Without its stack trace, only one script's map is loaded.
    let mut bare = message.clone();
    bare.text.clear();
    // The notes about these requests, such as one about a certificate, do not belong in the action's reply.
    let aside = call.child();
    let maps = tokio::time::timeout(REPLY_TIMEOUT, SourceMaps::load(&aside, tab, &[bare])).await.ok()?;
    let Location { url, line, .. } = maps.look_up(place)?;
    let file = Url::parse(&url).ok().filter(Url::is_special).map_or(url, |it| it.path().to_owned());
    Some(format!("{file}:{}", line.saturating_add(1)))
}

fn location_in(frame: &Captures) -> Location {
    let [line, column] = [3, 4].map(|group| frame[group].parse::<u32>().unwrap_or_default().saturating_sub(1));
    Location { url: frame[2].to_owned(), line, column }
}

/// The address of each script that the messages name, and the zone of the document that ran it.
fn named_scripts(messages: &[Message]) -> HashMap<String, Zone> {
    let mut zones = HashMap::new();
    for message in messages.iter().rev() {
        let in_stack = STACK_FRAME.captures_iter(&message.text).map(|frame| location_in(&frame));
        for place in message.source.clone().into_iter().chain(in_stack) {
            if zones.len() == MAX_SCRIPTS && !zones.contains_key(&place.url) {
                continue;
            }
            let zone = zones.entry(place.url).or_insert(message.zone);
            if message.zone == Zone::Public {
                *zone = Zone::Public;
            }
        }
    }
    zones
}

/// A script that the browser no longer has, such as one of the previous page.
async fn refetch(call: &Call, url: &str, zone: Zone) -> Option<Script> {
    let address = Url::parse(url).ok()?;
    // Asking for a document again could repeat what it did.
    let is_script_file =
        [".js", ".mjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte"].iter().any(|end| address.path().ends_with(end));
    if !is_script_file {
        return None;
    }
    let code = read(call, address, zone).await.ok()?;
    let reference = sourcemap::locate_sourcemap_reference_slice(&code).ok()??;
    Some(Script { url: url.into(), source_map: Some(reference.get_url().into()), extent: (0, 0)..=(u32::MAX, 0) })
}

fn map_address(script: &Script) -> Option<Url> {
    Url::options().base_url(script.url.parse().ok().as_ref()).parse(script.source_map.as_ref()?).ok()
}

async fn load_map(call: &Call, script: &Script, zone: Zone) -> Result<DecodedMap> {
    let address = map_address(script).ok_or_else(|| Error::new("it has no address"))?;
    if address.scheme() == "data" {
        return Ok(sourcemap::decode_data_url(address.as_str())?);
    }
    Ok(sourcemap::decode_slice(&read(call, address, zone).await?)?)
}

/// Only a local page may name a local file.
async fn read(call: &Call, url: Url, zone: Zone) -> Result<Vec<u8>> {
    if let ("file", Ok(path)) = (url.scheme(), url.to_file_path())
        && zone == Zone::Private
        && call.tab()?.url().starts_with("file:")
    {
        return call.read_file(&path, MAX_FILE_BYTES);
    }
    let mut request = Request::get(url, Source::Content(zone));
    request.timeout = Some(LOAD_TIMEOUT);
    request.max_bytes = MAX_FILE_BYTES;
    let mut response = call.http().await?.send(request).await?;
    if response.status != 200 {
        return Err(Error::new(webrain_net::describe_status(response.status)));
    }
    Ok(response.bytes().await?.into())
}
