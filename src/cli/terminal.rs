//! The user's terminal: results on stdout, and remarks and progress on stderr.

use std::borrow::Cow;
use std::io::{self, ErrorKind, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressStyle};
use tokio::sync::watch;

use crate::Answer;
use crate::jobs::Progress;

/// Spells out the characters that would command a terminal. JSON stays valid, and keeps its meaning.
fn escape_terminal(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(is_command) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_command(c) {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe.into()
}

/// Prints a result on stdout, ending its last line. A reader that has left, as `head` does, is no error.
pub fn say(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match write!(stdout, "{}{end}", escape_terminal(text)).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Prints one of many lines on stdout. Unlike [`say`], it tells when the reader has left, so that the work can stop.
pub fn print_line(line: &str) -> io::Result<()> {
    if io::stdout().is_terminal() && io::stderr().is_terminal() {
        // The progress bar is on this line. It is drawn again below.
        write!(io::stderr(), "\r\x1b[K")?;
    }
    writeln!(io::stdout(), "{}", escape_terminal(line))
}

/// Prints a remark on stderr.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{}", escape_terminal(text));
}

/// Prints an answer, and gives the exit code.
pub fn print(answer: &Answer) -> u8 {
    let mut code = answer.code;
    if let Err(error) = say(&answer.text) {
        remark(&format!("error: cannot print the result: {error}"));
        code = code.max(1);
    }
    for text in &answer.remarks {
        remark(text);
    }
    code
}

/// Runs `work`, showing its progress as a bar if stderr is a terminal.
pub async fn with_progress<T>(mut progress: watch::Receiver<Progress>, work: impl Future<Output = T>) -> T {
    let mut bar = None;
    let mut work = std::pin::pin!(work);
    let outcome = loop {
        tokio::select! {
            outcome = &mut work => break outcome,
            Ok(()) = progress.changed() => {
                match &*progress.borrow_and_update() {
                    waiting if waiting.waits_for_user() => remark(&waiting.message),
                    working => draw(bar.get_or_insert_with(ProgressBar::no_length), working),
                }
            }
        }
    };
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    outcome
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    if bar.length() != progress.total || bar.position() == 0 {
        let template = match progress.total {
            Some(_) => "{bar:24} {human_pos}/{human_len} {wide_msg}",
            None => "{spinner} {human_pos} {wide_msg}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        match progress.total {
            Some(total) => bar.set_length(total),
            None => bar.unset_length(),
        }
    }
    bar.set_position(progress.done);
    bar.set_message(escape_terminal(&progress.message).into_owned());
}

#[test]
fn control_characters_are_spelled_out_and_json_keeps_its_meaning() {
    assert_eq!(escape_terminal("a\x1b[2J\r\n\tb\rc"), "a\\u001b[2J\n\tb\\u000dc");
    let value = serde_json::json!("\u{9b}2J\x7f");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&escape_terminal(&value.to_string())).unwrap(), value);
}
