//! Cuts text and JSON into pages that join to the whole. Budgets and offsets count characters, never bytes.

use serde_json::{Value, json};

use crate::text::{head, json_size};
use crate::{Error, Result};

/// The room kept for the `more` member.
const MORE_CHARS: usize = 160;

/// One page of a text.
pub struct Page<'a> {
    /// The page.
    pub text: &'a str,
    /// The offset of the next page, if there is one.
    pub next: Option<usize>,
    /// The characters in the whole text.
    pub total: usize,
}

/// The page of `text` at `offset`. It ends at a line's end if one is near.
pub fn text(text: &str, offset: usize, budget: usize) -> Result<Page<'_>> {
    let total = text.chars().count();
    check(offset, total, "characters")?;
    let rest = &text[head(text, offset).len()..];
    let mut page = head(rest, budget);
    if page.len() == rest.len() {
        return Ok(Page { text: page, next: None, total });
    }
    if let Some(end) = page.rfind('\n').filter(|end| *end > page.len() / 4 * 3) {
        page = &page[..=end];
    }
    Ok(Page { text: page, next: Some(offset + page.chars().count()), total })
}

fn check(offset: usize, total: usize, units: &str) -> Result<()> {
    if offset > 0 && offset >= total {
        return Err(Error::usage(format!("offset {offset} is past the end: there are {total} {units}"))
            .next("use a smaller offset"));
    }
    Ok(())
}

/// The page of `data` at `offset`: the same shape with a part of its main list or text, and `more` if some is left.
pub fn data(mut data: Value, rows: Option<&str>, offset: usize, budget: usize) -> Result<Value> {
    if offset == 0 && (budget == usize::MAX || json_size(&data) <= budget) {
        return Ok(data);
    }
    let pointer = main_part(&data, rows);
    let main = data.pointer_mut(&pointer).map(Value::take).unwrap_or_default();
    let mut shortened = fit(&mut data, (budget / 2).max(MORE_CHARS));
    let room = budget.saturating_sub(json_size(&data) + MORE_CHARS);
    let (mut part, next, total, units) = cut(main, offset, room);
    check(offset, total, units)?;
    // One item alone can be over the budget. Text is not: it is cut to fit.
    shortened |= !part.is_string() && fit(&mut part, room.max(MORE_CHARS));
    match data.pointer_mut(&pointer) {
        Some(place) => *place = part,
        None => data = part,
    }

    let mut more = json!({});
    if next < total {
        more = json!({"offset": next, "left": format!("{} {units}: repeat with this offset, or use output", total - next)});
    }
    if shortened {
        more["shortened"] = "values marked … are whole in an output file".into();
    }
    if next < total || shortened {
        if !data.is_object() || data.get("more").is_some() {
            data = json!({"data": data});
        }
        data["more"] = more;
    }
    Ok(data)
}

/// The JSON pointer of the part to page. It does not depend on the budget, so offsets hold when that changes.
fn main_part(data: &Value, rows: Option<&str>) -> String {
    let step = |key: &str| format!("/{}", key.replace('~', "~0").replace('/', "~1"));
    if let Some(member) = rows.filter(|member| data.get(member).is_some()) {
        return step(member);
    }
    match data {
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| (json_size(value), key, value))
            .max_by_key(|(size, ..)| *size)
            .filter(|(largest, ..)| largest * 3 >= json_size(data))
            .map_or_else(String::new, |(_, key, value)| step(key) + &main_part(value, None)),
        Value::Array(items) if items.len() == 1 => format!("/0{}", main_part(&items[0], None)),
        _ => String::new(),
    }
}

/// Takes at least one unit from `offset` on, and as many as fit. Gives the next offset, the total and the unit.
fn cut(main: Value, offset: usize, room: usize) -> (Value, usize, usize, &'static str) {
    let fitting = |sizes: &mut dyn Iterator<Item = usize>| {
        let mut used = 0;
        let fits = |size: &usize| {
            used += size;
            used <= room
        };
        sizes.skip(offset).take_while(fits).count().max(1)
    };
    let (part, taken, total, units) = match main {
        Value::String(text) => {
            let escaped = |c| match c {
                '"' | '\\' | '\n' | '\t' | '\r' => 2,
                '\0'..' ' => 6,
                _ => 1,
            };
            let taken = fitting(&mut text.chars().map(escaped));
            (
                text.chars().skip(offset).take(taken).collect::<String>().into(),
                taken,
                text.chars().count(),
                "characters",
            )
        }
        // Tables are paged by their rows. One that is finished stays as `[]`, so that each keeps its place.
        Value::Array(tables)
            if tables.iter().all(|table| table.get(0).is_some_and(Value::is_object) || *table == json!([])) =>
        {
            let rows = || {
                tables
                    .iter()
                    .enumerate()
                    .flat_map(|(at, table)| table.as_array().into_iter().flatten().map(move |row| (at, row)))
            };
            let taken = fitting(&mut rows().map(|(_, row)| json_size(row) + 4));
            let mut part: Vec<Vec<Value>> = Vec::new();
            for (at, row) in rows().skip(offset).take(taken) {
                part.resize(at + 1, Vec::new());
                part[at].push(row.clone());
            }
            (part.into(), taken, rows().count(), "rows")
        }
        Value::Array(items) => {
            let (taken, total) = (fitting(&mut items.iter().map(|item| json_size(item) + 1)), items.len());
            (items.into_iter().skip(offset).take(taken).collect(), taken, total, "items")
        }
        Value::Object(members) => {
            let taken = fitting(&mut members.iter().map(|(key, value)| key.len() + json_size(value) + 4));
            let total = members.len();
            (members.into_iter().skip(offset).take(taken).collect(), taken, total, "members")
        }
        other => (other, 1, 1, "values"),
    };
    (part, offset.saturating_add(taken), total, units)
}

/// Shortens the longest strings and lists in `value` until it fits, and says whether it had to.
pub(crate) fn fit(value: &mut Value, room: usize) -> bool {
    if json_size(value) <= room {
        return false;
    }
    let mut limit = room;
    loop {
        let clipped = clip(value, limit);
        if json_size(&clipped) <= room || limit <= 16 {
            let changed = clipped != *value;
            *value = clipped;
            return changed;
        }
        limit = limit * 2 / 3;
    }
}

fn clip(value: &Value, limit: usize) -> Value {
    let max_items = (limit / 8).max(8);
    let rest = |total: usize| (total > max_items).then(|| format!("… {} more", total - max_items));
    match value {
        Value::String(text) if head(text, limit).len() < text.len() => format!("{}…", head(text, limit)).into(),
        Value::Array(items) => items
            .iter()
            .take(max_items)
            .map(|item| clip(item, limit))
            .chain(rest(items.len()).map(Value::from))
            .collect(),
        Value::Object(members) => {
            let kept =
                members.iter().take(max_items).map(|(key, value)| (head(key, limit).to_owned(), clip(value, limit)));
            kept.chain(rest(members.len()).map(|more| (more, Value::Null))).collect()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages(whole: &Value, budget: usize) -> Vec<Value> {
        let mut pages: Vec<Value> = Vec::new();
        let mut offset = Some(0);
        while let Some(at) = offset {
            let page = data(whole.clone(), None, at as usize, budget).unwrap();
            assert!(json_size(&page) <= budget, "{page}");
            offset = page["more"]["offset"].as_u64();
            pages.push(page);
        }
        pages
    }

    #[test]
    fn pages_of_text_join_to_the_whole_at_every_limit() {
        let whole = "日本語のテキスト\n🇳🇴 flags and 👩‍👩‍👧 families\né".repeat(5);
        for budget in 1..=64 {
            let (mut joined, mut offset) = (String::new(), Some(0));
            while let Some(at) = offset {
                let page = text(&whole, at, budget).unwrap();
                assert!(page.text.chars().count() <= budget);
                joined += page.text;
                offset = page.next;
            }
            assert_eq!(joined, whole);
        }
        assert!(text(&whole, 9999, 10).is_err());
    }

    #[test]
    fn pages_of_data_keep_their_shape_and_join_to_the_whole() {
        let rows: Vec<_> = (0..200).map(|n| json!({"n": n, "name": "日本語"})).collect();
        let list = pages(&json!({"count": 200, "data": rows}), 600);
        assert!(list.iter().all(|page| page["count"] == 200));
        assert_eq!(list.iter().flat_map(|page| page["data"].as_array().unwrap().clone()).collect::<Vec<_>>(), rows);

        let tables = pages(&json!({"tables": [rows[..50], rows[50..]]}), 600);
        let second = tables.iter().flat_map(|page| page["tables"][1].as_array().cloned().unwrap_or_default());
        assert_eq!(second.collect::<Vec<_>>(), rows[50..]);

        let body = "a \"quoted\"\nline 🎈".repeat(200);
        let parts = pages(&json!({"status": 200, "body": body}), 500);
        assert_eq!(parts.iter().map(|page| page["body"].as_str().unwrap()).collect::<String>(), body);
    }

    #[test]
    fn an_item_over_the_budget_is_shortened_and_that_is_said() {
        let found = pages(&json!([{"text": "x".repeat(9000)}, {"text": "short"}]), 1000);
        assert!(found[0]["data"][0]["text"].as_str().unwrap().ends_with('…'));
        assert!(found[0]["more"]["shortened"].is_string());
        assert_eq!(found[1], json!([{"text": "short"}]));
    }
}
