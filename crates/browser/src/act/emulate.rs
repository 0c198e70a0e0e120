//! Making a tab pass for another device, place or taste.

use serde_json::{Value, json};

use crate::script;
use crate::{ActionResult, Error, Result, Tab, quote, text};

const SIDES: std::ops::RangeInclusive<u32> = 100..=8000;

struct Device {
    name: &'static str,
    size: (u32, u32),
    scale: f64,
    /// What its user agent says of the platform; empty for a desktop.
    platform: &'static str,
}

const DEVICES: [Device; 6] = [
    Device { name: "iphone", size: (393, 852), scale: 3.0, platform: "iPhone; CPU iPhone OS 18_0 like Mac OS X" },
    Device { name: "iphone se", size: (375, 667), scale: 2.0, platform: "iPhone; CPU iPhone OS 18_0 like Mac OS X" },
    Device { name: "ipad", size: (820, 1180), scale: 2.0, platform: "iPad; CPU OS 18_0 like Mac OS X" },
    Device { name: "pixel", size: (412, 915), scale: 2.625, platform: "Linux; Android 10; K" },
    Device { name: "laptop", size: (1280, 720), scale: 1.0, platform: "" },
    Device { name: "desktop", size: (1920, 1080), scale: 1.0, platform: "" },
];

/// What to change. What is not given stays as it is.
#[derive(Clone, Debug, Default)]
pub struct Emulation {
    /// `iphone`, `iphone se`, `ipad`, `pixel`, `laptop` or `desktop`.
    pub device: Option<String>,
    /// The window's width, in CSS pixels.
    pub width: Option<u32>,
    /// Its height.
    pub height: Option<u32>,
    /// A language tag, such as `de-DE`.
    pub locale: Option<String>,
    /// An IANA zone, such as `Europe/Oslo`.
    pub timezone: Option<String>,
    /// `light` or `dark`.
    pub color_scheme: Option<String>,
}

fn device_named(asked: &str) -> Result<&'static Device> {
    let name = asked.to_lowercase().replace(['-', '_'], " ");
    let name = match &*name {
        "mobile" | "phone" => "iphone",
        "tablet" => "ipad",
        name if name.starts_with("android") || name.starts_with("galaxy") => "pixel",
        name => name,
    };
    DEVICES.iter().rfind(|device| name.starts_with(device.name)).ok_or_else(|| {
        let known: Vec<_> = DEVICES.iter().map(|device| device.name).collect();
        Error::Invalid(format!(
            "the device {} is unknown; use {}, or give width and height",
            quote(asked),
            known.join(", ")
        ))
    })
}

impl Tab {
    /// Applies an emulation to this tab, its frames and the tabs that it opens.
    pub async fn emulate(&self, emulation: &Emulation) -> Result<ActionResult> {
        self.require(crate::Capability::Emulation)?;
        let commands = self.emulation_commands(emulation).await?;
        let mark = self.arm().await;
        for (method, params) in commands {
            self.command(method, params.clone()).await?;
            let mut state = self.page.state();
            state.emulation.retain(|(earlier, _)| *earlier != method);
            state.emulation.push((method, params.clone()));
            let frames = state.sessions().into_iter().filter(|session| session.id() != self.page.session.id());
            frames.for_each(|session| session.send(method, params.clone()));
        }
        let mut done = self.finish(mark, ActionResult::default(), None).await?;
        let viewport = self.metrics().await?.viewport;
        done.summary = format!("emulating; the page is laid out at {} by {} px", viewport.width, viewport.height);
        if emulation.device.is_some() || emulation.locale.is_some() || emulation.timezone.is_some() {
            done.notes.push("reload if the page reads its device, language or zone only once".into());
        }
        Ok(done)
    }

    async fn emulation_commands(&self, emulation: &Emulation) -> Result<Vec<(&'static str, Value)>> {
        let Emulation { device, width, height, locale, timezone, color_scheme } = emulation;
        let device = device.as_deref().map(device_named).transpose()?;
        if [width, height].into_iter().flatten().any(|side| !SIDES.contains(side)) {
            return Err(Error::Invalid(format!(
                "width and height are from {} to {}; give a size within that",
                SIDES.start(),
                SIDES.end()
            )));
        }
        let is_tag = |tag: &String| {
            tag.split(['-', '_'])
                .all(|part| (2..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric()))
        };
        if let Some(tag) = locale.as_ref().filter(|tag| !is_tag(tag)) {
            return Err(Error::Invalid(format!("{} is not a language tag; give one such as de-DE", quote(tag))));
        }
        if let Some(zone) = timezone
            && !self.ask(&*self.top_world().await?, script::is_time_zone(zone)).await?
        {
            return Err(Error::Invalid(format!(
                "the time zone {} is unknown; give a name such as Europe/Oslo",
                quote(zone)
            )));
        }
        let earlier = |method: &str| {
            let presets = self.context.state().presets.clone();
            let known = self.page.state().emulation.iter().chain(&presets).find(|(known, _)| *known == method).cloned();
            known.map(|(_, params)| params)
        };
        let mut commands: Vec<_> =
            timezone.iter().map(|zone| ("Emulation.setTimezoneOverride", json!({ "timezoneId": zone }))).collect();
        if device.is_some() || width.is_some() || height.is_some() {
            let now = self.metrics().await?.viewport;
            let plain = json!({ "width": now.width as u32, "height": now.height as u32, "deviceScaleFactor": 1, "mobile": false });
            let mut metrics = earlier("Emulation.setDeviceMetricsOverride").unwrap_or(plain);
            if let Some(Device { size, scale, platform, .. }) = device {
                metrics = json!({ "width": size.0, "height": size.1, "deviceScaleFactor": scale, "mobile": !platform.is_empty() });
                commands.push(("Emulation.setTouchEmulationEnabled", json!({ "enabled": !platform.is_empty() })));
            }
            [("width", width), ("height", height)]
                .into_iter()
                .filter_map(|(side, px)| Some((side, (*px)?)))
                .for_each(|(side, px)| metrics[side] = px.into());
            commands.push(("Emulation.setDeviceMetricsOverride", metrics));
        }
        if device.is_some() || locale.is_some() {
            let own = text(&self.context.root().call("Browser.getVersion", json!({})).await?["userAgent"])
                .replace("Headless", "");
            let mut identity = earlier("Emulation.setUserAgentOverride").unwrap_or_else(|| json!({ "userAgent": own }));
            if let Some(device) = device {
                identity = json!({ "userAgent": user_agent(device, &own), "acceptLanguage": identity["acceptLanguage"].as_str().unwrap_or_default() });
            }
            if let Some(tag) = locale.as_ref().map(|tag| tag.replace('_', "-")) {
                commands.push(("Emulation.setLocaleOverride", json!({ "locale": tag })));
                identity["acceptLanguage"] = tag.into();
            }
            commands.push(("Emulation.setUserAgentOverride", identity));
        }
        let scheme = |scheme| {
            ("Emulation.setEmulatedMedia", json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }))
        };
        commands.extend(color_scheme.as_ref().map(scheme));
        Ok(commands)
    }
}

fn user_agent(Device { platform, .. }: &Device, own: &str) -> String {
    let chrome = own.split(' ').find(|word| word.starts_with("Chrome/")).unwrap_or_default();
    match *platform {
        "" => own.into(),
        _ if platform.contains("Android") => {
            format!("Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) {chrome} Mobile Safari/537.36")
        }
        _ => format!(
            "Mozilla/5.0 ({platform}) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
        ),
    }
}
