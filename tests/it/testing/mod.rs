//! From a session to a test: `expect`, recordings, variables, `webrain test` and the Playwright export.

mod expect;
mod recording;
mod runner;
mod variables;
