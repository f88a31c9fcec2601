//! Parsers that turn text into values with spans. Nothing here depends on a tool, the disk or a protocol.

pub mod code_names;
pub mod completion_context;
pub mod file_uri;
pub mod front_matter;
pub mod gitmodules;
pub mod glob;
pub mod hidden_text;
pub mod invocation;
pub mod json;
pub mod limits;
pub mod lines;
pub mod markdown;
pub mod node;
pub mod path;
pub mod shell;
pub mod similar;
pub mod task_files;
#[cfg(test)]
mod tests;
pub mod toml;
pub mod yaml;
pub mod yaml_lines;

pub const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];

/// A range of bytes in a file, on character boundaries.
pub type Span = std::ops::Range<usize>;

/// Returns `span` without the whitespace at its ends.
pub fn trim(text: &str, span: Span) -> Span {
    let part = &text[span.clone()];
    let start = span.start + part.len() - part.trim_start().len();
    start..start + part.trim().len()
}

/// Returns the candidate that `word` is probably a typo for, or `None` if none is close or two are equally close.
pub fn likely_intended_spelling<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let max_distance = (word.chars().count() / 3).clamp(1, 2);
    let mut close_candidates: Vec<_> = candidates
        .into_iter()
        .take(limits::SUGGESTION_CANDIDATES)
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= max_distance && word.len() <= 200)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= max_distance)
        .collect();
    close_candidates.sort_unstable();
    close_candidates.dedup();
    match close_candidates[..] {
        [(first, _), (second, _), ..] if first == second => None,
        _ => close_candidates.first().map(|(_, candidate)| *candidate),
    }
}

/// Returns the SHA-256 of `text`, in lower-case hexadecimal.
pub fn digest(text: &str) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
