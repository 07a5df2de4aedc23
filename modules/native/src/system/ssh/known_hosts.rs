//! `known_hosts`. ssh-keygen does the matching, since a line may hold patterns or a hash.

use std::fs;
use std::path::{Path, PathBuf};

use machine::paths;
use wire::arguments;
use wire::arguments::json;
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::process::Command;
use crate::process::Output;
use crate::support::attributes::Attributes;
use crate::support::presence::Presence;
use crate::support::tools::tool;
use crate::support::{configuration, probe};

arguments! {
    #[derive(serde::Serialize)]
    pub struct KnownHosts {
        name | host: String,
        key: Option<String>,
        #[serde(skip)]
        path: PathBuf = "~/.ssh/known_hosts",
        hash_host: bool = false,
        state: Presence = "present",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry<'a> {
    /// `@revoked`, `@cert-authority`, or nothing.
    marker: &'a str,
    /// `None` where they are hashed.
    hosts: Option<&'a str>,
    kind: &'a str,
    key: &'a str,
}

impl<'a> Entry<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut words = line.split_whitespace().peekable();
        let marker = words.next_if(|word| word.starts_with('@')).unwrap_or_default();
        let hosts = Some(words.next()?).filter(|hosts| !hosts.starts_with("|1|"));
        Some(Self { marker, hosts, kind: words.next()?, key: words.next()? })
    }
}

impl Run for KnownHosts {
    const PROPERTIES: &[Property] = &[Property::CheckMode];

    fn run(self, context: &Context) -> Result<Outcome> {
        let key = self.key.as_deref().filter(|key| !key.is_empty());
        if key.is_none() && self.state == Presence::Present {
            return Err(Stop::failed("No key specified when adding a host"));
        }
        let key = key.map(|key| self.prepare(context, key)).transpose()?;
        let before = configuration::read(&self.path)?.replace("\r\n", "\n");
        let found = self.lines_for_host(context, &self.path)?;
        let after = self.edited(&before, &found, key.as_deref());
        let path = paths::text(&self.path);
        let diff = json!({
            "before_header": if self.path.exists() { &path } else { "/dev/null" },
            "after_header": path,
            "before": before,
            "after": after.as_ref().unwrap_or(&before),
        });
        let mut outcome = Outcome::new(after.is_some()).with("diff", diff);
        let is_moot = self.state == Presence::Absent && key.is_some() && found.is_empty();
        if context.check_mode() && !is_moot {
            return Ok(outcome);
        }
        match after {
            Some(_) if key.is_none() => {
                self.keygen(context, "-R", &self.path)?.run_checked()?;
            }
            // A symlink is replaced, since its owner could aim it at any file.
            Some(after) => {
                configuration::write_with(context, &self.path, &after, Attributes::default())?;
            }
            None => {}
        }
        outcome.keys.extend(probe::entries(json!(self)));
        Ok(outcome.with("path", path))
    }
}

impl KnownHosts {
    fn keygen<'a>(&self, context: &'a Context, verb: &str, file: &Path) -> Result<Command<'a>> {
        Ok(tool(context, "ssh-keygen")?.args([verb, &self.name.to_lowercase(), "-f"]).arg(file))
    }

    /// Checks that the key is the host's, and hashes its name if that is asked for.
    fn prepare(&self, context: &Context, key: &str) -> Result<String> {
        if self.name.contains(',') {
            return Err(Stop::failed(
                "Comma separated list of names is not supported. Please pass a single name to \
                 lookup in the known_hosts file.",
            ));
        }
        let doing = || "Failed to write the key to a temporary file";
        let file = tempfile::NamedTempFile::new().or_fail(doing)?;
        let key = format!("{}\n", key.trim_end());
        fs::write(&file, pycompat::codec::to_bytes(&key)).or_fail(doing)?;
        let search = self.keygen(context, "-F", file.path())?.args(self.hash_host.then_some("-H"));
        let Output { stdout: printed, rc, .. } = search.run()?;
        let found: Vec<_> = printed.lines().filter(|line| !line.starts_with('#')).collect();
        let mismatch = "Host parameter does not match hashed host field in supplied key";
        let first = found.first().ok_or_else(|| Stop::failed(mismatch).with("rc", rc))?;
        // A line with a marker keeps its pattern.
        let is_hashed = self.hash_host && !first.starts_with('@');
        Ok(if is_hashed { configuration::join_lines(found) } else { key })
    }

    /// Their places, from 0.
    fn lines_for_host(&self, context: &Context, file: &Path) -> Result<Vec<usize>> {
        if !file.exists() {
            return Ok(Vec::new());
        }
        let output = self.keygen(context, "-F", file)?.run()?;
        if output.rc > 1 {
            return Err(output.failure(format!("ssh-keygen failed: {}", output.stderr)));
        }
        let place = |line: &str| {
            let (_, rest) = line.strip_prefix('#')?.split_once("found: line ")?;
            rest.split_whitespace().next()?.parse::<usize>().ok()?.checked_sub(1)
        };
        Ok(output.stdout.lines().filter_map(place).collect())
    }

    /// A host has one key of each type, and any number of marked ones.
    fn edited(&self, text: &str, found: &[usize], key: Option<&str>) -> Option<String> {
        let lines: Vec<_> = text.lines().collect();
        let without = |places: &[usize]| {
            let kept = lines.iter().enumerate().filter(|(place, _)| !places.contains(place));
            configuration::join_lines(kept.map(|(_, line)| line))
        };
        let old = found.iter().filter_map(|&it| Some((it, Entry::parse(lines.get(it)?)?)));
        let places = |test: &dyn Fn(Entry) -> bool| -> Vec<usize> {
            old.clone().filter(|(_, old)| test(*old)).map(|(place, _)| place).collect()
        };
        let Some(key) = key else {
            return (!found.is_empty()).then(|| without(&places(&|old| old.marker.is_empty())));
        };
        let given = key.lines().filter(|line| !line.starts_with('#'));
        let given: Vec<_> = given.filter_map(|line| Some((line, Entry::parse(line)?))).collect();
        let is_given = |old: Entry| given.iter().any(|(_, new)| old == *new);
        let (mut dropped, mut missing) = (Vec::new(), Vec::new());
        for &(line, new) in &given {
            let same = places(&|old| old == new);
            let is_rival =
                |old: Entry| old.kind == new.kind && [old.marker, new.marker] == ["", ""];
            let first = old.clone().find(|(_, old)| is_rival(*old));
            let rival = first.filter(|(_, old)| !is_given(*old)).map(|(place, _)| place);
            // `key` may have lines for other hosts too.
            let is_there = !same.is_empty() || lines.contains(&line);
            match self.state {
                Presence::Present if is_there && rival.is_none() => {}
                Presence::Present => {
                    dropped.extend(rival);
                    missing.push(line);
                }
                Presence::Absent if same.is_empty() => dropped.extend(rival),
                Presence::Absent => dropped.extend(same),
            }
        }
        let added = match missing.len() {
            0 if dropped.is_empty() => return None,
            all if all == given.len() => key.into(),
            _ => configuration::join_lines(missing),
        };
        Some(without(&dropped) + &added)
    }
}
