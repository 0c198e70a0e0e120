//! One `type` and one `select` for every widget, the real libraries among them.

use axum::Router;
use serde_json::json;

use super::Page;
use crate::support::{assert_has, assert_lacks};

const CODE: &str = "def f(a):\n    if (a):\n        return [\"x\"]\n\treturn 0";

#[tokio::test]
async fn a_label_leads_to_its_own_field_however_that_is_drawn() {
    let page = Page::serve(
        r#"<p>Small <input type=radio name=size id=small> Large <input type=radio name=size id=large></p>
        <div><label for=zone>Zone</label> <div style="display:inline-block;position:relative" onclick="list.hidden = false">
            <div style="opacity:0;position:absolute;z-index:-1"><input id=zone role=combobox readonly></div><div id=chosen style=width:200px>Choose</div></div></div>
        <div id=list role=listbox hidden onclick="chosen.textContent = event.target.textContent; hidden = true"><p role=option>North<p role=option>South</div>
        <div>Tags <button>Add</button></div><div><input aria-label=Day></div>
        <label>Express <input type=checkbox hidden role=switch aria-checked=false onclick="ariaChecked = ariaChecked != 'true'; return false"></label>
        <input type=checkbox aria-label=Gift aria-checked=false>"#,
    )
    .await;
    page.ok("check Large").await;
    assert_eq!(page.eval("[small.checked, large.checked]").await, json!([false, true]));
    page.says("select Zone South", &["selected \"South\" in combobox \"Zone\""]).await;
    page.refuses("type Tags Red", &["Tags"]).await;
    for name in ["Express", "Gift"] {
        assert_lacks(&page.ok(&format!("check {name}")).await, "already");
        assert_lacks(&page.ok(&format!("check {name} --checked false")).await, "already");
    }
}

#[tokio::test]
async fn fields_without_labels_are_named_by_their_own_text_or_not_at_all() {
    let page = Page::serve(
        "<form><p>Yes <input type=radio name=a value=y> No <input type=radio name=a value=n> (required)</p>
        <p><input name=h> hours <input name=m> minutes</p><p>Stay <input name=w> weeks <input name=d> days</p>
        <table><tr><td>Plan<td><input type=radio name=p value=free> Free <input type=radio name=p value=pro> Pro
        <tr><td>News<td><input type=checkbox name=news><td>Offers<td><input type=checkbox name=offers>
        <tr><td>Admin<td><input type=checkbox name=read><td><input type=checkbox name=write></table></form>",
    )
    .await;
    for step in ["check No", "type hours 7", "check Pro", "check Offers"] {
        page.ok(step).await;
    }
    for step in ["type weeks 2", "check Admin"] {
        page.refuses(step, &["matches 2"]).await;
    }
    let sent = page.eval("[...new FormData(document.forms[0])].filter(it => it[1]).join(' ')").await;
    assert_eq!(sent, "a,n h,7 p,pro offers,on");
}

#[tokio::test]
async fn a_list_that_only_clips_is_searched_both_ways_and_offers_nothing_outside_it() {
    let page = Page::serve(
        r#"<div role=combobox aria-label=City id=city onclick="list.style.visibility = ''; draw()">None</div>
        <div id=list style="visibility:hidden;height:100px;overflow:hidden" onscroll="draw()"><div style="height:1200px"><div id=rows></div></div></div>
        <table><tr onclick="0"><td>Ann<td><a onclick="document.title = 'deleted'">Delete</a><tr onclick="0"><td>Bob<td><a onclick="0">Delete</a></table>
        <script>function draw() {
            const first = Math.floor(list.scrollTop / 20);
            rows.style.paddingTop = first * 20 + 'px';
            rows.innerHTML = [0, 1, 2, 3, 4].filter(n => first + n < 60).map(n => `<div role=option style="display:flex;height:20px"
                onclick="city.textContent = this.textContent; list.style.visibility = 'hidden'"><i></i><span>City ${first + n}</span><i></i></div>`).join('');
        }</script>"#,
    )
    .await;
    for name in ["City 45", "City 3"] {
        page.says(&format!("select City '{name}'"), &[&format!("selected \"{name}\" in")]).await;
    }
    page.refuses("select City Delete", &["has no option"]).await;
    assert_eq!(page.eval("document.title").await, "");
    page.ok("click 'clickable \"Delete\" #2'").await;
    page.says("history", &["clickable \"Delete\" in \"Bob\""]).await;
}

#[tokio::test]
async fn native_fields_are_set_and_read_back() {
    let page = Page::serve(
        r#"<form onsubmit="event.preventDefault(); this.after('Sent ' + q.value)"><input id=q aria-label=Query value=old></form>
        <input type=date aria-label=Day max=2030-01-01><input type=range aria-label=Volume step=5><input type=number aria-label=Count>
        <input aria-label=Zip maxlength=4><input aria-label=Digits oninput="value = value.replace(/\D/g, '')">
        <textarea id=note aria-label=Note onkeydown="if (event.key == 'Enter') document.title = 'sent'"></textarea>
        <select aria-label=Port><option>Bergen<option value=opo>Porto<option disabled>Oslo</select>
        <select aria-label=Stuck onchange="selectedIndex = 0"><option>One<option>Two</select>
        <select aria-label=Cargo multiple><option>Salt<option>Tar<option>Wool</select>"#,
    )
    .await;
    page.says("type Query 'Zoë 山田 🌊'", &["= \"Zoë 山田 🌊\""]).await;
    page.says("type Query ! --append --submit", &["Sent Zoë 山田 🌊!"]).await;
    page.ok("type Query ''").await;
    page.call("type", json!({"target": "Note", "text": CODE})).await.ok();
    assert_eq!(page.eval("[q.value, note.value, document.title]").await, json!(["", CODE, ""]));
    page.call("type", json!({"target": "Note", "text": "line\n".repeat(3000)})).await.ok();
    assert_eq!(page.eval("note.value === 'line\\n'.repeat(3000)").await, true);
    page.says("type Day '4 March 2027'", &["= \"2027-03-04\""]).await;
    page.says("select Volume 35", &["= \"35\""]).await;
    page.says("select Port opo", &["selected \"Porto\" in combobox \"Port\""]).await;
    page.says("select Cargo 'salt, wool'", &["= \"Salt, Wool\""]).await;

    page.refuses("type Day 03/04/2027", &["give YYYY-MM-DD up to 2030-01-01"]).await;
    page.refuses("type Day 'martes 4 de mayo de 2027'", &["give YYYY-MM-DD"]).await;
    page.refuses("select Volume 33", &["in steps of 5 from 0 up to 100"]).await;
    page.refuses("type Count many", &["give a plain number"]).await;
    page.refuses("type Zip 12345", &["at most 4 characters"]).await;
    page.refuses("type Digits a1b2", &["did not keep the change: it now holds \"12\""]).await;
    page.refuses("type Digits 12.50", &["it now holds \"1250\""]).await;
    page.refuses("select Port Oslo", &["has no option \"Oslo\"; it offers \"Bergen\", \"Porto\""]).await;
    page.refuses("select Stuck Two", &["it still holds \"One\""]).await;
}

#[tokio::test]
async fn masks_code_boxes_and_rich_text_take_their_text() {
    let page = Page::serve(
        r#"<script src=/npm/imask/dist/imask.min.js></script><script src=/npm/quill/dist/quill.js></script>
        <input id=phone aria-label=Phone><input id=lazy aria-label=Card><input id=keys aria-label=Keys>
        <input id=slots aria-label=Slots>
        <p id=code><input maxlength=1 aria-label=Code><input maxlength=1><input maxlength=1><input maxlength=1></p>
        <div id=strict contenteditable role=textbox aria-label=Strict></div><div id=quill><p>Old <b>draft</b></div><script>
        IMask(phone, { mask: '+{1} (000) 000-0000', lazy: false });
        lazy.oninput = () => { const at = lazy.value.length; lazy.setSelectionRange(0, 0); setTimeout(() => lazy.setSelectionRange(at, at), 25) };
        slots.oninput = () => { const digits = slots.value.replaceAll('_', ''); slots.value = digits.padEnd(6, '_');
          requestAnimationFrame(() => slots.setSelectionRange(digits.length, digits.length)) };
        slots.onbeforeinput = (e) => { if (slots.value && slots.selectionStart == 6) e.preventDefault() };
        const pressed = []; keys.onkeydown = (e) => pressed.push(e.key);
        code.oninput = (e) => setTimeout(() => e.target.nextElementSibling?.focus());
        let model = ''; strict.onbeforeinput = (e) => { e.preventDefault(); strict.textContent = model += e.data ?? '' };
        const editor = new Quill('#quill')</script>"#,
    )
    .await;
    page.says("type Phone 5551234567", &["+1 (555) 123-4567"]).await;
    page.says("type Card 123456", &["= \"123456\""]).await;
    page.says("type Slots 654321", &["= \"654321\""]).await;
    for step in ["type Keys abc", "type Code 4821", "type Strict Ahoy", "type #quill 'Tide turns\nat six'"] {
        page.ok(step).await;
    }
    let state = "[pressed.join(''), [...code.children].map((box) => box.value).join(''), model, editor.getText()]";
    assert_eq!(page.eval(state).await, json!(["abc", "4821", "Ahoy", "Tide turns\nat six\n"]));
}

#[tokio::test]
async fn code_editors_keep_indentation_and_brackets() {
    let five = r#"<link rel=stylesheet href=/npm/codemirror/lib/codemirror.css><script src=/npm/codemirror/lib/codemirror.js></script>
        <script src=/npm/codemirror/addon/edit/closebrackets.js></script><body><script>
        const editor = CodeMirror(document.body, { value: 'old', lineNumbers: true, autoCloseBrackets: true }), text = () => editor.getValue()</script>"#;
    let six = r#"<body><script type=importmap>{"imports": {"@codemirror/state": "/npm/@codemirror/state/dist/index.js",
        "style-mod": "/npm/style-mod/src/style-mod.js", "w3c-keyname": "/npm/w3c-keyname/index.js", "crelt": "/npm/crelt/index.js",
        "@marijn/find-cluster-break": "/npm/@marijn/find-cluster-break/src/index.js"}}</script><script type=module>
        import { EditorView, lineNumbers } from '/npm/@codemirror/view/dist/index.js';
        const editor = new EditorView({ doc: 'old', parent: document.body, extensions: lineNumbers() }); window.text = () => editor.state.doc.toString()</script>"#;
    let monaco = r#"<div id=box style="height:200px"></div><script src=/npm/monaco-editor/min/vs/loader.js></script><script>
        require.config({ paths: { vs: '/npm/monaco-editor/min/vs' } });
        require(['vs/editor/editor.main'], () => { const editor = monaco.editor.create(box, { value: 'old', language: 'python' }); window.text = () => editor.getValue() })</script>"#;
    let page =
        Page::serve_all(&[("/", "Editors"), ("/five", five), ("/six", six), ("/monaco", monaco)], Router::new()).await;
    let long = format!("{CODE}\n").repeat(40);
    for path in ["/five", "/six", "/monaco"] {
        page.open(path).await;
        page.ok("wait old --timeout-ms 25000").await;
        let editor = super::ref_after(&page.says("snapshot", &["= \"old\""]).await, "textbox");
        for code in [CODE, &long] {
            page.call("type", json!({"target": editor, "text": code})).await.ok();
            assert_eq!(page.eval("text()").await, code, "{path}");
        }
    }
}

#[tokio::test]
async fn scripted_drop_downs_and_sliders_are_one_call() {
    let page = Page::serve(
        r#"<link rel=stylesheet href=/npm/select2/dist/css/select2.min.css><link rel=stylesheet href=/npm/jquery-ui-dist/jquery-ui.min.css>
        <script src=/npm/jquery/dist/jquery.min.js></script><script src=/npm/select2/dist/js/select2.min.js></script><script src=/npm/jquery-ui-dist/jquery-ui.min.js></script>
        <p><label for=port>Port</label> <select id=port style="width:200px"><option>Bergen<option>Porto</select>
        <p><label for=ship>Ship</label> <select id=ship style="width:200px"></select><p><label>Town <input id=town></label>
        <div id=size role=combobox aria-label=Size tabindex=0>Small</div><ul id=sizes role=listbox hidden><li role=option>Small<li role=option>Large<li role=option>Sold out</ul>
        <div id=land style="cursor:pointer" onclick="lands.hidden = false">Country</div>
        <div id=lands hidden onclick="land.textContent = event.target.textContent; hidden = true"><div>Spain</div><div>Peru</div></div>
        <p>Price: <span id=price>40</span></p><div id=bar style="width:300px"></div>
        <div id=zoom role=slider aria-label=Zoom tabindex=0 aria-valuenow=2 aria-valuemax=10 style="height:20px"></div><script>
        const ships = ['Alba', 'Brio', 'Cora'].map((text, id) => ({ id: id + 1, text }));
        $('#port').select2();
        $('#ship').select2({ minimumInputLength: 1, ajax: { delay: 250, transport: ({ data }, done) => $.get('/slow/50', () => done({ results: ships.filter((s) => s.text.includes(data.term)) })) } });
        $('#town').autocomplete({ source: ['Berwick', 'Berlin', 'Bern'] });
        size.onclick = () => sizes.hidden = false; size.onkeydown = () => sizes.hidden = true;
        sizes.onclick = (e) => { if (e.target.textContent != 'Sold out') size.textContent = e.target.textContent; sizes.hidden = true };
        $('#bar').slider({ value: 40, step: 5, slide: (_, { value }) => price.textContent = value });
        zoom.onkeydown = (e) => zoom.ariaValueNow = Math.min(10, +zoom.ariaValueNow + (/Up|Right/.test(e.key) ? 1 : -1))</script>"#,
    )
    .await;
    assert_has(&page.view, "combobox \"Port\"");
    page.says("select Port porto", &["= \"Porto\""]).await;
    page.says("select #ship Cora", &["= \"Cora\""]).await;
    page.says("select Country Spain", &["clickable \"Spain\""]).await;
    page.says("select Town Bern", &["= \"Bern\""]).await;
    page.refuses("select Size Medium", &["it offers \"Small\", \"Large\", \"Sold out\""]).await;
    page.says("select Size Large", &["= \"Large\""]).await;
    page.refuses("select Size 'Sold out'", &["it still holds \"Large\""]).await;
    page.says("select .ui-slider-handle 15", &["Price: 15"]).await;
    page.says("select Zoom 7", &["= \"7\""]).await;
    page.refuses("select Zoom 12", &["the nearest is 10"]).await;
    assert_eq!(page.eval("[port.value, ship.value, zoom.ariaValueNow]").await, json!(["Porto", "3", "7"]));
}

#[tokio::test]
async fn an_open_native_list_takes_no_click_and_fields_may_have_any_name() {
    let names =
        ["matches", "closest", "contains", "getAttribute", "localName", "firstChild", "nextSibling", "parentNode"];
    let fields: String = names.iter().map(|name| format!("<label>{name} <input name={name}></label>")).collect();
    let page = Page::serve(&format!(
        "<form onsubmit='event.preventDefault(); out.textContent = `Found ${{this.closest.value}}`; this.className = `sent`'>
        <p>{fields}<p><select aria-label=Port><option>Bergen<option>Porto</select><p><button>Search</button></form><p id=out>Last"
    ))
    .await;
    super::has_all(page.view.clone(), &["textbox \"parentNode\"", "Last"]);
    page.ok("type closest Oslo").await;
    page.says("click Port", &["it offers \"Bergen\", \"Porto\""]).await;
    page.says("click Search", &["Found Oslo"]).await;
    page.says("get-html --target form", &["value=\"Oslo\""]).await;
}

#[tokio::test]
async fn a_menu_that_opens_under_the_pointer_gives_the_entry_that_is_named() {
    let page = Page::serve(
        r#"<link rel=stylesheet href=/npm/jquery-ui-dist/jquery-ui.min.css>
        <script src=/npm/jquery/dist/jquery.min.js></script><script src=/npm/jquery-ui-dist/jquery-ui.min.js></script>
        <label>Town <input id=town></label><div style="padding-left:60px;line-height:24px"><span>Rest here</span></div>
        <section><div class=dial><p></p><b>1</b></div><div class=dial><p></p><b>2</b></div><div class=dial><p></p><b>3</b></div></section><script>
        $('#town').autocomplete({ source: ['Berwick', 'Berlin', 'Bern'] });
        $('.dial p').each((at, bar) => $(bar).slider({ value: at + 1, slide: (_, { value }) => $(bar).next().text(value) }))</script>"#,
    )
    .await;
    for step in ["hover 'Rest here'", "type Town Ber"] {
        page.ok(step).await;
    }
    page.says("click Berlin", &["= \"Berlin\""]).await;
    page.ok("type Town Ber").await;
    page.says("select Town Bern", &["= \"Bern\""]).await;

    let first = super::ref_after(&page.view, "slider");
    for value in ["7", "2"] {
        assert_lacks(&page.ok(&format!("select {first} {value}")).await, "gone");
    }
}

#[tokio::test]
async fn custom_sliders_and_segmented_dates_are_set_by_keys() {
    let page = Page::serve(
        r#"<div style="cursor:pointer;width:300px"><div style="width:12px;height:12px;position:relative">
        <div style="clip:rect(0,0,0,0);position:absolute"><input id=level type=range aria-label=Level value=20></div></div></div>
        <p>Due</p><div role=group id=due><span role=spinbutton contenteditable aria-label="day, Due">1</span>.<span
        role=spinbutton contenteditable aria-label="month, Due">1</span>.<span role=spinbutton contenteditable aria-label="year, Due">2020</span></div>
        <p onclick="this.append('!')">Tally</p><script>let sent; level.onkeyup = () => sent = level.value</script>"#,
    )
    .await;
    super::has_all(page.view.clone(), &["slider \"Level\" = \"20\""]);
    page.says("select Level 33", &["= \"33\""]).await;
    page.refuses("type 'day, Due' 03/04/2027", &["give YYYY-MM-DD"]).await;
    page.ok("type 'day, Due' '4 March 2027'").await;
    assert_eq!(page.eval("[sent, due.textContent]").await, json!(["33", "04.03.2027"]));
    page.refuses("select Tally 5", &["it was clicked, but"]).await;

    page.ok(&format!("eval el.value --target {}", super::ref_after(&page.view, "slider"))).await;
    page.says("history", &["--target 'slider \"Level\"'"]).await;
}
