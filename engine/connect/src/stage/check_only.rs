//! A host that has no stage, during a rehearsal.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use wire::invocation::{Invocation, LIBRARY_MODULE};
use wire::jobs;
use wire::module::{Outcome, Reply};
use wire::python::Request;

use crate::{Asking, Call, Host, LinkError, RawOutput};

const REFUSAL: &str = "A rehearsal does nothing outside a stage that check mode does not cover.";

/// It takes no calls ahead of their turn, since those would go round it.
pub struct CheckOnly(pub Arc<dyn Host>);

impl Host for CheckOnly {
    fn run(&self, call: Call) -> Asking<'_, Reply> {
        if only_checks(&call.invocation) {
            return self.0.run(call);
        }
        Box::pin(async { Ok(Reply::Result(Outcome::skipped(REFUSAL).keys)) })
    }

    fn raw<'a>(&'a self, _: &'a str, _: Option<&'a str>) -> Asking<'a, RawOutput> {
        Box::pin(async { Err(LinkError::Failed(REFUSAL.into())) })
    }

    fn job(&self, _: jobs::Request) -> Asking<'_, jobs::Answer> {
        Box::pin(async { Err(LinkError::Failed(REFUSAL.into())) })
    }

    fn reset(&self) -> BoxFuture<'_, ()> {
        self.0.reset()
    }
}

fn only_checks(invocation: &Invocation) -> bool {
    match invocation.python {
        // Nothing tells whether a user's own program heeds check mode.
        None => invocation.check_mode && invocation.module != LIBRARY_MODULE,
        Some(Request::Module { .. }) => {
            invocation.arguments.get("_ansible_check_mode").is_some_and(|it| *it == true)
        }
        Some(Request::Discover { .. }) => true,
        Some(_) => false,
    }
}
