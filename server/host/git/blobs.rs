//! Reads git objects through one `git cat-file --batch` process, which starts on the first read.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use super::TIME_LIMIT;
use crate::db::file_text::Contents;
use crate::db::git_error::GitError;
use crate::host::git;
use crate::syntax::limits;

/// A reader of the file contents stored in a git repository.
pub struct Blobs {
    root: PathBuf,
    /// The git process, once started. After a failure this holds the error, and every later read fails.
    reader: RefCell<Option<Result<BatchReader, GitError>>>,
}

/// A running `git cat-file --batch` process.
struct BatchReader {
    git: Child,
    /// The process's responses, which another thread parses so that a read can time out.
    objects: Receiver<Contents>,
}

impl Blobs {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            reader: RefCell::default(),
        }
    }

    /// Reads the blob whose hash is `object`. After an error, [`Self::failure`] gives the cause.
    pub fn read(&self, object: &str) -> io::Result<Contents> {
        let mut state = self.reader.borrow_mut();
        let reader = state.get_or_insert_with(|| BatchReader::start(&self.root)).as_mut();
        reader
            .map_err(|error| error.clone())
            .and_then(|reader| reader.request(object))
            .map_err(|error| {
                *state = Some(Err(error));
                io::ErrorKind::Other.into()
            })
    }

    /// Returns the error that stopped the reader, if any.
    pub fn failure(&self) -> Option<GitError> {
        self.reader.borrow().as_ref()?.as_ref().err().cloned()
    }
}

impl BatchReader {
    fn start(root: &Path) -> Result<Self, GitError> {
        let mut command = git::git(root);
        command
            .args(["cat-file", "--batch=%(objectsize)"])
            .stdin(Stdio::piped())
            .stderr(Stdio::null());
        let mut git = git::spawn(&mut command)?;
        let (mut output, (sender, objects)) = (git.stdout.take().map(BufReader::new), channel());
        let forward_objects = move || {
            while let Some(contents) = output.as_mut().and_then(next_object) {
                let _ = sender.send(contents);
            }
        };
        let reader = Self { git, objects };
        let thread = std::thread::Builder::new().name("git".into()).spawn(forward_objects);
        thread
            .map(|_| reader)
            .map_err(|error| GitError::CannotStart(error.to_string()))
    }

    /// Sends an object's hash to git, and waits for the contents.
    fn request(&mut self, object: &str) -> Result<Contents, GitError> {
        let missing_object_error = || {
            GitError::Failed(format!(
                "it lacks the object {object}. In a partial clone, run `git fetch --refetch --no-filter`"
            ))
        };
        let input = self.git.stdin.as_mut().ok_or_else(missing_object_error)?;
        input
            .write_all(format!("{object}\n").as_bytes())
            .map_err(|_| missing_object_error())?;
        self.objects.recv_timeout(TIME_LIMIT).map_err(|error| match error {
            RecvTimeoutError::Timeout => GitError::TimedOut(TIME_LIMIT),
            RecvTimeoutError::Disconnected => missing_object_error(),
        })
    }
}

impl Drop for BatchReader {
    fn drop(&mut self) {
        git::stop(&mut self.git);
    }
}

/// Parses one response: the size on its own line, the bytes, and a newline.
fn next_object(output: &mut impl BufRead) -> Option<Contents> {
    let mut line = String::new();
    output.read_line(&mut line).ok()?;
    let size: u64 = line.trim_end().parse().ok()?;
    if size > limits::DOCUMENT_BYTES {
        io::copy(&mut output.take(size + 1), &mut io::sink()).ok()?;
        return Some(Contents::TooLarge(size));
    }
    let mut bytes = vec![0; size as usize + 1];
    output.read_exact(&mut bytes).ok()?;
    bytes.pop();
    Some(Contents::Bytes(bytes))
}
