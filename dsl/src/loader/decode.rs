//! Bytes to text, for the files that a person writes.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::UTF_8;
use pycompat::codec;

use crate::diagnostic::{Diagnostic, Result, Secrecy, Source, Span};

const MARK: char = '\u{feff}';

/// UTF-16 if a byte order mark says so. All else is kept to the byte, as a template needs it.
pub(super) fn decode(bytes: &[u8]) -> String {
    match UTF_8.decode(bytes) {
        (text, encoding, false) if encoding != UTF_8 => codec::from_bytes(text.as_bytes()),
        _ => codec::from_bytes(bytes),
    }
}

pub(crate) fn decode_without_mark(bytes: &[u8]) -> String {
    decode(bytes).trim_start_matches(MARK).into()
}

/// The text of a file whose layout means nothing.
pub fn decode_document(path: &Path, bytes: &[u8], secrecy: Secrecy) -> Result<Arc<Source>> {
    let source = Source::new(path, without_layout(&decode(bytes)), secrecy);
    match source.text.lines().next().and_then(|line| line.find('\0')) {
        Some(offset) => Err(not_utf8(source, offset, "be UTF-16 with no byte order mark")),
        None => Ok(source),
    }
}

/// For the formats that have no place for other bytes.
pub fn require_utf8(source: Arc<Source>) -> Result<Arc<Source>> {
    let Err(error) = str::from_utf8(&codec::to_bytes(&source.text)) else { return Ok(source) };
    let shown = Source::new(&source.path, codec::shown(&source.text), source.secrecy);
    Err(not_utf8(shown, error.valid_up_to(), "be in Latin-1 or a Windows code page"))
}

fn not_utf8(source: Arc<Source>, offset: usize, guess: &str) -> Diagnostic {
    Diagnostic::new(format!("The file '{}' is not UTF-8 text.", source.path.display()))
        .at(&Span { source, range: offset..offset })
        .with_help(format!("it may {guess}: save it as UTF-8"))
}

/// With no byte order mark, and `\n` at the end of each line.
pub(super) fn without_layout(text: &str) -> String {
    text.trim_start_matches(MARK).replace("\r\n", "\n").replace('\r', "\n")
}

/// The vault text in `bytes`, however an editor has saved it.
pub fn vault_text(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = |bytes| decode_without_mark(bytes).into_bytes();
    // The header is enough to tell, and most files are no vault.
    crate::vault::is_encrypted(&text(bytes.get(..32)?)).then(|| text(bytes))
}

/// The password in a password file, without the white space around it.
pub fn decode_password(bytes: &[u8]) -> Vec<u8> {
    codec::to_bytes(&decode_without_mark(bytes)).trim_ascii().to_vec()
}
