//! The line by which a host's log says what a module was asked to do.

use std::io;
use std::os::unix::net::UnixDatagram;
use std::time::Duration;

use http::is_confidential;
use pycompat::{codec, repr};
use wire::arguments::{Json, Kind, Parameter, Secrets};
use wire::invocation::{LIBRARY_MODULE, Syslog};
use wire::module::{Object, Property};

use crate::context::Context;
use crate::module::Module;

/// The journal listens here too.
const SOCKET: &str = "/dev/log";
/// A datagram that is too long is refused whole.
const LONGEST_LINE: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(1);
const HIDDEN: &str = "********";

/// `values` are the arguments once they have been checked.
pub(super) fn record(module: &Module, context: &Context, values: &Object, secrets: &Secrets) {
    let invocation = context.invocation;
    let Some(Syslog { name, facility, prefix }) = &invocation.syslog else { return };
    let mut values = values.clone();
    let name = match module.name {
        // Ansible runs no module of its own for these, so their arguments are in no log.
        "script" | LIBRARY_MODULE => return,
        _ if module.properties.contains(&Property::RunsCommand) => {
            values["_uses_shell"] = (module.name == "shell").into();
            "ansible.legacy.command"
        }
        _ => name,
    };
    let line = || {
        let priority = facility_code(facility) | libc::LOG_INFO;
        let time = pycompat::time::strftime("%b %e %H:%M:%S", &jiff::ZonedDateTime::now());
        let mut secrets = secrets.clone();
        secrets.add(&invocation.secrets.clone().into());
        let options = describe(module, &invocation.arguments, &values, &secrets);
        let prefix = prefix.as_ref().map(|prefix| format!("{prefix} ")).unwrap_or_default();
        format!("<{priority}>{time} ansible-{name}: {prefix}Invoked with {options}")
    };
    if invocation.is_early { context.log_line.set(Some(line())) } else { write(line) }
}

/// As with syslog(3), a host that keeps no log is no reason to fail.
pub fn write(line: impl FnOnce() -> String) {
    let _ = send(line);
}

fn send(line: impl FnOnce() -> String) -> io::Result<usize> {
    let socket = UnixDatagram::unbound()?;
    socket.connect(SOCKET)?;
    socket.set_write_timeout(Some(PATIENCE))?;
    let line = line();
    socket.send(&codec::to_bytes(&line[..line.floor_char_boundary(LONGEST_LINE)]))
}

/// Each option under its own name, and under the alias that it was given by.
fn describe(module: &Module, given: &Object, values: &Object, secrets: &Secrets) -> String {
    let mut parameters = (module.spec)().parameters;
    parameters.retain(|it| crate::is_users_option(it.name));
    let is_given = |name: &&str| given.contains_key(*name);
    parameters.sort_by_key(|it| !is_given(&it.name) && !it.aliases.iter().any(is_given));
    let mut words = Vec::new();
    for Parameter { name, aliases, kind, .. } in parameters {
        let mut value = values.get(name).cloned().unwrap_or_default();
        secrets.mask(&mut value);
        hide_likely_secrets(&mut value);
        let shown = if kind == Kind::Secret {
            "NOT_LOGGING_PARAMETER".into()
        } else {
            repr::json_str(&value)
        };
        let names = aliases.into_iter().filter(is_given).chain([name]);
        words.extend(names.map(|name| format!("{name}={shown}")));
    }
    words.join(" ")
}

/// Hides a login's password, and a field such as the header `Authorization`.
fn hide_likely_secrets(value: &mut Json) {
    match value {
        Json::String(text) => {
            *text = text.split_inclusive(char::is_whitespace).map(without_password).collect();
        }
        Json::Array(items) => items.iter_mut().for_each(hide_likely_secrets),
        Json::Object(fields) => fields.iter_mut().for_each(|(name, field)| {
            if is_confidential(&name.to_lowercase()) {
                *field = HIDDEN.into();
            }
            hide_likely_secrets(field);
        }),
        _ => {}
    }
}

/// Takes any word like `name:password@host`, with a scheme or without.
fn without_password(word: &str) -> String {
    let mask = || {
        let (login, host) = word.rsplit_once('@')?;
        let start = login.find("://").map_or(0, |scheme| scheme + 3);
        let colon = start + login[start..].find(':')?;
        Some(format!("{}:{HIDDEN}@{host}", &login[..colon]))
    };
    mask().unwrap_or_else(|| word.into())
}

fn facility_code(name: &str) -> i32 {
    match name {
        "LOG_AUTH" => libc::LOG_AUTH,
        "LOG_AUTHPRIV" => libc::LOG_AUTHPRIV,
        "LOG_CRON" => libc::LOG_CRON,
        "LOG_DAEMON" => libc::LOG_DAEMON,
        "LOG_FTP" => libc::LOG_FTP,
        "LOG_LOCAL0" => libc::LOG_LOCAL0,
        "LOG_LOCAL1" => libc::LOG_LOCAL1,
        "LOG_LOCAL2" => libc::LOG_LOCAL2,
        "LOG_LOCAL3" => libc::LOG_LOCAL3,
        "LOG_LOCAL4" => libc::LOG_LOCAL4,
        "LOG_LOCAL5" => libc::LOG_LOCAL5,
        "LOG_LOCAL6" => libc::LOG_LOCAL6,
        "LOG_LOCAL7" => libc::LOG_LOCAL7,
        "LOG_LPR" => libc::LOG_LPR,
        "LOG_MAIL" => libc::LOG_MAIL,
        "LOG_NEWS" => libc::LOG_NEWS,
        "LOG_SYSLOG" => libc::LOG_SYSLOG,
        "LOG_UUCP" => libc::LOG_UUCP,
        _ => libc::LOG_USER,
    }
}
