//! A tab's console messages, in a buffer of a fixed size.

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use webrain_cdp::{Event, Session};
use webrain_policy::Zone;

use super::console_text::{self, Argument};
use crate::{clip, text};

const MAX_MESSAGES: usize = 500;
const MAX_TEXT_CHARS: usize = 2000;
/// Parsing a message takes several times its size, and only its start would be kept.
const MAX_PARSED_BYTES: usize = 8 << 20;
/// Reading objects in depth takes the page's time, so in a flood of messages the later ones go without.
const MAX_PENDING_READS: usize = 100;
/// What a page logged this long before the next one came may tell why it was left.
const LEAVING_TAKES: Duration = Duration::from_secs(3);

static LIST_MEMBERS: LazyLock<String> = LazyLock::new(|| {
    format!("function () {{\n{}\nreturn listMembers.call(this) }}", include_str!("../../page/members.js"))
});

/// A console message or an uncaught exception.
#[derive(Clone, Debug)]
pub struct Message {
    /// `log`, `info`, `warning`, `error` and so on.
    pub level: String,
    /// What it says.
    pub text: String,
    /// The place in a script that it came from.
    pub source: Option<Location>,
    /// Whether an earlier page logged it, as that was left.
    pub from_previous_page: bool,
    /// Where the document that logged it came from, for judging the addresses that it names.
    pub zone: Zone,
    /// Its number in this tab.
    pub number: usize,
    pub(crate) logged: Instant,
}

/// A place in a script as the browser ran it.
#[derive(Clone, Debug)]
pub struct Location {
    /// The script's address, or the name that it gave itself.
    pub url: String,
    /// Counted from 0.
    pub line: u32,
    /// Counted from 0.
    pub column: u32,
}

#[derive(Default)]
pub(crate) struct Console {
    pub messages: VecDeque<Message>,
    /// How many messages no longer fit.
    pub dropped: usize,
    /// The errors that no report has mentioned: how many, and the first.
    pub unreported_errors: Option<(usize, Message)>,
    /// How many messages the tab has had.
    pub count: usize,
    /// How many messages are having their objects read in depth.
    pub pending_reads: usize,
    /// How many messages it had had at the caller's last input or navigation.
    count_at_gesture: usize,
}

/// A message whose objects have more in them than its event showed.
pub(crate) struct ShallowMessage {
    number: usize,
    arguments: Vec<Argument>,
}

impl ShallowMessage {
    /// Asks for its objects' members at once, since the page may soon change or drop them.
    pub fn read_in_depth(mut self, session: &Session) -> impl Future<Output = Self> + use<> {
        let mut replies = Vec::new();
        for (index, argument) in self.arguments.iter().enumerate().filter(|(_, it)| it.has_hidden_members()) {
            let params = json!({
                "objectId": argument.object["objectId"], "functionDeclaration": *LIST_MEMBERS,
                "returnByValue": true, "silent": true,
            });
            replies.push((index, session.call("Runtime.callFunctionOn", params)));
        }
        async move {
            for (index, reply) in replies {
                let members = reply.await.unwrap_or_default()["result"]["value"].take();
                self.arguments[index].members = serde_json::from_value(members).unwrap_or_default();
            }
            self
        }
    }
}

impl Message {
    fn is_error(&self) -> bool {
        self.level == "error" || self.level == "assert"
    }
}

impl Console {
    /// Records one event. A message that it returns is to be read in depth and given to [`Console::complete`].
    pub fn record(&mut self, event: &Event<'_>, zone: Zone) -> Option<ShallowMessage> {
        let mut params = match event.params.len() {
            0..MAX_PARSED_BYTES => event.value(),
            size => json!({ "type": "warning", "args": [{ "value": format!("(a message of {} MB)", size >> 20) }] }),
        };
        let (level, objects, source) = match params["args"].take() {
            Value::Array(objects) => (text(&params["type"]), objects, location(&params["stackTrace"]["callFrames"][0])),
            _ => {
                let thrown = &params["exceptionDetails"];
                let objects = vec![json!({ "value": thrown["text"] }), thrown["exception"].clone()];
                // A syntax error has no stack.
                ("error".into(), objects, location(&thrown["stackTrace"]["callFrames"][0]).or(location(thrown)))
            }
        };
        let arguments: Vec<_> = objects.into_iter().map(|object| Argument { object, members: Vec::new() }).collect();
        self.count += 1;
        let (number, text) = (self.count, clip(&console_text::message(&arguments), MAX_TEXT_CHARS));
        self.push(Message { level, text, source, from_previous_page: false, zone, number, logged: Instant::now() });

        if self.pending_reads == MAX_PENDING_READS || !arguments.iter().any(Argument::has_hidden_members) {
            return None;
        }
        self.pending_reads += 1;
        Some(ShallowMessage { number, arguments })
    }

    fn push(&mut self, message: Message) {
        if message.is_error() {
            let (count, _) = self.unreported_errors.get_or_insert_with(|| (0, message.clone()));
            *count += 1;
        }
        self.messages.push_back(message);
        if self.messages.len() > MAX_MESSAGES {
            self.messages.pop_front();
            self.dropped += 1;
        }
    }

    /// Rewrites a message whose objects have been read.
    pub fn complete(&mut self, ShallowMessage { number, arguments }: ShallowMessage) {
        self.pending_reads -= 1;
        if let Some(message) = self.messages.iter_mut().rfind(|message| message.number == number) {
            message.text = clip(&console_text::message(&arguments), MAX_TEXT_CHARS);
        }
    }

    pub fn note_gesture(&mut self) {
        self.count_at_gesture = self.count;
    }

    /// Keeps only what the last page logged as it was left. `started` is when the navigation began.
    pub fn begin_page(&mut self, started: Instant) {
        self.messages.retain_mut(|message| {
            message.from_previous_page = true;
            message.number > self.count_at_gesture && message.logged + LEAVING_TAKES > started
        });
        self.dropped = 0;
        if let Some((unreported, _)) = self.unreported_errors {
            let latest: Vec<_> = self.messages.iter().rev().filter(|it| it.is_error()).take(unreported).collect();
            self.unreported_errors = latest.last().map(|first| (latest.len(), Message::clone(first)));
        }
    }

    pub fn clear(&mut self) {
        self.messages.clear();
        self.dropped = 0;
        self.unreported_errors = None;
    }
}

/// The place that a call frame or an exception names, if its script has an address.
fn location(place: &Value) -> Option<Location> {
    let url = clip(place["url"].as_str().filter(|url| !url.is_empty())?, MAX_TEXT_CHARS);
    let [line, column] = ["lineNumber", "columnNumber"].map(|name| place[name].as_u64().unwrap_or_default() as u32);
    Some(Location { url, line, column })
}
