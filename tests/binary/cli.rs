use std::process::Stdio;

use insta::assert_snapshot;

use crate::folder::{Folder, HOME, module};

#[test]
fn chains_as_people_and_programs_read_them() {
    let folder = Folder::fixture("elowen");
    assert_snapshot!("resolve", folder.run("resolve src/api/users.ts").stdout);
    assert_snapshot!(
        "resolve_json",
        folder
            .run("resolve src/api/users.ts --tool elowen --format json")
            .stdout
    );
    assert_snapshot!("list", folder.run("list").stdout);
    assert_snapshot!(
        "explain",
        Folder::fixture("mistakes").run("explain src/db/schema.ts").stdout
    );
    assert_snapshot!(
        "payments",
        Folder::fixture("majordomus").run("resolve lib/payments").stdout
    );
}

#[test]
fn diagnostics_look_like_a_compilers() {
    let ran = Folder::fixture("mistakes").run("check");
    assert_eq!((ran.status, &*ran.stderr), (1, ""));
    assert_snapshot!(ran.stdout);
}

#[test]
fn the_log_goes_to_stderr_and_names_what_was_computed() {
    let folder = Folder::fixture("elowen");
    let logged = |level| {
        folder.finish(
            folder
                .command()
                .args(["resolve", "src/a.ts"])
                .env("WHICHRULES_LOG", level),
        )
    };
    let (quiet, traced) = (folder.run("resolve src/a.ts"), logged("trace"));
    assert_eq!((quiet.stderr.as_str(), &quiet.stdout), ("", &traced.stdout));
    assert!(
        traced
            .stderr
            .contains(r#"rules::read_rule" key=".elowen/rules/api.md""#)
            && !traced.stderr.contains("closure")
    );
    assert!(logged("loud").stderr.contains("WHICHRULES_LOG is ignored"));
}

#[test]
fn an_empty_folder_gets_where_we_looked_and_what_to_create() {
    let folder = Folder::plain();
    assert_snapshot!(folder.run("check").stdout);
    for command in ["list", "resolve a.ts", "explain a.ts"] {
        let ran = folder.run(command);
        assert!(
            ran.status == 0 && ran.stdout.contains("create an `AGENTS.md`"),
            "{command}"
        );
    }
}

#[test]
fn exit_statuses() {
    let (mistakes, layer) = (Folder::fixture("mistakes"), Folder::fixture("majordomus"));
    #[cfg(unix)]
    assert_eq!(mistakes.link("door", &layer.root).run("show door/a.ts").status, 2);
    for (command, status) in [
        ("resolve src/db/schema.ts", 0),
        ("check .elowen/rules/types.md", 0),
        ("check .elowen/rules/types.md --deny-warnings", 1),
        ("check gone", 2),
        ("resolve", 2),
        ("resolve ../", 2),
        ("resolve /etc", 2),
        ("resolve no/such/../../../etc", 2),
        ("resolve a --tool nonesuch", 2),
        ("resolve a --root gone", 2),
        ("resolve a --from gone", 2),
        ("completions zsh", 0),
    ] {
        let ran = mistakes.run(command);
        assert_eq!(
            (ran.status, ran.stdout.is_empty(), ran.stderr.is_empty()),
            (status, status == 2, status != 2),
            "{command}"
        );
    }
    assert_eq!(layer.run("resolve lib --provider nonesuch").status, 2);
    let ran = layer
        .write(".ai/extra/a.txt", "")
        .write("AGENTS.md", "Text.")
        .run("resolve lib");
    assert!(
        ran.status == 1 && ran.stdout.contains("\nAGENTS.md") && ran.stdout.contains("Majordomus loads no documents")
    );
}

#[test]
fn the_root_is_found_from_the_path() {
    let folder = Folder::plain();
    let path_in =
        |arguments: &str| folder.run(&format!("resolve {arguments} --format json")).json()["results"][0]["path"].take();
    assert_eq!(path_in("a/b/c/x"), "a/b/c/x");
    folder.write("a/AGENTS.md", "").write("a/b/AGENTS.md", "");
    assert_eq!(path_in("a/b/c/x"), "b/c/x");
    folder.write("a/b/.elowen/rules/m.md", "");
    assert_eq!(path_in("a/b/c/x"), "c/x");
    folder.git("init -q");
    assert_eq!(path_in("a/b/c/x"), "a/b/c/x");
    folder.write("a/b/c/whichrules.toml", "root = true\nbroken");
    assert_eq!([path_in("a/b/c/x"), path_in("b/c/x --root a")], ["x", "b/c/x"]);
    let at_home = folder.finish(
        folder
            .command()
            .env(HOME, &folder.root)
            .current_dir(folder.root.join("a"))
            .args(["explain", "x", "--all"]),
    );
    assert!(
        at_home
            .stdout
            .contains("root is `ROOT/a` (the outermost folder that holds `AGENTS.md`)"),
        "{}",
        at_home.stdout
    );
}

#[test]
fn colour_only_when_wanted() {
    let folder = Folder::fixture("mistakes");
    let is_coloured = |variables: &[&str], arguments: &[&str]| {
        folder
            .finish(
                folder
                    .command()
                    .arg("check")
                    .args(arguments)
                    .envs(variables.iter().map(|name| (name, "1"))),
            )
            .stdout
            .contains('\x1b')
    };
    assert!(is_coloured(&[], &["--color", "always"]) && is_coloured(&["CLICOLOR_FORCE"], &[]));
    assert!(!is_coloured(&[], &[]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"], &[]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::fixture("elowen");
    let output = folder
        .command()
        .arg("list")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
#[cfg(target_os = "linux")]
fn files_that_would_hang_or_crash_a_reader_get_a_message() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::repository();
    folder
        .write(".elowen/rules/ok.md", module("**"))
        .write("../secret.md", "SECRET");
    folder
        .link(".elowen/rules/a.md", "b.md")
        .link(".elowen/rules/b.md", "a.md")
        .link(".elowen/rules/out.md", folder.outer.join("secret.md"));
    folder.link(".elowen/rules/absolute.md", folder.root.join(".elowen/rules/ok.md"));
    assert!(
        folder
            .isolated("mkfifo")
            .arg(".elowen/rules/fifo.md")
            .status()
            .unwrap()
            .success()
    );
    std::fs::File::create(folder.place(".elowen/rules/huge.md"))
        .unwrap()
        .set_len(8 << 30)
        .unwrap();
    std::fs::write(folder.root.join(OsStr::from_bytes(b".elowen/rules/z\xff.md")), "").unwrap();
    let expected = [
        "broken-symlink a",
        "broken-symlink b",
        "unreadable fifo",
        "oversized huge",
        "refused-path out",
        "unreadable z\u{fffd}",
    ];
    assert_eq!(
        folder.problems(),
        expected.map(|problem| problem.replace(' ', " .elowen/rules/") + ".md")
    );
    assert!(folder.run("resolve a.ts").stdout.contains("\n.elowen/rules/ok.md"));
    std::fs::create_dir(folder.root.join(OsStr::from_bytes(b"d\xff"))).unwrap();
    assert!(
        folder
            .run("check")
            .stdout
            .contains("Documents in this folder are not checked")
    );
}

#[test]
fn a_finding_that_repeats_across_files_is_shown_once_with_its_places() {
    let folder = Folder::repository();
    for name in ["a", "b", "c", "d"] {
        folder.write(&format!(".claude/rules/{name}.md"), "---\nglobs: src/**\n---\nText.");
    }
    let said = folder.run("check").stdout;
    assert_eq!(said.matches("warning[").count(), 1, "{said}");
    assert!(
        said.contains("the same in 3 more places") && said.contains(".claude/rules/d.md:2"),
        "{said}"
    );
    assert!(said.contains("4 warnings") && folder.problems().len() == 4);
}

#[test]
fn explain_folds_rules_for_other_paths_and_keeps_the_near_misses() {
    let folder = Folder::repository();
    for (name, pattern) in [("a", "a/**"), ("b", "b/**"), ("c", "c/**"), ("near", "web/*.tsx")] {
        folder.write(
            &format!(".elowen/rules/{name}.md"),
            format!("---\npaths: ['{pattern}']\n---\nMind\n{name}."),
        );
    }
    let said = folder.run("explain web/app.ts").stdout;
    assert!(
        said.contains("near.md") && !said.contains("a.md") && said.contains("3 documents for other files"),
        "{said}"
    );
    let asked = folder
        .finish(folder.command().args(["explain", "web/app.ts", "--rule", "mind B"]))
        .stdout;
    assert!(
        asked.contains("b.md")
            && asked.contains("It is for `b/**`.\n    Fix: add a pattern")
            && !asked.contains("c.md"),
        "{asked}"
    );
}

#[test]
fn init_writes_the_keys_that_majordomuss_schema_requires() {
    let folder = Folder::repository();
    folder.run("init majordomus");
    assert!(
        folder
            .read(".ai/manifest.yaml")
            .contains("local:\n  tracked: false\n  implicit_context: false\n  path:")
    );
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn explain_says_why_what_looks_like_a_match_is_none() {
    let folder = Folder::repository();
    folder
        .write("src/a.ts", "")
        .write(".cursor/rules/r.mdc", "---\nglobs: [\"src/**\"]\n---\nText.");
    assert!(folder.run("explain src/a.ts").stdout.contains("keeps the brackets"));
    folder.run("check --fix");
    assert!(folder.run("resolve src/a.ts").stdout.contains("matches src/**"));
}

#[test]
fn a_check_of_one_file_shows_the_cause_above_that_loses_it() {
    let folder = Folder::repository();
    folder.write(".codex/config.toml", "project_doc_max_bytes = 4");
    let said = folder
        .write("AGENTS.md", "Too long.")
        .write("a/AGENTS.md", "Lost.")
        .run("check a")
        .stdout;
    assert!(
        said.contains("warning[over-budget]") && said.contains("1 more document"),
        "{said}"
    );
}

#[test]
#[cfg(unix)] // Symbolic links
fn an_answer_names_the_path_that_was_asked_for() {
    let folder = Folder::fixture("elowen");
    folder.link("lib", "src");
    let result = |path: &str| folder.run(&format!("resolve {path} --format json")).json()["results"][0].take();
    let linked = result("lib/api/users.ts");
    assert_eq!(
        [&linked["path"], &linked["real_path"]],
        ["lib/api/users.ts", "src/api/users.ts"]
    );
    assert!(result("./src/api/").get("real_path").is_none());
    assert!(folder.run("resolve src/user.ts").stdout.contains("does not exist"));
}

#[test]
fn twenty_rules_for_three_tools_are_explained_on_one_screen() {
    let folder = Folder::repository();
    folder.write("AGENTS.md", "Shared.").write("CLAUDE.md", "@AGENTS.md");
    for number in 0..20 {
        let pattern = format!("m{}/**", number % 5);
        folder.write(&format!(".claude/rules/{number}.md"), module(&pattern));
        folder.write(
            &format!(".cursor/rules/{number}.mdc"),
            format!("---\nglobs: {pattern}\n---\nText."),
        );
    }
    let page = folder.run("explain m1/a.ts").stdout;
    let screen: String = page.lines().take(20).collect();
    for document in ["AGENTS.md", "rules/1.md", "rules/16.md", "rules/16.mdc"] {
        assert!(screen.contains(document), "{page}");
    }
    assert!(!page.contains("rules/2.md"), "{page}");
}

#[test]
fn a_finding_far_into_a_line_has_its_own_column() {
    let folder = Folder::repository();
    folder.write("CLAUDE.md", "word ".repeat(1000) + "[l](docs/far.md)\n");
    assert!(folder.run("check").stdout.contains("CLAUDE.md:1:5005"));
}

#[test]
fn a_command_that_is_advised_can_be_pasted() {
    let folder = Folder::repository();
    folder.write(".claude/rules/r.md", module("src/**"));
    for (file, word) in [("app/(shop)/a.ts", "\"app/(shop)/a.ts\""), ("$id.ts", "'$id.ts'")] {
        let printed = folder.run(&format!("resolve {file}")).stdout;
        assert!(printed.contains(&format!("explain {word}`")), "{printed}");
    }
}

#[test]
fn the_bare_command_takes_the_options_of_audit() {
    let folder = Folder::fixture("shop");
    let options = "--format json --tool claude";
    assert_eq!(
        folder.run(options).json(),
        folder.run(&format!("audit {options}")).json()
    );
}

#[test]
fn a_named_path_that_is_not_checked_is_reported() {
    let ran = Folder::fixture("shop").run("check lib/money.ts");
    assert!(ran.stderr.contains("`lib/money.ts` was not checked"), "{}", ran.stderr);
    assert!(!ran.stdout.contains("No problems"), "{}", ran.stdout);
}

#[test]
fn a_misspelt_code_in_an_ignore_comment_silences_nothing() {
    let folder = Folder::repository();
    let with_comment = |words: &str| {
        let ran = folder
            .write(
                "AGENTS.md",
                format!("[It](gone.md) <!-- whichrules-ignore {words} -->\n"),
            )
            .run("check");
        ["[broken-link]", "silences nothing"].map(|said| ran.stdout.contains(said))
    };
    assert_eq!(with_comment("broken-links"), [true, true]);
    assert_eq!(with_comment("broken-link"), [false, false]);
    assert_eq!(with_comment("it comes later"), [false, false]);
}
