//! The files that Claude Code reads outside the project, including the notes that it writes for itself, which it calls
//! auto memory.

use super::settings::{ClaudeSettings, NOTES_ENABLED_KEY, NOTES_FOLDER_KEY};
use super::{RULES, memory};
use crate::db::Personal;
use crate::model::{Document, Kind, LeftOut, NamedPath, Outside, Unread};
use crate::syntax::node::Node;
use crate::syntax::{front_matter, markdown, path};
use crate::tools::readers::rule_folder::RuleFolder;
use crate::tools::readers::settings::{Fallbacks, Settings};
use crate::tools::spec::user_files::{Above, Base, UserDirs, UserFiles, UserSource, Variable};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// The option that chooses which of `CLAUDE.md`, `AGENTS.md` and the administrator's files Claude Code reads.
const MODE_KEY: &str = "instructionFiles";

pub static FILES: UserFiles = UserFiles {
    moved_by: Some(Variable::NamesFolder(FOLDER_VARIABLE)),
    managed: Some([
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        "C:/Program Files/ClaudeCode",
    ]),
    first: &[
        UserSource::Files(Base::Managed, memory(&["CLAUDE.md"])),
        UserSource::Files(Base::ToolFolder, memory(&["CLAUDE.md"])),
        UserSource::Rules(Base::ToolFolder, RuleFolder { path: "rules", ..RULES }),
    ],
    last: &[UserSource::CustomSource(notes)],
    above: Above::All,
    shared_with_worktrees: Some(&["CLAUDE.local.md"]),
    settings: &[(Base::ToolFolder, "settings.json")],
    overriding_settings: &[(Base::Managed, "managed-settings.json")],
    read_settings: read_users_settings,
    read_state,
    ..UserFiles::in_folder(".claude")
};

fn read_users_settings(root: &Node, _: &UserDirs, settings: &mut Settings) {
    if root.get(NOTES_FOLDER_KEY).and_then(Node::as_text).is_some() {
        settings.update(|claude: &mut ClaudeSettings| {
            claude
                .notes_folder
                .iter_mut()
                .for_each(|folder| folder.is_set_by_project = false);
        });
    }
    let mode = |id| {
        root.get("pluginConfigs")?
            .get(id)?
            .get("options")?
            .get(MODE_KEY)?
            .as_text()
    };
    match mode("cc-plugin-agents-md@builtin").or_else(|| mode("agents-md@builtin")) {
        Some("claude-md-and-agents-md") => settings.fallbacks = Fallbacks::Always,
        Some("claude-md") => settings.fallbacks = Fallbacks::Never(MODE_KEY),
        Some("managed-only") => {
            (settings.fallbacks, settings.documents_off) = (Fallbacks::Never(MODE_KEY), Some((MODE_KEY, true)))
        }
        _ => {}
    }
}

/// Reads the settings that come from `.claude.json`, from environment variables, and from a worktree's main checkout.
fn read_state(user_dirs: &UserDirs, settings: &mut Settings) {
    const DISABLE_DOCUMENTS_VARIABLE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
    let base = if user_dirs.personal.variable(FOLDER_VARIABLE).is_some() {
        Base::ToolFolder
    } else {
        Base::Home
    };
    let has_approved_imports = |state: serde_json::Value| {
        let checkout = Personal::absolute(&user_dirs.checkout);
        // On Windows, the project's key may be written with either path separator.
        let spellings = [checkout.replace('/', std::path::MAIN_SEPARATOR_STR), checkout];
        let is_approved = |key: &String| state["projects"][key]["hasClaudeMdExternalIncludesApproved"] == true;
        spellings.iter().any(is_approved)
    };
    settings.approves_imports = user_dirs.json(base, ".claude.json").is_some_and(has_approved_imports);
    if is_set(user_dirs, DISABLE_DOCUMENTS_VARIABLE) {
        settings.documents_off = Some((DISABLE_DOCUMENTS_VARIABLE, false));
    }
    let budget = user_dirs
        .personal
        .variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")
        .and_then(|budget| budget.parse().ok());
    settings.update(|claude: &mut ClaudeSettings| claude.listing_characters = budget);
    // A worktree shares the local settings of its main checkout.
    if let Some(settings_files) = crate::tools::claude::SPEC.settings.as_ref().filter(|_| {
        user_dirs
            .git_root
            .as_ref()
            .is_some_and(|git_root| *git_root != user_dirs.checkout)
    }) {
        let file = user_dirs
            .disk()
            .text(&path::join(&user_dirs.checkout, ".claude/settings.local.json"));
        if let Some(Ok(root)) = file.map(|file| crate::tools::readers::settings_file::parse(&file.text, settings_files))
        {
            (settings_files.read)(&root, settings);
        }
    }
}

fn is_set(user_dirs: &UserDirs, variable: &str) -> bool {
    user_dirs
        .personal
        .variable(variable)
        .is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
}

/// Returns Claude Code's auto memory file, `MEMORY.md`.
fn notes(user_dirs: &UserDirs, settings: &Settings) -> Vec<Document> {
    const DISABLE_NOTES_VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
    let claude: ClaudeSettings = settings.of_tool();
    let configured_folder = claude.notes_folder.and_then(|folder| {
        Some((
            user_dirs.personal.disk_path_from_setting(&folder.path)?,
            folder.is_set_by_project,
        ))
    });
    let file = |folder: &str| path::join(folder, "MEMORY.md");
    if let Some((folder, _)) = configured_folder
        .as_ref()
        .filter(|(_, is_set_by_project)| *is_set_by_project && !settings.approves_imports)
    {
        let mut unread = Document::new(&crate::tools::claude::TOOL, Kind::Notes, NamedPath::new(&file(folder)));
        unread.leave_out(LeftOut::OutsideRoot(Outside::NamedBySetting(NOTES_FOLDER_KEY)));
        return vec![unread];
    }
    let found = configured_folder
        .map(|(folder, _)| folder)
        .or_else(|| default_notes_folder(user_dirs))
        .map(|folder| file(&folder));
    let Some(file) = found.filter(|file| user_dirs.disk().has(file)) else {
        return Vec::new();
    };
    let mut notes = crate::tools::claude::READER.open(user_dirs.disk(), Kind::Notes, &file);
    notes.body_start = front_matter::body_start(notes.text());
    notes.cut_at = end_of_what_is_read(notes.text(), notes.body_start).map(|end| end as u64);
    if is_set(user_dirs, DISABLE_NOTES_VARIABLE) {
        notes.leave_out(LeftOut::Listed(DISABLE_NOTES_VARIABLE));
    } else if claude.are_notes_enabled == Some(false) {
        notes.leave_out(LeftOut::SwitchedOff(NOTES_ENABLED_KEY));
    } else if notes.source.is_some() && markdown::is_blank_but_for_comments(notes.body_text()) {
        notes.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    vec![notes]
}

fn default_notes_folder(user_dirs: &UserDirs) -> Option<String> {
    const LONGEST_NAME: usize = 200;
    let units = Personal::absolute(&user_dirs.checkout)
        .encode_utf16()
        .collect::<Vec<_>>();
    let alphanumeric_or_dash = |unit: &u16| {
        char::from_u32(u32::from(*unit))
            .filter(char::is_ascii_alphanumeric)
            .unwrap_or('-')
    };
    let (name, projects): (String, _) = (
        units.iter().map(alphanumeric_or_dash).collect(),
        user_dirs.resolve(Base::ToolFolder, "projects")?,
    );
    let name = match name.get(..LONGEST_NAME).filter(|_| name.len() > LONGEST_NAME) {
        // Claude Code truncates a long name and appends a hash, so find the folder by its prefix.
        Some(start) => user_dirs
            .disk()
            .list(&projects)
            .folders()
            .find(|known| known.starts_with(start))?
            .to_owned(),
        None => name,
    };
    Some(format!("{projects}/{name}/memory"))
}

/// Returns the offset at which Claude Code stops reading its notes, or `None` if it reads them in full. Comments do not
/// count towards the limits.
fn end_of_what_is_read(text: &str, body: usize) -> Option<usize> {
    const LINES: usize = 200;
    const CHARACTERS: usize = 25_000;
    let comments = markdown::block_comments(text, body..text.len());
    let start = text.len() - text[body..].trim_start().len();
    let (mut at, mut lines, mut characters) = (start, 0, 0);
    for line in text[start..].trim_end().split_inclusive('\n') {
        if !comments.iter().any(|comment| comment.contains(&at)) {
            (lines, characters) = (lines + 1, characters + line.encode_utf16().count());
            if lines > LINES || characters > CHARACTERS {
                return Some(if at == start {
                    text.floor_char_boundary(start + CHARACTERS)
                } else {
                    at
                });
            }
        }
        at += line.len();
    }
    None
}
