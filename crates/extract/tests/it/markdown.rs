use webrain_extract::Format;
use webrain_extract::table::find_tables;

use crate::document;

fn markdown(html: &str) -> String {
    document(html).whole_content().write(Format::Markdown)
}

#[test]
fn prose_keeps_its_structure() {
    let html = "<h2>Tide <em>tables</em></h2><p>Read <b> the </b><a href='../a (1)'>chart</a>,<br>then <code>go `x`</code>.\
        <ol start=9><li><p>One</p><ul><li>deep</ul><li>Two</ol><blockquote><p>A<p>B</blockquote>";
    let expected = "## Tide *tables*\n\nRead **the** [chart](https://site.test/a%20%281%29),\nthen `` go `x` ``.\n\n\
        9. One\n\n   - deep\n10. Two\n\n> A\n>\n> B";
    assert_eq!(markdown(html), expected);
}

#[test]
fn words_and_numbers_that_only_looks_set_apart_stay_apart() {
    assert_eq!(
        markdown("<span>Mass</span><span>10<sup>3</sup> m<sup>2</sup></span> <span>T</span><span>he</span>"),
        "Mass 10^3 m^2 The"
    );
}

#[test]
fn page_text_does_not_become_markup() {
    let html = "<p># 1 *star* a_b [x](y) &lt;page> 2 * 3\u{1b}[0m<p>1. no";
    assert_eq!(markdown(html), "\\# 1 \\*star\\* a_b [x\\](y) \\<page> 2 * 3[0m\n\n1\\. no");
}

#[test]
fn highlighted_code_keeps_every_space() {
    let html =
        "<pre><code class=language-py><span>if</span><span> </span>x:\n<span>    </span>y  =  '```'\n\n</code></pre>";
    assert_eq!(markdown(html), "````py\nif x:\n    y  =  '```'\n````");
}

#[test]
fn two_versions_of_a_sample_do_not_run_together() {
    let html = "<pre><code class=language-js>require('a');</code><code class=language-js>import 'a';</code></pre>";
    assert_eq!(markdown(html), "```js\nrequire('a');\nimport 'a';\n```");
}

#[test]
fn merged_cells_keep_their_columns_and_layout_tables_unwrap() {
    let data = "<table><tr><th>Port<th>Day<th>Ship<tr><td rowspan=2>Oslo<td>Mon<td>A|B<tr><td colspan=2>closed</table>";
    let grid = "| Port | Day | Ship |\n| --- | --- | --- |\n| Oslo | Mon | A\\|B |\n| Oslo | closed | closed |";
    assert_eq!(markdown(&format!("<table><tr><td><h1>Ferries</h1><td>{data}</table>")), format!("# Ferries\n\n{grid}"));
}

#[test]
fn images_have_addresses_and_never_data() {
    let html = "<img src='data:image/png;base64,AAAA' alt=Chart><p><img src=data:, data-src=/b.png alt='A [b]'>";
    assert_eq!(markdown(html), "Chart\n\n![A \\[b\\]](https://site.test/b.png)");
}

#[test]
fn a_card_that_is_a_link_names_its_address_once() {
    assert_eq!(
        markdown("<a href=/1><p>New</p><h3>Rope</h3><p>5 m</p></a>"),
        "New\n\n### [Rope](https://site.test/1)\n\n5 m"
    );
}

#[test]
fn hidden_text_is_left_out_and_shadow_content_is_composed() {
    let html = "<p hidden>a</p><p style='DISPLAY: none !important'>b</p><template>c</template>\
        <x-card><template shadowrootmode=open><h2><slot name=t>d</slot></h2><slot></slot></template>Body<i slot=t>Title</i></x-card>";
    assert_eq!(markdown(html), "## *Title*\n\nBody");
}

#[test]
fn elements_nested_far_past_the_limit_lose_no_text() {
    let html = format!("<p>first</p>{}<p>A <a href=/x>deep</a> link</p>", "<div>".repeat(5_000));
    assert_eq!(markdown(&html), "first\n\nA [deep](https://site.test/x) link");
    for opener in ["<b><i><div></b>x ", "<table><tr><td>x ", "<ul><li>x ", "<font id=1><p>x ", "<svg><g>"] {
        let page = document(&format!("{}<p>last", opener.repeat(1500)));
        assert!(page.main_content().write(Format::Markdown).contains("last"));
        webrain_extract::records::autoschema(&page, 1);
        let text = page.whole_content().write(Format::Text);
        assert_eq!(text.matches('x').count(), if opener.contains('x') { 1500 } else { 0 }, "{opener}");
        assert!(text.ends_with("last"), "{opener}");
    }
}

#[test]
fn tags_that_multiply_when_reopened_are_refused() {
    let html: String = (0..500).map(|n| format!("<p><b id={n}>x</p>")).collect();
    let refusal = webrain_extract::Document::parse(&html, "https://site.test/".parse().unwrap()).unwrap_err();
    assert_eq!(refusal, webrain_extract::dom::ParseError::TooManyNodes);
}

#[test]
fn neither_a_title_nor_a_row_of_data_becomes_a_table_s_header() {
    let titled = "<table><tr><th colspan=2>Ferries<tr><th>Port<th>Fare<tr><td>Oslo<td>10</table>";
    assert_eq!(markdown(titled), "Ferries\n\n| Port | Fare |\n| --- | --- |\n| Oslo | 10 |");
    let bare = "<table><tr><td>Oslo<td>Norway<tr><td>Rome<td>Italy</table>";
    assert_eq!(markdown(bare), "| | |\n| --- | --- |\n| Oslo | Norway |\n| Rome | Italy |");
}

#[test]
fn what_is_struck_out_is_marked_in_plain_text_too() {
    let page = document("<p>Now <del>5</del> 4, not <span style='text-decoration:line-through'>6</span>");
    assert_eq!(page.whole_content().write(Format::Text), "Now ~~5~~ 4, not ~~6~~");
}

#[test]
fn a_column_of_line_numbers_is_no_code() {
    let html = "<div class=language-python><table><tr><td><div><pre><span>9</span>\n<span>10</span></pre></div>\
        <td><div><pre><code>def f():\n    pass</code></pre></div></table></div>";
    assert_eq!(markdown(html), "```python\ndef f():\n    pass\n```");
    assert!(markdown("<table><tr><td><pre>3\n1</pre><td><pre>4</pre></table>").contains("3\n1"));
}

#[test]
fn a_formula_comes_once_as_tex_in_text_and_in_tables() {
    let mathml = "<math><msup><mi>r</mi><mn>2</mn></msup></math>";
    let annotated =
        "<math><semantics><mi>r</mi><annotation encoding=application/x-tex>r^{2}</annotation></semantics></math>";
    for formula in [
        mathml,
        r"\(r^{2}\)",
        "$r^{2}$",
        r"<span class='math inline'>\(r^{2}\)</span>",
        "<img class=math src=r.png alt='r^{2}'>",
        &format!("<span class=katex><span>{annotated}</span><span aria-hidden=true>r2</span></span>"),
        &format!("<span class=mwe-math-element><span hidden>{annotated}</span><img src=r.svg alt=r></span>"),
        "<span class=MathJax_Preview>r2</span><span class=MathJax>r2</span><script type=math/tex>r^{2}</script>",
        &format!(
            "<mjx-container><mjx-math>r2</mjx-math><mjx-assistive-mml>{mathml}</mjx-assistive-mml></mjx-container>"
        ),
        "<mjx-container><svg><g data-mml-node=msup><g data-mml-node=mi><use data-c=1D45F /></g>\
            <g data-mml-node=mn><use data-c=32 /></g></g></svg></mjx-container>",
    ] {
        assert_eq!(markdown(&format!("<p>Area {formula}.")), "Area $r^{2}$.", "{formula}");
        let page = document(&format!("<table><tr><th>A<th>B<tr><td>Area<td>{formula}</table>"));
        assert!(page.whole_content().write(Format::Markdown).ends_with("| Area | $r^{2}$ |"), "{formula}");
        assert!(find_tables(&page, None).unwrap()[0].rows[0][1].contains("r^{2}"), "{formula}");
    }
    let sum = "<math display=block><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>π</mi><mi>x</mi>\
        <mfrac><mn>1</mn><msqrt><mn>9</mn></msqrt></mfrac></math>";
    assert_eq!(markdown(sum), r"$$\sum_{i}^{n}\pi x\frac{1}{\sqrt{9}}$$");
}

#[test]
fn money_and_patterns_are_no_formulas_and_a_formula_is_no_markup() {
    assert_eq!(markdown(r"From $5 to *$6*, or \(a*\)"), r"From $5 to \*$6\*, or \\(a\*\\)");
    let typeset = r"<script src=mathjax.js></script>\(a*b &lt;i>[x](y)\)";
    assert_eq!(markdown(typeset), "$a*b < i>[x] (y)$");
}

#[test]
fn raised_and_lowered_text_keeps_its_meaning() {
    for (html, expected) in [
        ("10<sup>4</sup>, 10<sup>−3</sup>, 2<sup>n+1</sup>", "10^4, 10^−3, 2^{n+1}"),
        ("H<sub>2</sub>O, x<sub>i</sub>", "H_{2}O, x_i"),
        ("1<sup>st</sup> Acme<sup>®</sup>", "1st Acme®"),
        ("<span>$</span><span>19</span> <sup>99</sup>", "$19.99"),
        ("$19.<sup>95</sup>, 1.199,<sup>95</sup> €, 5,<sup>50</sup> kr", "$19.95, 1.199,95 €, 5,50 kr"),
        ("in 2019.<sup>12</sup>", "in 2019.^12"),
        ("<math><menclose notation=top><mi>y</mi></menclose></math>", "$\\overline{y}$"),
        ("12<sup><a href=#n>3</a></sup>", "12[3]"),
    ] {
        assert_eq!(document(html).whole_content().write(Format::Text), expected);
    }
}

#[test]
fn terms_warnings_and_languages_stand_out() {
    let html = "<dl><dt>land()<a href=#land>¶</a><dd>Puts ashore.</dl><div class=warning><p>For good.</div>\
        <div class='admonition note'><p class=admonition-title>Note<p>Slow.</div><pre class='sourceCode rust'>land();</pre>";
    let expected = "**land()**\n\nPuts ashore.\n\n> **Warning**\n>\n> For good.\n\n> **Note**\n>\n> Slow.\n\n```rust\nland();\n```";
    assert_eq!(markdown(html), expected);
}

#[test]
fn paragraphs_stay_in_their_cells() {
    let html = "<table><tr><td>Oslo<td><p>One<p>Two<p>Three<tr><td>Rome<td><ul><li>A<li>B</ul></table>";
    assert_eq!(markdown(html), "| | |\n| --- | --- |\n| Oslo | One<br>Two<br>Three |\n| Rome | A<br>B |");
}

#[test]
fn labels_of_drawings_and_masked_addresses_arrive() {
    let html = "<svg><title>Pump</title><text>Intake</text><text><tspan x=0>Bilge</tspan><tspan x=0>pump</tspan></text></svg>\
        <a href=/cdn-cgi/l/email-protection#0160416362><span data-cfemail=0160416362>[email protected]</span></a>";
    assert_eq!(markdown(html), "Intake\nBilge pump\n[a@bc](mailto:a@bc)");
}

#[test]
fn links_can_be_left_out_of_pages_and_of_markdown() {
    let page = document("<p>See <a href=/a>the <b>chart</b></a> <img src=c.png alt=Tides>");
    assert_eq!(page.whole_content().without_links().write(Format::Markdown), "See the **chart** Tides");
    let written = "[![Tides](c.png)](/a) [the *chart*][c] `[x](y)`\n\n[c]: /chart";
    assert_eq!(webrain_extract::markdown::without_links(written), "Tides the *chart* `[x](y)`\n\n");
}

#[test]
fn what_katex_draws_without_mathml_becomes_tex() {
    let stack = |levels: &[(f32, &str)]| {
        let level = |(rise, html): &(f32, &str)| {
            format!("<span style='top:{}em'><span class=pstrut style='height:3em'></span>{html}</span>", -3.0 - rise)
        };
        let levels: String = levels.iter().map(level).collect();
        format!("<span class=vlist-t><span class=vlist-r><span class=vlist>{levels}</span></span></span>")
    };
    let scripts =
        |levels| format!("<span class=mord><span>x</span><span class=msupsub>{}</span></span>", stack(levels));
    let fraction = stack(&[(-0.3, "2"), (0.2, "<span class=frac-line></span>"), (0.4, "π")]);
    for (drawn, tex) in [
        (scripts(&[(0.4, "4")]), "x^{4}"),
        (scripts(&[(-0.2, "i"), (0.4, "4")]), "x_{i}^{4}"),
        (format!("<span class=mfrac>{fraction}</span>"), r"\frac{\pi}{2}"),
        (format!("<span class='mord sqrt'>{}</span>", stack(&[(0.0, "n"), (0.0, "<svg></svg>")])), r"\sqrt{n}"),
    ] {
        let html = format!("<span class=katex><span class=katex-html aria-hidden=true>{drawn}</span></span>");
        assert_eq!(markdown(&format!("<p>Area {html}.")), format!("Area ${tex}$."));
    }
}
