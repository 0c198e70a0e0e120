//! Checks that the JSDoc types in `api.js` and `types.js` say the same as the Rust types.

use std::collections::BTreeSet;

use regex::Regex;
use serde::de::{self, DeserializeOwned, Visitor};
use webrain_signin::{LoginButton, LoginField, LoginFieldKind, LoginFrame, LoginPlace};

use super::activity::*;
use super::call::camel_case;
use super::choices::*;
use super::dates::*;
use super::document::*;
use super::functions::{SIGNATURES, Signature};
use super::login::*;
use super::records::*;
use super::role::Role;
use crate::geometry::{Area, Metrics, Overflow, OverflowingElement, Point, Rectangle, Size};

const API: &str = include_str!("../../page/world/api.js");
const TYPES: &str = include_str!("../../page/world/types.js");
const ROLES: &str = include_str!("../../page/world/roles.js");

/// The first group of each match.
fn captures(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// The JSDoc spelling of a Rust type.
fn js_type(rust: &str) -> String {
    let rust = rust.trim_start_matches('&');
    let inside = |open: &str, close: char| rust.strip_prefix(open)?.strip_suffix(close);
    if let Some(value) = inside("Option<", '>') {
        return format!("{} | null", js_type(value));
    }
    if let Some(item) = inside("Vec<", '>').or(inside("[", ']')) {
        return format!("{}[]", js_type(item));
    }
    if let Some((first, second)) = inside("(", ')').and_then(|pair| pair.split_once(", ")) {
        return format!("[{}, {}]", js_type(first), js_type(second));
    }
    if let Some((ok, error)) = inside("Result<", '>').and_then(|pair| pair.split_once(", ")) {
        return format!("{{Ok: {}}} | {{Err: {}}}", js_type(ok), js_type(error));
    }
    match rust {
        "()" => "void".into(),
        "bool" => "boolean".into(),
        "str" | "String" => "string".into(),
        "u32" | "u64" | "usize" | "f64" => "number".into(),
        record => format!("T.{record}"),
    }
}

#[test]
fn both_sides_list_the_same_functions_with_the_same_types() {
    let mut in_rust = BTreeSet::new();
    for Signature { name, arguments, result } in SIGNATURES {
        let arguments: Vec<_> =
            arguments.iter().map(|(name, rust)| format!("{}: {}", camel_case(name), js_type(rust))).collect();
        in_rust.insert(format!("{{({}) => {}}} {}", arguments.join(", "), js_type(result), camel_case(name)));
    }
    let awaited = Regex::new(r"Promise<(.*)>").unwrap().replace_all(API, "$1");
    let in_js = captures(r"@property (.*)", &awaited);
    assert_eq!(in_rust.symmetric_difference(&in_js).collect::<Vec<_>>(), Vec::<&String>::new());
}

/// A deserializer that only notes the field or variant names that a type asks for.
struct NameCollector<'a>(&'a mut BTreeSet<String>);

type Names = &'static [&'static str];

impl<'de> de::Deserializer<'de> for NameCollector<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("there is no data"))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Result<V::Value, Self::Error> {
        self.0.extend(names.iter().map(|name| name.to_string()));
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: Names,
        v: V,
    ) -> Result<V::Value, Self::Error> {
        self.deserialize_struct(name, names, v)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}

fn serde_names<T: DeserializeOwned>() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let _ = T::deserialize(NameCollector(&mut names));
    names
}

#[test]
fn both_sides_give_each_record_the_same_fields_and_each_enum_the_same_values() {
    macro_rules! names_of {
        ($($record:ident)*) => { [$((stringify!($record), serde_names::<$record>())),*] };
    }
    let records = names_of! {
        Point Size Area Rectangle Metrics Description LineKind Control FrameLink ViewLine Group DocumentView Patch KeptLines
        SelectorSyntax SelectorMatches HiddenMatch Obstacle HitTest Scrolled BlockOffsets GridScanState GridText Pattern FieldInfo
        ListOption NativeList ChoiceState Toggle SliderState
        FileInput WorkKind Work Activity Pause Motion ScreenPosition Word ScreenContent Storage FillResult
        ReadableText LoginPlace LoginFieldKind LoginField LoginButton LoginFrame
        Overflow OverflowingElement DatePart DateUnit DateHints CalendarDay DayState
    };
    // A `NodeId` is a pair, and has no names.
    let mut unchecked = captures(r"@typedef \{.*\} (\w+)", TYPES);
    unchecked.remove("NodeId");
    for (record, in_rust) in records {
        let definition = captures(&format!(r"(?m)@typedef \{{(.*)\}} {record}\s*$"), TYPES).pop_first().expect(record);
        let name = if definition.starts_with('{') { r"(\w+)\??:" } else { r"'(\w+)'" };
        assert_eq!(captures(name, &definition), in_rust, "{record}");
        unchecked.remove(record);
    }
    assert_eq!(unchecked, BTreeSet::new(), "add these to the list in this test");
}

#[test]
fn every_role_in_the_scripts_tables_is_a_variant() {
    let tables = captures(r"const [A-Z]+_ROLES = ([^;]*);", ROLES);
    assert!(tables.len() >= 5);
    for table in tables {
        for name in captures(r"'([^']*)'", &table).iter().flat_map(|list| list.split_whitespace()) {
            assert!(!matches!(Role::from(name.to_owned()), Role::Other(_)), "{name}");
        }
    }
}
