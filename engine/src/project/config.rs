//! Finds `ansible.cfg`.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use dsl::diagnostic::{Diagnostic, Result, Secrecy};
use dsl::loader::{Files, decode_document, unreadable};
use dsl::settings::{Environment, Release, Settings};
use machine::accounts;
use plugins::Installation;
use pycompat::codec;

use super::Disk;

const NAME: &str = "ansible.cfg";

/// The settings of this process. They follow `release`, else the one that they name, else the
/// installed ansible-core, else the newest.
pub fn read_settings(release: Option<Release>) -> Result<Settings> {
    let environment = environment()?;
    let here = environment.current_dir.join(NAME);
    // Anybody could have put a file there, and settings name programs to run.
    let is_exposed =
        environment.current_dir.metadata().is_ok_and(|it| it.permissions().mode() & 2 != 0);
    let named =
        environment.variable("ANSIBLE_CONFIG").filter(|path| !path.is_empty()).map(|path| {
            let path = environment.absolute(&environment.expand_path(path));
            if path.is_dir() { path.join(NAME) } else { path }
        });
    let candidates = [
        named.clone(),
        Some(here.clone()).filter(|_| !is_exposed),
        Some(environment.expand_path("~/.ansible.cfg")),
        Some(Path::new("/etc/ansible").join(NAME)),
    ];
    let is_readable =
        |path: &PathBuf| rustix::fs::access(path, rustix::fs::Access::READ_OK).is_ok();
    let found = candidates.into_iter().flatten().find(is_readable);
    let read = |path: &Path| {
        let content = Disk.read(path).map_err(|error| unreadable(path, &error))?;
        decode_document(path, &content, Secrecy::Plain)
    };
    let settings = Settings::new(environment, found.as_deref().map(read).transpose()?.as_ref())?;

    if is_exposed && here.exists() && (named.is_none() || found != named) {
        let folder = settings.environment().current_dir.display();
        let message = format!(
            "Ansible is being run in a world writable directory ({folder}), \
             ignoring it as an ansible.cfg source."
        );
        let help = "run 'chmod o-w .', or name the file in ANSIBLE_CONFIG";
        settings.warnings().push(Diagnostic::new(message).with_help(help));
    }
    let asked = release.or(settings.names_release().then(|| settings.release()));
    let installed = Installation::find(&settings).ok().and_then(|ansible| ansible.release);
    let installed = installed.filter(|it| asked.is_none_or(|asked| asked.is_kin_of(it)));
    let release = installed.or(asked).unwrap_or_default();
    Ok(settings.with_release(release))
}

fn environment() -> Result<Environment> {
    Ok(Environment {
        variables: codec::variables().collect(),
        current_dir: std::env::current_dir()
            .map_err(|error| Diagnostic::new(format!("Cannot use the current folder: {error}")))?,
        home_of: |name| {
            let user = if name.is_empty() {
                accounts::current_user()
            } else {
                accounts::user_by_name(name)
            };
            Some(codec::to_path(&user?.home))
        },
    })
}
