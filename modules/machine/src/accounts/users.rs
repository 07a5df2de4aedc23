//! Entries of the user and group databases. Nothing is cached, since tasks change both.

use std::path::PathBuf;

use pycompat::codec;

use super::database;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct User {
    pub name: String,
    /// Usually `x`: the hash is in the shadow file.
    pub password: String,
    pub uid: u32,
    pub gid: u32,
    pub comment: String,
    pub home: String,
    pub shell: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: String,
    pub gid: u32,
    pub members: Vec<String>,
}

trait Entry: Sized {
    const DATABASE: &str;
    fn parse(line: &str) -> Option<Self>;
    fn keys(&self) -> (&str, u32);
}

impl Entry for User {
    const DATABASE: &str = "passwd";

    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(7, ':');
        Some(Self {
            name: fields.next()?.into(),
            password: fields.next()?.into(),
            uid: fields.next()?.parse().ok()?,
            gid: fields.next()?.parse().ok()?,
            comment: fields.next().unwrap_or_default().into(),
            home: fields.next().unwrap_or_default().into(),
            shell: fields.next().unwrap_or_default().into(),
        })
    }

    fn keys(&self) -> (&str, u32) {
        (&self.name, self.uid)
    }
}

impl Entry for Group {
    const DATABASE: &str = "group";

    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(4, ':');
        let name = fields.next()?.into();
        let gid = fields.nth(1)?.parse().ok()?;
        let members = fields.next().unwrap_or_default().split(',').map(str::trim);
        let members = members.filter(|member| !member.is_empty()).map(String::from).collect();
        Some(Self { name, gid, members })
    }

    fn keys(&self) -> (&str, u32) {
        (&self.name, self.gid)
    }
}

/// Comments and the `+` and `-` lines of NIS are no entries.
fn entries<T: Entry>(text: &str) -> impl Iterator<Item = T> {
    let lines = text.lines().map(str::trim_start);
    lines.filter(|line| !line.starts_with(['#', '+', '-'])).filter_map(T::parse)
}

fn remote<T: Entry>(key: &str) -> Option<T> {
    if !database::has_other_sources(T::DATABASE, &["files"]) {
        return None;
    }
    entries(&database::getent(T::DATABASE, key)?).next()
}

fn by_name<T: Entry>(name: &str) -> Option<T> {
    let local = entries::<T>(&database::local(T::DATABASE)).find(|entry| entry.keys().0 == name);
    // getent would take a number for an id.
    local.or_else(|| name.parse::<u64>().is_err().then(|| remote(name))?)
}

fn by_id<T: Entry>(id: u32) -> Option<T> {
    let local = entries::<T>(&database::local(T::DATABASE)).find(|entry| entry.keys().1 == id);
    local.or_else(|| remote(&id.to_string()))
}

#[cfg(target_os = "linux")]
pub fn user_by_name(name: &str) -> Option<User> {
    by_name(name)
}

#[cfg(target_os = "linux")]
pub fn user_by_id(uid: u32) -> Option<User> {
    by_id(uid)
}

pub fn group_by_name(name: &str) -> Option<Group> {
    by_name(name)
}

pub fn group_by_id(gid: u32) -> Option<Group> {
    by_id(gid)
}

/// Every group that the host will list. A directory server may refuse to list its own.
pub fn all_groups() -> Vec<Group> {
    let listed = database::has_other_sources("group", &["files", "systemd"])
        .then(|| database::run_getent(&["group"]));
    entries(&listed.flatten().unwrap_or_else(|| database::local("group"))).collect()
}

/// The effective user. A container may run as an id that has no entry.
pub fn current_user() -> Option<User> {
    super::user_by_id(rustix::process::geteuid().as_raw())
}

/// Expands a leading `~` (from `$HOME`) or `~user`. An unknown user leaves the path as it is.
pub fn expand_home(path: &str) -> PathBuf {
    let Some(rest) = path.strip_prefix('~') else { return codec::to_path(path) };
    let (name, tail) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let home = match name {
        "" => codec::variable("HOME").or_else(|| Some(current_user()?.home)),
        name => super::user_by_name(name).map(|user| user.home),
    };
    match home.as_deref().map(|home| home.trim_end_matches('/')) {
        None => codec::to_path(path),
        Some("") if tail.is_empty() => "/".into(),
        Some(home) => codec::to_path(&format!("{home}{tail}")),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{Group, User, entries, expand_home, group_by_id, user_by_name};

    #[test]
    fn damaged_lines_and_nis_markers_are_passed_over() {
        let text =
            "# x:x:1:1\n+nis:x:2:2:::\nbad:x:one:1:::\n\nann:x:7:8:Ann,,,:/home/ann:/bin/sh\n";
        let users: Vec<User> = entries(text).collect();
        assert_eq!(users.len(), 1);
        assert_eq!((users[0].uid, users[0].gid, &*users[0].shell), (7, 8, "/bin/sh"));

        let groups: Vec<Group> = entries("adm:x:4:ann,bob\nnone:x:5:\n").collect();
        assert_eq!(groups[0].members, ["ann", "bob"]);
        assert!(groups[1].members.is_empty());
    }

    #[test]
    fn a_number_is_not_a_name() {
        assert_eq!(user_by_name("root").unwrap().uid, 0);
        assert_eq!(user_by_name("0"), None);
        assert_eq!(group_by_id(0).unwrap().name, "root");
    }

    #[test]
    fn only_a_known_user_is_expanded() {
        assert_eq!(expand_home("~root/.ssh"), Path::new("/root/.ssh"));
        assert_eq!(expand_home("~no-such-user/x"), Path::new("~no-such-user/x"));
        assert_eq!(expand_home("a/~"), Path::new("a/~"));
    }
}
