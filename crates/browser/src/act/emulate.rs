//! Emulating a device, window size, locale, time zone, colour scheme or network.

use serde_json::{Value, json};

use crate::page::workers::SET_NETWORK;
use crate::script;
use crate::{ActionResult, Capability, Error, Result, Size, Tab, quote, text};

const SIDES: std::ops::RangeInclusive<u32> = 100..=8000;
const SET_METRICS: &str = "Emulation.setDeviceMetricsOverride";
const SET_USER_AGENT: &str = "Emulation.setUserAgentOverride";

struct Device {
    name: &'static str,
    size: (u32, u32),
    scale: f64,
    /// What its user agent says of the platform; empty for a desktop.
    platform: &'static str,
}

impl Device {
    fn is_mobile(&self) -> bool {
        !self.platform.is_empty()
    }
}

const DEVICES: [Device; 6] = [
    Device { name: "iphone", size: (393, 852), scale: 3.0, platform: "iPhone; CPU iPhone OS 18_0 like Mac OS X" },
    Device { name: "iphone se", size: (375, 667), scale: 2.0, platform: "iPhone; CPU iPhone OS 18_0 like Mac OS X" },
    Device { name: "ipad", size: (820, 1180), scale: 2.0, platform: "iPad; CPU OS 18_0 like Mac OS X" },
    Device { name: "pixel", size: (412, 915), scale: 2.625, platform: "Linux; Android 10; K" },
    Device { name: "laptop", size: (1280, 720), scale: 1.0, platform: "" },
    Device { name: "desktop", size: (1920, 1080), scale: 1.0, platform: "" },
];

/// The presets of Chrome's developer tools: a name, the latency in ms, and the bytes a second down and up.
const SLOW_NETWORKS: [(&str, u32, i32, i32); 3] =
    [("slow-3g", 2000, 50_000, 50_000), ("slow-4g", 563, 180_000, 84_375), ("fast-4g", 165, 1_012_500, 168_750)];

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
    /// `offline`, `slow-3g`, `slow-4g`, `fast-4g` or `online`.
    pub network: Option<String>,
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

/// The parameters of `Network.emulateNetworkConditions`.
fn network_params(asked: &str) -> Result<Value> {
    const UNTHROTTLED: i32 = -1;
    let name = asked.to_lowercase().replace([' ', '_'], "-");
    let name = match &*name {
        "3g" => "slow-3g",
        "slow" | "fast-3g" => "slow-4g",
        "4g" => "fast-4g",
        name => name,
    };
    let (latency, down, up) = match SLOW_NETWORKS.iter().find(|(known, ..)| *known == name) {
        Some(&(_, latency, down, up)) => (latency, down, up),
        None if name == "offline" || name == "online" => (0, UNTHROTTLED, UNTHROTTLED),
        None => {
            let known = SLOW_NETWORKS.map(|(name, ..)| name).join(", ");
            return Err(Error::Invalid(format!(
                "the network {} is unknown; use offline, {known} or online",
                quote(asked)
            )));
        }
    };
    Ok(json!({ "offline": name == "offline", "latency": latency, "downloadThroughput": down, "uploadThroughput": up }))
}

impl Tab {
    /// Applies an emulation to this tab, its frames and the tabs that it opens.
    pub async fn emulate(&self, emulation: &Emulation) -> Result<ActionResult> {
        self.require(Capability::Emulation)?;
        let commands = self.emulation_commands(emulation).await?;
        let mark = self.begin_action().await;
        for (method, params) in commands {
            self.command(method, params.clone()).await?;
            let mut state = self.page.state();
            state.emulation.retain(|(earlier, _)| *earlier != method);
            state.emulation.push((method, params.clone()));
            for session in state.sessions() {
                if session.id() != self.page.session.id() {
                    session.send(method, params.clone());
                }
            }
        }
        let mut summary = String::from("emulating");
        if let Some(network) = &emulation.network {
            self.page.update_workers();
            self.command("Target.setAutoAttach", self.page.auto_attach_params()).await?;
            summary += &format!("; the network is {network}");
        }
        // A page that failed to load, as it does offline, has nothing to settle or measure.
        if self.page.state().top().error.is_some() {
            return Ok(ActionResult::new(summary));
        }
        let mut result = self.finish(mark, ActionResult::default(), None).await?;
        let Size { width, height } = self.window().await?;
        result.summary = format!("{summary}; the window is {width} by {height} px");
        if emulation.device.is_some() || emulation.locale.is_some() || emulation.timezone.is_some() {
            result.notes.push("reload if the page reads its device, language or zone only once".into());
        }
        Ok(result)
    }

    /// The size of its window. A phone zooms out to fit a wide page, which then sees a viewport wider than the phone.
    pub async fn window(&self) -> Result<Size> {
        match self.current_params(SET_METRICS).and_then(|params| serde_json::from_value(params).ok()) {
            Some(emulated) => Ok(emulated),
            None => Ok(self.metrics().await?.viewport),
        }
    }

    /// Validates an emulation, and returns the CDP commands that apply it.
    async fn emulation_commands(&self, emulation: &Emulation) -> Result<Vec<(&'static str, Value)>> {
        let Emulation { device, width, height, locale, timezone, color_scheme, network } = emulation;
        let device = device.as_deref().map(device_named).transpose()?;
        if [width, height].into_iter().flatten().any(|side| !SIDES.contains(side)) {
            return Err(Error::Invalid(format!(
                "width and height are from {} to {}; give a size within that",
                SIDES.start(),
                SIDES.end()
            )));
        }
        if let Some(tag) = locale
            && !is_language_tag(tag)
        {
            return Err(Error::Invalid(format!("{} is not a language tag; give one such as de-DE", quote(tag))));
        }
        if let Some(zone) = timezone
            && !self.call_script(&*self.top_world().await?, script::is_time_zone(zone)).await?
        {
            return Err(Error::Invalid(format!(
                "the time zone {} is unknown; give a name such as Europe/Oslo",
                quote(zone)
            )));
        }

        let mut commands = Vec::new();
        if let Some(zone) = timezone {
            commands.push(("Emulation.setTimezoneOverride", json!({ "timezoneId": zone })));
        }
        if let Some(device) = device {
            commands.push(("Emulation.setTouchEmulationEnabled", json!({ "enabled": device.is_mobile() })));
        }
        if device.is_some() || width.is_some() || height.is_some() {
            commands.push((SET_METRICS, self.metrics_params(device, *width, *height).await?));
        }
        let locale = locale.as_ref().map(|tag| tag.replace('_', "-"));
        if let Some(tag) = &locale {
            commands.push(("Emulation.setLocaleOverride", json!({ "locale": tag })));
        }
        if device.is_some() || locale.is_some() {
            commands.push((SET_USER_AGENT, self.user_agent_params(device, locale).await?));
        }
        if let Some(scheme) = color_scheme {
            let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
            commands.push(("Emulation.setEmulatedMedia", json!({ "features": features })));
        }
        if let Some(network) = network {
            self.require(Capability::NetworkControl)?;
            commands.push((SET_NETWORK, network_params(network)?));
        }
        Ok(commands)
    }

    /// The parameters that the tab was last sent with this command.
    fn current_params(&self, method: &str) -> Option<Value> {
        let presets = self.context.state().presets.clone();
        let state = self.page.state();
        let (_, params) = state.emulation.iter().chain(&presets).find(|(sent, _)| *sent == method)?;
        Some(params.clone())
    }

    async fn metrics_params(&self, device: Option<&Device>, width: Option<u32>, height: Option<u32>) -> Result<Value> {
        let params_for = |(width, height): (u32, u32), scale: f64, mobile: bool| {
            // As `Emulation.setDeviceMetricsOverride` takes them.
            json!({ "width": width, "height": height, "deviceScaleFactor": scale, "mobile": mobile })
        };
        let mut params = match (device, self.current_params(SET_METRICS)) {
            (Some(device), _) => params_for(device.size, device.scale, device.is_mobile()),
            (None, Some(current)) => current,
            (None, None) => {
                let viewport = self.metrics().await?.viewport;
                params_for((viewport.width as u32, viewport.height as u32), 1.0, false)
            }
        };
        if let Some(width) = width {
            params["width"] = width.into();
        }
        if let Some(height) = height {
            params["height"] = height.into();
        }
        Ok(params)
    }

    async fn user_agent_params(&self, device: Option<&Device>, locale: Option<String>) -> Result<Value> {
        let version = self.context.root().call("Browser.getVersion", json!({})).await?;
        let own = text(&version["userAgent"]).replace("Headless", "");
        let mut params = self.current_params(SET_USER_AGENT).unwrap_or_else(|| json!({ "userAgent": own }));
        if let Some(device) = device {
            params =
                json!({ "userAgent": user_agent(device, &own), "acceptLanguage": text(&params["acceptLanguage"]) });
        }
        if let Some(tag) = locale {
            params["acceptLanguage"] = tag.into();
        }
        Ok(params)
    }
}

fn is_language_tag(tag: &str) -> bool {
    tag.split(['-', '_']).all(|part| (2..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric()))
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
