use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use webrain_extract::patterns::Pattern;
use webrain_extract::records::{Field, Schema, autoschema, extract};
use webrain_extract::table::find_tables;
use webrain_extract::{Format, bm25};

use crate::document;

/// Tag soup: the tags that the parser and our walks treat specially, in any order, around any text.
fn soup() -> impl Strategy<Value = String> {
    let tags = "a b i p div span ul ol li dl dt dd h1 h2 pre code table thead tr td th caption form select option svg math template slot sup sub mfrac msup text style iframe \
        noscript script main nav article blockquote figure img br input button x-y frameset body title";
    let attributes = "href=/a|href=#|class='card a:b'|class=comment|id=main|id=S:1|id=B:1|class=price|class=math|hidden|colspan=3|rowspan=0|role=row|role=grid|role=cell|\
        shadowrootmode=open|itemscope|itemprop=a|itemref=main|type=application/ld+json|src=data:,|start=4294967295|srcset=', ,'|";
    let tag = || prop::sample::select(tags.split_whitespace().collect::<Vec<_>>());
    let piece = prop_oneof![
        4 => (tag(), prop::sample::select(attributes.split('|').collect::<Vec<_>>())).prop_map(|(tag, attribute)| format!("<{tag} {attribute}>")),
        2 => tag().prop_map(|tag| format!("</{tag}>")),
        2 => "[ -~\n\u{a0}é港😀\u{200b}]{0,12}",
        1 => "[0-9]{1,2}|(Some words of prose\\. ){3,30}",
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_page_panics_and_proposed_schemas_read_their_own_lists(html in soup(), copies in 1..4_usize) {
        let page = document(&html.repeat(copies));
        for format in [Format::Markdown, Format::Text, Format::Html] {
            bm25::best_passages(&page.main_content().write(format), "words");
        }
        let _ = (page.about(), page.structured_data(), page.images(), page.media(), page.links().count());
        for table in find_tables(&page, None).unwrap_or_default() {
            prop_assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
            page.next_page(&table.row_nodes, 1);
        }
        for candidate in autoschema(&page, 2) {
            prop_assert_eq!(candidate.count, extract(&page, &candidate.clone().into_schema()).unwrap().data.len());
        }
    }

    #[test]
    fn plain_text_has_the_page_s_words_in_order(words in prop::collection::vec("[a-z*_`<&é港]{1,6}", 1..20)) {
        let html: String = words.iter().zip(["<p>", " <b>", "<li>", " </b> "].iter().cycle()).map(|(word, tag)| format!("{tag}{}", word.replace('&', "&amp;").replace('<', "&lt;"))).collect();
        let text = document(&html).whole_content().write(Format::Text);
        prop_assert_eq!(text.split_whitespace().collect::<Vec<_>>(), words);
    }

    #[test]
    fn no_selector_path_or_pattern_panics(query in r#"(//|[a-c.@*/()\[\]|'"=<>:, -]|text\(\)|::|[0-9]|not|é){0,14}"#) {
        let field = Field { name: "a".into(), selector: format!("xpath={query}"), ..Field::default() };
        let page = document("<a b=c><b>1</b></a>");
        let _ = extract(&page, &Schema { base_selector: "a".into(), fields: vec![field] });
        let _ = extract(&page, &Schema { base_selector: query.clone(), fields: Vec::new() });
        let _ = Pattern::parse(&query).map(|pattern| pattern.find("é a.b 港"));
    }
}
