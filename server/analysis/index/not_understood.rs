//! Finds the files that look as if they were meant for an agent, and that are no document and have no known purpose.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::inventory::{self, Inventory};
use crate::analysis::config;
use crate::db::{EntryKind, View};
use crate::model::{Code, Diagnostic, Message, NamedPath, Severity};
use crate::syntax::path;
use crate::syntax::similar::without_text_extensions;
use crate::tools::{self, SKILL_FILE, known_files};

/// The tools' folders that other programs use too. In these, only a file that looks like a rule counts.
const SHARED_FOLDERS: &[&str] = &[".ai", ".github", ".vscode"];

/// Returns the sorted paths of all such files: in the tools' own folders, and with a rule-like name anywhere else.
pub fn files(view: &View, inventory: &Inventory) -> Vec<String> {
    let mut candidates = BTreeSet::from_iter(view.memo_with_equality_check("", in_own_folders).iter().cloned());
    for folder in &view.walked_folders().folders {
        let listing = view.list(folder);
        let files = listing
            .files()
            .filter(|name| has_rule_like_name(name))
            .map(|name| path::join(folder, name));
        candidates.extend(files.filter(|file| has_no_known_purpose(view, file)));
    }
    without_accounted_for(view, inventory, candidates.into_iter().collect())
}

/// Warns about each such file in a tool's own folder that is plainly a rule or a skill.
pub fn warnings(view: &View, inventory: &Inventory) -> Vec<Diagnostic> {
    let in_own_folders = view.memo_with_equality_check("", in_own_folders);
    let is_plainly_for_agents = |file: &&String| {
        file.starts_with('.')
            && !file.starts_with(".ai/")
            && (has_suffix_of_rule(path::name(file)) || file.ends_with(".md") && has_patterns(view, file))
    };
    let candidates = in_own_folders.iter().filter(is_plainly_for_agents).cloned().collect();
    let warning = |file: String| {
        let message = Message::new("No agent loads this file", "none looks for such a file in this folder");
        let mut warning = Diagnostic::new(
            NamedPath::new(&file),
            0..0,
            Severity::Warning,
            Code::NeverLoaded,
            message,
        );
        warning.help("move it to the folder in which your agent keeps its rules or skills");
        warning
    };
    without_accounted_for(view, inventory, candidates)
        .into_iter()
        .map(warning)
        .collect()
}

fn has_suffix_of_rule(name: &str) -> bool {
    name == SKILL_FILE
        || [".mdc", ".instructions.md", ".agent.md"]
            .iter()
            .any(|suffix| name.ends_with(suffix))
}

fn has_rule_like_name(name: &str) -> bool {
    let is_named_after_agent = || {
        ["AGENT", "CLAUDE", "GEMINI", "copilot-instructions"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    has_suffix_of_rule(name)
        || ["Agents.md", "Claude.md", "Gemini.md"].contains(&name)
        || name.starts_with('.') && name.ends_with("rules")
        || is_named_after_agent() && without_text_extensions(name.trim_end()) != name
}

/// Whether the file is in a skill's folder, and is not the skill itself.
pub fn is_part_of_skill(view: &View, file: &str) -> bool {
    let mut folders = path::folders_from_root(path::parent(file)).skip(1);
    folders.any(|folder| view.kind_in(folder, SKILL_FILE).is_some() && path::join(folder, SKILL_FILE) != file)
}

/// Lists the files in the tools' own folders that have no known purpose. Some may be documents.
fn in_own_folders(view: &View, _: &str) -> Vec<String> {
    let (tree, mut files) = (view.walked_folders(), BTreeSet::new());
    for owner in inventory::folders_that_may_hold_documents(view).iter() {
        for own_folder in tools::own_folders()
            .iter()
            .filter(|name| view.kind_in(owner, name) == Some(EntryKind::Folder))
        {
            let top = path::join(owner, own_folder);
            for folder in tree
                .below(&top)
                .filter(|folder| !is_part_of_skill(view, &path::join(folder, SKILL_FILE)))
            {
                let counts = |name: &&str| {
                    !SHARED_FOLDERS.contains(own_folder)
                        || has_rule_like_name(name)
                        || is_in_place(folder)
                        || name.ends_with(".md") && has_patterns(view, &path::join(folder, name))
                };
                let listing = view.list(folder);
                let in_folder = listing.files().filter(counts).map(|name| path::join(folder, name));
                files.extend(in_folder.filter(|file| has_no_known_purpose(view, file) && !view.is_folder(file)));
            }
        }
    }
    files.into_iter().collect()
}

fn has_no_known_purpose(view: &View, file: &str) -> bool {
    // A file in a real place is known to some tool, although that tool may not be in use.
    let is_for_some_tool = || {
        let is_loose_in_skills_folder = path::name(path::parent(file)) == "skills";
        is_in_place(file) && without_text_extensions(file) != file && !is_loose_in_skills_folder
    };
    !known_files::has_other_purpose(file) && !is_for_some_tool() && !is_part_of_skill(view, file)
}

/// Whether a file's front matter has patterns. An edit that does not change the answer does not invalidate the caller.
fn has_patterns(view: &View, file: &str) -> bool {
    *view.memo_with_equality_check(file, tools::has_patterns)
}

fn is_in_place(file: &str) -> bool {
    tools::all_places().iter().any(|place| path::has_segments(file, place))
}

/// Removes the files that are documents, that a document names, or that the user's choices leave out of every report.
fn without_accounted_for(view: &View, inventory: &Inventory, mut files: Vec<String>) -> Vec<String> {
    if files.is_empty() {
        return files;
    }
    let documents = inventory
        .documents()
        .flat_map(|document| [document.path.as_str(), document.real.as_str()]);
    let findings = inventory.folder_reports.iter().flat_map(|report| &report.diagnostics);
    let known: FxHashSet<&str> = documents.chain(findings.map(|finding| finding.path.as_str())).collect();
    let config = config::get(view);
    files.retain(|file| !known.contains(file.as_str()) && !config.excludes(file) && !view.is_ignored(file));
    if !files.is_empty() {
        let texts = FxHashSet::from_iter(
            inventory
                .documents()
                .filter(|document| document.loads())
                .map(|document| &document.real),
        );
        let named: Vec<Rc<FxHashSet<String>>> = texts
            .into_iter()
            .map(|file| view.memo_with_equality_check(file, paths_named_in))
            .collect();
        let named: FxHashSet<&str> = named
            .iter()
            .flat_map(|paths| paths.iter().map(String::as_str))
            .collect();
        // A folder counts too, unless it is one of the tools' own, which documents name for many reasons.
        files.retain(|file| {
            !path::folders_from_root(file)
                .skip(1)
                .any(|entry| named.contains(entry) && !tools::own_folders().contains(&entry))
        });
    }
    files
}

/// Returns each word of a document that may be a path, resolved from the root and from the document's folder.
fn paths_named_in(view: &View, file: &str) -> FxHashSet<String> {
    let Some(source) = view.text(file) else {
        return FxHashSet::default();
    };
    let words = source.text.split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c));
    let paths = words
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| word.contains(['/', '.']));
    paths
        .flat_map(|word| ["", path::parent(file)].map(|folder| path::resolve_lexically(folder, word)))
        .flatten()
        .collect()
}
