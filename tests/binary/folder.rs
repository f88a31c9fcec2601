//! A project in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Folder {
    /// Holds the project, a home and a cache.
    pub outer: PathBuf,
    pub root: PathBuf,
    _guard: tempfile::TempDir,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}{}", self.stdout, self.stderr))
    }
}

impl Folder {
    /// An empty folder, outside git, with an awkward name.
    pub fn plain() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let outer = guard.path().canonicalize().unwrap();
        let root = outer.join("my café [id]");
        fs::create_dir(&root).unwrap();
        Self {
            outer,
            root,
            _guard: guard,
        }
    }

    pub fn repository() -> Self {
        let folder = Self::plain();
        folder.git("init -q -b main");
        folder
    }

    pub fn fixture(name: &str) -> Self {
        let folder = Self::repository();
        let source = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("fixtures")
            .join(name)
            .join(".");
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg(source)
                .arg(&folder.root)
                .status()
                .unwrap()
                .success()
        );
        folder.commit();
        folder
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.place(path), content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.place(path)).unwrap();
        self
    }

    /// The absolute path, with its folder made.
    pub fn place(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn git(&self, arguments: &str) {
        let mut git = self.isolated("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
            .args(arguments.split(' '));
        let output = git.output().unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    pub fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .current_dir(&self.root)
            .stdin(Stdio::null());
        command
            .env("HOME", self.outer.join("home"))
            .env("XDG_CACHE_HOME", self.outer.join("cache"))
            .env("TMPDIR", &self.outer);
        command
    }

    pub fn command(&self) -> Command {
        self.isolated(env!("CARGO_BIN_EXE_whichrules"))
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.finish(self.command().args(arguments.split(' ')))
    }

    pub fn run_with_input(&self, arguments: &str, input: &str) -> Ran {
        let file = self.outer.join("input");
        fs::write(&file, input).unwrap();
        self.finish(
            self.command()
                .args(arguments.split(' '))
                .stdin(fs::File::open(file).unwrap()),
        )
    }

    /// The root is spelled `ROOT` in the output.
    pub fn finish(&self, command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| {
            String::from_utf8(bytes)
                .unwrap()
                .replace(self.root.to_str().unwrap(), "ROOT")
        };
        Ran {
            status: output.status.code().expect("killed by a signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The errors and warnings of `check`, as `code path`.
    pub fn problems(&self) -> Vec<String> {
        let output = self.run("check --format json").json();
        let serious = output["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|d| d["severity"] == "error" || d["severity"] == "warning");
        serious
            .map(|d| format!("{} {}", d["code"].as_str().unwrap(), d["path"].as_str().unwrap()))
            .collect()
    }
}

pub fn module(pattern: &str) -> String {
    format!("---\npaths:\n  - \"{pattern}\"\n---\nA rule for {pattern}.\n")
}
