//! Python's codecs.
//!
//! Python carries bytes that are not text inside a string as lone surrogates, which Rust's strings
//! cannot hold. The last 128 code points, which are for private use, stand in for them.

use std::borrow::Cow;

const ESCAPE_BASE: u32 = 0x10_FF00;
const BOM: char = '\u{feff}';
/// What Windows-1252 has at 0x80..=0x9f. It equals Latin-1 elsewhere.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

fn escape(byte: u8) -> char {
    char::from_u32(ESCAPE_BASE + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn escaped_byte(character: char) -> Option<u8> {
    let byte = u32::from(character).checked_sub(ESCAPE_BASE)?;
    u8::try_from(byte).ok().filter(|byte| !byte.is_ascii())
}

/// Any bytes as text, such that [`to_bytes`] gives them back.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match escaped_byte(character) {
                None => text.push(character),
                Some(_) => text.extend(character.to_string().bytes().map(escape)),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(escape));
    }
    text
}

/// UTF-8, with the bytes that [`from_bytes`] escaped put back.
pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    const FIRST_BYTE_OF_AN_ESCAPE: u8 = 0xf4;
    if !text.as_bytes().contains(&FIRST_BYTE_OF_AN_ESCAPE) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Utf8,
    Utf8WithBom,
    Utf16WithBom,
    Utf16Little,
    Utf16Big,
    Ascii,
    Latin1,
    Windows1252,
}

impl Codec {
    pub fn named(name: &str) -> Result<Self, String> {
        Ok(match name.to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
            "utf8" | "utf" | "u8" => Self::Utf8,
            "utf8sig" => Self::Utf8WithBom,
            "utf16" | "u16" => Self::Utf16WithBom,
            "utf16le" => Self::Utf16Little,
            "utf16be" => Self::Utf16Big,
            "ascii" | "usascii" => Self::Ascii,
            "latin1" | "latin" | "l1" | "iso88591" => Self::Latin1,
            "cp1252" | "windows1252" => Self::Windows1252,
            _ => {
                return Err(format!(
                    "unknown encoding: {name} (utf-8, utf-16, ascii, latin-1 and cp1252 are supported)"
                ));
            }
        })
    }

    pub fn encode(self, text: &str) -> Result<Vec<u8>, String> {
        match self {
            Self::Utf8 => Ok(to_bytes(text).into()),
            Self::Utf8WithBom => Self::Utf8.encode(&format!("{BOM}{text}")),
            Self::Utf16WithBom => Self::Utf16Little.encode(&format!("{BOM}{text}")),
            Self::Utf16Little => Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Big => Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Ascii | Self::Latin1 | Self::Windows1252 => {
                let byte = |(position, character)| {
                    let own = u8::try_from(character).into_iter();
                    let found =
                        own.chain(0x80..=0xff).find(|&byte| self.character(byte) == character);
                    found
                        .ok_or_else(|| format!("can't encode the character in position {position}"))
                };
                text.chars().enumerate().map(byte).collect()
            }
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Result<String, String> {
        match (self, bytes) {
            (Self::Utf8WithBom, [0xef, 0xbb, 0xbf, rest @ ..]) => Ok(from_bytes(rest)),
            (Self::Utf8 | Self::Utf8WithBom, _) => Ok(from_bytes(bytes)),
            (Self::Utf16WithBom, [0xfe, 0xff, rest @ ..]) => utf16(rest, u16::from_be_bytes),
            (Self::Utf16WithBom, [0xff, 0xfe, rest @ ..]) => utf16(rest, u16::from_le_bytes),
            (Self::Utf16WithBom | Self::Utf16Little, _) => utf16(bytes, u16::from_le_bytes),
            (Self::Utf16Big, _) => utf16(bytes, u16::from_be_bytes),
            (Self::Ascii | Self::Latin1 | Self::Windows1252, _) => {
                Ok(bytes.iter().map(|&byte| self.character(byte)).collect())
            }
        }
    }

    /// What a byte means in a codec of single bytes.
    fn character(self, byte: u8) -> char {
        match (self, byte) {
            (Self::Ascii, 0x80..) => escape(byte),
            (Self::Windows1252, 0x80..) => {
                WINDOWS_1252.chars().nth(usize::from(byte) - 0x80).unwrap_or(byte.into())
            }
            _ => byte.into(),
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok().filter(|_| odd.is_empty()).ok_or_else(|| "the data is not valid UTF-16".into())
}

#[cfg(test)]
mod tests {
    use super::{Codec, from_bytes, to_bytes};

    #[test]
    fn any_bytes_survive_as_text() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut bytes: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(5000).collect();
        bytes.extend("é\u{10ff80}".bytes());
        assert_eq!(to_bytes(&from_bytes(&bytes)), bytes);
    }

    #[test]
    fn codecs_go_both_ways() {
        for (name, text, bytes) in [
            ("UTF-16", "é", &b"\xff\xfe\xe9\0"[..]),
            ("utf_16_be", "é", b"\0\xe9"),
            ("cp1252", "€Ÿé", b"\x80\x9f\xe9"),
            ("utf-8-sig", "a", b"\xef\xbb\xbfa"),
        ] {
            let codec = Codec::named(name).unwrap();
            assert_eq!(codec.encode(text).unwrap(), bytes);
            assert_eq!(codec.decode(bytes).unwrap(), text);
        }
        assert!(Codec::Latin1.encode("€").is_err());
        assert!(Codec::Utf16Little.decode(b"a").is_err());
    }
}
