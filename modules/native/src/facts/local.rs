//! Facts that the host's owner supplies: `facts.d`, facter and ohai.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use pycompat::codec;
use pycompat::configparser::{Dialect, Document};
use serde_json::{Value as Json, json};
use wire::module::Object;

use crate::context::Context;
use crate::process::{self, Command};
use crate::support::probe;

/// A file that cannot be used gives a warning, and the warning is its fact.
pub fn collect(context: &Context, folder: &Path) -> Json {
    let mut facts = Object::new();
    for file in probe::list(folder).iter().filter(|file| !file.starts_with('.')) {
        let Some(name) = file.strip_suffix(".fact") else { continue };
        let fact = load(context, &folder.join(codec::to_os(file))).unwrap_or_else(|problem| {
            context.warn(&problem);
            problem.into()
        });
        facts.insert(name.into(), fact);
    }
    json!({ "local": facts })
}

fn load(context: &Context, path: &Path) -> Result<Json, String> {
    let shown = path.display();
    let metadata =
        fs::metadata(path).map_err(|error| format!("Could not stat fact ({shown}): {error}"))?;
    let text = if metadata.permissions().mode() & 0o100 == 0 {
        probe::read_or_empty(path)
    } else {
        let output = context.require_turn().and_then(|()| Command::new(context, path).run());
        let output = output.map_err(|_| format!("Could not execute fact script ({shown})"))?;
        let (rc, stderr) = (output.rc, output.stderr);
        if rc != 0 {
            return Err(format!(
                "Failure executing fact script ({shown}), rc: {rc}, err: {stderr}"
            ));
        }
        output.stdout
    };
    pycompat::json::parse(&text).or_else(|_| parse_ini(&text, path))
}

fn parse_ini(text: &str, path: &Path) -> Result<Json, String> {
    let refusal = |formats| {
        format!("error loading facts as {formats} - please check content: {}", path.display())
    };
    let document = Document::parse(text, Dialect::default()).map_err(|_| refusal("JSON or ini"))?;
    let mut facts = Object::new();
    for name in document.section_names() {
        let Some(section) = document.section(name) else { continue };
        let entry = |key| Ok((key, section.interpolate(section.get(key).unwrap_or_default())?));
        let entries: Result<Json, String> = section.keys().map(entry).collect();
        facts
            .insert(name.into(), entries.map_err(|cause| format!("{} ({cause})", refusal("ini")))?);
    }
    Ok(facts.into())
}

pub fn facter(context: &Context) -> Json {
    let programs = ["facter", "/opt/puppetlabs/bin/facter"].into_iter();
    let mut printed = programs.filter_map(|it| output(context, it, &["--puppet", "--json"]));
    prefixed("facter", printed.next())
}

pub fn ohai(context: &Context) -> Json {
    prefixed("ohai", output(context, "ohai", &[]))
}

/// These programs run the owner's scripts too, which may do anything.
fn output(context: &Context, program: &str, arguments: &[&str]) -> Option<String> {
    process::which(context, program)?;
    context.require_turn().ok()?;
    probe::output(context, program, arguments)
}

fn prefixed(prefix: &str, printed: Option<String>) -> Json {
    let facts = printed.and_then(|text| pycompat::json::parse(&text).ok()).map(probe::entries);
    facts.into_iter().flatten().map(|(name, value)| (format!("{prefix}_{name}"), value)).collect()
}

#[cfg(test)]
mod tests {
    use super::{Json, json};

    fn parse_ini(text: &str) -> Option<Json> {
        super::parse_ini(text, "a.fact".as_ref()).ok()
    }

    #[test]
    fn ini_is_read_as_python_reads_it() {
        let text = "[DEFAULT]\nz: 0\n[one]\n; note\nKey = a=b\n  more\n[two]\nz=1\n";
        let expected = json!({ "one": { "z": "0", "key": "a=b\nmore" }, "two": { "z": "1" } });
        assert_eq!(parse_ini(text), Some(expected));
        assert_eq!(parse_ini(""), Some(json!({})));
        for bad in ["a=1", "[a]\nword", "[a]\n[a]", "[a]\nb=1\nB=2", "[a]\nb=5%"] {
            assert_eq!(parse_ini(bad), None, "{bad}");
        }
    }
}
