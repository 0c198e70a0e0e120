//! Writing nodes back as HTML, either as they are or reduced to their structure.

use super::Format;
use crate::content::Content;
use crate::dom::Node;
use crate::media::image_source;

impl Node<'_> {
    /// An element with its own tags.
    pub fn outer_html(self) -> String {
        let mut out = String::new();
        write(self, None, &mut out);
        out
    }
}

pub(super) fn clean_html(content: &Content) -> String {
    let mut out = String::new();
    content.roots(Format::Html).for_each(|root| write(root, Some(content), &mut out));
    out
}

fn write(node: Node, clean: Option<&Content>, out: &mut String) {
    if let Some(text) = node.as_text() {
        let is_code = node.parent().is_some_and(|parent| matches!(parent.name(), "script" | "style" | "noscript"));
        return if is_code { out.push_str(text) } else { escape(text, false, out) };
    }
    let name = node.name();
    if let Some(content) = clean {
        match name {
            _ if node.formula().is_some() || name == "svg" => return escape(&node.text(), false, out),
            "iframe" | "frame" => return out.extend(content.frame_text(node)),
            "select" | "textarea" | "input" | "object" | "embed" | "source" => return,
            _ => {}
        }
    }
    if let Some(title) = clean.and_then(|content| content.tab_title(node, Format::Html)) {
        out.push_str("<p><b>");
        escape(&title, false, out);
        out.push_str("</b></p>");
    }
    let is_wrapper =
        matches!(name, "html" | "body" | "span" | "font" | "form" | "slot" | "picture" | "xmp" | "plaintext");
    let has_tags = !(name.is_empty() || clean.is_some_and(|content| is_wrapper || (name == "a" && !content.has_links)));
    if has_tags {
        out.extend(["<", name]);
        match clean {
            Some(_) => clean_attributes(node, out),
            None => node.attrs().filter(|&(key, _)| !is_password(node, key)).for_each(|(k, v)| attribute(k, v, out)),
        }
        out.push('>');
    }
    for child in node.children().filter(|&child| clean.is_none_or(|content| content.keeps(child, Format::Html))) {
        write(child, clean, out);
    }
    let is_void = matches!(
        name,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "source"
            | "track"
            | "wbr"
    );
    if has_tags && !is_void {
        out.extend(["</", name, ">"]);
    }
}

fn is_password(node: Node, key: &str) -> bool {
    key == "value" && node.attr_has("type", "password")
}

fn clean_attributes(node: Node, out: &mut String) {
    let address = match node.name() {
        "img" => image_source(node).map(|source| ("src", source)),
        _ => node.attr("href").map(|href| ("href", href)),
    };
    if let Some((key, url)) = address.and_then(|(key, href)| Some((key, node.document().resolve(href)?)))
        && matches!(url.scheme(), "http" | "https" | "mailto" | "tel" | "file")
    {
        attribute(key, url.as_str(), out);
    }
    let structural = |key: &str| matches!(key, "alt" | "colspan" | "rowspan" | "start" | "datetime" | "lang" | "dir");
    node.attrs().filter(|(key, _)| structural(key)).for_each(|(key, value)| attribute(key, value, out));
}

fn attribute(key: &str, value: &str, out: &mut String) {
    out.extend([" ", key, "=\""]);
    escape(value, true, out);
    out.push('"');
}

fn escape(text: &str, quoted: bool, out: &mut String) {
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' if quoted => out.push_str("&quot;"),
            _ => out.push(c),
        }
    }
}
