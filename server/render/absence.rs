//! Explains why a tool does not load some text for a file.

use super::reasons::exclusion_detail;
use crate::analysis::resolve::absence::Absence;
use crate::model::words::{code, size};
use crate::model::{Exclusion, LeftOut};
use crate::syntax::path;

/// Returns a clause about the document that contains the text, such as "it is for `src/**`".
pub fn clause(why: &Absence) -> String {
    match why {
        Absence::LeftOut(out @ Exclusion { reason, .. }) => match reason {
            LeftOut::Refused(_) => format!("it is refused: {}", exclusion_detail(out)),
            LeftOut::Shadowed(_) => format!("it is shadowed: {}", exclusion_detail(out)),
            LeftOut::Listed(_) => format!("it is excluded {}", exclusion_detail(out)),
            LeftOut::StartFolder(_) => format!("it loads {}", exclusion_detail(out)),
            _ => exclusion_detail(out),
        },
        Absence::Cut(bytes) => format!("it is cut after {}", size(*bytes)),
        Absence::Elsewhere(folder) => format!("it governs only {}", code(&path::show_folder(folder))),
        Absence::Invalid(first) => format!(
            "the tree is invalid, for {}: {}",
            code(&first.document.path),
            exclusion_detail(first)
        ),
        Absence::Unread => "it is not read".into(),
    }
}
