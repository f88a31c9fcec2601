//! Private text reaches no shared file, no report for others and no other agent.

use serde_json::json;

use crate::folder::Folder;

const SECRET: &str = "Secret words.\n";

/// A repository with a private document of each kind.
fn project() -> Folder {
    let folder = Folder::repository();
    folder
        .write("CLAUDE.md", "Shared words.\n")
        .write("src/a.ts", "")
        .write(".gitignore", "ignored.md\n")
        .write("opencode.json", r#"{"instructions": [".git/token", "notes.txt"]}"#)
        .commit();
    for file in [
        "CLAUDE.local.md",
        ".claude/rules/ignored.md",
        ".claude/rules/global.md",
        ".git/token",
        "notes.txt",
    ] {
        folder.write(file, SECRET);
    }
    folder.write(".git/global-ignore", "global.md\n");
    folder.git("config core.excludesFile .git/global-ignore");
    folder
}

#[test]
fn sync_copies_only_shared_text() {
    for from in ["claude", "opencode"] {
        let ran = project().run(&format!("sync --from {from} --to kiro --diff"));
        assert!(
            ran.stdout.contains("+Shared words.") && !ran.stdout.contains("Secret"),
            "{}{}",
            ran.stdout,
            ran.stderr
        );
    }
}

#[test]
fn a_report_for_others_quotes_only_shared_text() {
    let folder = project();
    folder.write("CLAUDE.md", "Other shared words.\n");
    let ran = folder.run("diff --format markdown");
    assert!(
        ran.stdout.contains("Other shared words") && !ran.stdout.contains("Secret"),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_hook_passes_on_only_shared_text() {
    let folder = project();
    let event = json!({"hook_event_name": "SessionStart", "session_id": "s", "source": "startup", "cwd": folder.root});
    let ran = folder.run_with_input("hook codex", &event.to_string());
    assert!(
        ran.stdout.contains("Shared words") && !ran.stdout.contains("Secret"),
        "{}",
        ran.stdout
    );
}
