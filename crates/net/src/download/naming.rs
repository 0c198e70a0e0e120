//! What a download is called.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::{HeaderMap, header};

/// For names that come without an extension.
const EXTENSIONS: [(&str, &str); 12] = [
    ("application/json", "json"),
    ("application/pdf", "pdf"),
    ("application/zip", "zip"),
    ("audio/mpeg", "mp3"),
    ("image/gif", "gif"),
    ("image/jpeg", "jpg"),
    ("image/png", "png"),
    ("image/svg+xml", "svg"),
    ("image/webp", "webp"),
    ("text/csv", "csv"),
    ("text/html", "html"),
    ("video/mp4", "mp4"),
];

/// The name that the server suggests, or else the address. It is not yet safe to write.
pub fn name_of(url: &Url, headers: &HeaderMap) -> String {
    // The header is Latin-1 by the standard, and UTF-8 on many servers.
    let disposition = headers.get(header::CONTENT_DISPOSITION).map(|value| {
        str::from_utf8(value.as_bytes()).map_or_else(|_| encoding_rs::mem::decode_latin1(value.as_bytes()), Into::into)
    });
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let in_path = || url.path_segments()?.rfind(|segment| !segment.is_empty()).map(decoded);
    let name = disposition.as_deref().and_then(suggested).or_else(in_path).unwrap_or_else(|| "index".to_owned());
    let media_type = content_type.and_then(|declared| declared.split(';').next()).unwrap_or_default().trim();
    match EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(media_type)) {
        Some((_, extension)) if !has_extension(&name) => format!("{name}.{extension}"),
        _ => name,
    }
}

/// What a gzip archive is called once it is unpacked.
pub fn without_gzip(name: &str) -> String {
    name.strip_suffix(".tgz").map_or_else(|| name.trim_end_matches(".gz").to_owned(), |stem| format!("{stem}.tar"))
}

/// What follows the dot in a version or an article's number is no extension.
fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, last)| last == "7z" || last.starts_with(char::is_alphabetic))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The file name in a `Content-Disposition` header (RFC 6266).
fn suggested(disposition: &str) -> Option<String> {
    let (mut parameters, mut quoted, mut letters) = (vec![String::new()], false, disposition.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '"' => quoted = !quoted,
            ';' if !quoted => parameters.push(String::new()),
            '\\' if quoted && letters.as_str().starts_with(['"', '\\']) => {
                parameters.last_mut()?.extend(letters.next())
            }
            _ => parameters.last_mut()?.push(letter),
        }
    }
    let value = |wanted: &str| {
        let mut pairs = parameters.iter().filter_map(|parameter| parameter.split_once('='));
        pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
    };
    let extended = value("filename*").and_then(|value| {
        let (charset, rest) = value.split_once('\'')?;
        let bytes: Vec<u8> = percent_decode_str(rest.split_once('\'')?.1).collect();
        Some(encoding_rs::Encoding::for_label(charset.as_bytes())?.decode(&bytes).0.into_owned())
    });
    extended.or_else(|| value("filename").map(decoded)).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_comes_from_the_header_or_else_the_address() {
        let name = |path: &str, disposition: Option<&str>, kind: Option<&str>| {
            let latin1 = |text| header::HeaderValue::from_bytes(&encoding_rs::mem::encode_latin1_lossy(text)).unwrap();
            let given = [
                (header::CONTENT_DISPOSITION, disposition.map(latin1)),
                (header::CONTENT_TYPE, kind.map(|it| it.parse().unwrap())),
            ];
            let headers = given.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
            name_of(&format!("http://a.test{path}").parse().unwrap(), &headers)
        };
        assert_eq!(name("/get", Some("attachment; filename=Übersicht.csv"), None), "Übersicht.csv");
        assert_eq!(name("/get", Some(r#"attachment; FileName="a; \"b\".csv"; size=3"#), None), r#"a; "b".csv"#);
        assert_eq!(name("/get", Some("attachment; filename=a.txt; filename*=UTF-8''%E2%82%AC.txt"), None), "€.txt");
        assert_eq!(name("/get", Some("attachment; filename*=iso-8859-1'en'%A3.txt"), None), "£.txt");
        assert_eq!(name("/a/my%20file.zip?key=1", Some("inline"), Some("text/html")), "my file.zip");
        assert_eq!(name("/pdf/1706.03762v7", None, Some("Application/PDF; q=1")), "1706.03762v7.pdf");
        assert_eq!(name("/", None, Some("text/html")), "index.html");
    }
}
