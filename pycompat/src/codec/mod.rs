//! Python's codecs, with the error handler `surrogateescape`.

mod surrogates;

use surrogates::escaped_byte;
pub(crate) use surrogates::{NUMBER_MARK, SURROGATES, escape, push};
pub use surrogates::{
    code_point, code_points, from_bytes, from_code_point, from_os, from_vec, shown, to_bytes,
    to_os, to_path, variable, variables,
};

const BOM: char = '\u{feff}';
/// What Windows-1252 has at 0x80..=0x9f. It equals Latin-1 elsewhere.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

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
            Self::Utf16Little => to_utf16(text, u16::to_le_bytes),
            Self::Utf16Big => to_utf16(text, u16::to_be_bytes),
            Self::Ascii | Self::Latin1 | Self::Windows1252 => {
                let byte = |(position, character)| {
                    let own = u8::try_from(character).into_iter();
                    let found =
                        own.chain(0x80..=0xff).find(|&byte| self.character(byte) == character);
                    (found.or_else(|| escaped_byte(character)))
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
    let text = text.ok().filter(|_| odd.is_empty()).ok_or("the data is not valid UTF-16")?;
    Ok(from_vec(text.into_bytes()))
}

fn to_utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Result<Vec<u8>, String> {
    let utf8 = to_bytes(text);
    let text = str::from_utf8(&utf8).map_err(|_| "can't encode bytes that are not text")?;
    Ok(text.encode_utf16().flat_map(bytes).collect())
}

#[cfg(test)]
mod tests {
    use super::{Codec, from_bytes};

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
        assert_eq!(Codec::Latin1.encode(&from_bytes(b"\xe9")).unwrap(), b"\xe9");
        assert!(Codec::Utf16Big.encode(&from_bytes(b"\xe9")).is_err());
        assert!(Codec::Utf16Little.decode(b"a").is_err());
    }
}
