//! The `mode` option: a number, octal digits, or chmod's symbols.

use std::sync::LazyLock;

use machine::PERMISSIONS;
use pycompat::repr;
use wire::arguments::Json;
use wire::module::{Result, Stop};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Exact(u32),
    Symbolic(Vec<Operation>),
}

/// One operator of a clause such as `ug+rw-x`, with its letters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Operation {
    /// The bits of the classes that the clause names. With none named, the umask has a say.
    classes: Option<u32>,
    operator: char,
    letters: String,
}

impl Mode {
    pub fn parse(given: &Json) -> Result<Self> {
        let text = repr::json_str(given);
        let digits = text.trim().trim_start_matches("0o");
        let number = given.as_u64().or_else(|| u64::from_str_radix(digits, 8).ok());
        if let Some(number) = number {
            return Ok(Self::Exact(number as u32 & PERMISSIONS));
        }
        let mut operations = Vec::new();
        for clause in text.split(',').filter(|_| !text.is_empty()) {
            operations.extend(parse_clause(clause).ok_or_else(|| {
                Stop::failed("mode must be in octal or symbolic form")
                    .with("details", format!("bad symbolic permission for mode: {clause}"))
            })?);
        }
        Ok(Self::Symbolic(operations))
    }

    /// The permissions to give a file whose `st_mode` is `current`.
    pub fn applied_to(&self, current: u32) -> u32 {
        let is_directory = current & libc::S_IFMT == libc::S_IFDIR;
        match self {
            Self::Exact(bits) => *bits,
            Self::Symbolic(operations) => (operations.iter())
                .fold(current & PERMISSIONS, |bits, operation| operation.apply(bits, is_directory)),
        }
    }
}

fn parse_clause(clause: &str) -> Option<Vec<Operation>> {
    let (who, actions) = clause.split_at(clause.find(['+', '-', '='])?);
    let mut classes = None;
    for letter in who.chars() {
        *classes.get_or_insert(0) |= match letter {
            'u' => 0o4700,
            'g' => 0o2070,
            'o' => 0o1007,
            'a' if who == "a" => PERMISSIONS,
            _ => return None,
        };
    }
    let mut operations: Vec<Operation> = Vec::new();
    for letter in actions.chars() {
        match letter {
            '+' | '-' | '=' => {
                operations.push(Operation { classes, operator: letter, letters: String::new() });
            }
            _ if "rwxXstugo".contains(letter) => operations.last_mut()?.letters.push(letter),
            _ => return None,
        }
    }
    Some(operations)
}

impl Operation {
    fn apply(&self, current: u32, is_directory: bool) -> u32 {
        let plain = if self.classes.is_some() { 0o777 } else { 0o777 & !umask() };
        let bits = self.letters.chars().map(|letter| match letter {
            'r' => 0o444 & plain,
            'w' => 0o222 & plain,
            'x' => 0o111 & plain,
            'X' if is_directory || current & 0o111 != 0 => 0o111,
            's' => 0o6000,
            't' => 0o1000,
            'u' => (current >> 6 & 0o7) * 0o111,
            'g' => (current >> 3 & 0o7) * 0o111,
            'o' => (current & 0o7) * 0o111,
            _ => 0,
        });
        let classes = self.classes.unwrap_or(PERMISSIONS);
        let bits = bits.fold(0, |all, bits| all | bits) & classes;
        match self.operator {
            '+' => current | bits,
            '-' => current & !bits,
            _ => current & !classes | bits,
        }
    }
}

/// Permissions as results show them: `0644`, or `01777`.
pub(crate) fn octal(mode: u32) -> String {
    format!("0{:03o}", mode & PERMISSIONS)
}

/// A change of owner clears the set-id bits. That of the group stays if the group may not execute.
pub(super) fn after_chown(mode: u32) -> u32 {
    mode & PERMISSIONS & !if mode & libc::S_IXGRP == 0 { 0o4000 } else { 0o6000 }
}

/// The process's umask. The system call can read it only by changing it, under other threads.
pub fn umask() -> u32 {
    static UMASK: LazyLock<Option<u32>> = LazyLock::new(|| {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let digits = status.lines().find_map(|line| line.strip_prefix("Umask:"))?;
        u32::from_str_radix(digits.trim(), 8).ok()
    });
    UMASK.or_else(probe_umask).unwrap_or(0o022)
}

/// Kernels before 4.7 do not publish the umask, but a new folder shows it.
fn probe_umask() -> Option<u32> {
    use std::os::unix::fs::MetadataExt;
    Some(!tempfile::tempdir().ok()?.path().metadata().ok()?.mode() & 0o777)
}

#[cfg(test)]
mod tests {
    use super::Mode;
    use wire::arguments::json;

    #[test]
    fn modes_mean_what_they_mean_to_chmod() {
        for (given, current, expected) in [
            (json!(420), 0, 0o644),
            (json!("1777"), 0, 0o1777),
            (json!("0o640"), 0, 0o640),
            (json!(""), 0o604, 0o604),
            (json!("u=rw,go=r"), 0o6777, 0o644),
            (json!("a+X"), 0o644, 0o644),
            (json!("a+X"), 0o744, 0o755),
            (json!("go+X"), libc::S_IFDIR | 0o600, 0o611),
            (json!("g=u,o-r+t"), 0o644, 0o1660),
            (json!("ug+s"), 0o755, 0o6755),
        ] {
            assert_eq!(Mode::parse(&given).unwrap().applied_to(current), expected, "{given}");
        }
        for bad in
            [json!("rwx"), json!("u+q"), json!("ao=r"), json!("0999"), json!(-1), json!(true)]
        {
            assert!(Mode::parse(&bad).is_err(), "{bad}");
        }
    }
}
