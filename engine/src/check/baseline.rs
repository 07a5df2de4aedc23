//! A file of the findings that a team has accepted, so that only new ones fail a check.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use dsl::diagnostic::{Diagnostic, Result, Secrecy};
use dsl::loader::{decode_document, unreadable};
use pycompat::codec::from_os;
use pycompat::path::normalize;
use serde_json::{Value as Json, json};

use super::Findings;
use super::findings::Finding;

const VERSION: u64 = 1;
/// The fields of an entry that a finding must match. Its `message` is for people.
const KEY: [&str; 4] = ["file", "rule", "severity", "fingerprint"];

type Key = [String; 4];

impl Findings {
    /// Each entry accepts one finding.
    pub fn accept(&mut self, baseline: &Path) -> Result<()> {
        let (mut left, folder) = (read(baseline)?, self.folder_of(baseline));
        for finding in &mut self.all {
            let count = left.get_mut(&key(finding, &folder)).filter(|count| **count > 0);
            finding.is_accepted = count.map(|count| *count -= 1).is_some();
        }
        self.mended = Some(left.values().sum());
        Ok(())
    }

    /// Accepts all that has been found.
    pub fn write_baseline(&self, baseline: &Path) -> Result<()> {
        let folder = self.folder_of(baseline);
        let entry = |finding: &Finding| {
            let message = finding.problem.masked().message;
            (key(finding, &folder), message.replace(&format!("{}/", from_os(&self.root)), ""))
        };
        let entries = itertools::sorted(self.all.iter().map(entry)).map(|(key, message)| {
            Json::from_iter(KEY.into_iter().zip(key).chain([("message", message)]))
        });
        let content = json!({ "version": VERSION, "findings": Vec::from_iter(entries) });
        fs::write(baseline, format!("{content:#}\n")).map_err(|error| {
            Diagnostic::new(format!("Cannot write the baseline {}: {error}", baseline.display()))
        })
    }

    fn folder_of(&self, baseline: &Path) -> PathBuf {
        normalize(&self.root.join(baseline).join(".."))
    }
}

fn key(finding: &Finding, folder: &Path) -> Key {
    let file = finding.problem.span.as_ref().map(|span| relative(&span.source.path, folder));
    let (rule, severity) = (finding.rule.name(), finding.severity.name());
    [file.unwrap_or_default(), rule.into(), severity.into(), finding.fingerprint()]
}

/// A baseline holds wherever its repository is checked out.
fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
    from_os(up.chain(path.components().skip(shared)).collect::<PathBuf>())
}

fn read(baseline: &Path) -> Result<BTreeMap<Key, usize>> {
    let remedy = "write it anew with --update-baseline";
    let refuse = |why: String| {
        Diagnostic::new(format!("The baseline {} {why}.", baseline.display())).with_help(remedy)
    };
    let bytes =
        fs::read(baseline).map_err(|error| unreadable(baseline, &error).with_help(remedy))?;
    let content: Json =
        serde_json::from_str(&decode_document(baseline, &bytes, Secrecy::Plain)?.text)
            .map_err(|error| refuse(format!("is no valid JSON: {error}")))?;
    if content["version"] != VERSION {
        let found = &content["version"];
        return Err(refuse(format!(
            "has version {found}, and this Understudy reads version {VERSION}"
        )));
    }
    let entries =
        content["findings"].as_array().ok_or_else(|| refuse("has no list of 'findings'".into()))?;
    let mut counts = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(field) = KEY.into_iter().find(|field| !entry[field].is_string()) {
            return Err(refuse(format!("has no '{field}' in its finding {}", index + 1)));
        }
        *counts.entry(KEY.map(|it| entry[it].as_str().unwrap_or_default().into())).or_default() +=
            1;
    }
    Ok(counts)
}
