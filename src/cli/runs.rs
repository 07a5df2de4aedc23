//! `understudy runs` and `understudy resume`.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Args;
use dsl::diagnostic::{Diagnostic, Result};
use engine::project::read_settings;
use engine::{Choice, Extent, Store};

use super::{Command, CommandLine, print_lines, run};

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy runs")]
pub struct Listing {
    /// The run to show in full
    run: Option<String>,
}

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy resume -- -e port=8080")]
pub struct Resumption {
    /// The run to carry on [default: the latest]
    run: Option<String>,

    /// Run a task again if it had begun and its outcome cannot be known
    #[arg(long)]
    rerun_unknown: bool,

    /// Flags of 'understudy run' to add to those that the run began with
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<OsString>,
}

pub fn list(listing: Listing) -> Result<ExitCode> {
    let store = Store::new(&read_settings(None)?)?;
    print_lines(match &listing.run {
        Some(id) => store.find(Some(id))?.lines(),
        None => store.table(),
    });
    Ok(ExitCode::SUCCESS)
}

pub fn resume(resumption: Resumption) -> Result<ExitCode> {
    let earlier = Store::new(&read_settings(None)?)?.find(resumption.run.as_deref())?;
    if earlier.has_succeeded {
        let verdict =
            format!("The run {} has succeeded, so there is nothing to resume.", earlier.id);
        print_lines([earlier.lines(), vec![verdict]].concat());
        return Ok(ExitCode::SUCCESS);
    }
    std::env::set_current_dir(&earlier.folder).map_err(|error| {
        Diagnostic::new(format!(
            "The run began in '{}', which cannot be entered: {error}",
            earlier.folder.display()
        ))
    })?;
    let extra_variables = values_of("extra_vars", &resumption.flags);
    let is_given = |flag| !values_of(flag, &resumption.flags).is_empty();
    let is_narrowed = ["tags", "skip_tags", "start_at_task"].into_iter().any(is_given);
    let extent = if is_narrowed { Extent::Part } else { Extent::Whole };
    let words = ["understudy".into(), "run".into()]
        .into_iter()
        .chain(earlier.arguments)
        .chain(resumption.flags);
    let (id, rerun_unknown) = (earlier.id, resumption.rerun_unknown);
    let choice = Choice::Resume { id, rerun_unknown, extra_variables, extent };
    match CommandLine::read(words).command {
        Command::Run(arguments) => run::main(arguments, choice),
        _ => Ok(ExitCode::FAILURE),
    }
}

/// The values of one option among flags of `run`.
fn values_of(option: &str, flags: &[OsString]) -> Vec<OsString> {
    let words = ["understudy", "run", "PLAYBOOK"].map(OsString::from);
    let matches = CommandLine::matches(words.iter().chain(flags).cloned());
    let given = matches.subcommand_matches("run").and_then(|run| run.get_raw(option));
    given.into_iter().flatten().map(OsString::from).collect()
}
