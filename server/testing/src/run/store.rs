//! The stored form of a run. The caller does the reading and writing.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use super::Run;

/// Beside the rule file. It holds a `.gitignore` that ignores all of it.
pub const FOLDER: &str = ".rulelens";
const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("the stored run is damaged; run the tests again to replace it")]
    Damaged,
    #[error(
        "the stored run has format version {0}, and this RuleLens reads version {VERSION}; run the tests again to replace it"
    )]
    OtherVersion(u64),
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    version: u64,
    checksum: String,
    /// Where the rule file was, so that the tables of a project that has moved are found again.
    folder: String,
    #[serde(borrow)]
    run: &'a RawValue,
}

/// Where the last run of a rule file is kept.
pub fn stored_path(rules: &Path) -> PathBuf {
    let mut name = rules.file_name().unwrap_or_default().to_os_string();
    name.push(".json");
    rules.with_file_name(FOLDER).join(name)
}

impl Run {
    pub fn encode(&self, rules: &Path) -> serde_json::Result<Vec<u8>> {
        let run = serde_json::value::to_raw_value(self)?;
        let folder = rules.parent().unwrap_or(rules).to_string_lossy().into();
        serde_json::to_vec(&Envelope { version: VERSION, checksum: checksum(&run), folder, run: &run })
    }

    pub fn decode(stored: &[u8], rules: &Path) -> Result<Self, StoreError> {
        let Versioned { version } = serde_json::from_slice(stored).map_err(|_| StoreError::Damaged)?;
        if version != VERSION {
            return Err(StoreError::OtherVersion(version));
        }
        let envelope = serde_json::from_slice::<Envelope>(stored).ok().filter(|it| it.checksum == checksum(it.run));
        let envelope = envelope.ok_or(StoreError::Damaged)?;
        let mut run: Self = serde_json::from_str(envelope.run.get()).map_err(|_| StoreError::Damaged)?;
        for table in &mut run.tables {
            if let Ok(relative) = table.path.strip_prefix(&envelope.folder) {
                table.path = rules.parent().unwrap_or(rules).join(relative);
            }
        }
        Ok(run)
    }
}

fn checksum(run: &RawValue) -> String {
    format!("{:016x}", xxh3_64(run.get().as_bytes()))
}
