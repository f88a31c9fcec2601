//! The real binary, over its real protocols.

#![cfg(unix)]
#![expect(clippy::disallowed_methods, reason = "the tests set up real projects")]

mod affected;
mod architecture;
mod authoring;
mod cli;
mod client;
mod compare;
mod folder;
mod graphs;
mod history;
mod hooks;
mod hostile;
mod lsp;
mod manual;
mod mcp;
mod mending;
mod personal;
mod reading;
mod skills;
mod survival;
mod writing;
