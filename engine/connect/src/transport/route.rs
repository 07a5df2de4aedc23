//! All that decides how a login is made.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use pycompat::shlex;

use super::{Channel, Context, Local, Purpose, Ssh, Start, Transport, refused};
use crate::{LinkError, Result};

/// Tasks of one host that agree on it share one.
#[derive(Clone, Debug)]
pub struct Route {
    pub transport: Arc<dyn Transport>,
    /// A POSIX shell on the host.
    pub sh: String,
    pub remote_tmp: Option<String>,
}

impl Route {
    pub fn is_local(&self) -> bool {
        (&*self.transport as &dyn Any).is::<Local>()
    }

    pub fn ssh(&self) -> Option<&Ssh> {
        self.transport.ssh()
    }

    /// Starts `words`. A single word is shell text, which through ssh is for the login's own shell.
    pub async fn open(
        &self,
        context: &Context,
        words: &[&str],
        purpose: Purpose,
    ) -> Result<Channel> {
        let text = match words {
            [text] => text.to_string(),
            words => shlex::join(words),
        };
        let words = if words.len() == 1 { &[&self.sh, "-c", &text][..] } else { words };
        self.transport.open(context, Start { text: &text, words, sh: &self.sh, purpose }).await
    }

    /// How to report a login that came to nothing.
    pub fn unreachable(&self, reason: &str) -> LinkError {
        refused(self.transport.failure(reason))
    }
}

impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        (&self.sh, &self.remote_tmp) == (&other.sh, &other.remote_tmp)
            && (*self.transport).equals(&*other.transport)
    }
}

impl Eq for Route {}

impl Hash for Route {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.transport.address().hash(state);
    }
}
