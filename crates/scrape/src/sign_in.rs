//! Recognising a sign-in page that stands in place of what was asked for.

use url::{Position, Url};

use crate::dom::{Document, Node};
use crate::text::weight;

/// A page with more text than this has content of its own, whatever form it carries.
const MOST_TEXT: u32 = 1200;

impl Document {
    /// Whether the page is there to be signed in on. A box for that beside other content does not make it so.
    pub fn is_sign_in(&self) -> bool {
        let is_beside = |above: Node| matches!(above.name(), "nav" | "header" | "aside" | "footer");
        let fields = || self.named("input").filter(|input| input.is_shown() && !input.ancestors().any(is_beside));
        let passwords = self.named("input").filter(|input| input.attr_has("type", "password")).count();
        let is_named = names_sign_in(self.url());
        if passwords == 0 && !is_named {
            return false;
        }
        // A form with two passwords sets one.
        let asks_password = fields().filter(|input| input.attr_has("type", "password")).count() == 1;
        let asks_name =
            || fields().any(|input| input.attr_has("type", "email") || input.attr_has("autocomplete", "username"));
        let is_short = || self.body().shown().filter_map(Node::as_text).map(weight).sum::<u32>() < MOST_TEXT;
        if asks_password { is_named || is_short() } else { is_named && asks_name() && is_short() }
    }

    /// Whether a request for `asked` was sent on to this page to sign in. Whoever names a sign-in page wants it.
    pub fn is_sign_in_instead_of(&self, asked: &Url) -> bool {
        is_diverted(asked, self.url()) && self.is_sign_in()
    }

    /// Whether this is a sign-in page although `asked` does not say so, with or without a redirect.
    pub fn is_sign_in_unnamed_by(&self, asked: &Url) -> bool {
        !names_sign_in(asked) && self.is_sign_in()
    }
}

/// Whether `reached` is another page than `asked`, which is not one to sign in on.
pub(crate) fn is_diverted(asked: &Url, reached: &Url) -> bool {
    let [from, to] = [asked, reached].map(|url| url.path().trim_end_matches('/'));
    !names_sign_in(asked) && (!from.eq_ignore_ascii_case(to) || names_sign_in(reached))
}

/// Whether the address is that of another sort of file, or says neither that it is HTML nor that it is to sign in on.
pub(crate) fn names_no_page(url: &Url) -> bool {
    let name = url.path().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("html" | "htm") => false,
        None | Some("php" | "asp" | "aspx" | "jsp" | "cgi" | "do") => !names_sign_in(url),
        Some(_) => true,
    }
}

fn names_sign_in(url: &Url) -> bool {
    url[Position::BeforePath..].split(['/', '?', '&', '=', '#', '.', ';']).any(|part| {
        let word = part.replace(['-', '_'], "").to_ascii_lowercase();
        ["login", "logon", "signin"].iter().any(|name| word.ends_with(name)) || matches!(&*word, "sso" | "authorize")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stands_in(asked: &str, reached: &str, html: &str) -> bool {
        let url = |path| Url::parse("https://site.test").unwrap().join(path).unwrap();
        Document::parse(html, url(reached)).unwrap().is_sign_in_instead_of(&url(asked))
    }

    #[test]
    fn only_a_page_that_is_there_to_sign_in_on_and_was_not_asked_for_stands_in() {
        let form = "<form><input name=user><input type=password></form>";
        let long = format!("<p>{}</p>{form}", "Tides and currents. ".repeat(100));
        assert!(stands_in("/orders", "/anmelden", form));
        assert!(stands_in("/orders", "/users/sign_in?next=/orders", &long));
        assert!(stands_in("/#/orders", "/#/login", "<input type=email>"));
        assert!(!stands_in("/login", "/accounts/login/", form));
        assert!(!stands_in("/anmelden", "/anmelden/", form));
        assert!(!stands_in("/old", "/new", &long));
        assert!(!stands_in("/", "/home", &format!("<header>{form}</header><p>Welcome")));
        assert!(!stands_in("/join", "/register", "<input type=password><input type=password>"));
        assert!(!stands_in("/old", "/docs/login", "<p>How to sign in<input type=search>"));
    }
}
