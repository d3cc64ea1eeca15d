//! Reading and naming files.

mod runs;
mod writing;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use encoding_rs::UTF_8;
use itertools::Itertools;
use rulelens_ide::formats::cases::Input;
use rulelens_ide::syntax::{MAX_FILE_BYTES, normalize};
use rulelens_ide::{Disk, Format, SettingsFinder};

pub use self::runs::{read_run, write_run};
pub use self::writing::{append_lines, create, until_undisturbed, write_bytes, write_text};

/// XML takes many times the room for the same rules.
const MAX_DMN_BYTES: usize = 256 << 20;

pub struct FileSystem;

impl Disk for FileSystem {
    fn read(&self, path: &Path) -> Result<String, String> {
        decode(&read_bytes(path)?)
    }

    fn exists(&self, path: &Path) -> bool {
        path.is_absolute() && path.is_file()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter(|_| folder.is_absolute());
        entries.map(|entry| entry.path()).sorted().collect()
    }
}

/// The text of a rule file, without its byte-order mark.
pub fn read(path: &Path) -> Result<String> {
    FileSystem.read(&absolute(path)).map_err(|cause| cannot_read(path, &cause))
}

pub fn cannot_read(path: &Path, cause: &str) -> anyhow::Error {
    anyhow::anyhow!("cannot read {}: {cause}", shown(path))
}

/// Only an ordinary file, since opening a pipe or a device could block for ever.
pub fn open(path: &Path) -> Result<File, String> {
    if path.is_relative() {
        return Err("a file that was never saved has no folder to look in".into());
    }
    let metadata = fs::metadata(path).map_err(describe)?;
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" }.into());
    }
    File::open(path).map_err(describe)
}

pub fn open_table(path: &Path) -> Result<Box<dyn Input>, String> {
    Ok(Box::new(open(path)?))
}

pub fn settings() -> Arc<SettingsFinder> {
    Arc::new(SettingsFinder::new(Arc::new(FileSystem)))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let mut file = open(path)?;
    let limit = if Format::of(path).language == "dmn" { MAX_DMN_BYTES } else { MAX_FILE_BYTES };
    if file.metadata().map_err(describe)?.len() > limit as u64 {
        return Err(format!("it is larger than the limit of {} MB", limit >> 20));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(describe)?;
    Ok(bytes)
}

fn describe(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound { "there is no such file".into() } else { error.to_string() }
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if is_malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(format!("line {line} is not valid {}; save the file as UTF-8", encoding.name()));
    }
    Ok(text.into_owned())
}

static CURRENT_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// Without `.` and `..`, and without following links, as imports are resolved.
pub fn absolute(path: &Path) -> PathBuf {
    normalize(&CURRENT_FOLDER.join(path))
}

/// Relative to the current folder, if it is inside it.
pub fn shown(path: &Path) -> String {
    let inside = path.strip_prefix(&*CURRENT_FOLDER).ok().filter(|_| CURRENT_FOLDER.parent().is_some());
    match inside.unwrap_or(path).display().to_string() {
        text if text.is_empty() => ".".into(),
        text => text,
    }
}
