//! An account's password, its lock and its ageing.

use super::run_for_account;
use crate::arguments::Secret;
use crate::context::Context;
use crate::module::{Outcome, Result, Stop};
use crate::support::probe;
use crate::support::tools::{Options, tool};
use crate::{arguments, choices};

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

/// An account's line in `/etc/shadow`, which is blank for anyone but root.
pub struct Shadow {
    hash: String,
    /// The least and the most days between changes, and the days of warning and of grace.
    ageing: [Option<i64>; 4],
    pub expiry_day: Option<i64>,
}

impl Shadow {
    pub fn of(name: &str) -> Self {
        let file = probe::read_or_empty("/etc/shadow");
        let line = file.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        let fields: Vec<_> = line.unwrap_or_default().split(':').collect();
        let number = |place: usize| fields.get(place)?.parse().ok();
        let hash = fields.first().copied().unwrap_or_default().into();
        Self { hash, ageing: [2, 3, 4, 5].map(number), expiry_day: number(6) }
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

    pub fn set_first(&self, context: &Context, name: &str) -> Result<()> {
        let Some(hash) = &self.password else { return Ok(()) };
        store(context, name, &self.with_lock(hash.expose()))
    }

    pub fn converge(&self, context: &Context, name: &str, outcome: &mut Outcome) -> Result<()> {
        let wanted = self.password.as_ref().filter(|_| self.update_password == Update::Always);
        if wanted.is_none() && self.password_lock.is_none() {
            return Ok(());
        }
        let current = Shadow::of(name).hash;
        let differs = |hash: &&str| hash.trim_start_matches('!') != current.trim_start_matches('!');
        if let Some(hash) = wanted.map(Secret::expose).filter(differs) {
            outcome.changed = true;
            return store(context, name, &self.with_lock(hash));
        }
        let Some(lock) = self.password_lock.filter(|lock| *lock != current.starts_with('!')) else {
            return Ok(());
        };
        let options = Options(vec![if lock { "-L" } else { "-U" }.into()]);
        run_for_account(context, "usermod", &options, name, outcome)
    }

    fn with_lock(&self, hash: &str) -> String {
        format!("{}{hash}", if self.password_lock == Some(true) { "!" } else { "" })
    }
}

fn looks_hashed(hash: &str) -> bool {
    let ["", scheme, .., digest] = hash.split('$').collect::<Vec<_>>()[..] else { return false };
    let lengths = [("1", 22), ("5", 43), ("6", 86)];
    lengths.iter().all(|(known, length)| *known != scheme || digest.len() == *length)
        && digest.chars().all(|it| it.is_ascii_alphanumeric() || "./=".contains(it))
}

/// chpasswd reads the hash from its input, where no list of processes shows it.
fn store(context: &Context, name: &str, hash: &str) -> Result<()> {
    if hash.contains([':', '\n']) {
        return Err(Stop::failed("password may hold neither a colon nor a line break"));
    }
    if !context.check_mode() {
        tool(context, "chpasswd")?.arg("-e").stdin(format!("{name}:{hash}\n")).run_checked()?;
    }
    Ok(())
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
