//! Telling a page that scripts have yet to fill from one that is merely short.

use webrain_extract::dom::{Display, Document, Node};
use webrain_extract::text::{contains_ignoring_case, name_words, weight};

/// With this much text outside its menus, a page is worth reading as it is.
const ENOUGH_TEXT: u32 = 600;
/// With less, a `<noscript>` that asks for JavaScript marks a shell.
const SHORT_TEXT: u32 = 200;
/// With less, so does an inline script that writes to the page.
const VERY_SHORT_TEXT: u32 = 100;
/// With less, and no paragraph or field, so does any script.
const ALMOST_NO_TEXT: u32 = 25;
const MAX_LOADING_TEXT: usize = 40;
/// How many elements may be wrapped around a "Loading…".
const MAX_PLACEHOLDER_DEPTH: usize = 5;

/// Whether the page has scripts that a browser would run.
pub(crate) fn has_scripts(document: &Document) -> bool {
    document.named("script").any(runs)
}

/// Whether the content is missing and the page's scripts would supply it.
pub(crate) fn is_shell(document: &Document) -> bool {
    let in_content = |node: Node| {
        node.display() != Display::None && !matches!(node.name(), "nav" | "header" | "footer" | "aside" | "select")
    };
    let content = || document.body().descendants_where(in_content);
    if !has_scripts(document) {
        return false;
    }
    let mut text = 0;
    for run in content().filter_map(Node::as_text) {
        text += weight(run);
        if text >= ENOUGH_TEXT {
            return content().any(awaits_script) || loads_rows(document);
        }
    }
    let has_content =
        |node: Node| matches!(node.name(), "input" | "textarea") || (node.name() == "p" && !is_blank(node));
    if text < ALMOST_NO_TEXT && (!content().any(has_content) || content().any(is_empty_container)) {
        return true;
    }
    if content().any(is_placeholder) || loads_rows(document) {
        return true;
    }
    let asks_for_scripts = |noscript: Node| contains_ignoring_case(&noscript.raw_text(), "javascript");
    if text < SHORT_TEXT && document.named("noscript").any(asks_for_scripts) {
        return true;
    }
    inline_scripts(document).any(builds_content) && (text < VERY_SHORT_TEXT || content().any(is_empty_container))
}

/// Whether a text is only the promise of content, as "Loading…" is. "Loading dock" is not.
pub fn says_loading(text: &str) -> bool {
    let text = text.trim();
    let after = |words: &str| text.get(..words.len())?.eq_ignore_ascii_case(words).then(|| &text[words.len()..]);
    let Some(rest) = ["loading", "please wait", "fetching"].into_iter().find_map(after) else { return false };
    text.len() <= MAX_LOADING_TEXT && (has_ellipsis(rest) || !rest.contains(char::is_alphanumeric))
}

fn has_ellipsis(text: &str) -> bool {
    text.trim_end().ends_with("...") || text.trim_end().ends_with('…')
}

/// Whether a part of a page with enough text is still to be filled. Most such parts are comments and buttons for
/// sharing, so it must be a table or a list, or one that the page's own script names.
fn awaits_script(node: Node) -> bool {
    let is_named_by_script = |holder: Node| {
        let Some(id) = holder.filled_attr("id") else { return false };
        inline_scripts(node.document()).any(|script| script.contains(id) && builds_content(script))
    };
    if node.name() == "tbody" {
        return is_blank(node) && is_named_by_script(node);
    }
    let Some(text) = node.as_text().filter(|text| says_loading(text)) else { return false };
    let is_alone = |holder: Node| holder.text().trim() == text.trim();
    let mut holders = node.ancestors().take(MAX_PLACEHOLDER_DEPTH).take_while(|&holder| is_alone(holder));
    holders.any(|holder| match holder.name() {
        "td" => has_ellipsis(text),
        "tr" | "ul" | "ol" => true,
        _ => holder.attr("aria-busy") == Some("true") || is_named_by_script(holder),
    })
}

/// Whether an inline script asks a server for something and writes rows, which a table of the page then lacks.
fn loads_rows(document: &Document) -> bool {
    let has_any = |script: &str, calls: &[&str]| calls.iter().any(|call| script.contains(call));
    let loads = |script: &str| {
        has_any(script, &["insertRow", "<tr", "<td"])
            && has_any(script, &["fetch(", "XMLHttpRequest", "EventSource", "WebSocket", "$.get", "$.ajax"])
    };
    document.named("table").next().is_some() && inline_scripts(document).any(loads)
}

fn inline_scripts(document: &Document) -> impl Iterator<Item = &str> {
    document.named("script").filter(|&script| runs(script)).flat_map(Node::children).filter_map(Node::as_text)
}

fn runs(script: Node) -> bool {
    script.filled_attr("type").is_none_or(|kind| kind == "module" || contains_ignoring_case(kind, "script"))
}

fn builds_content(script: &str) -> bool {
    const DOM_WRITES: [&str; 12] = [
        "innerHTML",
        "innerText",
        "textContent",
        "document.write",
        ".append",
        "insertAdjacent",
        "insertRow",
        "replaceChildren",
        "attachShadow",
        ".html(",
        "location.replace",
        "location.href=",
    ];
    DOM_WRITES.iter().any(|call| script.contains(call))
}

fn is_blank(node: Node) -> bool {
    node.shown().all(|below| below.as_text().map_or(below.name() != "img", |text| text.trim().is_empty()))
}

/// A framework's empty mount point, a spinner, or a template still to be filled.
fn is_placeholder(node: Node) -> bool {
    if let Some(text) = node.as_text().map(str::trim) {
        let loading = says_loading(text);
        let in_code = || node.ancestors().any(|above| matches!(above.name(), "pre" | "code"));
        return loading || (text.contains("{{") && text.contains("}}") && !in_code());
    }
    let id = node.attr("id").unwrap_or_default();
    let is_mount_point = matches!(node.name(), "main" | "app-root" | "tbody")
        || matches!(id, "root" | "app" | "__next" | "__nuxt" | "___gatsby" | "svelte" | "main" | "content");
    let is_loading = node.attr("aria-busy") == Some("true")
        || node.classes().flat_map(name_words).any(|word| matches!(word, "spinner" | "skeleton"));
    let is_template = ["v-for", "v-cloak", "ng-repeat", "ng-cloak"].iter().any(|name| node.attr(name).is_some());
    is_loading || is_template || (is_mount_point && is_blank(node))
}

fn is_empty_container(node: Node) -> bool {
    let container = node.display() == Display::Block || node.name().contains('-');
    // A box that draws a rule is a finished divider, whatever a script may add below it.
    container
        && (node.attr("id").is_some() || matches!(node.name(), "ul" | "ol" | "table"))
        && is_blank(node)
        && node.name() != "hr"
        && node.named("hr").next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_document;

    #[test]
    fn pages_that_scripts_fill_are_shells() {
        let menu = format!("<nav>{}</nav>", "<a href=/>A section of the site</a>".repeat(80));
        let prose = format!("<p>{}</p>", "Words to read. ".repeat(60));
        for body in [
            "<div id=root></div><script src=app.js></script>",
            "<h1>The harbour's timetable for today</h1><p>Loading…</p><script src=a.js></script>",
            "<h1>The harbour's timetable for today</h1><ul id=l></ul><script>l.innerHTML = x</script>",
            "<h1>The harbour's timetable for today</h1><p>{{ ship.name }}</p><script type=module src=a.js></script>",
            "<h1>The harbour's timetable for today</h1><x-row v-for='ship in ships'></x-row><script src=a.js></script>",
            &format!("{prose}<table><tr><th>Shop<th>Stock<tr><td colspan=2>Loading</table><script src=a.js></script>"),
            &format!("{prose}<p id=price>Loading…</p><script>price.textContent = x</script>"),
            &format!("{prose}<table id=t><tr><td>1</table><script>fetch('/more').then(() => t.insertRow())</script>"),
            &format!("{menu}<main></main><footer>All rights are reserved</footer><script src=a.js></script>"),
        ] {
            assert!(is_shell(&test_document(body)), "{body}");
        }
    }

    #[test]
    fn short_and_finished_pages_are_not() {
        let long = format!("<p>{}</p><div id=app></div><script src=a.js></script>", "Words to read. ".repeat(60));
        let forum =
            format!("<div id=app></div><script src=a.js></script><noscript><p>{}</noscript>", "A post. ".repeat(200));
        for body in [
            &forum,
            "",
            "<p>Hi</p>",
            &format!("<p>{}</p><div id=notes><hr></div><script>notes.innerHTML += ''</script>", "Words. ".repeat(30)),
            "<p>Hi</p><script type=application/ld+json>{}</script>",
            "<h1>Closed today</h1><p>The harbour opens again on Monday.</p><script src=stats.js></script>",
            "<h1>Hi</h1><p>Closed today.</p><script src=stats.js></script>",
            "<h1>Loading dock hours</h1><p>It opens again on Monday.</p><script src=stats.js></script>",
            &long,
            &format!("{long}<div id=likes>Like <span>Loading...</span></div>"),
            &format!("{long}<table><tr><td>Alba<td>Loading<tr><td>Brio<td>At sea</table>"),
        ] {
            assert!(!is_shell(&test_document(body)), "{body}");
        }
    }
}
