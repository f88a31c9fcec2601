//! `unify`, on the command line and in an editor.

use std::process::Stdio;

use serde_json::json;

use crate::client::Client;
use crate::folder::Folder;

const SHARED: &str = "## Style\n\n- Use tabs.\n- Keep each line under 100 characters.\n- Name things in full.\n\n## Git\n\n- Rebase.\n- Sign off.\n";
pub const SKILL: &str = "---\nname: ship\ndescription: Ships a release.\n---\n\nTag it.\n";

fn with_copies() -> Folder {
    let folder = Folder::repository();
    folder
        .write("AGENTS.md", format!("# Shop\n\n{SHARED}"))
        .write("CLAUDE.md", format!("# Shop\n\n{SHARED}\n## Tests\n\nSee [the guide](docs/tests.md).\n\n## Claude-specific notes\n\nPlan first.\n"))
        .write("GEMINI.md", "Read AGENTS.md for all instructions.\n")
        .write(".github/copilot-instructions.md", format!("# Shop\n\n{SHARED}\n## Reviews\n\nSee [the list](../docs/tests.md).\n"))
        .write("web/CLAUDE.md", "Use React.\n")
        .write(".claude/rules/db.md", "---\npaths: [\"db/**\"]\n---\n\nUse transactions.\n")
        .write(".claude/rules/css.md", "---\npaths: [\"**/*.css\"]\n---\n\nNo ids.\n")
        .write(".cursor/rules/db.mdc", "---\nglobs: db/**\n---\n\nUse transactions.\n")
        .write(".github/instructions/web.instructions.md", "---\napplyTo: \"web/*.ts\"\n---\n\nNo default exports.\n")
        .write(".claude/skills/ship/SKILL.md", SKILL)
        .write(".cursor/skills/ship/SKILL.md", SKILL)
        .write(".cursor/skills/ship/notes.md", "Notes.\n");
    for file in ["docs/tests.md", "db/a.sql", "web/a.ts", "web/a.css"] {
        folder.write(file, "");
    }
    folder.commit();
    folder
}

#[test]
fn one_copy_of_everything_stays() {
    let folder = with_copies();
    assert!(folder.run("unify --diff").stdout.contains("+@AGENTS.md") && folder.read("GEMINI.md").starts_with("Read"));
    let ran = folder.run("unify");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    assert_eq!(
        folder.read("AGENTS.md"),
        format!(
            "# Shop\n\n{SHARED}\n## Reviews\n\nSee [the list](docs/tests.md).\n\n## Tests\n\nSee [the guide](docs/tests.md).\n"
        )
    );
    assert_eq!(
        folder.read("CLAUDE.md"),
        "<!-- whichrules-ignore drift -->\n\n@AGENTS.md#for-claude\n\n## Claude-specific notes\n\nPlan first.\n"
    );
    assert_eq!(
        [folder.read("web/AGENTS.md"), folder.read("web/CLAUDE.md")],
        ["Use React.\n", "@AGENTS.md#for-claude\n"]
    );
    assert!(folder.read("GEMINI.md").contains("@AGENTS.md") && !folder.read("GEMINI.md").contains("CLAUDE"));
    assert!(folder.read(".claude/rules/web.md").ends_with("No default exports.\n"));
    assert!(folder.read(".cursor/rules/db.mdc").contains("whichrules-sync"));
    assert_eq!(folder.read(".claude/skills/ship/notes.md"), "Notes.\n");
    for gone in [
        ".github/copilot-instructions.md",
        ".github/instructions/web.instructions.md",
        ".cursor/skills/ship/SKILL.md",
    ] {
        assert!(!folder.root.join(gone).exists(), "{gone}");
    }
    for command in ["drift --check", "sync --check", "check --base HEAD --deny-warnings"] {
        let ran = folder.run(command);
        assert_eq!(ran.status, 0, "{command}: {}{}", ran.stdout, ran.stderr);
    }
    assert!(!folder.run("check").stdout.contains("loaded-twice"));
    assert!(folder.run("unify").stdout.starts_with("Nothing to write."));

    let split = folder.run("split AGENTS.md --section Git --paths db/**/*.sql --force");
    assert_eq!(split.status, 0, "{}", split.stderr);
    assert!(
        !folder.read(".claude/rules/git.md").contains("whichrules-sync")
            && folder.read(".cursor/rules/git.mdc").contains("whichrules-sync")
    );
    assert_eq!(folder.run("sync --check").status, 0);
}

#[test]
fn the_user_decides_where_copies_disagree() {
    let with_disagreement = || {
        let folder = with_copies();
        folder
            .write("CLAUDE.md", folder.read("CLAUDE.md").replace("Use tabs", "Use spaces"))
            .commit();
        folder
    };
    let folder = with_disagreement();
    let refused = folder.run("unify");
    assert_eq!(
        (refused.status, folder.run("diff").stdout.contains("as they were")),
        (1, true)
    );
    assert!(
        ["`CLAUDE.md` is newer", "- Use tabs.", "- Use spaces."]
            .iter()
            .all(|text| refused.stdout.contains(text)),
        "{}",
        refused.stdout
    );
    for (preference, kept, dropped) in [
        ("newer", "Use spaces", "Use tabs"),
        ("AGENTS.md", "Use tabs", "Use spaces"),
    ] {
        let folder = with_disagreement();
        let ran = folder.run(&format!("unify --prefer {preference}"));
        assert!(
            ran.status == 0 && ran.stdout.contains(dropped),
            "{}{}",
            ran.stdout,
            ran.stderr
        );
        assert!(folder.read("AGENTS.md").contains(kept) && !folder.read("AGENTS.md").contains(dropped));
    }
}

#[test]
fn text_that_git_lacks_is_not_removed() {
    let folder = with_copies();
    folder
        .write("web/CLAUDE.md", "Use Vue.\n")
        .write("CLAUDE.local.md", "My secret.\n");
    let refused = folder.run("unify --force");
    assert!(
        refused.status == 1 && refused.stderr.contains("`web/CLAUDE.md`. Commit it first"),
        "{}",
        refused.stderr
    );
    folder.git("commit -qam more");
    assert_eq!(folder.run("unify").status, 0);
    assert!(!folder.read("AGENTS.md").contains("secret") && folder.read("CLAUDE.local.md") == "My secret.\n");
}

#[cfg(unix)]
#[test]
fn links_that_work_stay() {
    let folder = Folder::repository();
    folder.write("AGENTS.md", SHARED).link("CLAUDE.md", "AGENTS.md");
    folder
        .write(".agents/skills/ship/SKILL.md", SKILL)
        .link(".claude/skills", "../.agents/skills")
        .commit();
    assert!(
        folder
            .run("unify --tool claude")
            .stdout
            .starts_with("Nothing to write.")
    );
}

#[test]
fn a_killed_run_loses_nothing_and_the_next_one_finishes() {
    let finished = with_copies();
    finished.run("unify");
    for changed_files in 1..8 {
        let folder = with_copies();
        let watched = || {
            [".claude", ".cursor", ".github", "web"]
                .map(|top| std::fs::read_dir(folder.root.join(top)).map_or(0, Iterator::count))
        };
        let sizes = || {
            [
                "AGENTS.md",
                "CLAUDE.md",
                "GEMINI.md",
                "web/CLAUDE.md",
                ".cursor/rules/db.mdc",
            ]
            .map(|file| {
                folder
                    .root
                    .join(file)
                    .metadata()
                    .map_or(0, |found| found.len() as usize)
            })
        };
        let state = || [&watched()[..], &sizes()].concat();
        let before = state();
        let mut running = folder
            .command()
            .arg("unify")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while running.try_wait().unwrap().is_none()
            && state().iter().zip(&before).filter(|(now, then)| now != then).count() < changed_files
        {}
        running.kill().unwrap();
        running.wait().unwrap();
        let next = folder.run("unify");
        assert_eq!(next.status, 0, "{changed_files}: {}{}", next.stdout, next.stderr);
        for file in [
            "AGENTS.md",
            "CLAUDE.md",
            "web/AGENTS.md",
            ".claude/rules/web.md",
            ".cursor/rules/db.mdc",
        ] {
            assert_eq!(folder.read(file), finished.read(file), "{changed_files}: {file}");
        }
    }
}

#[test]
fn an_editor_uses_one_version_and_then_unifies() {
    let folder = Folder::repository();
    folder
        .write("AGENTS.md", SHARED)
        .write("CLAUDE.md", SHARED.replace("Use tabs", "Use spaces"))
        .write("a.ts", "")
        .commit();
    let mut client = Client::start_with(
        folder.command(),
        &folder.root,
        json!({"capabilities": {"experimental": {"whichrulesWrites": true}}}),
    );
    client.open("CLAUDE.md", &folder.read("CLAUDE.md"));
    client.eventually(
        |client| {
            client
                .actions("CLAUDE.md", (2, 0))
                .to_string()
                .contains("Use this version in `AGENTS.md` too")
        },
        true,
    );
    let uri = client.uri("CLAUDE.md");
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.useVersion", "arguments": [uri, "AGENTS.md"]}),
    );
    assert_eq!(folder.read("AGENTS.md"), folder.read("CLAUDE.md"));
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.unify", "arguments": [uri]}),
    );
    assert_eq!(folder.read("CLAUDE.md"), "@AGENTS.md\n");
}

pub fn committed(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::repository();
    for (file, text) in files {
        folder.write(file, *text);
    }
    folder.commit();
    folder
}

#[test]
fn a_title_that_says_more_is_a_disagreement() {
    let rule = "\n\n- Push to main.\n";
    let folder = committed(&[
        ("AGENTS.md", "# Always\n\n- Run the tests.\n"),
        ("CLAUDE.md", &format!("# Never{rule}")),
    ]);
    let refused = folder.run("unify");
    assert!(
        refused.status == 1 && refused.stdout.contains("# Never"),
        "{}",
        refused.stdout
    );

    let folder = committed(&[
        ("AGENTS.md", &format!("# Shop{rule}")),
        ("CLAUDE.md", &format!("# Claude Code instructions for Shop{rule}")),
    ]);
    assert_eq!(folder.run("unify").status, 0);
    assert_eq!(folder.read("CLAUDE.md"), "@AGENTS.md\n");
}

#[test]
fn a_repeat_stays_if_it_overrides_a_file_in_between() {
    let (tabs, spaces) = (
        format!("# Shop\n\n{SHARED}"),
        format!("# Shop\n\n{}", SHARED.replace("tabs", "spaces")),
    );
    let folder = committed(&[
        ("AGENTS.md", &tabs),
        ("CLAUDE.md", "@AGENTS.md\n"),
        ("src/AGENTS.md", &spaces),
        ("src/x/CLAUDE.md", &tabs),
        ("lib/CLAUDE.md", &tabs),
    ]);
    assert_eq!(folder.run("unify").status, 0);
    assert!(folder.read("src/x/AGENTS.md").contains("Use tabs"));
    assert!(!folder.run("check").stdout.contains("broken-import"));
}

#[test]
fn files_stay_apart_if_a_merge_would_break_their_markup() {
    for (shared, own) in [
        (
            "## A\n\nSee [it][d].\n\n[d]: https://a.example\n",
            "## B\n\nSee [it][d].\n\n[d]: https://b.example\n",
        ),
        (
            "## A\n\nUse tabs.\n",
            "## Claude-specific notes\n\nPlan[^1].\n\n## B\n\nTest.\n\n[^1]: Briefly.\n",
        ),
        (
            "# P\n\n<!-- BEGIN:gen -->\n## Next\n\nRead it.\n<!-- END:gen -->\n",
            "# P\n\nMy own rule.\n",
        ),
    ] {
        let folder = committed(&[("AGENTS.md", shared), ("CLAUDE.md", own)]);
        let ran = folder.run("unify");
        assert!(
            ran.stdout.contains("a merge would break"),
            "{own}: {}{}",
            ran.stdout,
            ran.stderr
        );
        assert_eq!([folder.read("AGENTS.md"), folder.read("CLAUDE.md")], [shared, own]);
    }
}

#[test]
fn sync_keeps_a_moved_rule_that_git_does_not_track_yet_and_settings_keep_their_comments() {
    let folder = committed(&[
        ("GEMINI.md", "Be brief.\n"),
        (".claude/rules/b.md", "---\npaths: [\"lib/**\"]\n---\n\nUse black.\n"),
        (".cursor/rules/a.mdc", "---\nglobs: src/**\n---\n\nUse zod.\n"),
        (
            "whichrules.toml",
            "# Why.\n[sync]\nfrom = \"claude\" # Agreed.\nto = [\n  # For Ann.\n  \"gemini\",\n]\n",
        ),
        ("lib/a.py", ""),
        ("src/a.ts", ""),
    ]);
    assert_eq!(folder.run("unify --from cursor").status, 0);
    assert_eq!(folder.run("sync --check").status, 0);
    assert!(
        folder
            .read("whichrules.toml")
            .starts_with("# Why.\n[sync]\nfrom = \"cursor\" # Agreed.\nto = [\n  # For Ann.\n")
    );
}

#[test]
fn the_gate_stops_an_emptied_rule() {
    let header = "---\npaths: [\"lib/**\"]\n---\n";
    let folder = committed(&[
        (".claude/rules/b.md", &format!("{header}\nUse black.\n")),
        ("lib/a.py", ""),
    ]);
    folder.write(".claude/rules/b.md", header);
    assert!(folder.run("check --base HEAD").stdout.contains("lost-rule"));
}

#[test]
fn links_to_a_removed_file_follow_its_text() {
    let folder = committed(&[
        (
            "AGENTS.md",
            "# Shop\n\nSee [the web rule](.github/instructions/web.instructions.md#exports).\n",
        ),
        (".github/copilot-instructions.md", "## Reviews\n\nBe kind.\n"),
        (
            ".github/instructions/web.instructions.md",
            "---\napplyTo: web/**\n---\n\nNo default exports.\n",
        ),
        (
            ".claude/rules/db.md",
            "---\npaths: [db/**]\n---\n\nAs in `.github/instructions/web.instructions.md`.\n",
        ),
        ("docs/agents.md", "Read [this](../.github/copilot-instructions.md).\n"),
        ("web/a.ts", ""),
        ("db/a.sql", ""),
    ]);
    let ran = folder.run("unify --from claude");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    assert!(folder.read("AGENTS.md").contains("(.claude/rules/web.md#exports)"));
    assert!(
        folder
            .read(".claude/rules/db.md")
            .ends_with("As in `.claude/rules/web.md`.\n")
    );
    assert_eq!(folder.read("docs/agents.md"), "Read [this](../AGENTS.md).\n");
    assert_eq!(folder.run("check --base HEAD --deny-warnings").status, 0);
}

#[test]
fn copilot_does_not_follow_the_import_that_claude_code_needs() {
    let folder = committed(&[
        ("CLAUDE.md", SHARED),
        (".github/copilot-instructions.md", SHARED),
        ("lib/a.ts", ""),
    ]);
    assert_eq!(folder.run("unify").status, 0);
    assert_eq!(folder.read("CLAUDE.md"), "@AGENTS.md#for-claude\n");
    folder.commit();
    assert!(folder.run("unify").stdout.contains("Nothing to write"));
    let ran = folder.run("split AGENTS.md --section Git --paths lib/**");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    assert_eq!(folder.read("lib/CLAUDE.md"), "@AGENTS.md#for-claude\n");
    let findings = folder.run("check --format json").stdout;
    assert!(!findings.contains("\"code\""), "{findings}");
}

#[cfg(unix)]
#[test]
fn a_split_with_sync_passes_the_gate_and_leaves_nothing_to_unify() {
    for paths in ["**/*.ts", "lib/**", ".claude/**"] {
        let folder = committed(&[
            ("CLAUDE.md", SHARED),
            (".claude/settings.json", "{}"),
            (".cursor/rules/a.mdc", "---\nglobs: lib/**\n---\n\nUse zod.\n"),
            ("lib/a.ts", ""),
        ]);
        folder
            .link("AGENTS.md", "CLAUDE.md")
            .link(".github/copilot-instructions.md", "../AGENTS.md");
        folder.commit();
        assert_eq!(folder.run("unify").status, 0);
        assert_eq!(folder.read("CLAUDE.md"), SHARED);
        folder.commit();
        let ran = folder.run(&format!("split CLAUDE.md --section Git --paths {paths}"));
        assert_eq!(ran.status, 0, "{paths}: {}", ran.stderr);
        let gate = folder.run("check --base HEAD --deny-warnings");
        assert_eq!(gate.status, 0, "{paths}: {}", gate.stdout);
        folder.commit();
        assert_eq!(folder.run("unify --diff").stdout, "", "{paths}");
    }
}

#[test]
fn the_gate_accepts_a_small_file_that_is_merged_into_another() {
    let folder = committed(&[
        ("AGENTS.md", SHARED),
        (".cursorrules", "Never commit secrets.\n"),
        ("a.ts", ""),
    ]);
    folder.write("AGENTS.md", format!("{SHARED}\nNever commit secrets.\n"));
    std::fs::remove_file(folder.place(".cursorrules")).unwrap();
    let gate = folder.run("check --base HEAD --deny-warnings");
    assert_eq!(gate.status, 0, "{}", gate.stdout);
}

#[cfg(unix)]
#[test]
fn a_file_with_the_keys_of_two_agents_stays_valid_and_follows_a_move() {
    const RULE: &str = ".github/instructions/a.instructions.md";
    let folder = committed(&[("lib/a.ts", "")]);
    let listed = "---\napplyTo: '**/*.ts'\nglobs: ['**/*.ts']\n---\n\nUse zod.\n";
    folder
        .write(RULE, listed)
        .link(".cursor/rules/a.mdc", format!("../../{RULE}"));
    folder.run("check --fix");
    assert_eq!(folder.read(RULE), listed);

    folder.write(RULE, "---\napplyTo: lib/**\nglobs: lib/**\n---\n\nUse zod.\n");
    folder.commit();
    folder.git("mv lib src");
    folder.run("check --fix");
    assert_eq!(
        folder.read(RULE),
        "---\napplyTo: src/**\nglobs: src/**\n---\n\nUse zod.\n"
    );
}

#[test]
fn a_rule_that_changes_format_keeps_its_description() {
    for (source, moved, kept) in [
        ("claude", ".claude/rules/a.md", "Schemas"),
        ("cursor", ".cursor/rules/b.mdc", "Ask Ann"),
    ] {
        let folder = committed(&[
            (
                ".cursor/rules/a.mdc",
                "---\ndescription: Schemas, how and why\nglobs: src/**\n---\n\nUse zod.\n",
            ),
            (
                ".claude/rules/b.md",
                "---\n# Ask Ann.\npaths: [\"lib/**\"]\n---\n\nUse black.\n",
            ),
            ("lib/a.py", ""),
            ("src/a.ts", ""),
        ]);
        let ran = folder.run(&format!("unify --from {source}"));
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        assert!(folder.read(moved).contains(kept), "{}", folder.read(moved));
        assert_eq!(folder.run("check --base HEAD --deny-warnings").status, 0);
        assert_eq!(folder.run("drift --check").status, 0);
    }
}

#[test]
fn a_reference_to_a_merged_rule_leads_to_its_section() {
    let folder = committed(&[
        (".codex/config.toml", ""),
        (
            "CLAUDE.md",
            "# Shop\n\n## Git\n\nFollow `.claude/rules/pr.md`. See [the rule](.claude/rules/pr.md).\n",
        ),
        (".claude/rules/pr.md", "# Pull requests\n\nFill in the template.\n"),
    ]);
    assert_eq!(folder.run("unify").status, 0);
    let text = folder.read("AGENTS.md");
    let line = "Follow `AGENTS.md#pull-requests`. See [the rule](AGENTS.md#pull-requests).";
    assert!(text.contains(line) && text.contains("# Pull requests\n"), "{text}");
    assert_eq!(folder.run("check --deny-warnings").status, 0);
}

#[test]
fn the_rejected_lines_are_marked_as_removed() {
    for [kept, rejected] in [["AGENTS.md", "CLAUDE.md"], ["CLAUDE.md", "AGENTS.md"]] {
        let folder = committed(&[("AGENTS.md", SHARED), ("CLAUDE.md", &SHARED.replace("100", "80"))]);
        let output = folder.run(&format!("unify --prefer {kept}")).stdout;
        assert!(
            output.contains(&format!("- {rejected}:4")) && output.contains(&format!("+ {kept}:4")),
            "{output}"
        );
    }
}
