//! PICT and ACTS models.

use std::path::Path;

use itertools::Itertools;
use rulelens_formats::{acts, pict};
use rulelens_model::{Source, Value};
use rulelens_testing::configuration::{Configurator, Effort};

use crate::checker::check;
use crate::{cover, limits};

fn read(text: &str) -> impl Source + use<> {
    if acts::is_model(text) { acts::read(Path::new("m.acts"), text) } else { pict::read(Path::new("m.pict"), text) }
}

/// Each fault, with the text that it is reported on.
fn faults(text: &str) -> Vec<String> {
    let describe = |fault: rulelens_model::Diagnostic| {
        let place = &text[fault.span.start as usize..fault.span.end as usize];
        format!("{} at {place}: {}", fault.severity.as_str(), fault.message.render(|_| String::new()))
    };
    read(text).diagnostics().into_iter().map(describe).collect()
}

fn valid_count(text: &str) -> String {
    assert_eq!(faults(text), [""; 0], "{text}");
    Configurator::new(read(text).base(), limits())
        .suitable(&[])
        .and_then(|all| all.count())
        .expect("a count")
        .to_string()
}

#[test]
fn pict_constraints_mean_what_picts_manual_says() {
    let head =
        "\u{feff}# disks\r\nFile system: FAT, FAT32 | VFAT, NTFS (10)\r\nSize: 10, 1e2, ~-1\r\nOther: <Size>, 7\r\n";
    for (constraints, count) in [
        ("", 36),
        (r#"IF [file SYSTEM] = "fat" THEN [Size] <= 10;"#, 32),
        ("IF [Size] = 100\n # why\n THEN [Other] = 7 ELSE [Other] <> 7;", 21),
        (r#"[File system] LIKE "f?t*";"#, 24),
        (r#"[File system] NOT IN {"FAT", "NTFS"}; [Size] in {10, -1}"#, 8),
        ("[Size] < [Other];", 12),
        ("[Size] = 10 OR [Size] = 100 AND [Other] = 7;", 15),
        ("NOT [Size] = 10 AND [Other] = 7;", 6),
        (r#"([File system] > "FAT");"#, 24),
        ("IF IsNegative([Size]) THEN IsPositive([Other]);", 33),
    ] {
        assert_eq!(valid_count(&format!("{head}{constraints}")), count.to_string(), "{constraints}");
    }
    assert_eq!(valid_count("If version: 1.1, 1.10, 2\nNot: a, b\n[If version] < 2;"), "4");
}

#[test]
fn acts_constraints_have_arithmetic_on_whole_numbers() {
    let head =
        "[System]\nName: x\n[Parameter]\na (int) : -3, 2, 7\nb (int): 2, 3\nc (boolean): TRUE, false\nd (enum): x, y\n";
    for (constraint, count) in [
        ("a + b * 2 > 6", 12),
        ("a / b = -1", 8),
        ("C1: a % b == 1 => c", 20),
        ("!c && d != \"x\" || a < -2", 12),
        ("((d) = (y)) => (c) => a = b", 19),
    ] {
        assert_eq!(
            valid_count(&format!("{head}[Constraint]\n-- note\n{constraint}")),
            count.to_string(),
            "{constraint}"
        );
    }
}

#[test]
fn names_and_values_that_look_the_same_are_the_same() {
    let spellings = ["caf\u{e9} au lait", "caf\u{e9}\u{a0}au\u{202f}lait", "cafe\u{301}\tau lait"];
    for (declared, used) in spellings.into_iter().cartesian_product(spellings) {
        let pict = format!(
            "{declared}: {declared}, tea\nB: <{used}>\n{{ {used}, B }} @ 2\n[{used}] = \"{used}\"; [B] LIKE \"{used}\";"
        );
        assert_eq!(valid_count(&pict), "1", "{pict}");
        let acts = format!("[Parameter]\na: {declared}, tea\n[Constraint]\na = \"{used}\"\n[Test Set]\na\n{used}");
        assert_eq!(valid_count(&acts), "1", "{acts}");
    }
    assert_eq!(valid_count("[Parameter]\ncaf\u{e9}: 1, 2\n[Constraint]\ncafe\u{301}\u{a0}= 1"), "1");
}

#[test]
fn a_sum_may_be_long() {
    let model = |terms| format!("[Parameter]\na: 0, 1, 2\n[Constraint]\n{} < 600", vec!["a"; terms].join(" + "));
    assert_eq!(valid_count(&model(501)), "2");
    assert_eq!(faults(&model(100_000)), ["error at +: the constraint has more than 500 arithmetic operators"]);
}

#[test]
fn mistakes_are_named_where_they_stand() {
    let head = "Size: 1, 2\nKind: Server | Datacenter, Desktop\n";
    for (rest, fault) in [
        ("[Sise] = 1;", "error at [Sise]: `Sise` is not a parameter; did you mean `Size`?"),
        ("IF [Size] = 1 [Kind] = \"x\";", "error at [Kind]: expected `THEN` here"),
        ("[Size] = \"big\";", "error at \"big\": `Size`, which holds numbers, cannot be compared with `big`"),
        ("[Size] < 1e99999;", "error at 1e99999: this number has too many digits"),
        ("size: 3", "error at size: `size` is already a parameter"),
        ("{ Size, Kind } @ x", "error at { Size, Kind } @ x: expected a sub-model, as in `{ A, B, C } @ 3`"),
        (
            "[Kind] = \"Datacenter\";",
            "warning at \"Datacenter\": `Kind` is never `Datacenter`; a constraint knows this value only as `Server`",
        ),
    ] {
        assert_eq!(faults(&format!("{head}{rest}")), [fault]);
    }
    assert_eq!(faults("[Parameter]\na (int): 1, x"), ["error at x: `x` is not of the type that `a` is declared with"]);
    let deep = faults(&format!("{head}{}[Size] = 1;", "(".repeat(100_000)));
    assert_eq!(deep, ["error at (: the constraint nests more than 100 deep: split it"]);
}

#[test]
fn sub_models_keep_negative_values_and_every_combination_under_constraints() {
    let text = "A: 0, 1, ~9\nB: 0, 1, 2\nC: 0, 1, ~8, ~9\nD: 0, 1, 2\nE: 0, 1\n{A, B, C} @ 3\n{B, C, D, E} @ 3\n\
                IF [A] = 1 THEN [D] <> 0; IF [D] = 1 THEN [B] = [E];";
    let model = read(text);
    (1..=5).for_each(|strength| check(model.base(), &cover(model.base(), strength, Effort::Normal), strength));
    let model = read("[Parameter]\na: 0, 1; 9\nb: x, y\nc: x, y\nd: true, false\n[Relation]\nR1: (a, b, c, 3)");
    let cases = cover(model.base(), 2, Effort::Normal);
    check(model.base(), &cases, 2);
    assert_eq!(cases.len(), 8 + 4);
}

#[test]
fn strength_one_obeys_constraints() {
    let model = read("A: 0, 1, 2\nB: 0, 1, 2\nC: 0, 1\n[A] <> [B]; IF [C] = 1 THEN [A] = 0 AND [B] = 1;");
    let cases = cover(model.base(), 1, Effort::Normal);
    check(model.base(), &cases, 1);
    assert_eq!(cases.len(), 3);
}

#[test]
fn weights_decide_the_cells_that_do_not_matter() {
    let model = read("A: 0, 1, 2, 3, 4, 5, 6, 7\nB: <A>\nC: x, y (1000)");
    let cases = cover(model.base(), 2, Effort::Normal);
    check(model.base(), &cases, 2);
    let rare = cases.iter().filter(|case| case[2].values[0] == Value::from("x")).count();
    assert!(cases.len() == 64 && rare < 16, "{rare} of {}", cases.len());
}

#[test]
fn parameters_may_have_more_values_than_a_word_has_bits() {
    let model =
        read(&format!("A: {}\nB: 0, 1, 100\nC: x, y\n[A] >= [B]; IF [C] = \"x\" THEN [A] > 60;", (0..150).join(", ")));
    check(model.base(), &cover(model.base(), 2, Effort::Normal), 2);
}

#[test]
#[should_panic(expected = "no row has")]
fn the_checker_misses_no_row() {
    let model = read("A: 0, 1, 2\nB: 0, 1\nC: 0, 1\n[A] <> [B];");
    check(model.base(), &cover(model.base(), 3, Effort::Normal)[1..], 3);
}
