//! Tests of the snapshots, the git runner and the writer.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use proptest::prelude::*;

use super::{GitSnapshot, WorkingTree, git, root, writer};
use crate::analysis::check;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::tests::{FILE_PATHS, any_file, any_project};
use crate::db::memory::MemoryEntry;
use crate::db::{Overlay, ReadError, ToolChoice, View};
use crate::model::{FileChange, Filters, RealPath};
use crate::testing::{Sample, config_with_case_count};

/// Formats the walked folders, the chains of a few paths and all diagnostics, so that two views can be compared.
fn analysis_summary(view: &View) -> String {
    let chains = ["src/a.ts", "src/b/c.ts", "docs/a.md", ".ai/repo/x"]
        .map(|path| crate::testing::answer_json(view, path, &Filters::default()));
    format!(
        "{:?}{chains:#?}{:#?}",
        view.walked_folders().folders,
        check::diagnostics(view, &Inventory::of_project_and_extra_folders(view, []))
    )
}

/// Runs git with space-separated `arguments`, isolated from the user's configuration, and returns its output.
fn run_git(root: &Path, arguments: &str) -> String {
    let mut command = Command::new("git");
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("GIT_")) {
        command.env_remove(name);
    }
    command
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_CONFIG_GLOBAL", root.join("none"))
        .current_dir(root);
    command
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
        .args(arguments.split(' '));
    String::from_utf8(git::run(&mut command).unwrap())
        .unwrap()
        .trim()
        .to_owned()
}

proptest! {
    #![proptest_config(config_with_case_count(40))]

    #[test]
    fn a_commit_and_the_index_give_the_same_results_as_their_checkout(sample in any_project()) {
        let folder = tempfile::tempdir().unwrap();
        let root = root::with_folder_links_resolved(folder.path()).join("project");
        let absolute_target = format!("{}/AGENTS.md", root.display());
        let sample = sample.link("docs/AGENTS.md", &absolute_target).link("docs/CLAUDE.md", "../../x");
        let sample = sample.files("é/AGENTS.md a.b/c a/b");
        // Creating a symlink needs a privilege on Windows.
        sample.disk.items.lock().unwrap().retain(|_, item| cfg!(unix) || !matches!(item, MemoryEntry::Link(_)));
        for (path, item) in sample.disk.items.lock().unwrap().iter() {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            match item {
                MemoryEntry::File(bytes) => fs::write(root.join(path), bytes).unwrap(),
                #[cfg(unix)]
                MemoryEntry::Link(target) => std::os::unix::fs::symlink(target, root.join(path)).unwrap(),
                other => panic!("{other:?}"),
            }
        }
        fs::write(root.parent().unwrap().join("x"), "Outside.").unwrap();
        for command in ["init -q", "add -A -f", "commit -q -m all"] {
            run_git(&root, command);
        }
        let expected = analysis_summary(&View::of_unchanging_files(WorkingTree::new(&root), ToolChoice::ConfiguredOrDetected));
        let git_snapshots = [GitSnapshot::commit(&root, &run_git(&root, "rev-parse HEAD")), GitSnapshot::index(&root)];
        run_git(&root, "rm -q -r .");
        for snapshot in git_snapshots {
            prop_assert_eq!(&analysis_summary(&View::of_unchanging_files(snapshot.unwrap(), ToolChoice::ConfiguredOrDetected)), &expected);
        }
    }
}

proptest! {
    #![proptest_config(config_with_case_count(150))]

    #[test]
    fn an_overlay_gives_the_same_results_as_real_edits(
        sample in any_project(),
        (written_path, text) in any_file(),
        // `FILE_PATHS` lists the paths at which a generated project may have files.
        removed in prop::sample::subsequence(FILE_PATHS, 0..8),
        moved in prop::sample::select(FILE_PATHS),
    ) {
        let base = sample.view();
        let (mut edits, mut really_edited) = (Overlay::over(&base), sample.clone());
        edits.copy("new/place.md", &base, moved);
        edits.remove(moved);
        really_edited = really_edited.moved(moved, "new/place.md");
        for file in removed {
            edits.remove(file);
            really_edited = really_edited.without(file);
        }
        edits.write(&RealPath::from_already_resolved(written_path), &text);
        // Majordomus reads git's index, which a plan does not change.
        let tools = ToolChoice::Only(crate::tools::all_ids().filter(|id| *id != "majordomus").map(String::from).collect());
        let really_edited = View::of_unchanging_files(really_edited.file(written_path, text).disk, tools.clone());
        prop_assert_eq!(analysis_summary(&View::of_unchanging_files(edits, tools)), analysis_summary(&really_edited));
    }
}

#[test]
fn a_file_one_byte_over_the_read_limit_is_too_large() {
    let view: Rc<View> = Sample::default().file("a.md", "12345").view();
    assert_eq!(
        (view.read("a.md", 4).err(), view.read("a.md", 5).err()),
        (Some(ReadError::TooLarge(5)), None)
    );
}

#[test]
#[cfg(unix)]
fn a_git_that_hangs_is_stopped() {
    let limit = std::time::Duration::from_millis(50);
    assert_eq!(
        git::run_within(Command::new("sleep").arg("600"), limit, git::read_all),
        Err(crate::db::git_error::GitError::TimedOut(limit))
    );
}

/// Returns a change that writes the text `after` to `file`. `before` is the expected old text, or `None` for a new
/// file.
fn change_to_after(file: &str, before: Option<&str>) -> FileChange {
    FileChange::of(
        RealPath::from_already_resolved(file),
        before.map(String::from),
        Some("after".into()),
    )
}

#[test]
fn a_file_that_changed_meanwhile_stops_the_whole_plan() {
    let folder = tempfile::tempdir().unwrap();
    let root = root::with_folder_links_resolved(folder.path());
    fs::write(root.join("a.md"), "before").unwrap();
    fs::write(root.join("z.md"), "theirs").unwrap();
    for last in [change_to_after("z.md", Some("before")), change_to_after("z.md", None)] {
        let error = writer::apply(
            &root,
            &[
                change_to_after("a.md", Some("before")),
                change_to_after("new/deep/b.md", None),
                last,
            ],
            |_| (),
        )
        .unwrap_err();
        assert_eq!(
            (error.file.as_str(), error.cause.to_string()),
            ("z.md", "it changed while whichrules was running".into())
        );
        assert_eq!(
            ["a.md", "z.md"].map(|file| fs::read_to_string(root.join(file)).unwrap()),
            ["before", "theirs"]
        );
        assert_eq!(fs::read_dir(&root).unwrap().count(), 2);
    }
}

#[test]
fn a_failure_at_the_last_file_rolls_back_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let root = root::with_folder_links_resolved(folder.path());
    fs::write(root.join("a.md"), "before, and longer").unwrap();
    // Creating the same file twice makes the last change fail after the others are written.
    let changes = [
        change_to_after("a.md", Some("before, and longer")),
        change_to_after("new/b.md", None),
        change_to_after("new/b.md", None),
    ];
    assert!(
        writer::apply(&root, &changes, |_| ())
            .unwrap_err()
            .not_restored
            .is_none()
    );
    assert_eq!(fs::read_to_string(root.join("a.md")).unwrap(), "before, and longer");
    assert_eq!(fs::read_dir(&root).unwrap().count(), 1);
}

#[test]
#[cfg(unix)] // Only Unix has file modes.
fn rollback_restores_a_removed_file_with_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let root = root::with_folder_links_resolved(folder.path());
    fs::write(root.join("a.md"), "before").unwrap();
    fs::set_permissions(root.join("a.md"), fs::Permissions::from_mode(0o604)).unwrap();
    // The removal is applied twice, so that the second fails and the first is rolled back.
    let removal = FileChange::of(RealPath::from_already_resolved("a.md"), Some("before".into()), None);
    assert!(
        writer::apply(&root, &[removal.clone(), removal], |_| ())
            .unwrap_err()
            .not_restored
            .is_none()
    );
    assert_eq!(
        fs::metadata(root.join("a.md")).unwrap().permissions().mode() & 0o777,
        0o604
    );
}
