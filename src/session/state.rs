//! A session's cookies and storage, as a value that can be saved, exported and given to another session.

use std::collections::HashSet;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use webrain_browser::{Context, Cookie, Storage};

use crate::Result;

/// All that keeps a session signed in, except session storage, which belongs to one tab.
#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// Its cookies.
    pub cookies: Vec<Cookie>,
    /// What each origin has stored.
    pub storage: Vec<Storage>,
}

/// How much a state holds, without its values.
#[derive(Serialize)]
pub struct StateSummary {
    /// The number of cookies.
    pub cookies: usize,
    origins: Vec<OriginSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    expired_or_invalid: Vec<String>,
}

#[derive(Serialize)]
struct OriginSummary {
    origin: String,
    local_storage: usize,
    indexed_db: usize,
}

impl State {
    /// The state of the origins that the context has visited, and of `further_origins`.
    pub async fn of(context: &Context, further_origins: &[String]) -> Result<Self> {
        Ok(Self { storage: context.storage(further_origins).await?, cookies: context.visited_cookies().await? })
    }

    /// Gives a context this state, and says how much of it there is. A cookie that the browser drops is named.
    pub async fn add_to(&self, context: &Context) -> Result<StateSummary> {
        // One invalid cookie fails them all, and the browser does not say which.
        if context.set_cookies(&self.cookies).await.is_err() {
            join_all(self.cookies.chunks(1).map(|one| context.set_cookies(one))).await;
        }
        context.add_storage(&self.storage).await?;
        let kept = context.cookies().await?;
        let kept: HashSet<_> = kept.iter().map(identity).collect();
        let mut summary = self.summary();
        for dropped in self.cookies.iter().filter(|cookie| !kept.contains(&identity(cookie))) {
            summary.cookies -= 1;
            summary.expired_or_invalid.push(format!("{} of {}", dropped.name, dropped.domain));
        }
        Ok(summary)
    }

    /// How much it holds.
    pub fn summary(&self) -> StateSummary {
        let origins = self.storage.iter().map(|storage| OriginSummary {
            origin: storage.origin.clone(),
            local_storage: storage.local.len(),
            indexed_db: storage.databases.len(),
        });
        StateSummary { cookies: self.cookies.len(), origins: origins.collect(), expired_or_invalid: Vec::new() }
    }
}

fn identity(cookie: &Cookie) -> [&str; 4] {
    [&cookie.name, cookie.domain.trim_start_matches('.'), &cookie.path, &cookie.value]
}
