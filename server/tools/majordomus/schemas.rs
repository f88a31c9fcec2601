//! Defines the keys of each kind of Majordomus file.

use crate::model::Values::{Boolean, Ids, Integer, OneOf, Paths, Text, TextWithUsualValue};
use crate::model::{Format, Key, Schema};

/// The symbol namespace of the ids of context documents.
pub const CONTEXT_IDS: &str = "context";
/// The symbol namespace of rules, each written as `id@version`.
pub const RULE_IDS: &str = "rule";
/// The symbol namespace of providers, which is what Majordomus calls coding agents.
pub const PROVIDERS: &str = "provider";

/// The front matter of a context document, which is a Markdown file that Majordomus puts in chains.
pub static CONTEXT: Schema = Schema {
    title: "Majordomus context document",
    format: Format::FrontMatter,
    keys: &[
        Key::one("schema", TextWithUsualValue("context/v1"), "The version of this format: `context/v1`.").required(),
        Key::one("id", Text, "A unique name in lower case, with dots between its parts, such as `ai.repo.api`.").required(),
        Key::one("kind", OneOf(&["context"]), "Marks the file as a context document.").required(),
        Key::one("title", Text, "A short name for people.").required(),
        Key::one("description", Text, "What the document covers, on one line.").required(),
        Key::one("status", OneOf(&["active", "deprecated"]), "A deprecated document is checked, but never loads.").required(),
        Key::one(
            "scope",
            OneOf(&["subtree", "directory", "explicit"]),
            "What it applies to inside `.ai/`: its folder and all below, its folder alone, or the folders in `paths`.",
        )
        .required(),
        Key::list("providers", Ids(PROVIDERS), "The providers that receive it: `\"*\"`, or the providers that the policy file lists under `projections`.").required().example("*"),
        Key::one(
            "composition",
            OneOf(&["extend", "replace", "final"]),
            "`extend` adds to the documents above it; `replace` removes the documents in `supersedes`; `final` may not be superseded.",
        )
        .required(),
        Key::one("order", Integer, "Its place among documents of one depth, lowest first.").required().example("100"),
        Key::list("audience", OneOf(&["human", "agent"]), "Who it is for. Absent means both."),
        Key::list("paths", Paths, "With `scope: explicit`, the folders in `.ai/` that it applies to, written from the root."),
        Key::list("supersedes", Ids(CONTEXT_IDS), "With `composition: replace`, the ids that it removes. Each must lie in this folder or above."),
        Key::list("tracks", Paths, "Git pathspecs for the source files that it applies to. `*` crosses folders, and each item must match a file.")
            .aliases(&["globs", "applyTo"]),
        Key::one("children.require_contract", Boolean, "Whether each folder below needs a context document. Inherited; true by default."),
        Key::list("children.exempt", Paths, "Folders below this one that need no context document, written from the root."),
        Key::one("layout.lifecycle", Text, "Accepted; it has no effect on which documents load."),
        Key::list("layout.holds", Text, "Accepted; it has no effect on which documents load."),
        Key::list("layout.excludes", Text, "Accepted; it has no effect on which documents load."),
    ],
};

/// The front matter of a rule in the rule set, which governs every file and is separate from the chains.
pub static RULE: Schema = Schema {
    title: "Majordomus rule",
    format: Format::FrontMatter,
    keys: &[
        Key::one(
            "id",
            Text,
            "Letters, digits, `.`, `_` and `-`. `majordomus.` is reserved; `project.` is the usual prefix.",
        )
        .required(),
        Key::one(
            "version",
            Integer,
            "With the id, it makes the rule's identity, `id@version`.",
        )
        .required()
        .example("1"),
        Key::one("kind", OneOf(&["rule"]), "Marks the file as a rule.").required(),
        Key::one("title", Text, "A short name for people.").required(),
        Key::one("description", Text, "What the rule is about, on one line.").required(),
        Key::one("statement", Text, "The rule itself, on one line.").required(),
        Key::one(
            "status",
            OneOf(&["active", "deprecated"]),
            "A deprecated rule is left out, and no active rule may depend on it.",
        )
        .required(),
        Key::one(
            "class",
            OneOf(&["advisory", "blocking"]),
            "Whether breaking it stops the work.",
        )
        .required(),
        Key::list(
            "depends_on",
            Ids(RULE_IDS),
            "The rules that come before it, each as `id@version`. May be `[]`.",
        )
        .required()
        .aliases(&["deps", "depends", "requires"]),
        Key::list("tags", Text, "Free-form labels."),
        Key::one(
            "x-majordomus.validator",
            Text,
            "The check that enforces it. Needs `category`, `exit_code`, `enforced_by` and `tests`.",
        ),
        Key::one(
            "x-majordomus.category",
            Text,
            "The category of the validator's findings.",
        ),
        Key::one(
            "x-majordomus.policy_key",
            Text,
            "The policy setting that the validator reads.",
        ),
        Key::one(
            "x-majordomus.exit_code",
            Text,
            "The exit status when the validator fails.",
        ),
        Key::one(
            "x-majordomus.reviewed_because",
            Text,
            "Why a reviewer checks it, and no tool or test does.",
        ),
        Key::list("x-majordomus.enforced_by", Text, "The commands that run the validator."),
        Key::list("x-majordomus.claims", Text, "The claims that the rule backs."),
        Key::list(
            "x-majordomus.tests",
            Paths,
            "The tests that enforce it, written from the root.",
        ),
    ],
};

/// Returns the manifest key that gives the path of one part of `.ai/`, which Majordomus calls a section.
const fn section(name: &'static str, default_path: &'static str) -> Key {
    Key::one(
        name,
        TextWithUsualValue(default_path),
        "Where this section lies, relative to `.ai/`.",
    )
}

/// The keys of `.ai/manifest.yaml`, which says where each part of `.ai/` is.
pub static MANIFEST: Schema = Schema {
    title: "Majordomus manifest",
    format: Format::Yaml,
    keys: &[
        Key::one(
            "schema",
            TextWithUsualValue("ai-repository/v1"),
            "The version of the `.ai/` layout: `ai-repository/v1`.",
        )
        .required(),
        Key::one(
            "repo.path",
            TextWithUsualValue("repo"),
            "The folder that the team shares, relative to `.ai/`.",
        )
        .required(),
        Key::one(
            "local.path",
            TextWithUsualValue("local"),
            "The personal folder, relative to `.ai/`. No document below it loads.",
        )
        .required(),
        Key::one(
            "local.tracked",
            Boolean,
            "Whether the personal folder is in git. It has no effect on which documents load.",
        ),
        Key::one(
            "local.implicit_context",
            Boolean,
            "It has no effect on which documents load.",
        ),
        section("sections.policy", "repo/policy.yaml").required(),
        section("sections.profiles", "repo/profiles").required(),
        section("sections.rules", "repo/rules").required(),
        section("sections.prompts", "repo/prompts").required(),
        section("sections.skills", "repo/skills").required(),
        section("sections.workflows", "repo/workflows").required(),
        section("sections.knowledge", "repo/knowledge").required(),
        section("sections.adrs", "repo/adrs").required(),
        section("sections.project", "repo/project").required(),
        section("sections.scope", "repo/scope.yaml"),
        section("sections.applications", "repo/applications"),
        section("sections.deployments", "repo/deployments"),
        section("sections.features", "repo/features"),
        section("sections.releases", "repo/releases"),
        section("sections.sessions", "repo/sessions"),
        section("sections.use-cases", "repo/use-cases"),
        section("sections.why", "repo/why"),
        Key::list(
            "context.documents",
            TextWithUsualValue("README.md"),
            "File names that must be context documents wherever they are in `.ai/`.",
        ),
    ],
};
