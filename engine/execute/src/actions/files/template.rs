//! `template`: renders a file, and copies the result.

use connect::Source;
use dsl::template::Syntax;
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use machine::paths;
use plugins::lookups::TemplateFile;
use pycompat::codec::Codec;
use wire::upload::Layout;

use super::copy::{Parcel, send};
use super::source_and_destination;
use crate::executor::Executor;
use crate::step::Step;

const OWN_ARGUMENTS: [&str; 10] = [
    "block_start_string",
    "block_end_string",
    "variable_start_string",
    "variable_end_string",
    "comment_start_string",
    "comment_end_string",
    "trim_blocks",
    "lstrip_blocks",
    "newline_sequence",
    "output_encoding",
];

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    if step.text("state").is_some() {
        return Err(Fault::failed("'state' cannot be specified on a template"));
    }
    let (name, dest) = source_and_destination(step)?;
    let encoding = step.text("output_encoding").filter(|name| !name.is_empty());
    let codec = Codec::named(encoding.as_deref().unwrap_or("utf-8")).map_err(Fault::failed)?;
    let syntax = Syntax::from_options(&step.args)?;
    let path = step.find_file("templates", &name)?;
    let file = TemplateFile { name: &name, path: &path, destination: Some(&dest), syntax };
    let rendered = match file.render(&step.renderer)? {
        Value::Null => String::new(),
        rendered => rendered.to_string(),
    };
    let parcel =
        Parcel::like(&path, Source::bytes(codec.encode(&rendered).map_err(Fault::failed)?));
    send(step, host, &OWN_ARGUMENTS, paths::text(&path), Layout::File, vec![parcel]).await
}
