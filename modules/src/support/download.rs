//! Fetching a URL on behalf of a module, as `get_url` does it.

use std::fs;
use std::path::Path;

use crate::arguments::json;
use crate::context::{Context, Invocation};
use crate::module::{OrFail, Result, Stop};
use crate::native::{self, Reply};

/// It writes the file in check mode too, so give it a temporary one.
pub fn to_file(context: &Context, url: &str, validate_certs: bool, file: &Path) -> Result<()> {
    let options =
        [("url", json!(url)), ("dest", json!(file)), ("validate_certs", json!(validate_certs))];
    let invocation = Invocation {
        module: "get_url".into(),
        arguments: options.into_iter().map(|(name, value)| (name.into(), value)).collect(),
        environment: context.invocation.environment.clone(),
        ..Invocation::default()
    };
    match native::run(&context.for_invocation(&invocation)) {
        Reply::Result(result) if result.contains_key("failed") => {
            let cause = result.get("msg").and_then(|message| message.as_str()).unwrap_or_default();
            Err(Stop::failed(format!("Failed to download {url}: {cause}")))
        }
        Reply::Result(_) => Ok(()),
        Reply::Declined(reason) => Err(Stop::declined(reason)),
    }
}

pub fn bytes(context: &Context, url: &str, validate_certs: bool) -> Result<Vec<u8>> {
    let doing = || format!("Failed to download {url}");
    let folder = tempfile::tempdir().or_fail(doing)?;
    let file = folder.path().join("download");
    to_file(context, url, validate_certs, &file)?;
    fs::read(file).or_fail(doing)
}
