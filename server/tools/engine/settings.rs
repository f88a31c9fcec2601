//! Reads and checks a tool's own settings files.

use std::rc::Rc;

use crate::db::ReadError;
use crate::db::View;
use crate::model::Code;
use crate::model::{Document, Kind, NamedPath, Private};
use crate::syntax::limits;
use crate::syntax::node::Node;
use crate::syntax::path;
use crate::tools::readers::imports::ImportWalk;
use crate::tools::readers::settings::Settings;
use crate::tools::readers::settings_file::{self, SettingsFiles, SettingsFolders};
use crate::tools::spec::ToolSpec;
use crate::tools::spec::user_files::UserDirs;

/// The settings of an agent that starts in `start_folder`.
pub fn for_start_folder(view: &View, spec: &'static ToolSpec, start_folder: &str) -> Rc<Settings> {
    let folder = match spec.settings.as_ref().map(|files| files.folders) {
        None => return Rc::default(),
        Some(SettingsFolders::Root) => "",
        Some(SettingsFolders::Start | SettingsFolders::DownToStart) => start_folder,
    };
    Rc::clone(&view.memo_from_parent_folder(spec, folder, settings_in))
}

/// The settings used to check a folder's documents. If the tool inherits settings from folder to folder, these are the
/// settings of an agent that starts in `folder`. Otherwise they are the root's settings.
pub fn for_survey(view: &View, spec: &'static ToolSpec, folder: &str) -> Rc<Settings> {
    let is_inherited = spec
        .settings
        .as_ref()
        .is_some_and(|files| files.folders == SettingsFolders::DownToStart);
    for_start_folder(view, spec, if is_inherited { folder } else { "" })
}

/// Computes the settings of an agent that starts in `folder`. `parent_settings` is `None` at the root.
fn settings_in(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    parent_settings: Option<&Rc<Settings>>,
) -> Rc<Settings> {
    let Some(files) = &spec.settings else {
        return Rc::default();
    };
    let mut settings = parent_settings
        .filter(|_| files.folders == SettingsFolders::DownToStart && view.kind_in(folder, ".git").is_none())
        .cloned()
        .unwrap_or_default();
    for parsed_file in parse_settings_files(view, files, files.extra_files_at_project_root, folder) {
        (files.read)(&parsed_file, Rc::make_mut(&mut settings));
    }
    settings
}

/// Parses the settings files in `folder`, after `root_files`, which apply everywhere. Invalid files are skipped.
fn parse_settings_files(view: &View, files: &SettingsFiles, root_files: &[&str], folder: &str) -> Vec<Node> {
    let from_root = root_files
        .iter()
        .filter(|_| !folder.is_empty())
        .map(|file| (*file).to_owned());
    let in_folder = files.paths.iter().map(|name| path::join(folder, name));
    let existing_files = from_root.chain(in_folder).filter(|file| view.has(file));
    existing_files
        .filter_map(|file| settings_file::parse(&view.text(&file)?.text, files).ok())
        .collect()
}

/// Applies the project's settings files to `settings`, which already holds the user's own settings.
///
/// In a worktree, the root's files that apply everywhere are those of the main checkout.
pub fn apply_project_settings(
    view: &View,
    spec: &ToolSpec,
    user_dirs: &UserDirs,
    start_folder: &str,
    settings: &mut Settings,
) {
    let Some(files) = &spec.settings else { return };
    let mut root_files = files.extra_files_at_project_root;
    if let Some(main_root) = user_dirs.root_in_main_checkout() {
        for file in std::mem::take(&mut root_files) {
            user_dirs.read_settings(&path::join(&main_root, file), files, settings);
        }
    }
    let is_searched = |folder: &&str| match files.folders {
        SettingsFolders::Root => folder.is_empty(),
        SettingsFolders::Start => *folder == start_folder,
        SettingsFolders::DownToStart => path::contains(
            view.nested_repository_containing(start_folder).unwrap_or_default(),
            folder,
        ),
    };
    for parsed_file in path::folders_from_root(start_folder)
        .filter(is_searched)
        .flat_map(|folder| parse_settings_files(view, files, root_files, folder))
    {
        (files.read)(&parsed_file, settings);
    }
}

/// Returns the settings files in a folder that have findings, or for which `SettingsFiles::check` returns true.
pub fn settings_files_to_report(view: &View, spec: &ToolSpec, folder: &str) -> Vec<Rc<Document>> {
    let files = spec.settings.as_ref();
    let Some(files) = files.filter(|files| folder.is_empty() || files.folders != SettingsFolders::Root) else {
        return Vec::new();
    };
    let mut documents = Vec::new();
    let paths = files.paths.iter().map(|name| path::join(folder, name));
    for file in paths {
        let wide_encoding = match view.read(&file, limits::DOCUMENT_BYTES) {
            Ok(_) => None,
            Err(ReadError::NotUtf8 {
                encoding: Some(encoding),
                ..
            }) if encoding.starts_with("UTF-") => Some(encoding),
            Err(_) => continue,
        };
        let mut document = spec.reader.open_unlimited(view, Kind::Settings, &file);
        if let Some(encoding) = wide_encoding {
            let message = format!(
                "{} {}: the file is saved as {encoding}",
                document.tool.name, files.parse_failure_outcome
            );
            document.diagnostics.clear();
            document
                .warn(Code::InvalidConfig, 0..0, message)
                .help("save it as UTF-8");
        }
        let root = settings_file::check(&mut document, files);
        let is_always_included = files
            .check
            .zip(root)
            .is_some_and(|(check, root)| check(&root, &mut document));
        if is_always_included || !document.diagnostics.is_empty() {
            documents.push(Rc::new(document));
        }
    }
    documents
}

/// Returns a placeholder without text if `file`, which a setting for `folder` names, is private because it is not in
/// git. Returns `None` if the file may be read.
///
/// A setting in a cloned repository can name any of the user's files, just as a symbolic link can point at any.
pub fn placeholder_if_private(view: &View, spec: &ToolSpec, folder: &str, kind: Kind, file: &str) -> Option<Document> {
    let named_path = NamedPath::new(file);
    let why_private = view.why_not_in_git(&view.real_path(&named_path))?;
    let paths = spec.settings.iter().flat_map(|settings| settings.paths);
    let settings_paths = paths
        .flat_map(|relative_path| path::folders_from_root(folder).map(|ancestor| path::join(ancestor, relative_path)));
    let mut existing_settings_files = settings_paths.filter(|file| view.has(file)).peekable();
    // The user wrote the setting if none of the settings files came with a clone. If no settings file is in `folder` or
    // above, the setting comes from a deeper start folder, and is not assumed to be the user's.
    let is_setting_users_own =
        existing_settings_files.peek().is_some() && existing_settings_files.all(|file| !view.may_be_cloned(&file));
    if is_setting_users_own && why_private == Private::Untracked {
        return None;
    }
    Some(Document::withheld(spec.reader.tool, kind, named_path, why_private))
}

impl ToolSpec {
    pub fn settings_at_root(&'static self, view: &View) -> Rc<Settings> {
        for_start_folder(view, self, "")
    }

    /// Returns how the tool follows imports under these settings, or `None` if it has no imports.
    pub(super) fn import_walk(&self, settings: &Settings) -> Option<ImportWalk> {
        self.imports
            .as_ref()
            .map(|imports| settings.import_walk.unwrap_or(imports.walk))
    }
}

impl Settings {
    /// Returns the key of the setting that keeps this document from loading, if any does.
    pub(super) fn setting_that_excludes(&self, view: &View, document: &Document) -> Option<&'static str> {
        if self.excludes.is_empty() {
            return None;
        }
        let absolute_root = view.absolute_root();
        // A rule that is a link is also excluded if its target's path matches. Other documents match only by their own
        // path.
        let second_path = if document.kind == Kind::Rule {
            document.real.as_str()
        } else {
            document.path.as_str()
        };
        self.setting_that_excludes_any(
            &[document.path.as_str(), second_path].map(|file| path::join(&absolute_root, file)),
        )
    }

    /// Returns the key of the setting that excludes any of these paths, if any does.
    pub(super) fn setting_that_excludes_any(&self, absolute_paths: &[String]) -> Option<&'static str> {
        self.excludes
            .iter()
            .find(|(_, glob)| absolute_paths.iter().any(|file| glob.matches(file)))
            .map(|(setting, _)| *setting)
    }
}
