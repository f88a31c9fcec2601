//! Describes the result of a `split`, which moves a section of a document into scoped rules. It also describes the
//! plan's regressions, which are its unintended effects, and the reason for a refusal.

use super::regression;
use crate::analysis::compare::diff::StartupBytes;
use crate::analysis::edit::split::{Split, SplitRefusal};
use crate::analysis::edit::verify::RegressionSeverity;
use crate::model::Tool;
use crate::model::words::{code, count, tokens_and_size};
use crate::render::agents;

/// Describes the plan's regressions of one severity. `RegressionSeverity::NeedsForce` is the severity that `--force` can accept.
pub fn regressions(split: &Split, weight: RegressionSeverity) -> Vec<String> {
    let describe_future_loss = |tool: &&Tool| {
        let advice = regression::hook_advice(tool);
        format!(
            "{} would lose the section at the next `sync`, since it cannot limit a rule to these files.{advice}",
            tool.name
        )
    };
    // These tools get the section from a generated copy now, but the next `sync` cannot give it the new scope.
    let future_losses = split
        .tools_losing_at_next_sync
        .iter()
        .filter(|_| weight == RegressionSeverity::NeedsForce)
        .map(describe_future_loss);
    future_losses
        .chain(regression::sentences(
            &split.regressions,
            weight,
            &split.why_tools_cannot_get_section,
        ))
        .collect()
}

/// Returns sentences that say which tools load the moved section, and how many bytes they save at startup.
pub fn outcome_sentences(split: &Split) -> Vec<String> {
    let saved_bytes_and_tool = |launch: &StartupBytes| {
        let saved = launch.before.checked_sub(launch.after).filter(|saved| *saved > 0)?;
        Some((tokens_and_size(saved), launch.tool))
    };
    let saved = agents::grouped(split.startup_bytes_by_tool.iter().filter_map(saved_bytes_and_tool));
    let saved: Vec<String> = saved
        .iter()
        .map(|(bytes, tools)| format!("{bytes} for {}", agents::names(tools)))
        .collect();
    let reach_sentence = (!split.tools_keeping_section.is_empty()).then(|| {
        format!(
            "The section now applies to {} for {}.",
            count(split.files, "file"),
            agents::names(&split.tools_keeping_section)
        )
    });
    let saved = (!saved.is_empty()).then(|| format!("No longer loaded for every file: {}.", saved.join("; ")));
    reach_sentence.into_iter().chain(saved).collect()
}

/// Returns a clause that says why `document` cannot be split.
pub fn refusal(refusal: &SplitRefusal, document: &str) -> String {
    let document = code(document);
    match refusal {
        SplitRefusal::NoReader => {
            format!("no agent loads {document}, so there is nothing to split: `whichrules list` says why")
        }
        SplitRefusal::NoFiles => format!(
            "the globs match no file that {document} applies to, so the section would be lost: give globs from the root, such as `src/**`"
        ),
        SplitRefusal::NoPlace => {
            format!(
                "no agent that reads {document} can limit a rule to these files: give a whole folder, such as `src/**`"
            )
        }
        SplitRefusal::Private => {
            format!("{document} is personal, or git ignores it, so its text is not moved into shared files")
        }
        SplitRefusal::ImportsPrivate(file) => format!(
            "the section imports {}, which is personal or ignored by git: move that line out of the section first",
            code(file)
        ),
        SplitRefusal::Generated => format!("{document} is generated: split its source, then run `whichrules sync`"),
        SplitRefusal::ByAnotherProgram => {
            format!("another program generates {document}: edit that program's source instead")
        }
        SplitRefusal::InsidePair { lines: [first, last] } => format!(
            "lines {first} and {last} of {document} belong together, as HTML tags or marker comments, and the section does not hold both: move it by hand, or choose a section that does"
        ),
        SplitRefusal::InexactCopyInOtherDocument => format!(
            "the agents get this section from another document already, though not word for word: compare the two, then delete the section from {document}"
        ),
    }
}
