//! How `unify` moves skills that have other files.

use crate::folder::Folder;
use crate::unify::{SKILL, committed};

/// Returns a project in which Claude Code has two skills, and Cursor has a third with a script.
fn with_a_script_in_a_skill(instructions: &str, other_files: &[(&str, &str)]) -> Folder {
    let skill = |name: &str| SKILL.replace("ship", name);
    let files = [
        ("CLAUDE.md", "Use tabs.\n"),
        (".claude/skills/a/SKILL.md", &skill("a")),
        (".claude/skills/b/SKILL.md", &skill("b")),
        (".cursor/skills/ship/SKILL.md", &format!("{SKILL}\n{instructions}")),
        (".cursor/skills/ship/scripts/tag.py", "print('tag')\n"),
        (".cursor/skills/ship/scripts/__init__.py", ""),
    ];
    committed(&[&files, other_files].concat())
}

#[test]
fn commands_follow_the_scripts_of_a_moved_skill() {
    let moving = "```sh\npython .cursor/skills/ship/scripts/tag.py --all\ncd \"$ROOT/.cursor/skills/ship\"\n```\n";
    let staying = "\nNot `~/.cursor/skills/ship/a`, `$HOME/.cursor/skills/ship`, `\"$HOME\"/.cursor/skills/ship` or `.cursor/skills/shipping`.\n";
    let folder = with_a_script_in_a_skill(
        &format!("{moving}{staying}"),
        &[(".cursor/skills/ship/more.md", moving)],
    );
    let ran = folder.run("unify --from claude");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    let moved = moving.replace(".cursor", ".claude");
    assert_eq!(
        folder.read(".claude/skills/ship/SKILL.md"),
        format!("{SKILL}\n{moved}{staying}")
    );
    assert_eq!(folder.read(".claude/skills/ship/more.md"), moved);
    assert_eq!(folder.read(".claude/skills/ship/scripts/tag.py"), "print('tag')\n");
    assert!(!folder.root.join(".cursor/skills").exists());
}

/// Runs `unify`, and checks that it leaves the skill `ship` in place for a reason that names `cause`.
#[track_caller]
fn assert_stays(folder: &Folder, cause: &str) {
    let ran = folder.run("unify --from claude");
    assert!(
        ran.stdout.contains(&format!("`{cause}`")),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    assert_eq!(folder.read(".cursor/skills/ship/scripts/tag.py"), "print('tag')\n");
}

#[test]
fn a_skill_whose_script_another_program_may_run_stays() {
    for caller in [
        (
            "package.json",
            r#"{"scripts": {"tag": "python .cursor/skills/ship/scripts/tag.py"}}"#,
        ),
        (
            "Makefile",
            "SKILLS := .cursor/skills\ntag:\n\tpython $(SKILLS)/ship/scripts/tag.py\n",
        ),
        (
            "all.sh",
            "for script in .cursor/skills/*/scripts/tag.py; do python $script; done\n",
        ),
        ("tag.ps1", r"python .\.cursor\skills\ship\scripts\tag.py"),
        ("run.py", "os.path.join('.cursor', 'skills', 'ship')\n"),
        (
            ".cursor/hooks/stop.sh",
            "python \"$(dirname $0)/../skills/ship/scripts/tag.py\"\n",
        ),
    ] {
        assert_stays(&with_a_script_in_a_skill("", &[caller]), caller.0);
    }
    let folder = with_a_script_in_a_skill("", &[(".gitignore", "*.local.json\n")]);
    let settings = r#"{"permissions": {"allow": ["Bash(.cursor/skills/ship/scripts/tag.py)"]}}"#;
    folder.write(".claude/settings.local.json", settings);
    assert_stays(&folder, ".claude/settings.local.json");
}

#[test]
fn a_skill_stays_if_a_document_has_a_partial_path_into_it() {
    for caller in [
        ("README.md", "Run `cd .cursor/skills && python ship/scripts/tag.py`.\n"),
        ("README.md", "```sh\ncd .cursor\n./skills/ship/scripts/tag.py\n```\n"),
        (
            "README.md",
            "```sh\nS=.cursor/skills\npython ${S}/ship/scripts/tag.py\n```\n",
        ),
        (".cursor/commands/release.md", "Read `../skills/ship/SKILL.md`.\n"),
    ] {
        assert_stays(&with_a_script_in_a_skill("", &[caller]), caller.0);
    }

    let link = "We ship/test with [a skill](../skills/ship/SKILL.md#top) in `.cursor/skills`.\n";
    let folder = with_a_script_in_a_skill("", &[(".cursor/notes/all.md", link)]);
    folder.run("unify --from claude");
    assert_eq!(
        folder.read(".cursor/notes/all.md"),
        link.replace("../skills", "../../.claude/skills")
    );
}

#[cfg(unix)]
#[test]
fn a_skill_stays_if_a_link_leads_into_it_or_its_copy_is_not_executable() {
    let folder = with_a_script_in_a_skill("", &[]);
    folder.link("tag", ".cursor/skills/ship/scripts/tag.py").commit();
    assert_stays(&folder, "tag");

    let copy = [
        (".claude/skills/ship/SKILL.md", SKILL),
        (".claude/skills/ship/scripts/tag.py", "print('tag')\n"),
    ];
    let (folder, script) = (
        with_a_script_in_a_skill("", &copy),
        ".cursor/skills/ship/scripts/tag.py",
    );
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(folder.root.join(script), mode).unwrap();
    assert_stays(&folder, script);
}

#[test]
fn skills_that_use_each_others_files_move_or_stay_together() {
    let own_file = ".cursor/skills/ship/SKILL.md";
    let shared = [
        (".cursor/skills/_shared/notes.md", "Notes.\n"),
        (".cursor/mcp.json", "{}"),
    ];
    assert_stays(
        &with_a_script_in_a_skill("See [this](../_shared/notes.md).\n", &shared),
        own_file,
    );
    assert_stays(&with_a_script_in_a_skill("Read `../../mcp.json`.\n", &shared), own_file);

    let (other_file, other) = (".cursor/skills/test/SKILL.md", SKILL.replace("ship", "test"));
    let calling = format!("{other}Run `../ship/scripts/tag.py`.\n");
    for (instructions, other, cause) in [
        ("", &calling, other_file),
        ("Read `../test/SKILL.md`.\n", &other, own_file),
    ] {
        let folder = with_a_script_in_a_skill(instructions, &[(other_file, other)]);
        folder.write(".cursor/skills/test/logo.png", b"\x89PNG").commit();
        assert_stays(&folder, cause);
        folder.git("rm -q .cursor/skills/test/logo.png");
        folder.run("unify --from claude");
        assert!(!folder.root.join(".cursor/skills").exists());
    }
}

#[test]
fn paths_follow_in_any_markdown_file_unless_they_mean_a_nested_skill() {
    let nested = "Run `.cursor/skills/ship/scripts/tag.py`.\n";
    let guide = "Run `python ../.cursor/skills/ship/scripts/tag.py`, `<repo>/.cursor/skills/ship` or `.cursor\\skills\\ship`.\n";
    let folder = with_a_script_in_a_skill(
        "",
        &[
            ("docs/guide.md", guide),
            ("lib/CLAUDE.md", nested),
            ("lib/.cursor/skills/ship/SKILL.md", SKILL),
            ("lib/.cursor/skills/ship/scripts/tag.py", ""),
        ],
    );
    let ran = folder.run("unify --from claude");
    assert_eq!(folder.read("docs/guide.md"), guide.replace(".cursor", ".claude"));
    assert_eq!(folder.read("lib/AGENTS.md"), nested);
    assert!(
        ran.stdout.contains("it is not directly in a skills folder"),
        "{}",
        ran.stdout
    );
}

#[test]
fn copies_that_differ_only_in_their_own_path_are_one() {
    let command = |top: &str| format!("Run `{top}/skills/ship/scripts/tag.py`.\n");
    let own = format!("{SKILL}\n{}", command(".claude"));
    let folder = with_a_script_in_a_skill(
        &command(".cursor"),
        &[
            (".claude/skills/ship/SKILL.md", &own),
            (".claude/skills/ship/more.md", &command(".claude")),
            (".cursor/skills/ship/more.md", &command(".cursor")),
        ],
    );
    folder.run("unify --from claude");
    assert_eq!(folder.read(".claude/skills/ship/SKILL.md"), own);
    assert!(!folder.root.join(".cursor/skills").exists());
}

#[test]
fn templates_in_a_skill_are_not_merged() {
    let templates = [
        (".claude/skills/a/AGENTS.md", "One.\n"),
        (".claude/skills/a/CLAUDE.md", "Two.\n"),
    ];
    let folder = with_a_script_in_a_skill("", &templates);
    assert_eq!(folder.run("unify --from claude").status, 0);
    for (file, text) in templates {
        assert_eq!(folder.read(file), text);
    }
}

#[cfg(unix)]
#[test]
fn a_moved_script_stays_executable() {
    use std::os::unix::fs::PermissionsExt;

    use serde_json::json;

    use crate::client::Client;
    let [old, new] = [".cursor", ".claude"].map(|top| format!("{top}/skills/ship/tag it.sh"));
    let project = || {
        let folder = with_a_script_in_a_skill("", &[(&old, "#!/bin/sh\n")]);
        std::fs::set_permissions(folder.root.join(&old), PermissionsExt::from_mode(0o755)).unwrap();
        folder.commit();
        folder
    };
    let is_executable = |folder: &Folder, file: &str| {
        std::fs::metadata(folder.root.join(file)).unwrap().permissions().mode() & 0o100 != 0
    };

    let (written, patched, edited) = (project(), project(), project());
    written.run("unify");
    patched
        .write("../unify.patch", patched.run("unify --diff").stdout)
        .git("apply ../unify.patch");
    assert_eq!(written.files_below(".claude"), patched.files_below(".claude"));
    assert!(!patched.root.join(".cursor/skills").exists());
    let mut client = Client::start_with(
        edited.command(),
        &edited.root,
        json!({"capabilities": {"experimental": {"whichrulesWrites": true}}}),
    );
    client.open("CLAUDE.md", &edited.read("CLAUDE.md"));
    let arguments = json!([client.uri("CLAUDE.md")]);
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.unify", "arguments": arguments}),
    );
    for folder in [&written, &patched, &edited] {
        assert!(is_executable(folder, &new));
        assert!(!is_executable(folder, ".claude/skills/ship/scripts/tag.py"));
    }
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.undo", "arguments": arguments}),
    );
    assert!(is_executable(&edited, &old));
}

#[test]
fn a_skill_stays_if_none_of_the_chosen_agents_reads_it() {
    let folder = committed(&[
        ("CLAUDE.md", "Use tabs.\n"),
        (".claude/skills/ship/SKILL.md", SKILL),
        (".agents/skills/ship/SKILL.md", SKILL),
        (".codex/config.toml", ""),
    ]);
    let ran = folder.run("unify --tool claude");
    assert!(ran.stdout.contains("it is for Codex"), "{}{}", ran.stdout, ran.stderr);
    assert_eq!(folder.read(".agents/skills/ship/SKILL.md"), SKILL);
}

#[test]
fn a_move_warns_if_an_agent_that_is_not_set_up_loses_the_skill() {
    let folder = with_a_script_in_a_skill("", &[(".agents/skills/c/SKILL.md", &SKILL.replace("ship", "c"))]);
    let ran = folder.run("unify --from claude");
    let warning = "Codex would no longer load `.agents/skills/c/SKILL.md`";
    assert!(ran.stderr.contains(warning), "{}{}", ran.stdout, ran.stderr);
    folder.write(
        "whichrules.toml",
        folder.read("whichrules.toml").replace("to = [", "to = [\"codex\", "),
    );
    assert_eq!(folder.run("sync").status, 0);
    assert!(
        folder
            .read(".agents/skills/c/SKILL.md")
            .contains(".claude/skills/c/SKILL.md")
    );
}
