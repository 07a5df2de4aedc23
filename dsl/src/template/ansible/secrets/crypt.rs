//! The hashes of `/etc/shadow`, with passlib's defaults.

use base64::Engine;
use base64::alphabet;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use md5::{Digest, Md5};

use crate::settings::Release;
use crate::template::Result;
use crate::template::ansible::Random;

const DIGITS: &str = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// The work of SHA-crypt grows with the square of the password's length.
const MAX_PASSWORD_BYTES: usize = 4096;
/// The formats allow more, but a hash cannot be interrupted and these take about a minute.
const MAX_ROUNDS: u32 = 100_000_000;
const MAX_BCRYPT_COST: u32 = 20;
/// The number of rounds that a SHA-crypt hash need not spell out.
const IMPLIED_ROUNDS: u32 = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HashScheme {
    Md5,
    Sha256,
    Sha512,
    Bcrypt,
}

pub struct HashOptions<'a> {
    pub salt: &'a str,
    pub rounds: Option<u32>,
    /// The variant of bcrypt.
    pub ident: Option<&'a str>,
}

impl HashScheme {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "md5" | "md5_crypt" => Self::Md5,
            "sha256" | "sha256_crypt" => Self::Sha256,
            "sha512" | "sha512_crypt" => Self::Sha512,
            "blowfish" | "bcrypt" => Self::Bcrypt,
            _ => return None,
        })
    }

    /// The longest salt, which for bcrypt is the only length.
    fn salt_size(self) -> usize {
        match self {
            Self::Md5 => 8,
            Self::Sha256 | Self::Sha512 => 16,
            Self::Bcrypt => 22,
        }
    }

    fn check_salt_size(self, size: usize) -> Result<()> {
        match (self, self.salt_size()) {
            (Self::Bcrypt, exact) if size != exact => {
                Err(format!("the salt must have exactly {exact} characters").into())
            }
            (_, most) if size > most => {
                Err(format!("salt too large: it may have {most} characters").into())
            }
            _ => Ok(()),
        }
    }

    pub fn random_salt(self, size: Option<u32>) -> Result<String> {
        let size = size.map_or(self.salt_size(), |size| size as usize);
        self.check_salt_size(size)?;
        Random::new(None)?.text(DIGITS, size)
    }

    fn check_salt(self, salt: &str) -> Result<()> {
        if !salt.chars().all(|character| DIGITS.contains(character)) {
            return Err("invalid characters in salt: use letters, digits, '.' and '/'".into());
        }
        self.check_salt_size(salt.len())
    }

    /// The salt that stands in the hash when the user has given this one.
    pub fn salt_for(self, given: &str, release: &Release) -> Result<String> {
        self.check_salt(given)?;
        let bytes = given.as_bytes();
        Ok(match self {
            _ if !release.derives_salts => given.into(),
            Self::Bcrypt => GeneralPurpose::new(&alphabet::BCRYPT, NO_PAD).encode(&bytes[..16]),
            // Only groups of three that more follows are used.
            _ => {
                let groups = (bytes.len().saturating_sub(1) / 3).min(self.salt_size() / 4);
                encode(bytes, (0..groups).flat_map(|group| [2, 1, 0].map(|at| group * 3 + at)))
            }
        })
    }

    pub fn hash(self, password: &str, options: &HashOptions) -> Result<String> {
        let (password, salt) = (&*pycompat::codec::to_bytes(password), options.salt);
        if password.len() > MAX_PASSWORD_BYTES || password.contains(&0) {
            return Err(
                format!("a password has no NUL and at most {MAX_PASSWORD_BYTES} bytes").into()
            );
        }
        self.check_salt(salt)?;
        match (self, options.rounds) {
            (Self::Md5, None) => Ok(md5_crypt(password, salt)),
            (Self::Md5, Some(_)) => Err("md5 has a fixed number of rounds".into()),
            (Self::Sha256, rounds) => sha256_crypt(password, salt, rounds.unwrap_or(535_000)),
            (Self::Sha512, rounds) => sha512_crypt(password, salt, rounds.unwrap_or(656_000)),
            (Self::Bcrypt, _) => bcrypt(password, options),
        }
    }
}

/// The base64 of crypt: the digest's bytes in the given order, three at a time, low bits first.
fn encode(digest: &[u8], order: impl IntoIterator<Item = usize>) -> String {
    let bytes: Vec<u8> = order.into_iter().map(|index| digest[index]).collect();
    let group = |group: &[u8]| {
        let bits = group.iter().fold(0, |bits, &byte| bits << 8 | usize::from(byte));
        (0..=group.len()).map(move |place| char::from(DIGITS.as_bytes()[bits >> (6 * place) & 63]))
    };
    bytes.chunks(3).flat_map(group).collect()
}

/// SHA-crypt takes one byte from each third of the digest, and turns each trio a step further.
fn woven(third: usize, turn: usize) -> impl Iterator<Item = usize> {
    (0..third).flat_map(move |index| (0..3).map(move |n| index + (n + index * turn) % 3 * third))
}

fn sha_settings(id: u8, salt: &str, rounds: u32) -> Result<(String, sha_crypt::Params)> {
    let params = sha_crypt::Params::new(rounds).ok().filter(|_| rounds <= MAX_ROUNDS);
    let params = params.ok_or_else(|| format!("rounds must be between 1000 and {MAX_ROUNDS}"))?;
    let spelled =
        if rounds == IMPLIED_ROUNDS { String::new() } else { format!("rounds={rounds}$") };
    Ok((format!("${id}${spelled}{salt}$"), params))
}

fn sha256_crypt(password: &[u8], salt: &str, rounds: u32) -> Result<String> {
    let (prefix, params) = sha_settings(5, salt, rounds)?;
    let digest = sha_crypt::sha256_crypt(password, salt.as_bytes(), params);
    Ok(prefix + &encode(&digest, woven(10, 2).chain([31, 30])))
}

fn sha512_crypt(password: &[u8], salt: &str, rounds: u32) -> Result<String> {
    let (prefix, params) = sha_settings(6, salt, rounds)?;
    let digest = sha_crypt::sha512_crypt(password, salt.as_bytes(), params);
    Ok(prefix + &encode(&digest, woven(21, 1).chain([63])))
}

fn md5_crypt(password: &[u8], salt: &str) -> String {
    let seed = Md5::digest([password, salt.as_bytes(), password].concat());
    let mut start = [password, b"$1$", salt.as_bytes()].concat();
    start.extend(seed.iter().cycle().take(password.len()));
    let mut length = password.len();
    while length > 0 {
        start.push(if length & 1 == 1 { 0 } else { password[0] });
        length >>= 1;
    }
    let digest = (0..1000).fold(Md5::digest(start), |digest, round| {
        let (first, last) =
            if round % 2 == 1 { (password, &*digest) } else { (&*digest, password) };
        Md5::new()
            .chain_update(first)
            .chain_update(if round % 3 == 0 { "" } else { salt })
            .chain_update(if round % 7 == 0 { &[] } else { password })
            .chain_update(last)
            .finalize()
    });
    let order = [0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11];
    format!("$1${salt}${}", encode(&digest, order))
}

fn bcrypt(password: &[u8], options: &HashOptions) -> Result<String> {
    const BASE64: GeneralPurpose =
        GeneralPurpose::new(&alphabet::BCRYPT, NO_PAD.with_decode_allow_trailing_bits(true));
    const LONGEST_KEY: usize = 72;
    let cost = options.rounds.unwrap_or(12);
    if !(4..=MAX_BCRYPT_COST).contains(&cost) {
        return Err(format!("the rounds of bcrypt must be between 4 and {MAX_BCRYPT_COST}").into());
    }
    let ident = options.ident.unwrap_or("2b").trim_matches('$');
    let key = match ident {
        // The first version left the terminating NUL out of the key.
        "2" if !password.is_empty() => password.to_vec(),
        "2" | "2a" | "2b" | "2y" => [password, &[0]].concat(),
        _ => return Err(format!("the ident of bcrypt is 2, 2a, 2b or 2y, not '{ident}'").into()),
    };
    let salt = BASE64.decode(options.salt).ok().and_then(|salt| <[u8; 16]>::try_from(salt).ok());
    let salt = salt.ok_or("the salt is not one of bcrypt")?;
    let digest = bcrypt::bcrypt(cost, salt, &key[..key.len().min(LONGEST_KEY)]);
    Ok(format!("${ident}${cost:02}${}{}", BASE64.encode(salt), BASE64.encode(&digest[..23])))
}

/// Whether passlib has a scheme of this name that is not one of ours.
pub fn is_known_to_passlib(name: &str) -> bool {
    const FAMILIES: &str = "apr argon2 atlassian bcrypt bigcrypt bsd bsdi cisco crypt16 cta des \
        django dlitz fshp grub hex htdigest ldap lmhash msdcc msdcc2 mssql2000 mssql2005 mysql323 \
        mysql41 nthash oracle10 oracle11 pbkdf2 phpass plaintext postgres roundup scram scrypt sha1 \
        sun unix";
    FAMILIES.split(' ').any(|family| name.split('_').next() == Some(family))
}

#[cfg(test)]
mod tests {
    use super::{HashOptions, HashScheme};

    /// Made by ansible-core with the bcrypt package, which the corpus does not need.
    #[test]
    fn bcrypt_equals_passlib() {
        let hash = |salt, ident| {
            HashScheme::Bcrypt.hash("secret", &HashOptions { salt, rounds: Some(4), ident })
        };
        for (ident, expected) in [
            (None, "$2b$04$123456789012345678901u//h8y7tq3SNKU3W0iQ9NrkyT8n5fXPS"),
            (Some("2y"), "$2y$04$123456789012345678901u//h8y7tq3SNKU3W0iQ9NrkyT8n5fXPS"),
            (Some("2"), "$2$04$123456789012345678901uIbmuKi1q9Vl9UAUnkoRkuZRpm/Fx9Ny"),
        ] {
            assert_eq!(hash("1234567890123456789012", ident).unwrap(), expected);
        }
        assert!(hash("short", None).is_err());
    }
}
