//! Keys and chords, as a US keyboard sends them. A character that it lacks is sent as a key with no code.

use serde_json::json;
use webrain_cdp::Reply;

use super::mac_commands;
use super::result::{ActionResult, delivered};
use crate::{Capability, Error, Result, Tab, quote, script};

const MAX_REPEATS: u32 = 500;
/// A text up to this long is sent as keys, for the pages that listen to them. Of a longer one, only the last is a key.
const MAX_KEYS: usize = 120;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_PRESSED_LINES: usize = 500;
const F1_KEY_CODE: u8 = 112;
const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;
const MODIFIERS: [(u8, &str, u8); 4] =
    [(CONTROL, "Control", 17), (ALT, "Alt", 18), (META, "Meta", 91), (SHIFT, "Shift", 16)];

/// Each key's name, its other spellings, and its Windows key code.
const NAMED: [(&str, &str, u8); 16] = [
    ("Enter", "return", 13),
    ("Tab", "", 9),
    ("Backspace", "", 8),
    ("Delete", "del", 46),
    ("Escape", "esc", 27),
    ("ArrowLeft", "left", 37),
    ("ArrowUp", "up", 38),
    ("ArrowRight", "right", 39),
    ("ArrowDown", "down", 40),
    ("Home", "", 36),
    ("End", "", 35),
    ("PageUp", "pgup", 33),
    ("PageDown", "pgdn", 34),
    ("Insert", "ins", 45),
    ("CapsLock", "", 20),
    ("ContextMenu", "menu", 93),
];

/// Each key's plain and shifted character, its code, and its Windows key code.
const PUNCTUATION: [(&str, &str, u8); 12] = [
    (" ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];

/// A key, with the modifiers that are held for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Key {
    name: String,
    code: String,
    key_code: u8,
    text: String,
    modifiers: u8,
}

pub(super) fn check_length(text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::Invalid(format!("a text is at most {MAX_TEXT_BYTES} bytes; append it in parts")));
    }
    Ok(())
}

/// CDP's bit field for the modifiers with these names.
pub(super) fn modifier_bits<'a>(names: impl Iterator<Item = &'a str>) -> Result<u8> {
    let mut bits = 0;
    for name in names {
        bits |= modifier_bit(name)?;
    }
    Ok(bits)
}

fn modifier_bit(name: &str) -> Result<u8> {
    match &*name.trim().to_lowercase() {
        "alt" | "option" => Ok(ALT),
        "control" | "ctrl" => Ok(CONTROL),
        "meta" | "cmd" | "command" | "super" | "win" => Ok(META),
        "shift" => Ok(SHIFT),
        "mod" | "controlormeta" => Ok(if cfg!(target_os = "macos") { META } else { CONTROL }),
        _ => Err(Error::Invalid(format!("{} is not a modifier; use Shift, Control, Alt or Meta", quote(name)))),
    }
}

impl Key {
    pub fn character(c: char) -> Self {
        let upper = c.to_ascii_uppercase();
        let digit = "0123456789".find(c).or_else(|| ")!@#$%^&*(".find(c));
        let (code, key_code) = match (digit, PUNCTUATION.iter().find(|(characters, ..)| characters.contains(c))) {
            _ if c.is_ascii_alphabetic() => (format!("Key{upper}"), upper as u8),
            (Some(digit), _) => (format!("Digit{digit}"), b'0' + digit as u8),
            (_, Some(&(_, code, key_code))) => (code.into(), key_code),
            _ => (String::new(), 0),
        };
        Self { name: c.into(), code, key_code, text: c.into(), modifiers: 0 }
    }

    /// Reads a key or a chord, such as `Enter`, `a` or `Control+Shift+K`.
    pub fn parse(chord: &str) -> Result<Self> {
        // The key itself may be `+`, as in `Control++`.
        let searched = if chord == "+" || chord.ends_with("++") { &chord[..chord.len() - 1] } else { chord };
        let (held, name) = chord.split_at(searched.rfind('+').map_or(0, |plus| plus + 1));
        let name = if name.trim().is_empty() { name } else { name.trim() };
        let modifiers = modifier_bits(held.split_terminator('+'))?;
        let mut key = Self::named(name).ok_or_else(|| {
            let keys = "Enter, Tab, Escape, ArrowDown, PageDown, F5, one character, or a chord such as Control+A";
            Error::Invalid(format!("{} is not a key; use {keys}; for text, use `type`", quote(chord)))
        })?;
        if modifiers != 0 && key.code.starts_with("Key") {
            key.name = if modifiers & SHIFT == 0 { key.name.to_lowercase() } else { key.name.to_uppercase() };
            key.text = key.name.clone();
        }
        if modifiers & !SHIFT != 0 {
            key.text.clear();
        }
        Ok(Self { modifiers, ..key })
    }

    fn named(name: &str) -> Option<Self> {
        let mut characters = name.chars();
        if let (Some(only), None) = (characters.next(), characters.next()) {
            return Some(Self::character(only));
        }
        let normalized = name.to_lowercase().replace(['_', ' ', '-'], "");
        let plain = |name: &str, key_code| Self { name: name.into(), code: name.into(), key_code, ..Self::default() };
        let listed = NAMED.iter().find(|(name, alias, _)| {
            name.eq_ignore_ascii_case(&normalized) || (*alias == normalized && !normalized.is_empty())
        });
        let function =
            normalized.strip_prefix('f').and_then(|number| number.parse::<u8>().ok()).filter(|n| (1..=24).contains(n));
        let modifier =
            modifier_bit(&normalized).ok().and_then(|bit| MODIFIERS.iter().find(|(known, ..)| *known == bit));
        match (listed, function, modifier) {
            (Some(("Enter", _, code)), ..) => Some(Self { text: "\r".into(), ..plain("Enter", *code) }),
            (Some((name, _, code)), ..) => Some(plain(name, *code)),
            (_, Some(number), _) => Some(plain(&format!("F{number}"), F1_KEY_CODE - 1 + number)),
            (.., Some((_, name, code))) => Some(Self { code: format!("{name}Left"), ..plain(name, *code) }),
            _ => (normalized == "space").then(|| Self::character(' ')),
        }
    }

    /// Whether every engine gives it its effect.
    fn is_basic(&self) -> bool {
        self.modifiers == 0 && (!self.text.is_empty() || self.name == "Backspace" || self.name == "Escape")
    }

    /// The editing command that macOS would make of it.
    fn mac_command(&self) -> Option<String> {
        let (_, modifier, _) = MODIFIERS.iter().find(|(bit, ..)| *bit == self.modifiers & !SHIFT)?;
        mac_commands::editing_command(modifier, &self.name, self.modifiers & SHIFT != 0)
    }
}

/// Whether a key or a chord types a character, as `q`, `Shift+Q` and `KeyQ` do.
pub fn types_character(chord: &str) -> bool {
    let chord = chord.to_lowercase();
    let key = chord.strip_prefix("shift+").unwrap_or(&chord);
    let character = ["key", "digit", "numpad"].iter().find_map(|prefix| key.strip_prefix(prefix)).unwrap_or(key);
    character.chars().count() == 1
}

impl Tab {
    /// Types `text` and then presses a key or a chord `repeat` times, wherever the focus is.
    pub async fn press(&self, text: &str, chord: Option<&str>, repeat: u32) -> Result<ActionResult> {
        let key = chord.map(Key::parse).transpose()?;
        check_length(text)?;
        if key.is_none() && text.is_empty() {
            return Err(Error::Invalid("there is nothing to press; give a key, such as Enter, or a text".into()));
        }
        if !(1..=MAX_REPEATS).contains(&repeat) {
            return Err(Error::Invalid(format!("repeat is from 1 to {MAX_REPEATS}; call again for more")));
        }
        if key.as_ref().is_some_and(|key| !key.is_basic()) {
            // Before the text is sent.
            self.require(Capability::Keys)?;
        }
        let before = self.last_view_if_clean().await?;
        let mark = self.begin_action().await;
        self.tell_worlds(script::return_to_field()).await;
        let mut done = Vec::new();
        let mut secret = false;
        if !text.is_empty() || chord.is_some_and(types_character) {
            for world in self.worlds() {
                secret |= self.call_script(&world, script::is_focus_secret()).await.unwrap_or_default();
            }
        }
        if !text.is_empty() {
            self.send_lines(text).await?;
            done.push("sent the text as keys".to_owned());
        }
        if let (Some(key), Some(chord)) = (key, chord) {
            self.send_keys(std::iter::repeat_n(key, repeat as usize)).await?;
            done.push(if repeat > 1 { format!("pressed {chord} {repeat} times") } else { format!("pressed {chord}") });
        }
        self.finish(mark, ActionResult { secret, ..ActionResult::new(done.join(" and ")) }, Some(&before)).await
    }

    /// Sends keys one after another, and waits until the page has had them all.
    pub(super) async fn send_keys(&self, keys: impl IntoIterator<Item = Key>) -> Result<()> {
        let keys: Vec<_> = keys.into_iter().collect();
        if !keys.iter().all(Key::is_basic) {
            self.require(Capability::Keys)?;
        }
        self.page.record_user_gesture();
        let sent: Vec<_> = keys.iter().flat_map(|key| self.send_key(key)).collect();
        for reply in sent {
            delivered(self.unless_stopped(reply).await)?;
        }
        Ok(())
    }

    /// Sends a text with Enter for each line break.
    pub(super) async fn send_lines(&self, text: &str) -> Result<()> {
        if text.lines().count() > MAX_PRESSED_LINES {
            return Err(Error::Invalid(format!(
                "keys are sent for at most {MAX_PRESSED_LINES} lines; send them in parts"
            )));
        }
        for line in text.split_inclusive('\n') {
            self.insert(line.trim_end_matches(['\r', '\n'])).await?;
            if line.ends_with('\n') {
                self.send_chord("Enter").await?;
            }
        }
        Ok(())
    }

    pub(super) async fn send_chord(&self, chord: &str) -> Result<()> {
        self.send_keys([Key::parse(chord)?]).await
    }

    /// Line breaks and tabs go in as text, since as keys they would send a message or leave the field.
    pub(super) async fn insert(&self, text: &str) -> Result<()> {
        let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
        let keys_from = match text.rfind(char::is_control) {
            Some(at) => last.max(text.ceil_char_boundary(at + 1)),
            None if text.chars().count() > MAX_KEYS => last,
            None => 0,
        };
        if keys_from > 0 {
            self.insert_whole(&text[..keys_from]).await?;
        }
        self.send_keys(text[keys_from..].chars().map(Key::character)).await
    }

    /// Inserts a text in one step, with no keys.
    pub(super) async fn insert_whole(&self, text: &str) -> Result<()> {
        delivered(self.command("Input.insertText", json!({ "text": text })).await)
    }

    /// Presses the key's modifiers and the key, and releases them in reverse order.
    fn send_key(&self, key: &Key) -> Vec<Reply> {
        let held = MODIFIERS.iter().filter(|(bit, ..)| key.modifiers & bit != 0);
        let held: Vec<_> = held.filter_map(|(_, name, _)| Key::named(name)).collect();
        let mut replies = Vec::new();
        for modifier in &held {
            replies.push(self.send_key_event(&Key { modifiers: key.modifiers, ..modifier.clone() }, true));
        }
        replies.push(self.send_key_event(key, true));
        replies.push(self.send_key_event(key, false));
        for modifier in held.iter().rev() {
            replies.push(self.send_key_event(modifier, false));
        }
        replies
    }

    fn send_key_event(&self, key: &Key, down: bool) -> Reply {
        let mut event = json!({
            "type": "keyUp", "key": key.name, "code": key.code,
            "windowsVirtualKeyCode": key.key_code, "modifiers": key.modifiers,
        });
        if down {
            event["type"] = if key.text.is_empty() { "rawKeyDown" } else { "keyDown" }.into();
            event["text"] = key.text.as_str().into();
            event["commands"] = key.mac_command().filter(|_| cfg!(target_os = "macos")).into_iter().collect();
        }
        self.page.session.call("Input.dispatchKeyEvent", event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editing_chords_have_their_macos_commands() {
        for (chord, command) in [
            ("Meta+A", Some("selectAll")),
            ("Meta+Shift+Z", Some("redo")),
            ("Meta+End", Some("moveToEndOfDocument")),
            ("Shift+Option+Left", Some("moveWordLeftAndModifySelection")),
            ("Alt+Backspace", Some("deleteWordBackward")),
            ("Meta+Alt+A", None),
            ("Shift+A", None),
        ] {
            assert_eq!(Key::parse(chord).unwrap().mac_command().as_deref(), command, "{chord}");
        }
    }

    #[test]
    fn chords_are_parsed_in_any_spelling() {
        let read = |chord| Key::parse(chord).map(|key| (key.name, key.key_code, key.text, key.modifiers)).unwrap();
        assert_eq!(read("return"), ("Enter".into(), 13, "\r".into(), 0));
        assert_eq!(read("ctrl + A"), ("a".into(), 65, String::new(), CONTROL));
        assert_eq!(read("Shift+a"), ("A".into(), 65, "A".into(), SHIFT));
        assert_eq!(read("Control++"), ("+".into(), 187, String::new(), CONTROL));
        assert_eq!(read("+"), ("+".into(), 187, "+".into(), 0));
        assert_eq!(read("page_down").0, "PageDown");
        assert_eq!(read("山"), ("山".into(), 0, "山".into(), 0));
        for wrong in ["", "hello", "Hyper+A", "Control+"] {
            assert!(Key::parse(wrong).is_err(), "{wrong}");
        }
    }
}
