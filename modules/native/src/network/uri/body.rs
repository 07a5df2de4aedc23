//! The body of a `uri` request, in each of its formats.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{Payload, Request, quote};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use pycompat::{codec, json, repr};
use wire::arguments::{Json, Rule};
use wire::module::{Object, OrFail, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;

const UNSAFE_IN_A_FORM: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~').remove(b' ');
const UNSAFE_IN_QUOTES: &AsciiSet = &AsciiSet::EMPTY.add(b'"').add(b'\r').add(b'\n');
const MEDIA_TYPES: [(&str, &str); 14] = [
    ("txt", "text/plain"),
    ("html", "text/html"),
    ("css", "text/css"),
    ("csv", "text/csv"),
    ("js", "text/javascript"),
    ("xml", "application/xml"),
    ("json", "application/json"),
    ("pdf", "application/pdf"),
    ("zip", "application/zip"),
    ("tar", "application/x-tar"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("gif", "image/gif"),
    ("svg", "image/svg+xml"),
];

choices! {
    pub enum Format {
        Form = "form-urlencoded",
        Json = "json",
        Raw = "raw",
        Multipart = "form-multipart",
    }
}

arguments! {
    pub struct Body {
        body: Option<Json>,
        body_format: Format = "raw",
        src: Option<PathBuf>,
        remote_src: bool = false,
    }
    rules: [Rule::Exclusive(&["body", "src"])]
}

impl Body {
    pub(super) fn attach_to<'a>(
        &self,
        context: &'a Context<'a>,
        request: &mut Request<'a>,
    ) -> Result<()> {
        let body = self.body.as_ref().unwrap_or(&Json::Null);
        let text = |text: &str| Some(codec::to_bytes(text).into_owned());
        let bytes = match (self.body_format, body) {
            (Format::Multipart, _) => {
                let boundary = format!("{:032x}", getrandom::u64().or_fail(|| "No boundary")?);
                request
                    .headers
                    .set("Content-Type", format!("multipart/form-data; boundary=\"{boundary}\""));
                Some(self.multipart(context, body, &boundary)?)
            }
            (_, Json::String(string)) if json::wide_number(body).is_none() => text(string),
            (Format::Json, _) => text(&json::dumps(body)),
            (_, Json::Null) => None,
            (Format::Form, _) => text(&form(body)?),
            (Format::Raw, Json::Array(_) | Json::Object(_)) => {
                return Err(Stop::failed(
                    "body must be text, unless body_format says how to send it",
                ));
            }
            (Format::Raw, _) => text(&repr::json_str(body)),
        };
        if self.body_format == Format::Json {
            request.headers.set_default("Content-Type", "application/json");
        }
        request.payload = match &self.src {
            Some(path) => Some(self.file(context, path)?),
            None => bytes.map(Payload::bytes),
        };
        Ok(())
    }

    /// A file of the host's, or one that came from the controller under this name.
    fn file<'a>(&self, context: &'a Context<'a>, path: &Path) -> Result<Payload<'a>> {
        let mut attachments = context.invocation.attachments.iter().enumerate();
        let sent = attachments.find(|(_, it)| !self.remote_src && codec::to_path(&it.name) == path);
        if let Some((index, attachment)) = sent {
            let open = Box::new(move || context.open_attachment(index));
            return Ok(Payload { length: attachment.size, open });
        }
        let metadata =
            path.metadata().or_fail(|| format!("Unable to open source file {}", path.display()))?;
        let path = path.to_owned();
        Ok(Payload {
            length: metadata.len(),
            open: Box::new(move || Ok(Box::new(File::open(&path)?))),
        })
    }

    fn multipart(&self, context: &Context, body: &Json, boundary: &str) -> Result<Vec<u8>> {
        let refusal =
            |cause| Stop::failed(format!("failed to parse body as form-multipart: {cause}"));
        let mut fields: Vec<_> =
            body.as_object().ok_or_else(|| refusal("Mapping is required"))?.iter().collect();
        fields.sort_by_key(|(name, _)| *name);
        let mut bytes = Vec::new();
        for (name, value) in fields {
            let part = match value {
                Json::String(text) => Part::new("text/plain", None, codec::to_bytes(text).into()),
                Json::Object(field) => self.part(context, field)?.ok_or_else(|| {
                    refusal("at least one of filename or content must be provided")
                })?,
                _ => return Err(refusal("value must be a string, or mapping")),
            };
            bytes.extend(format!("--{boundary}\r\n{}\r\n", part.head(name)).bytes());
            bytes.extend(part.content.iter().chain(b"\r\n"));
        }
        bytes.extend(format!("--{boundary}--\r\n").bytes());
        Ok(bytes)
    }

    fn part<'a>(&self, context: &Context, field: &'a Object) -> Result<Option<Part<'a>>> {
        let text = |key| field.get(key).and_then(Json::as_str).filter(|text| !text.is_empty());
        let name = text("filename");
        let extension = name.and_then(|name| name.rsplit('.').next());
        let guess =
            || MEDIA_TYPES.iter().find(|(known, _)| Some(*known) == extension).map(|it| it.1);
        let media_type = text("mime_type").or_else(guess).unwrap_or("application/octet-stream");
        if let Some(content) = text("content") {
            return Ok(Some(Part::new(media_type, name, codec::to_bytes(content).into())));
        }
        let Some(path) = name else { return Ok(None) };
        let (file, mut content) = (self.file(context, &codec::to_path(path))?, Vec::new());
        let read: io::Result<_> = (file.open)().and_then(|mut file| file.read_to_end(&mut content));
        read.or_fail(|| format!("Could not read {path}"))?;
        let part = Part::new(media_type, name, content);
        Ok(Some(if text("multipart_encoding") == Some("7or8bit") {
            part
        } else {
            part.in_base64()
        }))
    }
}

struct Part<'a> {
    media_type: &'a str,
    file_name: Option<&'a str>,
    encoding: &'static str,
    content: Vec<u8>,
}

impl<'a> Part<'a> {
    fn new(media_type: &'a str, file_name: Option<&'a str>, content: Vec<u8>) -> Self {
        Self { media_type, file_name, encoding: "", content }
    }

    fn in_base64(self) -> Self {
        let lines = self.content.chunks(57).map(|line| BASE64_STANDARD.encode(line) + "\r\n");
        let content = lines.collect::<String>().into();
        Self { encoding: "Content-Transfer-Encoding: base64\r\n", content, ..self }
    }

    fn head(&self, name: &str) -> String {
        let quoted = |text| quote(text, UNSAFE_IN_QUOTES);
        let Self { encoding, media_type, .. } = self;
        let file = self.file_name.map(|path| quoted(pycompat::path::split(path).1));
        let file = file.map(|name| format!("; filename=\"{name}\"")).unwrap_or_default();
        let disposition = format!("form-data; name=\"{}\"{file}", quoted(name));
        format!("{encoding}Content-Type: {media_type}\r\nContent-Disposition: {disposition}\r\n")
    }
}

/// A map, or a list of pairs. A list as a value repeats its key.
fn form(body: &Json) -> Result<String> {
    let pair = |item| match Json::as_array(item)?.as_slice() {
        [key, value] => Some((repr::json_str(key), value)),
        _ => None,
    };
    let pairs: Option<Vec<(String, &Json)>> = match body {
        Json::Object(fields) => {
            Some(fields.iter().map(|(key, value)| (key.clone(), value)).collect())
        }
        Json::Array(items) => items.iter().map(pair).collect(),
        _ => None,
    };
    let pairs = pairs.ok_or_else(|| {
        Stop::failed("failed to parse body as form_urlencoded: it must be a map or a list of pairs")
    })?;
    let escape = |text: &str| quote(text, UNSAFE_IN_A_FORM).replace(' ', "+");
    let mut fields = Vec::new();
    for (key, value) in pairs {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let values = values.iter().filter(|value| !value.is_null());
        fields.extend(
            values.map(|value| format!("{}={}", escape(&key), escape(&repr::json_str(value)))),
        );
    }
    Ok(fields.join("&"))
}
