//! An account's password, its lock and its ageing.

use pycompat::codec;
use wire::arguments::Secret;
use wire::module::{Outcome, Result, Stop};
use wire::{arguments, choices};

use super::run_for_account;
use crate::context::Context;
use crate::support::probe;
use crate::support::tools::{Options, tool};

choices! {
    pub enum Update { Always = "always", OnCreate = "on_create" }
}

arguments! {
    pub struct Password {
        password: Option<Secret>,
        update_password: Update = "always",
        password_lock: Option<bool>,
    }
}

arguments! {
    pub struct Ageing {
        password_expire_min: Option<i64>,
        password_expire_max: Option<i64>,
        password_expire_warn: Option<i64>,
        password_expire_account_disable: Option<i64>,
    }
}

/// A field that fits in `/etc/shadow`. It is checked before anything changes.
pub struct Hash(String);

/// An account's line in `/etc/shadow`, which is blank for anyone but root.
pub struct Shadow {
    hash: String,
    /// The least and the most days between changes, and the days of warning and of grace.
    ageing: [Option<i64>; 4],
    /// As for `usermod`, -1 is never. There is none if the line is missing.
    pub expiry_day: Option<i64>,
}

impl Shadow {
    pub fn of(name: &str) -> Self {
        let file = probe::read_or_empty("/etc/shadow");
        let line = file.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        let fields: Vec<_> = line.unwrap_or_default().split(':').collect();
        let number = |place: usize| fields.get(place)?.parse().ok();
        let hash = fields.first().copied().unwrap_or_default().into();
        let expiry_day = line.map(|_| number(6).unwrap_or(-1).max(-1));
        Self { hash, ageing: [2, 3, 4, 5].map(number), expiry_day }
    }
}

impl Password {
    pub fn warn_unless_hashed(&self, context: &Context) {
        let Some(hash) = self.password.as_ref().map(Secret::expose) else { return };
        let is_marker = matches!(hash, "" | "*" | "!" | "*************");
        if !is_marker && !looks_hashed(hash) {
            context.warn(
                "The input password appears not to have been hashed. The 'password' argument must \
                 be encrypted for this module to work properly.",
            );
        }
    }

    /// The hash for a new account.
    pub fn first(&self) -> Result<Option<Hash>> {
        self.password.as_ref().map(|hash| self.checked(hash.expose())).transpose()
    }

    /// The hash for an account that exists, if it has to change.
    pub fn replacement(&self, name: &str) -> Result<Option<Hash>> {
        let wanted = self.password.as_ref().filter(|_| self.update_password == Update::Always);
        let differs = |hash: &&str| {
            hash.trim_start_matches('!') != Shadow::of(name).hash.trim_start_matches('!')
        };
        wanted.map(Secret::expose).filter(differs).map(|hash| self.checked(hash)).transpose()
    }

    pub fn converge_lock(
        &self,
        context: &Context,
        name: &str,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let differs = |lock: &bool| *lock != Shadow::of(name).hash.starts_with('!');
        let Some(lock) = self.password_lock.filter(differs) else { return Ok(()) };
        let options = Options(vec![if lock { "-L" } else { "-U" }.into()]);
        run_for_account(context, "usermod", &options, name, outcome)
    }

    fn checked(&self, hash: &str) -> Result<Hash> {
        if hash.contains([':', '\n', '\0']) {
            return Err(Stop::failed("password may hold no colon, line break or NUL"));
        }
        Ok(Hash(format!("{}{hash}", if self.password_lock == Some(true) { "!" } else { "" })))
    }
}

fn looks_hashed(hash: &str) -> bool {
    let ["", scheme, .., digest] = hash.split('$').collect::<Vec<_>>()[..] else { return false };
    let lengths = [("1", 22), ("5", 43), ("6", 86)];
    lengths.iter().all(|(known, length)| *known != scheme || digest.len() == *length)
        && digest.chars().all(|it| it.is_ascii_alphanumeric() || "./=".contains(it))
}

impl Hash {
    /// chpasswd reads the hash from its input, where no list of processes shows it.
    pub fn store(&self, context: &Context, name: &str) -> Result<()> {
        if !context.check_mode() {
            let line = format!("{name}:{}\n", self.0);
            tool(context, "chpasswd")?.arg("-e").stdin(codec::to_bytes(&line)).run_checked()?;
        }
        Ok(())
    }
}

impl Ageing {
    pub fn converge(&self, context: &Context, name: &str, outcome: &mut Outcome) -> Result<()> {
        let wanted = [
            ("-m", self.password_expire_min),
            ("-M", self.password_expire_max),
            ("-W", self.password_expire_warn),
            ("-I", self.password_expire_account_disable),
        ];
        let mut options = Options::default();
        for ((option, days), current) in wanted.into_iter().zip(Shadow::of(name).ageing) {
            options.value(option, days.filter(|days| *days != current.unwrap_or(-1)));
        }
        if options.0.is_empty() {
            return Ok(());
        }
        run_for_account(context, "chage", &options, name, outcome)
    }
}
