//! Reading a document together with the rows that its grids draw only when they are scrolled to.

use serde_json::json;

use crate::{Capability, Document, Result, Tab};

const MOST_SCREENS: usize = 500;

impl Tab {
    /// The top document with every row of such grids, or `None` if it has none. They are scrolled back afterwards.
    pub async fn document_with_all_rows(&self) -> Result<Option<Document>> {
        if self.require(Capability::Layout).is_err() || self.top().await?.is_empty_error_page() {
            return Ok(None);
        }
        let world = self.top_world().await?;
        let mut mark = self.arm().await;
        if !self.ask::<bool>(&world, "beginSweep", json!([])).await? {
            return Ok(None);
        }
        for _ in 0..MOST_SCREENS {
            // The page hears of a scroll only at its next frame.
            self.next_frame().await;
            self.settle(mark).await?;
            mark = self.arm().await;
            if !self.ask::<bool>(&world, "sweepOn", json!([])).await? {
                break;
            }
        }
        let html = self.ask(&world, "endSweep", json!([])).await?;
        Ok(Some(Document::of(self.top().await?, html)))
    }
}
