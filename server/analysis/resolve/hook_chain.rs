//! Finds what `whichrules hook` adds to an agent's chain, in a project that has set the hook up.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::delivery::{self, AgentChain, PendingRule};
use super::selection;
use crate::analysis::answer::Hooked;
use crate::analysis::index::detect;
use crate::db::View;
use crate::model::{Entry, Filters, NamedPath, Query, RealPath, Target, Tool};
use crate::syntax::json::{self, Comments};
use crate::syntax::node::{Node, Value};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// How one settings file configures the whichrules hook.
#[derive(PartialEq)]
struct HookConfig {
    /// Whether the hook runs when the agent touches a file, and not only when a session starts.
    runs_on_touch: bool,
    /// The tools that the hook's command names with `--tool`.
    tools: Vec<String>,
}

/// Returns what the hook adds for `target` when the agent starts in `start_folder`, or `None` if it is not set up.
pub fn hook_additions(view: &View, loader: &'static dyn Loader, target: &Target, start_folder: &str) -> Option<Hooked> {
    let (tool, (settings, config)) = (loader.tool(), find_hook_config(view, loader, start_folder)?);
    let pending_rules = pending_for(view, loader, target, start_folder, &config.tools)?.into_iter();
    let delivered = pending_rules.filter(|rule| config.runs_on_touch || rule.is_unconditional());
    Some(Hooked {
        tool,
        settings,
        documents: delivered.map(|rule| rule.entry).collect(),
    })
}

/// Returns the rules of the tools `tool_ids`, or of all tools in use if that is empty, that the agent lacks for `target`.
fn pending_for(
    view: &View,
    loader: &'static dyn Loader,
    target: &Target,
    start_folder: &str,
    tool_ids: &[String],
) -> Option<Vec<PendingRule>> {
    let source_tools = match tool_ids {
        [] => detect::configured_or_detected(view, target.folder()),
        _ => tool_ids.iter().filter_map(|id| tools::by_id(id)).collect(),
    };
    let filters = Filters::for_agent(start_folder, loader.hook()?.majordomus_provider_names);
    let chain = loader.chain(view, Query::with_full_detail(target, &filters));
    let agent = AgentChain {
        view,
        chain: &chain,
        path_to_project: "",
    };
    Some(delivery::pending_rules(view, &source_tools, &agent, target, &filters))
}

/// Whether the project sets the hook up for this agent, in any way.
pub fn is_set_up(view: &View, loader: &dyn Loader) -> bool {
    find_hook_config(view, loader, "").is_some()
}

/// Whether the hook gives the agent other tools' rules in full: it runs on touch, and has no `--tool` filter.
pub fn delivers_all_rules(view: &View, tool: &Tool) -> bool {
    let config = tools::by_id(tool.id).and_then(|loader| find_hook_config(view, loader, ""));
    config.is_some_and(|(_, config)| config.runs_on_touch && config.tools.is_empty())
}

/// The bytes that introduce a response, and those that label a document beside its path.
const OVERHEAD: (usize, usize) = (280, 12);

/// Whether a text is too large for any response of the agent's hook, which then only asks the agent to read its file.
pub fn is_too_large(loader: &dyn Loader, text: &str) -> bool {
    loader
        .hook()
        .is_some_and(|hook| text.len() > hook.max_response_length - OVERHEAD.0)
}

/// What the hook can only name to an agent, because it does not fit into a response.
pub struct Overflow {
    loader: &'static dyn Loader,
    /// The documents that do not fit beside the others that are due when the agent starts.
    at_start: FxHashSet<RealPath>,
}

impl Overflow {
    /// Returns `None` unless the hook gives the agent other tools' rules.
    pub fn of(view: &View, loader: &'static dyn Loader) -> Option<Self> {
        let limit = loader
            .hook()
            .filter(|_| delivers_all_rules(view, loader.tool()))?
            .max_response_length;
        let due = pending_for(view, loader, &Target::folder_at(""), "", &[])?;
        let due: Vec<&Entry> = due
            .iter()
            .filter(|rule| rule.is_unconditional())
            .map(|rule| &rule.delivered)
            .collect();
        let (mut free_space, mut at_start) = (limit - OVERHEAD.0, FxHashSet::default());
        for entry in selection::by_priority(&due, limit).into_iter().map(|index| due[index]) {
            match free_space.checked_sub(entry.text().len() + entry.document.path.len() + OVERHEAD.1) {
                Some(remaining) => free_space = remaining,
                None => drop(at_start.insert(entry.document.real.clone())),
            }
        }
        Some(Self { loader, at_start })
    }

    pub fn has(&self, entry: &Entry) -> bool {
        is_too_large(self.loader, entry.text()) || self.at_start.contains(&entry.document.real)
    }
}

/// Returns the first of the tool's settings files in `start_folder` that sets the hook up, with what it configures.
/// Returns `None` if there is none, or if the settings disable all hooks.
fn find_hook_config(view: &View, loader: &dyn Loader, start_folder: &str) -> Option<(NamedPath, Rc<HookConfig>)> {
    let files = loader
        .hook()?
        .settings
        .iter()
        .map(|name| path::join(start_folder, name));
    let files: Vec<String> = files.filter(|file| view.has(file)).collect();
    let file_and_config = files.iter().find_map(|file| {
        Some((
            NamedPath::new(file),
            Option::clone(&view.memo_with_argument(loader.tool(), file, read_hook_config))?,
        ))
    })?;
    let disables_all_hooks = |file: &String| {
        let root = json::parse(&view.text(file)?.text, Comments::Refused).ok()?;
        Some(root.get("disableAllHooks")?.value == Value::Boolean(true))
    };
    // The last file that has `disableAllHooks` decides.
    (files.iter().rev().find_map(disables_all_hooks) != Some(true)).then_some(file_and_config)
}

/// Reads the command that runs `whichrules hook` for `tool` from a JSON settings file.
fn read_hook_config(view: &View, tool: &Tool, file: &str) -> Option<Rc<HookConfig>> {
    let source = view.text(file).filter(|source| source.text.contains("whichrules"))?;
    let root = json::parse(&source.text, Comments::Refused).ok()?;
    let command_for = |event: &str| {
        let groups = root.get("hooks")?.get(event)?.items().iter();
        let hooks = groups.filter_map(|group| group.get("hooks")).flat_map(Node::items);
        let mut commands = hooks.filter_map(|hook| hook.get("command")?.as_text()?.rsplit_once("whichrules"));
        commands.find_map(|(_, arguments)| {
            let words: Vec<&str> = arguments.split([' ', '=', '"', '\'']).collect();
            (words.contains(&"hook") && words.contains(&tool.id)).then_some(words)
        })
    };
    let touch_command = command_for("PostToolUse");
    let words = touch_command.clone().or_else(|| command_for("SessionStart"))?;
    let tool_options = words.windows(2).filter(|pair| pair[0] == "--tool");
    Some(Rc::new(HookConfig {
        runs_on_touch: touch_command.is_some(),
        tools: tool_options
            .flat_map(|pair| pair[1].split(','))
            .map(String::from)
            .collect(),
    }))
}
