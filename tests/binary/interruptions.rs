//! A run that is killed, finds the disk full or meets someone's save loses no text, and the next run completes the job.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use crate::folder::Folder;

const RULES: usize = 24;
const SYNC: &str = "sync --from claude --to cursor";

type Files = BTreeMap<String, Vec<u8>>;

fn rule(key: &str, number: usize, word: &str) -> String {
    let text = format!("Rule {number} is {word}.\n\n") + &format!("Detail of {number}. ").repeat(10 * number);
    format!("---\n{key}: src/m{number}/**\n---\n{text}\n")
}

/// Work for the command: for `sync`, files to create, to rewrite and to delete.
fn project(command: &str) -> Folder {
    let folder = Folder::repository();
    let write_rules = |numbers: std::ops::Range<usize>, key, word| {
        for number in numbers {
            folder
                .write(&format!("src/m{number}/a.ts"), "")
                .write(&format!(".claude/rules/r{number}.md"), rule(key, number, word));
        }
    };
    if command == SYNC {
        write_rules(0..RULES / 2, "paths", "old");
        folder.run(SYNC);
        std::fs::remove_dir_all(folder.root.join(".claude")).unwrap();
        write_rules(RULES / 4..RULES, "paths", "new");
    } else {
        write_rules(0..RULES, "globs", "wrong");
    }
    folder
}

fn documents(folder: &Folder) -> Files {
    [".claude", ".cursor"]
        .iter()
        .flat_map(|top| folder.files_below(top))
        .collect()
}

/// Starts each interruption from the same state.
fn survives(command: &str, interruptions: impl Iterator<Item = impl FnOnce(&Folder)>) {
    let folder = project(command);
    let before = documents(&folder);
    assert_eq!(folder.run(command).status, 0);
    let after = documents(&folder);
    assert_ne!(before, after);
    for interrupt in interruptions {
        after
            .keys()
            .for_each(|file| std::fs::remove_file(folder.root.join(file)).unwrap());
        before.iter().for_each(|(file, text)| _ = folder.write(file, text));
        interrupt(&folder);
        let now = documents(&folder);
        for file in before.keys().chain(after.keys()) {
            assert!(
                [before.get(file), after.get(file)].contains(&now.get(file)),
                "{command}: {file}"
            );
        }
        let next = folder.run(command);
        assert_eq!(next.status, 0, "{command}: {}", next.stderr);
        assert_eq!(
            documents(&folder).keys().collect::<Vec<_>>(),
            after.keys().collect::<Vec<_>>()
        );
        assert!(documents(&folder) == after, "{command}");
    }
}

fn start(folder: &Folder, command: &str) -> Child {
    let mut process = folder.command();
    process
        .args(command.split(' '))
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    process.spawn().unwrap()
}

/// Kills the command as soon as `changes` files, drafts included, are seen to be new, gone or of another size.
fn kill_after(folder: &Folder, command: &str, changes: usize) {
    let sizes = || -> BTreeSet<_> {
        let listings = [".claude/rules", ".cursor/rules"].map(|rules| std::fs::read_dir(folder.root.join(rules)));
        let entries = listings.into_iter().flatten().flatten().flatten();
        entries
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.len())))
            .collect()
    };
    let before = sizes();
    let mut running = start(folder, command);
    while running.try_wait().unwrap().is_none() && sizes().symmetric_difference(&before).count() < changes {}
    running.kill().unwrap();
    running.wait().unwrap();
}

/// The writer's unit tests look at the disk after every step. Here the real program is killed, and run again.
#[test]
fn a_kill_while_writing() {
    for command in [SYNC, "check --fix"] {
        let kills = (1..RULES)
            .step_by(3)
            .map(|changes| move |folder: &Folder| kill_after(folder, command, changes));
        survives(command, kills);
    }
}

#[test]
#[cfg(unix)] // A limit on file sizes
fn a_disk_that_fills_at_any_file() {
    for command in [SYNC, "check --fix"] {
        let with_room_for = |blocks: usize| {
            move |folder: &Folder| {
                let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command}");
                let ran = folder.finish(
                    folder
                        .isolated("sh")
                        .args(["-c", &script, env!("CARGO_BIN_EXE_whichrules")]),
                );
                assert!(ran.stderr.contains("Nothing was changed"), "{}", ran.stderr);
            }
        };
        survives(command, (0..3).map(with_room_for));
    }
}

#[test]
fn a_run_waits_for_the_write_lock_and_keeps_what_was_saved_meanwhile() {
    let folder = Folder::repository();
    let file = ".claude/rules/r.md";
    folder.write("src/m3/a.ts", "").write(file, rule("globs", 3, "wrong"));
    assert_eq!(folder.run("check --fix").status, 0);
    folder.write(file, rule("globs", 3, "wrong"));
    let lock = std::fs::File::open(locks_folder(&folder).join("writing")).unwrap();
    lock.lock().unwrap();

    let with_nothing_to_write = folder.run("check --fix src");
    assert_eq!(with_nothing_to_write.status, 0);
    assert!(!with_nothing_to_write.stderr.contains("Waiting"));

    let mut waiting = start(&folder, "check --fix");
    let mut messages = BufReader::new(waiting.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(messages.next().unwrap().starts_with("Waiting for another "));
    folder.write(file, "Saved meanwhile.");
    drop(lock);
    assert!(messages.any(|line| line.ends_with("it changed while whichrules was running. Nothing was changed.")));
    assert!(waiting.wait().unwrap().success());
    assert_eq!(folder.read(file), "Saved meanwhile.");
}

/// Returns the folder in which the project's commands keep the write lock and the journal.
fn locks_folder(folder: &Folder) -> PathBuf {
    let command = folder.command();
    let (_, cache) = command.get_envs().find(|(name, _)| *name == "XDG_CACHE_HOME").unwrap();
    Path::new(cache.unwrap()).join("whichrules/locks")
}

/// A file with a second hard link is written in place, so a kill can leave mixed text. The test leaves what such a run would.
#[test]
#[cfg(target_os = "linux")]
fn a_write_in_place_that_was_killed_is_undone_by_the_next_command() {
    let folder = Folder::repository();
    let (file, old) = (".claude/rules/r.md", rule("globs", 3, "wrong"));
    folder.write("src/m3/a.ts", "").write(file, &old);
    std::fs::hard_link(folder.root.join(file), folder.root.join("link.txt")).unwrap();
    let new = old.replace("globs", "paths");
    let journal = serde_json::json!({"file": folder.root.join(file), "before": old, "after": new});
    assert_eq!(folder.run("check --fix").status, 0);
    let fixed = folder.read(file);
    folder.write(file, [&new[..6], &old[6..]].concat());
    std::fs::write(locks_folder(&folder).join("in-place.json"), journal.to_string()).unwrap();
    assert!(folder.run("check --fix").stderr.contains("Restored"));
    assert_eq!([folder.read(file), folder.read("link.txt")], [fixed.clone(), fixed]);
}
