//! The vault text: a header line, then the salt, a MAC and AES-256-CTR ciphertext in hex.

use aes::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{DEFAULT_LABEL, Error, MAGIC};

const KEY_ROUNDS: u32 = 10_000;
const BLOCK: usize = 16;
const LINE_WIDTH: usize = 80;

pub(super) struct Envelope {
    /// The vault id. Format 1.1 has none.
    pub label: Option<String>,
    salt: Vec<u8>,
    mac: Vec<u8>,
    ciphertext: Vec<u8>,
}

impl Envelope {
    pub fn parse(vault_text: &[u8]) -> Result<Self, Error> {
        let text = std::str::from_utf8(vault_text).map_err(|_| Error::Damaged)?;
        let (header, body) = text.trim_start().split_once(['\n', '\r']).ok_or(Error::Damaged)?;
        let label = match header.split(';').map(str::trim).collect::<Vec<_>>()[..] {
            [MAGIC, _, "AES256"] => None,
            [MAGIC, _, "AES256", label, ..] => Some(label.to_owned()),
            [MAGIC, _, cipher, ..] => return Err(Error::UnknownCipher(cipher.to_owned())),
            _ => return Err(Error::Damaged),
        };
        let lines = unhex(body.split_whitespace().collect::<String>().as_bytes())?;
        let mut fields = lines.splitn(3, |byte| *byte == b'\n');
        let mut field = || unhex(fields.next().ok_or(Error::Damaged)?.trim_ascii());
        Ok(Self { label, salt: field()?, mac: field()?, ciphertext: field()? })
    }

    pub fn seal(plaintext: &[u8], password: &[u8], label: &str, salt: &[u8]) -> Self {
        // CTR needs no padding, but the format has it (PKCS #7).
        let padding = BLOCK - plaintext.len() % BLOCK;
        let mut ciphertext = [plaintext, &vec![padding as u8; padding]].concat();
        let keys = Keys::derive(password, salt);
        keys.apply_cipher(&mut ciphertext);
        Self {
            label: (!label.is_empty() && label != DEFAULT_LABEL).then(|| label.to_owned()),
            salt: salt.to_vec(),
            mac: keys.mac(&ciphertext).finalize().into_bytes().to_vec(),
            ciphertext,
        }
    }

    /// The plaintext, if this is the right password.
    pub fn open(&self, password: &[u8]) -> Option<Vec<u8>> {
        let keys = Keys::derive(password, &self.salt);
        keys.mac(&self.ciphertext).verify_slice(&self.mac).ok()?;
        let mut plaintext = self.ciphertext.clone();
        keys.apply_cipher(&mut plaintext);
        let length = plaintext.len().checked_sub(usize::from(*plaintext.last()?))?;
        plaintext.truncate(length);
        Some(plaintext)
    }

    pub fn to_text(&self) -> String {
        let mut text = match &self.label {
            Some(label) => format!("{MAGIC};1.2;AES256;{label}\n"),
            None => format!("{MAGIC};1.1;AES256\n"),
        };
        let fields = [&self.salt, &self.mac, &self.ciphertext].map(hex::encode).join("\n");
        for line in fields.as_bytes().chunks(LINE_WIDTH / 2) {
            text += &hex::encode(line);
            text.push('\n');
        }
        text
    }
}

fn unhex(digits: &[u8]) -> Result<Vec<u8>, Error> {
    hex::decode(digits).map_err(|cause| match cause {
        hex::FromHexError::OddLength => Error::OddLength,
        _ => Error::StrayCharacter,
    })
}

struct Keys {
    cipher: [u8; 32],
    /// HMAC pads its key with zeros to one block of the hash.
    mac: [u8; 64],
    counter: [u8; BLOCK],
}

impl Keys {
    fn derive(password: &[u8], salt: &[u8]) -> Self {
        let derived = pbkdf2::pbkdf2_hmac_array::<Sha256, 80>(password, salt, KEY_ROUNDS);
        let mut keys = Self { cipher: [0; 32], mac: [0; 64], counter: [0; BLOCK] };
        keys.cipher.copy_from_slice(&derived[..32]);
        keys.mac[..32].copy_from_slice(&derived[32..64]);
        keys.counter.copy_from_slice(&derived[64..]);
        keys
    }

    fn apply_cipher(&self, data: &mut [u8]) {
        ctr::Ctr128BE::<aes::Aes256>::new(&self.cipher.into(), &self.counter.into())
            .apply_keystream(data);
    }

    fn mac(&self, ciphertext: &[u8]) -> Hmac<Sha256> {
        <Hmac<Sha256> as KeyInit>::new(&self.mac.into()).chain_update(ciphertext)
    }
}
