//! What a tool is. One definition gives its MCP listing, its command, its step and its reference page.

mod param;
pub mod reference;
mod schema;
pub mod words;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub use self::param::Param;
use crate::call::SharedValues;
use crate::{Call, Error, Reply, Result};

/// A call's arguments by name.
pub type Arguments = Map<String, Value>;

/// A tool: its arguments are the struct's fields, and its description is the struct's doc comment.
///
/// The first paragraph of each doc comment is listed over MCP, where every token counts. The rest shows only in
/// `guide`, `--help` and the reference.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    /// The name, without the `webrain_` prefix.
    const NAME: &'static str;
    /// What it does to the world.
    const EFFECT: Effect;
    /// Whether MCP lists it by default.
    const STARRED: bool = false;
    /// The shared arguments that it takes. Their values are on the [`Call`].
    const SHARED: &'static [Shared] = &[];
    /// Optional arguments that a command takes by position, after the required ones.
    const POSITIONAL: &'static [&'static str] = &[];
    /// Arguments left out of the MCP listing. They work all the same, and `guide` explains them.
    const RARE: &'static [&'static str] = &[];
    /// Lists that may be written as one string with commas, because no item holds one.
    const COMMAS: &'static [&'static str] = &[];
    /// Whether it watches [`Call::cancellation`] and answers with what it has. Other tools are simply dropped.
    const WINDS_DOWN: bool = false;
    /// Whether it works on sessions without taking [`Shared::Session`], so that a command runs it where they last.
    const LASTING: bool = false;

    /// Does the work.
    fn run(self, call: &Call) -> impl Future<Output = Result<Reply>> + Send;

    /// Rewrites a command's arguments in the user's own process, where stdin can be read.
    fn from_command_line(_arguments: &mut Arguments) -> Result<()> {
        Ok(())
    }
}

/// What a tool does to the world, which MCP clients use to decide when to ask the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It only looks.
    Reads,
    /// It changes the browser's state or adds files, and loses nothing.
    Changes,
    /// It can do what cannot be undone, as any click can.
    Acts,
}

/// Arguments that many tools take, defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shared {
    /// `session_id`.
    Session,
    /// `max_chars`, for an answer that cannot be asked for again, such as an action's.
    Budget,
    /// `max_chars` and `offset`.
    Paging,
    /// `output` and `overwrite`: the reply is written to the file, with no help from the tool.
    Output,
    /// `output` and `overwrite`, for a tool that writes the file itself through [`Call::output`].
    OwnOutput,
    /// `overwrite` alone.
    Overwrite,
}

impl Shared {
    fn params(self) -> Vec<Param> {
        let rare = |param| Param { rare: true, ..param };
        let max_chars = || Param::plain("max_chars", "integer", "The reply's budget in characters");
        let overwrite = || Param::plain("overwrite", "boolean", "Replace an existing file");
        let output = |about| vec![Param::plain("output", "string", about), overwrite()];
        match self {
            Self::Session => vec![Param::plain("session_id", "string", "The session to use; otherwise your own")],
            Self::Budget => vec![rare(max_chars())],
            Self::Paging => vec![max_chars(), Param::plain("offset", "integer", "Where to go on in a long answer")],
            Self::Output => output("Write the whole answer to this .json, .jsonl, .csv or .md file"),
            Self::OwnOutput => output("The file to write"),
            Self::Overwrite => vec![overwrite()],
        }
    }
}

type Start = Box<dyn for<'a> FnOnce(&'a Call) -> BoxFuture<'a, Result<Reply>> + Send>;

/// A tool's entry in a list.
pub struct Spec {
    /// The name, without the prefix.
    pub name: &'static str,
    /// What it does to the world.
    pub effect: Effect,
    /// Whether MCP lists it by default.
    pub starred: bool,
    /// The shared arguments that it takes.
    pub shared: &'static [Shared],
    pub(crate) winds_down: bool,
    pub(crate) lasting: bool,
    pub(crate) from_command_line: fn(&mut Arguments) -> Result<()>,
    positional: &'static [&'static str],
    rare: &'static [&'static str],
    commas: &'static [&'static str],
    schema: fn() -> Value,
    decode: fn(Arguments) -> Result<Start>,
}

/// A call whose arguments have been checked and decoded.
pub(crate) struct Invocation {
    pub spec: &'static Spec,
    pub shared: SharedValues,
    pub start: Start,
}

impl Spec {
    /// The entry of the tool `T`.
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            effect: T::EFFECT,
            starred: T::STARRED,
            shared: T::SHARED,
            winds_down: T::WINDS_DOWN,
            lasting: T::LASTING,
            from_command_line: T::from_command_line,
            positional: T::POSITIONAL,
            rare: T::RARE,
            commas: T::COMMAS,
            schema: schema::flat::<T>,
            decode: start::<T>,
        }
    }

    /// The name as a command or a step.
    pub fn command(&self) -> String {
        self.name.replace('_', "-")
    }

    /// The whole description.
    pub fn about(&self) -> String {
        (self.schema)()["description"].as_str().unwrap_or_default().to_owned()
    }

    /// The first paragraph of the description.
    pub fn summary(&self) -> String {
        schema::first_paragraph(&self.about()).to_owned()
    }

    /// Its own arguments, then the shared ones.
    pub fn params(&self) -> Vec<Param> {
        let mut schema = (self.schema)();
        let required = schema["required"].take();
        let Value::Object(properties) = schema["properties"].take() else { unreachable!("objects have properties") };
        let own = properties.into_iter().map(|(name, schema)| {
            let required = required.as_array().is_some_and(|names| names.iter().any(|other| *other == name));
            let positional = required || self.positional.contains(&name.as_str());
            let commas = self.commas.contains(&name.as_str()) || schema["items"].get("enum").is_some();
            Param { name, schema, required, positional, commas, rare: false, shared: false }
        });
        let shared = self.shared.iter().flat_map(|shared| shared.params()).map(|param| Param { shared: true, ..param });
        own.chain(shared)
            .map(|param| Param { rare: param.rare || self.rare.contains(&&*param.name), ..param })
            .collect()
    }

    /// The schema that MCP lists. The server's instructions explain the shared arguments once for all tools.
    pub fn listed_schema(&self) -> Arguments {
        let params = self.params();
        let listed = params.iter().filter(|param| !param.rare);
        let properties: Arguments = listed.map(|p| (p.name.clone(), schema::brief(&p.schema, !p.shared))).collect();
        let required: Vec<_> = params.iter().filter(|param| param.required).map(|param| &param.name).collect();
        let mut schema =
            Arguments::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }

    /// Whether the tool takes these arguments.
    pub fn check(&'static self, arguments: Arguments) -> Result<()> {
        self.prepare(arguments).map(drop)
    }

    /// Checks, converts and decodes the arguments, without running anything.
    pub(crate) fn prepare(&'static self, arguments: Arguments) -> Result<Invocation> {
        let params = self.params();
        let explain = |error: Error| error.during(self.name).next(format!("use {}", reference::signature(self)));
        let (mut own, mut shared) = (Arguments::new(), Arguments::new());
        for (name, value) in arguments.into_iter().filter(|(_, value)| !value.is_null()) {
            let param = Param::find(&params, &name)
                .ok_or_else(|| explain(Error::usage(format!("there is no argument {name:?}"))))?;
            // Models fill the arguments that they do not need with empty strings.
            if value == "" && !param.required && (param.kind() != "string" || param.schema.get("enum").is_some()) {
                continue;
            }
            let values = if param.shared { &mut shared } else { &mut own };
            values.insert(param.name.clone(), param.convert(value).map_err(explain)?);
        }
        if let Some(param) = params.iter().find(|param| param.required && !own.contains_key(&param.name)) {
            return Err(explain(Error::usage(format!("`{}` is missing", param.name))));
        }
        let shared = decode(shared).map_err(explain)?;
        Ok(Invocation { spec: self, shared, start: (self.decode)(own).map_err(explain)? })
    }

    /// The names in its lists of arguments that are not arguments at all.
    pub fn stray_names(&self) -> Vec<&'static str> {
        let params = self.params();
        let names = self.positional.iter().chain(self.rare).chain(self.commas);
        names.copied().filter(|name| params.iter().all(|param| param.name != *name)).collect()
    }
}

fn start<T: Tool>(arguments: Arguments) -> Result<Start> {
    let tool: T = decode(arguments)?;
    Ok(Box::new(move |call| Box::pin(tool.run(call))))
}

/// Decodes arguments, naming the one at fault.
pub(crate) fn decode<T: DeserializeOwned>(arguments: Arguments) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| Error::usage(format!("`{}`: {}", error.path(), error.inner())))
}
