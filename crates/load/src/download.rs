//! Downloads that do not save a sign-in page under the name of the file.

use std::path::Path;

use url::Url;
use webrain_extract::text::contains_ignoring_case;
use webrain_net::download::Download;
use webrain_net::{Client, Response};
use webrain_policy::Source;

use crate::Page;
use crate::sign_in::{is_diverted, is_file_address};

/// How much of a page is searched for a sign-in form.
const SIGN_IN_BYTES: usize = 2 << 20;

/// The download of an address that the caller named, under the name that the server suggests.
pub fn download<'a>(client: &'a Client, url: &'a Url, folder: &'a Path) -> Download<'a> {
    Download {
        client,
        url,
        source: Source::Caller,
        folder,
        name: None,
        prepare: &|_| Ok(()),
        progress: &|_, _| {},
        is_sign_in: |asked, response| Box::pin(is_sign_in(asked, response)),
    }
}

async fn is_sign_in(asked: &Url, response: &mut Response) -> Result<bool, webrain_net::Error> {
    let header_has = |name, word| response.header(name).is_some_and(|value| contains_ignoring_case(value, word));
    let is_page = header_has("content-type", "html") && !header_has("content-disposition", "attachment");
    let expected_other = is_diverted(asked, &response.url) || is_file_address(asked);
    if !is_page || !expected_other {
        return Ok(false);
    }
    let start = response.peek(SIGN_IN_BYTES).await?;
    let page = Page::from_bytes(response.url.clone(), response.status, response.headers.clone(), response.zone, start);
    Ok(page.is_ok_and(|page| page.is_sign_in()))
}
