//! Finds the documents in the folders around a project: those above its root, and those in a worktree's main checkout.

use std::rc::Rc;

use super::user_documents::with_display_paths;
use super::{files, rules};
use crate::db::View;
use crate::model::{Activation, Document, Exclusion, LeftOut, Origin, Target, Unread};
use crate::syntax::path;
use crate::tools::readers::rule_folder::RuleFolder;
use crate::tools::readers::settings::Settings;
use crate::tools::spec::step::Step;
use crate::tools::spec::user_files::{FoldersAboveRoot, UserDirs};
use crate::tools::spec::{Level, Source, ToolSpec};

/// Reads one source's documents in a folder outside the project.
fn documents(
    disk: &View,
    spec: &'static ToolSpec,
    settings: &Settings,
    folder: &str,
    source: &'static Source,
) -> Vec<Rc<Document>> {
    let read_rules = |rule_folder: &'static RuleFolder| {
        rules::outside_project(disk, spec, rule_folder, &path::join(folder, rule_folder.path))
    };
    match source {
        Source::Files(file_source) => files::outside_project(disk, spec, folder, settings, file_source),
        Source::Rules(_, rule_folders) => rule_folders.iter().flat_map(read_rules).collect(),
        _ => Vec::new(),
    }
}

/// Returns the outermost folder that the tool reads, if it reads any above the project's root.
pub fn outermost_folder_read<'a>(user_dirs: &'a UserDirs, settings: &Settings) -> Option<&'a str> {
    let has_root_marker = |folder: &&str| match &settings.project_root_names {
        Some(markers) => markers
            .iter()
            .any(|marker| user_dirs.disk().has(&path::join(folder, marker))),
        None => user_dirs.disk().kind_in(folder, ".git").is_some(),
    };
    match user_dirs.user_files_spec.folders_read_above_root {
        FoldersAboveRoot::Never => None,
        FoldersAboveRoot::All => Some(""),
        FoldersAboveRoot::Parent => Some(path::parent(
            user_dirs.nested_repository_at_start().unwrap_or(&user_dirs.root),
        )),
        FoldersAboveRoot::ToMarker => path::folders_from_root(&user_dirs.start).rfind(has_root_marker),
    }
}

/// Returns a [`Step`] for each document in the folders above the project's root, outermost first. A folder file that is
/// further up than the tool looks is left out.
pub fn steps_above<'a>(user_dirs: &UserDirs, spec: &'static ToolSpec, settings: &Settings) -> Vec<Step<'a>> {
    let outermost_folder = outermost_folder_read(user_dirs, settings);
    let home = &user_dirs.disk_and_environment.home;
    let tool_folder = path::join(home, user_dirs.user_files_spec.folder);
    let mut steps = Vec::new();
    for folder in path::folders_from_root(&user_dirs.root).filter(|folder| *folder != user_dirs.root) {
        let is_in_main_checkout = user_dirs
            .git_root
            .as_ref()
            .is_some_and(|worktree| *worktree != user_dirs.main_checkout && !path::contains(worktree, folder))
            && path::contains(&user_dirs.main_checkout, folder);
        let is_in_superproject = user_dirs
            .superproject
            .as_ref()
            .is_some_and(|outer| path::contains(outer, folder));
        let is_read = outermost_folder.is_some_and(|outermost| path::contains(outermost, folder));
        let is_in_repository = user_dirs
            .git_root
            .as_ref()
            .is_none_or(|top| path::contains(top, folder));
        // A worktree has its own copies of the main checkout's documents, so nobody expects those to load.
        let is_worth_naming = !is_in_main_checkout && !is_in_repository;
        if !(user_dirs.includes_user_files || is_in_main_checkout || is_in_superproject)
            || !(is_read || is_worth_naming)
        {
            continue;
        }
        // If this is `Some`, only files with these names load from `folder`.
        let shared_names = user_dirs
            .user_files_spec
            .names_loaded_from_main_checkout
            .filter(|_| is_in_main_checkout);
        let is_searched = |source: &&Source| source.level() == Level::Anywhere && (is_read || source.files().is_some());
        for source in spec.sources.iter().filter(is_searched) {
            let is_fallback = source.files().is_some_and(|files| files.are_fallbacks);
            let hiding_files = match &user_dirs.git_root {
                Some(worktree)
                    if user_dirs.user_files_spec.worktree_hides_same_name
                        && folder == user_dirs.main_checkout
                        && is_in_main_checkout =>
                {
                    documents(user_dirs.disk(), spec, settings, worktree, source)
                }
                _ => Vec::new(),
            };
            let hidden_name = hiding_files.first().map(|document| path::name(&document.path));
            // The tool's own folder is read separately, as the user's files, so only fallbacks are taken from it here.
            let is_included = |document: &&Rc<Document>| {
                (is_fallback || !path::contains(&tool_folder, &document.path))
                    && shared_names.is_none_or(|names| names.contains(&path::name(&document.path)))
                    && hidden_name != Some(path::name(&document.path))
                    && (is_read || path::parent(&document.path) == folder)
            };
            let load_state = if is_read {
                Ok(Activation::Always)
            } else {
                Err(LeftOut::NeverLoaded(Unread::AboveRepository))
            };
            let found = documents(user_dirs.disk(), spec, settings, folder, source);
            steps.extend(found.iter().filter(is_included).map(|document| Step {
                path_to_root: path::relative(folder, &user_dirs.root).unwrap_or_default().into(),
                is_fallback,
                file_name_index: files::file_name_index(source, settings, document),
                ..Step::new(
                    with_display_paths(user_dirs, document, Origin::Above),
                    "",
                    load_state.clone(),
                )
            }));
        }
    }
    steps
}

/// Returns the git-ignored documents that the tool loads for `target` in the main checkout, and that this worktree
/// lacks. They have no text.
pub fn only_in_main_checkout(
    view: &View,
    user_dirs: &UserDirs,
    spec: &'static ToolSpec,
    settings: &Settings,
    target: &Target,
) -> Vec<Exclusion> {
    let Some(main_root) = user_dirs.root_in_main_checkout() else {
        return Vec::new();
    };
    let (mut exclusions, path_to_match) = (Vec::new(), target.path_to_match());
    for folder in path::folders_from_root(target.folder()) {
        let is_meant_for_target = |document: &Document| {
            let file = path::relative(spec.pattern_base(folder), &path_to_match).unwrap_or_default();
            document.loads()
                && document
                    .scope
                    .patterns()
                    // A question about the root is about the whole project.
                    .filter(|_| !target.path.is_empty())
                    .is_none_or(|patterns| patterns.index_of_selecting_pattern(file).is_some())
        };
        let is_missing_here = |document: &Document| {
            path::relative(&main_root, &document.path)
                .is_some_and(|file| !view.has(file) && view.is_ignored_by_any_rule(file))
        };
        let sources = spec
            .sources
            .iter()
            .filter(|source| spec.level_applies_in_folder(view, source.level(), folder));
        let found = sources.flat_map(|source| {
            documents(
                user_dirs.disk(),
                spec,
                settings,
                &path::join(&main_root, folder),
                source,
            )
        });
        exclusions.extend(
            found
                .filter(|document| is_missing_here(document) && is_meant_for_target(document))
                .map(|document| {
                    let path = user_dirs.display_path(&document.path, Origin::Above);
                    Exclusion {
                        document: Rc::new(Document::new(document.tool, document.kind, path)),
                        reason: LeftOut::NeverLoaded(Unread::OnlyInMainCheckout),
                    }
                }),
        );
    }
    exclusions
}

/// Whether a checkout that the tool may read from, or that this worktree was made from, has one of the tool's markers.
pub fn is_marked_in_other_checkout(view: &View, spec: &'static ToolSpec) -> bool {
    let Some(user_dirs) = spec
        .user_files
        .and_then(|files| UserDirs::of_other_checkouts(view, files, ""))
    else {
        return false;
    };
    let reads_superproject = user_dirs.user_files_spec.folders_read_above_root == FoldersAboveRoot::All;
    let superproject = user_dirs.superproject.clone().filter(|_| reads_superproject);
    let mut markers = spec.markers.iter().chain(spec.root_markers);
    let main_root = user_dirs.root_in_main_checkout();
    markers.any(|marker| {
        let is_in = |folder: &String| super::markers::has_marker(user_dirs.disk(), folder, marker);
        superproject.as_ref().is_some_and(is_in)
            || main_root.as_ref().is_some_and(is_in) && view.is_ignored_by_any_rule(marker.trim_end_matches('/'))
    })
}
