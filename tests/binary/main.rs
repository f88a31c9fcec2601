//! The real binary, over its real protocols.

#![cfg(unix)]

mod affected;
mod authoring;
mod cli;
mod client;
mod folder;
mod graphs;
mod hooks;
mod hostile;
mod lsp;
mod manual;
mod mcp;
mod survival;
