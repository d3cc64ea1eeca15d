//! The checks' findings in the words of feature modelling.

use rulelens_model::{Code, Diagnostic, ItemId, Message, Related, RuleBase, Subject, message};

pub fn reword(base: &RuleBase, mut diagnostic: Diagnostic) -> Diagnostic {
    let (mut written, mut blames_tree) = (Vec::new(), false);
    for Related { subject, message, .. } in &mut diagnostic.related {
        let Subject::Item(item) = *subject else { continue };
        if let Some(meaning) = meaning_in_tree(base, item) {
            (*subject, *message, blames_tree) = (Subject::None, meaning.into(), true);
        } else {
            *message = message![item, " is one of the causes"];
            written.push(item);
        }
    }
    let tree = (blames_tree || written.is_empty()).then(|| Message::from("the feature tree"));
    let causes = Message::list(written.iter().map(|&item| item.into()).chain(tree));
    diagnostic.message = match (diagnostic.code, &diagnostic.subject) {
        (Code::DeadValue, Subject::Text(name)) => {
            message![format!("`{name}` is a dead feature: no product can have it, because of "), causes]
        }
        (Code::FalseOptional, Subject::Text(name)) => {
            let parent = base.lookup(name).and_then(|name| base.dialect.optional_under.get(&name));
            let parent = parent.map_or("its parent".into(), |&parent| format!("`{}`", base.text(parent)));
            message![
                format!("`{name}` is not declared mandatory, but every product with {parent} has it, because of "),
                causes
            ]
        }
        (Code::RedundantConstraint, &Subject::Item(item)) if !diagnostic.related.is_empty() => {
            message![item, " already follows from ", causes]
        }
        (Code::NoValidCase, &Subject::Item(item)) => match meaning_in_tree(base, item) {
            Some(meaning) => {
                format!("the model has no product: {meaning}, which the rest of the tree rules out").into()
            }
            None if diagnostic.related.is_empty() => message!["the model has no product: ", item, " is never true"],
            None => message!["the model has no product: ", item, " cannot be met together with ", causes],
        },
        _ => diagnostic.message,
    };
    diagnostic
}

/// Only the constraints that stand for the tree have documentation.
fn meaning_in_tree(base: &RuleBase, item: ItemId) -> Option<&str> {
    base.get(item)?.doc.as_deref()
}
