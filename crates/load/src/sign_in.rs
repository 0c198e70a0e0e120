//! Recognising a sign-in page that stands in place of what was asked for.

use url::{Position, Url};
use webrain_extract::dom::{Document, Node};
use webrain_extract::text::weight;

/// A page with more text than this has content of its own, whatever form it carries.
const MAX_TEXT: u32 = 1200;

/// Whether the page exists to sign in on. A sign-in box beside other content does not count.
pub(crate) fn is_sign_in(document: &Document) -> bool {
    let is_password = |input: &Node| input.attr_has("type", "password");
    let address_says_so = is_sign_in_address(document.url());
    if !address_says_so && !document.named("input").any(|input| is_password(&input)) {
        return false;
    }
    let is_boilerplate = |above: Node| matches!(above.name(), "nav" | "header" | "aside" | "footer");
    let fields = || document.named("input").filter(|input| input.is_shown() && !input.ancestors().any(is_boilerplate));
    let is_short = || document.body().shown().filter_map(Node::as_text).map(weight).sum::<u32>() < MAX_TEXT;
    // A form with two passwords sets a new one.
    if fields().filter(is_password).count() == 1 {
        return address_says_so || is_short();
    }
    let is_user_name = |input: Node| input.attr_has("type", "email") || input.attr_has("autocomplete", "username");
    address_says_so && fields().any(is_user_name) && is_short()
}

/// Whether `reached` is another page than `asked`, which is not one to sign in on.
pub(crate) fn is_diverted(asked: &Url, reached: &Url) -> bool {
    let [from, to] = [asked, reached].map(|url| url.path().trim_end_matches('/'));
    !is_sign_in_address(asked) && (!from.eq_ignore_ascii_case(to) || is_sign_in_address(reached))
}

/// Whether the address may well be that of a file: it looks neither like an HTML page nor like a sign-in page.
pub(crate) fn is_file_address(url: &Url) -> bool {
    let name = url.path().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("html" | "htm") => false,
        None | Some("php" | "asp" | "aspx" | "jsp" | "cgi" | "do") => !is_sign_in_address(url),
        Some(_) => true,
    }
}

/// Whether the address looks like that of a page to sign in on.
pub fn is_sign_in_address(url: &Url) -> bool {
    url[Position::BeforePath..].split(['/', '?', '&', '=', '#', '.', ';']).any(|part| {
        let word = part.replace(['-', '_'], "").to_ascii_lowercase();
        ["login", "logon", "signin"].iter().any(|name| word.ends_with(name)) || matches!(&*word, "sso" | "authorize")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaces(asked: &str, reached: &str, html: &str) -> bool {
        let url = |path| Url::parse("https://site.test").unwrap().join(path).unwrap();
        is_diverted(&url(asked), &url(reached)) && is_sign_in(&Document::parse(html, url(reached)).unwrap())
    }

    #[test]
    fn only_a_sign_in_page_that_was_not_asked_for_replaces_the_content() {
        let form = "<form><input name=user><input type=password></form>";
        let long = format!("<p>{}</p>{form}", "Tides and currents. ".repeat(100));
        assert!(replaces("/orders", "/anmelden", form));
        assert!(replaces("/orders", "/users/sign_in?next=/orders", &long));
        assert!(replaces("/#/orders", "/#/login", "<input type=email>"));
        assert!(!replaces("/login", "/accounts/login/", form));
        assert!(!replaces("/anmelden", "/anmelden/", form));
        assert!(!replaces("/old", "/new", &long));
        assert!(!replaces("/", "/home", &format!("<header>{form}</header><p>Welcome")));
        assert!(!replaces("/join", "/register", "<input type=password><input type=password>"));
        assert!(!replaces("/old", "/docs/login", "<p>How to sign in<input type=search>"));
    }
}
