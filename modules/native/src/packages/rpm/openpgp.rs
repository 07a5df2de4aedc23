//! The fingerprints of armoured OpenPGP keys (RFC 4880), since a host may have no gpg.

use base64::prelude::{BASE64_STANDARD, Engine};
use machine::checksum::Algorithm;

const PUBLIC_KEY: u8 = 6;
const PUBLIC_SUBKEY: u8 = 14;

/// In upper-case hexadecimal. The last 8 or 16 digits of each are its id.
pub struct Fingerprints {
    pub primary: String,
    pub subkeys: Vec<String>,
}

/// There are none unless all that the text holds is keys of version 4.
pub fn fingerprints(text: &str) -> Option<Vec<Fingerprints>> {
    let mut keys: Vec<Fingerprints> = Vec::new();
    for block in text.split("-----BEGIN PGP PUBLIC KEY BLOCK-----").skip(1) {
        let lines = block.split("-----END").next()?.lines().map(str::trim);
        // Neither a header nor the checksum is data.
        let data: String = lines.filter(|it| !it.contains(':') && !it.starts_with('=')).collect();
        let bytes = BASE64_STANDARD.decode(data).ok()?;
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            match packet(&mut rest)? {
                (PUBLIC_KEY, body) => {
                    keys.push(Fingerprints { primary: fingerprint(body)?, subkeys: Vec::new() });
                }
                (PUBLIC_SUBKEY, body) => keys.last_mut()?.subkeys.push(fingerprint(body)?),
                _ => {}
            }
        }
    }
    (!keys.is_empty()).then_some(keys)
}

/// Takes the next packet's tag and body.
fn packet<'a>(bytes: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let head = *bytes.split_off_first()?;
    let mut number = |size: usize| {
        Some(bytes.split_off(..size)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
    };
    let (tag, length) = match head >> 6 {
        0b10 if head & 3 != 3 => (head >> 2 & 0xf, number(1 << (head & 3))?),
        0b11 => match number(1)? {
            short @ ..192 => (head & 0x3f, short),
            first @ ..224 => (head & 0x3f, ((first - 192) << 8) + number(1)? + 192),
            255 => (head & 0x3f, number(4)?),
            _ => return None,
        },
        _ => return None,
    };
    Some((tag, bytes.split_off(..length)?))
}

fn fingerprint(body: &[u8]) -> Option<String> {
    let length = u16::try_from(body.len()).ok().filter(|_| body.first() == Some(&4))?;
    let hashed = [&[0x99][..], &length.to_be_bytes(), body].concat();
    Some(Algorithm::Sha1.of_bytes(&hashed).to_uppercase())
}
