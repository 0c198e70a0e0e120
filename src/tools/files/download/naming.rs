//! What a download is called, while it lasts and when it is done.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use url::Url;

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

/// Where the unfinished download of `what` is kept. The name tells nothing of the address, which may hold a key.
pub fn partial_path(folder: &Path, what: &str) -> PathBuf {
    let digest: String = Sha256::digest(what)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    folder.join(format!(".webrain-{digest}.part"))
}

/// The name that the server suggests, or else the address. It is not yet safe to write.
pub fn name_of(url: &Url, disposition: Option<&str>, content_type: Option<&str>) -> String {
    let in_path = || url.path_segments()?.rfind(|segment| !segment.is_empty()).map(decoded);
    let name = disposition.and_then(suggested).or_else(in_path).unwrap_or_else(|| "index".to_owned());
    let media_type = content_type.and_then(|declared| declared.split(';').next()).unwrap_or_default().trim();
    match EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(media_type)) {
        Some((_, extension)) if !has_extension(&name) => format!("{name}.{extension}"),
        _ => name,
    }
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
        let name = |path: &str, disposition, kind| {
            name_of(&format!("http://a.test{path}").parse().unwrap(), disposition, kind)
        };
        assert_eq!(name("/get", Some(r#"attachment; FileName="a; \"b\".csv"; size=3"#), None), r#"a; "b".csv"#);
        assert_eq!(name("/get", Some("attachment; filename=a.txt; filename*=UTF-8''%E2%82%AC.txt"), None), "€.txt");
        assert_eq!(name("/get", Some("attachment; filename*=iso-8859-1'en'%A3.txt"), None), "£.txt");
        assert_eq!(name("/a/my%20file.zip?key=1", Some("inline"), Some("text/html")), "my file.zip");
        assert_eq!(name("/pdf/1706.03762v7", None, Some("Application/PDF; q=1")), "1706.03762v7.pdf");
        assert_eq!(name("/", None, Some("text/html")), "index.html");
    }
}
