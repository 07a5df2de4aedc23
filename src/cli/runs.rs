//! `understudy runs` and `understudy resume`.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, Parser};
use dsl::diagnostic::{Diagnostic, Result};
use engine::journal::{Choice, Standing, Store, Summary};
use engine::project::read_settings;
use engine::run::Exit;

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
    if let Some(id) = &listing.run {
        print_lines(in_full(&store.find(Some(id))?));
        return Ok(ExitCode::SUCCESS);
    }
    let row = |id: String| match store.find(Some(&id)) {
        Ok(run) => format!("{id}  {:<11}  {}", state(&run), run.playbooks.join(" ")),
        Err(mistake) => format!("{id}  {}", mistake.message),
    };
    print_lines(
        [format!("{:<22}  {:<11}  PLAYBOOKS", "RUN", "STATE")]
            .into_iter()
            .chain(store.ids().into_iter().map(row)),
    );
    Ok(ExitCode::SUCCESS)
}

fn state(run: &Summary) -> &'static str {
    match run.standing {
        Standing::Running => "running",
        Standing::CutOff => "cut off",
        Standing::Ended { exit_code: 0, .. } => "succeeded",
        Standing::Ended { exit_code, .. } if exit_code == Exit::Interrupted.code() => "interrupted",
        Standing::Ended { .. } => "failed",
    }
}

fn in_full(run: &Summary) -> Vec<String> {
    let mut lines = vec![
        format!("run:       {}", run.id),
        format!("started:   {}", run.started),
        format!("folder:    {}", run.folder.display()),
        format!("playbooks: {}", run.playbooks.join(" ")),
        format!("state:     {}", state(run)),
    ];
    if let Standing::Ended { recap, .. } = &run.standing {
        lines.extend(recap.hosts.iter().map(|(host, it)| {
            format!(
                "  {host}: ok={} changed={} unreachable={} failed={}",
                it.ok, it.changed, it.unreachable, it.failed
            )
        }));
    }
    lines
}

pub fn resume(resumption: Resumption) -> Result<ExitCode> {
    let earlier = Store::new(&read_settings(None)?)?.find(resumption.run.as_deref())?;
    std::env::set_current_dir(&earlier.folder).map_err(|error| {
        Diagnostic::new(format!(
            "The run began in '{}', which cannot be entered: {error}",
            earlier.folder.display()
        ))
    })?;
    let words = ["understudy".into(), "run".into()]
        .into_iter()
        .chain(earlier.arguments)
        .chain(resumption.flags);
    let choice = Choice::Resume { id: earlier.id, rerun_unknown: resumption.rerun_unknown };
    match CommandLine::parse_from(words).command {
        Command::Run(arguments) => run::main(arguments, choice),
        _ => Ok(ExitCode::FAILURE),
    }
}
