//! One recorded step as the statements of a Playwright test.

use serde_json::{Map, Value, json};
use webrain_browser::{By, Checks, Locator, Point, Role};

use super::locators::{assertions, locator, scope, string};
use crate::session::RecordedStep;

/// About a screen, and enough to reach the end of any page.
const SCROLL_PIXELS: i32 = 600;
const SCROLL_TO_END_PIXELS: i32 = 10_000_000;
/// How long `wait` waits unless it is told.
const WAIT_MS: u64 = 10_000;

/// The names of keys that webrain takes and Playwright spells otherwise.
const KEY_NAMES: [(&str, &str); 16] = [
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("option", "Alt"),
    ("esc", "Escape"),
    ("return", "Enter"),
    ("del", "Delete"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
    ("arrowup", "ArrowUp"),
    ("arrowdown", "ArrowDown"),
    ("arrowleft", "ArrowLeft"),
    ("arrowright", "ArrowRight"),
    ("pagedown", "PageDown"),
];

fn key_name(key: &str) -> String {
    match KEY_NAMES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(key)) {
        Some((_, name)) => (*name).into(),
        None if key.len() > 1 && key.is_ascii() => key[..1].to_uppercase() + &key[1..],
        None => key.into(),
    }
}

fn regex_literal(text: &str) -> String {
    text.chars().flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c])).collect()
}

/// A step, and the variable that holds the page that it is taken on.
pub(super) struct Action<'a> {
    pub step: &'a RecordedStep,
    pub page: &'a str,
}

impl Action<'_> {
    /// `None` if Playwright cannot do what the step did.
    pub fn statements(&self) -> Option<Vec<String>> {
        let page = self.page;
        let one = |call: String| Some(vec![format!("await {call};")]);
        match self.step.tool {
            "navigate" => self.navigate(),
            "nav" => match self.text("op")? {
                "back" => one(format!("{page}.goBack()")),
                "forward" => one(format!("{page}.goForward()")),
                _ => one(format!("{page}.reload()")),
            },
            "click" => one(self.click()?),
            "hover" => one(format!("{}.hover()", self.element("target")?)),
            "check" => one(format!("setChecked({}, {})", self.element_or_label()?, self.get("checked") != false)),
            "drag" => one(format!("{}.dragTo({})", self.element("from")?, self.element("to")?)),
            "select" => {
                let scope = scope(page, &self.step.locators.get("target")?.frames);
                one(format!("choose({scope}, {}, {})", self.element("target")?, self.typed("value")?))
            }
            "upload" => one(format!("upload({page}, {}.first(), {})", self.element_or_label()?, self.get("paths"))),
            "eval" => {
                let has_target = self.text("target").is_some();
                let element = if has_target { self.element("target")? } else { format!("{page}.locator(\":root\")") };
                one(format!("runScript({element}, {})", string(self.text("js")?)))
            }
            "type" => self.fill(),
            "press" => Some(self.press()),
            "scroll" => self.scroll(),
            "wait" => self.wait(),
            "emulate" => self.emulate(),
            "expect" => {
                let checks = serde_json::from_value(self.step.arguments.clone().into()).ok()?;
                assertions(page, self.step.locators.get("target"), &[], &checks, self.get("timeout_ms").as_u64())
            }
            _ => None,
        }
    }

    pub fn get(&self, name: &str) -> &Value {
        self.step.arguments.get(name).unwrap_or(&Value::Null)
    }

    /// An argument's text, unless it is empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).as_str().filter(|text| !text.is_empty())
    }

    fn element(&self, name: &str) -> Option<String> {
        locator(self.page, self.step.locators.get(name)?)
    }

    /// The expression for a text that the step gave to the page.
    fn typed(&self, name: &str) -> Option<String> {
        self.get(name).as_str().map(string)
    }

    /// The address as the browser needs it. A local file has none that would hold wherever the test is run.
    pub fn address(&self) -> Option<String> {
        let typed = self.text("url")?.trim();
        let is_file = !typed.contains(':') && (typed.starts_with(['/', '.', '~']) || typed.ends_with(".html"));
        if is_file {
            return Some(format!("require(\"node:url\").pathToFileURL({}).href", string(typed)));
        }
        Some(string(webrain_net::parse_address(typed).ok()?.as_str()))
    }

    /// The statement for `mock`. `owner` is the page or the context whose requests it takes.
    pub fn mock(&self, owner: &str) -> String {
        let pattern = self.text("pattern").map(|pattern| {
            let parts: Vec<_> = pattern.trim().split('*').map(regex_literal).collect();
            format!("new RegExp({})", string(&parts.join(".*")))
        });
        match pattern {
            None => format!("await {owner}.unrouteAll({{ behavior: \"ignoreErrors\" }});"),
            Some(pattern) if self.get("clear") == true => format!("await {owner}.unroute({pattern});"),
            Some(pattern) => {
                let names = ["status", "header", "body", "file", "delay_ms", "abort"];
                let given = names.into_iter().filter(|name| !self.get(name).is_null());
                let mock: Map<_, _> = given.map(|name| (name.to_owned(), self.get(name).clone())).collect();
                format!("await {owner}.route({pattern}, mock({}));", json!(mock))
            }
        }
    }

    fn navigate(&self) -> Option<Vec<String>> {
        let mut statements = vec![format!("await {}.goto({});", self.page, self.address()?)];
        if let Some(awaited) = self.step.locators.get("wait_selector") {
            statements.extend(assertions(self.page, Some(awaited), &[], &Checks::default(), Some(WAIT_MS))?);
        }
        Some(statements)
    }

    fn click(&self) -> Option<String> {
        let mut options = Map::new();
        options.extend(self.text("button").map(|button| ("button".into(), button.into())));
        options.extend(self.get("count").as_u64().map(|count| ("clickCount".into(), count.into())));
        let modifiers: Vec<_> =
            self.get("modifiers").as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        if let By::Point(Point { x, y }) = self.step.locators.get("target")?.by {
            return Some(format!("{}.mouse.click({x}, {y}, {})", self.page, json!(options)))
                .filter(|_| modifiers.is_empty());
        }
        if !modifiers.is_empty() {
            options.insert("modifiers".into(), modifiers.into_iter().map(key_name).collect());
        }
        let options = if options.is_empty() { String::new() } else { json!(options).to_string() };
        Some(format!("{}.click({options})", self.element("target")?))
    }

    /// The input of a file or a checkbox is often hidden, and then only its label leads to it.
    fn element_or_label(&self) -> Option<String> {
        let (target, element) = (self.step.locators.get("target")?, self.element("target")?);
        let Locator { by: By::Name(_, name), row: None, index: None, .. } = target else { return Some(element) };
        Some(format!(
            "{element}.or({}.getByLabel({}, {{ exact: true }}))",
            scope(self.page, &target.frames),
            string(name)
        ))
    }

    fn fill(&self) -> Option<Vec<String>> {
        let (field, text) = (self.element("target")?, self.typed("text")?);
        let mut statements = if self.get("append") == true {
            vec![
                format!("await {field}.press(\"ControlOrMeta+End\");"),
                format!("await {field}.pressSequentially({text});"),
            ]
        } else {
            vec![format!("await {field}.fill({text});")]
        };
        // `type` leaves a field and comes back, which is when many pages answer. That would close a list of suggestions.
        let may_suggest = matches!(self.step.locators["target"].by, By::NamePart(Role::Combobox | Role::Searchbox, _));
        if self.get("submit") == true {
            statements.push(format!("await {field}.press(\"Enter\");"));
        } else if !may_suggest && !self.step.expectations.is_empty() {
            statements.push(format!("await commitField({});", self.page));
        }
        Some(statements)
    }

    fn press(&self) -> Vec<String> {
        let keyboard = format!("{}.keyboard", self.page);
        let mut statements = Vec::from_iter(self.typed("text").map(|text| format!("await {keyboard}.type({text});")));
        if let Some(chord) = self.text("key") {
            let chord = chord.split('+').map(key_name).collect::<Vec<_>>().join("+");
            let press = format!("await {keyboard}.press({});", string(&chord));
            statements.push(match self.get("repeat").as_u64() {
                Some(times @ 2..) => format!("for (let time = 0; time < {times}; time++) {press}"),
                _ => press,
            });
        }
        statements
    }

    fn scroll(&self) -> Option<Vec<String>> {
        let (x, y) = match self.text("direction").unwrap_or("down") {
            "up" => (0, -SCROLL_PIXELS),
            "left" => (-SCROLL_PIXELS, 0),
            "right" => (SCROLL_PIXELS, 0),
            "top" => (0, -SCROLL_TO_END_PIXELS),
            "bottom" => (0, SCROLL_TO_END_PIXELS),
            _ => (0, SCROLL_PIXELS),
        };
        let mut statements = Vec::new();
        if self.text("target").is_some() {
            statements.push(format!("await {}.hover();", self.element("target")?));
        }
        statements.push(format!("await {}.mouse.wheel({x}, {y});", self.page));
        Some(statements)
    }

    fn wait(&self) -> Option<Vec<String>> {
        let timeout_ms = self.get("timeout_ms").as_u64().or(Some(WAIT_MS));
        let check = |target: Option<&Locator>, checks| assertions(self.page, target, &[], &checks, timeout_ms);
        let words = self.text("text").map(|text| Locator { by: By::Text(text.into()), ..Locator::default() });
        let mut statements = check(None, Checks { url: self.text("url").map(String::from), ..Checks::default() })?;
        for awaited in words.iter().chain(self.step.locators.get("target")) {
            statements.extend(check(Some(awaited), Checks::default())?);
        }
        if let Some(gone) = self.step.locators.get("gone") {
            statements.extend(check(Some(gone), Checks { absent: true, ..Checks::default() })?);
        }
        if statements.is_empty() {
            statements.push(format!("await {}.waitForLoadState(\"networkidle\");", self.page));
        }
        Some(statements)
    }

    /// Playwright has no slow networks, and gives a device, a locale or a time zone only to a new context.
    fn emulate(&self) -> Option<Vec<String>> {
        let page = self.page;
        let mut statements = Vec::new();
        for (name, value) in self.step.arguments.iter().filter(|(_, value)| *value != "") {
            match name.as_str() {
                "width" | "height" => {
                    statements.push(format!(
                        "await {page}.setViewportSize({{ ...{page}.viewportSize()!, {name}: {value} }});"
                    ));
                }
                "color_scheme" => statements.push(format!("await {page}.emulateMedia({{ colorScheme: {value} }});")),
                "offline" => statements.push(format!("await {page}.context().setOffline({value});")),
                "network" if value == "offline" || value == "online" => {
                    statements.push(format!("await {page}.context().setOffline({});", value == "offline"));
                }
                "session_id" | "max_chars" => {}
                _ => return None,
            }
        }
        Some(statements)
    }
}
