//! The real binary, over its real protocols.

#![cfg(unix)]

mod cli;
mod client;
mod folder;
mod lsp;
