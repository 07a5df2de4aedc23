"""Where the file, user and key modules differ on purpose. Each rule has its row in docs/modules.md."""

import os
from collections.abc import Callable

from case import Case, Json, Node
from compare import Difference

Rule = Callable[[Case, Json, Json, Difference], bool]
RULES: list[Rule] = []
NOTHING = "<nothing>"
ACL, CAPABILITIES = "system.posix_acl_access", "security.capability"
ACCESS = {"mode", "owner", "group", "uid", "gid", "user.note", ACL, CAPABILITIES}
# What the links of the cases lead to.
TARGETS = ("to/real", "to/r\udce9al")
CRASHES = [
    "codec can't",
    "NoneType found",
    "got 'NoneType'",
    "Module failed: [Errno 2]",
    "Error while linking: [Errno 2]",
    "exploded file",
]
REFUSALS = ["levels of symbolic links", "Not a directory", "File exists", "with a dir as dest", "is a directory"]


def rule(function: Rule) -> Rule:
    RULES.append(function)
    return function


def is_of(case: Case, *families: str) -> bool:
    return case.name.rpartition("-")[0] in families


def failed(outcome: Json) -> bool:
    return bool(outcome["result"]["failed"])


def says(outcome: Json, *phrases: str) -> bool:
    return any(phrase in str(outcome["result"].get("msg")) for phrase in phrases)


def nodes(case: Case, kind: str, below: str = "to/") -> list[Node]:
    return [node for node in case.nodes if node.kind == kind and node.path.startswith(below)]


def lines(case: Case) -> list[str]:
    return [line for node in nodes(case, "file") for line in node.content.splitlines()]


def is_text(difference: Difference) -> bool:
    """Whether it concerns a file's content, or what the result tells of that."""
    return difference.place[-1] in ("content", "size", "after")


def is_remote_tree(case: Case) -> bool:
    return is_of(case, "copy_tree") and "remote_src" in case.arguments


@rule
def no_module_crashes(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    return failed(theirs) and says(theirs, *CRASHES)


@rule
def a_failure_changes_no_more(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_spared = ours["untouched"] or difference.ours == NOTHING
    return failed(theirs) and failed(ours) and (is_spared and difference.place[0] == "files" or says(ours, "no colon"))


@rule
def an_impossible_path_fails(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    return failed(ours) and ours["untouched"] and says(ours, *REFUSALS, "is an existing directory")


@rule
def no_folder_is_made_for_nothing(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_edit = is_of(case, "lineinfile", "blockinfile", "ini_file")
    return is_edit and difference.subject.startswith("to/no") and ours["untouched"]


@rule
def a_private_file_stays_private(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_copied = is_of(case, "copy", "copy_tree", "assemble") and (
        nodes(case, "symlink") or "remote_src" in case.arguments
    )
    # The ACLs of the cases shut others out.
    was_private = any(not node.mode & 0o004 or ACL in node.xattrs for node in nodes(case, "file"))
    return bool(is_copied) and was_private and difference.place[-1] in ACCESS


@rule
def no_default_acl_opens_a_file(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    has_default = any(node.xattrs for node in nodes(case, "folder", "to"))
    return has_default and difference.place[-1] == ACL and difference.ours == NOTHING


@rule
def only_real_changes_are_told(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    """Ansible tells of a symlink's mode, and of a hard link that turns into a file."""
    is_told = difference.place[:2] == ("result", "diff") or "check_mode" in case.keywords
    of_a_mode = "mode" in case.arguments and (says(theirs, "perms") or "'0777'" in str(theirs["result"].get("diff")))
    of_a_kind = nodes(case, "hardlink") and is_of(case, "copy") and difference.ours == NOTHING
    return is_told and difference.place[0] == "result" and bool(nodes(case, "symlink") and of_a_mode or of_a_kind)


@rule
def check_mode_foretells_the_run(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_overlooked = is_of(case, "ini_file") and difference.subject == "changed" and difference.ours
    is_premature = case.arguments.get("owner") == "missing" and failed(theirs)
    return "check_mode" in case.keywords and (is_overlooked or is_premature or difference.subject == "backup_file")


@rule
def a_dangling_link_is_not_forced(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_dangling = nodes(case, "symlink") and not nodes(case, "file")
    return is_of(case, "copy") and "force" in case.arguments and bool(is_dangling) and ours["untouched"]


@rule
def a_link_to_a_folder_is_that_folder(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_linked = bool(nodes(case, "symlink")) and any(node.path in TARGETS for node in nodes(case, "folder"))
    return is_of(case, "copy") and "force" in case.arguments and is_linked and not theirs["result"]["changed"]


@rule
def validation_spares_the_source(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    starts = {node.path: f"{node.uid}:{node.gid}" for node in nodes(case, "file", "from/")}
    return is_of(case, "copy") and "validate" in case.arguments and starts.get(difference.subject) == difference.ours


@rule
def a_tree_is_copied_whole(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    """Ansible passes over links, files of the same size and time, and with no force all in a new folder."""
    if not is_remote_tree(case):
        return False
    if difference.place == ("result", "changed") and nodes(case, "symlink") and not ours["untouched"]:
        return bool(difference.ours)
    if "force" in case.arguments and says(theirs, "already exists") or says(ours, "Could not read"):
        return True
    their_file, our_file = (outcome["files"].get(difference.subject, {}) for outcome in (theirs, ours))
    return "target" in our_file or "modified" in their_file and their_file.get("content") != our_file.get("content")


@rule
def a_folder_takes_the_directory_mode(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    has_both = {"mode", "directory_mode"} <= case.arguments.keys()
    return is_remote_tree(case) and has_both and difference.ours in ("0750", "drwxr-x---")


@rule
def a_trees_result_is_its_own(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    """For a tree of one file, Ansible gives the result of the last folder or link."""
    is_small = len(nodes(case, "file", "from")) + len(nodes(case, "symlink", "from")) <= 2
    is_of_a_part = os.path.basename(str(theirs["result"].get("dest"))) in ("sub", "empty", "link")
    is_true = "check_mode" in case.keywords or ours["result"]["changed"] != ours["untouched"]
    return is_of(case, "copy_tree") and is_small and is_of_a_part and is_true and difference.place[0] == "result"


@rule
def a_file_replaces_a_link_to_a_folder(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    """Ansible writes into the folder that the link leads to."""
    is_linked = any(node.content == "sub" for node in nodes(case, "symlink"))
    return is_of(case, "copy_tree") and is_linked and difference.subject in ("to/from/link", "to/from/sub/link")


@rule
def assemble_always_shows_its_diff(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    return is_of(case, "assemble") and difference.place == ("result", "diff") and difference.theirs == NOTHING


@rule
def fetch_replaces_all_at_once(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_other_name = difference.place[-1] == "links" or difference.subject in TARGETS
    return is_of(case, "fetch") and bool(nodes(case, "hardlink")) and is_other_name


@rule
def stat_reads_flags_itself(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    return difference.place[-1] in ("attributes", "attr_flags") and is_of(case, "inspect") and not difference.theirs


@rule
def a_new_line_starts_a_line(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_joined = str(difference.theirs).replace("\n", "") == str(difference.ours).replace("\n", "")
    lacks_end = any(not node.content.endswith("\n") for node in nodes(case, "file"))
    return (
        is_of(case, "lineinfile", "known_hosts", "authorized_key")
        and lacks_end
        and (is_joined or difference.place[-1] == "size")
    )


@rule
def other_lines_of_keys_are_kept(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    """Ansible keeps one line for each key, and sees only that one."""
    keys = [next((word for word in line.split() if word.startswith(("AAAA", "KEY"))), line) for line in lines(case)]
    asked = [key for key in keys if key and key in case.arguments.get("key", "")]
    is_repeated = len(set(keys)) < len(keys) and is_text(difference)
    is_only_seen_here = len(set(asked)) < len(asked) and ours["result"].get("changed")
    return is_of(case, "authorized_key") and bool(is_repeated or is_only_seen_here)


@rule
def a_placeholder_displaces_no_key(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    return "exclusive" in case.arguments and says(ours, "invalid key specified: ssh-rsa KEY") and ours["untouched"]


@rule
def a_links_target_keeps_its_owner(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    if is_of(case, "user"):
        return difference.place[-1] == "owner" and difference.subject.endswith("/link")
    if is_of(case, "link"):
        is_replaced = case.arguments["state"] == "hard" and theirs["result"]["changed"]
        return is_replaced and difference.subject in (*TARGETS, "diff") and difference.place[-1] in ACCESS
    is_unfollowed = "follow" not in case.arguments or bool(nodes(case, "hardlink"))
    return is_of(case, "authorized_key") and is_unfollowed and difference.subject in TARGETS


@rule
def keys_are_replaced_like_any_file(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    return is_of(case, "authorized_key") and difference.place[-1] == CAPABILITIES and difference.theirs == NOTHING


@rule
def known_hosts_removes_what_is_named(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    key = case.arguments.get("key", "")
    if not is_of(case, "known_hosts") or failed(theirs) or failed(ours):
        return False
    if not key:
        return difference.place[-1] in ("after", "modified")
    return key.startswith("@") or "state" in case.arguments and key in lines(case)


@rule
def every_new_home_is_made_alike(case: Case, theirs: Json, ours: Json, difference: Difference) -> bool:
    is_warning = difference.subject.startswith("stderr") and "already exists" in str(difference.theirs)
    return is_of(case, "user") and (is_warning or "umask" in case.arguments and difference.ours == "drwx------")
