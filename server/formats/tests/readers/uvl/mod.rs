#![allow(clippy::unwrap_used)]

mod corpus;
mod random;

use std::path::{Path, PathBuf};

use rulelens_formats::uvl::{FeatureModel, imports};

use crate::support::{Folder, assert_reports};

const CAR: &str = "features\n\tCar\n\t\toptional\n\t\t\tRadio {Price 2}\n\t\t\t\"Sun roof\" {Price 5}\n";

fn read(folder: Folder) -> FeatureModel {
    FeatureModel::read(folder.root().0, folder.root().1, &mut |path| folder.read(path))
}

fn report_on(files: &[(&str, &str)]) -> Vec<String> {
    Folder(files).report(&read(Folder(files)))
}

fn report(text: &str) -> Vec<String> {
    report_on(&[("m.uvl", text)])
}

/// The constraint stands on line 7.
fn car(constraints: &str) -> String {
    format!("{CAR}constraints\n\t{constraints}\n")
}

fn fixed(text: &str) -> String {
    let folder = Folder(&[("m.uvl", text)]);
    let once = folder.fixed(&read(folder));
    if once == text { once } else { fixed(&once) }
}

#[test]
fn verdicts_name_their_causes() {
    assert_eq!(
        report(&car("Radio\n\tRadio => !\"Sun roof\"\n\tRadio => Car")),
        [
            "4 false-optional [Radio]: `Radio` is not declared mandatory, but every product with `Car` has it, because of line 7",
            "5 dead-value [\"Sun roof\"]: `Sun roof` is a dead feature: no product can have it, because of line 7 and line 8",
            "9 redundant-constraint [Radio => Car]: line 9 already follows from the feature tree",
        ]
    );
    assert_eq!(
        report(&car("!Car")),
        ["7 no-valid-case [!Car]: the model has no product: line 7 cannot be met together with the feature tree"]
    );
}

#[test]
fn layout_does_not_matter() {
    let plain = car("!Radio");
    for text in [
        plain.replace('\n', "\r\n"),
        plain.replace('\t', "  "),
        format!("\u{feff}{}", plain.replace('\n', " // note\n")),
        plain.replace("optional", "Optional /* a * b **/").replace("features", "FEATURES"),
        plain.replace("{Price 5}", "{\nabstract, doc \"it's {1}\", tags ['a', -1.5, {b true}],\n}"),
        plain.replace("!Radio\n", "!(\nRadio)"),
    ] {
        assert_reports(report(&text), &["4 dead-value [Radio]"]);
    }
}

#[test]
fn keywords_of_other_places_are_names() {
    assert_reports(report("features\n Type\n  or\n   String\n   sum\n   Größe\nconstraints\n !sum"), &["5 dead-value"]);
}

#[test]
fn constraints_among_attributes_count_but_are_not_removed() {
    let text = "features\n A {constraint !B, constraints [!B | C, !C]}\n  optional\n   B\n   C\n";
    assert_reports(report(text), &["2 redundant-constraint [!B | C]", "4 dead-value", "5 dead-value"]);
    assert_eq!(fixed(text), text);
}

#[test]
fn typed_features_are_compared_exactly() {
    let text = "features\n A\n  optional\n   Integer N\n   Real X\n   String S\n   B\n   C\n   D\nconstraints\n \
                B => 3 < N & N < 4\n C => 3 < X & X < 4\n D => S == 'a' & S == 'b'";
    assert_reports(report(text), &["7 dead-value [B]", "9 dead-value [D]"]);
}

#[test]
fn aggregates_count_selected_features() {
    assert_reports(report(&car("sum(Price) < 5")), &["5 dead-value"]);
    assert_reports(report(&car("avg(Price) < 3")), &["5 dead-value"]);
    assert_reports(report(&car("floor(avg(Price)) == 3")), &["4 false-optional", "5 false-optional"]);
    for arguments in ["Price, Radio", "Radio, Price"] {
        assert_reports(report(&car(&format!("sum({arguments}) < 2"))), &["4 dead-value"]);
    }
}

#[test]
fn each_copy_of_a_feature_counts() {
    let text = car("sum(Price) == 6").replace("Radio", "Radio cardinality [1..3]");
    assert_reports(report(&text), &["4 false-optional", "5 dead-value"]);
    assert_reports(report(&text.replace("1..3", "1..2")), &["7 no-valid-case"]);
}

#[test]
fn a_bad_constraint_gets_one_error_that_says_what_to_write() {
    for (constraint, error) in [
        ("Radio && Car", "syntax-error [&]: expected a feature (UVL writes `&` and `|` singly)"),
        ("Radio = Car", "syntax-error [=]: expected an operator"),
        ("(Radio | Car", "syntax-error [Car]: expected an operator or `)`, but the line ends here"),
        ("Radio.Price + 1", "syntax-error [Radio.Price + 1]: this is a value"),
        ("1 < Radio.Price < 3", "syntax-error [1 < Radio.Price]: this is a condition"),
        ("Radio > 1", "type-error [Radio]: `Radio` is Boolean"),
        ("Radio.Price == 'a'", "type-error [Radio.Price == 'a']: this compares a string with a number"),
        ("Raido", "dangling-condition [Raido]: there is no feature `Raido`; did you mean `Radio`?"),
        (
            "Radio.Prize > 1",
            "dangling-condition [Radio.Prize]: `Radio` has no attribute `Prize`; did you mean `Price`?",
        ),
        ("sum(Cost) > 1", "dangling-condition [Cost]: no feature has an attribute `Cost`"),
        (&"(".repeat(100_000), "syntax-error [(]: this is nested more than 200 levels deep"),
    ] {
        assert_reports(report(&car(constraint)), &[&format!("7 {error}")]);
    }
}

#[test]
fn the_other_constraints_are_still_judged() {
    assert_reports(report(&car("(Car &\n\t!Radio")), &["4 dead-value", "7 syntax-error"]);
}

#[test]
fn nothing_is_proved_of_a_broken_tree() {
    for (tree, error) in [
        ("  or\n   B\n   3D", "5 syntax-error [3]: expected the name of a feature (in double quotes"),
        ("  or\n   B\n   B", "5 duplicate-name [B]"),
        ("  or\n   B\n  optional", "5 syntax-error [optional]: this group has no features"),
        ("  or\n    B\n   C", "5 syntax-error [C]: this line is indented like none"),
        ("  B\n   or\n    C", "3 syntax-error [B]: expected a group"),
        (" B", "3 syntax-error [B]: a model has one root feature"),
        ("  [2..1]\n   B", "3 syntax-error [[2..1]]: the lower bound"),
    ] {
        assert_reports(report(&format!("features\n A\n{tree}\nconstraints\n B")), &[error]);
    }
}

#[test]
fn no_prefix_of_a_model_upsets_the_reader() {
    let text = car("avg(Price, Car) > -1.5 => !(\"Sun roof\" <=> len('é') == 1)").replace("optional", "[0..*]");
    for (end, _) in text.char_indices() {
        assert!(report(&text[..end]).len() <= 3, "{}", &text[..end]);
    }
}

#[test]
fn fixes_keep_comments_and_quote_names() {
    assert_eq!(fixed(&car("Radio => Sunroof // why")), car("Radio => \"Sun roof\" // why"));
    assert_eq!(fixed(&car("Radio => \"Sun rof\"")), car("Radio => \"Sun roof\""));
    assert_eq!(fixed(&car("!Radio\n\tCar // why")), car("!Radio\n\t// why"));
    assert_eq!(fixed(&car("Car\n\tRadio => Car\n\tCar")), CAR);
}

const FLEET: &str = "imports\n parts.Car as a\n parts.Car as b\nfeatures\n Fleet\n  mandatory\n   a.Car\n   b.Car\n";

#[test]
fn each_alias_of_an_import_has_features_of_its_own() {
    assert_eq!(imports(Path::new("x/m.uvl"), FLEET), ["x/parts/Car.uvl"; 2].map(PathBuf::from));
    let root = format!("{FLEET}constraints\n !a.Radio");
    assert_reports(
        report_on(&[("m.uvl", &root), ("parts/Car.uvl", &car("Radio => \"Sun roof\""))]),
        &["4 dead-value [Radio]: `a.Radio`"],
    );
}

#[test]
fn a_faulty_import_gets_one_error() {
    let root = "imports\n Car\nfeatures\n Fleet\n  optional\n   Car.Car\nconstraints\n Car.Radio";
    assert_reports(report(root), &["2 syntax-error [Car]: `Car.uvl` cannot be read: no such file"]);
    let with_car = |root: &str, car| report_on(&[("m.uvl", root), ("Car.uvl", car)]);
    assert_reports(with_car(&root.replace("Car.Car", "Car.Radio2"), CAR), &["6 dangling-condition [Car.Radio2]: only"]);
    assert_reports(
        with_car(&root.replace("Car.Car", "B"), CAR),
        &["8 dangling-condition [Car.Radio]: `Car` is imported"],
    );
    let circular = "imports\n m\nfeatures\n Car\n  optional\n   Radio\n   m.Fleet";
    assert!(with_car(root, circular).iter().any(|line| line.starts_with("2 syntax-error [m]: `m` imports this file")));
}
