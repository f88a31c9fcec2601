//! The files that Gemini CLI reads outside the project.

use super::{NAME, SPEC, read_imports};
use crate::db::Personal;
use crate::model::{Document, Kind, Origin};
use crate::syntax::node::Node;
use crate::syntax::{limits, path};
use crate::tools::readers::settings::{Settings, Trust, boolean_at};
use crate::tools::spec::Files;
use crate::tools::spec::user_files::{Base, FoldersAboveRoot, ToolFolderEnvVar, UserDirs, UserFiles, UserSource};

/// The settings that are specific to Gemini CLI, and so have no field in the shared `Settings`.
#[derive(Clone, Default, PartialEq)]
struct GeminiSettings {
    /// Whether the user has turned folder trust off, so that every folder is trusted.
    trusts_every_folder: bool,
}

pub static FILES: UserFiles = UserFiles {
    folder_variable: Some(ToolFolderEnvVar::NamesParent("GEMINI_CLI_HOME")),
    // The folder of the files that an administrator installs, on Linux, macOS and Windows.
    administrator_folder_by_os: Some([
        "/etc/gemini-cli",
        "/Library/Application Support/GeminiCli",
        "C:/ProgramData/gemini-cli",
    ]),
    sources_before_project: &[
        UserSource::Files(
            Base::ToolFolder,
            Files {
                has_configurable_names: true,
                read: Some(read_imports),
                ..Files::named(&[NAME])
            },
        ),
        UserSource::CustomSource(memory_file),
        UserSource::CustomSource(extension_documents),
    ],
    folders_read_above_root: FoldersAboveRoot::ToMarker,
    confines_imports_to_tool_folder: true,
    settings: &[
        (Base::Managed, "system-defaults.json"),
        (Base::ToolFolder, "settings.json"),
    ],
    overriding_settings: &[(Base::Managed, "settings.json")],
    read_settings,
    read_state_outside_settings_files: read_trust,
    ..UserFiles::in_folder(".gemini")
};

/// Reads the settings that a project cannot set: folder trust, and the markers at which the search of parent folders
/// stops.
fn read_settings(root: &Node, _: &UserDirs, settings: &mut Settings) {
    if let Some(is_enabled) = boolean_at(root, "security.folderTrust.enabled") {
        settings.update(|gemini: &mut GeminiSettings| gemini.trusts_every_folder = !is_enabled);
    }
    if let Some(markers) = root.get_by_dotted_path("context.memoryBoundaryMarkers") {
        let names = markers
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .filter_map(|(name, _)| path::resolve_lexically("", name));
        settings.project_root_names = Some(names.collect());
    }
}

/// Reads from `trustedFolders.json` whether the start folder is trusted. Of the entries that cover the start folder,
/// the one with the longest path wins. If there is none, Gemini CLI asks the user, who is assumed to say yes.
fn read_trust(user_dirs: &UserDirs, settings: &mut Settings) {
    const TRUST_FILE: &str = "trustedFolders.json";
    let trusts_every_folder = user_dirs.disk_and_environment.variable("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
        || settings.tool_specific_values::<GeminiSettings>().trusts_every_folder;
    settings.is_trust_stated = trusts_every_folder;
    let Some(serde_json::Value::Object(entries)) = user_dirs
        .json(Base::ToolFolder, TRUST_FILE)
        .filter(|_| !trusts_every_folder)
    else {
        return;
    };
    let covers_start = |(folder, trust_level): &(&String, &serde_json::Value)| {
        let folder = user_dirs.disk_and_environment.disk_path_from_setting(folder);
        folder.is_some_and(|folder| {
            path::contains(
                if *trust_level == "TRUST_PARENT" {
                    path::parent(&folder)
                } else {
                    &folder
                },
                &user_dirs.start,
            )
        })
    };
    let nearest_entry = entries
        .iter()
        .filter(covers_start)
        .max_by_key(|(folder, _)| folder.len());
    settings.is_trust_stated = nearest_entry.is_some();
    if nearest_entry.is_some_and(|(_, trust_level)| trust_level == "DO_NOT_TRUST") {
        settings.trust = Trust::Untrusted(user_dirs.display_path(
            &user_dirs.resolve(Base::ToolFolder, TRUST_FILE).unwrap_or_default(),
            Origin::User,
        ));
    }
}

/// Opens a file outside the project and reads its imports. Returns `None` if the file does not exist.
fn open_if_present(user_dirs: &UserDirs, kind: Kind, file: &str) -> Option<Document> {
    let mut document = user_dirs
        .disk()
        .has(file)
        .then(|| SPEC.reader.open(user_dirs.disk(), kind, file))?;
    read_imports(user_dirs.disk(), &mut document);
    Some(document)
}

/// Returns Gemini CLI's memory file for the start folder: notes that it keeps outside the project.
fn memory_file(user_dirs: &UserDirs, _: &Settings) -> Vec<Document> {
    let find_memory_file = || {
        let projects = user_dirs.json(Base::ToolFolder, "projects.json")?;
        let project_id = projects["projects"][Personal::absolute(&user_dirs.start)].as_str()?;
        let folder = user_dirs.resolve(Base::ToolFolder, &format!("tmp/{project_id}/memory"))?;
        ["MEMORY.md", NAME]
            .into_iter()
            .find_map(|name| open_if_present(user_dirs, Kind::Notes, &path::join(&folder, name)))
    };
    find_memory_file().into_iter().collect()
}

/// Returns the document that each installed Gemini CLI extension adds.
fn extension_documents(user_dirs: &UserDirs, _: &Settings) -> Vec<Document> {
    let extensions_folder = user_dirs.resolve(Base::ToolFolder, "extensions").unwrap_or_default();
    let context_file_of = |name: &str| {
        let manifest = user_dirs.json(Base::ToolFolder, &format!("extensions/{name}/gemini-extension.json"))?;
        let file = path::resolve_lexically("", manifest["contextFileName"].as_str().unwrap_or(NAME))?;
        open_if_present(
            user_dirs,
            Kind::FolderFile,
            &format!("{extensions_folder}/{name}/{file}"),
        )
    };
    user_dirs
        .disk()
        .list(&extensions_folder)
        .iter()
        .filter_map(|(name, _)| context_file_of(name))
        .collect()
}
