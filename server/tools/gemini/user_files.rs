//! What Gemini CLI reads outside the project.

use super::{DESCRIPTION, NAME, read};
use crate::db::Personal;
use crate::model::{Document, Kind, Origin};
use crate::syntax::node::Node;
use crate::syntax::{limits, path};
use crate::tools::spec::user_files::{Above, Base, PersonalFiles, PersonalSource, Site, Variable};
use crate::tools::spec::{Files, Settings, Trust};

const TRUST_SWITCH: &str = "security.folderTrust.enabled";

pub static FILES: PersonalFiles = PersonalFiles {
    moved_by: Some(Variable::NamesParent("GEMINI_CLI_HOME")),
    managed: Some([
        "/etc/gemini-cli",
        "/Library/Application Support/GeminiCli",
        "C:/ProgramData/gemini-cli",
    ]),
    first: &[
        PersonalSource::Files(
            Base::Own,
            Files {
                is_configurable: true,
                read: Some(read),
                ..Files::named(&[NAME])
            },
        ),
        PersonalSource::Own(notes),
        PersonalSource::Own(extensions),
    ],
    above: Above::ToMarker,
    confines_imports: true,
    settings: &[(Base::Managed, "system-defaults.json"), (Base::Own, "settings.json")],
    overriding_settings: &[(Base::Managed, "settings.json")],
    read_settings,
    read_state: read_trust,
    ..PersonalFiles::in_folder(".gemini")
};

fn read_settings(root: &Node, _: &Site, settings: &mut Settings) {
    settings.take(root, TRUST_SWITCH);
    if let Some(markers) = root.at("context.memoryBoundaryMarkers") {
        let names = markers
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .filter_map(|(name, _)| path::follow("", name));
        settings.root_markers = Some(names.collect());
    }
}

/// The longest entry wins. With none, the tool asks, and the answer is taken to be yes.
fn read_trust(site: &Site, settings: &mut Settings) {
    const FILE: &str = "trustedFolders.json";
    let is_forced = site.personal.variable("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
        || settings.switch(TRUST_SWITCH) == Some(false);
    settings.is_trust_stated = is_forced;
    let Some(serde_json::Value::Object(entries)) = site.json(Base::Own, FILE).filter(|_| !is_forced) else {
        return;
    };
    let covers_start = |(folder, level): &(&String, &serde_json::Value)| {
        let folder = site.personal.written(folder);
        folder.is_some_and(|folder| {
            path::contains(
                if *level == "TRUST_PARENT" {
                    path::parent(&folder)
                } else {
                    &folder
                },
                &site.start,
            )
        })
    };
    let nearest = entries
        .iter()
        .filter(covers_start)
        .max_by_key(|(folder, _)| folder.len());
    settings.is_trust_stated = nearest.is_some();
    if nearest.is_some_and(|(_, level)| level == "DO_NOT_TRUST") {
        settings.trust = Trust::Untrusted(site.shown(&site.place(Base::Own, FILE).unwrap_or_default(), Origin::User));
    }
}

fn opened(site: &Site, kind: Kind, file: &str) -> Option<Document> {
    let mut document = site
        .disk()
        .has(file)
        .then(|| DESCRIPTION.reader.open(site.disk(), kind, file))?;
    read(site.disk(), &mut document);
    Some(document)
}

/// Its private memory for the start folder.
fn notes(site: &Site, _: &Settings) -> Vec<Document> {
    let find = || {
        let projects = site.json(Base::Own, "projects.json")?;
        let id = projects["projects"][Personal::absolute(&site.start)].as_str()?;
        let folder = site.place(Base::Own, &format!("tmp/{id}/memory"))?;
        ["MEMORY.md", NAME]
            .into_iter()
            .find_map(|name| opened(site, Kind::Notes, &path::join(&folder, name)))
    };
    find().into_iter().collect()
}

fn extensions(site: &Site, _: &Settings) -> Vec<Document> {
    let top = site.place(Base::Own, "extensions").unwrap_or_default();
    let context = |name: &str| {
        let manifest = site.json(Base::Own, &format!("extensions/{name}/gemini-extension.json"))?;
        let file = path::follow("", manifest["contextFileName"].as_str().unwrap_or(NAME))?;
        opened(site, Kind::FolderFile, &format!("{top}/{name}/{file}"))
    };
    site.disk()
        .list(&top)
        .iter()
        .filter_map(|(name, _)| context(name))
        .collect()
}
