//! All that differs between the releases of ansible-core.
//!
//! Code asks for a behaviour, as in `settings.release().lazy_variables`, and never for a version.
//! A new release is one more entry of `VERSIONS`, and one more column.

use std::str::FromStr;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result};

const VERSIONS: [&str; 2] = ["2.18.19", "2.19.15"];

macro_rules! behaviours {
    ($($(#[$meaning:meta])* $name:ident: $($column:literal)+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Release {
            /// Only to be shown, as in `ansible_version`.
            pub version: &'static str,
            $($(#[$meaning])* pub $name: bool,)*
        }

        const fn column(index: usize) -> Release {
            type Row = [bool; VERSIONS.len()];
            Release { version: VERSIONS[index], $($name: ([$($column),+] as Row)[index],)* }
        }
    };
}

behaviours! {
    //                                  2.18   2.19

    // Templates
    /// A template gives the value of its only output. Without it, it gives text, which is read back
    /// if it spells a list, a map or a boolean.
    native_results:                     false  true;
    /// Only the part of a variable that is read is rendered. Without it, one undefined part makes
    /// all of it undefined.
    lazy_variables:                     false  true;
    /// A template in `hostvars` that uses something undefined stays as its own text.
    hostvars_keep_undefined_templates:  true   false;
    /// A tuple is printed as a list, and `omit` is dropped from a printed list or map.
    prints_as_data:                     false  true;
    /// A list or a map that is written in a template is copied when it is passed to a macro or a
    /// method.
    copies_literal_arguments:           false  true;
    /// A method, a namespace or a cycler as a result is an error, and not its text.
    refuses_opaque_results:             false  true;
    /// `omit` is a string, which filters pass on and conditions take for true.
    omit_is_text:                       true   false;
    /// `default` replaces what `a if b` gives when `b` is false.
    default_replaces_blank:             true   false;
    /// A condition is rendered as a whole, and then the text that it gives is evaluated.
    renders_conditions_first:           true   false;
    /// A string in a lookup's term is a template even where the term computes with it.
    templates_in_computed_terms:        true   false;
    /// A `#jinja2:` header is read in a file that has no tags.
    header_needs_no_tags:               false  true;
    /// The `newline_sequence` of a header also holds for the newlines that end the file.
    header_sets_last_newline:           true   false;
    /// `type_debug` and `%r` name Ansible's own classes.
    shows_own_classes:                  true   false;
    /// `pprint` breaks lists and maps into lines.
    pprint_lays_out_containers:         true   false;
    /// `bool` and `from_yaml_all` give `none` for `none`.
    filters_keep_none:                  true   false;
    /// JSON's keys are sorted before numbers become strings.
    json_sorts_keys_by_value:           true   false;

    // Lookups
    /// All the text that a lookup gives is data, the user's own too.
    lookups_drop_trust:                 true   false;
    /// `first_found` looks in `files` first, even outside a loop.
    first_found_starts_in_files:        true   false;
    /// `nested` and `together` take a string for the list of its characters.
    lookups_iterate_strings:            false  true;
    /// `with_items` takes a map for the list of its keys, and `with_list` and `with_indexed_items`
    /// refuse one.
    loops_iterate_maps:                 true   false;
    /// A variable named `ansible_managed` beats the setting.
    managed_notice_is_variable:         false  true;

    // Tasks and results
    /// A part of a task's name that cannot be rendered shows its error, as does `debug: var=`.
    marks_errors_in_place:              false  true;
    /// A condition with `{{ }}` in it gets a warning.
    warns_of_delimiters:                true   false;
    /// An argument spec takes `none` for an empty string.
    none_converts_to_text:              false  true;
    /// Every failed result has the key `exception`.
    failures_have_exception:            false  true;
    /// `debug` shows `ansible_loop_var` and its kin.
    debug_shows_loop_names:             true   false;
    /// A file of the fact cache has the version of its format in its name, and wraps the facts.
    versioned_fact_cache:               false  true;
    /// `inventory --list` names its format under `_meta.profile`, and a Python module is told its
    /// own.
    serialization_profiles:             false  true;
    /// `file` returns a `diff` only with `--diff`.
    diff_only_on_request:               false  true;

    // Messages, which playbooks and tools match on
    /// An error starts with `[ERROR]:` in place of `ERROR!`, and a failed task gets one.
    error_blocks:                       false  true;
    /// The error of a filter, a test or a lookup starts with the plugin's name.
    errors_name_the_plugin:             false  true;
    /// An undefined value or an unknown filter is explained in Jinja's words.
    jinja_wording:                      true   false;
    /// Duplicate keys, and inventory sources that cannot be read.
    reworded_input_errors:              false  true;
    /// `mandatory`, `password_hash` and `rekey_on_member`.
    reworded_filter_errors:             false  true;
    /// `config`, `ini`, `vars`, and options of the wrong type.
    reworded_lookup_errors:             false  true;
    /// Arguments, timeouts and the names of variables.
    reworded_task_errors:               false  true;
    /// `command`, `ping`, `slurp`, and a Python module that gives no result.
    reworded_module_errors:             false  true;
}

impl Release {
    pub const NEWEST: Self = column(VERSIONS.len() - 1);

    /// With the label, and the words for its place, that tools look for.
    pub fn render_error(&self, error: &Diagnostic) -> String {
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
        let names = VERSIONS.map(|version| version.split('.').take(2).join("."));
        names.iter().position(|name| name == text).map(column).ok_or_else(|| {
            let known = names.join(" or ");
            Diagnostic::new(format!("The release to be compatible with is {known}, not '{text}'."))
        })
    }
}
