//! The HTTP client of `uri`, `get_url`, every module that downloads, and the `url` lookup.
//!
//! Proxies, `.netrc` and certificate authorities come from the task's environment and the host's
//! files, and names are resolved without NSS.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod auth;
mod call;
mod connect;
mod cookies;
mod framing;
mod handshake;
mod headers;
mod message;
mod proxy;
mod tls;
mod url;

use std::io::{self, BufReader, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::percent_encode;
use wire::arguments::{Declined, Secret};
use wire::module::{Object, OrFail, Result, Stop};
use wire::{arguments, choices};

pub use self::auth::Credentials;
pub use self::call::Call;
pub use self::connect::dial;
pub use self::cookies::Cookies;
pub use self::headers::{Headers, parameter};
pub use self::message::{Failure, Payload, Request, Response};
use self::proxy::Proxy;
pub use self::url::{Url, quote, split, split_login};

const MOST_REDIRECTS: usize = 10;

arguments! {
    pub struct Options {
        http_agent: String = "ansible-httpget",
        use_proxy: bool = true,
        validate_certs: bool = true,
        force_basic_auth: bool = false,
        client_cert: Option<PathBuf>,
        client_key: Option<PathBuf>,
        decompress: bool = true,
        unredirected_headers: Vec<String> = [],
        use_netrc: bool = true,
        use_gssapi: Declined = false,
        ciphers: Declined,
    }
}

choices! {
    pub enum Redirects {
        All = "all",
        No = "no",
        None = "none",
        Safe = "safe",
        Urllib2 = "urllib2",
        Yes = "yes",
    }
}

/// Whoever makes a request.
pub trait Task {
    /// Of the environment that names proxies, `.netrc` and certificate authorities.
    fn variable(&self, name: &str) -> Option<String>;
    fn is_cancelled(&self) -> bool;

    /// Opens each TCP connection.
    fn dial(&self, host: &str, port: u16, timeout: Duration) -> io::Result<TcpStream> {
        dial(host, port, timeout)
    }
}

pub struct Client<'a> {
    pub task: &'a dyn Task,
    pub options: &'a Options,
    pub credentials: Option<Credentials>,
    /// How long the server may be silent.
    pub timeout: Duration,
    pub redirects: Redirects,
    pub ca_path: Option<&'a Path>,
    pub unix_socket: Option<&'a Path>,
}

/// Whether a field is meant for one server alone, by its name in lower case.
pub fn is_confidential(name: &str) -> bool {
    ["auth", "cookie", "token", "secret", "password", "key"].iter().any(|part| name.contains(part))
}

/// Downloads a URL for another module. Anything but success is a failure.
pub fn download(
    task: &dyn Task,
    url: &str,
    validate_certs: bool,
    sink: &mut impl Write,
) -> Result<()> {
    fetch(task, url, validate_certs, |mut response| io::copy(&mut response.body, sink).map(drop))
}

/// For something small, such as a key.
pub fn download_bytes(task: &dyn Task, url: &str, validate_certs: bool) -> Result<Vec<u8>> {
    fetch(task, url, validate_certs, |response| response.read_small())
}

fn fetch<T>(
    task: &dyn Task,
    url: &str,
    validate_certs: bool,
    read: impl FnOnce(Response) -> io::Result<T>,
) -> Result<T> {
    let options =
        Options { validate_certs, ..arguments::parse("download", Object::new(), &str::to_owned)? };
    let request = Request::get(url)?;
    let shown = request.url.to_string();
    let failure = |cause: String| Stop::failed(format!("Failure downloading {shown}, {cause}"));
    let client = Client::new(task, &options, 30);
    let response = client.send(request).or_else(|it| Err(failure(it.message()?)))?;
    if !response.is_success() {
        return Err(failure(response.summary()));
    }
    read(response).or_fail(|| format!("Failure downloading {shown}"))
}

impl<'a> Client<'a> {
    pub fn new(task: &'a dyn Task, options: &'a Options, timeout: u32) -> Self {
        let timeout = Duration::from_secs(timeout.into()).max(Duration::from_millis(1));
        let (credentials, ca_path, unix_socket) = Default::default();
        Self {
            task,
            options,
            credentials,
            timeout,
            redirects: Redirects::Urllib2,
            ca_path,
            unix_socket,
        }
    }

    pub fn signed_in(self, name: &Option<String>, password: &Option<Secret>) -> Self {
        let password = password.as_ref().map(Secret::expose).unwrap_or_default().into();
        let name = name.clone().filter(|name| !name.is_empty());
        Self { credentials: name.map(|name| Credentials { name, password }), ..self }
    }

    /// Follows redirects and answers a demand for a password. Any status is a response.
    pub fn send(&self, mut request: Request) -> std::result::Result<Response<'a>, Failure> {
        if request.url.scheme() == "file" {
            return Response::of_file(request.url);
        }
        let mut credentials = self.authorize(&mut request);
        let mut cookies = Cookies::default();
        let (mut redirects, may_be_repeated) = (0, request.is_safe());
        loop {
            let mut response = match self.exchange(&request, None, &mut cookies) {
                // The bridge would begin with the first request, which has had its effect.
                Err(Failure::Unsupported(reason)) if redirects > 0 && !may_be_repeated => {
                    return Err(io::Error::other(reason).into());
                }
                response => response?,
            };
            if response.status == Some(401)
                && let Some(credentials) = &credentials
                && let Some(answer) =
                    credentials.answer(&response.headers, &request.method, &request.url.resource())
            {
                response = self.exchange(&request, Some(answer), &mut cookies)?;
            }
            response.cookies = cookies.clone();
            let Some(next) = self.next_stop(&request, &response) else { return Ok(response) };
            if redirects == MOST_REDIRECTS {
                response.reason.insert_str(
                    0,
                    "The HTTP server returned a redirect error that would lead to an infinite loop.\n\
                     The last 30x error message was:\n",
                );
                return Ok(response);
            }
            if !request.url.vouches_for(&next) {
                credentials = None;
                request.headers.remove(|name| is_confidential(name) || name.contains("host"));
            }
            self.redirect(&mut request, response.status, next);
            redirects += 1;
        }
    }

    /// Sends credentials unasked where the task says so, or keeps them until the server asks.
    fn authorize(&self, request: &mut Request) -> Option<Credentials> {
        let given = self.credentials.clone().or(request.credentials.take());
        let unasked = match given {
            Some(_) if !self.options.force_basic_auth => return given,
            Some(given) => Some(given),
            None if self.options.use_netrc => {
                Credentials::from_netrc(self.task, request.url.host())
            }
            None => None,
        };
        request.headers.set_default("Authorization", unasked?.basic());
        None
    }

    fn next_stop(&self, request: &Request, response: &Response) -> Option<Url> {
        let status = response.status.filter(|it| matches!(it, 301..=303 | 307 | 308))?;
        let is_safe = request.is_safe();
        let follows = match self.redirects {
            Redirects::No | Redirects::None => false,
            Redirects::Safe => is_safe,
            Redirects::Urllib2 => is_safe || request.method == "POST" && status <= 303,
            Redirects::All | Redirects::Yes => true,
        };
        let location = response.headers.get("location").filter(|_| follows)?;
        let location = percent_encode(&framing::field_bytes(location), url::UNSENDABLE).to_string();
        let (next, _) = Url::parse(&request.url.join(&location)).ok()?;
        // A server must not make us read a local file.
        (next.is_http() || next.scheme() == "ftp").then_some(next)
    }

    fn redirect(&self, request: &mut Request, status: Option<u16>, next: Url) {
        request.url = next;
        let unredirected = &self.options.unredirected_headers;
        request.headers.remove(|name| unredirected.iter().any(|it| it.eq_ignore_ascii_case(name)));
        let is_plain = self.redirects == Redirects::Urllib2;
        if matches!(status, Some(307 | 308)) && !is_plain {
            return;
        }
        request.payload = None;
        request.headers.remove(|name| matches!(name, "content-length" | "content-type"));
        let keeps_method =
            request.method == "HEAD" || status == Some(301) && request.method != "POST";
        if is_plain || !keeps_method {
            request.method = "GET".into();
        }
    }

    fn exchange(
        &self,
        request: &Request,
        authorization: Option<String>,
        cookies: &mut Cookies,
    ) -> std::result::Result<Response<'a>, Failure> {
        let Request { method, url, payload, .. } = request;
        if !url.is_http() {
            return Err(Failure::unsupported(format!(
                "{}: URLs are not implemented",
                url.scheme()
            )));
        }
        let proxy = Proxy::for_url(self, url)?;
        let mut headers = request.all_headers(&self.options.http_agent, cookies);
        if let Some(authorization) = authorization {
            headers.set("Authorization", authorization);
        }
        let mut resource = url.resource();
        if let Some(proxy) = proxy.as_ref().filter(|_| !url.is_secure()) {
            proxy.authorize(&mut headers);
            resource = format!("http://{}{resource}", url.authority());
        }
        let head = framing::request_head(method, &resource, &headers)?;
        let mut stream = connect::open(self, url, proxy.as_ref())?;
        let sent = stream.write_all(&head).and_then(|()| {
            payload.iter().try_for_each(|payload| payload.write_to(&mut stream))?;
            stream.flush()
        });
        // A server may refuse a request before it has read all of it.
        let sent = match sent {
            Err(error) if !message::is_hang_up(&error) => return Err(Failure::Request(error)),
            sent => sent,
        };
        let mut stream = BufReader::new(stream);
        let head = framing::read_head(&mut stream);
        let head = head.map_err(|error| Failure::Exchange(sent.err().unwrap_or(error)))?;
        cookies.collect(url, &head.headers);
        Response::of_stream(self, request, head, stream).map_err(Failure::Exchange)
    }
}
