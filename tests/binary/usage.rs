//! `usage` and `explain --recorded`, on small invented transcripts.

use serde_json::{Value, json};

use crate::client::Client;
use crate::folder::{Folder, with_slashes};

/// A text that stands for every prompt, reply and file in a transcript, and must appear in no output.
const CANARY: &str = "canary-7f3a";
/// A time after any file of a test was written.
const LATER: &str = "2200-01-01T10:00:00.123Z";
const EARLIER: &str = "2001-01-01T10:00:00Z";
const DB_RULE: &str = ".claude/rules/db.md";

fn project() -> Folder {
    let folder = Folder::repository();
    let skill = |name: &str| format!("---\nname: {name}\ndescription: Does it.\n---\nSteps.\n");
    folder
        .write("CLAUDE.md", "<!-- A note. -->\n\n@AGENTS.md\n")
        .write("AGENTS.md", "Be brief.\n")
        .write("web/AGENTS.md", "Use React.\n")
        .write("web/CLAUDE.md", "@AGENTS.md\n")
        .write(DB_RULE, "---\npaths: [\"db/**\"]\n---\nUse cents.\n")
        .write(".claude/skills/ship/SKILL.md", skill("ship"))
        .write(".claude/skills/idle/SKILL.md", skill("idle"))
        .write(".agents/skills/ship/SKILL.md", skill("ship"))
        .write("db/a.sql", "")
        .write("web/a.ts", "");
    folder.commit();
    folder
}

fn absolute(folder: &Folder, file: &str) -> String {
    with_slashes(&folder.root.join(file)).trim_end_matches('/').to_owned()
}

fn save(folder: &Folder, file: &str, records: impl Iterator<Item = Value>) {
    folder.write(
        &format!("../home/{file}"),
        records.map(|record| format!("{record}\n")).collect::<String>(),
    );
}

fn claude_file(start: &str, id: &str) -> String {
    format!(
        ".claude/projects/{}/{id}.jsonl",
        start.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    )
}

fn save_claude(folder: &Folder, start: &str, id: &str, time: &str, records: Vec<Value>) {
    let prompt = json!({"type": "user", "message": {"content": CANARY}});
    let stamped = [prompt].into_iter().chain(records).map(|mut record| {
        (record["cwd"], record["timestamp"], record["version"]) = (json!(start), json!(time), json!("2.1.0"));
        record
    });
    save(folder, &claude_file(start, id), stamped);
}

fn attachment(fields: Value) -> Value {
    json!({"type": "attachment", "attachment": fields})
}

fn launch(root: &str) -> Vec<Value> {
    let files = [("CLAUDE.md", "@AGENTS.md"), ("AGENTS.md", "Be brief.")];
    let files = files.map(|(file, text)| json!({"path": format!("{root}/{file}"), "content": text}));
    vec![
        attachment(json!({"type": "skill_listing", "names": ["ship", "idle", CANARY], "content": CANARY})),
        attachment(json!({"type": "instructions", "files": files})),
    ]
}

fn call(name: &str, input: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": CANARY}, {"type": "tool_use", "id": "call", "name": name, "input": input}]}})
}

fn touch(name: &str, root: &str, file: &str) -> Value {
    call(
        name,
        json!({"file_path": format!("{root}/{file}"), "new_string": CANARY}),
    )
}

fn db_rule(root: &str, text: &str) -> Value {
    attachment(json!({"type": "nested_memory", "path": format!("{root}/{DB_RULE}"), "content": {"content": text}}))
}

/// Returns a project with one conversation of Claude Code, which does `steps` after its launch.
fn with_conversation(time: &str, steps: impl Fn(&str) -> Vec<Value>) -> Folder {
    let folder = project();
    let root = absolute(&folder, "");
    save_claude(&folder, &root, "one", time, [launch(&root), steps(&root)].concat());
    folder
}

fn save_codex(folder: &Folder, id: &str, start: &str, payloads: Vec<(&str, Value)>) {
    let meta = (
        "session_meta",
        json!({"session_id": id, "cwd": start, "cli_version": "0.1.0", "base_instructions": CANARY}),
    );
    let records = [meta]
        .into_iter()
        .chain(payloads)
        .map(|(kind, payload)| json!({"timestamp": LATER, "type": kind, "payload": payload}));
    save(
        folder,
        &format!(".codex/sessions/2200/01/01/rollout-{id}.jsonl"),
        records,
    );
}

fn codex_steps(root: &str, documents: &str) -> Vec<(&'static str, Value)> {
    let listing = format!("- `r0` = `{root}/.agents/skills`\n- ship: (file: r0/ship/SKILL.md)");
    let completed = |item| ("event_msg", json!({"type": "item_completed", "item": item}));
    vec![
        (
            "world_state",
            json!({"state": {"agents_md": {"text": documents}, "host_skills": {"body": listing}}}),
        ),
        completed(
            json!({"type": "CommandExecution", "cwd": format!("file://{}", root.replace(' ', "%20")), "aggregated_output": CANARY,
            "parsed_cmd": [{"type": "read", "cmd": CANARY, "path": ".agents/skills/ship/SKILL.md"}]}),
        ),
        completed(json!({"type": "FileChange", "changes": {format!("{root}/web/a.ts"): {"content": CANARY}}})),
    ]
}

/// Returns the values of `keys` in each entry of one list of the report, as one line each.
fn rows(report: &Value, keys: &[&str]) -> Vec<String> {
    let row = |entry: &Value| Vec::from_iter(keys.iter().map(|key| entry[key].to_string().replace('"', ""))).join(" ");
    report.as_array().unwrap().iter().map(row).collect()
}

fn usage(folder: &Folder, list: &str, keys: &[&str]) -> Vec<String> {
    rows(&folder.run("usage --format json").json()[list], keys)
}

fn recorded(folder: &Folder, keys: &[&str]) -> String {
    let answer = folder.run("explain db/a.sql --recorded --format json").json();
    rows(&answer["results"][0]["conversation"]["documents"], keys)
        .pop()
        .unwrap()
}

#[test]
fn counts_are_of_conversations_with_their_sub_agents_and_worktrees() {
    let folder = with_conversation(LATER, |root| {
        vec![
            touch("Read", root, "db/a.sql"),
            db_rule(root, "Use cents."),
            db_rule(root, "Use cents."),
            call("Skill", json!({"skill": "ship"})),
        ]
    });
    let root = absolute(&folder, "");
    save_claude(
        &folder,
        &root,
        "one/subagents/agent-1",
        LATER,
        vec![db_rule(&root, "Use cents.")],
    );
    folder.git("worktree add -q ../tree");
    let tree = with_slashes(&folder.outer.join("tree"));
    save_claude(&folder, &tree, "two", LATER, launch(&tree));
    let sibling = format!("{root}-other");
    save_claude(&folder, &sibling, "three", LATER, launch(&sibling));

    assert_eq!(
        usage(&folder, "tools", &["tool", "conversations", "unreadable"]),
        ["claude 2 0", "codex 0 0"]
    );
    assert_eq!(
        usage(&folder, "documents", &["path", "loaded"]),
        [
            ".claude/rules/db.md 1",
            "AGENTS.md 2",
            "CLAUDE.md 2",
            "web/AGENTS.md 0",
            "web/CLAUDE.md 0"
        ]
    );
    assert_eq!(usage(&folder, "documents", &["last"])[0], "2200-01-01T10:00:00Z");
    assert_eq!(
        usage(&folder, "skills", &["name", "listed", "used"]),
        ["idle 2 0", "ship 2 1"]
    );
    assert!(
        folder
            .run("usage")
            .stdout
            .contains("Listed every time and not used in these conversations, at ≈5 tokens a conversation:\n    idle")
    );
}

#[test]
fn a_miss_has_its_cause() {
    let compaction = || json!({"type": "system", "subtype": "compact_boundary"});
    let failure = || json!({"type": "user", "message": {"content": [{"tool_use_id": "call", "is_error": true}]}});
    for (steps, cause) in [
        ("read rule edit", None),
        ("edit rule edit", None),
        ("edit failure", None),
        ("edit rule", Some("only after the edit")),
        ("edit", Some("without reading it")),
        ("read rule compaction edit", Some("a compaction dropped it")),
        ("read edit", Some("Claude Code 2.1.0 did not load it")),
    ] {
        let folder = with_conversation(LATER, |root| {
            let step = |name| match name {
                "read" => touch("Read", root, "db/a.sql"),
                "edit" => touch("Edit", root, "db/a.sql"),
                "rule" => db_rule(root, "Use cents."),
                "failure" => failure(),
                _ => compaction(),
            };
            steps.split(' ').map(step).collect()
        });
        let misses = usage(&folder, "misses", &["document", "cause"]);
        assert_eq!(misses.len(), usize::from(cause.is_some()), "{steps}: {misses:?}");
        assert!(
            cause.is_none_or(|cause| misses[0].starts_with(DB_RULE) && misses[0].contains(cause)),
            "{steps}: {misses:?}"
        );
    }
}

#[test]
fn codex_misses_a_nested_file_unless_it_starts_there() {
    let folder = project();
    let root = absolute(&folder, "");
    save_codex(&folder, "one", &root, codex_steps(&root, "Be brief.\n"));
    save_codex(
        &folder,
        "two",
        &format!("{root}/web"),
        codex_steps(&root, "Be brief.\n\nUse React.\n"),
    );
    save_codex(&folder, "other", "/elsewhere", codex_steps("/elsewhere", "Be brief.\n"));
    assert_eq!(
        usage(&folder, "documents", &["tool", "path", "loaded"]),
        ["codex AGENTS.md 2", "codex web/AGENTS.md 1"]
    );
    assert_eq!(usage(&folder, "skills", &["name", "listed", "used"]), ["ship 2 2"]);
    assert_eq!(
        usage(&folder, "misses", &["document", "conversations", "examples"]),
        ["web/AGENTS.md 1 [web/a.ts]"]
    );
    assert!(usage(&folder, "misses", &["remedy"])[0].starts_with("start Codex in `web/`"));
}

#[test]
fn a_document_that_changed_since_is_no_disagreement() {
    let keys = ["path", "recorded", "before_first_edit", "changed_since", "disagrees"];
    let with_rule = |text: &'static str| {
        move |root: &str| {
            vec![
                touch("Read", root, "db/a.sql"),
                db_rule(root, text),
                touch("Edit", root, "db/a.sql"),
            ]
        }
    };
    let without_rule = |root: &str| vec![touch("Read", root, "db/a.sql")];
    for (folder, expected) in [
        (
            with_conversation(LATER, with_rule("Use cents.\n")),
            "on-touch true false false",
        ),
        (
            with_conversation(EARLIER, with_rule("Use floats.\n")),
            "on-touch true true false",
        ),
        (with_conversation(EARLIER, without_rule), "null null true false"),
        (with_conversation(LATER, without_rule), "null null false true"),
    ] {
        assert_eq!(recorded(&folder, &keys), format!("{DB_RULE} {expected}"));
    }
}

#[test]
fn a_rule_that_is_newer_than_the_conversation_was_not_missed() {
    let folder = Folder::repository();
    folder
        .write("CLAUDE.md", "@AGENTS.md\n")
        .write("AGENTS.md", "Be brief.\n")
        .write("db/a.sql", "");
    folder.git("add -A");
    folder.git("commit -qm Start --date=2000-01-01T00:00:00Z");
    folder
        .write(DB_RULE, "---\npaths: [\"db/**\"]\n---\nUse cents.\n")
        .commit();
    let root = absolute(&folder, "");
    save_claude(
        &folder,
        &root,
        "one",
        EARLIER,
        [launch(&root), vec![touch("Edit", &root, "db/a.sql")]].concat(),
    );
    assert_eq!(usage(&folder, "misses", &["document"]), [""; 0]);
    assert!(recorded(&folder, &["cause"]).contains("added since"));
    assert!(folder.run("usage --since 30").stdout.starts_with("No conversation"));
}

#[test]
fn an_unknown_format_never_reads_as_unused() {
    let folder = project();
    let root = absolute(&folder, "");
    let renamed = json!({"type": "attachment", "attachment": {"type": "new_kind"}, "rendered": [{"content": "<system-reminder>\nContents of x"}]});
    let reshaped = attachment(json!({"type": "nested_memory", "file": "x"}));
    save_claude(&folder, &root, "old", LATER, vec![touch("Edit", &root, "db/a.sql")]);
    save_claude(
        &folder,
        &root,
        "renamed",
        LATER,
        [launch(&root), vec![renamed]].concat(),
    );
    save_claude(
        &folder,
        &root,
        "reshaped",
        LATER,
        [launch(&root), vec![reshaped]].concat(),
    );
    save(
        &folder,
        &claude_file(&root, "new"),
        [json!({"kind": "turn"})].into_iter(),
    );
    save_claude(&folder, &root, "abandoned", LATER, Vec::new());
    save_codex(
        &folder,
        "old",
        &root,
        vec![("response_item", json!({"type": "message", "role": "assistant"}))],
    );
    assert_eq!(
        usage(&folder, "tools", &["conversations", "unreadable"]),
        ["0 4", "0 1"]
    );
    let (report, page) = (folder.run("usage --format json").json(), folder.run("usage").stdout);
    assert_eq!(
        [&report["documents"], &report["skills"], &report["misses"]],
        [&json!([]); 3]
    );
    assert!(
        page.contains("4 conversations could not be understood") && !page.contains("Not loaded"),
        "{page}"
    );
}

#[test]
fn unknown_damaged_oversized_and_unfinished_records_are_skipped() {
    let folder = with_conversation(LATER, |root| {
        vec![json!({"type": "novelty", "message": 1}), db_rule(root, "Use cents.")]
    });
    let file = format!("../home/{}", claude_file(&absolute(&folder, ""), "one"));
    let picture = json!({"type": "user", "message": {"content": "x".repeat(9 << 20)}});
    folder.write(
        &file,
        format!(
            "{{\"type\": \"us\n{picture}\n{}{{\"type\": \"attachment\", \"atta",
            folder.read(&file).replace('\n', "\r\n")
        ),
    );
    assert_eq!(usage(&folder, "tools", &["conversations", "unreadable"])[0], "1 0");
    assert_eq!(usage(&folder, "documents", &["loaded"])[0], "1");
}

#[test]
fn no_text_of_a_transcript_is_printed_logged_or_stored() {
    let folder = with_conversation(LATER, |root| {
        let hook = format!(
            "This project keeps the following rules for the files that you are working on. Each is labelled with its path.\n\n==> {CANARY} <==\n"
        );
        vec![
            touch("Edit", root, "db/a.sql"),
            db_rule(root, CANARY),
            attachment(json!({"type": "hook_additional_context", "content": [hook]})),
            call("Skill", json!({"skill": CANARY})),
            touch("Read", "/elsewhere", CANARY),
        ]
    });
    let root = absolute(&folder, "");
    save_codex(&folder, "one", &root, codex_steps(&root, CANARY));
    for arguments in [
        "usage --all",
        "usage --format json",
        "explain . db/a.sql web/a.ts --recorded",
        "explain db/a.sql --recorded --format json",
    ] {
        let ran = folder.finish(
            folder
                .command()
                .args(arguments.split(' '))
                .env("WHICHRULES_LOG", "trace"),
        );
        assert!(
            ran.stdout.contains(DB_RULE),
            "{arguments}: {}{}",
            ran.stdout,
            ran.stderr
        );
        assert!(
            !ran.stdout.contains(CANARY) && !ran.stderr.contains(CANARY),
            "{arguments}"
        );
    }
    let mut client = Client::start_with(folder.command(), &folder.root, json!({"capabilities": {}}));
    let uri = client.uri("db/a.sql");
    for command in ["whichrules.usage", "whichrules.recorded"] {
        client.request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": [uri]}),
        );
    }
    let stored = folder
        .files_below("../cache")
        .into_values()
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let stored: Vec<String> = stored.collect();
    assert_eq!(
        stored
            .iter()
            .filter(|text| text.contains("only after the edit"))
            .count(),
        2
    );
    assert!(stored.iter().all(|text| !text.contains(CANARY)));
}

#[test]
fn no_other_command_shows_what_a_transcript_holds() {
    let folder = with_conversation(LATER, |root| vec![touch("Edit", root, "db/a.sql")]);
    let outputs = || {
        [
            "check --format github",
            "audit --personal",
            "explain db/a.sql --personal --all",
            "show db/a.sql",
        ]
        .map(|arguments| folder.run(arguments).stdout)
    };
    let with_transcript = outputs();
    std::fs::remove_dir_all(folder.outer.join("home/.claude/projects")).unwrap();
    assert_eq!(outputs(), with_transcript);
}

#[test]
fn a_codex_document_that_has_grown_since_was_loaded() {
    let folder = project();
    let root = absolute(&folder, "");
    save_codex(&folder, "one", &root, codex_steps(&root, "Be brief.\n"));
    let file = "../home/.codex/sessions/2200/01/01/rollout-one.jsonl";
    folder.write(
        file,
        [
            b"\xef\xbb\xbf",
            folder.read(file).replace(LATER, EARLIER).as_bytes(),
            b"{\"type\":\"x\xff\"}\n",
        ]
        .concat(),
    );
    folder.write("AGENTS.md", "Be brief.\nBe kind.\nBe right.\n");
    assert_eq!(usage(&folder, "documents", &["path", "loaded"])[0], "AGENTS.md 1");
}

#[test]
fn a_renamed_rule_is_no_disagreement() {
    let folder = with_conversation(LATER, |root| vec![touch("Read", root, "db/a.sql")]);
    folder.git("mv .claude/rules/db.md .claude/rules/sql.md");
    assert_eq!(recorded(&folder, &["path", "disagrees"]), ".claude/rules/sql.md false");
}

#[test]
fn a_personal_skill_or_a_failed_call_is_no_use_of_the_projects_skill() {
    let base = json!({"type": "user", "isMeta": true, "message": {"content": "Base directory for this skill: /elsewhere/skills/ship\n"}});
    let failure = json!({"type": "user", "message": {"content": [{"tool_use_id": "call", "is_error": true}]}});
    for result in [base, failure] {
        let folder = with_conversation(LATER, |_| vec![call("Skill", json!({"skill": "ship"})), result.clone()]);
        assert_eq!(usage(&folder, "skills", &["name", "used"]), ["idle 0", "ship 0"]);
    }
}

#[test]
fn since_keeps_an_old_conversation_that_went_on() {
    let folder = with_conversation(EARLIER, |_| Vec::new());
    let file = format!("../home/{}", claude_file(&absolute(&folder, ""), "one"));
    let prompt = json!({"type": "user", "timestamp": LATER, "message": {"content": "More."}});
    folder.write(&file, format!("{}{prompt}\n", folder.read(&file)));
    assert!(
        folder
            .run("usage --since 1")
            .stdout
            .starts_with("Claude Code: 1 conversation")
    );
}

#[cfg(unix)]
#[test]
fn a_deleted_untracked_settings_file_is_no_disagreement() {
    let folder = with_conversation(EARLIER, |root| vec![touch("Read", root, "db/a.sql")]);
    folder.write(".claude/settings.local.json", "{}");
    for path in [
        "CLAUDE.md",
        "AGENTS.md",
        DB_RULE,
        ".claude/settings.local.json",
        ".claude",
    ] {
        let file = std::fs::File::open(folder.root.join(path)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    assert_eq!(recorded(&folder, &["disagrees"]), "true");
    std::fs::remove_file(folder.root.join(".claude/settings.local.json")).unwrap();
    assert_eq!(recorded(&folder, &["disagrees"]), "false");
}

#[test]
fn a_new_personal_document_leaves_earlier_conversations_understood() {
    let folder = Folder::repository();
    let root = absolute(&folder, "");
    folder.write("../home/.claude/CLAUDE.md", "Be brief.\n");
    save_claude(&folder, &root, "before", EARLIER, vec![touch("Read", &root, "a.ts")]);
    assert_eq!(usage(&folder, "tools", &["conversations", "unreadable"])[0], "1 0");
    save_claude(&folder, &root, "after", LATER, vec![touch("Read", &root, "a.ts")]);
    assert_eq!(usage(&folder, "tools", &["conversations", "unreadable"])[0], "1 1");
}

#[test]
fn a_codex_transcript_in_an_unknown_format_counts_only_where_it_may_belong() {
    let folder = project();
    let first_records = [
        ("here", json!({"meta": {"cwd": absolute(&folder, "")}})),
        ("elsewhere", json!({"meta": {"cwd": "/elsewhere"}})),
        ("unknown", json!({"id": "1"})),
    ];
    for (id, record) in first_records {
        save(
            &folder,
            &format!(".codex/sessions/rollout-{id}.jsonl"),
            [record].into_iter(),
        );
    }
    assert_eq!(usage(&folder, "tools", &["unreadable"]), ["0", "2"]);
    let page = folder.run("usage").stdout;
    assert!(
        page.contains("1 conversation could not") && page.contains("1 conversation of an unknown project"),
        "{page}"
    );
}
