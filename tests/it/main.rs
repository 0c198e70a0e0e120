//! Tests of the real `webrain` program, one module a topic.

mod account;
mod background;
mod bridge;
mod browse;
mod catalogue;
mod clients;
mod command_line;
mod crawl;
mod dispatch;
mod engines;
mod files;
mod http;
mod install;
mod launcher;
mod layers;
mod manual;
mod protocol;
mod run;
mod scrape;
mod sessions;
mod stored;
pub mod support;
mod testing;
mod vision;
mod weles;
