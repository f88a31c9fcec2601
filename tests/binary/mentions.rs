//! The rules about the names in a source file: on hover, in lists, and in `explain`.

use serde_json::json;

use crate::client::{Client, range};
use crate::folder::Folder;

const FILE: &str = "src/a.ts";

fn project() -> Folder {
    let folder = Folder::repository();
    folder
        .write(
            "AGENTS.md",
            "# Shop\n\n## Money\n\n- Never call `parseFloat` on an amount. It loses cents.\n",
        )
        .write(FILE, "const a = 1;\n\nconst 😀 = parseFloat(data);\n");
    folder
}

#[test]
fn a_hover_on_a_mention_has_the_rule_its_heading_and_a_link() {
    let folder = project();
    let mut client = Client::start(&folder);
    client.open(FILE, &folder.read(FILE));
    assert_eq!(
        client.hover(FILE, (2, 14)).unwrap().trim_end(),
        "**Agent rule about `parseFloat`**\n\n\
         Never call `parseFloat` on an amount. It loses cents. — Money · [`AGENTS.md:5`](ROOT/AGENTS.md#L5)"
    );
    assert_eq!(
        client.at("textDocument/hover", FILE, (2, 14))["range"],
        range((2, 11), (2, 21))
    );
    for elsewhere in [(2, 2), (2, 10), (2, 21), (2, 23), (1, 0), (9, 0)] {
        assert_eq!(client.hover(FILE, elsewhere), None, "{elsewhere:?}");
    }
}

#[test]
fn mentions_follow_unsaved_edits_of_the_file_and_of_its_rules() {
    let folder = project();
    let mut client = Client::start(&folder);
    client.open(FILE, "// a\n\ntoCents(a); toCents(b);\n");
    assert_eq!(client.about("whichrules/mentions", FILE), json!([]));
    client.open("AGENTS.md", "Always use `toCents`.\n");
    let uses = client.about("whichrules/mentions", FILE);
    assert_eq!(
        [&uses[0]["range"], &uses[1]["range"]],
        [&range((2, 0), (2, 7)), &range((2, 12), (2, 19))]
    );
    assert!(client.hover(FILE, (2, 13)).unwrap().contains("Always use"));
    let listed = client.about("whichrules/outline", FILE)["mentions"].take();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["line"]), (1, &json!(3)));
    client.edit(FILE, (2, 12), (2, 14), "");
    assert_eq!(client.hover(FILE, (2, 13)), None);
}

#[test]
fn the_other_values_of_the_hover_setting_show_no_mention() {
    let folder = project();
    let mut client = Client::start(&folder);
    for (setting, first_words) in [
        ("firstLine", None),
        ("off", None),
        ("everywhere", Some("**Agent rules for")),
    ] {
        client.notify(
            "workspace/didChangeConfiguration",
            json!({"settings": {"whichrules": {"hover": setting}}}),
        );
        let hover = client.hover(FILE, (2, 14));
        assert_eq!(hover.as_deref().map(|hover| &hover[..17]), first_words, "{setting}");
    }
}

#[test]
fn explain_lists_the_mentions() {
    let folder = project();
    let text = "Never call `parseFloat` on an amount. It loses cents.";
    assert_eq!(
        folder.run("explain src/a.ts --format json").json()["results"][0]["mentions"],
        json!([{"name": "parseFloat", "line": 3, "document": "AGENTS.md", "document_line": 5, "text": text}])
    );
    assert!(
        folder
            .run("explain src/a.ts")
            .stdout
            .contains(&format!("{text}  AGENTS.md:5"))
    );
}

#[test]
fn a_blocking_rule_is_in_the_hover_the_outline_and_the_text_and_a_void_rule_set_is_flagged() {
    const RULE: &str = ".ai/repo/rules/project/cents.v1.md";
    let (folder, file) = (Folder::fixture("majordomus"), "lib/reports.rb");
    let mut client = Client::start(&folder);
    assert!(client.hover(file, (0, 0)).unwrap().contains("- Blocking: "));
    for method in ["whichrules/outline", "whichrules/text", "whichrules/page"] {
        assert!(client.about(method, file).to_string().contains(RULE), "{method}");
    }
    client.open(RULE, &folder.read(RULE).replace("class: blocking", "class: nonesuch"));
    assert!(client.lens(file).contains("⚠ Majordomus loads no rule set"));
}
