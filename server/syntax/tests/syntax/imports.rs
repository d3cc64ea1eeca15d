use std::path::{Path, PathBuf};

use rulelens_model::Source;
use rulelens_syntax::imports;

use crate::support::*;

#[test]
fn diamonds_and_cycles_read_each_file_once_with_imports_first() {
    let program = open(&[
        ("rules/main", "if a then root\nimport \"left\"\nimport \"./sub\\right\""),
        ("rules/left", "import \"../shared\"\nif a then left"),
        ("rules/sub/right", "import \"../../shared\"\nimport \"../main\"\nif a then right"),
        ("shared", "finding a\nif a then shared"),
    ]);
    assert_eq!(errors(&program), [""; 0]);
    assert_eq!(items(&program), ["shared", "left", "right", "root"].map(|name| format!("if a then {name} = true")));
}

#[test]
fn a_missing_import_is_the_only_error_until_it_appears() {
    let main = "import \"labs\"\nclass sick, ill\nif level >= mid and titre > 3 then sick, level = mid\ntest t: given titre = 4";
    let mut program = open(&[("main", main)]);
    assert_eq!(errors(&program), ["syntax-error «import \"labs\"» cannot import \"labs\": there is no such file"]);
    for name in ["titre", "ill"] {
        assert!(!program.base().is_dangling(program.base().lookup(name).unwrap()), "{name}");
    }
    assert!(program.depends_on(Path::new("labs")));
    program.forget(Path::new("labs"));
    program.update(reader(&[("labs", "finding titre: int\nhypothesis level: low | mid")]));
    assert_eq!((errors(&program).len(), items(&program).len()), (0, 2));
    assert!(program.base().is_dangling(program.base().lookup("ill").unwrap()));
}

#[test]
fn imports_are_listed_without_parsing() {
    let text = "IMPORT # here\n \"../a\" # import \"b\"\ncases \"c\"";
    assert_eq!(imports(Path::new("/x/y/main"), text), [PathBuf::from("/x/a")]);
    let text = "import \"a\"\nif İ then important\nImport\n\n“b”\ncases \"c\"";
    assert_eq!(imports(Path::new("main"), text), ["a", "b"].map(PathBuf::from));
}
