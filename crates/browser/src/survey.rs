//! A whole page, captured one screen at a time while scrolling through it.
//!
//! One capture of the full height would miss whatever exists only near the window: lazy pictures, recycled rows, and
//! the content of an app's scrolling pane.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use crate::handle::read::MAX_FRAME_DEPTH;
use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::frame::Frame;
use crate::page::world::World;
use crate::{Capability, Metrics, Result, Tab};

/// More would be a page of absurd width, or tiles that are far larger than the window.
const MOST_SCREENS: usize = 1000;

/// A rectangle in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Area {
    /// The part that is in `other` too.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Self { x, y, width: right - x, height: bottom - y })
    }

    /// Whether a point is in it.
    pub fn contains(self, x: f64, y: f64) -> bool {
        (self.x.into()..self.right().into()).contains(&x) && (self.y.into()..self.bottom().into()).contains(&y)
    }

    fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    fn bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }
}

/// A word that shows on a screen.
#[derive(Debug, Deserialize)]
pub struct Word {
    /// With the space after it, if there is one.
    pub text: String,
    /// Its middle, from the page's left edge.
    pub x: f64,
    /// Its middle, from the page's top.
    pub y: f64,
    /// The same for the words of one paragraph or table row.
    pub passage: u32,
}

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
pub struct Survey {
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

/// As `surveyed` in `page/world/survey.js` gives it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Position {
    frame: Area,
    left: u32,
    top: u32,
    width: u32,
    height: u32,
    viewport: (u32, u32),
    is_page: bool,
}

#[derive(Default, Deserialize)]
struct Content {
    words: Vec<Word>,
    figures: Vec<Rectangle>,
    frames: Vec<(String, Rectangle)>,
}

#[derive(Deserialize)]
struct Rectangle {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Content {
    fn shift(&mut self, x: f64, y: f64) {
        self.words.iter_mut().for_each(|word| (word.x, word.y) = (word.x + x, word.y + y));
        self.figures.iter_mut().for_each(|figure| (figure.x, figure.y) = (figure.x + x, figure.y + y));
    }
}

/// Puts the page back as it was, also when the call is dropped half-way.
struct Surveying<'a>(&'a World);

impl Drop for Surveying<'_> {
    fn drop(&mut self) {
        drop(self.0.call::<()>("endSurvey", json!([])));
    }
}

impl Tab {
    /// Scrolls through the page and captures it, down to the depth that `depth` gives for the window's size and the
    /// page's width. Bars that are pinned to the window show once.
    pub async fn survey(&self, depth: impl Fn((u32, u32), u32) -> u32) -> Result<Survey> {
        self.require(Capability::Screenshots)?;
        self.view().await?;
        let world = self.top_world().await?;
        let _surveying = Surveying(&world);
        self.ask::<()>(&world, "beginSurvey", json!([])).await?;
        let mut at = self.go_to_screen(&world, 0, 0).await?;
        let (viewport, width) = (at.viewport, at.width.max(1));
        let (mut screens, mut x, mut y) = (Vec::new(), 0, 0);
        while screens.len() < MOST_SCREENS {
            // What stands around an app's pane is on the first screen alone.
            let shown =
                if y == 0 && !at.is_page { Area { x: 0, y: 0, width, height: at.frame.bottom() } } else { at.frame };
            let shown = Area { x: shown.x + at.left, y: shown.y + at.top, ..shown };
            let Some(area) = shown.overlap(Area { x, y, width: width - x, height: u32::MAX }) else { break };
            screens.push(self.screen(area, &at).await?);
            (x, y) = if at.is_page && area.right() < width { (area.right(), y) } else { (0, area.bottom()) };
            if y >= at.height.min(depth(viewport, width)) {
                break;
            }
            at = self.go_to_screen(&world, x, y.saturating_sub(at.frame.y)).await?;
        }
        Ok(Survey { viewport, width, height: at.height.max(y), reached: y, screens })
    }

    async fn go_to_screen(&self, world: &World, left: u32, top: u32) -> Result<Position> {
        let mark = self.arm().await;
        self.ask::<()>(world, "scrollSurvey", json!([left, top])).await?;
        // The page hears of a scroll only with its next frame.
        self.next_frame().await;
        self.settle(mark).await?;
        self.ask(world, "dressScreen", json!([])).await
    }

    async fn screen(&self, area: Area, at: &Position) -> Result<Screen> {
        let mut content = self.content(self.top().await?, 0).await?;
        content.shift(at.left.into(), at.top.into());
        content.words.retain(|word| area.contains(word.x, word.y));
        let placed = |figure: &Rectangle| Area {
            x: figure.x as u32,
            y: figure.y as u32,
            width: (figure.width + figure.x.min(0.0)) as u32,
            height: (figure.height + figure.y.min(0.0)) as u32,
        };
        let figures = content.figures.iter().map(placed).filter(|figure| figure.overlap(area).is_some()).collect();
        let Metrics { scroll, viewport, .. } = self.metrics().await?;
        let png = self.capture(scroll, viewport, None).await?;
        Ok(Screen { png, area, from: (area.x - at.left, area.y - at.top), words: content.words, figures })
    }

    /// What a frame and those in it show, from its own top left corner.
    fn content(&self, frame: Frame, depth: usize) -> BoxFuture<'_, Result<Content>> {
        async move {
            let mut content: Content = self.ask(&*self.world(&frame).await?, "screenContent", json!([])).await?;
            let mut children = self.children_of(&frame);
            for (id, place) in std::mem::take(&mut content.frames) {
                let Some(child) = children.remove(&id).filter(|_| depth < MAX_FRAME_DEPTH) else { continue };
                // A frame that cannot be read is still in the picture.
                let Ok(Ok(mut inner)) = timeout(FRAME_TIMEOUT, self.content(child, depth + 1)).await else { continue };
                inner.shift(place.x, place.y);
                let passages = content.words.last().map_or(0, |word| word.passage + 1);
                content
                    .words
                    .extend(inner.words.into_iter().map(|word| Word { passage: word.passage + passages, ..word }));
                content.figures.extend(inner.figures);
            }
            Ok(content)
        }
        .boxed()
    }
}
