//! What a tool returns, and the one renderer that turns it into an answer for each frontend.

mod answer;
mod fence;
pub mod paging;
mod picture;
mod render;
mod save;
mod status;
mod value;

pub use self::answer::{Answer, MAX_CHARS, TEXT_CHARS, VIEW_CHARS};
pub use self::fence::PAGE_DATA_NOTICE;
pub use self::picture::Image;
pub use self::render::Rendering;
pub use self::status::Status;
pub use self::value::Reply;
