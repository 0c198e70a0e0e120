//! Unpacks a download into a new folder, refusing one that is damaged or would reach out of it.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Component, Path, PathBuf};

use webrain_browser::Engine;

use crate::{Context, Error, Result};

const MAX_BYTES: u64 = 4 << 30;
const MAX_FILES: usize = 20_000;
/// No system makes a link to a longer path.
const MAX_LINK_BYTES: u64 = 32 << 10;

/// Unpacks `archive`, which was called `name`, into `tree`. Gives the engine's program, from `tree`.
pub(super) fn unpack(engine: Engine, archive: &Path, name: &str, tree: &Path) -> Result<PathBuf> {
    fs::create_dir(tree)?;
    let names = program_names(engine);
    if name.ends_with(".zip") {
        unzip(archive, tree).during("its archive is refused")?;
    } else if name.ends_with(".tar.gz") {
        untar(archive, tree).during("its archive is refused")?;
    } else {
        fs::rename(archive, tree.join(&names[0]))?;
    }
    let program = find(tree, &names).ok_or_else(|| Error::new(format!("its archive holds no {}", names[0])))?;
    crate::platform::make_runnable(&program)?;
    Ok(program.strip_prefix(tree)?.to_owned())
}

fn program_names(engine: Engine) -> Vec<String> {
    let names: &[&str] = match engine {
        Engine::Chrome => &["chrome", "Google Chrome for Testing"],
        Engine::HeadlessShell => &["chrome-headless-shell"],
        Engine::Lightpanda => &["lightpanda"],
        Engine::Obscura => &["obscura"],
    };
    names.iter().map(|name| format!("{name}{}", std::env::consts::EXE_SUFFIX)).collect()
}

fn find(folder: &Path, names: &[String]) -> Option<PathBuf> {
    let entries: Vec<_> =
        fs::read_dir(folder).ok()?.flatten().filter_map(|e| Some((e.file_type().ok()?, e.path()))).collect();
    let here = entries.iter().find(|(kind, path)| kind.is_file() && names.iter().any(|name| path.ends_with(name)));
    let below = || entries.iter().filter(|(kind, _)| kind.is_dir()).find_map(|(_, path)| find(path, names));
    here.map(|(_, path)| path.clone()).or_else(below)
}

fn check_size(files: usize, bytes: u128) -> Result<()> {
    if files > MAX_FILES || bytes > MAX_BYTES.into() {
        return Err(Error::new(format!("it holds over {MAX_FILES} files or 4 GB")));
    }
    Ok(())
}

fn check_inside(path: &Path) -> Result<()> {
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Ok(());
    }
    Err(Error::new(format!("{} leads out of its folder", path.display())))
}

/// The library checks each file's CRC, but not where a link leads.
fn unzip(archive: &Path, tree: &Path) -> Result<()> {
    let mut zip = zip::ZipArchive::new(BufReader::new(File::open(archive)?))?;
    let mut bytes = 0;
    for index in 0..zip.len() {
        let file = zip.by_index(index)?;
        check_inside(Path::new(&*String::from_utf8_lossy(file.name_raw())))?;
        bytes += u128::from(file.size());
        if file.is_symlink() {
            check_inside(Path::new(&io::read_to_string(io::Read::take(file, MAX_LINK_BYTES))?))?;
        }
    }
    check_size(zip.len(), bytes)?;
    Ok(zip.extract(tree)?)
}

fn untar(archive: &Path, tree: &Path) -> Result<()> {
    let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(File::open(archive)?));
    let mut bytes = 0;
    for (index, entry) in tar.entries()?.enumerate() {
        let mut entry = entry?;
        bytes += u128::from(entry.size());
        check_size(index + 1, bytes)?;
        check_inside(&entry.path()?)?;
        entry.link_name()?.map(|target| check_inside(&target)).transpose()?;
        entry.unpack_in(tree)?;
    }
    // The checksum comes after the last file.
    io::copy(&mut io::Read::take(tar.into_inner(), MAX_BYTES), &mut io::sink())?;
    Ok(())
}
