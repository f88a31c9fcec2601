//! The tool spec for Kiro, which reads the root's `AGENTS.md`, and rules that it calls steering files. A rule's
//! `inclusion` key says when it loads.

#[cfg(test)]
mod tests;

use super::readers::files::{Reader, SizeRule};
use super::readers::front_matter_format::FrontMatterFormat;
use super::readers::imports::{self, ImportWalk, Repeats};
use super::readers::patterns::{self, GlobDialect};
use super::readers::rule_folder::{self, RuleFolder};
use super::readers::{front_matter_mistakes, lenient_front_matter, skill_metadata};
use super::spec::sync_target::{RuleFormat, SyncTarget};
use super::spec::user_files::{Base, UserFiles, UserSource};
use super::spec::{Files, Imports, Level, Source, Start, ToolSpec};
use crate::db::View;
use crate::model::{Code, Document, Evidence, Format, Key, LeftOut, Offer, Schema, Severity, Tool, Unscoped, Values};
use crate::syntax::glob::split_commas;
use crate::syntax::markdown::imports::mentions_between_delimiters;
use crate::syntax::node::Node;
use crate::syntax::{front_matter, path, yaml};

static TOOL: Tool = Tool {
    id: "kiro",
    name: "Kiro",
    modelled_version: "Kiro's documentation of December 2026",
    evidence: Evidence::Documentation,
    when_edits_apply: "When Kiro reads an edit is not documented; a new session is the safe assumption.",
    reads_beyond_project: true,
    removes_comments: false,
};
const PATTERN_KEY: &str = "fileMatchPattern";
static FRONT_MATTER: FrontMatterFormat = FrontMatterFormat {
    schema: &Schema {
        title: "Kiro steering file",
        format: Format::FrontMatter,
        keys: &[
            Key::one(
                "inclusion",
                Values::OneOf(&["always", "fileMatch", "manual", "auto"]),
                "When the file loads. Without it, always.",
            )
            .required(),
            Key::list(
                PATTERN_KEY,
                Values::Patterns,
                "With `inclusion: fileMatch`, the files that it is for.",
            )
            .aliases(front_matter_mistakes::SCOPING_KEYS),
            Key::one(
                "name",
                Values::Text,
                "The file's name for the model. Required with `inclusion: auto`.",
            ),
            Key::one(
                "description",
                Values::Text,
                "With `inclusion: auto`, the model sees this and decides whether to read the file.",
            ),
        ],
    },
    dialect: GlobDialect::UNKNOWN,
    read: read_steering_file,
};
const STEERING_FOLDER: RuleFolder = RuleFolder::new(".kiro/steering", ".md", &FRONT_MATTER);
/// The words that follow "Kiro" in a finding about a file in which Kiro finds no `inclusion`.
const LOADS_ALWAYS: &str = "loads this file always";

pub static SPEC: ToolSpec = ToolSpec {
    root_markers: &[".kiro/"],
    sources: &[
        Source::Files(Files {
            level: Level::Root,
            ..Files::named(&["AGENTS.md"])
        }),
        Source::Rules(Level::Root, &[STEERING_FOLDER]),
    ],
    start_folder_behavior: Start::AlwaysAtRoot,
    when_file_reached_twice: Repeats::Inlined,
    imports: Some(Imports {
        walk: ImportWalk::with_max_import_depth(1),
        // An imported file cannot import other files.
        read: |_, _| {},
        needs_approval_outside_start: false,
        stays_in_start_repository: false,
    }),
    user_files: Some(&UserFiles {
        sources_before_project: &[UserSource::Rules(
            Base::ToolFolder,
            RuleFolder {
                path: "steering",
                ..STEERING_FOLDER
            },
        )],
        ..UserFiles::in_folder(".kiro")
    }),
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleFormat::new(&STEERING_FOLDER, write_front_matter)),
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

/// Renders the front matter of a rule with these patterns. A rule with no patterns always loads.
fn write_front_matter(patterns: &[String]) -> String {
    let quoted: Vec<String> = patterns.iter().map(|pattern| yaml::quote(pattern)).collect();
    match patterns {
        [] => "---\ninclusion: always\n---\n\n".into(),
        _ => format!(
            "---\ninclusion: fileMatch\n{PATTERN_KEY}: [{}]\n---\n\n",
            quoted.join(", ")
        ),
    }
}

/// Reads a steering file's front matter and its imports, which are written as `#[[file:path]]`.
fn read_steering_file(view: &View, file: &mut Document, format: &FrontMatterFormat) {
    let Some(source) = file.contents.clone() else { return };
    rule_folder::hint_if_ignored_by_git(view, file);
    // Only the view of the user's own files, outside the project, has a home folder.
    let is_user_file = view.home().is_some();
    match front_matter::find(&source.text).filter(|block| block.closing.is_some()) {
        None => front_matter_mistakes::check_misplaced(file, &["inclusion"], LOADS_ALWAYS),
        Some(block) => {
            file.body_start = block.body_start;
            // If the YAML is invalid, it is parsed again with the values that lack needed quotes taken as text.
            let needs_quotes = |value: &str| value.starts_with('*') || value.contains(": ");
            let parsed = yaml::parse(&source.text, block.inner.clone())
                .or_else(|_| skill_metadata::parse_with_plain_values(&source.text, block.inner.clone(), needs_quotes));
            match parsed {
                Ok(root) => read_inclusion(file, &root, format),
                Err(error) => {
                    file.scope.set_unscoped(Unscoped::Unparsed);
                    file.report(
                        Severity::Hint,
                        Code::InvalidFrontMatter,
                        error.span,
                        "What Kiro does with front matter that is not valid YAML is not known".to_owned(),
                    )
                    .help("put each value in quotes");
                }
            }
        }
    }
    // These limits are known only from users' reports, so `hint_from_user_reports` adds a hint and keeps the file in the chain.
    if file.is_link() {
        file.hint_from_user_reports(Code::NeverLoaded, 0..0, "does not load a steering file that is a link")
            .help("put a copy in its place");
    } else if !path::ends_with_segments(path::parent(&file.path), "steering") {
        file.hint_from_user_reports(Code::NeverLoaded, 0..0, "does not look in subfolders of `steering`")
            .help("move it up");
    } else if is_user_file && file.scope.patterns().is_some() {
        file.hint_from_user_reports(
            Code::NeverLoaded,
            0..0,
            "never matches the patterns of a user's steering file",
        )
        .help("move it into the project");
    }
    // Imports are relative to the project root, which is unknown for a file in the user's directories.
    if !is_user_file {
        imports::record_all(
            view,
            file,
            "",
            mentions_between_delimiters(&source.text, "#[[file:", "", "]]"),
            imports::Boundary::Project,
        );
    }
}

/// Sets when the file loads from its `inclusion` and `fileMatchPattern`, and reports mistakes in them.
fn read_inclusion(file: &mut Document, root: &Node, format: &FrontMatterFormat) {
    let inclusion = root.get("inclusion");
    let warn = |file: &mut Document, span, outcome: &str, cause: &str, help: &str| {
        file.warn(Code::MisreadValue, span, format!("Kiro {outcome}: {cause}"))
            .help(help);
    };
    let span = inclusion.map_or(0..0, |node| node.span.clone());
    match (
        inclusion.and_then(Node::as_text),
        root.field(PATTERN_KEY).filter(lenient_front_matter::holds_patterns),
    ) {
        (Some("fileMatch"), Some(field)) => {
            if field
                .node
                .as_text()
                .is_some_and(|value_text| split_commas(value_text).len() > 1)
            {
                file.hint_from_user_reports(
                    Code::UnsupportedGlob,
                    field.node.span.clone(),
                    "matches no file with a comma-separated string",
                )
                .help("write a list");
            }
            let written_patterns = lenient_front_matter::written_patterns(file, field);
            patterns::set_scope(file, written_patterns, &format.dialect);
        }
        (Some("fileMatch"), None) => {
            warn(
                file,
                span,
                "never attaches this file automatically",
                "it has no pattern under `fileMatchPattern`",
                "add one",
            );
            file.leave_out(LeftOut::OnlyWhenUserInvokes);
        }
        (Some("manual"), _) => file.leave_out(LeftOut::OnlyWhenUserInvokes),
        (Some("auto"), _) => {
            if root.get("name").is_none() || root.get("description").is_none() {
                warn(
                    file,
                    span,
                    "cannot offer this file",
                    "`auto` needs `name` and `description`",
                    "add both",
                );
            }
            file.leave_out(LeftOut::Offered(Offer::ByDescription));
        }
        (Some("always"), _) => file.scope.set_unscoped(Unscoped::AlwaysByKey("inclusion")),
        (Some(_), _) => warn(
            file,
            span,
            "may load this file always",
            "this is not a documented value of `inclusion`",
            "write `always`, `fileMatch`, `manual` or `auto`",
        ),
        (None, Some(field)) => warn(
            file,
            field.key_span.clone(),
            LOADS_ALWAYS,
            "it has no `inclusion`",
            "add `inclusion: fileMatch`",
        ),
        // The file always loads, so any other key that tries to limit it to some files is reported.
        (None, None) => front_matter_mistakes::check_scoping_key_in_always_loaded_rule(file, Severity::Warning),
    }
}
