//! The Model Context Protocol (MCP) server, which lets an agent query the rules over stdio.
//!
//! Each call reads the files again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::schemars::{self, JsonSchema};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::Deserialize;

use crate::analysis::compare::diff;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::{detect, privacy};
use crate::analysis::report::affected;
use crate::analysis::report::review::Review;
use crate::analysis::resolve::{delivery, explain};
use crate::analysis::{answer, check};
use crate::db::View;
use crate::host::WorkingTree;
use crate::host::changes::Changes;
use crate::host::git_change::{GitChange, NewState, OldState};
use crate::host::root::Root;
use crate::model::words::{code, count};
use crate::model::{Exclusion, Filters, LeftOut, Severity, Target, Uncertainty};
use crate::render::delivery::{Payload, pack};
use crate::render::page::{Block, Length, Medium};
use crate::render::reports::{self, explanation};
use crate::render::terminal::{self, plain};
use crate::render::{diagnostics, problems, reasons};
use crate::syntax::file_uri::System;
use crate::syntax::{hidden_text, path};

/// The maximum size of a response in bytes, which is about 10,000 tokens.
const MAX_RESPONSE_BYTES: usize = 40_000;

/// The text of an MCP call's response, or an error message.
type ToolResult = Result<String, String>;

#[derive(Clone)]
struct Server {
    root: Root,
    /// The ids of the tools chosen on the command line, or `None` to use the configured or detected ones.
    tools: Option<Vec<String>>,
}

/// Runs the MCP server until the client disconnects.
pub fn serve(root: Root, tools: Option<Vec<String>>) -> Result<(), String> {
    let stop_message = |error: &dyn std::fmt::Display| format!("the MCP server stopped: {error}");
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|error| stop_message(&error))?;
    let outcome = runtime.block_on(async {
        match (Server { root, tools }).serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| stop_message(&error)),
            Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(stop_message(&error)),
        }
    });
    runtime.shutdown_background();
    outcome
}

#[derive(Deserialize, JsonSchema)]
struct AboutPath {
    /// A file or folder, from the project's root or absolute. It need not exist yet.
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct RulesArguments {
    /// A file or folder, from the project's root or absolute. It need not exist yet.
    path: Option<String>,
    /// Several files or folders.
    paths: Option<Vec<String>>,
    /// A git revision, such as `main`. The files that changed since the merge base with it are taken.
    base: Option<String>,
    /// Take the files with staged changes.
    staged: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct CheckArguments {
    /// Report only what lies in or below this path. By default, the whole project.
    path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ChangeSet {
    /// Look only at what is staged. By default, the working tree with its untracked files.
    staged: Option<bool>,
    /// A git revision, such as `main`, whose merge base the working tree is compared with.
    base: Option<String>,
}

#[tool_router]
impl Server {
    #[tool(
        description = "Returns the text of this project's rules for some files or folders, or for a git change. Call it before you edit, create or review a file, and follow what it returns.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn rules_for(&self, Parameters(arguments): Parameters<RulesArguments>) -> ToolResult {
        let paths: Vec<String> = arguments
            .path
            .into_iter()
            .chain(arguments.paths.into_iter().flatten())
            .collect();
        let (base, is_staged) = (
            arguments.base.filter(|base| !base.is_empty()),
            arguments.staged == Some(true),
        );
        if paths.is_empty() && base.is_none() && !is_staged {
            return Err("Give `path`, `paths`, `base` or `staged`.".into());
        }
        self.with_view_for(paths.first().map_or("", String::as_str), |view, root, _| {
            let locate = |path: &String| {
                let located = super::locate(&self.root, &self.root.path.join(normalized_path(path)));
                let target = located
                    .filter(|(own_root, _)| own_root.path == root.path)
                    .map(|(_, target)| target);
                target.ok_or_else(|| {
                    format!(
                        "{} is not in the same project as the first path. Ask for it by itself.",
                        code(path)
                    )
                })
            };
            let mut targets = paths.iter().map(locate).collect::<Result<Vec<_>, _>>()?;
            let start = base.clone().map_or(OldState::LastCommit, OldState::MergeBase);
            let end = NewState::index_if_staged_else_working_tree(is_staged && base.is_none());
            let changes = (base.is_some() || is_staged)
                .then(|| Changes::in_checkout(&GitChange::start(&root.path, start, end)?, view))
                .transpose()?;
            targets.extend(changes.iter().flat_map(|changes| &changes.paths).map(Target::file));
            let path_to_project = crate::host::root::relative(&self.root.path, &root.path).unwrap_or_default();
            Ok(rules_text(view, &targets, changes.as_ref(), &path_to_project))
        })
    }

    #[tool(
        description = "Says which rule documents each coding agent loads for a path and why, and which it leaves out and why. Call it when a rule seems not to apply.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn explain(&self, Parameters(AboutPath { path }): Parameters<AboutPath>) -> ToolResult {
        self.with_view_for(&path, |view, root, target| {
            let page = explanation::page(
                view,
                &explain::explain(view, target, &Filters::default()),
                &root.describe(),
                Medium::Terminal,
                Length::Whole,
            );
            Ok(truncated(&plain(&page), MAX_RESPONSE_BYTES, "run `whichrules explain`"))
        })
    }

    #[tool(
        description = "Lists the rule documents that will not load as they were meant, each with its line and remedy. Call it after you edit a rule document, or move files that one names.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn check(&self, Parameters(CheckArguments { path }): Parameters<CheckArguments>) -> ToolResult {
        self.with_view_for(&path.unwrap_or_default(), |view, _, target| {
            if !target.path.is_empty() && !view.has(&target.path) {
                return Err(format!(
                    "{} does not exist. Give a file or folder, or no path.",
                    code(&target.path)
                ));
            }
            let mut findings =
                check::diagnostics(view, &Inventory::of_project_and_extra_folders(view, [target.folder()]));
            findings.retain(|diagnostic| {
                diagnostic.severity < Severity::Hint
                    && diagnostic.files().any(|file| path::contains(&target.path, file))
            });
            privacy::drop_private_findings(view, &mut findings);
            let mut located = diagnostics::locate(view, &findings, "");
            located.sort_by_key(|item| item.diagnostic.severity);
            let lines: String = located.iter().map(diagnostics::line).collect();
            Ok(truncated(
                &format!("{}.\n{lines}", diagnostics::severity_counts_text(&findings)),
                MAX_RESPONSE_BYTES,
                "call `check` with a `path`",
            ))
        })
    }

    #[tool(
        description = "Lists the rule documents that a git change affects: those that changed, and those that apply to the changed files. Call it before you finish, to see which rules to check your work against.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn affected(&self, Parameters(ChangeSet { staged, base }): Parameters<ChangeSet>) -> ToolResult {
        self.with_view_for("", |view, root, _| {
            let old_revision = base
                .filter(|base| !base.is_empty())
                .map_or(OldState::LastCommit, OldState::MergeBase);
            let is_staged = staged == Some(true) && matches!(old_revision, OldState::LastCommit);
            let end = NewState::index_if_staged_else_working_tree(is_staged);
            let changes = Changes::in_checkout(&GitChange::start(&root.path, old_revision, end)?, view)?;
            let page = reports::affected::page(&affected::affected(&changes));
            changes.check_git_provided_all_files()?;
            Ok(if page.is_empty() {
                reports::affected::NO_DOCUMENTS_MESSAGE.into()
            } else {
                truncated(&plain(&page), MAX_RESPONSE_BYTES, "run `whichrules affected`")
            })
        })
    }

    #[tool(
        description = "Says what a git change does to the rules that coding agents get: which text no longer reaches which files, and why. Call it after you move or rename files, or edit a rule document, and fix what it lists as lost.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn diff(&self, Parameters(ChangeSet { staged, base }): Parameters<ChangeSet>) -> ToolResult {
        self.with_view_for("", |view, root, _| {
            let old_revision = base
                .filter(|base| !base.is_empty())
                .map_or(OldState::LastCommit, OldState::MergeBase);
            let end = NewState::index_if_staged_else_working_tree(staged == Some(true));
            let change = GitChange::start(&root.path, old_revision, end)?;
            let diff = diff::in_repository(&change, view, check::change::new_findings)?;
            let page = reports::diff::page(&diff, Medium::Terminal);
            Ok(truncated(&plain(&page), MAX_RESPONSE_BYTES, "run `whichrules diff`"))
        })
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("whichrules", env!("CARGO_PKG_VERSION")))
            .with_instructions(
                "This project keeps rules for its files. Call `rules_for` with a file's path before you change it.",
            )
    }
}

impl Server {
    /// Calls `respond` with a new view of the project that contains `path`. The view does not read private files. A
    /// panic becomes an error, and a git failure adds a note to the response.
    fn with_view_for(&self, path: &str, respond: impl FnOnce(&Rc<View>, &Root, &Target) -> ToolResult) -> ToolResult {
        let outside_project_error = || {
            format!(
                "{} is outside the project. Give a path inside {}.",
                code(path),
                self.root.path.display()
            )
        };
        let (root, target) =
            super::locate(&self.root, &self.root.path.join(normalized_path(path))).ok_or_else(outside_project_error)?;
        let view = Rc::new(
            View::of_unchanging_files(WorkingTree::new(&root.path), self.tools.clone().into()).refusing_private_files(),
        );
        let text = catch_unwind(AssertUnwindSafe(|| respond(&view, &root, &target)))
            .unwrap_or_else(|_| Err("An internal error occurred.".into()))?;
        let text = hidden_text::with_marks_emptied(&text);
        Ok(match view.git_failure() {
            Some(error) => format!(
                "{text}\n\nThis may be incomplete: {}.",
                terminal::escape(&error.to_string())
            ),
            None => text,
        })
    }
}

/// Returns the rules for `targets`, after those that name something in the changed lines. `path_to_project` leads from
/// the server's root to that of `view`.
fn rules_text(view: &View, targets: &[Target], changes: Option<&Changes>, path_to_project: &str) -> String {
    let (mut review, mut notices, mut has_documents) = (Review::default(), Vec::new(), false);
    for target in targets {
        // The agent is unknown, so assume that it started in the root, and select no particular agent.
        let filters = Filters::for_agent("", &[]);
        let mut answer =
            answer::Answer::with_chains_only(view, &detect::active(view, target.folder()), target, &filters);
        review.add(
            view,
            target.display_path(),
            delivery::for_any_agent(view, &mut answer),
            /* keeps_repeats */ false,
        );
        changes.iter().for_each(|changes| review.add_mentions(changes, &answer));
        has_documents |= !answer.documents_of_active_tools().is_empty();
        let invalid_notices = answer
            .tools_with_invalid_chains()
            .map(|(tool, first)| problems::invalid_notice(tool, first));
        for notice in invalid_notices.chain(answer.rejected_documents().into_iter().map(left_out_notice)) {
            notices.extend((targets.len() == 1 || !notices.contains(&notice)).then_some(notice));
        }
    }
    let notices = truncated(&plain(&notices), MAX_RESPONSE_BYTES / 10, "call `check`");
    let mentions = truncated(
        &plain(&reports::show::mention_blocks(&review)),
        MAX_RESPONSE_BYTES / 5,
        "run `whichrules show`",
    );
    let labels = Vec::from_iter(
        review
            .documents
            .iter()
            .map(|document| path::join(path_to_project, &document.entry.document.path)),
    );
    let payloads = review.documents.iter().zip(&labels).map(|(document, label)| Payload {
        label,
        entry: &document.entry,
        replaces_earlier_version: false,
    });
    let rules = match targets {
        _ if !labels.is_empty() => {
            pack(
                &Vec::from_iter(payloads),
                MAX_RESPONSE_BYTES - notices.len() - mentions.len() - 4,
                str::len,
            )
            .text
        }
        _ if has_documents => {
            "Only generated documents apply to this path, and you already load those meant for you.".into()
        }
        [target] => format!("No rule document applies to {}.", code(target.display_path())),
        _ => "No rule document applies to these files.".into(),
    };
    format!("{mentions}\n{rules}\n\n{notices}").trim().to_owned()
}

fn left_out_notice(exclusion: &Exclusion) -> Block {
    let cause = match exclusion.reason {
        LeftOut::Refused(_) => "it has an error",
        LeftOut::Uncertain(Uncertainty::Withheld(_)) => "it may be private",
        _ => "whichrules cannot tell whether it applies",
    };
    Block::text(format!(
        "Left out, because {cause}: {} ({}).",
        code(&exclusion.document.path),
        reasons::exclusion_reason(exclusion)
    ))
}

/// Normalizes a path from a model, which may be a `file:` URI or use backslashes on any system.
fn normalized_path(raw_path: &str) -> String {
    match System::THIS.path_of(raw_path) {
        Some(path) => path,
        None => raw_path.replace('\\', "/"),
    }
}

/// Truncates `text` to whole lines within `limit` bytes, and says how many lines are omitted and how to see them.
fn truncated(text: &str, limit: usize, remedy: &str) -> String {
    /// The space reserved for the last line, which says how much was omitted.
    const CLOSING_LINE_BYTES: usize = 120;
    if text.len() <= limit {
        return text.to_owned();
    }
    let end = text[..text.floor_char_boundary(limit - CLOSING_LINE_BYTES)]
        .rfind('\n')
        .map_or(0, |newline| newline + 1);
    format!(
        "{}Left out for length: {}. To see them, {remedy}.\n",
        &text[..end],
        count(text[end..].lines().count(), "more line")
    )
}
