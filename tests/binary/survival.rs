//! After each of these the server still runs, and agrees with a cold start.

use std::fs;

use serde_json::json;

use crate::client::{Client, path_of};
use crate::folder::Folder;

const BAD: &str = "---\nglobs: [\"src/**\"]\n---\nText.\n";
const USERS: &str = "src/api/users.ts";

#[track_caller]
fn agrees_with_a_cold_start(client: &mut Client, folder: &Folder) {
    client.expect_problems(&folder.problems());
    let expected = folder.run(&format!("resolve {USERS} --format json")).json()["results"][0].take();
    client.eventually(|client| client.about("whichrules/explain", USERS), expected);
}

/// A server that has finished its first pass.
fn started(folder: &Folder) -> Client {
    let mut client = Client::start(folder.write(".elowen/rules/bad.md", BAD));
    client.expect_problems(&["unknown-key .elowen/rules/bad.md"]);
    client
}

#[test]
fn a_branch_switch_that_changes_ten_thousand_files() {
    let folder = Folder::fixture("elowen");
    folder.git("checkout -q -b wide");
    (0..10_000).for_each(|n| _ = folder.write(&format!("p{}/d{}/f{n}.ts", n % 100, n % 7), ""));
    (0..100)
        .step_by(9)
        .for_each(|n| _ = folder.write(&format!("p{n}/d3/AGENTS.md"), "[It](gone.md)"));
    folder.write("src/api/AGENTS.md", "Wide.").commit();
    folder.git("checkout -q main");
    let mut client = started(&folder);
    for branch in ["wide", "main"] {
        folder.git(&format!("checkout -q {branch}"));
        agrees_with_a_cold_start(&mut client, &folder);
    }
}

/// On Windows a folder cannot go while it is the working folder of some process.
fn started_from_outside(folder: &Folder) -> Client {
    let mut command = folder.write(".elowen/rules/bad.md", BAD).command();
    command.current_dir(&folder.outer);
    let mut client = Client::start_with(command, &folder.root, json!({}));
    client.expect_problems(&["unknown-key .elowen/rules/bad.md"]);
    client
}

#[test]
fn a_deleted_and_recreated_root() {
    let (folder, other) = (Folder::fixture("elowen"), Folder::fixture("mistakes"));
    let mut client = started_from_outside(&folder);
    // Git's objects are read-only, which can stop a deletion on Windows.
    for object in folder
        .files_below(".git/objects")
        .keys()
        .map(|file| folder.root.join(file))
    {
        fs::set_permissions(
            object,
            fs::metadata(folder.root.join("AGENTS.md")).unwrap().permissions(),
        )
        .unwrap();
    }
    client.once_free(|| fs::remove_dir_all(&folder.root));
    client.expect_problems(&[""; 0]);
    client.once_free(|| fs::rename(&other.root, &folder.root));
    agrees_with_a_cold_start(&mut client, &folder);
}

#[test]
fn a_root_that_is_moved_away_and_replaced() {
    let (folder, other) = (Folder::fixture("elowen"), Folder::fixture("mistakes"));
    let mut client = started_from_outside(&folder);
    client.once_free(|| fs::rename(&folder.root, folder.outer.join("earlier")));
    client.expect_problems(&[""; 0]);
    client.once_free(|| fs::rename(&other.root, &folder.root));
    agrees_with_a_cold_start(&mut client, &folder);
    client.once_free(|| fs::rename(&folder.root, &other.root));
    folder.write(".elowen/rules/new.md", BAD).git("init -q");
    agrees_with_a_cold_start(&mut client, &folder);
}

#[test]
fn saves_by_rename() {
    let folder = Folder::fixture("elowen");
    let mut client = started(&folder);
    for text in ["Fine.", BAD, "Fine again."] {
        folder.write(".elowen/rules/.draft", text);
        client.once_free(|| {
            fs::rename(
                folder.place(".elowen/rules/.draft"),
                folder.place(".elowen/rules/bad.md"),
            )
        });
        agrees_with_a_cold_start(&mut client, &folder);
    }
}

#[test]
#[cfg(unix)] // Symbolic links
fn a_link_whose_target_goes_keeps_its_new_diagnostic() {
    let folder = Folder::fixture("elowen");
    let mut client = started(&folder);
    folder
        .write("common/s.md", BAD)
        .link(".elowen/rules/s.md", "../../common/s.md");
    agrees_with_a_cold_start(&mut client, &folder);
    fs::remove_file(folder.root.join("common/s.md")).unwrap();
    agrees_with_a_cold_start(&mut client, &folder);
    agrees_with_a_cold_start(&mut client, folder.write("common/s.md", "Back."));
}

#[test]
#[cfg(target_os = "linux")]
fn a_watcher_overflow() {
    let folder = Folder::fixture("elowen");
    let mut client = started(&folder);
    let signal = |name: &str| {
        assert!(
            folder
                .isolated("sh")
                .arg("-c")
                .arg(format!("kill -{name} {}", client.server.id()))
                .status()
                .unwrap()
                .success()
        )
    };
    let queue: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    signal("STOP");
    // Alternating, since the kernel merges equal events in a row.
    (0..=queue).for_each(|n| fs::write(folder.root.join(format!("noise{}", n % 2)), "x").unwrap());
    folder.write(".elowen/rules/bad.md", "Mended unseen.");
    signal("CONT");
    agrees_with_a_cold_start(&mut client, &folder);
}

#[test]
#[cfg(target_os = "linux")]
fn many_repositories_share_one_watcher_and_give_their_watches_back() {
    let folder = Folder::plain();
    for n in 0..12 {
        folder
            .write(&format!("r{n}/.elowen/rules/a.md"), "Fine.")
            .git(&format!("init -q r{n}"));
    }
    let mut client = Client::start(folder.write("r11/.elowen/rules/a.md", BAD));
    client.expect_problems(&["unknown-key r11/.elowen/rules/a.md"]);
    folder.write("r3/.elowen/rules/a.md", BAD);
    client.expect_problems(&[
        "unknown-key r11/.elowen/rules/a.md",
        "unknown-key r3/.elowen/rules/a.md",
    ]);
    let watches_by_instance = |client: &mut Client| {
        let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", client.server.id()))
            .unwrap()
            .flatten();
        let watches = descriptors.map(|entry| {
            fs::read_to_string(entry.path())
                .unwrap_or_default()
                .matches("inotify wd:")
                .count()
        });
        watches.filter(|count| *count > 0).collect::<Vec<_>>()
    };
    assert_eq!(watches_by_instance(&mut client).len(), 1);
    let removed = json!([{"uri": crate::client::uri_of(&folder.root), "name": "project"}]);
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": [], "removed": removed}}),
    );
    client.eventually(watches_by_instance, [0_usize; 0]);
}

#[test]
#[cfg(unix)] // A shell script
fn a_git_that_hangs_holds_no_request_up() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::fixture("majordomus");
    // It waits until the test opens the gate.
    let script =
        "#!/bin/sh\n: > \"$TMPDIR/started\"\nwhile [ -e \"$TMPDIR/gate\" ]; do /bin/sleep 0.05; done\nexit 1\n";
    folder.write("../bin/git", script).write("../gate", "");
    fs::set_permissions(folder.outer.join("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = folder.command();
    command.env("PATH", folder.outer.join("bin"));
    let mut client = Client::start_with(command, &folder.root, json!({}));
    client.eventually(|_| folder.outer.join("started").exists(), true);
    assert!(
        client
            .hover("lib/payments/charge.rb", (0, 0))
            .unwrap()
            .contains("lib/payments/README.md")
    );
    fs::remove_file(folder.outer.join("gate")).unwrap();
    assert!(
        client.next("window/showMessage")["message"]
            .as_str()
            .unwrap()
            .contains("git failed")
    );
}

#[test]
fn no_git_on_path_and_no_cache_folder() {
    let folder = Folder::fixture("majordomus");
    let mut command = folder.command();
    // Below a file no folder can be made, even by root.
    command
        .env("PATH", "")
        .env("XDG_CACHE_HOME", folder.root.join("whichrules.toml/cache"));
    let mut client = Client::start_with(command, &folder.root, json!({}));
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.explain", "arguments": [client.uri("lib/payments/charge.rb")]}),
    );
    assert!(
        fs::read_to_string(path_of(&client.next("window/showDocument")["uri"]))
            .unwrap()
            .contains("last, as ai.payments is outside")
    );
    agrees_with_a_cold_start(&mut client, &folder);
}

#[test]
fn a_flood_of_edits_and_cancelled_requests() {
    let folder = Folder::fixture("elowen");
    let mut client = started(&folder);
    client.open(".elowen/rules/bad.md", "");
    let text = "---\npaths: [src/**]\n---\n".to_owned() + &"word ".repeat(100);
    for character in text.chars() {
        client.edit(
            ".elowen/rules/bad.md",
            (u32::MAX, 0),
            (u32::MAX, u32::MAX),
            &character.to_string(),
        );
        let id = client.send_request(
            "textDocument/codeLens",
            json!({"textDocument": {"uri": client.uri(USERS)}}),
        );
        client.notify("$/cancelRequest", json!({"id": id}));
    }
    for method in ["hover", "completion", "definition", "references"] {
        client.at(
            &format!("textDocument/{method}"),
            ".elowen/rules/bad.md",
            (u32::MAX, u32::MAX),
        );
    }
    agrees_with_a_cold_start(&mut client, folder.write(".elowen/rules/bad.md", text));
}

#[test]
#[cfg(target_os = "linux")]
fn the_server_ends_with_its_editor() {
    let folder = Folder::fixture("elowen");
    let mut editor = folder.isolated("sleep").arg("600").spawn().unwrap();
    let mut client = Client::start_with(
        folder.command(),
        &folder.root,
        serde_json::json!({"processId": editor.id()}),
    );
    assert!(client.hover(USERS, (0, 0)).is_some());
    editor.kill().unwrap();
    editor.wait().unwrap();
    client.eventually(
        |client| client.server.try_wait().unwrap().and_then(|status| status.code()),
        Some(1),
    );
    assert!(
        !folder
            .run("lsp --clientProcessId=1")
            .stderr
            .contains("unexpected argument")
    );
}

#[test]
fn a_client_gets_an_answer_to_any_request_and_none_that_it_cannot_take() {
    let folder = Folder::fixture("elowen");
    let mut client = Client::start_with(folder.command(), &folder.root, serde_json::json!({"capabilities": {}}));
    let id = client.send_request("$/nonesuch", serde_json::json!({}));
    assert_eq!(client.response(id)["error"]["code"], -32601);
    let open = serde_json::json!({"command": "whichrules.open", "arguments": [client.uri(USERS)]});
    client.request("workspace/executeCommand", open);
    client.next("window/showMessage");
    assert!(
        client
            .heard
            .iter()
            .all(|message| message["method"] != "window/showDocument")
    );
}
