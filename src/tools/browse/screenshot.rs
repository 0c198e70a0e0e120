//! `screenshot`: the page as a picture.

use std::io::Cursor;
use std::path::PathBuf;

use image::ImageFormat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser::{Capture, Size, Tab};

use crate::arguments::{given, optional_target};
use crate::output::Output;
use crate::registry::{Outcome, Recorded};
use crate::text::shorten;
use crate::{Call, Effects, Error, Frontend, Image, Reply, Result, Shared, Tool};

/// A taller picture would be too small to read once it is scaled to fit, so the reply shows its top.
const MAX_SHOWN_HEIGHT: f64 = 3000.0;

/// A picture of the page, for looks and canvases.
///
/// The reply's image is at most 1,568 px a side and 700 KB. An original that is larger goes to a file.
#[derive(Deserialize, JsonSchema)]
pub struct Screenshot {
    /// A page to open first.
    url: Option<String>,
    /// Only this element.
    target: Option<String>,
    /// The whole page, not only the window.
    #[serde(default)]
    full_page: bool,
    /// Draw the refs.
    #[serde(default)]
    annotate: bool,
}

impl Tool for Screenshot {
    type Output = Recorded;

    const NAME: &str = "screenshot";
    const EFFECTS: Effects = Effects::CHANGES.adding_files();
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::OwnOutput];
    const POSITIONAL: &[&str] = &["url"];
    const RARE: &[&str] = &["url", "overwrite"];

    async fn run(self, call: &Call) -> Result<Recorded> {
        let output = call.output()?;
        if let Some(output) = &output {
            output.check()?;
            format_of(output)?;
        }
        let capture =
            Capture { target: optional_target(&self.target)?, full_page: self.full_page, annotate: self.annotate };
        let Some(url) = given(&self.url) else {
            return Ok(Recorded(Outcome::Looked(take(call, &call.tab()?, &capture, output).await?)));
        };
        let visit = call.caller().visit(url)?;
        call.session().await?.context.tab().await?.navigate(&visit).await?;
        Ok(Recorded(Outcome::Visited(url.into(), take(call, &call.tab()?, &capture, output).await?)))
    }
}

/// What `--json` gives.
#[derive(Serialize)]
struct Taken {
    url: String,
    width: f64,
    height: f64,
    output: Option<PathBuf>,
}

/// Takes the picture. It is saved if that was asked for, or if the reply cannot carry it as it is.
async fn take(call: &Call, tab: &Tab, capture: &Capture, output: Option<Output>) -> Result<Reply> {
    let shot = tab.screenshot(capture).await?;
    let Size { width, height } = shot.size;
    let shown_height = height.min(MAX_SHOWN_HEIGHT.max(width));
    let mut image = tokio::task::block_in_place(|| fit(&shot.png, shown_height / height))?;
    if let Some(output) = output {
        output.write(&encode(shot.png, format_of(&output)?)?)?;
        image.file = Some(output.path);
    } else if image.bytes != shot.png || call.frontend() != Frontend::Mcp {
        image.file = Some(Output::write_new(call.files().output_folder(), "screenshot.png", &shot.png)?);
    }

    let mut message = format!("{width:.0} by {height:.0} px of {}", shorten(&tab.url(), 200));
    if let Some(Size { width, height }) = shot.cut_from {
        message += &format!("; the whole is {width:.0} by {height:.0} px, and the rest is too much to capture");
    }
    if shown_height < height && call.frontend() == Frontend::Mcp {
        message += &format!("; the image shows the top {shown_height:.0} px: scroll, or name a target, for the rest");
    }
    if let Some(file) = &image.file {
        message += &format!("; saved {}", file.display());
    }
    let taken = Taken { url: tab.url(), width, height, output: image.file.clone() };
    Reply::message(message).with_image(image).with_typed(taken)
}

fn format_of(output: &Output) -> Result<ImageFormat> {
    let format = ImageFormat::from_path(&output.path)
        .ok()
        .filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
    format.ok_or_else(|| {
        Error::usage(format!("{} is not named as a picture", output.path.display())).next("end it in .png or .jpg")
    })
}

/// The top `share` of a picture, at a size that clients accept.
fn fit(png: &[u8], share: f64) -> Result<Image> {
    if share >= 1.0 {
        return Image::fitted(png.into(), None);
    }
    let whole = image::load_from_memory(png)?;
    let mut top = Cursor::new(Vec::new());
    whole
        .crop_imm(0, 0, whole.width(), (f64::from(whole.height()) * share) as u32)
        .write_to(&mut top, ImageFormat::Png)?;
    Image::fitted(top.into_inner(), None)
}

fn encode(png: Vec<u8>, format: ImageFormat) -> Result<Vec<u8>> {
    if format == ImageFormat::Png {
        return Ok(png);
    }
    let mut bytes = Cursor::new(Vec::new());
    image::load_from_memory(&png)?.into_rgb8().write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}
