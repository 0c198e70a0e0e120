//! `select` and `check` on lists, trees, tags, toggles, sliders and ratings, judged by the page's own state.

use serde_json::json;
use webrain_testkit::{Page, assert_lacks};

/// `dropDown` draws a field with a floating list. Pressing an option toggles it, and `aria-selected` is the highlight.
const DROP_DOWN: &str = r#"<body><script>
    const chosen = {};
    function dropDown(name, labels, { multiple, rejects, summary } = {}) {
        const held = chosen[name] = [];
        document.body.insertAdjacentHTML('beforeend', `<div style="position:relative;width:300px"><div role=combobox tabindex=0 aria-label=${name}></div>
            <div role=listbox hidden style="position:absolute;z-index:1;background:white">${labels.map((it) => `<div role=option>${it}</div>`).join('')}</div></div>`);
        const [field, list] = document.body.lastChild.children;
        const draw = () => {
            field.textContent = summary ? `${held.length} chosen` : held.join(', ') || 'Choose';
            [...list.children].forEach((it, at) => it.ariaSelected = summary ? held.includes(it.textContent) : at == 0);
        };
        field.onclick = () => field.ariaExpanded = !(list.hidden = !list.hidden);
        field.onkeydown = () => field.ariaExpanded = !(list.hidden = true);
        list.onmousedown = (event) => event.preventDefault();
        list.onclick = ({ target: { textContent: label } }) => {
            if (held.includes(label)) held.splice(held.indexOf(label), 1);
            else if (label != rejects) held.splice(multiple ? held.length : 0, 1, label);
            if (!multiple) field.onkeydown();
            draw();
        };
        draw();
    }
    </script>"#;

#[tokio::test]
async fn several_options_are_added_and_none_is_removed() {
    let page = Page::serve(&format!(
        "{DROP_DOWN}<script>dropDown('Colours', ['Red', 'Dark Red', 'Blue', 'Grey, warm'], {{ multiple: true }});
        dropDown('Crew', ['Alba', 'Noor'], {{ multiple: true, summary: true }})</script>"
    ))
    .await;
    page.says("select Colours 'Dark Red, grey, warm'", &[r#"selected "Dark Red", "Grey, warm" in"#]).await;
    page.refuses("select Colours 'Blue, Mauve'", &[r#"has no option "Mauve""#]).await;
    for step in ["select Colours Red", "select Colours Red", "select Crew Alba", "select Crew 'Alba, Noor'"] {
        assert_lacks(&page.ok(step).await, "not confirmed");
    }
    let chosen = json!({"Colours": ["Dark Red", "Grey, warm", "Red"], "Crew": ["Alba", "Noor"]});
    assert_eq!(page.eval("chosen").await, chosen);
}

#[tokio::test]
async fn a_refused_choice_leaves_the_old_one() {
    let page = Page::serve(&format!(
        "{DROP_DOWN}<script>dropDown('Size', ['Huge', 'Small', 'Medium', 'Large'], {{ rejects: 'Huge' }})</script>"
    ))
    .await;
    page.ok("select Size Small").await;
    page.says("select Size small", &["already"]).await;
    page.refuses("select Size Huge", &[r#"it still holds "Small""#]).await;
    page.refuses("select Size 'Medium, Large'", &["give one option"]).await;
    assert_eq!(page.eval("chosen.Size").await, json!(["Small"]));
}

#[tokio::test]
async fn a_menu_with_no_roles_commits_when_it_is_closed() {
    let page = Page::serve(
        r#"<div id=menu style="position:relative;cursor:pointer" onclick="list.hidden = false; filter.focus()">Labels
        <div id=list hidden style="position:absolute;background:white;cursor:auto"><input id=filter>
            <a style=display:block><span>bug</span><div>Something is broken</div></a><a style=display:block><span>docs</span></a></div></div>
        <p id=saved></p><script>
        for (const item of list.querySelectorAll('a')) item.onclick = () => { item.classList.toggle('checked'); filter.focus() };
        filter.onkeydown = () => { list.hidden = true; saved.replaceChildren(...[...list.querySelectorAll('.checked span')].map((it) => it.cloneNode(true))) }</script>"#,
    )
    .await;
    for step in ["select Labels bug", "select Labels 'bug, docs'"] {
        assert_lacks(&page.ok(step).await, "not confirmed");
    }
    assert_eq!(page.eval("saved.textContent").await, "bugdocs");
}

#[tokio::test]
async fn a_tree_is_searched_and_a_cascade_takes_a_path() {
    let page = Page::serve(
        r#"<ul role=tree aria-label=Team onclick="event.target.matches('span') && (event.target.parentNode.ariaSelected = true)">
        <li role=treeitem aria-expanded=false><button aria-label=Open style="width:20px;height:20px" onclick="parentNode.ariaExpanded = true; teams.hidden = false"></button>
            <span>Engineering</span><ul id=teams role=group hidden><li role=treeitem id=front><span>Frontend</span></ul></ul>
        <div id=place role=combobox aria-label=Place tabindex=0 onclick="menus.hidden = false" onkeydown="menus.hidden = towns.hidden = true">Choose</div>
        <div id=menus hidden style="position:absolute"><div role=menuitem onmousedown="return false" onclick="towns.hidden = false">Norway</div>
        <div id=towns hidden><div role=menuitem onclick="place.textContent = 'Norway / Bergen'; place.onkeydown()">Bergen</div></div></div>"#,
    )
    .await;
    page.ok("select Team Frontend").await;
    page.refuses("select Place Norway", &[r#"give a path such as "Norway / Bergen""#]).await;
    assert_lacks(&page.ok("select Place 'Norway > Bergen'").await, "not confirmed");
    assert_eq!(page.eval("[front.ariaSelected, place.textContent]").await, json!(["true", "Norway / Bergen"]));
}

#[tokio::test]
async fn tags_are_entered_without_submitting_their_form() {
    let page = Page::serve(
        r#"<form onsubmit="document.title = 'sent'; return false"><div style="display:flex;flex-wrap:wrap"><input id=tags aria-label=Tags></div></form><script>
        tags.onkeydown = ({ key }) => {
            if (key != 'Enter' || tags.value == 'spam') return;
            tags.before(Object.assign(document.createElement('b'), { textContent: tags.value }));
            tags.value = '';
        }</script>"#,
    )
    .await;
    page.ok("select Tags 'urgent, fragile'").await;
    page.ok("select Tags 'fragile, cold'").await;
    page.refuses("select Tags spam", &[r#"has no option "spam""#]).await;
    let state = "[[...document.querySelectorAll('b')].map((it) => it.textContent), tags.value, document.title]";
    assert_eq!(page.eval(state).await, json!([["urgent", "fragile", "cold"], "", ""]));
}

#[tokio::test]
async fn toggles_are_set_alone_and_by_their_group() {
    let page = Page::serve(
        r#"<form><fieldset><legend>Extras</legend><label><input type=checkbox name=ham checked>Ham</label><label><input type=checkbox name=kale>Kale</label></fieldset>
        <p>Insured</p><div><input type=radio name=insured value=y>Yes <input type=radio name=insured value=n>No</div>
        <p>Wrapped</p><div><input type=radio name=wrapped value=y>Yes <input type=radio name=wrapped value=n>No</div>
        <div><input id=receipts name=receipts type=checkbox style="position:absolute;opacity:0;width:0;height:0">
        <span style="display:inline-block;width:16px;height:16px" onclick="receipts.checked ^= 1"></span> Send receipts</div>
        <label><input id=all type=checkbox>All</label><label><input type=checkbox onclick="return false">Locked</label></form>
        <script>const box = document.getElementById('all'); box.indeterminate = true</script>"#,
    )
    .await;
    for step in ["select Extras 'Ham, Kale'", "select Wrapped No", "check 'Send receipts'", "check All --checked false"]
    {
        page.ok(step).await;
    }
    page.refuses("select Insured 'Yes, No'", &["give one option"]).await;
    page.refuses("check Locked", &[r#"it still holds "unchecked""#]).await;
    let state = "[[...new FormData(document.forms[0])].join(' '), box.checked, box.indeterminate]";
    assert_eq!(page.eval(state).await, json!(["ham,on kale,on wrapped,n receipts,on", false, false]));
}

#[tokio::test]
async fn sliders_take_ranges_names_and_the_pointer_and_ratings_a_number() {
    let page = Page::serve(
        r#"<style>[role=slider] { position: absolute; width: 20px; height: 20px } .track { position: relative; height: 30px; margin: 0 40px }</style>
        <p>Price</p><div class=track><div id=low role=slider tabindex=0 aria-valuenow=10></div><div id=high role=slider tabindex=0 aria-valuenow=20 style=left:90px></div></div>
        <div class=track><div id=heat role=slider tabindex=0 aria-label=Heat aria-valuenow=0 aria-valuetext=Mild></div></div>
        <div class=track><div id=zoom role=slider aria-label=Zoom aria-valuenow=0 aria-valuemin=0 aria-valuemax=100></div></div>
        <p>Quality</p><div id=stars style="cursor:pointer"><i>★</i><i>☆</i><i>☆</i><i>☆</i><i>☆</i></div><script>
        const step = (thumb, { key }, min, max) => thumb.ariaValueNow = Math.max(min, Math.min(max, +thumb.ariaValueNow + (key == 'ArrowRight' ? 1 : -1)));
        low.onkeydown = (event) => step(low, event, 0, high.ariaValueNow);
        high.onkeydown = (event) => step(high, event, low.ariaValueNow, 100);
        heat.onkeydown = (event) => heat.ariaValueText = ['Mild', 'Hot', 'Fierce'][step(heat, event, 0, 2)];
        zoom.onpointerdown = (down) => onpointermove = (event) => event.buttons && (zoom.ariaValueNow = Math.round((event.x - down.x) / 3));
        stars.onclick = ({ target }) => [...stars.children].forEach((it, at, all) => it.textContent = at <= all.indexOf(target) ? '★' : '☆')</script>"#,
    )
    .await;
    for step in ["select Price '40, 60'", "select Heat Hot", "select Zoom 73", "select Quality 4"] {
        assert_lacks(&page.ok(step).await, "not confirmed");
    }
    page.refuses("select Heat Cold", &[r#"it offers "Hot", "Fierce", "Mild""#]).await;
    page.refuses("select Zoom 101", &["give a number from 0 to 100"]).await;
    let state = "[low.ariaValueNow, high.ariaValueNow, heat.ariaValueText, zoom.ariaValueNow, stars.textContent]";
    assert_eq!(page.eval(state).await, json!(["40", "60", "Hot", "73", "★★★★☆"]));
}

#[tokio::test]
async fn a_folder_is_uploaded_only_if_all_in_it_may_be_read() {
    let page = Page::serve(
        r#"<label>Album <input type=file webkitdirectory onchange="out.textContent = [...files].map((it) => it.webkitRelativePath).sort()"></label>
        <label>Photo <input type=file></label><p id=out></p>"#,
    )
    .await;
    for name in ["album/a.txt", "album/old/b.txt", "project/.env"] {
        page.home.write(name, "tide");
    }
    page.refuses("upload Album project", &[".env is a dotfile"]).await;
    page.refuses("upload Album album/a.txt", &["give one folder"]).await;
    page.refuses("upload Photo album", &["does not take a folder; give one file"]).await;
    page.says("upload Album album", &["album/a.txt,album/old/b.txt"]).await;
}

#[tokio::test]
async fn file_pickers_are_uploads_and_downloads() {
    let page = Page::serve(
        r#"<button id=load>Open</button><button id=save>Save</button><button id=browse>Browse</button><p id=out></p><script>
        let opened;
        async function write(handle, ...chunks) { const file = await handle.createWritable(); for (const it of chunks) await file.write(it); await file.close() }
        load.onclick = async () => { [opened] = await showOpenFilePicker(); out.textContent = await (await opened.getFile()).text() };
        browse.onclick = async () => out.textContent = await Array.fromAsync((await showDirectoryPicker()).keys());
        save.onclick = async () => {
            await write(await showSaveFilePicker({ suggestedName: '../rows.csv' }), 'x,b', { type: 'write', position: 0, data: 'a' });
            await write(opened, 'overwritten');
        }</script>"#,
    )
    .await;
    page.home.write("notes/note.txt", "High tide");
    page.says("upload Open notes/note.txt", &["High tide"]).await;
    page.says("upload Browse notes", &["note.txt"]).await;
    let reply = page.says("click Save", &["rows.csv (3 bytes)"]).await;
    let path = reply.split_once("downloaded ").unwrap().1.split_once(" (").unwrap().0;
    assert_eq!(std::path::Path::new(path).parent().unwrap(), page.home.state().join("output"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "a,b");
    assert_eq!(page.home.read("notes/note.txt"), "High tide");
}

#[tokio::test]
async fn a_rating_that_follows_the_hover_and_a_slider_with_a_number_field_are_set() {
    let page = Page::serve(
        r#"<p id=label>Quality</p><div id=stars role=radiogroup aria-labelledby=label></div>
        <input type=number id=count aria-label="Number for Load" value=20><input type=range aria-label="Slider for Load" value=20 oninput="count.value = value">
        <script>let hovered; stars.innerHTML = '<i role=radio aria-checked=false aria-label=star>★</i>'.repeat(5);
        stars.onmousemove = ({ target }) => requestAnimationFrame(() => hovered = target);
        stars.onclick = () => [...stars.children].forEach((it) => it.ariaChecked = it == hovered)</script>"#,
    )
    .await;
    page.ok("select Quality 4").await;
    page.ok("select Load 65").await;
    assert_eq!(page.eval("[stars.children[3].ariaChecked, count.value]").await, json!(["true", "65"]));
}
