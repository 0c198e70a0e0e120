//! The `browse` group: load pages and act on them.

mod eval;
mod expect;
mod history;
mod input;
mod look;
mod navigate;
mod pointer;
mod run;
mod screenshot;
mod tabs;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<navigate::Navigate>(),
    Spec::of::<look::Snapshot>(),
    Spec::of::<look::Find>(),
    Spec::of::<pointer::Click>(),
    Spec::of::<input::Type>(),
    Spec::of::<input::Select>(),
    Spec::of::<input::Press>(),
    Spec::of::<pointer::Hover>(),
    Spec::of::<pointer::Scroll>(),
    Spec::of::<pointer::Check>(),
    Spec::of::<pointer::Drag>(),
    Spec::of::<look::Wait>(),
    Spec::of::<input::Dialog>(),
    Spec::of::<input::Upload>(),
    Spec::of::<tabs::Tabs>(),
    Spec::of::<navigate::Nav>(),
    Spec::of::<screenshot::Screenshot>(),
    Spec::of::<eval::Eval>(),
    Spec::of::<expect::Expect>(),
    Spec::of::<history::ShowHistory>(),
    Spec::of::<pointer::DismissOverlays>(),
    Spec::of::<look::Scan>(),
    Spec::of::<run::Run>(),
];
