use serde_json::{Value, json};
use webrain_extract::Next;
use webrain_extract::table::find_tables;

use crate::document;

fn read(html: &str) -> Value {
    find_tables(&document(html), None).unwrap().iter().map(|table| table.records()).collect()
}

#[test]
fn merged_cells_and_stacked_headers_keep_each_value_under_its_name() {
    let html = "<table><tr><td colspan=99>Ferries<tr><th rowspan=2>Port<th colspan=2>Fare<tr><th>Adult<th>Child\
        <tr><td rowspan=2>Oslo<td>10<td>5<tr><td colspan=2>free</table>";
    let row = |adult, child| json!({"Port": "Oslo", "Fare / Adult": adult, "Fare / Child": child});
    assert_eq!(read(html), json!([[row("10", "5"), row("free", "free")]]));
}

#[test]
fn headers_may_be_plain_repeated_empty_or_absent() {
    assert_eq!(
        read("<table><tr><td>Part<td>Price<tr><td>Rope<td>1.50</table>"),
        json!([[{"Part": "Rope", "Price": "1.50"}]])
    );
    let repeated = "<table><tr><th><th>A<th>A<tr><td>1<td>2<td>3<tr><th><th>A<th>A<tr><td><td><td></table>";
    assert_eq!(read(repeated), json!([[{"column_1": "1", "A": "2", "A_2": "3"}]]));
    let absent = json!([[{"column_1": "Mass", "column_2": "4 kg"}, {"column_1": "Size", "column_2": "L"}]]);
    assert_eq!(read("<table><tr><th>Mass<td>4 kg<tr><th>Size<td>L</table>"), absent);
    assert_eq!(read("<table><tr><td>Rope<td>1.50<tr><td>Hook<td>2</table>")[0].as_array().unwrap().len(), 2);
}

#[test]
fn icons_boxes_and_fields_are_values() {
    let html = "<table><tr><th><input type=checkbox><th>Paid ▲<th>Sent<th>Size<th>Key\
        <tr><td><input type=checkbox><td><img src=y.svg alt=True><td><input type=checkbox checked>\
        <td><select><option>S<option selected>L</select><td><input type=password value=secret></table>";
    assert_eq!(read(html), json!([[{"Paid": "True", "Sent": "true", "Size": "L", "Key": ""}]]));
}

#[test]
fn aria_grids_and_split_tables_are_read_and_layout_tables_are_not() {
    let grid = "<div role=grid><div role=row><span role=columnheader>A</span><span role=columnheader>B</span></div>\
        <div role=rowgroup><div role=row><span role=gridcell>1</span><span role=gridcell>2</span></div></div></div>";
    let split = "<table><thead><tr><th>A<th>B</table><table><tr><td>1<td>2</table>";
    let nested = "<table><tr><td>Menu<td><table><tr><th>A<th>B<tr><td>1<td>2</table><tr><td>x<td>y</table>";
    for html in [grid, split, nested] {
        assert_eq!(read(html), json!([[{"A": "1", "B": "2"}]]), "{html}");
    }
}

#[test]
fn a_target_is_a_selector_a_caption_a_heading_or_a_column() {
    let page = document(
        "<h2>Arrivals</h2><table><tr><th>Ship<th>From<tr><td>a<td>b</table><table id=out><caption>Sailings today</caption><tr><th>Ship<th>To<tr><td>c<td>d</table>",
    );
    let columns = |target| {
        find_tables(&page, Some(target)).unwrap().iter().map(|table| table.columns[1].clone()).collect::<Vec<_>>()
    };
    for target in ["#out", "xpath=//table[2]", "sailings", "To"] {
        assert_eq!(columns(target), ["To"], "{target}");
    }
    assert!(columns("Cargo").is_empty());
}

#[test]
fn spans_out_of_all_proportion_are_refused() {
    let html = format!("<table><tr>{}{}</table>", "<td rowspan=0>x".repeat(900), "<tr>".repeat(900));
    assert!(find_tables(&document(&html), None).is_err());
}

#[test]
fn the_next_page_is_found_by_name_number_or_arrow() {
    let next = |pager: &str| {
        let page = document(&format!(
            "<div class=carousel><button>Next</button></div><table><tr><th>N<th>M<tr><td>1<td><a href=/row>2</a></table>{pager}"
        ));
        match page.next_page(&find_tables(&page, None).unwrap()[0].row_nodes, 1) {
            Next::Link(url) => url.query().unwrap().to_owned(),
            Next::Script(_) => "script".to_owned(),
            other => format!("{other:?}"),
        }
    };
    for (pager, expected) in [
        ("<a href=?p=2>Next »</a>", "p=2"),
        ("<a href=?p=2 aria-label='Page suivante'><svg></svg></a>", "p=2"),
        ("<a href=?p=1>1</a> <span>2</span> <a href=?p=3>3</a> … <a href=?p=9>9</a>", "p=3"),
        ("<li><a href=?p=1>1</a><li class=active><a href=?p=2>2</a><li><a href=?p=3>3</a>", "p=3"),
        ("<a href=?p=2>›</a> <a href=?p=9>»</a>", "p=2"),
        ("<button aria-current=page>1</button><button>2</button>", "script"),
        ("<a href=# onclick=go()>next</a>", "script"),
        ("<a href=?p=1>1</a> <b>2</b>", "End"),
        ("<button disabled>Next</button>", "End"),
        ("<a href=?x>Next steps for pilots</a>", "NoPager"),
    ] {
        assert_eq!(next(pager), expected, "{pager}");
    }
}

#[test]
fn a_plain_first_row_is_a_header_only_if_something_sets_it_apart() {
    let columns = |rows: &str| {
        let html: String = rows.split('/').map(|row| format!("<tr><td>{}", row.replace('|', "<td>"))).collect();
        find_tables(&document(&format!("<table>{html}</table>")), None).unwrap()[0].columns.join("|")
    };
    for data in [
        "Oslo|Norway/Paris|France/Rome|Italy",
        "Name|Ann/City|Oslo/Role|Pilot",
        "Colour|Red/Mass|4 kg/Maker|Hemp Co",
        "Rope|-/Hook|2/Chain|3",
        "Berth 1|Ann/Berth 2|Bo",
    ] {
        assert_eq!(columns(data), "column_1|column_2", "{data}");
    }
    for headed in [
        "Vare|Vekt/Tau|4 kg/Krok|1 kg",
        "Pilot|Contact/Ann|ann@port.test",
        "Port|Calls 2020/Oslo|412/Bergen|380",
        "PORT|LAND/Oslo|Norway",
        "First name|City/Ann|Oslo",
        "Ship|Plan/Fram|<a href=plan>open",
    ] {
        assert_eq!(columns(headed), headed.split('/').next().unwrap());
    }
}

#[test]
fn a_struck_out_value_is_marked_and_not_joined_to_the_new_one() {
    let html = "<table><tr><th>A<th>B<th>C<tr><td><del>5</del> 4<td><s><s>5</s></s>4\
        <td style='text-decoration: line-through'>Fram</table>";
    assert_eq!(read(html), json!([[{"A": "~~5~~ 4", "B": "~~5~~ 4", "C": "~~Fram~~"}]]));
}

#[test]
fn a_cell_keeps_the_line_ends_that_it_shows() {
    let html = "<table><tr><th>Long<br>note<tr><td>a <br>\n b<tr><td style='white-space: pre-wrap'>c\n\n<b>d\ne</b>\
        <tr><td>f\ng<tr><td><p>h</p>\n<p>i</p></table>";
    let rows = ["a\nb", "c\n\nd\ne", "f g", "h\ni"].map(|cell| json!({"Long note": cell}));
    assert_eq!(read(html), json!([rows]));
}

#[test]
fn a_menu_s_table_never_stands_in_for_an_empty_list() {
    let html = "<nav><table id=apps><tr><th>Users<td>Add<tr><th>Groups<td>Add</table></nav><p>0 results";
    assert_eq!(read(html), json!([]));
    assert_eq!(find_tables(&document(html), Some("#apps")).unwrap().len(), 1);
}

#[test]
fn footnote_marks_and_sort_keys_are_no_part_of_a_cell() {
    let html = "<table><tr><th>Port<sup>†</sup><th>Points<th>Area<th>Cells\
        <tr><td><span class=sortkey>Molde, Old</span>Old Molde<sup>2</sup><td>12<sup><a href=#n>1</a></sup>\
        <td>5 m<sup>2</sup><sup>[3]</sup><td>10<sup>4</sup></table><p><sup>2</sup> Closed in winter.";
    assert_eq!(read(html), json!([[{"Port": "Old Molde", "Points": "12", "Area": "5 m^2", "Cells": "10^4"}]]));
}
