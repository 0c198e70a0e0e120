//! The `webrain` program.

fn main() {}
