//! Pages as a session's browser shows them: parsed for reading, and as data.

mod clearing;
mod page;
mod view_data;

pub use self::clearing::{Arrival, await_page_behind, challenge_in, challenge_of, load, page_if_obstacle, wait_out};
pub use self::page::{GIVE_CREDENTIALS, OwnTab, headers_of, loaded_page_of, page_with_all_rows};
pub use self::view_data::ViewData;
