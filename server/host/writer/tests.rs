//! Tests of what the disk holds between the steps of a write, and of saves that happen between them.

use std::fs;

use tempfile::TempDir;

use super::{Progress, apply};
use crate::host::root;
use crate::model::{FileChange, RealPath};

fn change(file: &str, before: Option<&str>, after: Option<&str>) -> FileChange {
    FileChange::of(
        RealPath::from_already_resolved(file),
        before.map(Into::into),
        after.map(Into::into),
    )
}

/// Returns a folder in the state before `changes`.
fn folder_before(changes: &[FileChange]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for change in changes {
        if let Some(before) = &change.before {
            fs::write(folder.path().join(change.file.as_str()), before).unwrap();
        }
    }
    folder
}

fn read(folder: &TempDir, file: &str) -> Option<String> {
    fs::read_to_string(folder.path().join(file)).ok()
}

/// A killed run leaves the disk as it is after one of the steps.
#[test]
fn after_every_step_each_file_is_whole_and_moved_text_is_in_some_file() {
    let changes = [
        change("a.md", Some("Kept. First."), Some("Kept.")),
        change("b.md", Some("Second."), None),
        change("c.md", None, Some("First.")),
        change("d.md", Some("Own."), Some("Own. Second.")),
    ];
    let (folder, mut steps) = (folder_before(&changes), 0);
    let outcome = apply(&root::with_folder_links_resolved(folder.path()), &changes, |progress| {
        let mut all_text = String::new();
        for change in &changes {
            let text = read(&folder, &change.file);
            let after = (!change.removes).then(|| change.after.clone());
            assert!(text == change.before || text == after, "{progress:?}: {text:?}");
            all_text.extend(text);
        }
        for sentence in ["Kept.", "First.", "Second.", "Own."] {
            assert!(all_text.contains(sentence), "{progress:?}: {sentence}");
        }
        steps += usize::from(progress != Progress::Waiting);
    });
    outcome.unwrap();
    assert_eq!(steps, 2 * changes.len());
}

#[test]
fn saves_during_a_write_are_kept_and_what_stays_changed_is_named() {
    let files = ["0.md", "1.md", "2.md", "3.md"];
    let changes = files.map(|file| change(file, Some("Old."), Some("New.")));
    let folder = folder_before(&changes);
    let outcome = apply(&root::with_folder_links_resolved(folder.path()), &changes, |progress| {
        if progress == Progress::Written(&changes[1].file) {
            fs::write(folder.path().join("1.md"), "Saved after its change.").unwrap();
            fs::write(folder.path().join("3.md"), "Saved before its change.").unwrap();
        }
    });
    assert_eq!(
        crate::render::patch::describe_write_error(&outcome.unwrap_err()),
        "cannot write `3.md`: it changed while whichrules was running. `1.md` was not restored: it changed while whichrules was running. \
         Check its text, then run the command again. Changes also remain in `0.md`."
    );
    assert_eq!(
        files.map(|file| read(&folder, file).unwrap()),
        ["New.", "Saved after its change.", "Old.", "Saved before its change."]
    );
}
