use serde_json::json;
use webrain_extract::bm25::{best_passages, rank};
use webrain_extract::patterns::Pattern;

use crate::document;

fn found(pattern: &str, text: &str) -> Vec<String> {
    Pattern::parse(pattern).unwrap().find(text).unwrap().into_iter().map(|found| found.value).collect()
}

#[test]
fn built_in_patterns_find_their_kind_and_not_its_lookalikes() {
    let text = "Mail ann.lee+x@sub.port.no. (logo@2x.png) See https://port.no/a_(b)?c=1, or call +47 22 33 44 55, (415) 555-0132. \
        It is $1,299.50 or 1 200,50 € on 2024-05-01, 3 May 2024 and 31.12.2024 at 9:05 pm or 23:59:01; not 2024-13-45. \
        Hosts 10.0.0.256, 1.2.3.4.5, 192.0.2.7 and 2001:db8::1 in std::vec. Id 123e4567-e89b-12d3-a456-426614174000.";
    for (name, expected) in [
        ("email", &["ann.lee+x@sub.port.no"][..]),
        ("url", &["https://port.no/a_(b)?c=1"]),
        ("phone", &["+47 22 33 44 55", "(415) 555-0132"]),
        ("price", &["$1,299.50", "1 200,50 €"]),
        ("date", &["2024-05-01", "3 May 2024", "31.12.2024"]),
        ("time", &["9:05 pm", "23:59:01"]),
        ("ip", &["192.0.2.7", "2001:db8::1"]),
        ("uuid", &["123e4567-e89b-12d3-a456-426614174000"]),
        (r"order=Id (\w+)", &["123e4567"]),
    ] {
        assert_eq!(found(name, text), expected, "{name}");
    }
}

#[test]
fn a_match_is_whole_wherever_it_lies_in_a_long_text() {
    for gap in [4090, 8185, 40_000] {
        assert_eq!(
            found("email", &format!("{} ann@port.no {0} bo@port.no", "é".repeat(gap / 2))),
            ["ann@port.no", "bo@port.no"]
        );
    }
    assert_eq!(found("(a+)+$", &format!("{}!", "a".repeat(50_000))), [""; 0]);
    assert_eq!(found("b+", &"b".repeat(30_000))[0].len(), 30_000);
}

#[test]
fn addresses_behind_links_are_found_once() {
    let page = document(
        "<a href=mailto:ann@port.no>Write</a> <a href=mailto:bo@port.no>bo@port.no</a><script>'x@y.zz'</script>",
    );
    let values = page.find_patterns(&[Pattern::parse("email").unwrap()]).unwrap();
    assert_eq!(
        values.iter().map(|found| (&*found.value, found.count)).collect::<Vec<_>>(),
        [("bo@port.no", 1), ("ann@port.no", 1)]
    );
}

#[test]
fn structured_data_is_read_as_publishers_write_it() {
    let page = document(concat!(
        "<meta property=og:image content=a><meta property=og:image content=b><meta name=description content=c>",
        "<script type=application/ld+json>//<![CDATA[\n[{\"name\": \"two\nlines // kept\", \"n\": [1,],},]; //]]></script>",
        "<script type=application/ld+json>{\"broken\": </script>",
        "<div itemscope itemtype=P itemref=more id=me><b itemprop=name> Rope </b><a itemprop=url href=/r>x</a>",
        "<p itemprop=offer itemscope itemref=me><meta itemprop=price content=5></p></div><time id=more itemprop=made datetime=2024>then</time>",
    ));
    let data = page.structured_data();
    assert_eq!(data.jsonld, [json!({"name": "two\nlines // kept", "n": [1]})]);
    assert_eq!(json!(data.opengraph), json!({"og:image": ["a", "b"]}));
    let item = &data.microdata[0]["properties"];
    assert_eq!(
        json!([item["name"], item["url"], item["made"], item["offer"]["properties"]["price"]]),
        json!(["Rope", "https://site.test/r", "2024", "5"])
    );
    assert!(data.problems[0].contains("block 2"));
}

#[test]
fn microdata_that_doubles_at_each_level_is_cut_short_and_says_so() {
    let level = |n: usize| format!("<i id=n{n} itemprop='a b' itemscope itemref=n{}></i>", n + 1);
    let page = document(&format!("<p itemscope itemref=n0></p>{}", (0..30).map(level).collect::<String>()));
    assert!(page.structured_data().problems[0].contains("incomplete"));
}

#[test]
fn title_author_and_date_come_from_markup_that_says_so() {
    let page = document(
        r##"<title>Tides rise | Port News</title><h1>Tides rise</h1><script type=application/ld+json>
        {"@graph": [{"author": [{"@id": "#a"}, {"name": "Bo"}], "datePublished": "2024-05-01"}, {"@id": "#a", "name": "Ann"}]}</script>"##,
    );
    assert_eq!(json!(page.about()), json!({"title": "Tides rise", "author": "Ann, Bo", "date": "2024-05-01"}));
    assert_eq!(json!(document("<p>By Ann, 1 May 2024").about()), json!({"title": null, "author": null, "date": null}));
}

#[test]
fn images_and_media_are_listed_once_with_real_addresses() {
    let page = document(
        r#"<img src=s.jpg srcset="w_1,h_1/s.jpg 300w, w_2,h_2/l.jpg 900w" alt=Rope><img src=data:,><img src=p.gif width=1 height=1>
        <div style="background-image: url('/bg.png')"></div><video poster=/bg.png><source src=/v><track src=/v.vtt></video>
        <script>play({"hls": "https:\/\/cdn.test\/live.m3u8?t=1"})</script><a href=/talk.MP3>Talk</a><iframe src=/ad></iframe>"#,
    );
    let sources: Vec<String> = page.images().into_iter().map(|image| image.src.into()).collect();
    assert_eq!(sources, ["https://site.test/dir/w_2,h_2/l.jpg", "https://site.test/bg.png"]);
    let media: Vec<String> =
        page.media().iter().map(|media| format!("{:?} {}", media.kind, media.url.path())).collect();
    assert_eq!(media, ["Video /v", "Subtitles /v.vtt", "Stream /live.m3u8", "Audio /talk.MP3"]);
}

#[test]
fn ranking_favours_rare_words_in_any_script() {
    let order = |query, texts: &[&str]| rank(query, texts).iter().map(|hit| hit.index).collect::<Vec<_>>();
    assert_eq!(order("the Anchors", &["the the the boat", "an anchor", "the rope", "sail"]), [1, 0, 2]);
    assert_eq!(order("东京天气", &["北京的交通", "今天东京的天气很好", "大阪美食"]), [1, 0]);
    assert_eq!(order("날씨", &["서울의 교통", "오늘 날씨가 좋다"]), [1]);
}

#[test]
fn a_query_keeps_passages_under_their_headings_with_code_and_table_heads_whole() {
    let rows: String = (0..300).map(|n| format!("| ship{n} | berth |\n")).collect();
    let text = format!(
        "# Port\n\nIntro.\n\n## Setup\n\n```\n# not a heading\n\nanchor()\n```\n\n## Ships\n\n| Name | Place |\n| --- | --- |\n{rows}"
    );
    assert_eq!(best_passages(&text, "anchor").text, "## Setup\n\n```\n# not a heading\n\nanchor()\n```");
    let row = best_passages(&text, "ship250").text;
    assert!(
        row.starts_with("## Ships\n\n| Name | Place |\n| --- | --- |\n")
            && row.contains("ship250")
            && !row.contains("ship1 "),
        "{row}"
    );
    assert_eq!(best_passages(&text, "zeppelin").kept, 0);
}

#[test]
fn microdata_that_nests_too_deep_says_so() {
    let problems = |depth| document(&"<div itemscope itemprop=part>".repeat(depth)).structured_data().problems;
    assert!(problems(32).is_empty() && problems(33)[0].contains("32 deep"));
}
