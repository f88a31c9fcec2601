//! Fuzz targets for each tool's readers, exercised as users exercise them: through a file in a project.

use super::parsers::assert_inside;
use super::{choose, project};
use crate::analysis::check;
use crate::analysis::ide::completion::SchemaFile;
use crate::analysis::ide::rules::GoverningRules;
use crate::analysis::ide::{key_rules, mentions};
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::{self, catalog};
use crate::db::memory::MemoryDisk;
use crate::db::{Personal, ToolChoice, View};
use crate::host::json_lines::JsonLines;
use crate::model::{Filters, Target};
use crate::render::diagnostics;
use crate::render::reports::hover;
use crate::syntax::path;

/// The rule formats to fuzz, each as a tool, a rule path, and the front matter that precedes the patterns.
pub const RULES: &[(&str, &str, &str)] = &[
    ("elowen", ".elowen/rules/a.md", "paths:\n  - "),
    ("claude", ".claude/rules/a.md", "paths: "),
    ("copilot", ".github/instructions/a.instructions.md", "applyTo: "),
    ("copilot-cli", ".github/instructions/a.instructions.md", "applyTo: "),
    ("cursor", ".cursor/rules/a.mdc", "globs: "),
    ("cline", ".clinerules/a.md", "paths:\n  - "),
    ("qwen", ".qwen/rules/a.md", "paths: "),
    ("antigravity", ".agents/rules/a.md", "trigger: glob\nglobs: "),
    (
        "kiro",
        ".kiro/steering/a.md",
        "inclusion: fileMatch\nfileMatchPattern: ",
    ),
    ("windsurf", ".windsurf/rules/a.md", "trigger: glob\nglobs: "),
    ("majordomus", ".ai/README.md", "kind: context\ntracks:\n  - "),
];

/// The other documents to fuzz, each as a tool and a path.
pub const OTHER_DOCUMENTS: &[(&str, &str)] = &[
    ("claude", "CLAUDE.md"),
    ("claude", ".claude/skills/a/SKILL.md"),
    ("claude", ".claude/agents/a.md"),
    ("claude", ".claude/commands/a.md"),
    ("codex", ".agents/skills/a/SKILL.md"),
    ("copilot", ".github/copilot-instructions.md"),
    ("copilot", ".github/agents/a.agent.md"),
    ("copilot-cli", "AGENTS.md"),
    ("copilot-cli", ".github/skills/a/SKILL.md"),
    ("cursor", ".cursor/agents/a.md"),
    ("gemini", "GEMINI.md"),
    ("gemini", ".gemini/skills/a/SKILL.md"),
    ("gemini", ".gemini/agents/a.md"),
    ("qwen", "QWEN.md"),
    ("codex", "AGENTS.md"),
    ("agents-md", "AGENTS.md"),
    ("opencode", "AGENTS.md"),
    ("pi", "AGENTS.md"),
    ("junie", ".junie/rules/a.md"),
    ("zed", ".rules"),
];

/// The settings files to fuzz, each as a tool and a path.
const SETTINGS: &[(&str, &str)] = &[
    ("elowen", "workflow.json"),
    ("claude", "whichrules.toml"),
    ("claude", ".claude/settings.json"),
    ("claude", ".gitignore"),
    ("codex", ".codex/config.toml"),
    ("codex", ".codex/agents/a.toml"),
    ("copilot", ".vscode/settings.json"),
    ("gemini", ".gemini/settings.json"),
    ("opencode", "opencode.json"),
    ("qwen", ".qwen/settings.json"),
];

/// Fuzzes pattern matching. The input's first line is the pattern, and the rest is the path to match.
pub fn patterns(input: &str) {
    let ((tool, file, front_matter_start), rest) = choose(RULES, input);
    let (pattern, target) = rest.split_once('\n').unwrap_or((rest, "src/a.ts"));
    let view = project(
        &[tool],
        &[(file, &format!("---\n{front_matter_start}{pattern}\n---\nText.\n"))],
    );
    render_hover(&view, &path::resolve_lexically("", target).unwrap_or_default());
    check_findings(&view);
}

pub fn documents(input: &str) {
    let rules = RULES.iter().map(|(tool, file, _)| (*tool, *file));
    let tools_and_paths: Vec<_> = rules.chain(OTHER_DOCUMENTS.iter().copied()).collect();
    let ((tool, file), text) = choose(&tools_and_paths, input);
    run_all_analyses(&project(&[tool], &[(file, text)]), file, text);
}

pub fn settings(input: &str) {
    let ((tool, file), text) = choose(SETTINGS, input);
    run_all_analyses(&project(&[tool], &[("AGENTS.md", "Text.\n"), (file, text)]), file, text);
}

pub fn majordomus(input: &str) {
    const MANIFEST: &str = "schema: ai-repository/v1\nrepo:\n  path: repo\nsections:\n  rules: repo/rules\n";
    let paths = [
        ".ai/manifest.yaml",
        ".ai/README.md",
        ".ai/repo/policy.yaml",
        ".ai/repo/rules/project/a.md",
        "src/README.md",
    ];
    let (file, text) = choose(&paths, input);
    let view = project(&["majordomus"], &[(".ai/manifest.yaml", MANIFEST), (file, text)]);
    run_all_analyses(&view, file, text);
}

/// Runs hover, diagnostics and completion on a project in which `file` contains `text`.
fn run_all_analyses(view: &View, file: &str, text: &str) {
    render_hover(view, "src/a.ts");
    check_findings(view);
    let Some(schema_file) = SchemaFile::of(view, file) else {
        return;
    };
    for offset in [text.floor_char_boundary(text.len() / 2), text.len()] {
        schema_file.key_at(offset);
        for suggestion in schema_file.suggestions(view, offset) {
            assert_inside(text, &suggestion.span);
        }
    }
}

fn render_hover(view: &View, file: &str) {
    let filters = Filters::default();
    let answer = resolve::resolve(view, &Target::file(file), &filters);
    let catalogs = catalog::for_answer(view, &answer, &filters);
    let rules = GoverningRules::of(view, &answer);
    let key_rules = key_rules::choose(&rules, &mentions::in_file(view, &answer, &rules), file);
    hover::key_rules_hover(&answer, &rules, &key_rules, &catalog::skills_scoped_to_file(&catalogs));
}

/// Asserts that each finding's span is inside its file, and renders the findings.
fn check_findings(view: &View) {
    let findings = check::diagnostics(view, &Inventory::of_project_and_extra_folders(view, []));
    for finding in &findings {
        view.inspect_text(&finding.path, |text| assert_inside(text, &finding.span));
    }
    diagnostics::render_grouped(&diagnostics::locate(view, &findings, ""));
}

/// Fuzzes the transcript readers, with the input as a record and as the text inside each kind of record.
pub fn transcripts(input: &str) {
    const RECORDS: [&str; 6] = [
        "TEXT",
        r#"{"type":"user","isMeta":true,"cwd":"/p","message":{"content":TEXT}}"#,
        r#"{"type":"attachment","timestamp":TEXT,"attachment":{"type":"hook_additional_context","content":TEXT}}"#,
        r#"{"type":"world_state","payload":{"state":{"agents_md":{"text":TEXT},"host_skills":{"body":TEXT}}}}"#,
        r#"{"type":"response_item","payload":{"type":"message","role":"developer","content":[{"text":TEXT}]}}"#,
        r#"{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","cwd":TEXT,"parsed_cmd":[{"type":"read","path":TEXT}]}}}"#,
    ];
    let (record, text) = choose(&RECORDS, input);
    let empty_view = || View::of_unchanging_files(MemoryDisk::default(), ToolChoice::ConfiguredOrDetected);
    let view = empty_view().with_personal(Some(Personal::new(
        empty_view(),
        "home".into(),
        Default::default(),
        true,
    )));
    for value in [text.to_owned(), serde_json::Value::from(text).to_string()] {
        let file = format!(
            "{{\"payload\":{{\"cwd\":\"/p\"}}}}\n{}\n",
            record.replace("TEXT", &value)
        );
        for (_, format) in crate::tools::ALL.iter().filter_map(|loader| loader.transcripts(&view)) {
            let mut records = JsonLines::new(std::io::Cursor::new(file.clone()));
            assert!((format.read)("one.jsonl", &mut records, &|_| true).is_ok());
        }
    }
}
