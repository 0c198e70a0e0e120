//! Finding tools by name, and which of them are listed or disabled.

use super::spec::Spec;
use crate::settings::Settings;
use crate::{Error, Result};

/// What comes before a tool's name over MCP.
pub const PREFIX: &str = "webrain_";
/// How alike, by Jaro's measure, a wrong name and a tool's must be for that tool to be suggested.
const MIN_LIKENESS: f64 = 0.75;
const MAX_NAME_BYTES: usize = 60;

/// Tools that `--tools` and `--disable` can name together.
pub struct Group {
    /// The group's name.
    pub name: &'static str,
    /// What its tools are for.
    pub about: &'static str,
    /// Whether its commands leave a session that later ones go on in, and so start the background server.
    pub keeps_sessions: bool,
    /// Its tools, in the order in which they are listed.
    pub lists: &'static [&'static [Spec]],
}

impl Group {
    /// The group's tools.
    pub fn tools(&self) -> impl Iterator<Item = &'static Spec> + use<> {
        self.lists.iter().copied().flatten()
    }
}

/// Every tool, by group.
#[derive(Clone, Copy)]
pub struct Catalog {
    /// The groups.
    pub groups: &'static [Group],
}

/// A tool's name, however it was spelled: as over MCP or as a command.
fn normalized(name: &str) -> String {
    let name = name.trim().to_lowercase().replace('-', "_");
    name.strip_prefix(PREFIX).unwrap_or(&name).to_owned()
}

impl Catalog {
    /// Every tool.
    pub fn all(self) -> impl Iterator<Item = &'static Spec> {
        self.groups.iter().flat_map(Group::tools)
    }

    /// The tool `name`, spelled as over MCP or as a command.
    pub fn find(self, name: &str) -> Option<&'static Spec> {
        let name = normalized(name);
        self.all().find(|spec| spec.name == name)
    }

    /// The tool `name`, unless it is unknown or disabled.
    pub fn find_enabled(self, name: &str, settings: &Settings) -> Result<&'static Spec> {
        let spec = self.find(name).ok_or_else(|| self.unknown(name))?;
        if self.is_disabled(spec, settings) {
            let error = Error::new(format!("{} is disabled by the `disable` setting", spec.name));
            return Err(error.next("use another tool"));
        }
        Ok(spec)
    }

    /// The group that holds the tool.
    pub fn group_of(self, spec: &Spec) -> Option<&'static Group> {
        self.groups.iter().find(|group| group.tools().any(|tool| tool.name == spec.name))
    }

    /// The error for a name that is no tool's.
    pub fn unknown(self, name: &str) -> Error {
        let wanted = normalized(name);
        let likeness = |spec: &Spec| strsim::jaro(spec.name, &wanted) + f64::from(wanted.ends_with(spec.name));
        let similar = self.all().filter(|spec| wanted.len() < MAX_NAME_BYTES && likeness(spec) > MIN_LIKENESS);
        let error = Error::usage(format!("there is no tool \"{name:.60}\""));
        match similar.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) => error.next(format!("use {}, or guide for every tool", nearest.name)),
            None => error.next("guide lists every tool"),
        }
    }

    /// Whether the `disable` setting removes the tool.
    pub fn is_disabled(self, spec: &Spec, settings: &Settings) -> bool {
        settings.disable.iter().any(|name| self.covers(name, spec))
    }

    /// Whether MCP lists the tool. It always lists `guide`, which leads to the rest.
    pub fn is_listed(self, spec: &Spec, settings: &Settings) -> bool {
        let is_chosen = match settings.tools.as_slice() {
            [] => spec.starred,
            names => spec.name == "guide" || names.iter().any(|name| self.covers(name, spec)),
        };
        is_chosen && !self.is_disabled(spec, settings)
    }

    /// Whether `name`, a tool or a set of tools, includes `spec`.
    fn covers(self, name: &str, spec: &Spec) -> bool {
        match normalized(name).as_str() {
            "all" => true,
            "default" => spec.starred,
            name => name == spec.name || self.group_of(spec).is_some_and(|group| group.name == name),
        }
    }

    /// Refuses a name in `tools` or `disable` that means nothing: a mistyped `--disable` must not leave a tool on.
    pub fn check_names(self, settings: &Settings) -> Result<()> {
        for name in settings.tools.iter().chain(&settings.disable) {
            if !self.all().any(|spec| self.covers(name, spec)) {
                return Err(self.unknown(name).during("--tools and --disable take tools and groups"));
            }
        }
        Ok(())
    }
}
