//! Takes back the part of a plan that was written before a failure.

use std::fs;
use std::io;
use std::path::Path;

use super::write::{check_holds, open_to_write, overwrite};
use super::{root, system};
use crate::model::{FileChange, RealPath};

/// Returns the files that stay changed. `half_written` came after the `written` ones, and may hold any text.
///
/// It goes backwards and stops at the first failure, because an earlier file may hold text that left a later one.
pub fn take_back(root: &Path, written: &[&FileChange], half_written: Option<&FileChange>) -> Vec<RealPath> {
    let mut standing: Vec<&FileChange> = written.iter().copied().chain(half_written).collect();
    while let Some(&change) = standing.last() {
        let is_whole = standing.len() <= written.len();
        let attempt = || {
            // Someone may have saved it since, or while we waited for it.
            if is_whole {
                check_holds(root, &change.file, (!change.removes).then_some(&change.after))?;
            }
            restore(root, change)
        };
        if system::waiting_to_write(attempt).is_err() {
            break;
        }
        standing.pop();
    }
    standing.into_iter().map(|change| change.file.clone()).collect()
}

fn restore(root: &Path, change: &FileChange) -> io::Result<()> {
    let file = root::absolute(root, &change.file);
    match &change.before {
        None => fs::remove_file(&file),
        Some(before) if change.removes => overwrite(fs::File::create_new(&file)?, before),
        Some(before) => overwrite(open_to_write(&file)?, before),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{FileChange, RealPath, take_back};

    /// The texts before and after: a file that is created, one that is edited, and one that is removed.
    const KINDS: [(Option<&str>, Option<&str>); 3] =
        [(None, Some("New.")), (Some("Old."), Some("New.")), (Some("Old."), None)];

    fn change(file: &str, before: Option<&str>, after: Option<&str>) -> FileChange {
        FileChange::of(RealPath::resolved(file), before.map(Into::into), after.map(Into::into))
    }

    #[test]
    fn every_kind_of_change_is_taken_back() {
        for (before, after) in KINDS {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join("AGENTS.md");
            if let Some(text) = after {
                fs::write(&file, text).unwrap();
            }
            assert_eq!(take_back(root.path(), &[&change("AGENTS.md", before, after)], None), []);
            assert_eq!(fs::read_to_string(&file).ok().as_deref(), before);
        }
    }

    #[test]
    fn a_file_that_someone_saved_since_is_left_alone() {
        for (before, after) in KINDS {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join("AGENTS.md");
            fs::write(&file, "Mine").unwrap();
            let standing = take_back(root.path(), &[&change("AGENTS.md", before, after)], None);
            assert_eq!(standing, [RealPath::resolved("AGENTS.md")]);
            assert_eq!(fs::read_to_string(&file).unwrap(), "Mine");
        }
    }

    #[test]
    fn a_half_written_file_is_put_back_whatever_it_holds() {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("AGENTS.md");
        fs::write(&file, "Nld.").unwrap();
        let begun = change("AGENTS.md", Some("Old."), Some("New."));
        assert_eq!(take_back(root.path(), &[], Some(&begun)), []);
        assert_eq!(fs::read_to_string(&file).unwrap(), "Old.");
    }

    #[test]
    fn moved_text_stays_in_its_new_place_if_the_old_one_cannot_be_put_back() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("rule.md"), "Moved.").unwrap();
        // No text can be written to a folder.
        fs::create_dir(root.path().join("AGENTS.md")).unwrap();
        let rule = change("rule.md", None, Some("Moved."));
        let source = change("AGENTS.md", Some("Kept. Moved."), Some("Kept."));
        let both = ["rule.md", "AGENTS.md"].map(RealPath::resolved);
        assert_eq!(take_back(root.path(), &[&rule], Some(&source)), both);
        assert_eq!(take_back(root.path(), &[&rule, &source], None), both);
        assert_eq!(fs::read_to_string(root.path().join("rule.md")).unwrap(), "Moved.");
    }

    #[test]
    #[cfg(windows)] // Locks
    fn a_locked_file_is_waited_for_and_keeps_what_its_holder_saved() {
        use std::io::Write;
        use std::os::windows::fs::OpenOptionsExt;
        use std::thread;
        use std::time::Duration;

        for before in [None, Some("Old.")] {
            for (saved, expected) in [("New.", before), ("Mine", Some("Mine"))] {
                let root = tempfile::tempdir().unwrap();
                let file = root.path().join("AGENTS.md");
                fs::write(&file, "New.").unwrap();
                let mut held = fs::File::options().write(true).share_mode(0).open(&file).unwrap();
                let holder = thread::spawn(move || {
                    thread::sleep(Duration::from_millis(50));
                    held.write_all(saved.as_bytes()).unwrap();
                });
                let standing = take_back(root.path(), &[&change("AGENTS.md", before, Some("New."))], None);
                holder.join().unwrap();
                assert_eq!(standing.is_empty(), expected == before);
                assert_eq!(fs::read_to_string(&file).ok().as_deref(), expected);
            }
        }
    }
}
