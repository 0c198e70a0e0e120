//! Playwright's routes: mocks for one tab, of the addresses that a glob matches whole.

use std::time::Duration;

use regex::Regex;

use crate::{Error, Mock, MockEffect, MockResponse, Result, Tab, quote};

impl Tab {
    /// Answers this tab's requests for the addresses that match `glob`, in place of an earlier route with that glob.
    pub async fn route(&self, glob: &str, response: MockResponse) -> Result<()> {
        let mut mock = Mock::new(self.route_name(glob), Duration::ZERO, MockEffect::Respond(response));
        mock.route = Some((self.page.target.clone(), glob_as_regex(glob)?));
        self.context.add_mock(mock).await
    }

    /// Removes the route with this glob, if there is one.
    pub async fn unroute(&self, glob: &str) {
        self.context.remove_mocks(Some(&self.route_name(glob))).await;
    }

    fn route_name(&self, glob: &str) -> String {
        format!("{glob} in {}", self.id())
    }
}

/// `**` stands for anything, `*` for anything but a slash, and `{a,b}` for either.
fn glob_as_regex(glob: &str) -> Result<Regex> {
    let mut source = String::new();
    let mut characters = glob.chars().peekable();
    let mut is_in_braces = false;
    while let Some(character) = characters.next() {
        match character {
            '*' if characters.next_if_eq(&'*').is_some() => source += ".*",
            '*' => source += "[^/]*",
            '{' | '}' => {
                is_in_braces = character == '{';
                source += if is_in_braces { "(" } else { ")" };
            }
            ',' if is_in_braces => source += "|",
            plain => source += &regex::escape(&plain.to_string()),
        }
    }
    Regex::new(&format!("^{source}$"))
        .map_err(|_| Error::Invalid(format!("{} is not a glob; close its braces", quote(glob))))
}

#[test]
fn a_glob_matches_a_whole_address() {
    for (glob, path, matches) in [
        ("**/api/report", "/v1/api/report", true),
        ("**/api/report", "/api/reports", false),
        ("**/api/*", "/api/a/b", false),
        ("**/*.{png,jpg}", "/a/b.jpg", true),
        ("**/a?b=1,2", "/a?b=1,2", true),
    ] {
        assert_eq!(glob_as_regex(glob).unwrap().is_match(&format!("https://shop.test{path}")), matches, "{glob}");
    }
    assert!(glob_as_regex("**/{a").is_err());
}
