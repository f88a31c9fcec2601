//! Reads and checks a tool's own settings files.

use std::rc::Rc;

use crate::db::View;
use crate::model::{Document, Kind, NamedPath, Private};
use crate::syntax::node::Node;
use crate::syntax::path;
use crate::tools::readers::imports::ImportWalk;
use crate::tools::readers::settings::Settings;
use crate::tools::readers::settings_file::{self, SettingsFiles, SettingsFolders};
use crate::tools::spec::ToolSpec;

/// The settings of an agent that starts in `from`.
pub fn for_start(view: &View, spec: &'static ToolSpec, from: &str) -> Rc<Settings> {
    let folder = match spec.settings.as_ref().map(|files| files.folders) {
        None => return Rc::default(),
        Some(SettingsFolders::Root) => "",
        Some(SettingsFolders::Start | SettingsFolders::DownToStart) => from,
    };
    Rc::clone(&view.memo_inherited(spec, folder, settings_in))
}

/// The settings used to check a folder's documents: those that it inherits, or else the root's.
pub fn for_survey(view: &View, spec: &'static ToolSpec, folder: &str) -> Rc<Settings> {
    let is_inherited = spec
        .settings
        .as_ref()
        .is_some_and(|files| files.folders == SettingsFolders::DownToStart);
    for_start(view, spec, if is_inherited { folder } else { "" })
}

fn settings_in(view: &View, spec: &'static ToolSpec, folder: &str, above: Option<&Rc<Settings>>) -> Rc<Settings> {
    let Some(files) = &spec.settings else {
        return Rc::default();
    };
    let mut settings = above
        .filter(|_| files.folders == SettingsFolders::DownToStart)
        .cloned()
        .unwrap_or_default();
    for root in parsed_in(view, files, folder) {
        (files.read)(&root, Rc::make_mut(&mut settings));
    }
    settings
}

fn parsed_in(view: &View, files: &SettingsFiles, folder: &str) -> Vec<Node> {
    let from_root = files
        .root_paths
        .iter()
        .filter(|_| !folder.is_empty())
        .map(|file| (*file).to_owned());
    let in_folder = files.paths.iter().map(|name| path::join(folder, name));
    let present = from_root.chain(in_folder).filter(|file| view.has(file));
    present
        .filter_map(|file| settings_file::parse(&view.text(&file)?.text, files).ok())
        .collect()
}

/// Applies the project's settings on top of the user's.
pub fn add_projects(view: &View, spec: &ToolSpec, from: &str, settings: &mut Settings) {
    let Some(files) = &spec.settings else { return };
    let is_searched = |folder: &&str| match files.folders {
        SettingsFolders::Root => folder.is_empty(),
        SettingsFolders::Start => *folder == from,
        SettingsFolders::DownToStart => true,
    };
    for root in path::folders_from_root(from)
        .filter(is_searched)
        .flat_map(|folder| parsed_in(view, files, folder))
    {
        (files.read)(&root, settings);
    }
}

/// Returns the settings files in a folder that have findings, or that the tool's check asks to list.
pub fn documents(view: &View, spec: &ToolSpec, folder: &str) -> Vec<Rc<Document>> {
    let files = spec.settings.as_ref();
    let Some(files) = files.filter(|files| folder.is_empty() || files.folders != SettingsFolders::Root) else {
        return Vec::new();
    };
    let mut documents = Vec::new();
    let paths = files.paths.iter().map(|name| path::join(folder, name));
    for file in paths.filter(|file| view.text(file).is_some()) {
        let mut document = spec.reader.open_unlimited(view, Kind::Settings, &file);
        let root = settings_file::check(&mut document, files);
        let is_listed = files
            .check
            .zip(root)
            .is_some_and(|(check, root)| check(&root, &mut document));
        if is_listed || !document.diagnostics.is_empty() {
            documents.push(Rc::new(document));
        }
    }
    documents
}

/// Returns a placeholder for a private file that a setting for `folder` names, or `None` if the file may be read.
/// A setting in a cloned repository can name any file, so it needs the same check as a link.
pub fn withheld(view: &View, spec: &ToolSpec, folder: &str, kind: Kind, file: &str) -> Option<Document> {
    let named = NamedPath::new(file);
    let why = view.why_not_in_git(&view.real_path(&named))?;
    let paths = spec.settings.iter().flat_map(|settings| settings.paths);
    let settings = paths
        .flat_map(|relative_path| path::folders_from_root(folder).map(|ancestor| path::join(ancestor, relative_path)));
    let mut present = settings.filter(|file| view.has(file)).peekable();
    // If there is no settings file here or above, the setting comes from a deeper start folder.
    let is_users_own = present.peek().is_some() && present.all(|file| !view.may_be_cloned(&file));
    if is_users_own && why == Private::Untracked {
        return None;
    }
    Some(Document::withheld(spec.reader.tool, kind, named, why))
}

impl ToolSpec {
    pub fn settings_at_root(&'static self, view: &View) -> Rc<Settings> {
        for_start(view, self, "")
    }

    pub(super) fn import_walk(&self, settings: &Settings) -> Option<ImportWalk> {
        self.imports
            .as_ref()
            .map(|imports| settings.import_walk.unwrap_or(imports.walk))
    }
}

impl Settings {
    /// The setting that keeps this document from loading, if one does.
    pub(super) fn excluding(&self, view: &View, document: &Document) -> Option<&'static str> {
        if self.excludes.is_empty() {
            return None;
        }
        let location = view.location();
        // Only a linked rule is excluded by its target's path too.
        let second_path = if document.kind == Kind::Rule {
            document.real.as_str()
        } else {
            document.path.as_str()
        };
        self.excluding_any(&[document.path.as_str(), second_path].map(|file| path::join(&location, file)))
    }

    /// The setting that excludes any of these absolute paths, if one does.
    pub(super) fn excluding_any(&self, absolute: &[String]) -> Option<&'static str> {
        self.excludes
            .iter()
            .find(|(_, glob)| absolute.iter().any(|file| glob.matches(file)))
            .map(|(setting, _)| *setting)
    }
}
