//! `understudy check` and `understudy graph`, which read playbooks and contact no host.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use dsl::diagnostic::Result;
use engine::Exit;
use engine::check::Notation;
use engine::run::{Options, Run};
use pycompat::codec::to_path;

use super::{print_lines, project};

#[derive(Args, Debug)]
struct Playbooks {
    /// A file, or a playbook in a collection
    #[arg(required = true, value_name = "PLAYBOOK")]
    names: Vec<String>,

    /// More folders of modules, between colons
    #[arg(short = 'M', long, value_name = "FOLDERS")]
    module_path: Vec<String>,

    #[command(flatten)]
    project: project::Arguments,
}

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy check -i hosts.ini site.yml")]
pub struct Check {
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Report,

    /// A file of known findings, which do not count
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write all that is found to the baseline first
    #[arg(long, requires = "baseline")]
    update_baseline: bool,

    #[command(flatten)]
    playbooks: Playbooks,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Report {
    Text,
    Json,
    Sarif,
}

#[derive(Args, Debug)]
#[command(after_help = "Example:\n  understudy graph --format dot site.yml | dot -Tsvg > site.svg")]
pub struct Graph {
    /// The language of the drawing
    #[arg(long, value_enum, default_value = "mermaid")]
    format: Format,

    #[command(flatten)]
    playbooks: Playbooks,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Mermaid,
    Dot,
}

impl Playbooks {
    fn open(&self) -> Result<Run> {
        let first = self.names.first().map(|name| to_path(name)).filter(|path| path.exists());
        Run::new(
            self.project.open(first.as_deref().and_then(Path::parent), &self.module_path)?,
            Options::default(),
        )
    }
}

pub fn check(Check { playbooks, format, baseline, update_baseline }: Check) -> Result<ExitCode> {
    let mut findings = playbooks.open()?.check(&playbooks.names);
    if let Some(baseline) = &baseline {
        if update_baseline {
            findings.write_baseline(baseline)?;
        }
        findings.accept(baseline)?;
    }
    print_lines(match format {
        Report::Text => findings.lines(),
        Report::Json => vec![format!("{:#}", findings.json())],
        Report::Sarif => vec![format!("{:#}", findings.sarif())],
    })?;
    Ok(if findings.has_errors() { Exit::PlaybookMistake } else { Exit::Success }.code().into())
}

pub fn graph(Graph { playbooks, format }: Graph) -> Result<ExitCode> {
    let notation = match format {
        Format::Mermaid => Notation::Mermaid,
        Format::Dot => Notation::Dot,
    };
    let run = playbooks.open()?;
    let lines = run.draw(&playbooks.names, notation);
    project::print_warnings(&run.project().settings);
    print_lines(lines?)?;
    Ok(ExitCode::SUCCESS)
}
