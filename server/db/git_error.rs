//! The ways in which a call to git can fail.

use std::time::Duration;

/// The reason why a call to git failed.
#[derive(Clone, Debug, PartialEq)]
pub enum GitError {
    /// The git process could not be started. The string is the operating system's error.
    CannotStart(String),
    /// Git did not finish within this time limit.
    TimedOut(Duration),
    /// Git failed with this message.
    Failed(String),
}
