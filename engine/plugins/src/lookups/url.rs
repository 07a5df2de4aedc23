//! The `url` lookup.

use std::io::Read;

use dsl::loader::MAX_FILE_BYTES;
use dsl::template::{Outside, Recorder, Result, deadline};
use dsl::value::{Map, Value};
use pycompat::codec;
use pycompat::regex::Regex;
use wire::module::{Object, Stop};

use super::commands::add_lines;
use super::config::plugin_option;
use super::request::Request;
use crate::blocking;

/// Each option of the lookup, and the `uri` module's name for it.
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
    let (arguments, mut found) = (Value::map_to_json(&arguments(request)?), Vec::new());
    request.option("password").given().into_iter().for_each(dsl::secrets::register_all);
    for address in request.texts()? {
        let (url, arguments) = (address.to_string(), arguments.clone());
        let body = match blocking(|| deadline::detached(move || fetch(&url, arguments)))? {
            Ok(body) => codec::from_vec(body),
            Err(Stop::Declined { reason }) => return request.decline(&reason),
            Err(Stop::Failed { message, .. }) => {
                let shown = Regex::new("//[^/]*@")?.sub("//********@", address, 1)?;
                return Err(format!("Failed lookup url for {shown} : {message}").into());
            }
        };
        match request.flag_or("split_lines", true) {
            true => add_lines(&mut found, &body)?,
            false => found.push(body.into()),
        }
    }
    Ok(found)
}

fn arguments(request: &Request) -> Result<Map> {
    let mut arguments = Map::default();
    for (option, argument) in OPTIONS {
        let value = match request.option(option).given() {
            Some(given) => given.present()?.clone(),
            None => plugin_option(request.renderer, "lookup.url", option)?,
        };
        // The client counts whole seconds.
        let seconds = value.to_string().parse().ok().filter(|_| option == "timeout");
        let value = seconds.map_or(value, |seconds: f64| (seconds.ceil() as i64).into());
        arguments.extend((!value.is_null()).then(|| (argument.into(), value)));
    }
    Ok(arguments)
}

fn fetch(url: &str, arguments: Object) -> wire::module::Result<Vec<u8>> {
    let call: http::Call = wire::arguments::parse("url", arguments, &machine::paths::expand)?;
    let sent = call.client(&Controller).send(call.request(url)?);
    let response = sent.or_else(|failure| Err(Stop::failed(failure.message()?)))?;
    if !response.is_success() {
        return Err(Stop::failed(response.summary()));
    }
    let mut body = Vec::new();
    let read = response.body.take(MAX_FILE_BYTES + 1).read_to_end(&mut body);
    if read.map_err(|error| Stop::failed(error.to_string()))? as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(Stop::failed(format!("it is larger than the limit of {limit} MiB")));
    }
    Ok(body)
}

struct Controller;

impl http::Task for Controller {
    fn variable(&self, name: &str) -> Option<String> {
        codec::variable(name)
    }

    fn is_cancelled(&self) -> bool {
        false
    }
}
