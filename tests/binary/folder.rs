//! A project in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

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
        // On Windows the usual place lies in the user's profile, whose own rules would count as above the root.
        let guard = match std::env::var("SystemDrive") {
            Ok(drive) if cfg!(windows) => tempfile::tempdir_in(format!("{drive}\\")).unwrap(),
            _ => tempfile::tempdir().unwrap(),
        };
        let real = guard.path().canonicalize().unwrap();
        let outer = PathBuf::from(real.to_str().unwrap().trim_start_matches(r"\\?\"));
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
        folder.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name), "");
        folder.commit();
        folder
    }

    fn copy(&self, source: &Path, prefix: &str) {
        for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
            let path = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_dir() {
                self.copy(&entry.path(), &format!("{path}/"));
            } else {
                self.write(&path, fs::read(entry.path()).unwrap());
            }
        }
    }

    /// Every file below a folder, with its bytes.
    pub fn files_below(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.root.join(folder))
            .into_iter()
            .flatten()
            .map(Result::unwrap)
        {
            let path = format!("{folder}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                files.extend(self.files_below(&path));
            } else {
                files.insert(path, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.place(path), content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// On Windows that takes a privilege, and Wine makes none.
    #[cfg(unix)]
    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.place(path)).unwrap();
        self
    }

    /// Commits a link, and checks it out as git does where it cannot make one.
    pub fn link_as_text(&self, path: &str, target: &str) -> &Self {
        self.git("config core.symlinks false");
        let object = self
            .write(path, target)
            .finish(self.isolated("git").args(["hash-object", "-w", path]));
        self.git(&format!(
            "update-index --add --cacheinfo 120000,{},{path}",
            object.stdout.trim()
        ));
        self.commit();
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
            .env(HOME, self.outer.join("home"))
            .env("XDG_CACHE_HOME", self.outer.join("cache"))
            .envs(["TMPDIR", "TMP"].map(|name| (name, &self.outer)))
            // Git for Windows converts line ends by default.
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .envs(std::env::vars().filter(|(name, _)| is_needed_by_windows(name)));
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
                .replace(&self.root.join("").display().to_string(), "ROOT/")
                .replace(self.root.to_str().unwrap(), "ROOT")
                .replace(&with_slashes(&self.root), "ROOT")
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

fn is_needed_by_windows(variable: &str) -> bool {
    cfg!(windows)
        && (variable.eq_ignore_ascii_case("SystemRoot") || variable.starts_with("WINE") || variable == "LC_ALL")
}

pub fn with_slashes(path: &Path) -> String {
    path.to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn module(pattern: &str) -> String {
    format!("---\npaths:\n  - \"{pattern}\"\n---\nA rule for {pattern}.\n")
}
