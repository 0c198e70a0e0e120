//! A session's history as a test for `@playwright/test`.

mod actions;
mod locators;

use std::path::Path;

use webrain_browser::TabId;

use self::actions::Action;
use self::locators::{assertions, string};
use crate::session::{History, RecordedStep};
use crate::text::shorten;

/// The functions that a test may need, each under a comment of one line. A test gets those that it calls.
const HELPERS: &str = include_str!("helpers.ts");
const QUOTED_STEP_CHARS: usize = 200;

/// The source of a test, and what is lacking in it.
pub struct Test {
    /// In TypeScript.
    pub source: String,
    /// One for each step that could not be written. The test fails there.
    pub warnings: Vec<String>,
}

/// The name of the test, if `path` is that of a TypeScript file such as `checkout.spec.ts`.
pub fn test_name(path: &Path) -> Option<&str> {
    let stem =
        path.file_stem()?.to_str().filter(|_| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ts")))?;
    Some(stem.trim_end_matches(".spec").trim_end_matches(".test"))
}

/// Writes the test.
pub fn write(name: &str, history: &History, with_expectations: bool) -> Test {
    let mut tabs: Vec<_> = history.steps().filter_map(|step| step.tab).collect();
    tabs.dedup();
    let mut writer = Writer { page: "page".into(), has_several_tabs: tabs.len() > 1, ..Writer::default() };
    if history.dropped() > 0 {
        writer.lack(&format!("the first {} steps, which are no longer kept", history.dropped()));
    }
    for step in history.steps() {
        writer.step(step);
        for expectation in step.expectations.iter().filter(|_| with_expectations) {
            let target = expectation.target.as_ref().map(|target| &target.locator);
            match assertions(&writer.page, target, &expectation.frames, &expectation.checks, None) {
                Some(statements) => writer.statements.extend(statements),
                None => writer.lack(&format!("a check after {}", step.text)),
            }
        }
    }
    let body: String = writer.statements.iter().map(|statement| format!("  {statement}\n")).collect();
    let is_called = |helper: &&str| {
        let name = helper
            .lines()
            .nth(1)
            .and_then(|line| line.split_once("function "))
            .and_then(|(_, rest)| rest.split_inclusive('(').next());
        name.is_some_and(|name| body.contains(name))
    };
    let helpers = HELPERS.replace("\r\n", "\n");
    let helpers: String = helpers.trim_end().split("\n\n").filter(is_called).map(|it| format!("\n{it}\n")).collect();
    let types =
        ["FrameLocator", "Locator", "Page", "Route"].into_iter().filter(|name| helpers.contains(&format!(" {name}")));
    let types: String = types.map(|name| format!(", type {name}")).collect();
    let source = format!(
        "import {{ test, expect{types} }} from \"@playwright/test\";\n\ntest({}, async ({{ page }}) => {{\n{body}}});\n{helpers}",
        string(name)
    );
    Test { source, warnings: writer.warnings }
}

#[derive(Default)]
struct Writer {
    statements: Vec<String>,
    warnings: Vec<String>,
    /// The variable of the current tab.
    page: String,
    /// The tabs so far. The first is `page`, the second `page2`.
    tabs: Vec<TabId>,
    has_several_tabs: bool,
    /// Where the statements of the last step that was not a dialog's start.
    last_action: usize,
    /// The answers to the dialogs that this step opened.
    dialog_answers: Vec<String>,
}

impl Writer {
    /// A test that went on without the step would pass or fail for the wrong reason.
    fn lack(&mut self, what: &str) {
        let warning =
            format!("not written for Playwright, so the test fails there: {}", shorten(what, QUOTED_STEP_CHARS));
        self.statements.push(format!("throw new Error({});", string(&warning)));
        self.warnings.push(warning);
    }

    fn step(&mut self, step: &RecordedStep) {
        let (from, is_new_tab) = self.follow_tab(step);
        let (page, action) = (self.page.clone(), Action { step, page: &from });
        if step.tool == "dialog" {
            return self.answer_dialog(&action);
        }
        self.last_action = self.statements.len();
        self.dialog_answers.clear();
        let statements = match (step.tool, action.text("action")) {
            ("mock", _) => Some(vec![action.mock(if self.has_several_tabs { "page.context()" } else { "page" })]),
            ("tab", Some("new")) => {
                let opening = (page != "page").then(|| format!("const {page} = await page.context().newPage();"));
                Some(
                    opening
                        .into_iter()
                        .chain(action.address().map(|url| format!("await {page}.goto({url});")))
                        .collect(),
                )
            }
            ("tab", Some("switch")) if !is_new_tab => Some(vec![format!("await {page}.bringToFront();")]),
            ("tab", Some("close")) => match action.text("id") {
                Some(id) => self.tabs.iter().position(|tab| tab.is_named(id)).map(variable),
                None => Some(from.clone()),
            }
            .map(|closed| vec![format!("await {closed}.close();")]),
            _ if is_new_tab => action.statements().map(|statements| {
                let (before, after) = (
                    format!("const {page}Opened = {from}.waitForEvent(\"popup\");"),
                    format!("const {page} = await {page}Opened;"),
                );
                [vec![before], statements, vec![after]].concat()
            }),
            _ => action.statements(),
        };
        match statements.and_then(|statements| with_secrets(statements, step)) {
            Some(statements) if step.has_failed && !is_new_tab => {
                self.statements
                    .push(format!("try {{ {} }} catch {{}} // It failed when it was recorded.", statements.join(" ")));
            }
            Some(statements) => self.statements.extend(statements),
            None => self.lack(&step.text),
        }
    }

    /// Makes the tab that was current after the step the current one. Gives the one before, and whether this is new.
    fn follow_tab(&mut self, step: &RecordedStep) -> (String, bool) {
        let Some(tab) = step.tab else { return (self.page.clone(), false) };
        let known = self.tabs.iter().position(|known| *known == tab);
        let index = known.unwrap_or(self.tabs.len());
        if known.is_none() {
            self.tabs.push(tab);
        }
        (std::mem::replace(&mut self.page, variable(index)), known.is_none() && index > 0)
    }

    /// Playwright must know the answer before the action that opens the dialog, and to each further one in turn.
    fn answer_dialog(&mut self, action: &Action<'_>) {
        let is_first = self.dialog_answers.is_empty();
        let answer = match action.text("action") {
            Some("accept") => {
                format!("dialog.accept({})", action.text("prompt_text").map_or("dialog.defaultValue()".into(), string))
            }
            _ => "dialog.dismiss()".into(),
        };
        self.dialog_answers.push(action.step.secrets.iter().fold(answer, |answer, name| with_secret(&answer, name)));
        let listen = |then: String, answer: &String| {
            format!("{}.once(\"dialog\", (dialog) => {{ {then}void {answer}; }}); ", action.page)
        };
        let listener = self.dialog_answers.iter().rev().fold(String::new(), listen).trim_end().to_owned();
        if is_first {
            self.statements.insert(self.last_action, listener);
        } else {
            self.statements[self.last_action] = listener;
        }
    }
}

/// The statements with the step's secrets read from the environment. `None` if one of them has no place there.
fn with_secrets(mut statements: Vec<String>, step: &RecordedStep) -> Option<Vec<String>> {
    for name in &step.secrets {
        let variable = format!("${{{name}}}");
        // A locator is made from the page, and so holds the secret itself.
        let is_in_target = step.locators.keys().any(|it| step.arguments[*it].to_string().contains(&variable));
        if is_in_target || !statements.iter().any(|statement| statement.contains(&variable)) {
            return None;
        }
        statements = statements.iter().map(|statement| with_secret(statement, name)).collect();
    }
    Some(statements)
}

/// `source`, in whose string literals `${name}` becomes the value of the environment variable `NAME`.
fn with_secret(source: &str, name: &str) -> String {
    let value = format!("secret({})", string(&name.to_uppercase().replace(['-', '.', ' '], "_")));
    let source = source.replace(&format!("(\"${{{name}}}\")"), &format!("({value})"));
    source.replace(&format!("${{{name}}}"), &format!("\" + {value} + \""))
}

fn variable(tab_index: usize) -> String {
    if tab_index == 0 { "page".into() } else { format!("page{}", tab_index + 1) }
}
