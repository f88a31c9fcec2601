//! Renders how a change affects the rules that agents load, for a terminal, an editor or a pull request.

use std::cmp::Reverse;

use super::summary::{group_by_value, tool_ids};
use crate::analysis::compare::Move;
use crate::analysis::compare::diff::{Cause, Change, Diff, Kind};
use crate::analysis::resolve::absence::Absence;
use crate::model::Evidence;
use crate::model::words::{capitalized, code, count, series, shortened, size};
use crate::render::page::{Block, Cell, Medium, Page};
use crate::render::reasons::UNCONFIRMED;
use crate::render::{absence, hunks};
use crate::syntax::path;

pub const TITLE: &str = "What this change does to the agents";
const NO_EFFECT: &str = "This change leaves every agent's rules as they were.";

pub fn page(diff: &Diff, medium: Medium) -> Page {
    if diff.by_cause.is_empty() {
        return vec![not_compared(diff).unwrap_or(Block::text(NO_EFFECT))];
    }
    let mut page = Page::new();
    for same_kind in diff.by_cause.chunk_by(|a, b| a.kind == b.kind) {
        let most = match (medium, same_kind[0].kind) {
            (Medium::Editor, _) => 200,
            (_, Kind::Lost) => 40,
            _ => 10,
        };
        let mut changes: Vec<&Change> = same_kind.iter().collect();
        changes.sort_by_cached_key(|change| (!change.is_for_active_tool, Reverse(change.files.count), cause(change)));
        let have_one_cause = |a: &&Change, b: &&Change| {
            a.cause.is_some() && (&a.cause, &a.files, &a.tools) == (&b.cause, &b.files, &b.tools)
        };
        if same_kind[0].kind == Kind::Edited {
            page.push(Block::Heading(capitalized(Kind::Edited.name())));
            page.extend(changes.iter().take(most).flat_map(|change| edit(diff, change, medium)));
            page.extend(more(changes.len().saturating_sub(most)));
            continue;
        }
        let mut rows = Vec::new();
        for same_cause in changes.chunk_by(have_one_cause) {
            match same_cause.len() {
                many @ 4.. if medium == Medium::Terminal => rows.push(row(same_cause[0], many - 1)),
                _ => rows.extend(same_cause.iter().map(|change| row(change, 0))),
            }
        }
        let rest = rows.split_off(most.min(rows.len())).len();
        page.push(Block::Heading(capitalized(same_kind[0].kind.name())));
        page.push(Block::List { numbered: false, rows });
        page.extend(more(rest));
    }
    page.extend(not_compared(diff));
    let changed = diff.launch.iter().filter(|launch| launch.before != launch.after);
    let sizes = group_by_value(changed.map(|launch| (size_change(launch.before, launch.after), launch.tool)));
    let sizes: Vec<String> = sizes
        .iter()
        .map(|(sizes, tools)| format!("{} {sizes}", tool_ids(tools)))
        .collect();
    page.extend((!sizes.is_empty()).then(|| Block::Closing(format!("Loaded at the start: {}", sizes.join("; ")))));
    page
}

fn not_compared(diff: &Diff) -> Option<Block> {
    const MOST_NAMED: usize = 5;
    let mut names: Vec<String> = diff.not_compared.iter().map(|file| code(file)).collect();
    let rest = names.split_off(MOST_NAMED.min(names.len())).len();
    names.extend((rest > 0).then(|| format!("{rest} more")));
    (!names.is_empty()).then(|| {
        Block::Closing(format!(
            "Changed, but not compared, since no agent loads them by itself: {}.",
            series(names, "and")
        ))
    })
}

fn more(rest: usize) -> Option<Block> {
    (rest > 0).then(|| Block::faint(format!("And {rest} more, which `whichrules diff --format json` lists.")))
}

/// Renders an edit's row, followed by its old and new lines.
fn edit(diff: &Diff, change: &Change, medium: Medium) -> Page {
    let mut cells = row(change, 0);
    // Drop the excerpt, since the lines below show more.
    cells.pop_if(|_| change.cause.is_none());
    let files = [None, change.place.as_ref().map(|(file, _)| file.as_str())];
    let sides = [0, 1].map(|side| hunks::Side {
        name: &diff.names[side],
        file: files[side],
    });
    let lines = hunks::paired(&change.hunks, sides, if medium == Medium::Editor { 40 } else { 6 });
    let row = Block::List {
        numbered: false,
        rows: vec![cells],
    };
    std::iter::once(row).chain(lines).collect()
}

/// Formats a size change, as in `49.1 → 17.3 KiB`. If both sizes round alike, gives the difference in bytes.
fn size_change(before: u64, after: u64) -> String {
    let (first, second) = (size(before), size(after));
    match (first.split_once(' '), second.split_once(' ')) {
        _ if first == second => format!("{first} ({:+} B)", after as i128 - before as i128),
        (Some((number, unit)), Some((_, other))) if unit == other => format!("{number} → {second}"),
        _ => format!("{first} → {second}"),
    }
}

/// Builds the row for a change. `others` is the number of further documents that the row also stands for.
fn row(change: &Change, others: usize) -> Vec<Cell> {
    let label = match sections(&change.sections).filter(|_| !change.is_whole) {
        _ if others > 0 => format!("{} and {others} more documents", change.document),
        Some(sections) => format!("{} § {sections}", change.document),
        None => change.document.clone(),
    };
    vec![
        match &change.place {
            Some((file, line)) => Cell::file(file, *line).labelled(&label),
            None => Cell::Name(label),
        },
        Cell::Text(count(change.files.count, "file")),
        Cell::Text(tool_ids(&change.tools)),
        match cause(change) {
            Some(cause) => Cell::Text(cause),
            None => Cell::Faint(format!("“{}”", shortened(&change.excerpt, 60))),
        },
    ]
}

/// Summarizes section titles, as in `Testing` or `Testing and 3 more`. Returns `None` if no section has a title.
pub fn sections(titles: &[Option<String>]) -> Option<String> {
    let first = shortened(titles.iter().flatten().next()?, 32);
    Some(if titles.len() == 1 {
        first
    } else {
        format!("{first} and {} more", titles.len() - 1)
    })
}

/// Describes the cause of a change, if it has one, and notes when the only evidence is user reports.
pub fn cause(change: &Change) -> Option<String> {
    let is_unconfirmed = change.tools.iter().all(|tool| tool.evidence == Evidence::Reports);
    Some(cause_without_suffix(change)? + if is_unconfirmed { UNCONFIRMED } else { "" })
}

fn cause_without_suffix(change: &Change) -> Option<String> {
    let is_lost = change.kind == Kind::Lost;
    Some(match change.cause.as_ref()? {
        Cause::Moved(moves) => {
            let more = (moves.len() > 2).then(|| count(moves.len() - 2, "more move"));
            series(moves.iter().take(2).map(describe_move).chain(more), "and")
        }
        Cause::OtherImport(file) => format!("it was in {}, which is imported at another place", code(file)),
        Cause::Reordered => "the order of the sections changed".into(),
        Cause::Import(importer) if is_lost => format!("{} no longer brings it in", code(importer)),
        Cause::Import(importer) => format!("{} now brings it in", code(importer)),
        Cause::Absent {
            holder: None,
            why: Absence::Unread,
        } if is_lost => "it is no longer read".into(),
        Cause::Absent {
            holder: None,
            why: Absence::Unread,
        } => "it is now read".into(),
        Cause::Absent { holder: None, why } if is_lost => format!("now {}", absence::clause(why)),
        Cause::Absent { holder: None, why } => format!("until now: {}", absence::clause(why)),
        Cause::Absent {
            holder: Some(holder),
            why,
        } if is_lost => format!("now in {}, and {}", code(holder), absence::clause(why)),
        Cause::Absent {
            holder: Some(holder), ..
        } => format!("it was only in {}", code(holder)),
    })
}

fn describe_move(Move { from, to, is_whole }: &Move) -> String {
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
