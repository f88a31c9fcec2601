//! Renders an explanation: for each tool, which documents are loaded or left out, and why.

use super::summary::{activation_label, describe_total_size, group_by_value, tool_ids};
use crate::analysis::answer::{Answer, Hooked, Row};
use crate::analysis::resolve::explain::Explanation;
use crate::model::words::{code, count, series, size};
use crate::model::{Chain, Entry, Evidence, Exclusion, LeftOut, RealPath, Target};
use crate::render::page::{Block, Cell, Medium, Page};
use crate::render::personal;
use crate::render::reasons::{self, exclusion_detail};
use crate::syntax::glob::Pattern;
use crate::syntax::path;

/// The maximum number of non-matching rules that are all listed. With more, only those that pass `is_near_miss` are.
const MAX_LISTED_MISMATCHES: usize = 3;

/// Renders an explanation. `root` describes the project's root and why that folder was chosen.
pub fn page(explanation: &Explanation, root: &str, medium: Medium) -> Page {
    let answer = &explanation.answer;
    let rows = answer.all_rows();
    let mut page = vec![Block::Title(format!(
        "Rules for {}",
        code(answer.target.display_path())
    ))];
    page.push(Block::text(if rows.is_empty() {
        "No document governs it.".into()
    } else {
        format!("{}.", describe_total_size(answer))
    }));
    if !explanation.target_exists {
        page.push(Block::text("This path does not exist yet."));
    }
    if let Some(name) = &explanation.filters.sub_agent {
        page.push(Block::text(format!("This is for the sub-agent {}.", code(name))));
    }
    page.extend(personal::blocks(&answer.effects));
    page.extend(comparison_table(answer, &rows));
    for chain_indices in identical_chain_groups(explanation) {
        let (chain, notes, catalog) = (
            &answer.chains[chain_indices[0]],
            &explanation.notes[chain_indices[0]],
            &explanation.catalogs[chain_indices[0]],
        );
        page.push(Block::Heading(series(
            chain_indices.iter().map(|index| answer.chains[*index].tool.name),
            "and",
        )));
        page.extend(chain_blocks(chain, &answer.target, medium));
        page.extend(answer.hook_of(chain.tool).into_iter().flat_map(hook_blocks));
        page.extend(crate::render::catalog::blocks(catalog, medium));
        page.extend(notes.iter().map(Block::faint));
        let tools = chain_indices.iter().map(|index| answer.chains[*index].tool);
        for tool in tools.filter(|tool| explanation.implied.contains(tool)) {
            let subject = if chain_indices.len() == 1 { "it" } else { tool.name };
            page.push(Block::faint(format!(
                "Nothing shows that {subject} is in use here, but it needs no set-up to read these files."
            )));
        }
    }
    page.push(Block::Heading("About this answer".into()));
    page.push(Block::text(format!("Root: {root}.")));
    if answer.chains.iter().any(|chain| chain.tool.reads_beyond_project) {
        page.push(Block::text(match (explanation.filters.is_personal, medium) {
            (true, _) => {
                "Your own files and settings count here. A path that starts with `~/`, `../` or `/` is only yours."
            }
            (false, Medium::Terminal) => {
                "Your own files, outside the project, may change these chains: `--personal` adds them."
            }
            (false, Medium::Editor) => {
                "Your own files, outside the project, may change these chains: the setting `personal` adds them."
            }
        }));
    }
    let evidence_line = |chain: &Chain| {
        Block::faint(format!(
            "{}: {} {}. {}",
            chain.tool.id,
            evidence_phrase(chain.tool.evidence),
            chain.tool.modelled_version,
            chain.tool.when_edits_apply
        ))
    };
    page.extend(answer.chains.iter().map(evidence_line));
    if !explanation.inactive.is_empty() {
        // `is_chosen` means that the user named the tools, so none was detected automatically.
        let label = if explanation.is_chosen {
            "Not asked for"
        } else {
            "Not detected"
        };
        let tools = series(explanation.inactive.iter().map(|tool| tool.id), "and");
        let advice = match medium {
            Medium::Terminal => "Ask for one with `--tool NAME`",
            Medium::Editor => "To see one, choose it as your agent",
        };
        page.push(Block::text(format!(
            "{label}: {tools}. {advice}, or list it under `tools` in `whichrules.toml`."
        )));
    }
    page
}

fn evidence_phrase(evidence: Evidence) -> &'static str {
    match evidence {
        Evidence::Run => "compared with runs of",
        Evidence::Source => "from source:",
        Evidence::Documentation => "from documentation:",
        Evidence::Reports => "from reports alone:",
    }
}

/// Groups the indices of the chains whose blocks on the page would be identical.
fn identical_chain_groups(explanation: &Explanation) -> Vec<Vec<usize>> {
    let answer = &explanation.answer;
    let content_and_index = |(index, chain): (usize, &Chain)| {
        let mut blocks = chain_blocks(chain, &answer.target, Medium::Editor);
        blocks.extend(answer.hook_of(chain.tool).into_iter().flat_map(hook_blocks));
        blocks.extend(crate::render::catalog::blocks(
            &explanation.catalogs[index],
            Medium::Editor,
        ));
        ((blocks, &explanation.notes[index]), index)
    };
    group_by_value(answer.chains.iter().enumerate().map(content_and_index))
        .into_iter()
        .map(|(_, chain_indices)| chain_indices)
        .collect()
}

/// Builds a table with a row for each document and a column for each group of tools that treat the documents alike.
///
/// The table includes the documents that are left out because something is wrong with them.
fn comparison_table(answer: &Answer, rows: &[Row]) -> Page {
    let cell = |file: &RealPath, chain: &Chain| {
        let is_same_file = |entry: &&Entry| entry.document.real == *file;
        let exclusion = chain.excluded.iter().find(|exclusion| exclusion.document.real == *file);
        match (chain.documents.iter().find(is_same_file), exclusion) {
            (Some(entry), _) if entry.truncated_to_bytes.is_some() => Cell::Alert("cut".into()),
            (Some(entry), _) => Cell::Text(activation_label(entry.activation)),
            (None, _) if answer.received_entries(chain).any(|entry| is_same_file(&entry)) => {
                Cell::Text("by hook".into())
            }
            (None, Some(exclusion)) if exclusion.misread_front_matter_diagnostic().is_some() => {
                Cell::Alert("misread".into())
            }
            (None, Some(exclusion)) => Cell::Alert(exclusion.reason.name().replace('-', " ")),
            (None, None) => Cell::Faint("–".into()),
        }
    };
    let mut documents: Vec<(&RealPath, Cell)> = rows
        .iter()
        .map(|row| (&row.entry.document.real, Cell::entry(row.entry)))
        .collect();
    let excluded = answer
        .chains
        .iter()
        .filter(|chain| chain.is_resolvable)
        .flat_map(|chain| &chain.excluded);
    for exclusion in excluded.filter(|exclusion| exclusion.reason.is_refused_or_uncertain()) {
        if documents.iter().all(|(file, _)| **file != exclusion.document.real) {
            documents.push((&exclusion.document.real, Cell::exclusion(exclusion)));
        }
    }
    if answer.chains.len() < 2 || documents.is_empty() {
        return Vec::new();
    }
    let column = |chain: &Chain| {
        (
            documents.iter().map(|(file, _)| cell(file, chain)).collect::<Vec<_>>(),
            chain.tool,
        )
    };
    let columns = group_by_value(answer.chains.iter().map(column));
    let cells = |(row, (_, link)): (usize, (&RealPath, Cell))| {
        std::iter::once(link)
            .chain(columns.iter().map(|(cells, _)| Cell::clone(&cells[row])))
            .collect()
    };
    vec![
        Block::Heading("Who loads what".into()),
        Block::Table {
            header: std::iter::once("Document".into())
                .chain(columns.iter().map(|(_, tools)| tool_ids(tools)))
                .collect(),
            rows: documents.into_iter().enumerate().map(cells).collect(),
        },
    ]
}

/// Lists the documents that `whichrules hook` adds to a tool's chain.
fn hook_blocks(hooked: &Hooked) -> Page {
    let subject = format!("The whichrules hook in {}", code(&hooked.settings));
    if hooked.documents.is_empty() {
        return vec![Block::faint(format!("{subject} adds nothing for this path."))];
    }
    vec![
        Block::text(format!("{subject} adds:")),
        Block::List {
            numbered: false,
            rows: hooked.documents.iter().map(entry_cells).collect(),
        },
    ]
}

fn chain_blocks(chain: &Chain, target: &Target, medium: Medium) -> Page {
    let mut blocks = Vec::new();
    if !chain.is_resolvable {
        blocks.push(Block::Paragraph(vec![Cell::Alert(
            "The tree is invalid, so nothing resolves until these are fixed:".into(),
        )]));
    } else if chain.documents.is_empty() {
        blocks.push(Block::text("Nothing loads for this path."));
    } else {
        blocks.push(Block::List {
            numbered: true,
            rows: chain.documents.iter().map(entry_cells).collect(),
        });
    }
    let (mismatches, mut other_exclusions): (Vec<_>, Vec<_>) = chain
        .excluded
        .iter()
        .partition(|exclusion| matches!(exclusion.reason, LeftOut::NoMatch(_)));
    let has_few_mismatches = mismatches.len() <= MAX_LISTED_MISMATCHES;
    let (listed_mismatches, unlisted_mismatches): (Vec<_>, Vec<_>) = mismatches
        .into_iter()
        .partition(|exclusion| has_few_mismatches || is_near_miss(exclusion, target));
    // List first the documents that are left out because something is wrong with them.
    other_exclusions.sort_by_key(|exclusion| !exclusion.reason.is_refused_or_uncertain());
    let rows: Vec<_> = other_exclusions
        .into_iter()
        .chain(listed_mismatches)
        .map(exclusion_cells)
        .collect();
    if !rows.is_empty() {
        blocks.extend(chain.is_resolvable.then(|| Block::text("Left out:")));
        blocks.push(Block::List { numbered: false, rows });
    }
    if !unlisted_mismatches.is_empty() && medium == Medium::Editor {
        let links = unlisted_mismatches.into_iter().map(Cell::exclusion);
        blocks.push(Block::Paragraph(
            [Cell::Faint("For other paths:".into())]
                .into_iter()
                .chain(links)
                .collect(),
        ));
    } else if !unlisted_mismatches.is_empty() {
        let unlisted_mismatches = count(unlisted_mismatches.len(), "document");
        blocks.push(Block::faint(format!(
            "Not listed: {unlisted_mismatches} for other paths. Ask about one with `whichrules explain --rule TEXT`."
        )));
    }
    blocks
}

/// Returns whether a non-matching document is still worth listing for `target`.
///
/// A document qualifies if it has diagnostics or no patterns, or if a pattern starts with a folder that contains the
/// target or ends in the target's file name.
fn is_near_miss(exclusion: &Exclusion, target: &Target) -> bool {
    let Some(patterns) = exclusion
        .document
        .scope
        .patterns()
        .filter(|patterns| !patterns.items.is_empty())
    else {
        return true;
    };
    let is_near = |pattern: &Pattern| {
        let fixed_prefix = path::join(exclusion.document.scope.folder(), &pattern.literal_folder);
        !pattern.literal_folder.is_empty() && path::contains(&fixed_prefix, &target.path)
            || path::name(&pattern.text).eq_ignore_ascii_case(path::name(&target.path))
    };
    !exclusion.document.diagnostics.is_empty() || patterns.items.iter().any(is_near)
}

fn entry_cells(entry: &Entry) -> Vec<Cell> {
    let document = &entry.document;
    let symlink_note = if document.is_link() {
        format!(", a link to {}", document.real)
    } else {
        String::new()
    };
    let detail = Cell::Text(format!(
        "{}{symlink_note}{}",
        reasons::inclusion_reason_in_prose(entry),
        personal::label_suffix(document)
    ));
    vec![
        Cell::entry(entry),
        Cell::Text(activation_label(entry.activation)),
        detail,
        match entry.truncated_to_bytes {
            Some(_) => Cell::Alert(describe_entry_size(entry)),
            None => Cell::Faint(describe_entry_size(entry)),
        },
    ]
}

/// Formats an entry's size, including how much of it loads if the tool truncates it.
pub fn describe_entry_size(entry: &Entry) -> String {
    match entry.truncated_to_bytes {
        Some(loaded) => format!("cut after {} of {}", size(loaded), size(entry.document.bytes)),
        None => size(entry.document.bytes),
    }
}

fn exclusion_cells(exclusion: &Exclusion) -> Vec<Cell> {
    let reason = match &exclusion.reason {
        LeftOut::Refused(refusal) => Cell::Alert(format!("refused ({})", refusal.code.name())),
        LeftOut::Uncertain(_) => Cell::Alert(exclusion.reason.name().into()),
        other => Cell::Text(other.name().replace('-', " ")),
    };
    vec![
        Cell::exclusion(exclusion),
        reason,
        Cell::Faint(exclusion_detail(exclusion)),
    ]
}
