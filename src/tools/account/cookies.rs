//! `cookies` and `setcookies`. Values travel in owner-only files, never in replies.

use std::io::Read;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use webrain_browser::{Cookie, Storage};
use webrain_vault::cookies::{self, Item, Jar, OriginStorage};

use super::state::State;
use crate::{Call, Context, Effect, Error, Reply, Result, Shared, Tool};

/// The session's cookies, without their values. With `output`, they go whole to an owner-only file.
#[derive(Deserialize, JsonSchema)]
pub struct Cookies {
    /// The file's format; by default Netscape's for a .txt file, and otherwise a JSON list.
    format: Option<FileFormat>,
    /// Only the cookies of this domain and its subdomains.
    domain: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FileFormat {
    Json,
    Netscape,
    Playwright,
}

impl Tool for Cookies {
    const NAME: &str = "cookies";
    const EFFECT: Effect = Effect::Changes;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::OwnOutput];

    async fn run(self, call: &Call) -> Result<Reply> {
        let output = call.output()?;
        let is_text =
            output.as_ref().is_some_and(|it| it.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt")));
        let format = self.format.unwrap_or(if is_text { FileFormat::Netscape } else { FileFormat::Json });
        let mut state = match call.running_session().await? {
            Some(session) if format == FileFormat::Playwright => State::of(&session.context, &[]).await?,
            Some(session) => State { cookies: session.context.cookies().await?, storage: Vec::new() },
            None => State::default(),
        };
        if let Some(domain) = self.domain.map(|domain| format!(".{}", domain.trim_start_matches('.').to_lowercase())) {
            let within = |host: &str| format!(".{host}").ends_with(&domain);
            state.cookies.retain(|cookie| within(&cookie.domain));
            state.storage.retain(|it| url::Url::parse(&it.origin).is_ok_and(|url| url.host_str().is_some_and(within)));
        }
        let jar = jar_of(state);
        let Some(output) = output else {
            let mut listed = json!(jar.cookies);
            listed
                .as_array_mut()
                .into_iter()
                .flatten()
                .filter_map(Value::as_object_mut)
                .for_each(|it| drop(it.shift_remove("value")));
            return Reply::data(json!({"count": jar.cookies.len(), "cookies": listed}));
        };
        output.check()?;
        let text = match format {
            FileFormat::Json => serde_json::to_string_pretty(&jar.cookies)?,
            FileFormat::Netscape => jar.to_netscape(),
            FileFormat::Playwright => serde_json::to_string_pretty(&jar)?,
        };
        webrain_policy::exports::register(&call.settings().folders.data, text.as_bytes())?;
        webrain_vault::write_private(&output.path, text.as_bytes())
            .during(format!("cannot write {}", output.path.display()))?;
        Reply::data(json!({"count": jar.cookies.len(), "output": output.path}))
    }
}

/// Add cookies to the session, from a file or given here.
///
/// It reads JSON lists as browsers and their extensions export them, Netscape's cookies.txt, and Playwright's storage
/// state with its local storage.
#[derive(Deserialize, JsonSchema)]
pub struct SetCookies {
    /// The cookies themselves, as JSON: [{"name", "value", "domain"}].
    #[schemars(with = "Option<String>")]
    cookies: Option<Value>,
    /// A file of cookies.
    path: Option<PathBuf>,
}

impl Tool for SetCookies {
    const NAME: &str = "setcookies";
    const EFFECT: Effect = Effect::Changes;
    const SHARED: &[Shared] = &[Shared::Session];
    const POSITIONAL: &[&str] = &["path"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let bytes = match (self.cookies, self.path) {
            (Some(Value::String(text)), None) => text.into_bytes(),
            (Some(value), None) => value.to_string().into_bytes(),
            (None, Some(path)) => {
                let (path, mut bytes) = (call.files().read_unseen(&path)?, Vec::new());
                let read = std::fs::File::open(&path)
                    .and_then(|file| file.take(cookies::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
                read.during(format!("cannot read {}", path.display()))?;
                bytes
            }
            _ => return Err(Error::usage("setcookies takes either cookies or path").next("give one of them")),
        };
        let page = call.tab().await.ok().and_then(|tab| url::Url::parse(&tab.url()).ok());
        let state = state_of(Jar::parse(&bytes, page.as_ref())?);
        let summary = state.add_to(&call.session().await?.context).await?;
        let none_kept = summary["cookies"] == 0 && state.storage.is_empty();
        let reply = Reply::data(summary)?;
        Ok(if none_kept { reply.failed() } else { reply })
    }
}

/// Cookies as a cookies.txt file.
pub(crate) fn as_netscape(cookies: Vec<Cookie>) -> String {
    jar_of(State { cookies, storage: Vec::new() }).to_netscape()
}

fn jar_of(state: State) -> Jar {
    let cookie = |Cookie { name, value, domain, path, expires, http_only, secure, same_site, partition_key }| {
        let partition_key = partition_key.and_then(|key: Value| Some(key["topLevelSite"].as_str()?.to_owned()));
        cookies::Cookie { name, value, domain, path, expires, http_only, secure, same_site, partition_key }
    };
    let origin = |Storage { origin, local, .. }| OriginStorage {
        origin,
        local_storage: local.into_iter().map(|(name, value)| Item { name, value }).collect(),
    };
    Jar {
        cookies: state.cookies.into_iter().map(cookie).collect(),
        origins: state.storage.into_iter().map(origin).collect(),
    }
}

fn state_of(jar: Jar) -> State {
    let cookie =
        |cookies::Cookie { name, value, domain, path, expires, http_only, secure, same_site, partition_key }| {
            let partition_key = partition_key.map(|site| json!({"topLevelSite": site, "hasCrossSiteAncestor": true}));
            Cookie { name, value, domain, path, expires, http_only, secure, same_site, partition_key }
        };
    let origin = |OriginStorage { origin, local_storage }| {
        let local = local_storage.into_iter().map(|item| (item.name, item.value)).collect();
        Storage { origin, local, ..Storage::default() }
    };
    State {
        cookies: jar.cookies.into_iter().map(cookie).collect(),
        storage: jar.origins.into_iter().map(origin).collect(),
    }
}
