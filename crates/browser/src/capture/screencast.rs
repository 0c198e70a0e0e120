//! A live picture of a tab. The browser sends a new one only when it has drawn something.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::watch;

use crate::page::tab::Picture;
use crate::{Tab, script};

const JPEG_QUALITY: u8 = 70;

/// A subscription to a tab's pictures. They stop when the last one is dropped.
pub struct Screencast {
    tab: Tab,
    pictures: watch::Receiver<Option<Arc<Picture>>>,
    /// The document that the last picture was of.
    document: Option<u64>,
}

impl Tab {
    /// Starts to follow what it draws.
    pub fn screencast(&self) -> Screencast {
        let mut pictures = self.page.picture.subscribe();
        pictures.mark_changed();
        self.page.session.send("Page.startScreencast", json!({ "format": "jpeg", "quality": JPEG_QUALITY }));
        Screencast { tab: self.clone(), pictures, document: None }
    }
}

impl Screencast {
    /// The tab that it shows.
    pub fn tab(&self) -> &Tab {
        &self.tab
    }

    /// The latest picture, once there is one that has not been given. Those in between are skipped.
    pub async fn next(&mut self) -> Arc<Picture> {
        let picture = loop {
            // The tab holds the sender, so this cannot fail.
            let _ = self.pictures.changed().await;
            if let Some(picture) = self.pictures.borrow_and_update().clone() {
                break picture;
            }
        };
        let (tab, document) = (self.tab.clone(), Some(self.tab.document_id()));
        if std::mem::replace(&mut self.document, document) != document {
            tokio::spawn(async move {
                if tab.top_world().await.is_ok() {
                    tab.tell_worlds(script::steady_caret()).await;
                }
            });
        }
        picture
    }
}

impl Drop for Screencast {
    fn drop(&mut self) {
        let page = &self.tab.page;
        if page.picture.receiver_count() == 1 {
            page.session.send("Page.stopScreencast", json!({}));
            page.picture.send_replace(None);
        }
    }
}
