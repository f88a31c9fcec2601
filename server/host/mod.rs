//! Access to the file system and to git. The analysis does no I/O of its own.

#![expect(
    clippy::disallowed_methods,
    reason = "the lint forbids I/O everywhere except in this module"
)]

pub mod cache;
pub mod changes;
pub mod committed;
mod drafts;
mod files;
pub mod git;
pub mod git_change;
mod io_stats;
pub mod json_lines;
pub mod root;
mod stored;
mod system;
#[cfg(test)]
mod system_tests;
#[cfg(test)]
mod tests;
mod whole_disk;
mod working_tree;
pub mod writer;

pub use files::modified_at;
pub use system::checkout_containing;

pub use git::background::BackgroundGit;
pub use git::{git_folder, git_folders};
pub use io_stats::IoStats;
pub use stored::GitSnapshot;
pub use working_tree::{Access, AccessLog, WorkingTree};
