//! Renders a plan's changes as a list or as a patch, and describes a failure to write them.

use std::fmt::Write;

use similar::ChangeTag;
use similar::udiff::UnifiedHunkHeader;

use super::page::{Block, Cell, Page};
use crate::host::writer::{NotRestored, WriteError};
use crate::model::words::{code, series_in_backticks};
use crate::model::{FileChange, RealPath};

/// Lists the changed files. `is_written` says whether the changes have been written.
pub fn list(changes: &[FileChange], is_written: bool) -> Page {
    let row = |change: &FileChange| {
        let verbs = match (&change.before, change.removes) {
            (_, true) => ["would remove", "removed"],
            (None, _) => ["would create", "created"],
            (Some(_), _) => ["would update", "updated"],
        };
        vec![
            Cell::Faint(verbs[usize::from(is_written)].into()),
            Cell::file(&change.file, 1),
        ]
    };
    vec![Block::List {
        numbered: false,
        rows: changes.iter().map(row).collect(),
    }]
}

/// Describes a failed write, including any files that could not be restored.
pub fn describe_write_error(error: &WriteError) -> String {
    let rollback_result = error
        .not_restored
        .as_ref()
        .map_or_else(|| "Nothing was changed.".into(), describe_unrestored);
    format!("cannot write {}: {}. {rollback_result}", code(&error.file), error.cause)
}

/// Describes a failed rollback. It stopped at `file`, so the files in `earlier`, written before `file`, stay changed
/// too.
fn describe_unrestored(NotRestored { file, cause, earlier }: &NotRestored) -> String {
    let earlier_files_note = match earlier.as_slice() {
        [] => String::new(),
        files => format!(
            " Changes also remain in {}.",
            series_in_backticks(files.iter().map(RealPath::as_str), "and")
        ),
    };
    format!(
        "{} was not restored: {cause}. Check its text, then run the command again.{earlier_files_note}",
        code(file)
    )
}

/// Renders a change as a patch for `git apply`. `path` is relative to the folder in which the patch will be applied.
pub fn patch(change: &FileChange, path: &str) -> String {
    const CONTEXT_LINES: usize = 3;
    // To git, only a line feed ends a line.
    let before: Vec<&str> = change
        .before
        .as_deref()
        .unwrap_or_default()
        .split_inclusive('\n')
        .collect();
    let after: Vec<&str> = change.after.split_inclusive('\n').collect();
    let file_label = |prefix, exists: bool| {
        if exists {
            header_file_name(prefix, path)
        } else {
            "/dev/null".into()
        }
    };
    let mut patch = format!(
        "{}--- {}\n+++ {}\n",
        mode_header(change, path),
        file_label("a", change.before.is_some()),
        file_label("b", !change.removes)
    );
    if before.is_empty() && after.is_empty() {
        // Without a hunk, git would read the next file's header as a part of this one.
        patch.push('\n');
    }
    for hunk in similar::group_diff_ops(crate::syntax::lines::diff(&before, &after), CONTEXT_LINES) {
        let _ = writeln!(patch, "{}", UnifiedHunkHeader::new(&hunk));
        for line in hunk
            .iter()
            .flat_map(|operation| operation.iter_changes(&before[..], &after[..]))
        {
            patch.push(match line.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            patch.push_str(line.value());
            if !line.value().ends_with('\n') {
                patch.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}

/// Returns git's extended header for a file that is created or removed, if the file is executable or empty. A plain
/// patch can express neither.
fn mode_header(change: &FileChange, path: &str) -> String {
    let (action, text) = match &change.before {
        None => ("new", &change.after),
        Some(before) if change.removes => ("deleted", before),
        Some(_) => return String::new(),
    };
    if !change.is_executable && !text.is_empty() {
        return String::new();
    }
    let [old_name, new_name] = ["a", "b"].map(|prefix| header_file_name(prefix, path).replace('\t', ""));
    let mode = if change.is_executable { "100755" } else { "100644" };
    format!("diff --git {old_name} {new_name}\n{action} file mode {mode}\n")
}

/// Formats a file name for the `---` or `+++` line of a patch. `prefix` is `a` or `b`.
///
/// A name with special characters is C-quoted. A name with spaces gets a trailing tab, which tells the `patch` program
/// where the name ends.
fn header_file_name(prefix: &str, path: &str) -> String {
    let is_special = |character: char| character.is_control() || matches!(character, '"' | '\\');
    if !path.contains(is_special) {
        return format!("{prefix}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let mut quoted = format!("\"{prefix}/");
    for character in path.chars() {
        if is_special(character) {
            quoted.extend(character.to_string().bytes().map(|byte| format!("\\{byte:03o}")));
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}
