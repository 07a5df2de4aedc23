//! Every setting, and what Understudy does with it. `docs/settings.md` is made from this table.
//!
//! A row is `NAME: Kind = default, [environment] [ansible.cfg] [variables];`, with the default as
//! JSON. In each list, later names win. Code can name only the rows of a `pub` group.
//!
//! Under an owner that is `Whole`, the names, kinds and defaults are those that ansible-core 2.22
//! documents, and the `config` lookup answers from them.

use super::setting::{Coverage, Group, Kind, Owner, Setting, Status, settings};

settings! {
    understudy "understudy" Part {
        pub Honoured "" {
            AGENT_DIR: Path = null, [UNDERSTUDY_AGENT_DIR] [understudy.agent_dir];
            BRIDGE_TIMEOUT: Int = 600, [UNDERSTUDY_BRIDGE_TIMEOUT] [understudy.bridge_timeout];
            COMPAT: Text = null, [UNDERSTUDY_COMPAT] [understudy.compat];
            EVENTS: Path = null, [UNDERSTUDY_EVENTS] [understudy.events];
            JOURNAL: Flag = true, [UNDERSTUDY_JOURNAL] [understudy.journal];
            JOURNALS_KEPT: Int = 50, [UNDERSTUDY_JOURNALS_KEPT] [understudy.journals_kept];
            JOURNALS_MB: Int = 1024, [UNDERSTUDY_JOURNALS_MB] [understudy.journals_mb];
            JUNIT: Path = null, [UNDERSTUDY_JUNIT] [understudy.junit];
            LIVE: Flag = true, [UNDERSTUDY_LIVE] [understudy.live];
            PYTHON: Text = null, [UNDERSTUDY_PYTHON] [understudy.python];
            QUEUE: Text = null, [UNDERSTUDY_QUEUE] [understudy.queue];
            QUEUE_DIR: Text = null, [UNDERSTUDY_QUEUE_DIR] [understudy.queue_dir];
            QUEUE_TIMEOUT: Float = null, [UNDERSTUDY_QUEUE_TIMEOUT] [understudy.queue_timeout];
            RECONNECT_LIMIT: Float = 60, [UNDERSTUDY_RECONNECT_LIMIT] [understudy.reconnect_limit];
            REPORT: Path = null, [UNDERSTUDY_REPORT] [understudy.report];
            SEND_AHEAD: Text = "auto", [UNDERSTUDY_SEND_AHEAD] [understudy.send_ahead];
            SILENCE_LIMIT: Float = 20, [UNDERSTUDY_SILENCE_LIMIT] [understudy.silence_limit];
            STAGE_MB: Int = null, [UNDERSTUDY_STAGE_MB] [understudy.stage_mb];
            TEMPLATE_STEPS: Int = 50000000, [UNDERSTUDY_TEMPLATE_STEPS] [understudy.template_steps];
        }
    }

    ansible "ansible" Whole {
        pub Honoured "" {
            AGNOSTIC_BECOME_PROMPT: Flag = true, [ANSIBLE_AGNOSTIC_BECOME_PROMPT] [privilege_escalation.agnostic_become_prompt];
            ALLOW_BROKEN_CONDITIONALS: Flag = false, [ANSIBLE_ALLOW_BROKEN_CONDITIONALS] [defaults.allow_broken_conditionals];
            ALLOW_EMBEDDED_TEMPLATES: Flag = true, [ANSIBLE_ALLOW_EMBEDDED_TEMPLATES] [defaults.allow_embedded_templates];
            ANSIBLE_FORCE_COLOR: Flag = false, [ANSIBLE_FORCE_COLOR] [defaults.force_color];
            ANSIBLE_HOME: Path = "~/.ansible", [ANSIBLE_HOME] [defaults.home];
            ANSIBLE_NOCOLOR: Flag = false, [ANSIBLE_NOCOLOR NO_COLOR] [defaults.nocolor];
            ANY_ERRORS_FATAL: Flag = false, [ANSIBLE_ANY_ERRORS_FATAL] [defaults.any_errors_fatal];
            BECOME_ALLOW_SAME_USER: Flag = false, [ANSIBLE_BECOME_ALLOW_SAME_USER] [privilege_escalation.become_allow_same_user];
            BECOME_PASSWORD_FILE: Path = null, [ANSIBLE_BECOME_PASSWORD_FILE] [defaults.become_password_file];
            CACHE_PLUGIN: Text = "memory", [ANSIBLE_CACHE_PLUGIN] [defaults.fact_caching];
            CACHE_PLUGIN_CONNECTION: Text = null, [ANSIBLE_CACHE_PLUGIN_CONNECTION] [defaults.fact_caching_connection];
            CACHE_PLUGIN_PREFIX: Text = "ansible_facts", [ANSIBLE_CACHE_PLUGIN_PREFIX] [defaults.fact_caching_prefix];
            CACHE_PLUGIN_TIMEOUT: Int = 86400, [ANSIBLE_CACHE_PLUGIN_TIMEOUT] [defaults.fact_caching_timeout];
            CALLBACKS_ENABLED: List = [], [ANSIBLE_CALLBACKS_ENABLED] [defaults.callbacks_enabled];
            COLLECTIONS_PATHS: SearchPath = ["$ANSIBLE_HOME/collections", "/usr/share/ansible/collections"], [ANSIBLE_COLLECTIONS_PATH] [defaults.collections_path];
            COLLECTIONS_SCAN_SYS_PATH: Flag = true, [ANSIBLE_COLLECTIONS_SCAN_SYS_PATH] [defaults.collections_scan_sys_path];
            COLOR_CHANGED: Text = "yellow", [ANSIBLE_COLOR_CHANGED] [colors.changed];
            COLOR_DEBUG: Text = "dark gray", [ANSIBLE_COLOR_DEBUG] [colors.debug];
            COLOR_DEPRECATE: Text = "purple", [ANSIBLE_COLOR_DEPRECATE] [colors.deprecate];
            COLOR_DIFF_ADD: Text = "green", [ANSIBLE_COLOR_DIFF_ADD] [colors.diff_add];
            COLOR_DIFF_LINES: Text = "cyan", [ANSIBLE_COLOR_DIFF_LINES] [colors.diff_lines];
            COLOR_DIFF_REMOVE: Text = "red", [ANSIBLE_COLOR_DIFF_REMOVE] [colors.diff_remove];
            COLOR_ERROR: Text = "red", [ANSIBLE_COLOR_ERROR] [colors.error];
            COLOR_INCLUDED: Text = "cyan", [ANSIBLE_COLOR_INCLUDED] [colors.included];
            COLOR_OK: Text = "green", [ANSIBLE_COLOR_OK] [colors.ok];
            COLOR_SKIP: Text = "cyan", [ANSIBLE_COLOR_SKIP] [colors.skip];
            COLOR_UNREACHABLE: Text = "bright red", [ANSIBLE_COLOR_UNREACHABLE] [colors.unreachable];
            COLOR_VERBOSE: Text = "blue", [ANSIBLE_COLOR_VERBOSE] [colors.verbose];
            COLOR_WARN: Text = "bright purple", [ANSIBLE_COLOR_WARN] [colors.warn];
            CONFIG_FILE: Path = null, [] [];
            CONNECTION_PASSWORD_FILE: Path = null, [ANSIBLE_CONNECTION_PASSWORD_FILE] [defaults.connection_password_file];
            DEFAULT_ACTION_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/action", "/usr/share/ansible/plugins/action"], [ANSIBLE_ACTION_PLUGINS] [defaults.action_plugins];
            DEFAULT_ASK_PASS: Flag = false, [ANSIBLE_ASK_PASS] [defaults.ask_pass];
            DEFAULT_ASK_VAULT_PASS: Flag = false, [ANSIBLE_ASK_VAULT_PASS] [defaults.ask_vault_pass];
            DEFAULT_BECOME: Flag = false, [ANSIBLE_BECOME] [privilege_escalation.become];
            DEFAULT_BECOME_ASK_PASS: Flag = false, [ANSIBLE_BECOME_ASK_PASS] [privilege_escalation.become_ask_pass];
            DEFAULT_BECOME_EXE: Text = null, [ANSIBLE_BECOME_EXE] [privilege_escalation.become_exe];
            DEFAULT_BECOME_FLAGS: Text = "", [ANSIBLE_BECOME_FLAGS] [privilege_escalation.become_flags];
            DEFAULT_BECOME_METHOD: Text = "sudo", [ANSIBLE_BECOME_METHOD] [privilege_escalation.become_method];
            DEFAULT_BECOME_USER: Text = "root", [ANSIBLE_BECOME_USER] [privilege_escalation.become_user];
            DEFAULT_CALLBACK_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/callback", "/usr/share/ansible/plugins/callback"], [ANSIBLE_CALLBACK_PLUGINS] [defaults.callback_plugins];
            DEFAULT_EXECUTABLE: Text = "/bin/sh", [ANSIBLE_EXECUTABLE] [defaults.executable];
            DEFAULT_FILTER_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/filter", "/usr/share/ansible/plugins/filter"], [ANSIBLE_FILTER_PLUGINS] [defaults.filter_plugins];
            DEFAULT_FORCE_HANDLERS: Flag = false, [ANSIBLE_FORCE_HANDLERS] [defaults.force_handlers];
            DEFAULT_FORKS: Int = 5, [ANSIBLE_FORKS] [defaults.forks];
            DEFAULT_GATHERING: Text = "implicit", [ANSIBLE_GATHERING] [defaults.gathering];
            DEFAULT_HASH_BEHAVIOUR: Text = "replace", [ANSIBLE_HASH_BEHAVIOUR] [defaults.hash_behaviour];
            DEFAULT_HOST_LIST: PathList = ["/etc/ansible/hosts"], [ANSIBLE_INVENTORY] [defaults.inventory];
            DEFAULT_INVENTORY_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/inventory", "/usr/share/ansible/plugins/inventory"], [ANSIBLE_INVENTORY_PLUGINS] [defaults.inventory_plugins];
            DEFAULT_JINJA2_EXTENSIONS: List = [], [ANSIBLE_JINJA2_EXTENSIONS] [defaults.jinja2_extensions];
            DEFAULT_JINJA2_NATIVE: Flag = true, [ANSIBLE_JINJA2_NATIVE] [defaults.jinja2_native];
            DEFAULT_LOAD_CALLBACK_PLUGINS: Flag = false, [ANSIBLE_LOAD_CALLBACK_PLUGINS] [defaults.bin_ansible_callbacks];
            DEFAULT_LOG_PATH: Path = null, [ANSIBLE_LOG_PATH] [defaults.log_path];
            DEFAULT_LOOKUP_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/lookup", "/usr/share/ansible/plugins/lookup"], [ANSIBLE_LOOKUP_PLUGINS] [defaults.lookup_plugins];
            DEFAULT_MANAGED_STR: Text = "Ansible managed", [] [defaults.ansible_managed];
            DEFAULT_MODULE_ARGS: Text = null, [ANSIBLE_MODULE_ARGS] [defaults.module_args];
            DEFAULT_MODULE_NAME: Text = "command", [] [defaults.module_name];
            DEFAULT_MODULE_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/modules", "/usr/share/ansible/plugins/modules"], [ANSIBLE_LIBRARY] [defaults.library];
            DEFAULT_MODULE_UTILS_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/module_utils", "/usr/share/ansible/plugins/module_utils"], [ANSIBLE_MODULE_UTILS] [defaults.module_utils];
            DEFAULT_NO_LOG: Flag = false, [ANSIBLE_NO_LOG] [defaults.no_log];
            DEFAULT_NO_TARGET_SYSLOG: Flag = false, [ANSIBLE_NO_TARGET_SYSLOG] [defaults.no_target_syslog] [ansible_no_target_syslog];
            DEFAULT_POLL_INTERVAL: Int = 15, [ANSIBLE_POLL_INTERVAL] [defaults.poll_interval];
            DEFAULT_PRIVATE_KEY_FILE: Path = null, [ANSIBLE_PRIVATE_KEY_FILE] [defaults.private_key_file];
            DEFAULT_PRIVATE_ROLE_VARS: Flag = false, [ANSIBLE_PRIVATE_ROLE_VARS] [defaults.private_role_vars];
            DEFAULT_REMOTE_PORT: Int = null, [ANSIBLE_REMOTE_PORT] [defaults.remote_port];
            DEFAULT_REMOTE_USER: Text = null, [ANSIBLE_REMOTE_USER] [defaults.remote_user];
            DEFAULT_ROLES_PATH: SearchPath = ["$ANSIBLE_HOME/roles", "/usr/share/ansible/roles", "/etc/ansible/roles"], [ANSIBLE_ROLES_PATH] [defaults.roles_path];
            DEFAULT_STDOUT_CALLBACK: Text = "default", [ANSIBLE_STDOUT_CALLBACK] [defaults.stdout_callback];
            DEFAULT_STRATEGY: Text = "linear", [ANSIBLE_STRATEGY] [defaults.strategy];
            DEFAULT_SYSLOG_FACILITY: Text = "LOG_USER", [ANSIBLE_SYSLOG_FACILITY] [defaults.syslog_facility] [ansible_syslog_facility];
            DEFAULT_TEST_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/test", "/usr/share/ansible/plugins/test"], [ANSIBLE_TEST_PLUGINS] [defaults.test_plugins];
            DEFAULT_TIMEOUT: Int = 10, [ANSIBLE_TIMEOUT] [defaults.timeout];
            DEFAULT_TRANSPORT: Text = "ssh", [ANSIBLE_TRANSPORT] [defaults.transport];
            DEFAULT_VARS_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/vars", "/usr/share/ansible/plugins/vars"], [ANSIBLE_VARS_PLUGINS] [defaults.vars_plugins];
            DEFAULT_VAULT_ENCRYPT_IDENTITY: Text = null, [ANSIBLE_VAULT_ENCRYPT_IDENTITY] [defaults.vault_encrypt_identity];
            DEFAULT_VAULT_IDENTITY: Text = "default", [ANSIBLE_VAULT_IDENTITY] [defaults.vault_identity];
            DEFAULT_VAULT_IDENTITY_LIST: List = [], [ANSIBLE_VAULT_IDENTITY_LIST] [defaults.vault_identity_list];
            DEFAULT_VAULT_ID_MATCH: Text = false, [ANSIBLE_VAULT_ID_MATCH] [defaults.vault_id_match];
            DEFAULT_VAULT_PASSWORD_FILE: Path = null, [ANSIBLE_VAULT_PASSWORD_FILE] [defaults.vault_password_file];
            DEFAULT_VERBOSITY: Int = 0, [ANSIBLE_VERBOSITY] [defaults.verbosity];
            DEFAULT_DEBUG: Flag = false, [ANSIBLE_DEBUG] [defaults.debug];
            DEPRECATION_WARNINGS: Flag = true, [ANSIBLE_DEPRECATION_WARNINGS] [defaults.deprecation_warnings] [ansible_deprecation_warnings];
            DIFF_ALWAYS: Flag = false, [ANSIBLE_DIFF_ALWAYS] [diff.always];
            DIFF_CONTEXT: Int = 3, [ANSIBLE_DIFF_CONTEXT] [diff.context];
            DISPLAY_ARGS_TO_STDOUT: Flag = false, [ANSIBLE_DISPLAY_ARGS_TO_STDOUT] [defaults.display_args_to_stdout];
            DISPLAY_SKIPPED_HOSTS: Flag = true, [ANSIBLE_DISPLAY_SKIPPED_HOSTS] [defaults.display_skipped_hosts] [ansible_display_skipped_hosts];
            DUPLICATE_YAML_DICT_KEY: Text = "warn", [ANSIBLE_DUPLICATE_YAML_DICT_KEY] [defaults.duplicate_dict_key];
            EDITOR: Text = "vi", [ANSIBLE_EDITOR EDITOR] [defaults.editor];
            ERROR_ON_MISSING_HANDLER: Flag = true, [ANSIBLE_ERROR_ON_MISSING_HANDLER] [defaults.error_on_missing_handler];
            FACTS_MODULES: List = ["smart"], [ANSIBLE_FACTS_MODULES] [defaults.facts_modules] [ansible_facts_modules];
            HOST_KEY_CHECKING: Flag = true, [ANSIBLE_HOST_KEY_CHECKING] [defaults.host_key_checking];
            HOST_PATTERN_MISMATCH: Text = "warning", [ANSIBLE_HOST_PATTERN_MISMATCH] [inventory.host_pattern_mismatch];
            INJECT_FACTS_AS_VARS: Flag = true, [ANSIBLE_INJECT_FACT_VARS] [defaults.inject_facts_as_vars];
            INJECT_INVOCATION: Flag = false, [ANSIBLE_INJECT_INVOCATION] [defaults.inject_invocation] [ansible_inject_invocation];
            INTERPRETER_PYTHON: Text = "auto", [ANSIBLE_PYTHON_INTERPRETER] [defaults.interpreter_python] [ansible_python_interpreter];
            INTERPRETER_PYTHON_FALLBACK: List = ["python3.15", "python3.14", "python3.13", "python3.12", "python3.11", "python3.10", "python3.9", "/usr/bin/python3", "python3"], [] [] [ansible_interpreter_python_fallback];
            INVALID_TASK_ATTRIBUTE_FAILED: Flag = true, [ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED] [defaults.invalid_task_attribute_failed];
            INVENTORY_ANY_UNPARSED_IS_FAILED: Flag = false, [ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED] [inventory.any_unparsed_is_failed];
            INVENTORY_ENABLED: List = ["host_list", "script", "auto", "yaml", "ini", "toml"], [ANSIBLE_INVENTORY_ENABLED] [inventory.enable_plugins];
            INVENTORY_EXPORT: Flag = false, [ANSIBLE_INVENTORY_EXPORT] [inventory.export];
            INVENTORY_IGNORE_EXTS: List = [".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst", ".orig", ".cfg", ".retry"], [ANSIBLE_INVENTORY_IGNORE] [defaults.inventory_ignore_extensions inventory.ignore_extensions];
            INVENTORY_IGNORE_PATTERNS: List = [], [ANSIBLE_INVENTORY_IGNORE_REGEX] [defaults.inventory_ignore_patterns inventory.ignore_patterns];
            INVENTORY_UNPARSED_IS_FAILED: Flag = false, [ANSIBLE_INVENTORY_UNPARSED_FAILED] [inventory.unparsed_is_failed];
            INVENTORY_UNPARSED_WARNING: Flag = true, [ANSIBLE_INVENTORY_UNPARSED_WARNING] [inventory.inventory_unparsed_warning];
            LOCALHOST_WARNING: Flag = true, [ANSIBLE_LOCALHOST_WARNING] [defaults.localhost_warning];
            LOG_VERBOSITY: Int = null, [ANSIBLE_LOG_VERBOSITY] [defaults.log_verbosity];
            MAX_FILE_SIZE_FOR_DIFF: Int = 104448, [ANSIBLE_MAX_DIFF_SIZE] [defaults.max_diff_size];
            MODULE_IGNORE_EXTS: List = [".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst", ".yaml", ".yml", ".ini"], [ANSIBLE_MODULE_IGNORE_EXTS] [defaults.module_ignore_exts];
            PARAMIKO_HOST_KEY_AUTO_ADD: Flag = false, [ANSIBLE_PARAMIKO_HOST_KEY_AUTO_ADD] [paramiko_connection.host_key_auto_add];
            PLAYBOOK_DIR: Path = null, [ANSIBLE_PLAYBOOK_DIR] [defaults.playbook_dir];
            PLAYBOOK_VARS_ROOT: Text = "top", [ANSIBLE_PLAYBOOK_VARS_ROOT] [defaults.playbook_vars_root];
            VALIDATE_ACTION_GROUP_METADATA: Flag = true, [ANSIBLE_VALIDATE_ACTION_GROUP_METADATA] [defaults.validate_action_group_metadata];
            PLUGIN_FILTERS_CFG: Path = null, [] [defaults.plugin_filters_cfg];
            RETRY_FILES_ENABLED: Flag = false, [ANSIBLE_RETRY_FILES_ENABLED] [defaults.retry_files_enabled];
            RETRY_FILES_SAVE_PATH: Path = null, [ANSIBLE_RETRY_FILES_SAVE_PATH] [defaults.retry_files_save_path];
            SHOW_CUSTOM_STATS: Flag = false, [ANSIBLE_SHOW_CUSTOM_STATS] [defaults.show_custom_stats];
            TAGS_RUN: List = [], [ANSIBLE_RUN_TAGS] [tags.run];
            TAGS_SKIP: List = [], [ANSIBLE_SKIP_TAGS] [tags.skip];
            TARGET_LOG_INFO: Text = null, [ANSIBLE_TARGET_LOG_INFO] [defaults.target_log_info] [ansible_target_log_info];
            TASK_TIMEOUT: Int = 0, [ANSIBLE_TASK_TIMEOUT] [defaults.task_timeout];
            TRANSFORM_INVALID_GROUP_CHARS: Text = "never", [ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS] [defaults.force_valid_group_names];
            VARIABLE_PLUGINS_ENABLED: List = ["host_group_vars"], [ANSIBLE_VARS_ENABLED] [defaults.vars_plugins_enabled];
            VARIABLE_PRECEDENCE: List = ["all_inventory", "groups_inventory", "all_plugins_inventory", "all_plugins_play", "groups_plugins_inventory", "groups_plugins_play"], [ANSIBLE_PRECEDENCE] [defaults.precedence];
            VAULT_ENCRYPT_SALT: Text = null, [ANSIBLE_VAULT_ENCRYPT_SALT] [defaults.vault_encrypt_salt];
            VERBOSE_TO_STDERR: Flag = false, [ANSIBLE_VERBOSE_TO_STDERR] [defaults.verbose_to_stderr];
            YAML_FILENAME_EXTENSIONS: List = [".yml", ".yaml", ".json"], [ANSIBLE_YAML_FILENAME_EXT] [defaults.yaml_valid_extensions];
            _SECRETS_INPUT_FILES: PathList = [], [_ANSIBLE_SECRETS_INPUT_FILES] [];
        }
        Honoured "By the Ansible that the bridge runs, for its own plugins." {
            COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH: Text = "warning", [ANSIBLE_COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH] [defaults.collections_on_ansible_version_mismatch];
            DEFAULT_CACHE_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/cache", "/usr/share/ansible/plugins/cache"], [ANSIBLE_CACHE_PLUGINS] [defaults.cache_plugins];
            DEFAULT_LOCAL_TMP: Path = "$ANSIBLE_HOME/tmp", [ANSIBLE_LOCAL_TEMP] [defaults.local_tmp];
            DOC_FRAGMENT_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/doc_fragments", "/usr/share/ansible/plugins/doc_fragments"], [ANSIBLE_DOC_FRAGMENT_PLUGINS] [defaults.doc_fragment_plugins];
            RUN_VARS_PLUGINS: Text = "demand", [ANSIBLE_RUN_VARS_PLUGINS] [defaults.run_vars_plugins];
        }
        pub Honoured "For Python modules." {
            DEFAULT_SELINUX_SPECIAL_FS: List = ["fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat"], [ANSIBLE_SELINUX_SPECIAL_FS] [selinux.special_context_filesystems];
            DISPLAY_TRACEBACK: List = ["never"], [ANSIBLE_DISPLAY_TRACEBACK] [defaults.display_traceback];
        }
        pub Honoured "For Python modules, and the programs that any module starts." {
            PYTHON_MODULE_RLIMIT_NOFILE: Text = 0, [ANSIBLE_PYTHON_MODULE_RLIMIT_NOFILE] [defaults.python_module_rlimit_nofile] [ansible_python_module_rlimit_nofile];
        }
        pub Honoured "For [the debugger](debugger.md)." {
            ENABLE_TASK_DEBUGGER: Flag = false, [ANSIBLE_ENABLE_TASK_DEBUGGER] [defaults.enable_task_debugger];
            TASK_DEBUGGER_IGNORE_ERRORS: Flag = true, [ANSIBLE_TASK_DEBUGGER_IGNORE_ERRORS] [defaults.task_debugger_ignore_errors];
        }
        Obsolete "" {
            DEFAULT_ALLOW_UNSAFE_LOOKUPS: Flag = false, [] [defaults.allow_unsafe_lookups];
            DEFAULT_NULL_REPRESENTATION: Text = null, [ANSIBLE_NULL_REPRESENTATION] [defaults.null_representation];
            DEFAULT_UNDEFINED_VAR_BEHAVIOR: Flag = true, [ANSIBLE_ERROR_ON_UNDEFINED_VARS] [defaults.error_on_undefined_vars];
            STRING_TYPE_FILTERS: List = ["string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json"], [ANSIBLE_STRING_TYPE_FILTERS] [jinja2.dont_type_filters];
        }
        Idle "A key that is given as text goes to the SSH client itself." {
            SSH_AGENT: Text = "none", [ANSIBLE_SSH_AGENT] [connection.ssh_agent];
            SSH_AGENT_EXECUTABLE: Text = "ssh-agent", [ANSIBLE_SSH_AGENT_EXECUTABLE] [connection.ssh_agent_executable];
            SSH_AGENT_KEY_LIFETIME: Int = null, [ANSIBLE_SSH_AGENT_KEY_LIFETIME] [connection.ssh_agent_key_lifetime];
        }
        Idle "No Python library writes to the log." {
            DEFAULT_LOG_FILTER: List = [], [ANSIBLE_LOG_FILTER] [defaults.log_filter];
        }
        Idle "Ansible does not read it either." {
            DEFAULT_SU: Flag = false, [ANSIBLE_SU] [defaults.su];
        }
        Idle "Any bytes in a result are kept." {
            MODULE_STRICT_UTF8_RESPONSE: Flag = true, [ANSIBLE_MODULE_STRICT_UTF8_RESPONSE] [defaults.module_strict_utf8_response];
        }
        Idle "Nothing is shown in these colours, and there are no cows and no pager." {
            ANSIBLE_COW_ACCEPTLIST: List = ["bud-frogs", "bunny", "cheese", "daemon", "default", "dragon", "elephant-in-snake", "elephant", "eyes", "hellokitty", "kitty", "luke-koala", "meow", "milk", "moofasa", "moose", "ren", "sheep", "small", "stegosaurus", "stimpy", "supermilker", "three-eyes", "turkey", "turtle", "tux", "udder", "vader-koala", "vader", "www"], [ANSIBLE_COW_ACCEPTLIST] [defaults.cowsay_enabled_stencils];
            ANSIBLE_COW_PATH: Text = null, [ANSIBLE_COW_PATH] [defaults.cowpath];
            ANSIBLE_COW_SELECTION: Text = "default", [ANSIBLE_COW_SELECTION] [defaults.cow_selection];
            ANSIBLE_NOCOWS: Flag = false, [ANSIBLE_NOCOWS] [defaults.nocows];
            COLOR_CONSOLE_PROMPT: Text = "white", [ANSIBLE_COLOR_CONSOLE_PROMPT] [colors.console_prompt];
            COLOR_DOC_CONSTANT: Text = "dark gray", [ANSIBLE_COLOR_DOC_CONSTANT] [colors.doc_constant];
            COLOR_DOC_DEPRECATED: Text = "magenta", [ANSIBLE_COLOR_DOC_DEPRECATED] [colors.doc_deprecated];
            COLOR_DOC_LINK: Text = "cyan", [ANSIBLE_COLOR_DOC_LINK] [colors.doc_link];
            COLOR_DOC_MODULE: Text = "yellow", [ANSIBLE_COLOR_DOC_MODULE] [colors.doc_module];
            COLOR_DOC_PLUGIN: Text = "yellow", [ANSIBLE_COLOR_DOC_PLUGIN] [colors.doc_plugin];
            COLOR_DOC_REFERENCE: Text = "magenta", [ANSIBLE_COLOR_DOC_REFERENCE] [colors.doc_reference];
            COLOR_HIGHLIGHT: Text = "white", [ANSIBLE_COLOR_HIGHLIGHT] [colors.highlight];
            PAGER: Text = "less", [ANSIBLE_PAGER PAGER] [defaults.pager];
        }
        Idle "These warnings are never given." {
            ACTION_WARNINGS: Flag = true, [ANSIBLE_ACTION_WARNINGS] [defaults.action_warnings];
            DEVEL_WARNING: Flag = true, [ANSIBLE_DEVEL_WARNING] [defaults.devel_warning];
            SYSTEM_WARNINGS: Flag = true, [ANSIBLE_SYSTEM_WARNINGS] [defaults.system_warnings];
        }
        pub Honoured "On [hosted hosts](hosted.md). An agent needs no file to run a module." {
            ANSIBLE_PIPELINING: Flag = false, [ANSIBLE_PIPELINING] [defaults.pipelining connection.pipelining];
            DEFAULT_KEEP_REMOTE_FILES: Flag = false, [ANSIBLE_KEEP_REMOTE_FILES] [defaults.keep_remote_files];
            DEFAULT_MODULE_COMPRESSION: Text = "ZIP_DEFLATED", [] [defaults.module_compression] [ansible_module_compression];
        }
        Idle "There are no worker processes." {
            DEFAULT_INTERNAL_POLL_INTERVAL: Float = 0.001, [] [defaults.internal_poll_interval];
            OLD_PLUGIN_CACHE_CLEARING: Flag = false, [ANSIBLE_OLD_PLUGIN_CACHE_CLEAR] [defaults.old_plugin_cache_clear];
            WORKER_SESSION_ISOLATION: Flag = true, [ANSIBLE_WORKER_SESSION_ISOLATION] [defaults.worker_session_isolation] [ansible_worker_session_isolation];
            WORKER_SHUTDOWN_POLL_COUNT: Int = 0, [ANSIBLE_WORKER_SHUTDOWN_POLL_COUNT] [];
            WORKER_SHUTDOWN_POLL_DELAY: Float = 0.1, [ANSIBLE_WORKER_SHUTDOWN_POLL_DELAY] [];
        }
        Idle "Only the built-in strategies run." {
            DEFAULT_STRATEGY_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/strategy", "/usr/share/ansible/plugins/strategy"], [ANSIBLE_STRATEGY_PLUGINS] [defaults.strategy_plugins];
        }
        pub Honoured "For [hosted hosts](hosted.md)." {
            ANSIBLE_CONNECTION_PATH: Path = null, [ANSIBLE_CONNECTION_PATH] [persistent_connection.ansible_connection_path];
            BECOME_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/become", "/usr/share/ansible/plugins/become"], [ANSIBLE_BECOME_PLUGINS] [defaults.become_plugins];
            CONNECTION_FACTS_MODULES: Text = {"arista.eos.eos": "arista.eos.eos_facts", "asa": "ansible.legacy.asa_facts", "cisco.asa.asa": "cisco.asa.asa_facts", "cisco.ios.ios": "cisco.ios.ios_facts", "cisco.iosxr.iosxr": "cisco.iosxr.iosxr_facts", "cisco.nxos.nxos": "cisco.nxos.nxos_facts", "community.network.ironware": "community.network.ironware_facts", "eos": "ansible.legacy.eos_facts", "exos": "ansible.legacy.exos_facts", "extreme.exos.exos": "extreme.exos.exos_facts", "extreme.slxos.slxos": "extreme.slxos.slxos_facts", "extreme.voss.voss": "extreme.voss.voss_facts", "frr": "ansible.legacy.frr_facts", "frr.frr.frr": "frr.frr.frr_facts", "ios": "ansible.legacy.ios_facts", "iosxr": "ansible.legacy.iosxr_facts", "ironware": "ansible.legacy.ironware_facts", "junipernetworks.junos.junos": "junipernetworks.junos.junos_facts", "junos": "ansible.legacy.junos_facts", "nxos": "ansible.legacy.nxos_facts", "slxos": "ansible.legacy.slxos_facts", "voss": "ansible.legacy.voss_facts", "vyos": "ansible.legacy.vyos_facts", "vyos.vyos.vyos": "vyos.vyos.vyos_facts"}, [] [];
            DEFAULT_CLICONF_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/cliconf", "/usr/share/ansible/plugins/cliconf"], [ANSIBLE_CLICONF_PLUGINS] [defaults.cliconf_plugins];
            DEFAULT_CONNECTION_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/connection", "/usr/share/ansible/plugins/connection"], [ANSIBLE_CONNECTION_PLUGINS] [defaults.connection_plugins];
            DEFAULT_HTTPAPI_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/httpapi", "/usr/share/ansible/plugins/httpapi"], [ANSIBLE_HTTPAPI_PLUGINS] [defaults.httpapi_plugins];
            DEFAULT_LIBVIRT_LXC_NOSECLABEL: Flag = false, [ANSIBLE_LIBVIRT_LXC_NOSECLABEL] [selinux.libvirt_lxc_noseclabel];
            DEFAULT_NETCONF_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/netconf", "/usr/share/ansible/plugins/netconf"], [ANSIBLE_NETCONF_PLUGINS] [defaults.netconf_plugins];
            DEFAULT_TERMINAL_PLUGIN_PATH: SearchPath = ["$ANSIBLE_HOME/plugins/terminal", "/usr/share/ansible/plugins/terminal"], [ANSIBLE_TERMINAL_PLUGINS] [defaults.terminal_plugins];
            NETCONF_SSH_CONFIG: Text = null, [ANSIBLE_NETCONF_SSH_CONFIG] [netconf_connection.ssh_config];
            NETWORK_GROUP_MODULES: List = ["eos", "nxos", "ios", "iosxr", "junos", "enos", "ce", "vyos", "sros", "dellos9", "dellos10", "dellos6", "asa", "aruba", "aireos", "bigip", "ironware", "onyx", "netconf", "exos", "voss", "slxos"], [ANSIBLE_NETWORK_GROUP_MODULES] [defaults.network_group_modules];
            PARAMIKO_LOOK_FOR_KEYS: Flag = true, [ANSIBLE_PARAMIKO_LOOK_FOR_KEYS] [paramiko_connection.look_for_keys];
            PERSISTENT_COMMAND_TIMEOUT: Int = 30, [ANSIBLE_PERSISTENT_COMMAND_TIMEOUT] [persistent_connection.command_timeout];
            PERSISTENT_CONNECT_RETRY_TIMEOUT: Int = 15, [ANSIBLE_PERSISTENT_CONNECT_RETRY_TIMEOUT] [persistent_connection.connect_retry_timeout];
            PERSISTENT_CONNECT_TIMEOUT: Int = 30, [ANSIBLE_PERSISTENT_CONNECT_TIMEOUT] [persistent_connection.connect_timeout];
            PERSISTENT_CONTROL_PATH_DIR: Path = "$ANSIBLE_HOME/pc", [ANSIBLE_PERSISTENT_CONTROL_PATH_DIR] [persistent_connection.control_path_dir];
            USE_PERSISTENT_CONNECTIONS: Flag = false, [ANSIBLE_USE_PERSISTENT_CONNECTIONS] [defaults.use_persistent_connections];
            WIN_ASYNC_STARTUP_TIMEOUT: Int = 5, [ANSIBLE_WIN_ASYNC_STARTUP_TIMEOUT] [defaults.win_async_startup_timeout] [ansible_win_async_startup_timeout];
        }
        Idle "For `ansible-galaxy` and `ansible-doc`." {
            DOCSITE_ROOT_URL: Text = "https://docs.ansible.com/ansible-core/", [] [defaults.docsite_root_url];
            GALAXY_CACHE_DIR: Path = "$ANSIBLE_HOME/galaxy_cache", [ANSIBLE_GALAXY_CACHE_DIR] [galaxy.cache_dir];
            GALAXY_COLLECTIONS_PATH_WARNING: Flag = true, [ANSIBLE_GALAXY_COLLECTIONS_PATH_WARNING] [galaxy.collections_path_warning];
            GALAXY_COLLECTION_IMPORT_POLL_FACTOR: Float = 1.5, [ANSIBLE_GALAXY_COLLECTION_IMPORT_POLL_FACTOR] [];
            GALAXY_COLLECTION_IMPORT_POLL_INTERVAL: Float = 2.0, [ANSIBLE_GALAXY_COLLECTION_IMPORT_POLL_INTERVAL] [];
            GALAXY_COLLECTION_SKELETON: Path = null, [ANSIBLE_GALAXY_COLLECTION_SKELETON] [galaxy.collection_skeleton];
            GALAXY_COLLECTION_SKELETON_IGNORE: List = ["^.git$", "^.*/.git_keep$"], [ANSIBLE_GALAXY_COLLECTION_SKELETON_IGNORE] [galaxy.collection_skeleton_ignore];
            GALAXY_DISABLE_GPG_VERIFY: Flag = false, [ANSIBLE_GALAXY_DISABLE_GPG_VERIFY] [galaxy.disable_gpg_verify];
            GALAXY_DISPLAY_PROGRESS: Flag = null, [ANSIBLE_GALAXY_DISPLAY_PROGRESS] [galaxy.display_progress];
            GALAXY_GPG_KEYRING: Path = null, [ANSIBLE_GALAXY_GPG_KEYRING] [galaxy.gpg_keyring];
            GALAXY_IGNORE_CERTS: Flag = null, [ANSIBLE_GALAXY_IGNORE] [galaxy.ignore_certs];
            GALAXY_IGNORE_INVALID_SIGNATURE_STATUS_CODES: List = null, [ANSIBLE_GALAXY_IGNORE_SIGNATURE_STATUS_CODES] [galaxy.ignore_signature_status_codes];
            GALAXY_REQUIRED_VALID_SIGNATURE_COUNT: Text = 1, [ANSIBLE_GALAXY_REQUIRED_VALID_SIGNATURE_COUNT] [galaxy.required_valid_signature_count];
            GALAXY_ROLE_SKELETON: Path = null, [ANSIBLE_GALAXY_ROLE_SKELETON] [galaxy.role_skeleton];
            GALAXY_ROLE_SKELETON_IGNORE: List = ["^.git$", "^.*/.git_keep$"], [ANSIBLE_GALAXY_ROLE_SKELETON_IGNORE] [galaxy.role_skeleton_ignore];
            GALAXY_SERVER: Text = "https://galaxy.ansible.com", [ANSIBLE_GALAXY_SERVER] [galaxy.server];
            GALAXY_SERVER_LIST: List = null, [ANSIBLE_GALAXY_SERVER_LIST] [galaxy.server_list];
            GALAXY_SERVER_TIMEOUT: Int = 60, [ANSIBLE_GALAXY_SERVER_TIMEOUT] [galaxy.server_timeout];
            GALAXY_TOKEN_PATH: Path = "$ANSIBLE_HOME/galaxy_token", [ANSIBLE_GALAXY_TOKEN_PATH] [galaxy.token_path];
        }
    }

    host "host" Part {
        pub Honoured "" {
            ADDRESS: Text = null, [] [] [ansible_host ansible_ssh_host];
            BECOME: Flag = false, [ANSIBLE_BECOME] [privilege_escalation.become] [ansible_become];
            BECOME_METHOD: Text = "sudo", [ANSIBLE_BECOME_METHOD] [privilege_escalation.become_method] [ansible_become_method];
            CONNECTION: Text = "ssh", [ANSIBLE_TRANSPORT] [defaults.transport] [ansible_connection];
            SHELL_EXECUTABLE: Text = null, [ANSIBLE_EXECUTABLE] [defaults.executable] [ansible_shell_executable];
            SHELL_TYPE: Text = null, [] [] [ansible_shell_type];
        }
    }

    ssh "connection.ssh" Whole {
        pub Honoured "" {
            CONTROL_PATH: Text = null, [ANSIBLE_SSH_CONTROL_PATH] [ssh_connection.control_path] [ansible_control_path];
            CONTROL_PATH_DIR: Text = "~/.ansible/cp", [ANSIBLE_SSH_CONTROL_PATH_DIR] [ssh_connection.control_path_dir] [ansible_control_path_dir];
            HOST: Text = "inventory_hostname", [] [] [inventory_hostname ansible_host ansible_ssh_host];
            HOST_KEY_CHECKING: Flag = true, [ANSIBLE_HOST_KEY_CHECKING ANSIBLE_SSH_HOST_KEY_CHECKING] [defaults.host_key_checking ssh_connection.host_key_checking] [ansible_host_key_checking ansible_ssh_host_key_checking];
            PASSWORD: Text = null, [] [] [ansible_password ansible_ssh_pass ansible_ssh_password];
            PKCS11_PROVIDER: Text = "", [ANSIBLE_PKCS11_PROVIDER] [ssh_connection.pkcs11_provider] [ansible_ssh_pkcs11_provider];
            PORT: Int = null, [ANSIBLE_REMOTE_PORT] [defaults.remote_port] [ansible_port ansible_ssh_port];
            PRIVATE_KEY: Text = null, [ANSIBLE_PRIVATE_KEY] [] [ansible_private_key ansible_ssh_private_key];
            PRIVATE_KEY_FILE: Text = null, [ANSIBLE_PRIVATE_KEY_FILE] [defaults.private_key_file] [ansible_private_key_file ansible_ssh_private_key_file];
            PRIVATE_KEY_PASSPHRASE: Text = null, [ANSIBLE_PRIVATE_KEY_PASSPHRASE] [] [ansible_private_key_passphrase ansible_ssh_private_key_passphrase];
            RECONNECTION_RETRIES: Int = 0, [ANSIBLE_SSH_RETRIES] [connection.retries ssh_connection.retries] [ansible_ssh_retries];
            REMOTE_USER: Text = null, [ANSIBLE_REMOTE_USER] [defaults.remote_user] [ansible_user ansible_ssh_user];
            SSH_ARGS: Text = "-C -o ControlMaster=auto -o ControlPersist=60s", [ANSIBLE_SSH_ARGS] [ssh_connection.ssh_args] [ansible_ssh_args];
            SSH_COMMON_ARGS: Text = "", [ANSIBLE_SSH_COMMON_ARGS] [ssh_connection.ssh_common_args] [ansible_ssh_common_args];
            SSH_EXECUTABLE: Text = "ssh", [ANSIBLE_SSH_EXECUTABLE] [ssh_connection.ssh_executable] [ansible_ssh_executable];
            SSH_EXTRA_ARGS: Text = "", [ANSIBLE_SSH_EXTRA_ARGS] [ssh_connection.ssh_extra_args] [ansible_ssh_extra_args];
            SSHPASS_PROMPT: Text = "", [ANSIBLE_SSHPASS_PROMPT] [ssh_connection.sshpass_prompt] [ansible_sshpass_prompt];
            TIMEOUT: Int = 10, [ANSIBLE_TIMEOUT ANSIBLE_SSH_TIMEOUT] [defaults.timeout ssh_connection.timeout] [ansible_ssh_timeout];
            USE_TTY: Flag = true, [ANSIBLE_SSH_USETTY] [ssh_connection.usetty] [ansible_ssh_use_tty];
            VERBOSITY: Int = 0, [ANSIBLE_SSH_VERBOSITY] [ssh_connection.verbosity] [ansible_ssh_verbosity];
        }
        Honoured "On [hosted hosts](hosted.md). An agent's login always gets the password through askpass." {
            PASSWORD_MECHANISM: Text = "ssh_askpass", [ANSIBLE_SSH_PASSWORD_MECHANISM] [ssh_connection.password_mechanism] [ansible_ssh_password_mechanism];
        }
        Honoured "On [hosted hosts](hosted.md). An agent's files travel over its own stream." {
            PIPELINING: Flag = false, [ANSIBLE_PIPELINING ANSIBLE_SSH_PIPELINING] [defaults.pipelining connection.pipelining ssh_connection.pipelining] [ansible_pipelining ansible_ssh_pipelining];
            SCP_EXECUTABLE: Text = "scp", [ANSIBLE_SCP_EXECUTABLE] [ssh_connection.scp_executable] [ansible_scp_executable];
            SCP_EXTRA_ARGS: Text = "", [ANSIBLE_SCP_EXTRA_ARGS] [ssh_connection.scp_extra_args] [ansible_scp_extra_args];
            SFTP_BATCH_MODE: Flag = true, [ANSIBLE_SFTP_BATCH_MODE] [ssh_connection.sftp_batch_mode] [ansible_sftp_batch_mode];
            SFTP_EXECUTABLE: Text = "sftp", [ANSIBLE_SFTP_EXECUTABLE] [ssh_connection.sftp_executable] [ansible_sftp_executable];
            SFTP_EXTRA_ARGS: Text = "", [ANSIBLE_SFTP_EXTRA_ARGS] [ssh_connection.sftp_extra_args] [ansible_sftp_extra_args];
            SSH_TRANSFER_METHOD: Text = "smart", [ANSIBLE_SSH_TRANSFER_METHOD] [ssh_connection.transfer_method] [ansible_ssh_transfer_method];
        }
    }

    paramiko "connection.paramiko" Part {
        pub Honoured "" {
            HOST: Text = null, [] [] [ansible_paramiko_host];
            HOST_KEY_AUTO_ADD: Flag = false, [ANSIBLE_PARAMIKO_HOST_KEY_AUTO_ADD ANSIBLE_LIBSSH_HOST_KEY_AUTO_ADD] [paramiko_connection.host_key_auto_add libssh_connection.host_key_auto_add];
            HOST_KEY_CHECKING: Flag = null, [ANSIBLE_PARAMIKO_HOST_KEY_CHECKING ANSIBLE_LIBSSH_HOST_KEY_CHECKING] [paramiko_connection.host_key_checking libssh_connection.host_key_checking] [ansible_paramiko_host_key_checking ansible_libssh_host_key_checking];
            PASSWORD: Text = null, [] [] [ansible_paramiko_pass ansible_paramiko_password ansible_libssh_password];
            PORT: Int = null, [ANSIBLE_REMOTE_PARAMIKO_PORT] [paramiko_connection.remote_port] [ansible_paramiko_port];
            PRIVATE_KEY_FILE: Path = null, [ANSIBLE_PARAMIKO_PRIVATE_KEY_FILE] [paramiko_connection.private_key_file] [ansible_paramiko_private_key_file];
            PROXY_COMMAND: Text = null, [ANSIBLE_PARAMIKO_PROXY_COMMAND ANSIBLE_LIBSSH_PROXY_COMMAND] [paramiko_connection.proxy_command libssh_connection.proxy_command] [ansible_paramiko_proxy_command ansible_libssh_proxy_command];
            REMOTE_USER: Text = null, [ANSIBLE_PARAMIKO_REMOTE_USER] [paramiko_connection.remote_user] [ansible_paramiko_user];
            TIMEOUT: Int = null, [ANSIBLE_PARAMIKO_TIMEOUT] [paramiko_connection.timeout] [ansible_paramiko_timeout];
        }
    }

    local "connection.local" Whole {
        Idle "A local become is awaited by its first output, within the silence limit." {
            BECOME_STRIP_PREAMBLE: Flag = true, [] [] [ansible_local_become_strip_preamble];
            BECOME_SUCCESS_TIMEOUT: Int = 10, [] [] [ansible_local_become_success_timeout];
        }
        Honoured "On [hosted hosts](hosted.md). An agent needs no file to run a module." {
            PIPELINING: Flag = false, [ANSIBLE_PIPELINING] [defaults.pipelining connection.pipelining] [ansible_pipelining];
        }
    }

    docker "connection.docker" Part {
        pub Honoured "" {
            EXTRA_ARGS: Text = null, [] [docker_connection.extra_cli_args] [ansible_docker_extra_args];
            HOST: Text = null, [] [] [ansible_host ansible_docker_host];
            PRIVILEGED: Flag = false, [ANSIBLE_DOCKER_PRIVILEGED] [docker_connection.privileged] [ansible_docker_privileged];
            REMOTE_USER: Text = null, [ANSIBLE_REMOTE_USER] [defaults.remote_user] [ansible_user ansible_docker_user];
            WORKING_DIR: Text = null, [ANSIBLE_DOCKER_WORKING_DIR] [docker_connection.working_dir] [ansible_docker_working_dir];
        }
    }

    podman "connection.podman" Part {
        pub Honoured "" {
            EXECUTABLE: Text = "podman", [ANSIBLE_PODMAN_EXECUTABLE] [] [ansible_podman_executable];
            EXTRA_ARGS: Text = null, [ANSIBLE_PODMAN_EXTRA_ARGS] [defaults.podman_extra_args] [ansible_podman_extra_args];
            HOST: Text = null, [] [] [ansible_host ansible_podman_host];
            REMOTE_USER: Text = null, [ANSIBLE_REMOTE_USER] [defaults.remote_user] [ansible_user];
        }
    }

    sudo "become.sudo" Whole {
        pub Honoured "" {
            BECOME_EXE: Text = "sudo", [ANSIBLE_BECOME_EXE ANSIBLE_SUDO_EXE] [privilege_escalation.become_exe sudo_become_plugin.executable] [ansible_become_exe ansible_sudo_exe];
            BECOME_FLAGS: Text = "-H -S -n", [ANSIBLE_BECOME_FLAGS ANSIBLE_SUDO_FLAGS] [privilege_escalation.become_flags sudo_become_plugin.flags] [ansible_become_flags ansible_sudo_flags];
            BECOME_PASS: Text = null, [ANSIBLE_BECOME_PASS ANSIBLE_SUDO_PASS] [sudo_become_plugin.password] [ansible_become_password ansible_become_pass ansible_sudo_pass];
            BECOME_USER: Text = "root", [ANSIBLE_BECOME_USER ANSIBLE_SUDO_USER] [privilege_escalation.become_user sudo_become_plugin.user] [ansible_become_user ansible_sudo_user];
            SUDO_CHDIR: Text = null, [ANSIBLE_SUDO_CHDIR] [sudo_become_plugin.chdir] [ansible_sudo_chdir];
        }
    }

    su "become.su" Whole {
        pub Honoured "" {
            BECOME_EXE: Text = "su", [ANSIBLE_BECOME_EXE ANSIBLE_SU_EXE] [privilege_escalation.become_exe su_become_plugin.executable] [ansible_become_exe ansible_su_exe];
            BECOME_FLAGS: Text = "", [ANSIBLE_BECOME_FLAGS ANSIBLE_SU_FLAGS] [privilege_escalation.become_flags su_become_plugin.flags] [ansible_become_flags ansible_su_flags];
            BECOME_PASS: Text = null, [ANSIBLE_BECOME_PASS ANSIBLE_SU_PASS] [su_become_plugin.password] [ansible_become_password ansible_become_pass ansible_su_pass];
            BECOME_USER: Text = "root", [ANSIBLE_BECOME_USER ANSIBLE_SU_USER] [privilege_escalation.become_user su_become_plugin.user] [ansible_become_user ansible_su_user];
        }
        Idle "A password prompt is recognised in any language." {
            PROMPT_L10N: List = [], [ANSIBLE_SU_PROMPT_L10N] [su_become_plugin.localized_prompts] [ansible_su_prompt_l10n];
        }
    }

    doas "become.doas" Part {
        pub Honoured "" {
            BECOME_EXE: Text = "doas", [ANSIBLE_BECOME_EXE ANSIBLE_DOAS_EXE] [privilege_escalation.become_exe doas_become_plugin.executable] [ansible_become_exe ansible_doas_exe];
            BECOME_FLAGS: Text = "", [ANSIBLE_BECOME_FLAGS ANSIBLE_DOAS_FLAGS] [privilege_escalation.become_flags doas_become_plugin.flags] [ansible_become_flags ansible_doas_flags];
            BECOME_PASS: Text = null, [ANSIBLE_BECOME_PASS ANSIBLE_DOAS_PASS] [doas_become_plugin.password] [ansible_become_password ansible_become_pass ansible_doas_pass];
            BECOME_USER: Text = null, [ANSIBLE_BECOME_USER ANSIBLE_DOAS_USER] [privilege_escalation.become_user doas_become_plugin.user] [ansible_become_user ansible_doas_user];
        }
    }

    sh "shell.sh" Whole {
        pub Honoured "" {
            ASYNC_DIR: Text = "~/.ansible_async", [ANSIBLE_ASYNC_DIR] [defaults.async_dir] [ansible_async_dir];
            REMOTE_TMP: Text = "~/.ansible/tmp", [ANSIBLE_REMOTE_TEMP ANSIBLE_REMOTE_TMP] [defaults.remote_tmp] [ansible_remote_tmp];
        }
        Honoured "On [hosted hosts](hosted.md). An agent needs no file to run a module." {
            ADMIN_USERS: List = ["root", "toor"], [ANSIBLE_ADMIN_USERS] [defaults.admin_users] [ansible_admin_users];
            COMMON_REMOTE_GROUP: Text = null, [ANSIBLE_COMMON_REMOTE_GROUP] [defaults.common_remote_group] [ansible_common_remote_group];
            SYSTEM_TMPDIRS: List = ["/var/tmp", "/tmp"], [ANSIBLE_SYSTEM_TMPDIRS] [defaults.system_tmpdirs] [ansible_system_tmpdirs];
            WORLD_READABLE_TEMP: Flag = false, [ANSIBLE_SHELL_ALLOW_WORLD_READABLE_TEMP] [defaults.allow_world_readable_tmpfiles] [ansible_shell_allow_world_readable_temp];
        }
    }

    callback "callback.default" Part {
        pub Honoured "" {
            CHECK_MODE_MARKERS: Flag = false, [ANSIBLE_CHECK_MODE_MARKERS] [defaults.check_mode_markers];
            DISPLAY_FAILED_STDERR: Flag = false, [ANSIBLE_DISPLAY_FAILED_STDERR] [defaults.display_failed_stderr];
            DISPLAY_INCLUDED_HOSTS: Flag = true, [ANSIBLE_DISPLAY_INCLUDED_HOSTS] [defaults.display_included_hosts];
            DISPLAY_OK_HOSTS: Flag = true, [ANSIBLE_DISPLAY_OK_HOSTS] [defaults.display_ok_hosts];
            PRETTY_RESULTS: Flag = null, [ANSIBLE_CALLBACK_FORMAT_PRETTY] [defaults.callback_format_pretty];
            RESULT_FORMAT: Text = "json", [ANSIBLE_CALLBACK_RESULT_FORMAT] [defaults.callback_result_format];
            RESULT_INDENTATION: Int = 4, [ANSIBLE_CALLBACK_RESULT_INDENTATION] [defaults.callback_result_indentation];
            RESULT_YAML_LINE_WIDTH: Text = "default", [ANSIBLE_CALLBACK_YAML_LINE_WIDTH] [defaults.callback_result_yaml_line_width];
            SHOW_PER_HOST_START: Flag = false, [ANSIBLE_SHOW_PER_HOST_START] [defaults.show_per_host_start];
            SHOW_TASK_PATH_ON_FAILURE: Flag = false, [ANSIBLE_SHOW_TASK_PATH_ON_FAILURE] [defaults.show_task_path_on_failure];
        }
    }

    jsonfile "cache.jsonfile" Part {
        pub Honoured "" {
            PERSIST_METADATA: Flag = true, [ANSIBLE_CACHE_JSONFILE_PERSIST_METADATA] [jsonfile_cache.persist_metadata];
        }
    }

    inventory "inventory" Part {
        pub Honoured "" {
            GENERATOR_USES_EXTRA_VARS: Flag = false, [ANSIBLE_INVENTORY_USE_EXTRA_VARS ANSIBLE_GENERATOR_USE_EXTRA_VARS] [inventory_plugins.use_extra_vars inventory_plugin_generator.use_extra_vars];
            SCRIPT_SHOWS_STDERR: Flag = true, [ANSIBLE_INVENTORY_PLUGIN_SCRIPT_STDERR] [inventory_plugin_script.always_show_stderr];
            USE_EXTRA_VARS: Flag = false, [ANSIBLE_INVENTORY_USE_EXTRA_VARS] [inventory_plugins.use_extra_vars];
            YAML_EXTENSIONS: List = [".yaml",".yml",".json"], [ANSIBLE_YAML_FILENAME_EXT ANSIBLE_INVENTORY_PLUGIN_EXTS] [defaults.yaml_valid_extensions inventory_plugin_yaml.yaml_valid_extensions];
        }
    }

    url "lookup.url" Whole {
        pub Honoured "" {
            CA_PATH: Text = null, [ANSIBLE_LOOKUP_URL_CA_PATH] [url_lookup.ca_path] [ansible_lookup_url_ca_path];
            CIPHERS: List = null, [ANSIBLE_LOOKUP_URL_CIPHERS] [url_lookup.ciphers] [ansible_lookup_url_ciphers];
            FOLLOW_REDIRECTS: Text = "urllib2", [ANSIBLE_LOOKUP_URL_FOLLOW_REDIRECTS] [url_lookup.follow_redirects] [ansible_lookup_url_follow_redirects];
            FORCE: Flag = false, [ANSIBLE_LOOKUP_URL_FORCE] [url_lookup.force] [ansible_lookup_url_force];
            FORCE_BASIC_AUTH: Flag = false, [ANSIBLE_LOOKUP_URL_FORCE_BASIC_AUTH] [url_lookup.force_basic_auth] [ansible_lookup_url_force_basic_auth];
            HTTP_AGENT: Text = "ansible-httpget", [ANSIBLE_LOOKUP_URL_AGENT] [url_lookup.agent] [ansible_lookup_url_agent];
            TIMEOUT: Float = 10.0, [ANSIBLE_LOOKUP_URL_TIMEOUT] [url_lookup.timeout] [ansible_lookup_url_timeout];
            UNIX_SOCKET: Text = null, [ANSIBLE_LOOKUP_URL_UNIX_SOCKET] [url_lookup.unix_socket] [ansible_lookup_url_unix_socket];
            UNREDIRECTED_HEADERS: List = null, [ANSIBLE_LOOKUP_URL_UNREDIR_HEADERS] [url_lookup.unredirected_headers] [ansible_lookup_url_unredir_headers];
            USE_GSSAPI: Flag = false, [ANSIBLE_LOOKUP_URL_USE_GSSAPI] [url_lookup.use_gssapi] [ansible_lookup_url_use_gssapi];
            USE_NETRC: Flag = true, [ANSIBLE_LOOKUP_URL_USE_NETRC] [url_lookup.use_netrc] [ansible_lookup_url_use_netrc];
        }
    }

    runner "ansible-runner" Part {
        pub Honoured "" {
            AD_HOC_COMMAND_ID: Int = null, [AD_HOC_COMMAND_ID] [];
            ARTIFACTS: Path = null, [AWX_ISOLATED_DATA_DIR] [];
            JOB_ID: Int = null, [JOB_ID] [];
            MAX_EVENT_RES: Int = 700000, [MAX_EVENT_RES] [];
            OMIT_EVENTS: Flag = false, [RUNNER_OMIT_EVENTS] [];
            ONLY_FAILED_EVENTS: Flag = false, [RUNNER_ONLY_FAILED_EVENTS] [];
            ORIGINAL_CALLBACK: Text = null, [ORIGINAL_STDOUT_CALLBACK] [];
            PROJECT_UPDATE_ID: Int = null, [PROJECT_UPDATE_ID] [];
        }
    }
}
