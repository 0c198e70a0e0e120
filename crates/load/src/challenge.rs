//! Recognising a human check or a block that stands in place of a page.
//!
//! The evidence is status, headers and the markup of known widgets, so it holds in any language. Wording counts only
//! on a page that has next to nothing else.

use std::fmt;

use serde::{Deserialize, Serialize};
use webrain_extract::dom::{Document, Node};
use webrain_extract::text::{contains_ignoring_case, weight};
use webrain_net::HeaderMap;

/// What stands between the visitor and the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Challenge {
    /// Cloudflare's check, which often clears by itself in a browser.
    #[serde(rename = "cloudflare_challenge")]
    Cloudflare,
    /// A test for a person to pass.
    Captcha,
    /// A check that a browser passes by running its script: Anubis, Akamai, AWS WAF or Vercel.
    #[serde(rename = "script_challenge")]
    Script,
    /// A refusal, with nothing to pass.
    Blocked,
}

impl Challenge {
    /// The name used in replies.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Cloudflare => "cloudflare_challenge",
            Self::Captcha => "captcha",
            Self::Script => "script_challenge",
            Self::Blocked => "blocked",
        }
    }

    /// Whether a page may be a check by script, as far as can be told without parsing it.
    pub fn may_be_script(headers: &HeaderMap, html: &str) -> bool {
        let mut marks = SCRIPT_MARKS.iter().chain(&["anubis_challenge", "Security Checkpoint"]);
        Self::declared(headers) == Some(Self::Script) || marks.any(|mark| html.contains(mark))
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
        } else if says("x-amzn-waf-action", "challenge") || says("x-vercel-mitigated", "challenge") {
            Some(Self::Script)
        } else {
            None
        }
    }
}

impl fmt::Display for Challenge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// With less text than this, wording counts as evidence even under a successful status.
const TERSE_TEXT: u32 = INTERSTITIAL_TEXT / 3;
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
const BLOCK_MARKS: [&str; 4] = ["cf-error-details", "_incapsula_resource", "errors.edgesuite.net", "sucuri.net/"];
/// The interstitials of Akamai and AWS WAF. Their sensor scripts are on ordinary pages too, and do not count.
const SCRIPT_MARKS: [&str; 6] = [
    "sec-if-cpt-container",
    "sec-cpt-if",
    "/_sec/verify?provider=",
    "bm-verify",
    "gokuProps",
    "AwsWafIntegration.checkForceRefresh",
];
/// The picture on the page with which Anubis turns a visitor away, under status 200 by default.
const ANUBIS_REFUSAL: &str = "/cmd/anubis/static/img/reject.";
/// Selects what marks a challenge however much text its page has.
pub const LONG_CHALLENGE: &str = "script#anubis_challenge, img[src*='/cmd/anubis/static/img/reject.']";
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
pub(crate) fn challenge(status: u16, headers: &HeaderMap, document: &Document) -> Option<Challenge> {
    if let Some(declared) = Challenge::declared(headers) {
        return Some(declared);
    }
    // Anubis explains itself at length, so the amount of text says nothing. Only its own page has this script.
    if document.named("script").any(|script| script.attr("id") == Some("anubis_challenge")) {
        return Some(Challenge::Script);
    }
    if document.named("img").any(|image| image.attr("src").is_some_and(|src| src.contains(ANUBIS_REFUSAL))) {
        return Some(Challenge::Blocked);
    }
    let evidence = Evidence::of_short_page(status, headers, document)?;
    evidence.by_markup().or_else(|| evidence.by_wording())
}

/// What is known of a page that is short enough to be a challenge.
struct Evidence<'a> {
    status: u16,
    headers: &'a HeaderMap,
    document: &'a Document,
    /// Whether the status is one that challenges are sent with.
    is_refused: bool,
    text_weight: u32,
    /// The title and text, in lower case.
    text: String,
}

impl<'a> Evidence<'a> {
    fn of_short_page(status: u16, headers: &'a HeaderMap, document: &'a Document) -> Option<Self> {
        let is_refused = matches!(status, 403 | 405 | 429 | 503);
        let max_weight = if is_refused { REFUSAL_TEXT } else { INTERSTITIAL_TEXT };
        let mut text_weight = 0;
        for run in document.body().shown().filter_map(Node::as_text) {
            text_weight += weight(run);
            if text_weight > max_weight {
                return None;
            }
        }
        let text = format!("{} {}", document.title().unwrap_or_default(), document.body().text()).to_lowercase();
        Some(Self { status, headers, document, is_refused, text_weight, text })
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.text.contains(phrase))
    }

    fn has_element(&self, test: impl Fn(Node) -> bool) -> bool {
        self.document.root().descendants().any(test)
    }

    fn is_from_cloudflare(&self) -> bool {
        self.headers.contains_key("cf-ray") || self.text.contains("cloudflare")
    }

    fn by_markup(&self) -> Option<Challenge> {
        let has_cloudflare_id = |node: Node| node.attr("id").is_some_and(|id| CLOUDFLARE_IDS.contains(&id));
        if self.has_element(|node| has_cloudflare_id(node) || is_marked(node, &CLOUDFLARE_MARKS)) {
            return Some(Challenge::Cloudflare);
        }
        let has_input = self.document.named("input").next().is_some();
        if self.has_element(|node| is_widget(node, has_input)) && (self.is_refused || !has_other_purpose(self.document))
        {
            let clears_by_itself = self.is_from_cloudflare() && self.says(&WAITING_PHRASES);
            return Some(if clears_by_itself { Challenge::Cloudflare } else { Challenge::Captcha });
        }
        // A heading's id is made from its words, which on a page about Akamai can be these.
        if self.has_element(|node| matches!(node.name(), "script" | "div" | "iframe") && is_marked(node, &SCRIPT_MARKS))
        {
            return Some(Challenge::Script);
        }
        None
    }

    fn by_wording(&self) -> Option<Challenge> {
        let Self { status, document, is_refused, .. } = *self;
        let headline = headline(document).to_lowercase();
        let headline_says = |phrases: &[&str]| phrases.iter().any(|phrase| headline.contains(phrase));
        let is_terse = self.text_weight < TERSE_TEXT && !has_other_purpose(document);
        let is_gate = is_terse && self.has_element(|node| matches!(node.name(), "input" | "button"));
        // Under a successful status and with no control to work, only the headline counts.
        let is_about = |phrases: &[&str]| {
            if is_refused || is_gate { self.says(phrases) } else { is_terse && headline_says(phrases) }
        };
        let has_block_mark = self.has_element(|node| is_marked(node, &BLOCK_MARKS));
        // "Just a moment" alone is what any loading page says.
        let names_cloudflare = self.is_from_cloudflare() || self.says(&WAITING_PHRASES[1..]);
        if is_about(&WAITING_PHRASES) && names_cloudflare && !has_block_mark {
            return Some(Challenge::Cloudflare);
        }
        if headline.contains("vercel security checkpoint") && is_refused {
            return Some(Challenge::Script);
        }
        if is_about(&HUMAN_PHRASES) {
            return Some(Challenge::Captcha);
        }
        let is_blocked = match status {
            429 => true,
            403 => has_block_mark || self.says(&BLOCK_PHRASES) || self.is_from_firewall(&headline),
            ..400 => is_terse && (has_block_mark || headline_says(&BLOCK_PHRASES)),
            _ => is_refused && self.says(&BLOCK_PHRASES),
        };
        is_blocked.then_some(Challenge::Blocked)
    }

    /// An application's own 403 is its answer. A firewall's speaks of the visitor, cites a case, or leads nowhere.
    fn is_from_firewall(&self, headline: &str) -> bool {
        if BOT_HEADERS.iter().any(|name| self.headers.contains_key(*name)) {
            return true;
        }
        if self.text_weight >= INTERSTITIAL_TEXT || has_other_purpose(self.document) {
            return false;
        }
        let cites_case = self.text.split('#').skip(1).any(|rest| rest.split(' ').next().is_some_and(is_case_number));
        let is_dead_end = headline.contains("access denied") && self.document.named("a").next().is_none();
        self.says(&FIREWALL_PHRASES) || cites_case || is_dead_end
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
    use crate::test_document;
    use webrain_net::parse_headers;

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
    fn checks_by_script_are_recognised_under_status_200() {
        let explanation = "<p>This server asks your browser to do some work before it shows a page.".repeat(90);
        for html in [
            &format!("<script id=anubis_challenge type=application/json>{{}}</script><h1>Wait</h1>{explanation}"),
            "<div id=sec-if-cpt-container style='display: none'><p>Powered and protected by</p></div>",
            "<iframe id=sec-cpt-if src=/_sec/cp_challenge/ak-challenge-4-3.htm></iframe>",
            "<meta http-equiv=refresh content=\"5; URL='/?bm-verify=AAQ'\"><script>xhr.open('POST', '/_sec/verify?provider=interstitial')</script>",
        ] {
            assert_eq!(judge(200, html), Some(Challenge::Script), "{html}");
        }
        assert_eq!(judge(202, "<script>window.gokuProps = {}</script>"), Some(Challenge::Script));
        let refusal = "<h1>Oh noes!</h1><img src=/.within.website/x/cmd/anubis/static/img/reject.webp>";
        assert_eq!(judge(200, refusal), Some(Challenge::Blocked));
    }

    #[test]
    fn pages_about_such_checks_are_no_challenge() {
        let article = "<p>It sends a puzzle before it shows a page.".repeat(40);
        for html in [
            "<h1 id=anubis_challenge>Anubis</h1><pre>&lt;script id=anubis_challenge&gt;</pre>",
            "<h1 id=bm-verify>Akamai</h1><p>It posts to <code>/_sec/verify?provider=interstitial</code>.",
            &format!("<title>Making sure you're not a bot!</title>{article}<div id=sec-if-cpt-container hidden></div>"),
            "<p>Open today<div id=sec-overlay style='display:none'><div id=sec-container></div></div>",
        ] {
            assert_eq!(judge(200, html), None, "{html}");
        }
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
