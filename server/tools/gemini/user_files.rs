//! The files that Gemini CLI reads outside the project.

use super::{NAME, SPEC, read};
use crate::db::Personal;
use crate::model::{Document, Kind, Origin};
use crate::syntax::node::Node;
use crate::syntax::{limits, path};
use crate::tools::readers::settings::{Settings, Trust, boolean_at};
use crate::tools::spec::Files;
use crate::tools::spec::user_files::{Above, Base, UserDirs, UserFiles, UserSource, Variable};

/// The settings of Gemini CLI that only its own code reads.
#[derive(Clone, Default, PartialEq)]
struct GeminiSettings {
    /// Whether the user has turned folder trust off, so that every folder is trusted.
    trusts_every_folder: bool,
}

pub static FILES: UserFiles = UserFiles {
    moved_by: Some(Variable::NamesParent("GEMINI_CLI_HOME")),
    managed: Some([
        "/etc/gemini-cli",
        "/Library/Application Support/GeminiCli",
        "C:/ProgramData/gemini-cli",
    ]),
    first: &[
        UserSource::Files(
            Base::ToolFolder,
            Files {
                is_configurable: true,
                read: Some(read),
                ..Files::named(&[NAME])
            },
        ),
        UserSource::CustomSource(notes),
        UserSource::CustomSource(extensions),
    ],
    above: Above::ToMarker,
    confines_imports: true,
    settings: &[
        (Base::Managed, "system-defaults.json"),
        (Base::ToolFolder, "settings.json"),
    ],
    overriding_settings: &[(Base::Managed, "settings.json")],
    read_settings,
    read_state: read_trust,
    ..UserFiles::in_folder(".gemini")
};

fn read_settings(root: &Node, _: &UserDirs, settings: &mut Settings) {
    if let Some(is_enabled) = boolean_at(root, "security.folderTrust.enabled") {
        settings.update(|gemini: &mut GeminiSettings| gemini.trusts_every_folder = !is_enabled);
    }
    if let Some(markers) = root.at("context.memoryBoundaryMarkers") {
        let names = markers
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .filter_map(|(name, _)| path::resolve_lexically("", name));
        settings.root_markers = Some(names.collect());
    }
}

/// Reads whether the start folder is trusted. The longest matching entry wins. If none matches, Gemini CLI asks the
/// user, who is assumed to say yes.
fn read_trust(user_dirs: &UserDirs, settings: &mut Settings) {
    const FILE: &str = "trustedFolders.json";
    let trusts_every_folder = user_dirs.personal.variable("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
        || settings.of_tool::<GeminiSettings>().trusts_every_folder;
    settings.is_trust_stated = trusts_every_folder;
    let Some(serde_json::Value::Object(entries)) =
        user_dirs.json(Base::ToolFolder, FILE).filter(|_| !trusts_every_folder)
    else {
        return;
    };
    let covers_start = |(folder, level): &(&String, &serde_json::Value)| {
        let folder = user_dirs.personal.disk_path_from_setting(folder);
        folder.is_some_and(|folder| {
            path::contains(
                if *level == "TRUST_PARENT" {
                    path::parent(&folder)
                } else {
                    &folder
                },
                &user_dirs.start,
            )
        })
    };
    let nearest = entries
        .iter()
        .filter(covers_start)
        .max_by_key(|(folder, _)| folder.len());
    settings.is_trust_stated = nearest.is_some();
    if nearest.is_some_and(|(_, level)| level == "DO_NOT_TRUST") {
        settings.trust = Trust::Untrusted(user_dirs.display_path(
            &user_dirs.resolve(Base::ToolFolder, FILE).unwrap_or_default(),
            Origin::User,
        ));
    }
}

fn open_if_present(user_dirs: &UserDirs, kind: Kind, file: &str) -> Option<Document> {
    let mut document = user_dirs
        .disk()
        .has(file)
        .then(|| SPEC.reader.open(user_dirs.disk(), kind, file))?;
    read(user_dirs.disk(), &mut document);
    Some(document)
}

/// Returns Gemini CLI's private memory file for the start folder.
fn notes(user_dirs: &UserDirs, _: &Settings) -> Vec<Document> {
    let find = || {
        let projects = user_dirs.json(Base::ToolFolder, "projects.json")?;
        let id = projects["projects"][Personal::absolute(&user_dirs.start)].as_str()?;
        let folder = user_dirs.resolve(Base::ToolFolder, &format!("tmp/{id}/memory"))?;
        ["MEMORY.md", NAME]
            .into_iter()
            .find_map(|name| open_if_present(user_dirs, Kind::Notes, &path::join(&folder, name)))
    };
    find().into_iter().collect()
}

/// Returns the document that each installed Gemini CLI extension adds.
fn extensions(user_dirs: &UserDirs, _: &Settings) -> Vec<Document> {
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
