//! Makes the plans of `split`, `sync` and renames, on a thread of their own.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use tower_lsp_server::ls_types::{Uri, WorkspaceEdit};

use super::history::{FileWrite, PlanWrites, is_same_text};
use crate::analysis::edit::rename::{self, Moves};
use crate::analysis::edit::split::{self, outline};
use crate::analysis::edit::sync;
use crate::analysis::edit::verify::Weight;
use crate::analysis::index::generated;
use crate::db::View;
use crate::host::changes::{self, Start};
use crate::host::writer;
use crate::lsp::background_task::BackgroundTask;
use crate::lsp::capabilities::ClientSupport;
use crate::lsp::workspace::Workspace;
use crate::lsp::workspace_edit::{self, OpenDocument};
use crate::model::words::{capitalized, code};
use crate::model::{FileChange, RealPath};
use crate::render::reports::{self, regression};
use crate::tools;

/// The operation that the user asked for.
#[derive(Clone)]
pub enum Request {
    Split {
        heading: String,
        globs: Vec<String>,
    },
    /// A sync between the two tools that the file's stamp names.
    Sync,
    /// An update of the rules for the renames that git detects.
    FollowMoves,
}

/// A plan that is ready to be carried out.
pub struct Proposal {
    /// The request, in a form that still means the same after the document was edited.
    pub request: Request,
    pub entry: PlanWrites,
    /// The plan as an edit, if the client applies plans itself.
    pub edit: Option<WorkspaceEdit>,
    /// The regressions that the user must accept first, as sentences.
    pub costs: Vec<String>,
    /// A description of the outcome, for the user.
    pub result: String,
}

/// The inputs of a plan: the file that it is about, the file's project and the editor's open files.
pub struct Planner {
    project: BackgroundTask,
    editor: Editor,
}

/// What the editor has open, and what it can do.
struct Editor {
    file: String,
    client_support: ClientSupport,
    /// The open files, by real path.
    open: BTreeMap<String, OpenDocument>,
}

impl Planner {
    /// Returns a planner for a file, or `None` unless the file is in a project that may be walked.
    pub fn at(workspace: &mut Workspace, uri: &Uri) -> Option<Self> {
        let subject = workspace.subject(uri)?;
        let (project, file, client_support) = (
            BackgroundTask::of(subject.project)?,
            subject.target.path.clone(),
            subject.client_support,
        );
        let mut open = BTreeMap::new();
        for file in workspace.open.values() {
            let Some(place) = file.place.as_ref().filter(|place| place.root == project.root.path) else {
                continue;
            };
            // If a file is open under two names, prefer the one with unsaved edits.
            if file.buffer.is_edited || !open.contains_key(place.real.as_str()) {
                let (uri, version, buffer) = (file.uri.clone(), file.version, file.buffer.clone());
                open.insert(place.real.to_string(), OpenDocument { uri, version, buffer });
            }
        }
        Some(Self {
            project,
            editor: Editor {
                file,
                client_support,
                open,
            },
        })
    }

    /// Groups moves by project, with a planner for each. Moves between projects are dropped.
    pub fn for_moves(workspace: &mut Workspace, moves: &[(Uri, Uri)]) -> Vec<(Self, Vec<(String, String)>)> {
        let mut by_root = BTreeMap::new();
        for (old_uri, new_uri) in moves {
            let mut root_and_path = |uri| {
                workspace
                    .subject(uri)
                    .map(|subject| (subject.project.root.path.clone(), subject.target.path))
            };
            let Some(((root, old), (_, new))) = root_and_path(old_uri)
                .zip(root_and_path(new_uri))
                .filter(|(old, new)| old.0 == new.0)
            else {
                continue;
            };
            let (_, all) = by_root
                .entry(root)
                .or_insert_with(|| (Self::at(workspace, old_uri), Vec::new()));
            all.push((old, new));
        }
        by_root
            .into_values()
            .filter_map(|(planner, moves)| Some((planner?, moves)))
            .collect()
    }

    pub fn root(&self) -> &Path {
        &self.project.root.path
    }

    /// Returns an error message if any file in `writes` has unsaved edits.
    pub fn unsaved_among(&self, writes: &[FileWrite]) -> Option<String> {
        writes
            .iter()
            .find_map(|write| self.editor.check_saved(&write.file, write.before.as_deref()).err())
    }

    /// Makes a plan from the saved files, or explains why it cannot. Returns `None` after an internal error.
    pub async fn plan(self, request: Request) -> Option<Result<Proposal, String>> {
        let Self { project, editor } = self;
        let plan = move |project: &BackgroundTask, view: &Rc<View>| {
            writer::recover(|| {}).map_err(|error| format!("An interrupted write cannot be repaired: {error}."))?;
            match &request {
                Request::Split { heading, globs } => editor.split(project, view, heading, globs),
                Request::Sync => editor.sync(project, view),
                Request::FollowMoves => editor.follow_moves(project, view),
            }
        };
        project.without_unsaved().run(plan).await
    }

    /// Returns the edit that updates the rules for some moves, and the losses that no edit can prevent.
    /// The client applies the edit before the moves, so it names the old paths.
    pub async fn before_moves(self, moves: Vec<(String, String)>) -> Option<(Option<WorkspaceEdit>, Vec<String>)> {
        let Self { project, editor } = self;
        let plan = move |project: &BackgroundTask, view: &Rc<View>| {
            let moves = Moves::planned(view, &moves);
            let old_paths: BTreeMap<&str, &str> = moves.files.iter().map(|(old, new)| (&new[..], &old[..])).collect();
            let path_before_move =
                |file: &RealPath| RealPath::resolved(old_paths.get(file.as_str()).unwrap_or(&file.as_str()));
            let mut followed = rename::follow(&moves, &|file| is_writable(project, &path_before_move(file)));
            for change in &mut followed.changes {
                change.file = path_before_move(&change.file);
            }
            let edit = editor
                .edit(project, &followed.changes)
                .filter(|_| !followed.changes.is_empty());
            (edit, regression::unavoidable_losses(&followed.losses))
        };
        project.run(plan).await
    }

    /// Returns the writes that update the rules after some moves, and the problems that remain. `inverse` undoes the
    /// plan of an earlier, opposite move, and is used instead of a new plan if it still matches the files.
    pub async fn after_moves(
        self,
        moves: Vec<(String, String)>,
        inverse: Option<Vec<FileWrite>>,
    ) -> Option<(PlanWrites, Vec<String>)> {
        let Self { project, editor } = self;
        let plan = move |project: &BackgroundTask, view: &Rc<View>| {
            let is_saved = |file: &str| {
                editor
                    .check_saved(file, view.text(file).as_ref().map(|source| &*source.text))
                    .is_ok()
            };
            let still_applies = |write: &FileWrite| {
                is_saved(&write.file) && view.text(&write.file).map(|source| source.text.clone()) == write.before
            };
            let (mut writes, mut problems) = (inverse.filter(|writes| writes.iter().all(still_applies)), Vec::new());
            if writes.is_none() {
                let unsaved = RefCell::new(BTreeSet::new());
                let may_edit = |file: &RealPath| {
                    unsaved.borrow_mut().extend((!is_saved(file)).then(|| file.clone()));
                    is_saved(file) && is_writable(project, file)
                };
                let followed = rename::follow(&Moves::done(view, &moves), &may_edit);
                let unsaved_message = |file: &RealPath| {
                    format!(
                        "{} has unsaved edits, and was not updated: save it, then use its quick fix.",
                        code(file)
                    )
                };
                problems = [
                    unsaved.borrow().iter().map(unsaved_message).collect(),
                    regression::unavoidable_losses(&followed.losses),
                ]
                .concat();
                writes = Some(followed.changes.iter().map(FileWrite::of).collect());
            }
            let entry = PlanWrites {
                root: project.root.path.clone(),
                name: "move",
                writes: writes.unwrap_or_default(),
                moves,
            };
            (entry, problems)
        };
        project.without_unsaved().run(plan).await
    }
}

fn is_writable(project: &BackgroundTask, file: &RealPath) -> bool {
    writer::protection(&project.root.path, file).is_none()
}

impl Editor {
    fn check_saved(&self, file: &str, saved: Option<&str>) -> Result<(), String> {
        // An unedited buffer that lags behind the disk matters only if the edit is sent to the client.
        let must_match_disk = |open: &&OpenDocument| open.buffer.is_edited || self.client_support.applies_plans;
        match self.open.get(file).filter(must_match_disk) {
            Some(open) if !is_same_text(saved.unwrap_or_default(), &open.buffer.text) => {
                Err(format!("{} has unsaved edits. Save it, and try again.", code(file)))
            }
            _ => Ok(()),
        }
    }

    fn edit(&self, project: &BackgroundTask, changes: &[FileChange]) -> Option<WorkspaceEdit> {
        workspace_edit::of(changes, self.client_support, &self.open, &|file| project.uri(file))
    }

    fn proposal(
        &self,
        project: &BackgroundTask,
        name: &'static str,
        request: Request,
        changes: &[FileChange],
    ) -> Result<Proposal, String> {
        for change in changes {
            self.check_saved(&change.file, change.before.as_deref())?;
            if let Some(protection) = writer::protection(&project.root.path, &change.file) {
                return Err(format!("{} cannot be changed: {protection}.", code(&change.file)));
            }
        }
        let is_sent_as_edit = self.client_support.applies_plans
            && (self.client_support.deletes_files || changes.iter().all(|change| !change.removes));
        Ok(Proposal {
            request,
            entry: PlanWrites {
                root: project.root.path.clone(),
                name,
                writes: changes.iter().map(FileWrite::of).collect(),
                moves: Vec::new(),
            },
            edit: is_sent_as_edit.then(|| self.edit(project, changes)).flatten(),
            costs: Vec::new(),
            result: String::new(),
        })
    }

    fn split(
        &self,
        project: &BackgroundTask,
        view: &Rc<View>,
        heading: &str,
        globs: &[String],
    ) -> Result<Proposal, String> {
        let source = view.text(&self.file);
        self.check_saved(
            &view.real_place(&self.file),
            source.as_ref().map(|source| &*source.text),
        )?;
        let source = source.ok_or_else(|| format!("{} is no text file in UTF-8.", code(&self.file)))?;
        let all = outline::subtrees(&source.real, &source.text);
        let subtree = outline::find(&all, heading).map_err(|cause| capitalized(&format!("{cause}.")))?;
        let shapes = split::shapes_of(view, globs)
            .filter(|shapes| !shapes.is_empty())
            .ok_or("The section needs a scope inside the project: globs from the root, such as `src/**`.")?;
        let plan = split::split(view, &source, subtree, shapes)
            .map_err(|refusal| format!("{}.", capitalized(&reports::split::refusal(&refusal, &source.real))))?;
        let sentences = |weight| reports::split::regressions(&plan, weight);
        if plan.weight() == Weight::Fatal {
            return Err(sentences(Weight::Fatal).join(" "));
        }
        let request = Request::Split {
            heading: outline::name_of(&all, subtree),
            globs: globs.to_vec(),
        };
        Ok(Proposal {
            costs: sentences(Weight::Cost),
            result: [reports::split::result(&plan), sentences(Weight::Notice)]
                .concat()
                .join(" "),
            ..self.proposal(project, "split", request, &plan.changes)?
        })
    }

    fn sync(&self, project: &BackgroundTask, view: &Rc<View>) -> Result<Proposal, String> {
        let (from, to) = generated::stamp_of(view, &self.file)
            .and_then(|found| tools::by_id(&found.stamp.from).zip(tools::by_id(&found.stamp.to)))
            .ok_or_else(|| format!("{} was not written by `whichrules sync`.", code(&self.file)))?;
        let plan = sync::sync(view, from, &[to]).map_err(|why| reports::sync::obstacle(&why, from.tool()) + ".")?;
        let sentences = |weight| regression::sentences(&plan.regressions, weight, &BTreeMap::new());
        if let Some((file, conflict)) = plan.conflicts.first_key_value() {
            return Err(reports::sync::conflict(file, conflict, false));
        } else if !sentences(Weight::Fatal).is_empty() {
            return Err(sentences(Weight::Fatal).join(" "));
        }
        let verdicts = plan
            .reports
            .iter()
            .map(|report| reports::sync::verdict(report, from.tool()) + ".");
        let unsaved_note = self
            .open
            .values()
            .any(|open| open.buffer.is_edited)
            .then(|| "Unsaved edits were not copied.".to_owned());
        Ok(Proposal {
            costs: sentences(Weight::Cost),
            result: verdicts.chain(unsaved_note).collect::<Vec<_>>().join(" "),
            ..self.proposal(project, "sync", Request::Sync, &plan.changes)?
        })
    }

    fn follow_moves(&self, project: &BackgroundTask, view: &Rc<View>) -> Result<Proposal, String> {
        let moved = changes::renames(&project.root.path, &Start::LastCommit)
            .map_err(|cause| capitalized(&format!("{cause}.")))?;
        let followed = rename::follow(&Moves::since_commit(view, moved), &|file| is_writable(project, file));
        let real_file = view.real_place(&self.file);
        if followed.changes.iter().all(|change| change.file != real_file) {
            return Err(format!("No file that {} names has moved.", code(&self.file)));
        }
        Ok(Proposal {
            result: regression::unavoidable_losses(&followed.losses).join(" "),
            ..self.proposal(project, "update", Request::FollowMoves, &followed.changes)?
        })
    }
}
