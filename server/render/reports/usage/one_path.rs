//! Renders what loaded in the last conversation that touched a path, beside the prediction.

use super::causes::{self, REPORT_IT};
use super::unreadable_notes;
use crate::analysis::report::usage::Prediction;
use crate::analysis::report::usage::one_path::{LastTouch, Recorded, Row, Verdict};
use crate::db::View;
use crate::model::Target;
use crate::model::transcript::Trigger;
use crate::model::words::{capitalized, code, count};
use crate::render::page::{Block, Cell, Page};

pub fn page(view: &View, target: &Target, recorded: &Recorded) -> Page {
    let mut page = match &recorded.last {
        Some(last) => conversation_blocks(view, last),
        None => vec![Block::text(format!(
            "No agent read or edited {} in the {} found for this project. Most shell commands leave no record of their files.",
            code(target.display_path()),
            count(recorded.conversations, "conversation")
        ))],
    };
    page.extend(unreadable_notes(recorded.unreadable, recorded.without_folder));
    page
}

fn conversation_blocks(view: &View, last: &LastTouch) -> Page {
    let version = last
        .agent_version
        .as_ref()
        .map_or(String::new(), |version| format!(" {version}"));
    let mut circumstances = Vec::from_iter(last.is_sub_agent.then(|| ", in a sub-agent".to_owned()));
    circumstances.extend((!last.start_folder.is_empty()).then(|| format!(", started in {}", code(&last.start_folder))));
    circumstances.extend(last.is_in_other_worktree.then(|| ", in another worktree".to_owned()));
    let mut page = vec![Block::text(format!(
        "{}{version} {} {} on {}{}.",
        last.tool.name,
        if last.is_edited { "edited" } else { "read" },
        code(&last.file),
        last.time.strftime("%Y-%m-%d at %H:%M UTC"),
        circumstances.concat()
    ))];
    let cells = |row: &Row| {
        vec![
            Cell::file(&row.file, 1),
            Cell::Text(record(row)),
            Cell::Text(prediction(row).into()),
        ]
    };
    page.push(match last.rows.is_empty() {
        true => Block::text("No document of the project loaded, and none is meant for this file."),
        false => Block::Table {
            header: ["Document", "Recorded", "Predicted today"].map(String::from).into(),
            rows: last.rows.iter().map(cells).collect(),
        },
    });
    for row in &last.rows {
        let Some((why, remedy)) = explanation(view, last, row) else {
            continue;
        };
        let is_problem = matches!(row.verdict, Verdict::Missed(_) | Verdict::LoadedUnexpectedly);
        let mark = is_problem.then(|| Cell::Alert("⚠".into()));
        page.push(Block::Paragraph(
            mark.into_iter().chain([Cell::file(&row.file, 1)]).collect(),
        ));
        page.push(Block::Detail(vec![Cell::Text(format!("{}.", capitalized(&why)))]));
        page.extend(remedy.as_deref().map(Block::fix));
    }
    page
}

/// Returns what there is to say about a row, and the remedy if one is known.
pub fn explanation(view: &View, last: &LastTouch, row: &Row) -> Option<(String, Option<String>)> {
    let why = match (&row.verdict, &row.expected) {
        (Verdict::Missed(cause), Some((document, _))) => {
            return Some(causes::cause_and_remedy(view, last.tool, document, cause));
        }
        (Verdict::LoadedUnexpectedly, _) => {
            return Some((
                causes::disagreement(last.tool, last.agent_version.as_deref(), "loaded it"),
                Some(REPORT_IT.into()),
            ));
        }
        (Verdict::AddedSince, _) => "it has been added since",
        (Verdict::NoLongerLoads, _) => {
            "it would not load today, but the documents or settings may have been different then"
        }
        _ if row.load.as_ref()?.is_changed_since => "it has changed since, so the agent had another version",
        _ => return None,
    };
    Some((why.into(), None))
}

fn record(row: &Row) -> String {
    let Some(load) = &row.load else {
        return if matches!(row.verdict, Verdict::Agrees) {
            "read as a file"
        } else {
            "not loaded"
        }
        .into();
    };
    let order = match row.is_before_first_edit {
        Some(true) => ", before the first edit",
        Some(false) => ", after the first edit",
        None => "",
    };
    format!("{}{order}", when(load.trigger))
}

fn prediction(row: &Row) -> &'static str {
    match row.expected {
        Some((_, Prediction::Loads(trigger))) => when(trigger),
        _ => "not loaded",
    }
}

fn when(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::Launch => "at the start",
        Trigger::Touch => "with a file",
        Trigger::Hook => "by the hook",
    }
}
