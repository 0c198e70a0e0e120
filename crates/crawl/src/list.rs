//! Lists of addresses as people save them: plain lines, notes, spreadsheets, JSON and bookmark files.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

/// The most addresses in one list.
pub const MAX_ADDRESSES: usize = 100_000;

/// Column titles and JSON keys that hold the address, best first.
const TITLES: [&str; 9] = ["url", "urls", "address", "link", "links", "href", "loc", "website", "page"];

/// A cell or line that is one address, with or without its scheme.
static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    let host = r"(localhost|\d+(\.\d+){3}|([\w-]+\.)+\p{L}[\w-]+)(:\d+)?";
    Regex::new(&format!(r"(?i)^(https?://\S+|{host}([/?#]\S*)?)$")).expect("the pattern is valid")
});
static WITHIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)https?://[^\s<>"“”]+"#).expect("the pattern is valid"));
/// The text of a Markdown link, which may repeat its address.
static LABEL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[[^\[\]]*\]\(").expect("the pattern is valid"));
static BULLET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^([-*•]|\d+[.)])\s+").expect("the pattern is valid"));

/// Why a list cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ListError {
    /// Nothing in it is an address.
    #[error("it holds no addresses; give one a line, or a table with a column named url")]
    Empty,
    /// More than [`MAX_ADDRESSES`].
    #[error("it holds more than {MAX_ADDRESSES} addresses; split it")]
    TooLong,
    /// It starts as JSON and does not go on as JSON.
    #[error("its JSON is damaged: {0}; correct it")]
    Json(String),
    /// Several columns hold addresses.
    #[error("the columns {0} all hold addresses; name the one to use url")]
    Columns(String),
    /// A separator may or may not be part of the addresses.
    #[error(
        "in {line:?}, {separator:?} may end the address or be part of it; add a first line that names the columns, such as url{separator}name, or just url"
    )]
    Separator {
        /// The first line in doubt.
        line: String,
        /// The character in doubt.
        separator: char,
    },
}

/// The addresses in a saved list, in order.
///
/// Titles, comments and empty rows are skipped. Any other entry is kept even if it is no address, so that it is
/// reported in its place and not lost.
pub fn parse(text: &str) -> Result<Vec<String>, ListError> {
    let lines_of = text.trim_start_matches('\u{feff}').split_inclusive('\n');
    let text: String =
        lines_of.filter(|line| !["```", "//"].iter().any(|mark| line.trim_start().starts_with(mark))).collect();
    let text = text.trim();
    let entries = match json(text)? {
        Some(entries) => entries,
        None if text.starts_with('<') && text.contains("</") => markup(text),
        None if text.lines().filter(|line| line.contains("://") && !is_comment(line)).nth(MAX_ADDRESSES).is_some() => {
            return Err(ListError::TooLong);
        }
        None => table(text)?.unwrap_or_else(|| lines(text)),
    };
    match entries.len() {
        0 => Err(ListError::Empty),
        1..=MAX_ADDRESSES => Ok(entries),
        _ => Err(ListError::TooLong),
    }
}

/// An entry as an address. A stray cell such as `junk`, `42` or `ann@a.test` is none, although it could be read as a
/// host: a name without a dot needs its scheme or its port.
pub fn address(entry: &str) -> Result<Url, webrain_net::Error> {
    let url = webrain_net::parse_address(entry)?;
    let bare = entry.trim().trim_matches(['<', '>']).trim_start_matches("//");
    let has_port = url.port().is_some() && bare.starts_with(|c: char| c.is_alphabetic() || c == '[');
    if bare.contains("://") || has_port || WHOLE.is_match(bare) {
        Ok(url)
    } else {
        Err(webrain_net::Error::Address(entry.to_owned()))
    }
}

fn title_rank(title: &str) -> Option<usize> {
    let title = title.trim_end_matches(':').to_lowercase();
    let exact = TITLES.iter().position(|known| title == *known);
    exact.or_else(|| title.split([' ', '_', '-']).any(|word| word == "url").then_some(TITLES.len()))
}

/// JSON or JSON Lines: strings, records with an address, or a record that holds a list of those.
fn json(text: &str) -> Result<Option<Vec<String>>, ListError> {
    fn collect(value: &Value, entries: &mut Vec<String>) {
        match value {
            Value::String(address) => entries.push(address.trim().to_owned()),
            Value::Array(items) => items.iter().for_each(|item| collect(item, entries)),
            Value::Object(fields) => {
                let named = fields.iter().filter_map(|(key, value)| Some((title_rank(key)?, value)));
                let best = named.min_by_key(|(rank, _)| *rank).map(|(_, value)| value);
                best.or_else(|| fields.values().find(|value| value.is_array())).inspect(|it| collect(it, entries));
            }
            _ => {}
        }
    }
    // A Markdown link starts with a bracket too.
    if !text.strip_prefix(['[', '{']).is_some_and(|rest| rest.trim_start().starts_with(['"', '\'', '{', '[', ']'])) {
        return Ok(None);
    }
    let mut entries = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        collect(&value.map_err(|error| ListError::Json(error.to_string()))?, &mut entries);
    }
    Ok(Some(entries))
}

/// A saved sitemap, feed or bookmark file.
fn markup(text: &str) -> Vec<String> {
    let base = "file:///".parse().expect("the address is valid");
    match crate::sitemap::parse(text.as_bytes(), &base) {
        Ok(listing) => listing.pages.into_iter().chain(listing.sitemaps).map(String::from).collect(),
        Err(_) => webrain_extract::Document::parse(text, base)
            .map(|page| page.links().map(|link| link.url.into()).collect())
            .unwrap_or_default(),
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') && !line.starts_with("#,") && !line.starts_with("#;")
}

fn rows(text: &str, separator: u8) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.map(|row| row.iter().map(|cell| cell.trim_matches('"').to_owned()).collect::<Vec<_>>());
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty()) && (row[0] == "#" || !is_comment(&row[0]))).collect()
}

/// The address column of a table, or `None` if the text is no table.
fn table(text: &str) -> Result<Option<Vec<String>>, ListError> {
    let has_address = |row: &Vec<String>| row.iter().any(|cell| WHOLE.is_match(cell));
    let mut doubt = None;
    for separator in *b"\t;,|" {
        let rows = rows(text, separator);
        let Some(first) = rows.iter().position(has_address) else { continue };
        let (above, width) = (&rows[..first], rows[first].len());
        if width < 2 {
            continue;
        }
        let holds =
            |column: &usize| rows[first..].iter().any(|row| row.get(*column).is_some_and(|c| WHOLE.is_match(c)));
        let mut columns: Vec<_> = (0..width).filter(holds).collect();
        let rank = |row: &Vec<String>| columns.iter().filter_map(|&at| Some((title_rank(row.get(at)?)?, at))).min();
        let named = above.iter().enumerate().rev().find_map(|(line, row)| Some((line, row.len(), rank(row)?.1)));
        // A name such as Node.js looks like a host, so whole addresses count for more.
        let is_whole =
            |column: &usize| rows[first..].iter().any(|row| row.get(*column).is_some_and(|cell| cell.contains("://")));
        if columns.iter().any(is_whole) {
            columns.retain(is_whole);
        }
        let cells = |from: usize, columns: &[usize]| {
            let cells = rows[from..].iter().flat_map(|row| columns.iter().filter_map(|&at| row.get(at)));
            // The second kind is the rule under a Markdown table's header.
            Some(cells.filter(|cell| !cell.chars().all(|c| c == '-' || c == ':')).cloned().collect())
        };
        let header = above.last().filter(|header| header.len() == width);
        match (named, header, columns.as_slice()) {
            (Some((_, 1, _)), ..) => continue,
            (Some((line, _, column)), ..) => return Ok(cells(line + 1, &[column])),
            (None, Some(_), [_]) => return Ok(cells(first, &columns)),
            (None, Some(header), _) => {
                return Err(ListError::Columns(columns.iter().map(|&at| &*header[at]).collect::<Vec<_>>().join(", ")));
            }
            (None, None, _) => {}
        }
        let body = &rows[first..];
        let unbroken = |line: &str| WHOLE.is_match(line.trim()) && !line.trim().ends_with(char::from(separator));
        if body.iter().filter(|row| has_address(row)).any(|row| row.len() != width) {
            continue;
        } else if columns.len() > 1 || !text.lines().filter(|line| WITHIN.is_match(line)).all(unbroken) {
            return Ok(cells(first, &columns));
        } else if body.len() > 1 {
            let separator = char::from(separator);
            doubt = Some(ListError::Separator { line: rows[first].join(&separator.to_string()), separator });
        }
    }
    doubt.map_or(Ok(None), Err)
}

fn lines(text: &str) -> Vec<String> {
    let mut entries = Vec::new();
    for line in text.split(['\n', '\r']).map(str::trim).filter(|line| !is_comment(line)) {
        let line = BULLET.replace(line, "");
        let line = line.trim_matches(['"', '\'', ',', ';']).trim();
        let before = entries.len();
        if WHOLE.is_match(line) {
            entries.push(line.to_owned());
        } else {
            let targets = LABEL.replace_all(line, " (");
            entries.extend(WITHIN.find_iter(&targets).map(|address| without_punctuation(address.as_str()).to_owned()));
        }
        if entries.len() == before && before > 0 && !line.is_empty() && !line.ends_with(':') {
            entries.push(line.to_owned());
        }
    }
    entries
}

/// An address inside a sentence ends before the sentence's own marks.
fn without_punctuation(address: &str) -> &str {
    let address = address.trim_end_matches(['.', ',', ';', '\'']);
    let unopened = address.matches(')').count() > address.matches('(').count();
    address.strip_suffix(')').filter(|_| unopened).unwrap_or(address)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BOTH: [&str; 2] = ["http://a.test/x", "https://b.test/y_(z)?q=1"];

    #[test]
    fn every_usual_way_of_saving_a_list_gives_the_same_addresses() {
        for form in [
            "@A\n@B\n",
            "\u{feff}My pages\r\n\r\n# old\r\n  @A \r\n\r\n@B\r\n",
            "URL\r@A\r@B",
            "@A, @B",
            "@A @B",
            "\"@A\",\n\"@B\",\n",
            "Reading:\n- [One](@A)\n2. see <@B>.",
            "name,url\n\"One, two\",@A\n,\nThree,\"@B\"",
            "Export of May;;\n\nName;Page URL;Seen\nOne;@A;1,5\n;;\nTwo;@B;2",
            "sep=;\nNavn;Lenke\nEn;@A\nTo;@B",
            "@A\tOne\n@B\tTwo",
            "@A,First page\n@B,Second",
            "1,@A\n2,@B",
            "Node.js,@A\nVue.js,@B",
            "[@A](@A) and [Two](@B)",
            "```json\n// mine\n[\"@A\",\"@B\"]\n```",
            "logo,URL\nhttp://c.test/1.png,@A\nhttp://c.test/2.png,@B",
            "| Name | Link |\n|---|---|\n| One | @A |\n| Two | @B |",
            "[\"@A\", \"@B\"]",
            "{\"count\": 2, \"urls\": [\"@A\", \"@B\"]}",
            "{\"url\": \"@A\", \"title\": \"http://c.test\"}\n{\"url\": \"@B\"}\n",
            "<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF=\"@A\">One</A><DT><A HREF=\"@B\">Two</A></DL>",
            "<urlset><url><loc>@A</loc></url><url><loc>@B</loc></url></urlset>",
        ] {
            let text = form.replace("@A", BOTH[0]).replace("@B", BOTH[1]);
            assert_eq!(parse(&text), Ok(BOTH.map(String::from).to_vec()), "{form}");
        }
    }

    #[test]
    fn commas_in_addresses_bare_hosts_and_typing_errors_are_kept() {
        let list = ["http://a.test/@1,2", "b.test/x", "htp:/oops", "localhost:8080"];
        assert_eq!(parse(&list.join("\n")).unwrap(), list);
        assert_eq!(parse("url\nhttp://a.test/1,2\nhttp://a.test/3,4").unwrap()[1], "http://a.test/3,4");
    }

    #[test]
    fn a_stray_cell_is_not_taken_for_a_host() {
        for stray in ["junk", "n/a", "42", "3.14", "12:30", "TBD.", "ann@a.test", "htp:/oops", "-"] {
            assert!(matches!(address(stray), Err(webrain_net::Error::Address(_))), "{stray}");
        }
        for meant in
            ["a.test", "<a.test/x?y>", "http://intranet/", "intranet:8080/x", "localhost", "10.0.0.9", "[::1]:81"]
        {
            assert!(address(meant).is_ok(), "{meant}");
        }
    }

    #[test]
    fn a_list_that_can_be_read_two_ways_is_refused_with_the_cause() {
        let columns = parse("from,to\nhttp://a.test,http://b.test");
        assert_eq!(columns, Err(ListError::Columns("from, to".into())));
        assert!(matches!(parse("http://a.test/1,2\nhttp://a.test/3,4"), Err(ListError::Separator { .. })));
        assert!(matches!(parse("[\"http://a.test\",\"http://b.test\",]"), Err(ListError::Json(_))));
        assert_eq!(parse("nothing here\n"), Err(ListError::Empty));
        assert_eq!(parse(&format!("[{}\"a\"]", "\"a\",".repeat(MAX_ADDRESSES))), Err(ListError::TooLong));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_gives_entries_or_a_cause(text in "(http://a.test/|url|[,;|\t\n\"#]|\\PC){0,30}") {
            prop_assert!(parse(&text).map_or(true, |entries| !entries.is_empty()));
        }
    }
}
