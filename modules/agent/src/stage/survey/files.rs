//! Compares a path on the stage with the real one.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use machine::paths;
use serde_bytes::ByteBuf;
use wire::stage::{Content, Fate, FileChange, Origin, Sight};

use super::Secrets;
use super::entries::Names;
use super::origin::{Origins, is_the_agents};
use crate::stage::{Stage, props};

/// Past these, files are only counted, and texts left out.
const MOST_FILES: usize = 20_000;
const MOST_TEXT: u64 = 32 << 20;
/// A longer file that has kept its length and its time is taken to have kept its content.
const ALWAYS_COMPARED: u64 = 1 << 20;
const EXTENDED: [(&str, &str); 3] = [
    ("system.posix_acl_access", "ACL"),
    ("system.posix_acl_default", "default ACL"),
    ("security.capability", "capabilities"),
];

pub struct Pair {
    pub path: PathBuf,
    pub on_stage: PathBuf,
    pub before: Option<Metadata>,
    pub after: Option<Metadata>,
}

/// `paths` has the folders above each of its paths too, as far as they can differ.
pub fn differing(stage: &Stage, paths: &BTreeSet<PathBuf>) -> Vec<Pair> {
    // Below what is no folder there is nothing, wherever a symlink may lead.
    let mut dead_ends: [HashSet<&Path>; 2] = Default::default();
    let (mut pairs, mut above_agents) = (Vec::new(), HashSet::new());
    for path in paths {
        let on_stage = stage.view(path);
        let [before, after] = [(0, path), (1, &on_stage)].map(|(side, seen_at)| {
            let is_reached = path.parent().is_none_or(|parent| !dead_ends[side].contains(parent));
            let about = is_reached.then(|| seen_at.symlink_metadata().ok()).flatten();
            dead_ends[side].extend(about.as_ref().is_none_or(|it| !it.is_dir()).then_some(&**path));
            about
        });
        let pair = Pair { path: path.clone(), on_stage, before, after };
        if is_the_agents(path) {
            above_agents.extend(path.parent());
        } else if !props::is_prop(&pair.on_stage) && pair.differs() {
            pairs.push(pair);
        }
    }
    let has_content: HashSet<_> =
        pairs.iter().filter_map(|it| Some(it.path.parent()?.to_owned())).collect();
    let is_for_agent = |it: &Pair| {
        it.before.is_none() && above_agents.contains(&*it.path) && !has_content.contains(&it.path)
    };
    pairs.retain(|pair| !is_for_agent(pair));
    pairs
}

/// The files to list, and the count of the others.
pub fn describe(
    pairs: &[Pair],
    origins: &Origins,
    secrets: &Secrets,
    names: &[Names; 2],
    sight: Sight,
) -> (Vec<FileChange>, Vec<(Origin, u64)>) {
    let (mut files, mut folded, mut room) = (Vec::new(), BTreeMap::new(), MOST_TEXT);
    for pair in pairs {
        let origin = origins.of(pair);
        let content = match origin {
            Origin::Task if files.len() < MOST_FILES => {
                pair.content(secrets, Sight { longest: sight.longest.min(room), ..sight })
            }
            Origin::Package | Origin::Cache if pair.path.starts_with("/etc") => Content::Same,
            _ => {
                *folded.entry(origin).or_default() += 1;
                continue;
            }
        };
        if let Content::Text { before, after } = &content {
            room = room.saturating_sub((before.len() + after.len()) as u64);
        }
        let (path, fate, detail) = (paths::text(&pair.path), pair.fate(), pair.detail(names));
        files.push(FileChange { path, fate, origin, detail, content });
    }
    (files, folded.into_iter().collect())
}

impl Pair {
    pub fn fate(&self) -> Fate {
        match (&self.before, &self.after) {
            (None, _) => Fate::Created,
            (_, None) => Fate::Removed,
            _ => Fate::Changed,
        }
    }

    pub fn is_folder(&self) -> bool {
        self.after.as_ref().or(self.before.as_ref()).is_some_and(Metadata::is_dir)
    }

    fn sides(&self) -> [Option<(&Path, &Metadata)>; 2] {
        [
            self.before.as_ref().map(|it| (&*self.path, it)),
            self.after.as_ref().map(|it| (&*self.on_stage, it)),
        ]
    }

    fn differs(&self) -> bool {
        match self.sides() {
            [None, None] => false,
            [Some(_), Some(_)] => !self.has_same_attributes() || !self.has_same_content(),
            _ => true,
        }
    }

    pub fn has_same_attributes(&self) -> bool {
        let [before, after] = self.sides().map(|side| {
            side.map(|(path, it)| (it.mode(), it.uid(), it.gid(), path.read_link().ok()))
        });
        before == after && self.changed_extended().next().is_none()
    }

    fn changed_extended(&self) -> impl Iterator<Item = &'static str> {
        let read = |path: &Path, name| {
            let mut value = [0; 4096];
            rustix::fs::lgetxattr(path, name, &mut value)
                .ok()
                .map(|length| value[..length].to_vec())
        };
        let differs = move |name| read(&self.path, name) != read(&self.on_stage, name);
        EXTENDED.into_iter().filter(move |(name, _)| differs(*name)).map(|(_, word)| word)
    }

    fn has_same_content(&self) -> bool {
        match self.sides().map(|side| side.filter(|(_, it)| it.is_file())) {
            [None, None] => true,
            [Some((real, before)), Some((staged, after))] if before.len() == after.len() => {
                before.len() > ALWAYS_COMPARED && before.modified().ok() == after.modified().ok()
                    || have_same_bytes(real, staged).unwrap_or(false)
            }
            _ => false,
        }
    }

    fn content(&self, secrets: &Secrets, sight: Sight) -> Content {
        let files = self.sides().map(|side| side.filter(|(_, it)| it.is_file()));
        if self.has_same_content() || files.iter().flatten().all(|(_, it)| it.len() == 0) {
            return Content::Same;
        } else if secrets.has(&self.path, self.after.as_ref().map(Metadata::ino)) {
            return Content::Secret;
        } else if !sight.takes_private
            && files.iter().flatten().any(|(_, it)| it.mode() & 0o044 == 0)
        {
            return Content::Private;
        } else if files.iter().flatten().any(|(_, it)| it.len() > sight.longest) {
            return Content::TooLong;
        }
        let texts =
            files.map(|side| side.and_then(|(path, _)| fs::read(path).ok()).unwrap_or_default());
        let holds =
            |part: &[u8]| texts.iter().any(|text| text.windows(part.len()).any(|it| it == part));
        match () {
            () if holds(b"PRIVATE KEY") => Content::Secret,
            () if texts.iter().any(|text| secrets.are_copied_in(text)) => Content::Secret,
            () if holds(b"\0") => Content::Binary,
            () => {
                let [before, after] = texts.map(ByteBuf::from);
                Content::Text { before, after }
            }
        }
    }

    /// All of a new file's attributes, or those of an old one that change.
    fn detail(&self, [real, staged]: &[Names; 2]) -> String {
        let [before, after] = self.sides();
        let mut parts: Vec<_> =
            match (before.map(|it| traits(it, real)), after.map(|it| traits(it, staged))) {
                (Some(before), Some(after)) => {
                    let changes = before.into_iter().zip(after);
                    let changes = changes
                        .filter(|(old, new)| old != new && !old.is_empty() && !new.is_empty());
                    let changes = changes.map(|(old, new)| format!("{old} -> {new}"));
                    changes.chain(self.changed_extended().map(String::from)).collect()
                }
                (None, Some(after)) => after.into(),
                (Some([kind, ..]), None) => vec![kind],
                (None, None) => Vec::new(),
            };
        parts.retain(|part| !part.is_empty() && part != "file");
        parts.join(", ")
    }
}

/// Its kind, its owner and its mode.
fn traits((path, file): (&Path, &Metadata), names: &Names) -> [String; 3] {
    let owner = names.owner(file.uid(), file.gid());
    let kind = match path.read_link() {
        Ok(target) => return [format!("link to {}", paths::text(&target)), owner, String::new()],
        Err(_) if file.is_dir() => "folder",
        Err(_) if file.is_file() => "file",
        Err(_) => "special file",
    };
    [kind.into(), owner, format!("{:04o}", file.mode() & 0o7777)]
}

fn have_same_bytes(one: &Path, other: &Path) -> std::io::Result<bool> {
    let mut files = [File::open(one)?, File::open(other)?];
    loop {
        let mut chunks = [Vec::new(), Vec::new()];
        for (file, chunk) in files.iter_mut().zip(&mut chunks) {
            file.take(ALWAYS_COMPARED).read_to_end(chunk)?;
        }
        if chunks[0] != chunks[1] || chunks[0].is_empty() {
            return Ok(chunks[0] == chunks[1]);
        }
    }
}
