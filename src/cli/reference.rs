//! The manual's page of commands, from the same source as `--help`.

use clap::{Arg, Command};

const INTRODUCTION: &str = "\
# Commands

Each command and flag, as `understudy COMMAND --help` gives it. A long flag may be cut to any
start that no other has. [Settings](settings.md) lists what `ansible.cfg` and the environment can set.

This page is the output of `understudy generate reference`.";

#[derive(Default)]
struct Page {
    paragraphs: Vec<String>,
    /// Each table of flags that has a heading, and the command under which it first stands.
    shared: Vec<(String, String)>,
}

pub fn page(mut root: Command) -> String {
    root.build();
    let row =
        |it: &Command| format!("\n| [`{0}`](#understudy-{0}) | {1} |", it.get_name(), about(it));
    let overview =
        format!("| Command | Purpose |\n|---|---|{}", String::from_iter(commands(&root).map(row)));
    let mut page = Page { paragraphs: vec![INTRODUCTION.into(), overview], ..Page::default() };
    commands(&root).for_each(|command| page.add(command));
    page.paragraphs.join("\n\n")
}

impl Page {
    fn add(&mut self, command: &Command) {
        let name = command.get_bin_name().unwrap_or_default();
        let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples = examples.lines().filter(|line| line.starts_with(' '));
        let synopsis: Vec<_> = usage.lines().chain(examples).map(str::trim).collect();
        self.paragraphs.extend([
            format!("## `{name}`"),
            format!("{}.", about(command)),
            format!("```text\n{}\n```", synopsis.join("\n")),
        ]);
        let mut links = Vec::new();
        for (heading, table) in tables(command) {
            let first = self.shared.iter().find(|(known, _)| *known == table);
            match (heading, first) {
                (None, _) => self.paragraphs.push(table),
                (Some(heading), Some((_, first))) => {
                    links.push(format!("[{heading}](#{})", first.replace(' ', "-")));
                }
                (Some(heading), None) => {
                    self.paragraphs.extend([format!("**{heading}**"), table.clone()]);
                    self.shared.push((table, name.into()));
                }
            }
        }
        if !links.is_empty() {
            self.paragraphs.push(format!("It also takes the flags under {}.", links.join(", ")));
        }
        commands(command).for_each(|inner| self.add(inner));
    }
}

fn commands(parent: &Command) -> impl Iterator<Item = &Command> {
    parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

/// One for each heading of the help.
fn tables(command: &Command) -> Vec<(Option<&str>, String)> {
    let is_listed =
        |it: &&Arg| !it.is_hide_set() && !["help", "version"].contains(&it.get_id().as_str());
    let mut groups: Vec<(_, Vec<&Arg>)> = Vec::new();
    for argument in command.get_arguments().filter(is_listed) {
        let heading = argument.get_help_heading();
        match groups.iter_mut().find(|(known, _)| *known == heading) {
            Some((_, group)) => group.push(argument),
            None => groups.push((heading, vec![argument])),
        }
    }
    groups.sort_by_key(|(heading, _)| heading.is_some());
    groups.into_iter().map(|(heading, group)| (heading, table(&group))).collect()
}

/// Flags that only their heading explains are a mere list.
fn table(arguments: &[&Arg]) -> String {
    if arguments.iter().all(|it| it.get_help().is_none()) {
        let names = arguments.iter().filter_map(|it| it.get_long());
        return Vec::from_iter(names.map(|name| format!("`--{name}`"))).join(", ");
    }
    format!(
        "| Argument | Meaning |\n|---|---|{}",
        String::from_iter(arguments.iter().map(|it| row(it)))
    )
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().filter(|_| argument.get_long().is_some());
    let short = short.map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let mut meaning = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices: Vec<_> = choices.iter().map(|it| it.get_name()).collect();
        if !choices.is_empty() {
            meaning += &format!(": `{}`", choices.join("`, `"));
        }
        let defaults = argument.get_default_values().iter();
        meaning.extend(defaults.map(|it| format!(" [default: {}]", it.display())));
    }
    meaning.extend(argument.get_env().map(|it| format!(" [environment: {}]", it.display())));
    let cells = [format!("`{short}{argument}`"), meaning.replace('<', "&lt;")];
    format!("\n| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}
