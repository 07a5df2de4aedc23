//! `raw`: a command for the login's shell, with no agent.

use dsl::map;
use dsl::parser::key_value::FREE_FORM;
use dsl::value::Map;
use engine_core::{Fault, Result};
use pycompat::codec::from_vec;
use wire::output::WRITER_CUT_OFF;

use crate::executor::Executor;
use crate::step::Step;

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    if !step.environment.is_empty() {
        step.warn("raw module does not support the environment keyword");
    }
    if step.check_mode {
        return Ok(map! { "changed" => false, "skipped" => true });
    }
    let command =
        step.text(FREE_FORM).ok_or_else(|| Fault::failed("raw needs a command to run"))?;
    let executable = step.text("executable").filter(|executable| !executable.is_empty());
    let output = host.reach()?.raw(&command, executable.as_deref()).await?;

    let mut result = map! {
        "rc" => output.status,
        "stdout" => from_vec(output.stdout),
        "stderr" => from_vec(output.stderr),
        "changed" => true,
    };
    if output.was_cut_off {
        result.extend(map! { "output_truncated" => true });
        step.warn(WRITER_CUT_OFF);
    }
    if output.status != 0 {
        result.extend(map! { "failed" => true, "msg" => "non-zero return code" });
    }
    Ok(result)
}
