//! One root's files, and the user's cache folder. Nothing else touches the disk or git for a project's content.

mod buffers;
pub mod cache;
pub mod changes;
mod disk;
mod git;
mod ignored;
mod links;
mod listing;
mod memo;
#[cfg(any(test, fuzzing))]
pub mod memory;
mod read;
pub mod root;
mod view;
mod walk;
pub mod write;

pub use disk::{Disk, Look, Looks, RealDisk};
pub use git::{GitIndex, git_folder};
pub use listing::{Kind, Listing};
pub use read::Fault;
pub use view::View;
pub use walk::{Tree, Walk};

pub const CONFIG_FILE: &str = "whichrules.toml";
