//! Reading all of a virtualized grid, which draws only the rows and columns in view.

use crate::page::world::World;
use crate::script::GridScanState;
use crate::{Capability, Document, Result, Tab, script};

impl Tab {
    /// The top document with every row of such grids, or `None` if it has none. They are scrolled back afterwards.
    pub async fn document_with_all_rows(&self) -> Result<Option<Document>> {
        if self.require(Capability::Layout).is_err() || self.top().await?.is_empty_error_page() {
            return Ok(None);
        }
        let world = self.top_world().await?;
        if !self.scan_grids(&world, script::start_grid_scan()).await? {
            return Ok(None);
        }
        let html = self.call_script(&world, script::finish_grid_scan()).await?;
        Ok(Some(Document::of(self.top().await?, html)))
    }

    /// Scrolls through the grids that `start` finds, and says whether there were any.
    pub(crate) async fn scan_grids(&self, world: &World, start: script::Call<bool>) -> Result<bool> {
        let mut mark = self.begin_action().await;
        if !self.call_script(world, start).await? {
            return Ok(false);
        }
        let mut has_settled = false;
        loop {
            match self.call_script(world, script::continue_grid_scan(has_settled)).await? {
                GridScanState::Done => return Ok(true),
                GridScanState::Scrolling => has_settled = false,
                GridScanState::Waiting => {
                    self.settle(mark).await?;
                    mark = self.begin_action().await;
                    has_settled = true;
                }
            }
        }
    }
}
