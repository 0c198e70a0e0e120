//! Arguments that many tools take, defined once.

use crate::arguments::Param;

/// A set of arguments that many tools take. Their values are on the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shared {
    /// `session_id`.
    Session,
    /// `max_chars`, for an answer that cannot be asked for again, such as an action's.
    Budget,
    /// `max_chars` and `offset`.
    Paging,
    /// `output` and `overwrite`: the dispatcher writes the reply to the file.
    Output,
    /// `output` and `overwrite`, for a tool that writes the file itself, such as a picture or a stream of rows.
    OwnOutput,
}

impl Shared {
    /// What a tool takes that answers with what changed.
    pub const ACTION: &[Self] = &[Self::Session, Self::Budget];
    /// What a tool takes that reads a page, and whose answer may be long.
    pub const READING: &[Self] = &[Self::Session, Self::Paging, Self::Output];

    pub(super) fn params(self) -> Vec<Param> {
        let max_chars = Param::plain("max_chars", "integer", "The reply's budget in characters");
        let overwrite = Param::plain("overwrite", "boolean", "Replace an existing file");
        match self {
            Self::Session => vec![Param::plain("session_id", "string", "The session to use; otherwise your own")],
            Self::Budget => vec![Param { rare: true, ..max_chars }],
            Self::Paging => vec![max_chars, Param::plain("offset", "integer", "Where to go on in a long answer")],
            Self::Output => {
                let about = "Write the whole answer to this .json, .jsonl, .csv or .md file";
                vec![Param::plain("output", "string", about), overwrite]
            }
            Self::OwnOutput => vec![Param::plain("output", "string", "The file to write"), overwrite],
        }
    }
}
