//! Renders the output of `explain --rule`: for each matching document, one line per tool.

use super::summary::activation_label;
use crate::analysis::resolve::rule_search::{LoadOutcome, RuleMatch};
use crate::model::words::{code, size};
use crate::model::{LeftOut, Offer, StartFolder, Target, Tool};
use crate::render::page::{Block, Cell, Page};
use crate::render::reasons;

/// Renders the documents whose path or text contains `search_text`, with what each tool does with them for `target`.
pub fn page(search_results: &[RuleMatch], target: &Target, search_text: &str) -> Page {
    let mut page = vec![Block::Title(format!(
        "Rules with {} for {}",
        code(search_text),
        code(target.display_path())
    ))];
    if search_results.is_empty() {
        page.push(Block::text(
            "No rule document's path or text holds that phrase. Skills are not searched. `whichrules list` names them all.",
        ));
    }
    for found in search_results {
        page.push(Block::Heading(found.document.path.to_string()));
        page.push(match found.outcomes.is_empty() {
            true => Block::text("No tool is in use at this path."),
            false => Block::List {
                numbered: false,
                rows: found
                    .outcomes
                    .iter()
                    .map(|(tool, outcome)| outcome_row(tool, outcome))
                    .collect(),
            },
        });
    }
    page
}

fn outcome_row(tool: &Tool, outcome: &LoadOutcome) -> Vec<Cell> {
    let (verdict, why) = match outcome {
        LoadOutcome::Loads(entry) => {
            let verdict = match entry.truncated_to_bytes {
                Some(loaded) => Cell::Alert(format!("cut after {}", size(loaded))),
                None => Cell::Text(format!("loads {}", activation_label(entry.activation))),
            };
            (verdict, reasons::inclusion_reason_in_prose(entry))
        }
        LoadOutcome::Hooked(entry) => (
            Cell::Text("comes by hook".into()),
            reasons::inclusion_reason_in_prose(entry),
        ),
        LoadOutcome::LeftOut(exclusion, help) => {
            let remedy = help.as_deref().or_else(|| usual_remedy(&exclusion.reason));
            let remedy = remedy.map(|remedy| format!("; {remedy}")).unwrap_or_default();
            (
                Cell::Alert(exclusion.reason.name().replace('-', " ")),
                reasons::exclusion_detail(exclusion) + &remedy,
            )
        }
        LoadOutcome::Elsewhere(document) if document.loads() => (
            Cell::Alert("not for this path".into()),
            format!(
                "it is for {}; move it to a folder above the path",
                code(&reasons::scope(document))
            ),
        ),
        LoadOutcome::Elsewhere(_) => (
            Cell::Alert("does not load".into()),
            "run `whichrules check --hints` to see why".into(),
        ),
        LoadOutcome::Unread => (
            Cell::Faint("not read".into()),
            "it does not look there; `whichrules sync` can give it a copy".into(),
        ),
    };
    vec![Cell::Text(tool.name.into()), verdict, Cell::Text(why)]
}

/// Returns general advice for getting a document loaded, for use when no diagnostic gives more specific advice.
fn usual_remedy(reason: &LeftOut) -> Option<&'static str> {
    match reason {
        LeftOut::NoMatch(_) => Some("add a pattern that matches this path"),
        LeftOut::Offered(Offer::ByDescription | Offer::NoPattern(_)) | LeftOut::OnlyWhenUserInvokes => {
            Some("give it a pattern")
        }
        LeftOut::Offered(Offer::SwitchedOff(_)) | LeftOut::SwitchedOff(_) => Some("turn that setting on"),
        LeftOut::ExcludedBy(_) => Some("take it off that list"),
        LeftOut::OverBudget => Some("shorten them"),
        LeftOut::StartFolder(StartFolder::OnlyInOrBelow(_)) => Some("start it there, or move the text up"),
        _ => None,
    }
}
