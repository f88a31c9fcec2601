//! The names by which a described tool shows in a project.

use super::settings;
use crate::db::{EntryKind, View};
use crate::model::words;
use crate::syntax::path;
use crate::tools::readers::names;
use crate::tools::spec::skill_dirs::ShelfPlace;
use crate::tools::spec::{Description, Level, Source, ToolRoot};

pub fn is_marked(view: &View, description: &'static Description, folder: &str) -> bool {
    let has_any = |marks: &[&str]| marks.iter().any(|mark| has_mark(view, folder, mark));
    let is_misnamed_mark = |source: &Source| matches!(source, Source::NearMisses(_, name) if description.marks.contains(name) && names::is_misnamed_at_root(view, name));
    has_any(description.marks)
        || description
            .marked_by_contents
            .is_some_and(|(is_marked, _)| is_marked(view, folder))
        || folder.is_empty()
            && (has_any(description.root_marks)
                || has_any(description.misplaced_marks)
                || description.sources.iter().any(is_misnamed_mark))
}

pub fn in_words(description: &Description) -> String {
    let anywhere = (!description.marks.is_empty()).then(|| words::names(description.marks, "or"));
    let at_root = (!description.root_marks.is_empty())
        .then(|| format!("{} at the root", words::names(description.root_marks, "or")));
    let by_contents = description.marked_by_contents.map(|(_, what)| what.to_owned());
    anywhere
        .into_iter()
        .chain(at_root)
        .chain(by_contents)
        .collect::<Vec<_>>()
        .join(", or ")
}

pub fn name_endings(view: &View, description: &'static Description) -> Vec<String> {
    let configured = settings::for_start(view, description, "")
        .names
        .clone()
        .unwrap_or_default();
    let mut paths: Vec<&str> = description
        .marks
        .iter()
        .copied()
        .chain(configured.iter().map(String::as_str))
        .collect();
    paths.extend(description.settings.iter().flat_map(|settings| settings.paths));
    if let ToolRoot::OutermostWith(mark) = description.root {
        paths.push(mark);
    }
    let shelves = description
        .shelves()
        .filter(|shelf| !matches!(shelf.place, ShelfPlace::Root | ShelfPlace::Personal(_)));
    paths.extend(shelves.map(|shelf| shelf.path));
    let mut endings = Vec::new();
    for source in description
        .sources
        .iter()
        .filter(|source| source.level() != Level::Root)
    {
        match source {
            Source::Files(files) => paths.extend(files.names),
            Source::Rules(_, folders) => paths.extend(folders.iter().map(|folder| folder.path)),
            Source::NearMisses(_, name) => endings.extend(names::endings(name)),
            Source::Stray(stray) => paths.push(stray.path),
            Source::BesideRules(_, folder) => paths.extend(folder.mistaken_for.iter().chain([&folder.path])),
            Source::Own(own) => paths.extend(own.names),
            Source::Listed(_) | Source::Otherwise => {}
        }
    }
    endings.extend(
        paths
            .into_iter()
            .filter_map(|path| path.split('/').next())
            .map(String::from),
    );
    endings
}

pub fn has_mark(view: &View, folder: &str, mark: &str) -> bool {
    match mark.strip_suffix('/') {
        Some(name) => matches!(
            view.kind(&path::join(folder, name)),
            Some(EntryKind::Folder | EntryKind::Link)
        ),
        None => view.has(&path::join(folder, mark)),
    }
}

/// The length of the path of the outermost folder, down to this one, that is the tool's root by its mark.
pub fn marked_root(
    view: &View,
    description: &'static Description,
    folder: &str,
    above: Option<&Option<usize>>,
) -> Option<usize> {
    let is_marked = || matches!(description.root, ToolRoot::OutermostWith(mark) if has_mark(view, folder, mark));
    above.copied().flatten().or_else(|| is_marked().then_some(folder.len()))
}
