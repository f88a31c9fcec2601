//! Results go to stdout, everything else to stderr.

use std::io::{self, IsTerminal, Write};

use anstream::AutoStream;
use clap::ColorChoice;
use serde::Serialize;

use super::progress;
use crate::render::page::Block;
use crate::render::{json, terminal};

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
        self.styled(&terminal::draw(page));
    }

    /// Text with colours, which are dropped where they are unwanted.
    pub fn styled(&mut self, text: &str) {
        self.pending.push_str(text);
    }

    /// Text for programs, which no setting changes.
    pub fn plain(&mut self, text: &str) {
        self.color = ColorChoice::Always;
        self.pending.push_str(text);
    }

    /// A project's own text, byte for byte, unless a terminal would obey it.
    pub fn verbatim(&mut self, text: &str) {
        if io::stdout().is_terminal() {
            self.plain(&terminal::escape_lines(text))
        } else {
            self.plain(text)
        }
    }

    pub fn json(&mut self, fields: impl Serialize) {
        self.plain(&json::versioned(fields));
    }

    /// A closed pipe is no failure: the reader has what it wanted.
    pub fn finish(&mut self) -> Result<(), String> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let has_color = match self.color {
            ColorChoice::Auto => AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        };
        // Stripped at once, because the stream would write each piece between two colours by itself.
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

/// Says one line on stderr.
pub fn tell(message: &str) {
    progress::aside(|| {
        let _ = writeln!(io::stderr(), "{}", terminal::escape(message));
    });
}
