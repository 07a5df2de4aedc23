//! What the command line asks of a run, completed from the settings.

use dsl::diagnostic::{Diagnostic, Result};
use dsl::map;
use dsl::model::TagSelection;
use dsl::parser::ParserOptions;
use dsl::settings::{Release, Settings, ansible, understudy};
use dsl::value::{Map, Value};
use dsl::variables::Constants;
use execute::{TaskDefaults, queue};
use strategy::{Gathering, Rules};

use crate::project::Project;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub forks: Option<i64>,
    pub check_mode: bool,
    /// Whether every host is behind the fence of a rehearsal.
    pub is_rehearsal: bool,
    /// Whether to end with an exit code of its own if anything would change.
    pub tells_of_changes: bool,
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
    /// As they were written, for callback plugins.
    pub extra_vars: Vec<String>,
}

impl Options {
    pub(super) fn verbosity(&self, settings: &Settings) -> Result<u8> {
        let set = settings.int(&ansible::DEFAULT_VERBOSITY)?.try_into().unwrap_or(0);
        Ok(if self.verbosity > 0 { self.verbosity } else { set })
    }

    pub(super) fn task_defaults(&self, settings: &Settings) -> Result<TaskDefaults> {
        Ok(TaskDefaults {
            check_mode: self.check_mode,
            diff: self.diff || self.is_rehearsal || settings.is_on(&ansible::DIFF_ALWAYS),
            no_log: settings.is_on(&ansible::DEFAULT_NO_LOG),
            verbosity: self.verbosity(settings)?,
            poll_seconds: settings.float(&ansible::DEFAULT_POLL_INTERVAL)?,
            timeout_seconds: settings.float(&ansible::TASK_TIMEOUT)?,
        })
    }

    /// `None` leaves it to each host.
    pub(super) fn stage_cap_mb(settings: &Settings) -> Result<Option<u64>> {
        let given =
            settings.value(&understudy::STAGE_MB)?.map(|_| settings.int(&understudy::STAGE_MB));
        let positive = |mb: i64| u64::try_from(mb).ok().filter(|mb| *mb > 0);
        let refusal = || Diagnostic::new("UNDERSTUDY_STAGE_MB must be at least 1");
        given.map(|mb| positive(mb?).ok_or_else(refusal)).transpose()
    }

    pub(super) fn rules(&self, project: &Project) -> Result<Rules> {
        let settings = &project.settings;
        let forks = self.forks.unwrap_or(settings.int(&ansible::DEFAULT_FORKS)?);
        let forks = usize::try_from(forks).ok().filter(|forks| *forks >= 1);
        let tags = |given: &[String], setting| {
            let given =
                given.iter().flat_map(|tags| tags.split(',')).map(|tag| tag.trim().to_owned());
            settings.list(setting).into_iter().chain(given).collect()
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
                run: tags(&self.tags, &ansible::TAGS_RUN),
                skip: tags(&self.skip_tags, &ansible::TAGS_SKIP),
            },
            limit: project.limit.clone(),
            timeout_seconds: settings.float(&ansible::TASK_TIMEOUT)?,
            strategy: settings.word(&ansible::DEFAULT_STRATEGY),
            gathering: settings
                .choice(&ansible::DEFAULT_GATHERING, &gatherings)?
                .unwrap_or_default(),
            any_errors_fatal: settings.is_on(&ansible::ANY_ERRORS_FATAL),
            missing_handler_is_error: settings.is_on(&ansible::ERROR_ON_MISSING_HANDLER),
            check_mode: self.check_mode,
            diff: self.task_defaults(settings)?.diff,
        })
    }

    pub(super) fn parser(&self, settings: &Settings) -> Result<ParserOptions> {
        Ok(ParserOptions {
            roles_path: settings.paths(&ansible::DEFAULT_ROLES_PATH),
            private_role_vars: settings.flag(&ansible::DEFAULT_PRIVATE_ROLE_VARS),
            force_handlers: self.force_handlers || settings.is_on(&ansible::DEFAULT_FORCE_HANDLERS),
            ignores_stray_keywords: !settings.is_on(&ansible::INVALID_TASK_ATTRIBUTE_FAILED),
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
            connection_defaults: self.connection_variables(settings)?,
            map_merge: settings.map_merge(),
            inject_facts: settings.is_on(&ansible::INJECT_FACTS_AS_VARS),
        })
    }

    /// The flags under the names that callback plugins know.
    pub(super) fn command_line(&self, project: &Project, rules: &Rules) -> Result<Map> {
        let (settings, flags) = (&project.settings, &self.connection);
        let listed = |words: &[String]| words.iter().map(String::as_str).collect::<Value>();
        Ok(map! {
            "check" => rules.check_mode,
            "diff" => rules.diff,
            "forks" => rules.forks,
            "verbosity" => i64::from(self.verbosity(settings)?),
            "inventory" => listed(project.inventory_sources()),
            "subset" => project.limit.as_ref().map(|limit| limit.text.as_str()),
            "extra_vars" => listed(&self.extra_vars),
            "tags" => if rules.tags.run.is_empty() { Value::from_iter(["all"]) } else { listed(&rules.tags.run) },
            "skip_tags" => listed(&rules.tags.skip),
            "start_at_task" => self.start_at_task.clone(),
            "step" => self.step,
            "force_handlers" => self.force_handlers,
            "connection" => self.transport(settings),
            "remote_user" => self.remote_user(settings),
            "private_key_file" => flags.private_key_file.clone(),
            "timeout" => flags.timeout,
            "ssh_common_args" => flags.ssh_common_args.clone(),
            "ssh_extra_args" => flags.ssh_extra_args.clone(),
            "ask_pass" => flags.password.is_some(),
            "become" => flags.keywords.become_enabled.unwrap_or(settings.is_on(&ansible::DEFAULT_BECOME)),
            "become_method" => flags.keywords.become_method.clone().unwrap_or_else(|| settings.word(&ansible::DEFAULT_BECOME_METHOD)),
            "become_user" => flags.keywords.become_user.clone(),
            "become_ask_pass" => flags.become_password.is_some(),
            "listhosts" => false, "listtasks" => false, "listtags" => false, "syntax" => false,
        })
    }

    fn transport(&self, settings: &Settings) -> String {
        let given = self.connection.keywords.connection.clone();
        given.unwrap_or_else(|| settings.word(&ansible::DEFAULT_TRANSPORT))
    }

    fn remote_user(&self, settings: &Settings) -> Option<String> {
        let given = self.connection.keywords.remote_user.clone();
        given.or_else(|| settings.text(&ansible::DEFAULT_REMOTE_USER))
    }

    fn connection_variables(&self, settings: &Settings) -> Result<Map> {
        let flags = &self.connection;
        let key = flags.private_key_file.as_deref().map(Value::from);
        let mut variables = map! {
            "ansible_connection" => self.transport(settings),
            "ansible_user" => self.remote_user(settings),
            "ansible_port" => settings.value(&ansible::DEFAULT_REMOTE_PORT)?,
            "ansible_private_key_file" => key.or(settings.value(&ansible::DEFAULT_PRIVATE_KEY_FILE)?),
            "ansible_password" => flags.password.as_ref().map(|password| password.expose()),
            "ansible_timeout" => flags.timeout.unwrap_or(settings.int(&ansible::DEFAULT_TIMEOUT)?),
            "ansible_pipelining" => settings.is_on(&ansible::ANSIBLE_PIPELINING),
            "ansible_shell_executable" => settings.word(&ansible::DEFAULT_EXECUTABLE),
            "ansible_module_compression" => settings.word(&ansible::DEFAULT_MODULE_COMPRESSION),
        };
        variables.retain(|_, value| !value.is_null());
        Ok(variables)
    }
}

fn version(release: Release) -> Map {
    let full = release.version;
    let numbers =
        full.split('.').map(|part| part.parse::<i64>().map_or(Value::from(part), Value::from));
    let parts = ["major", "minor", "revision"].into_iter().map(Value::from).zip(numbers);
    map! { "string" => full, "full" => full }.into_iter().chain(parts).collect()
}
