//! `stat`: all that can be told about one path.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use machine::checksum::Algorithm;
use machine::flags::{self, Flags};
use machine::paths;
use rustix::fs::Access;
use wire::arguments;
use wire::arguments::json;
use wire::module::{Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::process::{Command, which};
use crate::support::selinux;

const MODE_BITS: [(&str, u32); 11] = [
    ("wusr", 0o200),
    ("rusr", 0o400),
    ("xusr", 0o100),
    ("wgrp", 0o020),
    ("rgrp", 0o040),
    ("xgrp", 0o010),
    ("woth", 0o002),
    ("roth", 0o004),
    ("xoth", 0o001),
    ("isuid", 0o4000),
    ("isgid", 0o2000),
];

arguments! {
    pub struct Stat {
        path | dest | name: PathBuf,
        follow: bool = false,
        get_checksum: bool = true,
        get_selinux_context: bool = false,
        get_mime | mime | mime_type | "mime-type": bool = true,
        get_attributes | attr | attributes: bool = true,
        checksum_algorithm | checksum | checksum_algo: Algorithm = "sha1",
    }
}

impl Run for Stat {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::OnlyReads];

    fn run(self, context: &Context) -> Result<Outcome> {
        let metadata =
            if self.follow { self.path.metadata() } else { self.path.symlink_metadata() };
        let stat = match metadata {
            Ok(metadata) => self.describe(context, &metadata).keys.into(),
            Err(error) if error.kind() == ErrorKind::NotFound => json!({"exists": false}),
            Err(error) => return Err(Stop::failed(paths::reason(&error))),
        };
        Ok(Outcome::new(false).with("stat", stat))
    }
}

impl Stat {
    fn describe(&self, context: &Context, metadata: &Metadata) -> Outcome {
        let path = &self.path;
        let mut stat = Outcome::default().with("exists", true);
        stat.keys.extend(describe(path, metadata).keys);
        stat.set("block_size", metadata.blksize());
        stat.set("device_type", metadata.rdev());
        stat.set("readable", paths::may(path, Access::READ_OK));
        stat.set("writeable", paths::may(path, Access::WRITE_OK));
        stat.set("executable", paths::may(path, Access::EXEC_OK));
        if let Some(target) = metadata.is_symlink().then(|| fs::read_link(path).ok()).flatten() {
            stat.set("lnk_source", paths::text(&paths::real(path)));
            stat.set("lnk_target", paths::text(&target));
        }
        if let Some(name) = paths::user_name(metadata.uid()) {
            stat.set("pw_name", name);
        }
        if let Some(name) = paths::group_name(metadata.gid()) {
            stat.set("gr_name", name);
        }
        if self.get_checksum
            && metadata.is_file()
            && let Ok(checksum) = self.checksum_algorithm.of_file(path)
        {
            stat.set("checksum", checksum);
        }
        if self.get_mime {
            let unknown = || ("unknown".into(), "unknown".into());
            let (mimetype, charset) = media_type(context, path).unwrap_or_else(unknown);
            stat.set("mimetype", mimetype);
            stat.set("charset", charset);
        }
        if self.get_selinux_context {
            let path = if self.follow { &paths::real(path) } else { path };
            let label = selinux::label(path);
            let parts = label.as_ref().map(|label| json!(Vec::from_iter(label.splitn(4, ':'))));
            stat.set("selinux_context", parts.unwrap_or(json!([null, null, null, null])));
        }
        if self.get_attributes {
            let flags = Flags::of(path).unwrap_or_default();
            stat.set("version", flags::version(path).map(|version| version.to_string()));
            stat.set("attributes", flags.names());
            stat.set("attr_flags", flags.letters());
        }
        stat
    }
}

/// The keys that `stat` and `find` share.
pub(super) fn describe(path: &Path, metadata: &Metadata) -> Outcome {
    let kind = metadata.file_type();
    let mut keys = Outcome::default()
        .with("path", paths::text(path))
        .with("mode", format!("{:04o}", metadata.mode() & machine::PERMISSIONS))
        .with("isdir", kind.is_dir())
        .with("ischr", kind.is_char_device())
        .with("isblk", kind.is_block_device())
        .with("isreg", kind.is_file())
        .with("isfifo", kind.is_fifo())
        .with("islnk", kind.is_symlink())
        .with("issock", kind.is_socket())
        .with("uid", metadata.uid())
        .with("gid", metadata.gid())
        .with("size", metadata.len())
        .with("blocks", metadata.blocks())
        .with("disk_usage_bytes", metadata.blocks() * 512)
        .with("inode", metadata.ino())
        .with("dev", metadata.dev())
        .with("nlink", metadata.nlink())
        .with("atime", paths::seconds(metadata.atime(), metadata.atime_nsec()))
        .with("mtime", paths::seconds(metadata.mtime(), metadata.mtime_nsec()))
        .with("ctime", paths::seconds(metadata.ctime(), metadata.ctime_nsec()));
    for (name, bit) in MODE_BITS {
        keys.set(name, metadata.mode() & bit != 0);
    }
    keys
}

/// The media type and character set that `file` reports.
fn media_type(context: &Context, path: &Path) -> Option<(String, String)> {
    let program = which(context, "file")?;
    let metadata = path.symlink_metadata().ok()?;
    // These need no look at the content, and so no process.
    if metadata.is_dir() {
        return Some(("inode/directory".into(), "binary".into()));
    } else if metadata.is_file() && metadata.len() == 0 {
        return Some(("inode/x-empty".into(), "binary".into()));
    }
    let options = ["--brief", "--mime-type", "--mime-encoding", "--"];
    let output = Command::new(context, program).args(options).arg(path).run_checked().ok()?;
    let (mimetype, charset) = output.stdout.split_once("; charset=")?;
    Some((mimetype.trim().into(), charset.trim().into()))
}
