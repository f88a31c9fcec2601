//! What the audit and the other reports lead with, and how they fit a pipe or a browser.

use serde_json::json;

use crate::client::Client;
use crate::folder::Folder;

#[test]
fn the_audit_leads_with_the_largest_loss_and_counts_a_pointer_as_no_rule() {
    let folder = Folder::repository();
    let rules: String = (0..300)
        .map(|number| format!("- Keep table {number} free of triggers.\n"))
        .collect();
    folder
        .write("AGENTS.md", "Read `./CLAUDE.md`.\n")
        .write("CLAUDE.md", rules)
        .write(".codex/config.toml", "");
    let audit = folder.run("audit").stdout;
    assert!(
        audit.contains("\nCodex misses rules that other agents get\n  CLAUDE.md\n"),
        "{audit}"
    );
    assert!(!audit.contains("Claude Code misses"), "{audit}");
}

#[test]
fn a_short_rule_beside_a_pointer_is_still_a_rule() {
    for text in [
        "@AGENTS.md\n\n<important>\nNever delete the database.\n</important>\n",
        "See AGENTS.md.\n\n提交前必须运行测试，不要修改AGENTS.md。\n",
        "# Never push to main\n\nSee AGENTS.md.\n",
        "Do all work on main only. See AGENTS.md.\n",
    ] {
        let folder = Folder::repository();
        folder
            .write("AGENTS.md", "Use tabs.\n")
            .write(".codex/config.toml", "")
            .write("CLAUDE.md", text);
        let drift = folder.run("drift").stdout;
        assert!(
            drift.contains("Codex misses") && drift.contains("move the rules into `AGENTS.md`"),
            "{text}: {drift}"
        );
    }
}

#[test]
fn the_audits_fixes_work_in_the_order_in_which_they_are_printed() {
    let folder = Folder::repository();
    folder
        .write(
            ".cursor/rules/a.mdc",
            "---\nglobs: src/**\n---\nUse cents for every amount in this folder.\n",
        )
        .write(".claude/settings.json", "{}")
        .write(".github/instructions/.keep", "")
        .write("src/a.ts", "");
    let audit = folder.run("audit").stdout;
    let commands: Vec<&str> = audit
        .split('`')
        .filter_map(|span| span.strip_prefix("whichrules sync"))
        .collect();
    assert!(!commands.is_empty(), "{audit}");
    for arguments in commands {
        assert_eq!(folder.run(&format!("sync{arguments}")).status, 0, "{arguments}");
    }
    assert_eq!(folder.run("drift --check").status, 0);
}

#[test]
fn a_document_that_an_agent_cannot_decode_is_a_problem_for_its_files() {
    let folder = Folder::repository();
    folder.write("CLAUDE.md", b"\xff\xfeB\0e\0 \0b\0r\0i\0e\0f\0");
    assert!(Client::start(&folder).lens("a.ts").contains("⚠ 1 unreadable"));
    assert!(folder.run("explain a.ts").stdout.contains("UTF-16"));
    for (phrase, verdict) in [
        ("brief", "may be in a document that cannot be read"),
        ("CLAUDE.md", "Claude Code: no."),
    ] {
        let said = folder.run(&format!("explain a.ts --rule {phrase}")).stdout;
        assert!(said.contains(verdict) && said.contains("UTF-16"), "{said}");
    }
}

#[test]
fn the_audit_names_a_missed_skill() {
    let folder = Folder::repository();
    folder
        .write("CLAUDE.md", "@AGENTS.md\n")
        .write("AGENTS.md", "Be brief.\n")
        .write(
            ".agents/skills/ship/SKILL.md",
            "---\nname: ship\ndescription: Ships.\n---\nShip it.\n",
        );
    let audit = folder.run("audit").stdout;
    assert!(
        audit.contains("1 skill is not available to every agent") && audit.contains("Claude Code cannot use it"),
        "{audit}"
    );
}

#[test]
fn the_command_that_the_audit_names_lists_just_the_unreached_rules_with_their_whole_paths() {
    let folder = Folder::repository();
    let name = |number: usize| format!(".claude/rules/{}{number}.md", "long-name-".repeat(12));
    for number in 0..5 {
        folder.write(
            &name(number),
            format!("---\npaths: [\"gone{number}/**\"]\n---\nRule {number}.\n"),
        );
    }
    folder.write("CLAUDE.md", "Be brief.\n");
    let audit = folder.run("audit").stdout;
    assert!(
        audit.contains("`whichrules list --unreached`") && audit.contains(&name(0)),
        "{audit}"
    );
    let listed = folder.run("list --unreached").stdout;
    assert!(
        (0..5).all(|number| listed.contains(&name(number))) && !listed.contains("CLAUDE.md"),
        "{listed}"
    );
}

#[test]
fn the_html_audit_is_self_contained_and_keeps_names_and_text_as_text() {
    let folder = Folder::repository();
    let name = if cfg!(windows) {
        "a&'b"
    } else {
        "<img src=x onerror=\"f('&')\">"
    };
    folder
        .write(&format!("{name}/CLAUDE.md"), "Be brief.\n")
        .write(&format!("{name}/a.ts"), "")
        .write(
            ".claude/rules/a.md",
            "---\npaths: [\"</style><script>f()</script>\"]\n---\nText.\n",
        );
    let file = folder.run("audit --format html").stdout;
    assert!(
        file.starts_with("<!DOCTYPE html>") && file.contains("class=\"treemap\"") && file.contains("class=\"track\"")
    );
    let mut client = Client::start(&folder);
    let params = json!({"textDocument": {"uri": client.uri("")}, "kind": "audit", "format": "html"});
    let in_editor = client.request("whichrules/page", params);
    for page in [&file, in_editor.as_str().unwrap()] {
        assert!(page.contains("&lt;script&gt;") && page.contains("&amp;"), "{page}");
        for absent in [name, "<script", "<img", "http:", "https:", "url("] {
            assert!(!page.contains(absent), "{absent} in {page}");
        }
    }
}

#[test]
fn help_starts_with_the_commands_that_everyone_needs_and_has_them_all() {
    let help = Folder::plain().run("--help").stdout;
    let position = |command: &str| {
        help.find(&format!("\n  {command} "))
            .unwrap_or_else(|| panic!("no {command} in {help}"))
    };
    for rare in ["split", "lsp", "mcp", "governed"] {
        assert!(position("audit") < position(rare) && position("explain") < position(rare));
    }
}
