//! Detects a tool in a project by its marker files and folders.

use super::{near_misses, settings, skill_files};
use crate::db::{EntryKind, View};
use crate::model::words;
use crate::syntax::path;
use crate::tools;
use crate::tools::known_files::REVIEW_BOT_FILES;
use crate::tools::readers::file_names;
use crate::tools::spec::skill_dirs::{SkillDir, SkillDirLocation};
use crate::tools::spec::{Level, Source, ToolRoot, ToolSpec};

/// Whether `folder` shows that the tool is in use.
pub fn is_marked(view: &View, spec: &'static ToolSpec, folder: &str) -> bool {
    let has_any = |markers: &[&str]| {
        markers
            .iter()
            .any(|marker| has_marker(view, folder, marker) && !is_only_for_review_bot(view, folder, marker))
    };
    // A file at the root whose name is almost a marker's, such as `claude.md`, also shows that the tool is in use.
    let is_misnamed_marker = |source: &Source| {
        matches!(source, Source::NearMisses(_, name)
            if spec.markers.contains(name) && file_names::is_misnamed_at_root(view, name))
    };
    has_any(spec.markers)
        || spec
            .content_marker
            .is_some_and(|(is_marked, _)| is_marked(view, folder))
        || folder.is_empty()
            && (has_any(spec.root_markers)
                || spec.sources.iter().any(is_misnamed_marker)
                || has_near_miss_at_root(view, spec))
}

/// Whether a marker is a folder that has a review bot's files and no others.
fn is_only_for_review_bot(view: &View, folder: &str, marker: &str) -> bool {
    let bot_names: Vec<&str> = REVIEW_BOT_FILES
        .iter()
        .filter_map(|file| file.strip_prefix(marker))
        .collect();
    if bot_names.is_empty() {
        return false;
    }
    let listing = view.list(&path::join(folder, marker.trim_end_matches('/')));
    listing.iter().next().is_some() && listing.iter().all(|(name, _)| bot_names.contains(&name))
}

/// Whether the root has a near miss of one of the tool's own places, which shows that someone meant to use the tool.
fn has_near_miss_at_root(view: &View, spec: &'static ToolSpec) -> bool {
    let is_sign_of_use = |place: &str| {
        let mut markers = spec
            .markers
            .iter()
            .chain(spec.root_markers)
            .chain(spec.names_read_without_setup);
        markers.any(|marker| path::contains(marker.trim_end_matches('/'), place))
    };
    // A mistake in the folder that many tools share does not show which of them was meant.
    let is_shared = |folder: &str| path::parent(folder) == path::parent(tools::SHARED_SKILL_FOLDER);
    let has_misplaced_skills = |skill_dir: &'static SkillDir| {
        is_sign_of_use(skill_dir.path)
            && near_misses::folders_near(view, spec, "", skill_dir)
                .iter()
                .any(|folder| !is_shared(folder) || is_shared(skill_dir.path))
            && !skill_files::documents(view, spec, skill_dir, "").is_empty()
    };
    let has_misplaced_documents = |source: &Source| {
        let has_shared_place =
            matches!(source, Source::Rules(_, folders) if !folders.iter().any(|rules| is_sign_of_use(rules.path)));
        !has_shared_place && !near_misses::of_source(view, spec, "", source).is_empty()
    };
    spec.successor.is_none()
        && (spec.sources.iter().any(has_misplaced_documents) || spec.project_skill_dirs().any(has_misplaced_skills))
}

/// Describes the tool's markers for the user.
pub fn describe(spec: &ToolSpec) -> String {
    let anywhere = (!spec.markers.is_empty()).then(|| words::series_in_backticks(spec.markers, "or"));
    let at_root = (!spec.root_markers.is_empty())
        .then(|| format!("{} at the root", words::series_in_backticks(spec.root_markers, "or")));
    let by_contents = spec.content_marker.map(|(_, description)| description.to_owned());
    anywhere
        .into_iter()
        .chain(at_root)
        .chain(by_contents)
        .collect::<Vec<_>>()
        .join(", or ")
}

/// Returns the name suffixes that can matter to the tool in a folder below the root. A folder has no documents for the
/// tool unless the name of one of its entries ends with such a suffix.
pub fn name_suffixes(view: &View, spec: &'static ToolSpec) -> Vec<String> {
    let configured_names = settings::for_start_folder(view, spec, "")
        .folder_file_names
        .clone()
        .unwrap_or_default();
    let mut paths: Vec<&str> = spec
        .markers
        .iter()
        .copied()
        .chain(configured_names.iter().map(String::as_str))
        .collect();
    paths.extend(spec.settings.iter().flat_map(|settings| settings.paths));
    if let ToolRoot::OutermostWith(marker) = spec.root {
        paths.push(marker);
    }
    let nested_skill_dirs = spec.skill_dirs().filter(|skill_dir| {
        !matches!(
            skill_dir.location,
            SkillDirLocation::Root | SkillDirLocation::Personal(_) | SkillDirLocation::FoldersInSetting(_)
        )
    });
    paths.extend(nested_skill_dirs.map(|skill_dir| skill_dir.path));
    let mut suffixes = Vec::new();
    for source in spec.sources.iter().filter(|source| source.level() != Level::Root) {
        match source {
            Source::Files(files) => paths.extend(files.names),
            Source::Rules(_, folders) => paths.extend(folders.iter().map(|folder| folder.path)),
            Source::NearMisses(_, name) => suffixes.extend(file_names::near_miss_suffixes(name)),
            Source::Misplaced(misplaced_file) => paths.push(misplaced_file.path),
            Source::CustomSource(custom) => paths.extend(custom.entry_name_suffixes),
            Source::ListedInSetting(_) => {}
        }
    }
    suffixes.extend(
        paths
            .into_iter()
            .filter_map(|path| path.split('/').next())
            .map(String::from),
    );
    suffixes
}

/// Whether `folder` contains the marker. A marker that ends with `/` must be a folder or a link.
pub fn has_marker(view: &View, folder: &str, marker: &str) -> bool {
    match marker.strip_suffix('/') {
        Some(name) => matches!(
            view.kind(&path::join(folder, name)),
            Some(EntryKind::Folder | EntryKind::Link)
        ),
        None => view.has(&path::join(folder, marker)),
    }
}

/// Finds the outermost ancestor of `folder`, or `folder` itself, that has the tool's root marker. Returns the length of
/// that folder's path, which is a prefix of `folder`.
///
/// `parent_result` is this function's result for the parent folder, or `None` at the project root.
pub fn marked_root_path_length(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    parent_result: Option<&Option<usize>>,
) -> Option<usize> {
    let is_marked = || matches!(spec.root, ToolRoot::OutermostWith(marker) if has_marker(view, folder, marker));
    parent_result
        .copied()
        .flatten()
        .or_else(|| is_marked().then_some(folder.len()))
}
