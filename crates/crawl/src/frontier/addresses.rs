//! The rows of addresses, read and written in sets.

use std::collections::BTreeMap;

use webrain_policy::Source;

use super::task::{source_code, source_of};
use super::{Frontier, Kind};
use crate::Error;
use crate::store::{Row, Value, values};

/// The states of an address, besides the reasons for skipping it.
pub(super) mod state {
    pub const QUEUED: &str = "queued";
    pub const LEASED: &str = "leased";
    pub const DONE: &str = "done";
    /// It is a page or a sitemap whose failure may pass, so the next run tries it again.
    pub const FAILED: &str = "failed";
    /// A refresh found that its page no longer exists.
    pub const GONE: &str = "gone";
    pub const REDIRECTED: &str = "redirected";
    /// A sitemap that is read once links lead to nothing new.
    pub const DEFERRED: &str = "deferred";
    /// Done, and since found fewer hops from the start, which may bring its links within the depth limit.
    pub const NEARER: &str = "nearer";
    /// A kept page, which a refresh asks for once the first page has answered.
    pub const STALE: &str = "stale";
    /// It waits until a refresh has asked for all the kept pages.
    pub const POSTPONED: &str = "postponed";
}

/// In place of a line's number: a refresh has reported the page as gone, and need not say so again.
pub(super) const REPORTED_GONE: i64 = -1;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Address {
    pub key: i64,
    pub url: String,
    pub origin: String,
    pub kind: Kind,
    pub source: Source,
    pub state: String,
    pub depth: i64,
    pub hops: i64,
    pub rank: i64,
    pub serial: i64,
    pub attempts: i64,
    /// The number of its line, 0, or [`REPORTED_GONE`].
    pub line: i64,
    /// [`super::Validators`] in JSON, or empty.
    pub validators: String,
    pub is_last_try: bool,
}

impl Address {
    pub fn of(row: &Row) -> Self {
        Self {
            key: row.int(1),
            url: row.text(2).to_owned(),
            origin: row.text(3).to_owned(),
            kind: Kind::named(row.text(4)),
            source: source_of(row.int(5)),
            state: row.text(6).to_owned(),
            depth: row.int(7),
            hops: row.int(8),
            rank: row.int(9),
            serial: row.int(10),
            attempts: row.int(11),
            line: row.int(12),
            validators: row.text(13).to_owned(),
            is_last_try: row.int(14) == 1,
        }
    }

    fn row(&self, crawl: i64) -> Vec<Value<'_>> {
        let mut row = values![crawl, self.key, &*self.url, &*self.origin, self.kind.name(), source_code(self.source)];
        row.extend(values![&*self.state, self.depth, self.hops, self.rank, self.serial, self.attempts]);
        row.extend(values![self.line, &*self.validators, i64::from(self.is_last_try)]);
        row
    }

    pub fn set_state(&mut self, state: &str) {
        state.clone_into(&mut self.state);
    }
}

impl Frontier {
    /// The addresses with these keys, as far as the crawl has them.
    pub(super) fn load_addresses(&mut self, keys: impl Iterator<Item = i64>) -> Result<BTreeMap<i64, Address>, Error> {
        let sql = "SELECT * FROM webrain_addresses WHERE crawl = $1 AND key {keys}";
        let rows = self.db.for_keys(sql, values![self.crawl], keys.map(Value::from).collect())?;
        Ok(rows.iter().map(|row| (row.int(1), Address::of(row))).collect())
    }

    /// Writes addresses of hosts that this sync has locked.
    pub(super) fn save_addresses<'a>(&mut self, addresses: impl Iterator<Item = &'a Address>) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_addresses {rows} ON CONFLICT (key, crawl) DO UPDATE SET \
                   url = excluded.url, source = excluded.source, state = excluded.state, depth = excluded.depth, \
                   hops = excluded.hops, rank = excluded.rank, attempts = excluded.attempts, line = excluded.line, \
                   validators = excluded.validators, last_try = excluded.last_try";
        self.db.insert(sql, addresses.map(|address| address.row(self.crawl)).collect()).map(drop)
    }

    /// Adds addresses that are not followed. That replaces nothing, so it needs no lock on their hosts.
    pub(super) fn add_skipped<'a>(&mut self, addresses: impl Iterator<Item = &'a Address>) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_addresses {rows} ON CONFLICT (key, crawl) DO NOTHING";
        self.db.insert(sql, addresses.map(|address| address.row(self.crawl)).collect()).map(drop)
    }

    pub(super) fn set_states(&mut self, state: &str, keys: impl IntoIterator<Item = i64>) -> Result<(), Error> {
        let sql = "UPDATE webrain_addresses SET state = $2 WHERE crawl = $1 AND key {keys}";
        self.db.for_keys(sql, values![self.crawl, state], keys.into_iter().map(Value::from).collect()).map(drop)
    }

    /// Puts an address in the queue of its host, which this sync has locked.
    pub(super) fn enqueue(&mut self, address: &mut Address) {
        if self.crawl_state.is_rechecking && !self.is_old(address.line) {
            address.set_state(state::POSTPONED);
        } else {
            address.set_state(state::QUEUED);
            self.host(&address.origin).is_waiting = true;
        }
        self.own.tally.counts.queued += 1;
    }
}
