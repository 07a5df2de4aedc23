//! `uri`: one HTTP request, and all that came back.

mod body;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use http::{Cookies, Request, Response, parameter};
use machine::paths;
use pycompat::codec;
use wire::arguments;
use wire::arguments::{Json, Secret, without_url_passwords};
use wire::module::{Object, OrFail, Outcome, Property, Result, Stop};

use self::body::Body;
use crate::context::Context;
use crate::module::Run;
use crate::stage;
use crate::support::attributes::Attributes;
use crate::support::encoding::Encoding;
use crate::support::replace::Writing;

/// The most content that a result holds. More can go to `dest`.
const LARGEST_CONTENT: u64 = 64 << 20;
/// Keys with a meaning to the engine, which a server's headers must not set.
const RESERVED: [&str; 8] =
    ["failed", "skipped", "unreachable", "rc", "path", "dest", "warnings", "ansible_facts"];

arguments! {
    pub struct Uri {
        url: String,
        dest: Option<PathBuf>,
        method: String = "GET",
        return_content: bool = false,
        creates: Option<PathBuf>,
        removes: Option<PathBuf>,
        status_code: Vec<i64> = [200],
        body: Body,
        call: http::Call,
        attributes: Attributes,
    }
}

impl Run for Uri {
    const PROPERTIES: &[Property] = &[];

    fn run(self, context: &Context) -> Result<Outcome> {
        let request = self.request(context)?;
        if let Some(reason) = self.reason_to_skip() {
            return Ok(Outcome::new(false).with("stdout", format!("skipped, since {reason}")));
        }
        let (asked, started) = (request.url.to_string(), Instant::now());
        if stage::is_set() && !request.is_safe() {
            return Ok(stage::withhold(format!("it would send {} to {asked}", request.method)));
        }
        let sent = self.call.client(context).send(request);
        let (status, message, mut outcome) = match sent {
            Ok(response) => {
                (status_of(&response), response.summary(), self.receive(context, response)?)
            }
            Err(failure) => (-1, failure.message()?, self.silence(asked)),
        };
        outcome.set("status", status);
        outcome.set("elapsed", started.elapsed().as_secs());
        if !self.status_code.contains(&status) {
            let wanted = &self.status_code;
            return Err(outcome
                .into_failure(format!("Status code was {status} and not {wanted:?}: {message}")));
        }
        Ok(outcome.with("msg", message))
    }
}

fn status_of(response: &Response) -> i64 {
    response.status.unwrap_or(200).into()
}

impl Uri {
    fn reason_to_skip(&self) -> Option<String> {
        let created = self.creates.iter().find(|path| path.exists());
        let removed = || self.removes.iter().find(|path| !path.exists());
        (created.map(|path| format!("'{}' exists", path.display())))
            .or_else(|| removed().map(|path| format!("'{}' does not exist", path.display())))
    }

    fn request<'a>(&'a self, context: &'a Context<'a>) -> Result<Request<'a>> {
        if self.method.is_empty() || !self.method.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Err(Stop::failed(
                "Parameter 'method' needs to be a single word in uppercase, like GET or POST.",
            ));
        }
        let mut request = (self.call.request(&self.url))
            .map_err(|stop| stop.with("url", without_url_passwords(&self.url)))?;
        request.method = self.method.to_uppercase();
        self.body.attach_to(context, &mut request)?;
        if let Some(dest) = self.dest.as_ref().filter(|dest| !self.call.force && dest.is_file()) {
            request.unless_older_than(dest);
        }
        Ok(request)
    }

    fn silence(&self, url: String) -> Outcome {
        let outcome = Outcome::new(false).with("redirected", false).with("url", url);
        if self.return_content { outcome.with("content", "") } else { outcome }
    }

    fn receive(&self, context: &Context, mut response: Response) -> Result<Outcome> {
        let mut outcome = describe(&response);
        outcome.set("redirected", response.is_success() && response.url.to_string() != self.url);
        let media_type = response.headers.get("content-type").unwrap_or_default().to_lowercase();
        let subtype =
            media_type.split([';', ',']).next().and_then(|it| it.rsplit(['/', '+']).next());
        let is_json = matches!(subtype.map(str::trim), Some("json" | "javascript"));
        let mut content = Vec::new();
        if self.return_content || is_json {
            (response.body.by_ref().take(LARGEST_CONTENT + 1).read_to_end(&mut content))
                .or_fail(|| "HTTP Error while fetching the response")?;
        }
        if content.len() as u64 <= LARGEST_CONTENT {
            let text = decode(context, &content, &media_type);
            if let Some(json) = is_json.then(|| pycompat::json::parse(&text).ok()).flatten() {
                let password = self.call.url_password.as_ref().filter(|_| context.masks_results());
                outcome
                    .set("json", mask_keys(json, password.map(Secret::expose).unwrap_or_default()));
            }
            if self.return_content {
                outcome.set("content", text);
            }
        } else if self.return_content || self.dest.is_none() {
            let limit = LARGEST_CONTENT >> 20;
            return Err(Stop::failed(format!(
                "The response is larger than {limit} MiB: save it with dest"
            )));
        }
        if let Some(dest) = &self.dest {
            self.save(context, dest, content, response, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// `start` is the part of the body that has been read already.
    fn save(
        &self,
        context: &Context,
        dest: &Path,
        start: Vec<u8>,
        response: Response,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let dest = if dest.is_dir() { dest.join(response.file_name()) } else { dest.into() };
        let status = status_of(&response);
        outcome.set("path", paths::text(&dest));
        if !self.status_code.contains(&status) {
            return Ok(());
        } else if status == 304 {
            outcome.set("body", "");
        } else {
            let writing = Writing { attributes: self.attributes.clone(), ..Writing::default() };
            writing.replace(context, &dest, start.as_slice().chain(response.body))?;
            outcome.changed = true;
        }
        Ok(())
    }
}

/// The headers, each under a name that a template can use, and the cookies.
fn describe(response: &Response) -> Outcome {
    let mut outcome = Outcome::default();
    for (name, _) in &response.headers.0 {
        let key = name.to_lowercase().replace('-', "_");
        if !RESERVED.contains(&key.as_str()) {
            outcome.set(&key, response.headers.all(name).collect::<Vec<_>>().join(", "));
        }
    }
    if let Some(location) = response.headers.get("location") {
        outcome.set("location", response.url.join(location));
    }
    if response.is_success() {
        let cookies = response.cookies.all().map(|(name, value)| (name.into(), value.into()));
        outcome.set("cookies", cookies.collect::<Object>());
        outcome.set("cookies_string", Cookies::line(response.cookies.all()));
    }
    outcome.with("url", response.url.to_string())
}

/// What is not in the charset that the server names is kept as bytes.
fn decode(context: &Context, content: &[u8], media_type: &str) -> String {
    let charset = parameter(media_type, ';', "charset").unwrap_or("utf-8".into());
    // The web's tables serve a host with no iconv. They take some charsets for larger ones.
    let decoded = match Encoding::named(context, &charset) {
        Ok(encoding) => encoding.decode(content).ok(),
        Err(_) => encoding_rs::Encoding::for_label(charset.as_bytes())
            .and_then(|it| it.decode_without_bom_handling_and_without_replacement(content))
            .map(String::from),
    };
    decoded.unwrap_or_else(|| codec::from_bytes(content))
}

/// A secret is masked in every value of a result, but a server may also echo it as a key.
fn mask_keys(json: Json, password: &str) -> Json {
    let entry = |(key, value): (String, Json)| {
        (key.replace(password, "********"), mask_keys(value, password))
    };
    match json {
        _ if password.is_empty() => json,
        Json::Array(items) => items.into_iter().map(|item| mask_keys(item, password)).collect(),
        Json::Object(entries) => Json::Object(entries.into_iter().map(entry).collect()),
        _ => json,
    }
}
