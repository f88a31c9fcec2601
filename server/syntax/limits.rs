//! Our own limits, each far above real use. `docs/limits.md` states them for users.

pub const DOCUMENT_BYTES: u64 = 4 * 1024 * 1024;
pub const FRONT_MATTER_BYTES: usize = 256 * 1024;
pub const FRONT_MATTER_DEPTH: usize = 64;
/// Counted after aliases are expanded.
pub const FRONT_MATTER_VALUES: usize = 20_000;
/// Per document, counted after braces are expanded.
pub const PATTERNS: usize = 1_000;
pub const PATTERN_BYTES: usize = 1_024;
pub const IMPORTS: usize = 1_000;
/// Stale references that are reported for one document.
pub const FINDINGS: usize = 200;
/// File names or folders that one setting of a tool may list.
pub const CONFIGURED_NAMES: usize = 32;
/// How far back git is asked where a file went.
pub const COMMITS_SEARCHED: usize = 200;
/// How many similar documents for one file each is compared with, in the search for copies and repeats.
pub const SIMILAR_DOCUMENTS: usize = 32;
pub const LINK_HOPS: usize = 40;
/// Links to folders that are followed below one rule folder.
pub const FOLDER_LINKS: usize = 1_000;
/// Folders that are searched below one folder of skills, commands or sub-agents.
pub const SKILL_DIR_FOLDERS: usize = 20_000;
/// How many names a "did you mean" compares, so that many slips among many ids stay linear.
pub const SUGGESTION_CANDIDATES: usize = 500;
