//! `openssh_keypair`, for a key that is as the task wants it. Making one is left to Ansible.

use std::path::PathBuf;

use machine::paths;
use wire::arguments::{Declined, Secret, json};
use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::support::attributes::Attributes;
use crate::support::probe;

choices! {
    pub enum Regenerate {
        Never = "never",
        Fail = "fail",
        Partial = "partial_idempotence",
        Full = "full_idempotence",
        Always = "always",
    }
}

arguments! {
    pub struct Keypair {
        path: PathBuf,
        r#type: String = "rsa",
        size: Option<u32>,
        comment: Option<String>,
        regenerate: Regenerate = "partial_idempotence",
        passphrase: Option<Secret>,
        attributes: Attributes,
        state: Declined = "present",
        force: Declined = false,
        backend: Declined = "auto",
        private_key_format: Declined = "auto",
    }
}

/// A key whose two files agree.
struct Key {
    kind: String,
    size: u32,
    fingerprint: String,
    /// The public key's type and data.
    public: String,
    data: String,
    comment: String,
}

impl Run for Keypair {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        if self.passphrase.is_some() {
            return Err(Stop::declined("the option 'passphrase' is not implemented"));
        }
        let Some(key) = self.read(context).filter(|key| self.is_content_with(key)) else {
            return Err(Stop::declined("a key that has to change is not implemented"));
        };
        let mut changed = false;
        for path in [&self.path, &self.public_path()] {
            changed |= self.attributes.apply(context, path)?.any();
        }
        let mut outcome = Outcome::new(changed)
            .with("type", key.kind)
            .with("size", key.size)
            .with("fingerprint", key.fingerprint)
            .with("comment", key.comment);
        if context.wants_diff() {
            let side = outcome.clone().with("public_key", key.data).with("format", "").keys;
            outcome.set("diff", json!({"before": side, "after": side}));
        }
        Ok(outcome.with("public_key", key.public).with("filename", paths::text(&self.path)))
    }
}

impl Keypair {
    fn public_path(&self) -> PathBuf {
        self.path.with_added_extension("pub")
    }

    fn read(&self, context: &Context) -> Option<Key> {
        let path = paths::text(&self.path);
        let line = probe::read(self.public_path()).filter(|text| text.lines().count() == 1)?;
        let mut fields = line.splitn(3, ' ');
        let (name, data, comment) = (fields.next()?, fields.next()?, fields.next());
        let derived = probe::output(context, "ssh-keygen", &["-y", "-P", "", "-f", &path])?;
        if !derived.split_whitespace().take(2).eq([name, data]) {
            return None;
        }
        // Such as `256 SHA256:... a comment (ECDSA)`.
        let summary = probe::output(context, "ssh-keygen", &["-l", "-f", &path])?;
        let mut words = summary.split_whitespace();
        Some(Key {
            size: words.next()?.parse().ok()?,
            fingerprint: words.next()?.into(),
            kind: words.last()?.trim_matches(['(', ')']).to_lowercase(),
            data: data.into(),
            comment: comment.unwrap_or_default().into(),
            public: format!("{name} {data}"),
        })
    }

    fn is_content_with(&self, key: &Key) -> bool {
        let size = match self.r#type.as_str() {
            "rsa" => self.size.unwrap_or(4096),
            "ecdsa" => self.size.unwrap_or(256),
            "ed25519" => key.size,
            _ => return false,
        };
        (&self.r#type, size) == (&key.kind, key.size)
            && self.comment.as_ref().is_none_or(|comment| *comment == key.comment)
            && self.regenerate != Regenerate::Always
            && !self.path.is_symlink()
            && !self.public_path().is_symlink()
    }
}
