//! `assemble`: one file from the fragments in a folder.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use pycompat::codec;
use pycompat::regex::Regex;

use super::copy::{summary, usual_model};
use crate::arguments;
use crate::arguments::{Unused, json};
use crate::context::Context;
use crate::module::{OrFail, Outcome, Result, Run, Stop};
use crate::support::checksum::Sums;
use crate::support::replace::{Model, Replaced, Writing};
use crate::support::{diff, paths};

arguments! {
    /// Which files of a folder are fragments, and what goes between them.
    pub struct Fragments {
        delimiter: Option<String>,
        regexp: Option<String>,
        ignore_hidden: bool = false,
    }
}

arguments! {
    pub struct Assemble {
        src: PathBuf,
        dest: PathBuf,
        remote_src: bool = true,
        decrypt: Unused,
        fragments: Fragments,
        writing: Writing,
    }
}

impl Run for Assemble {
    fn run(mut self, context: &Context) -> Result<Outcome> {
        if !self.remote_src {
            paths::expand_as_action(context, "dest", &mut self.dest);
        }
        if self.dest.is_dir() {
            return Err(Stop::failed(format!("dest {} is a directory", self.dest.display())));
        }
        let content = self.content(context)?;
        let sums = Sums::of(content.as_slice()).or_fail(String::new)?;
        let differs = !paths::holds(&self.dest, Some(content.len() as u64), &sums.sha1);
        let mut outcome =
            summary(differs, &self.dest, Some(&sums)).with("src", paths::text(&self.src));
        if self.remote_src {
            outcome.set("msg", "OK");
        }
        if (differs || !self.remote_src) && context.wants_diff() {
            let header = paths::text(&self.dest);
            let before = File::open(&self.dest).ok().map(|file| (header.as_str(), file));
            outcome.set("diff", diff::files(before, (&header, content.as_slice())));
        }
        if differs {
            let replaced = self.write(context, &content)?;
            replaced.report(&mut outcome, "backup_file");
            if let Some(it) = replaced.validation.filter(|_| self.remote_src) {
                let verdict = json!({"rc": it.rc, "stdout": it.stdout, "stderr": it.stderr});
                outcome.set("validation", verdict);
            }
        } else {
            outcome.changed = self.writing.attributes.apply(context, &self.dest)?.any();
        }
        Ok(outcome)
    }
}

impl Assemble {
    fn write(&self, context: &Context, content: &[u8]) -> Result<Replaced> {
        let Self { dest, writing, remote_src, .. } = self;
        if !context.check_mode() {
            let model = if *remote_src { Model::Predecessor } else { usual_model(dest) };
            let staged = writing.stage(context, dest, content)?;
            return writing.commit(context, staged.taking_after(model));
        } else if !remote_src || writing.validate.is_none() {
            return Ok(Replaced::default());
        }
        // Ansible validates the host's fragments in check mode too.
        let folder = paths::private_folder(context).or_fail(|| "Could not validate".into())?;
        let trial = Writing { validate: writing.validate.clone(), ..Writing::default() };
        let path = folder.path().join(dest.file_name().unwrap_or_default());
        trial.commit(context, trial.stage(context, &path, content)?)
    }

    /// Fragments that are on the controller come assembled.
    fn content(&self, context: &Context) -> Result<Vec<u8>> {
        if self.remote_src {
            let read = |path: &Path| {
                fs::read(path).or_fail(|| format!("Could not read {}", path.display()))
            };
            return self.fragments.join(&self.src, read);
        }
        let mut content = Vec::new();
        (context.open_attachment(0).and_then(|mut file| file.read_to_end(&mut content)))
            .or_fail(|| "Could not receive the fragments".into())?;
        Ok(content)
    }
}

impl Fragments {
    pub fn join(&self, folder: &Path, read: impl Fn(&Path) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let delimiter = self.delimiter.as_deref().filter(|text| !text.is_empty());
        let line = |text: String| if text.ends_with('\n') { text } else { text + "\n" };
        let delimiter = delimiter.map(unescape).map(line).unwrap_or_default();
        let (mut content, mut separator) = (Vec::new(), String::new());
        for path in self.list(folder)? {
            let fragment = read(&path)?;
            content.extend(codec::to_bytes(&separator).iter().chain(&fragment));
            separator = format!("{}{delimiter}", if fragment.ends_with(b"\n") { "" } else { "\n" });
        }
        Ok(content)
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        if !folder.is_dir() {
            let problem = if folder.exists() { "is not a directory" } else { "does not exist" };
            return Err(Stop::failed(format!("Source ({}) {problem}", folder.display())));
        }
        let pattern = self.regexp.as_deref().unwrap_or_default();
        let invalid = |error| Stop::failed(format!("Invalid Regexp ({error}) in \"{pattern}\""));
        let pattern = Regex::new(pattern).map_err(invalid)?;
        let mut fragments = Vec::new();
        for entry in
            fs::read_dir(folder).or_fail(|| format!("Could not read {}", folder.display()))?
        {
            let path = entry.or_fail(|| format!("Could not read {}", folder.display()))?.path();
            let name = codec::from_os(path.file_name().unwrap_or_default());
            let is_ignored = self.ignore_hidden && name.starts_with('.');
            if !is_ignored && path.is_file() && pattern.is_match(&name).map_err(invalid)? {
                fragments.push(path);
            }
        }
        fragments.sort();
        Ok(fragments)
    }
}

/// Reads the backslash escapes of a Python string.
fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let number =
            |digits: Option<&str>, radix| char::from_u32(u32::from_str_radix(digits?, radix).ok()?);
        let (character, length) = match after.chars().next() {
            Some('n') => (Some('\n'), 1),
            Some('t') => (Some('\t'), 1),
            Some('r') => (Some('\r'), 1),
            Some('f') => (Some('\x0c'), 1),
            Some(literal @ ('\\' | '\'' | '"')) => (Some(literal), 1),
            Some('x') => (number(after.get(1..3), 16), 3),
            Some('u') => (number(after.get(1..5), 16), 5),
            _ => (number(after.get(..3), 8), 3),
        };
        plain += before;
        plain.push(character.unwrap_or('\\'));
        rest = character.and_then(|_| after.get(length..)).unwrap_or(after);
    }
    plain + rest
}
