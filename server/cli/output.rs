//! Writes results to stdout and all other messages to stderr.

use std::io::{self, IsTerminal, Write};

use anstream::AutoStream;
use clap::ColorChoice;
use serde::Serialize;

use super::progress;
use crate::render::page::Block;
use crate::render::{json, terminal};

/// A buffer for a command's results, which `finish` writes to stdout.
pub struct Output {
    color: ColorChoice,
    pending: String,
}

impl Output {
    pub fn new(color: ColorChoice) -> Self {
        Self {
            color,
            pending: String::new(),
        }
    }

    pub fn page(&mut self, page: &[Block]) {
        // Output to a pipe or a file is not wrapped, so that each line can be searched whole.
        let width =
            terminal_size::terminal_size_of(io::stdout()).map_or(usize::MAX, |(width, _)| width.0.max(40).into());
        self.styled(&terminal::draw(page, width));
    }

    /// Appends text with colour codes, which are stripped if colour is off.
    pub fn styled(&mut self, text: &str) {
        self.pending.push_str(text);
    }

    /// Appends text for other programs to read, and turns off colour stripping for the whole output.
    pub fn machine_readable(&mut self, text: &str) {
        self.color = ColorChoice::Always;
        self.pending.push_str(text);
    }

    /// Appends text from a project byte for byte, except that control characters are escaped if stdout is a terminal.
    pub fn project_text(&mut self, text: &str) {
        if io::stdout().is_terminal() {
            self.machine_readable(&terminal::escape_lines(text))
        } else {
            self.machine_readable(text)
        }
    }

    /// Appends `fields` as a JSON object that starts with the format version.
    pub fn json(&mut self, fields: impl Serialize) {
        self.machine_readable(&json::to_versioned_json(fields));
    }

    /// Writes the buffered text to stdout. A closed pipe is not an error, since a reader such as `head` may stop early.
    pub fn finish(&mut self) -> Result<(), String> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let has_color = match self.color {
            ColorChoice::Auto => AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        };
        // Strip the colours here. A stream that strips them would make a separate write between every two colour codes.
        let pending = std::mem::take(&mut self.pending);
        let text = if has_color {
            pending
        } else {
            anstream::adapter::strip_str(&pending).to_string()
        };
        progress::stop();
        let mut stdout = AutoStream::always(io::stdout().lock());
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
            _ => Ok(()),
        }
    }
}

/// Prints one line to stderr, with control characters escaped.
pub fn print_stderr(message: &str) {
    progress::suspend(|| {
        let _ = writeln!(io::stderr(), "{}", terminal::escape(message));
    });
}
