//! Tests of the snapshots, the git runner and the writer.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use proptest::prelude::*;

use super::{GitSnapshot, WorkingTree, git, root, writer};
use crate::analysis::check;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::tests::{PLACES, any_file, any_project};
use crate::db::memory::Item;
use crate::db::{Overlay, ReadError, ToolChoice, View};
use crate::model::{FileChange, Filters, RealPath};
use crate::testing::{Sample, seeded};

fn answers(view: &View) -> String {
    let chains = ["src/a.ts", "src/b/c.ts", "docs/a.md", ".ai/repo/x"]
        .map(|path| crate::testing::answer_json(view, path, &Filters::default()));
    format!(
        "{:?}{chains:#?}{:#?}",
        view.tree().folders,
        check::diagnostics(view, &Inventory::take(view, []))
    )
}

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
    #![proptest_config(seeded(40))]

    #[test]
    fn a_commit_and_the_index_answer_as_their_checkout_does(sample in any_project()) {
        let folder = tempfile::tempdir().unwrap();
        let root = root::canonical(folder.path()).join("project");
        let inside = format!("{}/AGENTS.md", root.display());
        let sample = sample.link("docs/AGENTS.md", &inside).link("docs/CLAUDE.md", "../../x").files("é/AGENTS.md a.b/c a/b");
        // Creating a symlink needs a privilege on Windows.
        sample.disk.items.lock().unwrap().retain(|_, item| cfg!(unix) || !matches!(item, Item::Link(_)));
        for (path, item) in sample.disk.items.lock().unwrap().iter() {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            match item {
                Item::File(bytes) => fs::write(root.join(path), bytes).unwrap(),
                #[cfg(unix)]
                Item::Link(target) => std::os::unix::fs::symlink(target, root.join(path)).unwrap(),
                other => panic!("{other:?}"),
            }
        }
        fs::write(root.parent().unwrap().join("x"), "Outside.").unwrap();
        for command in ["init -q", "add -A -f", "commit -q -m all"] {
            run_git(&root, command);
        }
        let expected = answers(&View::fixed(WorkingTree::new(&root), ToolChoice::Usual));
        let stored = [GitSnapshot::commit(&root, &run_git(&root, "rev-parse HEAD")), GitSnapshot::index(&root)];
        run_git(&root, "rm -q -r .");
        for snapshot in stored {
            prop_assert_eq!(&answers(&View::fixed(snapshot.unwrap(), ToolChoice::Usual)), &expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn planned_edits_answer_as_real_ones_do(
        sample in any_project(),
        (written, text) in any_file(),
        removed in prop::sample::subsequence(PLACES, 0..8),
        moved in prop::sample::select(PLACES),
    ) {
        let base = sample.view();
        let (mut edits, mut real) = (Overlay::over(&base), sample.clone());
        edits.copy("new/place.md", &base, moved);
        edits.remove(moved);
        real = real.moved(moved, "new/place.md");
        for file in removed {
            edits.remove(file);
            real = real.without(file);
        }
        edits.write(&RealPath::resolved(written), &text);
        // Majordomus reads git's index, which a plan does not change.
        let tools = ToolChoice::Only(crate::tools::ids().filter(|id| *id != "majordomus").map(String::from).collect());
        let real = View::fixed(real.file(written, text).disk, tools.clone());
        prop_assert_eq!(answers(&View::fixed(edits, tools)), answers(&real));
    }
}

#[test]
fn a_small_limit_counts() {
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

fn change(file: &str, before: Option<&str>) -> FileChange {
    FileChange {
        file: RealPath::resolved(file),
        before: before.map(String::from),
        after: "after".into(),
        removes: false,
    }
}

#[test]
fn a_file_that_changed_meanwhile_stops_the_whole_plan() {
    let folder = tempfile::tempdir().unwrap();
    let root = root::canonical(folder.path());
    fs::write(root.join("a.md"), "before").unwrap();
    fs::write(root.join("z.md"), "theirs").unwrap();
    for last in [change("z.md", Some("before")), change("z.md", None)] {
        let error = writer::apply(
            &root,
            &[change("a.md", Some("before")), change("new/deep/b.md", None), last],
            |_| (),
        )
        .unwrap_err();
        assert_eq!(
            (error.file.as_str(), error.cause.to_string()),
            ("z.md", "it changed meanwhile".into())
        );
        assert_eq!(
            ["a.md", "z.md"].map(|file| fs::read_to_string(root.join(file)).unwrap()),
            ["before", "theirs"]
        );
        assert_eq!(fs::read_dir(&root).unwrap().count(), 2);
    }
}

#[test]
fn a_failure_at_the_last_file_puts_the_others_back() {
    let folder = tempfile::tempdir().unwrap();
    let root = root::canonical(folder.path());
    fs::write(root.join("a.md"), "before, and longer").unwrap();
    let twice = [
        change("a.md", Some("before, and longer")),
        change("new/b.md", None),
        change("new/b.md", None),
    ];
    assert!(writer::apply(&root, &twice, |_| ()).unwrap_err().not_restored.is_none());
    assert_eq!(fs::read_to_string(root.join("a.md")).unwrap(), "before, and longer");
    assert_eq!(fs::read_dir(&root).unwrap().count(), 1);
}

#[test]
#[cfg(unix)] // Modes
fn a_removed_file_comes_back_with_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let root = root::canonical(folder.path());
    fs::write(root.join("a.md"), "before").unwrap();
    fs::set_permissions(root.join("a.md"), fs::Permissions::from_mode(0o604)).unwrap();
    let removal = FileChange::of(RealPath::resolved("a.md"), Some("before".into()), None);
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
