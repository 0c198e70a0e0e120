//! Finding the formulas of a page, each once, however many forms its typesetter has left of it.

use html5ever::local_name;

use super::{Display, Document, Node, Role, katex, mathml};
use crate::text::{collapse_whitespace, contains_ignoring_case};

/// How far above a formula's source the element lies that holds all of its forms.
const WRAPPER_LEVELS: usize = 4;
/// A script that sets up a typesetter names it within this many bytes.
const SCRIPT_OPENING: usize = 300;

impl Document {
    pub(super) fn find_formulas(&mut self) {
        self.is_typeset = self.loads_typesetter();
        let (mut found, mut copies, mut end) = (Vec::new(), Vec::new(), 0);
        for node in self.body().descendants() {
            if node.index() < end {
                continue;
            }
            let Some((tex, is_displayed)) = source(node) else { continue };
            let wrapper = node.ancestors().take(WRAPPER_LEVELS).filter(is_wrapper).last();
            let wrapper = wrapper.filter(|wrapper| wrapper.index() >= end).unwrap_or(node);
            let is_script = wrapper.name() == "script";
            end = wrapper.range().end;
            if is_script {
                // MathJax 2 leaves its preview and its result just before the source.
                let before = node.preceding_siblings().take(4).filter(|near| near.is_element());
                copies.extend(before.take_while(is_by_mathjax).map(Node::index));
            }
            if (is_script || wrapper.display() != Display::None) && !tex.trim().is_empty() {
                copies.extend(wrapper.children().filter(|form| form.is_element()).map(Node::index));
                found.push((wrapper.index(), delimited(&tex, is_displayed)));
            }
        }
        for &(index, _) in &found {
            let node = &mut self.nodes[index];
            node.role = Role::Formula;
            if node.display == Display::None {
                node.display = Display::Inline;
            }
        }
        copies.into_iter().for_each(|index| self.nodes[index].display = Display::None);
        self.formulas = found;
    }

    fn loads_typesetter(&self) -> bool {
        self.named("script")
            .filter_map(|script| script.attr("src").or_else(|| script.children().next()?.as_text()))
            .any(|script| {
                let opening = &script[..script.floor_char_boundary(SCRIPT_OPENING)];
                contains_ignoring_case(opening, "mathjax") || contains_ignoring_case(opening, "katex")
            })
    }
}

impl<'a> Node<'a> {
    /// The formula that this element shows, as TeX between dollar signs.
    pub(crate) fn formula(self) -> Option<&'a str> {
        if self.data().role != Role::Formula {
            return None;
        }
        let formulas = &self.document().formulas;
        Some(&formulas[formulas.binary_search_by_key(&self.index(), |(index, _)| *index).ok()?].1)
    }
}

/// The TeX that `node` holds or stands for, and whether it is displayed on a line of its own.
fn source(node: Node) -> Option<(String, bool)> {
    match node.data().name {
        local_name!("math") => Some((of_mathml(node), node.attr("display") == Some("block"))),
        local_name!("script") => {
            let mode = node.attr("type")?.strip_prefix("math/tex")?;
            Some((node.raw_text(), mode.contains("display")))
        }
        local_name!("img") => {
            let names_tex = |class| matches!(class, "math" | "latex" | "tex" | "formulaInl" | "formulaDsp");
            let is_in_box = || node.ancestors().take(2).any(|above| above.attr("class") == Some("math"));
            let tex = node.filled_attr("alt").filter(|_| node.classes().any(names_tex) || is_in_box())?;
            Some(undelimited(tex))
        }
        local_name!("span") if node.known_attr(&local_name!("class")) == Some("katex-html") => {
            Some((katex::tex(node), node.ancestors().take(2).any(|above| above.attr_has("class", "katex-display"))))
        }
        local_name!("span") | local_name!("div") => {
            let is_tex = |text: &&str| {
                node.document().is_typeset || ["\\(", "\\[", "$"].iter().any(|it| text.trim().starts_with(it))
            };
            let text = node.children().next()?.as_text().filter(|_| node.range().len() == 2);
            let (tex, is_displayed) =
                undelimited(text.filter(|_| node.classes().any(|it| it == "math")).filter(is_tex)?);
            Some((tex, is_displayed || node.display() == Display::Block || node.attr_has("class", "display")))
        }
        _ if node.name() == "mjx-container" => {
            let given = || node.descendants().find_map(|below| below.filled_attr("data-latex")).map(str::to_owned);
            let tex = given().or_else(|| node.named("math").next().map(of_mathml)).unwrap_or_else(|| mathml::tex(node));
            Some((tex, node.attr("display") == Some("true")))
        }
        _ => None,
    }
}

fn of_mathml(math: Node) -> String {
    let is_tex = |note: &Node| note.attr("encoding").is_some_and(|kind| kind.to_lowercase().ends_with("tex"));
    let given = math.named("annotation").find(is_tex).map(Node::raw_text);
    given.or_else(|| math.filled_attr("alttext").map(str::to_owned)).unwrap_or_else(|| mathml::tex(math))
}

fn is_wrapper(node: &Node) -> bool {
    node.classes().any(|class| matches!(class, "katex" | "mwe-math-element")) || is_by_mathjax(node)
}

fn is_by_mathjax(node: &Node) -> bool {
    node.classes().any(|class| class.starts_with("MathJax") || class == "MJXc-display")
}

fn undelimited(text: &str) -> (String, bool) {
    let text = text.trim();
    for (open, close, is_displayed) in
        [("\\(", "\\)", false), ("\\[", "\\]", true), ("$$", "$$", true), ("$", "$", false)]
    {
        if let Some(tex) = text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)) {
            return (tex.to_owned(), is_displayed);
        }
    }
    (text.to_owned(), false)
}

/// TeX on one line between dollar signs, two if it is displayed.
pub(crate) fn delimited(tex: &str, is_displayed: bool) -> String {
    // A comment ends with its line, and would take the rest of the formula once the lines are joined.
    let lines: Vec<&str> = tex.trim().lines().collect();
    let comment = |line: &str| line.match_indices('%').map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'));
    let code = |line: &&'_ str| line[..comment(line).filter(|_| lines.len() > 1).unwrap_or(line.len())].to_owned();
    let tex = collapse_whitespace(&lines.iter().map(code).collect::<Vec<_>>().join(" "));
    // TeX ignores these spaces, and with them no Markdown reader finds a tag or a link in the formula.
    let tex = tex.replace("< ", "<").replace('<', "< ").replace("](", "] (").replace(char::is_control, "");
    let sign = if is_displayed { "$$" } else { "$" };
    format!("{sign}{}{sign}", tex.trim_end())
}
