from ansible.plugins.lookup import LookupBase

SEEN: list[str] = []


class LookupModule(LookupBase):  # type: ignore[misc]
    """Tells how many terms its process has been given."""

    def run(self, terms: list[str], variables: object = None) -> list[int]:
        SEEN.extend(terms)
        return [len(SEEN)]
