use rulelens_model::{Code, Diagnostic, ItemKind, Role, RuleBase};

use crate::wording::on_name;

crate::page::define! {
    /// No rule, constraint, assertion or requirement tests this finding, so its value changes no result. Either a rule is
    /// missing, or cases need not supply it.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever then ill
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever or rash then ill
    /// ```
    PAGE
}

pub(crate) fn check(base: &RuleBase) -> Vec<Diagnostic> {
    let is_use = |&reader: &_| !matches!(base.item(reader).kind, ItemKind::Test(_) | ItemKind::Suitability { .. });
    let findings = base.names().filter(|(_, declared)| declared.role == Role::Finding).map(|(name, _)| name);
    let unused =
        findings.filter(|&name| !base.readers(name).iter().any(is_use) && base.broken_concluders(name).is_empty());
    unused
        .map(|name| {
            on_name(base, Code::UnusedFinding, name, format!("nothing tests the finding `{}`", base.text(name)))
        })
        .collect()
}
