//! Text, numbers, dates and editors: the answer follows the committed state.

use serde_json::json;

use super::Page;
use crate::support::assert_lacks;

/// A calendar with no roles or labels, which opens at January 2027 and writes day.month.year into its field.
const CALENDAR: &str = "<div id=popup hidden style='position:absolute;top:60px;background:#fff'>
    <button onclick='turn(-1)'>‹</button><b id=caption></b><button onclick='turn(1)'>›</button>
    <div id=days style='display:grid;grid-template-columns:repeat(7,30px)'></div></div><script>
    let field, month;
    function show(input) { field = input; month = new Date(2027, 0); popup.hidden = false; turn(0) }
    function turn(by) {
        month.setMonth(month.getMonth() + by);
        caption.textContent = month.toLocaleDateString('en', { month: 'long', year: 'numeric' });
        const count = new Date(month.getFullYear(), month.getMonth() + 1, 0).getDate();
        days.innerHTML = Array.from({ length: count }, (_, at) => `<button ${at == 12 ? 'disabled' : ''}>${at + 1}</button>`).join('');
    }
    days.onclick = ({ target }) => { field.value = [target.textContent, month.getMonth() + 1, month.getFullYear()].join('.'); popup.hidden = true };
    onkeydown = ({ key }) => popup.hidden ||= key == 'Escape'</script>";

#[tokio::test]
async fn a_value_is_judged_once_its_field_has_been_left() {
    let page = Page::serve(
        r#"<form onsubmit="document.title = 'sent ' + guests.value; return false">
        <label>Guests <input id=guests value=2 onblur="value = Math.min(value, 8)"></label></form>
        <label>Berth <input value=A1 onchange="setTimeout(() => value = 'A1', 50)"></label>
        <label>Crew <input type=number max=20></label>
        <label>Price <input onblur="value = '$' + (+value).toFixed(2)"></label>
        <label>Mail <input oninput="value = value.replace(/[+.]/g, '')"></label>"#,
    )
    .await;
    page.refuses("type Guests 12 --submit", &["it now holds \"8\""]).await;
    assert_eq!(page.eval("document.title").await, "");
    page.refuses("type Berth B2", &["it still holds \"A1\""]).await;
    page.refuses("type Crew 70", &["a number of at most 20"]).await;
    page.says("type Price 4.5", &["= \"$4.50\""]).await;
    page.refuses("type Mail ann.lee+boats@example", &["it now holds \"annleeboats@example\""]).await;
    page.ok("type Guests 5").await;
    page.ok("press Enter").await;
    assert_eq!(page.eval("document.title").await, "sent 5");
}

#[tokio::test]
async fn suggestions_and_inline_editors_stay_open() {
    let page = Page::serve(
        r#"<label>Port <input oninput="hints.innerHTML = '<li>Bergen<li>Berwick'" onblur="hints.innerHTML = ''"></label><ul id=hints style=height:60px></ul>
        <p id=cell onclick="editor.hidden = false; editor.focus()">Rope</p>
        <input id=editor aria-label=Cell hidden onblur="hidden = true" onkeydown="if (event.key == 'Enter') cell.textContent = value">"#,
    )
    .await;
    page.says("type Port Ber", &["Berwick"]).await;
    for step in ["click Rope", "type Cell Chain", "press Enter"] {
        page.ok(step).await;
    }
    assert_eq!(page.eval("cell.textContent").await, "Chain");
}

#[tokio::test]
async fn an_iso_date_goes_in_as_the_field_wants_it() {
    let page = Page::serve(&format!(
        "<input id=hinted aria-label=Arrival placeholder=dd.mm.yyyy><input id=filled aria-label=Departure value='Jan 15, 2027'>
        <input id=plain aria-label=Reference><input id=picked aria-label=Due readonly onclick='show(this)'>
        <fieldset><legend>Born</legend><label>Day <input id=day></label><label>Year <input id=year></label>
        <label>Month <select id=named></select></label></fieldset>
        <script>for (let at = 0; at < 12; at++) named.add(new Option(new Date(2000, at).toLocaleDateString('en', {{ month: 'long' }})))</script>
        {CALENDAR}"
    ))
    .await;
    for name in ["Arrival", "Departure", "Reference", "Due", "Day"] {
        assert_lacks(&page.ok(&format!("type {name} 2026-11-04")).await, "not confirmed");
    }
    page.refuses("type Due 2027-02-13", &["a day that its calendar offers"]).await;
    let values = page.eval("[hinted, filled, plain, picked, day, named, year].map((field) => field.value)").await;
    assert_eq!(values, json!(["04.11.2026", "Nov 4, 2026", "2026-11-04", "4.11.2026", "04", "November", "2026"]));
    assert_eq!(page.eval("popup.hidden").await, true);
}

#[tokio::test]
async fn a_part_of_an_editor_is_changed_and_its_words_are_selected() {
    let page = Page::serve(
        "<div id=body contenteditable aria-label=Body style=width:600px><p>Big day</p><p id=middle><br></p>\
        <p>The harbour opens today and all of the boats come in.</p></div>",
    )
    .await;
    page.ok("type #middle Middle").await;
    page.ok("click harbour --count 2").await;
    assert_eq!(page.eval("String(getSelection()).trim()").await, "harbour");
    page.refuses("select Body da", &["these occur 2 times"]).await;
    for step in ["select Body 'opens today'", "press Control+B", "select Body Big", "press --text Fine"] {
        page.ok(step).await;
    }
    let html =
        "<p>Fine day</p><p id=\"middle\">Middle</p><p>The harbour <b>opens today</b> and all of the boats come in.</p>";
    assert_eq!(page.eval("body.innerHTML.replaceAll('&nbsp;', ' ')").await, html);
}

#[tokio::test]
async fn a_terminal_gets_its_line_once_and_it_is_not_confirmed() {
    let page = Page::serve(
        r#"<div id=terminal style="height:80px;position:relative"><textarea style="opacity:0;position:absolute;left:-999em;height:17px"
        onkeypress="screenText.append(event.key == 'Enter' ? ';' : event.key); return event.key == ' '"></textarea></div><pre id=screenText></pre>"#,
    )
    .await;
    page.says("type #terminal 'rm a' --submit", &["not confirmed"]).await;
    page.ok("press Enter --text ls").await;
    assert_eq!(page.eval("screenText.textContent").await, "rm a;ls;");
}

#[tokio::test]
async fn keys_for_a_password_field_are_not_recorded() {
    let page = Page::serve("<input type=password id=secret aria-label=Password>").await;
    page.ok("click Password").await;
    assert_lacks(&page.ok("press --text hunter2").await, "hunter2");
    assert_eq!(page.eval("secret.value.length").await, 7);
    assert_lacks(&page.ok("history").await, "hunter2");
}

#[tokio::test]
async fn a_date_that_is_not_kept_when_typed_is_picked_and_an_editor_takes_its_hidden_fields_label() {
    let page = Page::serve(&format!(
        "<label>Start <input id=start placeholder=dd.mm.yyyy onclick=show(this) oninput=\"value = ''\"></label>
        <h2><label for=kept>Story</label></h2><input type=hidden id=kept><div><p id=story contenteditable></p></div>{CALENDAR}"
    ))
    .await;
    page.says("type Start 2027-03-04", &["picked the date"]).await;
    page.ok("type 'textbox \"Story\"' Calm").await;
    assert_eq!(page.eval("[start.value, story.textContent]").await, json!(["4.3.2027", "Calm"]));
}

#[tokio::test]
async fn a_transparent_input_over_drawn_boxes_is_a_field_and_a_hidden_trap_is_none() {
    let page = Page::serve(
        "<p>Code</p><div style=position:relative;width:200px><div id=boxes style='height:30px;border:1px solid'></div>
        <input id=code oninput='boxes.textContent = value' style=position:absolute;inset:0;opacity:0></div>
        <div><input aria-label=Trap style=opacity:0></div>
        <div><input id=first aria-label=Due placeholder=dd/MM/yyyy><input aria-label=Paid placeholder=yyyy-MM-dd><input aria-label=Month></div>",
    )
    .await;
    assert_lacks(&page.view, "Trap");
    page.ok("type Code 482913").await;
    page.ok("type Due 2027-03-04").await;
    assert_eq!(page.eval("[code.value, first.value]").await, json!(["482913", "04/03/2027"]));
}
