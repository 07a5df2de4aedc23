//! `get_url`: a file from a URL.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use http::{Client, Request, Response};
use machine::checksum::{Algorithm, Sums};
use machine::paths;
use pycompat::codec;
use rustix::fs::Access;
use tempfile::NamedTempFile;
use wire::arguments;
use wire::arguments::{Json, Secret};
use wire::module::{Object, OrFail, Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::support::attributes::Attributes;
use crate::support::folders;
use crate::support::replace::Writing;

arguments! {
    pub struct GetUrl {
        url: String,
        dest: PathBuf,
        force: bool = false,
        backup: bool = false,
        checksum: String = "",
        timeout: u32 = 10,
        headers: Option<Object>,
        tmp_dest: Option<PathBuf>,
        url_username | username: Option<String>,
        url_password | password: Option<Secret>,
        options: http::Options,
        attributes: Attributes,
    }
}

struct Checksum {
    algorithm: Algorithm,
    digest: String,
}

struct Download<'a> {
    task: &'a GetUrl,
    context: &'a Context<'a>,
    client: Client<'a>,
    /// The URL without its credentials.
    url: http::Url,
    started: Instant,
}

impl Run for GetUrl {
    const PROPERTIES: &[Property] = &[Property::CheckMode];

    fn run(self, context: &Context) -> Result<Outcome> {
        let client = Client::new(context, &self.options, self.timeout);
        let client = client.signed_in(&self.url_username, &self.url_password);
        let url = Request::get(&self.url)?.url;
        Download { task: &self, context, client, url, started: Instant::now() }.run()
    }
}

impl Download<'_> {
    fn run(&self) -> Result<Outcome> {
        let GetUrl { url, dest, force, attributes, .. } = self.task;
        let checksum = self.checksum()?;
        let mut request = self.request(url)?;
        let is_there = dest.exists() && !dest.is_dir();
        match &checksum {
            Some(checksum) if is_there && !force && checksum.of(dest)? == checksum.digest => {
                let changed = attributes.apply(self.context, dest)?.any();
                let news = if changed { " but file attributes changed" } else { "" };
                let outcome = Outcome { changed, ..self.untouched() };
                return Ok(outcome.with("msg", format!("file already exists{news}")));
            }
            None if is_there && !force => request.unless_older_than(dest),
            _ if is_there || *force => request.headers.set_default("Cache-Control", "no-cache"),
            _ => {}
        }
        if self.context.check_mode() {
            request.method = "HEAD".into();
        }
        let response = self.send(request)?;
        if response.status == Some(304) {
            return Ok(self.about(dest).with("msg", response.summary()).with("status_code", 304));
        }
        self.save(response, checksum.as_ref())
    }

    fn request(&self, url: &str) -> Result<Request<'static>> {
        Ok(Request::get(url)?.with_headers(&self.task.headers.clone().unwrap_or_default()))
    }

    fn send(&self, request: Request) -> Result<Response<'_>> {
        let about = self.about(&self.task.dest).with("url", request.url.to_string());
        let refuse = |status: Json, response: &str, plain: &str| {
            let message = match self.context.behaviours().reworded_download_errors {
                true => format!("Request failed with msg {response}"),
                false => plain.into(),
            };
            about.with("status_code", status).with("response", response).into_failure(message)
        };
        match self.client.send(request) {
            Ok(response) if matches!(response.status, None | Some(200 | 304)) => Ok(response),
            Ok(response) => {
                Err(refuse(response.status.into(), &response.summary(), "Request failed"))
            }
            Err(failure) => {
                let cause = failure.message()?;
                Err(refuse((-1).into(), &cause, &cause))
            }
        }
    }

    fn save(&self, mut response: Response, checksum: Option<&Checksum>) -> Result<Outcome> {
        let GetUrl { dest, backup, attributes, .. } = self.task;
        let dest = if dest.is_dir() { dest.join(response.file_name()) } else { dest.clone() };
        let mut spool = self.spool(&dest)?;
        let (copied, sums) = Sums::during(&mut response.body, |body| io::copy(body, &mut spool));
        copied.map_err(|error| Stop::failed(error.to_string()))?;
        let old = dest.is_file().then(|| Algorithm::Sha1.of_file(&dest).ok()).flatten();
        let mut outcome = (self.about(&dest).with("src", paths::text(spool.path())))
            .with("checksum_src", &sums.sha1)
            .with("checksum_dest", &old);
        outcome.changed = old.as_ref() != Some(&sums.sha1);
        if let Some(problem) = unwritable(&dest) {
            return Err(outcome.into_failure(problem));
        } else if self.context.check_mode() {
            return Ok(outcome.with("msg", response.summary()));
        }
        if let Some(checksum) = checksum
            && let found = checksum.of(spool.path())?
            && found != checksum.digest
        {
            let (file, wanted) = (spool.path().display(), &checksum.digest);
            let message =
                format!("The checksum for {file} did not match {wanted}; it was {found}.");
            return Err(outcome.into_failure(message));
        }
        if outcome.changed {
            let writing =
                Writing { backup: *backup, validate: None, attributes: attributes.clone() };
            let staged = writing.adopt(self.context, &dest, spool)?;
            writing.commit(self.context, staged)?.report(&mut outcome, "backup_file");
        } else {
            outcome.changed = attributes.apply(self.context, &dest)?.any();
        }
        Ok(outcome
            .with("md5sum", sums.md5)
            .with("msg", response.summary())
            .with("status_code", response.status))
    }

    /// Where the download waits to be checked: beside its destination, if it can.
    fn spool(&self, dest: &Path) -> Result<NamedTempFile> {
        let builder = paths::draft();
        let refusal = |folder: &Path, problem| {
            Stop::failed(format!("{} {problem}", folder.display())).with("elapsed", 0)
        };
        let elsewhere = || builder.tempfile_in(folders::temporary_folder(self.context));
        match &self.task.tmp_dest {
            Some(folder) if folder.is_dir() => builder.tempfile_in(folder),
            Some(file) if file.exists() => {
                return Err(refusal(file, "is a file but should be a directory."));
            }
            Some(folder) => return Err(refusal(folder, "directory does not exist.")),
            None if self.context.check_mode() => elsewhere(),
            None => builder.tempfile_in(paths::parent(dest)).or_else(|_| elsewhere()),
        }
        .or_fail(|| "failed to create temporary content file")
    }

    fn checksum(&self) -> Result<Option<Checksum>> {
        if self.task.checksum.is_empty() {
            return Ok(None);
        }
        let refusal = |message: &str| self.untouched().into_failure(message);
        let (algorithm, digest) = (self.task.checksum.split_once(':')).ok_or_else(|| {
            refusal("The checksum parameter has to be in format <algorithm>:<checksum>")
        })?;
        let algorithm = Algorithm::named(&algorithm.to_lowercase()).ok_or_else(|| {
            Stop::declined(format!("the checksum '{algorithm}' is not implemented"))
        })?;
        let is_url = digest.contains("://") || digest.starts_with("file:");
        let mut digest = if is_url { self.look_up(digest)? } else { digest.into() };
        digest.retain(char::is_alphanumeric);
        if digest.is_empty() || !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(refusal("The checksum format is invalid"));
        }
        Ok(Some(Checksum { algorithm, digest: digest.to_lowercase() }))
    }

    fn look_up(&self, list_url: &str) -> Result<String> {
        let response = self.send(self.request(list_url)?)?;
        let (url, name) = (response.url.clone(), self.url.file_name());
        let list = response.read_small().or_fail(|| format!("Could not read {url}"))?;
        find_digest(&codec::from_bytes(&list), name).map(String::from).ok_or_else(|| {
            Stop::failed(format!("Unable to find a checksum for file '{name}' in '{url}'"))
        })
    }

    fn about(&self, dest: &Path) -> Outcome {
        (Outcome::new(false).with("url", self.url.to_string()))
            .with("dest", paths::text(dest))
            .with("elapsed", self.started.elapsed().as_secs())
    }

    fn untouched(&self) -> Outcome {
        self.about(&self.task.dest)
            .with("checksum_src", Json::Null)
            .with("checksum_dest", Json::Null)
    }
}

impl Checksum {
    fn of(&self, path: &Path) -> Result<String> {
        self.algorithm.of_file(path).or_fail(|| format!("Could not read {}", path.display()))
    }
}

fn unwritable(dest: &Path) -> Option<String> {
    let judged = match dest.exists() {
        true => dest,
        false if paths::ends_with_slash(dest) => dest.components().as_path(),
        false => paths::parent(dest),
    };
    let problem = match judged.exists() {
        true if paths::may(judged, Access::WRITE_OK) => return None,
        true => "is not writable",
        false => "does not exist",
    };
    Some(format!("Destination {} {problem}", judged.display()))
}

/// Reads the output of `sha256sum` and its like, with or without `--tag`, or one bare digest.
fn find_digest<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    if !list.trim().contains(char::is_whitespace) {
        return Some(list.trim());
    }
    list.lines().find_map(|line| {
        let tagged = line.split_once(" (").and_then(|(_, rest)| rest.rsplit_once(") = "));
        let (listed, digest) =
            tagged.or_else(|| line.split_once([' ', '\t']).map(|(sum, name)| (name, sum)))?;
        let listed = listed.trim().trim_start_matches('*').trim_start_matches("./");
        (listed.trim_start_matches('/') == name).then_some(digest)
    })
}
