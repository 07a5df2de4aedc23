//! All that differs between the releases of ansible-core.
//!
//! Code asks for a behaviour, as in `settings.release().lazy_variables`, and never for a version.
//! A row names the minor release that brought the behaviour, or took it away.

use std::str::FromStr;

use crate::diagnostic::{Diagnostic, Result};

/// The last patch that we know of each release.
const VERSIONS: [&str; 9] = [
    "2.14.18", "2.15.13", "2.16.20", "2.17.14", "2.18.19", "2.19.15", "2.20.10", "2.21.6", "2.22.0",
];

macro_rules! behaviours {
    ($($(#[$meaning:meta])* $name:ident: $side:ident $minor:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Release {
            /// Only to be shown, as in `ansible_version`.
            pub version: &'static str,
            $($(#[$meaning])* pub $name: bool,)*
        }

        const fn release(version: &'static str, minor: u32) -> Release {
            Release { version, $($name: $side(minor, $minor),)* }
        }
    };
}

const fn since(minor: u32, first: u32) -> bool {
    minor >= first
}

const fn before(minor: u32, first: u32) -> bool {
    minor < first
}

behaviours! {
    // Templates
    /// A template gives the value of its only output. Without it, it gives text, which is read back
    /// if it spells a list, a map or a boolean.
    native_results: since 19;
    /// Only the part of a variable that is read is rendered. Without it, one undefined part makes
    /// all of it undefined.
    lazy_variables: since 19;
    /// A template in `hostvars` that uses something undefined stays as its own text.
    hostvars_keep_undefined_templates: before 19;
    /// A tuple is printed as a list, and `omit` is dropped from a printed list or map.
    prints_as_data: since 19;
    /// A list or a map that is written in a template is copied when it is passed to a macro or a
    /// method.
    copies_literal_arguments: since 19;
    /// A method, a namespace or a cycler as a result is an error, and not its text.
    refuses_opaque_results: since 19;
    /// `omit` is a string, which filters pass on and conditions take for true.
    omit_is_text: before 19;
    /// `default` replaces what `a if b` gives when `b` is false.
    default_replaces_blank: before 19;
    /// A condition is rendered as a whole, and then the text that it gives is evaluated.
    renders_conditions_first: before 19;
    /// A string in a lookup's term is a template even where the term computes with it.
    templates_in_computed_terms: before 19;
    /// A `#jinja2:` header is read in a file that has no tags.
    header_needs_no_tags: since 19;
    /// The `newline_sequence` of a header also holds for the newlines that end the file.
    header_sets_last_newline: before 19;
    /// `type_debug` and `%r` name Ansible's own classes.
    shows_own_classes: before 19;
    /// `pprint` breaks lists and maps into lines.
    pprint_lays_out_containers: before 19;
    /// `bool` and `from_yaml_all` give `none` for `none`.
    filters_keep_none: before 19;
    /// JSON's keys are sorted before numbers become strings.
    json_sorts_keys_by_value: before 19;
    /// Reserved names are also warned of in the inventory, in the parameters of roles and in what
    /// tasks set. Without it, only in plays, tasks, `-e` and the files of roles.
    checks_all_variable_names: since 17;
    /// `allow_unsafe_lookups` and the other settings that are marked as obsolete have an effect.
    reads_obsolete_settings: before 19;
    /// `sum` makes up for rounding, as the Python that the release needs does.
    sums_exactly: since 20;
    /// The salt of a password's hash is made from the one that is given, as libxcrypt makes it.
    derives_salts: since 21;
    /// `regex_escape` takes `posix_extended`.
    escapes_posix_extended: since 22;
    /// `strftime` knows `%f` and `%:z`, and calls its zone UTC, not GMT.
    formats_as_datetime: since 21;
    /// A `loop_control.label` that cannot be rendered costs a warning, and not its item.
    broken_labels_warn: since 21;
    /// `_task` holds the results of the task so far.
    has_task_variable: since 21;

    // Lookups
    /// All the text that a lookup gives is data, the user's own too.
    lookups_drop_trust: before 19;
    /// `first_found` looks in `files` first, even outside a loop.
    first_found_starts_in_files: before 19;
    /// `first_found` looks in the subfolder that suits its task, even outside a loop.
    first_found_follows_task: since 21;
    /// `nested` and `together` take a string for the list of its characters.
    lookups_iterate_strings: since 19;
    /// `with_items` takes a map for the list of its keys, and `with_list` and `with_indexed_items`
    /// refuse one.
    loops_iterate_maps: before 19;
    /// A variable named `ansible_managed` beats the setting.
    managed_notice_is_variable: since 19;

    // Tasks and results
    /// A part of a task's name that cannot be rendered shows its error, as does `debug: var=`.
    marks_errors_in_place: since 19;
    /// A condition with `{{ }}` in it gets a warning.
    warns_of_delimiters: before 19;
    /// An argument spec takes `none` for an empty string.
    none_converts_to_text: since 19;
    /// Every failed result has the key `exception`.
    failures_have_exception: since 19;
    /// A result lists the warnings that its action gave.
    results_hold_warnings: since 19;
    /// `debug` fails on a `var` that is no text, or that is not the user's own.
    debug_checks_var: since 19;
    /// `debug` shows `ansible_loop_var` and its kin.
    debug_shows_loop_names: before 19;
    /// A file of the fact cache has the version of its format in its name, and wraps the facts.
    versioned_fact_cache: since 19;
    /// `inventory --list` names its format under `_meta.profile`, and a Python module is told its
    /// own.
    serialization_profiles: since 19;
    /// `file` returns a `diff` only with `--diff`.
    diff_only_on_request: since 19;
    /// The modules that edit lines match characters, not bytes, and read any end of a line as `\n`.
    edits_match_characters: since 20;
    /// Every result has `failed`, and each `*_when` leaves its answer in it. One item's
    /// `ignore_errors` holds for its whole loop.
    uniform_results: since 21;
    /// A module's result has `invocation` only under `inject_invocation`.
    invocation_on_request: since 21;
    /// `user` refuses `append` without `groups`.
    append_needs_groups: since 21;
    /// `user` returns the groups that the account has, not those that were asked for.
    user_returns_memberships: since 21;
    /// `deb822_repository` names a new file as the repository is named.
    repository_files_keep_names: since 21;
    /// `group_by` turns the spaces of its `key` into dashes, as it does those of `parents`.
    group_keys_lose_spaces: before 21;
    /// A loop's later items see as their own what an earlier one has set for its delegate.
    items_see_delegated_facts: before 21;
    /// Keys that begin with `_ansible_` are also taken out of the maps inside a module's result.
    removes_inner_internal_keys: before 21;
    /// The `csvfile` lookup checks its `col` even if no row has the key.
    checks_column_first: since 19;
    /// A file that `include_role` cannot find fails the task, and not the playbook.
    missing_role_file_fails_task: since 21;
    /// `delegate_to: ""` is an error, and no way to turn delegation off.
    refuses_empty_delegate: since 22;
    /// A result that fails by its `rc` alone is deprecated.
    deprecates_bare_rc: since 22;
    /// There is a fact `distribution_cpe_name`.
    has_cpe_name: since 22;
    /// Secrets are redacted on the screen, and a `no_log` option's value stays whole in a result.
    masks_secrets: since 22;

    // Messages, which playbooks and tools match on
    /// An error starts with `[ERROR]:` in place of `ERROR!`, and a failed task gets one.
    error_blocks: since 19;
    /// A warning is broken into lines of the terminal's width.
    wraps_warnings: before 19;
    /// The error of a filter, a test or a lookup starts with the plugin's name.
    errors_name_the_plugin: since 19;
    /// An undefined value or an unknown filter is explained in Jinja's words.
    jinja_wording: before 19;
    /// Duplicate keys, reserved names, and inventory sources that cannot be read.
    reworded_input_errors: since 19;
    /// `mandatory`, `password_hash` and `rekey_on_member`.
    reworded_filter_errors: since 19;
    /// `config`, `ini`, `vars`, and options of the wrong type.
    reworded_lookup_errors: since 19;
    /// Arguments, keywords, timeouts and the names of variables.
    reworded_task_errors: since 19;
    /// `command`, `ping`, `slurp`, and a Python module that gives no result.
    reworded_module_errors: since 19;
    /// A command that exits with another code than 0, a condition that cannot be evaluated, and a
    /// file that `find` cannot decode.
    reworded_verdicts: since 21;
    /// A request of `get_url` that fails.
    reworded_download_errors: since 22;
}

impl Release {
    pub const NEWEST: Self = release(VERSIONS[VERSIONS.len() - 1], 22);

    /// That of an installed ansible-core. One that is newer than all we know is taken for the newest.
    pub fn installed(version: &str) -> Option<Self> {
        let minor = match version.split_once('.')? {
            ("2", rest) => rest.split('.').next()?.parse().ok()?,
            (major, _) => {
                major.parse::<u32>().ok().filter(|major| *major > 2).and(Some(u32::MAX))?
            }
        };
        Some(release(version.to_owned().leak(), minor))
    }

    /// Whether both are patches of one release.
    pub fn is_kin_of(&self, other: &Self) -> bool {
        self.version.split('.').take(2).eq(other.version.split('.').take(2))
    }

    /// A diagnostic as the screen has it.
    pub fn shown(&self, diagnostic: &Diagnostic) -> Diagnostic {
        if self.masks_secrets { diagnostic.masked() } else { diagnostic.clone() }
    }

    /// With the label, and the words for its place, that tools look for.
    pub fn render_error(&self, error: &Diagnostic) -> String {
        let error = &self.shown(error);
        if self.error_blocks {
            return format!("[ERROR]: {}", error.render());
        }
        let place = error.span.as_ref().map(|span| {
            let (path, (line, column)) = (span.source.path.display(), span.line_and_column());
            format!("\nThe error appears to be in '{path}': line {line}, column {column}.")
        });
        format!("ERROR! {}{}", error.render(), place.unwrap_or_default())
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::NEWEST
    }
}

/// From a name such as `2.18`.
impl FromStr for Release {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let known = VERSIONS.iter().find(|it| it.rsplit_once('.').is_some_and(|it| it.0 == text));
        known.and_then(|version| Self::installed(version)).ok_or_else(|| {
            Diagnostic::new(format!(
                "The release to be compatible with is one from 2.14 to 2.22, not '{text}'."
            ))
        })
    }
}
