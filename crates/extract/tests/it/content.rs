use webrain_extract::Format;

use crate::document;

const BOILERPLATE: &str = "<header><a href=/>junk Home</a></header><div class=site-nav><a href=/a>junk A</a><a href=/b>junk B</a></div>\
    <div id=cookie-notice><p>junk We and our partners store cookies on your device to measure how the site is used.</p></div>";
const FOOTER: &str =
    "<footer><p>junk All rights are reserved by the publisher of this site, wherever it may be read.</p></footer>";

fn paragraphs(marker: &str, count: usize) -> String {
    (0..count).map(|n| format!("<p>{marker}{n}x The harbour master said that the pilots would board each vessel outside the breakwater.</p>")).collect()
}

fn cards(marker: &str, count: usize) -> String {
    let card = |n| {
        format!(
            "<div class=card><img src=/{n}.jpg alt=''><h3><a href=/p/{n}>{marker}{n}x rope</a></h3><span>${n}.50</span></div>"
        )
    };
    (0..count).map(card).collect()
}

/// The main content has each marker once, and no junk.
#[track_caller]
fn assert_keeps(head: &str, body: &str) -> String {
    let html = format!("<head>{head}</head><body>{BOILERPLATE}{body}{FOOTER}");
    let markdown = document(&html).main_content().write(Format::Markdown);
    for marker in regex::Regex::new(r"keep\w*x").unwrap().find_iter(body) {
        assert_eq!(markdown.matches(marker.as_str()).count(), 1, "{} in:\n{markdown}", marker.as_str());
    }
    assert!(!markdown.contains("junk"), "{markdown}");
    markdown
}

#[test]
fn a_short_article_keeps_each_heading_and_list_item_once() {
    let lists = "<h2>keepHx</h2><ul><li><span>keepAx</span><li><span>keepBx</span> <a href=/b>more</a></ul><ol><li><a href=/c>keepCx</a></ol>";
    for head in ["", "<meta property=og:type content=article>"] {
        for length in [1, 12] {
            assert_keeps(
                head,
                &format!("<article><h1>keepTx</h1>{}{lists}<p>keepEndx</p></article>", paragraphs("keep", length)),
            );
        }
    }
}

#[test]
fn an_index_of_cards_keeps_every_card() {
    assert_keeps(
        "",
        &format!("<div><h1>keepTx</h1>{}<div class=grid>{}</div></div>", paragraphs("keepIntro", 2), cards("keep", 12)),
    );
}

#[test]
fn a_consent_box_and_a_data_image_do_not_crowd_out_the_text() {
    let image = format!("<img alt=keepAltx src='data:image/png;base64,{}'>", "A".repeat(300_000));
    let consent = format!("<div role=dialog>{}</div>", paragraphs("junk", 20));
    let markdown = assert_keeps("", &format!("{consent}<main>{image}{}</main>", paragraphs("keep", 3)));
    assert!(markdown.len() < 400);
}

#[test]
fn an_article_loses_its_comments_teasers_and_calls_to_action_and_gains_its_headline() {
    let story = format!(
        "<div class=a1>{}</div><div class=a1>{}<p>junk Sign up for our newsletter to get the news of the harbour every morning.</p></div>",
        paragraphs("keep", 5),
        paragraphs("keepB", 4)
    );
    let body = format!(
        "<h1>keepTx</h1><div>{story}</div><div class=x9>{}</div><div id=comments>{}</div>",
        cards("junk", 4),
        paragraphs("junk", 30)
    );
    let head = "<meta property=article:published_time content=2024-05-01>";
    assert!(assert_keeps(head, &body).starts_with("# keepTx\n"));
    assert!(document(&format!("{head}{body}")).main_content().write(Format::Text).starts_with("keep0x"));
}

#[test]
fn a_thread_keeps_every_post_without_its_buttons() {
    let post = |n: usize| {
        format!(
            "<div class=comment><b>keepUser{n}x</b>{}<a href=/reply/{n}>junk reply</a></div>",
            paragraphs(&format!("keep{n}_"), 1 + n % 3)
        )
    };
    let head = r#"<script type=application/ld+json>{"@type": "DiscussionForumPosting"}</script>"#;
    assert_keeps(head, &format!("<main><h1>keepTx</h1>{}</main>", (0..6).map(post).collect::<String>()));
}

#[test]
fn a_product_keeps_its_price_and_closed_panels_but_not_other_offers() {
    let body = format!(
        "<main><h1>keepTx</h1><span>keepPricex</span>{}<div role=tabpanel hidden>keepSpecx</div><div>{}</div></main>",
        paragraphs("keep", 3),
        cards("junk", 4)
    );
    assert_keeps("<meta property=og:type content=product>", &body);
}

#[test]
fn a_manual_keeps_entries_and_notes_whose_words_are_also_names_of_boilerplate() {
    let entry = "<dl><dt id=Client.login>keepAx</dt><dd><p>Similar to <a href=#b>keepBx</a>.</p></dd></dl>\
        <section id=cookies><h2>Recommended keepCx</h2><p>keepDx</p></section><aside class=topic><p>keepEx</p></aside>";
    assert_keeps("", &format!("<main>{}{entry}</main>", paragraphs("keep", 9)));
}

#[test]
fn short_sections_stay_beside_a_long_one() {
    let section = |name: &str, length| {
        format!(
            "<section><h2>keep{name}x</h2><div class={name}>{}</div></section>",
            paragraphs(&format!("keep{name}"), length)
        )
    };
    let body = format!("<main><h1>keepTx</h1>{}{}{}</main>", section("A", 1), section("B", 30), section("C", 1));
    for head in ["", "<meta property=og:type content=article>"] {
        assert_keeps(head, &body);
    }
}

#[test]
fn a_wrapper_with_a_misleading_name_is_not_taken_for_boilerplate() {
    assert_keeps("", &format!("<div class='layout-sidebar share-enabled'>{}</div>", paragraphs("keep", 9)));
}

#[test]
fn a_page_of_nothing_but_boilerplate_is_given_whole_and_says_so() {
    let page = document("<nav><a href=/a>Timetables</a></nav>");
    assert!(page.main_content().is_whole());
    assert_eq!(page.main_content().write(Format::Text), "Timetables");
}

#[test]
fn content_that_is_offered_only_without_scripts_is_read() {
    let page = document(&format!(
        "<div id=app></div><script src=a.js></script><noscript>{}</noscript>",
        paragraphs("keep", 12)
    ));
    assert!(page.main_content().write(Format::Text).contains("keep11x"));
}

#[test]
fn every_chapter_of_a_manual_s_page_stays_however_long_the_first_is() {
    let chapter = |name: &str, length| {
        format!("<section><h1>keep{name}x</h1>{}</section>", paragraphs(&format!("keep{name}"), length))
    };
    for wrapper in ["<div role=main>", "<div>"] {
        assert_keeps("", &format!("{wrapper}{}{}{}</div>", chapter("A", 60), chapter("B", 2), chapter("C", 1)));
    }
}

#[test]
fn a_word_in_a_name_does_not_take_a_part_out_of_a_manual() {
    let parts = [
        "<table><tr><th>Function<tr><td><p class=func_signature>keepSignaturex ( ) → name</table>",
        "<div class=sect2 id=TYPES-DATE><h3>Dates</h3><p>keepSectionx</div>",
        "<div class=table id=TYPES-DATE-TABLE><table><tr><th>Example<tr><td>keepTablex</table></div>",
        "<div class=para><p>keepBeforex</div><div class=para id=recommended-storage-settings><p>keepAnchoredx</div>",
    ];
    let text = paragraphs("keep", 12);
    assert_keeps("", &format!("<main><h1>Types</h1>{text}{}</main>", parts.concat()));

    let again = "<div class=para><p>Again: if the server offers this, the client may ask for objects that it has not listed anywhere.</div>";
    let again = format!("<div class=box>{again}</div>");
    let twice =
        format!("<main><h1>Offers</h1><div class=a>{text}{again}</div><div class=b>{text}{again}<p>End</div></main>");
    assert_eq!(document(&twice).main_content().write(Format::Text).matches("Again:").count(), 2);

    let contents = "<h1>Types</h1><div class=toc><a href=/a>Numbers and money</a> <a href=/b>Dates and times</a></div>";
    assert!(document(contents).main_content().write(Format::Text).contains("Dates and times"));
}

#[test]
fn a_page_with_code_keeps_every_section_box_and_remark() {
    let line = "<div class=line>  <a href=/m>keepMatrixx</a> m;</div>";
    let parts = [
        &format!("<h2>Use</h2><div class=fragment>{line}<div class=line>}}</div><div class=ttc>junk</div></div>"),
        "<div class=api_metadata>keepSincex v10</div>",
        &format!("<div class=section><h3>Tips</h3><div class=sidebar>{}</div></div>", paragraphs("keepBox", 1)),
        &format!("<div class=tsd-comment>{}</div>", paragraphs("keepComment", 3)),
        "<section id=BaseCookie><div>class <span>BaseCookie</span></div><p>keepClassx</section>",
    ];
    let (long, short) = (paragraphs("keep", 40), paragraphs("keepAbove", 2));
    let markdown = assert_keeps("", &format!("<div><h1>Maps</h1>{long}{}</div>", parts.concat()));
    assert!(markdown.contains("```\n  keepMatrixx m;\n}\n```"), "{markdown}");
    assert_keeps("", &format!("<div><h1>Maps</h1>{long}<pre>x</pre></div><div class=footnote>{short}</div>"));
}

#[test]
fn links_that_are_part_of_a_manual_s_text_stay() {
    let boxes = "<blockquote><div><p><a href=/serial>keepQuotex</a></p></div></blockquote>\
        <div class=changed><p>Now calls <a href=#c>keepChangex_create_module()</a></p></div>\
        <aside class=sidebar><p class=sidebar-title>keepBoxx</p><ul><li><a href=/t>keepTutorialx for beginners</a></ul></aside>";
    assert_keeps("", &format!("<main><section><h1>Loaders</h1>{}{boxes}</section></main>", paragraphs("keep", 12)));
    for (open, close) in [("<dl><dt>", "</dl>"), ("<div>", "</div>")] {
        let html = format!(
            "<main><h1>Frames</h1>{open}<a href=#f>Frame</a> *back(<b><a href=#f>Frame</a></b> *frame){close}</main>"
        );
        assert!(document(&html).main_content().write(Format::Text).contains("Frame *back(Frame *frame)"));
    }
}

#[test]
fn each_tab_is_read_under_its_label_open_or_not() {
    let radio = |n| format!("<input type=radio name=__tabbed_1 id=t{n}>");
    let (one, two) = (radio(1), radio(2));
    let (linux, mac) = ("<label for=t1>Linux</label>", "<label for=t2><a href=#t2>macOS</a></label>");
    let (apt, brew) = ("<div><p>apt</div>", "<div hidden><p>brew</div>");
    let list = "<ul role=tablist class=nav><li role=tab id=l aria-controls=a>Linux<li role=tab id=m>macOS</ul>";
    for tabs in [
        format!(
            "<div>{one}{two}<div>{linux}{mac}</div><div>{apt}{brew}</div><div hidden><button></button></div></div>"
        ),
        format!("<div>{one}{linux}{apt}{two}{mac}{brew}</div>"),
        format!("<div><div>{one}{linux}{two}{mac}</div><div>{apt}{brew}</div></div>"),
        format!("<div>{list}<div><div role=tabpanel>apt</div><div role=tabpanel class=hidden>brew</div></div></div>"),
        format!(
            "{list}<div><div role=tabpanel id=a>apt</div></div><div role=tabpanel aria-labelledby=m hidden>brew</div>"
        ),
    ] {
        let markdown = assert_keeps("", &format!("<main><h1>Install</h1>{}{tabs}</main>", paragraphs("keep", 3)));
        assert!(markdown.ends_with("breakwater.\n\n**Linux**\n\napt\n\n**macOS**\n\nbrew"), "{tabs}\n{markdown}");
    }
    let choice = "<div><input type=radio name=pay id=c><label for=c>Card</label><div hidden>Number</div></div>";
    assert_eq!(document(choice).whole_content().write(Format::Text), "Card");
}

#[test]
fn a_name_alone_takes_nothing_out_of_a_text() {
    let parts = [
        "<div class=NAME><h2>Ingredients</h2><ul><li>keepButterx<li>Oats</ul></div>",
        "<table class=NAME><tr><th>Name<th>Value<tr><td>keepCellx<td>17</table>",
        "<div class=NAME><pre>keepCodex</pre></div>",
        "<p class=NAME>keepSentencex is here.</p>",
        "<h2 class=NAME>keepHeadingx</h2><ul><li class=NAME>keepButterx<li><b class=NAME>keepOatsx</b></ul>",
        "<ul class=NAME><li>keepItemx<li>Oats</ul>",
        "<section class=NAME><h2>Related work</h2><p><a href=/a>The survey of 1998</a> measured keepCitedx at spring tides only.</section>",
    ];
    for head in ["", "<meta property=og:type content=article>", "<meta property=article:published_time content=2024>"] {
        for name in ["cookie-recipe", "share-prices", "related-work"] {
            for part in parts.map(|part| part.replace("NAME", name)) {
                for after in [0, 2] {
                    let (text, rest) = (paragraphs("keep", 6), paragraphs("keepB", after));
                    assert_keeps(head, &format!("<article><h1>Log</h1>{text}{part}{rest}</article>"));
                }
            }
        }
    }
}

#[test]
fn a_closing_paragraph_about_subscribing_is_no_call_to_action() {
    let last = "<p>To get keepEventsx, subscribe to the topic before you publish.";
    assert_keeps(
        "<meta property=og:type content=article>",
        &format!("<article>{}{last}</article>", paragraphs("keep", 9)),
    );
}

#[test]
fn a_manual_keeps_what_stands_before_its_longest_section_whatever_its_classes_are() {
    for name in ["x1", "sidebar", "share", "comments"] {
        let body = format!(
            "<div class={name}><h1>keepTx</h1><h2>NAME</h2><p>keepNamex</div><div class={name}><pre>keepSynopsisx</pre></div>\
            <div><ul><li><a href=/a>junk Next</a></ul></div><div class={name}><h2>Description</h2>{}<p><code>end</code></div>",
            paragraphs("keep", 20)
        );
        assert_keeps("", &body);
    }
}

#[test]
fn the_only_h1_is_the_page_s_own() {
    for (title, top) in [
        (
            "Queries — Fleet documentation",
            "<h1><a href=index.html>Fleet documentation</a></h1><h1>Queries<a href=#q>#</a></h1>",
        ),
        ("Queries — Fleet documentation", "<h1>Fleet documentation</h1><h1>Queries</h1>"),
        ("Queries | Fleet", "<h1>Fleet</h1><h2>Queries</h2>"),
        ("Fleet: Queries", "<div class=header><div class=title>Queries</div></div>"),
    ] {
        let text = paragraphs("keep", 8);
        let markdown = assert_keeps(&format!("<title>{title}</title>"), &format!("{top}<div>{text}<pre>x</pre></div>"));
        assert!(markdown.starts_with("# Queries\n"), "{markdown}");
    }
    let chapters = document("<main><h1>One</h1><h2>A</h2><h1>Two</h1><h2>B</h2><p>The end of it.</main>");
    assert_eq!(chapters.main_content().write(Format::Markdown), "# One\n\n## A\n\n## Two\n\n### B\n\nThe end of it.");
}

#[test]
fn an_index_that_calls_itself_an_article_keeps_its_entries() {
    let body =
        format!("<main><div><h1>keepTx</h1>{}</div><div>{}</div></main>", paragraphs("keepIntro", 8), cards("keep", 8));
    assert_keeps("<meta property=og:type content=article>", &body);
}

#[test]
fn a_post_keeps_its_author_but_not_the_author_s_figures() {
    let post = |n| {
        let text = paragraphs(&format!("keep{n}_"), 2);
        format!("<div><div><b>keepUser{n}x</b><dl><dt>Messages<dd>junk {n}</dl></div>{text}</div>")
    };
    let head = r#"<script type=application/ld+json>{"@type": "DiscussionForumPosting"}</script>"#;
    assert_keeps(head, &(0..4).map(post).collect::<String>());
}

#[test]
fn a_product_keeps_the_price_in_its_form() {
    let form = "<form><span class=price>keepPricex $5</span><button>junk Buy</button></form>";
    assert_keeps("", &format!("<main><h1>Rope</h1>{form}{}</main>", paragraphs("keep", 4)));
}

#[test]
fn the_share_that_is_left_out_is_told() {
    let (menu, text) = ("m".repeat(100), "t".repeat(300));
    let page = document(&format!("<nav>{menu}</nav><p>{text}<p hidden>{text}"));
    assert_eq!((page.main_content().left_out(), page.whole_content().left_out()), (0.25, 0.0));
}

#[test]
fn checklists_footnotes_and_buttons_in_sentences_are_text() {
    for (part, expected) in [
        ("<ul><li><label><input type=checkbox> 2 cups flour</label></ul>", "- [ ] 2 cups flour"),
        ("<ul><li><input type=checkbox id=a><label for=a>1 tsp salt</label></ul>", "- [ ] 1 tsp salt"),
        ("<ol><li>Press <button>Start</button> now</ol>", "1. Press Start now"),
        ("<ol reversed><li>c<li>b<li>a</ol>", "3. c\n2. b\n1. a"),
        ("<footer class=footnotes><ol><li id=f1>In 2019 only.</ol></footer>", "1. In 2019 only."),
        ("<footer><ol role=doc-endnotes><li>In 2019 only.</ol></footer>", "1. In 2019 only."),
    ] {
        let markdown = assert_keeps("", &format!("<main><h1>Bread</h1>{}{part}</main>", paragraphs("keep", 2)));
        assert!(markdown.contains(expected), "{part}: {markdown}");
    }
}

#[test]
fn a_name_alone_takes_neither_a_row_of_goods_nor_a_tab_out_of_a_listing() {
    let row = format!("<div class='carousel dark-nav-buttons'>{}</div>", cards("keepRow", 4));
    let tab = "<div role=tabpanel class=tabbed-widget><a href=/a>keepFormx</a> <a href=/b>Maps</a></div>";
    assert_keeps("", &format!("<main><h1>keepTx</h1>{}{row}{tab}</main>", cards("keep", 40)));
}

#[test]
fn a_ticker_goes_though_it_outweighs_the_story_but_its_name_alone_takes_nothing() {
    let item = |n| format!("<li><a href=/{n}>junk Storm closes the northern quay</a>{}", paragraphs("junk", 1));
    let ticker = format!("<div class=ticker><ul>{}</ul></div>", (0..9).map(item).collect::<String>());
    let story = format!("<h1>keepTx</h1><div class=ticker>{}</div>", paragraphs("keep", 6));
    assert_keeps("<meta property=og:type content=article>", &format!("<div>{ticker}{story}</div>"));
}

#[test]
fn a_product_that_calls_itself_an_article_is_read_as_a_product() {
    let head = r#"<meta property=og:type content=article>
        <script type=application/ld+json>{"@type": "Product", "offers": {"@type": "Offer"}}</script>"#;
    let above = "<div><a href=/>junk Shop</a> / <a href=/r>Ropes</a></div><div>keepStockx: sold out</div>";
    let legal = "<p>junk Knot is a trademark of the Harbour Company. All rights reserved.</p>";
    let account = "<div><a href=/in>Sign in</a> junk to add this to your list</div>";
    let text = paragraphs("keep", 9);
    let body =
        format!("<main>{above}<h1>keepTx</h1><div>keepPricex $5</div>{account}{text}<div>Compare</div>{legal}</main>");
    assert!(!assert_keeps(head, &body).contains("Compare"));
}

#[test]
fn a_reply_keeps_a_short_quotation_but_not_a_copy_of_a_whole_post() {
    let (first, second) = (paragraphs("keepA", 6), paragraphs("keepB", 9));
    let figures = "<div>1,204 posts · junk</div>";
    let short = "<blockquote>keepQuotedx outside the breakwater</blockquote>";
    let posts = format!(
        "<div id=post_1><b>keepAnnx</b>{figures}{first}</div><div id=post_2><blockquote>{first}</blockquote>{short}{second}</div>"
    );
    assert_keeps("", &format!("<main><h1>keepTx</h1>{posts}</main>"));
}

#[test]
fn a_link_that_only_says_to_follow_it_is_no_part_of_plain_text() {
    let page = document(&format!("<main>{}<div><a href=/all>See all ropes</a></div></main>", cards("keep", 6)));
    assert!(page.main_content().write(Format::Markdown).ends_with("/all)"));
    assert!(page.main_content().write(Format::Text).ends_with("$5.50"));
}

#[test]
fn a_doubled_line_comes_once_but_equal_cells_of_a_grid_stay() {
    let grid = "<div><div>Unlimited</div><div>Unlimited</div></div>";
    let body = format!("<main>{}<h3>keepTitlex</h3><div>keepTitlex</div>{grid}</main>", cards("keep", 6));
    assert_eq!(assert_keeps("", &body).matches("Unlimited").count(), 2);
}
