//! What Claude Code reads outside the project, its own notes included.

use super::{RULES, memory, skills};
use crate::db::Personal;
use crate::model::{Document, Kind, LeftOut, NamedPath, Outside, Unread};
use crate::syntax::node::Node;
use crate::syntax::{front_matter, markdown, path};
use crate::tools::spec::user_files::{Above, Base, PersonalFiles, PersonalSource, Site, Variable};
use crate::tools::spec::{Fallbacks, RuleFolder, Settings};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const NOTES_SWITCH: &str = "autoMemoryEnabled";
const NOTES_FOLDER_KEY: &str = "autoMemoryDirectory";
const MODE_KEY: &str = "instructionFiles";

pub static FILES: PersonalFiles = PersonalFiles {
    moved_by: Some(Variable::NamesFolder(FOLDER_VARIABLE)),
    managed: Some([
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        "C:/Program Files/ClaudeCode",
    ]),
    first: &[
        PersonalSource::Files(Base::Managed, memory(&["CLAUDE.md"])),
        PersonalSource::Files(Base::Own, memory(&["CLAUDE.md"])),
        PersonalSource::Rules(Base::Own, RuleFolder { path: "rules", ..RULES }),
    ],
    last: &[PersonalSource::Own(notes)],
    above: Above::All,
    shared_with_worktrees: Some(&["CLAUDE.local.md"]),
    settings: &[(Base::Own, "settings.json")],
    overriding_settings: &[(Base::Managed, "managed-settings.json")],
    read_settings: read_users_settings,
    read_state,
    ..PersonalFiles::in_folder(".claude")
};

/// What any of its settings files may say of its notes.
pub fn read_settings(root: &Node, settings: &mut Settings) {
    settings.take(root, NOTES_SWITCH);
    if let Some(folder) = root.get(NOTES_FOLDER_KEY).and_then(Node::as_text) {
        settings.notes_folder = Some((folder.into(), true));
    }
}

fn read_users_settings(root: &Node, _: &Site, settings: &mut Settings) {
    if let Some((_, is_projects)) = settings
        .notes_folder
        .as_mut()
        .filter(|_| root.get(NOTES_FOLDER_KEY).is_some_and(|node| node.as_text().is_some()))
    {
        *is_projects = false;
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

fn read_state(site: &Site, settings: &mut Settings) {
    const ALL_OFF: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
    let base = if site.personal.variable(FOLDER_VARIABLE).is_some() {
        Base::Own
    } else {
        Base::Home
    };
    let project = |state: serde_json::Value| {
        let checkout = Personal::absolute(&site.checkout);
        // On Windows it has been written with either separator.
        let spellings = [checkout.replace('/', std::path::MAIN_SEPARATOR_STR), checkout];
        let is_approved = |key: &String| state["projects"][key]["hasClaudeMdExternalIncludesApproved"] == true;
        spellings.iter().any(is_approved)
    };
    settings.approves_imports = site.json(base, ".claude.json").is_some_and(project);
    if is_set(site, ALL_OFF) {
        settings.documents_off = Some((ALL_OFF, false));
    }
    let budget = site
        .personal
        .variable(skills::BUDGET_VARIABLE)
        .and_then(|budget| budget.parse().ok());
    settings
        .numbers
        .extend(budget.map(|budget| (skills::BUDGET_VARIABLE, budget)));
    // A worktree shares the local settings of its main checkout.
    if let Some(form) = crate::tools::claude::DESCRIPTION
        .settings
        .as_ref()
        .filter(|_| site.git_root.as_ref().is_some_and(|own| *own != site.checkout))
    {
        let file = site
            .disk()
            .text(&path::join(&site.checkout, ".claude/settings.local.json"));
        if let Some(Ok(root)) = file.map(|file| crate::tools::readers::settings_file::parse(&file.text, form)) {
            (form.read)(&root, settings);
        }
    }
}

fn is_set(site: &Site, variable: &str) -> bool {
    site.personal
        .variable(variable)
        .is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
}

/// Auto memory.
fn notes(site: &Site, settings: &Settings) -> Vec<Document> {
    const OFF: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
    let moved = settings
        .notes_folder
        .as_ref()
        .and_then(|(folder, is_projects)| Some((site.personal.written(folder)?, *is_projects)));
    let file = |folder: &str| path::join(folder, "MEMORY.md");
    if let Some((folder, _)) = moved
        .as_ref()
        .filter(|(_, is_projects)| *is_projects && !settings.approves_imports)
    {
        let mut unread = Document::new(&crate::tools::claude::TOOL, Kind::Notes, NamedPath::new(&file(folder)));
        unread.leave_out(LeftOut::OutsideRoot(Outside::NamedBySetting(NOTES_FOLDER_KEY)));
        return vec![unread];
    }
    let found = moved
        .map(|(folder, _)| folder)
        .or_else(|| usual_folder(site))
        .map(|folder| file(&folder));
    let Some(file) = found.filter(|file| site.disk().has(file)) else {
        return Vec::new();
    };
    let mut notes = crate::tools::claude::READER.open(site.disk(), Kind::Notes, &file);
    notes.body = front_matter::body_start(notes.text());
    notes.cut_at = end_of_what_is_read(notes.text(), notes.body).map(|end| end as u64);
    if is_set(site, OFF) {
        notes.leave_out(LeftOut::Listed(OFF));
    } else if settings.switch(NOTES_SWITCH) == Some(false) {
        notes.leave_out(LeftOut::SwitchedOff(NOTES_SWITCH));
    } else if notes.source.is_some() && markdown::is_blank_but_for_comments(notes.body_text()) {
        notes.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    vec![notes]
}

fn usual_folder(site: &Site) -> Option<String> {
    const LONGEST_NAME: usize = 200;
    let units = Personal::absolute(&site.checkout).encode_utf16().collect::<Vec<_>>();
    let plain = |unit: &u16| {
        char::from_u32(u32::from(*unit))
            .filter(char::is_ascii_alphanumeric)
            .unwrap_or('-')
    };
    let (name, projects): (String, _) = (units.iter().map(plain).collect(), site.place(Base::Own, "projects")?);
    let name = match name.get(..LONGEST_NAME).filter(|_| name.len() > LONGEST_NAME) {
        // A hash follows.
        Some(start) => site
            .disk()
            .list(&projects)
            .folders()
            .find(|known| known.starts_with(start))?
            .to_owned(),
        None => name,
    };
    Some(format!("{projects}/{name}/memory"))
}

/// `None` where all of it is read. Comments do not count.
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
