//! Choosing a value: in a native list or picker, or in a drop-down or autocomplete that the page draws itself.

use std::collections::HashSet;
use std::sync::Arc;

use super::field::Entry;
use super::result::ActionResult;
use crate::script::{self, FieldKind, NativeList, NativeOption, NodeId, Role};
use crate::target::{Fit, Found, Want, fit};
use crate::view::{Control, Described};
use crate::{Error, Result, Tab, Target, View, clip, quote};

const MAX_LISTED: usize = 30;
/// How many screens of a list that draws only what is in view are searched.
const MAX_SCREENS: usize = 40;

/// The place of the one name that fits best. Several whole matches are as good as each other; partial ones are not.
fn pick<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> Option<(Fit, usize)> {
    let names: Vec<_> = names.collect();
    let fitting = |how| (0..names.len()).filter(|&at| fit(names[at], wanted) == Some(how)).collect::<Vec<_>>();
    let exact = names.iter().position(|name| *name == wanted).or_else(|| fitting(Fit::Whole).first().copied());
    match (exact, &*fitting(Fit::Partial)) {
        (Some(at), _) => Some((Fit::Whole, at)),
        (None, &[at]) => Some((Fit::Partial, at)),
        _ => None,
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> String {
    let mut names: Vec<_> = names.collect();
    if names.len() > MAX_LISTED {
        let start: String = wanted.to_lowercase().chars().take(2).collect();
        names.sort_by_key(|name| !name.to_lowercase().starts_with(&start));
    }
    let shown: Vec<_> = names.iter().take(MAX_LISTED).map(|name| quote(&clip(name, 60))).collect();
    match names.len() {
        0 => "none".into(),
        count if count > MAX_LISTED => format!("{} and {} more", shown.join(", "), count - MAX_LISTED),
        _ => shown.join(", "),
    }
}

impl NativeList {
    fn usable(&self) -> impl Iterator<Item = (usize, &NativeOption)> {
        self.options.iter().enumerate().filter(|(_, option)| !option.disabled)
    }

    fn offered(&self, wanted: &str) -> String {
        listed(self.usable().map(|(_, option)| &*option.label), wanted)
    }

    fn index_of(&self, wanted: &str) -> Option<usize> {
        let by_label = pick(self.options.iter().map(|option| &*option.label), wanted);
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
        let (mut chosen, pieces): (Vec<_>, Vec<_>) = (Vec::new(), wanted.split(',').collect());
        let mut rest = if wanted.trim().is_empty() { &[][..] } else { &pieces[..] };
        while !rest.is_empty() {
            let (taken, at) =
                (1..=rest.len().min(8)).rev().find_map(|n| Some((n, self.index_of(rest[..n].join(",").trim())?)))?;
            chosen.push(at);
            rest = &rest[taken..];
        }
        Some(chosen)
    }
}

/// Something that can be clicked to choose it.
struct Offer {
    name: String,
    found: Found,
}

/// The options that `view` shows for a field: those with an option's role or, failing that, whatever has appeared.
fn offers(view: &View, entry: &Entry) -> Vec<Offer> {
    let Entry { view: before, found, .. } = entry;
    let group = view.groups.iter().find(|group| group.node == found.node && !group.is_list());
    let known: HashSet<_> = before.controls().map(|control| control.reference).collect();
    let was_open = before.control_of(found.node).is_some_and(|(_, control)| control.is("expanded") || control.focused);
    // A suggestion that was there already keeps its ref when the list is drawn anew.
    let nodes: HashSet<_> = before.controls().map(|control| control.node).collect();
    let is_listed = |control: &Control| {
        control.role == Role::Option || (control.role == Role::Clickable && !nodes.contains(&control.node))
    };
    // What else is on the page may get a new ref meanwhile, and is no option for that.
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
    let offer = |name: String, node, described| Offer {
        name,
        found: Found { node, described, stable_target: String::new(), point: None },
    };
    let controls: Vec<_> = controls.map(|control| offer(control.name.clone(), control.node, control.into())).collect();
    if !controls.is_empty() {
        return controls;
    }
    let change = view.since(before, None);
    let lines = change.added().filter(|line| line.controls().next().is_none());
    lines
        .map(|line| offer(line.plain(), line.node, Described { role: Role::Text, name: line.plain(), reference: None }))
        .collect()
}

impl Tab {
    /// Chooses an option of any drop-down or autocomplete, or sets a slider, and reads the result back.
    pub async fn select(&self, target: &Target, value: &str) -> Result<ActionResult> {
        self.choose(&self.entry(target, Want::Choice).await?, value).await
    }

    pub(super) async fn choose(&self, entry: &Entry, value: &str) -> Result<ActionResult> {
        match entry.field.kind {
            FieldKind::Select => self.choose_native(entry, value).await,
            FieldKind::Picker => self.set_picker(entry, value).await,
            FieldKind::Slider => self.slide(entry, value).await,
            _ => self.choose_scripted(entry, value).await,
        }
    }

    pub(super) async fn native_options(&self, node: NodeId) -> Result<String> {
        Ok(self.ask_of(script::list_options(node)).await?.offered(""))
    }

    async fn choose_native(&self, Entry { found, node, .. }: &Entry, value: &str) -> Result<ActionResult> {
        let list: NativeList = self.ask_of(script::list_options(*node)).await?;
        let target = found.described.clone();
        let Some(chosen) = list.indexes_of(value) else {
            return Err(Error::NoSuchOption { target, wanted: quote(value), offered: list.offered(value) });
        };
        let mark = self.arm().await;
        super::result::delivered(self.ask_of(script::select_options(*node, &chosen)).await)?;
        let labels: HashSet<_> = chosen.iter().map(|&at| &*list.options[at].label).collect();
        let verb = format!("selected {} in", listed(chosen.iter().map(|&at| &*list.options[at].label), ""));
        let done = self.finish(mark, ActionResult::on(&verb, found), None).await?;
        let node = done.view.as_ref().filter(|_| *node == found.node).map_or(*node, |view| found.node_in(view));
        if let Ok(after) = self.ask_of(script::list_options(node)).await {
            let held = || after.options.iter().filter(|option| option.selected).map(|option| &*option.label);
            if held().collect::<HashSet<_>>() != labels {
                return Err(Error::NotKept { target, held: format!("the page set it to {}", listed(held(), "")) });
            }
        }
        Ok(done)
    }

    async fn set_picker(&self, Entry { found, node, field, .. }: &Entry, given: &str) -> Result<ActionResult> {
        let target = found.described.clone();
        let value = super::dates::standard(given, &field.format);
        let mark = self.arm().await;
        let set = self.ask_of(script::set_picker(*node, &value)).await;
        if let Ok(Err(takes)) = set {
            return Err(Error::NotTaken { target, given: quote(given), takes });
        }
        let wanted = set.clone().ok().and_then(Result::ok);
        super::result::delivered(set)?;
        let done = self.finish(mark, ActionResult::on("set", found), None).await?;
        match (wanted, self.ask_of(script::field_value(*node)).await) {
            (Some(wanted), Ok(held)) if held != wanted => {
                Err(Error::NotKept { target, held: format!("it holds {}", quote(&held)) })
            }
            _ => Ok(done),
        }
    }

    /// Opens the list and, if the option is not in it, searches by typing and then by scrolling.
    async fn choose_scripted(&self, entry: &Entry, value: &str) -> Result<ActionResult> {
        let Entry { found, node, .. } = entry;
        let best = |offers: &[Offer]| pick(offers.iter().map(|offer| &*offer.name), value);
        let mut view = entry.view.clone();
        let closed = offers(&view, entry).is_empty();
        if closed {
            view = self.read_after(self.click_found(&view, found).await?).await?;
        }
        let mut seen = offers(&view, entry);
        let mut names: Vec<_> = seen.iter().map(|offer| offer.name.clone()).collect();
        let world = self.world_of(*node)?;
        let search = self.ask(&world, script::focused_text_field()).await?.map(|number| NodeId { number, ..*node });
        let mut typed_over = None;
        if let Some(search) = search.filter(|_| !matches!(best(&seen), Some((Fit::Whole, _)))) {
            typed_over = Some((search, self.ask_of(script::field_value(search)).await?));
            view = self.retype(search, value).await?;
            seen = offers(&view, entry);
        }
        for screen in 0..MAX_SCREENS {
            let fresh: Vec<_> =
                seen.iter().map(|offer| offer.name.clone()).filter(|name| !names.contains(name)).collect();
            names.extend(fresh);
            // The first or last may be a part of the list's frame.
            let Some(inner) = seen.get(seen.len() / 2).filter(|_| best(&seen).is_none()) else { break };
            let mark = self.arm().await;
            if !self.ask_of(script::scroll_list(inner.found.node, screen == 0)).await? {
                break;
            }
            view = self.read_after(mark).await?;
            seen = offers(&view, entry);
        }
        let Some((how, at)) = best(&seen) else {
            self.back_out(typed_over, !seen.is_empty()).await?;
            let offered = listed(names.iter().map(String::as_str), value);
            let miss = Error::NoSuchOption { target: found.described.clone(), wanted: quote(value), offered };
            let value_in = |view: &View| view.control_of(found.node_in(view)).map(|(_, field)| field.value.clone());
            // Some lists choose whatever the letters typed so far begin.
            if let Some((was, held)) = value_in(&entry.view).zip(value_in(&*self.view().await?))
                && was != held
                && !held.is_empty()
            {
                return Err(Error::After {
                    done: format!("the search left it holding {}", quote(&held)),
                    cause: miss.into(),
                });
            }
            // What is no field may have done anything at that click.
            let unsure = closed && entry.field.kind == FieldKind::None;
            return Err(if unsure { Error::After { done: "it was clicked".into(), cause: miss.into() } } else { miss });
        };
        let Offer { mut name, found: mut option } = seen.swap_remove(at);
        if how == Fit::Partial && option.described.role == Role::Clickable {
            (name, option) = (value.into(), self.narrowed(option, value).await?);
        }
        let mark = self.click_found(&view, &option).await?;
        let done = self.finish(mark, ActionResult::on(&format!("selected {} in", quote(&name)), found), None).await?;
        match done.view.as_ref().and_then(|after| refusal(entry, after, &name, option.node)) {
            Some(held) => Err(Error::NotKept { target: found.described.clone(), held }),
            None => Ok(done),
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
    async fn back_out(&self, typed_over: Option<(NodeId, String)>, mut open: bool) -> Result<()> {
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
fn refusal(Entry { found, .. }: &Entry, after: &View, name: &str, option: NodeId) -> Option<String> {
    let (at, field) = after.control_of(found.node_in(after))?;
    if !field.is_field() {
        // A button need not show the choice, but if its words have changed they must name it.
        let other =
            field.name != found.described.name && fit(&field.name, name).is_none() && fit(name, &field.name).is_none();
        return other.then(|| format!("it reads {}", quote(&field.name)));
    }
    let marked = after.control_of(option).is_some_and(|(_, option)| option.is("selected") || option.is("checked"));
    // Tag inputs show the choice beside the field, and some fields show only a part of the option.
    let nearby = after.lines[at.saturating_sub(3)..]
        .iter()
        .take(7)
        .filter(|line| line.controls().all(|c| c.role != Role::Option));
    let shown = nearby.into_iter().any(|line| fit(&line.plain(), name).is_some());
    let abridged = !field.value.is_empty() && fit(name, &field.value).is_some();
    (!marked && !shown && !abridged).then(|| format!("it holds {}", quote(&field.value)))
}
