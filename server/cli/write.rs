//! Writes a plan's changes, and tells the user about anything that blocks them.

use super::output::print_stderr;
use super::session::Project;
use crate::analysis::edit::verify::RegressionSeverity;
use crate::host::writer::{self, Progress, WriteError};
use crate::model::FileChange;
use crate::model::words::code;

/// Restores the file that an earlier command left half written when it was killed. Call this before making a plan.
pub fn recover_interrupted_write() -> Result<(), String> {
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
///
/// `describe_regressions` returns the sentences for one severity. The result is the highest severity that blocks the
/// write, if any: `Fatal` always blocks it, and `NeedsForce` does unless `--force` was given.
pub fn report_regressions(
    describe_regressions: impl Fn(RegressionSeverity) -> Vec<String>,
    is_forced: bool,
) -> Option<RegressionSeverity> {
    let mut blocking_severity = None;
    for weight in [
        RegressionSeverity::Fatal,
        RegressionSeverity::NeedsForce,
        RegressionSeverity::Notice,
    ] {
        let blocks_write =
            weight == RegressionSeverity::Fatal || weight == RegressionSeverity::NeedsForce && !is_forced;
        for sentence in describe_regressions(weight) {
            blocking_severity = blocking_severity.or(blocks_write.then_some(weight));
            print_stderr(&format!(
                "{}: {sentence}",
                if blocks_write { "refused" } else { "warning" }
            ));
        }
    }
    blocking_severity
}

/// Prints the last line of a refusal, which mentions `--force` if that would accept the plan.
pub fn print_refusal(blocking_severity: RegressionSeverity) {
    print_stderr(match blocking_severity {
        RegressionSeverity::NeedsForce => "Nothing was written. `--force` accepts what is listed above.",
        _ => "Nothing was written.",
    });
}
