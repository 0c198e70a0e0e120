//! From a target to the one element that it names in a tab.

use futures_util::future::{join_all, try_join_all};

use super::matching::{self, Match, NameMatch, TargetKind};
use super::parse::{Form, Named, Target, looks_like_selector};
use super::stable::{By, StableTarget, has_lasting_name};
use crate::script::{self, NodeId, Role, SelectorMatches, SelectorSyntax};
use crate::view::{Control, ElementSummary, Ref, View};
use crate::{Capability, Error, Point, Result, Tab, clip, lock};

/// How many of a selector's matches an error lists.
const MAX_LISTED_MATCHES: usize = 8;
/// How many of them are looked at in each document.
const MAX_EXAMINED_MATCHES: u32 = 500;

/// The element that a target names.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub node: NodeId,
    pub described: ElementSummary,
    /// A target that will name it in a fresh browser.
    pub stable_target: StableTarget,
    /// The exact place, if the target was a point.
    pub point: Option<Point>,
}

impl Found {
    pub fn control(view: &View, control: &Control) -> Self {
        let stable_target = StableTarget::of_control(view, control);
        Self { node: control.node, described: control.into(), stable_target, point: None }
    }

    /// An element whose stable target is the one that the caller gave.
    fn by(view: &View, target: &Target, node: NodeId, described: ElementSummary) -> Self {
        Self { node, described, stable_target: StableTarget::from(target).in_frame_of(view, node), point: None }
    }

    /// Its node in a later view, where the page may have replaced it.
    pub fn node_in(&self, view: &View) -> NodeId {
        let rebound = view.controls().find(|control| Some(control.reference) == self.described.reference);
        rebound.map_or(self.node, |control| control.node)
    }
}

impl Tab {
    /// Finds the target in `view`, which must be fresh.
    pub(crate) async fn locate(&self, view: &View, target: &Target, target_kind: TargetKind) -> Result<Found> {
        let found = match &target.form {
            Form::Ref(reference) => Some(self.by_ref(view, *reference)?),
            Form::Css(selector) => self.by_selector(view, target, SelectorSyntax::Css, selector).await?,
            Form::XPath(path) => self.by_selector(view, target, SelectorSyntax::XPath, path).await?,
            Form::Point(point) => Some(self.by_point(view, target, *point, target_kind).await?),
            Form::Named(named) => match matching::best(view, named, target_kind) {
                Some((_, matches)) => Some(self.single_match(view, target, &named.name, &matches).await?),
                None => None,
            },
            Form::TextOrSelector(text) => self.by_text_or_selector(view, target, text, target_kind).await?,
            Form::NamedOrText(named) => match matching::best(view, named, target_kind) {
                Some((_, matches)) => Some(self.single_match(view, target, &named.name, &matches).await?),
                None => self.by_text_or_selector(view, target, &target.typed, target_kind).await?,
            },
        };
        found.ok_or_else(|| {
            let help = match &target.form {
                Form::Named(named) => matching::suggest(view, named.role.as_ref(), &named.name, target_kind),
                Form::TextOrSelector(_) | Form::NamedOrText(_) => {
                    matching::suggest(view, None, &target.typed, target_kind)
                }
                _ => matching::suggest(view, None, "", target_kind),
            };
            Error::Missing { target: target.to_string(), help }
        })
    }

    async fn by_text_or_selector(
        &self,
        view: &View,
        target: &Target,
        text: &str,
        target_kind: TargetKind,
    ) -> Result<Option<Found>> {
        let mut of_role = view.controls().filter(|control| control.is_field() && control.role.as_str() == text);
        if let (Some(only), None) = (of_role.next(), of_role.next()) {
            return Ok(Some(Found::control(view, only)));
        }
        let by_name = matching::best(view, &Named { name: text.into(), ..Named::default() }, target_kind);
        // A bare word such as "summary" or "menu" is far more often a name than a tag.
        let is_name = by_name.as_ref().is_some_and(|(fit, _)| *fit == NameMatch::Whole || !looks_like_selector(text));
        if !is_name {
            match self.by_selector(view, target, SelectorSyntax::Css, text).await {
                Ok(None) => {}
                Err(Error::BadSelector(_)) if by_name.is_some() || !looks_like_selector(text) => {}
                result => return result,
            }
        }
        let matches = match by_name {
            Some((_, matches)) => matches,
            None => matching::with_role(view, text),
        };
        if matches.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.single_match(view, target, text, &matches).await?))
    }

    fn by_ref(&self, view: &View, reference: Ref) -> Result<Found> {
        if let Some(control) = view.controls().find(|control| control.reference == reference) {
            return Ok(Found::control(view, control));
        }
        if let Some(group) = view.groups.iter().find(|group| group.reference == reference) {
            let stable_target = StableTarget::of_group(view, group);
            return Ok(Found { node: group.node, described: group.into(), stable_target, point: None });
        }
        let identity = |tab: &Tab| lock(&tab.page.memory).refs.identity(reference).cloned();
        if let Some(old) = identity(self) {
            let help = matching::suggest(view, Some(&old.role), &old.name, TargetKind::Pointer);
            let target = ElementSummary { role: old.role, name: old.name, reference: Some(reference) };
            return Err(Error::Stale { target, help });
        }
        let help = match self.context.tabs().iter().find(|tab| identity(tab).is_some()) {
            Some(tab) => format!("it belongs to tab {}: switch to that first", tab.id()),
            None => "take a `snapshot` for the current refs".into(),
        };
        Err(Error::UnknownRef { reference, help })
    }

    /// The element of the only match. Several matches are an error.
    async fn single_match(&self, view: &View, target: &Target, text: &str, matches: &[Match<'_>]) -> Result<Found> {
        match *matches {
            // What listens for clicks may hold several things to click, so the text itself is the target.
            [Match::Control(_, control)]
                if control.role == Role::Clickable
                    && matching::fit(&control.name, text) == Some(NameMatch::Partial) =>
            {
                self.narrowed(Found::by(view, target, control.node, control.into()), text).await
            }
            // A click on words in an editor lands on them, which the editor's name would not make a replay do.
            [Match::Control(_, control)]
                if control.role == Role::Textbox
                    && matching::fit(&control.name, text).is_none()
                    && matching::fit(&control.value, text).is_some() =>
            {
                Ok(Found::by(view, target, control.node, control.into()))
            }
            // The row that the caller named is more stable than the control's position among its duplicates.
            [Match::Control(_, control)] if matches!(&target.form, Form::Named(named) if named.within.is_some()) => {
                let mut found = Found::control(view, control);
                found.stable_target.spelling.clone_from(&target.typed);
                Ok(found)
            }
            [Match::Control(_, control)] => Ok(Found::control(view, control)),
            [Match::Group(group)] => Ok(Found::by(view, target, group.node, group.into())),
            [Match::Text(at)] => {
                let described = ElementSummary { role: Role::Text, name: clip(text, 60), reference: None };
                let mut found = self.narrowed(Found::by(view, target, view.lines[at].node, described), text).await?;
                if let Some((_, control)) = view.control_of(found.node) {
                    found.described = control.into();
                }
                Ok(found)
            }
            _ => Err(Error::Ambiguous {
                target: target.to_string(),
                count: matches.len(),
                candidates: matching::list(view, matches),
            }),
        }
    }

    /// The innermost element of `found` that holds this text.
    pub(crate) async fn narrowed(&self, mut found: Found, text: &str) -> Result<Found> {
        found.node.number = self.call_script_on(script::innermost_with_text(found.node, text)).await?;
        Ok(found)
    }

    /// Visible elements win over hidden ones, and the top document over its frames.
    async fn by_selector(
        &self,
        view: &View,
        target: &Target,
        syntax: SelectorSyntax,
        selector: &str,
    ) -> Result<Option<Found>> {
        let worlds = self.worlds();
        let queries = worlds
            .iter()
            .map(|world| self.call_script(world, script::query_selector(syntax, selector, MAX_EXAMINED_MATCHES)));
        let results: Vec<_> = join_all(queries).await.into_iter().map(Result::unwrap_or_default).collect();
        if results.iter().any(|result| result.invalid) {
            return Err(Error::BadSelector(target.to_string()));
        }
        let nodes_in = |list: fn(&SelectorMatches) -> &[u32]| {
            let mut nodes = Vec::new();
            for (index, (world, result)) in worlds.iter().zip(&results).enumerate() {
                nodes.extend(list(result).iter().map(|&number| NodeId { document: world.document, number }));
                if index == 0 && !nodes.is_empty() {
                    break;
                }
            }
            nodes
        };
        let mut nodes = nodes_in(|result| &result.shown);
        if nodes.is_empty() {
            nodes = nodes_in(|result| &result.hidden);
        }
        match *nodes {
            [] => Ok(None),
            [node] => {
                if let Some((_, control)) = view.control_of(node).filter(|(_, it)| has_lasting_name(view, it)) {
                    return Ok(Some(Found::control(view, control)));
                }
                let mut found = Found::by(view, target, node, self.describe(view, node).await?);
                if matches!(target.form, Form::TextOrSelector(_)) {
                    found.stable_target.locator.by = By::Css(selector.into());
                }
                Ok(Some(found))
            }
            _ => {
                let listed = nodes.iter().take(MAX_LISTED_MATCHES).map(|&node| self.describe(view, node));
                let lines: Vec<_> = try_join_all(listed).await?.iter().map(ElementSummary::to_string).collect();
                Err(Error::Ambiguous { target: target.to_string(), count: nodes.len(), candidates: lines.join("\n") })
            }
        }
    }

    async fn by_point(&self, view: &View, target: &Target, point: Point, target_kind: TargetKind) -> Result<Found> {
        self.require(Capability::Layout)?;
        let world = self.top_world().await?;
        if let Some(hit) = self.call_script(&world, script::describe_point(point.x, point.y)).await? {
            let node = NodeId { document: world.document, number: hit.node };
            return Ok(Found {
                point: Some(point),
                ..Found::by(view, target, node, hit.in_view(view, world.document))
            });
        }
        // "1,200" is also a price.
        let named = Named { name: target.typed.clone(), ..Named::default() };
        match matching::best(view, &named, target_kind) {
            Some((NameMatch::Whole, matches)) => self.single_match(view, target, &named.name, &matches).await,
            _ => Err(Error::Invalid(format!(
                "the point {target} is outside the window; `scroll`, or see `page_info` for its size"
            ))),
        }
    }

    pub(crate) async fn describe(&self, view: &View, node: NodeId) -> Result<ElementSummary> {
        Ok(self.call_script_on(script::describe(node)).await?.in_view(view, node.document))
    }
}
