//! A folder of files to run the binary in.

mod editor;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub use editor::Editor;
use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

impl Sandbox {
    /// Each file is a relative path and its text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::with_prefix("rulelens").unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// As Helix spells it: with nothing escaped.
    pub fn uri(&self, name: &str) -> String {
        if name.starts_with("untitled:") { name.into() } else { format!("file://{}", self.path(name).display()) }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rulelens"));
        command.args(arguments).current_dir(self.0.path());
        command.env("XDG_CACHE_HOME", self.path(".cache")).env("NO_COLOR", "1");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}
