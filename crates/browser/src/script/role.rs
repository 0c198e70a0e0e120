//! The roles of controls and of groups of lines.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! roles {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// An [ARIA role](https://www.w3.org/TR/wai-aria/#role_definitions), or one of ours where ARIA has none.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
        #[serde(from = "String", into = "String")]
        #[allow(missing_docs, reason = "ARIA defines them")]
        pub enum Role {
            $($(#[$doc])* $variant,)*
            /// Any other role that a page has given. For an element with no role, its tag, as in `div#menu`.
            Other(String),
        }

        impl Role {
            /// Its name in the view.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Other(name) => name,
                }
            }
        }

        impl From<String> for Role {
            fn from(name: String) -> Self {
                match name.as_str() {
                    $($name => Self::$variant,)*
                    _ => Self::Other(name),
                }
            }
        }
    };
}

roles! {
    Button = "button",
    Link = "link",
    Checkbox = "checkbox",
    Radio = "radio",
    Switch = "switch",
    Tab = "tab",
    MenuItem = "menuitem",
    MenuItemCheckbox = "menuitemcheckbox",
    MenuItemRadio = "menuitemradio",
    Option = "option",
    TreeItem = "treeitem",
    Textbox = "textbox",
    Searchbox = "searchbox",
    Combobox = "combobox",
    Slider = "slider",
    Spinbutton = "spinbutton",

    Navigation = "navigation",
    Banner = "banner",
    ContentInfo = "contentinfo",
    Complementary = "complementary",
    Dialog = "dialog",
    AlertDialog = "alertdialog",
    Menu = "menu",
    MenuBar = "menubar",
    Listbox = "listbox",
    RadioGroup = "radiogroup",
    TabList = "tablist",
    Tree = "tree",
    Table = "table",
    Grid = "grid",
    TreeGrid = "treegrid",
    /// A heading, or the section under it.
    Heading = "heading",
    /// Similar siblings, whatever their markup: rows, cards, menu entries.
    List = "list",

    ListItem = "listitem",
    Row = "row",
    Cell = "cell",
    Status = "status",
    Alert = "alert",

    /// It has no role, and reacts to clicks.
    Clickable = "clickable",
    /// It has no role, and can be dragged.
    Draggable = "draggable",
    Canvas = "canvas",
    Video = "video",
    Audio = "audio",
    Frame = "frame",
    /// Text that is not part of a control.
    Text = "text",
}

impl Role {
    /// Whether its content is a value that can be set.
    pub fn is_field(&self) -> bool {
        matches!(self, Self::Textbox | Self::Searchbox | Self::Combobox | Self::Slider | Self::Spinbutton)
    }

    pub(crate) fn is_checkable(&self) -> bool {
        matches!(self, Self::Checkbox | Self::Radio | Self::Switch | Self::MenuItemCheckbox | Self::MenuItemRadio)
    }
}

impl Default for Role {
    fn default() -> Self {
        Self::Other(String::new())
    }
}

impl From<Role> for String {
    fn from(role: Role) -> Self {
        role.as_str().into()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}
