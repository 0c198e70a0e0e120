//! The `inspect` group: look under a page's surface.

mod emulate;
mod logs;
mod structure;

use crate::{Shared, Spec};

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<structure::PageInfo>(),
    Spec::of::<structure::A11y>(),
    Spec::of::<structure::SemanticTree>(),
    Spec::of::<structure::GetHtml>(),
    Spec::of::<logs::Console>(),
    Spec::of::<logs::Network>(),
    Spec::of::<emulate::Emulate>(),
];

/// The shared arguments of a tool whose answer may be long.
const LONG: &[Shared] = &[Shared::Session, Shared::Paging, Shared::Output];
