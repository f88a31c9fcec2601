//! Matches many documents' patterns at once, in time proportional to files plus patterns, not files times patterns.
//!
//! A *member* of the index is one set of patterns, usually a document's. A *key* is a literal substring of a glob. Each
//! glob is indexed by the key that the fewest other globs share. A path is searched for all keys in one pass, and only
//! the members with a key that occurs in the path are tried.

use std::cmp::Reverse;
use std::rc::Rc;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use super::{Glob, PatternEffect, Patterns};
use crate::syntax::path;

/// A member that selects a file, and the pattern that matches the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Match {
    /// The member's position in the list that was given to [`PatternIndex::new`].
    pub pattern_set_index: usize,
    /// The pattern's position among the member's patterns.
    pub pattern: usize,
}

/// An index that finds the members which select a file.
#[derive(Debug, Default)]
pub struct PatternIndex {
    /// Each member's base folder, and the patterns that are relative to it.
    members: Vec<(String, Rc<Patterns>)>,
    /// The members that have a pattern without a key, and so are tried on every path.
    unindexed: Vec<usize>,
    key_searcher: Option<AhoCorasick>,
    /// The members that each key indexes, in the order of the keys in `key_searcher`.
    members_by_key: Vec<Vec<usize>>,
    /// Whether any key can occur in a file name. If not, a file's folder alone determines the candidates.
    has_name_keys: bool,
}

/// The members that may select a file directly in one folder.
pub struct FolderMatcher<'a> {
    index: &'a PatternIndex,
    /// The candidates, sorted by member.
    candidates: Vec<PatternCandidate>,
}

/// A member that may select files in a given folder.
struct PatternCandidate {
    member: usize,
    /// The index of the member's pattern that selects the whole folder, if it has such a pattern.
    whole_folder_pattern: Option<usize>,
}

impl PatternIndex {
    /// Builds the index. Each member is a base folder, and the patterns that are relative to that folder.
    pub fn new(members: Vec<(String, Rc<Patterns>)>) -> Self {
        let mut index = Self::default();
        let mut keys_per_glob = Vec::new();
        for (member, (base, patterns)) in members.iter().enumerate() {
            for pattern in patterns.without_exclusions() {
                if pattern.effect == PatternEffect::SelectsNonMatching {
                    index.unindexed.push(member);
                } else {
                    keys_per_glob.extend(pattern.globs.iter().map(|glob| (member, possible_keys(base, glob))));
                }
            }
        }
        let mut globs_per_key = FxHashMap::<&str, usize>::default();
        for key in keys_per_glob.iter().flat_map(|(_, keys)| keys) {
            *globs_per_key.entry(&key.text).or_default() += 1;
        }
        let mut members_of_key = FxHashMap::<&str, Vec<usize>>::default();
        for (member, keys) in &keys_per_glob {
            // Prefer the rarest key, then a key in a folder name, then the longest key.
            match keys.iter().min_by_key(|key| {
                (
                    globs_per_key[key.text.as_str()],
                    key.may_be_in_name,
                    Reverse(key.text.len()),
                )
            }) {
                Some(key) => {
                    members_of_key.entry(&key.text).or_default().push(*member);
                    index.has_name_keys |= key.may_be_in_name;
                }
                None => index.unindexed.push(*member),
            }
        }
        let (keys, members_by_key): (Vec<&str>, Vec<Vec<usize>>) = members_of_key.into_iter().unzip();
        if !keys.is_empty() {
            match AhoCorasick::builder().prefilter(false).build(&keys) {
                Ok(searcher) => index.key_searcher = Some(searcher),
                Err(_) => index.unindexed.extend(0..members.len()),
            }
        }
        Self {
            members,
            members_by_key,
            ..index
        }
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Returns the members that select `file`, in member order.
    pub fn matches(&self, file: &str) -> Vec<Match> {
        self.in_folder(path::parent(file)).matches(file, |_| true)
    }

    /// Returns a matcher for the files directly in `folder`.
    pub fn in_folder(&self, folder: &str) -> FolderMatcher<'_> {
        let mut members = self.unindexed.clone();
        self.add_members_with_key_in(folder, &mut members);
        members.sort_unstable();
        members.dedup();
        FolderMatcher {
            index: self,
            candidates: members
                .into_iter()
                .filter_map(|member| self.candidate(member, folder))
                .collect(),
        }
    }

    /// Returns `member` as a candidate for `folder`, or `None` if `folder` is outside the member's base folder.
    fn candidate(&self, member: usize, folder: &str) -> Option<PatternCandidate> {
        let (base, patterns) = &self.members[member];
        Some(PatternCandidate {
            member,
            whole_folder_pattern: patterns.find_for_folder(path::relative(base, folder)?),
        })
    }

    fn match_candidate(
        &self,
        &PatternCandidate {
            member,
            whole_folder_pattern,
        }: &PatternCandidate,
        file: &str,
    ) -> Option<Match> {
        let (base, patterns) = &self.members[member];
        let pattern = whole_folder_pattern.or_else(|| patterns.find_by_own_path(path::relative(base, file)?))?;
        Some(Match {
            pattern_set_index: member,
            pattern,
        })
    }

    /// Appends to `members` each member with a key that occurs in `segments`, which is a folder's path or a file name.
    fn add_members_with_key_in(&self, segments: &str, members: &mut Vec<usize>) {
        let Some(key_searcher) = &self.key_searcher else { return };
        let mut with_slashes = String::with_capacity(segments.len() + 2);
        with_slashes.push('/');
        with_slashes.push_str(segments);
        with_slashes.push('/');
        if with_slashes.is_ascii() {
            with_slashes.make_ascii_lowercase();
        } else {
            with_slashes = with_slashes.to_lowercase();
        }
        for found in key_searcher.find_overlapping_iter(&with_slashes) {
            members.extend(&self.members_by_key[found.pattern().as_usize()]);
        }
    }
}

impl FolderMatcher<'_> {
    /// Whether a member for which `is_wanted` returns true might select a file in this folder.
    pub fn may_match(&self, is_wanted: impl Fn(usize) -> bool) -> bool {
        self.index.has_name_keys || self.candidates.iter().any(|candidate| is_wanted(candidate.member))
    }

    /// Returns the members that select `file` and pass `is_wanted`. The file must be directly in the folder.
    pub fn matches(&self, file: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<Match> {
        let mut found = Vec::new();
        self.add_matches(file, is_wanted, &mut found);
        found
    }

    /// Appends the result of [`Self::matches`] to `found`, so that one buffer can serve many files.
    pub fn add_matches(&self, file: &str, is_wanted: impl Fn(usize) -> bool, found: &mut Vec<Match>) {
        let start = found.len();
        for candidate in self.candidates.iter().filter(|candidate| is_wanted(candidate.member)) {
            found.extend(self.index.match_candidate(candidate, file));
        }
        if !self.index.has_name_keys {
            return;
        }
        let mut members_by_file_name = Vec::new();
        self.index
            .add_members_with_key_in(path::name(file), &mut members_by_file_name);
        members_by_file_name.sort_unstable();
        members_by_file_name.dedup();
        let is_new = |member: &usize| {
            self.candidates
                .binary_search_by_key(member, |candidate_for_folder| candidate_for_folder.member)
                .is_err()
        };
        for member in members_by_file_name
            .into_iter()
            .filter(|member| is_wanted(*member) && is_new(member))
        {
            let candidate = self.index.candidate(member, path::parent(file));
            found.extend(candidate.and_then(|candidate| self.index.match_candidate(&candidate, file)));
        }
        found[start..].sort_unstable_by_key(|found| found.pattern_set_index);
    }
}

/// A lower-case substring of every path that a glob matches. It never spans both the folder and the file name.
struct IndexKey {
    text: String,
    /// Whether the key may occur in the file name, and not only in the folder's path.
    may_be_in_name: bool,
}

/// Returns the keys by which `glob`, relative to the folder `base`, could be indexed.
fn possible_keys(base: &str, glob: &Glob) -> Vec<IndexKey> {
    let mut runs = glob.literal_runs();
    if let Some(first) = runs.first_mut().filter(|_| !base.is_empty()) {
        first.insert_str(0, &format!("/{base}"));
    }
    let mut keys = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        // `literal_runs` appends a `/` to the last run. That `/` marks the end of the path, and not of a folder.
        let run_in_path = if number + 1 == runs.len() {
            run.strip_suffix('/').unwrap_or(run)
        } else {
            run
        };
        let (folders, rest) = run_in_path
            .rfind('/')
            .map_or(("", run.as_str()), |at| (&run[..=at], &run[at..]));
        for (piece, may_be_in_name) in [(folders, false), (rest, true)] {
            // Keys hold only ASCII, because the lower case of some other characters depends on their neighbours.
            let ascii_parts = piece
                .split(|character: char| !character.is_ascii())
                .filter(|text| !text.trim_matches('/').is_empty());
            keys.extend(ascii_parts.map(|text| IndexKey {
                text: text.to_ascii_lowercase(),
                may_be_in_name,
            }));
        }
    }
    keys
}
