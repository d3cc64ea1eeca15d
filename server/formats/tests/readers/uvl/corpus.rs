use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rulelens_checks::{Budget, Progress, Verifier};
use rulelens_formats::uvl::FeatureModel;
use rulelens_model::{Code, Role, Source};

use crate::support::{corpus, diagnose, read_from_disk, subjects};

fn open(file: &str) -> FeatureModel {
    let path = corpus("uvl").0.join(file);
    FeatureModel::read(&path, &read_from_disk(&path).unwrap(), &mut read_from_disk)
}

fn count_core_features(model: &FeatureModel) -> usize {
    let mut base = model.base().clone();
    base.dialect.silenced = Code::ALL.iter().copied().filter(|&code| code != Code::ForcedValue).collect();
    let mut verifier = Verifier::new(Budget::default());
    verifier.absorb_all(&base);
    while verifier.advance(&base, &AtomicBool::new(false)) != Progress::Finished {}
    verifier.diagnostics(&base).len()
}

#[test]
#[ignore = "reads the corpus"]
fn corpus_models_have_the_reference_results() {
    for (file, expected) in corpus("uvl").1.as_object().unwrap() {
        let names = |key: &str| expected[key].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).sorted();
        let model = open(file);
        let found = diagnose(&model);
        assert_eq!(expected["features"], model.base().names_with_role(Role::Finding).len(), "{file}");
        assert_eq!(subjects(&model, &found, Code::DeadValue), names("dead").collect_vec(), "{file}");
        // The reference also lists the children of dead features, which their parents imply vacuously.
        let false_optional = names("false_optional").filter(|name| !names("dead").contains(name)).collect_vec();
        assert_eq!(subjects(&model, &found, Code::FalseOptional), false_optional, "{file}");
        let usual = [Code::DeadValue, Code::FalseOptional, Code::RedundantConstraint];
        assert_eq!(found.iter().find(|found| !usual.contains(&found.code)), None, "{file}");
        assert_eq!(expected["core_count"], count_core_features(&model), "{file}");
    }
}

#[test]
#[ignore = "reads the corpus"]
fn corpus_language_samples_are_read_and_the_faulty_ones_refused() {
    let errors = |file: &str| open(&format!("language/{file}.uvl")).diagnostics().iter().map(|e| e.code).collect_vec();
    let sound = ["syntax/comments", "composition/Pizzas-imports/Pizzas", "complex/bike", "language_level/all"];
    for file in sound.into_iter().chain(["complex/Sundermann2024_Pizza"]) {
        assert_eq!(errors(file), [], "{file}");
    }
    assert_eq!(errors("faulty/wrongindent"), [Code::SyntaxError]);
    assert_eq!(errors("faulty/missingreference"), [Code::DanglingCondition; 2]);
}
