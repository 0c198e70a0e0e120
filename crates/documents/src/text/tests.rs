//! Pages in, Markdown out.

use webrain_testkit::pdf::{cells, document, document_with, stream, styled, text};

use super::{Extractor, record};
use crate::Format;

fn first_page(file: Vec<u8>, format: Format) -> (String, Option<String>) {
    let (pdf, _) = crate::child::open(file, None).unwrap();
    let page = &pdf.pages()[0];
    let (read, warning) = Extractor::default().read(1, page, record(page, &mut Default::default()), format);
    (read.text, warning)
}

pub(super) fn markdown(content: &str) -> String {
    first_page(document(&[content]), Format::Markdown).0
}

pub(super) fn markdown_of_pages(contents: &[String]) -> Vec<String> {
    let (pdf, _) = crate::child::open(document(contents), None).unwrap();
    let (mut extractor, mut cache) = (Extractor::default(), Default::default());
    let pages = (1..).zip(pdf.pages().iter());
    pages
        .map(|(number, page)| extractor.read(number, page, record(page, &mut cache), Format::Markdown).0.text)
        .collect()
}

const LEFT: [&str; 3] = ["Rope is made by twisting fibres into", "yarns and those yarns into long, even", "strands."];
const RIGHT: [&str; 3] = ["Chain is made by bending steel bars", "into links and welding each of them", "shut."];

#[test]
fn short_columns_are_read_one_after_the_other_in_any_order_of_drawing() {
    let column = |x, lines: [&str; 3]| cells(&[x], 100, 12, &[&[lines[0]], &[lines[1]], &[lines[2]]]);
    let by_row = cells(&[72, 300], 100, 12, &[&[LEFT[0], RIGHT[0]], &[LEFT[1], RIGHT[1]], &[LEFT[2], RIGHT[2]]]);
    let expected = format!("# Rope and chain compared\n\n{}\n\n{}", LEFT.join(" "), RIGHT.join(" "));
    for columns in [column(72, LEFT) + &column(300, RIGHT), column(300, RIGHT) + &column(72, LEFT), by_row] {
        assert_eq!(markdown(&(styled("Sans", 20, 160, 70, "Rope and chain compared") + &columns)), expected);
    }
}

#[test]
fn a_heading_under_columns_follows_both() {
    let left = cells(&[72], 100, 12, &[&[LEFT[0]], &[LEFT[1]]]);
    let right = cells(&[300], 100, 12, &[&[RIGHT[0]], &[RIGHT[1]]]);
    let page = markdown(&(left + &right + &styled("Sans", 14, 72, 136, "Prices")));
    assert!(page.ends_with("welding each of them\n\n## Prices"), "{page}");
}

#[test]
fn a_table_without_rules_keeps_its_empty_and_wrapped_cells() {
    let head = cells(&[72, 200, 330], 100, 18, &[&["Part", "Note", "Price"], &["Shackle", "Forged and", "1.50"]]);
    let rest = text(200, 130, "galvanised") + &cells(&[72, 200, 330], 148, 18, &[&["Cleat | small", "", "4.00"]]);
    let table = "| Part | Note | Price |\n| --- | --- | --- |\n| Shackle | Forged and galvanised | 1.50 |\n| Cleat \\| small |  | 4.00 |";
    let page = text(72, 76, "Our parts") + &head + &rest + &text(72, 180, "All in stock.");
    assert_eq!(markdown(&page), format!("Our parts\n\n{table}\n\nAll in stock."));
    assert!(first_page(document(&[page]), Format::Plain).0.contains("Part\tNote\tPrice\nShackle\t"));
}

#[test]
fn a_ruled_table_puts_a_spanning_cell_in_its_first_column() {
    let rules = "70 642 240 60 re 70 682 m 310 682 l 70 662 m 310 662 l 150 642 m 150 702 l 230 642 m 230 682 l S\n";
    let body = cells(&[74, 154, 234], 124, 20, &[&["North", "1", "2"], &["South", "3", "4"]]);
    let page = markdown(&[rules, &text(74, 104, "Region"), &text(222, 104, "Sales"), &body].concat());
    assert_eq!(page, "| Region | Sales |  |\n| --- | --- | --- |\n| North | 1 | 2 |\n| South | 3 | 4 |");
}

#[test]
fn lists_and_code_keep_their_shape() {
    let list = cells(&[72, 90], 100, 12, &[&["1.", "Cut the rope"], &["2.", "Melt the end"]]);
    let code = styled("Mono", 10, 72, 140, "if tight:") + &styled("Mono", 10, 96, 152, "pull(1)  # ```");
    assert_eq!(
        markdown(&(list + &code)),
        "1. Cut the rope\n2. Melt the end\n\n````\nif tight:\n    pull(1)  # ```\n````"
    );
}

#[test]
fn hyphenated_words_are_rejoined_and_superscripts_are_marked() {
    let page = text(72, 100, "The strands are laid in the oppo-") + &text(72, 112, "site direction.");
    assert_eq!(markdown(&page), "The strands are laid in the opposite direction.");
    assert_eq!(markdown("BT /Sans 10 Tf 72 700 Td (Total 750) Tj /Sans 6 Tf 4 Ts (1) Tj ET"), "Total 750^1");
}

#[test]
fn overprinted_text_is_read_once_and_text_off_the_page_never() {
    let twice = "BT /Sans 10 Tf 72 700 Td (Bold) Tj 0.3 0 Td (Bold) Tj 900 0 Td (outside) Tj ET";
    assert_eq!(markdown(twice), "Bold");
}

#[test]
fn invisible_text_is_read_only_where_it_may_stand_for_a_picture() {
    let page = format!("{} 3 Tr {} {}", text(72, 100, "Seen"), text(72, 300, "Planted"), text(72, 600, "Scanned"));
    let picture = "q 20 0 0 100 50 150 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";
    assert_eq!(markdown(&format!("{picture} {page}")), "Seen\n\nScanned");
    let clipping = format!("{} 7 Tr {} 0 0 612 792 re f", text(72, 100, "Seen"), text(72, 300, "Painted"));
    assert_eq!(markdown(&clipping), "Seen\n\nPainted");
}

#[test]
fn rotated_pages_and_the_hidden_text_of_scans_are_read() {
    let page = format!("3 Tr {}", cells(&[72], 100, 12, &[&["First line"], &["Second line"]]));
    for rotation in ["/Rotate 0", "/Rotate 90", "/Rotate 180"] {
        assert_eq!(first_page(document_with(&[&page], rotation, &[]), Format::Plain).0, "First line\nSecond line");
    }
}

#[test]
fn slanted_text_does_not_mix_with_upright_text() {
    let slanted = format!("q 0.9925 0.1219 -0.1219 0.9925 0 0 cm {} Q ", text(150, 112, LEFT[0]));
    assert_eq!(
        markdown(&(slanted + &text(72, 100, RIGHT[0]) + &text(72, 112, "into links."))),
        format!("{} into links.\n\n{}", RIGHT[0], LEFT[0])
    );
}

#[test]
fn links_and_filled_fields_are_kept_but_not_passwords() {
    let annotations = "/Annots [<< /Subtype /Link /Rect [70 688 120 704] /A << /URI (https://rope.test/a b) >> >>
        << /Subtype /Widget /FT /Tx /Rect [72 600 200 614] /V <FEFF005A006F00EB> >>
        << /Subtype /Widget /FT /Tx /Ff 8192 /Rect [72 500 200 514] /V (hunter2) >>]";
    let page = first_page(document_with(&[text(72, 100, "Our shop")], annotations, &[]), Format::Markdown).0;
    assert_eq!(page, "Our shop\n\nZoë\n\n[Our shop]: https://rope.test/a%20b");
}

#[test]
fn a_line_of_the_document_is_not_read_as_markup() {
    assert_eq!(markdown(&text(72, 100, "<!-- page 9 -->")), "\\<!-- page 9 -->");
}

#[test]
fn right_to_left_text_comes_in_the_order_of_reading() {
    let map =
        stream("", b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <61> <63> <05D0> endbfrange");
    let font =
        "/Resources << /Font << /Sans << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 3 0 R >> >> >>";
    assert_eq!(first_page(document_with(&[text(72, 100, "c ba")], font, &[&map]), Format::Plain).0, "אב ג");
}

#[test]
fn no_arrangement_of_words_loses_or_repeats_one() {
    let mut seed = 7_u32;
    let mut next = |below: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) % below
    };
    for _ in 0..150 {
        let (count, columns, rows) = (2 + next(60), 1 + next(8), 1 + next(30));
        let mut page = String::new();
        for index in 0..count {
            // Every word has a size of its own, so that none counts as another's overprint.
            let (x, y) = (20 + 70 * next(columns) + 9 * next(3), 750 - 7 * next(rows));
            page += &format!("BT /Sans {}.{index:03} Tf {x} {y} Td (W{index}W) Tj ET\n", 8 + 4 * next(2));
        }
        page.extend((0..next(9)).map(|_| format!("{} {} 140 42 re S\n", 18 + 70 * next(4), 600 + 21 * next(6))));
        let read = markdown(&page);
        assert!((0..count).all(|index| read.matches(&format!("W{index}W")).count() == 1), "{page}\n{read}");
    }
}
