//! The `url` lookup, which is the `uri` module run on the controller.

use std::io::{self, Read};
use std::sync::atomic::AtomicBool;

use dsl::map;
use dsl::template::Result;
use dsl::value::{Map, Value};
use modules::context::{Caller, Context, Invocation, Stream};
use modules::native::{self, Reply};

use super::blocking;
use super::config::plugin_option;
use super::request::Request;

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
    let (mut arguments, mut found) = (arguments(request)?, Vec::new());
    for address in request.texts()? {
        arguments.insert("url".into(), address.into());
        let result = match blocking(|| run_module(&arguments)) {
            Reply::Result(result) => Value::map_from_json(result),
            Reply::Declined(reason) => return request.decline(&reason),
        };
        let text = |key| result.get(key).and_then(Value::as_str).unwrap_or_default();
        if result.get("failed").is_some_and(Value::is_truthy) {
            let cause = text("msg").split_once("]: ").map_or(text("msg"), |(_, cause)| cause);
            return Err(format!("Failed lookup url for {address} : {cause}").into());
        }
        match request.flag_or("split_lines", true) {
            true => super::commands::add_lines(&mut found, text("content"))?,
            false => found.push(text("content").into()),
        }
    }
    Ok(found)
}

fn arguments(request: &Request) -> Result<Map> {
    let mut arguments =
        map! { "return_content" => true, "status_code" => Value::from_iter(200..300) };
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
    native::run(&Context::new(&invocation, &Nobody, &AtomicBool::new(false)))
}

/// A request for a URL sends no files and shows no output.
struct Nobody;

impl Caller for Nobody {
    fn pull(&self, _: usize) -> io::Result<Box<dyn Read + '_>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn push(&self, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn output(&self, _: Stream, _: &[u8]) {}
}
