//! `assemble`: one file from the fragments in a folder.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use machine::checksum::Sums;
use machine::fragments::Fragments;
use machine::paths;
use wire::arguments;
use wire::arguments::{Unused, json};
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use super::copy::{summary, usual_model};
use crate::context::Context;
use crate::module::Run;
use crate::support::replace::{Model, Replaced, Writing};
use crate::support::{diff, folders};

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
    const PROPERTIES: &[Property] = &[Property::CheckMode];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        if !self.remote_src {
            folders::expand_as_action(context, "dest", &mut self.dest);
        }
        if self.dest.is_dir() {
            return Err(Stop::failed(format!("dest {} is a directory", self.dest.display())));
        }
        let content = self.content(context)?;
        let sums = Sums::of(content.as_slice()).or_fail(String::new)?;
        let differs = !self.remote_src && self.dest.is_symlink()
            || !paths::holds(&self.dest, Some(content.len() as u64), &sums.sha1);
        let mut outcome =
            summary(differs, &self.dest, Some(&sums)).with("src", paths::text(&self.src));
        if self.remote_src {
            outcome.set("msg", "OK");
        }
        if (differs || !self.remote_src) && context.wants_diff() {
            let header = paths::text(&self.dest);
            let before = File::open(&self.dest).ok().map(|file| (header.as_str(), file));
            outcome.set("diff", diff::files(context, before, (&header, content.as_slice())));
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
        let folder = folders::private_folder(context).or_fail(|| "Could not validate")?;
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
            .or_fail(|| "Could not receive the fragments")?;
        Ok(content)
    }
}
