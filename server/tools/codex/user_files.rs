//! The files that Codex reads outside the project.

use super::{CONFIG_FILE_NAME, FOLDER_FILE_NAMES, check_imports};
use crate::db::Personal;
use crate::model::Origin;
use crate::syntax::node::{Node, Value};
use crate::syntax::{limits, path};
use crate::tools::readers::settings::{Settings, SkillOverride, SkillVisibility, Trust};
use crate::tools::spec::user_files::{Base, FoldersAboveRoot, ToolFolderEnvVar, UserDirs, UserFiles, UserSource};
use crate::tools::spec::{AcceptedEntries, Files, NameSelection};

/// Where Codex finds documents and settings outside the project.
pub static FILES: UserFiles = UserFiles {
    // This environment variable names a folder to use in place of `~/.codex`.
    folder_variable: Some(ToolFolderEnvVar::NamesFolder("CODEX_HOME")),
    // The folder of files that an administrator installs, on Linux, macOS and Windows.
    administrator_folder_by_os: Some(["/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex"]),
    // The user's `AGENTS.override.md` or `AGENTS.md` loads before the project's documents.
    sources_before_project: &[UserSource::Files(
        Base::ToolFolder,
        Files {
            selection: NameSelection::FirstNotBlank,
            accepted_entries: AcceptedEntries::RegularFile,
            read: Some(check_imports),
            ..Files::named(FOLDER_FILE_NAMES)
        },
    )],
    // Codex reads the folders above the project's root, up to the nearest that has a root marker such as `.git`.
    folders_read_above_root: FoldersAboveRoot::ToMarker,
    settings: &[(Base::Managed, CONFIG_FILE_NAME), (Base::ToolFolder, CONFIG_FILE_NAME)],
    overriding_settings: &[(Base::Managed, "managed_config.toml")],
    read_settings,
    read_state_outside_settings_files: |user_dirs, settings| {
        // If the user's settings do not list the project, its documents load, but not its settings or sub-agents.
        // Someone who has no Codex has not declined to trust the project.
        let is_installed = user_dirs
            .resolve(Base::ToolFolder, "")
            .is_some_and(|folder| user_dirs.disk().is_folder(&folder));
        if is_installed && !settings.is_trust_stated {
            settings.trust = Trust::NotStatedIn(user_config_path(user_dirs));
        }
    },
    transcripts: Some(super::transcripts::FORMAT),
    ..UserFiles::in_folder(".codex")
};

/// Returns the path of the user's `config.toml`, as it is shown in output.
fn user_config_path(user_dirs: &UserDirs) -> crate::model::NamedPath {
    user_dirs.display_path(
        &user_dirs
            .resolve(Base::ToolFolder, CONFIG_FILE_NAME)
            .unwrap_or_default(),
        Origin::User,
    )
}

/// Returns the trust that the `projects` table of `config` gives to an agent in the start folder, if it has an entry
/// that applies.
fn stated_trust(config: &Node, user_dirs: &UserDirs, settings: &Settings) -> Option<Trust> {
    let is_trusted = |folder: &str| {
        let entry = config.get("projects")?.get(&Personal::absolute(folder))?;
        Some(entry.get("trust_level")?.as_text()? == "trusted")
    };
    let file = user_config_path(user_dirs);
    // The root's entry covers its subfolders only if Codex finds a root marker there.
    let trust_by_root_entry = || {
        let is_marked = |marker: &String| user_dirs.disk().has(&path::join(&user_dirs.root, marker));
        match settings
            .project_root_names
            .as_ref()
            .is_none_or(|markers| markers.iter().any(is_marked))
        {
            true => Trust::Trusted,
            false => Trust::RootFolderOnly(file.clone()),
        }
    };
    let is_submodule = user_dirs.superproject.is_some() && user_dirs.nested_repository_at_start().is_none();
    // Below a submodule's top, its entry decides about settings and sub-agents, but not about documents.
    if is_submodule && is_trusted(&user_dirs.start).is_none() {
        return Some(match is_trusted(&user_dirs.root)? {
            true => trust_by_root_entry(),
            false => Trust::NotStatedIn(file),
        });
    }
    // Below its top, a worktree goes by the entry of its main checkout.
    let is_root_own_project =
        user_dirs.nested_repository_at_start().is_none() && user_dirs.root_in_main_checkout().is_none();
    let is_project_trusted = [user_dirs.start.as_str()]
        .into_iter()
        .chain(is_root_own_project.then_some(user_dirs.root.as_str()))
        .chain([user_dirs.project_key()])
        .find_map(is_trusted);
    match is_project_trusted {
        Some(true) => Some(Trust::Trusted),
        Some(false) => Some(Trust::Untrusted(file)),
        None => is_trusted(user_dirs.git_root.as_deref()?)?.then(trust_by_root_entry),
    }
}

/// Reads the values that a project cannot set: the root markers, whether the user trusts the project, and which skills
/// are disabled.
fn read_settings(config: &Node, user_dirs: &UserDirs, settings: &mut Settings) {
    const SKILLS_KEY: &str = "skills.config";
    if let Some(markers) = config.get("project_root_markers") {
        let names = markers
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .filter_map(|(name, _)| path::resolve_lexically("", name));
        settings.project_root_names = Some(names.collect());
    }
    if let Some(trust) = stated_trust(config, user_dirs, settings) {
        settings.is_trust_stated = true;
        settings.trust = trust;
    }
    for entry in config.get_by_dotted_path(SKILLS_KEY).into_iter().flat_map(Node::items) {
        let is_disabled = entry
            .get("enabled")
            .is_some_and(|node| node.value == Value::Boolean(false));
        let skill = entry.get("name").or(entry.get("path")).and_then(Node::as_text);
        settings.skill_overrides.extend(skill.map(|skill| SkillOverride {
            skill: skill.into(),
            any_case: false,
            key: SKILLS_KEY,
            visibility: if is_disabled {
                SkillVisibility::Hidden
            } else {
                SkillVisibility::NameAndDescription
            },
        }));
    }
}
