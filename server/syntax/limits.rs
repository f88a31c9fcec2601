//! Our own limits, each far above real use. `docs/limits.md` states them for users.

/// The size of the largest document that is read.
pub const DOCUMENT_BYTES: u64 = 4 * 1024 * 1024;
/// The size of the largest front matter block that is parsed.
pub const FRONT_MATTER_BYTES: usize = 256 * 1024;
/// The most levels of nesting in front matter, or in another YAML or JSON text.
pub const FRONT_MATTER_DEPTH: usize = 64;
/// The most values in one front matter block, counted after aliases are expanded.
pub const FRONT_MATTER_VALUES: usize = 20_000;
/// The most patterns in one document, counted after braces are expanded.
pub const PATTERNS: usize = 1_000;
/// The length of the longest pattern. It also bounds the length of an import's path and of a nested key.
pub const PATTERN_BYTES: usize = 1_024;
/// The most imports in one document. It also bounds the references that a rename edits in one document.
pub const IMPORTS: usize = 1_000;
/// The most imports that are followed for one chain to count how often each file is inlined.
pub const INLINED_IMPORTS: usize = 10_000;
/// The most stale references, and the most faulty `whichrules-ignore` comments, that are reported for one document.
pub const SIMILAR_FINDINGS_PER_DOCUMENT: usize = 200;
/// The most file names or folders that one setting of a tool may list.
pub const CONFIGURED_NAMES: usize = 32;
/// The most plug-ins that are read from one marketplace, and the most paths from one list in a manifest.
pub const PLUGINS: usize = 1_000;
/// The size of one record of a transcript. A larger one, such as a picture, is skipped.
pub const TRANSCRIPT_RECORD_BYTES: u64 = 8 << 20;
/// The number of recent commits whose changes are always read. Up to half as many again may be read too.
pub const COMMITS_SEARCHED: usize = 10_000;
/// The most identifiers, of those that a change removed from some file, that are searched for in the other files.
pub const SYMBOLS_SEARCHED: usize = 200;
/// The maximum number of similar documents that one document is compared with, in the search for duplicates.
pub const SIMILAR_DOCUMENTS: usize = 32;
/// The most symbolic links that are followed to resolve one path.
pub const LINK_HOPS: usize = 40;
/// The most links to folders that are followed below one rule folder.
pub const FOLDER_LINKS: usize = 1_000;
/// The most folders that are searched below one directory of skills, commands or sub-agents.
pub const SKILL_DIR_FOLDERS: usize = 20_000;
/// The most names that are compared with a misspelt name to suggest a correction. Without a limit, many typos among
/// many ids would take quadratic time.
pub const SUGGESTION_CANDIDATES: usize = 500;
