//! Writing so that a kill, a full disk or another writer loses nothing.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use tempfile::NamedTempFile;

use super::{absolute, cannot_read, decode, read_bytes, shown};

/// Someone else wrote the file between our reading it and our writing it.
#[derive(Debug)]
struct Changed;

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it changed while RuleLens worked on it, so it was left alone")
    }
}

/// Replaces the text that was read from a file, in the file's own encoding. Refuses if it has changed since.
pub fn write_text(path: &Path, old: &str, new: &str) -> Result<()> {
    let read = || read_bytes(path).map_err(|cause| cannot_read(path, &cause));
    let stored = read()?;
    let (encoding, mark_length) = Encoding::for_bom(&stored).unwrap_or((UTF_8, 0));
    let mut bytes = stored[..mark_length].to_vec();
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(new.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(new.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(new.as_bytes()),
    }
    writing(path, || {
        // The slow part comes first, so that nobody has time to save between the comparison and the renaming.
        let draft = Draft::new(path, &bytes)?;
        let _turn = take_turn(path);
        ensure!(decode(&read()?).is_ok_and(|text| text == old), Changed);
        draft.replace()
    })
}

/// Writes all or nothing. An existing file keeps its permissions, and a link to it stays a link.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    writing(path, || match fs::metadata(path) {
        // Such as /dev/stdout, which must be written to and not replaced.
        Ok(existing) if !existing.is_file() => Ok(fs::write(path, bytes)?),
        _ => Draft::new(path, bytes)?.replace(),
    })
}

/// Writes all or nothing. Refuses if there is such a file by now.
pub fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    writing(path, || {
        let Draft { file, target } = Draft::new(path, bytes)?;
        match file.persist_noclobber(target) {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => bail!(Changed),
            result => Ok(result.map(drop).map_err(|failure| failure.error)?),
        }
    })
}

/// Creates the file if need be.
pub fn append_lines(path: &Path, lines: &str) -> Result<()> {
    until_undisturbed(|| {
        if !path.exists() {
            return create(path, lines.as_bytes());
        }
        let old = super::read(path)?;
        let line_break = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        write_text(path, &old, &format!("{old}{line_break}{lines}"))
    })
}

/// Reads and writes again for as long as others write in between.
pub fn until_undisturbed<T>(mut update: impl FnMut() -> Result<T>) -> Result<T> {
    const MOST_RETRIES: usize = 100;
    let is_disturbed = |result: &Result<T>| result.as_ref().is_err_and(|error| error.is::<Changed>());
    (0..MOST_RETRIES).map(|_| update()).find(|result| !is_disturbed(result)).unwrap_or_else(update)
}

fn writing(path: &Path, write: impl FnOnce() -> Result<()>) -> Result<()> {
    write().with_context(|| format!("cannot write {}", shown(path)))
}

/// Keeps other runs from replacing the file. Elsewhere than on Unix, a lock would keep us from reading it.
fn take_turn(path: &Path) -> Option<File> {
    let file = File::open(path).ok().filter(|_| cfg!(unix))?;
    // Our own turns are brief. A lock that lasts is another program's, perhaps of the one that started us.
    let deadline = Instant::now() + Duration::from_secs(5);
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    Some(file)
}

/// A file's next content, safely on the disk beside it. It is removed unless it takes the file's place.
struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| absolute(path));
        let folder = target.parent().context("it is not in a folder")?;
        let create = |draft: &Path| File::create_new(draft);
        let file = tempfile::Builder::new().prefix(".rulelens-").suffix(".tmp").make_in(folder, create)?;
        let mut content = file.as_file();
        if let Ok(existing) = fs::metadata(path) {
            ensure!(!existing.permissions().readonly(), "it is read-only");
            // Only some users may give a file away, and the others can still write it.
            #[cfg(unix)]
            let _ = std::os::unix::fs::fchown(content, Some(existing.uid()), Some(existing.gid()));
            content.set_permissions(existing.permissions())?;
        }
        content.write_all(bytes)?;
        content.sync_all()?;
        Ok(Self { file, target })
    }

    fn replace(self) -> Result<()> {
        self.file.persist(self.target).map_err(|failure| failure.error)?;
        Ok(())
    }
}
