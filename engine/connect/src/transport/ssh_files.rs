//! The files that decide how ssh logs in. Reading them here is far cheaper than asking `ssh -G`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use dsl::settings::Environment;
use pycompat::{glob::glob, shlex};

const SYSTEM_FOLDER: &str = "/etc/ssh";
/// What ssh reads without being told, beside its configuration.
const USUAL_FILES: [&str; 4] =
    ["~/.ssh/known_hosts*", "~/.ssh/id_*", "/etc/ssh/ssh_known_hosts*", "/etc/hosts"];

/// An inode and when it last changed. Unlike the time of its content, that cannot be put back.
type Version = (u64, i64, i64);

pub struct SshFiles<'a> {
    environment: &'a Environment,
    /// ssh takes it from the account, whatever `$HOME` says.
    home: &'a str,
    pub versions: BTreeMap<PathBuf, Version>,
    /// Whether the configuration also goes by programs, variables or the network.
    pub looks_further: bool,
}

impl<'a> SshFiles<'a> {
    pub fn of(arguments: &[String], environment: &'a Environment, home: &'a str) -> Self {
        let own_folder = Path::new(home).join(".ssh");
        let mut files = Self { environment, home, versions: BTreeMap::new(), looks_further: false };
        files.read("config", &own_folder, &own_folder);
        files.read("ssh_config", SYSTEM_FOLDER.as_ref(), SYSTEM_FOLDER.as_ref());
        // Also those within a ProxyCommand, which often is another ssh.
        let inner = arguments.iter().flat_map(|word| word.split_whitespace());
        let words: Vec<_> = arguments.iter().map(String::as_str).chain(inner).collect();
        for name in values("-F", &words) {
            files.read(name, &environment.current_dir, &own_folder);
        }
        values("-o", &words).for_each(|line| files.take_in(line, &own_folder));
        values("-i", &words).chain(USUAL_FILES).for_each(|name| files.note_keys(name));
        files
    }

    /// `includes` is where the relative names of its `Include` lines start.
    fn read(&mut self, pattern: &str, base: &Path, includes: &Path) {
        for file in self.note(pattern, base) {
            let text = fs::read(file).unwrap_or_default();
            String::from_utf8_lossy(&text).lines().for_each(|line| self.take_in(line, includes));
        }
    }

    fn take_in(&mut self, line: &str, includes: &Path) {
        let is_gap = |it: char| it == '=' || it.is_whitespace();
        let Some((keyword, rest)) = line.trim_start().split_once(is_gap) else { return };
        if keyword.starts_with('#') {
            return;
        }
        let words = || shlex::split(rest.trim_start_matches(is_gap)).unwrap_or_default();
        let mentions = |word| rest.to_lowercase().contains(word);
        self.looks_further |= rest.contains("${");
        match keyword.to_lowercase().as_str() {
            "include" => words().iter().for_each(|name| self.read(name, includes, includes)),
            "match" => self.looks_further |= mentions("exec") || mentions("localnetwork"),
            "canonicalizehostname" => self.looks_further |= !mentions("no"),
            other if other.ends_with("file") || other == "revokedhostkeys" => {
                words().iter().for_each(|name| self.note_keys(name))
            }
            _ => {}
        }
    }

    fn note_keys(&mut self, name: &str) {
        for suffix in ["", "-cert.pub"] {
            self.note(&format!("{name}{suffix}"), &self.environment.current_dir);
        }
    }

    /// Gives the files that are new, so that one which includes itself is read once.
    fn note(&mut self, pattern: &str, base: &Path) -> Vec<PathBuf> {
        let paths = glob(&self.expand(pattern), base).into_iter().map(|name| base.join(name));
        let is_new = |path: &PathBuf| {
            path.metadata().is_ok_and(|it| {
                let version = (it.ino(), it.ctime(), it.ctime_nsec());
                it.is_file() && self.versions.insert(path.clone(), version).is_none()
            })
        };
        paths.filter(is_new).collect()
    }

    /// A token such as `%h` may stand for anything.
    fn expand(&self, name: &str) -> String {
        let name = match name.strip_prefix("~/") {
            Some(rest) => format!("{}/{rest}", self.home),
            None => name.replace("%d", self.home),
        };
        let name = self.environment.expand_path(&name).to_string_lossy().into_owned();
        let mut pieces = name.split('%');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |all, piece| all + "*" + piece.get(1..).unwrap_or_default())
    }
}

/// What a flag is given, in its own word or in the next.
pub fn values<'a>(flag: &'a str, words: &'a [&'a str]) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(index, word)| match word.strip_prefix(flag)? {
        "" => words.get(index + 1).copied(),
        joined => Some(joined),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The files below the home that are noted, and whether they tell all.
    fn survey(files: &[(&str, &str)], arguments: &[&str]) -> (String, bool) {
        let home = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = home.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let environment = Environment { current_dir: home.path().into(), ..Environment::default() };
        let arguments: Vec<_> = arguments.iter().map(|word| word.to_string()).collect();
        let found = SshFiles::of(&arguments, &environment, home.path().to_str().unwrap());
        let names = found.versions.keys().filter_map(|path| path.strip_prefix(&home).ok());
        (itertools::join(names.map(Path::display), ","), found.looks_further)
    }

    #[test]
    fn includes_and_key_files_are_followed() {
        let files = [
            (".ssh/config", "Host a\n  INCLUDE = parts/* \"~/with space\"\n# Include ~/unread"),
            (".ssh/parts/one", "Include config deep\nIdentityFile %d/keys/%h"),
            (".ssh/deep", ""),
            (".ssh/id_rsa", ""),
            ("with space", ""),
            ("unread", ""),
            ("keys/web-cert.pub", ""),
        ];
        let expected =
            ".ssh/config,.ssh/deep,.ssh/id_rsa,.ssh/parts/one,keys/web-cert.pub,with space";
        assert_eq!(survey(&files, &[]).0, expected);
    }

    #[test]
    fn arguments_name_files_too() {
        let files = [("a", "Include ~/b"), ("b", ""), ("c", ""), ("d", ""), ("e", "")];
        let arguments = ["-Fa", "-o", "UserKnownHostsFile c d", "-oProxyCommand=ssh -i e jump"];
        assert_eq!(survey(&files, &arguments).0, "a,b,c,d,e");
    }

    #[test]
    fn only_ssh_knows_what_goes_by_programs_variables_or_the_network() {
        for line in ["Match host a !Exec b", "IdentityAgent ${A}", "CanonicalizeHostname yes"] {
            assert!(survey(&[(".ssh/config", line)], &[]).1, "{line}");
        }
    }
}
