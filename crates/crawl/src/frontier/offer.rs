//! Adding addresses to the frontier, and improving what is known of those that it has.

use std::collections::{BTreeSet, HashMap};

use url::Position;

use super::addresses::{Address, state};
use super::{Frontier, Kind, Link};
use crate::report::Skip;
use crate::{Error, Strategy, address, sitemap};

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

    /// Whether it may change an address that the crawl has. A link that is merely skipped can only add one.
    pub fn may_change_row(&self) -> bool {
        matches!(self.skip, None | Some(Skip::Unsafe))
    }
}

/// The best depth and rank that the store is known to have for an address. Most links on a page are a menu's, and
/// this keeps them from the store.
pub(super) type Offered = HashMap<i64, (i64, i64)>;

/// In place of a depth in [`Offered`]: the address is known to be unsafe.
const KNOWN_UNSAFE: i64 = i64::MIN;

/// Whether an address was skipped for a reason that may not hold for the next link to it.
fn may_be_requeued(address: &Address) -> bool {
    let reasons =
        [Skip::TooDeep, Skip::Trap, Skip::Nofollow, Skip::OffSite, Skip::Denied, Skip::NotAllowed, Skip::OutsidePath];
    reasons.iter().any(|reason| reason.name() == address.state)
}

impl Frontier {
    pub(super) fn offer(&mut self, mut offers: Vec<Offer>) -> Result<(), Error> {
        offers.retain(|offer| self.is_news(offer));
        offers.chunks(BATCH).try_for_each(|batch| self.offer_batch(batch))
    }

    /// Whether an offer may tell the store something that it does not know.
    pub(super) fn is_news(&self, offer: &Offer) -> bool {
        match (self.offered.get(&offer.link.key), offer.skip) {
            (None, _) => true,
            (Some(&(depth, rank)), None) => offer.by_redirect || offer.depth < depth || self.rank(offer) < rank,
            (Some(&(depth, _)), Some(skip)) => skip == Skip::Unsafe && depth != KNOWN_UNSAFE,
        }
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
        let changing = offers.iter().filter(|offer| offer.may_change_row());
        self.lock_hosts(changing.map(|offer| &offer.link.url[..Position::AfterPort]))?;
        let keys: BTreeSet<_> = offers.iter().map(|offer| offer.link.key).collect();
        let mut addresses = self.load_addresses(keys.into_iter())?;
        if self.offered.len() > MAX_OFFERED {
            self.offered.clear();
        }
        let (mut changed, mut skipped, first_serial) = (BTreeSet::new(), BTreeSet::new(), self.total().serial);
        for (offer, serial) in offers.iter().zip(first_serial + 1..) {
            let (key, old) = (offer.link.key, addresses.get(&offer.link.key));
            if offer.link.kind != Kind::Page && old.is_none() && !self.admit_sitemap()? {
                continue;
            }
            let mut new = self.merge(offer, old, serial);
            self.remember(offer, &new);
            if old == Some(&new) {
                continue;
            }
            if new.state == state::QUEUED && old.is_none_or(|old| old.state != state::QUEUED) {
                self.enqueue(&mut new);
            }
            self.own.tally.hit_max_depth |= new.state == Skip::TooDeep.name();
            if offer.may_change_row() { &mut changed } else { &mut skipped }.insert(key);
            addresses.insert(key, new);
        }
        self.own.tally.serial += offers.len() as i64;
        self.save_addresses(changed.iter().map(|key| &addresses[key]))?;
        self.add_skipped(skipped.difference(&changed).map(|key| &addresses[key]))
    }

    fn remember(&mut self, offer: &Offer, address: &Address) {
        let waits = address.state == state::QUEUED || may_be_requeued(address);
        let known = match offer.skip {
            None => (address.depth, if waits { address.rank } else { i64::MIN }),
            Some(Skip::Unsafe) => (KNOWN_UNSAFE, i64::MIN),
            Some(_) => self.offered.get(&address.key).copied().unwrap_or((i64::MAX, i64::MAX)),
        };
        self.offered.insert(address.key, known);
    }

    fn admit_sitemap(&mut self) -> Result<bool, Error> {
        self.crawl_state.sitemaps += 1;
        if self.crawl_state.sitemaps == sitemap::MAX_FILES + 1 {
            self.warn(&format!("the site has more than {} sitemaps; the rest were not read", sitemap::MAX_FILES))?;
        }
        Ok(self.crawl_state.sitemaps <= sitemap::MAX_FILES)
    }

    /// What an address's row becomes after an offer.
    fn merge(&self, offer: &Offer, old: Option<&Address>, serial: i64) -> Address {
        let depth = old.map_or(offer.depth, |old| old.depth.min(offer.depth));
        let early = self.plan.subject.strategy == Strategy::Bestfirst && self.crawl_state.sitemaps <= EARLY_SITEMAPS;
        let state = match offer.skip {
            Some(skip) => skip.name(),
            None if depth > i64::from(self.plan.max_depth) => Skip::TooDeep.name(),
            None if offer.link.kind == Kind::Page || early => state::QUEUED,
            None => state::DEFERRED,
        };
        let Link { key, url, kind, source, .. } = offer.link;
        let fresh = || Address {
            key: *key,
            url: url.to_string(),
            origin: address::origin(url),
            kind: *kind,
            source: *source,
            state: state.to_owned(),
            depth,
            hops: offer.hops,
            rank: self.rank(offer),
            serial,
            attempts: 0,
            line: old.map_or(0, |old| old.line),
            validators: String::new(),
            is_last_try: false,
        };
        let Some(old) = old else { return fresh() };
        let nearer = depth < old.depth;
        match old.state.as_str() {
            // One link that shows an address to be unsafe outweighs those that do not.
            state::QUEUED | state::POSTPONED if offer.skip == Some(Skip::Unsafe) && old.line <= 0 => fresh(),
            _ if may_be_requeued(old) && offer.may_change_row() => fresh(),
            _ if offer.skip.is_some() => old.clone(),
            // Asked again, since it may lead elsewhere now that a cookie is set. If it is a loop, the hops add up.
            state::REDIRECTED if offer.by_redirect || nearer => fresh(),
            state::QUEUED => Address { depth, rank: old.rank.min(self.rank(offer)), ..old.clone() },
            state::DONE if nearer => Address { state: state::NEARER.to_owned(), depth, ..old.clone() },
            _ => Address { depth, ..old.clone() },
        }
    }
}
