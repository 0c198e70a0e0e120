//! robots.txt as RFC 9309 defines it, with the `Crawl-delay` and `Sitemap` records that sites add.

use std::time::Duration;

use url::{Position, Url};

use crate::address::normalise_escapes;

/// The name that webrain answers to in `User-agent` lines.
pub const AGENT: &str = "webrain";

/// How much of a file is read. The RFC asks for at least 500 KiB.
pub const MAX_BYTES: usize = 512 * 1024;

/// What one robots.txt asks of one crawler. The default allows everything.
#[derive(Clone, Debug, Default)]
pub struct Robots {
    /// Longest first, and `Allow` first among equals, so that the first match decides.
    rules: Vec<Rule>,
    /// The pause asked for between two requests.
    pub delay: Option<Duration>,
    /// The sitemaps that the file names, as written.
    pub sitemaps: Vec<String>,
}

#[derive(Clone, Debug)]
struct Rule {
    pattern: String,
    allow: bool,
}

/// Whom a run of `User-agent` lines addresses.
#[derive(Clone, Copy, Default)]
struct UserAgents {
    us: bool,
    everyone: bool,
    /// A record has followed the run, so the next `User-agent` line starts another.
    ended: bool,
}

impl UserAgents {
    fn add(&mut self, name: &str, agent: &str) {
        if self.ended {
            *self = Self::default();
        }
        let token = name.split(|c: char| !(c.is_ascii_alphabetic() || c == '_' || c == '-')).next();
        self.us |= token.is_some_and(|token| !token.is_empty() && token.eq_ignore_ascii_case(agent));
        self.everyone |= name.split_whitespace().next() == Some("*");
    }

    /// Ends the run, and gives the groups that the record after it belongs to.
    fn groups<'a>(&mut self, ours: &'a mut Robots, shared: &'a mut Robots) -> impl Iterator<Item = &'a mut Robots> {
        self.ended = true;
        self.us.then_some(ours).into_iter().chain(self.everyone.then_some(shared))
    }
}

impl Robots {
    /// Reads the groups that apply to `agent`. Lines that make no sense are skipped, as the RFC requires.
    pub fn parse(text: &str, agent: &str) -> Self {
        let (mut ours, mut shared, mut sitemaps) = (Self::default(), Self::default(), Vec::new());
        // Only a rule ends a group, but a delay is meant for the names just above it.
        let (mut for_rules, mut for_delay) = (UserAgents::default(), UserAgents::default());
        let mut named = false;
        for (key, value) in text.trim_start_matches('\u{feff}').split(['\n', '\r']).filter_map(record) {
            match key.as_str() {
                "useragent" => {
                    for_rules.add(value, agent);
                    for_delay.add(value, agent);
                    named |= for_rules.us;
                }
                "allow" | "disallow" | "dissallow" | "disalow" => {
                    for_delay.ended = true;
                    for group in for_rules.groups(&mut ours, &mut shared).filter(|_| !value.is_empty()) {
                        group
                            .rules
                            .push(Rule { pattern: normalise_escapes(value).into_owned(), allow: key == "allow" });
                    }
                }
                "crawldelay" => {
                    let seconds = value.trim_end_matches('s').trim().replace(',', ".").parse();
                    let delay = seconds.ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                    for group in for_delay.groups(&mut ours, &mut shared) {
                        group.delay = group.delay.max(delay);
                    }
                }
                "sitemap" if !value.is_empty() => sitemaps.push(value.to_owned()),
                _ => {}
            }
        }
        let mut robots = if named { ours } else { shared };
        robots.rules.sort_by_key(|rule| std::cmp::Reverse((rule.pattern.len(), rule.allow)));
        Self { sitemaps, ..robots }
    }

    /// Whether the crawler may request `url`.
    pub fn allows(&self, url: &Url) -> bool {
        let path = normalise_escapes(&url[Position::BeforePath..Position::AfterQuery]);
        // A rule has to escape these two to mean them literally.
        let escaped = path.contains(['*', '$']).then(|| path.replace('*', "%2A").replace('$', "%24"));
        let applies = |rule: &&Rule| {
            matches(&rule.pattern, &path) || escaped.as_ref().is_some_and(|path| matches(&rule.pattern, path))
        };
        path == "/robots.txt" || self.rules.iter().find(applies).is_none_or(|rule| rule.allow)
    }
}

/// A line's key, in lower case and without separators, and its value.
fn record(line: &str) -> Option<(String, &str)> {
    let line = line.split('#').next()?.trim_ascii();
    let (key, value) = line.split_once(':').or_else(|| {
        // A forgotten colon leaves no doubt when the line has two words.
        line.split_once([' ', '\t']).filter(|(_, value)| value.split_whitespace().count() == 1)
    })?;
    Some((key.replace(['-', '_', ' ', '\t'], "").to_ascii_lowercase(), value.trim_ascii()))
}

/// Matches `*` and a final `$` without backtracking: the earliest place for each piece is always the best.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, anchored) = pattern.strip_suffix('$').map_or((pattern, false), |pattern| (pattern, true));
    let mut pieces = pattern.split('*');
    let Some(mut rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return !anchored || rest.is_empty() };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    if anchored { rest.ends_with(last) } else { rest.contains(last) }
}

/// The text of a robots.txt, up to [`MAX_BYTES`].
pub(crate) async fn read_text(response: &mut webrain_net::Response) -> Result<String, webrain_net::Error> {
    let mut body = response.peek(MAX_BYTES).await?;
    if body.len() == MAX_BYTES {
        // Half of a rule would be another rule.
        body.truncate(body.iter().rposition(|byte| b"\r\n".contains(byte)).unwrap_or(0));
    }
    Ok(encoding_rs::UTF_8.decode(&body).0.into_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn allows(text: &str, path: &str) -> bool {
        Robots::parse(text, AGENT).allows(&format!("http://site.test{path}").parse().unwrap())
    }

    #[test]
    fn a_byte_order_mark_does_not_hide_the_first_group() {
        assert!(!allows("\u{feff}User-agent: *\r\nDisallow: /private", "/private/1"));
        assert!(!allows("USER-AGENT : * # all\rdisallow:/private # keep out\r", "/private"));
    }

    #[test]
    fn our_own_groups_are_merged_and_replace_the_shared_one() {
        let text = "User-agent: *\nDisallow: /\n\nUser-agent: other\nUser-agent: WebRain/1.0\nDisallow: /a\n\
                    User-agent: webrainy\nDisallow: /c\nUser-agent: webrain\nDisallow: /b";
        assert_eq!(["/a", "/b", "/c"].map(|path| allows(text, path)), [false, false, true]);
        assert!(allows("User-agent: *\nDisallow: /\nUser-agent: webrain\nDisallow:", "/a"));
        assert!(allows("Disallow: /", "/a"));
    }

    #[test]
    fn the_longest_rule_wins_and_allow_wins_a_tie() {
        let text =
            "User-agent: *\nDisallow: /shop\nAllow: /shop/open\nDisallow: /same\nAllow: /same\nDisallow: /*.csv$";
        let paths = ["/shop/x", "/shop/open/x", "/same", "/a/b.csv", "/a/b.csv?x", "/Shop"];
        assert_eq!(paths.map(|path| allows(text, path)), [false, true, true, false, true, true]);
        assert!(allows("User-agent: *\nDisallow: /", "/robots.txt"));
    }

    #[test]
    fn both_sides_are_compared_in_one_encoding() {
        assert!(!allows("User-agent: *\nDisallow: /blåbær", "/bl%c3%a5b%C3%A6r"));
        assert!(!allows("User-agent: *\nDisallow: /%7Eann", "/~ann"));
        assert!(!allows("User-agent: *\nDisallow: /a-%2A.html", "/a-*.html"));
        assert!(allows("User-agent: *\nDisallow: /a%2Fb", "/a/b"));
    }

    #[test]
    fn a_delay_belongs_to_the_names_just_above_it() {
        let text = "Sitemap: http://site.test/map.xml\nUser-agent: slow\nCrawl-delay: 30\nUser-agent: *\n\
                    Crawl-delay: 0.5\nUser-agent: slower\nCrawl-delay: 60";
        let robots = Robots::parse(text, AGENT);
        assert_eq!(robots.delay, Some(Duration::from_millis(500)));
        assert_eq!(robots.sitemaps, ["http://site.test/map.xml"]);
        assert_eq!(Robots::parse("User-agent: *\nCrawl-delay: -1\nCrawl-delay: NaN", AGENT).delay, None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn wildcards_agree_with_a_regular_expression(pattern in "[ab*]{0,7}\\$?", path in "[ab]{0,9}") {
            let expected = regex::Regex::new(&format!("^{}", pattern.replace('*', ".*"))).unwrap().is_match(&path);
            prop_assert_eq!(matches(&pattern, &path), expected);
        }
    }
}
