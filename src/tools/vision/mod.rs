//! The `vision` group: pages as tiles, kept and found again.

mod index;
mod pixel;
mod retrieve;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] =
    &[Spec::of::<pixel::Pixel>(), Spec::of::<index::VisionIndex>(), Spec::of::<retrieve::VisionRetrieve>()];
