//! Where files went: in recent commits, in the index, and by a plain `mv`. No file's contents are read for that.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{View, git};
use crate::syntax::{limits, path};

/// From each old path to the next.
#[derive(Default)]
pub struct Moves(BTreeMap<String, String>);

/// A file that one change adds or deletes.
struct Entry<'a> {
    path: &'a str,
    object: &'a str,
}

/// What two entries must share to be one file.
type Likeness = for<'a> fn(&Entry<'a>) -> (&'a str, &'a str);

impl Moves {
    /// Empty if git fails, since no finding rests on this alone.
    pub(super) fn read(root: &Path) -> Self {
        let mut moves = Self::default();
        if !git::is_repository(root) {
            return moves;
        }
        let options = [
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
            "--diff-filter=AD",
            "--relative",
        ];
        let staged = git::run(
            git::git(root)
                .args(["diff-index", "--cached"])
                .args(options)
                .args(["HEAD", "--"]),
        );
        moves.add_change(&String::from_utf8_lossy(&staged.unwrap_or_default()));
        // `git log` would count only the commits that pass its filter, and so might read all of history.
        let count = format!("--max-count={}", limits::COMMITS_SEARCHED);
        let commits =
            git::run(git::git(root).args(["rev-list", "--min-parents=1", "--max-parents=1", &count, "HEAD", "--"]));
        let commits = String::from_utf8_lossy(&commits.unwrap_or_default()).into_owned();
        if !commits.is_empty() {
            let mut log = git::git(root);
            log.args(["log", "--no-walk=unsorted", "--no-show-signature", "--format=%x01"]);
            let listed = git::run(log.args(options).args(commits.lines()).arg("--"));
            for commit in String::from_utf8_lossy(&listed.unwrap_or_default()).split('\u{1}') {
                moves.add_change(commit);
            }
        }
        moves
    }

    /// Pairs what one change deletes and adds: by contents, and failing that by name. Newer changes come first.
    fn add_change(&mut self, raw: &str) {
        let (mut deleted, mut added) = (Vec::new(), Vec::new());
        let mut fields = raw.trim_start_matches(['\0', '\n']).split_terminator('\0');
        while let (Some(record), Some(path)) = (fields.next(), fields.next()) {
            match record.split(' ').collect::<Vec<_>>()[..] {
                [_, _, object, _, "D"] => deleted.push(Entry { path, object }),
                [_, _, _, object, "A"] => added.push(Entry { path, object }),
                _ => {}
            }
        }
        let keys: [Likeness; 3] = [
            |entry| (entry.object, path::name(entry.path)),
            |entry| (entry.object, ""),
            |entry| ("", path::name(entry.path)),
        ];
        for key in keys {
            let mut only = FxHashMap::default();
            for entry in &added {
                only.entry(key(entry))
                    .and_modify(|path| *path = None)
                    .or_insert(Some(entry.path));
            }
            for entry in &deleted {
                if let Some(Some(new)) = only.get(&key(entry)) {
                    self.0.entry(entry.path.to_owned()).or_insert_with(|| (*new).to_owned());
                }
            }
        }
    }
}

impl View {
    /// Where a file that is gone is now, as far as git shows it.
    pub fn moved_to(&self, old: &str) -> Option<String> {
        let (moves, mut place) = (self.memo("", moves), old.to_owned());
        for _ in 0..limits::LINK_HOPS {
            place = moves.0.get(&place).cloned().or_else(|| self.moved_unstaged(&place))?;
            if self.has(&place) {
                return Some(place);
            }
        }
        None
    }

    /// The files that are gone and pass the test, each with where it is now.
    pub fn moved_files<'a>(&'a self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (String, String)> + 'a {
        let (moves, vanished) = (self.memo("", moves), self.memo("", in_vanished_folders));
        let old: Vec<String> = moves
            .0
            .keys()
            .chain(&*vanished)
            .filter(|old| is_wanted(old))
            .cloned()
            .collect();
        let gone = old.into_iter().filter(|old| !self.has(old));
        gone.filter_map(|old| self.moved_to(&old).map(|new| (old, new)))
    }

    /// The untracked file with the name of a tracked one that is gone. Of several, the one whose path is most alike.
    fn moved_unstaged(&self, old: &str) -> Option<String> {
        let index = self.optional_git_index();
        let tracked = index.files().filter(|tracked| tracked.has(old))?;
        let name = path::name(old);
        let candidates = self
            .folders_holding(name)
            .into_iter()
            .map(|folder| path::join(&folder, name));
        let likeness = |new: &String| {
            new.split('/')
                .filter(|part| old.split('/').any(|other| other == *part))
                .count()
        };
        candidates
            .filter(|new| !tracked.has(new) && !self.is_ignored(new))
            .max_by_key(likeness)
    }
}

pub(super) fn moves(view: &View, _: &str) -> Arc<Moves> {
    view.snapshot.git_moves()
}

fn in_vanished_folders(view: &View, _: &str) -> Vec<String> {
    let (index, tree) = (view.optional_git_index(), view.tree());
    let files = index
        .files()
        .map(|tracked| tracked.in_folders(|folder| !tree.has(folder)));
    files.unwrap_or_default()
}
