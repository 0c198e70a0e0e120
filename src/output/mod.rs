//! Files for the caller, in the format that their extension asks for.

mod data;
mod file;
mod format;
mod rows;

pub(crate) use self::data::write_data;
pub use self::file::Output;
pub use self::format::Format;
pub use self::rows::{RowWriter, columns};
