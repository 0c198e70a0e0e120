//! Taking content out of a tab in forms other than the view: screenshots, PDFs, HTML and logs.

mod grids;
pub(crate) mod inspect;
pub(crate) mod pdf;
pub(crate) mod screencast;
pub(crate) mod screens;
pub(crate) mod screenshot;
mod scripts;
