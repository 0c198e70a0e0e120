//! Recognising a human check or a block that stands in place of a page.
//!
//! The evidence is status, headers and the markup of known widgets, so it holds in any language. Wording counts only
//! on a page that has next to nothing else.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::dom::{Document, Node};
use crate::http::HeaderMap;
use crate::text::{contains_ignoring_case, weight};

/// What stands between the visitor and the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Challenge {
    /// Cloudflare's check, which often clears by itself in a browser.
    #[serde(rename = "cloudflare_challenge")]
    Cloudflare,
    /// A test for a person to pass.
    Captcha,
    /// A refusal with nothing to pass.
    Blocked,
}

impl Challenge {
    /// The name used in replies.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Cloudflare => "cloudflare_challenge",
            Self::Captcha => "captcha",
            Self::Blocked => "blocked",
        }
    }

    /// What the response headers say outright.
    pub fn declared(headers: &HeaderMap) -> Option<Self> {
        let says = |name: &str, word: &str| {
            headers.get(name).is_some_and(|v| v.as_bytes().eq_ignore_ascii_case(word.as_bytes()))
        };
        if says("cf-mitigated", "challenge") {
            Some(Self::Cloudflare)
        } else if says("x-amzn-waf-action", "captcha") {
            Some(Self::Captcha)
        } else {
            (says("x-amzn-waf-action", "challenge") || says("x-vercel-mitigated", "challenge")).then_some(Self::Blocked)
        }
    }
}

impl fmt::Display for Challenge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A successful page with more text than this has content of its own, whatever widget it embeds.
const INTERSTITIAL_TEXT: u32 = 700;
/// The same for a page with a refusing status. Block pages explain themselves at some length.
const REFUSAL_TEXT: u32 = 4000;

/// Ordinary pages load `/cdn-cgi/challenge-platform/scripts/` too, so only the interstitial's own path counts.
const CLOUDFLARE_MARKS: [&str; 7] = [
    "_cf_chl_opt",
    "/orchestrate/chl_page",
    "/orchestrate/managed",
    "/orchestrate/jsch",
    "__cf_chl_f_tk",
    "cf-browser-verification",
    "cf-challenge-running",
];
const CLOUDFLARE_IDS: [&str; 4] = ["challenge-running", "challenge-stage", "challenge-error-text", "cf-please-wait"];
const WIDGET_MARKS: [&str; 6] =
    ["captcha", "cf-turnstile", "challenges.cloudflare.com", "geetest", "arkoselabs", "anomaly-modal"];
const BLOCK_MARKS: [&str; 5] =
    ["cf-error-details", "_incapsula_resource", "errors.edgesuite.net", "sucuri.net/", "anubis_challenge"];
const BOT_HEADERS: [&str; 4] = ["x-datadome", "x-sucuri-block", "x-kpsdk-ct", "x-px-block"];
const HUMAN_PHRASES: [&str; 8] = [
    "you are human",
    "you are a human",
    "you're human",
    "not a robot",
    "are you a robot",
    "are you human",
    "human verification",
    "press & hold",
];
const WAITING_PHRASES: [&str; 3] = ["just a moment", "checking your browser", "attention required! | cloudflare"];
const BLOCK_PHRASES: [&str; 5] =
    ["have been blocked", "unusual traffic", "request blocked", "request was blocked", "requested url was rejected"];

const FIREWALL_PHRASES: [&str; 9] =
    ["blocked", "firewall", "automated", " bots", "your ip", "ray id", "incident id", "support id", "reference id"];

/// Judges a fetched or rendered page.
pub fn challenge(status: u16, headers: &HeaderMap, document: &Document) -> Option<Challenge> {
    if let Some(declared) = Challenge::declared(headers) {
        return Some(declared);
    }
    let refused = matches!(status, 403 | 405 | 429 | 503);
    let most = if refused { REFUSAL_TEXT } else { INTERSTITIAL_TEXT };
    let mut text = 0;
    for run in document.body().shown().filter_map(Node::as_text) {
        text += weight(run);
        if text > most {
            return None;
        }
    }
    let elements = || document.root().descendants();
    let words = format!("{} {}", document.title().unwrap_or_default(), document.body().text()).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let is_stage = |node: Node| node.attr("id").is_some_and(|id| CLOUDFLARE_IDS.contains(&id));
    let from_cloudflare = headers.contains_key("cf-ray") || words.contains("cloudflare");
    let block_marked = elements().any(|node| is_marked(node, &BLOCK_MARKS));
    if elements().any(|node| is_stage(node) || is_marked(node, &CLOUDFLARE_MARKS)) {
        return Some(Challenge::Cloudflare);
    }
    let has_input = document.named("input").next().is_some();
    if elements().any(|node| is_widget(node, has_input)) && (refused || !has_other_purpose(document)) {
        let waits = from_cloudflare && says(&WAITING_PHRASES);
        return Some(if waits { Challenge::Cloudflare } else { Challenge::Captcha });
    }
    let terse = text < INTERSTITIAL_TEXT / 3 && !has_other_purpose(document);
    let headline = headline(document).to_lowercase();
    let headlines = |phrases: &[&str]| phrases.iter().any(|phrase| headline.contains(phrase));
    let is_gate = terse && elements().any(|node| matches!(node.name(), "input" | "button"));
    if (refused || is_gate || (terse && headlines(&WAITING_PHRASES)))
        && says(&WAITING_PHRASES)
        && (from_cloudflare || says(&WAITING_PHRASES[1..]))
        && !block_marked
    {
        Some(Challenge::Cloudflare)
    } else if ((refused || is_gate) && says(&HUMAN_PHRASES)) || (terse && headlines(&HUMAN_PHRASES)) {
        Some(Challenge::Captcha)
    } else {
        let by_vendor = block_marked || BOT_HEADERS.iter().any(|name| headers.contains_key(*name));
        // An application's own 403 is its answer. A firewall's speaks of the visitor, cites a case, or leads nowhere.
        let cites_case = words.split('#').skip(1).any(|rest| rest.split(' ').next().is_some_and(is_case_number));
        let is_dead_end = headlines(&["access denied"]) && document.named("a").next().is_none();
        let forbidden = status == 403
            && text < INTERSTITIAL_TEXT
            && !has_other_purpose(document)
            && (says(&FIREWALL_PHRASES) || cites_case || is_dead_end);
        let blocked = status == 429
            || (status == 403 && by_vendor)
            || (refused && says(&BLOCK_PHRASES))
            || forbidden
            || (terse && status < 400 && (block_marked || headlines(&BLOCK_PHRASES)));
        blocked.then_some(Challenge::Blocked)
    }
}

/// A firewall's reference, such as `18.2f3a`. A plain number is more likely a record's.
fn is_case_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) && word.trim_end_matches('.').contains('.')
}

fn headline(document: &Document) -> String {
    let heading = document.body().shown().find(|node| node.heading_level().is_some()).map(Node::text);
    format!("{} {}", document.title().unwrap_or_default(), heading.unwrap_or_default())
}

fn is_marked(node: Node, marks: &[&str]) -> bool {
    let holds = |value: &str| marks.iter().any(|mark| contains_ignoring_case(value, mark));
    let script = node.name() == "script"
        && node.children().filter_map(Node::as_text).any(|code| marks.iter().any(|mark| code.contains(mark)));
    script || node.attrs().any(|(name, value)| matches!(name, "id" | "class" | "src" | "action") && holds(value))
}

/// A widget that a person would have to work. Invisible scoring, which any page may load, is not one.
fn is_widget(node: Node, page_has_input: bool) -> bool {
    match node.name() {
        "script" => node.attr("src").is_some_and(|src| src.contains("captcha-delivery.com")),
        "iframe" => {
            is_marked(node, &WIDGET_MARKS)
                && !node.attr("src").is_some_and(|src| {
                    src.contains("size=invisible") || src.contains("/aframe") || src.contains("/bframe")
                })
        }
        "div" | "form" | "img" | "input" | "span" | "canvas" => {
            let is_badge = |above: Node| above.classes().any(|class| class == "grecaptcha-badge");
            let unseen = node.attr("data-size") == Some("invisible") || node.attr_has("type", "hidden");
            // A picture of a captcha is one only where there is something to answer it in.
            let is_illustration = node.name() == "img" && !page_has_input;
            let marked = (is_marked(node, &WIDGET_MARKS) && !is_illustration) || node.attr("data-sitekey").is_some();
            // A section that is named after captchas and full of prose is about them.
            marked
                && !unseen
                && !node.and_ancestors().any(is_badge)
                && node.is_shown()
                && node.named("p").nth(1).is_none()
        }
        _ => false,
    }
}

/// A sign-in or contact form is a page in its own right, even with a captcha on it.
fn has_other_purpose(document: &Document) -> bool {
    let is_field = |node: &Node| {
        let kind = node.attr("type").unwrap_or("text").to_ascii_lowercase();
        let typed = node.name() == "textarea"
            || (node.name() == "input" && matches!(kind.as_str(), "text" | "email" | "password" | "tel"));
        let answers =
            ["name", "id"].iter().filter_map(|key| node.attr(key)).any(|v| contains_ignoring_case(v, "captcha"));
        typed && !answers
    };
    let mut fields = document.body().shown().filter(is_field);
    let first = fields.next();
    first.is_some_and(|field| {
        field.name() == "textarea" || field.attr_has("type", "password") || field.attr_has("type", "email")
    }) || fields.next().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::http::parse_headers;
    use crate::test_document;

    fn judge(status: u16, html: &str) -> Option<Challenge> {
        challenge(status, &HeaderMap::new(), &test_document(html))
    }

    #[test]
    fn checks_are_recognised_in_any_language_and_under_any_status() {
        for status in [200, 403] {
            let cloudflare = "<title>Un instant…</title><script>window._cf_chl_opt = {}</script>";
            assert_eq!(judge(status, cloudflare), Some(Challenge::Cloudflare));
            for widget in [
                "<h1>確認してください</h1><form><div class=g-recaptcha data-sitekey=k></div></form>",
                "<p>Bitte bestätigen</p><iframe src='https://newassets.hcaptcha.com/captcha/v1'></iframe>",
                "<form action=/errors/validateCaptcha><img src=/a.jpg><input name=field-keywords></form>",
                "<h1>Verify you are human</h1><label><input type=checkbox> Continue</label>",
            ] {
                assert_eq!(judge(status, widget), Some(Challenge::Captcha), "{widget}");
            }
        }
        let headers = parse_headers(&["cf-mitigated: challenge"]).unwrap();
        assert_eq!(challenge(403, &headers, &test_document("")), Some(Challenge::Cloudflare));
        assert_eq!(judge(403, "<div id=cf-error-details>Désolé</div>"), Some(Challenge::Blocked));
        assert_eq!(judge(403, "<h1>Zugriff verweigert</h1>Referenz #18.2"), Some(Challenge::Blocked));
    }

    #[test]
    fn pages_that_mention_or_embed_a_captcha_are_no_challenge() {
        let article =
            format!("<h1>Are you a robot?</h1><p>{}</p><div class=g-recaptcha></div>", "On captchas. ".repeat(80));
        for html in [
            &article,
            "<h1>What is a captcha?</h1><p>It asks you to verify you are human.</p><img src=captcha.png><script></script>",
            "<form><input name=user><input type=password><div class=cf-turnstile></div></form>",
            "<div id=root></div><script src='https://www.google.com/recaptcha/api.js?render=k'></script>",
            "<p>Hello</p><script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>",
        ] {
            assert_eq!(judge(200, html), None, "{html}");
        }
        assert_eq!(judge(503, "<h1>Down for maintenance</h1>"), None);
        for own in [
            "<h1>Forbidden</h1><p>You do not have permission to view order #12.",
            "<a href=/>Home</a><h1>Access denied</h1>",
        ] {
            assert_eq!(judge(403, own), None, "{own}");
        }
        assert_eq!(judge(404, "<h1>Not found</h1>"), None);
    }
}
