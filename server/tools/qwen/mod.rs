//! The tool spec for Qwen Code, which reads `QWEN.md` and `AGENTS.md` down to the start folder, their imports, and the
//! root's rules.

#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::readers::files::{Reader, SizeRule, leave_out_if_blank};
use super::readers::front_matter_format::FrontMatterFormat;
use super::readers::imports::{self, ImportWalk, Repeats, unseen};
use super::readers::pattern_mistakes::Mistake;
use super::readers::patterns::{self, Anchoring, Braces, GlobDialect, WrittenPattern};
use super::readers::rule_folder::RuleFolder;
use super::readers::settings::Settings;
use super::readers::settings_file::{SettingKey, SettingsFiles, SettingsFolders, SettingsSyntax};
use super::readers::{front_matter_mistakes, lenient_front_matter, skill_metadata};
use super::spec::sync_target::{RuleFormat, SyncTarget, paths_front_matter};
use super::spec::user_files::{Base, FoldersAboveRoot, UserFiles, UserSource};
use super::spec::{Files, Imports, Level, Misplaced, Order, Position, Source, Start, ToolSpec};
use crate::db::{EntryKind, View};
use crate::model::{
    Code, Document, Evidence, Fix, Format, Key, Kind, LeftOut, Schema, Severity, Tool, Unread, Unscoped, Values,
};
use crate::syntax::glob::{Dialect, split_commas};
use crate::syntax::markdown::imports::outside_code;
use crate::syntax::node::{Field, Node, SyntaxError, Value};
use crate::syntax::yaml_lines::line_shapes;
use crate::syntax::{Span, limits, markdown, path, yaml};

static TOOL: Tool = Tool {
    id: "qwen",
    name: "Qwen Code",
    modelled_version: "Qwen Code 0.24.4",
    evidence: Evidence::ComparedWithRealProgram,
    when_edits_apply: "An edit takes effect in the next session.",
    reads_beyond_project: true,
    removes_comments: false,
};
static FRONT_MATTER: FrontMatterFormat = FrontMatterFormat {
    schema: &Schema {
        title: "Qwen Code rule",
        format: Format::FrontMatter,
        keys: &[
            Key::list("paths", Values::Patterns, "The rule loads when the agent uses a matching file. Patterns are relative to the root. One string is one pattern, commas included.")
                .required()
                .aliases(front_matter_mistakes::SCOPING_KEYS),
            Key::one("description", Values::Text, "A description for people to read."),
        ],
    },
    dialect: GlobDialect {
        syntax: Dialect::SHELL,
        anchoring: Anchoring::Picomatch,
        braces: Braces::Nested,
        mistakes: &[Mistake::CurlyQuotes, Mistake::LeftoverQuoteOrComment, Mistake::LeadingSlash, Mistake::LeadingParentFolder, Mistake::TrailingSlash, Mistake::WindowsPath, Mistake::NegatedClass],
        severity: Severity::Warning,
    },
    read: read_rule,
};
const RULES: RuleFolder = RuleFolder::new(".qwen/rules", ".md", &FRONT_MATTER);
const FOLDER_FILES: Files = Files {
    has_configurable_names: true,
    read: Some(read_imports),
    ..Files::named(&["QWEN.md", "AGENTS.md"])
};
const LOCAL_FILE: &str = ".qwen/QWEN.local.md";

/// Returns a source that warns about a file at `path`, where Qwen Code never reads it.
const fn misplaced_file(level: Level, path: &'static str, cause: &'static str, help: &'static str) -> Source {
    Source::Misplaced(Misplaced {
        level,
        path,
        unless_folder_has: &[],
        severity: Severity::Warning,
        cause,
        help,
    })
}

pub static SPEC: ToolSpec = ToolSpec {
    markers: &["QWEN.md", ".qwen/"],
    sources: &[
        Source::Files(FOLDER_FILES),
        Source::Files(Files {
            level: Level::RepositoryAtStart,
            read: Some(read_imports),
            ..Files::named(&[LOCAL_FILE])
        }),
        Source::Rules(Level::Root, &[RULES]),
        Source::NearMisses(Level::Anywhere, "QWEN.md"),
        misplaced_file(
            Level::Anywhere,
            ".qwen/QWEN.md",
            "`QWEN.md` is not read inside `.qwen/`",
            "move it one folder up",
        ),
        misplaced_file(
            Level::Root,
            "QWEN.local.md",
            "it is read only inside `.qwen/`",
            "move it there",
        ),
    ],
    start_folder_behavior: Start::NoOtherFolders,
    order: Order::By(by_name_then_folder),
    when_file_reached_twice: Repeats::Inlined,
    imports: Some(Imports {
        walk: ImportWalk {
            skips: imports::SkippedImports::Cycles,
            ..ImportWalk::with_max_import_depth(5)
        },
        read: read_imports,
        needs_approval_outside_start: false,
        stays_in_start_repository: false,
    }),
    settings: Some(SettingsFiles {
        paths: &[".qwen/settings.json"],
        folders: SettingsFolders::Start,
        extra_files_at_project_root: &[],
        syntax: SettingsSyntax::JsonWithComments,
        parse_failure_outcome: "cannot use these settings",
        read: read_settings,
        keys: &[SettingKey {
            name: "context.fileName",
            former_names: &[],
            required_type: None,
        }],
        check: None,
    }),
    user_files: Some(&UserFiles {
        sources_before_project: &[
            UserSource::Files(Base::ToolFolder, FOLDER_FILES),
            UserSource::Rules(Base::ToolFolder, RuleFolder { path: "rules", ..RULES }),
        ],
        folders_read_above_root: FoldersAboveRoot::Parent,
        confines_imports_to_tool_folder: true,
        settings: &[(Base::ToolFolder, "settings.json")],
        ..UserFiles::in_folder(".qwen")
    }),
    patterns_are_root_relative: true,
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleFormat::new(&RULES, paths_front_matter)),
        imports: None,
    }),
    ..ToolSpec::new(Reader {
        has_imports: true,
        ..Reader::new(&TOOL, SizeRule::Unlimited)
    })
};

/// Returns the key that orders a chain: folder files in the order of their names, then `QWEN.local.md`, then rules. In
/// each group, the top folder comes first.
fn by_name_then_folder(position: &Position) -> (isize, isize, String) {
    let group = match position.document.kind {
        Kind::Rule => isize::MAX,
        _ if position.document.path.ends_with(LOCAL_FILE) => isize::MAX - 1,
        _ => position.file_name_index,
    };
    (group, position.depth, String::new())
}

/// Reads `context.fileName`, which replaces the default names of folder files.
fn read_settings(root: &Node, settings: &mut Settings) {
    if let Some(node) = root.get_by_dotted_path("context.fileName") {
        let configured_names = node.as_text().into_iter().chain(node.texts().map(|(name, _)| name));
        let names: Vec<String> = configured_names
            .take(limits::CONFIGURED_NAMES)
            .filter_map(|name| path::resolve_lexically("", name.trim()))
            .collect();
        settings.folder_file_names = Some(names).filter(|names| !names.is_empty());
    }
}

/// Leaves out a blank folder file or imported file, and records the file's imports.
fn read_imports(view: &View, document: &mut Document) {
    leave_out_if_blank(view, document);
    let folder = path::parent(&document.path).to_owned();
    // Finds each `@path` that follows white space, and whose path starts with an ASCII letter, `.` or `/`.
    let find_mentions = |text: &str| {
        let in_indented_code = false;
        let mut mentions = outside_code(text, &[], in_indented_code);
        mentions.retain(|mention| {
            mention
                .path
                .starts_with(|first_char: char| first_char.is_ascii_alphabetic() || "./".contains(first_char))
        });
        mentions
    };
    let mentions = unseen::find_imports_and_warn_about_overlooked(view, document, &folder, find_mentions);
    imports::record_all(view, document, &folder, mentions, imports::Boundary::Repository);
}

/// Reads a rule's `paths`, and leaves out a rule that is blank or is reached through a link.
fn read_rule(view: &View, rule: &mut Document, format: &FrontMatterFormat) {
    // Qwen Code follows a link that is the rule folder itself, but no link inside that folder.
    let is_behind_link = path::folders_from_root(&rule.path)
        .skip_while(|ancestor| path::name(ancestor) != "rules")
        .skip(1)
        .any(|ancestor| view.kind(ancestor) == Some(EntryKind::Link));
    if is_behind_link {
        let cause = "it does not follow links among its rules";
        rule.diagnostics.clear();
        rule.leave_out(LeftOut::NeverLoaded(Unread::NearMiss(cause.into())));
        rule.warn(
            Code::NeverLoaded,
            0..0,
            format!("Qwen Code never loads this file: {cause}"),
        )
        .help("put a copy in its place");
        return;
    }
    rule.scope.set_unscoped(Unscoped::FrontMatterLacksKey("paths"));
    let paths_field = lenient_front_matter::patterns_field(rule, format.schema, parse_front_matter);
    if rule.contents.is_some() && markdown::is_blank_but_for_comments(rule.body_text()) {
        return rule.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    let Some((Field { node, .. }, _)) = paths_field else {
        return;
    };
    // `paths` may be one string or a list of strings.
    let pattern_texts = std::iter::once(&node)
        .chain(node.items())
        .filter_map(|item| Some((item.as_text().filter(|text| !text.is_empty())?, item.span.clone())));
    let written_patterns: Vec<WrittenPattern> = pattern_texts
        .map(|(pattern, span)| WrittenPattern::from_yaml_value(rule.text(), pattern, span))
        .collect();
    for pattern in written_patterns
        .iter()
        .filter(|pattern| split_commas(&pattern.text).len() > 1)
    {
        let quoted_items = split_commas(&pattern.text)
            .into_iter()
            .map(|part| yaml::quote(pattern.text[part].trim()))
            .collect::<Vec<_>>()
            .join(", ");
        let fix = node
            .as_text()
            .filter(|value| !value.contains(['[', '"']))
            .map(|_| Fix::replace("Make it a list", node.span.clone(), format!("[{quoted_items}]")));
        let message = "Qwen Code reads this as one pattern: it does not split at commas".to_owned();
        rule.warn(Code::UnsupportedGlob, pattern.span.clone(), message)
            .help("write a list of quoted patterns")
            .fix(fix);
    }
    if !written_patterns.is_empty() {
        patterns::set_scope(rule, written_patterns, &format.dialect);
    }
}

/// Parses front matter as YAML. If it is invalid or repeats a key, parses it line by line, as Qwen Code does.
fn parse_front_matter(text: &str, front_matter_span: Span) -> Result<Node, SyntaxError> {
    match yaml::parse_leniently(text, front_matter_span.clone()) {
        Err(error) if error.over_limit => Err(error),
        parsed => Ok(parsed
            .ok()
            .and_then(|root| skill_metadata::reject_duplicate_keys(root).ok())
            .unwrap_or_else(|| parse_by_lines(text, front_matter_span))),
    }
}

/// Parses front matter like Qwen Code's fallback parser, which supports `key: value`, list items indented by two
/// spaces, and double quotes.
fn parse_by_lines(text: &str, front_matter_span: Span) -> Node {
    let unquoted_node = |span: Span| {
        let raw_text = &text[span.clone()];
        Node::text(
            span,
            raw_text
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'))
                .unwrap_or(raw_text),
        )
    };
    let mut fields: Vec<Field> = Vec::new();
    for line in line_shapes(text, front_matter_span.clone()) {
        let is_indented_item = text[line.span.clone()].starts_with("  - ");
        match (is_indented_item, line.key, fields.last_mut()) {
            (
                true,
                _,
                Some(Field {
                    node:
                        Node {
                            value: Value::List(items),
                            ..
                        },
                    ..
                }),
            ) => items.push(unquoted_node(
                line.span.start + 4..line.value.end.max(line.span.start + 4),
            )),
            (false, Some(key), _) if line.indent == 0 && !line.is_item => fields.push(Field {
                key: text[key.clone()].into(),
                key_span: key,
                node: if line.value.is_empty() {
                    Node {
                        span: line.value,
                        value: Value::List(Vec::new()),
                    }
                } else {
                    unquoted_node(line.value)
                },
            }),
            _ => {}
        }
    }
    // A key without a value is not assigned. Of the others the last wins, even if it is a number, which is no pattern.
    let mut seen_keys = FxHashSet::default();
    fields.reverse();
    fields.retain(|field| {
        let is_assigned = field.node.as_text().is_some() || !field.node.items().is_empty();
        let is_number = field.node.as_text().is_some_and(|value| value.parse::<f64>().is_ok());
        is_assigned && seen_keys.insert(field.key.clone()) && !is_number
    });
    Node {
        span: front_matter_span,
        value: Value::Map(fields),
    }
}
