//! The language server, built on tower-lsp-server.
//!
//! Two threads each track the client's files in a workspace of their own. The main thread answers requests about one
//! path. The worker checks whole projects, publishes diagnostics, and answers requests that need every file.

mod agents;
mod backend;
mod background_task;
mod capabilities;
mod client_process;
mod commands;
mod convert;
mod diagnostics;
mod ext;
mod handlers;
mod main_loop;
mod open_files;
mod outbox;
mod page_format;
mod pages;
mod plans;
mod project;
mod protocol;
mod reports;
mod requests;
mod roots;
mod settings;
mod stdio;
mod user_files;
mod watch;
mod workspace;
mod workspace_edit;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp_server::{LspService, Server};

use backend::Backend;

/// Serves until the client disconnects, and returns whether it requested a shutdown first. If `client_process` is
/// given, the server also exits when the process with that ID ends.
pub fn serve(client_process: Option<u32>) -> Result<bool, String> {
    if let Some(process) = client_process {
        client_process::exit_when_process_ends(process);
    }
    let start_error = |error| format!("cannot start the language server: {error}");
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(start_error)?;
    let (threads, outgoing) = main_loop::start().map_err(start_error)?;
    let input = stdio::Input::start().map_err(start_error)?;
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = LspService::build(|client| Backend::new(client, threads, outgoing, was_shut_down.clone()))
        .custom_method("whichrules/explain", Backend::explain)
        .custom_method("whichrules/summary", Backend::summary)
        .custom_method("whichrules/page", Backend::page)
        .custom_method("whichrules/outline", Backend::outline)
        .custom_method("whichrules/mentions", Backend::mentions)
        .custom_method("whichrules/text", Backend::text)
        .custom_method("whichrules/chooseAgent", Backend::choose_agent)
        .custom_method("whichrules/unedited", Backend::unedited)
        .custom_method("whichrules/logLevel", Backend::log_level)
        .finish();
    runtime.block_on(Server::new(input, stdio::ProtocolOutput, socket).serve(service));
    runtime.shutdown_background();
    Ok(was_shut_down.load(Ordering::Relaxed))
}
