//! The page that is kept of a failed test. It has no script, and needs no other file.

use std::fmt::Write;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use webrain_browser::Capture;

use super::markup::escape;
use crate::dispatch::{Plan, Run};
use crate::output::Output;
use crate::text::{head, shorten};
use crate::{Call, Error, Result, named_secrets};

const MAX_NAME_CHARS: usize = 50;
const MAX_ANSWER_CHARS: usize = 6_000;
/// A shorter value of a cookie, a header or a parameter is a setting, and masking it would only damage the page.
const MIN_SECRET_BYTES: usize = 8;

/// Writes the page into the output folder, under a name that is not taken.
pub(super) async fn save(call: &Call, name: &str, cause: &Error, plan: &Plan, run: &Run) -> Result<PathBuf> {
    learn_secrets(call, plan).await;
    let mut page = format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         <title>{name} failed</title>\n<style>\n{}</style>\n<h1>{name} failed</h1>\n<pre class=\"failure\">{}</pre>\n",
        include_str!("report.css"),
        escape(&cause.to_string()),
        name = escape(name),
    );
    let sections = [
        ("Steps", Ok(steps(plan, run))),
        ("Screenshot", screenshot(call).await),
        ("Console", log(call, "console", "messages").await),
        ("Requests", log(call, "network", "requests").await),
    ];
    for (title, content) in sections {
        let content = content.unwrap_or_else(|error| format!("<p>Not available: {}</p>", escape(&error.in_one_line())));
        let _ = writeln!(page, "<h2>{title}</h2>\n{content}");
    }
    let stem = name.strip_suffix(".steps").unwrap_or(name).replace(|c: char| !c.is_alphanumeric(), "-");
    let end = &stem[head(&stem, stem.chars().count().saturating_sub(MAX_NAME_CHARS)).len()..];
    Output::write_new(call.files().output_folder(), &format!("{}-failed.html", end.trim_matches('-')), page.as_bytes())
}

/// The page may have shown or logged its cookies, and the secrets that it was given or has sent.
async fn learn_secrets(call: &Call, plan: &Plan) {
    let (Ok(tab), Ok(session)) = (call.tab(), call.session().await) else { return };
    let cookies = session.context.cookies().await.unwrap_or_default();
    let mut values: Vec<_> = cookies.into_iter().map(|cookie| cookie.value).collect();
    let mut texts: Vec<_> = tab.console().await.0.into_iter().map(|message| message.text).collect();
    texts.extend(plan.steps.iter().map(|step| step.text.clone()));
    for request in tab.requests().0 {
        values.extend(request.credentials);
        texts.push(request.url);
        texts.extend(request.request_body);
    }
    for (_, value) in texts.iter().flat_map(|text| named_secrets::find(text)) {
        values.push(value.into());
        values.extend(url::form_urlencoded::parse(value.as_bytes()).map(|(decoded, _)| decoded.into_owned()));
    }
    // The name of a variable is no secret.
    values.retain(|value| !value.starts_with("${"));
    values.iter().filter(|value| value.len() >= MIN_SECRET_BYTES).for_each(|value| webrain_redact::global().add(value));
}

/// Each step with its answers. Of the rows of `--each`, only the last that was begun.
fn steps(plan: &Plan, run: &Run) -> String {
    let last_begun = run.begun.saturating_sub(1);
    let row = plan.steps[last_begun].row;
    let mut list = String::from("<ol>\n");
    for (index, step) in plan.steps.iter().enumerate().filter(|(_, step)| step.row == row) {
        let class = match index {
            _ if index > last_begun => "skipped",
            _ if index == last_begun && run.failure.is_some() => "failed",
            _ => "passed",
        };
        let _ = write!(list, "<li class=\"{class}\"><code>{}</code>", escape(&step.text));
        for answer in run.transcript.answers_to(index) {
            let text = [answer.text.as_str(), &answer.remarks.join("\n")].join("\n");
            let masked = webrain_redact::global().text(text.trim());
            let _ = write!(list, "<pre>{}</pre>", escape(&shorten(&masked, MAX_ANSWER_CHARS)));
        }
        list += "</li>\n";
    }
    list + "</ol>"
}

async fn screenshot(call: &Call) -> Result<String> {
    let shot = call.tab()?.screenshot(&Capture { target: None, full_page: false, annotate: false }).await?;
    Ok(format!(
        "<img alt=\"The page when the test ended\" src=\"data:image/png;base64,{}\">",
        STANDARD.encode(shot.png)
    ))
}

/// The list `member` of what a tool answers, as a table.
async fn log(call: &Call, tool: &str, member: &str) -> Result<String> {
    let data = call.dispatcher().run_tool(call.child(), tool, Default::default()).await?.into_data();
    let Some(rows) = data[member].as_array().filter(|rows| !rows.is_empty()) else { return Ok("<p>None.</p>".into()) };
    let columns = crate::output::columns(rows.iter());
    let mut table: String = columns.iter().map(|name| format!("<th>{}</th>", escape(name))).collect();
    for row in rows {
        table += "</tr>\n<tr>";
        for name in &columns {
            let text = match &row[name] {
                Value::String(text) => named_secrets::masked_in_log(text),
                Value::Null => String::new(),
                other => other.to_string(),
            };
            let _ = write!(table, "<td>{}</td>", escape(&text));
        }
    }
    Ok(format!("<table>\n<tr>{table}</tr>\n</table>"))
}
