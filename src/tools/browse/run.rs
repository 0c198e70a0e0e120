//! `run`: several steps in one call, and the files that hold them.

use std::io::Read;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::{Call, Context, Effects, Error, Reply, Result, Shared, Tool};

const MAX_FILE_BYTES: u64 = 4 << 20;

/// Run any tools in order, in one call; stops at the first failure.
///
/// Every step is checked before the first one runs. `--until TEXT` repeats a step until the page shows the text, at
/// most `--max N` times (20 by default); `--max N` alone repeats it N times.
///
/// The command takes a file with one step a line, or `-` for stdin. Blank lines and lines that start with `#` are
/// skipped. An optional first line, `# webrain steps 1`, gives the format version.
#[derive(Deserialize, JsonSchema)]
pub struct Run {
    /// Shell syntax: type 'textbox "Search"' rope --submit; click More --until TEXT --max 9.
    steps: Vec<String>,
}

impl Tool for Run {
    type Output = Reply;

    const NAME: &str = "run";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::Output];
    const RARE: &[&str] = &["output", "overwrite"];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.dispatcher().run_steps(call, &self.steps).await
    }

    fn steps(&self) -> Option<&[String]> {
        Some(&self.steps)
    }

    fn from_command_line(arguments: &mut Arguments) -> Result<()> {
        let Some(Value::String(path)) = arguments.get("steps") else {
            return Err(Error::usage("run takes one file of steps").next("give its path, or - for stdin"));
        };
        let source: Box<dyn Read> = match path.as_str() {
            "-" => Box::new(std::io::stdin()),
            path => Box::new(std::fs::File::open(path).during(format!("cannot read the steps in {path}"))?),
        };
        let mut bytes = Vec::new();
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).during(format!("cannot read the steps in {path}"))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::usage(format!("{path} is over 4 MB")).next("split it"));
        }
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        if damaged {
            return Err(Error::usage(format!("{path} is not UTF-8 or UTF-16 text")).next("save it as UTF-8"));
        }
        arguments["steps"] = json!([text.replace("\r\n", "\n").replace('\r', "\n")]);
        Ok(())
    }
}
