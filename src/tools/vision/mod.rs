//! The `vision` group: pages as pictures, and finding them again.

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[];
