//! Evaluating a parsed XPath.

use std::collections::BTreeMap;

use super::Selected;
use super::parse::{Axis, Expression, Start, Step};
use crate::dom::Node;
use crate::step_budget::{BYTES_PER_STEP, spend};
use crate::text::collapse_whitespace;

/// The steps that it costs to gather an item into a set, or to work an expression out.
const STEPS_PER_VALUE: usize = 8;

/// A node, or one of its attributes by position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item<'a>(Node<'a>, Option<usize>);

impl<'a> Item<'a> {
    fn attribute(self) -> Option<(&'a str, &'a str)> {
        self.0.attrs().nth(self.1?)
    }

    fn name(self) -> &'a str {
        self.attribute().map_or(self.0.name(), |(name, _)| name)
    }

    fn string(self) -> String {
        let own = self.attribute().map(|(_, value)| value).or(self.0.as_text());
        let (text, nodes) = own.map_or_else(|| (self.0.raw_text(), self.0.range().len()), |own| (own.to_owned(), 1));
        spend(STEPS_PER_VALUE + nodes + text.len() / BYTES_PER_STEP);
        text
    }

    pub fn selected(self) -> Selected<'a> {
        match (self.attribute(), self.0.as_text()) {
            (Some(("value", _)), _) if self.0.attr_has("type", "password") => Selected::Text(String::new()),
            (Some((name, value)), _) => Selected::Attribute(name, value),
            (None, Some(text)) => Selected::Text(text.to_owned()),
            (None, None) => Selected::Element(self.0),
        }
    }

    /// The items along `axis`, nearest first.
    fn along(self, axis: Axis) -> Box<dyn Iterator<Item = Self> + 'a> {
        let Self(node, attribute) = self;
        let all = move |range: std::ops::Range<usize>| range.map(move |index| node.document().node(index));
        let nodes: Box<dyn Iterator<Item = Node<'a>>> = match axis {
            Axis::Itself => return Box::new([self].into_iter()),
            Axis::Parent if attribute.is_some() => Box::new([node].into_iter()),
            Axis::Ancestor if attribute.is_some() => Box::new(node.and_ancestors()),
            _ if attribute.is_some() => Box::new([].into_iter()),
            Axis::Attribute => return Box::new((0..node.attrs().count()).map(move |at| Self(node, Some(at)))),
            Axis::Ancestor => Box::new(node.ancestors()),
            Axis::AncestorOrSelf => Box::new(node.and_ancestors()),
            Axis::Child => Box::new(node.children()),
            Axis::Descendant => Box::new(node.descendants()),
            Axis::DescendantOrSelf => Box::new(all(node.range())),
            Axis::Following => Box::new(all(node.range().end..node.document().node_count())),
            Axis::FollowingSibling => Box::new(node.following_siblings()),
            Axis::Parent => Box::new(node.parent().into_iter()),
            Axis::Preceding => Box::new(all(0..node.index()).rev().filter(move |earlier| !earlier.contains(node))),
            Axis::PrecedingSibling => Box::new(node.preceding_siblings()),
        };
        Box::new(nodes.map(|node| Self(node, None)))
    }

    fn passes(self, test: &str) -> bool {
        spend(2);
        match test {
            "node()" => true,
            "text()" => self.0.as_text().is_some(),
            "*" => self.0.is_element(),
            name => self.name().eq_ignore_ascii_case(name),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Value<'a> {
    Items(Vec<Item<'a>>),
    Text(String),
    Number(f64),
    Truth(bool),
}

impl<'a> Value<'a> {
    pub fn into_string(self) -> String {
        match self {
            Self::Items(items) => items.first().map(|item| item.string()).unwrap_or_default(),
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
            Self::Truth(truth) => truth.to_string(),
        }
    }

    fn number(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Truth(truth) => f64::from(*truth),
            other => other.clone().into_string().trim().parse().unwrap_or(f64::NAN),
        }
    }

    fn truth(&self) -> bool {
        match self {
            Self::Items(items) => !items.is_empty(),
            Self::Text(text) => !text.is_empty(),
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::Truth(truth) => *truth,
        }
    }

    fn into_items(self) -> Vec<Item<'a>> {
        if let Self::Items(items) = self { items } else { Vec::new() }
    }

    /// A comparison holds for a set if it holds for any of its members.
    fn members(self) -> Vec<Self> {
        match self {
            Self::Items(items) => items.into_iter().map(|item| Self::Text(item.string())).collect(),
            single => vec![single],
        }
    }
}

fn in_order<'a>(items: impl Iterator<Item = Item<'a>>) -> Vec<Item<'a>> {
    let mut sorted = BTreeMap::new();
    sorted.extend(items.inspect(|_| spend(STEPS_PER_VALUE)).map(|item| ((item.0.index(), item.1), item)));
    sorted.into_values().collect()
}

fn compare(operator: &str, left: &Value, right: &Value) -> bool {
    let length = |value: &Value| if let Value::Text(text) = value { text.len() } else { 0 };
    spend(2 + (length(left) + length(right)) / BYTES_PER_STEP);
    let equal = || match (left, right) {
        (Value::Text(left), Value::Text(right)) => left == right,
        (Value::Truth(_), _) | (_, Value::Truth(_)) => left.truth() == right.truth(),
        _ => left.number() == right.number(),
    };
    match operator {
        "=" => equal(),
        "!=" => !equal(),
        "<" => left.number() < right.number(),
        "<=" => left.number() <= right.number(),
        ">" => left.number() > right.number(),
        _ => left.number() >= right.number(),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    scope: Node<'a>,
    item: Item<'a>,
    position: usize,
    size: usize,
}

impl<'a> Context<'a> {
    pub fn at(scope: Node<'a>) -> Self {
        Self { scope, item: Item(scope, None), position: 1, size: 1 }
    }

    pub fn evaluate(self, expression: &Expression) -> Value<'a> {
        spend(STEPS_PER_VALUE);
        match expression {
            Expression::Text(text) => Value::Text(text.clone()),
            Expression::Number(number) => Value::Number(*number),
            Expression::Call(name, arguments) => self.call(name, arguments.iter().map(|a| self.evaluate(a)).collect()),
            Expression::Binary(operator, left, right) => self.operate(operator, self.evaluate(left), right),
            Expression::Path(start, steps) => {
                let items = match start {
                    Start::Here => vec![self.item],
                    Start::Root => vec![Item(self.scope.document().root(), None)],
                    Start::Scope => vec![Item(self.scope, None)],
                    Start::Filtered(primary, predicates) => {
                        self.filter(self.evaluate(primary).into_items(), predicates)
                    }
                };
                Value::Items(
                    steps
                        .iter()
                        .fold(items, |items, step| in_order(items.into_iter().flat_map(|item| self.step(item, step)))),
                )
            }
        }
    }

    fn step(self, from: Item<'a>, step: &Step) -> Vec<Item<'a>> {
        // `following-sibling::dd[1]` in each of many records must not walk all the siblings each time.
        let needed = if let Some(Expression::Number(position)) = step.predicates.first() {
            *position as usize
        } else {
            usize::MAX
        };
        self.filter(
            from.along(step.axis).filter(|item| item.passes(&step.test)).take(needed).collect(),
            &step.predicates,
        )
    }

    fn filter(self, items: Vec<Item<'a>>, predicates: &[Expression]) -> Vec<Item<'a>> {
        predicates.iter().fold(items, |items, predicate| {
            let size = items.len();
            let holds = |&(position, item): &(usize, Item<'a>)| match (Self { item, position, size, ..self })
                .evaluate(predicate)
            {
                Value::Number(wanted) => wanted == position as f64,
                other => other.truth(),
            };
            (1..).zip(items).filter(holds).map(|(_, item)| item).collect()
        })
    }

    fn operate(self, operator: &str, left: Value<'a>, right: &Expression) -> Value<'a> {
        let right = || self.evaluate(right);
        match operator {
            "or" => Value::Truth(left.truth() || right().truth()),
            "and" => Value::Truth(left.truth() && right().truth()),
            "|" => Value::Items(in_order(left.into_items().into_iter().chain(right().into_items()))),
            "+" => Value::Number(left.number() + right().number()),
            "-" => Value::Number(left.number() - right().number()),
            "*" => Value::Number(left.number() * right().number()),
            "div" => Value::Number(left.number() / right().number()),
            "mod" => Value::Number(left.number() % right().number()),
            _ => {
                let right = right().members();
                Value::Truth(left.members().iter().any(|left| right.iter().any(|right| compare(operator, left, right))))
            }
        }
    }

    fn call(self, name: &str, arguments: Vec<Value<'a>>) -> Value<'a> {
        let argument = |at: usize| arguments.get(at).cloned().unwrap_or_else(|| Value::Items(vec![self.item]));
        let text = |at: usize| argument(at).into_string();
        match name {
            "true" | "false" => Value::Truth(name == "true"),
            "boolean" => Value::Truth(argument(0).truth()),
            "not" => Value::Truth(!argument(0).truth()),
            "contains" => Value::Truth(text(0).contains(&text(1))),
            "starts-with" => Value::Truth(text(0).starts_with(&text(1))),
            "ends-with" => Value::Truth(text(0).ends_with(&text(1))),
            "position" => Value::Number(self.position as f64),
            "last" => Value::Number(self.size as f64),
            "count" => Value::Number(argument(0).into_items().len() as f64),
            "number" => Value::Number(argument(0).number()),
            "sum" => Value::Number(argument(0).members().iter().map(Value::number).sum()),
            "string-length" => Value::Number(text(0).chars().count() as f64),
            "name" | "local-name" => {
                Value::Text(argument(0).into_items().first().map_or("", |item| item.name()).to_owned())
            }
            "normalize-space" => Value::Text(collapse_whitespace(&text(0))),
            "concat" => Value::Text((0..arguments.len()).map(text).collect()),
            "substring-before" => Value::Text(text(0).split_once(&text(1)).unwrap_or_default().0.to_owned()),
            "substring-after" => Value::Text(text(0).split_once(&text(1)).unwrap_or_default().1.to_owned()),
            "substring" => {
                let start = argument(1).number().round();
                let end = arguments.get(2).map_or(f64::INFINITY, |length| start + length.number().round());
                Value::Text(
                    (1..)
                        .zip(text(0).chars())
                        .filter(|(at, _)| (start..end).contains(&f64::from(*at)))
                        .map(|(_, c)| c)
                        .collect(),
                )
            }
            "translate" => {
                let (source, from, to) = (text(0), text(1), text(2));
                spend(source.len().saturating_mul(from.len()) / (4 * BYTES_PER_STEP));
                Value::Text(
                    source
                        .chars()
                        .filter_map(|c| from.chars().position(|f| f == c).map_or(Some(c), |at| to.chars().nth(at)))
                        .collect(),
                )
            }
            _ => Value::Text(text(0)),
        }
    }
}
