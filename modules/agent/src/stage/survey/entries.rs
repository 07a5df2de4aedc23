//! The packages and the accounts that differ.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use pycompat::codec;
use wire::stage::{Entry, Fate};

use super::files::Pair;
use crate::stage::Stage;

/// The folders of each package database, and a command that prints a name, a version and a state
/// on each line.
const DATABASES: [(&[&str], &[&str]); 3] = [
    (
        &["/var/lib/dpkg/status"],
        &["dpkg-query", "-W", "-f", "${binary:Package} ${Version} ${db:Status-Status}\\n"],
    ),
    (
        &["/var/lib/rpm", "/usr/lib/sysimage/rpm"],
        &["rpm", "-qa", "--qf", "%{NAME} %{EVR} installed\\n"],
    ),
    (
        &["/lib/apk/db"],
        &["awk", "-F:", "/^P:/{p=$2} /^V:/{print p, $2, \"installed\"}", "/lib/apk/db/installed"],
    ),
];
/// Enough for a query.
const SPARE_STAGE_MB: u64 = 256;

/// What is said of each name.
type Table = BTreeMap<String, Vec<(&'static str, String)>>;

pub fn packages(stage: &Stage, pairs: &[Pair]) -> io::Result<Vec<Entry>> {
    let mut tables: [BTreeMap<String, Vec<String>>; 2] = Default::default();
    let is_touched = |place: &&str| pairs.iter().any(|pair| pair.path.starts_with(place));
    for (_, query) in DATABASES.iter().filter(|(places, _)| places.iter().any(is_touched)) {
        // Even a query writes to rpm's database, so the host's is read on a fresh stage.
        for (table, stage) in tables.iter_mut().zip([&Stage::set(SPARE_STAGE_MB)?, stage]) {
            for line in codec::from_vec(stage.output(query)?).lines() {
                if let [name, version, state] = line.split(' ').collect::<Vec<_>>()[..]
                    && !matches!(state, "not-installed" | "config-files")
                {
                    table.entry(name.into()).or_default().push(version.into());
                }
            }
        }
    }
    for (pair, (name, version)) in pairs.iter().filter_map(|it| Some((it, of_pip(&it.path)?))) {
        if pair.fate() != Fate::Changed {
            let table = &mut tables[usize::from(pair.fate() == Fate::Created)];
            table.entry(format!("{name} (pip)")).or_default().push(version.into());
        }
    }
    Ok(compare(tables.map(|table| {
        table.into_iter().map(|(name, versions)| (name, vec![("", versions.join(" "))])).collect()
    })))
}

/// The name and the version, if this is the folder in which pip describes a package.
fn of_pip(path: &Path) -> Option<(&str, &str)> {
    let name = path.file_name()?.to_str()?.strip_suffix(".dist-info")?;
    name.split_once('-').filter(|_| !path.starts_with("/usr/lib"))
}

/// The accounts of the real host, or of the stage.
pub struct Names {
    users: Vec<Vec<String>>,
    passwords: Vec<Vec<String>>,
    groups: Vec<Vec<String>>,
}

impl Names {
    pub fn of_both(stage: &Stage) -> [Self; 2] {
        [Path::new("/etc").into(), stage.view(Path::new("/etc"))].map(|etc| {
            let [users, passwords, groups] = ["passwd", "shadow", "group"].map(|file| {
                let text = codec::from_vec(fs::read(etc.join(file)).unwrap_or_default());
                text.lines().map(|line| line.split(':').map(String::from).collect()).collect()
            });
            Self { users, passwords, groups }
        })
    }

    pub fn owner(&self, uid: u32, gid: u32) -> String {
        format!(
            "{}:{}",
            name_of(&self.users, &uid.to_string()),
            name_of(&self.groups, &gid.to_string())
        )
    }

    fn user_table(&self) -> Table {
        let describe = |fields: &Vec<String>| {
            let [name, _, uid, gid, comment, home, shell] = &fields[..] else { return None };
            let group = name_of(&self.groups, gid).into();
            let said = [
                ("uid ", uid),
                ("group ", &group),
                ("home ", home),
                ("shell ", shell),
                ("comment ", comment),
            ];
            Some((name.clone(), said.map(|(label, value)| (label, value.clone())).into()))
        };
        self.users.iter().filter_map(describe).collect()
    }

    fn group_table(&self) -> Table {
        let describe = |fields: &Vec<String>| {
            let [name, _, gid, members] = &fields[..] else { return None };
            Some((name.clone(), vec![("gid ", gid.clone()), ("members ", members.clone())]))
        };
        self.groups.iter().filter_map(describe).collect()
    }

    fn password_of(&self, user: &str) -> Option<&[String]> {
        self.passwords.iter().find(|fields| fields[0] == user).map(|fields| &fields[1..])
    }
}

fn name_of<'a>(table: &'a [Vec<String>], id: &'a str) -> &'a str {
    table
        .iter()
        .find(|fields| fields.get(2).is_some_and(|it| it == id))
        .map_or(id, |fields| &fields[0])
}

/// The users and the groups. Of a password it is only said that it changes.
pub fn accounts(names: &[Names; 2]) -> (Vec<Entry>, Vec<Entry>) {
    let [mut before, mut after] = names.each_ref().map(Names::user_table);
    for (user, old) in &mut before {
        let [real, staged] = names.each_ref().map(|it| it.password_of(user));
        if let Some(new) = after.get_mut(user).filter(|_| real != staged) {
            old.push(("password or its ageing ", "old".into()));
            new.push(("", "new".into()));
        }
    }
    (compare([before, after]), compare(names.each_ref().map(Names::group_table)))
}

fn compare([before, after]: [Table; 2]) -> Vec<Entry> {
    let whole = |said: &[(&str, String)]| -> Vec<_> {
        said.iter()
            .filter(|(_, it)| !it.is_empty())
            .map(|(label, it)| format!("{label}{it}"))
            .collect()
    };
    let or_none = |value: &String| if value.is_empty() { "none".into() } else { value.clone() };
    let entry = |name: &String| {
        let (fate, parts) = match (before.get(name), after.get(name)) {
            (Some(old), Some(new)) if old != new => {
                let changes = old.iter().zip(new).filter(|((_, old), (_, new))| old != new);
                let said = |((label, old), (_, new)): (&(&str, String), &(&str, String))| {
                    format!("{label}{} -> {}", or_none(old), or_none(new))
                };
                (Fate::Changed, changes.map(said).collect())
            }
            (None, Some(new)) => (Fate::Created, whole(new)),
            (Some(old), None) => (Fate::Removed, whole(old)),
            _ => return None,
        };
        Some(Entry { name: name.clone(), fate, detail: parts.join(", ") })
    };
    before
        .keys()
        .chain(after.keys())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(entry)
        .collect()
}
