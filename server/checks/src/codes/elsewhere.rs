//! The pages of the diagnostics that the readers, the test runner and the workspace raise.

crate::page::define! {
    /// A statement does not follow the grammar. It gets this one error, and no verdict on the rest of the file rests on
    /// what it might turn out to say.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever
    /// class ill
    /// if fever ill
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever
    /// class ill
    /// if fever then ill
    /// ```
    SYNTAX_ERROR
}

crate::page::define! {
    /// A name is compared with, or given, a value that its type does not have, or a rule concludes a finding.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding stage: early | late
    /// class urgent
    /// if stage = laet then urgent
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding stage: early | late
    /// class urgent
    /// if stage = late then urgent
    /// ```
    TYPE_ERROR
}

crate::page::define! {
    /// Two declarations, or two statements, have the same name.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, rash, fever
    /// class ill
    /// if fever or rash then ill
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever or rash then ill
    /// ```
    DUPLICATE_NAME
}

crate::page::define! {
    /// In the last test run, no case fired this rule. Either a test is missing or the rule is not needed: the quick fixes
    /// offer both ways out.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever then ill
    /// if rash then ill
    /// test with_fever: given fever expect ill
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever then ill
    /// if rash then ill
    /// test with_fever: given fever expect ill
    /// test with_rash: given rash expect ill
    /// ```
    UNCOVERED_RULE
}

crate::page::define! {
    /// In the last test run, this part of a condition was never true. Pruning it changes what the rule means, so the quick
    /// fix says how, and adding a test is offered beside it.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever or rash then ill
    /// test with_fever: given fever expect ill
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever or rash then ill
    /// test with_fever: given fever expect ill
    /// test with_rash: given rash expect ill
    /// ```
    UNCOVERED_CONDITION
}

crate::page::define! {
    /// The rules do not give a case the result that its test expects, or they give one name two values.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever and rash then ill
    /// test fever_alone: given fever expect ill
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, rash
    /// class ill
    /// if fever and rash then ill
    /// test both: given fever, rash expect ill
    /// ```
    FAILED_TEST
}

crate::page::define! {
    /// An `allow` comment silences nothing. Left in place, it would hide the next real fault of that kind.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever
    /// class ill
    /// # rulelens: allow(dead-rule)
    /// if fever then ill
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever
    /// class ill
    /// if fever then ill
    /// ```
    UNUSED_ALLOW
}
