//! Lays out `--help` with the commands grouped by job, which clap cannot do by itself.

use clap::{Command, CommandFactory};

use super::args::Arguments;

/// Each group's heading and its commands, starting with those that everyone needs.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Start here", &["audit", "explain", "check"]),
    ("Compare agents and changes", &["drift", "diff", "affected"]),
    ("Edit rules", &["unify", "sync", "split", "init"]),
    (
        "Look things up",
        &["resolve", "show", "list", "governed", "map", "usage"],
    ),
    ("Majordomus and Elowen", &["rules", "workflow"]),
    (
        "Connect editors, agents and shells",
        &["lsp", "mcp", "hook", "completions"],
    ),
];

/// Returns the definition of the command line, with its grouped help.
pub fn command() -> Command {
    let command = Arguments::command();
    let (heading, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut groups = String::new();
    for (title, names) in GROUPS {
        groups.push_str(&format!("{heading}{title}:{heading:#}\n"));
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
            groups.push_str(&format!(
                "  {literal}{:<12}{literal:#} {about}\n",
                subcommand.get_name()
            ));
        }
        groups.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_in_one_group() {
        let command = super::command();
        let mut defined: Vec<&str> = command.get_subcommands().map(clap::Command::get_name).collect();
        let mut grouped: Vec<&str> = super::GROUPS
            .iter()
            .flat_map(|(_, names)| names.iter().copied())
            .collect();
        defined.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, defined);
    }
}
