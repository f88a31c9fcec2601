//! Shows a progress line on the terminal while a slow command runs. Any other output erases the line first.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::host::IoStats;
use crate::model::words::count;

/// How long a command runs before the progress line appears.
const INITIAL_DELAY: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

struct ProgressLine {
    /// The number of columns that have been drawn, and that must be overwritten to erase the line.
    width: usize,
    is_stopped: bool,
}

/// The state of the progress line. Holding the lock keeps the drawing thread from writing to stderr.
static PROGRESS_LINE: Mutex<ProgressLine> = Mutex::new(ProgressLine {
    width: 0,
    is_stopped: false,
});

/// Starts the thread that draws the progress line, if stderr is a terminal and logging is off.
pub fn start() {
    if io::stderr().is_terminal() && !crate::logging::is_on() {
        // If the thread cannot be spawned, the command runs without a progress line.
        let _ = std::thread::Builder::new()
            .name("progress".into())
            .spawn(draw_until_stopped);
    }
}

/// Erases the progress line, and runs `print` before the line can be redrawn.
pub fn suspend(print: impl FnOnce()) {
    let mut line = lock_line();
    line.erase();
    print();
}

/// Erases the progress line and stops redrawing it.
pub fn stop() {
    let mut line = lock_line();
    line.erase();
    line.is_stopped = true;
}

fn draw_until_stopped() {
    let started = Instant::now();
    std::thread::sleep(INITIAL_DELAY);
    while lock_line().draw(&progress_text(started.elapsed())) {
        std::thread::sleep(REDRAW_INTERVAL);
    }
}

fn progress_text(elapsed: Duration) -> String {
    let IoStats { folders, files } = IoStats::so_far();
    format!(
        "Working for {} s: read {} and {}",
        elapsed.as_secs(),
        count(folders, "folder"),
        count(files, "file")
    )
}

fn lock_line() -> MutexGuard<'static, ProgressLine> {
    PROGRESS_LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

// Drawing uses only spaces and carriage returns, which every terminal supports.
impl ProgressLine {
    /// Draws `text` unless progress has been stopped, and returns whether to keep drawing.
    fn draw(&mut self, text: &str) -> bool {
        if !self.is_stopped {
            self.width = self.width.max(text.len());
            let _ = io::stderr().write_all(format!("\r{text:0$}", self.width).as_bytes());
        }
        !self.is_stopped
    }

    fn erase(&mut self) {
        if self.width > 0 {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(std::mem::take(&mut self.width)));
        }
    }
}
