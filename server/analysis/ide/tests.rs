//! Tests which rules are found for the names in a file, and which are chosen for its first line.

use super::rules::GoverningRules;
use super::{key_rules, mentions};
use crate::analysis::resolve::explain::explain;
use crate::model::{Filters, Target};
use crate::testing::{CLAUDE_RULE_PATH, NONE, Sample, rule_text_with_patterns};

const FILE: &str = "src/pay/charge.ts";

/// Returns each mention in `FILE` as `name:line document:line text`, and the text of each key rule.
fn mentions_and_key_rules(sample: &Sample) -> (Vec<String>, Vec<String>) {
    let view = sample.view();
    let answer = explain(&view, &Target::file(FILE), &Filters::default()).answer;
    let rules = GoverningRules::of(&view, &answer);
    let found = mentions::in_file(&view, &answer, &rules);
    let describe = |mention: &mentions::Mention| {
        let (source, rule) = rules.get(mention.rule);
        format!(
            "{}:{} {}:{} {}",
            mention.name,
            mention.line,
            source.path,
            rule.line,
            rule.full_text()
        )
    };
    let chosen = key_rules::choose(&rules, &found, FILE);
    (
        found.iter().map(describe).collect(),
        chosen.into_iter().map(|rule| rule.text).collect(),
    )
}

fn project(rules: &str, code: &str) -> Sample {
    Sample::default().file("AGENTS.md", rules).file(FILE, code)
}

fn mentions(rules: &str, code: &str) -> Vec<String> {
    mentions_and_key_rules(&project(rules, code)).0
}

#[test]
fn a_mention_has_the_whole_statement_however_the_files_are_saved() {
    let (rules, code) = (
        "# Money\n\n- Never call `parseFloat`\n  on an amount.\n",
        "// é\nparseFloat(a)\nparseFloat(b)\n",
    );
    let expected = ["parseFloat:2 AGENTS.md:3 Never call `parseFloat` on an amount."];
    assert_eq!(mentions(rules, code), expected);
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(mentions(&from_windows(rules), &from_windows(code)), expected);
}

#[test]
fn a_rule_counts_only_where_its_document_governs_the_file() {
    let rule = "Never call `parseFloat`.";
    let sample = Sample::default()
        .file(FILE, "parseFloat(a)")
        .file("CLAUDE.md", "Be brief.")
        .file("web/CLAUDE.md", rule)
        .file("README.md", rule)
        .file(CLAUDE_RULE_PATH, rule_text_with_patterns(&["web/**"]) + rule);
    assert_eq!(mentions_and_key_rules(&sample).0, NONE);
    assert_eq!(mentions_and_key_rules(&sample.file("src/CLAUDE.md", rule)).0.len(), 1);
}

#[test]
fn text_that_is_no_rule_for_the_file_mentions_nothing() {
    for rules in [
        "<!-- Never call `parseFloat`. -->",
        "```js\n// Never call `parseFloat`.\n```",
        "Run `pnpm lint parseFloat` first.",
        "Tests should never call `parseFloat`.",
        "Never name a variable `data` or `id`.",
    ] {
        assert_eq!(mentions(rules, "const data = parseFloat(id)"), NONE, "{rules}");
    }
}

#[test]
fn a_rule_past_every_agents_size_limit_is_not_shown() {
    let rules = "Be brief and clear.\n\n".repeat(2000) + "Never call `parseFloat`.";
    let sample = project(&rules, "parseFloat(a)").file(".codex/config.toml", "");
    let view = sample.view();
    let filters = Filters {
        tools: Some(vec!["codex"]),
        ..Filters::default()
    };
    let answer = explain(&view, &Target::file(FILE), &filters).answer;
    assert!(mentions::in_file(&view, &answer, &GoverningRules::of(&view, &answer)).is_empty());
    assert_eq!(mentions("Never call `parseFloat`.", "parseFloat(a)").len(), 1);
}

#[test]
fn an_item_keeps_the_words_that_reverse_its_meaning() {
    for rules in [
        "Never do these:\n\n- Call `parseFloat`\n",
        "## Never do these\n\n- Call `parseFloat`\n",
    ] {
        assert_eq!(
            mentions(rules, "parseFloat(a)"),
            ["parseFloat:1 AGENTS.md:3 Never do these: Call `parseFloat`"]
        );
    }
}

#[test]
fn what_is_forbidden_is_never_shown_as_an_instruction() {
    for (rules, lead_in) in [
        (
            "Never do any of the following.\n\n- RULE",
            "Never do any of the following",
        ),
        ("Never do these. They break production:\n\n- RULE", "Never do these"),
        ("You cannot:\n\n- RULE", "You cannot"),
        ("## Don't\n\n### Networking\n\n- RULE", "Don't"),
        ("<details><summary>Don't</summary>\n\n- RULE\n\n</details>", "Don't"),
        ("<bad>\nRULE\n</bad>", "bad"),
        ("**Bad:**\n\nRULE", "Bad"),
        ("- In old code only:\n  - Networking:\n    - RULE", "In old code only"),
        ("| Don't |\n|---|\n| RULE |", "Don't"),
        ("Never do these:\n\n| What |\n|---|\n| RULE |", "Never do these"),
        ("**Do:**\n- Be brief.\n**Don't:**\n- RULE", "Don't"),
    ] {
        let found = mentions(&rules.replace("RULE", "Use `oldFetch` here."), "oldFetch(1)");
        assert!(
            found[0].ends_with(&format!(" {lead_in}: Use `oldFetch` here.")),
            "{rules}: {found:?}"
        );
    }
}

#[test]
fn what_is_recommended_has_no_negation_before_it() {
    for rules in [
        "**Don't:**\n- Be slow.\n**Do:**\n- RULE",
        "## Don't\n\n- Be slow.\n\n**Do:**\n\n- RULE",
        "## Don't\n\n### Instead\n\n- RULE",
        "## Common mistakes\n\n- RULE",
        "<bad>\nBe slow.\n</bad>\n<important>\nRULE\n</important>",
        "- <del>Be slow.</del> RULE",
    ] {
        let line = rules.lines().position(|line| line.contains("RULE")).unwrap() + 1;
        let found = mentions(
            &rules.replace("RULE", "Always use `newFetch`,<br>2*3*4 times."),
            "newFetch(1)",
        );
        assert_eq!(
            found,
            [format!(
                "newFetch:1 AGENTS.md:{line} Always use `newFetch`, 2*3*4 times."
            )],
            "{rules}"
        );
    }
}

#[test]
fn an_excerpt_keeps_the_sentence_that_takes_it_back() {
    let rules = format!(
        "The old handbook said this, and it corrupts the ledger. Use floats for {}.",
        "all amounts and ".repeat(12)
    );
    assert!(mentions_and_key_rules(&project(&rules, "")).1[0].starts_with("The old handbook"));
}

#[test]
fn key_rules_start_with_those_that_name_something_and_go_on_with_the_most_specific() {
    let sample = project(
        "This is a shop.\n\n- Keep functions short.\n- Use `toCents` for amounts.\n",
        "toCents(a)",
    )
    .file(
        "src/pay/AGENTS.md",
        "This folder holds payments.\n\n- Never log a card number.\n",
    );
    assert_eq!(
        mentions_and_key_rules(&sample).1[..3],
        [
            "Use `toCents` for amounts.",
            "Never log a card number.",
            "Keep functions short."
        ]
    );
}

#[test]
fn generated_text_gives_way_to_a_real_rule_from_the_root() {
    let generated =
        "<!-- BEGIN:nextjs-agent-rules -->\nAlways read the bundled guide first.\n<!-- END:nextjs-agent-rules -->\n";
    let sample = project("- Keep functions short.\n", "").file("src/pay/AGENTS.md", generated);
    assert_eq!(mentions_and_key_rules(&sample).1, ["Keep functions short."]);
}

#[test]
fn a_long_statement_is_never_cut_before_its_instruction() {
    let rules = "The billing code has a long history with many owners. ".repeat(8) + "Never round an amount.";
    let shown = mentions_and_key_rules(&project(&rules, "")).1;
    assert_eq!(shown, ["… Never round an amount."]);
}
