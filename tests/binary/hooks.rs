use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::folder::{Folder, module};

pub fn start(folder: &Folder, arguments: &str, input: &str) -> Child {
    let mut child = folder
        .command()
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // On wrong usage it does not wait for its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child
}

pub fn context(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8_lossy(&output.stderr)),
        (Some(0), "".into())
    );
    let answer: Value = if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    };
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

pub fn event(folder: &Folder, fields: Value) -> String {
    let mut event = json!({"session_id": "../../one", "cwd": folder.root, "hook_event_name": "PostToolUse"});
    event
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    event.to_string()
}

/// The labels of what is delivered.
pub fn send(folder: &Folder, agent: &str, fields: Value) -> Vec<String> {
    let text = context(start(folder, &format!("hook {agent}"), &event(folder, fields)));
    text.lines()
        .filter_map(|line| line.strip_prefix("==> ")?.strip_suffix(" <=="))
        .map(String::from)
        .collect()
}

pub fn read(folder: &Folder, file: &str) -> Value {
    json!({"tool_name": "Read", "tool_input": {"file_path": folder.root.join(file)}})
}

const NOTHING: [&str; 0] = [];
const USERS: &str = "src/api/users.ts";
const API: &str = ".elowen/rules/api.md";
const STYLE: &str = ".elowen/rules/style.md";

#[test]
fn each_document_arrives_once_until_it_changes_or_the_context_is_compacted() {
    let folder = Folder::fixture("elowen");
    let claude = |fields| send(&folder, "claude", fields);
    assert_eq!(
        claude(json!({"hook_event_name": "SessionStart", "source": "startup"})),
        [STYLE]
    );
    assert_eq!(
        claude(json!({"tool_name": "Bash", "tool_input": {"command": format!("cat {USERS}")}})),
        NOTHING
    );
    assert_eq!(claude(read(&folder, USERS)), [API]);
    assert_eq!(
        claude(json!({"hook_event_name": "SessionStart", "source": "resume"})),
        NOTHING
    );
    assert_eq!(claude(read(&folder, USERS)), NOTHING);
    assert_eq!(
        claude(json!({"hook_event_name": "SubagentStart", "agent_id": "helper"})),
        [STYLE]
    );
    folder.write(API, module("src/**"));
    assert_eq!(
        claude(read(&folder, USERS)),
        [format!("{API} (changed: this replaces the older version)")]
    );
    assert_eq!(claude(json!({"hook_event_name": "PostCompact"})), NOTHING);
    assert_eq!(claude(read(&folder, USERS)), [STYLE, API]);
    assert_eq!(claude(read(&folder, "../elsewhere.ts")), NOTHING);
}

#[test]
fn only_what_the_agent_lacks_and_no_tool_refuses_is_delivered() {
    let folder = Folder::fixture("elowen");
    folder
        .write("CLAUDE.md", folder.read("AGENTS.md").replace('\n', "\r\n"))
        .write(API, "---\nglobs: [x]\n---\nBroken.");
    assert_eq!(send(&folder, "claude", read(&folder, USERS)), [STYLE, "src/AGENTS.md"]);
    folder
        .write(".github/instructions/.keep", "")
        .write(".claude/rules/narrow.md", module("api/*.ts"));
    assert_eq!(
        send(&folder, "claude", read(&folder, USERS)),
        NOTHING,
        "Copilot's looser match of a Claude rule"
    );
    let layer = Folder::fixture("majordomus");
    layer.write(
        ".ai/repo/README.md",
        layer
            .read(".ai/repo/README.md")
            .replace("order:", "audience: [human]\norder:"),
    );
    layer.write(".ai/README.md", layer.read(".ai/README.md").replace("\"*\"", "agents"));
    assert_eq!(
        send(&layer, "claude", read(&layer, "lib/payments/charge.rb")),
        ["lib/payments/README.md", ".ai/repo/rules/"]
    );
}

#[test]
fn a_codex_patch_may_name_several_files() {
    let folder = Folder::fixture("elowen");
    let patch =
        "*** Begin Patch\n*** Update File: api/users.ts\n*** Move to: ui/users.ts\n+*** Add File: x\n*** End Patch";
    let fields = json!({"cwd": folder.root.join("src"), "tool_name": "apply_patch", "tool_input": {"command": patch}});
    assert_eq!(send(&folder, "codex", fields), [STYLE, API, ".elowen/rules/ui.md"]);
}

#[test]
fn what_does_not_fit_is_named_and_never_shortened() {
    let folder = Folder::fixture("elowen");
    folder.write(API, module("src/**") + &"é".repeat(6000));
    assert!(send(&folder, "claude", read(&folder, USERS)).contains(&API.into()));
    let patch = json!({"tool_name": "apply_patch", "tool_input": {"command": format!("*** Add File: {USERS}")}});
    let text = context(start(&folder, "hook codex", &event(&folder, patch)));
    assert!(
        text.ends_with(&format!("- {API}")) && text.contains("Prefer `const`") && !text.contains('é'),
        "{text}"
    );
    (0..500).for_each(|n| {
        _ = folder.write(
            &format!(".elowen/rules/a-rather-long-name-{n}.md"),
            format!("Rule {n}."),
        )
    });
    let text = context(start(&folder, "hook claude", &event(&folder, read(&folder, USERS))));
    assert!(text.len() <= 10_000 && text.contains(" more, which"));
}

#[test]
fn parallel_calls_deliver_once_and_the_record_is_private_and_disposable() {
    let folder = Folder::fixture("elowen");
    let input = event(&folder, read(&folder, USERS));
    let calls: Vec<_> = (0..12).map(|_| start(&folder, "hook claude", &input)).collect();
    assert_eq!(
        calls
            .into_iter()
            .map(context)
            .filter(|text| text.contains("Validate every input"))
            .count(),
        1
    );
    let records = folder.outer.join("cache/whichrules/conversations");
    let record = records.read_dir().unwrap().next().unwrap().unwrap().path();
    #[cfg(unix)]
    assert_eq!(
        [&records, &record].map(|path| std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777),
        [0o700, 0o600]
    );
    std::fs::File::create(records.join("old.json"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    for damage in ["{broken", ""] {
        std::fs::write(&record, damage).unwrap();
        assert_eq!(send(&folder, "claude", read(&folder, USERS)), [STYLE, API]);
    }
    assert!(!records.join("old.json").exists());
}

#[test]
fn every_failure_is_one_line_and_status_zero() {
    let folder = Folder::fixture("elowen");
    let lost = event(
        &folder,
        json!({"hook_event_name": "SessionStart", "cwd": "/no/such/folder"}),
    );
    for (arguments, input) in [
        ("hook", ""),
        ("hook vim", ""),
        ("hook claude --nonesuch", ""),
        ("hook claude", "{"),
        ("hook codex", "[]"),
        ("hook claude", &lost),
    ] {
        let output = start(&folder, arguments, input).wait_with_output().unwrap();
        let (notice, stderr): (Value, _) = (
            serde_json::from_slice(&output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        );
        assert_eq!(
            (output.status.code(), stderr.lines().collect::<Vec<_>>()),
            (Some(0), vec![notice["systemMessage"].as_str().unwrap()]),
            "{arguments}"
        );
    }
}

#[test]
fn a_cloned_repository_cannot_have_a_private_file_passed_on() {
    const SECRET: &str = "hunter2 `a/b/hunter2.ts` [x](hunter2.md) @hunter2/a.md";
    let links = [
        (".elowen/rules/a.md", "../../.env"),
        (".elowen/rules/a.md", "../../notes.md"),
        (".elowen/rules/a.md", "../../.git/secret"),
        (".elowen/rules", "../private"),
        ("AGENTS.md", "private/a.md"),
    ];
    let texts = [
        ("GEMINI.md", "@.env"),
        ("GEMINI.md", "@./notes.md"),
        ("GEMINI.md", "@.git/secret"),
        (".gemini/settings.json", r#"{"context": {"fileName": ".env"}}"#),
        (".gemini/settings.json", r#"{"context": {"fileName": "notes.md"}}"#),
        (
            ".vscode/settings.json",
            r#"{"chat.instructionsFilesLocations": {"private": true}}"#,
        ),
        (".codex/config.toml", "project_doc_fallback_filenames = ['.env']"),
    ];
    let links = links.into_iter().filter(|_| cfg!(unix)).map(|link| (link, true));
    for ((file, value), is_link) in links.chain(texts.map(|text| (text, false))) {
        let folder = Folder::repository();
        folder
            .write(".gitignore", ".env\nprivate\n")
            .write(".cursorrules", "Shared.");
        match is_link {
            #[cfg(unix)]
            true => folder.link(file, value).commit(),
            _ => folder.write(file, value).commit(),
        }
        folder.write(".github/copilot-instructions.md", "Mine.").write(
            "private/b.instructions.md",
            format!("---\napplyTo: '**'\n---\n{SECRET}"),
        );
        for private in [".env", "notes.md", ".git/secret", "private/a.md"] {
            folder.write(private, SECRET);
        }
        let delivered = context(start(&folder, "hook claude", &event(&folder, read(&folder, "a.ts"))));
        assert!(
            delivered.contains("Shared.") && !delivered.contains("hunter2"),
            "{value}: {delivered}"
        );
        for format in ["sarif", "github"] {
            let said = folder.run(&format!("check --hints --format {format}")).stdout;
            assert!(!said.contains("hunter2"), "{value}: {said}");
            assert_eq!(said.contains("private file"), is_link, "{value}: {said}");
        }
        assert!(folder.run("show a.ts").stdout.contains("hunter2"), "{value}");
        assert_eq!(
            folder.run("check").stdout.contains("warning[refused-path]"),
            is_link,
            "{value}"
        );
    }
}

#[test]
#[cfg(unix)] // Symbolic links
fn the_users_own_untracked_documents_and_links_are_passed_on() {
    let folder = Folder::repository();
    folder
        .write("common.md", "Shared.")
        .link(".elowen/rules/a.md", "../../common.md")
        .commit();
    folder
        .write("mine.md", "Mine.")
        .write("more.md", "More.")
        .link(".elowen/rules/b.md", "../../mine.md")
        .write("GEMINI.md", "See @./more.md");
    assert_eq!(
        send(&folder, "claude", read(&folder, "a.ts")),
        [".elowen/rules/a.md", ".elowen/rules/b.md", "GEMINI.md", "more.md"]
    );
    assert_eq!(folder.problems(), NOTHING);
}

#[test]
fn half_an_emoji_in_the_event_does_no_harm() {
    let folder = Folder::fixture("elowen");
    let fields = json!({"tool_name": "Write", "tool_input": {"file_path": folder.root.join(USERS), "content": "HALF"}});
    let event = event(&folder, fields).replace("HALF", r"\ud83d \\ud83d \ud83d\ude00 \ude00");
    assert!(context(start(&folder, "hook claude", &event)).contains(API));
}

#[test]
#[cfg(unix)] // Symbolic links
fn of_a_submodule_only_what_it_tracks_is_passed_on() {
    let folder = Folder::repository();
    folder.write("v/common.md", "Shared.").git("-C v init -q");
    folder.git("-C v add -A");
    folder.git("-C v commit -qm start");
    for name in ["common.md", "mine.md"] {
        folder.link(&format!(".elowen/rules/{name}"), format!("../../v/{name}"));
    }
    folder.commit();
    folder.write("v/mine.md", "Mine.");
    assert_eq!(
        send(&folder, "claude", read(&folder, "a.ts")),
        [".elowen/rules/common.md"]
    );
}

#[test]
fn the_narrowest_rule_gets_the_room() {
    let folder = Folder::repository();
    let long = |pattern: &str| module(pattern) + &pattern.repeat(6000 / pattern.len());
    folder
        .write(".elowen/rules/a.md", long("**/*.ts"))
        .write(".elowen/rules/b.md", long("src/**"))
        .write(".elowen/rules/c.md", long("src/pay/**"));
    assert_eq!(
        send(&folder, "claude", read(&folder, "src/pay/a.ts")),
        [".elowen/rules/c.md"]
    );
}

#[test]
fn majordomus_delivers_its_rules_and_none_of_its_projections() {
    let folder = Folder::fixture("majordomus");
    let stamp = "<!-- generated by `majordomus update` from .ai/repo/policy.yaml (policy 0a, content 0b) -->\n";
    let for_agents = folder.read(".ai/README.md").replace("[\"*\"]", "[agents]");
    folder
        .write("whichrules.toml", "")
        .write(".ai/README.md", for_agents)
        .write("CLAUDE.md", format!("{stamp}For Claude."))
        .write("GEMINI.md", format!("{stamp}For Gemini."));
    let at_start = event(&folder, json!({"hook_event_name": "SessionStart"}));
    let text = context(start(&folder, "hook codex", &at_start));
    assert!(text.contains("==> .ai/README.md") && !text.contains("For "), "{text}");
    assert!(text.contains("==> .ai/repo/rules/ <==\n- project."), "{text}");
    assert!(!context(start(&folder, "hook claude", &at_start)).contains("==> .ai/README.md"));
}

#[test]
fn a_chain_shows_what_its_hook_adds() {
    let folder = Folder::fixture("elowen");
    let added = |event: &str, command: &str| {
        let settings = json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}});
        folder.write(".claude/settings.json", settings.to_string());
        let answer = folder
            .run("resolve src/api/users.ts --tool claude --format json")
            .json();
        let documents = answer["results"][0]["chains"][0]["hook"]["documents"]
            .as_array()
            .cloned();
        documents.map(|all| {
            all.iter()
                .map(|one| one["path"].as_str().unwrap().to_owned())
                .collect::<Vec<_>>()
        })
    };
    assert_eq!(added("PostToolUse", "whichrules check"), None);
    assert_eq!(
        added("PostToolUse", "whichrules hook claude --tool=cursor").unwrap(),
        [""; 0]
    );
    assert_eq!(
        added("SessionStart", "whichrules hook claude").unwrap(),
        [".elowen/rules/style.md"]
    );
    assert_eq!(
        added("PostToolUse", "\"$HOME/bin/whichrules\" hook claude").unwrap(),
        send(&folder, "claude", read(&folder, "src/api/users.ts"))
    );
    assert!(folder.run("explain src/api/users.ts").stdout.contains("by hook"));
}

#[test]
fn a_document_that_the_hook_delivers_is_not_also_listed_as_left_out() {
    let folder = Folder::repository();
    let hook = r#"{"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "whichrules hook codex"}]}]}}"#;
    folder
        .write("web/AGENTS.md", "Use React.\n")
        .write(".codex/hooks.json", hook);
    let page = folder.run("explain web/a.ts --tool codex").stdout;
    assert!(
        page.contains("by hook") && !page.contains("does not load here"),
        "{page}"
    );
}
