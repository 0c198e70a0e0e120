//! Saying why a page is not the content that was asked for, and what to do about it.

use webrain_browser::quote;
use webrain_load::{Body, Challenge, Page};
use webrain_net::retry::retry_after;

use crate::Error;
use crate::rendering::GIVE_CREDENTIALS;

/// The next step at a sign-in page.
pub const SIGN_IN_FIRST: &str = "use `login` or `restore_state` first";

/// The challenge or error status that stands in place of the content, if any.
pub fn refusal(page: &Page) -> Option<Error> {
    let (Page { url, status, .. }, challenge) = (page, page.challenge());
    let words = || page.refusal().map(|words| format!(", saying {}", quote(&words))).unwrap_or_default();
    let challenged =
        |challenge| format!("{url} answered HTTP {status} with a challenge in place of its content: {challenge}");
    let error = Error::new(match challenge {
        None if *status < 400 => return None,
        None => format!("{url} answered HTTP {status}{}", words()),
        Some(Challenge::Blocked) => challenged(Challenge::Blocked) + &words(),
        Some(challenge) => challenged(challenge),
    });
    let later = || match retry_after(&page.headers) {
        Some(wait) => format!("try again in {} s, as it asks", wait.as_secs_f64().ceil()),
        None => "try again later".to_owned(),
    };
    Some(match (challenge, status) {
        (None | Some(Challenge::Blocked), 429) | (None, 408 | 500..) => error.next(later()),
        (Some(Challenge::Blocked), 400..) => error.next("sign in first, wait, or see whether `navigate` gets through"),
        (Some(_), _) => error.next("use `solve_challenge`, which waits it out or hands it to the user"),
        _ if page.asks_basic_credentials() => error.next(GIVE_CREDENTIALS),
        (_, 401 | 403) => error.next("use `login` or `restore_state`, with an account that may see it"),
        _ => error.next("check the address"),
    })
}

/// The error for a sign-in page that was not wanted.
pub fn sign_in_page(page: &Page) -> Error {
    Error::new(format!("the site sent its sign-in page, {}, in place of what was asked for", page.url))
        .next(SIGN_IN_FIRST)
}

/// The error for text, a document or a binary file where a web page was needed.
pub fn not_a_web_page(page: &Page) -> Error {
    let (what, next) = match page.body {
        Body::Html(_) | Body::Text(_) => ("plain text or data", "read it with `fetch`"),
        Body::Pdf(_) => ("a PDF", "read it with `fetch` or `pdf_extract`"),
        Body::Office(_) => ("an office document", "read it with `fetch` or `table`"),
        Body::Binary(_) => ("a binary file", "save it with `download`"),
    };
    Error::new(format!("{} is {what}, not a web page", page.url)).next(next)
}
