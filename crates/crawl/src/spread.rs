//! Working through a list of addresses concurrently, without crowding any host, with the results in the list's order.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::SpooledTempFile;
use tokio::sync::Semaphore;

use crate::address;

/// How many unfinished addresses are considered at once, so that other hosts proceed while one is crowded.
const LOOK_AHEAD: usize = 512;
/// Results that wait for an earlier one are kept in memory up to this size, and beyond it in a temporary file.
const MAX_WAITING_BYTES: usize = 8 << 20;

/// How many addresses are worked on at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Concurrency {
    /// At one host.
    pub per_host: usize,
    /// Over all hosts.
    pub total: usize,
}

/// Does `work` for each address and its index, and gives the results in the order of the list.
///
/// A slow address holds up neither the work on later ones nor their memory. An error is the temporary file's.
pub fn spread<T: Serialize + DeserializeOwned, F: Future<Output = T>>(
    addresses: Vec<String>,
    concurrency: Concurrency,
    work: impl Fn(usize, String) -> F,
) -> impl Stream<Item = io::Result<T>> {
    let all_slots = Arc::new(Semaphore::new(concurrency.total));
    let mut hosts = HashMap::new();
    let jobs = addresses.into_iter().enumerate().map(move |(index, typed)| {
        let site = webrain_net::parse_address(&typed).map(|url| address::site(&url).to_owned()).unwrap_or_default();
        let host_slots =
            Arc::clone(hosts.entry(site).or_insert_with(|| Arc::new(Semaphore::new(concurrency.per_host))));
        let all_slots = Arc::clone(&all_slots);
        let job = work(index, typed);
        async move {
            // The host's slot first, so that a crowded host does not hold the shared slots while it waits.
            let _host_slot = host_slots.acquire().await;
            let _slot = all_slots.acquire().await;
            (index, job.await)
        }
    });
    let finished = Box::pin(stream::iter(jobs).buffer_unordered(LOOK_AHEAD));
    stream::try_unfold((finished, Waiting::new(), 0), async |(mut finished, mut waiting, next)| {
        if let Some(result) = waiting.take(next)? {
            return Ok(Some((result, (finished, waiting, next + 1))));
        }
        while let Some((index, result)) = finished.next().await {
            if index == next {
                return Ok(Some((result, (finished, waiting, next + 1))));
            }
            waiting.put(index, &result)?;
        }
        Ok(None)
    })
}

/// The results that finished before their turn, as JSON.
struct Waiting {
    file: SpooledTempFile,
    /// The offset and length in the file, by index.
    places: HashMap<usize, (u64, usize)>,
}

impl Waiting {
    fn new() -> Self {
        Self { file: SpooledTempFile::new(MAX_WAITING_BYTES), places: HashMap::new() }
    }

    fn put(&mut self, index: usize, result: &impl Serialize) -> io::Result<()> {
        let json = serde_json::to_vec(result)?;
        let offset = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&json)?;
        self.places.insert(index, (offset, json.len()));
        Ok(())
    }

    fn take<T: DeserializeOwned>(&mut self, index: usize) -> io::Result<Option<T>> {
        let Some((offset, length)) = self.places.remove(&index) else { return Ok(None) };
        let mut json = vec![0; length];
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(&mut json)?;
        if self.places.is_empty() {
            self.file.set_len(0)?;
        }
        Ok(Some(serde_json::from_slice(&json)?))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::TryStreamExt;
    use tokio::sync::Notify;

    use super::*;

    #[tokio::test]
    async fn later_addresses_finish_while_the_first_hangs_and_the_order_is_kept() {
        let count = LOOK_AHEAD * 2;
        let last_is_done = &Notify::new();
        let addresses = vec!["http://a.test/".to_owned(); count];
        let results = spread(addresses, Concurrency { per_host: 2, total: 2 }, |index, _| async move {
            if index == 0 {
                last_is_done.notified().await;
            } else if index == count - 1 {
                last_is_done.notify_one();
            }
            index
        });
        assert_eq!(results.try_collect::<Vec<_>>().await.unwrap(), (0..count).collect::<Vec<_>>());
    }

    #[test]
    fn waiting_results_move_to_disk_once_they_are_large() {
        let page = "x".repeat(MAX_WAITING_BYTES / 2);
        let mut waiting = Waiting::new();
        waiting.put(2, &page).unwrap();
        waiting.put(1, &"small").unwrap();
        assert!(!waiting.file.is_rolled());
        waiting.put(3, &page).unwrap();
        assert!(waiting.file.is_rolled());
        assert_eq!(waiting.take::<String>(1).unwrap().as_deref(), Some("small"));
        assert_eq!(waiting.take::<String>(3).unwrap(), Some(page));
    }
}
