//! `uri`: offers the host the controller's files that the request's body names.

use connect::Call;
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::Result;

use super::source;
use crate::executor::Executor;
use crate::step::Step;

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    if step.check_mode {
        let message = "This action (uri) does not support check mode.";
        return Ok(map! { "skipped" => true, "changed" => false, "msg" => message });
    }
    let names = if step.flag_or("remote_src", false)? { Vec::new() } else { named_files(step) };
    if names.is_empty() {
        return host.run_module("uri", &step.args).await;
    }
    let mut call = Call::new(host.invocation("uri", &step.args));
    for name in names {
        let file = source(step, &step.find_file("files", &name)?).await?;
        call.attach(name, &file);
    }
    host.call(call).await
}

fn named_files(step: &Step) -> Vec<String> {
    let is_multipart = step.text("body_format").is_some_and(|format| format == "form-multipart");
    let fields = step.args.get("body").and_then(Value::as_map).filter(|_| is_multipart);
    let without_content = |field: &&Value| !field.get("content").is_some_and(Value::is_truthy);
    let parts = fields.into_iter().flat_map(Map::values).filter(without_content);
    let parts = parts.filter_map(|field| Some(field.get("filename")?.as_str()?.to_owned()));
    step.text("src").into_iter().chain(parts).filter(|name| !name.is_empty()).collect()
}
