//! The settings that govern an inventory once it is read.

use std::borrow::Cow;

use crate::diagnostic::{Diagnostic, Result};
use crate::loader::Loader;
use crate::settings::{Settings, ansible};
use crate::spelling::short_name;

/// From the weakest to the strongest, unless the `precedence` setting says otherwise.
const TIERS: [(&str, Tier); 6] = [
    ("all_inventory", Tier(Whose::All, Place::Sources)),
    ("groups_inventory", Tier(Whose::Groups, Place::Sources)),
    ("all_plugins_inventory", Tier(Whose::All, Place::BesideSources)),
    ("all_plugins_play", Tier(Whose::All, Place::BesidePlaybook)),
    ("groups_plugins_inventory", Tier(Whose::Groups, Place::BesideSources)),
    ("groups_plugins_play", Tier(Whose::Groups, Place::BesidePlaybook)),
];

/// One step in the precedence of group variables.
#[derive(Clone, Copy)]
pub(super) struct Tier(pub Whose, pub Place);

#[derive(Clone, Copy)]
pub(super) enum Whose {
    All,
    Groups,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Sources,
    BesideSources,
    BesidePlaybook,
}

/// What happens when a pattern matches nothing.
#[derive(Clone, Copy, Default)]
pub(super) enum Mismatch {
    #[default]
    Warn,
    Fail,
    Ignore,
}

/// What happens to a group name that is not a valid variable name.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum InvalidName {
    #[default]
    KeepAndWarn,
    Keep,
    ReplaceAndWarn,
    Replace,
}

/// Which folders a task takes `group_vars` and `host_vars` from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Root {
    /// The play's.
    #[default]
    Top,
    /// The innermost of its roles and files.
    Bottom,
    All,
}

pub(super) struct Rules {
    pub root: Root,
    pub mismatch: Mismatch,
    pub tiers: Vec<Tier>,
    /// Whether `group_vars` and `host_vars` are read.
    pub reads_folders: bool,
    invalid_name: InvalidName,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            mismatch: Mismatch::default(),
            root: Root::default(),
            tiers: TIERS.map(|(_, tier)| tier).into(),
            reads_folders: true,
            invalid_name: InvalidName::default(),
        }
    }
}

impl Rules {
    pub fn read(settings: &Settings) -> Result<Self> {
        settings.check_refused()?;
        let mismatches =
            [("warning", Mismatch::Warn), ("error", Mismatch::Fail), ("ignore", Mismatch::Ignore)];
        let treatments = [
            ("never", InvalidName::KeepAndWarn),
            ("ignore", InvalidName::Keep),
            ("always", InvalidName::ReplaceAndWarn),
            ("silently", InvalidName::Replace),
        ];
        let roots = [("top", Root::Top), ("bottom", Root::Bottom), ("all", Root::All)];
        let tier = |name: &String| {
            let tier = TIERS.iter().find(|(known, _)| known == name).map(|(_, tier)| *tier);
            if tier.is_none() {
                let message = format!("Ignoring unknown variable precedence entry: {name}");
                settings.warnings().push(Diagnostic::new(message));
            }
            tier
        };
        let is_ours = |name: &String| short_name(name) == "host_group_vars";
        Ok(Self {
            root: settings.choice(&ansible::PLAYBOOK_VARS_ROOT, &roots)?.unwrap_or_default(),
            mismatch: settings
                .choice(&ansible::HOST_PATTERN_MISMATCH, &mismatches)?
                .unwrap_or_default(),
            tiers: settings.list(&ansible::VARIABLE_PRECEDENCE).iter().filter_map(tier).collect(),
            reads_folders: settings.list(&ansible::VARIABLE_PLUGINS_ENABLED).iter().any(is_ours),
            invalid_name: settings
                .choice(&ansible::TRANSFORM_INVALID_GROUP_CHARS, &treatments)?
                .unwrap_or_default(),
        })
    }

    /// The name that a new group gets.
    pub fn group_name<'a>(&self, name: &'a str, loader: &Loader) -> Cow<'a, str> {
        let valid = valid_group_name(name);
        let (name_given, outcome) = match self.invalid_name {
            _ if valid == name => return name.into(),
            InvalidName::Keep => return name.into(),
            InvalidName::Replace => return valid.into(),
            InvalidName::KeepAndWarn => (name.into(), "but not replaced"),
            InvalidName::ReplaceAndWarn => (valid.into(), "and automatically replaced"),
        };
        let message = format!("Invalid characters were found in group names {outcome}");
        loader.warn(Diagnostic::new(message).with_help(
            "a valid name has letters, digits and '_'; 'force_valid_group_names = ignore' allows any",
        ));
        name_given
    }
}

/// The name with `_` for each character that a variable's name could not have there.
pub(super) fn valid_group_name(name: &str) -> String {
    let is_valid = |at, letter: char| letter.is_alphanumeric() && (at > 0 || !letter.is_numeric());
    name.char_indices()
        .map(|(at, letter)| if is_valid(at, letter) { letter } else { '_' })
        .collect()
}
