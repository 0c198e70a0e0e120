//! Where installed engines are kept.

use std::path::PathBuf;

use webrain_browser::Engine;

use crate::settings::Settings;

/// The file in an engine's folder that names its program, from that folder.
pub const CURRENT: &str = "current";

pub fn folder(engine: Engine, settings: &Settings) -> PathBuf {
    settings.folders.cache.join("engines").join(engine.name())
}

/// The program of `engine` in the cache, if it is there.
pub fn installed(engine: Engine, settings: &Settings) -> Option<PathBuf> {
    let folder = folder(engine, settings);
    Some(folder.join(std::fs::read_to_string(folder.join(CURRENT)).ok()?)).filter(|program| program.is_file())
}
