use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::client::{Client, path_of, range};
use crate::folder::Folder;

const API: &str = ".elowen/rules/api.md";

#[test]
fn diff_previews_what_fix_writes_and_a_second_run_changes_nothing() {
    let (folder, patched) = (Folder::fixture("mistakes"), Folder::fixture("mistakes"));
    let diff = patched.run("check --diff").stdout;
    assert_snapshot!(diff);
    patched.write("../fix.patch", diff).git("apply ../fix.patch");
    let first = folder.run("check --fix");
    assert_eq!((first.status, first.stderr.lines().count()), (0, 4));
    for file in ["db", "queries", "tests", "types"].map(|name| format!(".elowen/rules/{name}.md")) {
        assert_eq!(folder.read(&file), patched.read(&file));
    }
    assert_eq!(
        [folder.run("check --fix").stderr, folder.run("check --diff").stdout],
        ["", ""]
    );
}

#[test]
fn init_passes_check_and_never_overwrites() {
    for (tool, file) in [("elowen", ".elowen/rules/general.md"), ("majordomus", ".ai/README.md")] {
        let folder = Folder::plain();
        assert_eq!(folder.run(&format!("init {tool}")).status, 0);
        assert_eq!(folder.run("check --format json").json()["diagnostics"], json!([]));
        assert!(folder.run("resolve a.ts").stdout.contains(&format!("\n{file}")));
        folder.write(file, "Mine.").run(&format!("init {tool}"));
        assert_eq!(folder.read(file), "Mine.");
    }
}

#[test]
#[cfg(unix)] // Symbolic links
fn init_writes_nothing_behind_a_link() {
    let folder = Folder::plain();
    assert_eq!(
        (
            folder.link(".elowen", "..").run("init elowen").status,
            folder.outer.join("rules").exists()
        ),
        (2, false)
    );
}

#[test]
fn governed_and_map() {
    let folder = Folder::fixture("elowen");
    assert_eq!(
        folder.run(&format!("governed {API} --format json")).json(),
        json!({"version": 1, "files": ["src/api/users.ts"]})
    );
    assert_eq!(folder.run("governed src/api/users.ts").status, 2);
    assert_snapshot!(folder.run("map").stdout);
    (0..200).for_each(|n| _ = folder.write(&format!("packages/p{n}/AGENTS.md"), "x".repeat(500 + n)));
    let folded = folder.run("map").stdout;
    assert!(
        folded.lines().count() < 60 && folded.contains("packages/p199/") && folded.contains("191 more folders"),
        "{folded}"
    );
}

#[test]
fn tools_that_disagree_are_shown_in_a_table() {
    assert_snapshot!(Folder::fixture("many-tools").run("explain web/app.ts").stdout);
}

#[test]
#[cfg(unix)] // A line end in a name
fn ci_formats_keep_names_and_keys_as_text() {
    let folder = Folder::repository();
    folder.write(
        ".elowen/rules/a,b:%\n::error é.md",
        "---\n\"[x](y) {0}\\n::stop\": 1\n---\n",
    );
    let github = folder.run("check --format github").stdout;
    assert!(
        github.starts_with("::error file=.elowen/rules/a%2Cb%3A%25%0A%3A%3Aerror é.md,line=2,")
            && github.lines().count() == 1,
        "{github}"
    );
    let result = folder.run("check --format sarif").json()["runs"][0]["results"][0].take();
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        ".elowen/rules/a%2Cb%3A%25%0A%3A%3Aerror%20%C3%A9.md"
    );
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[x\](y) {{0}}"));
}

#[test]
fn a_document_is_completed_explained_and_fixed_in_the_editor() {
    let folder = Folder::fixture("elowen");
    let mut client = Client::start(&folder);
    client.open(API, &folder.read(API));
    client.eventually(|client| client.lens(API).ends_with("| governs 1 file"), true);
    assert!(client.hover(API, (1, 2)).unwrap().contains("The module attaches when"));
    assert_eq!(
        client.hover(API, (2, 8)).unwrap(),
        "`src/api/**/*.ts` matches 1 file\n\n- [`src/api/users.ts`](ROOT/src/api/users.ts#L1)\n"
    );
    assert_eq!(
        client.at("textDocument/completion", API, (2, 10))[1]["textEdit"],
        json!({"range": range((2, 9), (2, 13)), "newText": "ui/"})
    );
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.governed", "arguments": [client.uri(API)]}),
    );
    assert!(
        fs::read_to_string(path_of(&client.next("window/showDocument")["uri"]))
            .unwrap()
            .contains("users.ts")
    );
    client.edit(API, (1, 0), (1, 5), "globs");
    assert_eq!(
        client.actions(API, (1, 1))[0]["edit"]["documentChanges"][0]["edits"],
        json!([{"range": range((1, 0), (1, 5)), "newText": "paths"}])
    );
    client.expect_problems(&[format!("unknown-key {API}")]);
}

#[test]
fn rot_follows_the_files_that_a_document_names() {
    let folder = Folder::fixture("elowen");
    let mut client = Client::start(folder.write("CLAUDE.md", "[cart](src/ui/cart.ts) @AGENTS.md"));
    let links = client.about("textDocument/documentLink", "CLAUDE.md");
    assert_eq!(
        [&links[0]["target"], &links[1]["target"]],
        [&json!(client.uri("src/ui/cart.ts")), &json!(client.uri("AGENTS.md"))]
    );
    folder.git("mv src/ui src/views");
    client.expect_problems(&["dead-glob .elowen/rules/ui.md", "broken-link CLAUDE.md"]);
    folder.git("mv src/views src/ui");
    client.expect_problems(&[""; 0]);
}
