//! The controller's own machine.

use std::sync::{Arc, LazyLock};

use engine_core::lock;
use pycompat::codec::to_os;
use tokio::process::Command;

use super::process::{self, Stop};
use super::{Channel, Context, Purpose, Resolved, Start, Transport};
use crate::Asking;
use crate::options::{Given, Options};

static OWN_USER: LazyLock<Option<String>> =
    LazyLock::new(|| machine::accounts::current_user().map(|user| user.name));

#[derive(Debug, PartialEq)]
pub struct Local;

pub fn transport(_: &str, _: Options, _: Given) -> Resolved {
    Ok(Arc::new(Local))
}

impl Transport for Local {
    fn open<'a>(&'a self, context: &'a Context, start: Start<'a>) -> Asking<'a, Channel> {
        let words = start.words;
        let mut command = Command::new(words.first().unwrap_or(&""));
        command.args(words.iter().skip(1).map(|word| to_os(word)));
        start_in_local_folder(context, &mut command);
        if start.purpose == Purpose::Raw {
            // Then sudo and su ask their questions on streams that are being read.
            process::leave_terminal(&mut command);
        } else {
            command.process_group(0);
        }
        Box::pin(async move { process::start(command, start.purpose.stop(context), ()) })
    }

    fn user(&self) -> Option<&str> {
        OWN_USER.as_deref()
    }
}

/// Starts the embedded agent on this machine, straight from memory.
pub fn local_agent(context: &Context) -> std::io::Result<Channel> {
    let mut command = Command::new(context.images.local_path()?);
    context
        .events
        .get()
        .inspect(|events| events.note(3, "<localhost> EXEC understudy-agent serve"));
    command.arg0("understudy-agent").arg("serve");
    start_in_local_folder(context, &mut command);
    process::spawn(command, Stop::AtOnce, ())
}

fn start_in_local_folder(context: &Context, command: &mut Command) {
    if let Some(folder) = lock(&context.local_folder).as_ref().filter(|folder| folder.is_dir()) {
        command.current_dir(folder).env("PWD", folder);
    }
}
