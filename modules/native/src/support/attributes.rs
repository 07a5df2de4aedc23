//! The owner, group, mode, SELinux label and flags that any module may give a file.

use std::fs::{self, File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown, lchown};
use std::path::Path;

use machine::flags::Flags;
use machine::{PERMISSIONS, accounts, inheritance, paths};
use serde::Serialize;
use wire::arguments;
use wire::arguments::{Json, json};
use wire::module::{Object, OrFail, Result, Stop};

use super::mode::{self, Mode};
use super::selinux;
use crate::context::Context;

arguments! {
    #[derive(Clone, Debug, Default)]
    pub struct Attributes {
        mode: Option<Json>,
        owner: Option<String>,
        group: Option<String>,
        seuser: Option<String>,
        serole: Option<String>,
        setype: Option<String>,
        selevel: Option<String>,
        attributes | attr: Option<String>,
        unsafe_writes: Option<bool>,
    }
}

/// What differed about a file, in the shape of a result's `diff`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Changes {
    pub before: Object,
    pub after: Object,
}

impl Changes {
    pub fn note(&mut self, key: &str, before: impl Serialize, after: impl Serialize) {
        self.before.entry(key).or_insert(json!(before));
        self.after.insert(key.into(), json!(after));
    }

    pub fn any(&self) -> bool {
        !self.after.is_empty()
    }

    pub fn extend(&mut self, other: Self) {
        self.before.extend(other.before);
        self.after.extend(other.after);
    }

    pub fn and(mut self, other: Self) -> Self {
        self.extend(other);
        self
    }

    /// Names the path on both sides, as `file` does whether or not anything differs.
    pub fn diff_of(self, path: &Path) -> Self {
        let mut diff = Self::default();
        diff.note("path", paths::text(path), paths::text(path));
        diff.and(self)
    }
}

impl Attributes {
    pub fn with_mode(bits: u32) -> Self {
        Self { mode: Some(bits.into()), ..Self::default() }
    }

    pub fn owned_by(user: &accounts::User, bits: u32) -> Self {
        let (owner, group) = (Some(user.uid.to_string()), Some(user.gid.to_string()));
        Self { owner, group, ..Self::with_mode(bits) }
    }

    pub fn is_empty(&self) -> bool {
        let Self { mode, owner, group, seuser, serole, setype, selevel, attributes, .. } = self;
        let texts = [owner, group, seuser, serole, setype, selevel, attributes];
        mode.is_none() && texts.into_iter().all(Option::is_none)
    }

    /// Converges one path, and never the target of a symlink. In check mode it only compares.
    pub fn apply(&self, context: &Context, path: &Path) -> Result<Changes> {
        if path.symlink_metadata().is_err() && context.check_mode() {
            return Ok(Changes::default());
        }
        self.resolve().map_err(|stop| stop.with("path", paths::text(path)))?.apply(context, path)
    }

    /// Looks up the names and parses the mode, once for many files.
    pub fn resolve(&self) -> Result<Wanted<'_>> {
        let uid = id(&self.owner, "chown failed: failed to look up user", |name| {
            Some(accounts::user_by_name(name)?.uid)
        })?;
        let gid = id(&self.group, "chgrp failed: failed to look up group", |name| {
            Some(accounts::group_by_name(name)?.gid)
        })?;
        Ok(Wanted {
            uid,
            gid,
            mode: self.mode.as_ref().map(Mode::parse).transpose()?,
            label: [&self.seuser, &self.serole, &self.setype, &self.selevel].map(Option::as_deref),
            flags: self.attributes.as_deref(),
        })
    }
}

fn id(name: &Option<String>, refusal: &str, find: fn(&str) -> Option<u32>) -> Result<Option<u32>> {
    let Some(name) = name else { return Ok(None) };
    let id = name.parse().ok().or_else(|| find(name));
    id.map(Some).ok_or_else(|| Stop::failed(format!("{refusal} {name}")))
}

#[derive(Clone, Debug)]
pub struct Wanted<'a> {
    pub uid: Option<u32>,
    pub gid: Option<u32>,
    pub mode: Option<Mode>,
    label: selinux::Parts<'a>,
    flags: Option<&'a str>,
}

impl Wanted<'_> {
    pub fn apply(&self, context: &Context, path: &Path) -> Result<Changes> {
        let mut changes = self.apply_access(context, path)?;
        changes.extend(self.apply_marks(context, path)?);
        Ok(changes)
    }

    /// Gives a private new file its owner, group and mode, as if it had the mode `usual` now.
    ///
    /// It is never open to more users than it will be in the end. Its name is not used, since
    /// whoever owns the folder could put a symlink there.
    pub(super) fn apply_to_new(&self, file: &File, mut usual: u32) -> Result<Changes> {
        let current = file.metadata().or_fail(|| "Could not inspect the new file")?;
        let mut changes = Changes::default();
        if let Some(uid) = self.uid.filter(|&uid| uid != current.uid()) {
            changes.note("owner", current.uid(), uid);
            fchown(file, Some(uid), None).or_fail(|| "chown failed")?;
        }
        if let Some(gid) = self.gid.filter(|&gid| gid != current.gid()) {
            changes.note("group", current.gid(), gid);
            fchown(file, None, Some(gid)).or_fail(|| "chgrp failed")?;
        }
        usual = if changes.any() { mode::after_chown(usual) } else { usual & PERMISSIONS };
        let wanted = self.mode.as_ref().map_or(usual, |mode| mode.applied_to(usual));
        if wanted != usual {
            changes.note("mode", mode::octal(usual), mode::octal(wanted));
        }
        match file.set_permissions(Permissions::from_mode(wanted)) {
            Err(error) if wanted == usual && inheritance::is_unsupported(&error) => {}
            set => set.or_fail(|| "chmod failed")?,
        }
        Ok(changes)
    }

    /// Owner, group and mode.
    pub(super) fn apply_access(&self, context: &Context, path: &Path) -> Result<Changes> {
        let mut changes = Changes::default();
        // The owner goes first, because changing it clears the set-id bits.
        (self.converge_owner(context, path, &mut changes))
            .and_then(|()| self.converge_mode(context, path, &mut changes))
            .map_err(|stop| stop.with("path", paths::text(path)))?;
        Ok(changes)
    }

    /// The label, which depends on the final path, and the flags, which could forbid a rename.
    pub(super) fn apply_marks(&self, context: &Context, path: &Path) -> Result<Changes> {
        let mut changes = Changes::default();
        (self.converge_label(context, path, &mut changes))
            .and_then(|()| self.converge_flags(context, path, &mut changes))
            .map_err(|stop| stop.with("path", paths::text(path)))?;
        Ok(changes)
    }

    fn converge_owner(&self, context: &Context, path: &Path, changes: &mut Changes) -> Result<()> {
        let current = inspect(path)?;
        if let Some(uid) = self.uid.filter(|&uid| uid != current.uid()) {
            changes.note("owner", current.uid(), uid);
            if !context.check_mode() {
                lchown(path, Some(uid), None).or_fail(|| "chown failed")?;
            }
        }
        if let Some(gid) = self.gid.filter(|&gid| gid != current.gid()) {
            changes.note("group", current.gid(), gid);
            if !context.check_mode() {
                lchown(path, None, Some(gid)).or_fail(|| "chgrp failed")?;
            }
        }
        Ok(())
    }

    fn converge_mode(&self, context: &Context, path: &Path, changes: &mut Changes) -> Result<()> {
        let Some(mode) = &self.mode else { return Ok(()) };
        let current = inspect(path)?;
        let (before, wanted) = (current.mode() & PERMISSIONS, mode.applied_to(current.mode()));
        if before == wanted || current.is_symlink() {
            return Ok(());
        }
        if !context.check_mode() {
            fs::set_permissions(path, Permissions::from_mode(wanted)).or_fail(|| "chmod failed")?;
            // Some file systems accept a mode and keep their own.
            if inspect(path)?.mode() & PERMISSIONS == before {
                return Ok(());
            }
        }
        changes.note("mode", mode::octal(before), mode::octal(wanted));
        Ok(())
    }

    fn converge_label(&self, context: &Context, path: &Path, changes: &mut Changes) -> Result<()> {
        let asked = self.label.iter().any(Option::is_some);
        let Some(current) = asked.then(|| selinux::label(path)).flatten() else { return Ok(()) };
        let wanted = selinux::merge(&current, self.label, || selinux::default_label(context, path));
        if wanted != current && !context.check_mode() {
            selinux::set_label(path, &wanted)?;
        }
        if wanted != current
            && (context.check_mode() || selinux::label(path).as_ref() != Some(&current))
        {
            changes.note("secontext", current, wanted);
        }
        Ok(())
    }

    fn converge_flags(&self, context: &Context, path: &Path, changes: &mut Changes) -> Result<()> {
        let Some(request) = self.flags else { return Ok(()) };
        let current = Flags::of(path).unwrap_or_default();
        let letters = request.trim_start_matches(['+', '-', '=']);
        // Ansible compares the letters as text, so `+i` on a file that shows `ie` is a change.
        if current.letters() == letters && !request.starts_with('-') {
            return Ok(());
        }
        let refusal = |details: String| Stop::failed("chattr failed").with("details", details);
        let wanted =
            current.after(request).ok_or_else(|| refusal(format!("unknown flag in {request}")))?;
        if !context.check_mode() {
            wanted.set_on(path).map_err(|error| refusal(error.to_string()))?;
        }
        let operator = if request == letters { "=" } else { "" };
        changes.note("attributes", current.letters(), format!("{operator}{request}"));
        Ok(())
    }
}

fn inspect(path: &Path) -> Result<Metadata> {
    path.symlink_metadata().or_fail(|| format!("Could not inspect {}", path.display()))
}
