//! GNU tar's long listing, which alone tells a link from a file.
//!
//! The `tar` crate would give the names before `extra_opts` have changed them, and reads none of
//! the compressions that the host's tar does.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// With these, and in the C locale, the only quotes in a line are those around its names.
pub(super) const OPTIONS: [&str; 3] = ["--verbose", "--numeric-owner", "--quoting-style=c"];

#[derive(Debug, PartialEq)]
pub(super) struct Entry {
    /// Below the destination. That of a folder ends with a slash.
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
}

#[derive(Debug, PartialEq)]
pub(super) enum Kind {
    Symlink,
    HardLink(PathBuf),
    Other,
}

impl Entry {
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (path, rest) = quoted_path(line)?;
        let kind = match rest {
            _ if rest.starts_with(" -> ") => Kind::Symlink,
            _ if rest.starts_with(" link to ") => Kind::HardLink(quoted_path(rest)?.0),
            _ => Kind::Other,
        };
        Some(Self { path, kind })
    }
}

/// The first string of C in a text, without the leading slashes that tar drops, and what follows.
fn quoted_path(text: &str) -> Option<(PathBuf, &str)> {
    const CONTROLS: &[u8] = b"abtnvfr";
    let (mut bytes, mut rest) = (Vec::new(), text.split_once('"')?.1);
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\'])?);
        bytes.extend(plain.bytes());
        rest = &special[1..];
        if special.starts_with('"') {
            break;
        }
        let letter = rest.bytes().next()?;
        let octal = rest.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let control = CONTROLS.iter().position(|&it| it == letter).map(|index| index as u8 + 7);
        bytes.push(octal.or(control).unwrap_or(letter));
        rest = rest.get(if octal.is_some() { 3 } else { 1 }..)?;
    }
    // After a transformation, a folder's slash stands outside the quotes.
    if let Some(after) = rest.strip_prefix('/') {
        bytes.push(b'/');
        rest = after;
    }
    let slashes = bytes.iter().take_while(|&&byte| byte == b'/').count();
    Some((OsStr::from_bytes(&bytes[slashes..]).into(), rest))
}

#[cfg(test)]
mod tests {
    use super::{Entry, Kind};

    #[test]
    fn names_are_read_whatever_they_hold() {
        for (listed, path, kind) in [
            (r#""/q\"\\\303\251\n""#, "q\"\\é\n", Kind::Other),
            (r#""d"/"#, "d/", Kind::Other),
            (r#"""/"#, "", Kind::Other),
            (r#""a\" -> \"b""#, "a\" -> \"b", Kind::Other),
            (r#""l" -> "x""#, "l", Kind::Symlink),
            (r#""a" link to "h""#, "a", Kind::HardLink("h".into())),
        ] {
            let entry =
                Entry::parse(&format!("-rw-r--r-- 0/0 2 2026-01-01 00:00 {listed}")).unwrap();
            assert_eq!((entry.path.to_str(), entry.kind), (Some(path), kind));
        }
        assert_eq!(Entry::parse(r#"- "open\"#), None);
    }
}
