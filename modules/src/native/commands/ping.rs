//! `ping`: shows that modules run.

use crate::arguments;
use crate::context::Context;
use crate::module::{Outcome, Result, Run, Stop};

arguments! {
    pub(super) struct Arguments {
        data: String = "pong",
    }
}

impl Run for Arguments {
    fn run(self, _: &Context) -> Result<Outcome> {
        if self.data == "crash" {
            return Err(Stop::failed("Task failed: Module failed: boom"));
        }
        Ok(Outcome::new(false).with("ping", self.data))
    }
}
