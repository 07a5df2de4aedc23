//! The SSH client that is built in.

use super::{Channel, Purpose};
use crate::connection::target::Ssh;
use crate::connection::{Context, LinkError, Result};

pub async fn open(_: &Context, _: &Ssh, _: &str, _: Purpose) -> Result<Channel> {
    Err(LinkError::Failed("This build has no built-in SSH client. Use the connection ssh.".into()))
}
