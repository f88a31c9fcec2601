//! A slow command, on the terminal that util-linux's `script` gives it.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::folder::Folder;

#[test]
fn a_slow_command_shows_progress_on_a_terminal_and_wipes_it() {
    let folder = Folder::fixture("majordomus");
    let slow_git = "#!/bin/sh\nwhile [ -e \"$TMPDIR/gate\" ]; do sleep 0.05; done\nPATH=${PATH#*:} exec git \"$@\"\n";
    folder.write("../bin/git", slow_git).write("../gate", "");
    fs::set_permissions(folder.outer.join("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let search = format!("{}/bin:{}", folder.outer.display(), std::env::var("PATH").unwrap());
    let mut piped = folder.command();
    piped.arg("check").env("PATH", &search);
    let piped = piped.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut script = folder.isolated("script");
    script
        .args(["-qec", "\"$PROGRAM\" check --color never", "/dev/null"])
        .envs([("PATH", &*search), ("PROGRAM", env!("CARGO_BIN_EXE_whichrules"))]);
    let mut on_terminal = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();

    let mut screen = on_terminal.stdout.take().unwrap();
    let mut first = [0; 13];
    screen.read_exact(&mut first).unwrap();
    fs::remove_file(folder.outer.join("gate")).unwrap();
    let mut rest = String::new();
    screen.read_to_string(&mut rest).unwrap();
    assert!(on_terminal.wait().unwrap().success());
    assert_eq!(&first, b"\rWorking for ");

    let piped = piped.wait_with_output().unwrap();
    let (_, after_wiping) = rest.rsplit_once("     \r").unwrap();
    assert_eq!(
        after_wiping.replace("\r\n", "\n").into_bytes(),
        [piped.stdout, piped.stderr].concat()
    );
}
