//! Tests the parsers, globs and position conversions, partly against reference implementations.

use std::rc::Rc;

use proptest::prelude::*;

use super::glob::{Dialect, Glob, Match, Pattern, PatternIndex, Patterns};
use super::lines::{LineIndex, Unit};
use super::markdown::{self, statements};
use super::node::{Node, Value};
use super::path;
use super::yaml::{self, line_based};
use crate::testing::config_with_case_count;

/// Parses `text` with the line-based YAML parser, and renders its fields as `key=value`, or returns "error".
fn render_line_based_yaml(text: &str) -> String {
    let parsed = line_based::parse(text, 0..text.len());
    let value = |node: &Node| {
        node.as_text().map_or_else(
            || format!("{:?}", node.texts().map(|(text, _)| text).collect::<Vec<_>>()),
            String::from,
        )
    };
    let fields = parsed
        .root
        .fields()
        .iter()
        .map(|field| format!("{}={}", field.key, value(&field.node)));
    if parsed.errors.is_empty() {
        fields.collect::<Vec<_>>().join(" ")
    } else {
        "error".into()
    }
}

#[test]
fn line_based_yaml_is_parsed_as_majordomus_parses_it() {
    for (text, expected) in [
        ("context:\n  budget: 150   # lines", "context.budget=150"),
        ("a:\n- \"x\"\nb:\n  - y", r#"a=["x"] b=["y"]"#),
        (
            "e:\n  - args: [d, --s]\n    nested:\n      - n\n  - k: v",
            r#"e.0.args=["d", "--s"] e.0.nested=["n"] e.1.k=v"#,
        ),
        ("a: []\nb:", "a=[]"),
        (
            "a: 'it''s'\nb: \"it''s\"\nc: ''''\nd: ['x''y', z]",
            r#"a=it's b=it''s c=' d=["x'y", "z"]"#,
        ),
        (
            "a: x: y\nb: *z\nc: \"open\nd: \"\\d\\\"\"",
            "a=x: y b=*z c=\"open d=\\d\"",
        ),
        (
            "a: 1\na: 2\nb: [x, y]\nb: [z]\nc:\n- 1\nc:\n- 2",
            r#"a=1 b=["z", "y"] c=["1", "2"]"#,
        ),
        ("a: [{p,q}.rs]\nb: # c", r##"a=["{p", "q}.rs"] b=# c"##),
    ] {
        assert_eq!(render_line_based_yaml(text), expected);
    }
    for text in [
        "a:\n\tb: 1",
        "- a",
        "a b",
        "a:\n    - b",
        "  a: 1",
        "\"a\": 1",
        "a.b: 1",
        "a : 1",
        "a:\n  text",
        "a:\n  -",
        "...",
    ] {
        assert_eq!(render_line_based_yaml(text), "error", "{text:?}");
    }
}

#[test]
fn ropey_breaks_lines_where_lsp_does() {
    assert_eq!(ropey::Rope::from("a\nb\r\nc\rd\u{c}e\u{85}f\u{2028}g").len_lines(), 4);
}

#[test]
fn a_wildcard_matches_whole_characters_and_not_bytes() {
    for (pattern, path, expected) in [
        ("a?b", "aéb", true),
        ("a??b", "aéb", false),
        ("*?", "😀", true),
        ("[é-ü]*", "öl", true),
        ("[!é]*", "él", false),
        ("[!é]*", "öl", true),
        ("[z-a]*", "a", false),
        ("a[!b]c*", "a/c", false),
        ("**/a/**/*.?s", "x\n/a/b/c.ts", true),
        ("?*", "\0", false),
    ] {
        assert_eq!(
            Glob::new(pattern, Dialect::SHELL).matches(path),
            expected,
            "{pattern} on {path}"
        );
    }
}

#[test]
fn an_index_finds_what_trying_every_pattern_finds() {
    let pattern = r"(\*\*/|/|)((a|B|ab|é|Σ|\*|\*\*|a\*|\?b|\[ab\])/){0,2}(\*|\*\*|a|\*\.ts|a\.ts|\*b\*|\*Σ|a/)";
    // A member of the index is a base folder, some patterns, and a number that selects their syntax: 0 for a glob, 1
    // for a glob that ignores letter case, 2 for gitignore and 3 for a git pathspec.
    let member = ("|a|a/B", prop::collection::vec(pattern, 1..3), 0..4);
    let file = r"((a|b|B|ab|é|É|aΣ)/){0,3}(a|a\.ts|b\.TS|abc|aΣ|σ)";
    let match_count = std::cell::Cell::new(0);
    proptest!(config_with_case_count(800), |(members in prop::collection::vec(member, 1..6), files in prop::collection::vec(file, 8))| {
        let compile = |(base, texts, syntax_number): &(String, Vec<String>, i32)| {
            let dialect = Dialect { ignore_case: *syntax_number > 0, ..Dialect::SHELL };
            let parse_pattern = |text: &String| match syntax_number {
                2 => Pattern::new(text, 0..0, vec![Glob::gitignore(text, dialect)]),
                3 => Pattern::pathspec(text, 0..0),
                _ => Pattern::new(text, 0..0, vec![Glob::new(text, dialect)]),
            };
            let items = texts.iter().map(parse_pattern).collect();
            (base.clone(), Rc::new(Patterns { items, like_gitignore: *syntax_number == 2 }))
        };
        let members: Vec<_> = members.iter().map(compile).collect();
        let index = PatternIndex::new(members.clone());
        for file in &files {
            let brute_force_matches = members.iter().enumerate().filter_map(|(member, (base, patterns))| {
                Some(Match { pattern_set_index: member, pattern: patterns.index_of_selecting_pattern(path::relative(base, file).filter(|rest| !rest.is_empty())?)? })
            });
            let brute_force_matches: Vec<_> = brute_force_matches.collect();
            match_count.set(match_count.get() + brute_force_matches.len());
            prop_assert_eq!(index.matches(file), brute_force_matches, "{}", file);
        }
    });
    assert!(match_count.get() > 1000, "only {match_count:?} matches");
}

fn equals_serde_value(ours: &Node, theirs: &serde_yaml::Value) -> bool {
    use serde_yaml::Value as Theirs;
    match (&ours.value, theirs) {
        (Value::Null, Theirs::Null) | (Value::Number(_), Theirs::Number(_)) => true,
        (Value::Boolean(a), Theirs::Bool(b)) => a == b,
        (Value::Text(a), Theirs::String(b)) => a == b,
        (Value::List(a), Theirs::Sequence(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equals_serde_value(a, b))
        }
        (Value::Map(a), Theirs::Mapping(b)) => {
            let same_key = |ours: &str, theirs: &Theirs| theirs.as_str().is_none_or(|theirs| ours == theirs);
            a.len() == b.len()
                && a.iter()
                    .zip(b)
                    .all(|(a, (key, b))| same_key(&a.key, key) && equals_serde_value(&a.node, b))
        }
        _ => false,
    }
}

/// Generates a small YAML map, which may be invalid.
fn yaml_text() -> impl Strategy<Value = String> {
    let scalar = r#"(src/\*\*|a b|é😀|'it''s'|"a\\tb"|""|true|No|~|null|12|-1\.5e3|0x1F|1_000|\.inf|&x v|\*x|!!str 3|a#b|a:b)( # note)?"#;
    let value = prop_oneof![
        scalar.prop_map(|scalar| format!(" {scalar}")),
        prop::collection::vec(scalar, 0..3).prop_map(|items| format!(" [{}]", items.join(", "))),
        prop::collection::vec(scalar, 0..3)
            .prop_map(|items| items.iter().map(|item| format!("\n  - {item}")).collect()),
        scalar.prop_map(|scalar| format!("\n  inner: {scalar}")),
        Just(" >\n  folded\n  text".to_owned()),
    ];
    let lines = prop::collection::vec(("(paths|globs|'k'|[a-e])", value), 0..4);
    (lines, "\n|\r\n").prop_map(|(lines, end)| {
        lines
            .iter()
            .map(|(key, value)| format!("{key}:{value}\n").replace('\n', &end))
            .collect()
    })
}

proptest! {
    #![proptest_config(config_with_case_count(1000))]

    #[test]
    fn positions_survive_a_round_trip(text in "(a|é|😀|\r|\n|\r\n| ){0,24}") {
        for unit in [Unit::Byte, Unit::Utf16, Unit::Character] {
            let index = LineIndex::counting_bom(&text, unit);
            let is_valid_position = |at: &usize| {
                text.is_char_boundary(*at) && !(text[..*at].ends_with('\r') && text[*at..].starts_with('\n'))
            };
            for offset in (0..=text.len()).filter(is_valid_position) {
                let (line, column) = index.position(offset);
                prop_assert_eq!(index.offset(line, column), offset);
                prop_assert_eq!(line, ropey::Rope::from(&text[..]).byte_to_line(offset));
            }
        }
    }
}

#[test]
fn strict_yaml_agrees_with_serde_yaml_on_what_both_accept() {
    let compared = std::cell::Cell::new(0);
    proptest!(config_with_case_count(1000), |(text in yaml_text())| {
        if let (Ok(ours), Ok(theirs)) = (yaml::parse(&text, 0..text.len()), serde_yaml::from_str(&text)) {
            prop_assert!(equals_serde_value(&ours, &theirs), "{ours:?} against {theirs:?}");
            compared.set(compared.get() + 1);
        }
    });
    assert!(compared.get() > 500, "only {} texts were compared", compared.get());
}

#[test]
fn the_span_of_a_link_covers_only_its_destination() {
    // Each expected destination is written as `text@offset`.
    for (text, expected_destinations) in [
        ("[a.md](a.md \"Open a.md\")", "a.md@7"),
        (
            "[a.md][r] and [b.md]\n\n[r]: a.md\n[b.md]: <b c.md> 'b.md'",
            "a.md@27 b c.md@41",
        ),
        ("[a\\]:]: b.md", "b.md@8"),
        ("[b](a\\_b.md)", "a\\_b.md@4"),
        ("[![`](x)`](i.png)](\n  a(1).md )", "i.png@11 a(1).md@22"),
        ("[](é.md) <https://a.example/b>", "é.md@3 https://a.example/b@11"),
    ] {
        let destinations = markdown::references_and_definitions(text, 0).into_iter();
        let destinations: Vec<_> = destinations
            .map(|found| format!("{}@{}", &text[found.span.clone()], found.span.start))
            .collect();
        assert_eq!(destinations.join(" "), expected_destinations, "{text}");
    }
}

#[test]
fn a_word_in_angle_brackets_is_part_of_a_statement() {
    let text = "# Use <b><Image></b> <a id=\"x\"></a>\n\n- Return Vec<String>. <!-- why -->\n";
    assert_eq!(markdown::headings(text)[0].text.trim(), "Use <Image>");
    assert_eq!(statements::parse(text, 0)[0].text, "Return Vec<String>.");
}

#[test]
fn a_command_whose_file_or_folder_is_unknown_has_no_targets() {
    let target_count = |line: &str| {
        let commands = super::shell::commands(line, 0..line.len());
        let invocations = commands
            .iter()
            .filter_map(|words| super::invocation::Invocation::of(words));
        invocations.map(|invocation| invocation.targets.len()).sum::<usize>()
    };
    let lines = [
        "make build",
        "make build -f other.mk",
        "npm run build",
        "npm run build --prefix=$(pwd)/web",
    ];
    assert_eq!(lines.map(target_count), [1, 0, 1, 0]);
}
