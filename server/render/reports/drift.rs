//! Renders the differences between a project's agents: the verdict, what each agent misses and what to do, and copies.

use std::cmp::Reverse;

use super::{diff, skill_gaps};
use crate::analysis::compare::drift::losses::{self, DocumentLoss, Loss};
use crate::analysis::compare::drift::{Drift, Gap, GapCause};
use crate::analysis::compare::duplicates::{DifferingCopies, Repeat};
use crate::model::Tool;
use crate::model::words::{code, count, format_token_estimate, series, singular_or_plural};
use crate::render::misses::{self, Missed, SyncAdvice};
use crate::render::page::{Block, Cell, Length, Medium, Page};
use crate::render::{agents, hunks};

/// The maximum number of rows in a list of a whole page.
const MAX_ROWS: usize = 500;
const MAX_ROWS_WHEN_SHORT: usize = 4;

pub fn page(drift: &Drift, medium: Medium, length: Length) -> Page {
    let (in_use, not_set_up): (Vec<Loss>, Vec<Loss>) = losses::by_agent(drift)
        .into_iter()
        .partition(|loss| loss.tool_is_active_or_loads_pointer);
    let mut page = verdict(drift, &in_use);
    if drift.fails_check() {
        let offer = Cell::Text("To keep one copy of each rule for all agents:".into());
        page.push(Block::Paragraph(vec![
            offer,
            if medium == Medium::Editor {
                Cell::Unify
            } else {
                Cell::Text("`whichrules unify`".into())
            },
        ]));
    } else if !in_use.is_empty() {
        page.push(Block::text(
            "These gaps come from how the agents differ, so they do not fail `drift --check`.",
        ));
    }
    page.extend(in_use.iter().flat_map(|loss| loss_blocks(drift, loss, length)));
    page.extend(drifted_copy_blocks(drift, length));
    page.extend(skill_gaps::page(drift, length));
    page.extend(repeated_text_blocks(drift, length));
    if !not_set_up.is_empty() {
        let names = series(not_set_up.iter().map(|loss| loss.tool.name), "and");
        let summary = format!(
            "{names} would miss some rules, if someone used {}",
            singular_or_plural(not_set_up.len(), "it", "them")
        );
        page.push(match (medium, length) {
            (Medium::Terminal, Length::Short) => Block::Closing(format!("{summary}.")),
            _ => Block::Fold {
                summary,
                blocks: not_set_up
                    .iter()
                    .flat_map(|loss| loss_blocks(drift, loss, length))
                    .collect(),
            },
        });
    }
    let mut closing = Vec::from_iter((drift.unloaded_rule_count > 0 && drift.tools.len() > 1).then(|| {
        format!(
            "Not compared: {} that no agent loads by itself.",
            count(drift.unloaded_rule_count, "rule document")
        )
    }));
    closing.extend(
        (length == Length::Short && page.len() > 1).then(|| "`whichrules drift --all` lists every case.".to_owned()),
    );
    page.extend((!closing.is_empty()).then(|| Block::Closing(closing.join(" "))));
    page
}

/// Says whether the agents in use get the same rules, and if not, in which ways they differ.
fn verdict(drift: &Drift, losses: &[Loss]) -> Page {
    // `drift.tools` pairs each tool with whether it is active.
    let describe_loss = |loss: &Loss| {
        format!(
            "{} misses {}",
            agents::name_with_state(loss.tool, drift.tools.contains(&(loss.tool, true))),
            format_token_estimate(loss.bytes())
        )
    };
    let (copies, skills) = (drift.duplicates.drifted_copies.len(), skill_gaps::missed(drift).len());
    let mut differences: Vec<String> = losses.iter().map(describe_loss).collect();
    differences.extend((copies > 0).then(|| {
        format!(
            "{} of copies {}",
            count(copies, "pair"),
            singular_or_plural(copies, "differs", "differ")
        )
    }));
    differences.extend((skills > 0).then(|| {
        format!(
            "{} not available to every agent",
            count(skills, "skill") + singular_or_plural(skills, " is", " are")
        )
    }));
    let in_use: Vec<&str> = drift
        .tools
        .iter()
        .filter(|(_, is_active)| *is_active)
        .map(|(tool, _)| tool.name)
        .collect();
    let sentence = match (in_use.len(), &drift.tools[..]) {
        _ if !differences.is_empty() => {
            let detail = differences
                .iter()
                .map(|difference| format!("{difference}."))
                .collect::<Vec<_>>()
                .join(" ");
            return vec![Block::Paragraph(vec![
                Cell::Alert("The agents do not get the same rules.".into()),
                Cell::Text(detail),
            ])];
        }
        (_, []) => "No agent has rules here, so there is nothing to compare.".into(),
        (0, _) => "No agent is set up here, so there is nothing to compare.".into(),
        (1, _) => format!("Only {} is set up here, so there is nothing to compare.", in_use[0]),
        _ => format!("{} get the same rules for every file.", series(in_use, "and")),
    };
    vec![Block::Paragraph(vec![Cell::Strong(sentence)])]
}

/// Returns why an agent misses a gap's text, and what to do about it.
pub fn why_and_advice(drift: &Drift, gap: &Gap, tool: &'static Tool, cause: &GapCause) -> (String, Option<String>) {
    let alike = gap
        .misses
        .iter()
        .filter(|miss| miss.is_active_and_fixable && miss.cause == *cause);
    let missing_tools: Vec<&Tool> = alike.map(|miss| miss.tool).collect();
    let missed = Missed {
        tool,
        document: &gap.document,
        kind: gap.kind,
        sync: Some(SyncAdvice {
            view: &drift.view,
            receiving_tools: &gap.receiving_tools,
            missing_tools: &missing_tools,
        }),
        cause,
    };
    let why = match missed.is_pattern_mismatch() {
        true => format!("{}, and so not for {}", missed.why(), code(&gap.files.examples[0])),
        false => missed.why(),
    };
    (why, missed.advice())
}

/// Renders what one agent misses, grouped by cause.
fn loss_blocks(drift: &Drift, loss: &Loss, length: Length) -> Page {
    let row = |DocumentLoss { gaps, cause, bytes }: &DocumentLoss| {
        let (first, (why, advice)) = (gaps[0], why_and_advice(drift, gaps[0], loss.tool, cause));
        let mut titles: Vec<Option<String>> = gaps.iter().map(|gap| gap.section.clone()).collect();
        titles.dedup();
        let sections =
            diff::summarize_section_titles(&titles).filter(|_| gaps.iter().all(|gap| !gap.covers_whole_document));
        let label = sections.map_or(first.document.to_string(), |sections| {
            format!("{} § {sections}", first.document)
        });
        misses::Row {
            link: Cell::file(&first.document, first.line).labelled(&label),
            bytes: *bytes,
            why,
            advice,
        }
    };
    let gaps: Vec<&Gap> = loss
        .documents
        .iter()
        .flat_map(|document| document.gaps.iter().copied())
        .collect();
    let heading = format!(
        "{} misses {} from {}, for {}",
        loss.tool.name,
        format_token_estimate(loss.bytes()),
        count(loss.document_count(), "document"),
        count(drift.files_of(&gaps).count, "file")
    );
    [Block::Heading(heading)]
        .into_iter()
        .chain(misses::blocks(loss.documents.iter().map(row), length))
        .collect()
}

fn max_rows(length: Length) -> usize {
    if length == Length::Short {
        MAX_ROWS_WHEN_SHORT
    } else {
        MAX_ROWS
    }
}

fn omitted_note(total_count: usize, length: Length) -> Option<Block> {
    let omitted_count = total_count
        .checked_sub(max_rows(length))
        .filter(|omitted_count| *omitted_count > 0)?;
    let option = if length == Length::Short {
        "--all"
    } else {
        "--format json"
    };
    Some(Block::faint(format!(
        "And {omitted_count} more, which `whichrules drift {option}` lists."
    )))
}

/// Renders the pairs of documents that are copies of each other but differ, with the differing lines.
fn drifted_copy_blocks(drift: &Drift, length: Length) -> Page {
    let mut pairs: Vec<(usize, &DifferingCopies)> = drift
        .duplicates
        .drifted_copies
        .iter()
        .map(|copies| (copies.differing_line_count(), copies))
        .collect();
    pairs.sort_by_key(|(differing_lines, copies)| (copies.loaded_together.is_empty(), Reverse(*differing_lines)));
    let mut page = Vec::from_iter((!pairs.is_empty()).then(|| Block::Heading("Copies that no longer agree".into())));
    for (differing_lines, copies) in pairs.iter().take(max_rows(length)) {
        let loaded_together = match &copies.loaded_together[..] {
            [] => String::new(),
            tools => format!(" Both are loaded by {}.", agents::names(tools)),
        };
        page.push(Block::Paragraph(vec![
            Cell::file(&copies.documents[0], 1),
            Cell::Text("and".into()),
            Cell::file(&copies.documents[1], 1),
            Cell::Text(format!(
                "differ in {}.{loaded_together}",
                count(*differing_lines, "line")
            )),
            Cell::Compare(copies.documents.each_ref().map(|file| file.to_string())),
        ]));
        let sides = copies.documents.each_ref().map(|file| hunks::LabelledText {
            name: file,
            file: Some(file),
        });
        page.extend(hunks::render_line_pairs(
            &copies.hunks,
            sides,
            if length == Length::Short { 3 } else { 20 },
        ));
        page.push(Block::fix(&copy_advice(copies)));
    }
    page.extend(omitted_note(pairs.len(), length));
    page
}

/// Returns what to do about two copies that differ.
pub fn copy_advice(copies: &DifferingCopies) -> String {
    match copies.generated_copy_index {
        Some(index) => format!(
            "run `whichrules sync`, which generated {}",
            code(&copies.documents[index])
        ),
        None => "decide which wording is right, and put it in both".into(),
    }
}

fn repeated_text_blocks(drift: &Drift, length: Length) -> Page {
    let mut repeats: Vec<&Repeat> = drift.duplicates.repeats.iter().collect();
    if repeats.is_empty() {
        return Page::new();
    }
    repeats.sort_by_key(|repeat| Reverse(repeat.bytes));
    let sentence = |repeat: &&Repeat| {
        Block::Paragraph(vec![
            Cell::file(&repeat.documents[0], 1),
            Cell::Text("and".into()),
            Cell::file(&repeat.documents[1], 1),
            Cell::Text(format!(
                "share {}, and both are loaded by {}.",
                format_token_estimate(repeat.bytes as u64),
                agents::names(&repeat.tools)
            )),
        ])
    };
    let mut page = vec![Block::Heading("Text that loads twice".into())];
    page.extend(repeats.iter().take(max_rows(length)).map(sentence));
    page.extend(omitted_note(repeats.len(), length));
    page.push(Block::fix(REPEAT_ADVICE));
    page
}

pub const REPEAT_ADVICE: &str = "keep the text in one document, and delete or import it in the other";
