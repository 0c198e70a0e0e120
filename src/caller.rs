//! Who makes a call: through which frontend, from which folder, and with which settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;
use webrain_browser::Visit;
use webrain_policy::{FilePolicy, Places};

use crate::settings::Settings;
use crate::{Context, Error, Result};

/// Where a call comes from, which decides how its reply is rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Frontend {
    /// An MCP client: replies have a budget, and files are confined.
    Mcp,
    /// A command that prints text.
    Command,
    /// A command with `--json`.
    Json,
}

/// Who makes a call. It travels with the call to the background server.
#[derive(Clone, Deserialize, Serialize)]
pub struct Caller {
    /// The frontend.
    pub frontend: Frontend,
    /// The caller's working folder.
    pub folder: PathBuf,
    /// The caller's settings.
    pub settings: Settings,
    /// Tells apart the clients of one server, each of which has a default session of its own: the MCP session over
    /// HTTP, or a command's git repository. Callers that have neither share the empty name.
    pub client: String,
}

impl Caller {
    /// The user of this process.
    pub fn here(frontend: Frontend, settings: Settings) -> Result<Self> {
        let folder = std::env::current_dir().during("the working folder is unusable")?;
        let client = match (frontend, repository_of(&folder)) {
            (Frontend::Mcp, _) | (_, None) => String::new(),
            (_, Some(repository)) => repository.to_string_lossy().into_owned(),
        };
        Ok(Self { frontend, folder, settings, client })
    }

    /// The rules for this caller's files.
    pub fn files(&self) -> FilePolicy {
        let folders = &self.settings.folders;
        let places = Places {
            working: self.folder.clone(),
            output: folders.output.clone(),
            allowed: self.settings.allow_path.clone(),
            private: vec![folders.config.clone(), folders.data.clone(), folders.cache.clone()],
            home: std::env::home_dir(),
        };
        if self.frontend == Frontend::Mcp { FilePolicy::confined(places) } else { FilePolicy::open(places) }
    }

    /// The visit to an address or a local file, as the caller typed it.
    pub fn visit(&self, typed: &str) -> Result<Visit> {
        let files = self.files();
        let typed = typed.trim();
        let has_scheme =
            typed.contains("://") || ["about:", "data:", "file:"].iter().any(|scheme| typed.starts_with(scheme));
        let is_path = !has_scheme && (typed.starts_with(['/', '.', '~']) || files.base().join(typed).is_file());
        let url = if is_path {
            Url::from_file_path(files.read(typed)?)
                .map_err(|()| Error::usage(format!("{typed} is not a usable path")))?
        } else {
            webrain_net::parse_address(typed)?
        };
        let may_read = move |path: &Path| files.read(path).map(drop).map_err(|refusal| refusal.to_string());
        Ok(Visit { files: Some(Arc::new(may_read)), ..Visit::to(url) })
    }
}

/// The top folder of the git repository that holds `folder`. In a worktree or a submodule, `.git` is a file.
fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}
