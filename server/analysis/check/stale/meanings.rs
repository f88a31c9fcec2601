//! Finds the files and folders that a path in a document's code may stand for.

use super::document::CheckedDocument;
use super::names::Place;
use super::packages;
use crate::db::View;
use crate::syntax::path;
use crate::syntax::shell::Word;

/// The extensions that an import path may leave out, or write as another of them.
const MODULE_EXTENSIONS: &[&str] = &[
    "ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "vue", "svelte", "py",
];

/// A path that a name may stand for.
pub struct PathCandidate {
    /// The folder in which the path must be.
    pub folder: String,
    pub path: String,
    /// Whether the path may start in any subfolder of `folder`.
    pub is_suffix: bool,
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

    /// Whether the path may start anywhere in the project.
    pub fn is_in_any_folder(&self) -> bool {
        self.is_suffix && self.folder.is_empty()
    }

    pub fn matches(&self, entry: &str) -> bool {
        let is_same =
            |found: &str, wanted: &str| found == wanted || self.is_suffix && path::ends_with_segments(found, wanted);
        path::relative(&self.folder, entry).is_some_and(|found| {
            is_same(found, &self.path)
                || self.is_module && is_same(without_module_extension(found), without_module_extension(&self.path))
        })
    }

    /// Returns a file or folder on disk that matches, without searching the subfolders.
    pub fn nearest_existing(&self, view: &View) -> Option<String> {
        let whole_path = path::join(&self.folder, &self.path);
        let extensions = MODULE_EXTENSIONS.iter().chain(&["d.ts"]).filter(|_| self.is_module);
        let modules = extensions.map(|extension| format!("{}.{extension}", without_module_extension(&whole_path)));
        std::iter::once(whole_path.clone())
            .chain(modules)
            .find(|entry| view.has(entry))
    }

    /// Returns a file or folder on disk that matches.
    pub fn existing(&self, view: &View) -> Option<String> {
        self.nearest_existing(view).or_else(|| self.in_subfolders(view).next())
    }

    /// Returns the files and folders that match, if the path may start in any subfolder.
    pub fn in_subfolders(&self, view: &View) -> impl Iterator<Item = String> {
        let name = path::name(&self.path);
        let extensions = MODULE_EXTENSIONS.iter().filter(|_| self.is_module);
        let names = extensions
            .map(move |extension| format!("{}.{extension}", without_module_extension(name)))
            .chain([name.to_owned()])
            .filter(|_| self.is_suffix);
        let entries = names.flat_map(|name| {
            let folders = view.folders_holding(&name).into_iter();
            folders.map(move |folder| path::join(&folder, &name))
        });
        entries.filter(|entry| self.matches(entry))
    }
}

fn without_module_extension(file: &str) -> &str {
    file.rsplit_once('.')
        .filter(|(_, extension)| MODULE_EXTENSIONS.contains(extension))
        .map_or(file, |(start, _)| start)
}

/// Returns the part of a word that is a path or a pattern, without a line number or a trailing slash.
pub fn path_in<'a>(word: &Word<'a>, is_in_command: bool) -> Option<&'a str> {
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
pub fn meanings(page: &CheckedDocument, place: &Place, written: &str) -> Vec<PathCandidate> {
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

/// Writes the path `new` in the way in which `written` names `old`, as far as that is possible.
pub fn rewritten(written: &str, old: &str, new: &str) -> Option<String> {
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
