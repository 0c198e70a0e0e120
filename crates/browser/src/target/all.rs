//! From a target to all the visible elements that it matches, of which there may be none.

use std::ops::Range;

use futures_util::future::try_join_all;

use super::matching::{self, Match, NameMatch, TargetKind};
use super::parse::{Form, Named, Target, looks_like_selector};
use super::stable::{By, StableTarget};
use crate::script::{self, NodeId, Role, SelectorSyntax};
use crate::{Error, Result, Tab, View};

/// The elements of the roles that are neither controls nor regions. An empty live region shows no message.
const ROLE_SELECTORS: [(&str, &str); 6] = [
    ("alert", "[role=alert]:not(:empty)"),
    ("status", ":is([role=status], output):not(:empty)"),
    ("heading", "h1, h2, h3, h4, h5, h6, [role=heading]"),
    ("listitem", "li, [role=listitem]"),
    ("row", "tr, [role=row]"),
    ("cell", "td, [role=cell], [role=gridcell]"),
];

/// One thing that a target matches.
pub(crate) enum Shown {
    Element(NodeId),
    /// Text, a record or a region, as lines of the view.
    Lines(Range<usize>),
}

/// All that a target matches, and how a recording names it.
pub(crate) struct Matches {
    pub shown: Vec<Shown>,
    pub target: StableTarget,
}

impl Matches {
    fn in_view(view: &View, target: &Target, matches: &[Match<'_>]) -> Self {
        let mut stable = StableTarget::from(target);
        if let [Match::Control(_, control)] = matches {
            stable.locator = StableTarget::of_control(view, control).locator;
        } else if let Some(line) = matches.first().and_then(|first| view.lines.get(first.line())) {
            stable = stable.in_frame_of(view, line.node);
        }
        let shown = matches.iter().map(|found| match *found {
            Match::Control(_, control) => Shown::Element(control.node),
            Match::Group(group) if group.is_section() => Shown::Lines(group.lines.start..group.lines.start + 1),
            Match::Group(group) => Shown::Lines(group.lines.clone()),
            Match::Text(at) if target.has_role() => Shown::Lines(view.record_around(at).unwrap_or(at..at + 1)),
            Match::Text(at) => Shown::Lines(at..at + 1),
        });
        Self { shown: shown.collect(), target: stable }
    }

    fn found_by(mut self, by: By) -> Self {
        self.target.locator.by = by;
        self
    }
}

/// An action takes words beside a field for its label. A check must not, if they are the name of another control.
fn all_named<'a>(view: &'a View, named: &Named, kind: TargetKind) -> Option<(NameMatch, Vec<Match<'a>>)> {
    let has_name = |found: &(NameMatch, Vec<Match<'_>>)| matches!(found.1[0], Match::Control(_, it) if matching::fit(&it.name, &named.name).is_some());
    let of_kind = matching::all_best(view, named, kind)?;
    if kind == TargetKind::Part || has_name(&of_kind) {
        return Some(of_kind);
    }
    matching::all_best(view, named, TargetKind::Pointer).filter(has_name).or(Some(of_kind))
}

impl Tab {
    /// What the target matches in `view`, which must be fresh.
    pub(crate) async fn locate_all(&self, view: &View, target: &Target, kind: TargetKind) -> Result<Matches> {
        let by_name = |named| all_named(view, named, kind).map(|(_, found)| found).unwrap_or_default();
        match &target.form {
            Form::Css(selector) => self.all_by_selector(view, target, SelectorSyntax::Css, selector).await,
            Form::XPath(path) => self.all_by_selector(view, target, SelectorSyntax::XPath, path).await,
            Form::Named(named) => Ok(Matches::in_view(view, target, &by_name(named))),
            Form::NamedOrText(named) => match by_name(named) {
                found if found.is_empty() => self.all_by_words(view, target, &target.typed, kind).await,
                found => Ok(Matches::in_view(view, target, &found)),
            },
            Form::TextOrSelector(text) => self.all_by_words(view, target, text, kind).await,
            Form::Ref(_) | Form::Point(_) => match self.locate(view, target, kind).await {
                Ok(found) => Ok(Matches { shown: vec![Shown::Element(found.node)], target: found.stable_target }),
                Err(Error::Stale { target, .. }) => {
                    Ok(Matches { shown: Vec::new(), target: StableTarget::named(Some(target.role), &target.name) })
                }
                Err(error) => Err(error),
            },
        }
    }

    /// Bare words may be a role, a selector or a name. In small letters they are a tag before they are a part of a name.
    async fn all_by_words(&self, view: &View, target: &Target, text: &str, kind: TargetKind) -> Result<Matches> {
        let by_role = By::NamePart(Role::from(text.to_owned()), String::new());
        if let Some((_, selector)) = ROLE_SELECTORS.iter().find(|(role, _)| *role == text) {
            return Ok(self.all_by_selector(view, target, SelectorSyntax::Css, selector).await?.found_by(by_role));
        }
        let of_role = matching::with_role(view, text);
        if !of_role.is_empty() {
            return Ok(Matches::in_view(view, target, &of_role).found_by(by_role));
        }
        let (fit, named) = all_named(view, &Named { name: text.into(), ..Named::default() }, kind).unzip();
        let named = named.unwrap_or_default();
        if fit != Some(NameMatch::Whole) && (looks_like_selector(text) || !text.contains(char::is_uppercase)) {
            match self.all_by_selector(view, target, SelectorSyntax::Css, text).await {
                Ok(found) if !found.shown.is_empty() => return Ok(found.found_by(By::Css(text.into()))),
                // A mistyped selector must not pass for one that matches nothing.
                Err(error) if named.is_empty() && looks_like_selector(text) => return Err(error),
                Ok(_) | Err(Error::BadSelector(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Matches::in_view(view, target, &named))
    }

    async fn all_by_selector(
        &self,
        view: &View,
        target: &Target,
        syntax: SelectorSyntax,
        selector: &str,
    ) -> Result<Matches> {
        let worlds = self.worlds();
        let query = |world| self.call_script(world, script::query_selector(syntax, selector, u32::MAX));
        let results = try_join_all(worlds.iter().map(|world| query(&**world))).await?;
        if results.iter().any(|result| result.invalid) {
            return Err(Error::BadSelector(target.to_string()));
        }
        let mut nodes = Vec::new();
        for (world, result) in worlds.iter().zip(results) {
            nodes.extend(result.shown.into_iter().map(|number| NodeId { document: world.document, number }));
        }
        let mut stable = StableTarget::from(target);
        if let Some(&first) = nodes.first() {
            stable = stable.in_frame_of(view, first);
        }
        Ok(Matches { shown: nodes.into_iter().map(Shown::Element).collect(), target: stable })
    }
}
