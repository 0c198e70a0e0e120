//! Tests of the real `webrain` program, one module a topic.

mod account;
mod bridge;
mod command_line;
mod crawl;
mod files;
mod protocol;
mod run;
pub mod support;
