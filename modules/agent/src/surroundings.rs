//! Notices when a new agent would differ from this one.
//!
//! Ansible starts a shell, and sudo, for each task. So a task sees what earlier tasks did to a
//! profile, to PAM, to sudoers and to its account. An agent has read those only once.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use machine::accounts;
use pycompat::codec;
use wire::protocol::Origin;

// A folder stands for the files in it as well.
/// The C library remembers that it did not find a locale.
const LOCALES: &str = "/usr/lib/locale";
const SESSION: &str = "/etc/environment /etc/default/locale /etc/locale.conf /etc/login.defs \
    /etc/pam.d /etc/security/limits.conf /etc/security/limits.d /etc/security/pam_env.conf \
    /etc/security/group.conf ~/.pam_environment";
const BECOME: &str = "/etc/sudoers /etc/sudoers.d /etc/sudo.conf /etc/doas.conf /etc/doas.d";
const SSH: &str = "~/.ssh/environment ~/.ssh/rc /etc/ssh/sshrc";
/// What shells read even for a single command.
const SHELL: &str = "/etc/bash.bashrc ~/.bashrc /etc/zshenv /etc/zsh/zshenv ~/.zshenv \
    /etc/csh.cshrc ~/.cshrc ~/.tcshrc /etc/fish/config.fish /etc/fish/conf.d \
    ~/.config/fish/config.fish ~/.config/fish/conf.d";
const LOGIN_SHELL: &str = "/etc/profile /etc/profile.d ~/.profile ~/.bash_profile ~/.bash_login \
    /etc/zprofile /etc/zsh/zprofile ~/.zprofile ~/.zlogin /etc/csh.login ~/.login";

/// Every path costs each task a system call.
const MOST_PATHS: usize = 400;
/// A longer script is a library, such as that for completion, and is not searched for paths.
const LONGEST_SCRIPT: u64 = 32 << 10;

#[derive(Default)]
pub struct Surroundings {
    paths: BTreeMap<PathBuf, (Care, Option<Version>)>,
    /// The user's name, and the lines about that user.
    account: Option<(String, Vec<String>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Care {
    /// A script has only named it, as in a test or in `PATH`.
    Presence,
    Content,
    /// Its content, and the files that it takes in.
    Policy,
    /// Its content, and all that it names.
    Script,
}

type Version = (u64, u64, i64, i64);

impl Surroundings {
    pub fn note(origin: Origin) -> Self {
        use Care::{Content, Policy, Script};
        let lists: &[_] = match origin {
            Origin::Direct => &[],
            Origin::Login => &[(SESSION, Content), (SSH, Content), (SHELL, Script)],
            Origin::Become => &[(SESSION, Content), (BECOME, Policy)],
            Origin::BecomeThroughShell => {
                &[(SESSION, Content), (BECOME, Policy), (SHELL, Script), (LOGIN_SHELL, Script)]
            }
        };
        let user = accounts::current_user().filter(|_| origin != Origin::Direct);
        let account = user.map(|user| (user.name.clone(), lines_about(&user.name)));
        let mut surroundings = Self { paths: BTreeMap::new(), account };
        for (list, care) in lists.iter().chain([&(LOCALES, Content)]) {
            list.split(' ').for_each(|path| surroundings.watch(&expand(path), *care));
        }
        surroundings
    }

    pub fn have_changed(&self) -> bool {
        self.paths.iter().any(|(path, (care, noted))| version(path, *care) != *noted)
            || self.account.as_ref().is_some_and(|(name, lines)| lines_about(name) != *lines)
    }

    fn watch(&mut self, path: &Path, care: Care) {
        let is_known = |(known, _): &(Care, _)| *known != Care::Presence || care == Care::Presence;
        if self.paths.get(path).is_some_and(is_known) || self.paths.len() >= MOST_PATHS {
            return;
        }
        let noted = version(path, care);
        self.paths.insert(path.into(), (care, noted));
        if care == Care::Presence || noted.is_none() {
            return;
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            if !entry.path().is_dir() {
                self.watch(&entry.path(), care);
            }
        }
        let paths_in = match care {
            Care::Policy => taken_in_by,
            Care::Script => named_in,
            Care::Presence | Care::Content => return,
        };
        if path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LONGEST_SCRIPT) {
            let text = codec::from_vec(fs::read(path).unwrap_or_default());
            text.lines().flat_map(paths_in).for_each(|(path, care)| self.watch(&path, care));
        }
    }
}

/// The files that a line of sudoers includes, or names as an `env_file`.
fn taken_in_by(line: &str) -> Vec<(PathBuf, Care)> {
    let words: Vec<_> =
        line.split([' ', '\t', '=', ',', '"']).filter(|it| !it.is_empty()).collect();
    let takes = |word: &str| {
        matches!(word, "@include" | "#include" | "@includedir" | "#includedir")
            || word.ends_with("env_file")
    };
    let files = words.windows(2).filter(|pair| takes(pair[0]));
    files.map(|pair| (Path::new("/etc").join(codec::to_os(pair[1])), Care::Policy)).collect()
}

/// The paths in a line of a profile. A pattern gives its folder.
fn named_in(line: &str) -> Vec<(PathBuf, Care)> {
    let line = line.split_once('#').map_or(line, |(code, _)| code).replace(['"', '\''], "");
    let words: Vec<_> =
        line.split(|it: char| it.is_whitespace() || ":;=()|&<>`".contains(it)).collect();
    let is_read = words.iter().any(|word| matches!(*word, "." | "\\." | "source" | "for" | "cat"));
    let paths = words.iter().filter(|word| word.contains('/')).filter_map(|word| {
        let path =
            expand(word.split_once('*').map_or(word, |(start, _)| pycompat::path::split(start).0));
        let is_live = ["/proc", "/sys", "/dev"].iter().any(|folder| path.starts_with(folder));
        let care = if is_read && (word.contains('*') || !path.is_dir()) {
            Care::Script
        } else {
            Care::Presence
        };
        (path.is_absolute() && !is_live).then_some((path, care))
    });
    paths.collect()
}

fn expand(path: &str) -> PathBuf {
    machine::paths::expand(path).into()
}

fn version(path: &Path, care: Care) -> Option<Version> {
    let file = path.metadata().ok()?;
    Some(match care {
        Care::Presence => Version::default(),
        _ => (file.ino(), file.len(), file.ctime(), file.ctime_nsec()),
    })
}

/// The account and the groups that it is in. Other accounts may come and go.
fn lines_about(user: &str) -> Vec<String> {
    let read = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
    let (users, groups) = (read("/etc/passwd"), read("/etc/group"));
    let account = users.lines().filter(|line| line.split(':').next() == Some(user));
    let memberships = groups.lines().filter_map(|line| {
        let (group, members) = line.rsplit_once(':')?;
        members.split(',').any(|member| member == user).then_some(group)
    });
    account.chain(memberships).map(String::from).collect()
}
