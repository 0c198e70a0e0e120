//! From named JSON values to checked Rust values.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use webrain_browser::Target;

use crate::{Error, Result};

/// A call's arguments by name.
pub type Arguments = Map<String, Value>;

/// Decodes arguments, naming the one at fault.
pub fn decode<T: DeserializeOwned>(arguments: Arguments) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| Error::usage(format!("`{}`: {}", error.path(), error.inner())))
}

/// An optional argument's text. Models fill those that they do not need with an empty string.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}

/// An optional argument that names an element.
pub fn optional_target(target: &Option<String>) -> Result<Option<Target>> {
    Ok(given(target).map(str::parse).transpose()?)
}

/// The value of the argument `name`, if it is within `range`.
pub fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::usage(format!("`{name}` must be from {} to {}, not {value}", range.start(), range.end())))
}
