use itertools::Itertools;
use rulelens_logic::Limits;
use rulelens_model::{
    Code, Diagnostic, Expr, Fix, ItemKind, NameId, Related, Role, RuleBase, Subject, Type, Value, ValueSet, Vertex,
    VertexSet, did_you_mean, nearest,
};

use crate::vocabulary::nearest_name;
use crate::wording::{home, on_name};

crate::page::define! {
    /// No class, constraint, assertion or requirement depends on this hypothesis, so concluding it leads nowhere. It may be
    /// a misspelt name, or a result that should be declared as a `class`.
    ///
    /// The same goes for a word that an undeclared hypothesis is given and that nothing tests.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class measles
    /// if fever and rash then measles
    /// if rash then mesles
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class measles, allergy
    /// if fever and rash then measles
    /// if rash then allergy
    /// ```
    PAGE
}

pub(crate) fn check(base: &RuleBase, limits: Limits) -> Vec<Diagnostic> {
    let classes = base.names().filter(|(_, declared)| declared.role == Role::Class).map(|(name, _)| Vertex::Name(name));
    let ends = base.items().filter(|(_, item)| {
        matches!(
            item.kind,
            ItemKind::Constraint(_) | ItemKind::Assertion(_) | ItemKind::Requirement(_) | ItemKind::Broken(_)
        )
    });
    let mut used = VertexSet::default();
    let inputs = |vertex| if limits.is_cancelled() { Default::default() } else { base.inputs(vertex) };
    used.extend(RuleBase::reach(classes.chain(ends.map(|(id, _)| Vertex::Item(id))), inputs));
    let mut found = Vec::new();
    let hypotheses = base.names().filter(|(_, declared)| declared.role == Role::Hypothesis);
    for (name, declared) in hypotheses.take_while(|_| !limits.is_cancelled()) {
        if !used.contains(Vertex::Name(name)) {
            let is_in_doubt = !base.broken_concluders(name).is_empty() && base.concluders(name).is_empty();
            found.extend((!is_in_doubt).then(|| useless_name(base, name, &used)));
        } else if declared.span.is_none() && matches!(declared.ty, Type::Any) {
            found.extend(useless_words(base, name));
        }
    }
    found
}

fn useless_name(base: &RuleBase, name: NameId, used: &VertexSet) -> Diagnostic {
    let text = base.text(name);
    let fed = base
        .readers(name)
        .iter()
        .sorted_by_key(|&&reader| base.position(reader))
        .flat_map(|&reader| base.item(reader).conclusions());
    let fed = fed
        .map(|given| given.name)
        .filter(|&other| other != name && !used.contains(Vertex::Name(other)))
        .unique()
        .take(4)
        .collect_vec();
    let is_declared = base.declaration(name).is_some_and(|declared| declared.span.is_some());
    let is_eligible = |other| used.contains(Vertex::Name(other)) && !base.is_finding(other);
    let meant = (fed.is_empty() && !is_declared).then(|| nearest_name(base, name, is_eligible)).flatten();
    let suggestion = did_you_mean(meant);
    let mut diagnostic = on_name(
        base,
        Code::UselessConclusion,
        name,
        format!("no class depends on the hypothesis `{text}`{suggestion}"),
    );
    diagnostic.fixes.extend(meant.map(|meant| Fix::respelling(diagnostic.span, text, meant)));
    let leads_to = |other: NameId| {
        let message = format!("it leads only to `{}`, on which no class depends either", base.text(other)).into();
        Related { subject: Subject::Text(base.text(other).clone()), span: home(base, other), message }
    };
    diagnostic.related = fed.into_iter().map(leads_to).collect();
    diagnostic
}

fn useless_words(base: &RuleBase, name: NameId) -> Vec<Diagnostic> {
    let mut tested = Vec::new();
    for item in base.readers(name).iter().map(|&reader| base.item(reader)) {
        if matches!(item.kind, ItemKind::Broken(_)) {
            return Vec::new();
        }
        for (_, node) in item.nodes.iter().filter(|(_, node)| node.expr.name() == Some(name)) {
            match &node.expr {
                Expr::Test(_, set) if set.is_finite() => tested.push(set.clone()),
                // Anything else tells a word from having no value, or from another word.
                _ => return Vec::new(),
            }
        }
    }
    let tested = ValueSet::union(tested);
    let tested_words =
        tested.intervals().into_iter().filter_map(|(low, _)| low?.value.as_text().cloned()).collect_vec();
    let given = base.concluders(name).iter().map(|&rule| base.item(rule)).flat_map(|item| {
        item.conclusions()
            .iter()
            .filter(|given| given.name == name)
            .filter_map(|given| Some((item.constant(given)?, given.span)))
    });
    let useless = given
        .filter(|(value, _)| matches!(value, Value::Text(_)) && !tested.contains(value))
        .unique_by(|(value, _)| *value);
    let report = |(value, span): (&Value, _)| {
        let (word, subject) = (value.to_string(), base.describe_value(name, value));
        let meant = nearest(&word, tested_words.iter().map(|word| &**word));
        let message = format!("nothing tests for `{subject}`{}", did_you_mean(meant));
        let fixes = Vec::from_iter(meant.map(|meant| Fix::respelling(span, &word, meant)));
        Diagnostic { fixes, ..Diagnostic::new(Code::UselessConclusion, Subject::Text(subject.into()), span, message) }
    };
    useless.map(report).collect()
}
