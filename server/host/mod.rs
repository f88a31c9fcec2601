//! Everything that touches the disk or runs git. No other module does either.

pub mod cache;
pub mod git;
mod io_stats;
pub mod root;
pub mod system;
#[cfg(test)]
mod system_tests;
#[cfg(test)]
mod tests;
pub mod working_tree;
pub mod writer;

pub use git::background::BackgroundGit;
pub use git::stored::Stored;
pub use git::{GitError, git_folder, git_folders};
pub use io_stats::Effort;
pub use working_tree::{Access, AccessLog, WorkingTree};
