//! The `crawl` group: many pages in one job.

mod addresses;
mod batch;
mod job;
mod lanes;
mod means;
mod sitemap;
mod spider;
mod validate;
mod warnings;
pub mod worker;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<spider::Spider>(),
    Spec::of::<batch::Batch>(),
    Spec::of::<sitemap::Sitemap>(),
    Spec::of::<validate::ValidateUrls>(),
    Spec::of::<job::Job>(),
];
