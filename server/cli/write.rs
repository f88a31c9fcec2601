//! Writes a plan's changes, and tells the user about anything that blocks them.

use super::output::print_stderr;
use super::session::Project;
use crate::analysis::edit::verify::Weight;
use crate::host::writer::{self, Progress, WriteError};
use crate::model::FileChange;
use crate::model::words::code;

/// Undoes a write that an earlier command was killed in the middle of. Call this before making a plan.
pub fn recover() -> Result<(), String> {
    let restored = writer::recover(print_waiting_notice)
        .map_err(|error| format!("cannot repair an interrupted write: {error}"))?;
    if let Some(file) = restored {
        print_stderr(&format!(
            "Restored {}, which an interrupted command had half written.",
            code(&file.to_string_lossy())
        ));
    }
    Ok(())
}

/// Writes `changes` to disk, and tells the user if it has to wait for another command that is writing.
pub fn apply(project: &Project, changes: &[FileChange]) -> Result<(), WriteError> {
    writer::apply(&project.root.path, changes, |progress| {
        if progress == Progress::Waiting {
            print_waiting_notice();
        }
    })
}

fn print_waiting_notice() {
    print_stderr("Waiting for another whichrules command that is writing. If you suspended one, resume or end it.");
}

/// Prints a plan's regressions, which are the ways in which it would make an agent's rules worse.
/// Returns the severity of the worst one that blocks the write.
pub fn report_regressions(sentences: impl Fn(Weight) -> Vec<String>, is_forced: bool) -> Option<Weight> {
    let mut blocking = None;
    for weight in [Weight::Fatal, Weight::Cost, Weight::Notice] {
        let blocks = weight == Weight::Fatal || weight == Weight::Cost && !is_forced;
        for sentence in sentences(weight) {
            blocking = blocking.or(blocks.then_some(weight));
            print_stderr(&format!("{}: {sentence}", if blocks { "refused" } else { "warning" }));
        }
    }
    blocking
}

/// Prints the last line of a refusal, which mentions `--force` if that would accept the plan.
pub fn say_refused(blocking: Weight) {
    print_stderr(match blocking {
        Weight::Cost => "Nothing was written. `--force` accepts what is listed above.",
        _ => "Nothing was written.",
    });
}
