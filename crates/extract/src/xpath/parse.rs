//! Reading an XPath into a tree of expressions.

/// Bounds the depth of the tree, and so of every walk over it.
const MAX_LENGTH: usize = 1000;
const MAX_NESTING: usize = 16;

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Text(String),
    Number(f64),
    Call(&'static str, Vec<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
    Path(Start, Vec<Step>),
}

#[derive(Clone, Debug)]
pub(super) enum Start {
    Here,
    /// `/`
    Root,
    /// `//`, which people mean to search the record at hand.
    Scope,
    /// A group or call, and the predicates on it.
    Filtered(Box<Expression>, Vec<Expression>),
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub axis: Axis,
    /// A name, `*`, `text()` or `node()`.
    pub test: String,
    pub predicates: Vec<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

const AXES: [(&str, Axis); 12] = [
    ("ancestor", Axis::Ancestor),
    ("ancestor-or-self", Axis::AncestorOrSelf),
    ("attribute", Axis::Attribute),
    ("child", Axis::Child),
    ("descendant", Axis::Descendant),
    ("descendant-or-self", Axis::DescendantOrSelf),
    ("following", Axis::Following),
    ("following-sibling", Axis::FollowingSibling),
    ("parent", Axis::Parent),
    ("preceding", Axis::Preceding),
    ("preceding-sibling", Axis::PrecedingSibling),
    ("self", Axis::Itself),
];

/// Each function with the least and most arguments that it takes.
const FUNCTIONS: [(&str, usize, usize); 22] = [
    ("boolean", 1, 1),
    ("concat", 2, 32),
    ("contains", 2, 2),
    ("count", 1, 1),
    ("ends-with", 2, 2),
    ("false", 0, 0),
    ("last", 0, 0),
    ("local-name", 0, 1),
    ("name", 0, 1),
    ("normalize-space", 0, 1),
    ("not", 1, 1),
    ("number", 0, 1),
    ("position", 0, 0),
    ("starts-with", 2, 2),
    ("string", 0, 1),
    ("string-length", 0, 1),
    ("substring", 2, 3),
    ("substring-after", 2, 2),
    ("substring-before", 2, 2),
    ("sum", 1, 1),
    ("translate", 3, 3),
    ("true", 0, 0),
];

/// Operators from the loosest to the tightest.
const LEVELS: [&[&str]; 7] =
    [&["or"], &["and"], &["!=", "="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "div", "mod"], &["|"]];

type Parsed<T> = Result<T, String>;

pub(super) fn parse(source: &str) -> Parsed<Expression> {
    if source.chars().count() > MAX_LENGTH {
        return Err(format!("it is over {MAX_LENGTH} characters"));
    }
    let mut parser = Parser { rest: source, depth: 0 };
    let expression = parser.expression()?;
    if parser.rest.trim().is_empty() { Ok(expression) } else { Err(parser.unexpected()) }
}

struct Parser<'s> {
    rest: &'s str,
    depth: usize,
}

fn any_node(axis: Axis) -> Step {
    Step { axis, test: "node()".to_owned(), predicates: Vec::new() }
}

impl<'s> Parser<'s> {
    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "it ends too soon".to_owned(),
            rest => format!("{rest:?} was not expected"),
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// The run of characters ahead that pass `wanted`, and what follows it.
    fn peek(&self, wanted: fn(char) -> bool) -> (&'s str, &'s str) {
        let rest = self.rest.trim_start();
        rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()))
    }

    fn peek_name(&self) -> (&'s str, &'s str) {
        self.peek(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
    }

    fn expression(&mut self) -> Parsed<Expression> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("it nests over {MAX_NESTING} deep"));
        }
        let expression = self.level(0)?;
        self.depth -= 1;
        Ok(expression)
    }

    fn level(&mut self, level: usize) -> Parsed<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.level(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = Expression::Binary(operator, Box::new(left), Box::new(self.level(level + 1)?));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expression> {
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let (text, rest) = self.rest.split_once(quote).ok_or("a quotation is not closed")?;
            self.rest = rest;
            return Ok(Expression::Text(text.to_owned()));
        }
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let (digits, rest) = self.peek(|c| c.is_ascii_digit() || c == '.');
        if let Ok(number) = digits.parse::<f64>() {
            self.rest = rest;
            return Ok(Expression::Number(sign * number));
        }
        if sign < 0.0 {
            return Err("only a number may follow a minus sign".to_owned());
        }
        let (start, mut steps) = match self.group_or_call()? {
            Some(primary) => (Start::Filtered(Box::new(primary), self.predicates()?), Vec::new()),
            None if self.rest.trim_start().starts_with("//") => (Start::Scope, Vec::new()),
            None if self.rest.trim_start().starts_with('/') => (Start::Root, Vec::new()),
            None => (Start::Here, vec![self.step()?]),
        };
        while self.eat("/") {
            if let Some(rest) = self.rest.strip_prefix('/') {
                self.rest = rest;
                steps.push(any_node(Axis::DescendantOrSelf));
            }
            steps.push(self.step()?);
        }
        Ok(match start {
            Start::Filtered(primary, predicates) if predicates.is_empty() && steps.is_empty() => *primary,
            start => Expression::Path(start, steps),
        })
    }

    fn group_or_call(&mut self) -> Parsed<Option<Expression>> {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| Some(inner));
        }
        let (name, after) = self.peek_name();
        let Some(rest) = after.trim_start().strip_prefix('(').filter(|_| !matches!(name, "text" | "node")) else {
            return Ok(None);
        };
        self.rest = rest;
        let &(name, least, most) =
            FUNCTIONS.iter().find(|function| function.0 == name).ok_or(format!("there is no function {name}()"))?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        if !(least..=most).contains(&arguments.len()) {
            return Err(format!("{name}() does not take {} arguments", arguments.len()));
        }
        Ok(Some(Expression::Call(name, arguments)))
    }

    fn step(&mut self) -> Parsed<Step> {
        if self.eat("..") {
            return Ok(any_node(Axis::Parent));
        } else if self.eat(".") {
            return Ok(any_node(Axis::Itself));
        }
        let mut axis = if self.eat("@") { Axis::Attribute } else { Axis::Child };
        if let (name, after) = self.peek_name()
            && let Some(rest) = after.strip_prefix("::")
        {
            axis = AXES.iter().find(|axis| axis.0 == name).ok_or(format!("there is no axis {name}"))?.1;
            self.rest = rest;
        }
        let test = match (["*", "text()", "node()"].into_iter().find(|test| self.eat(test)), self.peek_name()) {
            (Some(test), _) => test,
            (None, ("", _)) => return Err(self.unexpected()),
            (None, (name, rest)) => {
                self.rest = rest;
                name
            }
        };
        Ok(Step { axis, test: test.to_owned(), predicates: self.predicates()? })
    }

    fn predicates(&mut self) -> Parsed<Vec<Expression>> {
        let mut predicates = Vec::new();
        while self.eat("[") {
            predicates.push(self.expression()?);
            self.expect("]")?;
        }
        Ok(predicates)
    }
}
