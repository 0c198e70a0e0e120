//! Cookie files: JSON lists as browsers, extensions and drivers export them, Netscape's `cookies.txt`, and
//! Playwright's storage state. No error quotes a value.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

/// The largest cookie file that is read.
pub const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_COOKIES: usize = 20_000;
const HTTP_ONLY_PREFIX: &str = "#HttpOnly_";

/// A cookie, in Playwright's shape.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(Debug))]
pub struct Cookie {
    /// Its name, which may be empty.
    pub name: String,
    /// Its value.
    pub value: String,
    /// With a leading dot, subdomains get the cookie too.
    pub domain: String,
    /// The path under which it is sent.
    pub path: String,
    /// Seconds since 1970, or -1 for a session cookie.
    pub expires: f64,
    /// Hidden from scripts.
    pub http_only: bool,
    /// Sent over HTTPS only.
    pub secure: bool,
    /// `Strict`, `Lax` or `None`, if the site said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    /// The top-level site that a partitioned cookie belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
}

/// One origin's local storage.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(Debug))]
pub struct OriginStorage {
    /// Scheme, host and port.
    pub origin: String,
    /// Its items.
    #[serde(default)]
    pub local_storage: Vec<Item>,
}

/// An item of local storage.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug))]
pub struct Item {
    /// Its key.
    pub name: String,
    /// Its value.
    pub value: String,
}

/// What a cookie file holds. As JSON, it is Playwright's storage state.
#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(Debug))]
pub struct Jar {
    /// The cookies.
    pub cookies: Vec<Cookie>,
    /// Local storage, which only a storage state has.
    pub origins: Vec<OriginStorage>,
}

/// Why a cookie file was refused. None of it is used then.
#[derive(Debug, thiserror::Error)]
#[error("{0}; give a JSON list of cookies, a Playwright storage state or a Netscape cookies.txt")]
pub struct CookieError(String);

impl Cookie {
    /// Browsers refuse such a cookie, and in a cookies.txt it would start another field or line.
    fn has_control_character(&self) -> bool {
        [&self.name, &self.value, &self.domain, &self.path]
            .iter()
            .any(|text| text.contains(|c: char| c.is_ascii_control()))
    }
}

impl Jar {
    /// Reads any of the formats. A cookie that names no domain belongs to `page`, if there is one.
    pub fn parse(bytes: &[u8], page: Option<&Url>) -> Result<Self, CookieError> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(CookieError("the cookies take more than 64 MB".into()));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            return Err(CookieError("the cookies are not UTF-8 or UTF-16 text".into()));
        }
        let jar = if text.trim_start().starts_with(['[', '{']) { from_json(&text, page) } else { from_netscape(&text) };
        let jar = jar.map_err(CookieError)?;
        if let Some(index) = jar.cookies.iter().position(Cookie::has_control_character) {
            return Err(CookieError(format!(
                "cookie {} holds a tab, line break or other control character",
                index + 1
            )));
        }
        match jar {
            jar if jar.cookies.is_empty() && jar.origins.is_empty() => Err(CookieError("there are no cookies".into())),
            jar if jar.cookies.len() > MAX_COOKIES => Err(CookieError(format!("there are over {MAX_COOKIES} cookies"))),
            jar => Ok(jar),
        }
    }

    /// The cookies as curl, wget and yt-dlp read them.
    pub fn to_netscape(&self) -> String {
        let flag = |on: bool| if on { "TRUE" } else { "FALSE" };
        let lines =
            self.cookies.iter().map(|Cookie { name, value, domain, path, expires, http_only, secure, .. }| {
                let prefix = if *http_only { HTTP_ONLY_PREFIX } else { "" };
                let (subdomains, secure, expires) =
                    (flag(domain.starts_with('.')), flag(*secure), expires.max(0.0) as u64);
                format!("{prefix}{domain}\t{subdomains}\t{path}\t{secure}\t{expires}\t{name}\t{value}\n")
            });
        std::iter::once("# Netscape HTTP Cookie File\n".to_owned()).chain(lines).collect()
    }
}

fn from_json(text: &str, page: Option<&Url>) -> Result<Jar, String> {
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
    let origins = origins.map(serde_json::from_value).transpose();
    Ok(Jar {
        cookies: cookies.collect::<Result<_, _>>()?,
        origins: origins.map_err(|_| "\"origins\" is not a list of {origin, localStorage}")?.unwrap_or_default(),
    })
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
        partition_key: text(&["partitionkey"]),
    })
}

fn from_netscape(text: &str) -> Result<Jar, String> {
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
    Ok(Jar { cookies, origins: Vec::new() })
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

    fn parse(text: &str) -> Jar {
        Jar::parse(text.as_bytes(), None).unwrap()
    }

    #[test]
    fn a_jar_survives_both_formats() {
        let jar = parse(NETSCAPE);
        assert_eq!((&*jar.cookies[0].value, jar.cookies[0].http_only, jar.cookies[1].expires), ("a b", true, -1.0));
        assert_eq!(jar.to_netscape(), NETSCAPE);
        assert_eq!(parse(&serde_json::to_string(&jar).unwrap()), jar);
    }

    #[test]
    fn files_as_people_save_them_give_the_same_cookies() {
        let utf16: Vec<u8> = format!("\u{feff}{NETSCAPE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Jar::parse(&utf16, None).unwrap(), parse(NETSCAPE));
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
            assert_eq!(parse(&saved), parse(NETSCAPE), "{saved}");
        }
    }

    #[test]
    fn a_cookie_with_no_domain_belongs_to_the_page() {
        let page = Url::parse("http://shop.example/cart").unwrap();
        assert_eq!(Jar::parse(br#"{"name":"a","value":1}"#, Some(&page)).unwrap().cookies[0].domain, "shop.example");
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
            ("[".repeat(10_000), "recursion limit"),
        ] {
            let message = Jar::parse(bad.as_bytes(), None).unwrap_err().to_string();
            assert!(message.contains(cause) && !message.contains("MARKER"), "{message}");
        }
        assert!(Jar::parse(&vec![0; MAX_FILE_BYTES + 1], None).unwrap_err().to_string().contains("64 MB"));
    }
}
