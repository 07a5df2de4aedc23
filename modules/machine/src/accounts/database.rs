//! The two sources of every lookup: a file in `/etc`, then `getent`.

use std::fs;
use std::process::{Command, Stdio};

use pycompat::codec;

/// Confines glibc's own lookups to the sources that are built into it. The agent calls this first
/// of all, so that no dependency can make it load an NSS library.
pub fn pin_name_service() {
    #[cfg(target_env = "gnu")]
    {
        use std::ffi::{c_char, c_int};

        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
        }
        let pin = |database: &std::ffi::CStr, sources: &std::ffi::CStr| {
            // SAFETY: both arguments are NUL-terminated, and glibc copies what it keeps.
            unsafe { __nss_configure_lookup(database.as_ptr(), sources.as_ptr()) };
        };
        for database in [c"passwd", c"group", c"shadow", c"initgroups", c"services", c"protocols"] {
            pin(database, c"files");
        }
        pin(c"hosts", c"files dns");
    }
}

/// A database's file. One that cannot be read is empty.
pub(super) fn local(database: &str) -> String {
    codec::from_vec(fs::read(format!("/etc/{database}")).unwrap_or_default())
}

/// Whether the host consults more for `database` than the `known` sources.
pub(super) fn has_other_sources(database: &str, known: &[&str]) -> bool {
    sources(&local("nsswitch.conf"), database).any(|source| !known.contains(&source))
}

fn sources<'a>(nsswitch: &'a str, database: &'a str) -> impl Iterator<Item = &'a str> {
    nsswitch
        .lines()
        .filter_map(|line| line.split('#').next()?.split_once(':'))
        .filter(move |(name, _)| name.trim() == database)
        .flat_map(|(_, sources)| sources.split_whitespace())
        .filter(|word| !word.contains(['[', ']', '=']))
}

pub(super) fn getent(database: &str, key: &str) -> Option<String> {
    if key.is_empty() || key.starts_with('-') {
        return None;
    }
    run_getent(&[database, key])
}

pub(super) fn run_getent(arguments: &[&str]) -> Option<String> {
    let output = ["/usr/bin/getent", "/bin/getent", "getent"].iter().find_map(|program| {
        let arguments = arguments.iter().map(|word| codec::to_os(word));
        Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()
    })?;
    output.status.success().then(|| codec::from_vec(output.stdout))
}

#[cfg(test)]
mod tests {
    use super::{getent, sources};

    #[test]
    fn sources_leave_out_actions_and_comments() {
        let text = "passwd: files sss\n#hosts: nis\nhosts: files mdns4 [NOTFOUND=return] dns # x\n";
        assert_eq!(sources(text, "hosts").collect::<Vec<_>>(), ["files", "mdns4", "dns"]);
        assert_eq!(sources(text, "group").count(), 0);
    }

    #[test]
    fn getent_answers_for_a_key_and_never_for_an_option() {
        assert!(getent("passwd", "0").unwrap().starts_with("root:"));
        assert_eq!(getent("passwd", "--version"), None);
    }
}
