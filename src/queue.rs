//! The order of calls. A frontend takes a ticket as it reads each call, and the call runs when no earlier one
//! stands in its way.
//!
//! The ticket comes first because each call is then decoded on a task of its own, and tasks start in any order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::watch;

use crate::{Error, Result};

/// How many calls of one client may be waiting or running.
const MAX_CALLS: usize = 1_000;

/// How a call uses its session, which decides what it waits for and what waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// It uses no session.
    None,
    /// Long work with the session's cookies. It starts after earlier exclusive calls, and nothing waits for it.
    Background,
    /// It reads an address with the session's cookies, side by side with other such calls.
    Shared,
    /// It uses the session's tabs or changes its state, alone.
    Exclusive,
}

impl Access {
    /// The access of a tool that reads the address `url` or, without one, the current tab.
    pub fn to_read(url: Option<&str>) -> Self {
        if url.is_some() { Self::Shared } else { Self::Exclusive }
    }

    /// As [`Self::to_read`], for a tool that goes on through up to this many `pages`.
    pub fn to_page_through(url: Option<&str>, pages: Option<u32>) -> Self {
        if url.is_some() && pages > Some(1) { Self::Background } else { Self::to_read(url) }
    }

    fn waits_for(self, earlier: Self) -> bool {
        match (self, earlier) {
            (Self::None, _) => false,
            (_, Self::Exclusive) | (Self::Exclusive, Self::Shared) => true,
            _ => false,
        }
    }
}

/// A session as the queue knows it, whether or not it is open yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SessionKey {
    /// The default session of this client.
    Default(String),
    /// The session of this name.
    Named(String),
}

/// A call's need of one session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The session.
    pub session: SessionKey,
    /// How it is used.
    pub access: Access,
}

struct Entry {
    number: u64,
    client: String,
    /// `None` until the call has been decoded.
    claims: Option<Vec<Claim>>,
}

impl Entry {
    fn waits_for(&self, earlier: &Self) -> bool {
        let ours = self.claims.as_deref().unwrap_or_default();
        let Some(theirs) = &earlier.claims else {
            return earlier.client == self.client && !ours.is_empty();
        };
        ours.iter().any(|claim| {
            theirs.iter().any(|other| claim.session == other.session && claim.access.waits_for(other.access))
        })
    }
}

/// The calls that have arrived and not ended, oldest first.
#[derive(Clone, Default)]
pub struct Queue {
    entries: watch::Sender<VecDeque<Entry>>,
    last_number: Arc<AtomicU64>,
}

/// A call's place in the queue, which is given up when its last clone is dropped.
#[derive(Clone)]
pub struct Ticket(Arc<Place>);

struct Place {
    queue: Queue,
    number: u64,
}

impl Queue {
    /// A place behind every call that has arrived so far.
    pub fn ticket(&self, client: &str) -> Ticket {
        let mut number = 0;
        self.entries.send_if_modified(|entries| {
            number = self.last_number.fetch_add(1, Ordering::Relaxed);
            entries.push_back(Entry { number, client: client.to_owned(), claims: None });
            // A later call frees no earlier one, so nobody needs waking.
            false
        });
        Ticket(Arc::new(Place { queue: self.clone(), number }))
    }

    /// Whether any client but this one has a call under way.
    pub fn has_calls_of_others(&self, client: &str) -> bool {
        self.entries.borrow().iter().any(|entry| entry.client != client)
    }
}

impl Ticket {
    /// Says which sessions the call needs, and waits until the earlier calls that use them have ended.
    pub async fn wait_for_turn(&self, mut claims: Vec<Claim>) -> Result<()> {
        let Place { queue, number } = &*self.0;
        claims.retain(|claim| claim.access != Access::None);
        let needs_session = !claims.is_empty();
        let mut earlier_calls = 0;
        queue.entries.send_modify(|entries| {
            let at = position(entries, *number);
            entries[at].claims = Some(claims);
            earlier_calls = entries.range(..at).filter(|entry| entry.client == entries[at].client).count();
        });
        if needs_session && earlier_calls >= MAX_CALLS {
            let error = Error::new(format!("{MAX_CALLS} calls are waiting or running, which is the limit"));
            return Err(error.next("wait for their answers"));
        }
        let is_free = |entries: &VecDeque<Entry>| {
            let at = position(entries, *number);
            !entries.range(..at).any(|earlier| entries[at].waits_for(earlier))
        };
        queue.entries.subscribe().wait_for(is_free).await?;
        Ok(())
    }
}

fn position(entries: &VecDeque<Entry>, number: u64) -> usize {
    entries.partition_point(|entry| entry.number < number)
}

impl Drop for Place {
    fn drop(&mut self) {
        self.queue.entries.send_modify(|entries| drop(entries.remove(position(entries, self.number))));
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn may_run(ticket: &Ticket, session: &str, access: Access) -> bool {
        let claim = Claim { session: SessionKey::Named(session.into()), access };
        ticket.wait_for_turn(vec![claim]).now_or_never().is_some_and(|turn| turn.is_ok())
    }

    #[test]
    fn a_call_waits_for_an_earlier_one_that_is_not_decoded_yet() {
        let queue = Queue::default();
        let (first, refused, last) = (queue.ticket(""), queue.ticket(""), queue.ticket(""));
        drop(refused);
        assert!(!may_run(&last, "a", Access::Exclusive));
        assert!(may_run(&first, "b", Access::Exclusive));
        assert!(may_run(&last, "a", Access::Exclusive));
    }

    #[test]
    fn reads_run_side_by_side_between_exclusive_calls() {
        let queue = Queue::default();
        let [login, fetch, table, download, click] = [(); 5].map(|()| queue.ticket(""));
        assert!(may_run(&login, "a", Access::Exclusive));
        let readers = [(&fetch, Access::Shared), (&table, Access::Shared), (&download, Access::Background)];
        assert!(readers.iter().all(|(ticket, access)| !may_run(ticket, "a", *access)));
        drop(login);
        assert!(readers.iter().all(|(ticket, access)| may_run(ticket, "a", *access)));
        assert!(!may_run(&click, "a", Access::Exclusive));
        drop((fetch, table));
        assert!(may_run(&click, "a", Access::Exclusive), "a download holds nothing up");
    }
}
