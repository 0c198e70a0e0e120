//! Every tool, by group, and which of them are listed or disabled.

pub mod account;
pub mod browse;
pub mod crawl;
pub mod extract;
pub mod files;
mod guide;
pub mod inspect;
pub mod read;
pub mod run;
pub mod vision;

use crate::settings::Settings;
use crate::{Error, Result, Spec};

/// What comes before a tool's name over MCP.
pub const PREFIX: &str = "webrain_";

/// Tools that `--tools` and `--disable` can name together.
pub struct Group {
    /// The group's name.
    pub name: &'static str,
    /// What its tools are for.
    pub about: &'static str,
    lists: &'static [&'static [Spec]],
}

impl Group {
    /// The group's tools.
    pub fn tools(&self) -> impl Iterator<Item = &'static Spec> + use<> {
        self.lists.iter().copied().flatten()
    }
}

/// Every group.
pub static GROUPS: &[Group] = &[
    Group { name: "browse", about: "Load pages and act on them", lists: &[browse::TOOLS, run::TOOLS] },
    Group { name: "inspect", about: "Look under a page's surface", lists: &[inspect::TOOLS] },
    Group { name: "read", about: "Read pages and search results as text", lists: &[read::TOOLS] },
    Group { name: "extract", about: "Get data out of pages", lists: &[extract::TOOLS] },
    Group { name: "crawl", about: "Work through many pages", lists: &[crawl::TOOLS] },
    Group { name: "files", about: "Read and print PDFs, and download files", lists: &[files::TOOLS] },
    Group { name: "vision", about: "Keep pages as pictures and find them again", lists: &[vision::TOOLS] },
    Group {
        name: "account",
        about: "Sign in and manage sessions",
        lists: &[account::TOOLS, crate::session::TOOLS, guide::TOOLS],
    },
];

/// Every tool.
pub fn all() -> impl Iterator<Item = &'static Spec> {
    GROUPS.iter().flat_map(Group::tools)
}

fn plain(name: &str) -> String {
    let name = name.trim().to_lowercase().replace('-', "_");
    name.strip_prefix(PREFIX).unwrap_or(&name).to_owned()
}

/// The tool `name`, spelled as over MCP or as a command.
pub fn find(name: &str) -> Option<&'static Spec> {
    let name = plain(name);
    all().find(|spec| spec.name == name)
}

/// The tool `name`, unless it is unknown or disabled.
pub fn find_enabled(name: &str, settings: &Settings) -> Result<&'static Spec> {
    let spec = find(name).ok_or_else(|| unknown(name))?;
    if is_disabled(spec, settings) {
        return Err(Error::new(format!("{} is disabled by the `disable` setting", spec.name)).next("use another tool"));
    }
    Ok(spec)
}

/// The error for a name that is no tool's.
pub fn unknown(name: &str) -> Error {
    let wanted = plain(name);
    let likeness = |spec: &Spec| strsim::jaro(spec.name, &wanted) + f64::from(wanted.ends_with(spec.name));
    let error = Error::usage(format!("there is no tool \"{name:.60}\""));
    match all()
        .filter(|spec| wanted.len() < 60 && likeness(spec) > 0.75)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(near) => error.next(format!("use {}, or guide for every tool", near.name)),
        None => error.next("guide lists every tool"),
    }
}

/// Whether the `disable` setting removes the tool.
pub fn is_disabled(spec: &Spec, settings: &Settings) -> bool {
    settings.disable.iter().any(|name| covers(name, spec))
}

/// The tools that MCP lists. `guide` is always among them, because it leads to the rest.
pub fn listed(settings: &Settings) -> impl Iterator<Item = &'static Spec> {
    let chosen = |spec: &Spec| match settings.tools.as_slice() {
        [] => spec.starred,
        names => spec.name == "guide" || names.iter().any(|name| covers(name, spec)),
    };
    all().filter(move |spec| chosen(spec) && !is_disabled(spec, settings))
}

/// Whether `name`, a tool or a set of tools, includes `spec`.
fn covers(name: &str, spec: &Spec) -> bool {
    match plain(name).as_str() {
        "all" => true,
        "default" => spec.starred,
        name if name == spec.name => true,
        name => GROUPS.iter().any(|group| group.name == name && group.tools().any(|tool| tool.name == spec.name)),
    }
}

/// Refuses a name in `tools` or `disable` that means nothing: a mistyped `--disable` must not leave a tool on.
pub(crate) fn check_names(settings: &Settings) -> Result<()> {
    let known = |name: &&String| all().any(|spec| covers(name, spec));
    match settings.tools.iter().chain(&settings.disable).find(|name| !known(name)) {
        Some(name) => Err(unknown(name).during("--tools and --disable take tools and groups")),
        None => Ok(()),
    }
}
