//! Plans that change a project's files: giving one tool's rules to other tools (`sync`), moving a section into
//! documents that load only for some files (`split`), leaving one copy of each rule (`unify`), following renames,
//! and fixes.
//!
//! A plan moves text and never writes new prose. [`verify`] checks each plan on a snapshot before anything is written.

mod copy;
pub mod fix;
pub mod preview;
pub mod rename;
mod repeated_imports;
pub mod split;
pub mod sync;
mod target;
pub mod text;
pub mod unify;
pub mod verify;

pub use target::WhyToolCannotGetText;
