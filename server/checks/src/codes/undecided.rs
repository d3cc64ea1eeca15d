use rulelens_model::{Code, Diagnostic, ItemId, Message, NameId, RuleBase, message};

use crate::wording::{on_item, on_name};

crate::page::define! {
    /// A question ran out of its proof budget, so the statement is known neither to be clean nor to be faulty. Raise the
    /// budget in `rulelens.toml`, or state what is hard in a plainer way. If the question is whether the constraints allow
    /// any case at all, the other proofs go on without the constraints, and no witness is shown.
    ///
    /// Here twelve guests share eleven rooms, one each. That cannot be done, but proving so takes a solver very long.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding a, b, c, d, e, f, g, h, i, j, k, l: int 1..11
    /// constraint: at most 1 of (a=1, b=1, c=1, d=1, e=1, f=1, g=1, h=1, i=1, j=1, k=1, l=1)
    /// constraint: at most 1 of (a=2, b=2, c=2, d=2, e=2, f=2, g=2, h=2, i=2, j=2, k=2, l=2)
    /// constraint: at most 1 of (a=3, b=3, c=3, d=3, e=3, f=3, g=3, h=3, i=3, j=3, k=3, l=3)
    /// constraint: at most 1 of (a=4, b=4, c=4, d=4, e=4, f=4, g=4, h=4, i=4, j=4, k=4, l=4)
    /// constraint: at most 1 of (a=5, b=5, c=5, d=5, e=5, f=5, g=5, h=5, i=5, j=5, k=5, l=5)
    /// constraint: at most 1 of (a=6, b=6, c=6, d=6, e=6, f=6, g=6, h=6, i=6, j=6, k=6, l=6)
    /// constraint: at most 1 of (a=7, b=7, c=7, d=7, e=7, f=7, g=7, h=7, i=7, j=7, k=7, l=7)
    /// constraint: at most 1 of (a=8, b=8, c=8, d=8, e=8, f=8, g=8, h=8, i=8, j=8, k=8, l=8)
    /// constraint: at most 1 of (a=9, b=9, c=9, d=9, e=9, f=9, g=9, h=9, i=9, j=9, k=9, l=9)
    /// constraint: at most 1 of (a=10, b=10, c=10, d=10, e=10, f=10, g=10, h=10, i=10, j=10, k=10, l=10)
    /// constraint: at most 1 of (a=11, b=11, c=11, d=11, e=11, f=11, g=11, h=11, i=11, j=11, k=11, l=11)
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding guests: int 0..12
    /// constraint: guests <= 11
    /// ```
    PAGE
}

/// `question` completes "the proof budget ran out before showing whether …".
fn wording(question: Message) -> Message {
    message!["the proof budget ran out before showing whether ", question]
}

pub(crate) fn item(base: &RuleBase, item: ItemId, question: &str) -> Diagnostic {
    on_item(base, Code::Undecided, item, wording(message![item, " ", question]))
}

pub(crate) fn name(base: &RuleBase, name: NameId, question: &str) -> Diagnostic {
    on_name(base, Code::Undecided, name, wording(format!("`{}` {question}", base.text(name)).into()))
}
