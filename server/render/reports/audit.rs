//! Renders the audit so that it fits on one screen.

use std::collections::BTreeSet;

use super::summary::{group_by_value, tool_ids};
use crate::analysis::answer::{Answer, Row};
use crate::analysis::compare::drift::{Drift, Gap};
use crate::analysis::report::audit::{Audit, Budget, Load};
use crate::analysis::report::list::Listed;
use crate::db::View;
use crate::model::words::{code, count, series, shortened, size};
use crate::model::{Diagnostic, Exclusion, LeftOut};
use crate::render::page::{Block, Cell, Medium, Page};
use crate::render::{catalog, personal, reasons};
use crate::syntax::{lines, path};

/// The percentage of use at which a budget becomes a concern.
const NEAR_PERCENT: u64 = 75;

/// One kind of problem that the audit reports, with one example.
pub struct Concern {
    /// The stable name of this kind of problem in the JSON output.
    pub kind: &'static str,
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
    let row = |(_, loads): (_, Vec<usize>)| {
        let (load, tools) = (
            &audit.loads[loads[0]],
            loads.iter().map(|number| audit.loads[*number].tool).collect::<Vec<_>>(),
        );
        let heaviest = (load.at_most > load.at_start)
            .then(|| Cell::file(&load.heaviest, 1).labelled(&shortened_path(&load.heaviest)));
        vec![
            Cell::Text(format!(
                "{}{}",
                tool_ids(&tools),
                if load.is_active { "" } else { " (if used)" }
            )),
            Cell::Text(size(load.at_start)),
            Cell::Text(size(load.at_most)),
            heaviest.unwrap_or(Cell::Text(String::new())),
        ]
    };
    let figures = |load: &Load| {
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
            count(audit.documents, "document")
        )),
        Block::Table {
            header: ["Agent", "At its start", "Most for one file", "That file"]
                .map(String::from)
                .into(),
            rows: group_by_value(audit.loads.iter().map(figures).zip(0..))
                .into_iter()
                .map(row)
                .collect(),
        },
    ];
    let budgets_with_room = audit.budgets.iter().filter(|budget| budget.percent() < NEAR_PERCENT);
    page.extend(budgets_with_room.map(|budget| Block::faint(format!("{}.", describe_usage(budget)))));
    let loads_with_catalog = audit.loads.iter().filter(|load| load.catalog.listed().next().is_some());
    let listing = |load: &Load| {
        (
            format!(
                "{} ({})",
                catalog::counts(load.catalog.listed()),
                size(load.catalog.launch_bytes())
            ),
            load.tool,
        )
    };
    for (listing, tools) in group_by_value(loads_with_catalog.map(listing)) {
        page.push(Block::text(format!("Also listed for {}: {listing}.", tool_ids(&tools))));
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

fn skill_gaps(drift: &Drift) -> Option<Concern> {
    let all: Vec<_> = drift.skill_gaps.iter().filter(|gap| gap.fails_check()).collect();
    let first = all.first()?;
    let missing = series(
        first
            .misses
            .iter()
            .filter(|miss| miss.is_active)
            .map(|miss| miss.tool.name),
        "or",
    );
    let headline = format!("Drift: some agents miss {}", count(all.len(), "skill"));
    Some(drift_concern(
        "skills",
        all.len(),
        headline,
        &first.document,
        format!("is not listed by {missing}"),
    ))
}

fn shortened_path(file: &str) -> String {
    match file.split_once('/') {
        Some((first, _)) if file.chars().count() > 50 && path::depth(file) > 2 => {
            format!("{first}/…/{}", path::name(file))
        }
        _ => file.to_owned(),
    }
}

fn describe_usage(budget: &Budget) -> String {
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
    let documents = |found: &[Diagnostic]| found.iter().flat_map(Diagnostic::files).collect::<BTreeSet<_>>().len();
    let is = |number: usize| if number == 1 { "is" } else { "are" };
    let (errors, cut) = (audit.errors.len(), documents(&audit.cuts));
    let nearly_full = audit.budgets.iter().filter(|budget| budget.percent() >= NEAR_PERCENT);
    let concerns = [
        findings_concern(
            view,
            "errors",
            &audit.errors,
            format!("{}: a tool does not load what it refuses", count(errors, "error")),
        ),
        unreached(&audit.unreached),
        findings_concern(
            view,
            "cut",
            &audit.cuts,
            format!("{} {} cut short", count(cut, "document"), is(cut)),
        ),
        copies(&audit.drift),
        gaps(&audit.drift),
        skill_gaps(&audit.drift),
        repeats(&audit.drift),
        findings_concern(
            view,
            "warnings",
            &audit.warnings,
            count(audit.warnings.len(), "warning"),
        ),
    ];
    let is_not_reported_as_cut = |budget: &&Budget| budget.key.is_some() || audit.cuts.is_empty();
    concerns
        .into_iter()
        .flatten()
        .chain(nearly_full.filter(is_not_reported_as_cut).map(near_budget))
        .collect()
}

fn findings_concern(view: &View, kind: &'static str, found: &[Diagnostic], headline: String) -> Option<Concern> {
    let first = found.first()?;
    Some(Concern {
        kind,
        count: found.len(),
        headline,
        file: first.path.to_string(),
        line: view
            .look_at(&first.path, |text| lines::line_number(text, first.span.start))
            .unwrap_or(1),
        detail: first.message.to_string(),
        command: "whichrules check".into(),
    })
}

fn unreached(all: &[Listed]) -> Option<Concern> {
    let Listed { document, state, .. } = all.first()?;
    let out = Exclusion {
        document: document.clone(),
        reason: state.clone()?,
    };
    let detail = match out.reason {
        LeftOut::NoMatch(_) if out.misreading().is_none() => {
            format!("nothing matches {}", code(&reasons::scope(document)))
        }
        _ => reasons::exclusion_detail(&out),
    };
    Some(Concern {
        kind: "unreached",
        count: all.len(),
        headline: format!(
            "{} {} no file",
            count(all.len(), "rule"),
            if all.len() == 1 { "reaches" } else { "reach" }
        ),
        file: document.path.to_string(),
        line: document.line(out.at()),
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

fn copies(drift: &Drift) -> Option<Concern> {
    let all = &drift.duplicates.copies;
    let (lines, worst) = all
        .iter()
        .rev()
        .map(|copies| (copies.line_count(), copies))
        .max_by_key(|(lines, _)| *lines)?;
    let headline = format!(
        "{} of copies {} drifted",
        count(all.len(), "pair"),
        if all.len() == 1 { "has" } else { "have" }
    );
    let detail = format!("differs from {} in {}", code(&worst.documents[1]), count(lines, "line"));
    Some(drift_concern(
        "copies",
        all.len(),
        headline,
        &worst.documents[0],
        detail,
    ))
}

fn gaps(drift: &Drift) -> Option<Concern> {
    let all: Vec<&Gap> = drift
        .gaps
        .iter()
        .filter(|gap| gap.misses.iter().any(|miss| miss.is_open()))
        .collect();
    let widest = all.iter().rev().max_by_key(|gap| (gap.is_whole, gap.files.count))?;
    let document_gaps: Vec<&Gap> = all
        .iter()
        .copied()
        .filter(|gap| gap.document == widest.document)
        .collect();
    let documents = all.iter().map(|gap| &gap.document).collect::<BTreeSet<_>>().len();
    let headline = format!("Drift: some agents miss text of {}", count(documents, "document"));
    let part = if widest.is_whole { "" } else { "in part " };
    let missing = series(
        widest
            .misses
            .iter()
            .filter(|miss| miss.is_open())
            .map(|miss| miss.tool.name),
        "or",
    );
    let detail = format!(
        "{part}does not reach {missing}, for {}",
        count(drift.files_of(&document_gaps).count, "file")
    );
    Some(drift_concern("gaps", documents, headline, &widest.document, detail))
}

fn repeats(drift: &Drift) -> Option<Concern> {
    let all = &drift.duplicates.repeats;
    let largest = all.iter().rev().max_by_key(|repeat| repeat.bytes)?;
    let tools = series(largest.tools.iter().map(|tool| tool.name), "and");
    let headline = format!("Text loads twice from {} of documents", count(all.len(), "pair"));
    let detail = format!(
        "shares {} with {}, for {tools}",
        size(largest.bytes as u64),
        code(&largest.documents[1])
    );
    Some(drift_concern(
        "repeats",
        all.len(),
        headline,
        &largest.documents[0],
        detail,
    ))
}

fn near_budget(budget: &Budget) -> Concern {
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
