//! Finds secrets in addresses and bodies by their names. It goes by patterns and parses no body, since one may have
//! been cut, or be one part of a page.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use url::form_urlencoded;
use webrain_redact::{MASK, is_secret_name};

/// How many times over a text may be encoded, as JSON in a string of JSON in a form's field is twice.
const MAX_NESTING: usize = 3;
/// A name that ends in one of these words is usually secret in traffic, though not on a page.
const SECRET_IN_TRAFFIC: [&str; 2] = ["pin", "session"];
/// These mean many things elsewhere, but in a query they are usually OAuth's code, an API key or a signature.
const SECRET_IN_QUERY: [&str; 3] = ["code", "key", "sig"];
/// A shorter word after the name of a secret is more likely a part of a sentence.
const MIN_RANDOM_BYTES: usize = 8;

/// How a value is written.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// Percent-encoded.
    Query,
    /// What is between the quotes of a JSON string.
    JsonString,
    /// A JSON number, or the strings of a list.
    JsonValue,
    Plain,
}

/// Each pattern finds a `name` and its `value`.
static NAMED_VALUES: LazyLock<[(Syntax, Regex); 9]> = LazyLock::new(|| {
    [
        (Syntax::JsonString, r#""(?<name>[^"\\]+)"\s*:\s*"(?<value>(?:[^"\\]|\\.)+)"#),
        // A shorter number is a count or a switch.
        (Syntax::JsonValue, r#""(?<name>[^"\\]+)"\s*:\s*(?<value>[0-9]{3,})[,}\s]"#),
        (Syntax::JsonValue, r#""(?<name>[^"\\]+?)s?"\s*:\s*\[(?<value>(?:\s*"(?:[^"\\]|\\.)*"\s*,?)+)\]"#),
        // A quote ends the value only where it may close a string around the address.
        (Syntax::Query, r#"(?:^|[?&#;])(?<name>[\w.%\[\]-]+)=(?<value>(?:[^&#\s"'<>\\]|\\[^"]|'[^&\s"<>)}\],;+/])+)"#),
        // GraphQL's arguments, a script's members and XML's attributes.
        (Syntax::Plain, r#"[\s({,](?<name>\w+)\s*[:=]\s*"(?<value>[^"\\,:}\]](?:[^"\\]|\\.)*)"#),
        (Syntax::Plain, r#"[\s({,](?<name>\w+)\s*[:=]\s*'(?<value>[^"'\\\n]+)'"#),
        // A part of a multipart form, an element of XML, and a field or meta tag of HTML.
        (Syntax::Plain, r#"; name="(?<name>[^"]+)"\r\n\r\n(?<value>[^\r]+)"#),
        (Syntax::Plain, r"<(?<name>[\w:.-]+)(?:\s[^<>]*)?>(?<value><!\[CDATA\[.*?\]\]>|[^<]+)</"),
        (Syntax::Plain, r#"\sname=["']?(?<name>[\w.\[\]-]+)[^<>]*?\s(?:value|content)=["']?(?<value>[^"'\s>\\]+)"#),
    ]
    .map(|(syntax, pattern)| (syntax, Regex::new(pattern).expect("it is valid")))
});

/// The same as a console writes them, with no quotes. In a body these would match program code.
static LOGGED_VALUES: LazyLock<[(Syntax, Regex); 2]> = LazyLock::new(|| {
    [r"[{,] ?(?<name>[\w$-]+): (?<value>[^,{}\n]+)", r#"\s(?<name>[\w.-]+)=(?<value>[^&\s"']+)"#]
        .map(|pattern| (Syntax::Plain, Regex::new(pattern).expect("it is valid")))
});

/// A JSON Web Token is known by its shape, under any name.
static WEB_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"eyJ[[:word:]-]+\.eyJ[[:word:]-]+\.[[:word:]-]*").expect("it is valid"));

/// Whether a header, a parameter or a member that is called `name` is likely to be secret.
pub fn is_secret(name: &str) -> bool {
    let last_word = name.rsplit(['-', '_']).next().unwrap_or_default();
    is_secret_name(name) || SECRET_IN_TRAFFIC.iter().any(|word| last_word.eq_ignore_ascii_case(word))
}

/// `text` without web tokens, and without the values whose names say that they are secret.
pub fn masked(text: &str) -> String {
    mask_named(&*NAMED_VALUES, &WEB_TOKEN.replace_all(text, MASK), MAX_NESTING)
}

/// The same for a line of a log.
pub fn masked_in_log(text: &str) -> String {
    let text = mask_named(&*LOGGED_VALUES, &masked(text), 0);
    let words: Vec<_> = text.split(' ').collect();
    let labels = std::iter::once("").chain(words.iter().copied());
    let masked = labels.zip(&words).map(|(label, &word)| if is_labelled_secret(label, word) { MASK } else { word });
    masked.collect::<Vec<_>>().join(" ")
}

/// As in `password: abc` and `token a1b2c3d4`, but not in `token expired`.
fn is_labelled_secret(label: &str, word: &str) -> bool {
    let name = label.trim_end_matches(':');
    let looks_random = word.len() >= MIN_RANDOM_BYTES && word.contains(|c: char| c.is_ascii_digit());
    let is_label = is_secret(name) || name.eq_ignore_ascii_case("bearer");
    is_label && !word.is_empty() && !word.contains(MASK) && !word.starts_with('{') && (name != label || looks_random)
}

/// The name and the value of each secret in an address, a body or a line of a log, as they are written there.
pub fn find(text: &str) -> Vec<(&str, &str)> {
    let mut secrets = Vec::new();
    for (syntax, pattern) in NAMED_VALUES.iter().chain(&*LOGGED_VALUES) {
        let named =
            pattern.captures_iter(text).filter_map(|it| Some((it.name("name")?.as_str(), it.name("value")?.as_str())));
        secrets.extend(named.filter(|(name, _)| is_secret_in(*syntax, name)));
    }
    secrets
}

fn is_secret_in(syntax: Syntax, name: &str) -> bool {
    is_secret(name) || (syntax == Syntax::Query && SECRET_IN_QUERY.contains(&name))
}

fn mask_named(patterns: &[(Syntax, Regex)], text: &str, nesting_left: usize) -> String {
    let mut text = text.to_owned();
    for (syntax, pattern) in patterns {
        let rewritten = pattern.replace_all(&text, |found: &Captures| {
            let (whole, value) = (found.get_match(), found.name("value").expect("each pattern has one"));
            let (before, after) = (&text[whole.start()..value.start()], &text[value.end()..whole.end()]);
            let replacement = replacement(*syntax, &found["name"], value.as_str(), nesting_left);
            [before, replacement.as_deref().unwrap_or(value.as_str()), after].concat()
        });
        text = rewritten.into_owned();
    }
    text
}

/// What to write in place of a value that is a secret or holds one.
fn replacement(syntax: Syntax, name: &str, value: &str, nesting_left: usize) -> Option<String> {
    if is_secret_in(syntax, name) {
        return Some(if syntax == Syntax::JsonValue { format!("\"{MASK}\"") } else { MASK.into() });
    }
    let nesting_left = nesting_left.checked_sub(1)?;
    let mask_inner =
        |inner: &str| Some(mask_named(&*NAMED_VALUES, inner, nesting_left)).filter(|masked| masked != inner);
    match syntax {
        Syntax::Query if value.contains('%') => {
            let pair = format!("={value}");
            let (_, inner) = form_urlencoded::parse(pair.as_bytes()).next()?;
            Some(form_urlencoded::byte_serialize(mask_inner(&inner)?.as_bytes()).collect())
        }
        Syntax::JsonString if value.contains('\\') => {
            // A string that was cut within an escape cannot be searched, so none of it is kept.
            let Ok(inner) = serde_json::from_str::<String>(&format!("\"{value}\"")) else {
                return value.ends_with('…').then(|| MASK.into());
            };
            let quoted = serde_json::Value::from(mask_inner(&inner)?).to_string();
            Some(quoted[1..quoted.len() - 1].into())
        }
        _ => None,
    }
}

#[test]
fn values_are_masked_by_their_names() {
    for (text, expected) in [
        ("/a?page=2&access_token=t0k#id_token=t0k", "/a?page=2&access_token=[secret]#id_token=[secret]"),
        (r#"/back?code=t0k {"code":"EUR"}"#, r#"/back?code=[secret] {"code":"EUR"}"#),
        ("code=t0k&user%5Bpassword%5D=it's%40&author=Ann", "code=[secret]&user%5Bpassword%5D=[secret]&author=Ann"),
        (r#"{"a":{"apiKey": "k\"1"},"passenger":"Bo"}"#, r#"{"a":{"apiKey": "[secret]"},"passenger":"Bo"}"#),
        (r#"{"password":"cut sho"#, r#"{"password":"[secret]"#),
        (r#"{"userPwd":"a","passwordAgain":"b"}"#, r#"{"userPwd":"[secret]","passwordAgain":"[secret]"}"#),
        (r#"{"pin":1234,"tokens":["a","b"],"n":1234}"#, r#"{"pin":"[secret]","tokens":["[secret]"],"n":1234}"#),
        (r#"{"id":"eyJhbGciOiJ9.eyJzdWIi.c2ln"}"#, r#"{"id":"[secret]"}"#),
        ("form-data; name=\"pwd\"\r\n\r\nt0k\r\n", "form-data; name=\"pwd\"\r\n\r\n[secret]\r\n"),
        (r#"<meta name="csrf-token" content="t0k">"#, r#"<meta name="csrf-token" content="[secret]">"#),
        ("<a><s:Password x='1'>t0k</s:Password></a>", "<a><s:Password x='1'>[secret]</s:Password></a>"),
        ("start({token: 't0k', url: '/a?sig=t0k'})", "start({token: '[secret]', url: '/a?sig=[secret]'})"),
    ] {
        assert_eq!(masked(text), expected);
    }
    assert_eq!(masked_in_log("sent token=t0k {a: {pwd: p w}, b: 1}"), "sent token=[secret] {a: {pwd: [secret]}, b: 1}");
    let logged = masked_in_log("Error: password: abc then token a1b2c3d4 or Bearer a1b2c3d4 until token expired");
    assert_eq!(logged, "Error: password: [secret] then token [secret] or Bearer [secret] until token expired");
}

#[test]
fn encoded_values_are_searched_too_and_stay_well_formed() {
    for text in [
        r#"{"variables":"{\"password\":\"t0k\"}"}"#,
        r#"{"query":"mutation{login(user:\"ann\",password:\"t0k\")}"}"#,
        r#"{"html":"<a href=\"/out?token=t0k\">Out</a>"}"#,
        r#"{"label":"Your password:","next":"/a?token=t0k"}"#,
    ] {
        let expected = text.replace("t0k", MASK);
        assert_eq!(masked(text), expected);
    }
    for text in ["data=%7B%22password%22%3A%22t0k%22%7D&q=a%20b", "/in?next=%2Fback%3Faccess_token%3Dt0k"] {
        assert_eq!(masked(text), text.replace("t0k", "%5Bsecret%5D"));
    }
}
