//! Clearing what covers a page, without agreeing to anything.

use std::sync::LazyLock;

use regex::Regex;

use super::result::ActionResult;
use crate::script::{self, NodeId, Role};
use crate::target::Found;
use crate::view::Control;
use crate::{Result, Tab, View};

const MAX_LAYERS: usize = 6;

// Each pattern is for a whole name, since more words may make it an action: "Close account", "Decline offer".
// "OK", "Got it", "Cancel" and "Skip" are in neither, since they may answer a question.

/// The names of buttons that refuse tracking.
const REFUSES: &str = r"(?ix)^(
    (i\s)?(reject|decline|refuse|deny|disagree|do\snot\s(accept|agree|consent))
        (\s(all|additional|optional|non-?essential|unnecessary|analytics|tracking|cookies|and\sclose))*
    | continue\swithout\s(accepting|agreeing|consent|cookies)
    | ((use|accept|allow)\s)?(only\s)?(strictly\s)?(necessary|essential|required)(\scookies)?(\sonly)?
    | (alles?\s)?(cookies\s)?(ablehnen|weigeren) | nur\s(notwendige|erforderliche|essenzielle)(\scookies)?(\s(akzeptieren|zulassen))?
    | (tout\s)?refuser(\s(tout|les\scookies))? | continuer\ssans\saccepter
    | (rechazar|rifiuta|rejeitar|recusar|avvisa?|odrzuć|отклонить)(\s(tod[oa]s?|tutt[io]|tudo|all[ae]|wszystkie|все|las|cookies?))*
    | (すべて|全部)?(拒否|拒绝)(する)?
)[.!]?$";

/// The names of buttons that only close a notice.
const CLOSES: &str = r"(?ix)^(
    ((dialog|modal|popup|banner)\s)?(close|dismiss)
        (\s(this|the|cookie|consent|newsletter|dialog|modal|pop-?up|banner|notice|notification|message|overlay|window|panel|alert))*
    | no,?\sthanks?(\syou)? | not\snow | (maybe\s|remind\sme\s)?later
    | schließen | fermer | cerrar | chiudi | fechar | sluiten | 閉じる | 关闭 | закрыть | [×✕✖x] | times | xmark
)[.!]?$";

/// What a notice about tracking says. "Decline" on anything else would answer a real question.
const ABOUT_TRACKING: &str = r"(?i)cookie|\btrack(ers|ing tech)|personal data|(your|uw) privacy|privacy (choices|pref|settings)|datenschutz|куки";

/// What a layer says if closing it agrees to something, or if "Close" is the action that it asks about.
const CLOSING_ACTS: &str = r"(?i)by (closing|dismissing)|\b(close|dismiss) [^\n.?]+\?";

/// The button of a layer that refuses tracking or only closes it.
fn safe_button(layer: &View) -> Option<&Control> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [REFUSES, CLOSES, ABOUT_TRACKING, CLOSING_ACTS]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [refuses, closes, about_tracking, closing_acts] = &*PATTERNS;
    let text = layer.plain_text();
    let find_button = |name: &Regex| {
        let is_button = |control: &&Control| matches!(control.role, Role::Button | Role::Link | Role::Clickable);
        layer.controls().filter(is_button).find(|control| name.is_match(&control.name))
    };
    if about_tracking.is_match(&text)
        && let Some(button) = find_button(refuses)
    {
        return Some(button);
    }
    if closing_acts.is_match(&text) { None } else { find_button(closes) }
}

impl Tab {
    /// Refuses or closes each layer over the page. One that offers only agreement is hidden, unanswered.
    pub async fn dismiss_overlays(&self) -> Result<ActionResult> {
        let mut cleared = Vec::new();
        let mut pressed = Vec::new();
        for _ in 0..2 * MAX_LAYERS {
            let view = self.view().await?;
            let world = self.top_world().await?;
            let layers = self.call_script(&world, script::find_overlays()).await?;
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
                    let mark = self.begin_action().await;
                    self.call_script_on(script::hide_overlay(*node)).await?;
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
