//! Renders the audit, a one-screen summary of how much each tool loads and of the project's main problems.

use std::collections::BTreeSet;

use super::summary::{group_by_value, tool_ids};
use crate::analysis::answer::{Answer, Row};
use crate::analysis::compare::drift::{Drift, Gap};
use crate::analysis::report::audit::{Audit, BudgetUse, ProjectLoad};
use crate::analysis::report::list::Listed;
use crate::db::View;
use crate::model::words::{code, count, series, shortened, size};
use crate::model::{Diagnostic, Exclusion, LeftOut};
use crate::render::page::{Block, Cell, Medium, Page};
use crate::render::{catalog, personal, reasons};
use crate::syntax::{lines, path};

/// The percentage of a budget, which is a size limit for a tool, at which its use is reported as a concern.
const NEARLY_FULL_PERCENT: u64 = 75;

/// A kind of problem that the audit reports, with one example.
pub struct Concern {
    /// The stable name of this kind of problem in the JSON output.
    pub kind: &'static str,
    /// The number of cases of this problem.
    pub count: usize,
    pub headline: String,
    /// The file of the example, which `line` and `detail` also refer to.
    pub file: String,
    pub line: usize,
    pub detail: String,
    /// The command that shows more about the problem.
    pub command: String,
}

pub fn page(audit: &Audit, medium: Medium) -> Page {
    let row = |(_, load_indices): (_, Vec<usize>)| {
        let (load, tools) = (
            &audit.loads[load_indices[0]],
            load_indices
                .iter()
                .map(|index| audit.loads[*index].tool)
                .collect::<Vec<_>>(),
        );
        let largest_chain_link = (load.at_most > load.at_start)
            .then(|| Cell::file(&load.heaviest, 1).labelled(&shortened_path(&load.heaviest)));
        vec![
            Cell::Text(format!(
                "{}{}",
                tool_ids(&tools),
                if load.is_active { "" } else { " (if used)" }
            )),
            Cell::Text(size(load.at_start)),
            Cell::Text(size(load.at_most)),
            largest_chain_link.unwrap_or(Cell::Text(String::new())),
        ]
    };
    // Tools share a row if they agree in all of these. `at_start` is the bytes loaded at startup, `at_most` the bytes
    // in the largest chain, and `heaviest` the file that has that chain.
    let row_key = |load: &ProjectLoad| {
        (
            load.is_active,
            load.at_start,
            load.at_most,
            (load.at_most > load.at_start).then(|| load.heaviest.clone()),
        )
    };
    let mut page = vec![
        Block::Heading(format!(
            "What each agent loads, of {}",
            count(audit.document_count, "document")
        )),
        Block::Table {
            header: ["Agent", "At its start", "Most for one file", "That file"]
                .map(String::from)
                .into(),
            rows: group_by_value(audit.loads.iter().map(row_key).zip(0..))
                .into_iter()
                .map(row)
                .collect(),
        },
    ];
    let budgets_with_room = audit
        .budgets
        .iter()
        .filter(|budget| budget.percent() < NEARLY_FULL_PERCENT);
    page.extend(budgets_with_room.map(|budget| Block::faint(format!("{}.", describe_usage(budget)))));
    let loads_with_catalog = audit.loads.iter().filter(|load| load.catalog.listed().next().is_some());
    let catalog_summary = |load: &ProjectLoad| {
        (
            format!(
                "{} ({})",
                catalog::describe_counts(load.catalog.listed()),
                size(load.catalog.launch_bytes())
            ),
            load.tool,
        )
    };
    for (catalog_summary, tools) in group_by_value(loads_with_catalog.map(catalog_summary)) {
        page.push(Block::text(format!(
            "Also listed for {}: {catalog_summary}.",
            tool_ids(&tools)
        )));
    }
    page.extend(audit.personal.iter().flat_map(personal_blocks));
    let concerns = concerns(audit);
    let has_only_personal_effects =
        concerns.is_empty() && audit.personal.as_ref().is_some_and(|answer| !answer.effects.is_empty());
    page.extend((!has_only_personal_effects).then(|| Block::Heading("Worth knowing".into())));
    page.extend(
        (concerns.is_empty() && !has_only_personal_effects)
            .then(|| Block::text("Nothing is wrong: no rule is lost or cut, and none has drifted.")),
    );
    for concern in concerns {
        let command = (medium == Medium::Terminal).then(|| Cell::Faint(format!("→ {}", concern.command)));
        page.push(Block::Paragraph(
            [Cell::Alert(concern.headline)].into_iter().chain(command).collect(),
        ));
        let detail = if medium == Medium::Terminal {
            shortened(&concern.detail, 110_usize.saturating_sub(concern.file.len()).max(50))
        } else {
            concern.detail
        };
        page.push(Block::Detail(vec![
            Cell::file(&concern.file, concern.line),
            Cell::Text(detail),
        ]));
    }
    page
}

/// Lists the user's personal documents that load at startup, and their effects on the team's documents.
fn personal_blocks(answer: &Answer) -> Page {
    let rows = answer.rows();
    let personal_rows = rows.iter().filter(|row| row.entry.document.path.is_personal());
    let cells = |row: &Row| {
        vec![
            Cell::entry(row.entry),
            Cell::Text(size(row.entry.bytes())),
            Cell::Faint(tool_ids(&row.tools)),
        ]
    };
    let rows: Vec<_> = personal_rows.map(cells).collect();
    let list = if rows.is_empty() {
        Block::text("No document of yours loads at the start.")
    } else {
        Block::List { numbered: false, rows }
    };
    [Block::Heading("Only yours".into()), list]
        .into_iter()
        .chain(personal::blocks(&answer.effects))
        .collect()
}

/// Reports the skills that some tools list for their model and others do not.
fn skill_gaps_concern(drift: &Drift) -> Option<Concern> {
    let failing_gaps: Vec<_> = drift.skill_gaps.iter().filter(|gap| gap.fails_check()).collect();
    let first = failing_gaps.first()?;
    let tools_without_skill = series(
        first
            .misses
            .iter()
            .filter(|miss| miss.is_active)
            .map(|miss| miss.tool.name),
        "or",
    );
    let headline = format!("Drift: some agents miss {}", count(failing_gaps.len(), "skill"));
    Some(drift_concern(
        "skills",
        failing_gaps.len(),
        headline,
        &first.document,
        format!("is not listed by {tools_without_skill}"),
    ))
}

/// Replaces the middle folders of a long path with an ellipsis.
fn shortened_path(file: &str) -> String {
    match file.split_once('/') {
        Some((first, _)) if file.chars().count() > 50 && path::depth(file) > 2 => {
            format!("{first}/…/{}", path::name(file))
        }
        _ => file.to_owned(),
    }
}

fn describe_usage(budget: &BudgetUse) -> String {
    let (tool, percent, bytes) = (budget.tool.name, budget.percent(), size(budget.bytes));
    match budget.key {
        Some(key) => format!("{tool} uses {percent}% of `{key}` ({bytes})"),
        None if budget.target.path.is_empty() => format!("{tool} uses {percent}% of its {bytes} limit"),
        None => format!(
            "{tool} uses {percent}% of its {bytes} limit, when it starts in {}",
            code(&path::show_folder(&budget.target.path))
        ),
    }
}

/// Returns the audit's concerns, the most serious first.
pub fn concerns(audit: &Audit) -> Vec<Concern> {
    let view = &audit.drift.view;
    let count_documents = |diagnostics: &[Diagnostic]| {
        diagnostics
            .iter()
            .flat_map(Diagnostic::files)
            .collect::<BTreeSet<_>>()
            .len()
    };
    let is_or_are = |number: usize| if number == 1 { "is" } else { "are" };
    let (error_count, truncated_count) = (audit.errors.len(), count_documents(&audit.cuts));
    let nearly_full_budgets = audit
        .budgets
        .iter()
        .filter(|budget| budget.percent() >= NEARLY_FULL_PERCENT);
    let concerns = [
        findings_concern(
            view,
            "errors",
            &audit.errors,
            format!("{}: a tool does not load what it refuses", count(error_count, "error")),
        ),
        unreached_rules_concern(&audit.unreached),
        findings_concern(
            view,
            "cut",
            &audit.cuts,
            format!(
                "{} {} cut short",
                count(truncated_count, "document"),
                is_or_are(truncated_count)
            ),
        ),
        drifted_copies_concern(&audit.drift),
        text_gaps_concern(&audit.drift),
        skill_gaps_concern(&audit.drift),
        repeated_text_concern(&audit.drift),
        findings_concern(
            view,
            "warnings",
            &audit.warnings,
            count(audit.warnings.len(), "warning"),
        ),
    ];
    // A budget without a key is the tool's own limit. If a tool truncates documents, the `cut` concern covers that.
    let is_not_reported_as_cut = |budget: &&BudgetUse| budget.key.is_some() || audit.cuts.is_empty();
    concerns
        .into_iter()
        .flatten()
        .chain(nearly_full_budgets.filter(is_not_reported_as_cut).map(budget_concern))
        .collect()
}

fn findings_concern(view: &View, kind: &'static str, diagnostics: &[Diagnostic], headline: String) -> Option<Concern> {
    let first = diagnostics.first()?;
    Some(Concern {
        kind,
        count: diagnostics.len(),
        headline,
        file: first.path.to_string(),
        line: view
            .inspect_text(&first.path, |text| lines::line_number(text, first.span.start))
            .unwrap_or(1),
        detail: first.message.to_string(),
        command: "whichrules check".into(),
    })
}

/// Reports the rules that were meant to load but govern no file.
fn unreached_rules_concern(rules: &[Listed]) -> Option<Concern> {
    let Listed { document, state, .. } = rules.first()?;
    let exclusion = Exclusion {
        document: document.clone(),
        reason: state.clone()?,
    };
    let detail = match exclusion.reason {
        LeftOut::NoMatch(_) if exclusion.misread_front_matter_diagnostic().is_none() => {
            format!("nothing matches {}", code(&reasons::scope(document)))
        }
        _ => reasons::exclusion_detail(&exclusion),
    };
    Some(Concern {
        kind: "unreached",
        count: rules.len(),
        headline: format!(
            "{} {} no file",
            count(rules.len(), "rule"),
            if rules.len() == 1 { "reaches" } else { "reach" }
        ),
        file: document.path.to_string(),
        line: document.line(exclusion.cause_offset()),
        detail,
        command: "whichrules list".into(),
    })
}

fn drift_concern(kind: &'static str, count: usize, headline: String, file: &str, detail: String) -> Concern {
    Concern {
        kind,
        count,
        headline,
        file: file.to_owned(),
        line: 1,
        detail,
        command: "whichrules drift".into(),
    }
}

/// Reports the pairs of documents that are copies of each other but differ in some lines.
fn drifted_copies_concern(drift: &Drift) -> Option<Concern> {
    let pairs = &drift.duplicates.drifted_copies;
    let (differing_lines, most_different) = pairs
        .iter()
        .rev()
        .map(|copies| (copies.line_count(), copies))
        .max_by_key(|(differing_lines, _)| *differing_lines)?;
    let headline = format!(
        "{} of copies {} drifted",
        count(pairs.len(), "pair"),
        if pairs.len() == 1 { "has" } else { "have" }
    );
    let detail = format!(
        "differs from {} in {}",
        code(&most_different.documents[1]),
        count(differing_lines, "line")
    );
    Some(drift_concern(
        "copies",
        pairs.len(),
        headline,
        &most_different.documents[0],
        detail,
    ))
}

/// Reports the text that some tools load and others do not.
fn text_gaps_concern(drift: &Drift) -> Option<Concern> {
    // A miss is "open" if a change to the tool's own files could fix it, and its cause is not a drifted copy.
    let fixable_gaps: Vec<&Gap> = drift
        .gaps
        .iter()
        .filter(|gap| {
            gap.misses
                .iter()
                .any(|miss| miss.is_closable_and_not_from_drifted_copy())
        })
        .collect();
    let largest_gap = fixable_gaps
        .iter()
        .rev()
        .max_by_key(|gap| (gap.is_whole, gap.files.count))?;
    let document_gaps: Vec<&Gap> = fixable_gaps
        .iter()
        .copied()
        .filter(|gap| gap.document == largest_gap.document)
        .collect();
    let document_count = fixable_gaps
        .iter()
        .map(|gap| &gap.document)
        .collect::<BTreeSet<_>>()
        .len();
    let headline = format!("Drift: some agents miss text of {}", count(document_count, "document"));
    let partial_prefix = if largest_gap.is_whole { "" } else { "in part " };
    let tools_without_text = series(
        largest_gap
            .misses
            .iter()
            .filter(|miss| miss.is_closable_and_not_from_drifted_copy())
            .map(|miss| miss.tool.name),
        "or",
    );
    let detail = format!(
        "{partial_prefix}does not reach {tools_without_text}, for {}",
        count(drift.files_of(&document_gaps).count, "file")
    );
    Some(drift_concern(
        "gaps",
        document_count,
        headline,
        &largest_gap.document,
        detail,
    ))
}

/// Reports the pairs of documents from which a tool loads the same text twice.
fn repeated_text_concern(drift: &Drift) -> Option<Concern> {
    let repeats = &drift.duplicates.repeats;
    let largest = repeats.iter().rev().max_by_key(|repeat| repeat.bytes)?;
    let tools = series(largest.tools.iter().map(|tool| tool.name), "and");
    let headline = format!("Text loads twice from {} of documents", count(repeats.len(), "pair"));
    let detail = format!(
        "shares {} with {}, for {tools}",
        size(largest.bytes as u64),
        code(&largest.documents[1])
    );
    Some(drift_concern(
        "repeats",
        repeats.len(),
        headline,
        &largest.documents[0],
        detail,
    ))
}

fn budget_concern(budget: &BudgetUse) -> Concern {
    Concern {
        kind: "budget",
        count: 1,
        headline: if budget.used > budget.bytes {
            "A budget is passed"
        } else {
            "A budget is nearly full"
        }
        .into(),
        file: budget.largest.to_string(),
        line: 1,
        detail: describe_usage(budget),
        command: format!("whichrules map --tool {}", budget.tool.id),
    }
}
