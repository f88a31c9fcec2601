//! The tool spec for Gemini CLI, which reads every file with a configured name in the folders above a path, and
//! inlines its imports.

use rustc_hash::FxHashSet;

use super::readers::files::{Reader, SizeRule};
use super::readers::imports::{self, Destination, ImportWalk, Repeats, unseen};
use super::readers::pointer;
use super::readers::settings::Settings;
use super::readers::settings_file::{SettingKey, SettingsFiles, SettingsFolders, SettingsSyntax};
use super::spec::step::Step;
use super::spec::sync_target::{ImportForm, SyncTarget};
use super::spec::{Files, Imports, Level, Misplaced, Order, Source, Start, ToolSpec};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Activation, Code, Document, Evidence, LeftOut, Severity, Tool, Unread};
use crate::syntax::markdown::imports::outside_backticks;
use crate::syntax::node::Node;
use crate::syntax::{limits, path};

mod skills;
#[cfg(test)]
mod tests;
mod user_files;

static TOOL: Tool = Tool {
    id: "gemini",
    name: "Gemini CLI",
    modelled_version: "Gemini CLI 0.72.0, in a trusted folder",
    evidence: Evidence::ComparedWithRealProgram,
    when_edits_apply: "An edit takes effect in the next session, or, for a document that is not loaded yet, when the agent first uses a file that it applies to.",
    reads_beyond_project: true,
    removes_comments: false,
};
/// The default name of the folder file.
const NAME: &str = "GEMINI.md";

pub static SPEC: ToolSpec = ToolSpec {
    markers: &[NAME, ".gemini/"],
    sources: &[
        Source::Files(Files {
            has_configurable_names: true,
            read: Some(read_folder_file),
            ..Files::named(&[NAME])
        }),
        Source::NearMisses(Level::Anywhere, NAME),
        Source::Misplaced(Misplaced {
            level: Level::Anywhere,
            path: ".gemini/GEMINI.md",
            unless_folder_has: &[],
            severity: Severity::Warning,
            cause: "`GEMINI.md` is not read inside `.gemini/`",
            help: "move it one folder up",
        }),
        Source::Misplaced(Misplaced {
            level: Level::Root,
            path: "AGENTS.md",
            unless_folder_has: &[NAME],
            severity: Severity::Info,
            cause: "it reads only `GEMINI.md` by default, and there is none",
            help: "write `@AGENTS.md` in a `GEMINI.md`, or add the name to `context.fileName` in `.gemini/settings.json`",
        }),
    ],
    skill_config: Some(&skills::SKILLS),
    user_files: Some(&user_files::FILES),
    start_folder_behavior: Start::SubfoldersOnTouch,
    order: Order::ProjectDocumentsSortedWith(sort_start_steps_by_path),
    when_file_reached_twice: Repeats::Inlined,
    imports: Some(Imports {
        walk: ImportWalk {
            skips: imports::SkippedImports::CyclesAmongImportedFiles,
            ..ImportWalk::with_max_import_depth(5)
        },
        read: read_imports,
        needs_approval_outside_start: false,
        stays_in_start_repository: false,
    }),
    settings: Some(SettingsFiles {
        paths: &[".gemini/settings.json"],
        folders: SettingsFolders::Start,
        extra_files_at_project_root: &[],
        syntax: SettingsSyntax::JsonWithComments,
        parse_failure_outcome: "does not start with these settings",
        read: read_settings,
        keys: &[
            SettingKey {
                name: "context.fileName",
                former_names: &["contextFileName"],
                required_type: None,
            },
            SettingKey {
                name: "context.importFormat",
                former_names: &["memoryImportFormat"],
                required_type: None,
            },
        ],
        check: None,
    }),
    sync_target: Some(SyncTarget {
        folder_file: Some(NAME),
        rules: None,
        imports: Some(ImportForm {
            suffixes: &[".md", ".mdc", ".txt"],
            folder_for_imported_rule_copies: Some(".gemini/imported"),
        }),
    }),
    ..ToolSpec::new(Reader {
        has_imports: true,
        ..Reader::new(&TOOL, SizeRule::Unlimited)
    })
};

/// Reads the settings for skills, for the names of folder files, and for the format of imports.
fn read_settings(root: &Node, settings: &mut Settings) {
    skills::read_settings(root, settings);
    let context_setting = |key| root.get("context")?.get(key);
    if let Some(node) = context_setting("fileName") {
        let configured_names = node.as_text().into_iter().chain(node.texts().map(|(name, _)| name));
        let names = settings.folder_file_names.insert(Vec::new());
        // The setting adds names, and never replaces `GEMINI.md`.
        for name in configured_names
            .take(limits::CONFIGURED_NAMES)
            .chain([NAME])
            .filter_map(|name| path::resolve_lexically("", name.trim()))
        {
            if !name.is_empty() && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    if context_setting("importFormat").and_then(Node::as_text) == Some("flat") {
        // The flat format follows imports to any depth, and visits each document's imports in reverse order.
        settings.import_walk = Some(ImportWalk {
            hops: None,
            visits_in_reverse_order: true,
            skips: imports::SkippedImports::Repeats,
        });
    }
}

/// Reads a folder file, and reports one that only mentions `AGENTS.md` instead of importing it.
fn read_folder_file(view: &View, document: &mut Document) {
    read_imports(view, document);
    let has_configured_name = |mentioned_file: &str| {
        let names = SPEC
            .settings_at_root(view)
            .folder_file_names
            .clone()
            .unwrap_or_default();
        names.iter().any(|name| name == path::name(mentioned_file))
    };
    pointer::check_mention_of_agents_md(view, document, has_configured_name);
}

/// Leaves out a blank document, records the document's imports, and reports the imports that fail.
fn read_imports(view: &View, document: &mut Document) {
    if document.contents.is_some() && document.body_text().trim().is_empty() {
        document.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    let folder = path::parent(&document.path).to_owned();
    // A mention is an `@path` in the text. The search starts at offset 0, so it includes any front matter.
    let mentions =
        unseen::find_imports_and_warn_about_overlooked(view, document, &folder, |text| outside_backticks(text, 0));
    for mention in imports::within_limit(document, mentions) {
        let (cause, help) = match imports::destination(view, &folder, &mention.path) {
            Destination::File(file) if imports::leaves_nested_repository(view, &folder, &file) => {
                let (cause, help) = imports::OUTSIDE_REPOSITORY;
                (cause, help.into())
            }
            Destination::File(file) => {
                imports::record(view, document, mention, file);
                continue;
            }
            // The file exists in git, but a sparse checkout leaves it out.
            Destination::NotCheckedOut(file, why) => {
                imports::record_not_checked_out(document, mention, &file, why);
                continue;
            }
            Destination::Misspelled(lookalike) => {
                imports::report_misspelled(document, mention, &lookalike);
                continue;
            }
            Destination::Outside => ("it leads outside the project", "copy the file into the project".into()),
            Destination::FileWithTrailingPunctuation => (
                "the punctuation is read as part of the path",
                "put a space after the path".into(),
            ),
            Destination::MissingOrFolder(_) => (
                "it is read as an import, and there is no such file",
                imports::missing_import_help(view, &folder, &mention.path),
            ),
        };
        let message = format!(
            "Gemini CLI replaces {} with an error comment: {cause}",
            code(&format!("@{}", mention.path))
        );
        document.warn(Code::BrokenImport, mention.span, message).help(help);
    }
}

/// Sorts the documents that load at the start by path, and puts them first. If links give one file several paths, only
/// the first that was found is kept.
fn sort_start_steps_by_path(steps: &mut Vec<Step>, _root: &str) {
    let loads_at_start = |step: &Step| step.load_state == Ok(Activation::Always);
    let mut seen_real_paths = FxHashSet::default();
    steps.retain(|step| !loads_at_start(step) || seen_real_paths.insert(step.document.real.clone()));
    // `Ok` sorts before `Err`, and the sort is stable, so the other documents keep their order at the end.
    steps.sort_by_cached_key(|step| {
        if loads_at_start(step) {
            Ok(step.document.path.clone())
        } else {
            Err(())
        }
    });
}
