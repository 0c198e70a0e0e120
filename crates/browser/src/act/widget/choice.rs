//! Choosing a value: in a native list or picker, or in a drop-down or autocomplete that the page draws itself.

use std::collections::HashSet;
use std::sync::Arc;

use super::recognize::Widget;
use super::verdict::Outcome;
use crate::act::result::ActionResult;
use crate::script::{self, NativeList, NativeOption, NodeId, Pattern, Role};
use crate::target::{Fit, Found, fit};
use crate::view::{Control, Described};
use crate::{Error, Result, Tab, View, clip, quote};

const MAX_NAMES_SHOWN: usize = 30;
/// How many screens of a virtual list are searched.
const MAX_SCREENS: usize = 40;
/// How many comma-separated parts one option's label may have.
const MAX_LABEL_PARTS: usize = 8;
/// How many lines before and after a field may show what was chosen in it.
const NEARBY_LINES: usize = 3;

/// The index of the one name that fits best. Several whole matches are as good as each other; partial ones are not.
fn best_match<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> Option<(Fit, usize)> {
    let names: Vec<_> = names.collect();
    let fitting = |how| (0..names.len()).filter(|&at| fit(names[at], wanted) == Some(how)).collect::<Vec<_>>();
    let exact = names.iter().position(|name| *name == wanted).or_else(|| fitting(Fit::Whole).first().copied());
    match (exact, &*fitting(Fit::Partial)) {
        (Some(at), _) => Some((Fit::Whole, at)),
        (None, &[at]) => Some((Fit::Partial, at)),
        _ => None,
    }
}

/// Option names for a message. If there are too many, those that start like `wanted` come first.
fn format_names<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> String {
    let mut names: Vec<_> = names.collect();
    if names.len() > MAX_NAMES_SHOWN {
        let start: String = wanted.to_lowercase().chars().take(2).collect();
        names.sort_by_key(|name| !name.to_lowercase().starts_with(&start));
    }
    let shown: Vec<_> = names.iter().take(MAX_NAMES_SHOWN).map(|name| quote(&clip(name, 60))).collect();
    match names.len() {
        0 => "none".into(),
        count if count > MAX_NAMES_SHOWN => format!("{} and {} more", shown.join(", "), count - MAX_NAMES_SHOWN),
        _ => shown.join(", "),
    }
}

impl NativeList {
    fn usable(&self) -> impl Iterator<Item = (usize, &NativeOption)> {
        self.options.iter().enumerate().filter(|(_, option)| !option.disabled)
    }

    fn offered(&self, wanted: &str) -> String {
        format_names(self.usable().map(|(_, option)| &*option.label), wanted)
    }

    fn index_of(&self, wanted: &str) -> Option<usize> {
        let by_label = best_match(self.options.iter().map(|option| &*option.label), wanted);
        let by_value = || self.options.iter().position(|option| option.value == wanted);
        let whole = by_label.filter(|(fit, _)| *fit == Fit::Whole).map(|(_, at)| at);
        whole.or_else(by_value).or(by_label.map(|(_, at)| at)).filter(|&at| !self.options[at].disabled)
    }

    /// A list that takes several values takes them with commas between.
    fn indexes_of(&self, wanted: &str) -> Option<Vec<usize>> {
        if !self.multiple {
            return Some(vec![self.index_of(wanted)?]);
        }
        // A label may hold commas itself, so the longest stretch that names an option is taken first.
        let pieces: Vec<_> = wanted.split(',').collect();
        let mut chosen = Vec::new();
        let mut rest = if wanted.trim().is_empty() { &[][..] } else { &pieces[..] };
        while !rest.is_empty() {
            let (taken, at) = (1..=rest.len().min(MAX_LABEL_PARTS))
                .rev()
                .find_map(|n| Some((n, self.index_of(rest[..n].join(",").trim())?)))?;
            chosen.push(at);
            rest = &rest[taken..];
        }
        Some(chosen)
    }
}

/// Something that can be clicked to choose it.
struct Candidate {
    name: String,
    found: Found,
}

/// The options that `view` shows for a field: those with an option's role or, failing that, whatever has appeared.
fn candidates(view: &View, widget: &Widget) -> Vec<Candidate> {
    let Widget { view: before, found, .. } = widget;
    let group = view.groups.iter().find(|group| group.node == found.node && !group.is_list());
    let known: HashSet<_> = before.controls().map(|control| control.reference).collect();
    let was_open = before.control_of(found.node).is_some_and(|(_, control)| control.is("expanded") || control.focused);
    // A suggestion that was there already keeps its ref when the list is redrawn.
    let nodes: HashSet<_> = before.controls().map(|control| control.node).collect();
    let is_listed = |control: &Control| {
        control.role == Role::Option || (control.role == Role::Clickable && !nodes.contains(&control.node))
    };
    // A control that has only been given a new ref is not a new option.
    let named: HashSet<_> = before.controls().map(|control| (control.node, &control.name)).collect();
    let is_new =
        |control: &Control| !known.contains(&control.reference) && !named.contains(&(control.node, &control.name));
    let eligible: Vec<_> = view
        .controls_with_lines()
        .filter(|(at, control)| match group {
            Some(group) => group.lines.contains(at),
            None => is_new(control) || (was_open && is_listed(control)),
        })
        .map(|(_, control)| control)
        .filter(|control| !control.is_field() && !control.is("disabled") && control.node != found.node)
        .collect();
    let has_roles = eligible.iter().any(|control| control.role == Role::Option || control.role.is_menu_item());
    let controls = eligible
        .into_iter()
        .filter(|control| !has_roles || control.role == Role::Option || control.role.is_menu_item());
    let candidate = |name: String, node, described| Candidate {
        name,
        found: Found { node, described, stable_target: String::new(), point: None },
    };
    let controls: Vec<_> =
        controls.map(|control| candidate(control.name.clone(), control.node, control.into())).collect();
    if !controls.is_empty() {
        return controls;
    }
    let change = view.since(before, None);
    let lines = change.added().filter(|line| line.controls().next().is_none());
    lines
        .map(|line| {
            candidate(line.plain(), line.node, Described { role: Role::Text, name: line.plain(), reference: None })
        })
        .collect()
}

impl Tab {
    pub(in crate::act) async fn native_options(&self, node: NodeId) -> Result<String> {
        Ok(self.ask_of(script::list_options(node)).await?.offered(""))
    }

    pub(super) async fn choose_native(&self, Widget { found, node, .. }: &Widget, value: &str) -> Result<Outcome> {
        let list: NativeList = self.ask_of(script::list_options(*node)).await?;
        let target = found.described.clone();
        let Some(chosen) = list.indexes_of(value) else {
            return Err(Error::NoSuchOption { target, wanted: quote(value), offered: list.offered(value) });
        };
        let mark = self.arm().await;
        crate::act::result::delivered(self.ask_of(script::select_options(*node, &chosen)).await)?;
        let labels: HashSet<_> = chosen.iter().map(|&at| &*list.options[at].label).collect();
        let verb = format!("selected {} in", format_names(chosen.iter().map(|&at| &*list.options[at].label), ""));
        let result = self.finish(mark, ActionResult::on(&verb, found), None).await?;
        let node = match &result.view {
            Some(view) if *node == found.node => found.node_in(view),
            _ => *node,
        };
        if let Ok(after) = self.ask_of(script::list_options(node)).await {
            let held = || after.options.iter().filter(|option| option.selected).map(|option| &*option.label);
            if held().collect::<HashSet<_>>() != labels {
                return Err(Error::NotKept {
                    target,
                    held: format!("the page set it to {}", format_names(held(), "")),
                });
            }
        }
        Ok(Outcome::confirmed(result))
    }

    /// Opens the list and, if the option is not in it, searches by typing and then by scrolling.
    pub(super) async fn choose_scripted(&self, widget: &Widget, value: &str) -> Result<Outcome> {
        let Widget { found, node, .. } = widget;
        let best = |candidates: &[Candidate]| best_match(candidates.iter().map(|option| &*option.name), value);
        let mut view = widget.view.clone();
        let closed = candidates(&view, widget).is_empty();
        if closed {
            view = self.read_after(self.click_found(&view, found).await?).await?;
        }
        let mut seen = candidates(&view, widget);
        let mut names: Vec<_> = seen.iter().map(|option| option.name.clone()).collect();
        let world = self.world_of(*node)?;
        let search = self.ask(&world, script::focused_text_field()).await?.map(|number| NodeId { number, ..*node });
        let mut typed_over = None;
        let has_exact_match = matches!(best(&seen), Some((Fit::Whole, _)));
        if !has_exact_match && let Some(search) = search {
            typed_over = Some((search, self.ask_of(script::field_value(search)).await?));
            view = self.retype(search, value).await?;
            seen = candidates(&view, widget);
        }
        for screen in 0..MAX_SCREENS {
            let fresh: Vec<_> =
                seen.iter().map(|option| option.name.clone()).filter(|name| !names.contains(name)).collect();
            names.extend(fresh);
            // Scroll from the middle option: the first or last may be a fixed header or footer.
            let Some(inner) = seen.get(seen.len() / 2) else { break };
            if best(&seen).is_some() {
                break;
            }
            let mark = self.arm().await;
            if !self.ask_of(script::scroll_list(inner.found.node, screen == 0)).await? {
                break;
            }
            view = self.read_after(mark).await?;
            seen = candidates(&view, widget);
        }
        let Some((how, at)) = best(&seen) else {
            self.restore_field(typed_over, !seen.is_empty()).await?;
            let offered = format_names(names.iter().map(String::as_str), value);
            let miss = Error::NoSuchOption { target: found.described.clone(), wanted: quote(value), offered };
            let value_in = |view: &View| view.control_of(found.node_in(view)).map(|(_, field)| field.value.clone());
            // Some lists choose the first option that starts with what was typed.
            if let Some((was, held)) = value_in(&widget.view).zip(value_in(&*self.view().await?))
                && was != held
                && !held.is_empty()
            {
                return Err(Error::After {
                    done: format!("the search left it holding {}", quote(&held)),
                    cause: miss.into(),
                });
            }
            // The target is not a field, so the click may have had any effect. Say that it happened.
            let unsure = closed && widget.field.pattern == Pattern::None;
            return Err(if unsure { Error::After { done: "it was clicked".into(), cause: miss.into() } } else { miss });
        };
        let Candidate { mut name, found: mut option } = seen.swap_remove(at);
        if how == Fit::Partial && option.described.role == Role::Clickable {
            name = value.into();
            option = self.narrowed(option, value).await?;
        }
        let mark = self.click_found(&view, &option).await?;
        let result = self.finish(mark, ActionResult::on(&format!("selected {} in", quote(&name)), found), None).await?;
        match result.view.as_ref().and_then(|after| value_if_not_chosen(widget, after, &name, option.node)) {
            Some(held) => Err(Error::NotKept { target: found.described.clone(), held }),
            None => Ok(Outcome::confirmed(result)),
        }
    }

    async fn retype(&self, node: NodeId, text: &str) -> Result<Arc<View>> {
        let mark = self.arm().await;
        self.ask_of(script::focus_field(node, true)).await?;
        if text.is_empty() {
            self.send_chord("Backspace").await?
        } else {
            self.insert(text).await?
        }
        self.read_after(mark).await
    }

    /// Leaves the field as it was found. Escape is sent only to an open list, since it would close a dialog otherwise.
    async fn restore_field(&self, typed_over: Option<(NodeId, String)>, mut open: bool) -> Result<()> {
        if let Some((search, text)) = typed_over {
            let view = self.retype(search, &text).await?;
            open = view
                .controls()
                .any(|control| control.role == Role::Option || (control.is_field() && control.is("expanded")));
        }
        if open { self.send_chord("Escape").await } else { Ok(()) }
    }
}

/// What a field holds instead of the chosen option, if the page shows no sign of having taken it.
fn value_if_not_chosen(Widget { found, .. }: &Widget, after: &View, name: &str, option: NodeId) -> Option<String> {
    let (at, field) = after.control_of(found.node_in(after))?;
    if !field.is_field() {
        // A button need not show the choice, but if its words have changed they must name it.
        let other =
            field.name != found.described.name && fit(&field.name, name).is_none() && fit(name, &field.name).is_none();
        return if other { Some(format!("it reads {}", quote(&field.name))) } else { None };
    }
    let marked = after.control_of(option).is_some_and(|(_, option)| option.is("selected") || option.is("checked"));
    // Tag inputs show the choice beside the field, and some fields show only a part of the option.
    let nearby = after.lines[at.saturating_sub(NEARBY_LINES)..]
        .iter()
        .take(2 * NEARBY_LINES + 1)
        .filter(|line| line.controls().all(|c| c.role != Role::Option));
    let shown = nearby.into_iter().any(|line| fit(&line.plain(), name).is_some());
    let abridged = !field.value.is_empty() && fit(name, &field.value).is_some();
    if marked || shown || abridged {
        return None;
    }
    Some(format!("it holds {}", quote(&field.value)))
}
