//! The tool spec for Google Antigravity, which reads each folder's `AGENTS.md` and `GEMINI.md`, and its rules. A rule's
//! `trigger` key says when it loads.

#[cfg(test)]
mod tests;

use super::readers::files::{Reader, SizeRule, apply_size_rule};
use super::readers::front_matter_format::FrontMatterFormat;
use super::readers::imports::{self, ImportWalk, Repeats};
use super::readers::pattern_mistakes::Mistake;
use super::readers::patterns::{self, Anchoring, Braces, GlobDialect, WrittenPattern};
use super::readers::rule_folder::{self, RuleFolder};
use super::readers::{front_matter_mistakes, trigger_front_matter};
use super::spec::sync_target::{RuleFormat, SyncTarget};
use super::spec::user_files::{Base, UserFiles, UserSource};
use super::spec::{Files, Imports, Level, Order, Source, ToolSpec};
use crate::db::View;
use crate::model::words::with_thousands_commas;
use crate::model::{Code, Document, Evidence, Fix, Import, Kind, Severity, Tool, Unscoped};
use crate::syntax::glob::Dialect;
use crate::syntax::markdown::imports::mentions_between_delimiters;
use crate::syntax::node::Node;
use crate::syntax::{front_matter, lines, path, yaml};
use crate::tools::readers::front_matter_error::FrontMatterError;

static TOOL: Tool = Tool {
    id: "antigravity",
    name: "Antigravity",
    modelled_version: "recorded runs of the harness in `google-antigravity` 0.1.22, and its manual; the editor may differ",
    evidence: Evidence::Documentation,
    when_edits_apply: "When Antigravity reads an edit is not documented. Past 20,000 tokens of always-on rules, it gets only their paths.",
    reads_beyond_project: true,
    removes_comments: false,
};
/// The size limit of a document, in bytes. A longer document is cut at the end of a line.
const MAX_BYTES: u64 = 24_000;
const SIZE_RULE: SizeRule = SizeRule::CutsAtLine(MAX_BYTES);
static FRONT_MATTER: FrontMatterFormat = FrontMatterFormat {
    schema: &trigger_front_matter::SCHEMA,
    dialect: GlobDialect {
        syntax: Dialect::SHELL,
        anchoring: Anchoring::AbsolutePathOrFileName,
        braces: Braces::Literal,
        mistakes: &[
            Mistake::CurlyQuotes,
            Mistake::Negation,
            Mistake::TrailingSlash,
            Mistake::BracketedFolderName,
            Mistake::Unanchored,
        ],
        severity: Severity::Warning,
    },
    read: |view, rule, format| {
        read_front_matter(rule, format).unwrap_or_else(|error| error.refuse(rule));
        if rule.loads() {
            apply_size_rule(rule, SIZE_RULE);
            read_imports(view, rule);
            rule_folder::hint_if_ignored_by_git(view, rule);
        }
    },
};
const RULES: RuleFolder = RuleFolder {
    // Subfolders are not searched. "no" is how messages word that depth.
    max_depth: Some((0, "no")),
    ..RuleFolder::new(".agents/rules", ".md", &FRONT_MATTER)
};

/// Describes folder files that have one of `names` and may import other files.
const fn files_with_imports(names: &'static [&'static str]) -> Files {
    Files {
        read: Some(read_imports),
        ..Files::named(names)
    }
}

pub static SPEC: ToolSpec = ToolSpec {
    markers: &[".agent/rules/", "_agents/rules/", "_agent/rules/"],
    content_marker: Some((has_rule_with_trigger, "a rule with a `trigger` in `.agents/rules/`")),
    sources: &[
        Source::Files(files_with_imports(&[
            "AGENTS.md",
            "GEMINI.md",
            ".agents/AGENTS.md",
            ".agents/GEMINI.md",
        ])),
        Source::Rules(
            Level::Anywhere,
            &[
                RULES,
                RuleFolder {
                    path: ".agent/rules",
                    ..RULES
                },
                RuleFolder {
                    path: "_agents/rules",
                    ..RULES
                },
                RuleFolder {
                    path: "_agent/rules",
                    ..RULES
                },
            ],
        ),
    ],
    // Folder files come before rules, and each group is ordered from the root down.
    order: Order::By(|position| {
        (
            isize::from(position.document.kind == Kind::Rule),
            position.depth,
            String::new(),
        )
    }),
    when_file_reached_twice: Repeats::Inlined,
    imports: Some(Imports {
        walk: ImportWalk::with_max_import_depth(1),
        // An imported file cannot import other files.
        read: |_, _| {},
        needs_approval_outside_start: false,
        stays_in_start_repository: false,
    }),
    user_files: Some(&UserFiles {
        sources_before_project: &[
            UserSource::Files(
                Base::Home,
                files_with_imports(&[".gemini/AGENTS.md", ".gemini/GEMINI.md"]),
            ),
            UserSource::Files(Base::ToolFolder, files_with_imports(&["AGENTS.md", "GEMINI.md"])),
            UserSource::Rules(Base::ToolFolder, RuleFolder { path: "rules", ..RULES }),
        ],
        ..UserFiles::in_folder(".gemini/config")
    }),
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleFormat::new(&RULES, trigger_front_matter::write_front_matter)),
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SIZE_RULE))
};

/// Whether a rule in `.agents/rules` has a `trigger`. The folder alone does not show that Antigravity is in use,
/// because teams keep rules for other tools there too.
fn has_rule_with_trigger(view: &View, folder: &str) -> bool {
    let has_trigger = |text: &str| {
        find_front_matter(text)
            .is_some_and(|block| front_matter_mistakes::top_keys(text, block.inner).any(|(key, _)| key == "trigger"))
    };
    let rule_folder = path::join(folder, RULES.path);
    view.kind_in(folder, ".agents").is_some()
        && view
            .list(&rule_folder)
            .files()
            .any(|name| view.text_satisfies(&path::join(&rule_folder, name), has_trigger))
}

/// Records the document's imports, which are written as `@[label](path)`.
fn read_imports(view: &View, document: &mut Document) {
    let (mentions, folder) = (
        mentions_between_delimiters(document.text(), "@[", "](", ")"),
        path::parent(&document.path).to_owned(),
    );
    imports::record_all(view, document, &folder, mentions, imports::Boundary::Project);
    warn_about_imports_past_limit(view, document);
}

/// Warns at the import with which the text exceeds the size limit, because imported text counts towards it.
fn warn_about_imports_past_limit(view: &View, document: &mut Document) {
    let mut total_bytes = document.bytes;
    let exceeds_limit = |import: &&Import| {
        let file = import.target.as_ref().ok();
        total_bytes += file.and_then(|file| view.inspect_text(file, str::len)).unwrap_or(0) as u64;
        total_bytes > MAX_BYTES
    };
    let span = document
        .imports
        .iter()
        .find(exceeds_limit)
        .map(|import| import.span.clone());
    if let Some(span) = span.filter(|_| document.bytes <= MAX_BYTES) {
        let message = format!(
            "Antigravity silently loses the end of this text: with this import it has more than {} bytes",
            with_thousands_commas(MAX_BYTES)
        );
        document
            .warn(Code::OverBudget, span, message)
            .help("shorten the files, or make the imported file a rule of its own");
    }
}

/// Finds the front matter, which may follow blank lines.
fn find_front_matter(text: &str) -> Option<front_matter::FrontMatter> {
    let follows_only_blank_lines = |block: &front_matter::FrontMatter| text[..block.opening.start].trim().is_empty();
    front_matter::find(text)
        .or_else(|| front_matter::find_misplaced(text, &["trigger"]).filter(follows_only_blank_lines))
}

/// Sets when the rule loads from its `trigger` and `globs`, or returns the reason why Antigravity refuses the rule.
fn read_front_matter(rule: &mut Document, format: &FrontMatterFormat) -> Result<(), FrontMatterError> {
    const HELP: &str = "write `trigger: always_on`, or `trigger: glob` with `globs`";
    let Some(source) = rule.contents.clone() else {
        return Ok(());
    };
    let text = &source.text;
    // A rule named `AGENTS.md` always loads, and needs no front matter.
    if path::name(&rule.path) == "AGENTS.md" {
        rule.scope.set_unscoped(Unscoped::EveryFile);
        return Ok(());
    }
    if text.starts_with(lines::BOM) {
        let error = FrontMatterError::new(0..0, "it starts with a byte-order mark", "save it as UTF-8 without one");
        let fix = Fix::replace("Remove the byte-order mark", 0..lines::after_bom(text), "");
        return Err(error.with_fix(fix));
    }
    let block = find_front_matter(text)
        .filter(|block| block.closing.is_some())
        .ok_or_else(|| FrontMatterError::new(0..0, "it has no front matter with a `trigger`", HELP))?;
    rule.body_start = block.body_start;
    let root = trigger_front_matter::parse(text, block.inner)?;
    let globs = root.get("globs").or(root.get("glob"));
    if let Some(list) = globs.filter(|node| !node.items().is_empty()) {
        let error = FrontMatterError::new(
            list.span.clone(),
            "`globs` is a list",
            "write one string, with commas between the patterns",
        );
        let joined = list.texts().map(|(item, _)| item).collect::<Vec<_>>().join(",");
        let fix = Fix::replace("Make it one string", list.span.clone(), yaml::quote(&joined));
        return Err(error.with_fix(fix));
    }
    let trigger_node = root
        .get("trigger")
        .ok_or_else(|| FrontMatterError::new(block.opening, "it has no `trigger`", HELP))?;
    match (
        trigger_node.as_text().unwrap_or_default(),
        globs.and_then(|node| Some((node, node.as_text()?))),
    ) {
        ("glob", Some((node, globs_text))) => read_globs(rule, node, globs_text, format),
        ("glob", None) => {
            return Err(FrontMatterError::new(
                trigger_node.span.clone(),
                "it has no `globs`",
                "add them, or write `trigger: always_on`",
            ));
        }
        // `try_apply_non_glob_trigger` handles `always_on`, `model_decision` and `manual`, and returns false for any other value.
        (other, _) if trigger_front_matter::try_apply_non_glob_trigger(rule, other) => {}
        (other, _) => {
            let error = FrontMatterError::new(trigger_node.span.clone(), "this is not a trigger it knows", HELP);
            let fix = trigger_front_matter::intended_trigger(other)
                .map(|intended| Fix::replace(format!("Write `{intended}`"), trigger_node.span.clone(), intended));
            return Err(error.with_fix(fix));
        }
    }
    Ok(())
}

/// Sets the rule's patterns from `globs`, the comma-separated text of `node`.
fn read_globs(rule: &mut Document, node: &Node, globs: &str, format: &FrontMatterFormat) {
    let mut next_start = 0;
    let part_spans = globs.split(',').map(|part| {
        let start = next_start;
        next_start = start + part.len() + 1;
        start..start + part.len()
    });
    let written_patterns =
        WrittenPattern::from_spans_within_value(rule.text(), node.span.clone(), globs, part_spans.collect());
    let mut dialect = GlobDialect { ..format.dialect };
    if globs.contains('{') {
        // Splitting inside braces leaves broken pieces, so only the braces are reported, and no other mistake.
        dialect.mistakes = &[];
        let message = "Antigravity matches no file with these braces: it splits the pattern at every comma".to_owned();
        rule.warn(Code::UnsupportedGlob, node.span.clone(), message)
            .help("list each alternative as a pattern of its own");
    }
    patterns::set_scope(rule, written_patterns, &dialect);
}
