use std::fs;

use crate::folder::Folder;

fn affected(folder: &Folder, options: &str) -> Vec<String> {
    let output = folder.run(format!("affected --format json {options}").trim()).json();
    let describe = |d: &serde_json::Value| format!("{} {} {}", d["reason"], d["path"], d["changes"]).replace('"', "");
    output["documents"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn untracked_deleted_renamed_and_accented_files_count() {
    let folder = Folder::fixture("elowen");
    assert_eq!(
        (
            folder.write("other.txt", "").run("affected").stdout,
            affected(&folder, "")
        ),
        (String::new(), vec![])
    );
    folder.git("mv src/ui/cart.ts src/api/košík.ts");
    let renamed = [
        "governs .elowen/rules/api.md [src/api/košík.ts]",
        "governs src/AGENTS.md [src/api/košík.ts,src/ui/cart.ts]",
        "lost .elowen/rules/ui.md [src/api/košík.ts,src/ui/cart.ts]",
    ];
    fs::remove_file(folder.root.join("AGENTS.md")).unwrap();
    assert_eq!(affected(&folder, "--staged"), renamed);
    folder.commit();
    folder.write("src/ui/new é.ts", "");
    assert_eq!(
        affected(&folder, "--base HEAD~1")[..2],
        ["changed AGENTS.md [AGENTS.md]", "inherits src/AGENTS.md [AGENTS.md]"]
    );
    insta::assert_snapshot!(folder.run("affected --base HEAD~1 --format markdown").stdout);
}

#[test]
fn majordomus_documents_inherit_and_track() {
    let folder = Folder::fixture("majordomus");
    let after_appending = |file: &str| {
        folder.git("checkout -q .");
        affected(folder.write(file, folder.read(file) + "# More\n"), "")
            .iter()
            .map(|line| line.rsplit_once(' ').unwrap().0.to_owned())
            .collect::<Vec<_>>()
    };
    let below = ["inherits .ai/repo/rules/README.md", "inherits lib/payments/README.md"];
    assert_eq!(
        after_appending(".ai/repo/README.md"),
        [&["changed .ai/repo/README.md"][..], &below].concat()
    );
    assert_eq!(
        after_appending(".ai/README.md")[1..],
        [&["inherits .ai/repo/README.md"][..], &below].concat()
    );
    assert_eq!(after_appending(".ai/manifest.yaml").len(), 5);
    assert_eq!(
        after_appending("lib/payments/charge.rb")[0],
        "tracks lib/payments/README.md"
    );
    assert_eq!(after_appending("lib/reports.rb"), [""; 0]);
    let tracking = folder
        .read(".ai/README.md")
        .replace("order:", "tracks: [lib/payments/charge.rb]\norder:");
    folder.git("checkout -q .");
    folder.write(".ai/README.md", tracking).commit();
    folder.git("mv lib/payments/charge.rb lib/charge.rb");
    assert!(affected(&folder, "--staged").contains(&"tracks .ai/README.md [lib/payments/charge.rb]".into()));
    folder.git("reset -q --hard");
    folder.git("mv .ai/repo/rules .ai/repo/laws");
    assert!(
        affected(&folder, "--staged")
            .iter()
            .filter(|line| line.starts_with("changed") && line.contains("README"))
            .count()
            == 2
    );
    assert_eq!(folder.run("affected --staged").status, 0);
}

#[test]
fn settings_imports_and_shadows_count() {
    let folder = Folder::repository();
    folder
        .write("AGENTS.md", "- one\n- two\n")
        .write("web/GEMINI.md", "@../docs/web.md\n")
        .write("docs/web.md", "Web.\n");
    folder
        .write(".gitignore", "CLAUDE.local.md")
        .write("docs/CLAUDE.local.md", "Mine.")
        .write("web/a.ts", "");
    folder
        .write(".codex/config.toml", "")
        .write(".cursor/x", "")
        .write(".claude/x", "")
        .commit();
    let after_writing = |file: &str, text: &str| {
        folder.git("reset -q --hard");
        folder.git("clean -q -f");
        affected(folder.write(file, text), "")
    };
    for (file, text) in [
        (".codex/config.toml", "project_doc_max_bytes = 6"),
        (".cursorignore", "AGENTS.md"),
    ] {
        assert_eq!(
            after_writing(file, text),
            [format!("changed {file} [{file}]"), format!("lost AGENTS.md [{file}]")]
        );
    }
    assert_eq!(
        after_writing("web/a.ts", "x"),
        ["governs docs/web.md [web/a.ts]", "governs web/GEMINI.md [web/a.ts]"]
    );
    assert_eq!(
        after_writing("web/GEMINI.md", "Alone.")[1],
        "lost docs/web.md [web/GEMINI.md]"
    );
    assert_eq!(
        after_writing(".claude/CLAUDE.md", "New.").last().unwrap(),
        "lost AGENTS.md [.claude/CLAUDE.md]"
    );
}

#[test]
fn what_is_staged_is_read_from_the_index() {
    let folder = Folder::fixture("elowen");
    folder.write("src/ui/cart.ts", "// Staged.").git("add -A");
    fs::remove_dir_all(folder.root.join(".elowen")).unwrap();
    assert_eq!(
        affected(&folder, "--staged")[0],
        "governs .elowen/rules/ui.md [src/ui/cart.ts]"
    );
}

#[test]
fn what_git_does_not_track_counts_for_a_staged_change() {
    let folder = Folder::repository();
    folder
        .write(".gitignore", "whichrules.toml\nCLAUDE.local.md\n")
        .write("src/CLAUDE.local.md", "Mine.")
        .write("src/GEMINI.md", "Not chosen.")
        .write("whichrules.toml", "tools = ['claude']")
        .commit();
    folder.write("src/a.ts", "").git("add -A");
    assert_eq!(
        affected(&folder, "--staged"),
        ["governs src/CLAUDE.local.md [src/a.ts]"]
    );
}

#[test]
#[cfg(unix)] // Symbolic links
fn a_rule_that_goes_with_a_link_or_its_target_is_listed() {
    for (link, target, removed) in [
        (".claude/rules/r.md", "../../common/r.md", "common/r.md"),
        (".claude/rules", "../common", ".claude/rules"),
    ] {
        let folder = Folder::repository();
        folder
            .write("common/r.md", "Text.")
            .write("CLAUDE.md", "Root.")
            .link(link, target)
            .commit();
        fs::remove_file(folder.root.join(removed)).unwrap();
        assert_eq!(
            affected(&folder, ""),
            [format!("changed .claude/rules/r.md [{removed}]")]
        );
    }
}

#[test]
fn a_document_is_lost_only_if_it_reaches_fewer_files() {
    let folder = Folder::repository();
    folder
        .write("CLAUDE.md", "Root.\n@docs/x.md\n\n@docs/y\n")
        .write(".claude/rules/r.md", "---\npaths: dist/**\n---\nText.")
        .write(".gitignore", "dist");
    for file in ["docs/x.md", "docs/y", "dist/a.js", "dist/b.js"] {
        folder.write(file, "Text.");
    }
    folder.git("add -Af");
    folder.commit();
    folder.git("rm -q docs/x.md docs/y dist/a.js");
    assert_eq!(
        affected(&folder, ""),
        [
            "changed docs/x.md [docs/x.md]",
            "changed docs/y [docs/y]",
            "governs .claude/rules/r.md [dist/a.js]"
        ]
    );
}

#[test]
fn a_failing_git_is_an_error_and_not_an_absent_one() {
    let folder = Folder::fixture("majordomus");
    let ran = folder.write(".git/index", "damaged").run("check");
    assert!(
        ran.status == 2 && ran.stderr.contains("git failed: fatal:") && ran.stdout.contains("No problems"),
        "{}",
        ran.stderr
    );
    let without_git = folder.finish(folder.command().arg("check").env("PATH", ""));
    assert!(
        without_git.status == 0 && without_git.stderr.contains("cannot run git"),
        "{}",
        without_git.stderr
    );
}

#[test]
fn odd_repositories_get_a_clear_answer() {
    let folder = Folder::plain();
    let fails_with = |command, words| {
        let ran = folder.run(command);
        assert!(ran.status == 2 && ran.stderr.contains(words), "{}", ran.stderr);
    };
    fails_with("affected", "not in a git repository");
    folder.git("init -q");
    assert_eq!(
        affected(folder.write("AGENTS.md", "Text."), ""),
        ["changed AGENTS.md [AGENTS.md]"]
    );
    assert_eq!(affected(&folder, "--staged"), [""; 0]);
    fails_with("affected --base nonesuch", "`nonesuch` is not a commit");
    fails_with("affected --base=--output=x", "is not a commit");
}

#[test]
fn a_base_means_its_merge_base() {
    let folder = Folder::repository();
    folder
        .write("a/AGENTS.md", "A.\n")
        .write("b/AGENTS.md", "B.\n")
        .commit();
    folder.git("checkout -q -b trunk");
    folder.write("b/x.ts", "").commit();
    folder.git("checkout -q -b topic trunk~1");
    folder.write("a/x.ts", "").commit();
    let listed = folder.run("affected --base trunk").stdout;
    assert!(
        listed.contains("a/AGENTS.md") && !listed.contains("b/AGENTS.md"),
        "{listed}"
    );
}
