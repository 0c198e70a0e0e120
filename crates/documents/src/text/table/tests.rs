//! Pages in, tables out.

use webrain_testkit::pdf::{cells, styled, text};

use crate::text::tests::{markdown, markdown_of_pages};

const XS: [u32; 3] = [74, 174, 274];
const ROWS: [&[&str]; 5] = [
    &["Port", "Cod", "Ling"],
    &["Bergen", "12", "30"],
    &["Bodo", "", "11"],
    &["Molde", "5", "9"],
    &["All", "17", "50"],
];
const TABLE: &str = "| Port | Cod | Ling |\n| --- | --- | --- |\n| Bergen | 12 | 30 |\n| Bodo |  | 11 |\n| Molde | 5 | 9 |\n| All | 17 | 50 |";

fn across(from: u32, to: u32, ys: &[u32]) -> String {
    ys.iter().map(|y| format!("{from} {0} m {to} {0} l S\n", 792 - y)).collect()
}

fn down(from: u32, to: u32, xs: &[u32]) -> String {
    xs.iter().map(|x| format!("{x} {} m {x} {} l S\n", 792 - from, 792 - to)).collect()
}

#[test]
fn a_table_is_the_same_however_much_of_it_is_ruled() {
    let horizontal: [&[u32]; 5] =
        [&[], &[206], &[188, 206, 278], &[188, 206, 260, 278], &[188, 206, 224, 242, 260, 278]];
    let vertical: [&[u32]; 4] = [&[], &[70, 370], &[70, 170, 370], &[70, 170, 270, 370]];
    let stripes = "q 0.9 g 70 586 300 18 re 70 550 300 18 re f Q\n";
    for (ys, xs) in horizontal.iter().flat_map(|ys| vertical.map(|xs| (ys, xs))) {
        for shading in ["", stripes] {
            let page = [shading, &across(70, 370, ys), &down(188, 278, xs), &cells(&XS, 200, 18, &ROWS)].concat();
            assert_eq!(markdown(&page), TABLE, "{ys:?} {xs:?} {shading}");
        }
    }
}

#[test]
fn a_header_keeps_its_groups_and_its_wrapped_names() {
    let head = [text(215, 188, "Landed"), text(174, 204, "Atlantic"), cells(&XS, 215, 1, &ROWS[..1])].concat();
    let rules = across(70, 310, &[176, 220, 282]) + &across(170, 310, &[193]);
    let read = markdown(&(head + &rules + &cells(&XS, 234, 14, &ROWS[1..])));
    assert!(
        read.starts_with("| Port | Landed |  |\n| --- | --- | --- |\n|  | Atlantic Cod | Ling |\n| Bergen |"),
        "{read}"
    );
}

#[test]
fn a_name_may_wrap_around_its_figures_and_dots_may_lead_to_them() {
    let body = [
        cells(&XS, 200, 18, &[ROWS[0], &["Bergen . . . . . . . . .", "12", "30"]]),
        text(74, 234, "Bodo and its"),
        cells(&XS[1..], 240, 1, &[&["7", "11"]]),
        text(74, 246, "Islands"),
        cells(&XS, 262, 18, &ROWS[3..4]),
    ];
    assert!(
        markdown(&body.concat())
            .ends_with("| Bergen | 12 | 30 |\n| Bodo and its Islands | 7 | 11 |\n| Molde | 5 | 9 |")
    );
}

#[test]
fn lists_and_axes_are_no_tables() {
    let item = |marker| [marker, "The catch is weighed on the quay"];
    let list = cells(&[72, 130], 200, 20, &[&item("[1]"), &item("[2]"), &item("[3]")]);
    let ticks = cells(&[72, 300], 200, 20, &[&["30", "3%"], &["20", "2%"], &["10", "1%"], &["0", "0%"]]);
    let chart =
        ticks + &cells(&[110, 170, 230], 275, 1, &[&["Jan", "Apr", "Jul"]]) + &across(95, 290, &[197, 217, 237, 257]);
    for page in [list, chart] {
        assert!(!markdown(&page).contains('|'), "{}", markdown(&page));
    }
}

#[test]
fn running_heads_come_once_but_numbers_that_are_content_stay() {
    let page = |number: u32| {
        let head = styled("Sans", 8, 72, 40, "Annual report") + &text(400, 760, &format!("Page {number} of 3"));
        head + &text(72, 90, &format!("Invoice {}", 1000 + number)) + &text(72, 300, "The same words on every page.")
    };
    let read = markdown_of_pages(&[page(1), page(2), page(3)]).join("\n");
    let counts = ["Annual report", "Page ", "Invoice", "The same words"].map(|part| read.matches(part).count());
    assert_eq!(counts, [1, 1, 3, 3], "{read}");
}

#[test]
fn a_table_goes_on_over_a_page_break_unless_the_next_has_its_own_title_or_header() {
    let second = |content: String| markdown_of_pages(&[cells(&XS, 600, 18, &ROWS[..3]), content]).remove(1);
    let header = "| Port | Cod | Ling |\n| --- | --- | --- |";
    assert_eq!(second(cells(&XS, 80, 18, &ROWS[3..])), format!("{header}\n| Molde | 5 | 9 |\n| All | 17 | 50 |"));
    assert_eq!(
        second(cells(&XS, 80, 18, &ROWS[4..]) + &text(72, 140, "After.")),
        format!("{header}\n| All | 17 | 50 |\n\nAfter.")
    );
    assert!(!second(text(72, 60, "Table 2. Exports") + &cells(&XS, 80, 18, &ROWS[3..])).contains("Port"));
    assert!(!second(cells(&XS, 80, 18, &[&["Boat", "Crew", "Age"], ROWS[3], ROWS[4]])).contains("Port"));
}

#[test]
fn code_with_line_numbers_is_code_but_a_numbered_table_of_functions_is_a_table() {
    let boxed = across(70, 370, &[188, 278]) + &down(188, 278, &[70, 92, 370]);
    let numbered = |font, lines: [(u32, &str); 4]| -> String {
        let line = |(number, (x, code)): (u32, (u32, &str))| {
            styled(font, 8, 76, 188 + 14 * number, &number.to_string())
                + &styled("Mono", 10, x, 188 + 14 * number, code)
        };
        (1..).zip(lines).map(line).collect()
    };
    for (font, rules) in [("Mono", ""), ("Sans", ""), ("Mono", &boxed), ("Sans", &boxed)] {
        let code =
            numbered(font, [(100, "for item in list:"), (112, "total += item"), (100, ""), (100, "print(total)")]);
        assert_eq!(markdown(&(code + rules)), "```\nfor item in list:\n  total += item\n\nprint(total)\n```");
    }
    let calls = numbered("Sans", ["init()", "write()", "flush()", "exit()"].map(|name| (100, name)));
    assert!(markdown(&(calls + &boxed)).contains("| 2 | write() |"));
}
