//! The parsers under test, each with examples that show its syntax. None of them touches a file or the network.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use url::Url;
use webrain::arguments::{csv_rows, variables, words};
use webrain::session::cookie_file;
use webrain::settings::Settings;
use webrain::tools::DISPATCHER;
use webrain::{App, Call, Caller, Frontend, named_secrets};
use webrain_browser::Target;
use webrain_crawl::robots::{AGENT, Robots};
use webrain_extract::records::{Field, Schema, autoschema, extract};
use webrain_extract::table::find_tables;
use webrain_extract::{Document, Format, markdown, passages};

pub struct Parser {
    pub name: &'static str,
    /// Says whether the input was accepted, and panics if a promise is broken.
    pub read: fn(&[u8]) -> bool,
    pub examples: &'static [&'static str],
}

pub static PARSERS: &[Parser] = &[
    Parser { name: "targets", read: target, examples: TARGETS },
    Parser { name: "steps", read: steps, examples: STEPS },
    Parser { name: "values", read: values, examples: VALUES },
    Parser { name: "markdown", read: markdown, examples: &[ARTICLE, MARKUP, HEAD, TABLE] },
    Parser { name: "passages", read: passages, examples: &[MARKDOWN] },
    Parser { name: "links", read: links, examples: &[MARKDOWN] },
    Parser { name: "charsets", read: charset, examples: CHARSETS },
    Parser { name: "secrets", read: secrets, examples: TRAFFIC },
    Parser { name: "tables", read: tables, examples: &[TABLE, GRID] },
    Parser { name: "records", read: records, examples: &[CARDS, TABLE, HEAD] },
    Parser { name: "selectors", read: selector, examples: SELECTORS },
    Parser { name: "sitemaps", read: sitemap, examples: SITEMAPS },
    Parser { name: "robots", read: robots, examples: &[ROBOTS] },
    Parser { name: "lists", read: |bytes| webrain_crawl::list::parse(&text(bytes)).is_ok(), examples: LISTS },
    Parser { name: "cookies", read: cookies, examples: COOKIES },
];

/// The least that `chunks` takes, and a size that holds a few lines.
const PASSAGE_CHARS: [usize; 2] = [20, 90];

static BASE: LazyLock<Url> = LazyLock::new(|| "https://shop.test/a/b?page=1".parse().expect("an address"));

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn document(bytes: &[u8]) -> Option<Document> {
    Document::parse(&text(bytes), BASE.clone()).ok()
}

fn target(bytes: &[u8]) -> bool {
    text(bytes).parse::<Target>().map(|target| target.to_string()).is_ok()
}

fn steps(bytes: &[u8]) -> bool {
    thread_local!(static CALL: Call = {
        let caller = Settings::load(Default::default()).and_then(|settings| Caller::here(Frontend::Mcp, settings));
        Call::new(Arc::new(App::default()), &DISPATCHER, Arc::new(caller.expect("usable settings")))
    });
    let text = text(bytes).into_owned();
    assert_eq!(words::split(&words::quote(&text)), Some(vec![text.clone()]), "a quoted word reads back");
    assert_eq!(
        variables::fill(&variables::escape(&text), &|_| "").ok().as_ref(),
        Some(&text),
        "escaped text reads back"
    );
    let arguments = [("steps".into(), [text].into()), ("var".into(), ["a=\"1 ${b}", "b=5"].into())];
    CALL.with(|call| call.dispatcher().check(call, "run", arguments.into_iter().collect()).is_ok())
}

fn values(bytes: &[u8]) -> bool {
    let Ok(rows) = csv_rows::parse(&text(bytes), &["first_name"], &["sum"]) else { return false };
    assert!(!rows.is_empty() && rows.iter().all(|row| row.values.contains_key("first_name")), "no value is missing");
    true
}

fn markdown(bytes: &[u8]) -> bool {
    let Some(page) = document(bytes) else { return false };
    for content in [page.main_content(), page.whole_content()] {
        for format in [Format::Markdown, Format::Text, Format::Html] {
            content.write(format);
        }
        passages::split(&content.write(Format::Markdown), &content.outline(), PASSAGE_CHARS[1]);
    }
    let _ = (page.about(), page.structured_data(), page.images(), page.media(), page.links().count());
    true
}

fn passages(bytes: &[u8]) -> bool {
    let (text, outline) = (text(bytes), Default::default());
    PASSAGE_CHARS.into_iter().all(|max_chars| {
        let passages = passages::split(&text, &outline, max_chars);
        assert!(passages.iter().all(|it| it.content.chars().count() <= max_chars), "no passage is too long");
        !passages.is_empty()
    })
}

fn links(bytes: &[u8]) -> bool {
    let text = text(bytes);
    assert_eq!(markdown::with_addresses(&text, |_| None), text, "only the addresses that are replaced change");
    let _ = (markdown::title(&text), markdown::with_absolute_links(&text, &BASE));
    markdown::without_links(&text) != text
}

fn charset(bytes: &[u8]) -> bool {
    webrain_load::decode(bytes, &webrain_net::HeaderMap::new()).is_some()
}

fn secrets(bytes: &[u8]) -> bool {
    let text = text(bytes);
    named_secrets::find(&text);
    named_secrets::masked_in_log(&text) != text
}

fn tables(bytes: &[u8]) -> bool {
    let Some(page) = document(bytes) else { return false };
    let tables = find_tables(&page, None).unwrap_or_default();
    for table in &tables {
        let names: std::collections::HashSet<_> = table.columns.iter().collect();
        assert_eq!(names.len(), table.columns.len(), "columns that share a name would lose cells");
        assert!(table.rows.iter().all(|row| row.len() == names.len()), "every row has every column");
        page.next_page(&table.row_nodes, 1);
    }
    !tables.is_empty()
}

fn records(bytes: &[u8]) -> bool {
    let Some(page) = document(bytes) else { return false };
    let candidates = autoschema(&page, 3);
    for candidate in &candidates {
        let read = extract(&page, &candidate.clone().into_schema()).expect("a proposed schema is valid");
        assert_eq!(read.data.len(), candidate.count, "a proposed schema reads its own list");
    }
    !candidates.is_empty()
}

fn selector(bytes: &[u8]) -> bool {
    static PAGE: LazyLock<Document> = LazyLock::new(|| document(CARDS.as_bytes()).expect("a page"));
    let field = Field { name: "a".into(), selector: text(bytes).into(), ..Field::default() };
    extract(&PAGE, &Schema { base_selector: "li".into(), fields: vec![field] }).is_ok()
}

fn sitemap(bytes: &[u8]) -> bool {
    webrain_crawl::sitemap::parse(bytes, &BASE).is_ok()
}

fn robots(bytes: &[u8]) -> bool {
    Robots::parse(&text(bytes), AGENT).allows(&BASE)
}

fn cookies(bytes: &[u8]) -> bool {
    let Ok(state) = cookie_file::parse(bytes, Some(&BASE)) else { return false };
    let written = cookie_file::as_netscape(state.cookies);
    let mut lines = written.lines().filter(|line| line.contains('\t'));
    assert!(lines.all(|line| line.split('\t').count() == 7), "no cookie breaks out of its line");
    true
}

const TARGETS: &[&str] = &[
    "@e35",
    r#"button "Say \"hi\"" in 'Shackle 7' #2"#,
    r#"textbox "Name" [ref=e30] = "Guest" required"#,
    "link “Home”",
    "css=#buy > a[href^='/x']:nth-child(2)",
    "xpath=//a[1]",
    "text=Place order:",
    "120.5, 340",
];

const VALUES: &[&str] = &[
    "first_name,sum\nAda,\"1,5\"\n\"B \"\"o\"\"\nb\",\n",
    "sep=;\nOrders;;\n;;\nSUM;Note;First Name\n1,5;x;Ada\n\n",
    "firstName\t sum \nAda\t2\n",
];

const STEPS: &[&str] = &[
    "# webrain steps 2\nclick 'button \"${a}\" in “${b}”' --max ${b} --may-fail\ntype ‘O’Neil’ “$${a} ${a}” –submit",
    "# webrain steps 2\nexpect li --count=${b} --contains '${a}' --checked false\nexpect --url '/a/*'\nupload e4 ${a}",
    "# webrain steps 1\nnavigate shop.test\ntype 'textbox \"Search\"' \"two\nlines\" --submit # why\n",
    "webrain click More --until 'The end' --max 9 --count=2 --modifiers shift\npress Enter --repeat 3",
    r#"extract-json --base-selector li --fields '[{"name":"a","type":"nested","fields":[{"name":"b"}]}]' --pages 2"#,
    "spider shop.test --max-pages 5 --allow a --allow b --strategy bfs --output a.jsonl --no-overwrite",
    "upload e4 -- a\\ b.txt C:\\c\nwait Done --timeout-ms 500\nbm25 rope '[\"a\", \"b\"]' --top-k 1",
];

const ARTICLE: &str = r##"<title>Ropes | Shop</title><header><nav><a href="/">Home</a><a href="#top">Top</a></nav></header>
<main><article class="post"><h1>Ropes</h1><p class="byline">By the shop, <time datetime="2024-01-02">2 January</time></p>
<p>A rope that is laid from three strands stretches more than a braided one, which suits it to mooring.</p><h2>Care</h2>
<p>Rinse it in fresh water, dry it in the shade, and <a href="c?x=(1)">coil it</a> with the lay.<sup><a href="#n">1</a></sup></p>
<figure><img alt="A [coil]" src="data:," data-src="a.png" srcset="a.png 2x, b.png 640w"><figcaption>A coil</figcaption></figure>
</article><aside class="related comments">More</aside></main><footer hidden style="display: none">Legal</footer>"##;

const MARKUP: &str = r#"<ol start="3" reversed><li value="7">a<ul><li><input type="checkbox" checked>b</li></ul></li></ol>
<blockquote><p>1. c<br><b>d <i>*e*</i></b> <del>f</del></p><pre><code class="language-rust">``` g
  h</code></pre></blockquote><dl><dt>i</dt><dd><code>`j`</code></dd></dl><hr><details><summary>k</summary>l</details>
<math alttext="x^2"><mi>x</mi></math><svg><title>m</title></svg><select><option selected>n</option></select>
<x-y><template shadowrootmode="open"><slot name="s">o</slot></template><span slot="s">p &amp; &#233;</span></x-y>"#;

const MARKDOWN: &str = "# Ropes\n\nA [laid rope](a/b.md#c \"d\") stretches. ![A coil](<e f.png>) 绳子很长。\n\n## Care\n\n\
    ```sh\nrinse --well [x](y)\ndry\n```\n\n| Part | Price |\n| --- | --- |\n| `a\\|b` | [9][n] |\n| Cleat | 4 |\n\n\
    - one\n  1. two\n> quoted\n\n**term**\nSetext\n===\n[n]: https://shop.test/(1)\n";

const CHARSETS: &[&str] = &[
    "\u{feff}<meta charset=windows-1251><p>Канат",
    r#"<meta http-equiv="Content-Type" content="text/html; charset='shift_jis'">ロープ"#,
    r#"<?xml version="1.0" encoding="utf-16"?><p>Tau é"#,
];

const TRAFFIC: &[&str] = &[
    "https://shop.test/cb?code=abc&next=%2Fa%3Ftoken%3Dxyz#access_token=eyJa.eyJb.c",
    r#"{"user": {"password": "a\"b", "body": "{\"api_key\": \"é\"}"}, "secret": 12}"#,
    "signed in with {token: 'abc'}, Authorization: Bearer xyz",
];

const HEAD: &str = r#"<html lang="en"><base href="/b/"><meta http-equiv="refresh" content="0; url='/next'">
<meta property="og:title" content="Rope"><meta name="author" content="Shop"><link rel="canonical" href="/c">
<script type="application/ld+json">{"@graph": [{"@type": "Article", "author": {"name": "Shop"}, "n": 1}]}</script>
<div id="a" itemscope itemtype="Product" itemref="b"><span itemprop="name">Rope</span></div>
<p id="b" itemprop="offer" itemscope itemref="a">9</p><video src="v.mp4" width="3"><source src="v.m3u8"></video>"#;

const TABLE: &str = r#"<table><caption>Parts</caption><thead><tr><th rowspan="2">Part</th><th colspan="2">Price</th></tr>
<tr><th>Net</th><th>Net</th></tr></thead><tbody><tr><td colspan="3">Deck</td></tr><tr><th scope="row" rowspan="3">A|b</th>
<td>1.50</td><td><input value="2"></td></tr><tr><td></td><td><table><tr><td>3</td></tr></table></td></tr></tbody>
<tfoot><tr><td>Sum</td></tr></tfoot></table><nav><b>1</b><a href="?page=2">2</a><a rel="next" href="?page=2">Next</a></nav>"#;

const GRID: &str = r#"<div role="grid"><div role="row"><div role="columnheader" aria-colspan="2">A</div></div>
<div role="row" aria-rowindex="2"><div role="gridcell" aria-colindex="1">1</div><div role="cell" aria-rowspan="2">2</div></div>
</div><table><tr><td><b>Name</b></td><td>Name 2</td></tr><tr><td>x</td><td>4</td></tr></table><a href="/p/2">2</a>"#;

const CARDS: &str = r#"<ul id="list"><li class="card md:w-1/2"><h3><a href="/1">Anchor</a></h3><span class="price">$9.50</span></li>
<li class="card md:w-1/2"><h3><a href="/2">Buoy</a></h3><span class="price">$7</span><img src="2.png" alt="Buoy"></li>
<li class="card sale" data-id="3"><h3><a href="/3">Chain</a></h3><span class="price">3 €</span><i>new</i><i>old</i></li></ul>"#;

const SELECTORS: &[&str] = &[
    "h3 > a[href^='/' i]:not(.x, #y):nth-child(2n+1), :has(+ i)",
    "xpath=.//a[contains(@href, '1') and position() < last()]/text() | ../li[2]/@class",
    "xpath=(//i)[not(starts-with(normalize-space(.), \"n\")) or count(*) = 0]/following-sibling::*[1]",
];

const SITEMAPS: &[&str] = &[
    r#"<?xml version="1.0"?><urlset xmlns="s"><url><loc>https://shop.test/a?b=1&amp;c=&#50;</loc></url><!-- x --></urlset>"#,
    "<!DOCTYPE s><s:sitemapindex><s:sitemap><s:loc><![CDATA[/1.xml.gz]]></s:loc></s:sitemap></s:sitemapindex>",
    r#"<feed><entry><link rel="alternate" href="/1"/></entry></feed>"#,
    "<rss><channel><item><link>/1</link></item></channel></rss>",
    "https://shop.test/1\r\nhttps://shop.test/2\n",
];

const ROBOTS: &str = "User-agent: other\nUser-Agent: webrain/1 # us\nDisallow: /a/*c$\nAllow: /%61/é*?\nCrawl-delay: 1.5\n\
    User-agent: *\nDisallow: /\nRequest-rate: 1/5\nSitemap: https://shop.test/s.xml";

const LISTS: &[&str] = &[
    "# list\nshop.test/1\n\nhttps://shop.test/2",
    "Title\nname;URL\n\"a;b\";https://shop.test/1\r\n",
    r#"{"urls": ["https://shop.test/1", {"url": "https://shop.test/2"}]}"#,
    "{\"url\": \"https://shop.test/1\"}\n{\"url\": \"https://shop.test/2\"}",
];

const COOKIES: &[&str] = &[
    "# Netscape HTTP Cookie File\n#HttpOnly_.shop.test\tTRUE\t/\tTRUE\t1900000000\tid\tabc\r\nshop.test\tFALSE\t/a\tFALSE\t0\te\t\n",
    r#"[{"name":"a","value":"b\/c\u0020","domain":".shop.test","path":"/","expirationDate":1900000000.5,"hostOnly":false,"sameSite":"lax"}]"#,
    r#"{"version":1,"cookies":[{"name":"a","value":"1","url":"https://shop.test/","expires":-1}],"origins":[{"origin":"https://shop.test","localStorage":[{"name":"k","value":"v"}]}]}"#,
    "Cookie: a=1; b=\"two\"; c=",
];
