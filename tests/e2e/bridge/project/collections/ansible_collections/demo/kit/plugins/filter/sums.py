from ..module_utils.sums import twice


class FilterModule:
    def filters(self) -> dict[str, object]:
        return {"twice": twice}
