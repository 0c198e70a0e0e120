//! Adding addresses to the frontier, and improving what is known of those that it has.

use std::collections::{BTreeSet, HashMap};

use super::task::source_code;
use super::{Frontier, Kind, Link, state};
use crate::report::Skip;
use crate::store::values;
use crate::throttle::Throttle;
use crate::{Error, Strategy, address, sitemap, to_json};

/// How many addresses a worker remembers having offered, which bounds its memory.
const MAX_OFFERED: usize = 100_000;
/// How many addresses are looked up at a time.
const BATCH: usize = 2_000;
/// A best-first crawl reads this many sitemaps without waiting for links to run out, to look for its keywords there.
const EARLY_SITEMAPS: u64 = 20;
/// A better score counts for more than any depth.
const SCORE_WEIGHT: i64 = 1 << 32;

/// A link, with where it was found.
pub(super) struct Offer<'a> {
    pub link: &'a Link,
    pub skip: Option<Skip>,
    pub depth: i64,
    pub hops: i64,
    pub by_redirect: bool,
}

impl<'a> Offer<'a> {
    pub fn at(depth: i64, link: &'a Link) -> Self {
        Self { link, skip: link.skip, depth, hops: 0, by_redirect: false }
    }
}

/// The best depth and rank that the store is known to have for an address. Most links on a page are a menu's, and
/// this keeps them from the store.
pub(super) type Offered = HashMap<i64, (i64, i64)>;

/// The part of an address's row that offers change.
#[derive(Clone, PartialEq)]
struct Entry {
    state: String,
    depth: i64,
    hops: i64,
    rank: i64,
}

impl Entry {
    /// Whether it was skipped for a reason that may not hold for the next link to it.
    fn may_be_requeued(&self) -> bool {
        let reasons = [Skip::TooDeep, Skip::Trap, Skip::Nofollow, Skip::OffSite, Skip::Denied, Skip::NotAllowed];
        reasons.iter().any(|reason| reason.name() == self.state)
    }
}

impl Frontier {
    pub(super) fn offer(&mut self, mut offers: Vec<Offer>) -> Result<(), Error> {
        offers.retain(|offer| {
            let Some(&(depth, rank)) = self.offered.get(&offer.link.key) else { return true };
            offer.skip.is_none() && (offer.by_redirect || offer.depth < depth || self.rank(offer) < rank)
        });
        offers.chunks(BATCH).try_for_each(|batch| self.offer_batch(batch))
    }

    /// Lower goes first, and among equals the one met first.
    fn rank(&self, offer: &Offer) -> i64 {
        match self.plan.subject.strategy {
            Strategy::Bfs => offer.depth,
            Strategy::Dfs => -offer.depth,
            Strategy::Bestfirst if offer.link.kind == Kind::Page => offer.depth - offer.link.score * SCORE_WEIGHT,
            Strategy::Bestfirst => 0,
        }
    }

    fn offer_batch(&mut self, offers: &[Offer]) -> Result<(), Error> {
        let sql = "SELECT key, state, depth, hops, rank FROM webrain_addresses WHERE crawl = $1 AND key = $2";
        let keys: BTreeSet<_> = offers.iter().map(|offer| offer.link.key).collect();
        let found = self.db.each(sql, &keys.iter().map(|&key| values![self.crawl, key]).collect::<Vec<_>>())?;
        let mut entries: HashMap<_, _> = (found.iter().flatten())
            .map(|it| {
                (it.int(0), Entry { state: it.text(1).into(), depth: it.int(2), hops: it.int(3), rank: it.int(4) })
            })
            .collect();
        if self.offered.len() > MAX_OFFERED {
            self.offered.clear();
        }
        let (mut rows, mut woken) = (Vec::new(), BTreeSet::new());
        for offer in offers {
            let (link, old) = (offer.link, entries.get(&offer.link.key));
            if link.kind != Kind::Page && old.is_none() && !self.admit_sitemap()? {
                continue;
            }
            let new = self.merge(offer, old);
            if offer.skip.is_none() {
                let waits = new.state == state::QUEUED || new.may_be_requeued();
                self.offered.insert(link.key, (new.depth, if waits { new.rank } else { i64::MIN }));
            } else {
                self.offered.entry(link.key).or_insert((i64::MAX, i64::MAX));
            }
            if old == Some(&new) {
                continue;
            }
            let origin = address::origin(&link.url);
            if new.state == state::QUEUED && old.is_none_or(|old| old.state != state::QUEUED) {
                self.crawl_state.counts.queued += 1;
                woken.insert(origin.clone());
            }
            self.crawl_state.hit_max_depth |= new.state == Skip::TooDeep.name();
            self.crawl_state.serial += 1;
            let (url, kind, source) = (link.url.as_str(), link.kind.name(), source_code(link.source));
            let (crawl, serial, state) = (self.crawl, self.crawl_state.serial, new.state.clone());
            rows.push(values![
                crawl, link.key, url, origin, kind, source, state, new.depth, new.hops, new.rank, serial
            ]);
            entries.insert(link.key, new);
        }
        let sql = "INSERT INTO webrain_addresses VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0) \
                   ON CONFLICT (key, crawl) DO UPDATE SET url = excluded.url, source = excluded.source, \
                   state = excluded.state, depth = excluded.depth, hops = excluded.hops, rank = excluded.rank";
        self.db.each(sql, &rows)?;
        self.mark_hosts_waiting(woken.iter().map(String::as_str))
    }

    fn admit_sitemap(&mut self) -> Result<bool, Error> {
        self.crawl_state.sitemaps += 1;
        if self.crawl_state.sitemaps == sitemap::MAX_FILES + 1 {
            self.warn(&format!("the site has more than {} sitemaps; the rest were not read", sitemap::MAX_FILES))?;
        }
        Ok(self.crawl_state.sitemaps <= sitemap::MAX_FILES)
    }

    /// What an address's row becomes after an offer.
    fn merge(&self, offer: &Offer, old: Option<&Entry>) -> Entry {
        let depth = old.map_or(offer.depth, |old| old.depth.min(offer.depth));
        let early = self.plan.subject.strategy == Strategy::Bestfirst && self.crawl_state.sitemaps <= EARLY_SITEMAPS;
        let state = match offer.skip {
            Some(skip) => skip.name(),
            None if depth > i64::from(self.plan.max_depth) => Skip::TooDeep.name(),
            None if offer.link.kind == Kind::Page || early => state::QUEUED,
            None => state::DEFERRED,
        };
        let fresh = Entry { state: state.to_owned(), depth, hops: offer.hops, rank: self.rank(offer) };
        let Some(old) = old else { return fresh };
        let nearer = depth < old.depth;
        match old.state.as_str() {
            _ if offer.skip.is_some() => old.clone(),
            _ if old.may_be_requeued() => fresh,
            // Asked again, since it may lead elsewhere now that a cookie is set. If it is a loop, the hops add up.
            state::REDIRECTED if offer.by_redirect || nearer => fresh,
            state::QUEUED => Entry { depth, rank: old.rank.min(fresh.rank), ..old.clone() },
            state::DONE if nearer => Entry { state: state::NEARER.to_owned(), depth, ..old.clone() },
            _ => Entry { depth, ..old.clone() },
        }
    }

    /// Notes that these hosts have addresses in the queue.
    pub(super) fn mark_hosts_waiting<'a>(&mut self, origins: impl Iterator<Item = &'a str>) -> Result<(), Error> {
        let sql = "INSERT INTO webrain_hosts VALUES ($1, $2, 1, 0, $3, 0, 0, '') \
                   ON CONFLICT (origin, crawl) DO UPDATE SET waiting = 1 WHERE webrain_hosts.waiting = 0";
        let rows: Vec<_> = origins.map(|origin| values![self.crawl, origin, to_json(&Throttle::default())]).collect();
        self.db.each(sql, &rows).map(drop)
    }
}
