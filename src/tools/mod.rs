//! Every tool, by group, and the dispatcher that runs them.

pub mod account;
pub mod browse;
pub mod crawl;
pub mod extract;
pub mod files;
pub mod inspect;
pub mod read;
pub mod vision;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::dispatch::Dispatcher;
use crate::registry::{Catalog, Group, reference};
use crate::{Call, Effects, Reply, Result, Shared, Spec, Tool};

/// Runs the tools of [`CATALOG`].
pub static DISPATCHER: Dispatcher = Dispatcher { catalog: CATALOG };

/// Every tool.
pub static CATALOG: Catalog = Catalog {
    groups: &[
        Group { name: "browse", about: "Load pages and act on them", keeps_sessions: true, lists: &[browse::TOOLS] },
        Group { name: "inspect", about: "Look under a page's surface", keeps_sessions: true, lists: &[inspect::TOOLS] },
        Group {
            name: "read",
            about: "Read pages and search results as text",
            keeps_sessions: false,
            lists: &[read::TOOLS],
        },
        Group { name: "extract", about: "Get data out of pages", keeps_sessions: false, lists: &[extract::TOOLS] },
        Group { name: "crawl", about: "Work through many pages", keeps_sessions: false, lists: &[crawl::TOOLS] },
        Group {
            name: "files",
            about: "Read and print PDFs, and download files",
            keeps_sessions: false,
            lists: &[files::TOOLS],
        },
        Group {
            name: "vision",
            about: "Keep pages as pictures and find them again",
            keeps_sessions: false,
            lists: &[vision::TOOLS],
        },
        Group {
            name: "account",
            about: "Sign in and manage sessions",
            keeps_sessions: true,
            lists: &[account::TOOLS, &[Spec::of::<Guide>()]],
        },
    ],
};

/// Which tool for which job, including unlisted ones (PDFs, downloads, sessions, network), and any tool's arguments.
#[derive(Deserialize, JsonSchema)]
struct Guide {
    /// A tool, a group or "engines".
    topic: Option<String>,
}

impl Tool for Guide {
    type Output = Reply;

    const NAME: &str = "guide";
    const EFFECTS: Effects = Effects::READS.offline();
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Paging, Shared::Output];
    const POSITIONAL: &[&str] = &["topic"];
    const RARE: &[&str] = &["max_chars", "offset", "output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let topic = self.topic.unwrap_or_default().trim().to_lowercase();
        Ok(Reply::text(reference::guide(CATALOG, &topic, call.settings())?))
    }
}
