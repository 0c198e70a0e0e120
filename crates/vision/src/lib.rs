//! Stores tiles of pages and finds them again by their text and, given a model, by what they show.
//!
//! This crate knows neither browsers nor networks: tiles arrive as images with text, and a [`Service`] only writes
//! requests and reads answers.

mod error;
mod index;
mod rank;
mod service;
#[cfg(feature = "local-vision")]
mod siglip;
mod terms;
mod vector;

pub use error::Error;
pub use index::{Hit, Index, Page, Query, Results, Tile};
pub use service::{ImageShape, Service};
#[cfg(feature = "local-vision")]
pub use siglip::Siglip;
pub use vector::Vector;
