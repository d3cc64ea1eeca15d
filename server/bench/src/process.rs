//! Times one command from outside.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

pub struct Finished {
    pub time: Duration,
    /// In bytes, where the system tells and the command lived long enough to be asked.
    pub memory: Option<u64>,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The time runs until the command closes its output.
pub fn measure(command: &mut Command, timeout: Duration) -> Result<Finished> {
    let mut errors = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let mut output = child.stdout.take().context("no output")?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut stdout = String::new();
        sender.send(output.read_to_string(&mut stdout).map(|_| (start.elapsed(), stdout)))
    });
    let mut memory = None;
    let (time, stdout) = loop {
        match receiver.recv_timeout(Duration::from_millis(5)) {
            Err(RecvTimeoutError::Timeout) if start.elapsed() < timeout => memory = peak_memory(child.id()).or(memory),
            Ok(read) => break read?,
            Err(_) => {
                child.kill()?;
                child.wait()?;
                bail!("over {} s", timeout.as_secs());
            }
        }
    };
    let status = child.wait()?.code();
    errors.rewind()?;
    Ok(Finished { time, memory, status, stdout, stderr: std::io::read_to_string(errors)? })
}

/// The most memory that a running process has had resident, in bytes. Only Linux tells this and what follows.
pub fn peak_memory(process: u32) -> Option<u64> {
    memory(process, "VmHWM:")
}

pub fn resident_memory(process: u32) -> Option<u64> {
    memory(process, "VmRSS:")
}

/// User and system time.
pub fn cpu_ticks(process: u32) -> Option<u64> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
}

fn memory(process: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
}
