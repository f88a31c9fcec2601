//! Finds and reads a project's transcripts, and gives their files the project's own paths.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;
use rustc_hash::FxHashSet;

use crate::db::{Personal, View};
use crate::host::git::worktrees;
use crate::host::json_lines::JsonLines;
use crate::host::{modified_at, root};
use crate::model::transcript::{CatalogEntry, Event, EventKind, Transcript, Trigger};
use crate::parallel;
use crate::syntax::path;
use crate::tools::{self, Loader};

/// The conversations of one agent in a project.
pub struct Conversations {
    pub loader: &'static dyn Loader,
    /// The contexts of each conversation: that of the main agent, and those of its sub-agents.
    pub by_id: BTreeMap<String, Vec<Context>>,
    /// The ids of the conversations that are left out because their format is not understood.
    pub unreadable: BTreeSet<String>,
    /// How many of those name no folder, and so may belong to another project.
    pub without_folder: usize,
}

/// Why a transcript is left out.
enum Unreadable {
    InProject,
    WithoutFolder,
}

/// What one agent or sub-agent was given and did. Paths are relative to the project's root, and events about files
/// outside the project are left out, except for the use of a skill.
pub struct Context {
    pub is_sub_agent: bool,
    pub start_folder: String,
    /// Whether the agent worked in another worktree, whose documents may differ from those here.
    pub is_in_other_worktree: bool,
    pub agent_version: Option<String>,
    pub records_launch_documents: bool,
    pub events: Vec<Event>,
    last_time: Option<Timestamp>,
}

/// The project's root in each of its worktrees, as paths in the view of the whole disk.
struct Roots {
    own: String,
    all: Vec<String>,
    /// The folders below a root in which agents make worktrees.
    worktrees_folders: Vec<&'static str>,
}

impl Roots {
    /// Returns the root that holds an absolute path, and the path relative to it.
    fn locate(&self, absolute: &str) -> Option<(String, String)> {
        let absolute = Path::new(absolute);
        self.locate_as_written(absolute)
            .or_else(|| self.locate_as_written(&root::with_folder_links_resolved(absolute)))
    }

    fn locate_as_written(&self, absolute: &Path) -> Option<(String, String)> {
        let file = Personal::disk_path(absolute);
        let root = self
            .all
            .iter()
            .filter(|root| path::contains(root, &file))
            .max_by_key(|root| root.len())?;
        // Git forgets a worktree that an agent made and removed.
        let removed_worktree = self.worktrees_folders.iter().find_map(|folder| {
            let folder = path::join(root, folder);
            let name = path::relative(&folder, &file)?.split('/').next()?;
            (!name.is_empty()).then(|| path::join(&folder, name))
        });
        let root = removed_worktree.unwrap_or_else(|| root.clone());
        let relative = path::relative(&root, &file)?.to_owned();
        Some((root, relative))
    }

    fn context_of(&self, transcript: Transcript) -> Option<Context> {
        let (root, start_folder) = self.locate(transcript.start_folder.as_ref()?)?;
        let mut seen = FxHashSet::default();
        let mut events = transcript.events;
        events.retain_mut(|Event { kind, .. }| {
            let file = match kind {
                EventKind::Loaded {
                    trigger: Trigger::Hook, ..
                }
                | EventKind::LoadedJoinedText(_)
                | EventKind::Compacted => return true,
                EventKind::Failed => return false,
                EventKind::Loaded { file, .. } | EventKind::Read(file) | EventKind::Edited(file) => Some(file),
                EventKind::Listed(entry) | EventKind::Used(entry) => match entry {
                    CatalogEntry::SkillInFile(file) => Some(file),
                    _ => None,
                },
            };
            if let Some(file) = file {
                match self.locate(file) {
                    Some((_, relative)) => *file = relative,
                    // The use of a personal skill shows that its name does not mean a skill of the project.
                    None => return matches!(kind, EventKind::Used(_)),
                }
            }
            !matches!(kind, EventKind::Listed(_) | EventKind::Used(_)) || seen.insert(kind.clone())
        });
        events.shrink_to_fit();
        Some(Context {
            is_sub_agent: transcript.is_sub_agent,
            start_folder,
            is_in_other_worktree: root != self.own,
            agent_version: transcript.agent_version,
            records_launch_documents: transcript.records_launch_documents,
            events,
            last_time: transcript.time,
        })
    }
}

/// Reads the conversations of each agent whose transcripts whichrules can read, leaving out those that ended before
/// `since`. The view must include the user's files.
pub fn read(view: &View, root: &Path, loaders: &[&'static dyn Loader], since: Option<Timestamp>) -> Vec<Conversations> {
    let all: BTreeSet<String> = worktrees::project_roots(root)
        .iter()
        .map(|root| Personal::disk_path(root))
        .collect();
    let roots = Roots {
        own: Personal::disk_path(root),
        all: all.into_iter().collect(),
        worktrees_folders: tools::ALL
            .iter()
            .filter_map(|loader| loader.transcripts(view)?.1.worktrees_folder)
            .collect(),
    };
    loaders
        .iter()
        .filter_map(|loader| of_agent(view, &roots, *loader, since))
        .collect()
}

fn of_agent(
    view: &View,
    roots: &Roots,
    loader: &'static dyn Loader,
    since: Option<Timestamp>,
) -> Option<Conversations> {
    let ((tool_folder, format), disk) = (loader.transcripts(view)?, &view.personal()?.disk);
    let is_recent = |time: Timestamp| since.is_none_or(|since| time >= since);
    // The result is the conversation's id, and its context unless that cannot be understood.
    let read_file = |file: &String| -> Option<(String, Result<Context, Unreadable>)> {
        let absolute = Personal::absolute(file);
        if since.is_some() && modified_at(Path::new(&absolute)).is_some_and(|time| !is_recent(time)) {
            return None;
        }
        let is_in_project = |folder: &str| roots.locate(folder).is_some();
        let Ok(transcript) = JsonLines::open(Path::new(&absolute))
            .and_then(|mut records| (format.read)(file, &mut records, &is_in_project))
        else {
            return Some((file.clone(), Err(Unreadable::WithoutFolder)));
        };
        let transcript = transcript?;
        let id = transcript.conversation.clone();
        let context = match transcript.start_folder {
            None => Err(Unreadable::WithoutFolder),
            Some(_) if transcript.is_unreadable => Err(Unreadable::InProject),
            Some(_) => roots.context_of(transcript).ok_or(Unreadable::InProject),
        };
        Some((id, context))
    };
    let mut conversations = Conversations {
        loader,
        by_id: BTreeMap::new(),
        unreadable: BTreeSet::new(),
        without_folder: 0,
    };
    for (id, context) in parallel::map(&(format.files)(disk, &tool_folder, &roots.all), read_file)
        .into_iter()
        .flatten()
    {
        match context {
            Ok(context) => conversations.by_id.entry(id).or_default().push(context),
            Err(why) => {
                let is_new = conversations.unreadable.insert(id);
                let may_be_foreign = format.mixes_projects && matches!(why, Unreadable::WithoutFolder);
                conversations.without_folder += usize::from(is_new && may_be_foreign);
            }
        }
    }
    conversations.by_id.retain(|id, contexts| {
        let last_time = contexts.iter().filter_map(|context| context.last_time).max();
        !conversations.unreadable.contains(id) && last_time.is_none_or(is_recent)
    });
    Some(conversations)
}
