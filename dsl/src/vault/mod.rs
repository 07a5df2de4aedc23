//! Ansible Vault, formats 1.1 and 1.2.

mod envelope;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::secrets;
use crate::value::{Encrypted, Text, Value};
use envelope::Envelope;

const MAGIC: &str = "$ANSIBLE_VAULT";
/// The vault id of a password that was given without one.
pub const DEFAULT_LABEL: &str = "default";

pub fn is_encrypted(content: &[u8]) -> bool {
    content.starts_with(MAGIC.as_bytes())
}

/// The vault id in the header of a vault text.
pub fn label_of(vault_text: &[u8]) -> Result<String, Error> {
    Ok(Envelope::parse(vault_text)?.label.unwrap_or_else(|| DEFAULT_LABEL.into()))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Damaged,
    StrayCharacter,
    OddLength,
    UnknownCipher(String),
    NoPassword,
    WrongPassword,
    NoRandomness,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged => f.write_str("Vault format error: the vault text is damaged."),
            Self::StrayCharacter => {
                f.write_str("Vault format unhexlify error: Non-hexadecimal digit found.")
            }
            Self::OddLength => f.write_str("Vault format unhexlify error: Odd-length string."),
            Self::UnknownCipher(name) => write!(f, "The vault cipher '{name}' is not supported."),
            Self::NoPassword => f.write_str("Attempting to decrypt but no vault secrets found."),
            Self::WrongPassword => {
                f.write_str("Decryption failed (no vault secrets were found that could decrypt).")
            }
            Self::NoRandomness => f.write_str("The system gave no random bytes for a salt."),
        }
    }
}

impl std::error::Error for Error {}

/// A password and its vault id.
#[derive(Clone)]
pub struct Secret {
    label: String,
    password: Vec<u8>,
}

impl Secret {
    pub fn new(label: impl Into<String>, password: impl Into<Vec<u8>>) -> Self {
        let password = password.into();
        secrets::register_password(&pycompat::codec::from_bytes(&password));
        Self { label: label.into(), password }
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    /// The same password under another vault id.
    pub fn with_label(&self, label: String) -> Self {
        Self { label, password: self.password.clone() }
    }

    /// The vault text. It has a random salt unless one is given.
    pub fn encrypt(&self, plaintext: &[u8], salt: Option<&[u8]>) -> Result<String, Error> {
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|_| Error::NoRandomness)?;
        Ok(Envelope::seal(plaintext, &self.password, &self.label, salt.unwrap_or(&random))
            .to_text())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<password of vault id '{}'>", self.label)
    }
}

/// Which passwords are tried on a vault text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdMatch {
    /// Those with its vault id first, then the others.
    #[default]
    Prefer,
    Require,
}

/// The passwords of a run.
#[derive(Debug, Default)]
pub struct Vault {
    secrets: Vec<Secret>,
    id_match: IdMatch,
}

impl Vault {
    pub fn new(secrets: Vec<Secret>, id_match: IdMatch) -> Self {
        Self { secrets, id_match }
    }

    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    pub fn decrypt(&self, vault_text: &[u8]) -> Result<Vec<u8>, Error> {
        Ok(self.unlock(vault_text)?.0)
    }

    /// The plaintext, and the password that opened it.
    pub fn unlock(&self, vault_text: &[u8]) -> Result<(Vec<u8>, &Secret), Error> {
        let envelope = Envelope::parse(vault_text)?;
        if self.secrets.is_empty() {
            return Err(Error::NoPassword);
        }
        let label = envelope.label.as_deref().unwrap_or(DEFAULT_LABEL);
        let (named, others): (Vec<_>, Vec<_>) =
            self.secrets.iter().partition(|secret| secret.label == label);
        let others = others.into_iter().filter(|_| self.id_match == IdMatch::Prefer);
        named
            .into_iter()
            .chain(others)
            .find_map(|secret| Some((envelope.open(&secret.password)?, secret)))
            .ok_or(Error::WrongPassword)
    }

    /// A `!vault` value. It is not looked at until something reads it.
    pub fn value(self: &Arc<Self>, vault_text: &str) -> Value {
        let (vault, vault_text) = (self.clone(), vault_text.into());
        Value::Encrypted(Arc::new(Locked { vault, vault_text, plaintext: OnceLock::new() }))
    }
}

struct Locked {
    vault: Arc<Vault>,
    vault_text: Box<str>,
    /// Deriving the key takes milliseconds, and every host may read the value.
    plaintext: OnceLock<Result<Text, String>>,
}

impl Encrypted for Locked {
    fn ciphertext(&self) -> &str {
        &self.vault_text
    }

    fn decrypt(&self) -> Result<Text, String> {
        let decrypt = || {
            let bytes = self.vault.decrypt(self.vault_text.as_bytes());
            let bytes =
                bytes.map_err(|cause| format!("Attempt to use undecryptable variable: {cause}"))?;
            let text = pycompat::codec::from_vec(bytes);
            secrets::register(&text);
            Ok(Text::from(text).with_vault_source(&self.vault_text))
        };
        self.plaintext.get_or_init(decrypt).clone()
    }
}

impl fmt::Debug for Locked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<encrypted>")
    }
}
