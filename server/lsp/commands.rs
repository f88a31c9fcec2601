//! The names of the commands that the server offers. Clients rely on them, so they must stay stable.

pub const EXPLAIN: &str = "whichrules.explain";
pub const OPEN: &str = "whichrules.open";
pub const GOVERNED: &str = "whichrules.governed";
pub const AUDIT: &str = "whichrules.audit";
pub const DIFF: &str = "whichrules.diff";
pub const DRIFT: &str = "whichrules.drift";
pub const COMPARE: &str = "whichrules.compare";
pub const SPLIT: &str = "whichrules.split";
pub const SYNC: &str = "whichrules.sync";
pub const FOLLOW_MOVES: &str = "whichrules.followMoves";
pub const UNDO: &str = "whichrules.undo";

pub const ALL: [&str; 11] = [
    EXPLAIN,
    OPEN,
    GOVERNED,
    AUDIT,
    DIFF,
    DRIFT,
    COMPARE,
    SPLIT,
    SYNC,
    FOLLOW_MOVES,
    UNDO,
];
