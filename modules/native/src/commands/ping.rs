//! `ping`: shows that modules run.

use wire::arguments;
use wire::module::{Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;

arguments! {
    pub(super) struct Arguments {
        data: String = "pong",
    }
}

impl Run for Arguments {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::OnlyReads, Property::NeverDeclines];

    fn run(self, context: &Context) -> Result<Outcome> {
        match self.data.as_str() {
            "crash" if !context.behaviours().reworded_module_errors => {
                Err(Stop::failed("MODULE FAILURE")
                    .with("rc", 1)
                    .with("module_stdout", "")
                    .with("module_stderr", "Exception: boom\n"))
            }
            "crash" => Err(Stop::failed("Task failed: Module failed: boom")),
            data => Ok(Outcome::new(false).with("ping", data)),
        }
    }
}
