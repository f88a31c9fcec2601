use std::collections::BTreeSet;

use proptest::prelude::*;

use super::check::Inventory;
use super::resolve::resolve;
use crate::loaders::majordomus::tests::{MANIFEST, context};
use crate::model::{Filters, Target};
use crate::project::View;
use crate::project::memory::Item;
use crate::render;
use crate::testing::{NONE, Sample, scoped, seeded};

fn tools_at(sample: &Sample, path: &str) -> Vec<&'static str> {
    resolve(&sample.view(), &Target::file(path), &Filters::default()).chains.iter().map(|chain| chain.tool.id).collect()
}

#[test]
fn the_open_convention_takes_one_file_from_each_folder() {
    let sample = Sample::of("agents-md")
        .files("AGENTS.md a/AGENTS.md a/AGENTS.override.md c/AGENTS.md")
        .with("a/b/AGENTS.md", Item::Huge(8 << 30));
    assert_eq!(
        [sample.loads("a/b/x"), sample.loads("ab/x")],
        ["AGENTS.md a/AGENTS.override.md a/b/AGENTS.md", "AGENTS.md"]
    );
    assert_eq!(sample.problems(), ["warning oversized a/b/AGENTS.md"]);
    assert_eq!(sample.link("c/AGENTS.md", "/etc/passwd").leaves_out("c/x"), ["c/AGENTS.md outside-root"]);
}

#[test]
fn tools_are_detected_above_the_target_unless_they_are_named() {
    let sample = Sample::default().files("a/AGENTS.md a/b/.elowen/rules/m.md");
    assert_eq!(
        [tools_at(&sample, "x"), tools_at(&sample, "a/x"), tools_at(&sample, "a/b/x")],
        [vec![], vec!["agents-md"], vec!["elowen", "agents-md"]]
    );
    assert_eq!(tools_at(&sample.file("whichrules.toml", "tools = ['elowen']"), "x"), ["elowen"]);
}

#[test]
fn the_walk_skips_ignored_folders_and_separate_projects() {
    let sample = ["kept", "dist", "sub", "example"]
        .iter()
        .fold(Sample::default(), |sample, folder| sample.link(&format!("{folder}/AGENTS.md"), "gone"));
    let sample = sample
        .file(".gitignore", "dist/\nAGENTS.md\n")
        .files("sub/.git")
        .file("example/whichrules.toml", "root = true");
    assert_eq!(sample.problems(), ["error broken-symlink kept/AGENTS.md"]);
}

#[test]
fn configuration_changes_diagnostics_and_no_chain() {
    let sample = Sample::default().file(".elowen/rules/m.md", "---\nglobs: [a]\n---\n");
    let with = |config: &str| sample.clone().file("whichrules.toml", config);
    assert_eq!(with("exclude = ['.elowen']").problems(), NONE);
    assert_eq!(with("[severity]\nunknown-key = 'off'").problems(), NONE);
    assert_eq!(
        with("\u{feff}[severity]\r\nunknown-key = 'warning'").problems(),
        ["warning unknown-key .elowen/rules/m.md:2 globs"]
    );
    assert_eq!(sample.loads("a"), "");
}

#[test]
fn mistakes_in_the_configuration_are_diagnostics() {
    for (config, marked) in [
        ("tool = []", "1 tool"),
        ("tools = ['elowne']", "1 'elowne'"),
        ("root = 'yes'", "1 'yes'"),
        ("[severity]\ncycel = 'off'", "2 cycel"),
        ("[severity]\ncycle = 'loud'", "2 'loud'"),
        ("[budget]\nchain_bytes = -1", "2 -1"),
        ("root = tru", "1 tru"),
    ] {
        assert_eq!(
            Sample::default().file("whichrules.toml", config).problems(),
            [format!("error invalid-config whichrules.toml:{marked}")]
        );
    }
}

fn every_tool() -> Sample {
    Sample::default()
        .files("AGENTS.md src/AGENTS.md src/a.ts CLAUDE.md GEMINI.md .codex/config .cursorrules .github/copilot-instructions.md")
        .file(".elowen/rules/a.md", scoped(&["src/**"]))
        .file(".elowen/rules/b.md", scoped(&["**/*.ts"]))
        .file(".ai/manifest.yaml", MANIFEST)
        .file(".ai/README.md", context("layer", "tracks: [src]"))
}

#[test]
fn resolving_looks_at_no_more_in_a_larger_project() {
    let calls = |packages: usize| {
        let sample = (0..packages)
            .fold(every_tool(), |sample, n| sample.files(&format!("p{n}/AGENTS.md p{n}/src/a.ts src/d{n}/a.ts")));
        assert!(resolve(&sample.view(), &Target::file("src/a.ts"), &Filters::default()).rows().len() >= 5);
        sample.disk.calls.lock().unwrap().clone()
    };
    assert_eq!(calls(200), calls(1));
    assert_eq!(calls(1).len(), calls(1).iter().collect::<BTreeSet<_>>().len(), "something was looked up twice");
}

#[test]
fn an_edit_reads_no_file_and_reparses_one_document() {
    let sample = every_tool();
    let mut view = sample.view();
    view.set_buffer(".elowen/rules/a.md", Some("old".into()));
    let before = Inventory::take(&view, []);
    sample.disk.calls.lock().unwrap().clear();
    view.set_buffer(".elowen/rules/a.md", Some("new".into()));
    let after = Inventory::take(&view, []);
    let reparsed = before.documents().zip(after.documents()).filter(|(old, new)| !std::rc::Rc::ptr_eq(old, new));
    assert_eq!(reparsed.map(|(_, new)| new.path.as_str()).collect::<Vec<_>>(), [".elowen/rules/a.md"]);
    assert_eq!(*sample.disk.calls.lock().unwrap(), NONE);
}

pub const PLACES: &[&str] = &[
    "AGENTS.md",
    "src/AGENTS.md",
    "src/README.md",
    "src/a.ts",
    "src/b/c.ts",
    "docs/a.md",
    ".gitignore",
    "whichrules.toml",
    "CLAUDE.md",
    "src/CLAUDE.md",
    "GEMINI.md",
    ".elowen/rules/a.md",
    ".elowen/rules/b/c.md",
    "src/.elowen/rules/a.md",
    ".ai/manifest.yaml",
    ".ai/README.md",
    ".ai/repo/README.md",
    ".ai/repo/rules/project/a.md",
    ".claude/rules/a.md",
    ".cursor/rules/a.mdc",
    ".github/instructions/a.instructions.md",
    "workflow.json",
];

/// Texts that are sound, nearly sound or noise, for any of [`PLACES`].
pub fn any_text() -> impl Strategy<Value = String> {
    let key = "(paths|globs|applyTo|tracks|id|supersedes|depends_on|titel|scope|alwaysApply|  x|- é)";
    let value = r#"( src/\*\*| \*\.ts| \[src\]( # é)?| \["\./src/\*\.\{ts,js\}", 'gone/😀'\]|\n  - "?/?src/b/?"?|\n  - \*\*/c\.ts| layer| subtre| true| \[| "|\t|)"#;
    let lines = prop::collection::vec((key, value), 0..3)
        .prop_map(|lines| lines.iter().map(|(key, value)| format!("{key}:{value}\n")).collect::<String>());
    let body = r"(@docs/a\.md |@AGENTS\.md |@gone\.md |\[é\]\(src/a\.ts\) |`src/b/d\.ts` |😀\n|src/\n){0,3}";
    let text = prop_oneof![
        4 => ("(|||\n|\u{feff}|<!-- é -->\n)", lines.clone(), "(---\n|---\n|---|)", body).prop_map(|(start, lines, end, body)| format!("{start}---\n{lines}{end}{body}")),
        3 => ("layer|repo|layre", lines).prop_map(|(id, lines)| context(&id, lines.trim_end_matches('\n'))),
        2 => body,
        1 => Just(MANIFEST.to_owned()),
        1 => r#"\[\{"id": "é", "task": "t", "(deps|depends_on)": \["(é|b)"\]\}\]?"#,
    ];
    (text, "\n|\n|\r\n").prop_map(|(text, ending)| text.replace('\n', &ending))
}

pub fn any_project() -> impl Strategy<Value = Sample> {
    let files = prop::collection::vec((prop::sample::select(PLACES), any_text()), 1..14);
    files.prop_map(|files| files.iter().fold(every_tool(), |sample, (path, text)| sample.file(path, text)))
}

impl std::fmt::Debug for Sample {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let shown = |item: &Item| {
            if let Item::File(bytes) = item { String::from_utf8_lossy(bytes).into_owned() } else { format!("{item:?}") }
        };
        out.debug_map().entries(self.disk.items.lock().unwrap().iter().map(|(path, item)| (path, shown(item)))).finish()
    }
}

fn everything(view: &View) -> String {
    let answers = ["src/a.ts", "src/b/c.ts", ".ai/repo/x"]
        .map(|path| render::json::answer(&resolve(view, &Target::file(path), &Filters::default())));
    format!("{answers:#?}{:#?}", Inventory::take(view, []).diagnostics(view))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_span_lies_on_character_boundaries_in_its_file(sample in any_project()) {
        let view = sample.view();
        for found in sample.diagnostics() {
            let source = view.text(&found.path);
            let text = source.as_ref().map_or("", |source| &source.text);
            for span in found.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.span).chain([&found.span]) {
                prop_assert!(text.get(span.clone()).is_some(), "{found:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn after_any_changes_answers_equal_a_cold_start(
        changes in prop::collection::vec((prop::sample::select(PLACES), any_text(), 0..6), 1..16),
    ) {
        let sample = every_tool();
        let mut view = sample.view();
        let mut buffers = std::collections::BTreeMap::new();
        for (path, text, action) in changes {
            match action {
                0 | 1 => drop(sample.clone().file(path, &text)),
                2 => drop(sample.clone().without(path)),
                3 => drop(sample.clone().link(path, "../AGENTS.md")),
                4 => drop(buffers.insert(path, text.clone())),
                _ => drop(buffers.remove(path)),
            }
            if action < 4 {
                // As a watcher would: it names the file, and each folder that came or went.
                let appeared = crate::syntax::path::lineage(path).filter(|p| *p == path || view.has(p) != sample.view().has(p));
                view.refresh(&appeared.map(String::from).collect());
            } else {
                view.set_buffer(path, buffers.get(path).map(|text| text[..].into()));
            }
            let mut cold = sample.view();
            buffers.iter().for_each(|(path, text)| _ = cold.set_buffer(path, Some(text[..].into())));
            prop_assert_eq!(everything(&view), everything(&cold));
        }
    }
}
