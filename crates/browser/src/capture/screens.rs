//! A whole page, captured one screen at a time while scrolling through it.
//!
//! One capture of the full height would miss whatever exists only near the window: lazy pictures, recycled rows, and
//! the content of an app's scrolling pane.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::timeout;

use crate::geometry::{Area, Metrics, Rectangle};
use crate::handle::read::MAX_FRAME_DEPTH;
use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::frame::Frame;
use crate::page::world::World;
use crate::script::{self, ScreenContent, ScreenPosition, Word};
use crate::{Capability, Result, Tab};

/// More would be a page of absurd width, or tiles that are far larger than the window.
const MAX_SCREENS: usize = 1000;

/// One capture of the window.
pub struct Screen {
    /// The whole window.
    pub png: Vec<u8>,
    /// The part of the page that this screen is the first to show.
    pub area: Area,
    /// Where that part begins in the window.
    pub from: (u32, u32),
    /// The words in that part, in the document's order.
    pub words: Vec<Word>,
    /// Where in the page the pictures and charts on this screen are.
    pub figures: Vec<Area>,
}

/// A page from its top down, as far as was asked.
pub struct PageCapture {
    /// The window's width and height.
    pub viewport: (u32, u32),
    /// The whole page's width.
    pub width: u32,
    /// The whole page's height, with what loaded on the way.
    pub height: u32,
    /// How far down the screens reach.
    pub reached: u32,
    /// Row by row.
    pub screens: Vec<Screen>,
}

/// Moves all that a screen shows by this much.
fn shift(content: &mut ScreenContent, x: f64, y: f64) {
    for word in &mut content.words {
        word.x += x;
        word.y += y;
    }
    for figure in &mut content.figures {
        figure.x += x;
        figure.y += y;
    }
}

/// Puts the page back as it was, also when the call is dropped half-way.
struct RestoreOnDrop<'a>(&'a World);

impl Drop for RestoreOnDrop<'_> {
    fn drop(&mut self) {
        drop(self.0.call(script::finish_capture()));
    }
}

impl Tab {
    /// Scrolls through the page and captures it, down to the depth that `depth` gives for the window's size and the
    /// page's width. Bars that are pinned to the window show once.
    pub async fn capture_page(&self, depth: impl Fn((u32, u32), u32) -> u32) -> Result<PageCapture> {
        self.require(Capability::Screenshots)?;
        self.view().await?;
        let world = self.top_world().await?;
        let _restore = RestoreOnDrop(&world);
        self.call_script(&world, script::start_capture()).await?;
        let mut position = self.go_to_screen(&world, 0, 0).await?;
        let viewport = position.viewport;
        let width = position.width.max(1);
        let mut screens = Vec::new();
        // The corner of the part of the page that is captured next.
        let mut x = 0;
        let mut y = 0;
        while screens.len() < MAX_SCREENS {
            // What lies around an app's pane is on the first screen alone.
            let shown = if y == 0 && !position.is_page {
                Area { x: 0, y: 0, width, height: position.frame.bottom() }
            } else {
                position.frame
            };
            let shown = Area { x: shown.x + position.left, y: shown.y + position.top, ..shown };
            let Some(area) = shown.overlap(Area { x, y, width: width - x, height: u32::MAX }) else { break };
            screens.push(self.screen(area, &position).await?);
            if position.is_page && area.right() < width {
                x = area.right();
            } else {
                x = 0;
                y = area.bottom();
            }
            if y >= position.height.min(depth(viewport, width)) {
                break;
            }
            position = self.go_to_screen(&world, x, y.saturating_sub(position.frame.y)).await?;
        }
        Ok(PageCapture { viewport, width, height: position.height.max(y), reached: y, screens })
    }

    async fn go_to_screen(&self, world: &World, left: u32, top: u32) -> Result<ScreenPosition> {
        let mark = self.begin_action().await;
        self.call_script(world, script::scroll_capture(left, top)).await?;
        // The page gets the scroll event only with its next frame.
        self.next_frame().await;
        self.settle(mark).await?;
        self.call_script(world, script::prepare_screen()).await
    }

    async fn screen(&self, area: Area, position: &ScreenPosition) -> Result<Screen> {
        let mut content = self.frame_content(self.top().await?, 0).await?;
        shift(&mut content, position.left.into(), position.top.into());
        content.words.retain(|word| area.contains(word.x, word.y));
        let to_area = |figure: &Rectangle| Area {
            x: figure.x as u32,
            y: figure.y as u32,
            width: (figure.width + figure.x.min(0.0)) as u32,
            height: (figure.height + figure.y.min(0.0)) as u32,
        };
        let figures = content.figures.iter().map(to_area).filter(|figure| figure.overlap(area).is_some()).collect();
        let Metrics { scroll, viewport, .. } = self.metrics().await?;
        let png = self.capture(scroll, viewport, None).await?;
        Ok(Screen { png, area, from: (area.x - position.left, area.y - position.top), words: content.words, figures })
    }

    /// What a frame and those in it show, from its own top left corner.
    fn frame_content(&self, frame: Frame, depth: usize) -> BoxFuture<'_, Result<ScreenContent>> {
        async move {
            let mut content = self.call_script(&*self.world(&frame).await?, script::screen_content()).await?;
            let mut children = self.children_of(&frame);
            for (id, place) in std::mem::take(&mut content.frames) {
                let Some(child) = children.remove(&id).filter(|_| depth < MAX_FRAME_DEPTH) else { continue };
                // A frame that cannot be read is still in the picture.
                let Ok(Ok(mut inner)) = timeout(FRAME_TIMEOUT, self.frame_content(child, depth + 1)).await else {
                    continue;
                };
                shift(&mut inner, place.x, place.y);
                let first_paragraph = content.words.last().map_or(0, |word| word.paragraph + 1);
                for word in inner.words {
                    content.words.push(Word { paragraph: first_paragraph + word.paragraph, ..word });
                }
                content.figures.extend(inner.figures);
            }
            Ok(content)
        }
        .boxed()
    }
}
