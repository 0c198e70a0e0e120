//! What the scripts report about lists of options, toggles, sliders and file inputs.

use serde::Deserialize;

/// A `<select>`.
#[derive(Deserialize)]
pub(crate) struct NativeList {
    pub multiple: bool,
    pub options: Vec<ListOption>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ListOption {
    /// What is pressed to choose it.
    pub node: u32,
    /// Its label, a line at a time.
    pub lines: Vec<String>,
    pub value: String,
    /// Whether it has a tick.
    pub checked: bool,
    /// Whether it is marked as selected, which may mean only that it is highlighted.
    pub selected: bool,
    pub disabled: bool,
    /// What is pressed to show its children, if it is a branch.
    pub expander: Option<u32>,
    pub expanded: bool,
}

/// A scripted choice at one moment.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct ChoiceState {
    /// What is pressed to open its list.
    pub opener: u32,
    /// Those that are drawn now.
    pub options: Vec<ListOption>,
    /// Whether its options are always on the page, and not in a popup.
    pub inline: bool,
    /// Whether it surely takes only one option.
    pub single: bool,
    /// Whether an inline list gives no sign of what is chosen.
    pub unreadable: bool,
    pub open: bool,
    /// The phrases in the field's own box: its value, its tags or its placeholder.
    pub shown: Vec<String>,
    /// The phrases that have come to the page since the first reading, outside the list.
    pub added: Vec<String>,
    /// Those that have left it.
    pub removed: Vec<String>,
    /// The input that filters the options.
    pub search: Option<u32>,
    /// What that input holds.
    pub text: String,
    /// Whether the list shows words in place of options, such as "No results".
    pub has_message: bool,
    /// Whether the list has buttons besides its options, such as "Apply".
    pub has_buttons: bool,
    /// Whether the field is laid out as a tags input is.
    pub may_take_tags: bool,
    /// False if Escape might close a dialog around the field.
    pub escape_is_safe: bool,
}

/// A checkbox, radio button or switch.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Toggle {
    /// What is pressed to operate it.
    pub pressable: u32,
    /// `None` if it is mixed.
    pub checked: Option<bool>,
    pub radio: bool,
    pub disabled: bool,
}

/// One thumb of a scripted slider.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SliderState {
    pub value: Option<f64>,
    /// Its `aria-valuetext`.
    pub text: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub vertical: bool,
    /// False if the element is the whole track, as that of a rating is.
    pub is_thumb: bool,
}

#[derive(Deserialize)]
pub(crate) struct FileInput {
    pub node: u32,
    pub multiple: bool,
    pub disabled: bool,
}
