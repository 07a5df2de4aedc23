//! `understudy runs` and `understudy resume`.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, Args, FromArgMatches};
use dsl::diagnostic::{Diagnostic, Result};
use engine::project::read_settings;
use engine::{Choice, Store};

use super::{CommandLine, print_lines, run};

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
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn resume(resumption: Resumption) -> Result<ExitCode> {
    let earlier = Store::new(&read_settings(None)?)?.find(resumption.run.as_deref())?;
    if earlier.has_succeeded {
        let verdict =
            format!("The run {} has succeeded, so there is nothing to resume.", earlier.id);
        print_lines([earlier.lines(), vec![verdict]].concat())?;
        return Ok(ExitCode::SUCCESS);
    }
    std::env::set_current_dir(&earlier.folder).map_err(|error| {
        Diagnostic::new(format!(
            "The run began in '{}', which cannot be entered: {error}",
            earlier.folder.display()
        ))
    })?;
    let Resumption { flags, rerun_unknown, .. } = resumption;
    let words = earlier.arguments;
    let (options, operands) = words.split_at(words.iter().take_while(|word| *word != "--").count());
    let added = matches_of_run(&[&["PLAYBOOK".into()], &flags]);
    let extra_variables =
        added.get_raw("extra_vars").into_iter().flatten().map(OsString::from).collect();
    let added = read(&added);
    let choice =
        Choice::Resume { id: earlier.id, rerun_unknown, extra_variables, extent: added.extent() };
    let all = read(&matches_of_run(&[options, &flags, operands]));
    run::resume(all, read(&matches_of_run(&[&words])), added, choice)
}

/// Exits if the words are wrong.
fn matches_of_run(parts: &[&[OsString]]) -> ArgMatches {
    let words = ["understudy".into(), "run".into()].into_iter().chain(parts.concat());
    CommandLine::matches(words).remove_subcommand().map(|(_, run)| run).unwrap_or_default()
}

fn read(matches: &ArgMatches) -> run::Arguments {
    run::Arguments::from_arg_matches(matches).unwrap_or_else(|mistake| mistake.exit())
}
