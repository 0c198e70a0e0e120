//! Grids and feeds that draw only what is in view.

use serde_json::{Value, json};
use webrain_testkit::{Page, assert_has};

const ROWS: usize = 60;

/// The text of a cell. Rows 20 to 24 are equal.
const CELL: &str = "const cell = (row, column) => row >= 20 && row < 25 ? 'same' : `${row}.${column}`;
    const range = (from, count, end) => [...Array(count).keys()].map((n) => from + n).filter((n) => n < end);";

fn cell(row: usize, column: usize) -> String {
    if (20..25).contains(&row) { "same".into() } else { format!("{row}.{column}") }
}

fn whole_table(columns: usize) -> Value {
    let row =
        |row| Value::Object((0..columns).map(|column| (format!("C{column}"), cell(row, column).into())).collect());
    json!({"tables": [(0..ROWS).map(row).collect::<Vec<_>>()]})
}

async fn serve(html: &str, draw: &str) -> Page {
    let script = format!("{CELL} function draw() {{ {draw} }} addEventListener('scroll', draw, true); draw()");
    Page::serve(&format!("{html}<script>{script}</script>")).await
}

#[tokio::test]
async fn a_grid_that_scrolls_with_the_window_is_read_whole() {
    let page = serve(
        "<p>All the parts that the store has, and how many of each are left.</p><div style=height:3050px>
        <table id=grid style=border-spacing:0;letter-spacing:9px><thead><tr><th>C0<th>C1<tbody id=rows></table></div><p>Footer",
        "const first = Math.max(Math.floor(scrollY / 50) - 2, 0); grid.style.translate = `0 ${first * 50}px`;
        rows.innerHTML = range(first, 22, 60).map((n) => `<tr style=height:50px><td>${cell(n, 0)}<td>${cell(n, 1)}`).join('')",
    )
    .await;
    assert_eq!(page.json("table").await, whole_table(2));
    assert_eq!(page.eval("scrollY").await, 0);
}

#[tokio::test]
async fn a_grid_that_draws_some_columns_is_read_both_ways() {
    let page = serve(
        "<style>#grid div { position: absolute; height: 20px; width: 100px }</style>
        <div id=pane style='width:300px;height:300px;overflow:auto'>
        <div id=grid role=grid style='position:relative;width:900px;height:1220px'></div></div>",
        "const columns = range(Math.floor(pane.scrollLeft / 100), 4, 9);
        const row = (n, role, text) => `<div role=row style=top:${n * 20}px>${columns.map((c) => `<div role=${role} style=left:${c * 100}px>${text(c)}</div>`).join('')}</div>`;
        grid.innerHTML = row(0, 'columnheader', (c) => 'C' + c) +
            range(Math.max(Math.floor(pane.scrollTop / 20) - 1, 0), 17, 60).map((n) => row(n + 1, 'gridcell', (c) => cell(n, c))).join('')",
    )
    .await;
    assert_eq!(page.json("table").await, whole_table(9));
    page.says("scan", &["C7 | C8\n0.0 | 0.1", "59.7 | 59.8", "reached the end"]).await;
}

const CANVAS: &str = "<div style='position:relative;width:300px;height:100px'><canvas width=300 height=100>
    <table role=grid aria-rowcount=61><thead><tr aria-rowindex=1><th>C0<th>C1<tbody id=rows></table></canvas>
    <div id=pane style='position:absolute;inset:0;overflow:auto'><div style=height:1200px></div></div></div>";

fn draw_canvas_rows(count: usize) -> String {
    format!(
        "rows.innerHTML = range(Math.floor(pane.scrollTop / 20), 5, {count})
            .map((n) => `<tr aria-rowindex=${{n + 2}}><td>${{cell(n, 0)}}<td>${{cell(n, 1)}}`).join('')"
    )
}

#[tokio::test]
async fn a_canvas_grid_is_read_through_the_scroller_over_it() {
    let page = serve(CANVAS, &draw_canvas_rows(ROWS)).await;
    assert_eq!(page.json("table").await, whole_table(2));
    assert_eq!(page.eval("[pane.scrollTop, pane.offsetHeight]").await, json!([0, 100]));
}

#[tokio::test]
async fn missing_rows_or_columns_are_no_plain_success() {
    let page = serve(CANVAS, &draw_canvas_rows(58)).await;
    assert_has(&page.fails("table").await, "58 of 60 rows");
    page.eval("document.body.innerHTML = '<table aria-colcount=5><tr><th>Part<th>Left<tr><td>Rope<td>4</table>'").await;
    assert_has(&page.fails("table").await, "2 of 5 columns");
}

#[tokio::test]
async fn scan_starts_at_the_top_and_keeps_equal_rows() {
    let page = serve(
        "<div id=pane style='height:200px;overflow:auto'><div id=rows style='position:relative;height:3000px'></div></div>",
        "rows.innerHTML = range(Math.floor(pane.scrollTop / 50), 5, 60)
            .map((n) => `<p style='position:absolute;margin:0;height:50px;top:${n * 50}px'>${cell(n, 0)}`).join('')",
    )
    .await;
    page.eval("pane.scrollTop = 900").await;
    let lines: Vec<_> = (0..ROWS).map(|row| cell(row, 0)).collect();
    page.says("scan", &[&format!("<page>\n{}\n</page>", lines.join("\n")), "reached the end"]).await;
}

#[tokio::test]
async fn a_grid_whose_cells_are_slotted_is_read_whole() {
    let page = serve(
        "<div id=host></div><script>host.attachShadow({ mode: 'open' }).innerHTML = `<div id=pane style=height:200px;overflow:auto
            onscroll=draw()><div role=grid><div role=row><i role=columnheader>C0</i> <i role=columnheader>C1</i></div>
            <div id=rows style=position:relative;height:3000px></div></div></div>`</script>",
        "const [pane, rows] = ['pane', 'rows'].map((id) => host.shadowRoot.getElementById(id));
        const drawn = range(Math.floor(pane.scrollTop / 50), 5, 60);
        rows.innerHTML = drawn.map((n) => `<div role=row style=position:absolute;height:50px;top:${n * 50}px>
            <i role=gridcell><slot name=a${n}></slot></i><i role=gridcell><slot name=b${n}></slot></i></div>`).join('');
        host.innerHTML = drawn.map((n) => `<b slot=a${n}>${cell(n, 0)}</b><b slot=b${n}>${cell(n, 1)}</b>`).join('')",
    )
    .await;
    assert_eq!(page.json("table").await, whole_table(2));
}
