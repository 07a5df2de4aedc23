//! `unarchive`: offers the archive to the host, unless it is there already.

use connect::Call;
use dsl::value::Map;
use engine_core::{Fault, Result};

use super::source;
use crate::executor::Executor;
use crate::step::Step;

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    if step.text("copy").is_some() && step.text("remote_src").is_some() {
        return Err(Fault::failed("parameters are mutually exclusive: ('copy', 'remote_src')"));
    }
    let Some((name, _)) = step.text("src").zip(step.text("dest")) else {
        return Err(Fault::failed("src (or content) and dest are required"));
    };
    let is_on_host = step.flag_or("remote_src", !step.flag_or("copy", true)?)?;
    let mut call = Call::new(host.invocation("unarchive", &step.args));
    call.invocation.arguments.insert("remote_src".into(), is_on_host.into());
    if is_on_host {
        return host.call(call).await;
    }
    match step.find_file("files", &name) {
        Ok(path) => drop(call.attach(name, &source(step, &path).await?)),
        // A task that `creates` stops does not need its archive. The host tells which it is.
        Err(missing) if step.text("creates").is_some() => {
            let result = host.call(call).await?;
            let is_skipped = result.contains_key("skipped");
            return if is_skipped { Ok(result) } else { Err(missing) };
        }
        Err(missing) => return Err(missing),
    }
    host.call(call).await
}
