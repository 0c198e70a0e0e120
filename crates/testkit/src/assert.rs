//! Assertions on text.

use regex::Regex;

/// Compares text with an inline `insta` snapshot, after [`normalize`].
#[macro_export]
macro_rules! assert_snapshot {
    ($text:expr, @$snapshot:literal $(,)?) => {
        $crate::insta::assert_snapshot!($crate::normalize(&$text), @$snapshot)
    };
}

/// Replaces what differs from run to run: ports, temporary folders, timestamps and durations.
pub fn normalize(text: &str) -> String {
    let temp = std::env::temp_dir().canonicalize().unwrap();
    let home = format!(r"{}[/\\]\.tmp\w+", regex::escape(&temp.to_string_lossy()));
    let rules = [
        (r"(127\.0\.0\.1|localhost):\d+", "$1:PORT"),
        (&home, "HOME"),
        (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", "TIMESTAMP"),
        (r"\b\d+(\.\d+)? (ms|s)\b", "N $2"),
        (r#""(ms|\w+_ms|seconds)":( ?)[\d.]+"#, r#""$1":${2}N"#),
    ];
    let mut text = text.to_owned();
    for (pattern, replacement) in rules {
        text = Regex::new(pattern).unwrap().replace_all(&text, replacement).into_owned();
    }
    text
}

/// Asserts that `text` contains `part`, and shows it if not.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Asserts that `text` does not contain `part`, and shows it if it does.
#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

#[cfg(test)]
mod tests {
    #[test]
    fn ports_paths_and_times_are_normalized() {
        let file = crate::Home::with_binary("webrain").path("a.txt").display().to_string().replace('\\', "/");
        let text = format!(r#"http://localhost:4021/2 {file} in 1.5 s, 3 steps {{"ms":12}} 2027-01-01T07:00:00Z"#);
        assert_snapshot!(text, @r#"http://localhost:PORT/2 HOME/work/a.txt in N s, 3 steps {"ms":N} TIMESTAMP"#);
    }
}
