//! A call's arguments: their schemas, the shell syntax that spells them, and their conversion to Rust types.

pub mod csv_rows;
mod decode;
mod param;
pub mod schema;
mod script;
pub mod variables;
pub mod words;

pub use self::decode::{Arguments, decode, given, optional_target, within};
pub use self::param::Param;
pub(crate) use self::param::boolean;
pub use self::script::{Script, read_text, read_text_file};
