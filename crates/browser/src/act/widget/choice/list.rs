//! The input that a scripted list takes: opening, searching, scrolling, pressing and closing. Each reads it anew.

use std::collections::HashSet;

use super::evidence::Pick;
use crate::act::widget::recognize::Widget;
use crate::script::{self, ChoiceState, ListOption, NodeId, Role};
use crate::settle::Mark;
use crate::target::Found;
use crate::view::ElementSummary;
use crate::{Error, Result, Tab};

/// How many screens of a virtual list are searched.
const MAX_SCREENS: usize = 300;
/// How many branches of a tree or a cascade are opened in search of an option.
const MAX_BRANCHES: usize = 50;

/// A scripted choice while it is being set.
pub(super) struct List<'a> {
    pub tab: &'a Tab,
    pub widget: &'a Widget,
    /// The widget's element, which a redraw may replace.
    node: NodeId,
    pub start: ChoiceState,
    pub state: ChoiceState,
    /// Every option that has been seen, as it was when first seen.
    pub known: Vec<ListOption>,
    /// The text that we have typed as a search, and what it replaced.
    pub typed: Option<(String, String)>,
    /// Whether a search stopped at a limit, so that there may be more options.
    pub is_cut_short: bool,
    /// The moment before the first input.
    pub first_input: Option<Mark>,
    /// The options that have been pressed, and the tags that have been entered.
    pub pressed: Vec<Pick>,
    /// Whether any option has been seen checked or selected.
    pub has_seen_marks: bool,
    /// Whether a press has been seen to take `aria-selected` away, so that it is no mere highlight.
    pub selected_means_chosen: bool,
}

impl<'a> List<'a> {
    pub async fn read(tab: &'a Tab, widget: &'a Widget) -> Result<Self> {
        let node = widget.found.node;
        let state = tab.call_script_on(script::read_choice(node, true)).await?;
        Ok(Self {
            tab,
            widget,
            node,
            start: state.clone(),
            known: state.options.clone(),
            state,
            typed: None,
            is_cut_short: false,
            first_input: None,
            pressed: Vec::new(),
            has_seen_marks: false,
            selected_means_chosen: false,
        })
    }

    fn node(&self, number: u32) -> NodeId {
        NodeId { number, ..self.node }
    }

    async fn read_after(&mut self, mark: Mark) -> Result<()> {
        self.first_input.get_or_insert(mark);
        self.tab.settle(mark).await?;
        self.state = match self.tab.call_script_on(script::read_choice(self.node, false)).await {
            Err(Error::Gone) => {
                self.node = self.widget.found.node_in(&*self.tab.view().await?);
                self.tab.call_script_on(script::read_choice(self.node, false)).await?
            }
            state => state?,
        };
        let labels: HashSet<_> = self.known.iter().map(ListOption::label).collect();
        self.known.extend(self.state.options.iter().filter(|option| !labels.contains(&option.label())).cloned());
        self.has_seen_marks |= self.state.options.iter().any(|option| option.checked || option.selected);
        Ok(())
    }

    async fn click(&mut self, number: u32, described: ElementSummary) -> Result<()> {
        let found = Found { node: self.node(number), described, stable_target: Default::default(), point: None };
        if self.state.inline {
            self.tab.rest_pointer_on(&self.widget.view, &found).await?;
        }
        let mark = self.tab.click_found(&self.widget.view, &found).await?;
        self.read_after(mark).await
    }

    /// Clicks an option, or a part of it.
    pub async fn press(&mut self, option: &ListOption, part: u32) -> Result<()> {
        self.click(part, ElementSummary { role: Role::Option, name: option.label(), reference: None }).await
    }

    async fn click_opener(&mut self) -> Result<()> {
        self.click(self.state.opener, self.widget.found.described.clone()).await
    }

    pub async fn send_key(&mut self, chord: &str) -> Result<()> {
        let mark = self.tab.begin_action().await;
        self.tab.send_chord(chord).await?;
        self.read_after(mark).await
    }

    pub async fn blur(&mut self) -> Result<()> {
        let mark = self.tab.begin_action().await;
        self.tab.call_script_on(script::leave_choice(self.node)).await?;
        self.read_after(mark).await
    }

    pub async fn open(&mut self) -> Result<()> {
        if self.state.inline || self.state.open {
            return Ok(());
        }
        self.click_opener().await
    }

    /// Closes the list in the ways that lists are closed, until one works.
    pub async fn close(&mut self) -> Result<()> {
        if self.state.open && self.state.escape_is_safe {
            self.send_key("Escape").await?;
        }
        if self.state.open {
            self.blur().await?;
        }
        if self.state.open {
            match self.click_opener().await {
                Err(Error::Covered { .. }) => {}
                clicked => clicked?,
            }
        }
        Ok(())
    }

    /// Replaces the text of the list's search field, and says whether it has one.
    pub async fn search(&mut self, text: &str) -> Result<bool> {
        let Some(search) = self.state.search else { return Ok(false) };
        if self.is_searching_for(text) {
            return Ok(true);
        }
        let replaced = self.typed.take().map_or_else(|| self.state.text.clone(), |(_, replaced)| replaced);
        self.typed = Some((text.into(), replaced));
        self.retype(search, text).await?;
        Ok(true)
    }

    /// Whether the search field holds this text because we typed it.
    pub fn is_searching_for(&self, text: &str) -> bool {
        self.state.text == text && self.typed.as_ref().is_some_and(|(typed, _)| typed == text)
    }

    /// Puts back the text that a search replaced, unless the page has written another.
    pub async fn undo_search(&mut self) -> Result<()> {
        if let (Some((typed, replaced)), Some(search)) = (self.typed.take(), self.state.search)
            && self.state.text == typed
            && typed != replaced
        {
            self.retype(search, &replaced).await?;
        }
        Ok(())
    }

    async fn retype(&mut self, search: u32, text: &str) -> Result<()> {
        let mark = self.tab.begin_action().await;
        // Keys must not go elsewhere, and Backspace in an empty field removes the last tag.
        if self.tab.call_script_on(script::focus_field(self.node(search), true)).await? {
            if !text.is_empty() {
                self.tab.insert(text).await?;
            } else if !self.state.text.is_empty() {
                self.tab.send_chord("Backspace").await?;
            }
        }
        self.read_after(mark).await
    }

    /// Types a tag and presses Enter.
    pub async fn enter_tag(&mut self, tag: &str) -> Result<()> {
        self.search(tag).await?;
        let Some(search) = self.state.search else { return Ok(()) };
        self.tab.call_script_on(script::guard_against_submit(self.node(search))).await?;
        self.send_key("Enter").await
    }

    /// Scrolls through the list and then opens its branches, until `is_done`.
    pub async fn explore(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        self.scroll_until(&is_done).await?;
        let mut opened = Vec::new();
        while !is_done(self) {
            // The last is the deepest in a cascade, which shows the children of only one branch at a time.
            let is_closed =
                |option: &&ListOption| !option.expanded && !option.disabled && !opened.contains(&option.lines);
            let closed = self.state.options.iter().filter(is_closed);
            let Some((branch, expander)) = closed.filter_map(|it| Some((it.clone(), it.expander?))).next_back() else {
                break;
            };
            if opened.len() == MAX_BRANCHES {
                self.is_cut_short = true;
                break;
            }
            self.press(&branch, expander).await?;
            opened.push(branch.lines);
        }
        Ok(())
    }

    async fn scroll_until(&mut self, is_done: &impl Fn(&Self) -> bool) -> Result<()> {
        for screen in 0..MAX_SCREENS {
            let Some(last) = self.state.options.last().filter(|_| !is_done(self)) else { return Ok(()) };
            let last = self.node(last.node);
            let mark = self.tab.begin_action().await;
            let went_to_start = screen == 0 && self.tab.call_script_on(script::scroll_options(last, true)).await?;
            if !went_to_start && !self.tab.call_script_on(script::scroll_options(last, false)).await? {
                return Ok(());
            }
            // The page hears of a scroll with its next frame.
            self.tab.next_frame().await;
            self.read_after(mark).await?;
        }
        self.is_cut_short = true;
        Ok(())
    }
}
