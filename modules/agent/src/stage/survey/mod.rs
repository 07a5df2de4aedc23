//! Finds how the stage differs from the real host. It only reads.

mod entries;
mod files;
mod origin;
mod secrets;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use wire::stage::{Changes, Note, Prediction, Sight, Verb};

use super::{Stage, by_descriptor, scenery};

pub use secrets::Secrets;

pub fn changes(stage: &Stage, secrets: &Secrets, sight: Sight) -> io::Result<Changes> {
    let mut notes = stage.notes();
    secrets.censor(&mut notes);
    let pairs = files::differing(stage, &candidates(stage));
    let mut changes = Changes { packages: entries::packages(stage, &pairs)?, ..Changes::default() };
    let names = entries::Names::of_both(stage);
    (changes.users, changes.groups) = entries::accounts(&names);
    (changes.services, changes.others) = predictions(&notes);
    let origins = origin::Origins::new(&notes, &changes.packages);
    (changes.files, changes.folded) = files::describe(&pairs, &origins, secrets, &names, sight);
    Ok(changes)
}

/// All that has been written to, as the path on the stage and the entry in an upper folder.
fn written(stage: &Stage) -> impl Iterator<Item = (PathBuf, DirEntry)> {
    stage.layers.iter().enumerate().flat_map(|(layer, point)| {
        let upper = scenery::upper_folder(&by_descriptor(&stage.scratch), layer);
        let entries = WalkDir::new(&upper).into_iter().flatten();
        entries.map(move |entry| (moved(entry.path(), &upper, point), entry))
    })
}

fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components().chain(path.strip_prefix(from).unwrap_or(path).components()).collect()
}

/// Whether a folder has taken the place of the real one, and shows nothing of it.
fn is_opaque(entry: &DirEntry) -> bool {
    is_marked(entry, "trusted.overlay.opaque")
}

fn is_marked(entry: &DirEntry, mark: &str) -> bool {
    rustix::fs::lgetxattr(entry.path(), mark, &mut [0_u8; 0]).is_ok()
}

/// Every path that may differ. One entry stands for a whole folder that was removed or renamed.
fn candidates(stage: &Stage) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    for (path, entry) in written(stage) {
        let is_folder = entry.file_type().is_dir();
        let was_renamed = is_folder && is_marked(&entry, "trusted.overlay.redirect");
        let mut add_all_in = |top: &Path| {
            let within = WalkDir::new(top).follow_root_links(false).into_iter().flatten();
            paths.extend(within.map(|entry| moved(entry.path(), top, &path)));
        };
        if !is_folder || was_renamed || is_opaque(&entry) {
            add_all_in(&path);
        }
        if was_renamed {
            add_all_in(&stage.view(&path));
        }
        paths.insert(path);
    }
    paths
}

/// What each service comes to in the end, and all else that would be done.
fn predictions(notes: &[Note]) -> (Vec<(String, Verb)>, Vec<String>) {
    let (mut services, mut others) = (BTreeMap::new(), Vec::new());
    for note in notes {
        match note {
            Note::Predicted(Prediction::Service { name, verb, was_running }) => {
                let (ran_before, so_far) =
                    services.entry(name.clone()).or_insert((*was_running, None));
                *so_far = match (*ran_before, verb) {
                    (false, Verb::Stop) => None,
                    (false, _) => Some(Verb::Start),
                    (true, Verb::Stop) => Some(Verb::Stop),
                    (true, Verb::Reload) => so_far.or(Some(Verb::Reload)),
                    (true, Verb::Start | Verb::Restart) => Some(Verb::Restart),
                };
            }
            Note::Predicted(other) => others.push(other.to_string()),
            _ => {}
        }
    }
    others.dedup();
    (services.into_iter().filter_map(|(name, (_, verb))| Some((name, verb?))).collect(), others)
}

#[cfg(test)]
mod tests {
    use super::Verb::{Reload, Restart, Start, Stop};
    use super::{Note, Prediction, predictions};

    #[test]
    fn a_service_is_listed_once_with_what_it_comes_to() {
        for (was_running, verbs, outcome) in [
            (false, &[Start, Restart, Reload][..], Some(Start)),
            (false, &[Start, Stop], None),
            (true, &[Stop, Start], Some(Restart)),
            (true, &[Restart, Reload], Some(Restart)),
            (true, &[Reload, Reload], Some(Reload)),
            (true, &[Reload, Stop], Some(Stop)),
        ] {
            let note = |&verb| {
                Note::Predicted(Prediction::Service { name: "a".into(), verb, was_running })
            };
            let (services, _) = predictions(&verbs.iter().map(note).collect::<Vec<_>>());
            assert_eq!(services.first().map(|(_, verb)| *verb), outcome, "{verbs:?}");
        }
    }
}
