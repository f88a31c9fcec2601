use proptest::prelude::*;

use super::lines::{LineIndex, Unit};
use super::node::{Node, Value};
use super::{line_yaml, yaml};
use crate::testing::seeded;

fn subset(text: &str) -> String {
    let parsed = line_yaml::parse(text, 0..text.len());
    let value = |node: &Node| {
        node.as_text()
            .map_or_else(|| format!("{:?}", node.texts().map(|(text, _)| text).collect::<Vec<_>>()), String::from)
    };
    let fields = parsed.root.fields().iter().map(|field| format!("{}={}", field.key, value(&field.node)));
    if parsed.errors.is_empty() { fields.collect::<Vec<_>>().join(" ") } else { "error".into() }
}

#[test]
fn the_line_subset_reads_as_majordomus_does() {
    for (text, expected) in [
        ("context:\n  budget: 150   # lines", "context.budget=150"),
        ("a:\n- \"x\"\nb:\n  - y", r#"a=["x"] b=["y"]"#),
        (
            "e:\n  - args: [d, --s]\n    nested:\n      - n\n  - k: v",
            r#"e.0.args=["d", "--s"] e.0.nested=["n"] e.1.k=v"#,
        ),
        ("a: []\nb:", "a=[]"),
        ("a: 'it''s'\nb: \"it''s\"\nc: ''''\nd: ['x''y', z]", r#"a=it's b=it''s c=' d=["x'y", "z"]"#),
        ("a: x: y\nb: *z\nc: \"open\nd: \"\\d\\\"\"", "a=x: y b=*z c=\"open d=\\d\""),
        ("a: 1\na: 2\nb: [x, y]\nb: [z]\nc:\n- 1\nc:\n- 2", r#"a=1 b=["z", "y"] c=["1", "2"]"#),
        ("a: [{p,q}.rs]\nb: # c", r##"a=["{p", "q}.rs"] b=# c"##),
    ] {
        assert_eq!(subset(text), expected);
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
        assert_eq!(subset(text), "error", "{text:?}");
    }
}

#[test]
fn ropes_break_lines_where_the_protocol_does() {
    assert_eq!(ropey::Rope::from("a\nb\r\nc\rd\u{c}e\u{85}f\u{2028}g").len_lines(), 4);
}

fn agrees(ours: &Node, theirs: &serde_yaml::Value) -> bool {
    use serde_yaml::Value as Theirs;
    match (&ours.value, theirs) {
        (Value::Null, Theirs::Null) | (Value::Number(_), Theirs::Number(_)) => true,
        (Value::Boolean(a), Theirs::Bool(b)) => a == b,
        (Value::Text(a), Theirs::String(b)) => a == b,
        (Value::List(a), Theirs::Sequence(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b)),
        (Value::Map(a), Theirs::Mapping(b)) => {
            let same_key = |ours: &str, theirs: &Theirs| theirs.as_str().is_none_or(|theirs| ours == theirs);
            a.len() == b.len() && a.iter().zip(b).all(|(a, (key, b))| same_key(&a.key, key) && agrees(&a.node, b))
        }
        _ => false,
    }
}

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
        lines.iter().map(|(key, value)| format!("{key}:{value}\n").replace('\n', &end)).collect()
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn positions_survive_a_round_trip(text in "(a|é|😀|\r|\n|\r\n| ){0,24}") {
        for unit in [Unit::Byte, Unit::Utf16, Unit::Character] {
            let index = LineIndex::verbatim(&text, unit);
            let is_place = |at: &usize| text.is_char_boundary(*at) && !(text[..*at].ends_with('\r') && text[*at..].starts_with('\n'));
            for offset in (0..=text.len()).filter(is_place) {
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
    proptest!(seeded(1000), |(text in yaml_text())| {
        if let (Ok(ours), Ok(theirs)) = (yaml::parse(&text, 0..text.len()), serde_yaml::from_str(&text)) {
            prop_assert!(agrees(&ours, &theirs), "{ours:?} against {theirs:?}");
            compared.set(compared.get() + 1);
        }
    });
    assert!(compared.get() > 500, "only {} texts were compared", compared.get());
}
