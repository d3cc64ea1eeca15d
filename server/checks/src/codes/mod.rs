//! One file for each diagnostic: its page, its question, its message and its fixes.

pub(crate) mod ambiguity;
pub(crate) mod contradiction;
pub(crate) mod cycle;
pub(crate) mod dangling_condition;
pub(crate) mod dead_rule;
mod elsewhere;
pub(crate) mod failed_assertion;
pub(crate) mod finding_values;
pub(crate) mod missing_rule;
pub(crate) mod no_valid_case;
pub(crate) mod redundant_condition;
pub(crate) mod redundant_constraint;
pub(crate) mod redundant_rule;
mod undecided;
pub(crate) mod unreachable_class;
pub(crate) mod unused_finding;
pub(crate) mod useless_conclusion;
pub(crate) mod witness_test;

use rulelens_model::Code;

pub(crate) fn page_text(code: Code) -> &'static str {
    match code {
        Code::SyntaxError => elsewhere::SYNTAX_ERROR,
        Code::TypeError => elsewhere::TYPE_ERROR,
        Code::DuplicateName => elsewhere::DUPLICATE_NAME,
        Code::DanglingCondition => dangling_condition::PAGE,
        Code::Cycle => cycle::PAGE,
        Code::Contradiction => contradiction::PAGE,
        Code::DeadRule => dead_rule::PAGE,
        Code::RedundantRule => redundant_rule::PAGE,
        Code::RedundantCondition => redundant_condition::PAGE,
        Code::Ambiguity => ambiguity::PAGE,
        Code::UselessConclusion => useless_conclusion::PAGE,
        Code::UnusedFinding => unused_finding::PAGE,
        Code::UnreachableClass => unreachable_class::PAGE,
        Code::MissingRule => missing_rule::PAGE,
        Code::FailedAssertion => failed_assertion::PAGE,
        Code::NoValidCase => no_valid_case::PAGE,
        Code::DeadValue => finding_values::DEAD_VALUE,
        Code::ForcedValue => finding_values::FORCED_VALUE,
        Code::RedundantConstraint => redundant_constraint::PAGE,
        Code::FalseOptional => finding_values::FALSE_OPTIONAL,
        Code::Overlap => contradiction::OVERLAP,
        Code::UncoveredRule => elsewhere::UNCOVERED_RULE,
        Code::UncoveredCondition => elsewhere::UNCOVERED_CONDITION,
        Code::FailedTest => elsewhere::FAILED_TEST,
        Code::Undecided => undecided::PAGE,
        Code::UnusedAllow => elsewhere::UNUSED_ALLOW,
    }
}
