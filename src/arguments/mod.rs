//! A call's arguments: their schemas, the shell syntax that spells them, and their conversion to Rust types.

mod decode;
mod param;
pub mod schema;
pub mod words;

pub use self::decode::{Arguments, decode, given, optional_target, within};
pub use self::param::Param;
pub(crate) use self::param::boolean;
