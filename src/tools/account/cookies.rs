//! `cookies` and `setcookies`. Values travel in owner-only files, never in replies.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::registry::Recorded;
use crate::session::State;
use crate::session::cookie_file::{self, as_json, as_netscape, as_storage_state};
use crate::{Call, Context, Effects, Error, Reply, Result, Shared, Tool};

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

#[derive(Serialize)]
struct CookieList {
    count: usize,
    cookies: Vec<Value>,
}

#[derive(Serialize)]
struct Exported {
    count: usize,
    output: PathBuf,
}

impl Tool for Cookies {
    type Output = Reply;

    const NAME: &str = "cookies";
    const EFFECTS: Effects = Effects::CHANGES;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::OwnOutput];

    async fn run(self, call: &Call) -> Result<Reply> {
        let output = call.output()?;
        let is_text =
            output.as_ref().is_some_and(|it| it.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt")));
        let format = self.format.unwrap_or(if is_text { FileFormat::Netscape } else { FileFormat::Json });
        let session = call.running_session()?;
        let mut state = match &session {
            Some(session) if format == FileFormat::Playwright => State::of(&session.context, &[]).await?,
            Some(session) => State { cookies: session.context.visited_cookies().await?, storage: Vec::new() },
            None => State::default(),
        };
        if let Some(domain) = self.domain.map(|domain| format!(".{}", domain.trim_start_matches('.').to_lowercase())) {
            let within = |host: &str| format!(".{host}").ends_with(&domain);
            state.cookies.retain(|cookie| within(&cookie.domain));
            state.storage.retain(|it| url::Url::parse(&it.origin).is_ok_and(|url| url.host_str().is_some_and(within)));
        }
        let count = state.cookies.len();
        let mut listed: Vec<_> = state.cookies.iter().map(as_json).collect();
        let Some(output) = output else {
            for cookie in listed.iter_mut().filter_map(Value::as_object_mut) {
                cookie.shift_remove("value");
            }
            return Reply::data(CookieList { count, cookies: listed });
        };
        output.check()?;
        let text = match format {
            FileFormat::Json => serde_json::to_string_pretty(&listed)?,
            FileFormat::Netscape => as_netscape(state.cookies),
            FileFormat::Playwright => serde_json::to_string_pretty(&as_storage_state(state))?,
        };
        webrain_policy::exports::register(&call.settings().folders.data, text.as_bytes())?;
        webrain_vault::write_private(&output.path, text.as_bytes())
            .during(format!("cannot write {}", output.path.display()))?;
        let with_storage = session.filter(|_| format == FileFormat::Playwright);
        let left_out = with_storage.and_then(|session| session.context.storage_left_out());
        Ok(Reply::own_data(Exported { count, output: output.path })?.with_notes(left_out))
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
    type Output = Recorded;

    const NAME: &str = "setcookies";
    const EFFECTS: Effects = Effects::ACTS.offline();
    const SHARED: &[Shared] = &[Shared::Session];
    const POSITIONAL: &[&str] = &["path"];

    async fn run(self, call: &Call) -> Result<Recorded> {
        let bytes = match (self.cookies, self.path) {
            (Some(Value::String(text)), None) => text.into_bytes(),
            (Some(value), None) => value.to_string().into_bytes(),
            (None, Some(path)) => cookie_file::read_file(&call.files().read_unseen(&path)?)?,
            _ => return Err(Error::usage("setcookies takes either cookies or path").next("give one of them")),
        };
        let tab = call.last_session()?.and_then(|session| session.context.current());
        let page = tab.and_then(|tab| url::Url::parse(&tab.url()).ok());
        let state = cookie_file::parse(&bytes, page.as_ref())?;
        let summary = state.add_to(&call.session().await?.context).await?;
        let none_kept = summary.cookies == 0 && state.storage.is_empty();
        let reply = Reply::own_data(summary)?;
        Ok(Recorded::call(if none_kept {
            reply.failed(Error::new("the browser kept none of the cookies"))
        } else {
            reply
        }))
    }
}
