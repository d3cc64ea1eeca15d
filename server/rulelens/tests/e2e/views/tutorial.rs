//! Follows docs/tutorial.md as its reader would.
//!
//! A `rulebase` block is added to the file, and a `diff` block changes it. In a `console` block each command must print
//! the lines below it, where `…` stands for any number of lines.

use std::fs::File;

use itertools::Itertools;

use crate::support::Sandbox;

const TUTORIAL: &str = include_str!("../../../../../docs/tutorial.md");
const FILE: &str = "loans.rulebase";

#[test]
fn every_command_of_the_tutorial_prints_what_it_shows() {
    let sandbox = Sandbox::new(&[(FILE, "")]);
    let mut commands = 0;
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("rulebase", text) => sandbox.write(FILE, [&sandbox.read(FILE), text].join("\n").trim_start()),
            ("diff", diff) => {
                let side = |sign| diff.lines().filter_map(|line| line.strip_prefix(sign)).join("\n");
                assert!(sandbox.read(FILE).contains(&side('-')), "the file lacks what is changed here:\n{diff}");
                sandbox.write(FILE, sandbox.read(FILE).replacen(&side('-'), &side('+'), 1));
            }
            ("console", session) => {
                for step in session.split("$ rulelens ").skip(1) {
                    follow(&sandbox, step);
                    commands += 1;
                }
            }
            (language, _) => panic!("a block of `{language}` would go unchecked"),
        }
    }
    assert_eq!(commands, TUTORIAL.lines().filter(|line| line.starts_with("$ ")).count());
}

fn follow(sandbox: &Sandbox, step: &str) {
    let (command, shown) = step.split_once('\n').unwrap();
    let (arguments, file) = command.split_once(" > ").map_or((command, None), |(left, file)| (left, Some(file)));
    // One file for both streams keeps their lines in the order that a terminal shows.
    let create = |name| File::create(sandbox.path(name)).unwrap();
    let terminal = create("terminal");
    let mut program = sandbox.command(&shlex::split(arguments).unwrap().iter().map(String::as_str).collect_vec());
    let status = program.stdout(file.map_or(terminal.try_clone().unwrap(), create)).stderr(terminal).status().unwrap();
    let printed = sandbox.read("terminal");
    assert!(matches!(status.code(), Some(0 | 1)), "rulelens {command} fails:\n{printed}");
    let (shown, lines) = (shown.lines().collect_vec(), printed.lines().map(str::trim_end).collect_vec());
    assert!(matches(&shown, &lines), "rulelens {command} prints:\n{printed}");
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["…", rest @ ..] => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}
