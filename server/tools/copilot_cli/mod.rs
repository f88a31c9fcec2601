//! The tool spec for GitHub Copilot CLI, which reads the same files as VS Code but with different results.

mod rules;
mod skills;
#[cfg(test)]
mod tests;

use super::readers::files::{Reader, SizeRule, leave_out_if_blank};
use super::readers::imports::{self, ImportWalk, Repeats, unseen};
use super::readers::rule_folder::RuleFolder;
use super::spec::sync_target::{RuleForm, SyncTarget};
use super::spec::user_files::{Base, UserFiles, UserSource, Variable};
use super::spec::{Files, Imports, LetterCase, Level, Order, Position, Source, ToolSpec};
use crate::db::{ReadError, View};
use crate::model::{Code, Document, Evidence, Import, Kind, Severity, Tool};
use crate::syntax::markdown::imports::{Mention, outside_code};
use crate::syntax::{limits, path};

static TOOL: Tool = Tool {
    id: "copilot-cli",
    name: "Copilot CLI",
    modelled_version: "Copilot CLI 1.0.102",
    evidence: Evidence::Run,
    when_edits_apply: "An edit takes effect in the next session. Only reading a file is a touch.",
    reads_beyond_project: true,
    removes_comments: false,
};
const MAIN_INSTRUCTIONS: &str = ".github/copilot-instructions.md";
const INSTRUCTIONS: RuleFolder = RuleFolder {
    other_suffixes: &[".instructions.md"],
    ..RuleFolder::new(".github/instructions", ".instructions.md", &rules::INSTRUCTIONS)
};
const CLAUDE_RULES: RuleFolder = RuleFolder {
    other_suffixes: &[".md"],
    is_borrowed: true,
    ..RuleFolder::new(".claude/rules", ".md", &rules::CLAUDE_RULE)
};

const fn files(level: Level, names: &'static [&'static str], read: fn(&View, &mut Document)) -> Source {
    Source::Files(Files {
        level,
        letter_case: LetterCase::FirstOfAny,
        read: Some(read),
        ..Files::named(names)
    })
}

pub static SPEC: ToolSpec = ToolSpec {
    root_markers: &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
    implied_by: &[
        MAIN_INSTRUCTIONS,
        ".github/instructions/",
        ".github/skills/",
        ".github/agents/",
    ],
    sources: &[
        files(Level::Anywhere, &[MAIN_INSTRUCTIONS, "AGENTS.md", "CLAUDE.md"], read),
        files(Level::NotRootOrStart, &[".claude/CLAUDE.md"], read),
        files(Level::Anywhere, &["GEMINI.md"], leave_out_if_blank),
        Source::Rules(Level::NotBetween, &[INSTRUCTIONS, CLAUDE_RULES]),
    ],
    order: Order::By(order),
    repeats: Repeats::Inlined,
    drops_same_text_at_start: true,
    patterns_are_root_relative: true,
    imports: Some(Imports {
        walk: ImportWalk::hops(8),
        read: read_imported,
        needs_approval_outside_start: false,
    }),
    skill_config: Some(&skills::SKILLS),
    personal: Some(&UserFiles {
        moved_by: Some(Variable::NamesFolder("COPILOT_HOME")),
        first: &[
            UserSource::Files(
                Base::ToolFolder,
                Files {
                    read: Some(leave_out_if_blank),
                    ..Files::named(&["copilot-instructions.md"])
                },
            ),
            UserSource::Rules(
                Base::ToolFolder,
                RuleFolder {
                    path: "instructions",
                    ..INSTRUCTIONS
                },
            ),
        ],
        confines_imports: true,
        read_state: skills::read_disabled,
        ..UserFiles::in_folder(".copilot")
    }),
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleForm::new(&INSTRUCTIONS, rules::write_front_matter)),
        imports: None,
    }),
    ..ToolSpec::new(Reader {
        has_imports: true,
        ..Reader::new(&TOOL, SizeRule::Unlimited)
    })
};

/// Returns a document's sort key: its group, and then its folder's depth. Folders above the root count as the root.
fn order(at: &Position) -> (isize, isize, String) {
    let is_in_root_or_start_folder = at.depth <= 0 || at.is_in_start_folder;
    let (group, depth) = match at.document.kind {
        Kind::Rule if is_in_root_or_start_folder => (3, at.depth),
        // Documents that load on touch are ordered from the touched file upwards.
        _ if !at.is_at_start => (4, -at.depth),
        _ if !is_in_root_or_start_folder => (2, at.depth),
        _ => (
            isize::from(!path::ends_with_any_case(&at.document.path, "copilot-instructions.md")),
            at.depth,
        ),
    };
    (group, depth, String::new())
}

fn read_imported(view: &View, document: &mut Document) {
    if matches!(
        view.read(&document.path, limits::DOCUMENT_BYTES),
        Err(ReadError::NotUtf8 { .. })
    ) {
        document.diagnostics.clear();
        document
            .refuse(Code::Unreadable, 0..0, "it imports only UTF-8")
            .help("save it as UTF-8");
    } else {
        read(view, document);
    }
}

/// Records a document's imports, and reports an import of the `AGENTS.md` beside it, which Copilot CLI already loads.
fn read(view: &View, document: &mut Document) {
    leave_out_if_blank(view, document);
    let without_end_punctuation = |Mention { path, span }| {
        let bare = path.trim_end_matches(['.', ',', ')', '"']);
        (bare.contains(['.', '/']) && !path::is_absolute(bare)).then(|| Mention {
            span: span.start..span.start + 1 + bare.len(),
            path: bare.into(),
        })
    };
    let find_mentions = |text: &str| {
        let mentions = outside_code(text, &['(', '"', crate::syntax::lines::BOM], true);
        mentions.into_iter().filter_map(without_end_punctuation).collect()
    };
    let folder = path::parent(&document.path).to_owned();
    let mentions = unseen::find_and_report_missed(view, document, &folder, find_mentions);
    imports::record_all(view, document, &folder, mentions);
    let agents_md = path::join(&folder, "AGENTS.md");
    let imports_agents_md = |import: &&Import| import.target.as_ref().is_ok_and(|file| *file == agents_md);
    if let Some(import) = document
        .imports
        .iter()
        .find(imports_agents_md)
        .filter(|_| !document.is_at(&agents_md))
    {
        let message = "Copilot CLI gets `AGENTS.md` twice: it reads that file by itself too".to_owned();
        document
            .report(Severity::Hint, Code::LoadedTwice, import.span.clone(), message)
            .help("make this file a symbolic link to the other, so that it loads once");
    }
}
