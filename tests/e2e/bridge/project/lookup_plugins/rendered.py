from typing import Any

from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):  # type: ignore[misc]
    """Renders each variable that is named, or with `file` reads each file."""

    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[Any]:
        if options.get("file"):
            paths = [self.find_file_in_search_path(variables, "files", term) for term in terms]
            return [self._loader.load_from_file(path) for path in paths]
        return [self._templar.template(variables[term]) for term in terms]
