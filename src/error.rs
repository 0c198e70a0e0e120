//! The one error at the edge: a cause, and the next step to try.

use std::fmt::{self, Display};

/// The result of a tool or a command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Every library error converts into it with `?`, with its chain of sources as the cause.
#[derive(Clone, Debug)]
pub struct Error {
    cause: String,
    next: Option<String>,
    usage: bool,
}

impl Error {
    /// The work failed.
    pub fn new(cause: impl Display) -> Self {
        Self { cause: cause.to_string(), next: None, usage: false }
    }

    /// The call itself was wrong. A command exits with 2.
    pub fn usage(cause: impl Display) -> Self {
        Self { usage: true, ..Self::new(cause) }
    }

    /// The caller gave up, or the process is ending.
    pub fn cancelled() -> Self {
        Self::new("the call was cancelled")
    }

    /// Adds what to try next. Put a tool's name in backticks: a client that lacks the tool is then told how to reach it.
    pub fn next(self, step: impl Display) -> Self {
        Self { next: Some(step.to_string()), ..self }
    }

    /// Says what was being done, before the cause.
    pub fn during(self, what: impl Display) -> Self {
        Self { cause: format!("{what}: {}", self.cause), ..self }
    }

    /// The cause and the next step in one sentence, as a value in a row or a summary.
    pub fn in_one_line(&self) -> String {
        let cause = self.cause.replace('\n', " ");
        match &self.next {
            Some(next) => format!("{cause}; {next}"),
            None => cause,
        }
    }

    /// The cause and the next step, for the renderer to edit.
    pub(crate) fn texts_mut(&mut self) -> Vec<&mut String> {
        std::iter::once(&mut self.cause).chain(&mut self.next).collect()
    }

    /// Whether the call itself was wrong.
    pub fn is_usage(&self) -> bool {
        self.usage
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        if let Some(next) = &self.next {
            write!(f, "\nnext: {next}")?;
        }
        Ok(())
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        let mut cause = error.to_string();
        for source in std::iter::successors(error.source(), |error| error.source()) {
            let source = source.to_string();
            if !cause.contains(&source) {
                cause = format!("{cause}: {source}");
            }
        }
        Self::new(cause)
    }
}

/// Adds words to the error of any result.
pub trait Context<T> {
    /// Says what was being done, before the cause.
    fn during(self, what: impl Display) -> Result<T>;
    /// Adds what to try next.
    fn or_try(self, step: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn during(self, what: impl Display) -> Result<T> {
        self.map_err(|error| error.into().during(what))
    }

    fn or_try(self, step: impl Display) -> Result<T> {
        self.map_err(|error| error.into().next(step))
    }
}
