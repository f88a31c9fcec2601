//! Finds what `whichrules hook` adds to an agent's chain, in a project that has set the hook up.

use std::rc::Rc;

use super::delivery;
use crate::analysis::answer::Hooked;
use crate::analysis::index::detect;
use crate::db::View;
use crate::model::{Filters, NamedPath, Target, Tool};
use crate::syntax::json::{self, Comments};
use crate::syntax::node::{Node, Value};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// How one settings file configures the whichrules hook.
#[derive(PartialEq)]
struct SetUp {
    /// Whether the hook runs when the agent touches a file, and not only when a session starts.
    runs_on_touch: bool,
    /// The tools that the hook's command names with `--tool`.
    tools: Vec<String>,
}

/// Returns what the hook adds for `target` when the agent starts in `from`, or `None` if no hook is set up there.
pub fn hooked(view: &View, loader: &'static dyn Loader, target: &Target, from: &str) -> Option<Hooked> {
    let (hook, tool) = (loader.hook()?, loader.tool());
    let (settings, set_up) = find_set_up(view, loader, from)?;
    let sources = match &set_up.tools[..] {
        [] => detect::usual(view, target.folder()),
        named => named.iter().filter_map(|id| tools::by_id(id)).collect(),
    };
    let filters = Filters::for_agent(from, hook.providers);
    let pending_rules = delivery::pending_rules(view, &sources, loader, target, &filters).into_iter();
    let delivered = pending_rules.filter(|rule| set_up.runs_on_touch || rule.is_unconditional());
    Some(Hooked {
        tool,
        settings,
        documents: delivered.map(|rule| rule.entry).collect(),
    })
}

/// Whether the project sets the hook up for this agent, in any way.
pub fn is_set_up(view: &View, loader: &dyn Loader) -> bool {
    find_set_up(view, loader, "").is_some()
}

/// Whether the hook gives the agent other tools' rules in full: it runs on touch, and has no `--tool` filter.
pub fn serves(view: &View, tool: &Tool) -> bool {
    let set_up = tools::by_id(tool.id).and_then(|loader| find_set_up(view, loader, ""));
    set_up.is_some_and(|(_, set_up)| set_up.runs_on_touch && set_up.tools.is_empty())
}

fn find_set_up(view: &View, loader: &dyn Loader, from: &str) -> Option<(NamedPath, Rc<SetUp>)> {
    let files = loader.hook()?.settings.iter().map(|name| path::join(from, name));
    let files: Vec<String> = files.filter(|file| view.has(file)).collect();
    let found = files.iter().find_map(|file| {
        Some((
            NamedPath::new(file),
            Option::clone(&view.memo_for(loader.tool(), file, set_up_in))?,
        ))
    })?;
    let disables_all_hooks = |file: &String| {
        let root = json::parse(&view.text(file)?.text, Comments::Refused).ok()?;
        Some(root.get("disableAllHooks")?.value == Value::Boolean(true))
    };
    (files.iter().rev().find_map(disables_all_hooks) != Some(true)).then_some(found)
}

fn set_up_in(view: &View, tool: &Tool, file: &str) -> Option<Rc<SetUp>> {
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
    let named = words.windows(2).filter(|pair| pair[0] == "--tool");
    Some(Rc::new(SetUp {
        runs_on_touch: touch_command.is_some(),
        tools: named.flat_map(|pair| pair[1].split(',')).map(String::from).collect(),
    }))
}
