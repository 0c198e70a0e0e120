//! What a crawl turns to when nothing is queued or open.

use url::Url;

use super::addresses::state;
use super::offer::Offer;
use super::task::source_of;
use super::{Frontier, Kind, Link};
use crate::Error;
use crate::store::values;

impl Frontier {
    /// Looks for more to do, and says whether there may be any.
    pub(super) fn refill(&mut self) -> Result<bool, Error> {
        if self.crawl_state.is_rechecking {
            // The kept pages follow the first page, and all else follows them.
            if !self.release(state::STALE)? {
                self.crawl_state.is_rechecking = false;
                self.release(state::POSTPONED)?;
            }
            return Ok(true);
        }
        Ok(self.total().hit_max_depth && self.follow_nearer_pages()? || self.release_sitemaps()?)
    }

    /// Queues the addresses that are in `state`, and says whether there were any.
    fn release(&mut self, state: &str) -> Result<bool, Error> {
        let sql = "SELECT DISTINCT origin FROM webrain_addresses WHERE crawl = $1 AND state = $2";
        let hosts = self.db.run_slow(sql, values![self.crawl, state])?;
        let sql = "UPDATE webrain_addresses SET state = 'queued' WHERE crawl = $1 AND state = $2";
        self.db.run_slow(sql, values![self.crawl, state])?;
        self.mark_hosts_waiting(&hosts.iter().map(|host| host.text(0)).collect::<Vec<_>>())?;
        Ok(!hosts.is_empty())
    }

    /// Offers again the links of pages that were crawled at a greater depth than they turned out to have.
    fn follow_nearer_pages(&mut self) -> Result<bool, Error> {
        // The nearest first, so that no page is gone through twice.
        let sql =
            "SELECT key, depth FROM webrain_addresses WHERE crawl = $1 AND state = 'nearer' ORDER BY depth LIMIT 100";
        let mut pages = self.db.run(sql, values![self.crawl])?;
        let Some(depth) = pages.first().map(|page| page.int(1)) else { return Ok(false) };
        pages.retain(|page| page.int(1) == depth);
        self.set_states(state::DONE, pages.iter().map(|page| page.int(0)))?;
        let mut links = Vec::new();
        for page in pages {
            let kept: Vec<(Url, i64, i64)> =
                serde_json::from_str(&self.note("links", page.int(0))?).unwrap_or_default();
            let link = |(url, source, score)| Link { score, ..Link::new(url, Kind::Page, source_of(source)) };
            links.extend(kept.into_iter().map(link));
        }
        self.offer(links.iter().map(|link| Offer::at(depth + 1, link)).collect())?;
        Ok(true)
    }

    /// Queues a few sitemaps. Leaving them until now spares a small crawl of a large site from reading them all.
    fn release_sitemaps(&mut self) -> Result<bool, Error> {
        let sql =
            "SELECT key, origin FROM webrain_addresses WHERE crawl = $1 AND state = 'deferred' ORDER BY serial LIMIT 2";
        let sitemaps = self.db.run(sql, values![self.crawl])?;
        self.set_states(state::QUEUED, sitemaps.iter().map(|row| row.int(0)))?;
        self.own.tally.counts.queued += sitemaps.len() as u64;
        self.mark_hosts_waiting(&sitemaps.iter().map(|row| row.text(1)).collect::<Vec<_>>())?;
        Ok(!sitemaps.is_empty())
    }
}
