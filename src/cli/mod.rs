//! The commands, and the names of Ansible's under which the binary also answers.

mod adhoc;
mod check;
mod connection;
mod execution;
mod generate;
mod inventory;
mod jobs;
mod link;
mod project;
mod pull;
mod queue;
mod reference;
mod reports;
mod run;
mod runs;
mod vault;
mod why;

use std::any::TypeId;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::{HostId, Inventory};
use dsl::settings::Release;
use engine::Exit;
use pycompat::codec;

/// The name of a link to this binary, and the command that it stands for.
const LINKS: [(&str, &str); 5] = [
    ("ansible-playbook", "run"),
    ("ansible", "adhoc"),
    ("ansible-inventory", "inventory"),
    ("ansible-pull", "pull"),
    ("ansible-vault", "vault"),
];

/// Runs Ansible playbooks unchanged
#[derive(Parser)]
#[command(
    name = "understudy",
    version,
    propagate_version = true,
    args_override_self = true,
    infer_long_args = true
)]
#[command(after_help = "Example:\n  understudy run -i hosts.ini site.yml")]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run playbooks, as ansible-playbook does
    Run(run::Arguments),
    /// Play playbooks on a throwaway view of each host, and show all that they would change
    #[command(after_help = "Example:\n  understudy rehearse -i hosts.ini site.yml")]
    Rehearse(run::Arguments),
    /// Run one module on some hosts, as ansible does
    Adhoc(adhoc::Arguments),
    /// Report every problem of playbooks, and what needs Python, without contacting a host
    Check(check::Check),
    /// Give a variable's value on a host, and every place that sets it
    Why(why::Arguments),
    /// Draw the tasks of playbooks as Mermaid or DOT
    Graph(check::Graph),
    /// List, follow, wait for and stop background jobs
    Jobs(jobs::Arguments),
    /// Carry a run on after a failure, an interruption or a crash
    Resume(runs::Resumption),
    /// List past runs, or show one
    Runs(runs::Listing),
    /// Check a repository out and run its playbook on this machine, as ansible-pull does
    Pull(pull::Arguments),
    /// Show the inventory, as ansible-inventory does
    Inventory(inventory::Arguments),
    /// Encrypt and decrypt files, as ansible-vault does
    Vault(vault::Arguments),
    /// Make links named ansible-playbook, ansible, ansible-inventory, ansible-pull and ansible-vault
    Link(link::Arguments),
    /// Write man pages, shell completions or a reference of the commands
    Generate(generate::Arguments),
}

pub fn main() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let called = words.first().and_then(|program| Path::new(program).file_name());
    let ended =
        match LINKS.into_iter().find(|(link, _)| called.is_some_and(|called| called == *link)) {
            Some((link, _)) if words.iter().any(|word| word == "--version") => {
                print_ansible_version(link)
            }
            link => {
                if let Some((_, command)) = link {
                    words.splice(..1, ["understudy".into(), command.into()]);
                }
                CommandLine::read(words.clone()).command.run(words.into_iter().skip(2).collect())
            }
        };
    ended.unwrap_or_else(|mistake| {
        let settings = engine::project::read_settings(None);
        print_error(&mistake, settings.map(|settings| settings.release()).unwrap_or_default());
        Exit::after(&mistake, Exit::Error).code().into()
    })
}

impl CommandLine {
    /// Exits if the words are wrong, or ask for help.
    fn matches(words: impl IntoIterator<Item = OsString>) -> ArgMatches {
        with_any_bytes(Self::command()).get_matches_from(words)
    }

    fn read(words: impl IntoIterator<Item = OsString>) -> Self {
        Self::from_arg_matches(&Self::matches(words)).unwrap_or_else(|mistake| mistake.exit())
    }
}

/// clap refuses text that is not UTF-8.
fn with_any_bytes(command: clap::Command) -> clap::Command {
    let widen = |argument: Arg| {
        let is_text = argument.get_value_parser().type_id() == TypeId::of::<String>();
        let any_bytes = OsStringValueParser::new().map(codec::from_os);
        if is_text { argument.value_parser(any_bytes) } else { argument }
    };
    command.mut_args(widen).mut_subcommands(with_any_bytes)
}

impl Command {
    /// `words` are the arguments as they were typed.
    fn run(self, words: Vec<OsString>) -> Result<ExitCode> {
        match self {
            Self::Run(arguments) => run::main(arguments, engine::Choice::New(words)),
            Self::Rehearse(arguments) => run::rehearse(arguments),
            Self::Resume(resumption) => runs::resume(resumption),
            Self::Runs(listing) => runs::list(listing),
            Self::Adhoc(arguments) => adhoc::main(arguments),
            Self::Check(arguments) => check::check(arguments),
            Self::Why(arguments) => why::main(arguments),
            Self::Graph(arguments) => check::graph(arguments),
            Self::Jobs(arguments) => jobs::main(arguments),
            Self::Inventory(arguments) => inventory::main(arguments),
            Self::Pull(arguments) => pull::main(arguments),
            Self::Vault(arguments) => vault::main(arguments),
            Self::Link(arguments) => link::main(arguments),
            Self::Generate(arguments) => generate::main(arguments),
        }
    }
}

fn print_ansible_version(link: &str) -> Result<ExitCode> {
    print_lines(engine::project::version_lines(link, &engine::project::read_settings(None)?))?;
    Ok(ExitCode::SUCCESS)
}

/// What `--list-hosts` prints.
fn host_lines(inventory: &Inventory, hosts: &[HostId]) -> Vec<String> {
    let names = hosts.iter().map(|host| format!("    {}", inventory.name(*host)));
    [format!("  hosts ({}):", hosts.len())].into_iter().chain(names).collect()
}

fn print_error(mistake: &Diagnostic, release: Release) {
    remark(&release.render_error(mistake));
}

/// A line on standard error. Unlike `eprintln!`, this does not panic if the reader has gone.
pub fn remark(line: &str) {
    let _ = writeln!(io::stderr(), "{}", engine::terminal::harmless(line));
}

/// A reader that has gone, such as `head`, is no error.
fn print_lines(lines: impl IntoIterator<Item = String>) -> Result<()> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    let written = lines.into_iter().try_for_each(|it| writeln!(output, "{}", codec::shown(&it)));
    match written.and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("Cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
