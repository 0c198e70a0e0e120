//! `tab`: opening, listing, switching and closing tabs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use webrain_browser::{ActionResult, Context, TabOptions, quote};

use super::navigate::visit;
use super::{ACTION, given, report};
use crate::reply::paging::shorten;
use crate::{Call, Effect, Error, Reply, Result, Shared, Tool};

/// Manage tabs. One that an action opens is followed already.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Tabs {
    /// What to do.
    action: Action,
    /// Such as t2.
    ///
    /// `close` takes the current tab unless told.
    id: Option<String>,
    /// What a new tab opens.
    url: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    New,
    Switch,
    Close,
    List,
}

impl Tool for Tabs {
    const NAME: &str = "tab";
    const EFFECT: Effect = Effect::Acts;
    const STARRED: bool = true;
    const SHARED: &[Shared] = ACTION;

    async fn run(self, call: &Call) -> Result<Reply> {
        let session = call.session().await?;
        let context = &session.context;
        let done = match (self.action, given(&self.id)) {
            (Action::List, _) => return list(context).await,
            (Action::New, _) => open(call, context, given(&self.url)).await?,
            (Action::Switch, None) => return Err(Error::usage("switch needs an id").next("tab list gives them")),
            (Action::Switch, Some(id)) => {
                let tab = context.tab_named(id)?;
                context.switch_to(&tab);
                ActionResult::new(format!("the current tab is {}", tab.id())).with_whole_view()
            }
            (Action::Close, id) => {
                let tab = match id {
                    Some(id) => context.tab_named(id)?,
                    None => call.tab().await?,
                };
                let id = tab.id();
                if !tab.close().await {
                    return Err(Error::new(format!("tab {id} has not closed")).next("try again"));
                }
                ActionResult::new(format!("closed tab {id}"))
            }
        };
        session.history().record(&self, &done);
        report(call, context, done).await
    }
}

/// A tab whose page does not load is closed again, so that a failure changes nothing.
async fn open(call: &Call, context: &Context, url: Option<&str>) -> Result<ActionResult> {
    let visit = url.map(|url| visit(call, url)).transpose()?;
    let _turn = context.turn().await;
    let (before, tab) = (context.current(), context.new_tab(TabOptions::default()).await?);
    let summary = format!("opened tab {}", tab.id());
    let Some(visit) = visit else { return Ok(ActionResult::new(summary)) };
    match tab.navigate(&visit).await {
        Ok(mut done) => {
            done.summary = summary;
            Ok(done)
        }
        Err(error) => {
            before.inspect(|before| context.switch_to(before));
            tab.close().await;
            Err(error.into())
        }
    }
}

async fn list(context: &Context) -> Result<Reply> {
    let current = context.current().map(|tab| tab.id());
    let (mut lines, mut typed) = (Vec::new(), Vec::new());
    for tab in context.tabs() {
        let (id, url, title) = (tab.id(), tab.url(), tab.title().await.unwrap_or_default());
        let mark = if Some(id) == current { " (current)" } else { "" };
        lines.push(format!("{id} {} {}{mark}", shorten(&url, 200), quote(&shorten(&title, 100))));
        typed.push(json!({"id": id.to_string(), "url": url, "title": title, "current": Some(id) == current}));
    }
    let text = if lines.is_empty() { "no tab is open".into() } else { lines.join("\n") };
    context.take_notices(None).into_iter().fold(Reply::view(text), Reply::with_note).with_typed(json!({"tabs": typed}))
}
