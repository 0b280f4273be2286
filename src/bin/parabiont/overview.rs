//! The first page of `--help`: the commands under headings, with those of a home first.

use std::fmt::Write;

use clap::Command;

const SECTIONS: [(&str, &str); 8] = [
    ("Share notes between agents", "init trust share approve context withdraw sync status"),
    ("Connect runtimes and machines", "mcp serve send"),
    ("Look after a home", "untrust rotate history backup restore revoke prune move import"),
    ("The protocol's parts: signing", "keygen policy candidate review pack renew notice parcel"),
    ("The protocol's parts: receiving", "verify inspect accept read list decision receipt question"),
    ("The protocol's parts: delivery", "publish receive handoff surface"),
    ("The protocol's parts: restarts", "relationship node"),
    ("Look things up", "schema capabilities completions"),
];

pub fn with_sections(command: Command) -> Command {
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    let style = *command.get_styles().get_header();
    for (heading, names) in SECTIONS {
        let built: Vec<_> = names.split(' ').filter_map(|name| command.find_subcommand(name)).collect();
        if !built.is_empty() {
            let _ = writeln!(template, "\n{style}{heading}:{style:#}");
        }
        for inner in built {
            let _ = writeln!(template, "  {:14}{}", inner.get_name(), inner.get_about().unwrap_or_default());
        }
    }
    let _ = write!(template, "\n{style}Options:{style:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

#[test]
fn every_command_is_under_one_heading() {
    let command = <crate::Cli as clap::CommandFactory>::command();
    for inner in command.get_subcommands().filter(|inner| !inner.is_hide_set()) {
        let listed = SECTIONS.iter().flat_map(|(_, names)| names.split(' '));
        assert_eq!(listed.filter(|name| *name == inner.get_name()).count(), 1, "{}", inner.get_name());
    }
}
