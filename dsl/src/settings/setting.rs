//! What the table of settings is made of.

use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub name: &'static str,
    pub kind: Kind,
    /// As JSON.
    pub default: &'static str,
    pub env: &'static [&'static str],
    /// Section and key.
    pub ini: &'static [(&'static str, &'static str)],
    /// These beat the rest. Whoever knows the host reads them.
    pub variables: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Flag,
    Int,
    Float,
    Text,
    /// Words between commas.
    List,
    Path,
    /// Paths between commas.
    PathList,
    /// Folders between colons.
    SearchPath,
}

/// Ansible itself, one of its plugins, or Understudy.
pub struct Owner {
    pub name: &'static str,
    pub coverage: Coverage,
    pub groups: &'static [Group],
}

/// Whether the table has all the settings of an owner.
#[derive(PartialEq, Eq)]
pub enum Coverage {
    Whole,
    Part,
}

pub struct Group {
    pub status: Status,
    /// For the manual.
    pub note: &'static str,
    pub settings: &'static [Setting],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Honoured,
    /// There is nothing to act on.
    Idle,
    /// Ansible itself no longer reads it. Under a release that does, any value but the default
    /// is an error.
    Obsolete,
}

impl Setting {
    pub(super) fn written_default(&self) -> Value {
        pycompat::json::parse(self.default).map(Value::from).unwrap_or_default()
    }
}

impl Owner {
    /// A plugin writes the names of its settings in lower case.
    pub fn setting(&self, name: &str) -> Option<&'static Setting> {
        let mut settings = self.groups.iter().flat_map(|group| group.settings);
        settings.find(|setting| match self.name {
            "ansible" => setting.name == name,
            _ => setting.name.to_lowercase() == name,
        })
    }
}

/// Makes a module of constants for each owner of the table.
macro_rules! settings {
    ($($module:ident $owner:literal $coverage:ident {$(
        $visibility:vis $status:ident $note:literal {$(
            $name:ident: $kind:ident = $default:tt,
                [$($env:ident)*] [$($section:ident.$key:ident)*] $([$($variable:ident)*])?;
        )*}
    )*})*) => {
        $(pub mod $module {
            use super::{Group, Kind, Setting, Status};

            $($($visibility const $name: Setting = Setting {
                name: stringify!($name),
                kind: Kind::$kind,
                default: stringify!($default),
                env: &[$(stringify!($env)),*],
                ini: &[$((stringify!($section), stringify!($key))),*],
                variables: &[$($(stringify!($variable)),*)?],
            };)*)*

            pub(super) const GROUPS: &[Group] =
                &[$(Group { status: Status::$status, note: $note, settings: &[$($name),*] }),*];
        })*

        pub(super) const OWNERS: &[Owner] =
            &[$(Owner { name: $owner, coverage: Coverage::$coverage, groups: $module::GROUPS }),*];
    };
}
pub(super) use settings;
