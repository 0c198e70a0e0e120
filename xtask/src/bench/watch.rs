//! How soon a key that is pressed on the watch page shows in its picture, and what a still page costs.

use std::time::Duration;

use webrain_testkit::chromium::Chromium;
use webrain_testkit::{Home, Site};

use crate::Result;
use crate::blocking::{Server, block_on};
use crate::measure::median;
use crate::shell::webrain;

const KEYS: usize = 41;
const MAX_DELAY_MS: f64 = 150.0;
const STILL_FOR: Duration = Duration::from_secs(5);

/// Each key turns the field from black to white or back.
const PAGE: &str = r#"<input style="position:fixed;inset:0;width:100%;height:100%;background:#000;color:gray"
    oninput="style.background = value.length % 2 ? '#fff' : '#000'">"#;

/// Runs in the watch page: times each key until a picture with the other colour has been decoded.
const PROBE: &str = "window.delays = []; window.pictures = 0;
    const pixel = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    let pressed;
    addEventListener('keydown', () => pressed = performance.now(), true);
    picture.addEventListener('load', () => {
      pictures++;
      pixel.drawImage(picture, 100, 100, 1, 1, 0, 0, 1, 1);
      const isWhite = pixel.getImageData(0, 0, 1, 1).data[0] > 128;
      if (isWhite === (delays.length % 2 === 0)) delays.push(performance.now() - pressed);
    })";

pub fn run(_: &[String]) -> Result {
    let home = Home::with_binary(webrain()?);
    let (server, site) = (Server::start(&home, ""), block_on(Site::page(PAGE)));
    let (delays, while_still) = block_on(async {
        server.0.ok(&format!("navigate {}", site.url("/"))).await;
        let answer = server.0.ok("watch").await;
        let (_browser, mut user) = Chromium::showing(&home, answer.lines().next().unwrap_or_default()).await;
        user.until("picture.naturalWidth > 0").await;
        user.click("#control", 0.5, 0.5).await;
        user.until("!keyboard.hidden").await;
        user.click("#picture", 0.5, 0.2).await;
        user.eval(PROBE).await;
        for count in 1..=KEYS {
            user.type_keys("a").await;
            user.until(&format!("delays.length === {count}")).await;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        user.eval("pictures = 0").await;
        tokio::time::sleep(STILL_FOR).await;
        (user.eval("delays").await, user.eval("pictures").await)
    });
    let delays: Vec<f64> = serde_json::from_value(delays)?;
    let (slowest, usual) = (delays.iter().copied().fold(0.0, f64::max), median(delays));
    println!("From a key to its picture, {KEYS} keys: median {usual:.0} ms, slowest {slowest:.0} ms");
    println!("Pictures of a still page with a caret in {} s: {while_still}", STILL_FOR.as_secs());
    if usual <= MAX_DELAY_MS && while_still == 0 {
        Ok(())
    } else {
        Err("the watch page is too slow or too busy".into())
    }
}
