"""The differences of the package modules that are there on purpose."""

import re
from collections.abc import Callable

from case import Case, Json
from compare import Difference


def names(case: Case) -> str:
    return " ".join(case.arguments.get("name", [])) if case.module == "apt" else ""


def only_ansible_fails(theirs: Json, ours: Json) -> bool:
    return bool(theirs["result"]["failed"] and not ours["result"]["failed"])


def a_version_holds_for_a_removal(case: Case, theirs: Json, ours: Json, _: Difference) -> bool:
    is_removal = case.arguments.get("state") == "absent" and "=" in names(case)
    return is_removal and only_ansible_fails(theirs, ours)


def a_version_holds_for_a_pattern_of_names(case: Case, *_: object) -> bool:
    return "*=" in names(case)


def an_unpacked_package_is_not_installed(case: Case, *_: object) -> bool:
    is_concerned = "foo>=3" in names(case) or "foo_1.2" in case.arguments.get("deb", "")
    return is_concerned and "--unpack" in case.before


def a_file_gets_what_it_needs(case: Case, theirs: Json, ours: Json, _: Difference) -> bool:
    files = case.arguments.get("deb", "")
    has_old_dependency = "bar_2" in files and "lib_1" in case.before
    has_odd_recommendation = re.search("bar_2|own_1", files) and case.arguments.get("install_recommends")
    return bool(has_old_dependency or has_odd_recommendation) and only_ansible_fails(theirs, ours)


def other_lists_keep_their_layout(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    words = {re.sub(r"\^[IM]|[ $]", "", "".join(outcome["printed"])) for outcome in (theirs, ours)}
    return case.module == "apt_repository" and difference.place[0] == "printed" and len(words) == 1


def a_source_is_known_however_it_is_spaced(case: Case, *_: object) -> bool:
    return case.module == "apt_repository" and "deb\t" in case.before


def the_mode_holds_for_any_list_that_is_written(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    return case.module == "apt_repository" and "mode" in case.arguments and str(difference.ours).endswith(".list 600")


def rival_files_install_nothing(case: Case, theirs: Json, ours: Json, _: Difference) -> bool:
    both_fail = theirs["result"]["failed"] and ours["result"]["failed"]
    return bool(both_fail) and ",/repo/rival" in case.arguments.get("deb", "") and not ours["printed"]


def check_mode_reads_markers(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_ruled_out = case.module == "pip" and '"nt"' in case.arguments["name"]
    return is_ruled_out and difference.place == ("result", "changed") and not difference.ours


RULES: list[Callable[[Case, Json, Json, Difference], bool]] = [
    a_version_holds_for_a_removal,
    a_version_holds_for_a_pattern_of_names,
    an_unpacked_package_is_not_installed,
    a_file_gets_what_it_needs,
    other_lists_keep_their_layout,
    a_source_is_known_however_it_is_spaced,
    the_mode_holds_for_any_list_that_is_written,
    rival_files_install_nothing,
    check_mode_reads_markers,
]
