//! Paths, commands and identifiers that a rule names, and that the project no longer has.

use serde_json::Value;

use crate::client::Client;
use crate::folder::Folder;

const PACKAGE: &str = r#"{
  "name": "shop",
  "scripts": {
    "check": "tsc",
    "format": "prettier .",
    "vitest": "vitest run",
    "db:seed": "node seed.js"
  },
  "devDependencies": {"vitest": "^3"}
}"#;

/// A repository whose second commit removed or moved much of what the first had.
fn refactored(rules: &str) -> Folder {
    let folder = Folder::repository();
    let files = "src/icons/a.svg src/db/client.ts src/lib/money.ts src/lib/keep.ts src/sql/a.sql src/sql/b.ts notes.md \
        out/main.js cache/a.bin scripts/release.sh packages/ui/src/button.tsx packages/ui/src/card.tsx web/tailwind.config.js";
    for file in files.split_whitespace() {
        folder.write(file, format!("The text of {file}.\n").repeat(9));
    }
    folder
        .write("CLAUDE.md", rules)
        .write("package.json", PACKAGE)
        .write(
            "packages/ui/package.json",
            "{\n\"name\": \"@shop/ui\",\n\"scripts\": {\"story\": \"x\"}\n}",
        )
        .write("packages/kit/package.json", "{\n\"name\": \"@shop/kit\"\n}")
        .write(
            "tsconfig.json",
            r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}} // Comments are allowed."#,
        )
        .write(
            "Makefile",
            "include rules.mk\nFLAGS := -O2\nbuild lint: deps\n\tcc\ntest-%:\n\tcc\n",
        )
        .write("rules.mk", "shared:\n\tcc\n")
        .write("justfile", "alias b := bundle\nmod docs\n@bundle target='x':\n  cc\n")
        .write(
            "Taskfile.yml",
            "includes:\n  db: ./db\ntasks:\n  serve:\n    aliases: [s]\n",
        )
        .write("crates/core/Cargo.toml", "[package]\nname = \"shop-core\"\n")
        .write("tools/Makefile", "$(NAMES):\n\tcc\n")
        .commit();
    folder.git("rm -rq src/icons src/sql/a.sql notes.md out cache scripts packages/kit packages/ui/src/button.tsx web");
    folder.git("mv src/db src/database");
    folder.git("mv src/lib/money.ts src/lib/price.ts");
    folder
        .write(
            "package.json",
            PACKAGE.replace("    \"format\": \"prettier .\",\n    \"vitest\": \"vitest run\",\n", ""),
        )
        .write(".gitignore", "out/\ncache/*.tmp\n")
        .commit();
    folder
}

/// The code and the line of each warning.
fn warnings(folder: &Folder, arguments: &str) -> Vec<(String, usize)> {
    let report = folder.run(format!("check --format json {arguments}").trim_end()).json();
    let found = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|found| found["severity"] == "warning");
    let line = |found: &Value| found["range"]["start"]["line"].as_u64().unwrap() as usize;
    found
        .map(|found| (found["code"].as_str().unwrap().into(), line(found)))
        .collect()
}

/// Checks each line as a document of its own, and returns the message of its only warning.
fn messages<const N: usize>(lines: [&str; N]) -> [String; N] {
    let folder = refactored("");
    for (index, line) in lines.iter().enumerate() {
        folder.write(&format!(".claude/rules/{index}.md"), format!("{line}\n"));
    }
    let report = folder.run("check --format json").json();
    std::array::from_fn(|index| {
        let all = report["diagnostics"].as_array().unwrap().iter();
        let found =
            all.filter(|found| found["path"] == format!(".claude/rules/{index}.md") && found["severity"] == "warning");
        Vec::from_iter(found.map(|found| found["message"].as_str().unwrap())).join(" AND ")
    })
}

#[test]
fn a_name_that_once_existed_is_a_warning() {
    let cases = [
        ("Use icons from `src/icons/`. Do not use others.", "deleted in commit"),
        ("Queries go in `src/db`.", "moved to `src/database` in commit"),
        ("Read `notes.md`.", "`notes.md` no longer exists"),
        ("Never edit `src/db/client.ts:12`.", "moved to `src/database/client.ts`"),
        ("Style `src/icons/**/*.svg`.", "`src/icons` no longer exists"),
        ("Style `src/sql/*.{sql,psql}`.", "no longer matches any file"),
        ("Import from `@/lib/money`.", "moved to `src/lib/price.ts`"),
        (
            "Write `import { Button } from '@shop/ui/button'`.",
            "`packages/ui/src/button.tsx` was deleted",
        ),
        (
            "Helpers are in `@shop/kit`.",
            "The package `@shop/kit` no longer exists",
        ),
        (
            "```sh\n./scripts/release.sh --dry-run\n```",
            "`./scripts/release.sh` no longer exists",
        ),
        ("Run `npm run format`.", "removed from `package.json` in commit"),
        ("Run `pnpm format`.", "has no script `format`"),
        ("Run `yarn db:reset`.", "has no script `db:reset`"),
        ("Run `CI=1 npm run chek -- --watch`.", "`check` if you meant that"),
        ("Run `npm check`.", "`npm run check`"),
        (
            "Run `pnpm --filter @shop/ui run check`.",
            "`packages/ui/package.json` has no script `check`",
        ),
        ("Run `pnpm --filter=@shop/kit test`.", "has no package `@shop/kit`"),
        (
            "Run `npm run gone -w packages/ui`.",
            "`packages/ui/package.json` has no script `gone`",
        ),
        ("```bash\r\n$ cd src && npm run story\r\n```", "has no script `story`"),
        ("Run `make -j4 build deploy`.", "`Makefile` has no target `deploy`"),
        ("Never commit without running `make gone`.", "has no target `gone`"),
        (
            "```sh\n# Create the generated files\nmake gone\n```",
            "has no target `gone`",
        ),
        ("- `src/db/client.ts` - creates the pool", "no longer exists"),
        ("The client was moved to `src/db/client.ts`.", "no longer exists"),
        ("Run `just pack web`.", "has no recipe `pack`"),
        ("Run `task start`.", "has no task `start`"),
        ("Run `cargo test -p shop-cli`.", "has no package `shop-cli`"),
    ];
    for ((line, expected), message) in cases.iter().zip(messages(cases.map(|(line, _)| line))) {
        assert!(
            message.contains(expected) && !message.contains(" AND "),
            "{line}: {message}"
        );
    }
}

#[test]
fn examples_programs_and_names_that_are_meant_to_be_absent_are_not_reported() {
    let lines = [
        "A route goes in `src/lib/routes/orders.ts` or `src/lib/cart.ts`.",
        "See `src/lib/keep.ts`, `keep.ts`, `@/lib/keep`, `@/lib/keep.js`, `@shop/ui/card` and `src/sql/*.ts`.",
        "Bundles are in `out/` and `cache/`.",
        "The old `src/icons` has no use.",
        "Import `@/lib/keep`, not `@/lib/money`.",
        "`src/icons/` is generated by the build.",
        "## Deprecated\n\n- `src/db`",
        "Avoid these:\n\n- `src/db`\n- `npm run format`",
        "Create a file `notes.md`.",
        "| Old | New |\n|---|---|\n| `src/db` | `src/database` |\n\n~~`notes.md`~~. `src/lib/money.ts` → `src/lib/price.ts`",
        "```sh\nmake lint TAG=$(git rev-parse HEAD)\napt install \\\n  make gcc\ncat <<EOF\nmake gone\nEOF\nnpm run story -w packages\n```",
        "```sh\nmkdir src/icons && echo x > notes.md\n```",
        "```ts\nimport '@/lib/money' // `src/db`\n```",
        "Run `pnpm vitest`, `yarn tsc`, `bun test`, `pnpm install`, `npm ci` or `npm run <script>`.",
        "Run `npm run story`, `pnpm -r story`, `yarn workspace @shop/ui story`, `pnpm -F ui story` or `npm run x --if-present`.",
        "```sh\ncd my-app\nnpm run dev\n```",
        "```sh\ncd packages/ui\nnpm run story\nnpm run check\n```",
        "Run `make lint test-unit shared V=1`, `make -C tools anything` or `make -f other.mk thing`. Then `make sure it works`.",
        "Run `just b`, `just bundle web`, `just docs build`, `just --list`, `task s` or `task db:reset`.",
        "Run `cargo test -p shop-core` or `cargo update -p serde`.",
    ];
    for (line, message) in lines.iter().zip(messages(lines)) {
        assert_eq!(message, "", "{line}");
    }
}

#[test]
fn a_skill_is_reported_only_for_what_this_project_had() {
    let folder = refactored("");
    let body =
        "Run `npm run dev`, and edit `tailwind.config.js`.\n\nRun `npm run format`.\n\nRead `src/db/client.ts`.\n";
    folder.write(
        ".claude/skills/ship/SKILL.md",
        format!("---\ndescription: Ships.\n---\n{body}"),
    );
    assert_eq!(
        warnings(&folder, ""),
        [("stale-command".into(), 6), ("stale-path".into(), 8)]
    );
}

const RULES: &str =
    "Use `src/icons/`.\n\nRound with `money.ts`.\n\nAn example is `src/lib/cart.ts`.\n\nRun `npm run check`.\n";

#[test]
fn the_result_does_not_depend_on_the_cache() {
    let folder = refactored(RULES);
    let cold = folder.run("check").stdout;
    assert_eq!(
        warnings(&folder, ""),
        [("stale-path".into(), 1), ("stale-path".into(), 3)]
    );
    let cache_folder = folder.outer.join("cache/whichrules/history-1");
    let cache_file = std::fs::read_dir(&cache_folder)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let cached = std::fs::read_to_string(&cache_file).unwrap();
    for damaged in [
        cached.replace("src/icons", "src/other"),
        cached[..cached.len() / 2].into(),
        String::new(),
    ] {
        std::fs::write(&cache_file, damaged).unwrap();
        assert_eq!(folder.run("check").stdout, cold);
        assert_eq!(std::fs::read_to_string(&cache_file).unwrap(), cached);
    }

    folder.git("mv src/lib/price.ts src/lib/cost.ts");
    folder.write("package.json", "{}").commit();
    let continued = (folder.run("check").stdout, std::fs::read(&cache_file).unwrap());
    assert!(continued.0.contains("src/lib/cost.ts") && continued.0.contains("removed from `package.json`"));
    std::fs::remove_file(&cache_file).unwrap();
    assert_eq!(
        (folder.run("check").stdout, std::fs::read(&cache_file).unwrap()),
        continued
    );
    folder.git("reset -q --hard HEAD~");
    assert_eq!(folder.run("check").stdout, cold);
}

#[test]
fn a_clone_with_less_history_reports_less() {
    let folder = refactored(RULES);
    folder.git("config uploadpack.allowFilter true");
    folder.git("clone -q --no-local --depth=1 . shallow");
    folder.git("clone -q --no-local --filter=blob:none . partial");
    assert_eq!(warnings(&folder, "--root shallow"), []);
    assert_eq!(warnings(&folder, "--root partial").len(), 2);
    folder.git("-C shallow fetch -q --unshallow");
    assert_eq!(warnings(&folder, "--root shallow").len(), 2);

    let without_git = Folder::plain();
    without_git
        .write("CLAUDE.md", RULES)
        .write("package.json", PACKAGE)
        .write("src/lib/keep.ts", "");
    assert_eq!(warnings(&without_git, ""), []);
}

#[test]
fn a_change_is_told_which_rules_it_makes_untrue() {
    let folder = Folder::repository();
    let rules = "Call `formatPrice()`.\n\nCall `log.roundCents`.\n\nNever call `oldHelper()`.\n\nSee `src/tax/`.\n\n\
        Run `pnpm format`.\n\nCall `neverThere()`.\n";
    folder
        .write("CLAUDE.md", rules)
        .write("package.json", PACKAGE)
        .write("src/a.ts", "formatPrice(); roundCents(); oldHelper();\n")
        .write("src/b.ts", "roundCents();\n")
        .write("src/tax/rates.ts", "")
        .write("docs/notes.md", "formatPrice\n")
        .commit();
    folder.git("branch base");
    folder.git("rm -rq src/tax");
    folder
        .write("src/a.ts", "formatPriceLabel();\n")
        .write("package.json", "{}");
    let expected =
        [("stale-symbol", 1), ("stale-path", 7), ("stale-command", 9)].map(|(code, line)| (code.to_owned(), line));
    for arguments in ["", " --base base", " --base base --head HEAD"] {
        assert_eq!(warnings(&folder, "--base base"), expected);
        let report = folder.run(&format!("diff --format json{arguments}")).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let found = findings.map(|found| {
            (
                found["code"].as_str().unwrap().to_owned(),
                found["line"].as_u64().unwrap() as usize,
            )
        });
        assert_eq!(Vec::from_iter(found), expected, "{arguments}");
        if arguments.is_empty() {
            assert!(folder.run("diff").stdout.contains("This change removes `formatPrice`"));
            folder.commit();
        }
    }
    assert_eq!(warnings(&folder, "").len(), 2);
}

#[test]
fn the_editor_goes_to_a_name_and_offers_its_successor() {
    let rules = "`@/lib/money` `@/lib/keep` `npm run db:seed` `make shared`\n";
    let folder = refactored(rules);
    let mut client = Client::start(&folder);
    client.open("CLAUDE.md", rules);
    client.expect_problems(&["stale-path CLAUDE.md"]);
    assert!(
        client
            .actions("CLAUDE.md", (0, 3))
            .to_string()
            .contains(r#""newText":"@/lib/price""#)
    );
    for (column, file, line) in [(18, "src/lib/keep.ts", 0), (38, "package.json", 4), (53, "rules.mk", 0)] {
        let location = client.at("textDocument/definition", "CLAUDE.md", (0, column))[0].take();
        assert_eq!(
            (&location["uri"], &location["range"]["start"]["line"]),
            (&client.uri(file).into(), &line.into())
        );
    }
}

#[test]
fn diff_reports_a_target_that_an_included_makefile_loses() {
    let folder = Folder::repository();
    folder
        .write("AGENTS.md", "Run `make lint`.\n")
        .write("Makefile", "include tools.mk\n")
        .write("tools.mk", "lint:\n\ttrue\n")
        .commit();
    let findings = || folder.run("diff --format json").json()["findings"].clone();
    folder.write("tools.mk", "lint:\n\tfalse\n");
    assert_eq!(findings(), serde_json::json!([]));
    folder.write("tools.mk", "style:\n\ttrue\n");
    assert_eq!(findings()[0]["code"], "stale-command");
}

#[test]
fn a_path_that_moved_twice_is_reported_with_the_last_commit() {
    let folder = refactored("Queries go in `src/db`, and start from `src/db/client.ts`.\n");
    folder.git("mv src/database src/store");
    folder.commit();
    let head = folder.finish(folder.isolated("git").args(["rev-parse", "--short", "HEAD"]));
    let output = folder.run("check").stdout;
    for new_path in ["src/store", "src/store/client.ts"] {
        let help = format!("moved to `{new_path}` in commit {}", head.stdout.trim());
        assert!(output.contains(&help), "{output}");
    }
}
