//! The `files` group: PDFs and downloads.

mod download;
mod pictures;
mod print;
mod text;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<print::Pdf>(),
    Spec::of::<text::PdfExtract>(),
    Spec::of::<pictures::PdfRender>(),
    Spec::of::<pictures::PdfImages>(),
    Spec::of::<download::Download>(),
];
