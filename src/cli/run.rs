//! `understudy run`, which is `ansible-playbook`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use dsl::diagnostic::Result;
use engine::project::Project;
use engine::run::{Listing, Options, Run};
use engine::{Choice, Exit, Extent, Occasion};
use pycompat::codec::to_path;

use super::project::print_warnings;
use super::{execution, print_error, print_lines};

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy run -i hosts.ini --check --diff site.yml")]
pub struct Arguments {
    /// A file, or a playbook in a collection
    #[arg(required = true, value_name = "PLAYBOOK")]
    playbooks: Vec<String>,

    #[command(flatten)]
    execution: execution::Arguments,

    /// Run only the tasks that have one of these tags
    #[arg(short, long, help_heading = "Which tasks")]
    tags: Vec<String>,

    /// Leave out the tasks that have one of these tags
    #[arg(long, value_name = "TAGS", help_heading = "Which tasks")]
    skip_tags: Vec<String>,

    /// Begin at the first task of this name
    #[arg(long, value_name = "NAME", help_heading = "Which tasks")]
    start_at_task: Option<String>,

    /// Ask before each task
    #[arg(long, help_heading = "Which tasks")]
    step: bool,

    /// Run notified handlers on hosts that have failed too
    #[arg(long, help_heading = "Which tasks")]
    force_handlers: bool,

    /// List the tasks, and run nothing
    #[arg(long, help_heading = "Which tasks")]
    list_tasks: bool,

    /// List the tags, and run nothing
    #[arg(long, help_heading = "Which tasks")]
    list_tags: bool,

    /// Read the playbooks, and run nothing
    #[arg(long, help_heading = "Which tasks")]
    syntax_check: bool,
}

/// It keeps no journal, since its stages end with it.
pub fn rehearse(mut arguments: Arguments) -> Result<ExitCode> {
    arguments.execution.rehearse();
    main(arguments, Choice::None)
}

/// Carries on a run that began with `earlier`. `all` has the `added` flags too.
pub fn resume(
    mut all: Arguments,
    earlier: Arguments,
    added: Arguments,
    journal: Choice,
) -> Result<ExitCode> {
    all.execution.resume(earlier.execution, added.execution);
    main(all, journal)
}

pub fn main(arguments: Arguments, journal: Choice) -> Result<ExitCode> {
    let first = arguments.playbooks.first().map(|name| to_path(name)).filter(|path| path.exists());
    let project = arguments.execution.open(first.as_deref().and_then(Path::parent))?;
    let settings = project.settings.clone();
    let ended = arguments.carry_out(project, journal);
    print_warnings(&settings);
    ended
}

impl Arguments {
    /// How much of a run these flags leave to its resumption.
    pub fn extent(&self) -> Extent {
        if !self.tags.is_empty() || !self.skip_tags.is_empty() || self.start_at_task.is_some() {
            Extent::Part
        } else if self.execution.has_limit() {
            Extent::SomeHosts
        } else {
            Extent::Whole
        }
    }

    fn carry_out(self, project: Project, journal: Choice) -> Result<ExitCode> {
        let listing = Listing {
            hosts: self.execution.list_hosts,
            tasks: self.list_tasks,
            tags: self.list_tags,
        };
        let runs = listing == Listing::default() && !self.syntax_check;
        project.targets("all")?;
        let options = Options {
            tags: self.tags,
            skip_tags: self.skip_tags,
            force_handlers: self.force_handlers,
            start_at_task: self.start_at_task,
            step: self.step && !matches!(journal, Choice::Resume { .. }),
            journal,
            ..if runs {
                self.execution.options(&project)?
            } else {
                self.execution.offline_options(&project)?
            }
        };
        let mut run = Run::new(project, options)?;
        let paths = self
            .playbooks
            .iter()
            .map(|name| run.find_playbook(name))
            .collect::<Result<Vec<_>>>()?;
        let read = self
            .playbooks
            .iter()
            .zip(paths)
            .try_for_each(|(name, path)| run.add_playbook(name, &path));
        let listed = match read.and_then(|()| if runs { run.foresee() } else { Ok(()) }) {
            Ok(()) if runs => {
                return execution::execute(run, &self.execution.selection(), Occasion::Playbook);
            }
            other => other.and_then(|()| run.list(listing)),
        };
        print_warnings(&run.project().settings);
        Ok(match listed {
            Ok(lines) => print_lines(lines).map(|()| ExitCode::SUCCESS)?,
            Err(mistake) => {
                print_error(&mistake, run.project().settings.release());
                Exit::after(&mistake, Exit::PlaybookMistake).code().into()
            }
        })
    }
}
