//! What KaTeX draws as TeX, for pages that ask it for HTML alone and so have neither the source nor MathML.

use super::Node;
use super::mathml::{FUNCTIONS, accent, grouped, row, symbols};

/// A part that is raised or lowered by less than this many ems stands on the line.
const ON_THE_LINE: f32 = 0.01;

/// One of the parts that KaTeX sets above each other.
struct Level<'a> {
    node: Node<'a>,
    /// How far above the line it stands, in ems.
    rise: f32,
    tex: String,
}

pub(super) fn tex(node: Node) -> String {
    if let Some(text) = node.as_text() {
        return symbols(&text.replace('\u{200b}', "").replace('\u{a0}', " "));
    }
    let has = |class| is(node, class);
    let filled = || levels(node).into_iter().map(|level| level.tex).filter(|tex| !tex.is_empty());
    let text = || node.raw_text();
    if has("mfrac") {
        let [bottom, top] = &filled().collect::<Vec<_>>()[..] else { return filled().collect() };
        let has_line = levels(node).iter().any(|level| level.node.children().any(|part| is(part, "frac-line")));
        if has_line { format!("\\frac{{{top}}}{{{bottom}}}") } else { format!("{{{top} \\atop {bottom}}}") }
    } else if has("msupsub") {
        levels(node).iter().map(script).collect()
    } else if has("op-limits") {
        let (limits, base): (Vec<_>, Vec<_>) =
            levels(node).into_iter().partition(|level| level.node.children().any(|part| is(part, "mtight")));
        base.into_iter().map(|level| level.tex).chain(limits.iter().map(script)).collect()
    } else if has("sqrt") {
        let index = node.children().find(|part| is(*part, "root")).map(|root| format!("[{}]", tex(root)));
        format!("\\sqrt{}{{{}}}", index.unwrap_or_default(), filled().collect::<String>())
    } else if has("accent")
        && let [base, over] = &levels(node)[..]
    {
        // An arrow is a drawing, and has no text.
        format!("{}{{{}}}", if over.tex.is_empty() { "\\vec".to_owned() } else { accent(&over.tex) }, base.tex)
    } else if has("overline") || has("underline") {
        format!("\\{}line{{{}}}", if has("overline") { "over" } else { "under" }, filled().collect::<String>())
    } else if has("mtable") {
        matrix(node)
    } else if has("text") {
        format!("\\text{{{}}}", parts(node))
    } else if has("mathbb") || has("mathbf") || has("mathcal") {
        let font = node.classes().find(|class| class.starts_with("math")).unwrap_or_default();
        format!("\\{font}{{{}}}", parts(node))
    } else if has("mop") && FUNCTIONS.contains(&&*text()) {
        format!("\\{}", text())
    } else {
        // KaTeX draws "not equal" as a private stroke over the sign.
        parts(node).replace("\u{e020}=", "\\ne ")
    }
}

fn is(node: Node, class: &str) -> bool {
    node.classes().any(|own| own.strip_prefix("katex-").unwrap_or(own) == class)
}

/// The children side by side. Scripts apply to all that stands before them.
fn parts(node: Node) -> String {
    let mut parts = Vec::new();
    for child in node.children() {
        if is(child, "msupsub") {
            parts = vec![grouped(&row(&parts))];
        }
        parts.push(tex(child));
    }
    row(&parts)
}

fn script(level: &Level) -> String {
    format!("{}{{{}}}", if level.rise > ON_THE_LINE { '^' } else { '_' }, level.tex)
}

/// The levels of the stack that is a child of `node`, in the order of the markup.
fn levels(node: Node<'_>) -> Vec<Level<'_>> {
    let stack = node.children().find(|part| is(*part, "vlist-t"));
    let list = stack.and_then(|stack| stack.descendants().find(|part| is(*part, "vlist")));
    let level = |node| {
        // Each level is moved up from below a strut that is higher than any of them.
        let strut = ems(Node::children(node).next()?, "height")?;
        Some(Level { node, rise: -ems(node, "top")? - strut, tex: parts(node) })
    };
    list.into_iter().flat_map(Node::children).filter_map(level).collect()
}

fn ems(node: Node, property: &str) -> Option<f32> {
    let mut declarations = node.attr("style")?.split(';').filter_map(|declaration| declaration.split_once(':'));
    declarations.find(|(name, _)| name.trim() == property)?.1.trim().strip_suffix("em")?.parse().ok()
}

/// A table is drawn column by column, each from the top.
fn matrix(table: Node) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for column in table.children() {
        for (index, level) in levels(column).into_iter().enumerate() {
            rows.resize(rows.len().max(index + 1), Vec::new());
            rows[index].push(level.tex);
        }
    }
    let rows: Vec<String> = rows.iter().map(|cells| cells.join(" & ")).collect();
    format!("\\begin{{matrix}}{}\\end{{matrix}}", rows.join(" \\\\ "))
}
