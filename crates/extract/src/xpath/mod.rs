//! XPath 1.0 over our tree: all axes but `namespace`, predicates, operators and the usual functions.

mod evaluate;
mod parse;

use crate::dom::Node;
use evaluate::{Context, Value};
use parse::Expression;

/// An XPath that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{source_text:?} is not an XPath that can be used: {cause}; write one such as \".//a/@href\"")]
pub struct XPathError {
    source_text: String,
    cause: String,
}

/// One thing that an XPath selects.
#[derive(Clone, Debug)]
pub(crate) enum Selected<'a> {
    Element(Node<'a>),
    /// An attribute's name and value.
    Attribute(&'a str, &'a str),
    Text(String),
}

#[derive(Clone, Debug)]
pub(crate) struct XPath(Expression);

impl XPath {
    pub fn parse(source: &str) -> Result<Self, XPathError> {
        parse::parse(source)
            .map(Self)
            .map_err(|cause| XPathError { source_text: crate::text::clip(source, 200), cause })
    }

    /// What the path selects from `scope`, in document order. A path that starts with `//` searches `scope` too.
    pub fn select<'a>(&self, scope: Node<'a>) -> Vec<Selected<'a>> {
        match Context::at(scope).evaluate(&self.0) {
            Value::Items(items) => items.into_iter().map(evaluate::Item::selected).collect(),
            other => vec![Selected::Text(other.into_string())],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_axes_and_functions_select_what_the_standard_says() {
        let html = "<ul id=l><li class='a b'>One <b>1</b></li><li><a href=/2>Two</a></li><li data-n=3>Three</li></ul><dl><dt>Mass<dd>4 kg<dt>Size<dd>L</dl>";
        let document = crate::test_document(html);
        for (path, expected) in [
            ("//li[2]/a/@href", "/2"),
            ("//LI[last()]", "Three"),
            ("(//li | //dt)[position() > 2]", "Three|Mass|Size"),
            (".//li[contains(concat(' ', @class, ' '), ' b ')]/text()", "One "),
            ("//dt[normalize-space(.)='Mass']/following-sibling::dd[1]", "4 kg"),
            ("//dd[2]/preceding-sibling::*[1]", "Size"),
            ("//b/ancestor::*[@id]/@id", "l"),
            ("//a/../../li[not(*) and @data-n >= 3]", "Three"),
            ("count(//li) * 2 - 1", "5"),
            ("substring-before(//dd, ' ')", "4"),
            ("translate(substring(//a, 2, 2), 'wo', 'W')", "W"),
            ("//li[starts-with(., 'T')][1]", "Two"),
        ] {
            let text = |selected| match selected {
                Selected::Element(node) => node.text(),
                Selected::Attribute(_, value) => value.to_owned(),
                Selected::Text(text) => text,
            };
            let found: Vec<String> =
                XPath::parse(path).unwrap().select(document.root()).into_iter().map(text).collect();
            assert_eq!(found.join("|"), expected, "{path}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_refused() {
        for path in ["", "//li[", "//a/@", "upper(.)", "contains(.)", "sideways::a", "'open", &"(".repeat(500)] {
            assert!(XPath::parse(path).is_err(), "{path}");
        }
    }
}
