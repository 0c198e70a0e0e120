//! Reads values out of each layer's tool results.

use serde_json::Value;

use crate::{Client, Error};

pub fn weles_text<'r>(client: &Client, result: &'r Value) -> Result<&'r str, Error> {
    let text = match result["content"].as_array().map(Vec::as_slice) {
        Some([item]) if item["type"] == "text" => item["text"].as_str(),
        _ => None,
    };
    text.ok_or_else(|| Error::NotOneText(client.quote_json(result)))
}

pub fn weles_json(client: &Client, result: &Value) -> Result<Value, Error> {
    let text = weles_text(client, result)?;
    webrain_cdp::parse(text.to_owned())
        .map_err(|error| Error::NotJson { reason: error.to_string(), text: client.quote(text) })
}

pub fn weles_id(client: &Client, result: &Value, field: &'static str) -> Result<String, Error> {
    let reply = weles_json(client, result)?;
    let id = reply[field].as_str().filter(|id| !id.is_empty());
    id.map(str::to_owned).ok_or_else(|| Error::NoId { field, reply: client.quote_json(&reply) })
}

pub fn playwright_value(client: &Client, result: &Value) -> Result<Value, Error> {
    let items = result["content"].as_array().into_iter().flatten();
    let text = items.filter_map(|item| item["text"].as_str()).collect::<Vec<_>>().join("\n");
    let mut lines = text.lines().skip_while(|line| line.trim_end() != "### Result");
    if lines.next().is_none() {
        return Err(Error::NoResult(client.quote(&text)));
    }
    // No line of JSON starts with a heading's marks, so the page's own text cannot end the section.
    match lines.take_while(|line| !line.starts_with("### ")).collect::<Vec<_>>().join("\n").trim() {
        "undefined" => Ok(Value::Null),
        body => webrain_cdp::parse(body.to_owned())
            .map_err(|error| Error::ResultNotJson { reason: error.to_string(), body: client.quote(body) }),
    }
}
