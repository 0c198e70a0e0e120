//! A view as JSON, as `navigate` and `snapshot` give it.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::json;
use webrain_browser::{Control, View};
use webrain_load::Challenge;

use crate::text::{head, json_size};
use crate::{Reply, Result};

/// The quotes and the comma around a string in a JSON list.
const LIST_ITEM_CHARS: usize = 3;

/// A view as data.
#[derive(Serialize)]
pub struct ViewData<'a> {
    url: &'a str,
    status: Option<u16>,
    title: &'a str,
    text: String,
    elements: Vec<Element<'a>>,
    links: Vec<&'a str>,
    challenge: Option<Challenge>,
}

#[derive(Serialize)]
struct Element<'a> {
    r#ref: String,
    role: String,
    name: &'a str,
    value: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    state: &'a str,
}

impl<'a> ViewData<'a> {
    /// All of `view`.
    pub fn of(view: &'a View, challenge: Option<Challenge>) -> Self {
        let mut elements = Vec::new();
        let mut links = Vec::new();
        let mut seen = HashSet::new();
        for Control { reference, role, name, value, state, href, .. } in view.controls() {
            elements.push(Element { r#ref: reference.to_string(), role: role.to_string(), name, value, state });
            if !href.is_empty() && seen.insert(href) {
                links.push(href.as_str());
            }
        }
        let View { url, title, status, .. } = view;
        Self { url, status: *status, title, text: view.plain_text(), elements, links, challenge }
    }

    /// The reply with this data. Its elements are paged, so over `budget` the text and the links each get a quarter.
    pub fn into_reply(mut self, budget: usize) -> Result<Reply> {
        let mut is_cut = false;
        if budget < usize::MAX && json_size(&json!(self)) > budget {
            let share = budget / 4;
            let whole = (self.text.len(), self.links.len());
            self.text = head(&self.text, share).to_owned();
            let mut used = 0;
            self.links.retain(|link| {
                used += link.len() + LIST_ITEM_CHARS;
                used <= share
            });
            is_cut = whole != (self.text.len(), self.links.len());
        }
        let reply = Reply::data(self)?.with_rows("elements");
        Ok(if is_cut {
            reply.with_note("text or links are cut short: `snapshot` with output gives all")
        } else {
            reply
        })
    }
}
