//! The `inspect` group: look under a page's surface.

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[];
