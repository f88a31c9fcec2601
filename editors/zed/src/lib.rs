//! The Zed extension, which starts the `whichrules` program that is on the `PATH`.

use zed_extension_api::{Command, Extension, LanguageServerId, Result, Worktree, register_extension};

struct WhichRules;

impl Extension for WhichRules {
    fn new() -> Self {
        Self
    }

    fn language_server_command(&mut self, _: &LanguageServerId, worktree: &Worktree) -> Result<Command> {
        let program = worktree.which("whichrules");
        Ok(Command {
            command: program.ok_or("whichrules is not on the PATH: install it, and restart Zed")?,
            args: vec!["lsp".into()],
            env: worktree.shell_env(),
        })
    }
}

register_extension!(WhichRules);
