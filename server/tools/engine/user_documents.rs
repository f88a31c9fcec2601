//! Finds the documents and settings that a tool reads outside the project.
//!
//! These files are read through a view of the user's whole disk, and are then given the paths that output shows, such
//! as `~/.claude/CLAUDE.md`.

use std::rc::Rc;

use super::{files, rules, settings, skill_files};
use crate::db::{Part, Personal, View};
use crate::model::words::code;
use crate::model::{Document, Filters, Import, Kind, LeftOut, NamedPath, Origin, Outside, RealPath, Shadow, Status};
use crate::syntax::path;
use crate::tools::loader::Identify;
use crate::tools::readers::settings::{Settings, Trust};
use crate::tools::spec::skill_dirs::{SkillDir, SkillDirLocation};
use crate::tools::spec::user_files::{Base, UserDirs, UserSource};
use crate::tools::spec::{Source, ToolSpec};

/// Returns the user's directories and the settings for a query.
///
/// If the query includes the user's own files, the settings are the user's with the project's applied on top. Otherwise
/// the directories are at most the project's other checkouts, and the settings are only the project's.
pub fn user_dirs_and_settings<'a>(
    view: &'a View,
    spec: &'static ToolSpec,
    filters: &Filters,
) -> (Option<UserDirs<'a>>, Rc<Settings>) {
    let files = spec.user_files.filter(|_| filters.is_personal);
    let Some(user_dirs) = files.and_then(|files| UserDirs::new(view, files, &filters.start_folder)) else {
        let files = spec.user_files.filter(|_| filters.includes_other_checkouts);
        let other_checkouts = files.and_then(|files| UserDirs::of_other_checkouts(view, files, &filters.start_folder));
        let settings = match other_checkouts
            .as_ref()
            .filter(|dirs| dirs.root_in_main_checkout().is_some())
        {
            Some(worktree) => {
                let mut settings = Settings::default();
                settings::apply_project_settings(view, spec, worktree, &filters.start_folder, &mut settings);
                Rc::new(settings)
            }
            None => settings::for_start_folder(view, spec, &filters.start_folder),
        };
        return (other_checkouts, settings);
    };
    let mut settings = Settings::default();
    let read_settings_files = |paths: &[(Base, &str)], settings: &mut Settings| {
        let files = paths.iter().filter_map(|(base, file)| user_dirs.resolve(*base, file));
        for (file, settings_files) in files.filter_map(|file| Some((file, spec.settings.as_ref()?))) {
            user_dirs.read_settings(&file, settings_files, settings);
        }
    };
    read_settings_files(user_dirs.user_files_spec.settings, &mut settings);
    (user_dirs.user_files_spec.read_state_outside_settings_files)(&user_dirs, &mut settings);
    let names_in_user_settings = settings.folder_file_names.clone();
    match settings.trust {
        Trust::Trusted => {
            settings::apply_project_settings(view, spec, &user_dirs, &filters.start_folder, &mut settings)
        }
        Trust::RootFolderOnly(_) => settings::apply_project_settings(view, spec, &user_dirs, "", &mut settings),
        Trust::NotStatedIn(_) | Trust::Untrusted(_) => {}
    }
    read_settings_files(user_dirs.user_files_spec.overriding_settings, &mut settings);
    // A cloned repository's settings could name any of the user's files. So outside the project, a configured name is
    // used only if it is a default, is in the user's own settings, or is Markdown and the user has stated their trust.
    let default_names = spec
        .sources
        .iter()
        .filter_map(Source::files)
        .flat_map(|files| files.names);
    let is_allowed = |name: &String| {
        settings.is_trust_stated && name.ends_with(".md")
            || names_in_user_settings
                .iter()
                .flatten()
                .any(|name_from_user| name_from_user == name)
            || default_names.clone().any(|default_name| default_name == name)
    };
    let names_outside = settings
        .folder_file_names
        .as_ref()
        .map(|names| names.iter().filter(|name| is_allowed(name)).cloned().collect());
    (
        Some(user_dirs),
        Rc::new(Settings {
            folder_file_names_outside_project: names_outside,
            ..settings
        }),
    )
}

/// Copies a document from the view of the whole disk, giving it the paths that output shows.
/// Its imports are left for [`resolve_outside_import`] to resolve.
pub fn with_display_paths(user_dirs: &UserDirs, original: &Document, origin: Origin) -> Rc<Document> {
    let mut document = original.clone();
    let display_path = |file: &NamedPath| user_dirs.display_path(file, origin);
    document.path = display_path(&original.path);
    let path_in_project = path::relative(&user_dirs.root, &original.real);
    document.real = RealPath::from_already_resolved(
        &path_in_project.map_or_else(|| Personal::absolute(&original.real), String::from),
    );
    document.scope.set_folder("");
    // Drop the text of a file that may hold secrets, and everything that was derived from the text.
    if path_in_project.is_none() && document.kind != Kind::Agent && may_hold_secrets(&original.real) {
        (
            document.contents,
            document.body_start,
            document.imports,
            document.diagnostics,
        ) = Default::default();
    }
    if let Status::LeftOut(LeftOut::Shadowed(Shadow::ComesFirst(other) | Shadow::SameText(other))) =
        &mut document.status
    {
        *other = display_path(other);
    }
    for diagnostic in &mut document.diagnostics {
        diagnostic.path = display_path(&diagnostic.path);
        // Drop a fix that moves the file, because its destination is relative to the root of the disk.
        diagnostic.fix.take_if(|fix| fix.moves_to.is_some());
    }
    for import in &mut document.imports {
        if let Ok(file) = &import.target {
            let placeholder = Document::new(
                original.tool,
                Kind::Imported,
                NamedPath::outside(&Personal::absolute(file)),
            );
            import.target = Err(Rc::new(placeholder));
        }
    }
    Rc::new(document)
}

/// Whether the file's name suggests that it holds secrets. Such a file stays in the chain, without its text.
fn may_hold_secrets(file: &str) -> bool {
    path::name(file).starts_with(".env") || matches!(path::extension(file), Some("json" | "jsonc" | "toml" | "env"))
}

/// Reads the documents of the given sources in the user's directories.
pub fn from_sources(
    user_dirs: &UserDirs,
    spec: &'static ToolSpec,
    settings: &Settings,
    sources: &'static [UserSource],
) -> Vec<Rc<Document>> {
    let disk = user_dirs.disk();
    let read_source = |source: &'static UserSource| match source {
        UserSource::Files(base, file_source) => Some(files::outside_project(
            disk,
            spec,
            &user_dirs.resolve(*base, "")?,
            settings,
            file_source,
        )),
        UserSource::Rules(base, folder) => Some(rules::outside_project(
            disk,
            spec,
            folder,
            &user_dirs.resolve(*base, folder.path)?,
        )),
        UserSource::CustomSource(find) => Some(find(user_dirs, settings).into_iter().map(Rc::new).collect()),
    };
    let sources = sources.iter().filter(|_| user_dirs.includes_user_files);
    let documents = sources.filter_map(read_source).flatten();
    documents
        .map(|document| with_display_paths(user_dirs, &document, Origin::User))
        .collect()
}

/// Resolves an import whose target is outside the importing document's view. Returns `None` for any other import, or if
/// the target does not exist.
///
/// `is_approved` is whether the user has allowed the project's files to import from outside the project.
pub fn resolve_outside_import(
    view: &View,
    user_dirs: &UserDirs,
    spec: &'static ToolSpec,
    is_approved: bool,
    importer: &Document,
    import: &Import,
) -> Option<Rc<Document>> {
    let placeholder = import
        .target
        .as_ref()
        .err()
        .filter(|placeholder| placeholder.path.origin == Origin::Outside)?;
    let relative_to_importer = || {
        path::resolve_lexically(
            path::parent(&path::join(&user_dirs.root, &importer.real)),
            &placeholder.path,
        )
    };
    let file = user_dirs
        .disk_and_environment
        .disk_path_from_setting(&placeholder.path)
        .or_else(relative_to_importer)?;
    if let Some(path_in_project) = path::relative(&user_dirs.root, &file)
        .filter(|_| importer.path.is_outside_project() && !user_dirs.user_files_spec.confines_imports_to_tool_folder)
    {
        return Some(spec.read_imported_file(view, path_in_project, Part::WHOLE));
    }
    let is_importer_user_or_managed = matches!(importer.path.origin, Origin::User | Origin::Managed);
    let is_from_home = importer.text()[import.span.clone()].starts_with("@~/");
    let origin = if is_importer_user_or_managed || is_from_home {
        Origin::User
    } else {
        Origin::Above
    };
    let left_out = |why: fn(NamedPath) -> Outside| {
        let mut unread_document = Document::new(importer.tool, Kind::Imported, user_dirs.display_path(&file, origin));
        unread_document.leave_out(LeftOut::OutsideRoot(why(importer.path.clone())));
        Some(Rc::new(unread_document))
    };
    if user_dirs.user_files_spec.confines_imports_to_tool_folder {
        let importer_on_disk = user_dirs.on_disk(&importer.path);
        let has_git = |folder: &&str| user_dirs.disk().kind_in(folder, ".git").is_some();
        let repository_root = path::folders_from_root(path::parent(&importer_on_disk))
            .rfind(has_git)
            .map(String::from);
        let allowed_folder = repository_root.or_else(|| {
            if is_importer_user_or_managed {
                user_dirs.resolve(Base::ToolFolder, "")
            } else {
                Some(path::parent(&importer_on_disk).to_owned())
            }
        });
        if !importer.path.is_outside_project()
            || !allowed_folder.is_some_and(|allowed_folder| path::contains(&allowed_folder, &file))
        {
            return left_out(Outside::ImportedBy);
        }
    } else if !is_importer_user_or_managed && !is_approved {
        return left_out(Outside::Unapproved);
    }
    user_dirs.disk().has(&file).then(|| {
        with_display_paths(
            user_dirs,
            &spec.read_imported_file(user_dirs.disk(), &file, Part::WHOLE),
            origin,
        )
    })
}

/// Reads the target of a folder file or rule that links to a file outside the project.
pub fn outside_link_target(user_dirs: &UserDirs, spec: &'static ToolSpec, document: &Document) -> Option<Rc<Document>> {
    let links_outside = matches!(document.status, Status::LeftOut(LeftOut::OutsideRoot(Outside::Link(_))));
    let file = (links_outside && matches!(document.kind, Kind::FolderFile | Kind::Rule))
        .then(|| user_dirs.on_disk(&document.path))?;
    let real = user_dirs.disk().resolve_links(&file).ok()?.real;
    Some(with_display_paths(
        user_dirs,
        &spec.read_imported_file(user_dirs.disk(), &real, Part::WHOLE),
        Origin::User,
    ))
}

/// Returns all the documents that the user and the administrator keep for the tool.
pub fn documents(view: &View, spec: &'static ToolSpec) -> Vec<Rc<Document>> {
    let filters = Filters {
        is_personal: true,
        ..Filters::default()
    };
    let (Some(user_dirs), settings) = user_dirs_and_settings(view, spec, &filters) else {
        return Vec::new();
    };
    let mut documents = from_sources(
        &user_dirs,
        spec,
        &settings,
        user_dirs.user_files_spec.sources_before_project,
    );
    documents.extend(from_sources(
        &user_dirs,
        spec,
        &settings,
        user_dirs.user_files_spec.sources_after_project,
    ));
    for skill_dir in spec
        .skill_config
        .iter()
        .flat_map(|skill_config| skill_config.directories)
    {
        if let SkillDirLocation::Personal(base) = skill_dir.location {
            documents.extend(skill_dir_documents(&user_dirs, spec, skill_dir, base));
        }
    }
    documents
}

/// Whether the view's root is inside a folder where the user keeps files for the tool.
pub fn is_users_folder(view: &View, spec: &'static ToolSpec) -> bool {
    let Some(user_dirs) = spec.user_files.and_then(|files| UserDirs::new(view, files, "")) else {
        return false;
    };
    let skill_dirs = spec
        .skill_config
        .iter()
        .flat_map(|skill_config| skill_config.directories);
    let skill_folders = skill_dirs.filter_map(|skill_dir| match skill_dir.location {
        SkillDirLocation::Personal(base) => user_dirs.resolve(base, skill_dir.path),
        _ => None,
    });
    let mut folders = skill_folders
        .chain(user_dirs.resolve(Base::ToolFolder, ""))
        .chain(user_dirs.resolve(Base::Managed, ""));
    // A repository inside one of these folders, such as an agent's worktree, is an ordinary project.
    folders.any(|folder| {
        let folder = user_dirs.disk().real_path_even_if_missing(&folder);
        path::contains(&folder, &user_dirs.root)
            && user_dirs
                .git_root
                .as_ref()
                .is_none_or(|git_root| path::contains(git_root, &folder))
    })
}

/// Returns notes on the effects of the user's settings that the chain does not show.
pub fn notes(view: &View, spec: &'static ToolSpec, filters: &Filters) -> Vec<String> {
    let (user_dirs, settings) = user_dirs_and_settings(view, spec, filters);
    let tool = spec.tool().name;
    let skills_note = user_dirs.filter(|_| spec.skill_config.is_none()).and_then(|user_dirs| {
        let folder = user_dirs
            .resolve(Base::ToolFolder, "skills")
            .filter(|folder| user_dirs.disk().has(folder))?;
        Some(format!(
            "{tool}'s skills are not modelled, so those in {} are not checked.",
            code(&user_dirs.display_path(&folder, Origin::User))
        ))
    });
    let when_broken = spec.settings.as_ref().map_or("", |files| files.parse_failure_outcome);
    let broken_file_notes = settings.broken_files.iter().map(|(file, line)| {
        format!(
            "Your {} has a mistake on line {line}: {tool} {when_broken}.",
            code(file)
        )
    });
    let has_project_settings = spec
        .settings
        .iter()
        .flat_map(|files| files.paths)
        .any(|file| view.has(file));
    let trust_note = match &settings.trust {
        Trust::NotStatedIn(file) if has_project_settings => Some(format!(
            "Your {} does not list this project as trusted, so {tool} ignores the project's settings.",
            code(file)
        )),
        _ => None,
    };
    broken_file_notes.chain(trust_note).chain(skills_note).collect()
}

/// Returns the documents in one of the user's skill directories.
pub fn skill_dir_documents(
    user_dirs: &UserDirs,
    spec: &'static ToolSpec,
    skill_dir: &'static SkillDir,
    base: Base,
) -> Vec<Rc<Document>> {
    let found = user_dirs
        .resolve(base, "")
        .map(|owner| skill_files::documents(user_dirs.disk(), spec, skill_dir, &owner));
    found
        .iter()
        .flatten()
        .map(|document| with_display_paths(user_dirs, document, Origin::User))
        .collect()
}
