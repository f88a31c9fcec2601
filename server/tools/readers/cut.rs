//! Reports documents that a tool truncates.

use crate::model::words::grouped;
use crate::model::{Cause, Code, Diagnostic, Document, Severity};
use crate::syntax::lines;

/// Returns a warning at the point where the text is cut, unless only whitespace is lost.
/// `loaded` is the number of bytes that the tool reads, and `why` names the limit.
pub fn diagnostic(document: &Document, loaded: u64, why: &str) -> Option<Diagnostic> {
    let text = document.text();
    let cut = text.floor_char_boundary(usize::try_from(loaded).unwrap_or(usize::MAX));
    if loaded >= document.bytes || document.source.is_some() && text[cut..].trim().is_empty() {
        return None;
    }
    let line = lines::line_at(text, cut);
    let span = if cut < line.end {
        cut.max(line.start)..line.end
    } else {
        line
    };
    let outcome = match loaded {
        0 => "never reads this file".into(),
        _ => format!(
            "stops reading here, and silently loses the last {} bytes",
            grouped(document.bytes - loaded)
        ),
    };
    Some(document.finding(
        Severity::Warning,
        Code::OverBudget,
        span,
        format!("{} {outcome}: {why}", document.tool.name),
    ))
}

/// Records that a per-file limit cuts the document after `loaded` bytes, and warns about it.
pub fn record(document: &mut Document, loaded: u64, why: &str) {
    document.cut_at = Some(loaded);
    if let Some(cut) = diagnostic(document, loaded, why) {
        document
            .diagnostics
            .push_mut(cut)
            .caused_by(Cause::Named(document.tool.id))
            .help("shorten the file");
    }
}
