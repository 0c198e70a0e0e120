//! `tab`: opening, listing, switching and closing tabs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser::{ActionResult, Context, TabOptions, UserTab, quote};

use crate::arguments::given;
use crate::registry::{Action, Outcome};
use crate::text::shorten;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

/// Manage tabs. One that an action opens is followed already.
#[derive(Deserialize, JsonSchema)]
pub struct Tabs {
    /// What to do.
    action: Op,
    /// Such as t2.
    ///
    /// `close` takes the current tab by default.
    id: Option<String>,
    /// What a new tab opens.
    url: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Op {
    New,
    Switch,
    Close,
    List,
}

impl Tool for Tabs {
    type Output = Action;

    const NAME: &str = "tab";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<Action> {
        let session = call.session().await?;
        let context = &session.context;
        let result = match (self.action, given(&self.id)) {
            (Op::List, _) => return Ok(Action(Outcome::Looked(list(context).await?))),
            (Op::New, _) => open(call, context, given(&self.url)).await?,
            (Op::Switch, None) => return Err(Error::usage("switch needs an id").next("`tab` list gives them")),
            (Op::Switch, Some(id)) => {
                let tab = match context.user_tabs().await?.iter().find(|tab| tab.id.is_named(id)) {
                    Some(users) => context.adopt(users).await?,
                    None => context.tab_named(id)?,
                };
                context.switch_to(&tab);
                ActionResult::new(format!("the current tab is {}", tab.id())).with_whole_view()
            }
            (Op::Close, id) => {
                let user_tabs = context.user_tabs().await?;
                let not_ours = || Error::new("that tab is the user's, so it stays open").next("switch to another");
                let tab = match id {
                    Some(id) if user_tabs.iter().any(|tab| tab.id.is_named(id)) => return Err(not_ours()),
                    Some(id) => context.tab_named(id)?,
                    None => call.tab()?,
                };
                if tab.is_adopted() {
                    return Err(not_ours());
                }
                let id = tab.id();
                if !tab.close().await {
                    return Err(Error::new(format!("tab {id} has not closed")).next("try again"));
                }
                ActionResult::new(format!("closed tab {id}"))
            }
        };
        Ok(Action(Outcome::Acted(result)))
    }
}

/// A tab whose page does not load is closed again, so that a failure changes nothing.
async fn open(call: &Call, context: &Context, url: Option<&str>) -> Result<ActionResult> {
    let visit = url.map(|url| call.caller().visit(url)).transpose()?;
    let before = context.current();
    let tab = context.new_tab(TabOptions::default()).await?;
    let summary = format!("opened tab {}", tab.id());
    let Some(visit) = visit else { return Ok(ActionResult::new(summary)) };
    match tab.navigate(&visit).await {
        Ok(mut result) => {
            result.summary = summary;
            Ok(result)
        }
        Err(error) => {
            if let Some(before) = before {
                context.switch_to(&before);
            }
            tab.close().await;
            Err(error.into())
        }
    }
}

#[derive(Serialize)]
struct TabList {
    tabs: Vec<TabRow>,
}

#[derive(Serialize)]
struct TabRow {
    id: String,
    url: String,
    title: String,
    current: bool,
    /// Whether it is one of the user's own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    user: bool,
}

async fn list(context: &Context) -> Result<Reply> {
    let current_id = context.current().map(|tab| tab.id());
    let mut tabs = Vec::new();
    for tab in context.tabs() {
        let (id, title) = (tab.id(), tab.title().await.unwrap_or_default());
        let current = Some(id) == current_id;
        tabs.push(TabRow { id: id.to_string(), url: tab.url(), title, current, user: tab.is_adopted() });
    }
    for UserTab { id, url, title, .. } in context.user_tabs().await? {
        tabs.push(TabRow { id: id.to_string(), url, title, current: false, user: true });
    }
    // Masked before they are cut, since half a secret is not recognised.
    let brief = |text: &str, chars| shorten(&webrain_redact::global().text(text), chars).into_owned();
    let mut lines = Vec::new();
    for row in &tabs {
        let marks = [if row.user { " (the user's)" } else { "" }, if row.current { " (current)" } else { "" }].concat();
        lines.push(format!("{} {} {}{marks}", row.id, brief(&row.url, 200), quote(&brief(&row.title, 100))));
    }
    let text = if lines.is_empty() { "no tab is open".into() } else { lines.join("\n") };
    Reply::message(text).with_notes(context.take_notices()).with_typed(TabList { tabs })
}
