//! Undoing Cloudflare's masking of whatever looks like an email address, as its script does in a browser.

use html5ever::local_name;

use super::arena::Slots;

const MASKED_LINK: &str = "/cdn-cgi/l/email-protection";

impl Slots {
    pub fn unmask_addresses(&mut self) {
        for id in 0..self.0.len() as u32 {
            let slot = self.get(id);
            if !matches!(slot.name.local, local_name!("a") | local_name!("span")) {
                continue;
            }
            if let Some(text) = slot.attr("data-cfemail").and_then(unmask) {
                self.get_mut(id).attributes.clear();
                self.set_text(id, &text);
            } else if let Some(link) =
                self.get_mut(id).attributes.iter_mut().find(|it| it.name.local == local_name!("href"))
                && let Some((path, masked)) = link.value.split_once('#')
                && path.ends_with(MASKED_LINK)
                && let Some(address) = unmask(masked)
            {
                link.value = format!("mailto:{address}").into();
            }
        }
    }
}

/// The mask is hexadecimal bytes, of which the first is a key that each of the others is XORed with.
fn unmask(hex: &str) -> Option<String> {
    let byte = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let key = byte(0)?;
    let bytes: Option<Vec<u8>> = (2..hex.len()).step_by(2).map(|at| Some(byte(at)? ^ key)).collect();
    String::from_utf8(bytes?).ok()
}
