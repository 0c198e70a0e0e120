//! Pages as tiles: cutting them, embedding them and keeping them in an index.

pub mod embed;
pub mod index;
#[cfg(feature = "local-vision")]
mod local;
pub mod tiles;
