//! Reports documents that a tool truncates.

use crate::model::words::{format_token_estimate, with_thousands_commas};
use crate::model::{Cause, Code, Diagnostic, Document, Severity};
use crate::syntax::lines;

/// Returns a warning at the point where the text is cut, unless only whitespace is lost.
///
/// `limit_description` ends the message, as in "it reads 32,768 bytes of a file".
pub fn diagnostic(document: &Document, loaded_bytes: u64, limit_description: &str) -> Option<Diagnostic> {
    let text = document.text();
    let cut_offset = text.floor_char_boundary(usize::try_from(loaded_bytes).unwrap_or(usize::MAX));
    if loaded_bytes >= document.bytes || document.contents.is_some() && text[cut_offset..].trim().is_empty() {
        return None;
    }
    let line = lines::line_at(text, cut_offset);
    let span = if cut_offset < line.end {
        cut_offset.max(line.start)..line.end
    } else {
        line
    };
    let outcome = match loaded_bytes {
        0 => "never reads this file".into(),
        _ => format!(
            "stops reading here, and silently loses the last {} ({} bytes)",
            format_token_estimate(document.bytes - loaded_bytes),
            with_thousands_commas(document.bytes - loaded_bytes)
        ),
    };
    Some(document.new_unrecorded_diagnostic(
        Severity::Warning,
        Code::OverBudget,
        span,
        format!("{} {outcome}: {limit_description}", document.tool.name),
    ))
}

/// Records that a per-file limit cuts the document after `loaded_bytes`, and warns about it.
pub fn truncate_and_warn(document: &mut Document, loaded_bytes: u64, limit_description: &str) {
    document.cut_at = Some(loaded_bytes);
    if let Some(warning) = diagnostic(document, loaded_bytes, limit_description) {
        document
            .diagnostics
            .push_mut(warning)
            .caused_by(Cause::BudgetSettingOrTool(document.tool.id))
            .help("shorten the file");
    }
}
