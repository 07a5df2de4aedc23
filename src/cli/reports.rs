//! The flags that show a run in other ways than the ordinary output.

use std::path::PathBuf;

use clap::Args;
use engine::Selection;

#[derive(Args, Clone, Debug, Default)]
#[group(id = "reports")]
#[command(next_help_heading = "Reports")]
pub struct Arguments {
    /// Show what commands print as it comes
    #[arg(long)]
    follow: bool,

    /// List the slowest tasks and hosts at the end
    #[arg(long)]
    profile: bool,

    /// Write an HTML page with the failures, a timeline and the diffs
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write each event as a line of JSON
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,

    /// On a terminal, leave out the view of the hosts at work
    #[arg(long)]
    no_live: bool,
}

impl Arguments {
    pub fn selection(&self) -> Selection {
        let Self { follow, profile, report, junit, events, no_live } = self.clone();
        Selection { no_live, follow, profile, events, junit, report, tree: None }
    }
}
