//! `pam_limits`: one line of `limits.conf`.

use std::path::Path;

use machine::paths;
use pycompat::codec;
use rustix::fs::Access;
use wire::arguments::json;
use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::support::configuration;
use crate::support::replace::Writing;

choices! {
    pub enum Kind { Soft = "soft", Hard = "hard", Both = "-" }
}

choices! {
    pub enum Item {
        Core = "core", Data = "data", Fsize = "fsize", Memlock = "memlock", Nofile = "nofile",
        Rss = "rss", Stack = "stack", Cpu = "cpu", Nproc = "nproc", As = "as",
        Maxlogins = "maxlogins", Maxsyslogins = "maxsyslogins", Priority = "priority",
        Locks = "locks", Sigpending = "sigpending", Msgqueue = "msgqueue", Nice = "nice",
        Rtprio = "rtprio", Chroot = "chroot",
    }
}

arguments! {
    pub struct Limits {
        domain: String,
        limit_type: Kind,
        limit_item: Item,
        value: String,
        use_max: bool = false,
        use_min: bool = false,
        backup: bool = false,
        dest: String = "/etc/security/limits.conf",
        comment: String = "",
    }
}

impl Run for Limits {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        if self.use_max && self.use_min {
            return Err(Stop::failed("Cannot use use_min and use_max at the same time."));
        }
        let dest = codec::to_path(&self.dest);
        let changeable: &Path = if dest.exists() { &dest } else { paths::parent(&dest) };
        if !paths::may(changeable, Access::WRITE_OK) {
            return Err(Stop::failed(format!("{} is not writable", changeable.display())));
        }
        let before = configuration::read(&dest)?;
        let (after, line) = self.edited(&before)?;
        let mut outcome = Outcome::new(after != before).with("msg", line);
        if outcome.changed && !context.check_mode() {
            let writing = Writing { backup: self.backup, ..Writing::default() };
            let replaced = writing.replace(context, &dest, &*codec::to_bytes(&after))?;
            replaced.report(&mut outcome, "backup_file");
        }
        Ok(outcome.with("diff", json!({ "before": before, "after": after })))
    }
}

impl Limits {
    /// The new text, and the last line in it that sets this limit.
    fn edited(&self, before: &str) -> Result<(String, String)> {
        let Self { domain, limit_type, limit_item, value, .. } = self;
        let key = [domain.clone(), limit_type.to_string(), limit_item.to_string()];
        let wanted = amount(&key[2], value).ok_or_else(|| {
            Stop::failed(format!("Value of '{value}' for item '{limit_item}' is invalid."))
        })?;
        let own_line = |comment: &str| {
            let mark = if comment.is_empty() { "" } else { "\t#" };
            format!("{}\t{value}{mark}{comment}\n", key.join("\t"))
        };
        let (mut after, mut last, mut comment) = (String::new(), None, self.comment.as_str());
        for line in before.split_inclusive('\n') {
            let (setting, remark) = line.split_once('#').unwrap_or((line, ""));
            // Ansible gives a limit without a comment the first that trails any line.
            if comment.is_empty() && !setting.is_empty() {
                comment = remark;
            }
            let [domain, kind, item, filed] = setting.split_whitespace().collect::<Vec<_>>()[..]
            else {
                after += line;
                continue;
            };
            let invalid = || Stop::declined(format!("the line '{}' is not valid", line.trim()));
            let amount = amount(item, filed).ok_or_else(invalid)?;
            let stays = filed == value
                || self.use_max && amount >= wanted
                || self.use_min && amount <= wanted;
            after += match key == [domain, kind, item] {
                true => last.insert(if stays { line.into() } else { own_line(comment) }),
                false => line,
            };
        }
        if last.is_none() {
            after.extend((!after.is_empty() && !after.ends_with('\n')).then_some('\n'));
            after += last.insert(own_line(comment));
        }
        Ok((after, last.unwrap_or_default()))
    }
}

/// A valid value as a number to compare, in which no limit is the highest.
fn amount(item: &str, value: &str) -> Option<i128> {
    match (item, value) {
        ("nice" | "priority", _) => value.parse().ok().filter(|it| (-20..20).contains(it)),
        (_, "unlimited" | "infinity" | "-1") => Some(i128::MAX),
        _ => value.parse().ok().filter(|_| value.bytes().all(|it| it.is_ascii_digit())),
    }
}
