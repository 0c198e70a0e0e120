//! Telling a page that scripts have yet to fill from one that is merely short.

use crate::dom::{Display, Document, Node};
use crate::text::{contains_ignoring_case, name_words, weight};

/// With this much text outside its menus, a page is worth reading as it is.
const ENOUGH: u32 = 600;
/// With less, any script may be what writes the page.
const NEXT_TO_NOTHING: u32 = 25;

impl Document {
    /// Whether the page has scripts that a browser would run.
    pub fn has_scripts(&self) -> bool {
        self.named("script").any(runs)
    }

    /// Whether the content is missing and the page's scripts would supply it.
    pub fn is_shell(&self) -> bool {
        let in_content = |node: Node| {
            node.display() != Display::None && !matches!(node.name(), "nav" | "header" | "footer" | "aside" | "select")
        };
        let mut text = 0;
        for run in self.body().descendants_where(in_content).filter_map(Node::as_text) {
            text += weight(run);
            if text >= ENOUGH {
                return false;
            }
        }
        let mut scripts = self.named("script").filter(|&script| runs(script)).peekable();
        if scripts.peek().is_none() {
            return false;
        }
        let content = || self.body().descendants_where(in_content);
        let writes = |script: Node| script.children().filter_map(Node::as_text).any(builds_content);
        let asks = || self.named("noscript").any(|note| contains_ignoring_case(&note.raw_text(), "javascript"));
        let has_control = || content().any(|node| matches!(node.name(), "input" | "textarea"));
        (text < NEXT_TO_NOTHING && !has_control())
            || content().any(is_placeholder)
            || (text < ENOUGH / 3 && asks())
            || (scripts.any(writes) && (text < ENOUGH / 6 || content().any(is_empty_container)))
    }
}

fn runs(script: Node) -> bool {
    script.filled_attr("type").is_none_or(|kind| kind == "module" || contains_ignoring_case(kind, "script"))
}

fn builds_content(script: &str) -> bool {
    const WAYS: [&str; 12] = [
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
    WAYS.iter().any(|way| script.contains(way))
}

fn is_blank(node: Node) -> bool {
    node.shown().all(|below| below.as_text().map_or(below.name() != "img", |text| text.trim().is_empty()))
}

/// A framework's empty mount point, a spinner, or a template still to be filled.
fn is_placeholder(node: Node) -> bool {
    if let Some(text) = node.as_text().map(str::trim) {
        let loading = text.len() < 40 && text.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("loading"));
        let in_code = || node.ancestors().any(|above| matches!(above.name(), "pre" | "code"));
        return loading || (text.contains("{{") && text.contains("}}") && !in_code());
    }
    let id = node.attr("id").unwrap_or_default();
    let mounts = matches!(node.name(), "main" | "app-root" | "tbody")
        || matches!(id, "root" | "app" | "__next" | "__nuxt" | "___gatsby" | "svelte" | "main" | "content");
    let waits = node.attr("aria-busy") == Some("true")
        || node.classes().flat_map(name_words).any(|word| matches!(word, "spinner" | "skeleton"));
    let repeats = ["v-for", "v-cloak", "ng-repeat", "ng-cloak"].iter().any(|name| node.attr(name).is_some());
    waits || repeats || (mounts && is_blank(node))
}

fn is_empty_container(node: Node) -> bool {
    let container = node.display() == Display::Block || node.name().contains('-');
    container && (node.attr("id").is_some() || matches!(node.name(), "ul" | "ol" | "table")) && is_blank(node)
}

#[cfg(test)]
mod tests {
    use crate::test_document;

    #[test]
    fn pages_that_scripts_fill_are_shells() {
        let menu = format!("<nav>{}</nav>", "<a href=/>A section of the site</a>".repeat(80));
        for body in [
            "<div id=root></div><script src=app.js></script>",
            "<h1>The harbour's timetable for today</h1><p>Loading…</p><script src=a.js></script>",
            "<h1>The harbour's timetable for today</h1><ul id=l></ul><script>l.innerHTML = x</script>",
            "<h1>The harbour's timetable for today</h1><p>{{ ship.name }}</p><script type=module src=a.js></script>",
            "<h1>The harbour's timetable for today</h1><x-row v-for='ship in ships'></x-row><script src=a.js></script>",
            &format!("{menu}<main></main><footer>All rights are reserved</footer><script src=a.js></script>"),
        ] {
            assert!(test_document(body).is_shell(), "{body}");
        }
    }

    #[test]
    fn short_and_finished_pages_are_not() {
        let long = format!("<p>{}</p><div id=app></div><script src=a.js></script>", "Words to read. ".repeat(60));
        for body in [
            "",
            "<p>Hi</p>",
            "<p>Hi</p><script type=application/ld+json>{}</script>",
            "<h1>Closed today</h1><p>The harbour opens again on Monday.</p><script src=stats.js></script>",
            &long,
        ] {
            assert!(!test_document(body).is_shell(), "{body}");
        }
    }
}
