//! Presentation MathML as TeX. MathJax keeps MathML's structure in what it draws, so that is read too.

use unicode_normalization::UnicodeNormalization;

use super::{Display, Node};
use crate::text::collapse_whitespace;

/// Each sign, followed by its command.
const COMMANDS: &str = "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu \
    ξxi πpi ρrho σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi \
    ΨPsi ΩOmega ∑sum ∏prod ∫int ∮oint ∞infty ∂partial ∇nabla ±pm ∓mp ×times ÷div ⋅cdot ·cdot ≤le ≥ge ≠ne ≈approx \
    ≡equiv ∼sim ∝propto ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg ∧land ∨lor →to \
    ←leftarrow ⇒Rightarrow ⇔Leftrightarrow …ldots ⋯cdots ⟨langle ⟩rangle \\backslash";
pub(super) const FUNCTIONS: [&str; 14] =
    ["sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "log", "ln", "exp", "lim", "min", "max", "det"];
const ELEMENTS: &str = "math mi mn mo mtext ms mspace mrow mstyle mpadded mphantom menclose merror mfrac msqrt mroot msup \
    msub msubsup mover munder munderover mmultiscripts mprescripts none mfenced mtable mtr mlabeledtr mtd semantics TeXAtom texatom";

/// The name of the MathML element that `node` is, or that MathJax has drawn it for.
fn kind(node: Node<'_>) -> &str {
    node.attr("data-mml-node").unwrap_or_else(|| node.name().trim_start_matches("mjx-"))
}

/// The nearest MathML elements below `node`.
fn arguments(node: Node<'_>) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    let look_inside = |below| {
        let is_argument = ELEMENTS.split(' ').any(|name| name == kind(below));
        if is_argument && below.display() != Display::None && below.parent().is_none_or(|it| it.name() != "mjx-surd") {
            found.push(below);
        }
        !is_argument && below.display() != Display::None
    };
    node.descendants_where(look_inside).for_each(drop);
    found
}

pub(super) fn tex(node: Node) -> String {
    let kind = kind(node);
    if matches!(kind, "mi" | "mn" | "mo" | "mtext" | "ms") {
        return token(node, kind);
    }
    let mut parts: Vec<String> = arguments(node).into_iter().map(tex).collect();
    let (is_svg, is_html) = (node.attr("data-mml-node").is_some(), node.name().starts_with("mjx-"));
    // MathJax has the parts in the order in which it draws them.
    match (kind, parts.len()) {
        ("msubsup", 3) if is_svg || is_html => parts.swap(1, 2),
        ("munderover", 3) if is_html => parts.rotate_left(1),
        ("mover" | "mroot", 2) if is_html => parts.swap(0, 1),
        ("msqrt" | "mroot", 2..) if is_svg => drop(parts.pop()),
        _ => {}
    }
    match (kind, &parts[..]) {
        ("mfrac", [top, bottom]) if node.attr("linethickness").is_some_and(|it| matches!(it, "0" | "0px" | "0pt")) => {
            format!("{{{top} \\atop {bottom}}}")
        }
        ("mfrac", [top, bottom]) => format!("\\frac{{{top}}}{{{bottom}}}"),
        ("msqrt", _) => format!("\\sqrt{{{}}}", row(&parts)),
        ("menclose", _) => enclosed(node.attr("notation").unwrap_or_default(), row(&parts)),
        ("mroot", [base, index]) => format!("\\sqrt[{index}]{{{base}}}"),
        ("msup", [base, power]) => format!("{}^{{{power}}}", grouped(base)),
        ("munder", [base, under]) if !base.starts_with('\\') => format!("\\underset{{{under}}}{{{base}}}"),
        ("msub" | "munder", [base, index]) => format!("{}_{{{index}}}", grouped(base)),
        ("msubsup" | "munderover", [base, low, high]) => format!("{}_{{{low}}}^{{{high}}}", grouped(base)),
        ("mover", [base, over]) => format!("{}{{{base}}}", accent(over)),
        ("mmultiscripts", [base, scripts @ ..]) => multiscripts(node, base, scripts),
        ("mfenced", _) => {
            let fence = |name, usual| symbols(node.attr(name).unwrap_or(usual));
            row(&[fence("open", "("), parts.join(","), fence("close", ")")])
        }
        ("mtable", _) => format!("\\begin{{matrix}}{}\\end{{matrix}}", parts.join(" \\\\ ")),
        ("mtr" | "mlabeledtr", _) => parts.join(" & "),
        ("semantics", [first, ..]) => first.clone(),
        ("mspace", _) => " ".to_owned(),
        ("mphantom", _) => String::new(),
        (_, []) => symbols(&characters(node)),
        _ => row(&parts),
    }
}

/// `content` with each line that `notation` draws over, under, around or through it.
fn enclosed(notation: &str, content: String) -> String {
    let commands = [
        ("top", "overline"),
        ("bottom", "underline"),
        ("radical", "sqrt"),
        ("box", "boxed"),
        ("roundedbox", "boxed"),
        ("updiagonalstrike", "cancel"),
        ("downdiagonalstrike", "bcancel"),
        ("horizontalstrike", "sout"),
    ];
    let drawn = commands.into_iter().filter(|(name, _)| notation.split_ascii_whitespace().any(|own| own == *name));
    drawn.fold(content, |inner, (_, command)| format!("\\{command}{{{inner}}}"))
}

/// Pairs of an index and a power, which stand before the base once `<mprescripts>` has come.
fn multiscripts(node: Node, base: &str, scripts: &[String]) -> String {
    let divider = arguments(node).into_iter().skip(1).position(|script| kind(script) == "mprescripts");
    let (after, before) = divider.map_or((scripts, &[][..]), |at| (&scripts[..at], &scripts[at + 1..]));
    let written = |scripts: &[String]| -> String {
        let signed = scripts.iter().zip(['_', '^'].into_iter().cycle()).filter(|(script, _)| !script.is_empty());
        signed.map(|(script, sign)| format!("{sign}{{{script}}}")).collect()
    };
    format!("{}{}{}{}", if before.is_empty() { "" } else { "{}" }, written(before), grouped(base), written(after))
}

/// Parts side by side, with a space where a letter would run on from a command.
pub(super) fn row(parts: &[String]) -> String {
    let mut row = String::new();
    let mut ends_in_command = false;
    for part in parts.iter().filter(|part| !part.is_empty()) {
        if ends_in_command && part.starts_with(char::is_alphanumeric) {
            row.push(' ');
        }
        row += part;
        let stem = part.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        ends_in_command = stem.len() < part.len() && stem.ends_with('\\');
    }
    row
}

/// `base` as one term, which a power or an index then applies to.
pub(super) fn grouped(base: &str) -> String {
    let is_one_term = base.chars().count() == 1
        || (!base.is_empty() && base.chars().all(|c| c.is_ascii_digit()))
        || base.strip_prefix('\\').is_some_and(|name| name.chars().all(char::is_alphabetic))
        || (base.starts_with('(') && base.ends_with(')'));
    if is_one_term { base.to_owned() } else { format!("{{{base}}}") }
}

pub(super) fn accent(over: &str) -> String {
    match over {
        "^" | "ˆ" | "\u{302}" => "\\hat".to_owned(),
        "¯" | "ˉ" | "‾" | "―" | "\\_" | "\u{304}" => "\\overline".to_owned(),
        "~" | "˜" | "\u{303}" => "\\tilde".to_owned(),
        "˙" | "." | "\u{307}" => "\\dot".to_owned(),
        "\\to" | "\u{20D7}" => "\\vec".to_owned(),
        _ => format!("\\overset{{{over}}}"),
    }
}

fn token(node: Node, kind: &str) -> String {
    let text = characters(node);
    match kind {
        _ if text.is_empty() => text,
        _ if FUNCTIONS.contains(&&*text) => format!("\\{text}"),
        "mtext" | "ms" => format!("\\text{{{}}}", symbols(&text)),
        "mi" if text.chars().count() > 1 => format!("\\mathrm{{{}}}", symbols(&text)),
        _ => symbols(&text),
    }
}

/// An element's text. MathJax draws each character as a shape, and names it by its code point.
fn characters(node: Node) -> String {
    let drawn = |shape: Node| {
        let code = shape.attr("data-c").or_else(|| shape.classes().find_map(|class| class.strip_prefix("mjx-c")))?;
        char::from_u32(u32::from_str_radix(code, 16).ok()?)
    };
    let written: String = node.shown().filter_map(Node::as_text).collect();
    if written.trim().is_empty() { node.shown().filter_map(drawn).collect() } else { collapse_whitespace(&written) }
}

pub(super) fn symbols(text: &str) -> String {
    let symbol = |c: char| {
        // The italic and bold letters of Unicode's mathematical alphabets.
        let c = if matches!(c, '\u{1D400}'..='\u{1D7FF}' | 'ℎ') { c.nfkc().next().unwrap_or(c) } else { c };
        match c {
            '−' => "-".to_owned(),
            // Invisible operators, such as that between a function and its argument.
            '\u{2061}'..='\u{2064}' => String::new(),
            '{' | '}' | '%' | '#' | '&' | '$' | '_' => format!("\\{c}"),
            _ if c.is_ascii() && c != '\\' => c.to_string(),
            _ => {
                COMMANDS.split(' ').find_map(|it| it.strip_prefix(c)).map_or(c.to_string(), |name| format!("\\{name}"))
            }
        }
    };
    row(&text.chars().map(symbol).collect::<Vec<_>>())
}
