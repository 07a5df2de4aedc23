//! The flags that make runs take turns on a host.

use clap::Args;
use dsl::diagnostic::Result;
use dsl::settings::Settings;
use engine::queue::Options;

#[derive(Args, Clone, Debug, Default)]
#[group(id = "host-queue")]
#[command(next_help_heading = "Host queue")]
pub struct Arguments {
    /// Wait until no other queued run is on the hosts; fail if N runs are waiting already
    #[arg(long, value_name = "N", require_equals = true)]
    queue: Option<Option<usize>>,

    /// Give up after waiting this long (implies --queue)
    #[arg(long, value_name = "SECONDS")]
    queue_timeout: Option<f64>,
}

impl Arguments {
    pub fn options(&self, settings: &Settings) -> Result<Option<Options>> {
        Options::resolve(self.queue, self.queue_timeout, settings)
    }
}
