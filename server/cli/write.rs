//! Writes a plan's changes, and tells the user what is in the way.

use super::output::tell;
use super::session::Project;
use crate::analysis::edit::verify::Weight;
use crate::host::writer::{self, WriteError};
use crate::model::FileChange;
use crate::model::words::code;

/// Call this before a plan is made. It undoes a write that an earlier command was killed in.
pub fn recover() -> Result<(), String> {
    let restored =
        writer::recover(say_waiting).map_err(|error| format!("cannot repair an interrupted write: {error}"))?;
    if let Some(file) = restored {
        tell(&format!(
            "Restored {}, which an interrupted command had half written.",
            code(&file.to_string_lossy())
        ));
    }
    Ok(())
}

pub fn apply(project: &Project, changes: &[FileChange]) -> Result<(), WriteError> {
    writer::apply(&project.root.path, changes, say_waiting)
}

fn say_waiting() {
    tell("Waiting for another whichrules command that is writing. If you suspended one, resume or end it.");
}

/// Prints the unintended effects of a plan. Returns the weight of the worst one that keeps it from being written.
pub fn report_regressions(sentences: impl Fn(Weight) -> Vec<String>, is_forced: bool) -> Option<Weight> {
    let mut blocking = None;
    for weight in [Weight::Fatal, Weight::Cost, Weight::Notice] {
        let blocks = weight == Weight::Fatal || weight == Weight::Cost && !is_forced;
        for sentence in sentences(weight) {
            blocking = blocking.or(blocks.then_some(weight));
            tell(&format!("{}: {sentence}", if blocks { "refused" } else { "warning" }));
        }
    }
    blocking
}

/// The last line of a refusal.
pub fn say_refused(blocking: Weight) {
    tell(match blocking {
        Weight::Cost => "Nothing was written. `--force` accepts what is listed above.",
        _ => "Nothing was written.",
    });
}
