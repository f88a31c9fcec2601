//! Reports duplicate and unknown ids, for context documents, rules and workflow nodes.

use std::collections::BTreeMap;

use crate::model::words::{code, count, series};
use crate::model::{Code, Diagnostic, Document, Fix, Message, Related, Severity, Symbol};
use crate::syntax::{Span, closest};

/// Returns an error for every declaration of an id in `namespace` that is declared more than once.
pub fn duplicates<'a>(
    documents: impl Iterator<Item = &'a Document>,
    namespace: &str,
    outcome: &str,
) -> Vec<Diagnostic> {
    // How many of the other declarations a message names.
    const MAX_OTHERS_SHOWN: usize = 3;
    let mut by_name = BTreeMap::<&str, Vec<(&Document, &Symbol)>>::new();
    for document in documents {
        for symbol in document
            .symbols
            .iter()
            .filter(|symbol| symbol.about.is_some() && symbol.namespace == namespace)
        {
            by_name.entry(&symbol.name).or_default().push((document, symbol));
        }
    }
    let mut found = Vec::new();
    for (name, declarations) in by_name.iter().filter(|(_, declarations)| declarations.len() > 1) {
        for (number, (document, symbol)) in declarations.iter().enumerate() {
            let others = declarations
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != number)
                .take(MAX_OTHERS_SHOWN);
            let related = others.clone().map(|(_, (other, duplicate))| Related {
                is_folded: false,
                path: other.path.clone(),
                span: duplicate.span.clone(),
                label: "It is also declared here",
            });
            let places = others.map(|(_, (other, duplicate))| match other.path == document.path {
                true => format!("on line {}", other.line(duplicate.span.start)),
                false => format!("in {}", code(&other.path)),
            });
            let more = declarations
                .len()
                .checked_sub(MAX_OTHERS_SHOWN + 1)
                .filter(|more| *more > 0);
            let places = series(
                places.chain(more.map(|more| format!("in {}", count(more, "more place")))),
                "and",
            );
            let message = Message::new(outcome, format!("the id {} is also declared {places}", code(name)));
            let error = document.finding(Severity::Error, Code::DuplicateId, symbol.span.clone(), message);
            found
                .push_mut(Diagnostic {
                    related: related.collect(),
                    ..error
                })
                .help("give each its own id");
        }
    }
    found
}

/// Adds the closest of `known` as a suggestion to a diagnostic about the unknown `name`.
///
/// If none is close, the help text is `otherwise`.
pub fn suggest<'a>(
    diagnostic: &mut Diagnostic,
    text: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) {
    let Some(suggestion) = closest(name, known) else {
        diagnostic.help(otherwise);
        return;
    };
    // Ids that differ in a digit are usually two things, not one thing and a typo.
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_surely_a_typo = name.len() > 4
        && digits(name) == digits(suggestion)
        && strsim::osa_distance(&name.to_lowercase(), &suggestion.to_lowercase()) <= 1;
    let fix = inner_span(text, diagnostic.span.clone(), name)
        .map(|span| Fix::replace(format!("Change to {}", code(suggestion)), span, suggestion));
    diagnostic
        .help(format!("{} was probably meant", code(suggestion)))
        .fix(fix.map(|fix| fix.certain_if(is_surely_a_typo)));
}

/// Returns the span of `value` within `span`, without its quotes, or `None` if escapes change its spelling.
pub fn inner_span(text: &str, span: Span, value: &str) -> Option<Span> {
    let start = span.start + text[span].find(value)?;
    Some(start..start + value.len())
}
