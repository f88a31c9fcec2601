//! Tests for Majordomus's context tree and chains, and the sample projects that other tests share.
//!
//! A context document is a Markdown file with `context/v1` front matter, which Majordomus calls the contract. Its
//! `tracks` key lists the source files that it governs.

use crate::db::memory::MemoryEntry;
use crate::testing::{NONE, Sample};

/// The folder in which the tests put most of their context documents.
const AREAS_FOLDER: &str = ".ai/repo/areas";
pub const MANIFEST: &str = include_str!("../../../fixtures/majordomus/.ai/manifest.yaml");

/// Returns a document whose front matter is `defaults`, with each line of `changes` replacing or adding a key. A bare
/// `key:` leaves that key without a value.
pub fn document_with_front_matter(defaults: &str, changes: &str) -> String {
    let key = |line: &str| line.split(':').next().unwrap().to_owned();
    let kept = defaults
        .lines()
        .filter(|line| !changes.lines().any(|change| key(change) == key(line)));
    format!(
        "---\n{}\n---\nText.\n",
        changes.lines().chain(kept).collect::<Vec<_>>().join("\n")
    )
}

/// Returns a valid context document, modified by `changes` as in [`document_with_front_matter`].
pub fn context_document(id: &str, changes: &str) -> String {
    let defaults = "schema: context/v1\nkind: context\ntitle: T\ndescription: D\nstatus: active\nscope: subtree\nproviders: [\"*\"]\ncomposition: extend\norder: 100";
    document_with_front_matter(&format!("id: {id}\n{defaults}"), changes)
}

/// Returns a small, valid Majordomus project.
pub fn minimal_majordomus_project() -> Sample {
    Sample::of("majordomus")
        .file(".ai/manifest.yaml", MANIFEST)
        .file(
            ".ai/repo/policy.yaml",
            "projections:\n  - provider: agents\n    target: AGENTS.md\n  - provider: claude-code\n",
        )
        .file(
            ".ai/README.md",
            context_document("layer", "composition: final\norder: 10"),
        )
        .file(".ai/repo/README.md", context_document("repo", "order: 20"))
        .files("lib/thing.sh lib/payments/charge.rb")
}

impl Sample {
    /// Adds a context document at `file` in `AREAS_FOLDER`, with `changes` applied to its front matter.
    fn with_area_document(self, file: &str, id: &str, changes: &str) -> Self {
        self.file(&format!("{AREAS_FOLDER}/{file}"), context_document(id, changes))
    }

    /// Returns the space-separated ids of the chain for `path`, in which `~` stands for `AREAS_FOLDER`.
    fn chain_ids(&self, path: &str) -> String {
        let chain = self.chain(&path.replace('~', AREAS_FOLDER));
        assert!(chain.is_resolvable, "{:?}", self.errors_and_warnings());
        chain
            .documents
            .iter()
            .map(|entry| entry.document.layering.as_ref().unwrap().id.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Returns the problems as `severity code path:line marked text`, with paths relative to `AREAS_FOLDER`.
    fn problems_in_areas(&self) -> Vec<String> {
        self.errors_and_warnings()
            .iter()
            .map(|problem| problem.replace(&format!("{AREAS_FOLDER}/"), ""))
            .collect()
    }
}

/// Returns a valid project whose `AREAS_FOLDER` has nested context documents with each kind of `scope`.
fn project_with_areas() -> Sample {
    minimal_majordomus_project()
        .with_area_document("guide.md", "areas", "children:\n  require_contract: false")
        .with_area_document("alpha/guide.md", "alpha", "")
        .with_area_document("alpha/deep/guide.md", "deep", "")
        .with_area_document("beta/guide.md", "beta", "")
        .with_area_document("beta/here.md", "here", "scope: directory")
        .with(&format!("{AREAS_FOLDER}/beta/sub"), MemoryEntry::Folder)
        .with_area_document(
            "gamma/only.md",
            "gamma",
            "scope: explicit\npaths: [.ai/repo/areas/alpha/deep]",
        )
}

#[test]
fn a_context_document_needs_the_contract_or_a_name_listed_in_the_manifest() {
    let sample = minimal_majordomus_project()
        .files(".ai/repo/notes.md .ai/local/x/README.md")
        .file(".ai/local/g.md", context_document("never", ""))
        .file(".ai/repo/r.md", "---\nkind: rule\n---\n");
    assert_eq!(
        (
            sample.chain_ids(".ai/local/x"),
            sample.chain_ids(".ai/repo/x"),
            sample.errors_and_warnings()
        ),
        ("layer".into(), "layer repo".into(), vec![])
    );
    assert_eq!(
        minimal_majordomus_project()
            .file(&format!("{AREAS_FOLDER}/README.md"), "# Plain\n")
            .problems_in_areas(),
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
    for (target, chain_ids) in [
        ("~/", ""),
        ("~/alpha/", " alpha"),
        ("~/alpha/guide.md", " alpha"),
        ("~/alpha/deep/not-yet.md", " alpha deep gamma"),
        ("~/beta/new.md", " beta here"),
        ("~/beta/sub/", " beta"),
        ("~/beta/new-folder/", " beta"),
        ("~/gamma/", ""),
    ] {
        assert_eq!(
            project_with_areas().chain_ids(target),
            format!("layer repo areas{chain_ids}"),
            "{target}"
        );
    }
    assert_eq!(
        [
            project_with_areas().chain_ids("/"),
            project_with_areas().chain_ids("no/such/dir")
        ],
        ["layer", "layer"]
    );
}

#[test]
fn documents_are_sorted_by_depth_then_order_key_then_path() {
    let sample = project_with_areas()
        .with_area_document("alpha/zz.md", "zz", "order: 50")
        .with_area_document("alpha/aa.md", "aa", "")
        .with_area_document("alpha/deep/guide.md", "deep", "order: -1");
    assert_eq!(
        sample.chain_ids("~/alpha/deep/"),
        "layer repo areas zz aa alpha deep gamma"
    );
}

#[test]
fn tracks_reach_files_and_the_folders_above_them() {
    let sample =
        project_with_areas().with_area_document("beta/guide.md", "beta", "tracks: [lib/thing.sh, .ai/README.md]");
    assert_eq!(
        [
            sample.chain_ids("lib/thing.sh"),
            sample.chain_ids("lib/"),
            sample.chain_ids("/"),
            sample.chain_ids(".ai/README.md")
        ],
        ["layer beta", "layer beta", "layer", "layer"]
    );
    assert_eq!(
        crate::render::reasons::inclusion_reason(&sample.chain("lib/thing.sh").documents[1]),
        "extend, order 100 (tracks lib/thing.sh)"
    );
    assert_eq!(
        sample.left_out_with_reasons("lib/thing.sh"),
        [
            ".ai/repo/README.md no-match".into(),
            format!("{AREAS_FOLDER}/guide.md no-match")
        ]
    );
}

#[test]
fn tracks_are_git_pathspecs() {
    for (item, matching_path, other_path) in [
        ("lib", "lib/new.sh", "library/a"),
        ("*.sh", "a/b/c.sh", "a.rb"),
        ("lib/**/*.rb", "lib/a/b.rb", "lib/b.rb"),
        (":(glob)lib/*.sh", "lib/a.sh", "lib/a/b.sh"),
        (":(icase)LIB", "Lib/a", "x/lib"),
        (":!lib/payments", "x", "lib/payments/a"),
        ("lib/th[a-z]ng.s?", "lib/thong.sx", "lib/th1ng.sh"),
    ] {
        let sample = project_with_areas().with_area_document("beta/guide.md", "beta", &format!("tracks: ['{item}']"));
        assert_eq!(
            [sample.chain_ids(matching_path), sample.chain_ids(other_path)],
            ["layer beta", "layer"],
            "{item}"
        );
    }
}

#[test]
fn tracks_that_match_only_untracked_files_leave_the_tree_valid() {
    let sample = project_with_areas()
        .with_area_document("beta/guide.md", "beta", "tracks: [new]")
        .with("new/a.rb", MemoryEntry::Untracked(vec![]));
    assert_eq!(
        (sample.chain_ids("new/a.rb"), sample.problems_in_areas()),
        (
            "layer beta".into(),
            vec!["warning broken-reference beta/guide.md:2 new".into()]
        )
    );
}

#[test]
fn a_readme_beside_the_code_joins_when_it_tracks_itself() {
    let sample = minimal_majordomus_project()
        .file(
            "lib/payments/README.md",
            context_document("ai.payments", "tracks: [lib/payments]"),
        )
        .file("template/README.md", context_document("layer", ""));
    assert_eq!(
        [
            sample.chain_ids("lib/payments/"),
            sample.chain_ids("lib/thing.sh"),
            sample.chain_ids("template/x")
        ],
        ["layer repo ai.payments", "layer", "layer"]
    );
    assert_eq!(sample.errors_and_warnings(), NONE);
    // `loaded_paths` returns "invalid" for a chain that Majordomus refuses to resolve.
    let broken = sample.file(
        "lib/payments/README.md",
        context_document("ai.payments", "flavour: x\ntracks: [lib/payments]"),
    );
    assert_eq!(
        [broken.loaded_paths("lib/payments/a"), broken.loaded_paths("lib/a")],
        ["invalid", ".ai/README.md"]
    );
    let not_tracking_itself = broken.file(
        "lib/payments/README.md",
        context_document("ai.payments", "tracks: [lib/paymnts]"),
    );
    assert_eq!(
        not_tracking_itself.errors_and_warnings(),
        ["warning never-loaded lib/payments/README.md:2 tracks"]
    );
}

#[test]
fn mistakes_are_reported_both_inside_and_outside_the_ai_folder() {
    let problems_of_lib_readme = |text: String| {
        minimal_majordomus_project()
            .file("lib/README.md", text)
            .errors_and_warnings()
            .iter()
            .map(|problem| problem.split(" lib/").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        problems_of_lib_readme(context_document("lib", "schema: context/v2\ntracks: [lib]")),
        ["error unsupported-schema"]
    );
    assert_eq!(
        problems_of_lib_readme(context_document("lib", "tracks: lib")),
        ["warning never-loaded", "warning misread-value"]
    );
    assert_eq!(
        problems_of_lib_readme(context_document("lib", "tracks:\n    - lib")),
        ["warning never-loaded", "warning invalid-front-matter"]
    );
    let latin1 = [context_document("x", "").as_bytes(), b"caf\xe9"].concat();
    assert_eq!(
        minimal_majordomus_project()
            .file(".ai/x.md", &latin1)
            .file("lib/README.md", &latin1)
            .errors_and_warnings(),
        ["error unreadable .ai/x.md", "error unreadable lib/README.md"]
    );
    assert_eq!(
        minimal_majordomus_project()
            .link("l", "lib")
            .with_area_document("a.md", "a", "tracks: [l/thing.sh]")
            .problems_in_areas(),
        ["error broken-reference a.md:2 l/thing.sh"]
    );
}

#[test]
fn filters_come_before_supersession() {
    let mut sample = project_with_areas()
        .with_area_document(
            "alpha/deep/guide.md",
            "deep",
            "composition: replace\nsupersedes: [alpha]\nproviders: [claude-code]\naudience: [agent]",
        )
        .with_area_document("alpha/deep/z.md", "z", "composition: replace\nsupersedes: [deep]")
        .with_area_document("gamma/only.md", "gamma", "status: deprecated");
    assert_eq!(
        [sample.chain_ids("~/alpha/deep/"), sample.chain_ids("~/gamma/")],
        ["layer repo areas z", "layer repo areas"]
    );
    sample.filters.audience = Some("human".into());
    assert_eq!(
        sample.left_out_with_reasons(&format!("{AREAS_FOLDER}/alpha/deep/")),
        [format!("{AREAS_FOLDER}/alpha/deep/guide.md audience")]
    );
    sample.filters.providers = vec!["agents".into()];
    assert_eq!(
        sample.left_out_with_reasons(&format!("{AREAS_FOLDER}/alpha/deep/")),
        [format!("{AREAS_FOLDER}/alpha/deep/guide.md provider")]
    );
    assert_eq!(sample.chain_ids("~/alpha/deep/"), "layer repo areas alpha z");
}

#[test]
fn one_mistake_gives_one_error_and_invalidates_every_chain() {
    for (changes, code, line_and_text) in [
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
        let sample = project_with_areas()
            .with_area_document("beta/guide.md", "beta", changes)
            .with_area_document("beta/z.md", "z", "composition: replace\nsupersedes: [beta]");
        assert_eq!(
            sample.problems_in_areas(),
            [format!("error {code} beta/guide.md:{line_and_text}")],
            "{changes}"
        );
        assert_eq!(sample.loaded_paths("lib/thing.sh"), "invalid");
    }
}

#[test]
fn an_error_that_involves_several_files_is_reported_in_each() {
    assert_eq!(
        project_with_areas()
            .with_area_document("beta/twin.md", "beta", "")
            .problems_in_areas(),
        [
            "error duplicate-id beta/guide.md:2 beta",
            "error duplicate-id beta/twin.md:2 beta"
        ]
    );
    let circle = project_with_areas()
        .with_area_document("x.md", "x", "supersedes: [y]\ncomposition: replace")
        .with_area_document("y.md", "y", "supersedes: [x]\ncomposition: replace");
    assert_eq!(
        circle.problems_in_areas(),
        ["error cycle x.md:2 y", "error cycle y.md:2 x"]
    );
    assert!(circle.diagnostics()[0].message.to_string().ends_with("x → y → x"));
    assert_eq!(
        project_with_areas()
            .link(&format!("{AREAS_FOLDER}/link.md"), "guide.md")
            .problems_in_areas(),
        ["error refused-path link.md"]
    );
    let unclosed = context_document("beta", "").replace("\n---\n", "\n");
    assert_eq!(
        project_with_areas()
            .file(&format!("{AREAS_FOLDER}/beta/guide.md"), unclosed)
            .problems_in_areas(),
        ["error invalid-front-matter beta/guide.md:1 ---"]
    );
}

#[test]
fn every_folder_needs_a_document_unless_exempt() {
    let sample = minimal_majordomus_project().files(".ai/repo/data/x/a.yaml");
    assert_eq!(
        sample.errors_and_warnings(),
        ["error missing-contract .ai/repo/README.md:1 ---"]
    );
    assert_eq!(
        sample
            .file(
                ".ai/repo/README.md",
                context_document("repo", "children:\n  exempt: [.ai/repo/data]")
            )
            .errors_and_warnings(),
        NONE
    );
    assert_eq!(
        minimal_majordomus_project()
            .with_area_document("old.md", "old", "status: deprecated")
            .errors_and_warnings(),
        NONE
    );
    let strict = project_with_areas().file(
        ".ai/repo/README.md",
        context_document("repo", "children:\n  require_contract: true"),
    );
    assert_eq!(strict.problems_in_areas(), ["error illegal-override guide.md:3 false"]);
}

#[test]
fn values_that_majordomus_misreads_are_read_the_same_way_with_a_warning() {
    for (line, line_and_text) in [
        ("tracks: lib", "lib"),
        ("tracks: [lib] # why", "[lib] # why"),
        ("tracks: [lib] ", "[lib] "),
        ("title: \"T\" # c", "\"T\" # c"),
    ] {
        let sample = project_with_areas().with_area_document("beta/guide.md", "beta", line);
        assert_eq!(
            (sample.chain_ids("lib/thing.sh"), sample.problems_in_areas()),
            (
                "layer".into(),
                vec![format!("warning misread-value beta/guide.md:2 {line_and_text}")]
            )
        );
    }
    assert_eq!(
        project_with_areas()
            .with_area_document("beta/guide.md", "beta", "providers: [\"*\"] # all")
            .loaded_paths("x"),
        "invalid"
    );
    assert_eq!(
        project_with_areas()
            .with_area_document("beta/guide.md", "beta", "flavour:\ndescription: a: b")
            .errors_and_warnings(),
        NONE
    );
    let windows = minimal_majordomus_project().file(
        ".ai/README.md",
        format!("\u{feff}{}", context_document("layer", "").replace('\n', "\r\n")),
    );
    assert_eq!(
        (windows.chain_ids("x"), windows.errors_and_warnings()),
        ("layer".into(), vec!["warning encoding .ai/README.md:1 ---".into()])
    );
}

#[test]
fn the_manifest_must_be_there_and_of_this_version() {
    let with_manifest_edit =
        |from, to| minimal_majordomus_project().file(".ai/manifest.yaml", MANIFEST.replace(from, to));
    assert_eq!(
        with_manifest_edit("/v1", "/v2").errors_and_warnings(),
        ["error invalid-manifest .ai/manifest.yaml:1 ai-repository/v2"]
    );
    assert_eq!(
        with_manifest_edit("repo:\n", "extra: 1\nrepo:\n").errors_and_warnings(),
        ["error invalid-manifest .ai/manifest.yaml:2 extra"]
    );
    let with_unknown_section = with_manifest_edit("  skills:", "  talents:");
    assert_eq!(
        (
            with_unknown_section.chain_ids("x"),
            with_unknown_section.errors_and_warnings().len()
        ),
        ("layer".into(), 2)
    );
    assert_eq!(
        minimal_majordomus_project()
            .without(".ai/manifest.yaml")
            .errors_and_warnings(),
        ["error invalid-manifest .ai/README.md:1 ---"]
    );
    assert_eq!(
        minimal_majordomus_project()
            .without(".ai/repo/policy.yaml")
            .with_area_document("a.md", "a", "providers: [any]")
            .errors_and_warnings(),
        ["warning invalid-manifest .ai/manifest.yaml:9 repo/policy.yaml"]
    );
}

#[test]
fn a_comment_after_an_empty_list_gives_no_warning() {
    let problems_with_line = |line| {
        minimal_majordomus_project()
            .file(".ai/repo/x.md", context_document("x", line))
            .errors_and_warnings()
    };
    assert_eq!(
        (
            problems_with_line("tracks: []   # none yet").len(),
            problems_with_line("tracks: [lib] # why").len()
        ),
        (0, 1)
    );
}
