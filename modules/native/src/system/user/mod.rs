//! `user`, through the shadow suite's tools.

mod account;
mod home;
mod password;
mod ssh_key;

use std::path::{Path, PathBuf};

use machine::accounts;
use pycompat::codec;
use wire::arguments;
use wire::arguments::{Declined, Unused};
use wire::module::{Outcome, Property, Result, Stop};

use self::password::{Ageing, Password};
use self::ssh_key::SshKey;
use crate::context::Context;
use crate::module::Run;
use crate::process::{self, Output};
use crate::support::presence::Presence;
use crate::support::tools::{Options, operand, tool};

arguments! {
    pub struct User {
        name | user: String,
        state: Presence = "present",
        uid: Option<u32>,
        uid_min: Option<u32>,
        uid_max: Option<u32>,
        non_unique: bool = false,
        system: bool = false,
        group: Option<String>,
        groups: Option<Vec<String>>,
        append: bool = false,
        comment: Option<String>,
        shell: Option<PathBuf>,
        seuser: Option<String>,
        home: Option<PathBuf>,
        create_home | createhome: bool = true,
        move_home: bool = false,
        skeleton: Option<String>,
        umask: Option<String>,
        expires: Option<f64>,
        password: Password,
        ageing: Ageing,
        ssh_key: SshKey,
        force: bool = false,
        remove: bool = false,
        local: Declined = false,
        // These are for macOS, the BSDs and Solaris. Ansible passes over them on Linux.
        hidden: Unused,
        login_class: Unused,
        profile: Unused,
        authorization: Unused,
        role: Unused,
    }
}

impl Run for User {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::MindsProcesses];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        require_shadow_tools(context)?;
        if self.seuser.take_if(|_| !Path::new("/sys/fs/selinux/enforce").exists()).is_some() {
            context.warn("'seuser' is ignored, since SELinux is not enabled.");
        }
        self.password.warn_unless_hashed(context);
        if self.append && self.groups.is_none() {
            if context.behaviours().append_needs_groups {
                return Err(Stop::failed(
                    "append is True but all of the following are missing: groups",
                ));
            }
            context.warn(
                "'append' is set, but no 'groups' are specified. Use 'groups' for appending new \
                 groups.",
            );
        }
        let mut outcome = Outcome::new(false).with("name", &self.name).with("state", self.state);
        match (self.state, accounts::user_by_name(&self.name)) {
            (Presence::Absent, None) => return Ok(outcome),
            (Presence::Absent, Some(_)) | (Presence::Present, None) if context.check_mode() => {
                return Ok(Outcome::new(true));
            }
            (Presence::Absent, Some(_)) => {
                let mut options = Options::default();
                options.switch("-f", self.force).switch("-r", self.remove);
                run_for_account(context, "userdel", &options, &self.name, &mut outcome)?;
                return Ok(outcome.with("force", self.force).with("remove", self.remove));
            }
            (Presence::Present, None) => {
                self.create(context, &mut outcome)?;
                outcome = outcome.with("system", self.system).with("create_home", self.create_home);
            }
            (Presence::Present, Some(current)) => {
                self.modify(context, &current, &mut outcome)?;
                outcome = outcome.with("append", self.append).with("move_home", self.move_home);
            }
        }
        let lost = || Stop::failed(format!("failed to look up user name: {}", self.name));
        let account = accounts::user_by_name(&self.name).ok_or_else(lost)?;
        let home = self.home.clone().unwrap_or_else(|| codec::to_path(&account.home));
        if self.create_home && !home.exists() {
            outcome.changed = true;
            home::create(
                context,
                &home,
                &account,
                self.skeleton.as_deref(),
                self.umask.as_deref(),
            )?;
        }
        self.ssh_key.converge(context, &account, self.force, &mut outcome)?;
        self.ageing.converge(context, &self.name, &mut outcome)?;
        Ok(self.describe(context, account, outcome))
    }
}

impl User {
    fn describe(
        &self,
        context: &Context,
        account: accounts::User,
        mut outcome: Outcome,
    ) -> Outcome {
        if context.behaviours().user_returns_memberships {
            let others = account::memberships(&self.name).filter(|group| group.gid != account.gid);
            outcome.set("groups", Vec::from_iter(others.map(|group| group.name)).join(","));
        } else if let Some(groups) = &self.groups {
            outcome.set("groups", groups.join(","));
        }
        if self.password.password.is_some() {
            outcome.set("password", "NOT_LOGGING_PASSWORD");
        }
        (outcome.with("uid", account.uid).with("group", account.gid))
            .with("comment", account.comment)
            .with("home", account.home)
            .with("shell", account.shell)
    }
}

/// BusyBox has other tools, with other options.
pub(super) fn require_shadow_tools(context: &Context) -> Result<()> {
    let lacking = || Stop::declined("the host has no useradd");
    process::which(context, "useradd").map(drop).ok_or_else(lacking)
}

/// Changes an account or a group with a tool, and notes what that printed.
pub(super) fn run_for_account(
    context: &Context,
    program: &str,
    options: &Options,
    name: &str,
    outcome: &mut Outcome,
) -> Result<()> {
    outcome.changed = true;
    if context.check_mode() {
        return Ok(());
    }
    let Output { rc, stdout, stderr, .. } =
        tool(context, program)?.args(&options.0).arg(operand("name", name)?).run()?;
    if rc != 0 {
        return Err(Stop::failed(stderr).with("name", name).with("rc", rc));
    }
    for (key, text) in [("stdout", stdout), ("stderr", stderr)] {
        if !text.is_empty() {
            outcome.set(key, text);
        }
    }
    Ok(())
}
