//! Checks the files, folders, patterns and import paths that a document names in code.
//!
//! Most names that refer to nothing are examples, so a name is reported only if git's history shows that it existed.

use std::cmp::Reverse;

use super::document::CheckedDocument;
use super::names::Place;
use super::packages::{self, Definitions};
use super::removal::{self, RemovedPath};
use super::wording::Wording;
use crate::db::history::base_name;
use crate::db::{History, View};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Fix, Severity};
use crate::syntax::glob::{Dialect, Glob, expand_braces};
use crate::syntax::shell::Word;
use crate::syntax::task_files::Runner;
use crate::syntax::{limits, path};
use crate::tools::{self, SHARED_NAMES};

/// The extensions that an import path may leave out, or write as another of them.
const MODULE_EXTENSIONS: &[&str] = &[
    "ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "vue", "svelte", "py",
];

/// A path that a name may stand for.
struct PathCandidate {
    /// The folder in which the path must be.
    folder: String,
    path: String,
    /// Whether the path may start in any subfolder of `folder`.
    is_suffix: bool,
    /// Whether the extension may be missing or different, as in an import.
    is_module: bool,
}

impl PathCandidate {
    fn exactly(path: String, is_module: bool) -> Self {
        Self {
            folder: String::new(),
            path,
            is_suffix: false,
            is_module,
        }
    }

    fn matches(&self, entry: &str) -> bool {
        let is_same =
            |found: &str, wanted: &str| found == wanted || self.is_suffix && path::ends_with_segments(found, wanted);
        path::relative(&self.folder, entry).is_some_and(|found| {
            is_same(found, &self.path)
                || self.is_module && is_same(without_module_extension(found), without_module_extension(&self.path))
        })
    }

    /// Returns a file or folder on disk that matches, without searching the subfolders.
    fn nearest_existing(&self, view: &View) -> Option<String> {
        let whole_path = path::join(&self.folder, &self.path);
        let extensions = MODULE_EXTENSIONS.iter().chain(&["d.ts"]).filter(|_| self.is_module);
        let modules = extensions.map(|extension| format!("{}.{extension}", without_module_extension(&whole_path)));
        std::iter::once(whole_path.clone())
            .chain(modules)
            .find(|entry| view.has(entry))
    }

    /// Returns a file or folder on disk that matches.
    fn existing(&self, view: &View) -> Option<String> {
        let in_subfolders = || {
            let name = path::name(&self.path);
            let extensions = MODULE_EXTENSIONS.iter().filter(|_| self.is_module);
            let mut names = extensions
                .map(|extension| format!("{}.{extension}", without_module_extension(name)))
                .chain([name.to_owned()]);
            names.find_map(|name| {
                view.folders_holding(&name)
                    .iter()
                    .map(|folder| path::join(folder, &name))
                    .find(|entry| self.matches(entry))
            })
        };
        self.nearest_existing(view)
            .or_else(|| self.is_suffix.then(in_subfolders).flatten())
    }
}

fn without_module_extension(file: &str) -> &str {
    file.rsplit_once('.')
        .filter(|(_, extension)| MODULE_EXTENSIONS.contains(extension))
        .map_or(file, |(start, _)| start)
}

/// Returns the part of a word that is a path or a pattern, without a line number or a trailing slash.
fn path_in<'a>(word: &Word<'a>, is_in_command: bool) -> Option<&'a str> {
    let written = word
        .text
        .split([':', '#'])
        .next()
        .filter(|_| !word.text.contains("://"))?;
    let is_path_like = written.contains(['/', '.']) || written.ends_with("file") || is_in_command;
    let has_only_path_characters = written
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-+@~*{},[]()$ ".contains(c));
    Some(written.trim_end_matches('/'))
        .filter(|written| is_path_like && has_only_path_characters && written.contains(char::is_alphanumeric))
}

/// Returns what a written path may stand for, the likeliest first.
fn meanings(page: &CheckedDocument, place: &Place, written: &str) -> Vec<PathCandidate> {
    let mut found = Vec::new();
    if written.starts_with(['@', '~']) || written.contains('/') && path::extension(written).is_none() {
        let targets = packages::alias_targets(page.view, &page.folder, written).into_iter();
        found.extend(targets.map(|target| PathCandidate::exactly(target, true)));
    }
    if let Some((package, inner_path)) =
        packages::split_scoped_import(written).filter(|(_, inner_path)| !inner_path.is_empty())
        && let Some((manifest, _)) = packages::workspace(page.view).get(package)
    {
        let is_exported = page
            .view
            .text_satisfies(manifest, |text| text.contains(&format!("\"./{inner_path}\"")));
        found.push(match is_exported {
            true => PathCandidate::exactly(manifest.clone(), false),
            false => PathCandidate {
                folder: path::parent(manifest).into(),
                path: inner_path.into(),
                is_suffix: true,
                is_module: true,
            },
        });
    }
    if !found.is_empty() || written.starts_with('~') {
        return found;
    }
    // In an agent's prompt, `@` marks a file.
    let written = written
        .strip_prefix('@')
        .filter(|file| path::extension(file).is_some())
        .unwrap_or(written);
    let is_module = written.contains('/') && path::extension(written).is_none();
    let mut bases: Vec<String> = place.working_folder.map(String::from).into_iter().collect();
    bases.extend(if written.starts_with('/') {
        vec![String::new()]
    } else {
        page.path_bases()
    });
    let resolved = bases
        .iter()
        .filter_map(|base| path::resolve_lexically(base, written.trim_start_matches('/')));
    found.extend(
        resolved
            .filter(|path| !path.is_empty())
            .map(|path| PathCandidate::exactly(path, is_module)),
    );
    let without_start = written.trim_start_matches(['.', '/']);
    let suffix = if written.starts_with("./") || written.starts_with("../") || written.starts_with('/') {
        without_start
    } else {
        written
    };
    found.push(PathCandidate {
        folder: String::new(),
        path: suffix.into(),
        is_suffix: true,
        is_module,
    });
    found
}

/// Returns the file that a word names.
pub fn definition(page: &CheckedDocument, place: &Place, word: &Word) -> Option<String> {
    let written = path_in(word, false)?;
    if let Some((manifest, _)) = packages::workspace(page.view).get(written) {
        return Some(manifest.clone());
    }
    let entry = meanings(page, place, written)
        .iter()
        .find_map(|meaning| meaning.existing(page.view))?;
    if !page.view.is_folder(&entry) {
        return Some(entry);
    }
    // An editor cannot open a folder, so take the file that stands for it.
    let listing = page.view.list(&entry);
    let main_file = listing
        .files()
        .find(|name| ["index", "mod", "__init__", "README"].contains(&base_name(name)));
    Some(path::join(&entry, main_file.or(listing.files().next())?))
}

/// Whether a file name without a folder is one that many projects have.
fn is_conventional_name(name: &str) -> bool {
    const SETTINGS_EXTENSIONS: &[&str] = &[
        "cfg", "gradle", "ini", "json", "kts", "lock", "mod", "toml", "txt", "xml", "yaml", "yml",
    ];
    const BASE_NAMES: &[&str] = &[
        "app",
        "CHANGELOG",
        "config",
        "CONTRIBUTING",
        "index",
        "main",
        "README",
        "server",
        "setup",
    ];
    path::extension(name).is_none_or(|extension| SETTINGS_EXTENSIONS.contains(&extension))
        || name.starts_with('.')
        || name.contains(".config.")
        || BASE_NAMES.contains(&base_name(name))
}

/// Returns a warning if the word names something that once existed and is gone.
pub fn check(
    page: &CheckedDocument,
    history: &History,
    place: &Place,
    word: &Word,
    is_skill: bool,
) -> Option<Diagnostic> {
    let written = path_in(word, word.span != place.fragment.span)?;
    let finding = match written.find(['*', '{']) {
        None => check_path(page, history, place, word, written).or_else(|| check_package(page, history, word, written)),
        Some(wildcard) => {
            let folder = path::parent(&written[..wildcard]);
            check_path(page, history, place, word, folder)
                .or_else(|| check_pattern(page, history, word, written, folder))
        }
    };
    finding.filter(|_| {
        let wording = Wording::around(page.text(), place.fragment);
        let shows_only_a_form =
            !word.text.contains('/') && (wording.is_example() || is_skill && is_conventional_name(written));
        !wording.excuses_missing_file() && !shows_only_a_form
    })
}

/// Returns a warning if `written`, a prefix of `word`, names a removed path.
fn check_path(
    page: &CheckedDocument,
    history: &History,
    place: &Place,
    word: &Word,
    written: &str,
) -> Option<Diagnostic> {
    let (view, name) = (page.view, path::name(written));
    // These names mostly stand for a kind of file.
    let is_agents_file = SHARED_NAMES.contains(&written)
        || tools::all_places().contains(&written)
        || tools::own_folders().contains(&written);
    if is_agents_file || !written.starts_with(['@', '~']) && history.with_base_name_of(name).next().is_none() {
        return None;
    }
    let meanings = meanings(page, place, written);
    if meanings.iter().any(|meaning| meaning.nearest_existing(view).is_some()) {
        return None;
    }
    let mut past_paths = Vec::new();
    for meaning in &meanings {
        for old in history
            .with_base_name_of(path::name(&meaning.path))
            .filter(|old| meaning.matches(old))
        {
            if view.has(old) {
                return None;
            }
            past_paths.push((meaning, old));
        }
    }
    let is_about_page = |(meaning, old): &&(&PathCandidate, &str)| {
        !meaning.is_suffix || !meaning.folder.is_empty() || path::contains(&page.folder, old)
    };
    // Of the paths that only end with the name, the one that went last is meant.
    let rank = |(meaning, old): &&(&PathCandidate, &str)| {
        (
            meaning.is_suffix,
            Reverse(history.file(old).filter(|_| meaning.is_suffix).map(removal::removed_at)),
        )
    };
    let (meaning, old) = *past_paths.iter().filter(is_about_page).min_by_key(rank)?;
    let gone = RemovedPath::of(view, history, old)?;
    // A short name may well have been meant for something else, unless the document is older than the removal.
    let is_distinctive = !meaning.is_suffix && written.contains('/')
        || !meaning.folder.is_empty()
        || !meaning.is_suffix && path::extension(written).is_some();
    let page_added_at = history
        .file(&page.source.real)
        .map_or(u32::MAX - 1, |file| file.added_at);
    let may_exist = |meaning: &PathCandidate| {
        page.may_exist(&path::join(&meaning.folder, &meaning.path)) || meaning.existing(view).is_some()
    };
    if !is_distinctive && page_added_at >= gone.at
        || meanings.iter().any(may_exist)
        || may_be_generated(page, history, old)
    {
        return None;
    }
    let mut finding = page.finding(
        word.span.clone(),
        Severity::Warning,
        Code::StalePath,
        written,
        format!("{} no longer exists", code(written)),
    );
    let replacement = gone
        .successor
        .as_deref()
        .and_then(|successor| rewritten(written, old, successor));
    let fix = replacement.map(|new| {
        Fix::replace(
            format!("Change it to {}", code(&new)),
            word.span.start..word.span.start + written.len(),
            new,
        )
    });
    finding
        .help(gone.help(written))
        .fix(fix.map(|fix| fix.safe_without_asking_if(false)));
    Some(finding)
}

/// Whether git ignores a path that is gone, or something in it, or it cannot be checked.
fn may_be_generated(page: &CheckedDocument, history: &History, old: &str) -> bool {
    let has_pattern_inside = |folder: &str| {
        let prefix = format!("{}/", path::relative(folder, old).unwrap_or_default());
        let is_inside = |line: &str| line.trim_start_matches(['/', '*']).starts_with(&prefix);
        page.view.kind_in(folder, ".gitignore").is_some()
            && page
                .view
                .text_satisfies(&path::join(folder, ".gitignore"), |text| text.lines().any(is_inside))
    };
    let in_folder = history.starting_with(&format!("{old}/"));
    page.may_exist(old)
        || !in_folder.is_empty() && in_folder.iter().all(|file| page.view.is_ignored(&file.path))
        || path::folders_from_root(path::parent(old)).any(has_pattern_inside)
}

/// Writes the path `new` in the way in which `written` names `old`, as far as that is possible.
fn rewritten(written: &str, old: &str, new: &str) -> Option<String> {
    let keeps_extension = path::name(written) == path::name(old);
    let [written_path, old, new] = [written, old, new].map(|file| {
        if keeps_extension {
            file
        } else {
            without_module_extension(file)
        }
    });
    let (written_start, old_start) = path::without_common_suffix(written_path, old);
    let extension = &written[written_path.len()..];
    match path::relative(old_start, new) {
        Some(rest) if written.starts_with('/') => Some(format!("/{rest}{extension}")),
        Some(rest) => Some(path::join(written_start, rest) + extension),
        None => written_start.is_empty().then(|| format!("{new}{extension}")),
    }
}

/// Checks the name of a workspace package, such as `@acme/ui`.
fn check_package(page: &CheckedDocument, history: &History, word: &Word, written: &str) -> Option<Diagnostic> {
    let (package, _) = packages::split_scoped_import(written)?;
    let (manifest, commit) = history
        .targets
        .get(package)?
        .iter()
        .find(|(file, _)| Runner::of_file(file) == Some(Runner::Node))?;
    let manifests = packages::task_files_below(page.view, Runner::Node, "");
    if packages::workspace(page.view).contains_key(package)
        || manifests
            .iter()
            .any(|file| Definitions::of(page.view, file).depends_on(package))
        || !packages::alias_targets(page.view, &page.folder, written).is_empty()
        || page.view.is_sparse_excluded(manifest)
    {
        return None;
    }
    let message = format!("The package {} no longer exists", code(package));
    let mut finding = page.finding(word.span.clone(), Severity::Warning, Code::StalePath, package, message);
    finding.help(format!(
        "it was removed from {}{}: update this, or remove it",
        code(manifest),
        removal::in_commit(commit.as_deref())
    ));
    Some(finding)
}

/// Checks a pattern whose literal `folder` still exists.
fn check_pattern(
    page: &CheckedDocument,
    history: &History,
    word: &Word,
    written: &str,
    folder: &str,
) -> Option<Diagnostic> {
    let view = page.view;
    let base = page
        .path_bases()
        .into_iter()
        .find(|base| !folder.is_empty() && view.is_folder(&path::join(base, folder)))?;
    let alternatives = expand_braces(written, limits::PATTERNS)?;
    let globs: Vec<Glob> = alternatives
        .iter()
        .map(|pattern| Glob::new(pattern, Dialect::SHELL))
        .collect();
    let matches =
        |entry: &str| path::relative(&base, entry).is_some_and(|entry| globs.iter().any(|glob| glob.matches(entry)));
    let top = path::join(&base, folder);
    let past_files = history
        .starting_with(&format!("{top}/"))
        .iter()
        .filter(|file| matches(&file.path));
    // Most patterns have a match that still exists, which ends the search early.
    if past_files.clone().any(|file| page.may_exist(&file.path)) {
        return None;
    }
    let last_file = past_files.max_by_key(|file| removal::removed_at(file))?;
    let has_match = |folder| {
        view.list(folder)
            .iter()
            .any(|(name, _)| matches(&path::join(folder, name)))
    };
    if view.walked_folders().below(&top).any(has_match) {
        return None;
    }
    let gone = RemovedPath::of(view, history, &last_file.path)?;
    let message = format!("{} no longer matches any file", code(written));
    let mut finding = page.finding(word.span.clone(), Severity::Warning, Code::StalePath, written, message);
    finding.help(gone.help(written));
    Some(finding)
}
