//! Requests, responses, and the ways to get no response.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use machine::paths;
use pycompat::{codec, repr};
use wire::module::{Object, Result, Stop};

use super::url::unquote;
use super::{Client, Cookies, Credentials, Headers, Url, framing, parameter};
use crate::Task;

const LARGEST_SMALL_BODY: u64 = 16 << 20;

/// A request's body. A redirect or a demand for a password has it sent again.
pub struct Payload<'a> {
    pub length: u64,
    pub open: Box<dyn Fn() -> io::Result<Box<dyn Read + 'a>> + 'a>,
}

impl Payload<'_> {
    pub fn bytes(bytes: Vec<u8>) -> Self {
        let length = bytes.len() as u64;
        Self { length, open: Box::new(move || Ok(Box::new(io::Cursor::new(bytes.clone())))) }
    }

    pub(super) fn write_to(&self, stream: &mut impl Write) -> io::Result<()> {
        io::copy(&mut (self.open)()?.take(self.length), stream).map(drop)
    }
}

pub struct Request<'a> {
    pub method: String,
    pub url: Url,
    pub headers: Headers,
    pub payload: Option<Payload<'a>>,
    pub(super) credentials: Option<Credentials>,
}

impl Request<'_> {
    pub fn get(url: &str) -> Result<Self> {
        let (url, credentials) = Url::parse(url).map_err(|stop| stop.with("status", -1))?;
        if !url.is_http() && !matches!(url.scheme(), "file" | "ftp" | "data") {
            let message = format!("unknown url type: '{}'", url.scheme());
            return Err(Stop::failed(message).with("status", -1));
        }
        Ok(Self {
            method: "GET".into(),
            url,
            headers: Headers::default(),
            payload: None,
            credentials,
        })
    }

    /// Whether the server is only asked to show something.
    pub fn is_safe(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD")
    }

    pub fn with_headers(mut self, headers: &Object) -> Self {
        headers.iter().for_each(|(name, value)| self.headers.set(name, repr::json_str(value)));
        self
    }

    /// Asks for nothing if the server has nothing newer than this file.
    pub fn unless_older_than(&mut self, file: &Path) {
        let modified = file.metadata().and_then(|metadata| metadata.modified()).ok();
        if let Some(time) = modified.and_then(|time| jiff::Timestamp::try_from(time).ok()) {
            let time = time.to_zoned_datetime(jiff::tz::TimeZone::UTC);
            let date = pycompat::time::strftime("%a, %d %b %Y %H:%M:%S GMT", &time);
            self.headers.set_default("If-Modified-Since", date);
        }
    }

    pub(super) fn all_headers(&self, agent: &str, cookies: &Cookies) -> Headers {
        let mut headers = self.headers.clone();
        headers.set_default("Host", self.url.authority());
        headers.set_default("User-Agent", agent);
        headers.set_default("Accept-Encoding", "identity");
        headers.set("Connection", "close");
        if let Some(cookies) = Some(cookies.header_for(&self.url)).filter(|it| !it.is_empty()) {
            headers.set_default("Cookie", cookies);
        }
        if let Some(payload) = &self.payload {
            headers.set_default("Content-Type", "application/x-www-form-urlencoded");
            headers.set("Content-Length", payload.length.to_string());
        } else if matches!(self.method.as_str(), "POST" | "PUT" | "PATCH") {
            headers.set("Content-Length", "0");
        }
        headers
    }
}

pub struct Response<'a> {
    /// A local file has none.
    pub status: Option<u16>,
    pub reason: String,
    pub headers: Headers,
    pub url: Url,
    pub cookies: Cookies,
    pub body: Box<dyn Read + 'a>,
}

impl<'a> Response<'a> {
    pub(super) fn of_file(url: Url) -> std::result::Result<Self, Failure> {
        if !matches!(url.authority(), "" | "localhost") {
            return Err(Failure::unsupported("a file URL with a host is not implemented"));
        }
        let file = File::open(OsString::from_vec(unquote(url.target())))?;
        let mut headers = Headers::default();
        headers.set("Content-Length", file.metadata()?.len().to_string());
        let (reason, cookies) = Default::default();
        Ok(Self { status: None, reason, headers, url, cookies, body: Box::new(file) })
    }

    pub(super) fn of_stream(
        client: &Client<'a>,
        request: &Request,
        head: framing::Head,
        stream: impl BufRead + 'a,
    ) -> io::Result<Self> {
        let source = framing::Body::new(stream, &request.method, &head);
        let mut body = BufReader::new(Cancellable { source, task: client.task });
        let is_packed =
            head.headers.get("content-encoding").is_some_and(|it| it.eq_ignore_ascii_case("gzip"))
                && client.options.decompress
                && !body.fill_buf()?.is_empty();
        Ok(Self {
            status: Some(head.status),
            reason: head.reason,
            headers: head.headers,
            url: request.url.clone(),
            cookies: Cookies::default(),
            body: if is_packed { Box::new(MultiGzDecoder::new(body)) } else { Box::new(body) },
        })
    }

    pub fn is_success(&self) -> bool {
        matches!(self.status, None | Some(200..300))
    }

    /// The body of something small, such as a key or a list of checksums.
    pub fn read_small(self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.body.take(LARGEST_SMALL_BODY + 1).read_to_end(&mut bytes)? as u64
            > LARGEST_SMALL_BODY
        {
            return Err(io::Error::other(format!(
                "it is larger than {} MiB",
                LARGEST_SMALL_BODY >> 20
            )));
        }
        Ok(bytes)
    }

    /// The `msg` of a result.
    pub fn summary(&self) -> String {
        match self.status.filter(|_| !self.is_success()) {
            Some(status) => format!("HTTP Error {status}: {}", self.reason),
            None => {
                format!("OK ({} bytes)", self.headers.get("content-length").unwrap_or("unknown"))
            }
        }
    }

    /// The name to save the body under. The server cannot make it a path.
    pub fn file_name(&self) -> OsString {
        let offered =
            self.headers.get("content-disposition").and_then(|it| parameter(it, ';', "filename"));
        let name = offered.unwrap_or_else(|| self.url.file_name().into());
        codec::to_path(&name).file_name().map_or("index.html".into(), OsString::from)
    }
}

struct Cancellable<'a, R> {
    source: R,
    task: &'a dyn Task,
}

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.task.is_cancelled() {
            return Err(io::Error::other("the task was cancelled"));
        }
        self.source.read(buffer).map_err(|error| io::Error::other(describe(&error)))
    }
}

pub enum Failure {
    /// The request did not reach a server.
    Request(io::Error),
    /// The server gave no answer.
    Exchange(io::Error),
    /// The request was not sent, but Ansible may be able to send it.
    Unsupported(String),
}

impl Failure {
    pub(super) fn unsupported(reason: impl ToString) -> Self {
        Self::Unsupported(reason.to_string())
    }

    /// What the task is to say, unless it is to be declined.
    pub fn message(self) -> Result<String> {
        match self {
            Self::Request(error) => {
                Ok(format!("Request failed: <urlopen error {}>", describe(&error)))
            }
            Self::Exchange(error) => Ok(format!("Connection failure: {}", describe(&error))),
            Self::Unsupported(reason) => Err(Stop::declined(reason)),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Request(error)
    }
}

fn describe(error: &io::Error) -> String {
    match error.raw_os_error() {
        _ if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
            "timed out".into()
        }
        Some(code) => format!("[Errno {code}] {}", paths::reason(error)),
        None => error.to_string(),
    }
}

pub(super) fn is_hang_up(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset)
}
