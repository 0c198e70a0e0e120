//! Choosing the kept pages by which a refresh tells whether a site is up.

use url::Url;
use webrain_policy::Source;

use super::addresses::Address;
use super::{Frontier, Validators};
use crate::Error;
use crate::store::values;

/// How many lines of each host are candidates. Those without text drop out.
const CONTROLS_PER_HOST: i64 = 8;

/// A page that had text when this worker began.
pub(crate) struct Control {
    pub key: i64,
    pub url: Url,
    pub source: Source,
    pub depth: i64,
    pub title: Option<String>,
    pub hash: Option<String>,
    pub validators: Option<Validators>,
}

impl Frontier {
    /// The first page and a few others of each host. Keys are hashes, so the lowest are from all over a site.
    pub fn controls(&mut self) -> Result<Vec<Control>, Error> {
        let sql = "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY origin ORDER BY depth > 0, key) AS place \
                   FROM webrain_addresses WHERE crawl = $1 AND line > 0 AND state <> 'gone') AS ranked WHERE place <= $2";
        self.transaction(|this| {
            let mut controls = Vec::new();
            for row in this.db.run_slow(sql, values![this.crawl, CONTROLS_PER_HOST])? {
                let Address { key, url, source, depth, line, validators, .. } = Address::of(&row);
                let Some(line) = this.lines_numbered(vec![line])?.remove(&line) else { continue };
                let (record, validators) = (line.read()?.0, serde_json::from_str(&validators).ok());
                if let (Ok(url), Some(_)) = (url.parse(), &record.hash) {
                    controls.push(Control {
                        key,
                        url,
                        source,
                        depth,
                        title: record.title,
                        hash: record.hash,
                        validators,
                    });
                }
            }
            Ok(controls)
        })
    }
}
