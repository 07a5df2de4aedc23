//! Text in a named encoding. The host's `iconv` does those that would make the agent large.

use std::path::{Path, PathBuf};

use machine::paths;
use pycompat::codec::{self, Codec};
use wire::module::{OrFail, Result, Stop};

use super::folders;
use crate::context::Context;
use crate::process::{Command, which};

pub enum Encoding<'a> {
    Own(Codec),
    Iconv { context: &'a Context<'a>, program: PathBuf, name: String },
}

impl<'a> Encoding<'a> {
    pub fn named(context: &'a Context<'a>, name: &str) -> Result<Self> {
        if let Ok(codec) = Codec::named(name) {
            return Ok(Self::Own(codec));
        }
        let lacking = || Stop::declined(format!("the encoding {name} needs iconv on the host"));
        let program = which(context, "iconv").ok_or_else(lacking)?;
        // Python takes `_` for `-`, which iconv does only in some names.
        let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['_', '-'], "")];
        let candidates =
            spellings.map(|name| Self::Iconv { context, program: program.clone(), name });
        let known = candidates.into_iter().find(|encoding| encoding.decode(&[]).is_ok());
        known.ok_or_else(|| Stop::failed(format!("unknown encoding: {name}")))
    }

    /// Whether a line ends at the byte `\n`, and can be decoded cheaply by itself.
    pub fn is_bytewise(&self) -> bool {
        matches!(self, Self::Own(Codec::Utf8 | Codec::Ascii | Codec::Latin1 | Codec::Windows1252))
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<String> {
        match self {
            Self::Own(codec) => codec.decode(bytes).map_err(Stop::failed),
            Self::Iconv { context, program, name } => {
                convert(context, program, [name, "UTF-8"], bytes).map(codec::from_vec)
            }
        }
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>> {
        match self {
            Self::Own(codec) => codec.encode(text).map_err(Stop::failed),
            Self::Iconv { context, program, name } => {
                convert(context, program, ["UTF-8", name], &codec::to_bytes(text))
            }
        }
    }
}

/// The output goes through a file, since what a command prints is read as text.
fn convert(
    context: &Context,
    iconv: &Path,
    [from, to]: [&str; 2],
    bytes: &[u8],
) -> Result<Vec<u8>> {
    let folder = folders::private_folder(context).or_fail(|| "iconv")?;
    let output = folder.path().join("converted");
    Command::new(context, iconv)
        .args(["-f", from, "-t", to, "-o"])
        .arg(&output)
        .stdin(bytes)
        .run_checked()?;
    Ok(paths::read_if_present(&output)?.unwrap_or_default())
}
