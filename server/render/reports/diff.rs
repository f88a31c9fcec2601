//! Renders how a change affects the rules that agents load, for a terminal, an editor or a pull request.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::analysis::compare::Move;
use crate::analysis::compare::diff::{Change, ChangeCause, ChangeKind, Diff};
use crate::analysis::index::pointer;
use crate::analysis::resolve::absence::Absence;
use crate::model::words::{capitalized, code, count, format_token_estimate, series, shortened};
use crate::model::{Code, Diagnostic, Evidence, Message, NamedPath, Severity, Tool};
use crate::render::agents;
use crate::render::page::{Block, Cell, Medium, Page};
use crate::render::reasons::UNCONFIRMED;
use crate::render::{absence, hunks};
use crate::syntax::path;
use crate::tools;

pub const TITLE: &str = "What this change does to the agents";
const NO_EFFECT: &str = "This change leaves every agent's rules as they were.";

pub fn page(diff: &Diff, medium: Medium) -> Page {
    if diff.by_cause.is_empty() && diff.findings.is_empty() {
        return vec![not_compared_note(diff).unwrap_or(Block::text(NO_EFFECT))];
    }
    let mut page = finding_blocks(diff);
    for same_kind in diff.by_cause.chunk_by(|a, b| a.kind == b.kind) {
        let max_rows = match (medium, same_kind[0].kind) {
            (Medium::Editor, _) => 200,
            (_, ChangeKind::Lost | ChangeKind::Narrowed) => 40,
            _ => 10,
        };
        let mut changes: Vec<&Change> = same_kind.iter().collect();
        changes.sort_by_cached_key(|change| (!change.is_for_active_tool, Reverse(change.files.count), cause(change)));
        let have_same_cause = |a: &&Change, b: &&Change| {
            a.cause.is_some()
                && (&a.cause, &a.files, &a.tools, a.is_accepted) == (&b.cause, &b.files, &b.tools, b.is_accepted)
        };
        if same_kind[0].kind == ChangeKind::Edited {
            page.push(Block::Heading(capitalized(ChangeKind::Edited.name())));
            page.extend(
                changes
                    .iter()
                    .take(max_rows)
                    .flat_map(|change| edit_blocks(diff, change, medium)),
            );
            page.extend(omitted_note(changes.len().saturating_sub(max_rows)));
            continue;
        }
        let mut rows = moved_section_rows(changes.extract_if(.., |change| moved_to(change).is_some()).collect());
        for same_cause in changes.chunk_by(have_same_cause) {
            match same_cause.len() {
                document_count @ 4.. if medium == Medium::Terminal => {
                    rows.push(change_row(same_cause[0], document_count - 1))
                }
                _ => rows.extend(same_cause.iter().map(|change| change_row(change, 0))),
            }
        }
        let omitted_count = rows.split_off(max_rows.min(rows.len())).len();
        page.push(Block::Heading(capitalized(same_kind[0].kind.name())));
        page.push(Block::List { numbered: false, rows });
        page.extend(omitted_note(omitted_count));
    }
    page.extend(not_compared_note(diff));
    let changed_startup_sizes = diff
        .startup_bytes_by_tool
        .iter()
        .filter(|launch| launch.before != launch.after);
    let sizes =
        agents::grouped(changed_startup_sizes.map(|launch| (size_change(launch.before, launch.after), launch.tool)));
    let sizes: Vec<String> = sizes
        .iter()
        .map(|(sizes, tools)| format!("{} {sizes}", agents::names(tools)))
        .collect();
    page.extend((!sizes.is_empty()).then(|| Block::Closing(format!("Always loaded: {}", sizes.join("; ")))));
    page
}

/// Returns the file that now has a narrowed section, if it moved.
fn moved_to(change: &Change) -> Option<&str> {
    match &change.cause {
        Some(ChangeCause::Absent {
            other_file_with_text, ..
        }) if change.kind == ChangeKind::Narrowed => other_file_with_text.as_deref(),
        _ => None,
    }
}

/// Builds one row for each section that moved, whichever file each agent now gets it from.
fn moved_section_rows(mut changes: Vec<&Change>) -> Vec<Vec<Cell>> {
    changes.sort_by_key(|change| (&change.document, &change.section_headings));
    let row = |same_section: &[&Change]| {
        let mut merged = same_section[0].clone();
        merged.tools = same_section.iter().flat_map(|change| change.tools.clone()).collect();
        merged.tools.sort_by_key(|tool| tools::rank(tool));
        merged.tools.dedup();
        let destinations = BTreeSet::from_iter(same_section.iter().filter_map(|change| moved_to(change)).map(code));
        let mut cells = change_row(&merged, 0);
        cells[3] = Cell::Text(format!("moved to {}", series(destinations, "and")));
        cells
    };
    changes
        .chunk_by(|a, b| (&a.document, &a.section_headings) == (&b.document, &b.section_headings))
        .map(row)
        .collect()
}

/// Lists the hidden text that the change adds, and the rules that it makes untrue.
fn finding_blocks(diff: &Diff) -> Page {
    const MAX_SHOWN: usize = 40;
    let is_hidden_text = |(finding, _): &(Diagnostic, usize)| finding.code == Code::HiddenText;
    let mut page = Page::new();
    for same_kind in diff.findings.chunk_by(|a, b| is_hidden_text(a) == is_hidden_text(b)) {
        page.push(Block::Heading(
            if is_hidden_text(&same_kind[0]) {
                "Hidden text"
            } else {
                "No longer true"
            }
            .into(),
        ));
        for (finding, line) in same_kind.iter().take(MAX_SHOWN) {
            page.push(Block::Paragraph(vec![Cell::file_and_line(&finding.path, *line)]));
            page.push(Block::Detail(vec![Cell::Text(finding.full_message())]));
        }
        page.extend(omitted_note(same_kind.len().saturating_sub(MAX_SHOWN)));
    }
    page
}

/// Returns a line that names the changed rules that apply to no file, either before or after the change.
fn not_compared_note(diff: &Diff) -> Option<Block> {
    const MAX_NAMED_FILES: usize = 5;
    let mut names: Vec<String> = diff.changed_rules_without_files.iter().map(|file| code(file)).collect();
    let omitted_count = names.split_off(MAX_NAMED_FILES.min(names.len())).len();
    names.extend((omitted_count > 0).then(|| format!("{omitted_count} more")));
    (!names.is_empty()).then(|| {
        Block::Closing(format!(
            "Changed, but not compared, since no agent loads them automatically: {}.",
            series(names, "and")
        ))
    })
}

fn omitted_note(omitted_count: usize) -> Option<Block> {
    (omitted_count > 0).then(|| {
        Block::faint(format!(
            "And {omitted_count} more, which `whichrules diff --format json` lists."
        ))
    })
}

/// Renders the row for an edited section, followed by its old and new lines.
fn edit_blocks(diff: &Diff, change: &Change, medium: Medium) -> Page {
    let mut cells = change_row(change, 0);
    // Without a cause, the last cell is an excerpt. Drop it, since the lines below the row show more.
    cells.pop_if(|_| change.cause.is_none());
    // Only the new lines get a link, because the old version is not on disk.
    let files = [None, change.location.as_ref().map(|(file, _)| file.as_str())];
    let sides = [0, 1].map(|side| hunks::LabelledText {
        name: &diff.snapshot_names[side],
        file: files[side],
    });
    let lines = hunks::render_line_pairs(&change.hunks, sides, if medium == Medium::Editor { 40 } else { 6 });
    let row = Block::List {
        numbered: false,
        rows: vec![cells],
    };
    std::iter::once(row).chain(lines).collect()
}

/// Formats a size change as the new size and the difference, as in `≈400 tokens (≈20 fewer)`.
fn size_change(before: u64, after: u64) -> String {
    let direction = if after > before { "more" } else { "fewer" };
    format!(
        "{} ({} {direction})",
        format_token_estimate(after),
        format_token_estimate(after.abs_diff(before))
            .trim_end_matches(" tokens")
            .trim_end_matches(" token")
    )
}

/// Builds the row for a change. `other_documents` is the number of further documents that the row also stands for.
fn change_row(change: &Change, other_documents: usize) -> Vec<Cell> {
    let label = match summarize_section_titles(&change.section_headings).filter(|_| !change.covers_whole_document) {
        _ if other_documents > 0 => format!("{} and {other_documents} more documents", change.document),
        Some(sections) => format!("{} § {sections}", change.document),
        None => change.document.clone(),
    };
    let label = if change.is_accepted {
        format!("{label} (accepted)")
    } else {
        label
    };
    vec![
        match &change.location {
            Some((file, line)) => Cell::file(file, *line).labelled(&label),
            None => Cell::Name(label),
        },
        Cell::Text(count(change.files.count, "file")),
        Cell::Text(agents::names(&change.tools)),
        match cause(change) {
            Some(cause) => Cell::Text(cause),
            None => Cell::Faint(format!("“{}”", shortened(&change.excerpt, 60))),
        },
    ]
}

/// Summarizes section titles, as in `Testing` or `Testing and 3 more`. Returns `None` if no section has a title.
pub fn summarize_section_titles(titles: &[Option<String>]) -> Option<String> {
    let first = shortened(titles.iter().flatten().next()?, 32);
    Some(if titles.len() == 1 {
        first
    } else {
        format!("{first} and {}", count(titles.len() - 1, "more section"))
    })
}

/// Describes the cause of a change, if it has one, and notes if it is known only from reports by the tool's users.
pub fn cause(change: &Change) -> Option<String> {
    let is_unconfirmed = change.tools.iter().all(|tool| tool.evidence == Evidence::Reports);
    Some(cause_without_suffix(change)? + if is_unconfirmed { UNCONFIRMED } else { "" })
}

fn cause_without_suffix(change: &Change) -> Option<String> {
    let is_lost = change.kind.is_loss();
    Some(match change.cause.as_ref()? {
        ChangeCause::Moved(moves) => {
            let more = (moves.len() > 2).then(|| count(moves.len() - 2, "more move"));
            series(moves.iter().take(2).map(describe_move).chain(more), "and")
        }
        ChangeCause::MovedFromOtherImport(file) => {
            format!("it was in {}, which is imported at another place", code(file))
        }
        ChangeCause::Reordered => "the order of the sections changed".into(),
        ChangeCause::Import(importer) if is_lost => format!("{} no longer brings it in", code(importer)),
        ChangeCause::Import(importer) => format!("{} now brings it in", code(importer)),
        // The text does not load in one of the two snapshots. `other_file_with_text` is the file that has the text in that snapshot,
        // if that is a different file.
        ChangeCause::Absent {
            other_file_with_text: None,
            why: Absence::NotADocumentForTool,
        } if is_lost => "it is no longer read".into(),
        ChangeCause::Absent {
            other_file_with_text: None,
            why: Absence::NotADocumentForTool,
        } => "it is now read".into(),
        ChangeCause::Absent {
            other_file_with_text: None,
            why,
        } if is_lost => format!("now {}", absence::clause(why)),
        ChangeCause::Absent {
            other_file_with_text: None,
            why,
        } => format!("before this change: {}", absence::clause(why)),
        ChangeCause::Absent {
            other_file_with_text: Some(other_file_with_text),
            why,
        } if is_lost => format!("now in {}, and {}", code(other_file_with_text), absence::clause(why)),
        ChangeCause::Absent {
            other_file_with_text: Some(other_file_with_text),
            ..
        } => format!("it was only in {}", code(other_file_with_text)),
    })
}

/// Describes a move of files. `is_whole` says whether all of `from` moved, as opposed to only some files in it.
fn describe_move(
    Move {
        from,
        to,
        leaves_nothing_behind: is_whole,
    }: &Move,
) -> String {
    let name = |location: &str| {
        if location.is_empty() {
            "the root".into()
        } else {
            code(location)
        }
    };
    match is_whole {
        true => format!("{} moved to {}", name(from), name(to)),
        false => format!("files moved from {} to {}", code(&path::show_folder(from)), name(to)),
    }
}

/// Returns a `lost-rule` warning for each loss that is not accepted, and for each document that is deleted or emptied.
pub fn lost_rule_warnings(diff: &Diff) -> Vec<Diagnostic> {
    let new_lines: BTreeSet<(&str, &str)> = (diff.by_cause.iter())
        .filter(|change| matches!(change.kind, ChangeKind::Added | ChangeKind::Edited))
        .flat_map(|change| change.tools.iter().map(move |tool| (tool.id, change)))
        .flat_map(|(tool, change)| {
            change
                .hunks
                .iter()
                .flat_map(|[_, new]| new)
                .map(move |line| (tool, line.text.trim()))
        })
        .collect();
    let is_deleted_document = |change: &Change| {
        let lines = Vec::from_iter(
            change
                .hunks
                .iter()
                .flat_map(|[old, _]| old)
                .map(|line| line.text.trim()),
        );
        // A document that was merged into a section of another has no counterpart, and its lines are new there.
        let is_merged_for = |tool: &&Tool| {
            let mut text_lines = lines.iter().filter(|line| !line.starts_with('#'));
            text_lines.all(|line| new_lines.contains(&(tool.id, *line)))
        };
        change.kind == ChangeKind::Removed
            && change.covers_whole_document
            && !pointer::is_pointer_text(&lines.join("\n"))
            && !change.tools.iter().all(is_merged_for)
    };
    let warning = |change: &Change| {
        let what = match summarize_section_titles(&change.section_headings).filter(|_| !change.covers_whole_document) {
            Some(sections) => format!("“{sections}” of {}", code(&change.document)),
            None => code(&change.document),
        };
        let outcome = format!(
            "{} would no longer get {what} for {}",
            agents::names(&change.tools),
            count(change.files.count, "file")
        );
        let file = change.location.as_ref().map_or(&change.document, |(file, _)| file);
        let message = Message::new(outcome, cause(change).unwrap_or("this change deletes it".into()));
        let mut warning = Diagnostic::new(NamedPath::new(file), 0..0, Severity::Warning, Code::LostRule, message);
        warning.help(format!(
            "if that is meant, put the line {} into a commit message",
            code(&format!("Rules-Accept: {}", change.document))
        ));
        Diagnostic {
            tools: change.tools.clone(),
            ..warning
        }
    };
    diff.unaccepted_changes()
        .filter(|change| change.kind == ChangeKind::Lost || is_deleted_document(change))
        .map(warning)
        .collect()
}
