//! Choosing in a list that the page draws itself. What is chosen already stays chosen.

use super::evidence::{Pick, option_named};
use super::list::List;
use super::names::{is_same, quote_all};
use crate::act::widget::recognize::Widget;
use crate::act::widget::verdict::{Outcome, Verdict};
use crate::script::{ListOption, Pattern};
use crate::{ActionResult, Error, Result, Tab, View, quote};

impl Tab {
    pub(in crate::act::widget) async fn choose_scripted(&self, widget: &Widget, value: &str) -> Result<Outcome> {
        let found = &widget.found;
        let parts: Vec<_> = value.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
        if parts.is_empty() {
            let takes = "an option; to remove one, `click` it or its tag's button".into();
            return Err(Error::NotTaken { target: found.described.clone(), given: quote(value), takes });
        }
        let mut list = List::read(self, widget).await?;
        let is_shown = |wanted: &&str| list.state.shown.iter().any(|phrase| is_same(phrase, wanted));
        if !list.state.open && (is_shown(&value) || parts.iter().all(is_shown)) {
            return Ok(Outcome::already(&format!("set to {}", quote(value)), found));
        }
        let picks = match list.plan(value).await {
            Ok(picks) => picks,
            Err(refusal) => return Err(list.put_back(refusal).await),
        };

        let judged = match list.choose_all(&picks, value).await {
            Ok(judged) => judged,
            // The choice has led to a dialog or another page, or the widget has made way for its result.
            Err(Error::Gone | Error::Navigated | Error::DialogOpen(_) | Error::TabClosed)
                if !list.pressed.is_empty() =>
            {
                Judged::Unreadable
            }
            Err(refusal) => return Err(list.put_back(refusal).await),
        };
        let names = quote_all(picks.iter().map(Pick::name));
        let mut result = ActionResult::on(&format!("selected {names} in"), found);
        if list.pressed.is_empty() {
            result = Outcome::already(&format!("set to {names}"), found).result;
        }
        if let Some(mark) = list.first_input {
            result = self.finish(mark, result, None).await?;
        }
        let verdict = match judged {
            Judged::Certain(verdict) => verdict,
            Judged::Unreadable => judge_by_view(&picks, result.view.as_deref()),
            Judged::NoTrace => list.judge_without_trace(result.view.as_deref()),
        };
        Ok(Outcome { result, verdict })
    }
}

/// What the widget itself says of a choice.
enum Judged {
    Certain(Verdict),
    /// It has gone, or cannot be reached.
    Unreadable,
    /// It looks as it did, and shows no option at all.
    NoTrace,
}

fn judge_by_view(picks: &[Pick], view: Option<&View>) -> Verdict {
    match view {
        Some(view) if picks.iter().all(|pick| view.shows(&pick.name())) => Verdict::Confirmed,
        _ => Verdict::unreadable(),
    }
}

impl List<'_> {
    async fn choose_all(&mut self, picks: &[Pick], value: &str) -> Result<Judged> {
        for pick in picks {
            self.choose(pick).await?;
        }
        if self.state.open && self.state.has_buttons && !picks.iter().all(|pick| self.shows_outside_list(pick)) {
            let reason = "the list stays open, since one of its buttons may have to confirm the choice";
            return Ok(Judged::Certain(Verdict::NotConfirmed(reason.into())));
        }
        self.commit().await?;

        let missing = match self.missing(picks).await {
            Err(Error::Covered { .. } | Error::Disabled(_) | Error::Hidden(_)) => return Ok(Judged::Unreadable),
            missing => missing?,
        };
        let Some(first_missing) = missing.first() else { return Ok(Judged::Certain(Verdict::Confirmed)) };
        if first_missing.option.is_none() {
            return Err(self.no_such_option(&first_missing.wanted).await);
        }
        // Each choice has replaced the one before it.
        if missing.len() == picks.len() - 1 && picks.last().is_some_and(|last| self.shows(last)) {
            return Err(self.takes_one(value));
        }
        Ok(self.judge_miss())
    }

    async fn choose(&mut self, pick: &Pick) -> Result<()> {
        if self.state.surely_holds(pick, &self.known) {
            return Ok(());
        }
        if pick.option.is_none() {
            self.pressed.push(pick.clone());
            return self.enter_tag(&pick.wanted).await;
        }
        let Some(option) = self.reveal(pick).await? else { return Err(self.no_such_option(&pick.wanted).await) };
        let was_in_input = !self.start.open && pick.is_named_by(&self.start.text) && self.typed.is_none();
        if self.state.surely_holds(pick, &self.known) || (was_in_input && option.selected) {
            return Ok(());
        }
        let known_before = self.known.len();
        self.pressed.push(pick.clone());
        self.press(&option, option.node).await?;
        if self.shows(pick) {
            return Ok(());
        }
        if option.selected || was_in_input || self.state.removed.iter().any(|phrase| pick.is_named_by(phrase)) {
            return self.undo_removal(pick).await;
        }
        // More options have come beside the old ones, so it was a branch.
        let stays_unmarked = self.state.option_for(pick).is_some_and(|now| !now.checked);
        if let Some(child) = self.known.get(known_before).filter(|_| stays_unmarked && self.typed.is_none()) {
            let takes = format!("a path such as {}", quote(&format!("{} / {}", pick.name(), child.label())));
            return Err(Error::NotTaken {
                target: self.widget.found.described.clone(),
                given: quote(&pick.wanted),
                takes,
            });
        }
        Ok(())
    }

    /// An option that seemed only highlighted may have been chosen, so that our press has removed it.
    async fn undo_removal(&mut self, pick: &Pick) -> Result<()> {
        if let Some(option) = self.reveal(pick).await?
            && !option.selected
            && !option.checked
        {
            self.selected_means_chosen = true;
            self.press(&option, option.node).await?;
        }
        Ok(())
    }

    /// Leaves the widget closed, with no search in it.
    async fn commit(&mut self) -> Result<()> {
        let was_left_open = self.state.open;
        let has_tags = self.state.may_take_tags && self.state.shown != self.start.shown;
        if has_tags {
            self.undo_search().await?;
        }
        self.close().await?;
        // Our own search text is no sign of a choice, unless the field keeps it when it is left.
        if was_left_open && self.is_searching_for(&self.state.text) {
            self.blur().await?;
        }
        Ok(())
    }

    fn shows(&self, pick: &Pick) -> bool {
        let is_only_search = self.is_searching_for(&self.state.text) && (self.state.open || pick.option.is_none());
        let text = if is_only_search { "" } else { &self.state.text };
        self.state.shows_pressed(pick, text, &self.start, &self.known)
    }

    fn shows_outside_list(&self, pick: &Pick) -> bool {
        let mut closed = self.state.clone();
        closed.options.clear();
        closed.shows_pressed(pick, "", &self.start, &self.known)
    }

    /// The picks that the closed widget does not show, and that its list does not mark when it is opened again.
    async fn missing<'p>(&mut self, picks: &'p [Pick]) -> Result<Vec<&'p Pick>> {
        let unseen: Vec<_> = picks.iter().filter(|pick| !self.shows(pick)).collect();
        let is_field = self.widget.found.described.role.is_field();
        if self.state.inline || !(is_field || self.has_seen_marks) {
            return Ok(unseen);
        }
        let has_changed = self.state.held() != self.start.held();
        let may_be_highlight = self.shows_an_option() || (is_field && !has_changed);
        let trusts_selected = self.selected_means_chosen || !may_be_highlight;
        let mut missing = Vec::new();
        for pick in unseen {
            let option = self.reveal(pick).await?;
            let is_selected = option.is_some_and(|option| option.selected);
            let is_marked = self.state.surely_holds(pick, &self.known) || (is_selected && trusts_selected);
            if !is_marked {
                missing.push(pick);
            }
        }
        if self.state.open {
            self.undo_search().await?;
            self.close().await?;
        }
        Ok(missing)
    }

    fn shows_an_option(&self) -> bool {
        let held = self.state.held();
        held.iter()
            .flat_map(|phrase| phrase.split(',').chain([&**phrase]))
            .any(|it| option_named(&self.known, it).is_some())
    }

    fn judge_miss(&self) -> Judged {
        let held = self.state.held();
        let is_readable = if self.state.inline { !self.state.unreadable } else { self.shows_an_option() };
        match (is_readable, held == self.start.held()) {
            (true, true) => Judged::Certain(Verdict::Unchanged(quote_all(held))),
            (true, false) => Judged::Certain(Verdict::NowHolds(quote_all(held))),
            (false, true) => Judged::NoTrace,
            (false, false) => Judged::Certain(Verdict::NotConfirmed(format!("it shows {}", quote_all(held)))),
        }
    }

    /// A field shows its value, unless it is a search that acts on the rest of the page. A button need not.
    fn judge_without_trace(&self, view: Option<&View>) -> Verdict {
        let Widget { view: before, found, .. } = self.widget;
        let has_other_effect = view.is_none_or(|view| {
            view.url != before.url || view.since(before, Some(found.node)).added().any(|line| !line.is_message())
        });
        if found.described.role.is_field() && !has_other_effect {
            return Verdict::Unchanged(quote_all(self.state.held()));
        }
        Verdict::NotConfirmed("it does not show what is chosen".into())
    }

    /// Leaves the widget as it was found, and adds to the refusal whatever could not be undone.
    async fn put_back(&mut self, refusal: Error) -> Error {
        let was_clicked_in_vain = self.first_input.is_some() && self.known.is_empty() && self.typed.is_none();
        let is_readable = self.restore().await.is_ok();
        let done = if is_readable && self.state.held() != self.start.held() && !was_clicked_in_vain {
            format!("it now holds {}", quote_all(self.state.held()))
        } else if was_clicked_in_vain && self.widget.field.pattern == Pattern::None {
            // It is no drop-down, so the click may have had any effect.
            "it was clicked".into()
        } else {
            return refusal;
        };
        Error::After { done, cause: refusal.into() }
    }

    async fn restore(&mut self) -> Result<()> {
        let has_searched = self.typed.is_some();
        self.undo_search().await?;
        // A search may drop the choice of a combobox, and a choice replaces it.
        let old = self.start.held();
        if let [old] = &old[..]
            && let Some(option) = option_named(&self.known, old).cloned()
        {
            let pick = Pick { wanted: old.clone(), option: Some(option.clone()), branch: None };
            let lost_its_mark = |now: &ListOption| has_searched && option.selected && !now.selected;
            let is_replaced = !self.pressed.is_empty() && !self.shows(&pick);
            if (is_replaced || self.state.option_for(&pick).is_some_and(lost_its_mark))
                && let Some(option) = self.reveal(&pick).await?
            {
                self.press(&option, option.node).await?;
            }
        }
        // In most multiple choices a second press takes an option back.
        for pick in std::mem::take(&mut self.pressed) {
            if self.state.held() != old
                && self.shows(&pick)
                && let Some(option) = self.reveal(&pick).await?
            {
                self.press(&option, option.node).await?;
            }
        }
        self.undo_search().await?;
        self.close().await
    }
}
