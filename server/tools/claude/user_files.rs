//! The files that Claude Code reads outside the project, including the notes that it writes for itself, which it calls
//! auto memory.

use super::settings::{ClaudeSettings, NOTES_ENABLED_KEY, NOTES_FOLDER_KEY};
use super::{RULES, memory_files, text};
use crate::db::Personal;
use crate::model::{Document, Kind, LeftOut, NamedPath, Outside, Unread};
use crate::syntax::node::Node;
use crate::syntax::{front_matter, markdown, path};
use crate::tools::readers::rule_folder::RuleFolder;
use crate::tools::readers::settings::{Fallbacks, Settings};
use crate::tools::spec::user_files::{Base, FoldersAboveRoot, ToolFolderEnvVar, UserDirs, UserFiles, UserSource};

/// The environment variable that names a folder to use in place of `~/.claude`.
const CONFIG_FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// The option that chooses which of `CLAUDE.md`, `AGENTS.md` and the administrator's files Claude Code reads.
const INSTRUCTION_FILES_KEY: &str = "instructionFiles";

/// Where Claude Code finds documents and settings outside the project. `memory_files` describes folder files by name.
pub static FILES: UserFiles = UserFiles {
    folder_variable: Some(ToolFolderEnvVar::NamesFolder(CONFIG_FOLDER_VARIABLE)),
    // The folder of files that an administrator installs, on Linux, macOS and Windows.
    administrator_folder_by_os: Some([
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        "C:/Program Files/ClaudeCode",
    ]),
    // `sources_before_project` loads before the project's documents, and `sources_after_project` after those that load at the start.
    sources_before_project: &[
        UserSource::Files(Base::Managed, memory_files(&["CLAUDE.md"])),
        UserSource::Files(Base::ToolFolder, memory_files(&["CLAUDE.md"])),
        UserSource::Rules(Base::ToolFolder, RuleFolder { path: "rules", ..RULES }),
    ],
    sources_after_project: &[UserSource::CustomSource(find_notes)],
    // Claude Code also reads every folder above the project's root.
    folders_read_above_root: FoldersAboveRoot::All,
    // A git worktree inside its main checkout loads only this file from that checkout.
    names_loaded_from_main_checkout: Some(&["CLAUDE.local.md"]),
    shares_skills_with_worktrees: true,
    settings: &[(Base::ToolFolder, "settings.json")],
    overriding_settings: &[(Base::Managed, "managed-settings.json")],
    read_settings: read_user_only_settings,
    read_state_outside_settings_files: read_state,
    transcripts: Some(super::transcripts::FORMAT),
    ..UserFiles::in_folder(".claude")
};

/// Reads the values that a project cannot set from one of the user's or the administrator's settings files.
fn read_user_only_settings(root: &Node, _: &UserDirs, settings: &mut Settings) {
    // The reader that all settings files share has recorded this folder as set by the project, so correct that.
    if root.get(NOTES_FOLDER_KEY).and_then(Node::as_text).is_some() {
        settings.update(|claude: &mut ClaudeSettings| {
            claude
                .notes_folder
                .iter_mut()
                .for_each(|folder| folder.is_set_by_project = false);
        });
    }
    let instruction_files_option = |plugin_id| {
        root.get("pluginConfigs")?
            .get(plugin_id)?
            .get("options")?
            .get(INSTRUCTION_FILES_KEY)?
            .as_text()
    };
    // The fallbacks are the `AGENTS.md` files, which by default load only where there is no `CLAUDE.md`.
    match instruction_files_option("cc-plugin-agents-md@builtin")
        .or_else(|| instruction_files_option("agents-md@builtin"))
    {
        Some("claude-md-and-agents-md") => settings.fallbacks = Fallbacks::Always,
        Some("claude-md") => settings.fallbacks = Fallbacks::Never(INSTRUCTION_FILES_KEY),
        Some("managed-only") => {
            let only_at_start = true;
            settings.fallbacks = Fallbacks::Never(INSTRUCTION_FILES_KEY);
            settings.setting_that_disables_documents = Some((INSTRUCTION_FILES_KEY, only_at_start));
        }
        _ => {}
    }
}

/// Reads the settings that come from `.claude.json`, from environment variables, and from a worktree's main checkout.
fn read_state(user_dirs: &UserDirs, settings: &mut Settings) {
    const DISABLE_DOCUMENTS_VARIABLE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
    let state_file_base = if user_dirs
        .disk_and_environment
        .variable(CONFIG_FOLDER_VARIABLE)
        .is_some()
    {
        Base::ToolFolder
    } else {
        Base::Home
    };
    // Whether the user has allowed this project to import files from outside the start folder.
    let has_approved_imports = |state: serde_json::Value| {
        let checkout = Personal::absolute(user_dirs.project_key());
        // On Windows, the project's key may be written with either path separator.
        let project_keys = [checkout.replace('/', std::path::MAIN_SEPARATOR_STR), checkout];
        let is_approved = |key: &String| state["projects"][key]["hasClaudeMdExternalIncludesApproved"] == true;
        project_keys.iter().any(is_approved)
    };
    settings.allows_imports_outside_start_folder = user_dirs
        .json(state_file_base, ".claude.json")
        .is_some_and(has_approved_imports);
    if is_variable_true(user_dirs, DISABLE_DOCUMENTS_VARIABLE) {
        let only_at_start = false;
        settings.setting_that_disables_documents = Some((DISABLE_DOCUMENTS_VARIABLE, only_at_start));
    }
    let listing_characters = user_dirs
        .disk_and_environment
        .variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")
        .and_then(|value| value.parse().ok());
    settings.update(|claude: &mut ClaudeSettings| claude.listing_characters = listing_characters);
    // A worktree shares the local settings of its main checkout.
    if let Some(settings_files) = crate::tools::claude::SPEC.settings.as_ref().filter(|_| {
        user_dirs
            .git_root
            .as_ref()
            .is_some_and(|git_root| *git_root != user_dirs.main_checkout)
    }) {
        let file = user_dirs
            .disk()
            .text(&path::join(&user_dirs.main_checkout, ".claude/settings.local.json"));
        if let Some(Ok(root)) = file.map(|file| crate::tools::readers::settings_file::parse(&file.text, settings_files))
        {
            (settings_files.read)(&root, settings);
        }
    }
}

fn is_variable_true(user_dirs: &UserDirs, variable: &str) -> bool {
    user_dirs
        .disk_and_environment
        .variable(variable)
        .is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
}

/// Returns Claude Code's auto memory file, `MEMORY.md`, or nothing if there is none.
fn find_notes(user_dirs: &UserDirs, settings: &Settings) -> Vec<Document> {
    const DISABLE_NOTES_VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
    const MAX_LINES: usize = 200;
    const MAX_CHARACTERS: usize = 25_000;
    let claude_settings: ClaudeSettings = settings.tool_specific_values();
    let configured_folder = claude_settings.notes_folder.and_then(|folder| {
        Some((
            user_dirs.disk_and_environment.disk_path_from_setting(&folder.path)?,
            folder.is_set_by_project,
        ))
    });
    let notes_file_in = |folder: &str| path::join(folder, "MEMORY.md");
    // A folder that the project's settings name is not read until the user approves files outside the project.
    if let Some((folder, _)) = configured_folder
        .as_ref()
        .filter(|(_, is_set_by_project)| *is_set_by_project && !settings.allows_imports_outside_start_folder)
    {
        let mut unread_notes = Document::new(
            &crate::tools::claude::TOOL,
            Kind::Notes,
            NamedPath::new(&notes_file_in(folder)),
        );
        unread_notes.leave_out(LeftOut::OutsideRoot(Outside::NamedBySetting(NOTES_FOLDER_KEY)));
        return vec![unread_notes];
    }
    let notes_path = configured_folder
        .map(|(folder, _)| folder)
        .or_else(|| default_notes_folder(user_dirs))
        .map(|folder| notes_file_in(&folder));
    let Some(file) = notes_path.filter(|file| user_dirs.disk().has(file)) else {
        return Vec::new();
    };
    let mut notes = crate::tools::claude::READER.open(user_dirs.disk(), Kind::Notes, &file);
    notes.body_start = front_matter::body_start(notes.text());
    notes.cut_at = text::cut_offset(notes.text(), notes.body_start, MAX_LINES, MAX_CHARACTERS).map(|end| end as u64);
    if is_variable_true(user_dirs, DISABLE_NOTES_VARIABLE) {
        notes.leave_out(LeftOut::ExcludedBy(DISABLE_NOTES_VARIABLE));
    } else if claude_settings.are_notes_enabled == Some(false) {
        notes.leave_out(LeftOut::SwitchedOff(NOTES_ENABLED_KEY));
    } else if notes.contents.is_some() && markdown::is_blank_but_for_comments(notes.body_text()) {
        notes.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    vec![notes]
}

/// Returns `~/.claude/projects/NAME/memory`. `NAME` is the absolute path of the checkout, with a `-` in place of each
/// UTF-16 unit that is not an ASCII letter or digit.
fn default_notes_folder(user_dirs: &UserDirs) -> Option<String> {
    const MAX_NAME_LENGTH: usize = 200;
    let utf16_units = Personal::absolute(user_dirs.project_key())
        .encode_utf16()
        .collect::<Vec<_>>();
    let alphanumeric_or_dash = |unit: &u16| {
        char::from_u32(u32::from(*unit))
            .filter(char::is_ascii_alphanumeric)
            .unwrap_or('-')
    };
    let (name, projects_folder): (String, _) = (
        utf16_units.iter().map(alphanumeric_or_dash).collect(),
        user_dirs.resolve(Base::ToolFolder, "projects")?,
    );
    let name = match name.get(..MAX_NAME_LENGTH).filter(|_| name.len() > MAX_NAME_LENGTH) {
        // Claude Code truncates a long name and appends a hash, so find the folder by its prefix.
        Some(name_prefix) => user_dirs
            .disk()
            .list(&projects_folder)
            .folders()
            .find(|folder_name| folder_name.starts_with(name_prefix))?
            .to_owned(),
        None => name,
    };
    Some(format!("{projects_folder}/{name}/memory"))
}
