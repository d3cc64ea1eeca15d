//! `rulelens review`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rulelens_ide::configuration::{Addition, Over, Question, Verdict, record, round};
use rulelens_ide::testing::Context;

use super::{Combined, strength};
use crate::cli::input::{load_runnable, with_context};
use crate::cli::{self, Outcome, counted, printable};
use crate::files;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// What to combine
    #[arg(long, value_enum, default_value_t)]
    over: Combined,
    /// The strength to start at
    #[arg(long, value_name = "T", default_value_t = 2, value_parser = strength)]
    strength: usize,
    /// Ask only about cases that the constraints allow
    #[arg(long)]
    only_valid: bool,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    unknown: usize,
    /// Where the tests went.
    saved_in: Option<PathBuf>,
    /// Set while the last answer could not be written, or when the review could not go on.
    trouble: Option<Outcome>,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let (mut tally, mut out) = (Tally::default(), io::stdout());
    let ending = match ask_rounds(arguments, &mut tally, &mut out) {
        Ok(ending) => ending,
        Err(error) if tally.passed + tally.failed + tally.unknown == 0 => return Err(error),
        Err(error) => {
            tally.trouble = Some(cli::fail(&error));
            "Stopped; the answers so far are saved.".into()
        }
    };
    let Tally { passed, failed, unknown, saved_in, trouble } = tally;
    writeln!(
        out,
        "{ending} {}: {passed} passed, {failed} failed, {unknown} not known.",
        counted(passed + failed + unknown, "answer")
    )?;
    if let Some(path) = saved_in {
        let rules = files::absolute(&arguments.file);
        let table = if path == rules { String::new() } else { format!(" {}", files::shown(&path)) };
        writeln!(out, "Run them with: rulelens test {}{table}", files::shown(&rules))?;
    }
    Ok(trouble.unwrap_or(if failed > 0 { Outcome::Faults } else { Outcome::Clean }))
}

/// Returns how the review ended, in words.
fn ask_rounds(arguments: &Arguments, tally: &mut Tally, out: &mut impl Write) -> Result<String> {
    for strength in arguments.strength.. {
        let model = load_runnable(&arguments.file)?;
        let ask = |context: &Context| round(&model, context, arguments.over.into(), strength, arguments.only_valid);
        let round = with_context(&model, &[], ask)?.map_err(|cause| anyhow!(cause))?;
        for (question, number) in round.questions.iter().zip(1..) {
            writeln!(out, "Case {number} of {} at strength {strength}", round.questions.len())?;
            show(question, out)?;
            if !settle(arguments, question, tally, out)? {
                return Ok("Stopped; the next review goes on from here.".into());
            }
            writeln!(out)?;
        }
        if tally.failed > 0 {
            return Ok(format!("The review ends at strength {strength}, where the rules gave a wrong answer."));
        } else if round.is_last {
            break;
        }
    }
    Ok("Nothing is left to ask.".into())
}

fn show(question: &Question, out: &mut impl Write) -> io::Result<()> {
    let width = question.given.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    for (name, value) in &question.given {
        writeln!(out, "  {:width$}  {}", printable(name), printable(value))?;
    }
    writeln!(out, "{}{}", question.headline, if question.details.is_empty() { "." } else { ":" })?;
    question.details.iter().try_for_each(|detail| writeln!(out, "  {}", printable(detail)))
}

/// Asks until there is a verdict that can be saved, and saves it. False when the user leaves.
fn settle(arguments: &Arguments, question: &Question, tally: &mut Tally, out: &mut impl Write) -> Result<bool> {
    loop {
        let Some(choice) = prompt("Is that right? [p]ass, [f]ail, [d]on't know, [q]uit: ", out)? else {
            return Ok(false);
        };
        let verdict = match choice.to_lowercase().as_str() {
            "p" | "pass" | "y" | "yes" => Verdict::Pass,
            "d" | "?" | "don't know" => Verdict::Unknown,
            "q" | "quit" => return Ok(false),
            "f" | "fail" | "n" | "no" => {
                let words = match question.over {
                    Over::Parts => "The right answer (a condition, `valid` or `invalid`): ",
                    Over::Requirements => "The right configurations (a condition that picks them out, or `nothing`): ",
                };
                let Some(right) = prompt(words, out)? else { return Ok(false) };
                Verdict::Fail(right)
            }
            _ => continue,
        };
        match keep(arguments, question, &verdict) {
            Ok(Ok(addition)) => {
                tally.trouble = None;
                match verdict {
                    Verdict::Pass => tally.passed += 1,
                    Verdict::Fail(_) => tally.failed += 1,
                    Verdict::Unknown => tally.unknown += 1,
                }
                tally.saved_in = (verdict != Verdict::Unknown).then_some(addition.path).or(tally.saved_in.take());
                return Ok(true);
            }
            Ok(Err(cause)) => writeln!(out, "Not saved: {}", printable(&cause))?,
            // The next line of a script is the answer to the next case.
            Err(error) if !io::stdin().is_terminal() => return Err(error),
            Err(error) => {
                tally.trouble = Some(cli::fail(&error));
                writeln!(out, "Not saved. Put that right and answer again, or quit.")?;
            }
        }
    }
}

/// Saves a verdict, or says what is wrong with it.
fn keep(arguments: &Arguments, question: &Question, verdict: &Verdict) -> Result<Result<Addition, String>> {
    files::until_undisturbed(|| {
        // The file has grown by the earlier answers, and may have been edited meanwhile.
        let model = load_runnable(&arguments.file)?;
        let recorded = record(&model, question, verdict);
        if let Ok(addition) = &recorded {
            // A test's name is new only in the text that it was chosen for.
            match model.text(&addition.path).map(String::from) {
                Some(old) => files::write_text(&addition.path, &old, &format!("{old}{}", addition.text))?,
                None => files::append_lines(&addition.path, &addition.text)?,
            }
        }
        Ok(recorded)
    })
}

/// `None` at the end of the input.
fn prompt(words: &str, out: &mut impl Write) -> io::Result<Option<String>> {
    write!(out, "{words}")?;
    out.flush()?;
    let line = io::stdin().lines().next().transpose()?;
    if line.is_none() {
        writeln!(out)?;
    }
    Ok(line.map(|line| line.trim().to_string()))
}
