//! The host's side of `fetch`: sends a file, unless the controller has it already.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

use machine::checksum::Algorithm;
use machine::paths;
use wire::arguments;
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::support::folders;

arguments! {
    pub struct Fetch {
        src: PathBuf,
        /// The SHA-1 of the controller's copy.
        _known: Option<String>,
        /// The most that the controller will take. A file that has grown past it is cut there.
        _limit: Option<u64>,
        /// The controller wants to be told the size of a larger file, and none of its content.
        _limit_is_a_guess: bool = false,
        /// The controller asks only what `~` and `$NAME` in the path stand for.
        _only_expand: bool = false,
    }
}

impl Run for Fetch {
    const PROPERTIES: &[Property] = &[];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        folders::expand_as_action(context, "src", &mut self.src);
        let outcome = Outcome::new(false).with("file", paths::text(&self.src));
        if self._only_expand {
            return Ok(outcome);
        }
        let file =
            self.open(context).map_err(|message| Stop::failed(message).with("missing", true))?;
        let doing = || format!("Could not send {}", self.src.display());
        if let Some(known) = &self._known
            && Algorithm::Sha1.of_file(&self.src).or_fail(doing)? == *known
        {
            return Ok(outcome);
        }
        let (size, limit) =
            (file.metadata().or_fail(doing)?.len(), self._limit.unwrap_or(u64::MAX));
        if size > limit && self._limit_is_a_guess {
            return Ok(outcome.with("size", size));
        }
        let mut content = file.take(limit);
        let mut digest = Algorithm::Sha1.reading(&mut content);
        context.send(&mut digest).or_fail(doing)?;
        let checksum = digest.finish();
        if size == 0 && content.limit() == 0 {
            return Err(Stop::failed(format!("{}: it has no size, and no end in sight", doing())));
        }
        Ok(Outcome { changed: true, ..outcome }.with("checksum", checksum))
    }
}

impl Fetch {
    fn open(&self, context: &Context) -> std::result::Result<File, String> {
        let opened = self.src.metadata().and_then(|metadata| match metadata.file_type() {
            kind if kind.is_dir() => Err(ErrorKind::IsADirectory.into()),
            kind if kind.is_file() => File::open(&self.src),
            _ => Err(io::Error::other("not a regular file")),
        });
        opened.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                "the remote file does not exist, not transferring, ignored".into()
            }
            ErrorKind::IsADirectory => {
                "remote file is a directory, fetch cannot work on directories".into()
            }
            _ => super::slurp::unreadable(context, &self.src, &error),
        })
    }
}
