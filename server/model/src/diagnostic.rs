//! What RuleLens reports.

use std::fmt;

use crate::{Fix, ItemId, Message, Span, Text, Witness};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    ($($variant:ident $text:literal $severity:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            pub fn default_severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    SyntaxError "syntax-error" Error,
    TypeError "type-error" Error,
    DuplicateName "duplicate-name" Error,
    DanglingCondition "dangling-condition" Error,
    Cycle "cycle" Warning,
    Contradiction "contradiction" Error,
    DeadRule "dead-rule" Warning,
    RedundantRule "redundant-rule" Warning,
    RedundantCondition "redundant-condition" Warning,
    Ambiguity "ambiguity" Info,
    UselessConclusion "useless-conclusion" Warning,
    UnusedFinding "unused-finding" Info,
    UnreachableClass "unreachable-class" Warning,
    MissingRule "missing-rule" Warning,
    FailedAssertion "failed-assertion" Error,
    NoValidCase "no-valid-case" Error,
    DeadValue "dead-value" Warning,
    ForcedValue "forced-value" Info,
    RedundantConstraint "redundant-constraint" Info,
    FalseOptional "false-optional" Warning,
    Overlap "overlap" Error,
    UncoveredRule "uncovered-rule" Hint,
    UncoveredCondition "uncovered-condition" Hint,
    FailedTest "failed-test" Error,
    Undecided "undecided" Warning,
    UnusedAllow "unused-allow" Warning,
}

impl Code {
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == text)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// What a diagnostic is about, for scripts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Its label, or `rule@LINE`.
    Item(ItemId),
    /// A name, or one value of it.
    Text(Text),
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub subject: Subject,
    pub span: Span,
    pub message: Message,
    pub related: Vec<Related>,
    pub witness: Option<Witness>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub subject: Subject,
    pub span: Span,
    pub message: Message,
}

impl Diagnostic {
    pub fn new(code: Code, subject: Subject, span: Span, message: impl Into<Message>) -> Self {
        let (severity, message) = (code.default_severity(), message.into());
        Self { code, severity, subject, span, message, related: Vec::new(), witness: None, fixes: Vec::new() }
    }
}
