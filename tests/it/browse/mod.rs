//! The `browse` and `inspect` groups, on real Chromium.

mod actions;
mod frames;
mod inspect;
mod interruptions;
mod loading;
mod replay;
mod settling;
mod tabs;
mod views;
mod widgets;

use webrain_testkit::{Page, has_all, ref_after, without_refs};

fn times(count: usize, make: impl Fn(usize) -> String) -> String {
    (1..=count).map(make).collect()
}
