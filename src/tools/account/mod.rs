//! The `account` group: signing in, and keeping that state.

mod challenge;
mod cookies;
mod launch;
mod login;
mod names;
pub(crate) mod profiles;
mod sessions;
mod state;
mod watch;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<login::Login>(),
    Spec::of::<profiles::Profiles>(),
    Spec::of::<launch::Launch>(),
    Spec::of::<launch::CloseLaunch>(),
    Spec::of::<challenge::SolveChallenge>(),
    Spec::of::<watch::Watch>(),
    Spec::of::<cookies::Cookies>(),
    Spec::of::<cookies::SetCookies>(),
    Spec::of::<state::SaveState>(),
    Spec::of::<state::RestoreState>(),
    Spec::of::<sessions::Open>(),
    Spec::of::<sessions::Close>(),
    Spec::of::<sessions::List>(),
];
