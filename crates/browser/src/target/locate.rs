//! From a target to the one element that it names in a tab.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;

use super::matching::{self, Fit, Match, Want};
use super::parse::{Form, Named, Target, looks_like_selector};
use crate::view::{Control, Described, NodeId, View};
use crate::{Error, Point, Ref, Result, Tab, clip, lock};

/// The element that a target names.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub node: NodeId,
    pub described: Described,
    /// A target that will name it in a fresh browser.
    pub stable_target: String,
    /// The exact place, if the target was a point.
    pub point: Option<Point>,
}

/// An element as `describe` in `page/world/names.js` gives it.
#[derive(Debug, Deserialize)]
pub(crate) struct Description {
    pub node: u32,
    role: String,
    name: String,
}

impl Description {
    /// As the view has it, with its ref, if the view has it at all.
    pub fn in_view(self, view: &View, document: u64) -> Described {
        let node = NodeId { document, number: self.node };
        let group =
            || view.groups.iter().find(|group| group.node == node && !group.is_run()).map(|group| group.reference);
        match view.control_of(node) {
            Some((_, control)) => control.into(),
            None => Described { role: self.role, name: self.name, reference: group() },
        }
    }
}

impl Found {
    pub fn control(view: &View, control: &Control) -> Self {
        Self {
            node: control.node,
            described: control.into(),
            stable_target: matching::lasting(view, control),
            point: None,
        }
    }

    /// Its node in a later view, where the page may have drawn it anew.
    pub fn node_in(&self, view: &View) -> NodeId {
        let rebound = view.controls().find(|control| Some(control.reference) == self.described.reference);
        rebound.map_or(self.node, |control| control.node)
    }
}

#[derive(Default, Deserialize)]
struct Selected {
    invalid: bool,
    shown: Vec<u32>,
    hidden: Vec<u32>,
}

impl Tab {
    /// Finds the target in `view`, which must be fresh.
    pub(crate) async fn locate(&self, view: &View, target: &Target, want: Want) -> Result<Found> {
        let missing = |role: Option<&str>, name: &str| Error::Missing {
            target: target.to_string(),
            help: matching::suggest(view, role, name, want),
        };
        match &target.form {
            Form::Ref(reference) => self.by_ref(view, *reference),
            Form::Css(selector) => {
                self.by_selector(view, target, "css", selector).await?.ok_or_else(|| missing(None, ""))
            }
            Form::XPath(path) => self.by_selector(view, target, "xpath", path).await?.ok_or_else(|| missing(None, "")),
            Form::Point(point) => self.by_point(view, target, *point, want).await,
            Form::Named(named) => match matching::best(view, named, want) {
                Some((_, matches)) => self.only(view, target, &named.name, &matches).await,
                None => Err(missing(named.role.as_deref(), &named.name)),
            },
            Form::Loose(words) => {
                let mut of_role = view.controls().filter(|control| control.is_field() && control.role == *words);
                if let (Some(only), None) = (of_role.next(), of_role.next()) {
                    return Ok(Found::control(view, only));
                }
                let by_name = matching::best(view, &Named { name: words.clone(), ..Named::default() }, want);
                // A bare word such as "summary" or "menu" is far more often a name than a tag.
                let named = by_name.as_ref().is_some_and(|(fit, _)| *fit == Fit::Whole || !looks_like_selector(words));
                let selected = if named { Ok(None) } else { self.by_selector(view, target, "css", words).await };
                match (selected, by_name) {
                    (Ok(Some(found)), _) => Ok(found),
                    (Ok(None) | Err(Error::BadSelector(_)), Some((_, matches))) => {
                        self.only(view, target, words, &matches).await
                    }
                    (Err(Error::BadSelector(_)), None) if !looks_like_selector(words) => Err(missing(None, words)),
                    (Ok(None), None) => Err(missing(None, words)),
                    (Err(error), _) => Err(error),
                }
            }
        }
    }

    fn by_ref(&self, view: &View, reference: Ref) -> Result<Found> {
        if let Some(control) = view.controls().find(|control| control.reference == reference) {
            return Ok(Found::control(view, control));
        }
        if let Some(group) = view.groups.iter().find(|group| group.reference == reference) {
            let stable_target = format!("{} {}", group.role, crate::quote(&group.name)).trim_start().into();
            return Ok(Found { node: group.node, described: group.into(), stable_target, point: None });
        }
        let identity = |tab: &Tab| lock(&tab.page.memory).refs.identity(reference).cloned();
        if let Some(old) = identity(self) {
            let help = matching::suggest(view, Some(&old.role), &old.name, Want::Pointer);
            return Err(Error::Stale {
                target: Described { role: old.role, name: old.name, reference: Some(reference) },
                help,
            });
        }
        let help = match self.context.tabs().iter().find(|tab| identity(tab).is_some()) {
            Some(tab) => format!("it belongs to tab {}: switch to that first", tab.id()),
            None => "take a snapshot for the current refs".into(),
        };
        Err(Error::UnknownRef { reference, help })
    }

    async fn only(&self, view: &View, target: &Target, words: &str, matches: &[Match<'_>]) -> Result<Found> {
        match *matches {
            // What listens for clicks may hold several things to click, so the words themselves are aimed at.
            [Match::Control(_, control)]
                if control.role == "clickable" && matching::fit(&control.name, words) == Some(Fit::Partial) =>
            {
                let found = Found { stable_target: target.typed.clone(), ..Found::control(view, control) };
                self.narrowed(found, words).await
            }
            // The row that the caller named outlasts the control's place among its namesakes.
            [Match::Control(_, control)] if matches!(&target.form, Form::Named(named) if named.within.is_some()) => {
                Ok(Found { stable_target: target.typed.clone(), ..Found::control(view, control) })
            }
            [Match::Control(_, control)] => Ok(Found::control(view, control)),
            [Match::Group(group)] => Ok(Found {
                node: group.node,
                described: group.into(),
                stable_target: target.typed.clone(),
                point: None,
            }),
            [Match::Text(at)] => {
                let block = view.lines[at].node;
                let node = NodeId { number: self.ask_of(block, "holderOf", &[words.into()]).await?, ..block };
                let described = Described { role: "text".into(), name: clip(words, 60), reference: None };
                let described = view.control_of(node).map_or(described, |(_, control)| control.into());
                Ok(Found { node, described, stable_target: target.typed.clone(), point: None })
            }
            _ => Err(Error::Ambiguous {
                target: target.to_string(),
                count: matches.len(),
                candidates: matching::list(view, matches),
            }),
        }
    }

    /// The innermost element of `found` that holds these words.
    pub(crate) async fn narrowed(&self, found: Found, words: &str) -> Result<Found> {
        let node = NodeId { number: self.ask_of(found.node, "holderOf", &[words.into()]).await?, ..found.node };
        Ok(Found { node, ..found })
    }

    /// What can be seen wins over what cannot, and the top document over its frames.
    async fn by_selector(&self, view: &View, target: &Target, syntax: &str, selector: &str) -> Result<Option<Found>> {
        let worlds = self.worlds();
        let asked = worlds.iter().map(|world| self.ask::<Selected>(world, "matching", json!([syntax, selector])));
        let answers: Vec<_> = join_all(asked).await.into_iter().map(Result::unwrap_or_default).collect();
        if answers.iter().any(|answer| answer.invalid) {
            return Err(Error::BadSelector(target.to_string()));
        }
        let first = |list: fn(&Selected) -> &Vec<u32>| {
            let per_world = worlds.iter().zip(&answers).map(|(world, answer)| {
                list(answer).iter().map(|&number| NodeId { document: world.document, number }).collect::<Vec<_>>()
            });
            let all: Vec<_> = per_world.collect();
            Some(if all.first()?.is_empty() { all.concat() } else { all[0].clone() }).filter(|nodes| !nodes.is_empty())
        };
        let Some(nodes) = first(|answer| &answer.shown).or_else(|| first(|answer| &answer.hidden)) else {
            return Ok(None);
        };
        let described = join_all(nodes.iter().take(8).map(|&node| self.describe(view, node))).await;
        let mut described = described.into_iter().collect::<Result<Vec<_>>>()?;
        if let [node] = *nodes {
            return Ok(Some(Found {
                node,
                described: described.remove(0),
                stable_target: target.typed.clone(),
                point: None,
            }));
        }
        let candidates = described.iter().map(Described::to_string).collect::<Vec<_>>().join("\n");
        Err(Error::Ambiguous { target: target.to_string(), count: nodes.len(), candidates })
    }

    async fn by_point(&self, view: &View, target: &Target, point: Point, want: Want) -> Result<Found> {
        self.require(crate::Capability::Layout)?;
        let world = self.top_world().await?;
        let Some(hit) = self.ask::<Option<Description>>(&world, "pointed", json!([point.x, point.y])).await? else {
            // "1,200" is also a price.
            let words = Named { name: target.typed.clone(), ..Named::default() };
            return match matching::best(view, &words, want) {
                Some((Fit::Whole, matches)) => self.only(view, target, &words.name, &matches).await,
                _ => Err(Error::Invalid(format!(
                    "the point {target} is outside the window; scroll, or see page_info for its size"
                ))),
            };
        };
        let node = NodeId { document: world.document, number: hit.node };
        Ok(Found {
            node,
            described: hit.in_view(view, world.document),
            stable_target: target.typed.clone(),
            point: Some(point),
        })
    }

    pub(crate) async fn describe(&self, view: &View, node: NodeId) -> Result<Described> {
        Ok(self.ask_of::<Description>(node, "describe", &[]).await?.in_view(view, node.document))
    }
}
