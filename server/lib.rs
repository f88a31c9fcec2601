//! Which rule documents govern a file, for each AI coding agent, and why.
//!
//! The product is the `whichrules` binary; this library exports only its entry point, and the fuzz targets.

#![cfg_attr(fuzzing, allow(dead_code))]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

mod agent;
mod analysis;
mod cli;
mod db;
mod host;
mod logging;
mod lsp;
mod model;
mod parallel;
mod render;
mod syntax;
#[cfg(any(test, fuzzing))]
mod testing;
mod tools;

#[cfg(any(test, fuzzing))]
pub use testing::fuzzing;

/// Runs the command line on this process's arguments.
pub fn run() -> std::process::ExitCode {
    if !cfg!(windows) {
        return cli::run();
    }
    // The parsers' limits on nesting assume a stack of 8 MiB, which the main thread has on other systems. On Windows it
    // has only 1 MiB, so the command runs on a thread with a larger stack.
    let status = match std::thread::Builder::new().stack_size(8 << 20).spawn(cli::run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => cli::run(),
    };
    host::git::prepare_for_exit();
    status
}
