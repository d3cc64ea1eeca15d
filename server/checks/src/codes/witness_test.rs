//! The fix that every diagnostic with a witness has: a test that fails until the fault is put right.

use rulelens_model::{Change, Code, Diagnostic, Fix, Given, Literal, NewTest, RuleBase, Subject, ValueSet};

pub(crate) fn fix(base: &RuleBase, diagnostic: &Diagnostic, given: Vec<Given>) -> Fix {
    let (mut expect, mut asserts) = (Vec::new(), None);
    let about = match &diagnostic.subject {
        Subject::Item(item) => {
            asserts = (diagnostic.code == Code::FailedAssertion).then_some(*item);
            base.get(*item).and_then(|item| item.label.clone())
        }
        Subject::Text(class) => {
            expect.extend(base.lookup(class).map(|name| Literal { name, set: ValueSet::all(), holds: true }));
            Some(class.clone())
        }
        Subject::None => None,
    };
    let code = diagnostic.code.as_str().replace('-', "_");
    let name = about.map_or(code.clone(), |about| format!("{about}_{code}"));
    let comment = asserts.is_none().then(|| "An expert should say what is expected in this case.".into());
    let test = NewTest { name, comment, given, expect: Some(expect), asserts };
    crate::wording::fix("Add this case as a test", Change::AddTests(vec![test]), false)
}
