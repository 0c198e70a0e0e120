//! Pages as a session's browser shows them: parsed for reading, and as data.

mod page;
mod view_data;

pub use self::page::{
    GIVE_CREDENTIALS, OwnTab, challenge_in, challenge_of, headers_of, load, loaded_page_of, page_if_obstacle,
    page_with_all_rows,
};
pub use self::view_data::ViewData;
