//! What `history` wrote of a job, to be replayed on a fresh instance of its application.

use serde_json::json;
use webrain_testkit::Home;

use crate::Result;
use crate::blocking::{Server, block_on};

/// A shorter value may stand in the steps by chance.
const MIN_VARIABLE_BYTES: usize = 5;

#[derive(Clone)]
pub struct Recording {
    steps: String,
    /// Where the application was.
    origin: String,
    password: &'static str,
    /// Whether the origin and the typed texts are replaced by variables, which a CSV file fills.
    has_variables: bool,
    typed: Vec<String>,
}

/// The origin of the first address in a text.
pub fn origin_in(text: &str) -> Result<String> {
    let address =
        text.split([' ', '\n', '\'']).find(|word| word.starts_with("http://")).ok_or("there is no address")?;
    Ok(url::Url::parse(address)?.origin().ascii_serialization())
}

impl Recording {
    /// The history of a client's session, as it is and with variables put in.
    pub fn both_ways(client: &Server, password: &'static str) -> Result<[Self; 2]> {
        client.call("history", json!({"output": "recorded.steps", "overwrite": true}))?;
        let steps = client.0.home.read("recorded.steps");
        if std::env::var_os("TRACE").is_some() {
            println!("{steps}");
        }
        let typings = steps.lines().filter(|step| step.starts_with("type ")).map(|step| client.0.parse_step(step).1);
        let mut typed: Vec<_> = typings.filter_map(|arguments| arguments["text"].as_str().map(String::from)).collect();
        typed.retain(|text| text.len() >= MIN_VARIABLE_BYTES && !text.contains("${"));
        let plain = Self { origin: origin_in(&steps)?, steps, password, has_variables: false, typed };
        Ok([plain.clone(), Self { has_variables: true, ..plain }])
    }

    /// Runs it on the application at `origin`, in the session of the commands of `home`.
    pub fn replay(&self, home: &Home, origin: &str) -> Result {
        let mut command = home.command("run replay.steps");
        command.arg(format!("--var=password={}", self.password));
        if self.has_variables {
            let mut steps = self.steps.replace(&self.origin, "${site}");
            let (mut header, mut row) = ("Site".to_owned(), origin.to_owned());
            for (number, text) in self.typed.iter().enumerate() {
                steps = steps.replace(text, &format!("${{text{number}}}"));
                header += &format!(";Text {number}");
                row += &format!(";\"{}\"", text.replace('"', "\"\""));
            }
            home.write("replay.steps", steps);
            home.write("values.csv", format!("\u{feff}{header}\r\n{row}\r\n"));
            command.arg("--each=values.csv");
        } else {
            home.write("replay.steps", self.steps.replace(&self.origin, origin));
        }
        let ended = block_on(async { command.output().await })?;
        if !ended.status.success() {
            return Err(format!("the replay failed: {}", String::from_utf8_lossy(&ended.stderr)).into());
        }
        Ok(())
    }

    /// What to print when a replay has left the right data in the application.
    pub fn success(&self) -> String {
        let count = |start: &str| self.steps.lines().filter(|line| line.starts_with(start)).count();
        let how =
            if self.has_variables { format!("with {} variables", self.typed.len() + 1) } else { "as recorded".into() };
        format!("  replayed {how}: {} steps, of which {} assertions", count("") - count("#"), count("expect "))
    }
}
