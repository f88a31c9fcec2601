//! The names of the commands that the server offers. Clients rely on them, so they must stay stable.

/// Opens the page that says which documents each tool loads for a file, and why.
pub const EXPLAIN: &str = "whichrules.explain";
/// Opens a file, optionally at a line.
pub const OPEN: &str = "whichrules.open";
/// Opens the page that lists the files to which a document applies.
pub const GOVERNED: &str = "whichrules.governed";
/// Opens the report on all of the project's documents.
pub const AUDIT: &str = "whichrules.audit";
/// Opens the page that says how the uncommitted changes affect what the tools load.
pub const DIFF: &str = "whichrules.diff";
/// Opens the page that says where the tools load different text for the same file.
pub const DRIFT: &str = "whichrules.drift";
/// Opens the page that says what the agents' transcripts show for the project.
pub const USAGE: &str = "whichrules.usage";
/// Opens the page that says what loaded in the last conversation that touched a file.
pub const RECORDED: &str = "whichrules.recorded";
/// Shows a document beside another that duplicates its text.
pub const COMPARE: &str = "whichrules.compare";
/// Moves a section of a folder file into a rule with patterns.
pub const SPLIT: &str = "whichrules.split";
/// Regenerates the documents that were generated from another tool's documents.
pub const SYNC: &str = "whichrules.sync";
/// Updates the paths and patterns in documents for the files that were moved since the last commit.
pub const FOLLOW_MOVES: &str = "whichrules.followMoves";
/// Leaves one hand-written copy of every rule and skill in the project.
pub const UNIFY: &str = "whichrules.unify";
/// Makes a document's drifted copy equal to it.
pub const USE_VERSION: &str = "whichrules.useVersion";
/// Undoes the last plan that the server wrote in the project.
pub const UNDO: &str = "whichrules.undo";

pub const ALL: [&str; 15] = [
    EXPLAIN,
    OPEN,
    GOVERNED,
    AUDIT,
    DIFF,
    DRIFT,
    USAGE,
    RECORDED,
    COMPARE,
    SPLIT,
    SYNC,
    FOLLOW_MOVES,
    UNIFY,
    USE_VERSION,
    UNDO,
];
