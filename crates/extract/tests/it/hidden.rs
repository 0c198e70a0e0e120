use webrain_extract::{Document, Format};

use crate::document;

fn text(html: &str) -> String {
    document(html).whole_content().write(Format::Text)
}

#[test]
fn what_a_style_element_hides_is_left_out() {
    for css in [
        ".k { display: none }",
        "div > p:not(.other) { visibility: hidden }",
        "[data-x], nonsense::before { DISPLAY: NONE }",
        "#i { display: none } .k { display: block }",
        ".k { display: none !important } #i { display: block }",
        "@layer a { #i { display: block } } .k { display: none }",
        "@media screen and (min-width: 48em) { .k { display: none } }",
        "@media (400px < width <= 2000px) { @supports (display: grid) { .k { display: none } } }",
        "div { color: red; & .k { display: none } }",
        ".k { position: absolute; left: -9999px }",
        ".k { clip: rect(0, 0, 0, 0) }",
        ".k { opacity: 0 }",
        ".k { font-size: 0 }",
        ".k { font: 0/0 a }",
        ".k { color: transparent }",
        ".k { color: rgb(0 0 0 / 0) }",
        ".k { color: #fff0 }",
        ".k { transform: scale(0) }",
        ".k { height: 0; overflow: hidden }",
        ":root { --x: none } .k { display: var(--x) }",
        ".k { display: var(--unset, none) }",
        "body { --y: hidden } div { --x: var(--y) } .k { visibility: var(--x, visible) }",
    ] {
        assert_eq!(
            text(&format!("<style>{css}</style>Seen<div><p id=i class=k data-x>planted</div>")),
            "Seen",
            "{css}"
        );
    }
}

#[test]
fn rules_that_do_not_hold_on_a_screen_hide_nothing() {
    for style in [
        "<style>.k { display: none } .k { display: block }",
        "<style>.k { display: none; @media (width >= 48rem) { display: block } }",
        "<style>@media print, (max-width: 600px) { .k { display: none } }",
        "<style media=print>.k { display: none }",
        "<style>.k:hover, .k::after, .no-js .k { display: none }",
        "<style>/* .k { display: none } */ .k::after { content: '.k { display: none }' }",
        "<style>.k { opacity: 0; transition: opacity 1s }",
        "<style>.k { font: 16px/1 serif; color: rgb(0, 0, 0); transform: scale(1) translate(0) }",
        "<style>.k { color: transparent; background-clip: text }",
        "<style>.k { transform: scale(0); animation: grow 1s }",
        "<style>:root { --x: none } .k { --x: flex; display: var(--x, none) }",
        "<style>.other { --x: none } .k { --y: var(--y); display: var(--x); visibility: var(--y) }",
        "<style>@keyframes k { from { opacity: 0 } }",
        "<x-y><template shadowrootmode=open><style>p { display: none }",
    ] {
        let html = format!("<html class=no-js>{style}</style></template></x-y>Seen<p class=k>too");
        assert_eq!(text(&html), "Seen\n\ntoo", "{style}");
    }
}

#[test]
fn a_browser_s_verdict_on_display_is_not_overruled() {
    let html = "<style>p { display: none } i { font-size: 0 }</style><p>Shown by another sheet<i>planted</i>";
    let page = Document::parse_rendered(html, "https://site.test/".parse().unwrap()).unwrap();
    assert_eq!(page.whole_content().write(Format::Text), "Shown by another sheet");
}

#[test]
fn a_role_or_a_name_does_not_unhide_text_but_a_control_that_opens_it_does() {
    for attribute in ["role=region", "role=main", "role=note", "class=faq", "class=accordion"] {
        assert_eq!(text(&format!("<p>Seen</p><div hidden {attribute}>planted</div>")), "Seen", "{attribute}");
    }
    for panel in [
        "<h3><button aria-expanded=false>Why</button></h3><div hidden role=region>Because</div>",
        "<style>.faq div { display: none }</style><div class=faq><h3>Why</h3><div>Because</div></div>",
        "<details><summary>Why</summary>Because</details>",
        "<style>.tab + .tab { display: none }</style><div class=tab>Why</div><div class=tab>Because</div>",
        "<style>details:not([open]) p { display: none }</style><details><summary>Why</summary><p>Because</details>",
        "<p>Why<div role=tabpanel hidden>Because</div>",
        "<p>Why<div hidden=until-found>Because</div>",
    ] {
        assert_eq!(text(panel), "Why\n\nBecause", "{panel}");
    }
}

#[test]
fn what_waits_for_a_script_is_read() {
    for (open, close) in [
        ("<style>body { display: none !important }</style>", ""),
        ("<style>#app { visibility: hidden }</style><div id=app>", "</div>"),
        ("<style>[v-cloak] { display: none }</style><div v-cloak>", "</div>"),
        ("<div hidden id=S:1>", "</div>"),
    ] {
        let html = format!("{open}<h1>Tides</h1><p>High at noon<p hidden>planted</p>{close}<script>show()</script>");
        assert_eq!(text(&html), "Tides\n\nHigh at noon", "{open}");
    }
    let streamed = "<main><template id=B:0></template></main><footer>End</footer><div hidden id=S:0>Tides</div>";
    assert_eq!(text(streamed), "Tides\n\nEnd");
}

#[test]
fn a_script_s_text_ends_where_the_standard_says() {
    let long = "a < b;\r\n".repeat(20_000);
    for script in ["a</b>", "<!--<script></script>-->", &long] {
        let page = document(&format!("<script>{script}</SCRIPT>After"));
        assert_eq!(page.named("script").next().unwrap().raw_text(), script.replace('\r', ""));
        assert_eq!(page.whole_content().write(Format::Text), "After");
    }
}

#[test]
fn a_child_can_undo_what_it_inherits() {
    for (hiding, undoing, inheriting) in [
        ("font-size: 0", "font-size: 1rem", "font-size: 2em"),
        ("visibility: hidden", "visibility: visible", "visibility: inherit"),
        ("color: transparent", "color: red", "color: inherit"),
    ] {
        let html = format!(
            "<style>b {{ {undoing} }}</style>Seen <div style='{hiding}'>planted <i style='{inheriting}'>planted</i>\
             <span>planted<b>one</b></span> <u style='{undoing}'>two<i style='{hiding}'>planted</i></u></div>"
        );
        assert_eq!(text(&html), "Seen\n\none two", "{hiding}");
    }
}

#[test]
fn a_variable_may_be_set_in_a_style_attribute() {
    assert_eq!(text("Seen<div style='--x: none'><p style='display: var(--x)'>planted</div>"), "Seen");
}

#[test]
fn a_main_element_that_waits_for_its_styles_is_read_beside_a_larger_closed_menu() {
    let menu = format!("<div hidden>{}</div>", "planted ".repeat(200));
    let html = format!(
        "<style>main {{ visibility: hidden }}</style><div><h1>Shop</h1>{menu}</div><main>High at noon</main><script></script>"
    );
    assert_eq!(text(&html), "Shop\n\nHigh at noon");
}
