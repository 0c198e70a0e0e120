//! Links the modules in `page/world` into the one script that is injected into pages.

#[path = "src/script/link.rs"]
mod link;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new("page/world");
    println!("cargo::rerun-if-changed={}", folder.display());
    let script = link::link("api.js", &|name| fs::read_to_string(folder.join(name)))?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("world.js"), script)?;
    Ok(())
}
