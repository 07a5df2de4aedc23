//! The options for useradd and usermod.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use machine::accounts::{self, Group};
use machine::paths;
use wire::module::{OrFail, Outcome, Result, Stop};

use super::password::Shadow;
use super::{User, run_for_account};
use crate::context::Context;
use crate::support::tools::Options;

const DAY: i64 = 86_400;

impl User {
    pub(super) fn create(&self, context: &Context, outcome: &mut Outcome) -> Result<()> {
        let hash = self.password.first()?;
        let group = self.group.as_deref().map(find_group).transpose()?;
        let groups = self.wanted_groups()?.filter(|groups| !groups.is_empty());
        let has_namesake = group.is_none() && accounts::group_by_name(&self.name).is_some();
        let mut options = Options::default();
        (options.value("-u", self.uid).switch("-o", self.non_unique && self.uid.is_some()))
            .value("-K", self.uid_min.map(|least| format!("UID_MIN={least}")))
            .value("-K", self.uid_max.map(|most| format!("UID_MAX={most}")))
            .switch("-r", self.system)
            .value("-g", group.map(|group| group.gid))
            .switch("-N", has_namesake)
            .value("-G", groups.map(commas))
            .value("-c", self.comment.as_ref())
            .value("-s", self.shell.as_deref().map(paths::text))
            .value("-Z", self.seuser.as_ref())
            .value("-d", self.home.as_deref().map(paths::text))
            .value("-e", self.expiry_day().map(date).transpose()?)
            .switch(if self.create_home { "-m" } else { "-M" }, true);
        if self.create_home {
            options.value("-k", self.skeleton.as_ref());
            options.value("-K", self.umask.as_ref().map(|umask| format!("UMASK={umask}")));
            if let Some(above) = self.home.as_deref().map(paths::parent) {
                paths::create_folders(above)
                    .or_fail(|| format!("Could not create {}", above.display()))?;
            }
        }
        run_for_account(context, "useradd", &options, &self.name, outcome)?;
        hash.map_or(Ok(()), |hash| hash.store(context, &self.name))
    }

    pub(super) fn modify(
        &self,
        context: &Context,
        current: &accounts::User,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let hash = self.password.replacement(&self.name)?;
        let uid = self.uid.filter(|uid| *uid != current.uid);
        let gid = self.group.as_deref().map(find_group).transpose()?.map(|group| group.gid);
        let differing =
            |path: Option<&Path>, old: &str| path.map(paths::text).filter(|it| it != old);
        let home = differing(self.home.as_deref(), &current.home);
        let expiry =
            self.expiry_day().filter(|day| Shadow::of(&self.name).expiry_day != Some(*day));
        let mut options = Options::default();
        (options.value("-u", uid).switch("-o", self.non_unique && uid.is_some()))
            .value("-g", gid.filter(|gid| *gid != current.gid))
            .value("-c", self.comment.as_ref().filter(|comment| **comment != current.comment))
            .value("-s", differing(self.shell.as_deref(), &current.shell))
            .switch("-m", self.move_home && home.is_some())
            .value("-d", home)
            .value("-e", expiry.map(date).transpose()?);
        self.change_groups(&mut options)?;
        if !options.0.is_empty() {
            run_for_account(context, "usermod", &options, &self.name, outcome)?;
        }
        let Some(hash) = hash else {
            return self.password.converge_lock(context, &self.name, outcome);
        };
        outcome.changed = true;
        hash.store(context, &self.name)
    }

    fn change_groups(&self, options: &mut Options) -> Result<()> {
        let Some(wanted) = self.wanted_groups()? else { return Ok(()) };
        let current: BTreeSet<_> = memberships(&self.name).map(|group| group.name).collect();
        if self.append && !wanted.is_subset(&current) {
            options.switch("-a", true).value("-G", Some(commas(&wanted - &current)));
        } else if !self.append && wanted != current {
            options.value("-G", Some(commas(wanted)));
        }
        Ok(())
    }

    fn wanted_groups(&self) -> Result<Option<BTreeSet<String>>> {
        let named = |groups: &Vec<String>| {
            let names = groups.iter().flat_map(|it| it.split(','));
            names
                .filter(|name| !name.is_empty())
                .map(|name| Ok(find_group(name.trim())?.name))
                .collect()
        };
        self.groups.as_ref().map(named).transpose()
    }

    /// Days since the epoch, or -1 for never.
    fn expiry_day(&self) -> Option<i64> {
        self.expires.map(|seconds| if seconds < 0.0 { -1 } else { seconds as i64 / DAY })
    }
}

fn date(day: i64) -> Result<String> {
    if day < 0 {
        return Ok(String::new());
    }
    let time = Timestamp::from_second(day * DAY).or_fail(|| "Invalid value for 'expires'")?;
    Ok(time.to_string().chars().take_while(|character| *character != 'T').collect())
}

fn find_group(name: &str) -> Result<Group> {
    let by_number = name.parse().ok().and_then(accounts::group_by_id);
    (by_number.or_else(|| accounts::group_by_name(name)))
        .ok_or_else(|| Stop::failed(format!("Group {name} does not exist")))
}

pub(super) fn memberships(user: &str) -> impl Iterator<Item = Group> {
    let is_member = move |group: &Group| group.members.iter().any(|member| member == user);
    accounts::all_groups().into_iter().filter(is_member)
}

fn commas(names: BTreeSet<String>) -> String {
    Vec::from_iter(names).join(",")
}
