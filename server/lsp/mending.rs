//! Plans that mend, as edits: following renames, `split` and `sync`.

use std::collections::BTreeMap;
use std::rc::Rc;

use tower_lsp_server::ls_types::Uri;

use super::detached::Detached;
use super::edits::{Proposal, workspace_edit};
use super::workspace::Workspace;
use crate::analysis::generated;
use crate::analysis::mend::renames::{self, Moves};
use crate::analysis::mend::{sections, split, sync};
use crate::loaders;
use crate::model::words::{capitalized, code};
use crate::model::{FileChange, RealPath};
use crate::project::changes::{self, Start};
use crate::project::{View, write};
use crate::render::{mending, terminal};
use crate::syntax::lines::Unit;

/// The file that a plan is about, with its project.
pub struct Mender {
    project: Detached,
    file: String,
    unit: Unit,
}

/// What the thread works with.
struct Bench<'a> {
    project: &'a Detached,
    view: &'a Rc<View>,
    file: &'a str,
    unit: Unit,
}

impl Mender {
    pub fn at(workspace: &mut Workspace, uri: &Uri) -> Option<Self> {
        let subject = workspace.subject(uri)?;
        Some(Self {
            project: Detached::of(&subject)?,
            file: subject.target.path.clone(),
            unit: subject.abilities.unit,
        })
    }

    /// For each project, the moves that stay inside it.
    pub fn for_moves(workspace: &mut Workspace, moves: &[(Uri, Uri)]) -> Vec<(Self, Vec<(String, String)>)> {
        let mut by_root = BTreeMap::new();
        for (old, new) in moves {
            let Some((old, new)) = Self::at(workspace, old).zip(Self::at(workspace, new)) else {
                continue;
            };
            if old.project.root.path == new.project.root.path {
                let paths = (old.file.clone(), new.file);
                let (_, all) = by_root.entry(new.project.root.path).or_insert((old, Vec::new()));
                all.push(paths);
            }
        }
        by_root.into_values().collect()
    }

    async fn run<T: Send + 'static>(self, work: impl FnOnce(Bench) -> T + Send + 'static) -> Option<T> {
        let Self { project, file, unit } = self;
        let file_in_project = move |project: &Detached, view: &Rc<View>| {
            work(Bench {
                project,
                view,
                file: &file,
                unit,
            })
        };
        project.run(file_in_project).await
    }

    pub async fn before_moves(self, moves: Vec<(String, String)>) -> Option<Proposal> {
        self.run(move |bench| bench.before_moves(&moves)).await?
    }

    /// `None` unless following git's renames changes this file.
    pub async fn after_moves(self) -> Option<Proposal> {
        self.run(|bench| bench.after_moves()).await?
    }

    pub async fn split(self, heading: String, globs: Vec<String>) -> Option<Result<Proposal, String>> {
        self.run(move |bench| bench.split(&heading, &globs)).await
    }

    pub async fn sync(self) -> Option<Result<Proposal, String>> {
        self.run(|bench| bench.sync()).await
    }
}

impl Bench<'_> {
    fn is_writable(&self, file: &RealPath) -> bool {
        write::protection(&self.project.root.path, file).is_none()
    }

    fn proposal(&self, changes: &[FileChange], harms: Vec<String>) -> Option<Proposal> {
        Some(Proposal {
            edit: workspace_edit(self.view, changes, self.unit, &|file| self.project.uri(file))?,
            harms,
            needs_consent: false,
            result: String::new(),
        })
    }

    /// The client applies the edit first, so it names the old paths.
    fn before_moves(&self, moves: &[(String, String)]) -> Option<Proposal> {
        let moves = Moves::planned(self.view, moves);
        let old_paths: BTreeMap<&str, &str> = moves.files.iter().map(|(old, new)| (&new[..], &old[..])).collect();
        let as_now = |file: &RealPath| RealPath::resolved(old_paths.get(file.as_str()).unwrap_or(&file.as_str()));
        let mut followed = renames::follow(&moves, &|file| self.is_writable(&as_now(file)));
        for change in &mut followed.changes {
            change.file = as_now(&change.file);
        }
        self.proposal(&followed.changes, mending::losses(&followed.losses))
    }

    fn after_moves(&self) -> Option<Proposal> {
        let moved = changes::renames(&self.project.root.path, &Start::LastCommit).ok()?;
        let followed = renames::follow(&Moves::made(self.view, moved), &|file| self.is_writable(file));
        let own = self.view.real_place(self.file);
        self.proposal(&followed.changes, mending::losses(&followed.losses))
            .filter(|_| followed.changes.iter().any(|change| change.file == own))
    }

    fn split(&self, heading: &str, globs: &[String]) -> Result<Proposal, String> {
        let source = self
            .view
            .text(self.file)
            .ok_or_else(|| format!("{} is no text file in UTF-8.", code(self.file)))?;
        let all = sections::sections(&source.text);
        let section = sections::named(&all, heading).map_err(|cause| format!("{}.", capitalized(&cause)))?;
        let shapes = split::shapes_of(self.view, globs)
            .filter(|shapes| !shapes.is_empty())
            .ok_or("The section needs a scope inside the project: globs from the root, such as `src/**`.")?;
        let plan = split::split(self.view, &source, section, shapes)
            .map_err(|refusal| format!("{}.", capitalized(&mending::refusal(&refusal, &source.real))))?;
        Ok(Proposal {
            needs_consent: plan.needs_force(),
            result: mending::split_result(&plan).join(" "),
            ..self.writable_proposal(&plan.changes, mending::split_harms(&plan))?
        })
    }

    /// Between the two tools that the file's stamp names.
    fn sync(&self) -> Result<Proposal, String> {
        let (from, to) = generated::stamp_of(self.view, self.file)
            .and_then(|found| loaders::by_id(&found.stamp.from).zip(loaders::by_id(&found.stamp.to)))
            .ok_or_else(|| format!("{} was not written by `whichrules sync`.", code(self.file)))?;
        let plan = sync::sync(self.view, from, &[to]).map_err(|why| mending::obstacle(&why, from.tool()) + ".")?;
        if let Some((file, conflict)) = plan.conflicts.first_key_value() {
            return Err(mending::conflict(file, *conflict, false));
        }
        let proof = terminal::plain(&mending::sync(&plan, from.tool()));
        Ok(Proposal {
            needs_consent: !plan.losses.is_empty(),
            result: proof.split_whitespace().collect::<Vec<_>>().join(" "),
            ..self.writable_proposal(&plan.changes, mending::losses(&plan.losses))?
        })
    }

    fn writable_proposal(&self, changes: &[FileChange], harms: Vec<String>) -> Result<Proposal, String> {
        for change in changes {
            if let Some(protection) = write::protection(&self.project.root.path, &change.file) {
                return Err(format!("{} cannot be changed: {protection}.", code(&change.file)));
            }
        }
        self.proposal(changes, harms)
            .ok_or_else(|| "A file's path cannot be written as a URI.".into())
    }
}
