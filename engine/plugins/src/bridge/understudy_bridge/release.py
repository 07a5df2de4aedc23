"""All that differs between the releases of ansible-core. Each is asked what it has, never for its version."""

from __future__ import annotations

import contextlib
import fcntl
import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import timedelta
from importlib import import_module
from typing import Any, cast

from ansible import constants, errors, template
from ansible.parsing import vault
from ansible.plugins import loader
from ansible.release import __version__

VERSION: str = __version__

# Since 2.19 a string is a template only if it is marked as trusted. Before, unless it was marked
# as unsafe.
MARKS_TRUST = hasattr(template, "trust_as_template")

STRUCTURED = ("exception", "warnings", "deprecations")


def optional(module: str) -> Any:
    """None if this release has no such module."""
    try:
        return import_module(module)
    except ImportError:
        return None


SECRETS = optional("ansible.module_utils._internal._secrets")


def load_plugins() -> None:
    """Before 2.15, importing the loader has done it."""
    if hasattr(loader, "init_plugin_loader"):
        loader.init_plugin_loader()


def register_secrets(secrets: list[str]) -> None:
    if SECRETS:
        SECRETS._secret_masker.register_secret_texts(secrets)


def watch_secrets() -> Callable[[], list[str]]:
    """Gives a function that tells which secrets have been registered since its last call."""
    if not SECRETS:
        return list
    tracker = SECRETS._secret_masker.track_new_secrets()
    return lambda: list(tracker.flush())


def can_run_warm() -> bool:
    """Whether the agent's interpreter knows all that this release's loader asks for."""
    module_loader = optional("ansible.module_utils._internal._ansiballz._loader")
    if not hasattr(module_loader, "run_module"):
        return not MARKS_TRUST
    asked = set(inspect.signature(module_loader.run_module).parameters) - {"secrets", "init_globals"}
    return asked == {"json_params", "profile", "module_fqn", "modlib_path", "extensions"}


def interpreters() -> list[str]:
    """A release that has a table of distributions takes the system's own Python first."""
    has_table = getattr(constants, "INTERPRETER_PYTHON_DISTRO_MAP", None)
    own = ["/usr/libexec/platform-python", "/usr/bin/python3"] if has_table else []
    return [*own, *constants.INTERPRETER_PYTHON_FALLBACK]


def trusted(text: str) -> str:
    return template.trust_as_template(text) if MARKS_TRUST else text


def untrusted(text: str) -> str:
    if MARKS_TRUST or "{" not in text:
        return text
    unsafe: str = import_module("ansible.utils.unsafe_proxy").wrap_var(text)
    return unsafe


def is_trusted(text: str) -> bool:
    return template.is_trusted_as_template(text) if MARKS_TRUST else not hasattr(text, "__UNSAFE__")


def handed_back(result: object) -> object:
    """Before 2.19 a template of the user's could not be told from a host's words, so all was data."""
    return result if MARKS_TRUST else import_module("ansible.utils.unsafe_proxy").wrap_var(result)


def text_of(value: object) -> str | None:
    """What a vault value holds, or what one of 2.19's warnings and errors says."""
    if not MARKS_TRUST:
        encrypted = import_module("ansible.parsing.yaml.objects").AnsibleVaultEncryptedUnicode
        return untrusted(str(value)) if isinstance(value, encrypted) else None
    if isinstance(value, import_module("ansible.module_utils._internal._messages").SummaryBase):
        return str(value.event.msg)
    return str(value) if isinstance(value, vault.EncryptedString) else None


def evaluate(templar: Any, expression: str, names: dict[str, Any]) -> Any:
    """`names` are seen by the expression alone, not by the plugins that it calls."""
    results: list[Any] = []

    def spare(value: object) -> object:
        """Since 2.19 a finished result is no tuple and no time difference, but the engine's template goes on."""
        results.append(value)
        return None if isinstance(value, timedelta) else value

    if MARKS_TRUST:
        finished = templar.evaluate_expression(
            trusted(f"_spare({expression})"), local_variables=names | {"_spare": spare}
        )
        if results and isinstance(results[0], timedelta):
            return results[0]
        return tuple(finished) if results and isinstance(results[0], tuple) else finished
    # As variables they would be rendered once more, which makes a list of a tuple.
    settings = "".join(f"{{% set {name} = _given({name!r}) %}}" for name in names)
    compiled = templar.environment.from_string(settings + "{{ _keep(" + expression + ") }}")
    functions = {"lookup": templar._lookup, "query": templar._query_lookup, "_keep": results.append}
    new_scope = import_module("ansible.template.vars").AnsibleJ2Vars
    scope = new_scope(templar, compiled.globals, functions | {"_given": names.get})
    templar.cur_context = compiled.new_context(scope, shared=True)
    list(compiled.root_render_func(templar.cur_context))
    return results[0]


def names_its_plugin(error: Exception) -> bool:
    """Whether it is the error in which 2.19 wraps what a filter or a test has raised."""
    return MARKS_TRUST and isinstance(error, errors.AnsibleTemplatePluginError)


def contributed_result(error: Exception) -> dict[str, Any] | None:
    """The task's result, if the exception is an action's way to skip or to fail."""
    result = getattr(error, "result_contribution" if MARKS_TRUST else "result", None)
    return dict(result) if isinstance(result, Mapping) else None


def use_vault_secrets(secrets: list[tuple[str, Any]]) -> None:
    if MARKS_TRUST:
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(secrets))


def use_module_defaults(defaults_of: Callable[[str], dict[str, Any]]) -> None:
    """For an action that calls a module in the user's place, as `package` does."""
    common: Any = import_module("ansible.executor.module_common")
    if MARKS_TRUST:
        common._get_action_arg_defaults = lambda module, *_, **__: defaults_of(module)
    else:
        common.get_action_args_with_defaults = lambda module, args, *_, **__: defaults_of(module) | args


def made_of(kind: Any, parts: dict[str, Any]) -> Any:
    """An object whose constructor gets those of the parts that it asks for, and None for any other."""
    return kind(**{name: parts.get(name) for name in inspect.signature(kind).parameters})


def task_scope(task: Any, variables: Any, host: str) -> Any:
    """Since 2.19 the executor and its plugins expect to find their task around them."""
    internals = optional("ansible._internal._task")
    if internals is None:
        return contextlib.nullcontext()
    create = getattr(internals.TaskContext, "create", internals.TaskContext)
    return made_of(create, {"task": task, "task_vars": variables, "host_name": host})


def as_registered(result: object) -> object:
    """Since 2.19 an action's result has keys that are meant for the executor alone."""
    if not MARKS_TRUST or not isinstance(result, Mapping):
        return result
    hidden = {"ansible_parsed", *([] if isinstance(result.get("exception"), str) else ["exception"])}
    return {key: result[key] for key in result if key not in hidden and (result[key] or key not in STRUCTURED)}


def error_of(result: Any) -> Exception:
    """What has made the executor give up, and return this in place of running an action."""
    keys = result if isinstance(result, Mapping) else result.as_result_dict()
    kind = errors.AnsibleConnectionFailure if keys.get("unreachable") else errors.AnsibleError
    error: Exception = kind(str(keys.get("msg")).removeprefix("Task failed: "))
    return error


def survive_killed_builders() -> None:
    """Before 2.19, a process that is killed while it builds a module leaves a lock that stops all others."""
    common: Any = import_module("ansible.executor.module_common")
    if hasattr(common, "action_write_locks"):
        common.action_write_locks.action_write_locks = {None: _FolderLock()}


class _FolderLock:
    def __enter__(self) -> None:
        self._folder = os.open(constants.DEFAULT_LOCAL_TMP, os.O_RDONLY)
        fcntl.flock(self._folder, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        os.close(self._folder)


def callback_plugins(manager: Any) -> list[Any]:
    """The one for standard output comes first."""
    return [*([] if MARKS_TRUST else [manager._stdout_callback]), *manager._callback_plugins]


def task_result(host: Any, task: Any, result: dict[str, Any], fields: dict[str, Any]) -> Any:
    results = import_module("ansible.executor.task_result")
    if not MARKS_TRUST:
        return results.TaskResult(host, task, result, fields)
    # Structures are expected under these keys, and the engine has shown them already.
    plain = {key: result[key] for key in result if key not in STRUCTURED}
    if hasattr(results, "_RawTaskResult"):
        return results._RawTaskResult(host, task, plain, fields)
    internals = import_module("ansible._internal._task")
    unified = internals.UnifiedTaskResult.from_action_result_dict(plain)
    return internals.HostTaskResult(host=host, task=task, utr=unified)


def admit_to_templates(variables: type, view: type) -> None:
    """Lets Ansible's templates read our lazy maps. 2.19 takes only types that it knows."""
    if not MARKS_TRUST:
        return
    internals = "ansible._internal._templating."
    jinja: Any = import_module(internals + "_jinja_bits")
    current = import_module(internals + "_utils").TemplateContext.current
    layers_of: Callable[[Any], Iterable[Any]] = jinja._flatten_and_lazify_vars

    def layers(mapping: Any) -> Iterable[Any]:
        if isinstance(mapping, variables):
            return [_Rendered(cast(Any, mapping), current().templar)]
        return [mapping] if isinstance(mapping, (view, _Rendered)) else layers_of(mapping)

    jinja._flatten_and_lazify_vars = layers
    import_module(internals + "_lazy_containers").register_known_types(variables, view)


class _Rendered(Mapping[str, Any]):
    def __init__(self, written: Mapping[str, Any], engine: Any) -> None:
        self._written, self._engine = written, engine

    def __getitem__(self, name: str) -> Any:
        return self._engine.template(self._written[name])

    def __contains__(self, name: object) -> bool:
        return name in self._written

    def __iter__(self) -> Iterator[str]:
        return iter(self._written)

    def __len__(self) -> int:
        return len(self._written)

    def __bool__(self) -> bool:
        return True
