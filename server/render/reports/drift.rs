//! Renders the differences between a project's agents, grouped by cause, with the fixable ones first. A gap is text
//! that some tools load for a file and others do not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::summary::{group_by_value, tool_ids};
use super::{diff, skill_gaps};
use crate::analysis::compare::drift::{Drift, Gap, GapCause};
use crate::analysis::compare::duplicates::{Copies, Repeat};
use crate::analysis::resolve::absence::Absence;
use crate::model::words::{code, count, series, size};
use crate::model::{Extent, Kind, LeftOut, NamedPath, Tool};
use crate::render::page::{Block, Cell, Page};
use crate::render::{absence, hunks};
use crate::syntax::path;
use crate::tools;

/// The maximum number of rows in a list, even with `Length::Whole`.
const MAX_ROWS: usize = 500;

/// How much of each list a page shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Short,
    Whole,
}

impl Length {
    /// Returns the maximum number of rows to show, where `short_limit` is the limit on a short page.
    fn max_rows(self, short_limit: usize) -> usize {
        if self == Self::Short { short_limit } else { MAX_ROWS }
    }
}

pub fn page(drift: &Drift, length: Length) -> Page {
    let mut page = drifted_copy_blocks(drift, length);
    page.extend(repeated_text_blocks(drift, length));
    page.extend(gap_blocks(drift, length));
    page.extend(skill_gaps::page(drift));
    let scoping_limits = scoping_limit_blocks(drift);
    let names = drift.tools.iter().map(|(tool, _)| tool.name);
    let verdict = match drift.tools.len() {
        _ if !page.is_empty() => None,
        0 => Some("No agent has rules here, so there is nothing to compare.".into()),
        1 => Some(format!(
            "Only {} has rules here, so there is nothing to compare.",
            series(names, "and")
        )),
        _ if scoping_limits.is_empty() => Some(format!("{} get the same rules for every file.", series(names, "and"))),
        _ => Some(format!(
            "{} get the same rules, as far as each can.",
            series(names, "and")
        )),
    };
    page.extend(verdict.map(Block::text));
    page.extend(scoping_limits);
    if drift.unloaded_rule_count > 0 && drift.tools.len() > 1 {
        page.push(Block::faint(format!(
            "Not compared: {} that no agent loads by itself. `whichrules list` says why.",
            count(drift.unloaded_rule_count, "rule")
        )));
    }
    page
}

fn list(rows: Vec<Vec<Cell>>) -> Block {
    Block::List { numbered: false, rows }
}

fn omitted_note(total_count: usize, shown_count: usize) -> Option<Block> {
    let option = if shown_count < MAX_ROWS {
        "--all"
    } else {
        "--format json"
    };
    let omitted_count = total_count
        .checked_sub(shown_count)
        .filter(|omitted_count| *omitted_count > 0)?;
    Some(Block::faint(format!(
        "And {omitted_count} more: `whichrules drift {option}` lists them."
    )))
}

/// Builds the row for text that loads twice: the tools, the size of the text, and the two documents.
fn repeat_row(repeat: &Repeat) -> Vec<Cell> {
    vec![
        Cell::Text(tool_ids(&repeat.tools)),
        Cell::Text(size(repeat.bytes as u64)),
        Cell::file(&repeat.documents[0], 1),
        Cell::file(&repeat.documents[1], 1),
    ]
}

/// Renders the pairs of documents that are copies of each other but differ, with the differing lines.
fn drifted_copy_blocks(drift: &Drift, length: Length) -> Page {
    let mut pairs: Vec<(usize, &Copies)> = drift
        .duplicates
        .drifted_copies
        .iter()
        .map(|copies| (copies.line_count(), copies))
        .collect();
    pairs.sort_by_key(|(differing_lines, copies)| (copies.loaded_together.is_empty(), Reverse(*differing_lines)));
    let (max_rows, mut page) = (length.max_rows(4), Page::new());
    page.extend((!pairs.is_empty()).then(|| Block::Heading("Copies that have drifted".into())));
    for (differing_lines, copies) in pairs.iter().take(max_rows) {
        let loaded_together_note = match &copies.loaded_together[..] {
            [] => String::new(),
            tools => format!("; both are loaded by {}", tool_ids(tools)),
        };
        let remedy = copies.generated_copy_index.map(|side| {
            format!(
                ". {} is generated: run `whichrules sync`",
                code(&copies.documents[side])
            )
        });
        page.push(Block::Paragraph(vec![
            Cell::file(&copies.documents[0], 1),
            Cell::Text("and".into()),
            Cell::file(&copies.documents[1], 1),
            Cell::Text(format!(
                "differ in {}{loaded_together_note}{}",
                count(*differing_lines, "line"),
                remedy.unwrap_or_default()
            )),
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
    }
    page.extend(omitted_note(pairs.len(), max_rows));
    page
}

fn repeated_text_blocks(drift: &Drift, length: Length) -> Page {
    let mut repeats: Vec<&Repeat> = drift.duplicates.repeats.iter().collect();
    if repeats.is_empty() {
        return Page::new();
    }
    repeats.sort_by_key(|repeat| Reverse(repeat.bytes));
    let max_rows = length.max_rows(4);
    let blocks = [
        Block::Heading("Loaded twice".into()),
        list(repeats.iter().copied().take(max_rows).map(repeat_row).collect()),
    ];
    blocks
        .into_iter()
        .chain(omitted_note(repeats.len(), max_rows))
        .collect()
}

/// The text that one tool misses for one cause. A row covers one document, or possibly several on a short page.
struct GapRow<'a> {
    gaps: Vec<&'a Gap>,
    cause: &'a GapCause,
}

/// A key that groups gaps into rows. It is equal for documents that the same fix would help.
#[derive(PartialEq)]
enum Remedy<'a> {
    /// The tool does not read the documents. The value is the rule folder that contains them, or empty if none does.
    Unread(&'a str),
    /// The tool leaves the documents out for this reason.
    Reason(&'a LeftOut),
    /// The tool has its own copy of each document, but the copy's patterns do not match the files.
    CopyDoesNotMatch,
    /// A fix that helps only this document.
    OneDocument(&'a NamedPath, &'a GapCause),
}

fn remedy<'a>(gap: &'a Gap, cause: &'a GapCause, length: Length) -> Remedy<'a> {
    match cause {
        _ if length == Length::Whole => Remedy::OneDocument(&gap.document, cause),
        GapCause::Absent {
            why: Absence::NotADocumentForTool,
            ..
        } => Remedy::Unread(rule_folder_of(gap)),
        GapCause::Absent {
            copy,
            why: Absence::LeftOut(out),
        } => match (&out.reason, copy) {
            (LeftOut::NoMatch(_), Some(_)) => Remedy::CopyDoesNotMatch,
            (LeftOut::NoMatch(_), None) => Remedy::OneDocument(&gap.document, cause),
            (reason, _) => Remedy::Reason(reason),
        },
        _ => Remedy::OneDocument(&gap.document, cause),
    }
}

/// Returns the rule folder that contains a rule, such as `.cursor/rules`, or an empty string for any other document.
fn rule_folder_of(Gap { document, kind, .. }: &Gap) -> &str {
    let is_rule_folder = |folder: &&str| path::name(path::parent(folder)).starts_with('.');
    let folder = path::folders_from_root(path::parent(document))
        .find(is_rule_folder)
        .filter(|_| *kind == Kind::Rule);
    folder.map_or("", |folder| {
        let containing_folder = path::parent(path::parent(folder));
        path::relative(containing_folder, folder).unwrap_or(folder)
    })
}

/// Groups a tool's gaps into rows. Gaps caused by a drifted copy or by a limit of the tool are shown elsewhere.
fn gap_rows<'a>(drift: &'a Drift, tool: &Tool, length: Length) -> Vec<GapRow<'a>> {
    /// How many of the latest rows to search for an equal remedy. Gaps are ordered by document, so a row for the same
    /// document is always among the latest.
    const MAX_SEARCHED_ROWS: usize = 64;
    let mut rows: Vec<(Remedy, GapRow)> = Vec::new();
    for gap in &drift.gaps {
        let causes = gap
            .misses
            .iter()
            .filter(|miss| miss.tool == tool)
            .map(|miss| &miss.cause);
        for cause in causes.filter(|cause| !matches!(cause, GapCause::CannotScope(_) | GapCause::CopyDiffers(_))) {
            let remedy = remedy(gap, cause, length);
            match rows
                .iter_mut()
                .rev()
                .take(MAX_SEARCHED_ROWS)
                .find(|(row_remedy, _)| *row_remedy == remedy)
            {
                Some((_, row)) => row.gaps.push(gap),
                None => rows.push((remedy, GapRow { gaps: vec![gap], cause })),
            }
        }
    }
    rows.into_iter().map(|(_, row)| row).collect()
}

/// Renders the text that each tool misses. Tools that miss the same text for the same causes share a heading.
fn gap_blocks(drift: &Drift, length: Length) -> Page {
    let mut tools = drift.tools.clone();
    tools.sort_by_key(|(_, is_active)| !is_active);
    let blocks_and_tool = |(tool, is_active)| {
        let rows_with_file_counts = gap_rows(drift, tool, length)
            .into_iter()
            .map(|row| (drift.files_of(&row.gaps).count, row));
        let mut rows: Vec<(usize, GapRow)> = rows_with_file_counts.collect();
        // List last the documents that the tool does not read at all, since other causes are more likely mistakes.
        rows.sort_by_key(|(file_count, row)| (is_unread(row.cause), Reverse(*file_count)));
        let max_rows = length.max_rows(5);
        let mut blocks = vec![list(
            rows.iter()
                .take(max_rows)
                .map(|(file_count, row)| gap_row_cells(row, *file_count))
                .collect(),
        )];
        blocks.extend(omitted_note(rows.len(), max_rows));
        (!rows.is_empty()).then_some(((blocks, is_active), tool))
    };
    let mut page = Page::new();
    for ((blocks, is_active), tools) in group_by_value(tools.into_iter().filter_map(blocks_and_tool)) {
        let verb = match (tools.len(), is_active) {
            (1, true) => " misses",
            (1, false) => ", if it is used, misses",
            (_, true) => " miss",
            (_, false) => ", if they are used, miss",
        };
        page.push(Block::Heading(series(tools.iter().map(|tool| tool.name), "and") + verb));
        page.extend(blocks);
    }
    page
}

fn is_unread(cause: &GapCause) -> bool {
    matches!(
        cause,
        GapCause::Absent {
            why: Absence::NotADocumentForTool,
            ..
        }
    )
}

fn gap_row_cells(GapRow { gaps, cause }: &GapRow, file_count: usize) -> Vec<Cell> {
    let (first, document_count) = (gaps[0], gaps.chunk_by(|a, b| a.document == b.document).count());
    let mut titles: Vec<Option<String>> = gaps.iter().map(|gap| gap.section.clone()).collect();
    titles.dedup();
    let is_only_sections = gaps.iter().all(|gap| !gap.is_whole);
    let label = match diff::summarize_section_titles(&titles).filter(|_| is_only_sections) {
        _ if document_count > 1 => format!("{} and {} more", first.document, document_count - 1),
        Some(sections) => format!("{} § {sections}", first.document),
        None => first.document.to_string(),
    };
    vec![
        Cell::file(&first.document, first.line).labelled(&label),
        Cell::Text(count(file_count, "file")),
        Cell::Text(describe_cause(first, cause)),
    ]
}

/// Describes why a tool cannot scope some text. `extent` is how the text is scoped: by folders or by patterns.
fn describe_scoping_limit(extent: Extent) -> &'static str {
    match extent {
        Extent::Patterns => "it cannot limit a rule to some files",
        _ => "it reads a folder's rules only when it starts there",
    }
}

/// Describes the cause of a gap in a clause.
pub fn describe_cause(gap: &Gap, cause: &GapCause) -> String {
    match cause {
        GapCause::CannotScope(extent) => describe_scoping_limit(*extent).into(),
        GapCause::Absent {
            why: Absence::NotADocumentForTool,
            ..
        } => match rule_folder_of(gap) {
            "" => "it reads no file of that name there".into(),
            folder => format!("it does not read {}", code(&path::show_folder(folder))),
        },
        GapCause::CopyDiffers(copy) => format!("the copy in {} differs", code(copy)),
        GapCause::Absent { copy: None, why } => absence::clause(why),
        GapCause::Absent { copy: Some(copy), why } => {
            format!("there is a copy in {}, but {}", code(copy), absence::clause(why))
        }
    }
}

/// Renders one line for each tool that misses text because it cannot scope rules narrowly enough.
fn scoping_limit_blocks(drift: &Drift) -> Page {
    // The key is the tool's position in the list of all tools, so that the lines come in that order.
    let mut by_tool = BTreeMap::<usize, (&Tool, BTreeMap<Extent, Vec<&NamedPath>>)>::new();
    for gap in &drift.gaps {
        for miss in &gap.misses {
            if let GapCause::CannotScope(extent) = miss.cause {
                let (_, by_extent) = by_tool
                    .entry(tools::rank(miss.tool))
                    .or_insert((miss.tool, BTreeMap::new()));
                by_extent.entry(extent).or_default().push(&gap.document);
            }
        }
    }
    let line = |(tool, by_extent): (&Tool, BTreeMap<Extent, Vec<&NamedPath>>)| {
        let parts = by_extent.into_iter().map(|(extent, mut documents)| {
            documents.dedup();
            format!(
                "{} ({})",
                describe_scoping_limit(extent),
                count(documents.len(), "document")
            )
        });
        let hook = tools::by_id(tool.id).and_then(|loader| loader.hook());
        let hook = hook.map(|_| format!(" Set up `whichrules hook {}` to deliver them.", tool.id));
        Block::text(format!(
            "{}: {}.{}",
            tool.name,
            series(parts, "and"),
            hook.unwrap_or_default()
        ))
    };
    let heading = (!by_tool.is_empty()).then(|| Block::Heading("Gaps that `sync` cannot close".into()));
    heading.into_iter().chain(by_tool.into_values().map(line)).collect()
}
