//! UVL feature models.

use serde_json::json;

use crate::support::{Editor, Sandbox};

const TREE: &str = "features\n\tCar\n\t\tmandatory\n\t\t\tEngine\n\t\toptional\n\t\t\tRadio\n\t\t\t\"Sun roof\"\n";

#[test]
fn a_feature_is_judged_explained_and_found_in_the_editor() {
    let sandbox = Sandbox::new(&[("car.uvl", &format!("{TREE}constraints\n\tEngine => !Radio\n"))]);
    let mut editor = Editor::start(&sandbox);
    editor.open("car.uvl");
    let dead = editor.diagnostics("car.uvl").remove(0);
    assert_eq!((&dead["code"], &dead["range"]), (&json!("dead-value"), &editor.range_of("car.uvl", "Radio")));
    assert!(editor.hover("car.uvl", "Engine =>").contains("**core**"));
    let optional = editor.hover("car.uvl", "Sun roof");
    assert!(!optional.contains("**core**") && !optional.contains("path"), "{optional}");
    let refusal = editor.refusal("rulelens/runTests", json!({"uri": sandbox.uri("car.uvl")}));
    assert!(refusal["message"].as_str().unwrap().contains("run `rulelens test car.uvl TABLE`"));
    editor.replace("car.uvl", "!Radio", "Radio");
    assert_eq!(editor.codes("car.uvl"), ["false-optional"]);
}

#[test]
fn the_fix_takes_the_heading_with_the_last_constraint() {
    let sandbox = Sandbox::new(&[("car.uvl", &format!("{TREE}constraints\n\tEngine\n\tRadio => Car\n\tCar\n"))]);
    sandbox.run(&["check", "--fix", "car.uvl"]);
    assert_eq!(sandbox.read("car.uvl"), TREE);
}

#[test]
fn an_imported_model_is_judged_as_part_of_its_importer() {
    let fleet = "imports\n\tcar as c\nfeatures\n\tFleet\n\t\tmandatory\n\t\t\tc.Car\nconstraints\n\t!c.Radio\n";
    let sandbox = Sandbox::new(&[("car.uvl", TREE), ("fleet.uvl", fleet)]);
    let found = sandbox.run(&["check", "--format", "json"]).json();
    assert_eq!(found.as_array().unwrap().len(), 1);
    assert_eq!(json!([found[0]["file"], found[0]["line"], found[0]["subject"]]), json!(["car.uvl", 6, "c.Radio"]));
}
