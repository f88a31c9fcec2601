//! The tool spec for the Cline CLI, which always loads all the rules of its start folder, sorted by name.

mod skills;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::readers::files::{Reader, SizeRule, leave_out_if_blank};
use super::readers::front_matter_format::FrontMatterFormat;
use super::readers::front_matter_mistakes;
use super::readers::patterns::GlobDialect;
use super::readers::rule_folder::RuleFolder;
use super::readers::skill_metadata;
use super::spec::step::Step;
use super::spec::sync_target::{RuleFormat, SyncTarget};
use super::spec::user_files::{Base, UserFiles, UserSource};
use super::spec::{AcceptedEntries, Files, Level, Order, Source, Start, ToolSpec};
use crate::db::View;
use crate::model::{
    Activation, Code, Document, Evidence, Format, Key, Kind, LeftOut, Message, NamedPath, Schema, Severity, Shadow,
    Tool, Values,
};
use crate::syntax::node::{Node, Value};
use crate::syntax::{front_matter, lines, path};
use crate::tools::readers::front_matter_error::FrontMatterError;

static TOOL: Tool = Tool {
    id: "cline",
    name: "Cline",
    modelled_version: "Cline CLI 3.0.76; its VS Code extension may differ",
    evidence: Evidence::ComparedWithRealProgram,
    when_edits_apply: "An edit takes effect in the next task.",
    reads_beyond_project: true,
    removes_comments: false,
};
static FRONT_MATTER: FrontMatterFormat = FrontMatterFormat {
    schema: &Schema {
        title: "Cline rule",
        format: Format::FrontMatter,
        keys: &[
            Key::one(
                "name",
                Values::Text,
                "The name that rules are sorted by. If two rules have the same name, only one loads. Defaults to the file's name.",
            )
            .required(),
            Key::one("disabled", Values::Boolean, "With `true`, the rule does not load."),
            Key::one("enabled", Values::Boolean, "With `false`, the rule does not load."),
        ],
    },
    dialect: GlobDialect::UNKNOWN,
    read: |view, rule, _| read_document(view, rule),
};
/// The `.clinerules` folder, which may also be a single rule file of that name.
const RULES: RuleFolder = RuleFolder {
    extra_case_insensitive_suffixes: &[".md", ".markdown", ".txt"],
    // Subfolders are not searched. "no" is the word for the number 0 in messages.
    max_depth: Some((0, "no")),
    extra_file_names: &[".clinerules"],
    skipped_names: &["workflows", "hooks", "skills"],
    ..RuleFolder::new(".clinerules", ".md", &FRONT_MATTER)
};
/// The newer location of the rule folder. Cline reads both locations.
const DOT_CLINE_RULES: RuleFolder = RuleFolder {
    path: ".cline/rules",
    ..RULES
};
const AGENTS_MD: Files = Files {
    level: Level::Start,
    accepted_entries: AcceptedEntries::RegularFile,
    read: Some(read_document),
    ..Files::named(&["AGENTS.md"])
};

pub static SPEC: ToolSpec = ToolSpec {
    markers: &[".clinerules", ".cline/"],
    sources: &[
        Source::Files(AGENTS_MD),
        Source::Rules(Level::Start, &[RULES, DOT_CLINE_RULES]),
    ],
    // Nothing loads on touch.
    start_folder_behavior: Start::NoOtherFolders,
    // The two numbers of the sort key are constant, so only the name decides the order.
    order: Order::By(|position| (0, 0, path::without_accents(&sort_name(position.document)))),
    leave_out_conflicting: Some(keep_last_of_each_name),
    // A document that `keep_last_of_each_name` leaves out gets a warning.
    reports_documents_lost_to_conflicts: true,
    skill_config: Some(&skills::SKILLS),
    user_files: Some(&UserFiles {
        sources_after_project: &[
            UserSource::Files(
                Base::Home,
                Files {
                    names: &[".agents/AGENTS.md"],
                    ..AGENTS_MD
                },
            ),
            UserSource::Rules(Base::ToolFolder, RuleFolder { path: "rules", ..RULES }),
            UserSource::Rules(
                Base::Home,
                RuleFolder {
                    path: "Cline/Rules",
                    ..RULES
                },
            ),
            UserSource::Rules(
                Base::Home,
                RuleFolder {
                    path: "Documents/Cline/Rules",
                    ..RULES
                },
            ),
        ],
        ..UserFiles::in_folder(".cline")
    }),
    // `sync` writes to `.cline/rules`, because `.clinerules` may be a file.
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleFormat::plain(&DOT_CLINE_RULES)),
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

/// Returns the lower-case name by which Cline sorts and deduplicates documents.
fn sort_name(document: &Document) -> String {
    let declared_name = document.name.as_deref();
    let file_name = path::name(&document.path);
    let default_name = match document.kind {
        Kind::FolderFile if document.path.is_outside_project() => "Global AGENTS.md",
        Kind::FolderFile => "Workspace AGENTS.md",
        _ => path::extension(file_name).map_or(file_name, |extension| {
            &file_name[..file_name.len() - extension.len() - 1]
        }),
    };
    declared_name.unwrap_or(default_name).to_lowercase()
}

/// Of the documents that have the same name, leaves out all but the last. A disabled rule also hides the earlier
/// documents that have its name.
fn keep_last_of_each_name(steps: &mut [Step]) {
    let mut last_by_name = FxHashMap::<String, NamedPath>::default();
    // `LeftOut::ExcludedBy` means here that the rule's `disabled` or `enabled` key turns it off.
    let competes_for_name = |step: &&mut Step| {
        step.load_state == Ok(Activation::Always)
            && matches!(step.document.left_out(), None | Some(LeftOut::ExcludedBy(_)))
    };
    for step in steps.iter_mut().rev().filter(competes_for_name) {
        let last_path = last_by_name
            .entry(sort_name(&step.document))
            .or_insert_with(|| step.document.path.clone());
        if *last_path != step.document.path {
            step.load_state = Err(LeftOut::Shadowed(Shadow::SameName(last_path.clone())));
        }
    }
}

/// Reads a rule or an `AGENTS.md`, and leaves it out if it is invalid, disabled or blank.
fn read_document(view: &View, document: &mut Document) {
    if let Err(error) = read_front_matter(document) {
        error.refuse(document);
    }
    leave_out_if_blank(view, document);
    // The Cline CLI ignores keys such as `paths` that limit a rule to certain files. Such a key is reported only as
    // information, because Cline's VS Code extension documents `paths`.
    if document.loads() && document.kind == Kind::Rule {
        front_matter_mistakes::check_scoping_key_in_always_loaded_rule(document, Severity::Info);
    }
}

/// Applies the keys `name`, `disabled` and `enabled`, and returns the front matter if there is any. An error means that
/// Cline refuses the document.
fn read_front_matter(document: &mut Document) -> Result<Option<Node>, FrontMatterError> {
    let Some(found) = front_matter::find(document.text()).filter(|found| found.closing.is_some()) else {
        return Ok(None);
    };
    let opening_line = lines::line_at(document.text(), found.opening.start);
    if document.text()[opening_line.clone()].ends_with([' ', '\t']) {
        let message = Message::new("Cline ignores this front matter", "there is a space after `---`");
        document.warn(Code::Encoding, opening_line, message).help("remove it");
        return Ok(None);
    }
    document.body_start = found.body_start;
    let root = skill_metadata::parse_strictly(document.text(), found.inner)?;
    let non_null_field = |key| root.field(key).filter(|field| field.node.value != Value::Null);
    if let Some(field) = non_null_field("name") {
        let name = field
            .node
            .as_text()
            .ok_or_else(|| FrontMatterError::missing_key(document.text(), &root, "name"))?
            .trim();
        document.name = (!name.is_empty()).then(|| name.into());
    }
    let boolean_at = |key| match non_null_field(key) {
        None => Ok(None),
        Some(field) => match &field.node {
            Node {
                value: Value::Boolean(is_on),
                ..
            } => Ok(Some(*is_on)),
            other => Err(FrontMatterError::new(
                other.span.clone(),
                format!("`{key}` is {}", other.kind()),
                "write a bare `true` or `false`",
            )),
        },
    };
    match (boolean_at("disabled")?, boolean_at("enabled")?) {
        (Some(true), _) => document.leave_out(LeftOut::ExcludedBy("disabled")),
        (None, Some(false)) => document.leave_out(LeftOut::ExcludedBy("enabled")),
        _ => {}
    }
    Ok(Some(root))
}
