//! `type`, `select`, `press`, `dialog` and `upload`: giving a page what it asks for.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_browser::ActionResult;
use webrain_policy::FilePolicy;

use crate::{Call, Effects, Error, Result, Shared, Tool};

const MAX_FOLDER_ENTRIES: usize = 10_000;

/// Set any field or editor to a text, and read it back.
///
/// It works on inputs, masks, one-box-a-digit codes, rich text, code editors and terminals. Any date field takes
/// YYYY-MM-DD. A field that does not keep the text when it is left is an error.
#[derive(Deserialize, JsonSchema)]
pub struct Type {
    /// The field or its label.
    target: String,
    /// Empty to clear.
    text: String,
    /// Then press Enter.
    #[serde(default)]
    submit: bool,
    /// Add to what it holds.
    #[serde(default)]
    append: bool,
}

impl Tool for Type {
    type Output = ActionResult;

    const NAME: &str = "type";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        Ok(call.tab()?.type_text(&self.target.parse()?, &self.text, self.append, self.submit).await?)
    }
}

/// Choose in any drop-down or autocomplete, or set a slider. A miss lists the options.
#[derive(Deserialize, JsonSchema)]
pub struct Select {
    /// The field or its label.
    target: String,
    /// An option, a number, or words in an editor.
    ///
    /// An option goes by its text or its value. For a list that takes several, put commas between them: they
    /// are added to what a scripted list holds. In a tree or a cascade, a path is written `Norway / Bergen`.
    value: String,
}

impl Tool for Select {
    type Output = ActionResult;

    const NAME: &str = "select";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        Ok(call.tab()?.select(&self.target.parse()?, &self.value).await?)
    }
}

/// Press a key, or type text, where the focus is.
#[derive(Deserialize, JsonSchema)]
pub struct Press {
    /// Enter, Escape, ArrowDown, Control+A...
    key: Option<String>,
    /// Typed before the key.
    ///
    /// It replaces what is selected, and is not read back. A line break is Enter.
    text: Option<String>,
    /// How many times.
    repeat: Option<u32>,
}

impl Tool for Press {
    type Output = ActionResult;

    const NAME: &str = "press";
    const POSITIONAL: &[&str] = &["key"];
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        let text = self.text.unwrap_or_default();
        Ok(call.tab()?.press(&text, self.key.as_deref(), self.repeat.unwrap_or(1)).await?)
    }
}

/// Answer an alert, confirm or prompt.
#[derive(Deserialize, JsonSchema)]
pub struct Dialog {
    /// OK or Cancel.
    action: Answer,
    /// What to type into a prompt.
    prompt_text: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Accept,
    Dismiss,
}

impl Tool for Dialog {
    type Output = ActionResult;

    const NAME: &str = "dialog";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        Ok(call.tab()?.answer_dialog(self.action == Answer::Accept, self.prompt_text.as_deref()).await?)
    }
}

/// Give files to a file input, or to the button that opens a chooser.
#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    /// As for click.
    ///
    /// A hidden input can be named by a selector.
    target: String,
    /// The files, or a folder.
    paths: Vec<PathBuf>,
}

impl Tool for Upload {
    type Output = ActionResult;

    const NAME: &str = "upload";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        let files = call.files();
        let paths = self.paths.iter().map(|path| files.read(path)).collect::<Result<Vec<_>, _>>()?;
        for folder in paths.iter().filter(|path| path.is_dir()) {
            check_contents(&files, folder)?;
        }
        Ok(call.tab()?.upload(&self.target.parse()?, &paths).await?)
    }
}

/// The page gets all that is in a folder, so each entry must be one that could be given by itself.
fn check_contents(files: &FilePolicy, top: &Path) -> Result<()> {
    let mut folders = vec![top.to_owned()];
    let mut count = 0;
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().map_err(|error| Error::from(error).during(folder.display()))? {
            count += 1;
            if count > MAX_FOLDER_ENTRIES {
                let cause = format!("{} holds more than {MAX_FOLDER_ENTRIES} files and folders", top.display());
                return Err(Error::new(cause).next("give a part of it"));
            }
            let path = files.read(entry?.path())?;
            if path.is_dir() {
                folders.push(path);
            }
        }
    }
    Ok(())
}
