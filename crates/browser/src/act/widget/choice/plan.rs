//! Finding the options that a request names, before any of them is chosen.

use super::evidence::Pick;
use super::list::List;
use super::names::{Likeness, best_match, is_same, match_start, offered, path_levels};
use crate::script::{ListOption, Role};
use crate::{Error, Result, quote};

impl List<'_> {
    /// A pick for each comma-separated value, or an error if any of them cannot be chosen.
    pub async fn plan(&mut self, value: &str) -> Result<Vec<Pick>> {
        self.open().await?;
        let parts: Vec<_> = value.split(',').filter(|part| !part.trim().is_empty()).collect();
        let mut picks = Vec::new();
        let mut rest = &parts[..];
        while !rest.is_empty() {
            let Some((pick, count)) = self.find(rest).await? else {
                return Err(self.no_such_option(rest[0].trim()).await);
            };
            let is_disabled = pick.option.as_ref().is_some_and(|option| option.disabled);
            if is_disabled && !self.state.surely_holds(&pick, &self.known) {
                return Err(self.no_such_option(&pick.wanted).await);
            }
            picks.push(pick);
            rest = &rest[count..];
        }
        if picks.len() > 1 && self.state.single {
            return Err(self.takes_one(value));
        }
        Ok(picks)
    }

    pub fn takes_one(&self, value: &str) -> Error {
        Error::NotTaken { target: self.widget.found.described.clone(), given: quote(value), takes: "one option".into() }
    }

    /// The pick that the first of `parts` name, and how many of them that takes.
    async fn find(&mut self, parts: &[&str]) -> Result<Option<(Pick, usize)>> {
        let first = parts[0].trim();
        let tag = Pick { wanted: first.into(), ..Pick::default() };
        if let Some(found) = self.match_known(parts, Likeness::Line) {
            return Ok(Some(found));
        }
        // Many lists leave out what has been chosen.
        if self.state.shown.iter().any(|phrase| is_same(phrase, first)) {
            return Ok(Some((tag, 1)));
        }
        if let [top, .., _] = path_levels(first)[..]
            && best_match(&self.known, top, Likeness::Line).is_some()
        {
            return Ok(self.follow_path(first).await?.map(|pick| (pick, 1)));
        }

        // Only the first part is typed, since a comma ends a tag.
        if self.search(first).await? {
            if self.state.options.is_empty() && self.state.may_take_tags && !self.state.has_message {
                return Ok(Some(self.match_known(parts, Likeness::Value).unwrap_or((tag, 1))));
            }
            if parts.len() > 1 && !self.state.may_take_tags && self.match_known(parts, Likeness::Line).is_none() {
                self.search(parts.join(",").trim()).await?;
            }
            // The filter may compare something other than the labels.
            if self.state.options.is_empty() && !self.known.is_empty() {
                self.undo_search().await?;
            }
        }
        self.explore(|list| list.match_known(parts, Likeness::Line).is_some()).await?;
        Ok(self.match_known(parts, Likeness::Line).or_else(|| self.match_known(parts, Likeness::Partial)))
    }

    fn match_known(&self, parts: &[&str], at_least: Likeness) -> Option<(Pick, usize)> {
        let (at, count) = match_start(&self.known, parts, at_least)?;
        let wanted = parts[..count].join(",").trim().to_owned();
        Some((Pick { wanted, option: Some(self.known[at].clone()), branch: None }, count))
    }

    /// Opens each branch of a path, and gives the pick at its end.
    async fn follow_path(&mut self, path: &str) -> Result<Option<Pick>> {
        let mut pick = Pick::default();
        for level in path_levels(path) {
            if let Some(branch) = self.state.option_for(&pick).cloned()
                && !branch.expanded
            {
                self.press(&branch, branch.expander.unwrap_or(branch.node)).await?;
            }
            let Some(at) = best_match(&self.known, level, Likeness::Line) else { return Ok(None) };
            let branch = pick.option.as_ref().map(ListOption::label);
            pick = Pick { wanted: level.into(), option: Some(self.known[at].clone()), branch };
        }
        Ok(Some(pick))
    }

    /// Brings a pick's option into the list, wherever an earlier step has left that.
    pub async fn reveal(&mut self, pick: &Pick) -> Result<Option<ListOption>> {
        if pick.option.is_none() {
            return Ok(None);
        }
        if self.state.option_for(pick).is_none() {
            self.open().await?;
        }
        if self.state.option_for(pick).is_none() {
            self.search(pick.wanted.split(',').next().unwrap_or_default()).await?;
        }
        if self.state.option_for(pick).is_none() {
            self.undo_search().await?;
            self.explore(|list| list.state.option_for(pick).is_some()).await?;
        }
        Ok(self.state.option_for(pick).cloned())
    }

    pub async fn no_such_option(&mut self, wanted: &str) -> Error {
        // A combobox that a click does not open shows its options on this key.
        if self.known.is_empty() && self.widget.found.described.role == Role::Combobox {
            let _ = self.undo_search().await;
            let _ = self.send_key("Alt+ArrowDown").await;
        }
        let mut offered = offered(&self.known, wanted);
        if self.is_cut_short {
            offered += ", and others that were not searched";
        }
        Error::NoSuchOption { target: self.widget.found.described.clone(), wanted: quote(wanted), offered }
    }
}
