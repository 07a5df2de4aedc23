//! `apt_repository`: one line among all of apt's `.list` files.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use machine::paths;
use pycompat::codec;
use wire::arguments;
use wire::arguments::{Json, Unused, json};
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use super::FOLDER;
use super::list::{self, Line};
use super::ppa::Ppa;
use crate::context::Context;
use crate::facts::distribution::Distribution;
use crate::module::Run;
use crate::packages::apt::lists::{self, Retries};
use crate::support::attributes::Attributes;
use crate::support::presence::Presence;
use crate::support::{configuration, probe};

const LOCK_TIMEOUT: i64 = 60;

arguments! {
    pub struct Repository {
        repo: String,
        state: Presence = "present",
        filename: Option<String>,
        codename: Option<String>,
        mode: Option<Json>,
        update_cache | "update-cache": bool = true,
        retries: Retries,
        validate_certs: bool = true,
        install_python_apt: Unused = true,
    }
}

/// A file's text before and after. An empty one does not exist.
struct Edit {
    path: String,
    before: String,
    after: String,
    old_mode: Option<u32>,
}

impl Run for Repository {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let codename = || self.codename.clone().unwrap_or_else(|| Distribution::of_host().release);
        let ppa = self.repo.strip_prefix("ppa:").map(|path| Ppa::new(path, codename()));
        let line = Line::parse(&ppa.as_ref().map_or(self.repo.clone(), Ppa::source));
        let source = line.enabled_source().ok_or_else(|| {
            Stop::failed(match self.repo.as_str() {
                "" => "Please set argument 'repo' to a non-empty value".into(),
                repo => format!("Invalid repository string: {repo}"),
            })
        })?;
        let name = ppa.as_ref().map_or_else(|| list::name_for(source), Ppa::file_name);
        let edits = self.plan(&line, self.filename.as_ref().unwrap_or(&name))?;
        if !edits.is_empty() && !context.check_mode() {
            if let Some(ppa) = ppa.filter(|_| self.state == Presence::Present) {
                ppa.trust(context, self.validate_certs)?;
            }
            self.apply(context, &edits)?;
        }
        let paths = |wanted: fn(&&Edit) -> bool| -> Vec<_> {
            edits.iter().filter(wanted).map(|edit| &edit.path).collect()
        };
        let diff: Vec<_> = edits.iter().filter(|_| context.wants_diff()).map(Edit::diff).collect();
        Ok(Outcome::new(!edits.is_empty())
            .with("repo", &self.repo)
            .with("state", self.state)
            .with("sources_added", paths(|edit| edit.before.is_empty()))
            .with("sources_removed", paths(|edit| edit.after.is_empty()))
            .with("diff", diff))
    }
}

impl Repository {
    fn plan(&self, wanted: &Line, name: &str) -> Result<Vec<Edit>> {
        let source = wanted.enabled_source().unwrap_or_default();
        let parts = probe::list(FOLDER).into_iter().filter(|name| name.ends_with(".list"));
        let parts = parts.map(|name| format!("{FOLDER}/{name}"));
        let (mut edits, mut is_listed) = (Vec::new(), false);
        for path in ["/etc/apt/sources.list".into()].into_iter().chain(parts) {
            edits.extend(Edit::of(path, |lines| match self.state {
                Presence::Present => is_listed |= enable(lines, source),
                Presence::Absent => lines.retain(|line| line.enabled_source() != Some(source)),
            })?);
        }
        if self.state == Presence::Present && !is_listed {
            let path = paths::text(&Path::new(FOLDER).join(format!("{name}.list")));
            edits.extend(Edit::of(path, |lines| lines.push(wanted.without_comment()))?);
        }
        Ok(edits)
    }

    /// A source that apt cannot read would break every later update, so it is taken back.
    fn apply(&self, context: &Context, edits: &[Edit]) -> Result<()> {
        for Edit { path, after, .. } in edits {
            let mode = self.mode.clone().filter(|_| self.state == Presence::Present);
            store(context, path, after, Attributes { mode, ..Attributes::default() })?;
        }
        if self.update_cache
            && let Err(failure) = lists::update(context, &self.retries, LOCK_TIMEOUT)
        {
            for Edit { path, before, old_mode, .. } in edits {
                store(
                    context,
                    path,
                    before,
                    old_mode.map(Attributes::with_mode).unwrap_or_default(),
                )?;
            }
            return Err(failure);
        }
        Ok(())
    }
}

impl Edit {
    fn of(path: String, change: impl FnOnce(&mut Vec<Line>)) -> Result<Option<Self>> {
        let before = configuration::read(codec::to_path(&path))?;
        let old: Vec<_> = before.lines().map(Line::parse).collect();
        let mut new = old.clone();
        change(&mut new);
        let after = configuration::join_lines(new.iter().map(Line::to_string));
        let old_mode = codec::to_path(&path).metadata().ok().map(|it| it.mode() & 0o7777);
        Ok((new != old).then_some(Self { path, before, after, old_mode }))
    }

    fn diff(&self) -> Json {
        let header = |text: &str| if text.is_empty() { "/dev/null" } else { &self.path };
        json!({
            "before": self.before,
            "after": self.after,
            "before_header": header(&self.before),
            "after_header": header(&self.after),
        })
    }
}

/// Whether the source is among the lines, where it may have been commented out.
fn enable(lines: &mut [Line], wanted: &str) -> bool {
    let mut is_listed = false;
    for line in lines {
        if let Line::Source { source, enabled, .. } = line
            && source == wanted
        {
            (*enabled, is_listed) = (true, true);
        }
    }
    is_listed
}

fn store(context: &Context, path: &str, text: &str, attributes: Attributes) -> Result<()> {
    if text.is_empty() {
        return fs::remove_file(codec::to_path(path))
            .or_fail(|| format!("Failed to remove {path}"));
    }
    let path = paths::real(&codec::to_path(path));
    let folder = paths::parent(&path);
    fs::create_dir_all(folder).or_fail(|| format!("Failed to create {}", folder.display()))?;
    configuration::write_with(context, &path, text, attributes)
}
