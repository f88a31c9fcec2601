//! The real binary, over its real protocols.

#![expect(clippy::disallowed_methods, reason = "the tests set up real projects")]

mod affected;
mod architecture;
mod authoring;
mod checkouts;
mod cli;
mod client;
mod compare;
mod coverage;
mod edits;
mod folder;
mod gate;
mod graphs;
mod hidden_text;
mod history;
mod hooks;
mod hostile;
mod interruptions;
mod lsp;
#[cfg(unix)] // The examples are for a shell
mod manual;
mod mcp;
mod mentions;
mod pages;
mod personal;
mod platforms;
mod privacy;
#[cfg(target_os = "linux")]
mod progress;
mod reading;
mod review;
mod skills;
mod stale_names;
mod survival;
mod unify;
mod unify_skills;
mod usage;
mod writing;
