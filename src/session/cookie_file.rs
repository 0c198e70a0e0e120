//! Cookie files: JSON lists as browsers, extensions and drivers export them, Netscape's `cookies.txt`, and
//! Playwright's storage state. No error quotes a value.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;
use webrain_browser::{Cookie, Storage};

use super::state::State;
use crate::{Context, Error};

/// The largest cookie file that is read.
pub const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_COOKIES: usize = 20_000;
const HTTP_ONLY_PREFIX: &str = "#HttpOnly_";

/// One origin's local storage in a storage state.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

/// The bytes of a file, of which no more are read than [`parse`] needs in order to refuse it.
pub fn read_file(path: &Path) -> crate::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.during(format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

/// Reads any of the formats, or refuses the whole file. A cookie that names no domain belongs to `page`.
pub fn parse(bytes: &[u8], page: Option<&Url>) -> crate::Result<State> {
    let formats = "give a JSON list of cookies, a Playwright storage state or a Netscape cookies.txt";
    read(bytes, page).map_err(|cause| Error::new(cause).next(formats))
}

fn read(bytes: &[u8], page: Option<&Url>) -> Result<State, String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err("the cookies take more than 64 MB".into());
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        return Err("the cookies are not UTF-8 or UTF-16 text".into());
    }
    let is_json = text.trim_start().starts_with(['[', '{']);
    if count(&text, is_json) > MAX_COOKIES {
        return Err(format!("there are over {MAX_COOKIES} cookies"));
    }
    let state = if is_json { from_json(&text, page) } else { from_netscape(&text) }?;
    if let Some(index) = state.cookies.iter().position(has_control_character) {
        return Err(format!("cookie {} holds a tab, line break or other control character", index + 1));
    }
    if state.cookies.is_empty() && state.storage.is_empty() { Err("there are no cookies".into()) } else { Ok(state) }
}

/// How many cookies a file has, found without keeping any.
fn count(text: &str, is_json: bool) -> usize {
    #[derive(Deserialize)]
    struct StorageState {
        cookies: Vec<IgnoredAny>,
    }
    if !is_json {
        return text
            .split(['\n', '\r'])
            .filter(|line| netscape_cookie(line, false).is_ok())
            .take(MAX_COOKIES + 1)
            .count();
    }
    let in_state = |_| serde_json::from_str(text).map(|StorageState { cookies }| cookies);
    serde_json::from_str::<Vec<IgnoredAny>>(text).or_else(in_state).map_or(0, |cookies| cookies.len())
}

/// Browsers refuse such a cookie, and in a cookies.txt it would start another field or line.
fn has_control_character(Cookie { name, value, domain, path, .. }: &Cookie) -> bool {
    [name, value, domain, path].iter().any(|text| text.contains(|c: char| c.is_ascii_control()))
}

/// The cookies as curl, wget and yt-dlp read them.
pub fn as_netscape(cookies: Vec<Cookie>) -> String {
    let flag = |on: bool| if on { "TRUE" } else { "FALSE" };
    let lines = cookies.into_iter().map(|Cookie { name, value, domain, path, expires, http_only, secure, .. }| {
        let prefix = if http_only { HTTP_ONLY_PREFIX } else { "" };
        let (subdomains, secure, expires) = (flag(domain.starts_with('.')), flag(secure), expires.max(0.0) as u64);
        format!("{prefix}{domain}\t{subdomains}\t{path}\t{secure}\t{expires}\t{name}\t{value}\n")
    });
    std::iter::once("# Netscape HTTP Cookie File\n".to_owned()).chain(lines).collect()
}

/// A cookie in Playwright's shape, which spells the two halves of a partition as two members.
pub(crate) fn as_json(cookie: &Cookie) -> Value {
    let mut json = json!(cookie);
    if let Some(partition) = &cookie.partition_key {
        json["partitionKey"] = partition["topLevelSite"].clone();
        json["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].clone();
    }
    json
}

/// Playwright's storage state.
pub(crate) fn as_storage_state(state: State) -> Value {
    let origin = |Storage { origin, local, .. }| Origin {
        origin,
        local_storage: local.into_iter().map(|(name, value)| Item { name, value }).collect(),
    };
    let origins: Vec<_> = state.storage.into_iter().map(origin).collect();
    json!({"cookies": state.cookies.iter().map(as_json).collect::<Value>(), "origins": origins})
}

fn from_json(text: &str, page: Option<&Url>) -> Result<State, String> {
    let (cookies, origins) = match serde_json::from_str(text).map_err(|error| format!("the JSON is broken: {error}"))? {
        Value::Object(mut state) if state.contains_key("cookies") || state.contains_key("origins") => {
            (state.remove("cookies"), state.remove("origins"))
        }
        list @ Value::Array(_) => (Some(list), None),
        single => (Some(Value::Array(vec![single])), None),
    };
    let Value::Array(cookies) = cookies.unwrap_or(Value::Array(Vec::new())) else {
        return Err("\"cookies\" is not a list".into());
    };
    let cookies = cookies.iter().zip(1..).map(|(cookie, number)| {
        let fields = cookie.as_object().ok_or("is not an object");
        fields.and_then(|fields| json_cookie(fields, page)).map_err(|why| format!("cookie {number} {why}"))
    });
    let origins: Option<Vec<Origin>> = origins
        .map(serde_json::from_value)
        .transpose()
        .map_err(|_| "\"origins\" is not a list of {origin, localStorage}")?;
    let storage = origins.into_iter().flatten().map(|Origin { origin, local_storage }| {
        let local = local_storage.into_iter().map(|item| (item.name, item.value)).collect();
        Storage { origin, local, ..Storage::default() }
    });
    Ok(State { cookies: cookies.collect::<Result<_, _>>()?, storage: storage.collect() })
}

fn json_cookie(fields: &Map<String, Value>, page: Option<&Url>) -> Result<Cookie, &'static str> {
    // Exporters differ in case and underscores, and some write every value as a string.
    let text = |names: &[&str]| {
        fields.iter().filter(|(key, _)| names.contains(&&*key.replace(['_', '-'], "").to_lowercase())).find_map(
            |(_, value)| match value {
                Value::String(text) => Some(text.trim().to_owned()),
                Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
                Value::Object(key) => key.get("topLevelSite")?.as_str().map(str::to_owned),
                Value::Null | Value::Array(_) => None,
            },
        )
    };
    let flag =
        |names: &[&str]| text(names).map(|text| truth(&text).ok_or("has a flag that is not true or false")).transpose();
    let url = text(&["url"]).map(|url| Url::parse(&url).map_err(|_| "has a url that is not an address")).transpose()?;
    let domain = match (text(&["domain", "host"]).filter(|domain| !domain.is_empty()), flag(&["hostonly"])?) {
        (Some(domain), Some(host_only)) => scoped(&domain, !host_only),
        (Some(domain), None) => scoped(&domain, domain.trim().starts_with('.')),
        (None, _) => url.as_ref().or(page).and_then(Url::host_str).ok_or("has no domain or url")?.to_owned(),
    };
    let expires = text(&["expires", "expirationdate", "expiry"]).map(|text| expiry(&text)).transpose()?;
    let nested = fields.get("partitionKey").and_then(|key| key["hasCrossSiteAncestor"].as_bool());
    let cross_site = flag(&["crhascrosssiteancestor"])?.or(nested).unwrap_or(true);
    Ok(Cookie {
        name: text(&["name"]).ok_or("has no name")?,
        value: text(&["value"]).ok_or("has no value")?,
        domain,
        path: text(&["path"]).filter(|path| !path.is_empty()).unwrap_or_else(|| "/".into()),
        expires: if flag(&["session"])? == Some(true) { -1.0 } else { expires.unwrap_or(-1.0) },
        http_only: flag(&["httponly", "ishttponly"])?.unwrap_or(false),
        secure: flag(&["secure", "issecure"])?.unwrap_or(url.is_some_and(|url| url.scheme() == "https")),
        same_site: match text(&["samesite"]).unwrap_or_default().to_lowercase().as_str() {
            "strict" => Some("Strict".into()),
            "lax" => Some("Lax".into()),
            "none" | "no_restriction" => Some("None".into()),
            "" | "unspecified" => None,
            _ => return Err("has a sameSite other than Strict, Lax and None"),
        },
        partition_key: text(&["partitionkey"])
            .map(|site| json!({"topLevelSite": site, "hasCrossSiteAncestor": cross_site})),
    })
}

fn from_netscape(text: &str) -> Result<State, String> {
    let mut cookies = Vec::new();
    let text = text.replace("\r\n", "\n");
    // Whatever stands above the header is a title.
    let lines = || text.split(['\n', '\r']).map(str::trim_start);
    let is_cookie = |line: &str| netscape_cookie(line, false).is_ok();
    let title = lines().take_while(|line| !is_cookie(line)).position(|line| line.contains("HTTP Cookie File"));
    for (line, number) in lines().zip(1..).skip(title.unwrap_or(0)) {
        let prefix = line.get(..HTTP_ONLY_PREFIX.len()).filter(|start| start.eq_ignore_ascii_case(HTTP_ONLY_PREFIX));
        let line = &line[prefix.map_or(0, str::len)..];
        if !line.is_empty() && !line.starts_with('#') {
            cookies.push(netscape_cookie(line, prefix.is_some()).map_err(|why| format!("line {number} {why}"))?);
        }
    }
    Ok(State { cookies, storage: Vec::new() })
}

fn netscape_cookie(line: &str, http_only: bool) -> Result<Cookie, &'static str> {
    // Editors and terminals turn tabs into spaces.
    let tabs = line.contains('\t');
    let fields: Vec<_> =
        if tabs { line.split('\t').map(str::trim).collect() } else { line.split_whitespace().collect() };
    let [domain, subdomains, path, secure, expires, name, value @ ..] = &fields[..] else {
        return Err("does not have the seven fields of a cookie");
    };
    let flag = |text| truth(text).ok_or("has a flag that is not TRUE or FALSE");
    Ok(Cookie {
        name: (*name).to_owned(),
        value: value.join(" ").trim_end().to_owned(),
        domain: scoped(domain, flag(subdomains)?),
        path: (*path).to_owned(),
        expires: expiry(expires)?,
        http_only,
        secure: flag(secure)?,
        same_site: None,
        partition_key: None,
    })
}

fn scoped(domain: &str, subdomains: bool) -> String {
    format!("{}{}", if subdomains { "." } else { "" }, domain.trim().trim_start_matches('.').to_lowercase())
}

fn truth(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn expiry(text: &str) -> Result<f64, &'static str> {
    /// In seconds this is the year 33658, in milliseconds 2001.
    const MILLISECONDS_FROM: f64 = 1e12;
    match text.trim().parse::<f64>() {
        _ if text.trim().is_empty() || text.eq_ignore_ascii_case("session") => Ok(-1.0),
        Ok(time) if time <= 0.0 => Ok(-1.0),
        Ok(time) if time.is_finite() => Ok(if time >= MILLISECONDS_FROM { time / 1000.0 } else { time }),
        _ => Err("has an expiry that is not a number of seconds since 1970"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NETSCAPE: &str = "# Netscape HTTP Cookie File\n\
        #HttpOnly_.shop.example\tTRUE\t/\tTRUE\t2000000000\tsid\ta b\n\
        shop.example\tFALSE\t/\tFALSE\t0\tseen\t\n";

    fn parsed(file: impl AsRef<[u8]>) -> Value {
        as_storage_state(parse(file.as_ref(), None).unwrap())
    }

    fn refusal(file: impl AsRef<[u8]>) -> String {
        parse(file.as_ref(), None).err().unwrap().to_string()
    }

    #[test]
    fn cookies_survive_both_formats() {
        let cookies = parse(NETSCAPE.as_bytes(), None).unwrap().cookies;
        assert_eq!((&*cookies[0].value, cookies[0].http_only, cookies[1].expires), ("a b", true, -1.0));
        assert_eq!(as_netscape(cookies), NETSCAPE);
        assert_eq!(parsed(parsed(NETSCAPE).to_string()), parsed(NETSCAPE));
    }

    #[test]
    fn a_partitioned_cookie_keeps_its_partition() {
        let partition = json!({"topLevelSite": "https://shop.example", "hasCrossSiteAncestor": false});
        let exported = parsed(json!({"name": "a", "value": "b", "domain": "c", "partitionKey": partition}).to_string());
        assert_eq!(exported["cookies"][0]["partitionKey"], "https://shop.example");
        assert_eq!(parse(exported.to_string().as_bytes(), None).unwrap().cookies[0].partition_key, Some(partition));
    }

    #[test]
    fn files_as_people_save_them_give_the_same_cookies() {
        let utf16: Vec<u8> = format!("\u{feff}{NETSCAPE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parsed(utf16), parsed(NETSCAPE));
        for saved in [
            format!("\u{feff}\r\n{}", NETSCAPE.replace('\n', "\r\n\r\n")),
            NETSCAPE.replace('\t', "    "),
            NETSCAPE.to_lowercase(),
            format!("My cookies\n\n{NETSCAPE}"),
            r#"[{"domain":"shop.example","hostOnly":false,"expirationDate":2000000000,"httpOnly":true,"secure":true,
                 "name":"sid","value":"a b","sameSite":"unspecified","storeId":null},
                {"Domain":"Shop.example","session":true,"Name":"seen","Value":"","sameSite":null}]"#
                .into(),
            r#"{"cookies":[{"domain":".shop.example","expiry":"2000000000000","http_only":"TRUE","secure":1,
                 "name":"sid","value":"a b"}, {"url":"http://shop.example/","name":"seen","value":""}]}"#
                .into(),
        ] {
            assert_eq!(parsed(&saved), parsed(NETSCAPE), "{saved}");
        }
    }

    #[test]
    fn a_cookie_with_no_domain_belongs_to_the_page() {
        let page = Url::parse("http://shop.example/cart").unwrap();
        assert_eq!(parse(br#"{"name":"a","value":1}"#, Some(&page)).unwrap().cookies[0].domain, "shop.example");
    }

    #[test]
    fn refusals_name_the_place_and_never_the_value() {
        for (bad, cause) in [
            (r#"[{"name":"a","value":"MARKER"}]"#.into(), "cookie 1 has no domain or url"),
            (r#"[{"name":"a","value":"MARKER\nb\tTRUE","domain":"a"}]"#.into(), "cookie 1 holds a tab, line break"),
            (r#"[{"name":"a","value":"MARKER"#.into(), "the JSON is broken"),
            (r#"{"origins":["MARKER"]}"#.into(), "\"origins\" is not a list"),
            ("# title\nsid=MARKER".into(), "line 2 does not have the seven fields"),
            ("a\tTRUE\t/\tTRUE\t01/02/2030\tsid\tMARKER".into(), "line 1 has an expiry that is not a number"),
            (String::new(), "there are no cookies"),
            (NETSCAPE.repeat(10_001), "there are over 20000 cookies"),
            (json!({"cookies": vec![0; 20_001]}).to_string(), "there are over 20000 cookies"),
            ("[".repeat(10_000), "recursion limit"),
        ] {
            let message = refusal(bad);
            assert!(message.contains(cause) && !message.contains("MARKER"), "{message}");
        }
        assert!(refusal(vec![0; MAX_FILE_BYTES + 1]).contains("64 MB"));
    }
}
