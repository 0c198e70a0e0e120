//! Keeping a session's secrets out of what a signed-in crawl stores. Some sites repeat them in their links.

use percent_encoding::percent_decode_str;
use url::Url;
use webrain_extract::markdown;

use crate::address::SESSION_IDS;
use crate::frontier::Link;
use crate::report::{Record, Skip};
use crate::unsafe_links::is_token_name;

/// Parts of the name of a cookie that holds a session.
const SESSION_WORDS: [&str; 7] = ["auth", "csrf", "jwt", "sess", "sid", "token", "xsrf"];
/// A shorter value of such a cookie is a setting, such as `true`.
const MIN_NAMED_SECRET: usize = 6;
/// Under any other name, a value is a secret if it is this long and has letters and digits.
const MIN_SECRET: usize = 16;
const MASK: &str = "REDACTED";

/// The values of the session's cookies that may be secret, as they are sent and decoded.
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn in_cookie_header(header: &str) -> Self {
        let is_secret = |(name, value): &(&str, &str)| {
            let is_named = SESSION_WORDS.iter().any(|word| name.to_lowercase().contains(word));
            let is_mixed = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
            (is_named && value.len() >= MIN_NAMED_SECRET) || (is_mixed && value.len() >= MIN_SECRET)
        };
        let cookies = header.split(';').filter_map(|cookie| cookie.trim().split_once('='));
        let values = cookies.map(|(name, value)| (name, value.trim_matches('"'))).filter(is_secret);
        Self(values.flat_map(|(_, value)| [value.to_owned(), decoded(value)]).collect())
    }

    pub fn remove_from_record(&self, record: &mut Record) {
        record.url = self.address(&record.url);
        if let Some(content) = &mut record.content {
            *content = markdown::with_addresses(content, |it| Some(self.address(it)).filter(|new| new != it));
        }
        for text in record.content.iter_mut().chain(&mut record.title).chain(&mut record.error) {
            *text = self.text(text);
        }
    }

    pub fn remove_from_link(&self, link: &mut Link) {
        let address = self.address(link.url.as_str());
        if address != link.url.as_str()
            && let Ok(url) = Url::parse(&address)
        {
            // With a secret in its path, the address is of no use without it.
            let skip = link.skip.or(address.contains(MASK).then_some(Skip::Unsafe));
            let Link { kind, source, score, is_frame, .. } = *link;
            *link = Link { skip, score, is_frame, ..Link::new(url, kind, source) };
        }
    }

    /// Whether `text` has one of them, in any letter case and with any signs left out.
    pub fn are_in(&self, text: &str) -> bool {
        let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let text = plain(text);
        self.0.iter().map(|secret| plain(secret)).any(|secret| !secret.is_empty() && text.contains(&secret))
    }

    fn text(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    /// The address without the parameters that hold a secret, a session id or a one-time token.
    fn address(&self, address: &str) -> String {
        let is_harmless = |pair: &&str| {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let (name, value) = (decoded(name), decoded(value));
            let is_session_id = SESSION_IDS.iter().any(|known| name.eq_ignore_ascii_case(known));
            !is_session_id && !is_token_name(&name) && !self.0.iter().any(|secret| value.contains(secret))
        };
        let (rest, fragment) = address.split_at(address.find('#').unwrap_or(address.len()));
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (path, parameters) = path.split_once(';').unwrap_or((path, ""));
        let mut kept = path.to_owned();
        for (start, pairs, separator) in [(";", parameters, ";"), ("?", query, "&")] {
            let pairs = pairs.split(separator).filter(is_harmless).collect::<Vec<_>>().join(separator);
            if !pairs.is_empty() {
                kept.extend([start, &pairs]);
            }
        }
        self.text(&(kept + fragment))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_loses_its_secrets_and_nothing_else() {
        let secrets = Secrets::in_cookie_header("sid=a%2Fb/cdef; lang=english; k=0123456789abcdef");
        let content =
            "[a](/a?s=a%2Fb%2Fcdef&lang=english#top) [b](/b;JSESSIONID=1?csrf=2) [c](/c;v=1?sid=7) 0123456789abcdef";
        let mut record = Record { content: Some(content.into()), ..Record::default() };
        secrets.remove_from_record(&mut record);
        assert_eq!(record.content.unwrap(), "[a](/a?lang=english#top) [b](/b) [c](/c;v=1?sid=7) REDACTED");
        assert!(secrets.are_in(r#"{"anchor":"key-A-B-cdef"}"#) && !secrets.are_in("english"));
    }
}
