//! `emulate`: another device, place or taste.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser::Emulation;

use crate::tools::browse::{ACTION, act, given};
use crate::{Call, Effect, Reply, Result, Shared, Tool};

/// Make the current tab pass for another device, size, language, time zone or colour scheme.
///
/// What is not given stays as it is. It holds for the tab's later pages, its frames and the tabs that it opens.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Emulate {
    /// iphone, iphone se, ipad, pixel, laptop or desktop.
    device: Option<String>,
    /// The window's width in CSS pixels.
    width: Option<u32>,
    /// Its height.
    height: Option<u32>,
    /// A language tag, such as de-DE.
    locale: Option<String>,
    /// A zone, such as Europe/Oslo.
    timezone: Option<String>,
    /// What `prefers-color-scheme` says.
    color_scheme: Option<Scheme>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Light,
    Dark,
}

impl Tool for Emulate {
    const NAME: &str = "emulate";
    const EFFECT: Effect = Effect::Changes;
    const SHARED: &[Shared] = ACTION;

    async fn run(self, call: &Call) -> Result<Reply> {
        let [device, locale, timezone] =
            [&self.device, &self.locale, &self.timezone].map(|name| given(name).map(String::from));
        let color_scheme = self.color_scheme.map(|scheme| if scheme == Scheme::Dark { "dark" } else { "light" }.into());
        let emulation = Emulation { device, width: self.width, height: self.height, locale, timezone, color_scheme };
        // It may come before the first page, so that the page loads as that device's.
        call.session().await?.context.tab().await?;
        act(call, &self, async |tab| tab.emulate(&emulation).await).await
    }
}
