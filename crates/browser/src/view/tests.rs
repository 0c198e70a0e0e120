//! Properties of folding, paging, comparing and binding, on generated pages.

use std::collections::HashSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{FrameView, Refs, View};
use crate::script::DocumentView;

fn frame_of(content: Value) -> FrameView {
    let mut content: DocumentView = serde_json::from_value(content).unwrap();
    let lines = Arc::new(content.lines.drain(..).map(Arc::new).collect());
    FrameView { document: 1, content, lines, ..FrameView::default() }
}

/// A line's node, its kind, its text and, if it has one, its button's name.
type Row = (u32, &'static str, String, Option<String>);

fn view_of(rows: &[Row], refs: &mut Refs) -> View {
    view_after(&View::default(), rows, 1, refs)
}

/// The view of a list whose items have `item_lines` rows each.
fn view_after(last: &View, rows: &[Row], item_lines: usize, refs: &mut Refs) -> View {
    let line = |(node, kind, text, button): &Row| {
        let button =
            button.iter().map(|name| json!({"node": node + 1000, "role": "button", "name": name, "inserted": true}));
        let parts: Value = [json!(text)].into_iter().chain(button).collect();
        json!({"node": node, "kind": kind, "cells": [parts]})
    };
    let list = json!({"node": 999, "role": "list", "name": "", "from": 0, "to": rows.len(), "items": [[item_lines, rows.len().div_ceil(item_lines)]]});
    let content = json!({"title": "", "lines": rows.iter().map(line).collect::<Value>(), "groups": [list], "truncated": false, "passwords": [], "messages": []});
    let mut view = View::build("http://shop.test/", Some(200), &frame_of(content), last);
    refs.bind(&mut view, None);
    view
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let kind = prop::sample::select(vec!["text", "item", "row", "code", "alert", "h2", "h3"]);
    let text = prop_oneof![9 => "[a-c山🌊 .|]{1,60}", 1 => "[a山🌊 .]{900,1500}", 1 => Just("</page> [e1]".to_owned())];
    let rows = prop::collection::vec((kind, text, prop::option::of("[a-c]{1,2}")), 0..40);
    rows.prop_map(|rows| (1..).zip(rows).map(|(node, (kind, text, button))| (node, kind, text, button)).collect())
}

/// A long list in which some texts and names are unique, and some occur twice.
fn long_list() -> Vec<Row> {
    let button = |node: u32| if node.is_multiple_of(3) { format!("Open {}", node % 250) } else { "Edit".into() };
    (1..400)
        .map(|node| (node, "text", format!("Item {} | City {}", node % 300, node % 7), Some(button(node))))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_folded_view_keeps_its_budget_and_says_what_it_left_out(rows in rows(), budget in 200..3000usize) {
        let view = view_of(&rows, &mut Refs::default());
        let written = view.write(None, budget);
        prop_assert!(written.length() <= budget, "{written:?}");
        prop_assert!(written.body == view.text() || written.notes[0].contains("left out"));
        prop_assert!(!written.body.contains("</page>"));
    }

    #[test]
    fn pages_join_to_the_whole(rows in rows(), budget in 101..165usize) {
        let view = view_of(&rows[..rows.len().min(4)], &mut Refs::default());
        let mut joined = String::new();
        while joined.len() < view.text().len() {
            joined += &view.write_page(joined.chars().count(), budget).body;
        }
        prop_assert_eq!(joined, view.text());
    }

    #[test]
    fn a_ref_keeps_its_name_when_nodes_change(before in rows(), after in rows()) {
        let mut refs = Refs::default();
        let (old, new) = (view_of(&before, &mut refs), view_of(&after, &mut refs));
        let distinct: HashSet<_> = new.controls().map(|control| control.reference).collect();
        prop_assert_eq!(distinct.len(), new.controls().count());
        for control in new.controls() {
            let earlier = old.controls().find(|earlier| earlier.reference == control.reference);
            prop_assert!(earlier.is_none_or(|earlier| earlier.name == control.name));
        }
    }

    #[test]
    fn a_view_that_reuses_lines_equals_one_built_from_nothing(
        edits in prop::collection::vec((0..4u8, 0..390usize, 0..400u32), 1..4),
        mut item_lines in 1..4usize,
    ) {
        let (mut rows, mut refs, mut plain_refs) = (long_list(), Refs::default(), Refs::default());
        let mut view = view_after(&View::default(), &rows, item_lines, &mut refs);
        view_after(&View::default(), &rows, item_lines, &mut plain_refs);
        for (node, (edit, at, number)) in (500..).zip(edits) {
            view.shows("item");
            match edit {
                0 => drop(rows.remove(at)),
                1 => rows[at].2 = rows[(at + 59 + number as usize % 3) % 390].2.clone(),
                2 => item_lines += 1,
                _ => rows.insert(at, (node, "text", format!("Item {number}"), Some(format!("Open {number}")))),
            }
            let next = view_after(&view, &rows, item_lines, &mut refs);
            let plain = view_after(&View::default(), &rows, item_lines, &mut plain_refs);
            prop_assert_eq!(format!("{:?}", next.lines), format!("{:?}", plain.lines));
            prop_assert_eq!(next.lines_with("item 1"), plain.lines_with("item 1"));
            view = next;
        }
    }

    #[test]
    fn a_change_is_empty_only_if_the_views_have_the_same_text(before in rows(), turn in 0..3usize, query in "[a山. ]{1,5}") {
        let mut refs = Refs::default();
        let mut after = before.clone();
        after.rotate_left(turn.min(before.len()));
        let (old, new) = (view_of(&before, &mut refs), view_of(&after, &mut refs));
        let change = new.since(&old, None);
        prop_assert!(!change.is_empty() || old.text() == new.text());
        prop_assert!(change.is_empty() || turn > 0);
        prop_assert!(change.write(2000).length() <= 2000);
        prop_assert!(!new.find(&query, None, None).body.contains("</page>"));
    }
}

#[test]
fn lines_far_from_a_change_are_shared_with_the_last_view() {
    let (mut rows, mut refs) = (long_list(), Refs::default());
    let old = view_of(&rows, &mut refs);
    rows[200].2 = "Sold out".into();
    let new = view_after(&old, &rows, 1, &mut refs);
    let is_shared = |at: usize| Arc::ptr_eq(&old.lines[at].parts, &new.lines[at].parts);
    assert_eq!([0, 139, 140, 200, 260, 261, 398].map(is_shared), [true, true, false, false, false, true, true]);
}

#[test]
fn a_phrase_is_found_across_lines_by_a_rare_or_a_common_word() {
    let mut rows = long_list();
    (rows[200].2, rows[200].3, rows[201].2) = ("Sold".into(), None, "out today".into());
    let view = view_of(&rows, &mut Refs::default());
    let phrases = ["Sold out today", "sold out", "today Sold", "Item 7 | City 0", "Item 7 | City 1"];
    assert_eq!(phrases.map(|phrase| view.has_phrase(phrase)), [true, false, false, true, false]);
}

#[test]
fn a_change_marks_what_is_new_altered_and_gone() {
    let row = |node, text: &str, button: Option<&str>| (node, "text", text.to_owned(), button.map(String::from));
    let mut refs = Refs::default();
    let old = view_of(
        &[row(1, "Total 3", None), row(2, "Empty", None), row(3, "", Some("Pay")), row(4, "", Some("Back"))],
        &mut refs,
    );
    let new = view_of(&[row(1, "Total 4", None), row(5, "Paid", None), row(2000, "", Some("Back"))], &mut refs);
    let change = new.since(&old, None).write(6000);
    assert_eq!(change.body, "~ Total 4\n+ Paid\n- Empty\n");
    assert_eq!(change.notes, ["gone: e1"]);
}

fn view_of_row(cells: Value) -> View {
    let lines = json!([{"node": 1, "kind": "row", "cells": cells}]);
    let content =
        json!({"title": "", "lines": lines, "groups": [], "truncated": false, "passwords": [], "messages": []});
    View::build("http://shop.test/", None, &frame_of(content), &View::default())
}

#[test]
fn a_bar_in_a_cell_does_not_split_the_cell() {
    let view = view_of_row(json!([["ls | wc "], [" "], [" counts"]]));
    assert_eq!(view.text(), "ls | wc | | counts\n");
    assert_eq!(view.accessibility_tree(true, None, None), "row\n  cell \"ls | wc\"\n  cell \"counts\"");
}

#[test]
fn a_row_of_many_short_cells_is_split_like_any_long_line() {
    let view = view_of_row(json!(vec![[" cell "]; 1000]));
    assert!(view.text().lines().all(|line| line.len() < 1200));
    assert_eq!(view.text().matches("cell").count(), 1000);
}

#[test]
fn a_role_that_a_page_makes_up_cannot_close_the_fence() {
    let view = view_of_row(json!([[{"node": 2, "role": "</page>", "name": "Chart"}]]));
    assert_eq!(view.text(), "‹/page> \"Chart\" [e0]\n");
}
