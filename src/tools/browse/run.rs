//! `run`: several steps in one call, and the files that hold them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arguments::{Arguments, Script, read_text, read_text_file};
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

/// Run any tools in order, in one call; stops at the first failure.
///
/// Every step is checked before the first one runs. `--until TEXT` repeats a step until the page shows the text, at
/// most `--max N` times (20 by default); `--max N` alone repeats it N times. The steps go on after one that
/// has `--may-fail`.
///
/// The command takes a file with one step a line, or `-` for stdin. Blank lines and lines that start with `#` are
/// skipped. After a first line `# webrain steps 2`, `${name}` is a variable, and `$${` stands for `${`.
#[derive(Deserialize, JsonSchema)]
pub struct Run {
    /// Shell syntax: type 'textbox "Search"' rope --submit; click More --until TEXT --max 9.
    steps: Vec<String>,
    /// The value of a variable, as name=value.
    #[serde(default)]
    var: Vec<String>,
    /// A CSV file whose header names variables. The steps run once for each row.
    each: Option<PathBuf>,
}

impl Run {
    fn script(&self) -> Script<'_> {
        let each = self.each.as_deref().filter(|path| !path.as_os_str().is_empty());
        Script { steps: &self.steps, var: &self.var, each }
    }
}

impl Tool for Run {
    type Output = Reply;

    const NAME: &str = "run";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::Output];
    const RARE: &[&str] = &["var", "each", "output", "overwrite"];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.dispatcher().run_steps(call, self.script()).await
    }

    fn steps(&self) -> Option<Script<'_>> {
        Some(self.script())
    }

    fn from_command_line(arguments: &mut Arguments) -> Result<()> {
        let Some(Value::String(path)) = arguments.get("steps") else {
            return Err(Error::usage("run takes one file of steps").next("give its path, or - for stdin"));
        };
        let text = if path == "-" { read_text(std::io::stdin(), "stdin") } else { read_text_file(path.as_ref()) }?;
        arguments["steps"] = json!([text]);
        Ok(())
    }
}
