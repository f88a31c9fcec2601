//! What whichrules predicts for the files and folders that transcripts name, and whether the project has changed since.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use crate::analysis::answer::ProblemKind;
use crate::analysis::compare::drift::GapCause;
use crate::analysis::compare::drift::one_path;
use crate::analysis::index::{detect, inventory, pointer};
use crate::analysis::resolve;
use crate::analysis::resolve::absence::Absence;
use crate::db::{Personal, View};
use crate::host::git::ages;
use crate::host::{modified_at, root};
use crate::model::transcript::Trigger;
use crate::model::{Activation, Chain, Document, Filters, Kind, Query, Target, Tool};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// A project's document that is meant for a file, and what whichrules predicts that one agent does with it.
pub struct Expected {
    pub document: Rc<Document>,
    pub prediction: Prediction,
}

#[derive(Clone)]
pub enum Prediction {
    Loads(Trigger),
    /// The agent does not get the document. `receiving_tools` do.
    Missed {
        cause: GapCause,
        receiving_tools: Vec<&'static Tool>,
    },
}

/// The predictions for one agent in one project.
pub struct Predictions<'a> {
    pub view: &'a View,
    root: &'a Path,
    pub loader: &'static dyn Loader,
    launch_chains: Cache<Rc<Chain>>,
    /// The documents for a file, by the start folder and the file, joined by a zero byte.
    expected: Cache<Rc<[Expected]>>,
    modified: Cache<Option<Timestamp>>,
    added: Cache<Option<Timestamp>>,
    first_commit: OnceCell<Option<Timestamp>>,
    /// Whether a document or settings file has been removed since a day.
    has_removal: Cache<bool>,
}

type Cache<T> = RefCell<FxHashMap<String, T>>;

fn cached<T: Clone>(cache: &Cache<T>, key: &str, compute: impl FnOnce() -> T) -> T {
    cache.borrow_mut().entry(key.to_owned()).or_insert_with(compute).clone()
}

impl<'a> Predictions<'a> {
    pub fn new(view: &'a View, root: &'a Path, loader: &'static dyn Loader) -> Self {
        Self {
            view,
            root,
            loader,
            launch_chains: Cache::default(),
            expected: Cache::default(),
            modified: Cache::default(),
            added: Cache::default(),
            first_commit: OnceCell::new(),
            has_removal: Cache::default(),
        }
    }

    fn filters(start_folder: &str) -> Filters {
        Filters {
            start_folder: start_folder.to_owned(),
            is_personal: true,
            includes_other_checkouts: true,
            ..Filters::default()
        }
    }

    /// Returns the chain for the start folder itself.
    pub fn launch_chain(&self, start_folder: &str) -> Rc<Chain> {
        cached(&self.launch_chains, start_folder, || {
            let (target, filters) = (Target::folder_at(start_folder), Self::filters(start_folder));
            Rc::new(self.loader.chain(self.view, Query::with_full_detail(&target, &filters)))
        })
    }

    /// Returns the documents that are meant for `file`: those that an agent in use or the `AGENTS.md` convention loads
    /// for it, and those that a mistake keeps from loading.
    pub fn expected_for(&self, start_folder: &str, file: &str) -> Rc<[Expected]> {
        cached(&self.expected, &format!("{start_folder}\0{file}"), || {
            self.find_expected(start_folder, file).into()
        })
    }

    fn find_expected(&self, start_folder: &str, file: &str) -> Vec<Expected> {
        let (target, tool) = (Target::file(file), self.loader.tool());
        let in_use = detect::configured_or_detected(self.view, target.folder())
            .into_iter()
            .map(|loader| loader.tool());
        let conventions = tools::ALL
            .iter()
            .map(|loader| loader.tool())
            .filter(|tool| tools::is_convention(tool));
        let filters = Filters {
            tools: Some(in_use.chain(conventions).chain([tool]).map(|tool| tool.id).collect()),
            ..Self::filters(start_folder)
        };
        let answer = resolve::resolve(self.view, &target, &filters);
        let mut expected = Vec::new();
        let mut add = |document: &Rc<Document>, prediction| {
            let is_new = expected
                .iter()
                .all(|known: &Expected| known.document.real != document.real);
            if is_new && !document.path.is_outside_project() {
                expected.push(Expected {
                    document: document.clone(),
                    prediction,
                });
            }
        };
        for entry in answer
            .chains
            .iter()
            .filter(|chain| chain.tool == tool)
            .flat_map(|chain| &chain.documents)
        {
            match entry.activation {
                Activation::Always => add(&entry.document, Prediction::Loads(Trigger::Launch)),
                Activation::OnTouch => add(&entry.document, Prediction::Loads(Trigger::Touch)),
                Activation::OnRequest => {}
            }
        }
        for entry in answer.hook_of(tool).into_iter().flat_map(|hooked| &hooked.documents) {
            add(&entry.document, Prediction::Loads(Trigger::Hook));
        }
        // An agent that loads a differing copy has its own version of the rule, which `drift` reports.
        let missed = one_path::missed_documents(self.view, &answer).into_iter();
        for miss in missed.filter(|miss| miss.tool == tool && !matches!(miss.cause, GapCause::CopyDiffers(_))) {
            add(
                &miss.entry.document,
                Prediction::Missed {
                    cause: miss.cause,
                    receiving_tools: miss.receiving_tools,
                },
            );
        }
        for problem in answer.problems.iter().filter(|problem| problem.tool == tool) {
            if let ProblemKind::NotLoaded(exclusion) = &problem.kind
                && !pointer::is_pointer(&exclusion.document)
            {
                let cause = GapCause::Absent {
                    copy: None,
                    why: Absence::LeftOut(exclusion.clone()),
                };
                add(
                    &exclusion.document,
                    Prediction::Missed {
                        cause,
                        receiving_tools: Vec::new(),
                    },
                );
            }
        }
        expected
    }

    /// Whether a file of the project has been written or removed since `time`.
    pub fn is_modified_since(&self, file: &str, time: Timestamp) -> bool {
        let modified = cached(&self.modified, file, || modified_at(&root::absolute(self.root, file)));
        modified.is_none_or(|modified| modified > time)
    }

    /// Whether git shows that the project existed at `time`, and got this file only later.
    pub fn is_added_since(&self, file: &str, time: Timestamp) -> bool {
        self.is_modified_since(file, time)
            && self
                .first_commit
                .get_or_init(|| ages::first_commit(self.root))
                .is_some_and(|first| first <= time)
            && cached(&self.added, file, || ages::first_added(self.root, file)).is_none_or(|added| added > time)
    }

    /// Whether a file that may decide what the agent loads for `file` has been written or removed since `time`.
    pub fn may_differ_since(&self, file: &str, time: Timestamp) -> bool {
        let is_modified = |document: &Rc<Document>| {
            document.tool == self.loader.tool()
                && matches!(document.kind, Kind::FolderFile | Kind::Imported | Kind::Settings)
                && self.is_modified_since(&document.real, time)
        };
        let mut folders = path::folders_from_root(path::parent(file));
        folders.any(|folder| {
            inventory::folder_report(self.view, folder)
                .documents
                .iter()
                .any(is_modified)
                || self.is_settings_folder_modified_since(folder, time)
        }) || self.user_settings_modified_at().is_some_and(|modified| modified > time)
            || self.has_removal_since(time)
    }

    /// Whether a file has been added to or removed from the agent's settings folder in `folder`. This finds the removal
    /// of an untracked file, which git does not show.
    fn is_settings_folder_modified_since(&self, folder: &str, time: Timestamp) -> bool {
        self.loader.transcripts(self.view).is_some_and(|(_, format)| {
            let settings_folder = path::join(folder, format.settings_folder);
            self.view.is_folder(&settings_folder) && self.is_modified_since(&settings_folder, time)
        })
    }

    fn user_settings_modified_at(&self) -> Option<Timestamp> {
        let (folder, format) = self.loader.transcripts(self.view)?;
        modified_at(Path::new(&Personal::absolute(&path::join(
            &folder,
            format.settings_file,
        ))))
    }

    /// Whether git shows that one of the agent's files was removed on the day of `time` or later.
    fn has_removal_since(&self, time: Timestamp) -> bool {
        const SECONDS_IN_DAY: i64 = 24 * 60 * 60;
        let day = Timestamp::from_second(time.as_second() / SECONDS_IN_DAY * SECONDS_IN_DAY).unwrap_or(time);
        cached(&self.has_removal, &day.to_string(), || {
            ages::removed_since(self.root, day).iter().any(|file| {
                self.loader.owns(file)
                    || self.loader.is_configured_by(file)
                    || inventory::is_name_that_tools_look_for(self.view, path::name(file))
            })
        })
    }

    /// Whether a file that can set up the agent's hook has been written since `time`.
    pub fn is_hook_modified_since(&self, time: Timestamp) -> bool {
        let mut files = self.loader.hook().into_iter().flat_map(|hook| hook.settings);
        files.any(|file| self.view.has(file) && self.is_modified_since(file, time))
    }
}
