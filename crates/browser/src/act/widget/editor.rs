//! Rich text and code editors: replacing all or a part of their text, and selecting words.

use super::compare::words;
use super::recognize::Widget;
use super::text::{MAX_INSERTED_LINES, Typing, not_taken};
use super::verdict::{Outcome, Verdict};
use crate::script::{self, NodeId, Pattern};
use crate::settle::Mark;
use crate::{ActionResult, Click, Error, Result, Tab, clip, quote};

impl Tab {
    pub(super) async fn fill_rich(&self, widget: &Widget, Typing { text, append, .. }: Typing<'_>) -> Result<Outcome> {
        let Widget { found, field, node, .. } = widget;
        if text.lines().count() > MAX_INSERTED_LINES {
            return Err(not_taken(widget, text, format!("at most {MAX_INSERTED_LINES} lines, and append the rest")));
        }
        let part = widget.part();
        let before = self.call_script_on(script::field_value(*node)).await?;
        let around = self.call_script_on(script::text_around(part)).await?;
        let [start, own, end] = &around[..] else { return Err(Error::Gone) };
        let mark = self.focus(widget, part, !append).await?;
        self.let_focus_handlers_run(part, !append).await?;
        if field.part.is_none() && !append {
            // Editors that keep a selection of their own follow the key, not the script.
            self.send_chord("Mod+A").await?;
        } else {
            // They learn of a script's selection from an event.
            self.next_frame().await;
        }
        if text.contains('\n') {
            self.paste_lines(*node, text).await?;
        } else if !text.is_empty() {
            self.insert(text).await?;
        } else if !append && !own.is_empty() {
            self.send_chord("Backspace").await?;
        }
        let result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        let Some(held) = self.value_after(widget, &result).await else {
            return Ok(Outcome { result, verdict: Verdict::unreadable() });
        };
        let is_right = if field.part.is_some() || text.is_empty() || own.is_empty() {
            // Text nodes leave out a placeholder, but do not show where lines end.
            let kept = if append { own.as_str() } else { "" };
            let nodes =
                self.call_script_on(script::text_around(*node)).await.map_or(held.clone(), |texts| texts.concat());
            words(&nodes).concat() == words(&format!("{start}{kept}{text}{end}")).concat()
        } else {
            words(&held) == words(&format!("{}{text}", if append { before.as_str() } else { "" }))
        };
        let verdict = if is_right { Verdict::Confirmed } else { Verdict::missed(&before, &held, field.secret) };
        Ok(Outcome { result, verdict })
    }

    /// Editors with a model of their own lose track of paragraphs that the browser makes, so they get a paste.
    async fn paste_lines(&self, editor: NodeId, text: &str) -> Result<()> {
        let world = self.world_of(editor)?;
        let mut rest = text;
        while !rest.is_empty() {
            // Some drop the empty lines within one paste.
            let end = rest.find("\n\n").map_or(rest.len(), |at| at + 1);
            if !self.call_script(&world, script::paste_text(&rest[..end])).await? {
                return self.insert(rest).await;
            }
            rest = &rest[end..];
        }
        Ok(())
    }

    pub(super) async fn fill_code_editor(
        &self,
        widget: &Widget,
        Typing { text, append, .. }: Typing<'_>,
    ) -> Result<Outcome> {
        let Widget { view, found, field, node } = widget;
        if field.part.is_some() {
            return self.fill_code_part(widget, text, append).await;
        }
        // Only a real click activates a code editor.
        let mark = self.click_found(view, found).await?;
        let before = self.copy_code(*node).await?;
        self.send_chord(if append { "Mod+End" } else { "Mod+A" }).await?;
        self.paste_code(*node, text, append).await?;
        let result = self.finish(mark, ActionResult::on("typed into", found), None).await?;
        let wanted = if append { format!("{before}{text}") } else { text.into() };
        let verdict = match self.copy_code(*node).await {
            Ok(held) if held.trim_end() == wanted.trim_end() => Verdict::Confirmed,
            Ok(held) => Verdict::missed(&before, &held, false),
            Err(_) => Verdict::unreadable(),
        };
        Ok(Outcome { result, verdict })
    }

    async fn fill_code_part(&self, widget: &Widget, text: &str, append: bool) -> Result<Outcome> {
        let before = self.call_script_on(script::field_value(widget.node)).await?;
        let mark = self.select_by_pointer(widget, None).await?;
        if append {
            self.send_chord("ArrowRight").await?;
        }
        self.paste_code(widget.node, text, append).await?;
        let result = self.finish(mark, ActionResult::on("typed into", &widget.found), None).await?;
        let verdict = match self.value_after(widget, &result).await {
            Some(drawn) if words(&drawn).concat().contains(&words(text).concat()) => Verdict::Confirmed,
            Some(drawn) if drawn == before => Verdict::missed(&before, &drawn, false),
            _ => Verdict::NotConfirmed("the editor does not show all of the text".into()),
        };
        Ok(Outcome { result, verdict })
    }

    async fn paste_code(&self, editor: NodeId, text: &str, append: bool) -> Result<()> {
        // An editor that leaves selecting to the browser learns of it one task later.
        self.next_frame().await;
        if !text.is_empty() {
            self.call_script(&*self.world_of(editor)?, script::paste_text(text)).await?;
        } else if !append {
            self.send_chord("Backspace").await?;
        }
        Ok(())
    }

    /// All of an editor's text, of which it draws only the lines in view.
    async fn copy_code(&self, editor: NodeId) -> Result<String> {
        self.call_script_on(script::focus_editor(editor)).await?;
        self.send_chord("Mod+A").await?;
        self.next_frame().await;
        let copied = self.call_script(&*self.world_of(editor)?, script::copy_text()).await?;
        self.send_chord("ArrowRight").await?;
        Ok(copied.replace("\r\n", "\n"))
    }

    /// Selects words in an editor or a text area, for a toolbar or a key to work on.
    pub(super) async fn select_words(&self, widget: &Widget, wanted: &str) -> Result<Outcome> {
        let Widget { view, found, field, node } = widget;
        let mark = if field.pattern == Pattern::Code {
            self.select_by_pointer(widget, Some(wanted)).await?
        } else {
            let in_frame = node.document != view.document;
            let mark = if in_frame { self.click_found(view, found).await? } else { self.begin_action().await };
            check_occurs_once(widget, wanted, self.call_script_on(script::select_words(widget.part(), wanted)).await?)?;
            mark
        };
        let verb = format!("selected the words {} in", quote(&clip(wanted, 60)));
        let result = self.finish(mark, ActionResult::on(&verb, found), None).await?;
        let read = match field.pattern {
            Pattern::Code => script::copy_text(),
            _ => script::selected_text(),
        };
        let selected = self.call_script(&*self.world_of(*node)?, read).await?;
        let verdict = if words(&selected.to_lowercase()) == words(&wanted.to_lowercase()) {
            Verdict::Confirmed
        } else {
            Verdict::NowHolds(format!("the selection {}", quote(&clip(&selected, 60))))
        };
        Ok(Outcome { result, verdict })
    }

    /// Code editors draw their own selection. Without `words`, all of the part that was named is selected.
    async fn select_by_pointer(&self, widget: &Widget, words: Option<&str>) -> Result<Mark> {
        let places = self.call_script_on(script::ends_of_words(widget.part(), words)).await?;
        if places.is_empty() && words.is_none() {
            return self.click_found(&widget.view, &widget.found).await;
        }
        check_occurs_once(widget, words.unwrap_or_default(), places.len())?;
        let (start, end) = places[0];
        let mark = self.begin_action().await;
        let extend = Click { modifiers: vec!["Shift".into()], ..Click::default() };
        for (point, click) in [(start, Click::default()), (end, extend)] {
            let mut found = widget.found.clone();
            let point = self.to_top(widget.node, point).await?;
            found.point = Some(point);
            self.click_at(&widget.view, &found, point, &click).await?;
        }
        Ok(mark)
    }
}

fn check_occurs_once(widget: &Widget, words: &str, count: usize) -> Result<()> {
    match count {
        0 => Err(not_taken(widget, words, "words that it shows, to select them".into())),
        1 => Ok(()),
        _ => Err(not_taken(widget, words, format!("more words: these occur {count} times"))),
    }
}
