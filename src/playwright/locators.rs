//! Texts, locators and assertions in TypeScript.

use webrain_browser::{By, Checks, Locator, Role, address_regex};

/// A string literal. Every text from a page or a caller enters the test through this.
pub(super) fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029")
}

/// The page, or the frame in it that these indexes lead to.
pub(super) fn scope(page: &str, frames: &[usize]) -> String {
    let inner = frames.iter().map(|index| format!(".locator(\"iframe:visible, frame\").nth({index}).contentFrame()"));
    std::iter::once(page.to_owned()).chain(inner).collect()
}

/// `None` for an element that Playwright has no way to find.
pub(super) fn locator(page: &str, Locator { frames, row, by, index }: &Locator) -> Option<String> {
    let scope = scope(page, frames);
    let by_text =
        |text: &str| format!("getByText(words({}, {{ anyCase: true }})).filter({{ visible: true }})", string(text));
    let query = match by {
        By::Name(Role::Frame, _) | By::NamePart(Role::Frame, _) | By::Point(_) | By::Nothing => return None,
        By::Name(Role::Clickable | Role::Draggable, text) => {
            format!("getByText({}, {{ exact: true }}).filter({{ visible: true }})", string(text))
        }
        By::Name(role, name) | By::NamePart(role, name) if name.is_empty() => {
            format!("getByRole({})", string(role.as_str()))
        }
        By::Name(role, name) => {
            format!("getByRole({}, {{ name: {}, exact: true }})", string(role.as_str()), string(name))
        }
        // These take no name from their content.
        By::NamePart(role @ (Role::ListItem | Role::Status | Role::Alert), text) => {
            format!("getByRole({}).filter({{ hasText: {} }})", string(role.as_str()), string(text))
        }
        By::NamePart(role, name) => format!("getByRole({}, {{ name: {} }})", string(role.as_str()), string(name)),
        By::Text(text) => by_text(text),
        By::Css(selector) => format!("locator({})", string(&format!("css={selector}"))),
        By::XPath(path) => format!("locator({})", string(&format!("xpath={path}"))),
    };
    let all = match row {
        Some(row) => format!("inRow({scope}, {scope}.{}, {scope}.{query})", by_text(row)),
        None => format!("{scope}.{query}"),
    };
    Some(match index {
        None => all,
        Some(-1) => format!("{all}.last()"),
        Some(index) => format!("{all}.nth({index})"),
    })
}

/// The statements that check what `expect` does. `frames` says where the page's words are, if there is no target.
pub(super) fn assertions(
    page: &str,
    target: Option<&Locator>,
    frames: &[usize],
    checks: &Checks,
    timeout_ms: Option<u64>,
) -> Option<Vec<String>> {
    let expect = timeout_ms.map_or("expect".into(), |timeout| format!("expect.configure({{ timeout: {timeout} }})"));
    let mut statements = Vec::new();
    if let Some(pattern) = &checks.url {
        statements.push(format!("await {expect}({page}).toHaveURL(new RegExp({}));", string(&address_regex(pattern))));
    }
    let Some(target) = target else {
        statements.extend(checks.contains.as_ref().map(|words| page_has(&expect, &scope(page, frames), words)));
        return Some(statements);
    };
    let mut visible = locator(page, target)?;
    if matches!(target.by, By::Css(_) | By::XPath(_)) {
        visible += ".filter({ visible: true })";
    }
    match if checks.absent { Some(0) } else { checks.count } {
        Some(count) => {
            statements.push(format!("await {expect}({visible}).toHaveCount({count});"));
            let of_each = content_assertions(&expect, "each", &target.by, checks);
            statements.extend(of_each.iter().map(|check| format!("for (const each of await {visible}.all()) {check}")));
        }
        None if checks.reads_content() => statements.extend(content_assertions(&expect, &visible, &target.by, checks)),
        None => statements.push(format!("await {expect}({visible}.first()).toBeVisible();")),
    }
    Some(statements)
}

/// Only the text as it is drawn has a space between cells. It is in the letter case that the style gives it.
fn page_has(expect: &str, scope: &str, words: &str) -> String {
    if words.contains('|') {
        let body = format!("{scope}.locator(\"body\")");
        format!(
            "await {expect}({body}).toContainText(words({}, {{ anyCase: true }}), {{ useInnerText: true }});",
            string(words)
        )
    } else {
        format!(
            "await {expect}({scope}.getByText(words({})).filter({{ visible: true }}).first()).toBeVisible();",
            string(words)
        )
    }
}

fn content_assertions(expect: &str, element: &str, by: &By, checks: &Checks) -> Vec<String> {
    let assert = |matcher: String| format!("await {expect}({element}).{matcher};");
    let mut statements = Vec::new();
    if let Some(text) = &checks.text {
        statements.push(assert(match by {
            By::Name(..) => format!("toHaveText({})", string(text)),
            _ => format!(
                "toHaveText(words({}, {{ whole: true, anyCase: true }}), {{ useInnerText: true }})",
                string(text)
            ),
        }));
    }
    if let Some(text) = &checks.contains {
        statements.push(assert(format!(
            "toContainText(words({}, {{ anyCase: true }}), {{ useInnerText: true }})",
            string(text)
        )));
    }
    if let Some(value) = &checks.value {
        statements.push(match by {
            By::NamePart(Role::Textbox | Role::Searchbox | Role::Spinbutton, _) => {
                assert(format!("toHaveValue({})", string(value)))
            }
            _ => format!("await {expect}.poll(() => valuesOf({element})).toContain({});", string(value)),
        });
    }
    let has_state =
        |state: &str| format!("await {expect}.poll(() => statesOf({element})).toContain({});", string(state));
    statements.extend(checks.state.as_deref().map(has_state));
    statements.extend(checks.checked.map(|checked| assert(format!("toBeChecked({{ checked: {checked} }})"))));
    statements
}
