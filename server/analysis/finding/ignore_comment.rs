//! The `whichrules-ignore` comment, which silences findings.

use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Fix, Message, Severity};
use crate::syntax::{Span, closest, limits, lines};

/// The word that starts an ignore comment.
const KEYWORD: &str = "whichrules-ignore";

/// Whether a comment on the line of `offset`, or alone on the line above, silences a code.
///
/// A comment that names no code covers all codes. Other words are treated as a reason, unless one is a misspelt code.
pub fn silences(text: &str, offset: usize, code: Code) -> bool {
    let finding_line = lines::line_at(text, offset);
    let before = text[..finding_line.start]
        .strip_suffix("\r\n")
        .or_else(|| text[..finding_line.start].strip_suffix(['\n', '\r']));
    let stands_alone = |line: &Span| {
        let line = text[line.clone()].trim_start();
        line.starts_with("<!--") || line.starts_with("# whichrules")
    };
    let above = before
        .map(|before| lines::line_at(text, before.len()))
        .filter(stands_alone);
    let silences_code = |words: Vec<Span>| {
        let mut words = words.into_iter().map(|word| &text[word]);
        let names_a_code = |word: &str| Code::from_name(word).is_some() || meant_code(word).is_some();
        words.clone().any(|word| word == code.name()) || !words.any(names_a_code)
    };
    above
        .into_iter()
        .chain([finding_line])
        .filter_map(|line| words_in(text, line))
        .any(silences_code)
}

/// Returns a warning for each misspelt code in the document's ignore comments.
pub fn misspellings(document: &Document) -> Vec<Diagnostic> {
    let text = document.text();
    if !text.contains(KEYWORD) {
        return Vec::new();
    }
    let comments = lines::lines(text, 0..text.len()).filter_map(|line| words_in(text, line.span));
    let warning = |word: Span| {
        let (written, meant) = (code(&text[word.clone()]), meant_code(&text[word.clone()])?);
        let message = Message::new(format!("{written} silences nothing"), "there is no such code");
        let fix = Fix::replace(format!("Change to {}", code(meant)), word.clone(), meant);
        let mut found = Diagnostic::new(
            (&document.real).into(),
            word,
            Severity::Warning,
            Code::InvalidConfig,
            message,
        );
        found.help(format!("write {}", code(meant))).fix(fix.certain_if(false));
        Some(found)
    };
    comments.flatten().filter_map(warning).take(limits::FINDINGS).collect()
}

/// Returns the words of the ignore comment on a line, if there is one.
fn words_in(text: &str, line: Span) -> Option<Vec<Span>> {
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

/// The code that a word is a misspelling of.
fn meant_code(word: &str) -> Option<&'static str> {
    let meant = closest(word, Code::ALL.iter().map(|code| code.name())).filter(|meant| *meant != word)?;
    // A one-word code, such as `cycle`, is only two edits away from many ordinary words.
    (meant.contains('-') || strsim::osa_distance(&word.to_lowercase(), meant) <= 1).then_some(meant)
}
