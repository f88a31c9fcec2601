//! One line on a terminal that shows a slow command at work. Whatever is printed next wipes it.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::host::IoStats;
use crate::model::words::count;

/// A quicker command shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(200);

struct Line {
    width: usize,
    is_over: bool,
}

static LINE: Mutex<Line> = Mutex::new(Line {
    width: 0,
    is_over: false,
});

pub fn start() {
    if io::stderr().is_terminal() && !crate::logging::is_on() {
        // Without the thread, the command only works in silence.
        let _ = std::thread::Builder::new()
            .name("progress".into())
            .spawn(draw_until_over);
    }
}

/// Runs `print` on an empty line.
pub fn aside(print: impl FnOnce()) {
    let mut line = line();
    line.wipe();
    print();
}

pub fn stop() {
    let mut line = line();
    line.wipe();
    line.is_over = true;
}

fn draw_until_over() {
    let started = Instant::now();
    std::thread::sleep(PATIENCE);
    while line().show(&describe(started.elapsed())) {
        std::thread::sleep(REDRAW);
    }
}

fn describe(elapsed: Duration) -> String {
    let IoStats { folders, files } = IoStats::so_far();
    format!(
        "Working for {} s: read {} and {}",
        elapsed.as_secs(),
        count(folders, "folder"),
        count(files, "file")
    )
}

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

// Spaces and carriage returns alone, which every terminal takes.
impl Line {
    /// Says whether the line is still wanted.
    fn show(&mut self, text: &str) -> bool {
        if !self.is_over {
            self.width = self.width.max(text.len());
            let _ = io::stderr().write_all(format!("\r{text:0$}", self.width).as_bytes());
        }
        !self.is_over
    }

    fn wipe(&mut self) {
        if self.width > 0 {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(std::mem::take(&mut self.width)));
        }
    }
}
