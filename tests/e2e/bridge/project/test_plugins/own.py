class TestModule:
    def tests(self) -> dict[str, object]:
        return {"longer_than": lambda text, length: len(text) > length}
