//! The colours of `[colors]`.

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Setting, Settings, ansible};
use engine_core::events::Status;

/// What a piece of text is, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Colour {
    Ok,
    Changed,
    Skip,
    Included,
    Error,
    Unreachable,
    Warn,
    Deprecate,
    Debug,
    Verbose,
    DiffAdd,
    DiffRemove,
    DiffLines,
    Plain,
}

/// In the order of [`Colour`].
const SETTINGS: [Setting; 13] = [
    ansible::COLOR_OK,
    ansible::COLOR_CHANGED,
    ansible::COLOR_SKIP,
    ansible::COLOR_INCLUDED,
    ansible::COLOR_ERROR,
    ansible::COLOR_UNREACHABLE,
    ansible::COLOR_WARN,
    ansible::COLOR_DEPRECATE,
    ansible::COLOR_DEBUG,
    ansible::COLOR_VERBOSE,
    ansible::COLOR_DIFF_ADD,
    ansible::COLOR_DIFF_REMOVE,
    ansible::COLOR_DIFF_LINES,
];

impl Colour {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Ok => Self::Ok,
            Status::Changed => Self::Changed,
            Status::Skipped => Self::Skip,
            Status::Failed(_) => Self::Error,
            Status::Unreachable(_) => Self::Unreachable,
        }
    }
}

/// The terminal's code for each colour. The default has none.
#[derive(Default)]
pub(super) struct Palette(Vec<String>);

impl Palette {
    pub fn new(settings: &Settings) -> Result<Self> {
        let read = |setting: &Setting| {
            let name = settings.word(setting);
            code(&name).ok_or_else(|| {
                Diagnostic::new(format!("The setting {} names no colour: '{name}'.", setting.name))
                    .with_help(
                        "write one like 'green', 'bright blue', 'color208', 'rgb530' or 'gray10'",
                    )
            })
        };
        SETTINGS.iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub fn code(&self, colour: Colour) -> Option<&str> {
        self.0.get(colour as usize).map(String::as_str)
    }
}

fn code(name: &str) -> Option<String> {
    const HUES: [&str; 7] = ["black", "red", "green", "yellow", "blue", "purple", "cyan"];
    let number = |prefix, radix| u8::from_str_radix(name.strip_prefix(prefix)?, radix).ok();
    let cube = || number("rgb", 6)?.checked_add(16);
    let grey = || number("gray", 10)?.checked_add(232);
    if let Some(index) = number("color", 10).or_else(cube).or_else(grey) {
        return Some(format!("38;5;{index}"));
    }
    Some(match name {
        "normal" => "0".into(),
        "white" => "1;37".into(),
        "bright gray" => "0;37".into(),
        "dark gray" => "1;30".into(),
        _ => {
            let (weight, hue) = name.strip_prefix("bright ").map_or((0, name), |hue| (1, hue));
            let hue = HUES.iter().position(|it| *it == hue.replace("magenta", "purple"))?;
            format!("{weight};3{hue}")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::code;

    #[test]
    fn each_kind_of_name_has_its_code() {
        let codes =
            ["bright magenta", "cyan", "color208", "rgb530", "gray10", "gray24", "teal"].map(code);
        let expected = [
            Some("1;35"),
            Some("0;36"),
            Some("38;5;208"),
            Some("38;5;214"),
            Some("38;5;242"),
            None,
            None,
        ];
        assert_eq!(codes.each_ref().map(Option::as_deref), expected);
    }
}
