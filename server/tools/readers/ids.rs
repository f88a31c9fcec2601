//! Reports duplicate and unknown ids, wherever documents declare ids and refer to each other by them.

use std::collections::BTreeMap;

use crate::model::words::{code, count, series};
use crate::model::{Code, Diagnostic, Document, Fix, Message, Related, Severity, Symbol};
use crate::syntax::{Span, likely_intended_spelling};

/// Returns an error for every declaration of an id in `namespace` that is declared more than once.
///
/// Each message starts with `outcome`, which says what the tool does about the duplicate.
pub fn duplicates<'a>(
    documents: impl Iterator<Item = &'a Document>,
    namespace: &str,
    outcome: &str,
) -> Vec<Diagnostic> {
    // How many of the other declarations a message names.
    const MAX_OTHERS_SHOWN: usize = 3;
    let mut by_name = BTreeMap::<&str, Vec<(&Document, &Symbol)>>::new();
    for document in documents {
        // Only a declaration has `declaration_details`. The other symbols are references.
        for symbol in document
            .symbols
            .iter()
            .filter(|symbol| symbol.declaration_details.is_some() && symbol.namespace == namespace)
        {
            by_name.entry(&symbol.name).or_default().push((document, symbol));
        }
    }
    let mut diagnostics = Vec::new();
    for (name, declarations) in by_name.iter().filter(|(_, declarations)| declarations.len() > 1) {
        for (index, (document, symbol)) in declarations.iter().enumerate() {
            let others = declarations
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != index)
                .take(MAX_OTHERS_SHOWN);
            let related = others.clone().map(|(_, (other, duplicate))| Related {
                has_merged_finding: false,
                path: other.path.clone(),
                span: duplicate.span.clone(),
                label: "It is also declared here",
            });
            let other_locations = others.map(|(_, (other, duplicate))| match other.path == document.path {
                true => format!("on line {}", other.line(duplicate.span.start)),
                false => format!("in {}", code(&other.path)),
            });
            let omitted_count = declarations
                .len()
                .checked_sub(MAX_OTHERS_SHOWN + 1)
                .filter(|omitted_count| *omitted_count > 0);
            let other_locations = series(
                other_locations
                    .chain(omitted_count.map(|omitted_count| format!("in {}", count(omitted_count, "more place")))),
                "and",
            );
            let message = Message::new(
                outcome,
                format!("the id {} is also declared {other_locations}", code(name)),
            );
            let error =
                document.new_unrecorded_diagnostic(Severity::Error, Code::DuplicateId, symbol.span.clone(), message);
            diagnostics
                .push_mut(Diagnostic {
                    related: related.collect(),
                    ..error
                })
                .help("give each its own id");
        }
    }
    diagnostics
}

/// Adds the closest of `known_names` as a suggestion to a diagnostic about the unknown `name`.
///
/// `text` is the text of the diagnostic's file. If no name is close, the help text is `fallback_help`.
pub fn suggest<'a>(
    diagnostic: &mut Diagnostic,
    text: &str,
    name: &str,
    known_names: impl IntoIterator<Item = &'a str>,
    fallback_help: &str,
) {
    let Some(suggestion) = likely_intended_spelling(name, known_names) else {
        diagnostic.help(fallback_help);
        return;
    };
    // Ids that differ in a digit are usually two things, not one thing and a typo.
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_surely_a_typo = name.len() > 4
        && digits(name) == digits(suggestion)
        && strsim::osa_distance(&name.to_lowercase(), &suggestion.to_lowercase()) <= 1;
    let fix = find_value_within_span(text, diagnostic.span.clone(), name)
        .map(|span| Fix::replace(format!("Change to {}", code(suggestion)), span, suggestion));
    diagnostic
        .help(format!("{} was probably meant", code(suggestion)))
        .fix(fix.map(|fix| fix.safe_without_asking_if(is_surely_a_typo)));
}

/// Returns the span of `value` within `span`, without its quotes, or `None` if it is written there with escapes.
pub fn find_value_within_span(text: &str, span: Span, value: &str) -> Option<Span> {
    let start = span.start + text[span].find(value)?;
    Some(start..start + value.len())
}
