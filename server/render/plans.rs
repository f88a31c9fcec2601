//! What a plan would do: its harm in words, and its changes as a patch.

use std::fmt::Write;

use similar::ChangeTag;
use similar::udiff::UnifiedHunkHeader;

use crate::analysis::comparison::Direction;
use crate::analysis::plan::{Harm, HarmKind};
use crate::model::words::{code, count, shortened};
use crate::model::{FileChange, RealPath};

/// A clause about an edit to `edited`, which it calls "it".
pub fn harm(Harm { document, kind }: &Harm, edited: Option<&RealPath>) -> String {
    let it = if Some(document) == edited {
        "it".to_owned()
    } else {
        code(document)
    };
    match kind {
        HarmKind::StopsLoading(tool) => format!("{} would no longer load {it}", tool.name),
        HarmKind::LosesScope(tool) => format!("{} would load {it} for every file", tool.name),
        HarmKind::GovernsNothing { tool, files, .. } => {
            format!("{} would load {it} for no file, down from {files}", tool.name)
        }
        HarmKind::Unproven(tool) => format!(
            "{} would load {it} only for matching files, and there may be none",
            tool.name
        ),
        HarmKind::Lost { tool, files } => format!("{} would lose {it} for {}", tool.name, count(*files, "file")),
        HarmKind::Gained { tool, files } => {
            format!("{} would start to load {it} for {}", tool.name, count(*files, "file"))
        }
        HarmKind::TextChanges {
            tool,
            direction,
            passage,
        } => {
            let change = if *direction == Direction::Lost {
                "no longer"
            } else {
                "newly"
            };
            format!(
                "{} would {change} be told \"{}\" by {it}",
                tool.name,
                shortened(passage, 60)
            )
        }
        HarmKind::NewFinding(found) => format!("{it} would get a new {} ({})", found.severity.name(), found.message),
    }
}

/// As `git apply` takes it. `path` is the file's from where the patch is to be applied.
pub fn patch(change: &FileChange, path: &str) -> String {
    const CONTEXT: usize = 3;
    // To git, only a line feed ends a line.
    let before: Vec<&str> = change
        .before
        .as_deref()
        .unwrap_or_default()
        .split_inclusive('\n')
        .collect();
    let after: Vec<&str> = change.after.split_inclusive('\n').collect();
    let side = |side, exists: bool| if exists { name(side, path) } else { "/dev/null".into() };
    let mut patch = format!(
        "--- {}\n+++ {}\n",
        side("a", change.before.is_some()),
        side("b", !change.removes)
    );
    for hunk in similar::group_diff_ops(crate::syntax::lines::diff(&before, &after), CONTEXT) {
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

/// In C's quotes where the name could be misread, and with the tab that tells `patch` where one with spaces ends.
fn name(side: &str, path: &str) -> String {
    let is_special = |character: char| character.is_control() || matches!(character, '"' | '\\');
    if !path.contains(is_special) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let mut quoted = format!("\"{side}/");
    for character in path.chars() {
        if is_special(character) {
            quoted.extend(character.to_string().bytes().map(|byte| format!("\\{byte:03o}")));
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}
