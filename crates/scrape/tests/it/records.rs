use serde_json::{Value, json};
use webrain_scrape::records::{Schema, adapt, autoschema, extract, matches};

use crate::document;

fn schema(base_selector: &str, fields: Value) -> Schema {
    Schema { base_selector: base_selector.to_owned(), fields: serde_json::from_value(fields).unwrap() }
}

fn shop(card: impl Fn(usize) -> String) -> String {
    let menu: String = (0..40).map(|n| format!("<li><a href=/c/{n}>Category {n}</a>")).collect();
    let rows: String = (0..4)
        .map(|row| format!("<div class=row>{}</div>", (row * 3..row * 3 + 3).map(&card).collect::<String>()))
        .collect();
    format!("<nav><ul>{menu}</ul></nav><main><h1>Ropes</h1><div>{rows}</div></main>")
}

#[test]
fn the_main_list_is_found_when_every_class_is_different() {
    let page = document(&shop(|n| {
        let sale = if n % 4 == 0 { "<em>Sale</em>" } else { "" };
        format!(
            "<div class=c{n}q7x>{sale}<img src=/{n}.jpg><h3 class=t{n}z9k><a href=/p/{n}>Rope {n}</a></h3><span class=p{n}w2e>${n}.50</span><button>Buy</button></div>"
        )
    }));
    let best = autoschema(&page, 3).remove(0);
    assert_eq!(best.count, 12);
    let record = extract(&page, &best.into_schema()).unwrap().data.remove(5);
    let expected = json!({"title": "Rope 5", "url": "https://site.test/p/5", "text": null, "image": "https://site.test/5.jpg", "price": "$5.50"});
    assert!(expected.as_object().unwrap().iter().all(|(name, value)| record[name] == *value), "{record}");
    assert!(!record.to_string().contains("Buy"));
}

#[test]
fn table_rows_take_their_names_from_the_header_and_records_may_span_two_elements() {
    let rows: String = (0..5).map(|n| format!("<tr><td>Rope {n}<td>{n}0 m")).collect();
    let sample =
        autoschema(&document(&format!("<table><tr><th>Part name<th>Length{rows}</table>")), 1).remove(0).sample;
    assert_eq!(sample, json!({"part_name": "Rope 0", "length": "00 m"}));
    let terms: String = (0..5).map(|n| format!("<dt><a href=/{n}>Knot {n}</a><dd>Holds {n} ways")).collect();
    let sample = autoschema(&document(&format!("<dl>{terms}</dl>")), 1).remove(0).sample;
    assert!(sample.to_string().contains("Knot 0") && sample.to_string().contains("Holds 0"), "{sample}");
}

#[test]
fn every_field_type_reads_what_the_page_has() {
    let card = "<a class=card href=/p/1><img src=1.jpg><img src=data:, data-src=2.jpg><h2>Rope <i>blue</i></h2><p>SKU 77</p>\
        <span class=maker><b>Hemp Co</b></span><ul><li><u>S</u>1<li><u>L</u>2</ul></a>";
    let fields = json!([
        {"name": "title", "selector": "h2"},
        {"name": "url", "type": "attr", "attr": "href"},
        {"name": "images", "selector": "img", "type": "list", "attr": "src"},
        {"name": "html", "selector": "i", "type": "html"},
        {"name": "own", "selector": ".//h2/text()", "type": "xpath"},
        {"name": "sku", "selector": "> p", "type": "regex", "pattern": r"SKU (\d+)"},
        {"name": "maker", "selector": ".maker", "type": "nested", "fields": [{"name": "name", "selector": "b"}]},
        {"name": "sizes", "selector": "li", "type": "nested_list", "fields": [{"name": "size", "selector": "u"}]},
        {"name": "wrong", "selector": ".nothing"},
    ]);
    let (page, schema) = (document(card), schema("a.card", fields));
    let data = extract(&page, &schema).unwrap().data;
    let expected = json!({
        "title": "Rope blue", "url": "https://site.test/p/1", "images": ["https://site.test/dir/1.jpg", "https://site.test/dir/2.jpg"],
        "html": "<i>blue</i>", "own": "Rope", "sku": "77", "maker": {"name": "Hemp Co"}, "sizes": [{"size": "S"}, {"size": "L"}], "wrong": null,
    });
    assert_eq!(data, [expected]);
    let counts = matches(&schema.fields, &data);
    assert!(counts.contains(&("wrong".into(), 0)) && counts.contains(&("sizes.size".into(), 2)), "{counts:?}");
}

#[test]
fn a_faulty_schema_names_its_fault() {
    let page = document("<p>a");
    for (base, fields, fault) in [
        ("p::text", json!([]), "not a CSS selector"),
        ("p", json!([{"name": "a", "type": "attr"}]), "needs `attr`"),
        ("p", json!([{"name": "a"}, {"name": "a"}]), "two fields"),
        ("p", json!([{"name": "a", "pattern": "(?=x)"}]), "look-around"),
        (&format!("{}p{}", ":is(".repeat(99), ")".repeat(99)), json!([]), "levels"),
        ("p", (0..201).map(|n| json!({"name": n.to_string()})).collect(), "200 fields"),
    ] {
        let error = extract(&page, &schema(base, fields)).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_schema_is_adapted_to_a_redesign_but_not_to_another_page() {
    let old = schema(
        "li.product",
        json!([{"name": "name", "selector": ".product-name"}, {"name": "price", "selector": ".price"}]),
    );
    let redesigned = document(&shop(|n| {
        format!("<article class=tile><h2><a href=/p/{n}>Rope {n}</a></h2><b class=k3x9a>${n}.50</b></article>")
    }));
    let adapted = adapt(&redesigned, &old).unwrap().unwrap();
    let data = extract(&redesigned, &adapted).unwrap().data;
    assert_eq!((data.len(), &data[1]), (12, &json!({"name": "Rope 1", "price": "$1.50"})));
    assert_eq!(adapt(&redesigned, &adapted).unwrap(), None);
    assert_eq!(adapt(&document(&shop(|n| format!("<p>Closed on day {n}</p>"))), &old).unwrap(), None);
}
