//! Clearing what covers a page, without agreeing to anything.

use std::sync::LazyLock;

use regex::Regex;

use super::result::ActionResult;
use crate::script::{self, NodeId};
use crate::target::Found;
use crate::view::Control;
use crate::{Result, Tab, View};

const MAX_LAYERS: usize = 6;

/// Buttons that refuse, then buttons that only close. "OK" and "Got it" are neither: on a consent notice they agree.
const SAFE_BUTTONS: [&str; 2] = [
    r"(?i)^(reject|decline|refuse|deny|disagree|do not (accept|consent|sell)|continue without|(use |accept |allow )?(only )?(strictly )?(necessary|essential|required)( cookies)?( only)?$|alle ablehnen|ablehnen|nur (notwendige|erforderliche)|tout refuser|refuser|continuer sans|rechazar|rifiuta|rejeitar|recusar|weigeren|alles weigeren|avvis|avvisa|odrzuć|отклонить|拒否|拒绝)",
    r"(?i)^(close|dismiss|no,? thanks?( you)?|not now|maybe later|later|skip|cancel|schließen|fermer|cerrar|chiudi|fechar|sluiten|閉じる|关闭|закрыть|[×✕✖x]$|times$|xmark$)",
];

/// The button of a layer that refuses or closes it.
fn safe_button(layer: &View) -> Option<&Control> {
    static SAFE: LazyLock<[Regex; 2]> =
        LazyLock::new(|| SAFE_BUTTONS.map(|pattern| Regex::new(pattern).expect("the pattern is valid")));
    static AGREES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(and|&) (accept|agree|subscribe|pay)|\b(account|order|subscription|ticket|issue)\b")
            .expect("the pattern is valid")
    });
    static CONSENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)cookie|consent|privacy|track|terms|datenschutz").expect("the pattern is valid")
    });
    static CLOSING_AGREES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)by (closing|dismissing)").expect("the pattern is valid"));
    let text = layer.plain_text();
    let find_button = |safe: &Regex| {
        layer
            .controls()
            .find(|control| !control.is_field() && !AGREES.is_match(&control.name) && safe.is_match(&control.name))
    };
    let [refuses, closes] = &*SAFE;
    // "Decline" on anything but a consent notice would answer a real question.
    if CONSENT.is_match(&text)
        && let Some(button) = find_button(refuses)
    {
        return Some(button);
    }
    if CLOSING_AGREES.is_match(&text) { None } else { find_button(closes) }
}

impl Tab {
    /// Refuses or closes each layer over the page. One that offers only agreement is hidden, unanswered.
    pub async fn dismiss_overlays(&self) -> Result<ActionResult> {
        let mut cleared = Vec::new();
        let mut pressed = Vec::new();
        for _ in 0..2 * MAX_LAYERS {
            let view = self.view().await?;
            let world = self.top_world().await?;
            let layers = self.ask(&world, script::find_overlays()).await?;
            let mut parts = Vec::new();
            for description in layers {
                let node = NodeId { document: world.document, number: description.node };
                parts.push((node, description.in_view(&view, world.document), self.view_of(node, &view).await?));
            }
            // A dialog's button usually takes its backdrop away too, so layers with a button go first.
            let button = parts
                .iter()
                .filter(|(node, ..)| !pressed.contains(node))
                .find_map(|(node, name, part)| Some((node, name, safe_button(part)?)));
            let mark = match (button, parts.first()) {
                (Some((&node, name, button)), _) => {
                    pressed.push(node);
                    let found = Found::control(&view, button);
                    let Ok(mark) = self.click_found(&view, &found).await else { continue };
                    cleared.push(format!("clicked {} in {name}", found.described));
                    mark
                }
                (None, Some((node, name, _))) => {
                    let mark = self.arm().await;
                    self.ask_of(script::hide_overlay(*node)).await?;
                    cleared.push(format!("hid {name} without answering it"));
                    mark
                }
                (None, None) => break,
            };
            self.settle(mark).await?;
        }
        Ok(ActionResult::new(if cleared.is_empty() { "nothing covers the page".into() } else { cleared.join("\n") }))
    }
}
