//! Keeping the page's own motion, such as a clock, a ticker or a live chat, out of what an action is said to have changed.

use std::collections::HashMap;

use tokio::time::timeout;

use super::PROBE_TIMEOUT;
use crate::page::attach::CHANNEL;
use crate::script::{self, NodeId};
use crate::view::Diff;
use crate::{Tab, View, lock};

impl Tab {
    /// How `new` differs from `old`, less the page's own motion, and a note that says where that is.
    ///
    /// `target` was acted on. A caller that `is_waiting` wants to see what a stream or an earlier action goes on adding.
    pub(crate) async fn changes_between<'a>(
        &self,
        old: &'a View,
        new: &'a View,
        target: Option<NodeId>,
        is_waiting: bool,
    ) -> (Diff<'a>, Option<String>) {
        let mut diff = new.since(old, target);
        if !lock(&self.page.memory).has_motion {
            return (diff, None);
        }
        let blocks = diff.blocks();
        let mut motion = HashMap::new();
        for world in self.worlds() {
            let own: Vec<_> = blocks.iter().filter(|block| block.document == world.document).copied().collect();
            if own.is_empty() {
                continue;
            }
            let numbers: Vec<_> = own.iter().map(|block| block.number).collect();
            let asked = self.call_script(&world, script::read_motion(&numbers, is_waiting));
            if let Ok(Ok(found)) = timeout(PROBE_TIMEOUT, asked).await {
                motion.extend(own.into_iter().zip(found));
            }
        }
        let note = diff.leave_out_motion(&motion, target);
        (diff, note)
    }

    /// Tells the scripts that what has been written so far is reported.
    pub(crate) fn note_report(&self) {
        for world in self.worlds() {
            drop(world.call(script::note_report(&CHANNEL)));
        }
    }
}
