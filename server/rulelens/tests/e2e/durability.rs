//! A kill, a full disk or another run while a file is written loses nothing.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output, Stdio};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const MAIN: &str = "main.rulebase";
const RUN: &str = ".rulelens/main.rulebase.json";
/// Each command, and the file that it replaces.
const WRITERS: [(&[&str], &str); 5] = [
    (&["check", "--fix", MAIN], MAIN),
    (&["fmt", MAIN], MAIN),
    (&["prune", "--write", MAIN], MAIN),
    (&["review", MAIN], MAIN),
    (&["test", MAIN], RUN),
];

/// Something for each command to change, in files that are longer than one block.
fn sandbox() -> Sandbox {
    let rules = format!(
        "# {}\n\nfinding   a, b, e, f\nclass c, d\nif a then c\nif a and b then c\nif b or e or f then d\n\
         test t: given a, b expect c and d\n",
        "Why. ".repeat(400).trim_end()
    );
    let sandbox = Sandbox::new(&[(MAIN, &rules), ("answers", "p\nq\n")]);
    assert_eq!(sandbox.run(&["test", MAIN]).status, 0);
    sandbox.write(MAIN, format!("{rules}test u: given b expect d\n"));
    sandbox
}

fn start(sandbox: &Sandbox, mut command: Command) -> Child {
    let answers = File::open(sandbox.path("answers")).unwrap();
    command.stdin(answers).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// No file can grow beyond one block. The write that tries kills the process, unless `prelude` has it fail instead.
fn run_out_of_room(sandbox: &Sandbox, prelude: &str, arguments: &[&str]) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{prelude}; ulimit -c 0; ulimit -f 1; exec \"$0\" \"$@\"")]);
    shell.arg(env!("CARGO_BIN_EXE_rulelens")).args(arguments).current_dir(sandbox.path(""));
    start(sandbox, shell).wait_with_output().unwrap()
}

/// The lengths of those beside a file.
fn drafts(sandbox: &Sandbox, file: &str) -> Vec<u64> {
    let entries = fs::read_dir(sandbox.path(file).parent().unwrap()).unwrap().flatten();
    let drafts = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "tmp"));
    drafts.filter_map(|draft| Some(draft.metadata().ok()?.len())).collect()
}

#[test]
fn a_kill_in_the_middle_of_a_write_leaves_the_old_file_and_the_next_run_works() {
    for (arguments, file) in WRITERS {
        let sandbox = sandbox();
        let before = sandbox.read(file);
        let killed = run_out_of_room(&sandbox, ":", arguments);
        assert!(
            killed.status.signal().is_some() && matches!(drafts(&sandbox, file)[..], [length] if length > 0),
            "{killed:?}"
        );
        assert_eq!(sandbox.read(file), before, "{arguments:?}");
        start(&sandbox, sandbox.command(arguments)).wait_with_output().unwrap();
        assert_ne!(sandbox.read(file), before, "{arguments:?}");
    }
}

#[test]
fn a_full_disk_is_reported_and_leaves_the_old_file_and_no_draft() {
    for (arguments, file) in WRITERS {
        let sandbox = sandbox();
        let before = sandbox.read(file);
        let ran = run_out_of_room(&sandbox, "trap '' XFSZ", arguments);
        assert!(String::from_utf8_lossy(&ran.stderr).contains(&format!("cannot write {file}: ")), "{ran:?}");
        // The tests' verdict stands without a stored run.
        assert_eq!(ran.status.code(), Some(if file == RUN { 0 } else { 2 }), "{ran:?}");
        assert_eq!((sandbox.read(file), drafts(&sandbox, file)), (before, vec![]), "{arguments:?}");
    }
}

#[test]
fn what_is_saved_while_a_command_works_is_not_overwritten() {
    for (arguments, _) in WRITERS.into_iter().filter(|(_, file)| *file == MAIN) {
        let sandbox = sandbox();
        let saved = format!("{}# Typed meanwhile.\n", sandbox.read(MAIN));
        // Holding the turn to replace the file keeps the command waiting with its draft.
        let turn = File::open(sandbox.path(MAIN)).unwrap();
        turn.lock().unwrap();
        let mut command = start(&sandbox, sandbox.command(arguments));
        while drafts(&sandbox, MAIN).is_empty() && command.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        sandbox.write(MAIN, &saved);
        drop(turn);
        let (ran, after) = (command.wait_with_output().unwrap(), sandbox.read(MAIN));
        assert!(after.starts_with(&saved), "{ran:?}");
        // An answer cannot be worked out again, so it is added to the new text.
        assert_eq!(after.contains("reviewed_1"), arguments[0] == "review", "{ran:?}");
        assert_eq!(String::from_utf8_lossy(&ran.stderr).contains("changed while"), after == saved, "{ran:?}");
    }
}

#[test]
fn reviews_at_the_same_time_keep_every_answer() {
    const REVIEWS: usize = 8;
    for (name, ledger) in [(MAIN, MAIN), ("m.pict", "m.pict.review.jsonl")] {
        let sandbox =
            Sandbox::new(&[(MAIN, "finding a, b\nclass c\nif a or b then c\n"), ("m.pict", "A: 1, 2\nB: 1, 2\n")]);
        let at_the_question = |_| {
            let mut review = sandbox.command(&["review", name]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
            review.as_mut().unwrap().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            review.unwrap()
        };
        let mut reviews = (0..REVIEWS).map(at_the_question).collect_vec();
        reviews.iter_mut().for_each(|review| review.stdin.take().unwrap().write_all(b"p\nq\n").unwrap());
        assert!(reviews.into_iter().all(|review| review.wait_with_output().unwrap().status.success()));
        let text = sandbox.read(ledger);
        let tests = text.lines().filter(|line| line.starts_with("test ")).unique().count();
        assert_eq!(tests + text.matches("\"status\"").count(), REVIEWS, "{text}");
    }
}

#[test]
fn runs_that_are_stored_at_the_same_time_leave_one_whole_run() {
    let sandbox = sandbox();
    fs::remove_dir_all(sandbox.path(".rulelens")).unwrap();
    for run in (0..8).map(|_| start(&sandbox, sandbox.command(&["test", MAIN]))).collect_vec() {
        let ran = run.wait_with_output().unwrap();
        assert!(ran.status.success() && ran.stderr.is_empty(), "{ran:?}");
    }
    assert_eq!((sandbox.run(&["graph", MAIN, "--coverage"]).status, drafts(&sandbox, RUN)), (0, vec![]));
}

#[test]
fn a_damaged_or_newer_run_is_reported_and_never_shown() {
    let sandbox = sandbox();
    sandbox.run(&["test", MAIN]);
    let whole = sandbox.read(RUN);
    for (stored, cause) in [
        (String::new(), "damaged"),
        (whole[..whole.len() / 2].into(), "damaged"),
        (whole.replacen("\"counted\":2", "\"counted\":3", 1), "damaged"),
        (whole.replacen("\"version\":1", "\"version\":2", 1), "format version 2"),
    ] {
        sandbox.write(RUN, &stored);
        for arguments in [&["graph", MAIN, "--coverage"][..], &["prune", "--write", MAIN]] {
            let ran = sandbox.run(arguments);
            assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause), "{stored}: {ran:?}");
        }
        let mut editor = Editor::start(&sandbox);
        editor.open(MAIN);
        assert!(editor.wait_for("window/showMessage")["message"].as_str().unwrap().contains(cause));
        assert_eq!(editor.request("rulelens/coverage", json!({"uri": sandbox.uri(MAIN)})), Value::Null);
        assert_eq!(
            editor.request("textDocument/codeLens", editor.document(MAIN))[0]["command"]["title"],
            "not run yet"
        );
        assert_eq!((sandbox.read(RUN), sandbox.run(&["test", MAIN]).status), (stored, 0));
        assert_eq!(sandbox.read(RUN), whole);
    }
}
