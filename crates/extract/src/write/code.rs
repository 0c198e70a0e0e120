//! Code as its author wrote it, out of the markup that highlighters make of it.

use crate::dom::{Display, Node};
use crate::text::name_words;

/// Languages that highlighters name with no prefix, as in `class="sourceCode python"`.
const LANGUAGES: &str = "bash c clojure console cpp csharp css dart diff dockerfile elixir erlang go graphql haskell html \
    ini java javascript js json jsx julia kotlin latex lisp lua makefile markdown ocaml perl php powershell python r ruby \
    rust scala scss sh shell sql swift toml ts tsx typescript xml yaml zig";

impl Node<'_> {
    /// Whether this is code with an element for each line, where others have a `<pre>`.
    pub(crate) fn is_listing(self) -> bool {
        let names_code =
            |class| name_words(class).any(|word| matches!(word, "fragment" | "code" | "highlight" | "source"));
        self.name() == "div"
            && self.children().take(2).any(|first| first.name() == "div" && first.attr_has("class", "line"))
            && self.classes().any(names_code)
    }
}

/// Code with every space, without the line numbers and buttons that highlighters add.
pub(super) fn exact_text(code: Node) -> String {
    fn collect(node: Node, out: &mut String) {
        for child in node.children().filter(|&child| child.display() != Display::None && !is_gutter(child)) {
            out.extend(child.as_text().unwrap_or_default().chars().filter_map(|c| match c {
                '\u{A0}' => Some(' '),
                '\n' | '\t' => Some(c),
                _ => Some(c).filter(|c| !c.is_control()),
            }));
            match child.formula() {
                Some(formula) => out.push_str(formula),
                None if child.name() == "sup" && child.affixes().before.starts_with('^') => {
                    out.extend([child.affixes().before, &child.text(), child.affixes().after]);
                }
                None => collect(child, out),
            }
            let line_follows =
                || child.following_siblings().next().and_then(Node::as_text).is_some_and(|t| t.starts_with('\n'));
            let is_whole_lines = child.display() == Display::Block || has_next_version(child);
            let ends_line = is_whole_lines && !out.ends_with('\n') && !line_follows();
            if child.name() == "br" || ends_line {
                out.push('\n');
            }
        }
    }
    let mut out = String::new();
    collect(code, &mut out);
    out
}

/// Whether this is one of several versions of a sample, which a switch shows in turn.
fn has_next_version(code: Node) -> bool {
    let is_version = |node: Node| node.name() == "code" && node.classes().any(|class| class.starts_with("language-"));
    is_version(code) && code.following_siblings().next().is_some_and(is_version)
}

fn is_gutter(node: Node) -> bool {
    let numbers = |class: &str| matches!(class, "linenos" | "lineno" | "line-number" | "linenumber" | "gutter" | "ln");
    // `ttc` holds what pops up over a name.
    node.name() == "button"
        || node.attr("class") == Some("ttc")
        || (node.name() != "code" && node.classes().any(numbers))
        || numbers_lines(node)
}

/// Whether this is a cell that only counts the lines of the code in the next.
pub(super) fn numbers_lines(cell: Node) -> bool {
    let words =
        || cell.shown().filter_map(Node::as_text).flat_map(str::split_whitespace).map(|word| word.parse::<u32>().ok());
    let has_pre = |node: Node| node.named("pre").next().is_some();
    cell.name() == "td"
        && words()
            .next()
            .flatten()
            .is_some_and(|first| words().zip(u64::from(first)..).all(|(word, n)| word.map(u64::from) == Some(n)))
        && has_pre(cell)
        && cell.following_siblings().find(|next| next.is_element()).is_some_and(has_pre)
}

pub(super) fn longest_backticks(code: &str) -> usize {
    code.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

pub(super) fn language(pre: Node<'_>) -> Option<&str> {
    let named = |node| {
        let by_class = Node::classes(node).find_map(|class| {
            ["language-", "lang-", "highlight-source-", "highlight-"]
                .iter()
                .find_map(|prefix| class.strip_prefix(prefix))
        });
        let by_attribute = || ["data-language", "data-lang", "language"].iter().find_map(|name| node.filled_attr(name));
        let is_language = |word: &&str| LANGUAGES.split(' ').any(|known| word.eq_ignore_ascii_case(known));
        // Further out, a bare word such as `go` or `shell` is about something else.
        let is_code = matches!(node.name(), "pre" | "code") || node.has_class_word(&["highlight", "code", "source"]);
        let words = node.classes().map(|class| class.trim_start_matches("brush:").trim_start_matches("src-"));
        let mut words = words.map(|word| word.trim_end_matches(';')).chain(node.attr("lang")).filter(|_| is_code);
        by_class.or_else(by_attribute).or_else(|| words.find(is_language))
    };
    // With line numbers, a table stands between the code and the wrapper that names its language.
    let table = pre.ancestors().take(6).find(|above| above.name() == "table");
    let wrappers = [pre].into_iter().chain(table).flat_map(|inner| inner.and_ancestors().take(3));
    let name = pre.named("code").take(1).chain(wrappers).find_map(named)?;
    let is_plain = name_words(name).any(|word| matches!(word, "default" | "none" | "plaintext"));
    (!is_plain && name.chars().all(|c| c.is_ascii_alphanumeric() || "+#-_".contains(c))).then_some(name)
}
