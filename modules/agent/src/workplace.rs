//! The folder in which tasks start. Between them the agent is in `/`, and keeps no disk busy.

use std::path::PathBuf;
use std::sync::Mutex;

use rustix::fs::Access;

use super::lock;

pub struct Workplace {
    /// Where the login began.
    folder: PathBuf,
    visitors: Mutex<usize>,
}

/// The process is in the folder for as long as one of these lasts.
pub struct Visit<'a>(&'a Workplace);

impl Workplace {
    /// It sets `PWD`, so the process must still have only one thread.
    pub fn new(folder: PathBuf) -> Self {
        let workplace = Self { folder, visitors: Mutex::new(0) };
        let entered = workplace.enter();
        // SAFETY: no other thread has been started yet.
        unsafe {
            std::env::set_var("PWD", entered.unwrap_or_default());
            std::env::remove_var("OLDPWD");
        }
        let _ = std::env::set_current_dir("/");
        workplace
    }

    pub fn visit(&self) -> Visit<'_> {
        *lock(&self.visitors) += 1;
        self.enter();
        Visit(self)
    }

    /// A become user may be unable to read the folder, and then gets their home or the temporary
    /// folder, as under Ansible.
    fn enter(&self) -> Option<PathBuf> {
        let home = std::env::var_os("HOME").map(PathBuf::from);
        let choices =
            [Some(self.folder.clone()), home, Some(std::env::temp_dir()), Some("/".into())];
        choices.into_iter().flatten().find(|choice| {
            rustix::fs::access(choice, Access::READ_OK).is_ok()
                && std::env::set_current_dir(choice).is_ok()
        })
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let mut visitors = lock(&self.0.visitors);
        *visitors -= 1;
        if *visitors == 0 {
            let _ = std::env::set_current_dir("/");
        }
    }
}
