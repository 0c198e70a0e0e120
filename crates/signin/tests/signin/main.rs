//! Pages as data in, verdicts out.

mod outcomes;
mod plans;

use serde_json::{Value, json};
use webrain_signin::{Goal, Judge, LoginPage, Progress, Verdict};

const HOME: &str = "https://shop.example";

fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn field(label: &str, more: Value) -> Value {
    with(
        json!({"label": label, "shown": true, "filled": more["value"].as_str().is_some_and(|it| !it.is_empty())}),
        more,
    )
}

fn button(caption: &str, more: Value) -> Value {
    with(json!({"caption": caption, "shown": true, "submits": true}), more)
}

/// A page of one frame. Its `parts` are fields and buttons, each numbered by its index, and in form 1 unless it says.
fn page_of(frame: Value) -> LoginPage {
    let mut frame = with(json!({"origin": HOME, "path": "/next", "document": 9, "parts": []}), frame);
    let (mut fields, mut buttons) = (Vec::new(), Vec::new());
    for (index, part) in frame["parts"].as_array().unwrap().iter().enumerate() {
        let form = part.get("form").cloned().unwrap_or(1.into());
        let place = json!({"order": index, "form": form, "path": [0, form.as_u64().unwrap_or(0)]});
        let part = with(part.clone(), json!({"element": [frame["document"], index], "place": place}));
        if part.get("caption").is_some() { buttons.push(part) } else { fields.push(part) }
    }
    frame["hasText"] = frame["text"].as_str().is_some_and(|text| !text.is_empty()).into();
    (frame["fields"], frame["buttons"]) = (fields.into(), buttons.into());
    LoginPage {
        url: format!("{}{}", frame["origin"].as_str().unwrap(), frame["path"].as_str().unwrap()).parse().unwrap(),
        status: Some(200),
        frames: vec![serde_json::from_value(frame).unwrap()],
        state: 0,
        waiting: false,
        asks_credentials: false,
        accepted_user: None,
    }
}

fn judge(username: &str, progress: &Progress, page: &LoginPage) -> Verdict {
    let (url, origins) = (format!("{HOME}/in").parse().unwrap(), [HOME.into(), "https://sso.example".into()]);
    let goal = Goal { url: &url, username, origins: &origins, has_seed: true };
    Judge { goal, progress, page, challenged: false }.judge().verdict
}
