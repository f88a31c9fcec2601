//! The ways in which a call to git can fail.

use std::time::Duration;

/// The reason why a call to git failed.
#[derive(Clone, Debug, PartialEq)]
pub enum GitError {
    CannotStart(String),
    TimedOut(Duration),
    /// Git failed with this message.
    Failed(String),
}
