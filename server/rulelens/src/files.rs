//! Reading and writing files so that nothing is lost.

use std::fs::{self, File};
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use itertools::Itertools;
use rulelens_ide::Disk;
use rulelens_ide::syntax::{MAX_FILE_BYTES, normalize};

pub use crate::search::rule_files;

pub struct FileSystem;

impl Disk for FileSystem {
    fn read(&self, path: &Path) -> Result<String, String> {
        if path.is_relative() {
            return Err("a file that was never saved has no folder to look in".into());
        }
        decode(&read_bytes(path)?)
    }

    fn exists(&self, path: &Path) -> bool {
        path.is_file()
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

fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    // Opening a pipe or a device could block for ever.
    let metadata = fs::metadata(path).map_err(|error| describe(&error))?;
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" }.into());
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(format!("it is larger than the limit of {} MB", MAX_FILE_BYTES >> 20));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(|error| describe(&error))?;
    Ok(bytes)
}

fn describe(error: &io::Error) -> String {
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

/// Replaces the text that was read from a file, in the file's own encoding. Refuses if it has changed since.
pub fn write_text(path: &Path, old: &str, new: &str) -> Result<()> {
    let stored = read_bytes(path).map_err(|cause| cannot_read(path, &cause))?;
    let is_unchanged = decode(&stored).is_ok_and(|text| text == old);
    ensure!(is_unchanged, "{} changed while RuleLens worked on it, so it was left alone", shown(path));
    let (encoding, mark_length) = Encoding::for_bom(&stored).unwrap_or((UTF_8, 0));
    let mut bytes = stored[..mark_length].to_vec();
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(new.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(new.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(new.as_bytes()),
    }
    write_bytes(path, &bytes)
}

/// Writes all or nothing. An existing file keeps its permissions, and a link to it stays a link.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", shown(path)))
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Such as /dev/stdout, which must be written to and not replaced.
        return Ok(fs::write(path, bytes)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| absolute(path));
    let folder = target.parent().context("it is not in a folder")?;
    let create = |draft: &Path| File::create_new(draft);
    let mut draft = tempfile::Builder::new().prefix(".rulelens-").suffix(".tmp").make_in(folder, create)?;
    if let Some(existing) = existing {
        ensure!(!existing.permissions().readonly(), "it is read-only");
        // Only some users may give a file away, and the others can still write it.
        #[cfg(unix)]
        let _ = std::os::unix::fs::fchown(draft.as_file(), Some(existing.uid()), Some(existing.gid()));
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(target).map_err(|failure| failure.error)?;
    Ok(())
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
