//! `copy`: describes the controller's files to the host, which asks for those that it lacks.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use connect::{Call, Source};
use dsl::map;
use dsl::template::formats::{JsonStyle, write_json};
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use machine::{PERMISSIONS, paths};
use pycompat::codec;
use wire::arguments::json;
use wire::upload::{Layout, Upload};

use super::source;
use super::tree::Tree;
use crate::executor::Executor;
use crate::step::Step;

/// The arguments that only the controller acts on. `content` may be a secret, and is never echoed.
const OWN_ARGUMENTS: [&str; 3] = ["src", "content", "decrypt"];

/// One file on its way to a host.
pub(super) struct Parcel {
    /// Its path below `dest`, if that is a folder.
    pub name: String,
    pub source: Source,
    pub mode: u32,
}

impl Parcel {
    /// Takes the name and the permissions of the file at `path`.
    pub(super) fn like(path: &Path, source: Source) -> Self {
        let name = codec::from_os(path.file_name().unwrap_or_default());
        Self { name, source, mode: path.metadata().map_or(0o600, |it| it.mode() & PERMISSIONS) }
    }
}

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    let content = step.given("content");
    let name = step.text("src").filter(|name| !name.is_empty());
    let dest = step.text("dest").unwrap_or_default();
    match (name, content) {
        (None, None) => Err(Fault::failed("src (or content) is required")),
        _ if dest.is_empty() => Err(Fault::failed("dest is required")),
        (Some(_), Some(_)) => Err(Fault::failed("src and content are mutually exclusive")),
        (None, Some(_)) if dest.ends_with('/') => {
            Err(Fault::failed("can not use content with a dir as dest"))
        }
        (None, Some(content)) => {
            let parcel = Parcel { name: "content".into(), source: bytes_of(content)?, mode: 0o600 };
            send(step, host, &[], "content".into(), Layout::Content, vec![parcel]).await
        }
        (Some(_), None) if step.flag_or("remote_src", false)? => {
            let mut args = step.args.clone();
            args.retain(|name, _| !matches!(name.as_str(), Some("content" | "decrypt")));
            host.call(Call::new(host.invocation("copy", &args))).await
        }
        (Some(name), None) => send_path(step, host, &name).await,
    }
}

fn bytes_of(content: &Value) -> Result<Source> {
    let text = match content {
        Value::List(_) | Value::Map(_) => write_json(content, &JsonStyle::ONE_LINE)?,
        _ => content.to_string(),
    };
    Ok(Source::bytes(&*codec::to_bytes(&text)))
}

async fn send_path(step: &Step, host: &Executor<'_>, name: &str) -> Result<Map> {
    let path = step.find_file("files", name)?;
    if !path.is_dir() {
        let parcel = Parcel::like(&path, source(step, &path).await?);
        return send(step, host, &[], paths::text(&path), Layout::File, vec![parcel]).await;
    }
    // As with rsync, a final slash means what the folder holds, and not the folder. So does a
    // final dot, though in Ansible not that of an absolute path.
    let is_dot = name == "." || name.ends_with("/.") && !name.starts_with('/');
    let is_contents = name.ends_with('/') || is_dot;
    let top = path.file_name().filter(|_| !is_contents).unwrap_or_default();
    let Tree { files, folders, links } =
        Tree::read(&path, top.as_ref(), step.flag_or("local_follow", true)?)?;
    let (mut parcels, mut held) = (Vec::new(), 0);
    for (name, file) in files {
        let source = source(step, &file).await?.among_many(&mut held);
        parcels.push(Parcel { name, ..Parcel::like(&file, source) });
    }
    let origin =
        paths::text(&path).trim_end_matches('/').to_owned() + if is_contents { "/" } else { "" };
    send(step, host, &[], origin, Layout::Tree { folders, links }, parcels).await
}

/// Runs the `copy` module with the task's arguments, but for those in `withheld`.
pub(super) async fn send(
    step: &Step,
    host: &Executor<'_>,
    withheld: &[&str],
    origin: String,
    layout: Layout,
    parcels: Vec<Parcel>,
) -> Result<Map> {
    let mut args = step.args.clone();
    args.retain(|name, _| {
        !OWN_ARGUMENTS.iter().chain(withheld).any(|own| name.as_str() == Some(own))
    });
    let mut call = Call::new(host.invocation("copy", &args));
    let mut dest = step.text("dest").unwrap_or_default();
    if matches!(layout, Layout::Tree { .. }) && !dest.ends_with('/') {
        dest.push('/');
    }
    let summary = map! { "dest" => dest, "src" => origin.as_str() };
    let modes = parcels.iter().map(|parcel| parcel.mode).collect();
    call.invocation.arguments.insert("_upload".into(), json!(Upload { origin, layout, modes }));
    for Parcel { name, source, .. } in parcels {
        call.attach(name, &source);
    }
    let mut result = host.call(call).await?;
    if !["diff", "failed"].iter().any(|&key| result.contains_key(key)) {
        result.extend(summary);
    }
    Ok(result)
}
