//! The `browse` and `inspect` groups, on real Chromium.

mod actions;
mod brevity;
mod choices;
mod debugging;
mod frames;
mod grids;
mod inspect;
mod interruptions;
mod large_pages;
mod loading;
mod mocks;
mod refs;
mod replay;
mod settling;
mod sight;
mod tabs;
mod typing;
mod views;
mod widgets;

use webrain_testkit::{Page, has_all, ref_after, without_refs};

fn times(count: usize, make: impl Fn(usize) -> String) -> String {
    (1..=count).map(make).collect()
}
