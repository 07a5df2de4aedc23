//! The options that `uri` and the `url` lookup have in common.

use std::path::PathBuf;

use wire::arguments;
use wire::arguments::Secret;
use wire::module::{Object, Result};

use crate::{Client, Options, Redirects, Request, Task};

arguments! {
    pub struct Call {
        url_username | user: Option<String>,
        url_password | password: Option<Secret>,
        follow_redirects: Redirects = "safe",
        timeout: u32 = 30,
        headers: Object = {},
        force: bool = false,
        unix_socket: Option<PathBuf>,
        ca_path: Option<PathBuf>,
        options: Options,
    }
}

impl Call {
    pub fn request<'a>(&self, url: &str) -> Result<Request<'a>> {
        let mut request = Request::get(url)?.with_headers(&self.headers);
        if self.force {
            request.headers.set_default("Cache-Control", "no-cache");
        }
        Ok(request)
    }

    pub fn client<'a>(&'a self, task: &'a dyn Task) -> Client<'a> {
        let client = Client {
            redirects: self.follow_redirects,
            ca_path: self.ca_path.as_deref(),
            unix_socket: self.unix_socket.as_deref(),
            ..Client::new(task, &self.options, self.timeout)
        };
        client.signed_in(&self.url_username, &self.url_password)
    }
}
