//! The `extract` group: data out of pages, with no model.

mod facts;
mod records;
mod table;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<table::Tables>(),
    Spec::of::<records::Autoschema>(),
    Spec::of::<records::ExtractJson>(),
    Spec::of::<facts::ExtractRegex>(),
    Spec::of::<facts::GetJsonld>(),
    Spec::of::<facts::GetImages>(),
    Spec::of::<facts::Media>(),
    Spec::of::<facts::Bm25>(),
];
