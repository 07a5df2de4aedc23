//! What the command line asks of a run, completed from the settings.

use dsl::diagnostic::{Diagnostic, Result};
use dsl::map;
use dsl::model::TagSelection;
use dsl::parser::ParserOptions;
use dsl::settings::{Release, Setting, Settings};
use dsl::value::{Map, Value};
use dsl::variables::Constants;
use engine_core::folders;
use execute::{TaskDefaults, queue};
use strategy::{Gathering, Rules};

use crate::project::Project;

macro_rules! settings {
    ($($name:ident: $variable:literal, $section:literal $key:literal;)+) => {
        $(const $name: Setting = Setting { env: &[$variable], ini: &[($section, $key)] };)+
    };
}

settings! {
    ANY_ERRORS_FATAL: "ANSIBLE_ANY_ERRORS_FATAL", "defaults" "any_errors_fatal";
    DIFF_ALWAYS: "ANSIBLE_DIFF_ALWAYS", "diff" "always";
    ERROR_ON_MISSING_HANDLER: "ANSIBLE_ERROR_ON_MISSING_HANDLER", "defaults" "error_on_missing_handler";
    FORCE_HANDLERS: "ANSIBLE_FORCE_HANDLERS", "defaults" "force_handlers";
    FORKS: "ANSIBLE_FORKS", "defaults" "forks";
    GATHERING: "ANSIBLE_GATHERING", "defaults" "gathering";
    INJECT_FACTS: "ANSIBLE_INJECT_FACT_VARS", "defaults" "inject_facts_as_vars";
    INVALID_ATTRIBUTE_FAILS: "ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED", "defaults" "invalid_task_attribute_failed";
    NO_LOG: "ANSIBLE_NO_LOG", "defaults" "no_log";
    POLL_INTERVAL: "ANSIBLE_POLL_INTERVAL", "defaults" "poll_interval";
    PRIVATE_ROLE_VARS: "ANSIBLE_PRIVATE_ROLE_VARS", "defaults" "private_role_vars";
    REMOTE_USER: "ANSIBLE_REMOTE_USER", "defaults" "remote_user";
    ROLES_PATH: "ANSIBLE_ROLES_PATH", "defaults" "roles_path";
    RUN_TAGS: "ANSIBLE_RUN_TAGS", "tags" "run";
    SKIP_TAGS: "ANSIBLE_SKIP_TAGS", "tags" "skip";
    STRATEGY: "ANSIBLE_STRATEGY", "defaults" "strategy";
    TASK_TIMEOUT: "ANSIBLE_TASK_TIMEOUT", "defaults" "task_timeout";
    TRANSPORT: "ANSIBLE_TRANSPORT", "defaults" "transport";
    VERBOSITY: "ANSIBLE_VERBOSITY", "defaults" "verbosity";
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub forks: Option<i64>,
    pub check_mode: bool,
    pub diff: bool,
    pub verbosity: u8,
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub force_handlers: bool,
    pub start_at_task: Option<String>,
    pub step: bool,
    pub journal: journal::Choice,
    pub connection: connect::Defaults,
    pub queue: Option<queue::Options>,
}

impl Options {
    pub(super) fn verbosity(&self, settings: &Settings) -> Result<u8> {
        let set = settings.int(&VERBOSITY)?.and_then(|level| u8::try_from(level).ok());
        Ok(if self.verbosity > 0 { self.verbosity } else { set.unwrap_or(0) })
    }

    pub(super) fn task_defaults(&self, settings: &Settings) -> Result<TaskDefaults> {
        Ok(TaskDefaults {
            check_mode: self.check_mode,
            diff: self.diff || settings.flag(&DIFF_ALWAYS)? == Some(true),
            no_log: settings.flag(&NO_LOG)? == Some(true),
            verbosity: self.verbosity(settings)?,
            poll_seconds: settings.float(&POLL_INTERVAL)?.unwrap_or(15.0),
            timeout_seconds: settings.float(&TASK_TIMEOUT)?.unwrap_or(0.0),
        })
    }

    pub(super) fn rules(&self, project: &Project) -> Result<Rules> {
        let settings = &project.settings;
        let forks = self.forks.or(settings.int(&FORKS)?).unwrap_or(5);
        let forks = usize::try_from(forks).ok().filter(|forks| *forks >= 1);
        let tags = |given: &[String], setting| {
            let given =
                given.iter().flat_map(|tags| tags.split(',')).map(|tag| tag.trim().to_owned());
            settings.list(setting).into_iter().flatten().chain(given).collect()
        };
        let gatherings = [
            ("implicit", Gathering::Implicit),
            ("explicit", Gathering::Explicit),
            ("smart", Gathering::Smart),
        ];
        Ok(Rules {
            forks: forks
                .ok_or_else(|| Diagnostic::new("The number of processes (--forks) must be >= 1"))?,
            tags: TagSelection {
                run: tags(&self.tags, &RUN_TAGS),
                skip: tags(&self.skip_tags, &SKIP_TAGS),
            },
            limit: project.limit.clone(),
            timeout_seconds: settings.float(&TASK_TIMEOUT)?.unwrap_or(0.0),
            strategy: settings.text(&STRATEGY).unwrap_or_else(|| "linear".into()),
            gathering: settings.choice(&GATHERING, &gatherings)?.unwrap_or_default(),
            any_errors_fatal: settings.flag(&ANY_ERRORS_FATAL)? == Some(true),
            missing_handler_is_error: settings.flag(&ERROR_ON_MISSING_HANDLER)? != Some(false),
            check_mode: self.check_mode,
            diff: self.task_defaults(settings)?.diff,
        })
    }

    pub(super) fn parser(&self, settings: &Settings) -> Result<ParserOptions> {
        let usual = || {
            let home = folders::ansible_home(settings);
            vec![home.join("roles"), "/usr/share/ansible/roles".into(), "/etc/ansible/roles".into()]
        };
        Ok(ParserOptions {
            roles_path: settings.paths(&ROLES_PATH).unwrap_or_else(usual),
            private_role_vars: settings.flag(&PRIVATE_ROLE_VARS)?,
            force_handlers: self.force_handlers || settings.flag(&FORCE_HANDLERS)? == Some(true),
            ignores_stray_keywords: settings.flag(&INVALID_ATTRIBUTE_FAILS)? == Some(false),
            mistakes: None,
        })
    }

    pub(super) fn constants(&self, project: &Project, rules: &Rules) -> Result<Constants> {
        let settings = &project.settings;
        let listed = |tags: &[String]| tags.iter().map(String::as_str).collect::<Value>();
        let python = project
            .catalog
            .bridge
            .collections
            .python()
            .unwrap_or_else(|| "/usr/bin/python3".into());
        let mut run_variables = map! {
            "ansible_check_mode" => rules.check_mode,
            "ansible_config_file" => settings.config_file(),
            "ansible_diff_mode" => rules.diff,
            "ansible_forks" => rules.forks,
            "ansible_inventory_sources" => listed(project.inventory_sources()),
            "ansible_playbook_python" => python.as_path(),
            "ansible_run_tags" => if rules.tags.run.is_empty() { Value::from_iter(["all"]) } else { listed(&rules.tags.run) },
            "ansible_skip_tags" => listed(&rules.tags.skip),
            "ansible_verbosity" => i64::from(self.verbosity(settings)?),
            "ansible_version" => version(settings.release()),
        };
        run_variables.extend(
            project
                .limit
                .as_ref()
                .map(|limit| ("ansible_limit".into(), limit.text.as_str().into())),
        );
        Ok(Constants {
            templates: project.templates.clone(),
            loader: project.loader.clone(),
            extra_variables: project.extra_vars.clone(),
            run_variables,
            connection_defaults: self.connection_variables(settings),
            map_merge: settings.map_merge(),
            inject_facts: settings.flag(&INJECT_FACTS)? != Some(false),
        })
    }

    fn connection_variables(&self, settings: &Settings) -> Map {
        let flags = &self.connection;
        let transport = flags.keywords.connection.clone().or_else(|| settings.text(&TRANSPORT));
        let mut variables = map! {
            "ansible_connection" => transport.unwrap_or_else(|| "ssh".into()),
            "ansible_user" => flags.keywords.remote_user.clone().or_else(|| settings.text(&REMOTE_USER)),
            "ansible_private_key_file" => flags.private_key_file.clone(),
            "ansible_timeout" => flags.timeout.unwrap_or(10),
        };
        variables.retain(|_, value| !value.is_null());
        variables
    }
}

fn version(release: Release) -> Map {
    let full = release.version;
    let numbers = full.split('.').map(|number| Value::from(number.parse::<i64>().ok()));
    let parts = ["major", "minor", "revision"].into_iter().map(Value::from).zip(numbers);
    map! { "string" => full, "full" => full }.into_iter().chain(parts).collect()
}
