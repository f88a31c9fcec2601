//! Says why an agent lacked a document, and what to do about it.

use crate::analysis::report::usage::MissCause;
use crate::db::View;
use crate::model::{Document, Tool};
use crate::render::misses::{Missed, SyncAdvice, advice_to_shorten};
use crate::tools;

/// Returns a clause with the cause of a miss, and the remedy if one is known.
pub fn cause_and_remedy(
    view: &View,
    tool: &'static Tool,
    document: &Document,
    cause: &MissCause,
) -> (String, Option<String>) {
    let read_first = "tell the agent to read a file, or one beside it, before it writes there";
    let (why, remedy) = match cause {
        MissCause::Predicted { cause, receiving_tools } => {
            let sync = Some(SyncAdvice {
                view,
                receiving_tools,
                missing_tools: &[],
            });
            let missed = Missed {
                tool,
                document: &document.path,
                kind: document.kind,
                sync,
                cause,
            };
            return (missed.why(), missed.advice());
        }
        MissCause::ModelIsWrong(version) => {
            return (
                disagreement(tool, version.as_deref(), "did not load it"),
                Some(REPORT_IT.into()),
            );
        }
        MissCause::TooLargeForHook => {
            let why = "it is too large for the hook, which only asks the agent to read it";
            return (why.into(), Some(advice_to_shorten(&document.path)));
        }
        // Such an agent runs the hook only after an edit.
        MissCause::LoadedAfterEdit if tools::by_id(tool.id).is_some_and(|loader| loader.needs_start_in_folder()) => (
            "it loaded only after the edit",
            Some(
                "add `whichrules mcp` to the agent's MCP servers, so that it can ask for a file's rules before it edits",
            ),
        ),
        MissCause::LoadedAfterEdit => ("it loaded only after the edit", Some(read_first)),
        MissCause::FileNotRead => (
            "it loads when the file is read, and the agent wrote the file without reading it",
            Some(read_first),
        ),
        MissCause::DroppedAtCompaction => (
            "a compaction dropped it, and the agent did not read the file again",
            Some("put a rule that must always hold into a root document"),
        ),
        MissCause::NotDeliveredByHook => (
            "only `whichrules hook` gives it to this agent, and the hook did not deliver its text",
            Some(
                "check that the hook is approved and on the `PATH`, and that the file's rules together fit its size limit",
            ),
        ),
        MissCause::InSubAgent => (
            "a sub-agent did the work, and did not get it",
            Some("see what that sub-agent gets with `whichrules explain PATH --agent NAME`"),
        ),
        MissCause::ProjectDiffered => (
            "it would load today, but the documents or settings may have been different then",
            None,
        ),
    };
    (why.into(), remedy.map(String::from))
}

/// The remedy for a disagreement between the record and the prediction.
pub const REPORT_IT: &str =
    "report this as a bug in whichrules, unless the agent had options or untracked files that are gone";

/// Returns a clause that says that the record contradicts the prediction.
pub fn disagreement(tool: &Tool, version: Option<&str>, what_happened: &str) -> String {
    let agent = version.map_or(tool.name.to_owned(), |version| format!("{} {version}", tool.name));
    format!("{agent} {what_happened}, so whichrules's model of this agent is wrong here")
}
