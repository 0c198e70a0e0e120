//! Reads what a client sends, on either transport, repairing the faults that have only one meaning.

use rmcp::ErrorData;
use serde_json::Value;

/// The largest message.
pub const MAX_BYTES: usize = 16 << 20;
const MAX_IN_BATCH: usize = 100;

pub fn too_large() -> ErrorData {
    ErrorData::invalid_request("a message may have at most 16 MB; put large content in a file, and give its path", None)
}

/// The message in `bytes`, or those of a batch, which revision 2025-03-26 obliges a server to take.
pub fn messages(bytes: &mut [u8]) -> Result<Vec<Value>, ErrorData> {
    // JavaScript writes half of a UTF-16 pair as an escape that our parser rejects.
    webrain_cdp::replace_lone_surrogates(bytes);
    let json = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map_err(|error| {
        ErrorData::parse_error(format!("a message is UTF-8 JSON, nested less than 128 deep: {error}"), None)
    })?;
    let mut messages = match json {
        Value::Array(batch) if (1..=MAX_IN_BATCH).contains(&batch.len()) => batch,
        Value::Array(_) => {
            return Err(ErrorData::invalid_request(format!("a batch has from 1 to {MAX_IN_BATCH} messages"), None));
        }
        message => vec![message],
    };
    let calls = messages.iter_mut().filter(|message| is_call(message));
    calls.filter_map(|call| call.pointer_mut("/params/arguments")).for_each(repair_arguments);
    Ok(messages)
}

/// Whether the message calls a tool.
pub fn is_call(message: &Value) -> bool {
    message["method"] == "tools/call"
}

/// Clients write no arguments as `null`, and some pass a model's JSON on as a string.
fn repair_arguments(arguments: &mut Value) {
    if let Ok(members) = serde_json::from_str(if arguments.is_null() { "{}" } else { arguments.as_str().unwrap_or("") })
    {
        *arguments = Value::Object(members);
    }
}
