//! `pdf`: prints the current page.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser::Print;
use webrain_policy::names;

use crate::output::Output;
use crate::saved_files::folder;
use crate::{Call, Context, Effects, Reply, Result, Shared, Tool};

/// Print the current page to a PDF file.
///
/// Without `output`, the file is named after the page's title, in the output folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pdf {
    /// Otherwise the size that the page asks for, or letter.
    paper: Option<Paper>,
    /// Turn the paper on its side.
    #[serde(default)]
    landscape: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Paper {
    A3,
    A4,
    A5,
    Letter,
    Legal,
}

#[derive(Serialize)]
struct Printed {
    url: String,
    path: PathBuf,
    bytes: u64,
}

impl Tool for Pdf {
    type Output = Reply;

    const NAME: &str = "pdf";
    const EFFECTS: Effects = Effects::CHANGES;
    const SHARED: &[Shared] = &[Shared::Session, Shared::OwnOutput];

    async fn run(self, call: &Call) -> Result<Reply> {
        let paper = self.paper.map(|paper| match paper {
            Paper::A3 => (11.69, 16.54),
            Paper::A4 => (8.27, 11.69),
            Paper::A5 => (5.83, 8.27),
            Paper::Letter => (8.5, 11.0),
            Paper::Legal => (8.5, 14.0),
        });
        let named = call.output()?;
        let staging = match &named {
            Some(output) => output.clone(),
            None => Output { path: folder(call, None)?.join("page.pdf"), overwrite: true },
        };
        let mut file = staging.stage()?;
        let tab = call.tab()?;
        let bytes = tab.print(Print { paper, landscape: self.landscape }, file.as_file_mut()).await?;
        let path = match named {
            Some(output) => output.commit(file).map(|()| output.path)?,
            None => {
                let title = webrain_redact::global().text(&tab.title().await?).replace(['/', '\\'], " ");
                let (folder, file) = (folder(call, None)?, file.into_temp_path());
                names::keep_as(&file, &folder, &format!("{title}.pdf"))
                    .during(format!("cannot write in {}", folder.display()))?
            }
        };
        Reply::data(Printed { url: tab.url(), path, bytes })
    }
}
