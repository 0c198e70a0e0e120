//! The `inspect` group: look under a page's surface.

mod emulate;
mod logs;
mod mock;
mod structure;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<structure::PageInfo>(),
    Spec::of::<structure::A11y>(),
    Spec::of::<structure::SemanticTree>(),
    Spec::of::<structure::GetHtml>(),
    Spec::of::<logs::Console>(),
    Spec::of::<logs::Network>(),
    Spec::of::<mock::Mock>(),
    Spec::of::<emulate::Emulate>(),
];
