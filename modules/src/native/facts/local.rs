//! Facts that the host's owner supplies: `facts.d`, facter and ohai.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use pycompat::configparser::{Dialect, Document};
use serde_json::{Value as Json, json};

use super::probe;
use crate::context::Context;
use crate::module::Object;
use crate::process::Command;

/// A file that cannot be used gives a warning, and the warning is its fact.
pub fn collect(context: &Context, folder: &Path) -> Json {
    let mut facts = Object::new();
    for file in probe::list(folder).iter().filter(|file| !file.starts_with('.')) {
        let Some(name) = file.strip_suffix(".fact") else { continue };
        let fact = load(context, &folder.join(file)).unwrap_or_else(|problem| {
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
        let failure = format!("Could not execute fact script ({shown})");
        let output = Command::new(context, path).run().map_err(|_| failure)?;
        let (rc, stderr) = (output.rc, output.stderr);
        if rc != 0 {
            return Err(format!(
                "Failure executing fact script ({shown}), rc: {rc}, err: {stderr}"
            ));
        }
        output.stdout
    };
    (serde_json::from_str(&text).ok().or_else(|| parse_ini(&text))).ok_or_else(|| {
        format!("error loading facts as JSON or ini - please check content: {shown}")
    })
}

fn parse_ini(text: &str) -> Option<Json> {
    let document = Document::parse(text, Dialect::default()).ok()?;
    let section = |name: &str| {
        let section = document.section(name)?;
        let entry = |key| Some((key, section.interpolate(section.get(key)?).ok()?));
        Some((name.to_owned(), section.keys().map(entry).collect::<Option<Json>>()?))
    };
    document.section_names().into_iter().map(section).collect()
}

pub fn facter(context: &Context) -> Json {
    let programs = ["facter", "/opt/puppetlabs/bin/facter"].into_iter();
    let mut printed = programs.filter_map(|it| probe::output(context, it, &["--puppet", "--json"]));
    prefixed("facter", printed.next())
}

pub fn ohai(context: &Context) -> Json {
    prefixed("ohai", probe::output(context, "ohai", &[]))
}

fn prefixed(prefix: &str, printed: Option<String>) -> Json {
    let facts: Option<Object> = printed.and_then(|text| serde_json::from_str(&text).ok());
    facts.into_iter().flatten().map(|(name, value)| (format!("{prefix}_{name}"), value)).collect()
}

#[cfg(test)]
mod tests {
    use super::{json, parse_ini};

    #[test]
    fn ini_is_read_as_python_reads_it() {
        let text = "[DEFAULT]\nz: 0\n[one]\n; note\nKey = a=b\n  more\n[two]\nz=1\n";
        let expected = json!({ "one": { "z": "0", "key": "a=b\nmore" }, "two": { "z": "1" } });
        assert_eq!(parse_ini(text), Some(expected));
        assert_eq!(parse_ini(""), Some(json!({})));
        for bad in ["a=1", "[a]\nword", "[a]\n[a]", "[a]\nb=1\nB=2"] {
            assert_eq!(parse_ini(bad), None, "{bad}");
        }
    }
}
