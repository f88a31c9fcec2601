//! A run that is killed, finds the disk full or meets someone's save loses no text, and the next run completes the job.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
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

/// Returns the running command and its log, where the writer names each file that it has drafted or put in place.
fn start(folder: &Folder, command: &str) -> (Child, impl Iterator<Item = String>) {
    let mut running = folder
        .command()
        .args(command.split(' '))
        .env("WHICHRULES_LOG", "debug")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let log = BufReader::new(running.stderr.take().unwrap()).lines();
    (running, log.map(Result::unwrap))
}

fn kill_at_step(folder: &Folder, command: &str, step: usize) {
    let (mut running, log) = start(folder, command);
    let mut steps = log.filter(|line| line.contains(" drafted ") || line.contains(" wrote "));
    assert!(steps.nth(step).is_some());
    running.kill().unwrap();
    running.wait().unwrap();
}

#[test]
fn a_kill_at_any_step() {
    for command in [SYNC, "check --fix"] {
        let chosen = (0..2 * RULES).step_by(5);
        survives(
            command,
            chosen.map(|step| move |folder: &Folder| kill_at_step(folder, command, step)),
        );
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

/// These need long paths, and a pipe of 64 KiB.
#[cfg(unix)]
mod during_a_run {
    use super::{Folder, start};

    const FILES: usize = 200;

    /// Such names make the log longer than a pipe holds, so the command cannot end while we do not read.
    fn file(number: usize) -> String {
        format!(
            ".claude/rules{}/r{number:03}.md",
            format!("/{}", "x".repeat(200)).repeat(3)
        )
    }

    fn text(key: &str, number: usize) -> String {
        format!("---\n{key}: src/**\n---\nRule {number}.\n")
    }

    fn project() -> Folder {
        let folder = Folder::repository();
        folder.write("src/a.ts", "");
        for number in 0..FILES {
            folder.write(&file(number), text("globs", number));
        }
        folder
    }

    #[test]
    fn saves_are_kept_and_what_stays_changed_is_named() {
        let folder = project();
        let (mut running, mut log) = start(&folder, "check --fix");
        assert!(log.any(|line| line.contains(" wrote ") && line.contains("r001.md")));
        folder.write(&file(1), "Saved after its fix.");
        folder.write(&file(FILES - 1), "Saved before its fix.");
        let said: Vec<String> = log.filter(|line| line.starts_with("error: ")).collect();
        assert_eq!(running.wait().unwrap().code(), Some(2));

        let named = |number: usize| format!("`{}…{}/r{number:03}.md`", &file(number)[..40], "x".repeat(72));
        let expected = format!(
            "error: cannot write {}: it changed meanwhile. {} was not put back: it changed meanwhile. \
             Check its text, then run the command again. Changes also remain in {}.",
            named(FILES - 1),
            named(1),
            named(0)
        );
        assert_eq!(said, [expected]);
        assert_eq!(folder.read(&file(0)), text("paths", 0));
        assert_eq!(folder.read(&file(1)), "Saved after its fix.");
        for number in 2..FILES - 1 {
            assert_eq!(folder.read(&file(number)), text("globs", number));
        }
        assert_eq!(folder.read(&file(FILES - 1)), "Saved before its fix.");
    }

    #[test]
    fn a_second_run_waits_for_its_turn() {
        let folder = project();
        let (mut first, mut first_log) = start(&folder, "check --fix");
        assert!(first_log.any(|line| line.contains(" drafted ")));
        let (mut second, mut second_log) = start(&folder, "check --fix");
        let step = second_log.find(|line| line.contains(" drafted ") || line.starts_with("Waiting for another "));
        assert!(step.unwrap().starts_with("Waiting"));
        let with_nothing_to_write = folder.run("check --fix src");
        assert_eq!(
            (
                with_nothing_to_write.status,
                with_nothing_to_write.stderr.contains("Waiting")
            ),
            (0, false)
        );

        assert_eq!(first_log.filter(|line| line.starts_with("Fixed ")).count(), FILES);
        let refusals = second_log.filter(|line| line.ends_with("it changed meanwhile. Nothing was changed."));
        assert_eq!(refusals.count(), 1);
        assert!(first.wait().unwrap().success() && second.wait().unwrap().success());
        for number in 0..FILES {
            assert_eq!(folder.read(&file(number)), text("paths", number));
        }
    }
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
    let cache = folder
        .command()
        .get_envs()
        .find(|(name, _)| *name == "XDG_CACHE_HOME")
        .unwrap()
        .1
        .unwrap()
        .to_owned();
    std::fs::write(
        std::path::Path::new(&cache).join("whichrules/locks/in-place.json"),
        journal.to_string(),
    )
    .unwrap();
    assert!(folder.run("check --fix").stderr.contains("Restored"));
    assert_eq!([folder.read(file), folder.read("link.txt")], [fixed.clone(), fixed]);
}
