//! A diagnostic as LSP has it.

use rulelens_ide::model::{Code, Severity};
use rulelens_ide::{RelatedReport, Report, counted};

use crate::lsp::Session;
use crate::lsp::features::help;
use crate::lsp::types::{self, Diagnostic, DiagnosticSeverity, DiagnosticTag};

pub(super) fn note_left_out(count: usize) -> Diagnostic {
    let message = format!("{} left out here; `rulelens check` lists them all", counted(count, "more diagnostic"));
    let severity = Some(DiagnosticSeverity::Information);
    Diagnostic { severity, source: Some("rulelens".into()), message: message.into(), ..Diagnostic::default() }
}

pub fn spell(session: &Session, report: &Report) -> Diagnostic {
    let related = |related: &RelatedReport| types::DiagnosticRelatedInformation {
        location: session.location(&related.at),
        message: related.message.clone(),
    };
    Diagnostic {
        range: session.editor.encoding().range(&report.at.text, &report.at.place.bytes),
        severity: Some(match report.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Info => DiagnosticSeverity::Information,
            Severity::Hint => DiagnosticSeverity::Hint,
        }),
        code: Some(types::Code::String(report.code.to_string())),
        code_description: help::link(session, report.code).map(|href| types::CodeDescription { href }),
        source: Some("rulelens".into()),
        message: report.message.clone().into(),
        tags: is_needless(report.code).then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: (!report.related.is_empty()).then(|| report.related.iter().map(related).collect()),
        data: None,
    }
}

/// Editors fade such text.
fn is_needless(code: Code) -> bool {
    use Code::*;
    matches!(code, DeadRule | RedundantRule | RedundantCondition | RedundantConstraint | UnusedFinding | UnusedAllow)
}
