//! What the tools and the worker that go through many addresses share.

pub mod addresses;
pub mod clients;
pub mod error;
pub mod library;
pub mod output;
pub mod worker;
