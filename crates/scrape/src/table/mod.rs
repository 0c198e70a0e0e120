//! Tables as rows of named values.

pub(crate) mod grid;
