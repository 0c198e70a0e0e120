//! The `crawl` group: many pages in one job.

mod batch;
mod job;
mod sitemap;
mod spider;
mod validate;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<spider::Spider>(),
    Spec::of::<batch::Batch>(),
    Spec::of::<sitemap::Sitemap>(),
    Spec::of::<validate::ValidateUrls>(),
    Spec::of::<job::Job>(),
];
