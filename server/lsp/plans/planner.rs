//! Makes the plans that an editor requests, on a background thread.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use tower_lsp_server::ls_types::{Uri, WorkspaceEdit};

use super::history::{FileWrite, PlanWrites, is_same_text};
use super::questions::{self, Answer, Question};
use crate::analysis::edit::rename::{self, Moves};
use crate::analysis::edit::split::{self, outline};
use crate::analysis::edit::sync;
use crate::analysis::edit::unify;
use crate::analysis::edit::verify::RegressionSeverity;
use crate::analysis::index::generated;
use crate::db::View;
use crate::host::changes;
use crate::host::git_change::OldState;
use crate::host::writer;
use crate::lsp::background_task::BackgroundTask;
use crate::lsp::capabilities::ClientSupport;
use crate::lsp::workspace::Workspace;
use crate::lsp::workspace_edit::{self, OpenDocument};
use crate::model::words::{capitalized, code};
use crate::model::{FileChange, RealPath};
use crate::render::reports::{self, regression};
use crate::syntax::markdown::stamp;
use crate::tools;

/// The operation that the user asked for.
#[derive(Clone)]
pub enum PlanRequest {
    /// A move of the section under `heading` into a new rule that applies to `globs`.
    Split { heading: String, globs: Vec<String> },
    /// A regeneration of one tool's documents from another tool's. The file's stamp names both tools.
    Sync,
    /// An update of the rules for the renames that git detects.
    FollowMoves,
    /// A `unify` of the project, with the user's answers about the copies that disagree.
    Unify { answers: Vec<Answer> },
    /// A rewrite of the document's drifted copy, whose path is `other`, to say the same.
    UseVersion { other: String },
}

/// A plan that is ready to be carried out.
pub struct Proposal {
    /// The request, with any heading in a form that cannot refer to another section after the document is edited.
    pub request: PlanRequest,
    /// The file writes that carry out the plan.
    pub plan_writes: PlanWrites,
    /// The plan as an edit, if the client applies plans itself.
    pub edit: Option<WorkspaceEdit>,
    /// The side effects on what the tools load that the user must accept first, as sentences.
    pub side_effects_to_confirm: Vec<String>,
    /// A description of the outcome, for the user.
    pub outcome_message: String,
}

/// The inputs of a plan: the file that it is about, the file's project and the editor's open files.
pub struct Planner {
    task: BackgroundTask,
    editor: Editor,
}

/// What the editor has open, and what it can do.
struct Editor {
    /// The file that the request is about, relative to the project's root.
    file: String,
    client_support: ClientSupport,
    /// The open files, by real path.
    open: BTreeMap<String, OpenDocument>,
}

impl Planner {
    /// Returns a planner for a file, or `None` unless the file is in a project that may be walked.
    pub fn for_file(workspace: &mut Workspace, uri: &Uri) -> Option<Self> {
        let subject = workspace.request_subject(uri)?;
        let (task, file, client_support) = (
            BackgroundTask::of(subject.project)?,
            subject.target.path.clone(),
            subject.client_support,
        );
        let mut open = BTreeMap::new();
        for file in workspace.open.values() {
            let Some(location) = file
                .location
                .as_ref()
                .filter(|location| location.root == task.root.path)
            else {
                continue;
            };
            // If a file is open under two names, prefer the one with unsaved edits.
            if file.buffer.is_edited || !open.contains_key(location.real.as_str()) {
                let (uri, version, buffer) = (file.uri.clone(), file.version, file.buffer.clone());
                open.insert(location.real.to_string(), OpenDocument { uri, version, buffer });
            }
        }
        Some(Self {
            task,
            editor: Editor {
                file,
                client_support,
                open,
            },
        })
    }

    /// Groups moves by project, with a planner for each. A move is an old and a new location. Moves between projects
    /// are dropped.
    pub fn for_moves(workspace: &mut Workspace, moves: &[(Uri, Uri)]) -> Vec<(Self, Vec<(String, String)>)> {
        let mut by_root = BTreeMap::new();
        for (old_uri, new_uri) in moves {
            let mut root_and_path = |uri| {
                workspace
                    .request_subject(uri)
                    .map(|subject| (subject.project.root.path.clone(), subject.target.path))
            };
            let Some(((root, old), (_, new))) = root_and_path(old_uri)
                .zip(root_and_path(new_uri))
                .filter(|(old, new)| old.0 == new.0)
            else {
                continue;
            };
            let (_, project_moves) = by_root
                .entry(root)
                .or_insert_with(|| (Self::for_file(workspace, old_uri), Vec::new()));
            project_moves.push((old, new));
        }
        by_root
            .into_values()
            .filter_map(|(planner, moves)| Some((planner?, moves)))
            .collect()
    }

    pub fn root(&self) -> &Path {
        &self.task.root.path
    }

    /// Returns an error message if any file in `writes` has unsaved edits.
    pub fn unsaved_edits_error(&self, writes: &[FileWrite]) -> Option<String> {
        writes
            .iter()
            .find_map(|write| self.editor.check_saved(&write.file, write.before.as_deref()).err())
    }

    /// Makes a plan from the saved files, or explains why it cannot. Returns `None` after an internal error.
    pub async fn plan(self, request: PlanRequest) -> Option<Result<Proposal, String>> {
        let Self { task, editor } = self;
        let plan = move |task: &BackgroundTask, view: &Rc<View>| {
            // Restore any file that a killed process left half written.
            writer::recover(|| {}).map_err(|error| format!("An interrupted write cannot be repaired: {error}."))?;
            match &request {
                PlanRequest::Split { heading, globs } => editor.split(task, view, heading, globs),
                PlanRequest::Sync => editor.sync(task, view),
                PlanRequest::Unify { answers } => editor.unify(task, view, answers),
                PlanRequest::UseVersion { other } => editor.use_version(task, view, other),
                PlanRequest::FollowMoves => editor.follow_moves(task, view),
            }
        };
        task.without_unsaved().run(plan).await
    }

    /// Returns what `unify` must still ask, given these answers.
    pub async fn unify_questions(self, answers: Vec<Answer>) -> Option<Vec<Question>> {
        let ask = move |task: &BackgroundTask, view: &Rc<View>| {
            let unsettled =
                unify::unify(view, None, &questions::choices(&answers)).map_or(Vec::new(), |plan| plan.unsettled);
            unsettled
                .iter()
                .map(|disagreement| questions::about(&task.root.path, disagreement))
                .collect()
        };
        self.task.without_unsaved().run(ask).await
    }

    /// Returns the edit that updates the documents for files that are about to move, and a sentence for each rule that
    /// stops applying to them even so. The client applies the edit before the moves, so the edit uses the old paths.
    pub async fn before_moves(self, moves: Vec<(String, String)>) -> Option<(Option<WorkspaceEdit>, Vec<String>)> {
        let Self { task, editor } = self;
        let plan = move |task: &BackgroundTask, view: &Rc<View>| {
            let moves = Moves::planned(view, &moves);
            let old_paths: BTreeMap<&str, &str> = moves.files.iter().map(|(old, new)| (&new[..], &old[..])).collect();
            let path_before_move = |file: &RealPath| {
                RealPath::from_already_resolved(old_paths.get(file.as_str()).unwrap_or(&file.as_str()))
            };
            let mut update_plan =
                rename::plan_reference_updates(&moves, &|file| is_writable(task, &path_before_move(file)));
            for change in &mut update_plan.changes {
                change.file = path_before_move(&change.file);
            }
            let edit = editor
                .edit(task, &update_plan.changes)
                .filter(|_| !update_plan.changes.is_empty());
            (edit, regression::unavoidable_losses(&update_plan.losses))
        };
        task.run(plan).await
    }

    /// Returns the writes that update the documents after files were moved, and the problems that remain. `undo_writes`
    /// undoes the plan of an earlier, opposite move, and is used instead of a new plan if it still matches the files.
    pub async fn after_moves(
        self,
        moves: Vec<(String, String)>,
        undo_writes: Option<Vec<FileWrite>>,
    ) -> Option<(PlanWrites, Vec<String>)> {
        let Self { task, editor } = self;
        let plan = move |task: &BackgroundTask, view: &Rc<View>| {
            let is_saved = |file: &str| {
                editor
                    .check_saved(file, view.text(file).as_ref().map(|source| &*source.text))
                    .is_ok()
            };
            let still_applies = |write: &FileWrite| {
                is_saved(&write.file) && view.text(&write.file).map(|source| source.text.clone()) == write.before
            };
            let (mut writes, mut problems) = (
                undo_writes.filter(|writes| writes.iter().all(still_applies)),
                Vec::new(),
            );
            if writes.is_none() {
                let unsaved = RefCell::new(BTreeSet::new());
                let may_edit = |file: &RealPath| {
                    unsaved.borrow_mut().extend((!is_saved(file)).then(|| file.clone()));
                    is_saved(file) && is_writable(task, file)
                };
                let update_plan = rename::plan_reference_updates(&Moves::already_completed(view, &moves), &may_edit);
                let unsaved_message = |file: &RealPath| {
                    format!(
                        "{} has unsaved edits, and was not updated: save it, then use its quick fix.",
                        code(file)
                    )
                };
                problems = [
                    unsaved.borrow().iter().map(unsaved_message).collect(),
                    regression::unavoidable_losses(&update_plan.losses),
                ]
                .concat();
                writes = Some(update_plan.changes.iter().map(FileWrite::of).collect());
            }
            let entry = PlanWrites {
                root: task.root.path.clone(),
                name: "move",
                writes: writes.unwrap_or_default(),
                moves,
            };
            (entry, problems)
        };
        task.without_unsaved().run(plan).await
    }
}

fn is_writable(task: &BackgroundTask, file: &RealPath) -> bool {
    writer::write_protection_error(&task.root.path, file).is_none()
}

impl Editor {
    /// Fails if `file` is open with unsaved edits. `saved` is the file's text on disk, or `None` if it does not exist.
    fn check_saved(&self, file: &str, saved: Option<&str>) -> Result<(), String> {
        // An unedited buffer that lags behind the disk matters only if the edit is sent to the client.
        let must_match_disk =
            |open: &&OpenDocument| open.buffer.is_edited || self.client_support.applies_plans_as_edits;
        match self.open.get(file).filter(must_match_disk) {
            Some(open) if !is_same_text(saved.unwrap_or_default(), &open.buffer.text) => {
                Err(format!("{} has unsaved edits. Save it, and try again.", code(file)))
            }
            _ => Ok(()),
        }
    }

    /// Converts a plan's changes to a workspace edit for the client.
    fn edit(&self, task: &BackgroundTask, changes: &[FileChange]) -> Option<WorkspaceEdit> {
        workspace_edit::from_changes(changes, self.client_support, &self.open, &|file| task.uri(file))
    }

    /// Builds a proposal with no side effects or message. Fails if a changed file is unsaved or write-protected.
    /// `name` is what messages call the plan.
    fn proposal(
        &self,
        task: &BackgroundTask,
        name: &'static str,
        request: PlanRequest,
        changes: &[FileChange],
    ) -> Result<Proposal, String> {
        for change in changes {
            self.check_saved(&change.file, change.before.as_deref())?;
            if let Some(protection) = writer::write_protection_error(&task.root.path, &change.file) {
                return Err(format!("{} cannot be changed: {protection}.", code(&change.file)));
            }
        }
        let is_sent_as_edit = self.client_support.applies_plans_as_edits
            && (self.client_support.deletes_files || changes.iter().all(|change| !change.removes));
        Ok(Proposal {
            request,
            plan_writes: PlanWrites {
                root: task.root.path.clone(),
                name,
                writes: changes.iter().map(FileWrite::of).collect(),
                moves: Vec::new(),
            },
            edit: is_sent_as_edit.then(|| self.edit(task, changes)).flatten(),
            side_effects_to_confirm: Vec::new(),
            outcome_message: String::new(),
        })
    }

    fn split(
        &self,
        task: &BackgroundTask,
        view: &Rc<View>,
        heading: &str,
        globs: &[String],
    ) -> Result<Proposal, String> {
        let source = view.text(&self.file);
        self.check_saved(
            &view.real_path_even_if_missing(&self.file),
            source.as_ref().map(|source| &*source.text),
        )?;
        let source = source.ok_or_else(|| format!("{} is not a UTF-8 text file.", code(&self.file)))?;
        let subtrees = outline::sections_with_subsections(&source.real, &source.text);
        let subtree = outline::find(&subtrees, heading).map_err(|cause| capitalized(&format!("{cause}.")))?;
        // A shape is a parsed glob.
        let shapes = split::parse_scope_globs(view, globs)
            .filter(|shapes| !shapes.is_empty())
            .ok_or("The section needs a scope inside the project: globs from the root, such as `src/**`.")?;
        let plan = split::split(view, &source, subtree, shapes)
            .map_err(|refusal| format!("{}.", capitalized(&reports::split::refusal(&refusal, &source.real))))?;
        // A regression is an unintended change to what a tool loads. It either blocks the plan (`Fatal`), needs
        // the user's consent (`NeedsForce`), or is only reported (`Notice`).
        let sentences = |weight| reports::split::regressions(&plan, weight);
        if plan.worst_severity() == RegressionSeverity::Fatal {
            return Err(sentences(RegressionSeverity::Fatal).join(" "));
        }
        let request = PlanRequest::Split {
            heading: outline::name_of(&subtrees, subtree),
            globs: globs.to_vec(),
        };
        Ok(Proposal {
            side_effects_to_confirm: sentences(RegressionSeverity::NeedsForce),
            outcome_message: [
                reports::split::outcome_sentences(&plan),
                sentences(RegressionSeverity::Notice),
            ]
            .concat()
            .join(" "),
            ..self.proposal(task, "split", request, &plan.changes)?
        })
    }

    fn sync(&self, task: &BackgroundTask, view: &Rc<View>) -> Result<Proposal, String> {
        let (from, to) = generated::stamp_of(view, &self.file)
            .and_then(|located_stamp| {
                tools::by_id(&located_stamp.stamp.from).zip(tools::by_id(&located_stamp.stamp.to))
            })
            .ok_or_else(|| format!("{} was not written by `whichrules sync`.", code(&self.file)))?;
        let plan =
            sync::sync(view, from, &[to]).map_err(|obstacle| reports::sync::obstacle(&obstacle, from.tool()) + ".")?;
        let sentences = |weight| regression::sentences(&plan.regressions, weight, &BTreeMap::new());
        if let Some((file, conflict)) = plan.conflicts.first_key_value() {
            return Err(reports::sync::conflict(file, conflict, /* is_forced */ false));
        } else if !sentences(RegressionSeverity::Fatal).is_empty() {
            return Err(sentences(RegressionSeverity::Fatal).join(" "));
        }
        let verdicts = plan
            .remaining_differences_by_target
            .iter()
            .map(|report| reports::sync::verdict(report, from.tool()) + ".");
        let unsaved_note = self
            .open
            .values()
            .any(|open| open.buffer.is_edited)
            .then(|| "Unsaved edits were not copied.".to_owned());
        Ok(Proposal {
            side_effects_to_confirm: sentences(RegressionSeverity::NeedsForce),
            outcome_message: verdicts.chain(unsaved_note).collect::<Vec<_>>().join(" "),
            ..self.proposal(task, "sync", PlanRequest::Sync, &plan.changes)?
        })
    }

    fn unify(&self, task: &BackgroundTask, view: &Rc<View>, answers: &[Answer]) -> Result<Proposal, String> {
        let plan = unify::unify(view, None, &questions::choices(answers))
            .map_err(|refusal| capitalized(&reports::unify::refusal(&refusal)) + ".")?;
        let sentences = |severity| regression::sentences(&plan.regressions, severity, &BTreeMap::new());
        let mut obstacles =
            reports::unify::obstacles(&plan, &unify::uncommitted_losses(&task.root.path, &plan.changes));
        obstacles.extend(sentences(RegressionSeverity::Fatal));
        obstacles.extend((!plan.unsettled.is_empty()).then(|| "The documents changed meanwhile.".into()));
        if !obstacles.is_empty() {
            return Err(obstacles.join(" "));
        }
        Ok(Proposal {
            side_effects_to_confirm: sentences(RegressionSeverity::NeedsForce),
            outcome_message: reports::unify::closing_sentences(&plan).join(" "),
            ..self.proposal(
                task,
                "unify",
                PlanRequest::Unify {
                    answers: answers.to_vec(),
                },
                &plan.changes,
            )?
        })
    }

    fn use_version(&self, task: &BackgroundTask, view: &Rc<View>, other: &str) -> Result<Proposal, String> {
        let files = [&self.file, other].map(|file| view.real_path_even_if_missing(file));
        for file in &files {
            let source = view.text(file).filter(|source| {
                stamp::find(&source.text).is_none() && !generated::is_by_another_program(&source.text)
            });
            self.check_saved(
                file,
                Some(
                    &source
                        .ok_or_else(|| format!("{} is not a hand-written document.", code(file)))?
                        .text,
                ),
            )?;
        }
        let changes = unify::one_pair::use_version(view, &files[0], &files[1]);
        match unify::uncommitted_losses(&task.root.path, &changes).first() {
            Some(file) => Err(reports::unify::not_committed(file)),
            None => self.proposal(
                task,
                "update",
                PlanRequest::UseVersion { other: other.into() },
                &changes,
            ),
        }
    }

    /// Plans the update of the documents for the files that were renamed since the last commit.
    fn follow_moves(&self, task: &BackgroundTask, view: &Rc<View>) -> Result<Proposal, String> {
        let renames = changes::renames(&task.root.path, &OldState::LastCommit)
            .map_err(|cause| capitalized(&format!("{cause}.")))?;
        let update_plan =
            rename::plan_reference_updates(&Moves::since_commit(view, renames), &|file| is_writable(task, file));
        let real_file = view.real_path_even_if_missing(&self.file);
        if update_plan.changes.iter().all(|change| change.file != real_file) {
            return Err(format!("No file that {} names has moved.", code(&self.file)));
        }
        Ok(Proposal {
            outcome_message: regression::unavoidable_losses(&update_plan.losses).join(" "),
            ..self.proposal(task, "update", PlanRequest::FollowMoves, &update_plan.changes)?
        })
    }
}
