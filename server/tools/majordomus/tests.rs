//! Tests for Majordomus's context tree and chains, and the sample projects that other tests share.

use crate::db::memory::Item;
use crate::testing::{NONE, Sample};

const A: &str = ".ai/repo/areas";
pub const MANIFEST: &str = include_str!("../../../fixtures/majordomus/.ai/manifest.yaml");

/// Returns a document whose front matter is `defaults`, with each line of `changes` replacing or adding a key. A bare
/// `key:` leaves that key without a value.
pub fn header(defaults: &str, changes: &str) -> String {
    let key = |line: &str| line.split(':').next().unwrap().to_owned();
    let kept = defaults
        .lines()
        .filter(|line| !changes.lines().any(|change| key(change) == key(line)));
    format!(
        "---\n{}\n---\nText.\n",
        changes.lines().chain(kept).collect::<Vec<_>>().join("\n")
    )
}

/// Returns a valid context document, modified by `changes` as in [`header`].
pub fn context(id: &str, changes: &str) -> String {
    let defaults = "schema: context/v1\nkind: context\ntitle: T\ndescription: D\nstatus: active\nscope: subtree\nproviders: [\"*\"]\ncomposition: extend\norder: 100";
    header(&format!("id: {id}\n{defaults}"), changes)
}

/// Returns a small, valid Majordomus project.
pub fn seed() -> Sample {
    Sample::of("majordomus")
        .file(".ai/manifest.yaml", MANIFEST)
        .file(
            ".ai/repo/policy.yaml",
            "projections:\n  - provider: agents\n    target: AGENTS.md\n  - provider: claude-code\n",
        )
        .file(".ai/README.md", context("layer", "composition: final\norder: 10"))
        .file(".ai/repo/README.md", context("repo", "order: 20"))
        .files("lib/thing.sh lib/payments/charge.rb")
}

impl Sample {
    fn area(self, file: &str, id: &str, changes: &str) -> Self {
        self.file(&format!("{A}/{file}"), context(id, changes))
    }

    fn ids(&self, path: &str) -> String {
        let chain = self.chain(&path.replace('~', A));
        assert!(chain.valid, "{:?}", self.problems());
        chain
            .documents
            .iter()
            .map(|entry| entry.document.layering.as_ref().unwrap().id.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn faults(&self) -> Vec<String> {
        self.problems()
            .iter()
            .map(|problem| problem.replace(&format!("{A}/"), ""))
            .collect()
    }
}

fn areas() -> Sample {
    seed()
        .area("guide.md", "areas", "children:\n  require_contract: false")
        .area("alpha/guide.md", "alpha", "")
        .area("alpha/deep/guide.md", "deep", "")
        .area("beta/guide.md", "beta", "")
        .area("beta/here.md", "here", "scope: directory")
        .with(&format!("{A}/beta/sub"), Item::Folder)
        .area(
            "gamma/only.md",
            "gamma",
            "scope: explicit\npaths: [.ai/repo/areas/alpha/deep]",
        )
}

#[test]
fn only_files_with_the_contract_or_a_listed_name_count() {
    let sample = seed()
        .files(".ai/repo/notes.md .ai/local/x/README.md")
        .file(".ai/local/g.md", context("never", ""))
        .file(".ai/repo/r.md", "---\nkind: rule\n---\n");
    assert_eq!(
        (sample.ids(".ai/local/x"), sample.ids(".ai/repo/x"), sample.problems()),
        ("layer".into(), "layer repo".into(), vec![])
    );
    assert_eq!(
        seed().file(&format!("{A}/README.md"), "# Plain\n").faults(),
        ["error invalid-front-matter README.md:1 # Plain"]
    );
    assert_eq!(
        Sample::of("majordomus")
            .files(".ai/README.md .ai/guidelines/php.md")
            .diagnostics(),
        []
    );
}

#[test]
fn scopes_decide_the_chain_inside_the_tree() {
    for (target, ids) in [
        ("~/", ""),
        ("~/alpha/", " alpha"),
        ("~/alpha/guide.md", " alpha"),
        ("~/alpha/deep/not-yet.md", " alpha deep gamma"),
        ("~/beta/new.md", " beta here"),
        ("~/beta/sub/", " beta"),
        ("~/beta/new-folder/", " beta"),
        ("~/gamma/", ""),
    ] {
        assert_eq!(areas().ids(target), format!("layer repo areas{ids}"), "{target}");
    }
    assert_eq!([areas().ids("/"), areas().ids("no/such/dir")], ["layer", "layer"]);
}

#[test]
fn order_is_depth_then_order_then_path() {
    let sample = areas()
        .area("alpha/zz.md", "zz", "order: 50")
        .area("alpha/aa.md", "aa", "")
        .area("alpha/deep/guide.md", "deep", "order: -1");
    assert_eq!(sample.ids("~/alpha/deep/"), "layer repo areas zz aa alpha deep gamma");
}

#[test]
fn tracks_reach_files_and_the_folders_above_them() {
    let sample = areas().area("beta/guide.md", "beta", "tracks: [lib/thing.sh, .ai/README.md]");
    assert_eq!(
        [
            sample.ids("lib/thing.sh"),
            sample.ids("lib/"),
            sample.ids("/"),
            sample.ids(".ai/README.md")
        ],
        ["layer beta", "layer beta", "layer", "layer"]
    );
    assert_eq!(
        crate::render::reasons::included(&sample.chain("lib/thing.sh").documents[1]),
        "extend, order 100 (tracks lib/thing.sh)"
    );
    assert_eq!(
        sample.leaves_out("lib/thing.sh"),
        [".ai/repo/README.md no-match".into(), format!("{A}/guide.md no-match")]
    );
}

#[test]
fn tracks_are_git_pathspecs() {
    for (item, yes, no) in [
        ("lib", "lib/new.sh", "library/a"),
        ("*.sh", "a/b/c.sh", "a.rb"),
        ("lib/**/*.rb", "lib/a/b.rb", "lib/b.rb"),
        (":(glob)lib/*.sh", "lib/a.sh", "lib/a/b.sh"),
        (":(icase)LIB", "Lib/a", "x/lib"),
        (":!lib/payments", "x", "lib/payments/a"),
        ("lib/th[a-z]ng.s?", "lib/thong.sx", "lib/th1ng.sh"),
    ] {
        let sample = areas().area("beta/guide.md", "beta", &format!("tracks: ['{item}']"));
        assert_eq!([sample.ids(yes), sample.ids(no)], ["layer beta", "layer"], "{item}");
    }
}

#[test]
fn tracking_only_untracked_files_leaves_the_tree_standing() {
    let sample = areas()
        .area("beta/guide.md", "beta", "tracks: [new]")
        .with("new/a.rb", Item::Untracked(vec![]));
    assert_eq!(
        (sample.ids("new/a.rb"), sample.faults()),
        (
            "layer beta".into(),
            vec!["warning broken-reference beta/guide.md:2 new".into()]
        )
    );
}

#[test]
fn a_readme_beside_the_code_joins_when_it_tracks_itself() {
    let sample = seed()
        .file(
            "lib/payments/README.md",
            context("ai.payments", "tracks: [lib/payments]"),
        )
        .file("template/README.md", context("layer", ""));
    assert_eq!(
        [
            sample.ids("lib/payments/"),
            sample.ids("lib/thing.sh"),
            sample.ids("template/x")
        ],
        ["layer repo ai.payments", "layer", "layer"]
    );
    assert_eq!(sample.problems(), NONE);
    let broken = sample.file(
        "lib/payments/README.md",
        context("ai.payments", "flavour: x\ntracks: [lib/payments]"),
    );
    assert_eq!(
        [broken.loads("lib/payments/a"), broken.loads("lib/a")],
        ["invalid", ".ai/README.md"]
    );
    let astray = broken.file(
        "lib/payments/README.md",
        context("ai.payments", "tracks: [lib/paymnts]"),
    );
    assert_eq!(
        astray.problems(),
        ["warning never-loaded lib/payments/README.md:2 tracks"]
    );
}

#[test]
fn a_slip_in_a_document_is_named_wherever_it_lies() {
    let beside = |text: String| {
        seed()
            .file("lib/README.md", text)
            .problems()
            .iter()
            .map(|p| p.split(" lib/").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        beside(context("lib", "schema: context/v2\ntracks: [lib]")),
        ["error unsupported-schema"]
    );
    assert_eq!(
        beside(context("lib", "tracks: lib")),
        ["warning never-loaded", "warning misread-value"]
    );
    assert_eq!(
        beside(context("lib", "tracks:\n    - lib")),
        ["warning never-loaded", "warning invalid-front-matter"]
    );
    let latin1 = [context("x", "").as_bytes(), b"caf\xe9"].concat();
    assert_eq!(
        seed()
            .file(".ai/x.md", &latin1)
            .file("lib/README.md", &latin1)
            .problems(),
        ["error unreadable .ai/x.md", "error unreadable lib/README.md"]
    );
    assert_eq!(
        seed()
            .link("l", "lib")
            .area("a.md", "a", "tracks: [l/thing.sh]")
            .faults(),
        ["error broken-reference a.md:2 l/thing.sh"]
    );
}

#[test]
fn filters_come_before_supersession() {
    let mut sample = areas()
        .area(
            "alpha/deep/guide.md",
            "deep",
            "composition: replace\nsupersedes: [alpha]\nproviders: [claude-code]\naudience: [agent]",
        )
        .area("alpha/deep/z.md", "z", "composition: replace\nsupersedes: [deep]")
        .area("gamma/only.md", "gamma", "status: deprecated");
    assert_eq!(
        [sample.ids("~/alpha/deep/"), sample.ids("~/gamma/")],
        ["layer repo areas z", "layer repo areas"]
    );
    sample.filters.audience = Some("human".into());
    assert_eq!(
        sample.leaves_out(&format!("{A}/alpha/deep/")),
        [format!("{A}/alpha/deep/guide.md audience")]
    );
    sample.filters.providers = vec!["agents".into()];
    assert_eq!(
        sample.leaves_out(&format!("{A}/alpha/deep/")),
        [format!("{A}/alpha/deep/guide.md provider")]
    );
    assert_eq!(sample.ids("~/alpha/deep/"), "layer repo areas alpha z");
}

#[test]
fn one_fault_is_one_error_and_nothing_resolves() {
    for (changes, code, marked) in [
        ("id: Not-Lower", "invalid-front-matter", "2 Not-Lower"),
        ("title:", "invalid-front-matter", "1 ---"),
        ("scope: everywhere", "invalid-front-matter", "2 everywhere"),
        ("composition: merge", "invalid-front-matter", "2 merge"),
        ("order: first", "invalid-front-matter", "2 first"),
        ("paths: [.ai]", "invalid-front-matter", "2 paths"),
        ("composition: replace", "invalid-front-matter", "2 replace"),
        ("audience: [robots]", "invalid-front-matter", "2 robots"),
        (" title: indented", "invalid-front-matter", "2 title: indented"),
        ("description: >\n  wrapped\n  text", "invalid-front-matter", "3 wrapped"),
        ("title: a\tb", "invalid-front-matter", "2 \t"),
        ("flavour: mint", "unknown-key", "2 flavour"),
        ("titel: T\ntitle:", "unknown-key", "2 titel"),
        ("schema: context/v2", "unsupported-schema", "2 context/v2"),
        ("schema:", "unsupported-schema", "1 ---"),
        ("providers: [nonesuch]", "unknown-provider", "2 nonesuch"),
        ("tracks: [nowhere]", "broken-reference", "2 nowhere"),
        ("tracks: [l*ib]", "broken-reference", "2 l*ib"),
        (
            "paths: [.ai/missing]\nscope: explicit",
            "broken-reference",
            "2 .ai/missing",
        ),
        ("paths: [lib]\nscope: explicit", "broken-reference", "2 lib"),
        (
            "supersedes: [nothing]\ncomposition: replace",
            "broken-reference",
            "2 nothing",
        ),
        (
            "supersedes: [alpha]\ncomposition: replace",
            "broken-reference",
            "2 alpha",
        ),
        (
            "supersedes: [layer]\ncomposition: replace",
            "illegal-override",
            "2 layer",
        ),
        ("supersedes: [beta]\ncomposition: replace", "cycle", "2 beta"),
        ("children:\n  exempt: [.ai/repo]", "illegal-override", "3 .ai/repo"),
    ] {
        let sample = areas().area("beta/guide.md", "beta", changes).area(
            "beta/z.md",
            "z",
            "composition: replace\nsupersedes: [beta]",
        );
        assert_eq!(
            sample.faults(),
            [format!("error {code} beta/guide.md:{marked}")],
            "{changes}"
        );
        assert_eq!(sample.loads("lib/thing.sh"), "invalid");
    }
}

#[test]
fn faults_between_files_go_on_each() {
    assert_eq!(
        areas().area("beta/twin.md", "beta", "").faults(),
        [
            "error duplicate-id beta/guide.md:2 beta",
            "error duplicate-id beta/twin.md:2 beta"
        ]
    );
    let circle = areas().area("x.md", "x", "supersedes: [y]\ncomposition: replace").area(
        "y.md",
        "y",
        "supersedes: [x]\ncomposition: replace",
    );
    assert_eq!(circle.faults(), ["error cycle x.md:2 y", "error cycle y.md:2 x"]);
    assert!(circle.diagnostics()[0].message.to_string().ends_with("x → y → x"));
    assert_eq!(
        areas().link(&format!("{A}/link.md"), "guide.md").faults(),
        ["error refused-path link.md"]
    );
    let unclosed = context("beta", "").replace("\n---\n", "\n");
    assert_eq!(
        areas().file(&format!("{A}/beta/guide.md"), unclosed).faults(),
        ["error invalid-front-matter beta/guide.md:1 ---"]
    );
}

#[test]
fn every_folder_needs_a_document_unless_exempt() {
    let sample = seed().files(".ai/repo/data/x/a.yaml");
    assert_eq!(sample.problems(), ["error missing-contract .ai/repo/README.md:1 ---"]);
    assert_eq!(
        sample
            .file(
                ".ai/repo/README.md",
                context("repo", "children:\n  exempt: [.ai/repo/data]")
            )
            .problems(),
        NONE
    );
    assert_eq!(seed().area("old.md", "old", "status: deprecated").problems(), NONE);
    let strict = areas().file(
        ".ai/repo/README.md",
        context("repo", "children:\n  require_contract: true"),
    );
    assert_eq!(strict.faults(), ["error illegal-override guide.md:3 false"]);
}

#[test]
fn misread_values_are_read_as_upstream_does_with_a_warning() {
    for (line, marked) in [
        ("tracks: lib", "lib"),
        ("tracks: [lib] # why", "[lib] # why"),
        ("tracks: [lib] ", "[lib] "),
        ("title: \"T\" # c", "\"T\" # c"),
    ] {
        let sample = areas().area("beta/guide.md", "beta", line);
        assert_eq!(
            (sample.ids("lib/thing.sh"), sample.faults()),
            (
                "layer".into(),
                vec![format!("warning misread-value beta/guide.md:2 {marked}")]
            )
        );
    }
    assert_eq!(
        areas()
            .area("beta/guide.md", "beta", "providers: [\"*\"] # all")
            .loads("x"),
        "invalid"
    );
    assert_eq!(
        areas()
            .area("beta/guide.md", "beta", "flavour:\ndescription: a: b")
            .problems(),
        NONE
    );
    let windows = seed().file(
        ".ai/README.md",
        format!("\u{feff}{}", context("layer", "").replace('\n', "\r\n")),
    );
    assert_eq!(
        (windows.ids("x"), windows.problems()),
        ("layer".into(), vec!["warning encoding .ai/README.md:1 ---".into()])
    );
}

#[test]
fn the_manifest_must_be_there_and_of_this_version() {
    let with = |from, to| seed().file(".ai/manifest.yaml", MANIFEST.replace(from, to));
    assert_eq!(
        with("/v1", "/v2").problems(),
        ["error invalid-manifest .ai/manifest.yaml:1 ai-repository/v2"]
    );
    assert_eq!(
        with("repo:\n", "extra: 1\nrepo:\n").problems(),
        ["error invalid-manifest .ai/manifest.yaml:2 extra"]
    );
    let lenient = with("  skills:", "  talents:");
    assert_eq!((lenient.ids("x"), lenient.problems().len()), ("layer".into(), 2));
    assert_eq!(
        seed().without(".ai/manifest.yaml").problems(),
        ["error invalid-manifest .ai/README.md:1 ---"]
    );
    assert_eq!(
        seed()
            .without(".ai/repo/policy.yaml")
            .area("a.md", "a", "providers: [any]")
            .problems(),
        ["warning invalid-manifest .ai/manifest.yaml:9 repo/policy.yaml"]
    );
}

#[test]
fn a_comment_after_an_empty_list_misleads_nobody() {
    let with = |line| seed().file(".ai/repo/x.md", context("x", line)).problems();
    assert_eq!(
        (with("tracks: []   # none yet").len(), with("tracks: [lib] # why").len()),
        (0, 1)
    );
}
