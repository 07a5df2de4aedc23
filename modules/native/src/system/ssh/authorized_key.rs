//! `authorized_key`: who may log in as a user.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use http::download_bytes;
use machine::{accounts, paths};
use pycompat::codec;
use wire::arguments;
use wire::arguments::json;
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use super::public_key::{PublicKey, parse_options};
use crate::context::Context;
use crate::module::Run;
use crate::support::attributes::Attributes;
use crate::support::presence::Presence;
use crate::support::{configuration, diff, probe};

arguments! {
    #[derive(serde::Serialize)]
    pub struct AuthorizedKey {
        user: String,
        key: String,
        state: Presence = "present",
        #[serde(skip)]
        path: Option<PathBuf>,
        manage_dir: bool = true,
        key_options: Option<String>,
        comment: Option<String>,
        exclusive: bool = false,
        follow: bool = false,
        validate_certs: bool = true,
    }
}

impl Run for AuthorizedKey {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let wanted = self.wanted(context)?;
        let owner = accounts::user_by_name(&self.user);
        let named = self.file(context, owner.as_ref())?;
        let file = if self.follow { paths::real(&named) } else { named.clone() };
        let before = configuration::read(&file)?.replace("\r\n", "\n");
        let after = self.edited(&before, &wanted);
        let mut outcome = Outcome::new(after.is_some()).with("keyfile", paths::text(&file));
        if let Some(after) = after {
            if let Some(owner) = owner.filter(|_| !context.check_mode()) {
                // The folder of a link's target may hold the keys of others.
                self.prepare_folder(context, paths::parent(&named), &owner)?;
                let attributes = Attributes::owned_by(&owner, 0o600);
                configuration::write_with(context, &file, &after, attributes)?;
            }
            if context.wants_diff() {
                let mut diff = diff::texts(&paths::text(&named), &before, &after);
                diff["after_header"] = paths::text(&file).into();
                outcome.set("diff", diff);
            }
        }
        outcome.keys.extend(probe::entries(json!(self)));
        Ok(outcome.with("path", self.path.as_deref().map(paths::text)))
    }
}

impl AuthorizedKey {
    fn wanted(&self, context: &Context) -> Result<Vec<PublicKey>> {
        let text = if let Some(path) = self.key.strip_prefix("file://") {
            let doing = || format!("Error getting key from: {}", self.key);
            codec::from_vec(fs::read(codec::to_path(path)).or_fail(doing)?)
        } else if self.key.starts_with("http") {
            context.require_turn()?;
            codec::from_vec(download_bytes(context, &self.key, self.validate_certs)?)
        } else {
            self.key.clone()
        };
        let displaces = self.exclusive && self.state == Presence::Present;
        let parse = |line: &str| {
            let invalid = || Stop::failed(format!("invalid key specified: {line}"));
            let may_stand_alone = |key: &PublicKey| !(displaces && key.is_placeholder());
            let key = PublicKey::parse(line).filter(PublicKey::is_well_formed);
            let mut key = key.filter(may_stand_alone).ok_or_else(invalid)?;
            key.options = self.key_options.as_deref().map_or(key.options, parse_options);
            key.comment = self.comment.clone().filter(|it| !it.is_empty()).unwrap_or(key.comment);
            Ok(key)
        };
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(parse).collect()
    }

    fn file(&self, context: &Context, owner: Option<&accounts::User>) -> Result<PathBuf> {
        let file = match (&self.path, owner) {
            (Some(path), _) if owner.is_some() || context.check_mode() => path.clone(),
            (None, Some(owner)) => codec::to_path(&owner.home).join(".ssh/authorized_keys"),
            _ if context.check_mode() => {
                return Err(Stop::failed(
                    "Either user must exist or you must provide full path to key file in check mode",
                ));
            }
            _ => {
                return Err(Stop::failed(format!(
                    "Failed to lookup user {0}: \"getpwnam(): name not found: '{0}'\"",
                    self.user
                )));
            }
        };
        [paths::parent(&file), &file].into_iter().try_for_each(paths::refuse_planted_link)?;
        Ok(file)
    }

    /// The new text, if a key has to change. A key that changes moves to the end, and of one that
    /// is given twice the last counts.
    fn edited(&self, text: &str, wanted: &[PublicKey]) -> Option<String> {
        let mut lines: Vec<_> = text.lines().map(|line| (line, PublicKey::parse(line))).collect();
        let (count, mut added) = (lines.len(), false);
        let has = |old: &Option<PublicKey>, new: &PublicKey| {
            old.as_ref().is_some_and(|it| it.key == new.key)
        };
        for (place, new) in wanted.iter().enumerate() {
            if wanted[place + 1..].iter().any(|later| later.key == new.key) {
                continue;
            }
            // sshd takes any line that admits the key, so each of them has to be as wanted.
            let own = || lines.iter().flat_map(|(_, old)| old).filter(|old| old.key == new.key);
            let is_there = own().next().is_some() && own().all(|old| old.is_same_as(new));
            if self.state == Presence::Absent || !is_there {
                lines.retain(|(_, old)| !has(old, new));
            }
            if self.state == Presence::Present && !is_there {
                lines.push(("", Some(new.clone())));
                added = true;
            }
        }
        if self.state == Presence::Present && self.exclusive {
            lines.retain(|(_, old)| wanted.iter().any(|new| has(old, new)));
        }
        let spelled = lines
            .iter()
            .map(|(line, key)| key.as_ref().map_or((*line).into(), PublicKey::to_string));
        (added || lines.len() != count).then(|| configuration::join_lines(spelled))
    }

    fn prepare_folder(
        &self,
        context: &Context,
        folder: &Path,
        owner: &accounts::User,
    ) -> Result<()> {
        // A missing home is not made, since it would be root's.
        if !folder.exists() {
            (DirBuilder::new().recursive(!self.manage_dir).mode(0o755).create(folder))
                .or_fail(|| format!("Failed to create directory {}", folder.display()))?;
        }
        if self.manage_dir {
            Attributes::owned_by(owner, 0o700).apply(context, &paths::real(folder))?;
        }
        Ok(())
    }
}
