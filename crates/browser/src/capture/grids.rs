//! Reading a document together with all rows of its virtualized grids, which draw only the rows in view.

use crate::{Capability, Document, Result, Tab, script};

const MAX_SCREENS: usize = 500;

impl Tab {
    /// The top document with every row of such grids, or `None` if it has none. They are scrolled back afterwards.
    pub async fn document_with_all_rows(&self) -> Result<Option<Document>> {
        if self.require(Capability::Layout).is_err() || self.top().await?.is_empty_error_page() {
            return Ok(None);
        }
        let world = self.top_world().await?;
        let mut mark = self.arm().await;
        if !self.ask(&world, script::start_grid_scan()).await? {
            return Ok(None);
        }
        for _ in 0..MAX_SCREENS {
            // The page gets the scroll event only at its next frame.
            self.next_frame().await;
            self.settle(mark).await?;
            mark = self.arm().await;
            if !self.ask(&world, script::continue_grid_scan()).await? {
                break;
            }
        }
        let html = self.ask(&world, script::finish_grid_scan()).await?;
        Ok(Some(Document::of(self.top().await?, html)))
    }
}
