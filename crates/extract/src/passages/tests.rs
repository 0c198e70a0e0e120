use proptest::prelude::*;

use super::*;
use crate::{Format, test_document};

fn contents(markdown: &str, max_chars: usize) -> Vec<String> {
    split(markdown, &Outline::default(), max_chars).into_iter().map(|passage| passage.content).collect()
}

#[test]
fn a_passage_has_its_heading_path_and_an_id_that_the_page_has() {
    let document = test_document(
        "<h1 id=top>Guide</h1><p>Intro\
         <div class=section id=s-use><span id=use></span><h2>Use <code>it</code><a href=#use></a></h2><p>One\
         <section id=example><h3>Example</h3><p>Two<pre># no heading</pre></section></div>\
         <a name=old></a><h2>Faults</h2><h3><span id=example-2>Example</span></h3><p>Three<h2>Unnamed</h2><p>Four",
    );
    let content = document.whole_content();
    let passages = split(&content.write(Format::Markdown), &content.outline(), 500);
    let places: Vec<_> = passages.iter().map(|it| (it.anchor.as_deref(), it.headings.join(" > "))).collect();
    let expected = [
        (Some("top"), "Guide"),
        (Some("use"), "Guide > Use it"),
        (Some("example"), "Guide > Use it > Example"),
        (Some("example-2"), "Guide > Faults > Example"),
        (None, "Guide > Unnamed"),
    ];
    assert_eq!(places, expected.map(|(anchor, path)| (anchor, path.to_owned())));
}

#[test]
fn every_id_has_a_place_at_the_heading_or_term_that_it_is_at_or_under() {
    let document = test_document(
        "<h1>Tides</h1><p id=intro>Intro<section id=api><span id=old></span><h2>API</h2>\
         <dl><dt id=rise>rise(<em>by</em>)<dd><p id=note>Rises.</dl></section>",
    );
    let content = document.whole_content();
    let (markdown, outline) = (content.write(Format::Markdown), content.outline());
    let targets = targets(&markdown, &outline);
    let places: Vec<_> = targets.iter().map(|it| (&markdown[it.start..][..6], it.ids.join(" "))).collect();
    assert_eq!(places, [("# Tide", "intro".into()), ("## API", "api old".into()), ("**rise", "rise note".into())]);

    let outline = test_document("<p>No heading<p id=footnote>Note").whole_content().outline();
    assert_eq!(super::targets("No heading\n\nNote", &outline)[0].ids, ["footnote"]);
}

#[test]
fn code_stays_whole_where_it_fits_and_else_each_part_is_fenced() {
    let markdown = "Run this:\n\n```sh\none\n\ntwo\n```\n\nDone.";
    assert_eq!(contents(markdown, 20), ["Run this:", "```sh\none\n\ntwo\n```", "Done."]);
    assert_eq!(contents(markdown, 14), ["Run this:", "```sh\none\n\n```", "```sh\ntwo\n```", "Done."]);
    assert_eq!(
        contents("- Run:\n\n  ```\n  a\n\n  b\n  ```\n- End", 21),
        ["- Run:", "  ```\n  a\n\n  b\n  ```", "- End"]
    );
}

#[test]
fn rows_stay_whole_and_keep_their_header() {
    let header = "| A | B |\n| --- | --- |\n";
    let parts = contents(&format!("{header}| 1 | 2 |\n| 3 | 4 |\n| 5 | 6 |"), 45);
    assert_eq!(parts, [format!("{header}| 1 | 2 |\n| 3 | 4 |"), format!("{header}| 5 | 6 |")]);
}

#[test]
fn prose_is_cut_between_sentences_and_then_words() {
    assert_eq!(contents("It rains. It pours all day.", 20), ["It rains.", "It pours all day."]);
    assert_eq!(contents("今天下雨。明天天气晴朗。", 8), ["今天下雨。", "明天天气晴朗。"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_passage_is_too_long_and_no_text_is_lost(
        markdown in "(é|é\\. | |\n|\n\n|\n```\n|\n- |\n> |\n# H\n\n|\n\\| H \\|\n\\| --- \\|\n\\| ){0,60}",
        max_chars in 1..60_usize,
    ) {
        let passages = split(&markdown, &Outline::default(), max_chars);
        prop_assert!(passages.iter().all(|it| (1..=max_chars).contains(&it.content.chars().count())));
        let kept: usize = passages.iter().map(|it| (it.headings.concat() + &it.content).matches('é').count()).sum();
        prop_assert!(kept >= markdown.matches('é').count());
    }
}
