//! `understudy jobs`: the background jobs of an inventory's hosts.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand};
use dsl::diagnostic::Diagnostic;
use engine::fleet::{Errand, Extent, KEPT_FOR, Order, Stream};
use engine::run::{Options, Run};
use engine::terminal::harmless;

use super::{connection, project};

#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  understudy jobs list -i hosts.ini\n  \
    understudy jobs logs --follow j271828182845.904523 -i hosts.ini\n  \
    understudy jobs kill backup -i hosts.ini -l db1 --become")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show jobs and how they stand
    #[command(after_help = "Example:\n  understudy jobs list web -i hosts.ini")]
    List(Scope),
    /// Print what jobs have printed
    #[command(after_help = "Example:\n  understudy jobs logs --follow backup -i hosts.ini")]
    Logs {
        /// Go on until the jobs have ended
        #[arg(short, long)]
        follow: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Wait for jobs (by default all that run), and fail unless all succeed
    #[command(after_help = "Example:\n  understudy jobs wait --within 15m -i hosts.ini")]
    Wait {
        /// Stop waiting after this long, such as 90, 15m or 2h
        #[arg(long, value_name = "TIME", value_parser = duration)]
        within: Option<Duration>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Stop jobs with all their processes ('all' stops every job)
    #[command(after_help = "Example:\n  understudy jobs kill backup -i hosts.ini")]
    #[command(mut_arg("words", |words| words.required(true)))]
    Kill(Scope),
    /// Remove the records of jobs that have ended
    #[command(after_help = "Example:\n  understudy jobs prune --older-than 12h -i hosts.ini")]
    Prune {
        /// Only those that ended this long ago, such as 0, 12h or 30d [default: 7d]
        #[arg(long, value_name = "TIME", value_parser = duration)]
        older_than: Option<Duration>,
        #[command(flatten)]
        scope: Scope,
    },
}

#[derive(Args, Debug)]
struct Scope {
    /// Job ids, job names and host patterns; name=NAME is a job even if hosts are called so
    #[arg(value_name = "JOB|HOSTS")]
    words: Vec<String>,

    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,

    /// Where the hosts keep their records, if not in ansible_async_dir
    #[arg(long, value_name = "FOLDER")]
    async_dir: Option<String>,

    #[command(flatten)]
    project: project::Arguments,

    #[command(flatten)]
    connection: connection::Arguments,
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Diagnostic> {
    let (order, scope) = match arguments.command {
        Command::List(scope) => (Order::List, scope),
        Command::Logs { follow: true, scope } => (Order::Logs(Extent::ToTheEnd), scope),
        Command::Logs { follow: false, scope } => (Order::Logs(Extent::SoFar), scope),
        Command::Wait { within, scope } => (Order::Wait { timeout: within }, scope),
        Command::Kill(scope) => (Order::Kill, scope),
        Command::Prune { older_than, scope } => {
            (Order::Prune { age: older_than.unwrap_or(KEPT_FOR) }, scope)
        }
    };
    let project = scope.project.open(None, &[])?;
    let settings = project.settings.clone();
    project::print_warnings(&settings);
    let options =
        Options { connection: scope.connection.defaults(&settings)?, ..Options::default() };
    let (words, folder) = (&scope.words, scope.async_dir.as_deref());
    let errand =
        Errand { order, words, folder, sink: if scope.json { None } else { Some(&print) } };
    let survey = Run::new(project, options).and_then(|run| errand.execute(&run, crate::AGENTS));
    project::print_warnings(&settings);

    let survey = survey?;
    print(Stream::Stdout, if scope.json { survey.json() } else { survey.table() }.as_bytes());
    survey
        .complaints()
        .iter()
        .for_each(|line| print(Stream::Stderr, format!("{line}\n").as_bytes()));
    Ok(survey.exit().code().into())
}

/// With nobody left to read, as after `| head`, there is no point in following a log.
fn print(stream: Stream, bytes: &[u8]) {
    let written = match stream {
        Stream::Stdout => write(io::stdout(), bytes),
        Stream::Stderr => write(io::stderr(), bytes),
    };
    if written.is_err() {
        std::process::exit(1);
    }
}

/// A file or a pipe gets a log as it is, but a host gets no control of a terminal.
fn write(mut output: impl Write + IsTerminal, bytes: &[u8]) -> io::Result<()> {
    match output.is_terminal() {
        true => output.write_all(harmless(&String::from_utf8_lossy(bytes)).as_bytes())?,
        false => output.write_all(bytes)?,
    }
    output.flush()
}

fn duration(text: &str) -> Result<Duration, String> {
    let units = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400), ("", 1)];
    let seconds = units.iter().find_map(|(suffix, unit)| {
        text.strip_suffix(suffix)?.parse::<u32>().ok().map(|count| u64::from(count) * unit)
    });
    seconds.map(Duration::from_secs).ok_or_else(|| "write a whole number, with s, m, h or d".into())
}
