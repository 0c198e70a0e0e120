//! `screenshot`: the page as a picture.

use std::io::Cursor;

use image::ImageFormat;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use webrain_browser::{Capture, Size};

use super::navigate::open;
use super::{given, optional};
use crate::output::Output;
use crate::{Call, Effect, Error, Image, Reply, Result, Shared, Tool, Way};

/// A taller picture would be too small to read once it is scaled to fit, so the reply shows its top.
const TALLEST_SHOWN: f64 = 3000.0;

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
    const NAME: &str = "screenshot";
    const EFFECT: Effect = Effect::Reads;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::OwnOutput];
    const POSITIONAL: &[&str] = &["url"];
    const RARE: &[&str] = &["url", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let output = call.output()?.map(|output| Ok::<_, Error>((format_of(&output)?, output))).transpose()?;
        if let Some(url) = given(&self.url) {
            open(call, url).await?;
        }
        let (tab, session) = (call.tab().await?, call.session().await?);
        let capture = Capture { target: optional(&self.target)?, full_page: self.full_page, annotate: self.annotate };
        let turn = session.context.turn().await;
        let shot = tab.screenshot(&capture).await?;
        drop(turn);
        let Size { width, height } = shot.size;
        let shown = height.min(TALLEST_SHOWN.max(width));
        let (mut image, png) =
            tokio::task::spawn_blocking(move || Ok::<_, Error>((fit(&shot.png, shown / height)?, shot.png))).await??;
        if let Some((format, output)) = output {
            output.write(&encode(png, format)?)?;
            image.file = Some(output.path);
        } else if image.bytes != png || call.way() != Way::Mcp {
            image.file = Some(Output::write_new(call.files().output_folder(), "screenshot.png", &png)?);
        }
        let mut said =
            vec![format!("{width:.0} by {height:.0} px of {}", crate::reply::paging::shorten(&tab.url(), 200))];
        said.extend(shot.cut_from.map(|Size { width, height }| {
            format!("the whole is {width:.0} by {height:.0} px, and the rest is too much to capture")
        }));
        said.extend(
            (shown < height && call.way() == Way::Mcp)
                .then(|| format!("the image shows the top {shown:.0} px: scroll, or name a target, for the rest")),
        );
        said.extend(image.file.iter().map(|file| format!("saved {}", file.display())));
        let typed = json!({"url": tab.url(), "width": width, "height": height, "output": image.file});
        Reply::view(said.join("; ")).with_image(image).with_typed(typed)
    }
}

fn format_of(output: &Output) -> Result<ImageFormat> {
    output.check()?;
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
