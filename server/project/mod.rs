//! One root's files, and the user's cache folder. Nothing else touches the disk or runs git.

#![expect(clippy::disallowed_methods, reason = "this is the boundary that the lint guards")]

mod background;
mod blobs;
mod buffers;
pub mod cache;
pub mod changes;
pub mod committed;
mod delta;
mod drafts;
mod edited;
mod effort;
mod git;
mod ignored;
mod index;
mod journal;
mod links;
mod listing;
mod memo;
#[cfg(any(test, fuzzing))]
pub mod memory;
mod moves;
mod names;
mod pace;
pub mod parallel;
mod personal;
mod placing;
mod privacy;
mod queries;
mod read;
mod renames;
mod revisions;
pub mod root;
mod snapshot;
mod spelling;
mod stored;
mod system;
#[cfg(test)]
mod system_tests;
#[cfg(test)]
mod tests;
mod tree;
mod undo;
mod view;
mod walk;
mod working_tree;
pub mod write;

pub use background::BackgroundGit;
pub use buffers::Buffer;
pub use edited::Edits;
pub use effort::Effort;
pub use git::{GitError, git_folder, git_folders};
pub use index::{GitIndex, Selection};
pub use listing::{EntryKind, Listing};
pub use memo::{Part, Parts};
pub use moves::Moves;
pub use pace::{Pace, Paused};
pub use personal::Personal;
pub use privacy::is_in_git_folder;
pub use read::Fault;
pub use snapshot::Snapshot;
pub use spelling::Lookalike;
pub use stored::Stored;
pub use tree::Tree;
pub use view::{ToolChoice, View};
pub use working_tree::{Access, AccessLog, WorkingTree};

pub const CONFIG_FILE: &str = "whichrules.toml";
