//! A tool's entry in the catalog: its description, and the decoding of its arguments.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use webrain_vault::Account;

use super::effects::{Annotations, Effects};
use super::outcome::{Outcome, ToolOutput};
use super::shared::Shared;
use super::tool::Tool;
use crate::arguments::{Arguments, Param, Script, decode, schema};
use crate::call::SharedValues;
use crate::{Access, Call, Error, Result};

/// A tool's entry in the catalog.
pub struct Spec {
    /// The name, without the prefix.
    pub name: &'static str,
    /// Whether MCP lists it by default.
    pub starred: bool,
    /// The shared arguments that it takes.
    pub shared: &'static [Shared],
    pub(crate) is_action: bool,
    pub(crate) watches_cancellation: bool,
    pub(crate) from_command_line: fn(&mut Arguments) -> Result<()>,
    effects: Effects,
    positional: &'static [&'static str],
    rare: &'static [&'static str],
    commas: &'static [&'static str],
    schema: fn() -> Value,
    decode: fn(Arguments) -> Result<Box<dyn AnyTool>>,
}

/// A [`Tool`] whose type is not known.
pub(crate) trait AnyTool: Send + Sync {
    fn access(&self) -> Access;
    fn account(&self) -> Option<Result<Account>>;
    fn steps(&self) -> Option<Script<'_>>;
    fn run(self: Box<Self>, call: &Call) -> BoxFuture<'_, Result<Outcome>>;
}

impl<T: Tool> AnyTool for T {
    fn access(&self) -> Access {
        Tool::access(self)
    }

    fn account(&self) -> Option<Result<Account>> {
        Tool::account(self)
    }

    fn steps(&self) -> Option<Script<'_>> {
        Tool::steps(self)
    }

    fn run(self: Box<Self>, call: &Call) -> BoxFuture<'_, Result<Outcome>> {
        Box::pin(async move { Ok(Tool::run(*self, call).await?.into_outcome()) })
    }
}

/// A call whose arguments have been checked and decoded.
pub(crate) struct Invocation {
    /// The name and the value of each secret variable that was filled into its arguments.
    pub secret_variables: Vec<(String, String)>,
    pub spec: &'static Spec,
    /// All its arguments, under their proper names and types.
    pub arguments: Arguments,
    pub shared: SharedValues,
    pub tool: Box<dyn AnyTool>,
}

impl Invocation {
    /// The session that it names. `open_session` and `close_session` do so in an argument of their own.
    pub fn session_id(&self) -> Option<&str> {
        self.arguments.get("session_id")?.as_str().filter(|id| !id.is_empty())
    }
}

impl Spec {
    /// The entry of the tool `T`.
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            starred: T::STARRED,
            shared: T::SHARED,
            is_action: T::Output::IS_ACTION,
            watches_cancellation: T::WATCHES_CANCELLATION,
            from_command_line: T::from_command_line,
            effects: T::EFFECTS,
            positional: T::POSITIONAL,
            rare: T::RARE,
            commas: T::COMMAS,
            schema: schema::flat::<T>,
            decode: |arguments| {
                let tool = decode::<T>(arguments)?;
                tool.check()?;
                Ok(Box::new(tool))
            },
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

    /// What MCP clients are told of its effects.
    pub fn annotations(&self) -> Annotations {
        self.effects.annotations(self.shared)
    }

    /// Its own arguments, then the shared ones.
    pub fn params(&self) -> Vec<Param> {
        let mut schema = (self.schema)();
        let required = schema["required"].take();
        let Value::Object(properties) = schema["properties"].take() else { unreachable!("objects have properties") };
        let mut params = Vec::new();
        for (name, schema) in properties {
            let required = required.as_array().is_some_and(|names| names.iter().any(|other| *other == name));
            let positional = required || self.positional.contains(&name.as_str());
            let commas = self.commas.contains(&name.as_str()) || schema["items"].get("enum").is_some();
            params.push(Param { name, schema, required, positional, commas, rare: false, shared: false });
        }
        for param in self.shared.iter().flat_map(|shared| shared.params()) {
            params.push(Param { shared: true, ..param });
        }
        for param in &mut params {
            param.rare |= self.rare.contains(&param.name.as_str());
        }
        params
    }

    /// The arguments in one line, as in `click(target*, button: left|right)`.
    pub fn signature(&self) -> String {
        let mut written = Vec::new();
        for param in self.params() {
            let name = if param.required { format!("{}*", param.name) } else { param.name.clone() };
            let choices = param.choices().join("|");
            written.push(if choices.is_empty() { name } else { format!("{name}: {choices}") });
        }
        format!("{}({})", self.name, written.join(", "))
    }

    /// The command with its positional arguments, as in `type TARGET TEXT`.
    pub fn usage(&self) -> String {
        let mut params = self.params();
        params.sort_by_key(|param| !param.required);
        let mut line = self.command();
        for param in params.iter().filter(|param| param.positional) {
            let name = param.name.to_uppercase() + if param.kind() == "array" { "..." } else { "" };
            line += &if param.required { format!(" {name}") } else { format!(" [{name}]") };
        }
        line
    }

    /// The schema that MCP lists. The server's instructions explain the shared arguments once for all tools.
    pub fn listed_schema(&self) -> Arguments {
        let params = self.params();
        let mut properties = Arguments::new();
        for param in params.iter().filter(|param| !param.rare) {
            properties.insert(param.name.clone(), schema::brief(&param.schema, !param.shared));
        }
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
        self.decode(arguments).map_err(|error| error.during(self.name).next(format!("use {}", self.signature())))
    }

    fn decode(&'static self, given: Arguments) -> Result<Invocation> {
        let params = self.params();
        let mut own = Arguments::new();
        let mut shared = Arguments::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let Some(param) = Param::find(&params, &name) else {
                return Err(Error::usage(format!("there is no argument {name:?}")));
            };
            // Models fill the arguments that they do not need with empty strings.
            let takes_empty_text = !param.shared && param.kind() == "string" && param.choices().is_empty();
            if value == "" && !param.required && !takes_empty_text {
                continue;
            }
            let values = if param.shared { &mut shared } else { &mut own };
            values.insert(param.name.clone(), param.convert(value)?);
        }
        if let Some(param) = params.iter().find(|param| param.required && !own.contains_key(&param.name)) {
            return Err(Error::usage(format!("`{}` is missing", param.name)));
        }
        let arguments = own.clone().into_iter().chain(shared.clone()).collect();
        Ok(Invocation {
            secret_variables: Vec::new(),
            spec: self,
            arguments,
            shared: decode(shared)?,
            tool: (self.decode)(own)?,
        })
    }

    /// The names in its lists of arguments that are not arguments at all.
    pub fn stray_names(&self) -> Vec<&'static str> {
        let params = self.params();
        let names = self.positional.iter().chain(self.rare).chain(self.commas);
        names.copied().filter(|name| params.iter().all(|param| param.name != *name)).collect()
    }
}
