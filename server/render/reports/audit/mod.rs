//! Renders the audit: the verdict, each problem with its fix, and how much each agent loads.

pub mod concerns;

use crate::analysis::answer::{Answer, Row};
use crate::analysis::report::audit::{Audit, BudgetUse, ProjectLoad};
use crate::analysis::report::folder_loads;
use crate::model::words::{code, count, format_token_estimate, size, tokens_and_size};
use crate::model::{Code, Entry, Tool};
use crate::render::page::{Bar, Block, Cell, Medium, Page, Segment};
use crate::render::{agents, catalog, coverage, personal, problems};
use crate::syntax::path;
use crate::tools;
use concerns::{Case, Concern};

/// How many cases of a problem are shown without asking.
const MAX_SHOWN_CASES: usize = 3;
/// The most cases of a problem that a page in an editor or a browser holds.
const MAX_FOLDED_CASES: usize = 500;

/// Renders the audit without its treemap.
pub fn page(audit: &Audit, medium: Medium) -> Page {
    let concerns = concerns::all(audit);
    let has_personal_effects = audit
        .personal
        .as_ref()
        .is_some_and(|answer| !answer.effects_of_personal_files.is_empty());
    let documents = count(audit.document_count, "document");
    let checkout_alerts: Vec<String> = problems::worktree_sentence(&audit.other_checkouts.missing_from_worktree)
        .into_iter()
        .chain(problems::submodule_sentence(
            &audit.other_checkouts.loaded_from_superproject,
        ))
        .collect();
    let mut page = vec![Block::Paragraph(vec![match concerns.len() {
        0 if !checkout_alerts.is_empty() => Cell::Strong(format!("No problems in this checkout's {documents}.")),
        0 if has_personal_effects => Cell::Alert(format!(
            "The project's {documents} have no problems, but your own files change what loads."
        )),
        0 => Cell::Strong(format!(
            "No problems in {documents}{}: no rule is lost or cut short, and no copies disagree.",
            coverage::checked_for(&Vec::from_iter(
                audit.loads.iter().filter(|load| load.is_active).map(|load| load.tool)
            ))
        )),
        number => Cell::Alert(format!(
            "Checked {documents} for agents, and found {} of problem.",
            count(number, "kind")
        )),
    }])];
    page.extend(
        checkout_alerts
            .into_iter()
            .map(|sentence| Block::Paragraph(vec![Cell::Alert(sentence)])),
    );
    let hidden_text = audit.warnings.iter().find(|warning| warning.code == Code::HiddenText);
    page.extend(hidden_text.map(|first| {
        Block::Paragraph(vec![Cell::Alert(format!(
            "{} has text that is hidden from reviewers. `whichrules check` shows all such text.",
            code(&first.path)
        ))])
    }));
    for concern in &concerns {
        page.push(Block::Heading(concern.headline.clone()));
        page.extend(concern_blocks(concern, medium));
    }
    page.extend(audit.personal.iter().flat_map(personal_blocks));
    page.extend(load_blocks(audit, medium));
    page.extend(coverage::unmodelled_line(&audit.unmodelled));
    page.extend(coverage::not_understood_line(&audit.not_understood));
    page
}

/// Renders the treemap of the project's folders, which only HTML can show.
pub fn treemap_blocks(audit: &Audit) -> Page {
    let loads = shown_loads(audit);
    let agents: Vec<_> = loads
        .iter()
        .filter(|load| load.is_active)
        .map(|load| load.tool)
        .collect();
    let root = folder_loads::treemap(&audit.drift.view, &agents);
    if root.bytes == 0 {
        return Page::new();
    }
    vec![
        Block::Heading("Where the rules are heaviest".into()),
        Block::Paragraph(vec![
            Cell::Text(format!(
                "An agent loads the most, {}, for a file in",
                format_token_estimate(root.bytes)
            )),
            Cell::Name(path::show_folder(&root.heaviest_part().folder)),
        ]),
        Block::faint(
            "Each tile is a folder, sized by its number of files. Its figure and colour give the tokens of the agent that loads the most there. Point at a tile for its whole path.",
        ),
        Block::Treemap(root),
    ]
}

fn concern_blocks(concern: &Concern, medium: Medium) -> Page {
    let case_blocks = |cases: &[Case]| {
        let mut blocks = Page::new();
        for same_advice in cases.chunk_by(|a, b| a.advice == b.advice) {
            for Case { file, line, detail, .. } in same_advice {
                let link = if *line > 1 {
                    Cell::file_and_line(file, *line)
                } else {
                    Cell::file(file, 1)
                };
                blocks.extend([
                    Block::Paragraph(vec![link]),
                    Block::Detail(vec![Cell::Text(format!("{detail}."))]),
                ]);
            }
            blocks.extend(same_advice[0].advice.as_deref().map(Block::fix));
        }
        blocks
    };
    // A single case more is shorter to show than to announce.
    let shown_count = if concern.cases.len() > MAX_SHOWN_CASES + 1 {
        MAX_SHOWN_CASES
    } else {
        concern.cases.len()
    };
    let (shown, rest) = concern.cases.split_at(shown_count);
    let mut page = case_blocks(shown);
    let (folded, unlisted) = rest.split_at(if medium == Medium::Editor {
        MAX_FOLDED_CASES.min(rest.len())
    } else {
        0
    });
    page.extend((!folded.is_empty()).then(|| Block::Fold {
        summary: format!("{} more", folded.len()),
        blocks: case_blocks(folded),
    }));
    let command = code(&concern.command);
    page.extend(match unlisted.len() {
        0 => concern
            .command_shows
            .map(|what| Block::faint(format!("{command} shows {what}."))),
        more => Some(Block::faint(format!("And {more} more: {command} lists all."))),
    });
    page
}

/// Returns the loads to show. A convention is no agent, so it is shown only if no agent is in use. A legacy tool
/// that is not in use is shown only if it differs from its successor.
fn shown_loads(audit: &Audit) -> Vec<&ProjectLoad> {
    let sizes = |load: &ProjectLoad| (load.at_start, load.largest_chain_bytes);
    let equals_successor = |legacy: &ProjectLoad| {
        let mut loads = audit.loads.iter();
        loads.any(|load| Some(load.tool) == tools::successor(legacy.tool) && sizes(load) == sizes(legacy))
    };
    let has_agent = audit
        .loads
        .iter()
        .any(|load| load.is_active && !tools::is_convention(load.tool));
    audit
        .loads
        .iter()
        .filter(|load| !has_agent || !tools::is_convention(load.tool))
        .filter(|load| load.is_active || !equals_successor(load))
        .collect()
}

/// Renders a bar for each group of agents that load the same.
fn load_blocks(audit: &Audit, medium: Medium) -> Page {
    let loads = shown_loads(audit);
    let groups = agents::group_by_value(loads.iter().map(|load| ((bar(audit, load), load.is_active), load.tool)));
    let labelled = |((bar, is_active), tools): ((Bar, bool), Vec<&Tool>)| Bar {
        label: Vec::from_iter(tools.iter().map(|tool| agents::name_with_state(tool, is_active))).join(", "),
        ..bar
    };
    let bars: Vec<Bar> = groups.into_iter().map(labelled).collect();
    let mut key = vec!["█ always"];
    key.extend(
        bars.iter()
            .flat_map(|bar| &bar.segments)
            .any(|segment| !segment.is_always_loaded)
            .then_some("░ only for some files"),
    );
    key.extend(
        bars.iter()
            .flat_map(|bar| &bar.limits)
            .any(|(limit, _)| *limit <= Bar::scale(&bars))
            .then_some("│ size limit"),
    );
    let mut page = vec![Block::Heading("How much each agent loads".into()), Block::Bars(bars)];
    page.extend((medium == Medium::Terminal).then(|| Block::faint(key.join("   "))));
    page.extend(
        loads
            .iter()
            .any(|load| agents::is_not_set_up(load.tool, load.is_active))
            .then(|| Block::faint(agents::not_set_up_note())),
    );
    page
}

/// Builds the bar of the most that an agent loads for one file. The label is left empty.
fn bar(audit: &Audit, load: &ProjectLoad) -> Bar {
    let segments_of = |entry: &Entry| {
        let sizes = [(entry.copies.at_start, true), (entry.copies.later, false)];
        let sent = sizes.into_iter().filter(|(copies, _)| *copies > 0);
        Vec::from_iter(sent.map(|(copies, is_always_loaded)| Segment {
            path: entry.document.path.to_string(),
            bytes: entry.bytes() * copies,
            is_always_loaded,
        }))
    };
    let mut segments: Vec<Segment> = load.heaviest_documents.iter().flat_map(segments_of).collect();
    segments.sort_by_key(|segment| !segment.is_always_loaded);
    let mut caption = vec![Cell::Text(format!(
        "{} always{}",
        tokens_and_size(load.at_start),
        if load.largest_chain_bytes > load.at_start {
            ","
        } else {
            "."
        }
    ))];
    if load.largest_chain_bytes > load.at_start {
        caption.extend([
            Cell::Text(format!(
                "and up to {} when it works on",
                format_token_estimate(load.largest_chain_bytes)
            )),
            Cell::file(&load.file_with_largest_chain, 1),
        ]);
    }
    let own_limit = audit
        .budgets
        .iter()
        .find(|budget| budget.tool == load.tool && budget.whichrules_toml_key.is_none());
    let is_over_limit = own_limit.is_some_and(|budget| budget.used > budget.bytes);
    let mut notes = Vec::from_iter(own_limit.map(|budget| describe_usage(budget, "It")));
    notes.extend(load.catalog.listed().next().map(|_| {
        format!(
            "The list of its {} adds {}",
            catalog::describe_counts(load.catalog.listed()),
            format_token_estimate(load.catalog.launch_bytes())
        )
    }));
    // A full stop after a path would be copied along with it.
    let separator = if load.largest_chain_bytes > load.at_start {
        "· "
    } else {
        ""
    };
    let style = if is_over_limit { Cell::Alert } else { Cell::Faint };
    caption.extend((!notes.is_empty()).then(|| style(format!("{separator}{}.", notes.join(". ")))));
    let name_of_limit =
        |(key, bytes): &(Option<&str>, u64)| (*bytes, format!("{}: {}", key.unwrap_or("limit"), size(*bytes)));
    Bar {
        label: String::new(),
        segments,
        limits: load.limits.iter().map(name_of_limit).collect(),
        caption,
    }
}

/// Says how much of a size limit is used. `subject` names the agent.
fn describe_usage(budget: &BudgetUse, subject: &str) -> String {
    let (percent, bytes) = (budget.percent(), size(budget.bytes));
    match budget.whichrules_toml_key {
        Some(key) => format!("{subject} uses {percent}% of `{key}` ({bytes})"),
        None if budget.target.path.is_empty() => format!("{subject} uses {percent}% of its {bytes} limit"),
        None => format!(
            "{subject} would use {percent}% of its {bytes} limit if it were started in {}",
            code(&path::show_folder(&budget.target.path))
        ),
    }
}

/// Lists the user's personal documents that load at startup, and their effects on the team's documents.
fn personal_blocks(answer: &Answer) -> Page {
    let rows = answer.documents_of_active_tools();
    let personal_rows = rows.iter().filter(|row| row.entry.document.path.is_personal());
    let cells = |row: &Row| {
        vec![
            Cell::entry(row.entry),
            Cell::Text(format_token_estimate(row.entry.bytes())),
            Cell::Faint(agents::names(&row.tools)),
        ]
    };
    let rows: Vec<_> = personal_rows.map(cells).collect();
    if rows.is_empty() && answer.effects_of_personal_files.is_empty() {
        return Page::new();
    }
    [
        Block::Heading("Your own files, which your team does not get".into()),
        Block::list(rows),
    ]
    .into_iter()
    .chain(personal::blocks(&answer.effects_of_personal_files))
    .collect()
}
