//! On macOS, the system turns an editing chord into a command. CDP's key events bypass it, so they carry the command.

/// The command for a chord of one modifier and a key, with or without Shift.
pub(super) fn editing_command(modifier: &str, key: &str, shift: bool) -> Option<String> {
    let key = key.to_lowercase();
    if let Some(movement) = movement(modifier, &key) {
        return Some(format!("{movement}{}", if shift { "AndModifySelection" } else { "" }));
    }
    let command = match (modifier, key.as_str(), shift) {
        ("Meta", "a", false) => "selectAll",
        ("Meta", "c", false) => "copy",
        ("Meta", "x", false) => "cut",
        ("Meta", "v", false) => "paste",
        ("Meta", "z", false) => "undo",
        ("Meta", "z", true) => "redo",
        ("Meta", "backspace", _) => "deleteToBeginningOfLine",
        ("Alt", "backspace", _) => "deleteWordBackward",
        ("Alt", "delete", _) => "deleteWordForward",
        ("Control", "h", false) => "deleteBackward",
        ("Control", "d", false) => "deleteForward",
        ("Control", "k", false) => "deleteToEndOfParagraph",
        _ => return None,
    };
    Some(command.into())
}

fn movement(modifier: &str, key: &str) -> Option<&'static str> {
    Some(match (modifier, key) {
        ("Meta", "arrowleft") => "moveToLeftEndOfLine",
        ("Meta", "arrowright") => "moveToRightEndOfLine",
        // Home and End are here so that Mod+End means the same on every system.
        ("Meta", "arrowup" | "home") => "moveToBeginningOfDocument",
        ("Meta", "arrowdown" | "end") => "moveToEndOfDocument",
        ("Alt", "arrowleft") => "moveWordLeft",
        ("Alt", "arrowright") => "moveWordRight",
        ("Control", "a") => "moveToBeginningOfParagraph",
        ("Control", "e") => "moveToEndOfParagraph",
        ("Control", "b") => "moveBackward",
        ("Control", "f") => "moveForward",
        ("Control", "p") => "moveUp",
        ("Control", "n") => "moveDown",
        _ => return None,
    })
}
