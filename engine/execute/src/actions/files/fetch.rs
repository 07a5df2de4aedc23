//! `fetch`: brings a file from a host. Where it is put is decided here, whatever the host says.

use std::fs::File;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use connect::{Call, room_for};
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use machine::checksum::Sums;
use machine::paths;
use pycompat::codec;
use pycompat::path::normalize;
use wire::arguments;
use wire::module::{OrFail, Stop};

use super::source_and_destination;
use crate::executor::Executor;
use crate::spool::Spool;
use crate::step::Step;

/// A host may send this much unasked, so that all but large files cost one round trip.
const UNANNOUNCED: u64 = 16 << 20;

arguments! {
    struct Fetch {
        src: String,
        dest: String,
        flat: bool = false,
        fail_on_missing: bool = true,
        validate_checksum: bool = true,
        _others: arguments::Others,
    }
}

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    if step.check_mode {
        let message = "check mode not (yet) supported for this module";
        return Ok(map! { "skipped" => true, "changed" => false, "msg" => message });
    }
    source_and_destination(step)?;
    for (name, word) in [("src", "source"), ("dest", "dest")] {
        if step.args.get(name).and_then(Value::as_str).is_none() {
            return Err(Fault::failed(format!(
                "Invalid type supplied for {word} option, it must be a string"
            )));
        }
    }
    let options: Fetch = step.parse_args()?;
    let source = expand(host, &options.src).await?;
    let dest = options.destination(step, &source)?;
    if dest.is_dir() {
        return Err(Fault::failed(format!(
            "calculated dest '{}' is an existing directory, use another path that does not point to an \
             existing directory",
            dest.display()
        )));
    }
    let doing = || format!("Could not write {}", dest.display());
    let spool = Spool::beside(&dest).or_fail(doing)?;
    let (known, sink) = (sums(&dest).await.ok(), spool.sink().or_fail(doing)?);
    let reply = receive(host, &options.src, known.as_ref(), sink).await?;
    let field = |key| reply.get(key).cloned().unwrap_or_default();
    match known {
        _ if field("missing").is_truthy() && !options.fail_on_missing => {
            Ok(map! { "changed" => false, "file" => source, "msg" => field("msg") })
        }
        _ if field("failed").is_truthy() => Err(Fault::failed(field("msg").to_string())),
        Some(sums) if !field("changed").is_truthy() => {
            Ok(describe(&dest, &sums, map! { "changed" => false, "file" => source }))
        }
        _ => options.keep(spool, &dest, &source, field("checksum")).await,
    }
}

/// The host must announce the size of a large file. It has to fit, and no more is taken.
async fn receive(
    host: &Executor<'_>,
    source: &str,
    known: Option<&Sums>,
    sink: Arc<File>,
) -> Result<Value> {
    let ask = |announced: Option<u64>| {
        let limit = announced.unwrap_or(UNANNOUNCED);
        let args = map! {
            "src" => source,
            "_known" => known.filter(|_| announced.is_none()).map(|sums| &*sums.sha1),
            "_limit" => limit,
            "_limit_is_a_guess" => announced.is_none(),
        };
        host.call(Call::new(host.invocation("fetch", &args)).fetching_into(sink.clone(), limit))
    };
    let reply = ask(None).await?;
    let Some(size) = reply.get("size").and_then(|size| u64::try_from(size.as_int()?).ok()) else {
        return Ok(reply.into());
    };
    match room_for(&sink) {
        Some(free) if size > free => Err(Fault::failed(format!(
            "{source} has {size} bytes, and the controller has room for {free}"
        ))),
        _ => Ok(ask(Some(size)).await?.into()),
    }
}

/// The path with `~` and `$NAME` as the host understands them.
async fn expand(host: &Executor<'_>, source: &str) -> Result<String> {
    if !source.starts_with('~') && !source.contains('$') {
        return Ok(source.into());
    }
    let args = map! { "src" => source, "_only_expand" => true };
    let reply = Value::from(host.call(Call::new(host.invocation("fetch", &args))).await?);
    // With `..` a host could reach the folder of another.
    let expanded = reply.get("file").and_then(Value::as_str);
    Ok(expanded.filter(|path| !path.split('/').any(|part| part == "..")).unwrap_or(source).into())
}

impl Fetch {
    fn destination(&self, step: &Step, source: &str) -> Result<PathBuf> {
        let playbook_dir = step.renderer.variable("playbook_dir")?.unwrap_or_default().to_string();
        let dest = normalize(
            &codec::to_path(&playbook_dir).join(machine::accounts::expand_home(&self.dest)),
        );
        let below = match self.flat {
            true if self.dest.ends_with('/') => pycompat::path::split(source).1.to_owned(),
            true if dest.is_dir() => {
                return Err(Fault::failed(
                    "dest is an existing directory, use a trailing slash if you want to fetch src into that directory",
                ));
            }
            true => return Ok(dest),
            false => format!("{}/{source}", step.site.host),
        };
        confine(&dest, &below)
    }

    async fn keep(&self, spool: Spool, dest: &Path, source: &str, promised: Value) -> Result<Map> {
        let sums = sums(spool.path()).await?;
        let is_whole = promised.as_str() == Some(&sums.sha1);
        let keys = map! { "changed" => true, "file" => source, "remote_md5sum" => Value::Null, "remote_checksum" => promised };
        let result = describe(dest, &sums, keys);
        if self.validate_checksum && !is_whole {
            let mut keys = result;
            keys.insert("changed".into(), false.into());
            return Err(Fault::Failed { message: "checksum mismatch".into(), keys });
        }
        spool.install().or_fail(|| format!("Could not write {}", dest.display()))?;
        Ok(result)
    }
}

/// `below` comes from a host's name and a host's path, and neither may lead out of `dest`.
fn confine(dest: &Path, below: &str) -> Result<PathBuf> {
    let below = normalize(&codec::to_path(below.trim_start_matches('/')));
    if below.components().next().is_none_or(|first| first == Component::ParentDir) {
        let (dest, path) = (dest.display(), normalize(&dest.join(&below)));
        return Err(Fault::failed(format!(
            "Detected directory traversal, expected to be contained in '{dest}' but got '{}'",
            path.display()
        )));
    }
    Ok(dest.join(below))
}

async fn sums(path: &Path) -> std::result::Result<Sums, Stop> {
    let doing = || format!("Could not read {}", path.display());
    let file = File::open(path).or_fail(doing)?;
    tokio::task::spawn_blocking(|| Sums::of(file)).await.or_fail(doing)?.or_fail(doing)
}

fn describe(dest: &Path, sums: &Sums, mut result: Map) -> Map {
    result.extend(
        map! { "dest" => paths::text(dest), "md5sum" => &*sums.md5, "checksum" => &*sums.sha1 },
    );
    result
}

#[cfg(test)]
mod tests {
    use super::{Path, confine};

    #[test]
    fn nothing_leads_out_of_the_destination() {
        let dest = Path::new("/out");
        assert_eq!(confine(dest, "web//etc/../hosts").unwrap(), Path::new("/out/web/hosts"));
        assert_eq!(confine(dest, "/web/a").unwrap(), Path::new("/out/web/a"));
        for below in ["web/../../a", "../web/a", "..", "", "web/.."] {
            assert!(confine(dest, below).is_err(), "{below}");
        }
    }
}
