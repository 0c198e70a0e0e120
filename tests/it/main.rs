//! Tests of the real `webrain` program, one module a topic.

mod command_line;
mod protocol;
mod run;
pub mod support;
