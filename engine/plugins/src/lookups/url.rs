//! The `url` lookup, which is the `uri` module run on the controller.

use std::fmt::Display;
use std::io;

use dsl::loader::MAX_FILE_BYTES;
use dsl::map;
use dsl::template::{Outside, Recorder, Result, deadline};
use dsl::value::{Map, Value};
use native::context::Context;
use pycompat::regex::Regex;
use wire::invocation::Invocation;
use wire::module::Reply;

use super::commands::add_lines;
use super::config::plugin_option;
use super::request::Request;
use crate::blocking;

/// Each option of the lookup, and the module's name for it.
const OPTIONS: [(&str, &str); 16] = [
    ("ca_path", "ca_path"),
    ("ciphers", "ciphers"),
    ("follow_redirects", "follow_redirects"),
    ("force", "force"),
    ("force_basic_auth", "force_basic_auth"),
    ("headers", "headers"),
    ("http_agent", "http_agent"),
    ("password", "url_password"),
    ("timeout", "timeout"),
    ("unix_socket", "unix_socket"),
    ("unredirected_headers", "unredirected_headers"),
    ("use_gssapi", "use_gssapi"),
    ("use_netrc", "use_netrc"),
    ("use_proxy", "use_proxy"),
    ("username", "url_username"),
    ("validate_certs", "validate_certs"),
];

pub fn url(request: &Request) -> Result<Vec<Value>> {
    Recorder::reach(Outside::Network)?;
    let (mut arguments, mut found) = (arguments(request)?, Vec::new());
    for address in request.texts()? {
        let shown = Regex::new("//[^/]*@")?.sub("//********@", address, 1)?;
        let fault = |cause: &dyn Display| format!("Failed lookup url for {shown} : {cause}");
        // The body goes through a file, because in a module's result passwords are masked.
        let folder = tempfile::tempdir().map_err(|cause| fault(&cause))?;
        let path = folder.path().join("body");
        arguments.extend(map! { "url" => address, "dest" => path.as_path() });
        let sent = arguments.clone();
        match blocking(|| deadline::detached(move || run_module(&sent)))? {
            Reply::Declined(reason) => return request.decline(&reason),
            Reply::Result(result) if result.get("failed") == Some(&true.into()) => {
                let message = result.get("msg").and_then(|text| text.as_str()).unwrap_or_default();
                let cause = message.split_once("]: ").map_or(message, |(_, cause)| cause);
                return Err(fault(&cause).into());
            }
            Reply::Result(_) => {}
        }
        let body = match request.renderer.loader().files().read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            body => pycompat::codec::from_bytes(&body.map_err(|cause| fault(&cause))?),
        };
        match request.flag_or("split_lines", true) {
            true => add_lines(&mut found, &body)?,
            false => found.push(body.into()),
        }
    }
    Ok(found)
}

fn arguments(request: &Request) -> Result<Map> {
    let mut arguments = map! {
        "status_code" => Value::from_iter(200..300),
        // One byte too many, so that reading the file refuses a body that was cut.
        "_cut_at" => MAX_FILE_BYTES + 1,
    };
    for (option, argument) in OPTIONS {
        let value = match request.option(option).given() {
            Some(given) => given.present()?.clone(),
            None => plugin_option(request.renderer, "lookup.url", option)?,
        };
        // The module counts whole seconds.
        let seconds = value.to_string().parse().ok().filter(|_| option == "timeout");
        let value = seconds.map_or(value, |seconds: f64| (seconds.ceil() as i64).into());
        arguments.extend((!value.is_null()).then(|| (argument.into(), value)));
    }
    Ok(arguments)
}

fn run_module(arguments: &Map) -> Reply {
    let arguments = Value::map_to_json(arguments);
    let invocation = Invocation { module: "uri".into(), arguments, ..Invocation::default() };
    native::run(&Context::detached(&invocation))
}
