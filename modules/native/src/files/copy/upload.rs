//! Files from the controller. Each comes as a checksum, and is pulled only if it differs.

use std::fs::{self, File};
use std::path::PathBuf;

use machine::paths;
use pycompat::codec;
use wire::arguments::{Json, json};
use wire::invocation::Attachment;
use wire::module::{OrFail, Outcome, Result, Stop};
use wire::upload::{Layout, Upload};

use super::{Copy, install, usual_model};
use crate::context::Context;
use crate::files::file::place_symlink;
use crate::support::attributes::Attributes;
use crate::support::diff;

/// One attachment and the place that it is for.
struct Delivery<'a> {
    index: usize,
    attachment: &'a Attachment,
    dest: PathBuf,
}

impl Copy {
    /// The result is that of the only file, or else no more than `changed`.
    pub(super) fn receive(&self, context: &Context, upload: &Upload) -> Result<Outcome> {
        let mut outcomes = Vec::new();
        for (index, attachment) in context.invocation.attachments.iter().enumerate() {
            let dest =
                self.destination(upload, attachment).map_err(|it| it.with("diff", json!([])))?;
            if !self.spares(&dest) {
                outcomes.push(self.deliver(
                    context,
                    upload,
                    &Delivery { index, attachment, dest },
                )?);
            }
        }
        let mut changed = outcomes.iter().any(|outcome| outcome.changed);
        if let Layout::Tree { folders, links } = &upload.layout {
            changed |=
                self.converge_folders(context, folders)? | self.converge_links(context, links)?;
        }
        Ok(match outcomes.pop() {
            Some(only) if context.invocation.attachments.len() == 1 => Outcome { changed, ..only },
            _ => Outcome::new(changed),
        })
    }

    fn goes_inside(&self, upload: &Upload) -> bool {
        paths::ends_with_slash(&self.dest) || matches!(upload.layout, Layout::Tree { .. })
    }

    fn destination(&self, upload: &Upload, attachment: &Attachment) -> Result<PathBuf> {
        let is_folder = || self.dest.is_dir();
        self.followed(match upload.layout {
            Layout::Content if is_folder() => {
                return Err(Stop::failed("can not use content with a dir as dest"));
            }
            _ if self.goes_inside(upload) || is_folder() => self.below(&attachment.name),
            _ => self.dest.clone(),
        })
    }

    fn deliver(&self, context: &Context, upload: &Upload, delivery: &Delivery) -> Result<Outcome> {
        let Delivery { index, attachment, dest } = delivery;
        let writing = self.writing_for(upload.modes.get(*index).copied());
        if !dest.is_symlink() && paths::holds(dest, Some(attachment.size), &attachment.sha1) {
            return adjust(context, &writing.attributes, delivery);
        }
        let diff =
            if context.wants_diff() { vec![compare(context, upload, delivery)?] } else { vec![] };
        if context.check_mode() {
            return Ok(Outcome::new(true).with("diff", diff));
        }
        let write = || {
            if self.goes_inside(upload) {
                self.create_folders(context, paths::parent(dest))?;
            }
            let content = open(context, delivery)?;
            let expected = self.checksum.as_ref().filter(|sum| !sum.is_empty());
            let expected = expected.unwrap_or(&attachment.sha1);
            install(context, &writing, usual_model(dest), dest, content, expected)
        };
        match write() {
            Ok(outcome) => Ok(outcome.with("src", &upload.origin).with("diff", diff)),
            Err(stop) => Err(stop.with("diff", diff).with("checksum", &attachment.sha1)),
        }
    }

    fn converge_folders(&self, context: &Context, folders: &[String]) -> Result<bool> {
        let attributes = self.folder_attributes();
        let mut changed = false;
        for folder in folders.iter().map(|folder| self.below(folder)) {
            if !folder.is_dir() && !context.check_mode() {
                self.create_folders(context, &folder)?;
                changed = true;
            }
            changed |= !folder.is_dir() || attributes.apply(context, &paths::real(&folder))?.any();
        }
        Ok(changed)
    }

    fn converge_links(&self, context: &Context, links: &[(String, String)]) -> Result<bool> {
        let attributes = Attributes { mode: None, ..self.writing.attributes.clone() };
        let mut changed = false;
        for (name, target) in links {
            let (path, target) = (self.below(name), &codec::to_path(target));
            let differs =
                fs::read_link(&path).map_or(true, |old| old.as_os_str() != target.as_os_str());
            if differs && !context.check_mode() {
                self.create_folders(context, paths::parent(&path))?;
                place_symlink(target, &path)
                    .or_fail(|| format!("Could not link {}", path.display()))?;
            }
            changed |= differs | attributes.apply(context, &path)?.any();
        }
        Ok(changed)
    }
}

/// The result for a file whose content is right already.
fn adjust(context: &Context, attributes: &Attributes, delivery: &Delivery) -> Result<Outcome> {
    let Delivery { attachment, dest, .. } = delivery;
    let changes = attributes.apply(context, dest)?;
    Ok(Outcome::new(changes.any())
        .with("diff", if context.wants_diff() { json!(changes.diff_of(dest)) } else { json!([]) })
        .with("path", paths::text(dest))
        .with("dest", paths::text(dest))
        .with("checksum", &attachment.sha1))
}

fn open<'a>(context: &Context<'a>, delivery: &Delivery) -> Result<Box<dyn std::io::Read + 'a>> {
    let name = &delivery.attachment.name;
    context.open_attachment(delivery.index).or_fail(|| format!("Could not receive {name}"))
}

fn compare(context: &Context, upload: &Upload, delivery: &Delivery) -> Result<Json> {
    let dest = paths::text(&delivery.dest);
    let before = delivery.dest.is_file().then(|| File::open(&delivery.dest).ok()).flatten();
    let header = if matches!(upload.layout, Layout::Content) { &dest } else { &upload.origin };
    Ok(diff::files(
        context,
        before.map(|file| (dest.as_str(), file)),
        (header, open(context, delivery)?),
    ))
}
