//! The `whichrules-ignore` comment, which silences findings.

use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Fix, Message, Severity};
use crate::syntax::{Span, likely_intended_spelling, limits, lines};

/// The word that starts an ignore comment.
const KEYWORD: &str = "whichrules-ignore";

/// Whether an ignore comment silences `code` at `offset`. The comment must be on the same line, or alone on the line
/// above.
///
/// A comment that names no code silences all codes. Words that are not codes are taken as the author's explanation. A
/// misspelt code counts as naming a code, so that a typo does not silence everything.
pub fn silences(text: &str, offset: usize, code: Code) -> bool {
    let finding_line = lines::line_at(text, offset);
    let text_above = text[..finding_line.start]
        .strip_suffix("\r\n")
        .or_else(|| text[..finding_line.start].strip_suffix(['\n', '\r']));
    let stands_alone = |line: &Span| {
        let line = text[line.clone()].trim_start();
        line.starts_with("<!--") || line.starts_with("# whichrules")
    };
    let line_above = text_above
        .map(|text_above| lines::line_at(text, text_above.len()))
        .filter(stands_alone);
    let silences_code = |words: Vec<Span>| {
        let mut words = words.into_iter().map(|word| &text[word]);
        let names_a_code = |word: &str| Code::from_name(word).is_some() || intended_code(word).is_some();
        words.clone().any(|word| word == code.name()) || !words.any(names_a_code)
    };
    line_above
        .into_iter()
        .chain([finding_line])
        .filter_map(|line| comment_words(text, line))
        .any(silences_code)
}

/// Returns a warning for each misspelt code in the document's ignore comments.
pub fn misspellings(document: &Document) -> Vec<Diagnostic> {
    let text = document.text();
    if !text.contains(KEYWORD) {
        return Vec::new();
    }
    let comments = lines::lines(text, 0..text.len()).filter_map(|line| comment_words(text, line.span));
    let warning = |word: Span| {
        let (misspelt_code, intended) = (code(&text[word.clone()]), intended_code(&text[word.clone()])?);
        let message = Message::new(format!("{misspelt_code} silences nothing"), "there is no such code");
        let fix = Fix::replace(format!("Change to {}", code(intended)), word.clone(), intended);
        let mut diagnostic = Diagnostic::new(
            (&document.real).into(),
            word,
            Severity::Warning,
            Code::InvalidConfig,
            message,
        );
        // The correction is a guess, so the fix is not marked as certain.
        diagnostic
            .help(format!("write {}", code(intended)))
            .fix(fix.safe_without_asking_if(false));
        Some(diagnostic)
    };
    comments
        .flatten()
        .filter_map(warning)
        .take(limits::SIMILAR_FINDINGS_PER_DOCUMENT)
        .collect()
}

/// Returns the spans of the words after [`KEYWORD`], if the line has an ignore comment.
fn comment_words(text: &str, line: Span) -> Option<Vec<Span>> {
    let (before, after) = text[line.clone()].split_once(KEYWORD)?;
    if !before.trim_end().ends_with("<!--") && !before.trim_end().ends_with('#') {
        return None;
    }
    let mut start = line.end - after.len();
    let word = |word: &str| {
        let span = start..start + word.len();
        start = span.end + 1;
        span
    };
    Some(after.split("-->").next()?.split([' ', ',', ':']).map(word).collect())
}

/// Returns the name of the diagnostic code that `word` is a misspelling of, if any.
fn intended_code(word: &str) -> Option<&'static str> {
    let closest_code = likely_intended_spelling(word, Code::ALL.iter().map(|code| code.name()))
        .filter(|closest_code| *closest_code != word)?;
    // A one-word code, such as `cycle`, is only two edits away from many ordinary words, so it must be within one edit.
    (closest_code.contains('-') || strsim::osa_distance(&word.to_lowercase(), closest_code) <= 1)
        .then_some(closest_code)
}
