use serde_json::{Value, json};
use webrain_extract::records::{Schema, adapt, autoschema, extract, matches};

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

fn main_list(html: &str) -> Vec<Value> {
    let page = document(html);
    extract(&page, &autoschema(&page, 1).remove(0).into_schema()).unwrap().data
}

#[test]
fn a_page_without_results_does_not_offer_its_menu() {
    let menu: String = (0..8).map(|n| format!("<li><a href=/c/{n}>Category {n}</a>")).collect();
    let page = format!("<header><nav><ul>{menu}</ul></nav></header><main><h1>Ropes</h1><p>Nothing matches.</main>");
    assert!(autoschema(&document(&page), 3).is_empty());
}

#[test]
fn the_price_is_the_one_to_pay_whether_or_not_there_is_a_sale() {
    let data = main_list(&shop(|n| {
        let amount = |dollars| format!("<span class=amount><bdi><span>$</span>{dollars}.00</bdi></span>");
        let now = amount(30 + n);
        let price = if n % 3 == 0 { format!("<del>{}</del> <ins>{now}</ins>", amount(50 + n)) } else { now };
        format!("<div class=card><h2><a href=/p/{n}>Rope {n}</a></h2><span class=price>{price}</span></div>")
    }));
    assert_eq!([&data[0]["price"], &data[0]["old_price"]], ["$30.00", "$50.00"], "{}", data[0]);
    assert_eq!([&data[1]["price"], &data[1]["old_price"]], [&json!("$31.00"), &Value::Null]);
}

#[test]
fn raised_cents_and_shortened_titles_are_read_whole() {
    let data = main_list(&shop(|n| {
        format!(
            "<div class=card><h2><a href=/p/{n} title='Rope {n} of hemp'>Rope {n} ...</a></h2><p class=price>£{n}<sup>99</sup></div>"
        )
    }));
    assert_eq!([&data[5]["price"], &data[5]["full_title"]], ["£5.99", "Rope 5 of hemp"], "{}", data[5]);
    assert_eq!(data[5]["url"], "https://site.test/p/5");
}

#[test]
fn entries_without_boxes_keep_their_headings() {
    let entries: String = (0..8)
        .map(|n| {
            format!("<h3>Firm {n}</h3><p>{n} High Street, Leeds<br><a href=mailto:a{n}@x.test>a{n}@x.test</a></p>")
        })
        .collect();
    let data = main_list(&format!("<main>{entries}</main>"));
    assert_eq!((data.len(), &data[2]["title"]), (8, &json!("Firm 2")), "{}", data[2]);
    assert!(data[2].to_string().contains("2 High Street"), "{}", data[2]);
}

#[test]
fn labelled_lines_keep_their_columns_when_some_are_missing() {
    for line in ["p", "li", "div"] {
        let data = main_list(&shop(|n| {
            let phone = if n % 3 > 0 { format!("<{line}><b>Phone:</b> 555 01{n:02}</{line}>") } else { String::new() };
            format!(
                "<div class=member><h3><a href=/m/{n}>Firm {n}</a></h3><div>{phone}<{line}><b>City:</b> Town {n}</{line}></div></div>"
            )
        }));
        assert_eq!(
            data[0],
            json!({"title": "Firm 0", "url": "https://site.test/m/0", "phone": null, "city": "Town 0"})
        );
        assert_eq!([&data[1]["phone"], &data[1]["city"]], ["555 0101", "Town 1"]);
    }
}

#[test]
fn a_struck_out_price_is_no_part_of_the_text_beside_it() {
    let data = main_list(&shop(|n| {
        format!("<div class=card><h2><a href=/p/{n}>Rope {n}</a></h2><p class=price><del>${n}9</del> ${n}5</div>")
    }));
    assert_eq!([&data[1]["price"], &data[1]["old_price"]], ["$15", "$19"], "{}", data[1]);
}

#[test]
fn replies_are_records_with_values_of_their_own_however_they_nest() {
    /// Each post's number, with the posts that answer it.
    fn thread(posts: &[usize], form: &str) -> String {
        let post = |&n: &usize| {
            let votes = if n == 1 { String::new() } else { format!("<i class=votes>{n} votes</i>") };
            let own = format!(
                "<div class=meta><b class=author>Pilot {n}</b>{votes}</div><p class=body>Answer number {n} is here.</p>"
            );
            let answers: &[usize] = match n {
                1 => &[2, 4],
                2 => &[3],
                _ => &[],
            };
            let kind = if (2..5).contains(&n) { "reply" } else { "post" };
            form.replace("KIND", kind).replace("OWN", &own).replace("REPLIES", &thread(answers, form))
        };
        posts.iter().map(post).collect()
    }
    for form in [
        "<li class=comment>OWN<ul class=children>REPLIES</ul></li>",
        "<li>OWN<ul>REPLIES</ul></li>",
        "<div class=KIND>OWN REPLIES</div>",
        "<section><article class=comment>OWN</article><div>REPLIES</div></section>",
        "<article class=comment>OWN</article><div class=indented>REPLIES</div>",
    ] {
        let data = main_list(&format!("<main><h1>Tides</h1><ul>{}</ul></main>", thread(&[0, 1, 5, 6], form)));
        assert_eq!(data.len(), 7, "{form}: {data:?}");
        for (n, record) in data.iter().enumerate() {
            let digits: String = record
                .to_string()
                .split('"')
                .skip(3)
                .step_by(2)
                .flat_map(|text| text.matches(char::is_numeric))
                .collect();
            assert_eq!(digits, n.to_string().repeat(if n == 1 { 2 } else { 3 }), "{form}: {record}");
        }
    }
}

#[test]
fn a_field_is_not_named_for_what_its_values_are_not() {
    let data = main_list(&shop(|n| {
        format!(
            "<div class=card><a href=/user/{n}>Pilot {n}</a><div class=hide-phone>Pier {n}</div><span class=a-size-base>Hemp {n}</span>\
            <div class=author-stats>1{n}</div><em class=floatright>No {n}</em><div class=rating><u>4.{n}</u><b>Rate knot</b></div></div>"
        )
    }));
    let names: Vec<&str> = data[0].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        names.iter().filter(|name| !name.starts_with("text")).collect::<Vec<_>>(),
        [&"author", &"author_url"],
        "{}",
        data[0]
    );
}

#[test]
fn the_price_is_never_the_list_price_and_has_its_cents() {
    for price in [
        "<span class='price price--rrp'>$7N.00</span> <span class='price price--net'>$4N.50</span>",
        "<span class=a>$7N.00</span> <span class=b>$4N.50</span>",
        "<p>Was $7N.00</p><p>Save $30</p><p>$4N.50</p>",
        "<div class=price><p><i class=regular>$7N.00</i> each</p><p><i class=sale>$4N.50</i></p></div>",
        "<span class=price><span><span>$</span><span>4N</span><span>.50</span></span><span class=sr>Price $ 4N.50</span></span>",
        "<span><span>$</span><span>4N</span><span class=cents>50</span></span>",
    ] {
        let data = main_list(&shop(|n| {
            format!(
                "<div class=card><h2><a href=/p/{n}>Rope {n}</a></h2>{}</div>",
                price.replace('N', &(n % 10).to_string())
            )
        }));
        assert_eq!(data[3]["price"], "$43.50", "{price}: {}", data[3]);
    }
    let data = main_list(&shop(|n| {
        let sale = if n % 2 == 0 { format!("<b class=now>$3{n}</b>") } else { String::new() };
        format!("<div class=card><h2><a href=/p/{n}>Rope {n}</a></h2><span class=usual>$5{n}</span>{sale}</div>")
    }));
    assert_eq!([&data[2]["price"], &data[3]["price"]], ["$32", "$53"], "{}", data[2]);
}

#[test]
fn a_saved_page_s_links_lead_to_its_site_and_a_title_may_have_an_id_of_its_own() {
    let cards =
        shop(|n| format!("<article><a href=/p/{n}><h4 data-testid=title-{n}>Rope {n}</h4></a><b>${n}</b></article>"));
    let html = format!("<link rel=canonical href=https://shop.test/all>{cards}");
    let page = webrain_extract::Document::parse(&html, "file:///saved/shop.html".parse().unwrap()).unwrap();
    let sample = autoschema(&page, 1).remove(0).sample;
    assert_eq!([&sample["title"], &sample["url"]], ["Rope 0", "https://shop.test/p/0"]);
}

#[test]
fn filler_is_not_the_main_list_and_copies_come_once() {
    let card =
        |n: usize, title: &str| format!("<li><img src=/{n}.jpg><h3><a href=/p/{n}>{title} {n}</a></h3><b>${n}</b>");
    let filler: String = (0..20).map(|n| card(n, "Product title")).collect();
    let slides: String = [3, 0, 1, 2, 3, 0].map(|n| card(n, "Rope")).concat();
    let page = document(&format!("<main><ol>{filler}</ol><section><ul>{slides}</ul></section></main>"));
    let data = extract(&page, &autoschema(&page, 1).remove(0).into_schema()).unwrap().without_filler().data;
    assert_eq!(
        data.iter().map(|record| &record["title"]).collect::<Vec<_>>(),
        ["Rope 3", "Rope 0", "Rope 1", "Rope 2"]
    );
}
