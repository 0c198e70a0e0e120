//! `emulate`: another device, place, taste or network.

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_browser::Emulation;

use crate::arguments::given;
use crate::registry::{Action, Outcome};
use crate::{Call, Effects, Reply, Result, Shared, Tool};

/// Make the current tab pass for another device, size, language, time zone, colour scheme or network.
///
/// What is not given stays as it is. It holds for the tab's later pages, its frames and the tabs that it opens.
#[derive(Deserialize, JsonSchema)]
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
    /// offline, slow-3g, slow-4g, fast-4g, or online to end that.
    network: Option<String>,
    /// Short for network: offline, or if false, online.
    offline: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Light,
    Dark,
}

impl Tool for Emulate {
    type Output = Action;

    const NAME: &str = "emulate";
    const EFFECTS: Effects = Effects::CHANGES;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<Action> {
        let switched = self.offline.map(|offline| if offline { "offline" } else { "online" });
        let emulation = Emulation {
            network: given(&self.network).or(switched).map(String::from),
            device: given(&self.device).map(String::from),
            width: self.width,
            height: self.height,
            locale: given(&self.locale).map(String::from),
            timezone: given(&self.timezone).map(String::from),
            color_scheme: self.color_scheme.map(|scheme| if scheme == Scheme::Dark { "dark" } else { "light" }.into()),
        };
        // It may come before the first page, so that the page loads as that device's.
        let result = call.session().await?.context.tab().await?.emulate(&emulation).await?;
        // A page that failed to load, as it does offline, has no changes to report.
        if result.view.is_none() {
            let reply = Reply::message(&result.summary);
            return Ok(Action(Outcome::Replied(result, reply)));
        }
        Ok(Action(Outcome::Acted(result)))
    }
}
