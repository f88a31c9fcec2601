//! Plans for `split`, `sync` and renames in an editor, and their undo history.
//!
//! A plan is made from saved text, and made again after every dialog. The server writes it with the command line's
//! writer, unless the client is one that applies edits and saves them itself.

pub mod history;
pub mod planner;

pub use history::History;
pub use planner::Request;
