//! Explains why a tool does not load some text for a file.

use super::reasons::exclusion_detail;
use crate::analysis::resolve::absence::Absence;
use crate::model::words::{code, size};
use crate::model::{Exclusion, LeftOut};
use crate::syntax::path;

/// Returns a clause that says why the text is not loaded, such as "it is for `src/**`". In the clause, "it" is the
/// document that contains the text.
pub fn clause(absence: &Absence) -> String {
    match absence {
        Absence::LeftOut(exclusion @ Exclusion { reason, .. }) => match reason {
            LeftOut::Refused(_) => format!("it is refused: {}", exclusion_detail(exclusion)),
            LeftOut::Shadowed(_) => format!("it is shadowed: {}", exclusion_detail(exclusion)),
            LeftOut::ExcludedBy(_) => format!("it is excluded {}", exclusion_detail(exclusion)),
            LeftOut::StartFolder(_) => format!("it loads {}", exclusion_detail(exclusion)),
            _ => exclusion_detail(exclusion),
        },
        Absence::Cut(bytes) => format!("it is cut after {}", size(*bytes)),
        Absence::Elsewhere(folder) => format!("it governs only {}", code(&path::show_folder(folder))),
        Absence::Invalid(first_problem) => format!(
            "the tree is invalid, for {}: {}",
            code(&first_problem.document.path),
            exclusion_detail(first_problem)
        ),
        Absence::NotADocumentForTool => "it is not read".into(),
    }
}
