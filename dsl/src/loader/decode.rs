//! Bytes to text. Every file that a person writes comes through here, however it was saved.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, Secrecy, Source, Span};

const BOM: char = '\u{feff}';

/// The text of a file whose layout means nothing: no byte order mark, and `\n` ends each line.
fn decode_document(path: &Path, bytes: &[u8], secrecy: Secrecy) -> Result<Arc<Source>> {
    Ok(without_layout(&decode(path, bytes, secrecy)?))
}

/// The same for an INI file, whose comments may be in any encoding.
pub fn decode_ini(path: &Path, bytes: &[u8], secrecy: Secrecy) -> Result<Arc<Source>> {
    decode_document(path, bytes, secrecy).or_else(|_| {
        let lines = bytes.split(|byte| *byte == b'\n').map(|line| match line.trim_ascii_start() {
            [b'#' | b';', ..] => &[],
            _ => line,
        });
        decode_document(path, &lines.collect::<Vec<_>>().join(&b'\n'), secrecy)
    })
}

/// The text of a file. UTF-8 is kept to the byte, since a template's bytes reach the host.
pub(super) fn decode(path: &Path, bytes: &[u8], secrecy: Secrecy) -> Result<Arc<Source>> {
    let source = |text: &str| Source::new(path, text, secrecy);
    let bytes = from_utf16(bytes);
    let error = match std::str::from_utf8(&bytes) {
        Ok(_) => return Ok(source(&pycompat::codec::from_bytes(&bytes))),
        Err(error) => error,
    };
    let offset = error.valid_up_to();
    let span = Span { source: source(&String::from_utf8_lossy(&bytes)), range: offset..offset };
    Err(Diagnostic::new(format!("The file '{}' is not UTF-8 text.", path.display()))
        .at(&span)
        .with_help("it may be in Latin-1 or a Windows code page: save it as UTF-8"))
}

pub(super) fn without_layout(source: &Arc<Source>) -> Arc<Source> {
    if !source.text.starts_with(BOM) && !source.text.contains('\r') {
        return source.clone();
    }
    let text = source.text.trim_start_matches(BOM).replace("\r\n", "\n").replace('\r', "\n");
    Source::new(&source.path, text, source.secrecy)
}

/// UTF-16, as Notepad and PowerShell write it, becomes UTF-8. Anything else stays as it is.
fn from_utf16(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (body, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, body @ ..] => (body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => (body, u16::from_be_bytes),
        // With no mark, the zero bytes of the first characters give it away.
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => (bytes, u16::from_le_bytes),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => (bytes, u16::from_be_bytes),
        _ => return bytes.into(),
    };
    let (pairs, []) = body.as_chunks() else { return bytes.into() };
    let text: std::result::Result<String, _> =
        char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.map_or(bytes.into(), |text| text.into_bytes().into())
}

/// The vault text in `bytes`, even if an editor has saved it with a mark or as UTF-16.
pub fn vault_text(bytes: &[u8]) -> Option<Vec<u8>> {
    let as_utf8 = |bytes| {
        let text = from_utf16(bytes);
        text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text).to_vec()
    };
    // The header is enough to tell, and most files are no vault.
    crate::vault::is_encrypted(&as_utf8(bytes.get(..32)?)).then(|| as_utf8(bytes))
}

/// The password in a password file, without the white space around it.
pub fn decode_password(bytes: &[u8]) -> Vec<u8> {
    // A password may be any bytes, so only a byte order mark says that it is UTF-16.
    let is_marked = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let text = if is_marked { from_utf16(bytes) } else { bytes.into() };
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text).trim_ascii().to_vec()
}
