# Finds the agent in a cache on the host, or has it uploaded, and becomes it.
#
# The controller puts `u_choose`, `u_places`, `u_mode` and `u_skip` in front, drops these comments
# and joins the rest into one line, which any login shell passes on unharmed. Hence no single
# quotes, backslashes or exclamation marks, and a semicolon after every command. A shell in between
# might expand a bare dollar and name, so every variable has braces. The marker is never spelled
# whole, because an error message may quote this script.
u_mark=understudy-link;
u_start=${PWD};
u_user=$(id -u);
u_system=$(uname -sm);
u_choose || { echo "${u_mark}:unsupported ${u_system}"; exit 1; };

# Enters a folder, then makes sure that only this user can write to the folder it is in. From
# then on all paths are relative, so nothing that another user renames can lead elsewhere.
u_enter() {
  [ -h "${1}" ] && return 1;
  cd "${1}" 2>/dev/null && [ -O . ] || return 1;
  case $(ls -ld .) in d???------* | d???--S---*) return 0;; esac;
  return 1;
};

u_run() {
  u_enter "${1}" && [ -O "agent-${u_sha}" ] && [ -x "agent-${u_sha}" ] &&
    exec "./agent-${u_sha}" "${u_mode}" "${u_start}";
};

# `u_pick_form` offers each archive by its program and size. Any such program that can undo its
# own work will do, and a host needs none.
u_packer=;
u_offer() {
  [ "$({ echo ok | "${1}" -c | "${1}" -dc; } 2>/dev/null)" = ok ] || return 1;
  u_packer=${1};
  u_size=${2};
};

u_unpack() {
  if [ -n "${u_packer}" ]; then "${u_packer}" -dc; else cat; fi;
};

# An empty file shows a read-only or noexec folder before anything is sent. tail skips the
# frames that were sent ahead for the agent, and cat takes the rest when the disk fills up.
u_install() {
  u_file=./upload-${$};
  (umask 077; mkdir -p "${1}") 2>/dev/null;
  u_enter "${1}" || { echo "${1}: not a private folder of this user" >&2; return; };
  if true >"${u_file}" && chmod 700 "${u_file}" && [ -x "${u_file}" ]; then
    echo "${u_mark}:upload ${u_sha} ${u_packer}";
    head -c "${u_size}" | tail -c "+${u_skip}" |
      { u_unpack >"${u_file}" || { cat >/dev/null; false; }; } &&
      "${u_file}" install "${u_sha}" </dev/null && u_run .;
  fi;
  rm -f "${u_file}";
  echo "${1}: read-only, full or noexec" >&2;
};

# Under sudo without -H, HOME is still the folder of the user who logged in.
u_home() {
  [ -O "${HOME}" ] && "${1}" "${HOME}/.cache/understudy";
};

# A become user's home is the play's: it may have to stay empty, or be unmounted.
u_each() {
  u_places "${1}";
  if [ "${u_mode}" = serve ]; then
    u_home "${1}";
  elif [ "${u_user}" = 0 ]; then
    "${1}" /var/cache/understudy;
  fi;
  for u_parent in /var/tmp "${TMPDIR:-/tmp}" /dev/shm "/run/user/${u_user}" /run; do
    [ -w "${u_parent}" ] && "${1}" "${u_parent}/understudy-${u_user}";
  done;
};

u_each u_run;
u_pick_form;
u_each u_install;
[ "${u_mode}" = serve ] || { u_home u_run; u_home u_install; };
echo "${u_mark}:homeless";
exit 1;
