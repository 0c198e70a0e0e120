//! What a tool can do to pages, files and the network, and the MCP annotations that follow from that.

use super::shared::Shared;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    /// Nothing is lost by it.
    Harmless,
    /// It may not be possible to undo it.
    Destructive,
}

/// The most that a tool can do, whatever its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// To pages, sessions and the sites behind them.
    on_pages: Change,
    /// To the user's files, besides through `output`.
    on_files: Change,
    /// Whether it reaches the web, or returns what came from there.
    uses_network: bool,
}

/// MCP's hints, by which a client decides when to ask the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Annotations {
    /// No arguments make it change anything.
    pub read_only: bool,
    /// Some arguments make it do what cannot be undone.
    pub destructive: bool,
    /// It deals with the web.
    pub open_world: bool,
}

impl Effects {
    /// It only looks.
    pub const READS: Self = Self { on_pages: Change::None, on_files: Change::None, uses_network: true };
    /// It changes the browser's state, and loses nothing.
    pub const CHANGES: Self = Self { on_pages: Change::Harmless, ..Self::READS };
    /// It can do what cannot be undone, as any click can.
    pub const ACTS: Self = Self { on_pages: Change::Destructive, ..Self::READS };

    /// It also saves new files, under names that are not taken.
    pub const fn adding_files(self) -> Self {
        Self { on_files: Change::Harmless, ..self }
    }

    /// It neither reaches the web nor returns what came from there.
    pub const fn offline(self) -> Self {
        Self { uses_network: false, ..self }
    }

    /// The annotations of a tool with these effects. One that takes `output` can replace a file, whatever it declares.
    pub(super) fn annotations(self, shared: &[Shared]) -> Annotations {
        let takes_output = shared.contains(&Shared::Output) || shared.contains(&Shared::OwnOutput);
        let on_files = if takes_output { Change::Destructive } else { self.on_files };
        let worst = self.on_pages.max(on_files);
        Annotations {
            read_only: worst == Change::None,
            destructive: worst == Change::Destructive,
            open_world: self.uses_network,
        }
    }
}
