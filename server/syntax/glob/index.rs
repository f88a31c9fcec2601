//! Matches many documents' patterns at once, in time proportional to files plus patterns, not files times patterns.
//!
//! Each glob is indexed by one of its literal parts, the one that the fewest others share. A path is searched for
//! all those parts in one pass, and only the patterns indexed by a part that it contains are tried.

use std::cmp::Reverse;
use std::rc::Rc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashMap;

use super::{Effect, Glob, Patterns};
use crate::syntax::path;

/// The member of an index that selects a file, and the pattern by which it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Match {
    pub member: usize,
    pub pattern: usize,
}

/// An index of pattern sets, called members, that finds those which select a file.
#[derive(Debug, Default)]
pub struct PatternIndex {
    /// Each member's base folder, and the patterns that are relative to it.
    members: Vec<(String, Rc<Patterns>)>,
    /// The members with a pattern that has no literal part. They are tried on every path.
    unindexed: Vec<usize>,
    keys: Option<AhoCorasick>,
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

struct PatternCandidate {
    member: usize,
    /// The pattern that selects the whole folder, if one does.
    whole_folder_pattern: Option<usize>,
}

impl PatternIndex {
    pub fn new(members: Vec<(String, Rc<Patterns>)>) -> Self {
        let mut index = Self::default();
        let mut keys_per_glob = Vec::new();
        for (member, (base, patterns)) in members.iter().enumerate() {
            for pattern in patterns.selecting() {
                if pattern.effect == Effect::SelectsTheRest {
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
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false);
            match builder.build(&keys) {
                Ok(searcher) => index.keys = Some(searcher),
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

    fn try_on(
        &self,
        &PatternCandidate {
            member,
            whole_folder_pattern,
        }: &PatternCandidate,
        file: &str,
    ) -> Option<Match> {
        let (base, patterns) = &self.members[member];
        let pattern = whole_folder_pattern.or_else(|| patterns.find_by_own_path(path::relative(base, file)?))?;
        Some(Match { member, pattern })
    }

    fn add_members_with_key_in(&self, segments: &str, members: &mut Vec<usize>) {
        let Some(keys) = &self.keys else { return };
        let mut with_slashes = ["/", segments, "/"].concat();
        if with_slashes.is_ascii() {
            with_slashes.make_ascii_lowercase();
        } else {
            with_slashes = with_slashes.to_lowercase();
        }
        for found in keys.find_overlapping_iter(&with_slashes) {
            members.extend(&self.members_by_key[found.pattern().as_usize()]);
        }
    }
}

impl FolderMatcher<'_> {
    /// Whether a wanted member might select a file in this folder.
    pub fn may_match(&self, is_wanted: impl Fn(usize) -> bool) -> bool {
        self.index.has_name_keys || self.candidates.iter().any(|candidate| is_wanted(candidate.member))
    }

    /// Returns the wanted members that select `file`, which must be directly in the folder.
    pub fn matches(&self, file: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<Match> {
        let mut found = Vec::new();
        self.add_matches(file, is_wanted, &mut found);
        found
    }

    /// Appends the result of [`Self::matches`] to `found`, so that one buffer can serve many files.
    pub fn add_matches(&self, file: &str, is_wanted: impl Fn(usize) -> bool, found: &mut Vec<Match>) {
        let start = found.len();
        for candidate in self.candidates.iter().filter(|candidate| is_wanted(candidate.member)) {
            found.extend(self.index.try_on(candidate, file));
        }
        if !self.index.has_name_keys {
            return;
        }
        let mut by_name = Vec::new();
        self.index.add_members_with_key_in(path::name(file), &mut by_name);
        by_name.sort_unstable();
        by_name.dedup();
        let is_new = |member: &usize| {
            self.candidates
                .binary_search_by_key(member, |known| known.member)
                .is_err()
        };
        for member in by_name
            .into_iter()
            .filter(|member| is_wanted(*member) && is_new(member))
        {
            let candidate = self.index.candidate(member, path::parent(file));
            found.extend(candidate.and_then(|candidate| self.index.try_on(&candidate, file)));
        }
        found[start..].sort_unstable_by_key(|found| found.member);
    }
}

/// A lower-case substring of every match of a glob, wholly within the folder or wholly within the file name.
struct IndexKey {
    text: String,
    may_be_in_name: bool,
}

fn possible_keys(base: &str, glob: &Glob) -> Vec<IndexKey> {
    let mut runs = glob.literal_runs();
    if let Some(first) = runs.first_mut().filter(|_| !base.is_empty()) {
        first.insert_str(0, &format!("/{base}"));
    }
    let mut keys = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        // The last run ends with a `/` that the path does not have.
        let run_in_path = if number + 1 == runs.len() {
            run.strip_suffix('/').unwrap_or(run)
        } else {
            run
        };
        let (folders, rest) = run_in_path
            .rfind('/')
            .map_or(("", run.as_str()), |at| (&run[..=at], &run[at..]));
        for (piece, may_be_in_name) in [(folders, false), (rest, true)] {
            // Non-ASCII characters change case in ways that depend on their neighbours.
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
