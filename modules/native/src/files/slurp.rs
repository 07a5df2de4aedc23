//! `slurp`: a file's content, in base64 or as text.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use machine::paths;
use wire::arguments;
use wire::module::{Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;

/// The content travels in the result, which has to fit in one frame.
const LARGEST: u64 = 128 << 20;

arguments! {
    pub struct Slurp {
        src | path: PathBuf,
        armor: bool = true,
    }
}

impl Run for Slurp {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::ReadsItsPath];

    fn run(self, context: &Context) -> Result<Outcome> {
        // What is read from a pipe, a device or the kernel's log is gone.
        if !self.src.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
            context.require_turn()?;
        }
        let content = read(&self.src)
            .map_err(|error| Stop::failed(unreadable(context, &self.src, &error)))?;
        let (content, encoding) = match self.armor {
            true => (BASE64_STANDARD.encode(content), "base64"),
            false => (pycompat::codec::from_vec(content), "utf-8"),
        };
        Ok(Outcome::new(false)
            .with("content", content)
            .with("source", paths::text(&self.src))
            .with("encoding", encoding))
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    if File::open(path)?.take(LARGEST + 1).read_to_end(&mut content)? as u64 > LARGEST {
        let limit = LARGEST >> 20;
        return Err(io::Error::other(format!("it is larger than {limit} MiB, so use fetch")));
    }
    Ok(content)
}

/// Since 2.19 the message starts with a capital.
pub(super) fn unreadable(context: &Context, path: &Path, error: &io::Error) -> String {
    let (problem, cause) = match error.kind() {
        ErrorKind::NotFound => ("File not found", String::new()),
        ErrorKind::PermissionDenied => ("File is not readable", String::new()),
        ErrorKind::IsADirectory => ("Source is a directory and must be a file", String::new()),
        _ => ("Unable to slurp file", format!(": {}", paths::reason(error))),
    };
    let problem = if context.behaviours().reworded_module_errors {
        problem.into()
    } else {
        problem.to_lowercase()
    };
    format!("{problem}: {}{cause}", path.display())
}
