//! Explains why a tool does not load some text for a file.

use super::reasons::exclusion_detail;
use crate::analysis::resolve::absence::Absence;
use crate::model::words::{code, tokens_and_size};
use crate::syntax::path;

/// Returns a clause that says why the text is not loaded, such as "it is for `src/**`". In the clause, "it" is the
/// document that contains the text.
pub fn clause(absence: &Absence) -> String {
    match absence {
        Absence::LeftOut(exclusion) if exclusion.reason.is_refusal() => {
            format!(
                "{} does not load it: {}",
                exclusion.document.tool.name,
                exclusion_detail(exclusion)
            )
        }
        Absence::LeftOut(exclusion) => exclusion_detail(exclusion),
        Absence::Cut(bytes) => format!("only its first {} are read", tokens_and_size(*bytes)),
        Absence::GovernsOtherFolder(folder) => format!("it applies only in {}", code(&path::show_folder(folder))),
        Absence::Invalid(first_problem) => format!(
            "no document loads, because of an error in {}: {}",
            code(&first_problem.document.path),
            exclusion_detail(first_problem)
        ),
        Absence::NotADocumentForTool => "it is not read".into(),
    }
}
