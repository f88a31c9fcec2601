//! Rolls back the part of a plan that was written before a failure.

use std::fs::Metadata;
use std::io;
use std::path::Path;

use super::staging::{StagedChange, check_unchanged};
use crate::model::{FileChange, RealPath};

/// A change that was fully or partly written.
pub struct Written<'a> {
    pub change: &'a FileChange,
    /// The file's owner and mode before the change.
    pub original_metadata: Option<Metadata>,
    /// Whether the write completed. If it did not, the file may contain any text.
    pub is_fully_written: bool,
}

/// The file at which a rollback stopped, and the cause.
#[derive(Debug)]
pub struct NotRestored {
    pub file: RealPath,
    pub cause: io::Error,
    /// The files written before `file`, which also stay changed.
    pub earlier: Vec<RealPath>,
}

/// Rolls back the changes in reverse order.
///
/// Stops at the first failure, because an earlier file may hold text that was moved out of a later one.
pub fn roll_back(root: &Path, mut written: Vec<Written>) -> Result<(), NotRestored> {
    while let Some(last) = written.pop() {
        let is_already_restored = || check_unchanged(root, last.change).is_ok();
        if let Err(cause) = restore(root, &last)
            && !is_already_restored()
        {
            return Err(NotRestored {
                file: last.change.file.clone(),
                cause,
                earlier: written.iter().map(|earlier| earlier.change.file.clone()).collect(),
            });
        }
    }
    Ok(())
}

/// Undoes a change by applying its reverse.
fn restore(root: &Path, written: &Written) -> io::Result<()> {
    let FileChange {
        file,
        before,
        after,
        removes,
        ..
    } = written.change.clone();
    let reverse = FileChange::of(file, (!removes).then_some(after), before);
    match written.is_fully_written {
        true => StagedChange::prepare(root, &reverse, written.original_metadata.as_ref(), &mut Vec::new())?.finish(),
        false => StagedChange::over_half_written(root, &reverse).finish(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::{Written, roll_back};
    use crate::host::root;
    use crate::model::paths::RealPath;
    use crate::model::plan::FileChange;
    use crate::testing::NONE;

    /// The texts before and after: a file that is created, one that is edited, and one that is removed.
    const TEXTS_BEFORE_AND_AFTER: [(Option<&str>, Option<&str>); 3] =
        [(None, Some("New.")), (Some("Old."), Some("New.")), (Some("Old."), None)];

    fn change(file: &str, before: Option<&str>, after: Option<&str>) -> FileChange {
        FileChange::of(
            RealPath::from_already_resolved(file),
            before.map(Into::into),
            after.map(Into::into),
        )
    }

    fn fully_written(change: &FileChange) -> Written<'_> {
        Written {
            change,
            original_metadata: None,
            is_fully_written: true,
        }
    }

    fn half_written(change: &FileChange) -> Written<'_> {
        Written {
            is_fully_written: false,
            ..fully_written(change)
        }
    }

    /// Rolls back `written`, and returns the files that stay changed.
    fn files_not_restored(folder: &Path, written: Vec<Written>) -> Vec<String> {
        let outcome = roll_back(&root::with_folder_links_resolved(folder), written);
        let files = outcome
            .err()
            .into_iter()
            .flat_map(|not_restored| not_restored.earlier.into_iter().chain([not_restored.file]));
        files.map(|file| file.to_string()).collect()
    }

    #[test]
    fn every_kind_of_change_is_rolled_back() {
        for (before, after) in TEXTS_BEFORE_AND_AFTER {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join("AGENTS.md");
            if let Some(text) = after {
                fs::write(&file, text).unwrap();
            }
            assert_eq!(
                files_not_restored(root.path(), vec![fully_written(&change("AGENTS.md", before, after))]),
                NONE
            );
            assert_eq!(fs::read_to_string(&file).ok().as_deref(), before);
        }
    }

    #[test]
    fn a_file_that_someone_saved_since_is_left_alone() {
        for (before, after) in TEXTS_BEFORE_AND_AFTER {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join("AGENTS.md");
            fs::write(&file, "Mine").unwrap();
            assert_eq!(
                files_not_restored(root.path(), vec![fully_written(&change("AGENTS.md", before, after))]),
                ["AGENTS.md"]
            );
            assert_eq!(fs::read_to_string(&file).unwrap(), "Mine");
        }
    }

    #[test]
    fn a_file_that_is_already_restored_does_not_stop_the_rollback() {
        for (before, after) in TEXTS_BEFORE_AND_AFTER {
            let root = tempfile::tempdir().unwrap();
            fs::write(root.path().join("rule.md"), "Moved.").unwrap();
            if let Some(text) = before {
                fs::write(root.path().join("AGENTS.md"), text).unwrap();
            }
            let (rule, source) = (
                change("rule.md", None, Some("Moved.")),
                change("AGENTS.md", before, after),
            );
            assert_eq!(
                files_not_restored(root.path(), vec![fully_written(&rule), fully_written(&source)]),
                NONE
            );
            assert!(!root.path().join("rule.md").exists());
        }
    }

    #[test]
    #[cfg(unix)] // Only Unix can replace a file that is open.
    fn rollback_replaces_the_file_atomically() {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("AGENTS.md");
        fs::write(&file, "New.").unwrap();
        let handle_to_replaced_file = fs::File::open(&file).unwrap();
        assert_eq!(
            files_not_restored(
                root.path(),
                vec![fully_written(&change("AGENTS.md", Some("Old."), Some("New.")))]
            ),
            NONE
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), "Old.");
        assert_eq!(std::io::read_to_string(handle_to_replaced_file).unwrap(), "New.");
    }

    #[test]
    fn a_half_written_file_is_restored_whatever_it_contains() {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("AGENTS.md");
        fs::write(&file, "Nld.").unwrap();
        let interrupted_change = change("AGENTS.md", Some("Old."), Some("New."));
        assert_eq!(
            files_not_restored(root.path(), vec![half_written(&interrupted_change)]),
            NONE
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), "Old.");
    }

    #[test]
    fn moved_text_stays_in_its_new_file_if_the_old_file_cannot_be_restored() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("rule.md"), "Moved.").unwrap();
        // No text can be written to a folder.
        fs::create_dir(root.path().join("AGENTS.md")).unwrap();
        let rule = change("rule.md", None, Some("Moved."));
        let source = change("AGENTS.md", Some("Kept. Moved."), Some("Kept."));
        let both_files = ["rule.md", "AGENTS.md"];
        assert_eq!(
            files_not_restored(root.path(), vec![fully_written(&rule), half_written(&source)]),
            both_files
        );
        assert_eq!(
            files_not_restored(root.path(), vec![fully_written(&rule), fully_written(&source)]),
            both_files
        );
        assert_eq!(fs::read_to_string(root.path().join("rule.md")).unwrap(), "Moved.");
    }

    #[test]
    #[cfg(windows)] // Only Windows locks a file that is open.
    fn rollback_waits_for_a_locked_file_and_keeps_what_the_other_program_saved() {
        use std::io::Write;
        use std::os::windows::fs::OpenOptionsExt;
        use std::thread;
        use std::time::Duration;

        for before in [None, Some("Old.")] {
            for (saved, expected) in [("New.", before), ("Mine", Some("Mine"))] {
                let root = tempfile::tempdir().unwrap();
                let file = root.path().join("AGENTS.md");
                fs::write(&file, "New.").unwrap();
                let mut locked_file = fs::File::options().write(true).share_mode(0).open(&file).unwrap();
                let other_program = thread::spawn(move || {
                    thread::sleep(Duration::from_millis(50));
                    locked_file.write_all(saved.as_bytes()).unwrap();
                });
                let still_changed = files_not_restored(
                    root.path(),
                    vec![fully_written(&change("AGENTS.md", before, Some("New.")))],
                );
                other_program.join().unwrap();
                assert_eq!(still_changed.is_empty(), expected == before);
                assert_eq!(fs::read_to_string(&file).ok().as_deref(), expected);
            }
        }
    }
}
