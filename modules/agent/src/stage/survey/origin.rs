//! Whether a file is one that the play is about, or only comes along.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use wire::stage::{Entry, Fate, Note, Origin};

use super::files::Pair;

/// The bookkeeping of package managers, of sudo and of the tools for accounts.
const BOOKKEEPING: &str = "/var/lib/apt /var/cache/apt /var/lib/dpkg /var/cache/debconf \
    /var/lib/rpm /usr/lib/sysimage /var/lib/dnf /var/cache/dnf /var/cache/libdnf5 /var/lib/sudo \
    /var/db/sudo /run/sudo /run/faillock /var/cache/ldconfig /etc/ld.so.cache /etc/.pwd.lock \
    /etc/passwd- /etc/shadow- /etc/group- /etc/gshadow- /etc/subuid- /etc/subgid-";
const CACHE_FOLDERS: [&str; 3] = [".cache", ".git", "__pycache__"];

pub struct Origins {
    /// When a package manager ran.
    installations: Vec<(i64, i64)>,
    has_replaced_packages: bool,
}

pub fn changed_at(file: &Metadata) -> i64 {
    file.ctime() * 1_000_000_000 + file.ctime_nsec()
}

/// Whether the agent or a job keeps it for itself.
pub fn is_the_agents(path: &Path) -> bool {
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
    names.windows(2).any(|pair| match (&*pair[0], &*pair[1]) {
        ("cache" | ".cache", "understudy") | (".ansible", "tmp") => true,
        (_, ".ansible_async" | ".sudo_as_admin_successful") => true,
        (_, name) => name.strip_prefix("understudy-").is_some_and(|rest| {
            let is_number = |part: &str| part.parse::<u32>().is_ok();
            is_number(rest)
                || rest.strip_prefix("python-").is_some_and(|it| it.split('-').all(is_number))
        }),
    })
}

impl Origins {
    pub fn new(notes: &[Note], packages: &[Entry]) -> Self {
        let period = |note: &Note| {
            if let Note::Installed(from, to) = *note { Some((from, to)) } else { None }
        };
        Self {
            installations: notes.iter().filter_map(period).collect(),
            has_replaced_packages: packages.iter().any(|package| package.fate != Fate::Created),
        }
    }

    pub fn of(&self, pair: &Pair) -> Origin {
        let is_in = |folder| pair.path.starts_with(folder);
        // A folder there, or a new owner or mode, is somebody's intention.
        let is_mere_content =
            !pair.is_folder() && (pair.before.is_none() || pair.has_same_attributes());
        match () {
            () if BOOKKEEPING.split_whitespace().any(is_in) => Origin::Cache,
            () if self.is_from_package(pair) => Origin::Package,
            () if pair.path.iter().any(|name| CACHE_FOLDERS.iter().any(|it| name == *it)) => {
                Origin::Cache
            }
            () if is_mere_content && is_in("/var/log") => Origin::Log,
            () if is_mere_content && (is_in("/var/cache") || is_in("/run")) => Origin::Cache,
            () => Origin::Task,
        }
    }

    /// What a package does to the configuration that is there already is worth a look.
    fn is_from_package(&self, pair: &Pair) -> bool {
        let is_within =
            |time: i64| self.installations.iter().any(|(from, to)| (*from..*to).contains(&time));
        if pair.before.is_some() && pair.path.starts_with("/etc") {
            return false;
        }
        let Some(after) = &pair.after else {
            let folder =
                pair.on_stage.ancestors().skip(1).find_map(|it| it.symlink_metadata().ok());
            return self.has_replaced_packages
                && folder.is_some_and(|it| is_within(changed_at(&it)));
        };
        let born = after.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        match born.and_then(|time| i64::try_from(time.as_nanos()).ok()) {
            Some(born) if after.is_dir() => is_within(born),
            born => born.is_none_or(is_within) && is_within(changed_at(after)),
        }
    }
}
