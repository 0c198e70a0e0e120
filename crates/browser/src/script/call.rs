//! A call to a script function, ready to be sent.

use std::marker::PhantomData;

use serde_json::Value;

/// An element, by the id that the scripts in its document gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId {
    /// The document, by a serial number that is never used twice.
    pub document: u64,
    pub number: u32,
}

/// A call, for any document, of a script function that returns a `T`.
#[must_use]
#[derive(Clone)]
pub(crate) struct Call<T> {
    /// The function's name in `api.js`.
    pub name: String,
    pub arguments: Value,
    result: PhantomData<fn() -> T>,
}

impl<T> Call<T> {
    pub(super) fn new(rust_name: &str, arguments: Value) -> Self {
        Self { name: camel_case(rust_name), arguments, result: PhantomData }
    }
}

/// A call about an element, which must go to that element's document.
#[must_use]
pub(crate) struct ElementCall<T> {
    pub node: NodeId,
    pub call: Call<T>,
}

pub(super) fn camel_case(snake_case: &str) -> String {
    let mut words = snake_case.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        name += &word[..1].to_uppercase();
        name += &word[1..];
    }
    name
}
