//! HTTP/1.1 on the wire. Each connection carries one exchange.

use std::io::{self, BufRead, ErrorKind, Read};

use pycompat::codec::{self, Codec};

use super::headers::Headers;

const LONGEST_HEAD: u64 = 1 << 20;
const MOST_FIELDS: usize = 256;

pub(super) struct Head {
    pub(super) status: u16,
    pub(super) reason: String,
    pub(super) headers: Headers,
}

pub(super) fn request_head(method: &str, resource: &str, headers: &Headers) -> io::Result<Vec<u8>> {
    let mut head = format!("{method} {resource} HTTP/1.1\r\n").into_bytes();
    for (name, value) in &headers.0 {
        if name.contains([':', '\r', '\n']) || value.contains(['\r', '\n']) {
            return Err(io::Error::other(format!("Invalid header {name:?}")));
        }
        head.extend(field_bytes(&format!("{name}: {value}\r\n")));
    }
    head.extend(b"\r\n");
    Ok(head)
}

/// Python takes fields for Latin-1, in both directions.
pub(super) fn field_bytes(text: &str) -> Vec<u8> {
    Codec::Latin1.encode(text).unwrap_or_else(|_| codec::to_bytes(text).into())
}

/// Reads the head of the final response, past any such as `100 Continue`.
pub(super) fn read_head(stream: &mut impl BufRead) -> io::Result<Head> {
    let mut stream = stream.take(LONGEST_HEAD);
    let mut text = Vec::new();
    loop {
        if stream.read_until(b'\n', &mut text)? == 0 {
            return Err(io::Error::other(match stream.limit() {
                0 => format!("the head of the response is longer than {} MiB", LONGEST_HEAD >> 20),
                _ => "Remote end closed connection without response".into(),
            }));
        }
        if text.ends_with(b"\n\r\n") || text.ends_with(b"\n\n") {
            match parse_head(&text)? {
                None | Some(Head { status: 100 | 102 | 103, .. }) => text.clear(),
                Some(head) => return Ok(head),
            }
        }
    }
}

fn parse_head(text: &[u8]) -> io::Result<Option<Head>> {
    let mut fields = [httparse::EMPTY_HEADER; MOST_FIELDS];
    let mut response = httparse::Response::new(&mut fields);
    let parsed = httparse::ParserConfig::default()
        .allow_obsolete_multiline_headers_in_responses(true)
        .allow_spaces_after_header_name_in_responses(true)
        .ignore_invalid_headers_in_responses(true)
        .parse_response(&mut response, text)
        .map_err(|error| io::Error::other(format!("the answer is not HTTP: {error}")))?;
    let field = |it: &httparse::Header| {
        (it.name.into(), it.value.iter().copied().map(char::from).collect())
    };
    Ok(parsed.is_complete().then(|| Head {
        status: response.code.unwrap_or_default(),
        reason: response.reason.unwrap_or_default().into(),
        headers: Headers(response.headers.iter().map(field).collect()),
    }))
}

/// A response's body. One that ends before it should is an error.
pub(super) struct Body<R> {
    stream: R,
    framing: Framing,
}

#[derive(Clone, Copy)]
enum Framing {
    Remaining(u64),
    /// So many bytes of this chunk, and then the next.
    Chunk(u64),
    UntilClosed,
}

impl<R: BufRead> Body<R> {
    pub(super) fn new(stream: R, method: &str, head: &Head) -> Self {
        let coding = head.headers.get("transfer-encoding").unwrap_or_default().to_lowercase();
        let framing = match head.headers.get("content-length").and_then(|it| it.parse().ok()) {
            _ if method == "HEAD" || matches!(head.status, 101 | 204 | 304) => {
                Framing::Remaining(0)
            }
            _ if coding.contains("chunked") => Framing::Chunk(0),
            Some(length) => Framing::Remaining(length),
            None => Framing::UntilClosed,
        };
        Self { stream, framing }
    }

    fn next_chunk(&mut self) -> io::Result<Framing> {
        let mut line = Vec::new();
        // The line end that closes one chunk comes before the size of the next.
        while line.trim_ascii().is_empty() {
            if line.len() > 2 || (&mut self.stream).take(4096).read_until(b'\n', &mut line)? == 0 {
                return Err(io::Error::other("Incomplete read, the last chunk is missing"));
            }
        }
        let text = String::from_utf8_lossy(&line);
        match u64::from_str_radix(text.split(';').next().unwrap_or_default().trim(), 16) {
            Ok(0) => Ok(Framing::Remaining(0)),
            Ok(size) => Ok(Framing::Chunk(size)),
            Err(_) => Err(io::Error::other("a chunk has no size")),
        }
    }
}

impl<R: BufRead> Read for Body<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Framing::Chunk(0) = self.framing {
            self.framing = self.next_chunk()?;
        }
        let limit = match self.framing {
            Framing::Remaining(left) | Framing::Chunk(left) => left,
            Framing::UntilClosed => u64::MAX,
        };
        let length = match (&mut self.stream).take(limit).read(buffer) {
            // Many servers close a TLS connection without saying so.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => 0,
            read => read?,
        };
        if let Framing::Remaining(left) | Framing::Chunk(left) = &mut self.framing {
            if length == 0 && *left > 0 && !buffer.is_empty() {
                let message = format!("Incomplete read, failed to read remaining {left} bytes");
                return Err(io::Error::other(message));
            }
            *left -= length as u64;
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::{Body, Read, io, read_head};

    fn body(mut response: &[u8]) -> io::Result<Vec<u8>> {
        let (head, mut body) = (read_head(&mut response)?, Vec::new());
        Body::new(response, "GET", &head).read_to_end(&mut body).map(|_| body)
    }

    const CHUNKED: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\
        Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\nA\r\n0123456789\r\n0";

    #[test]
    fn a_body_ends_where_its_framing_says() {
        assert_eq!(body(CHUNKED).unwrap(), b"ab0123456789");
        assert_eq!(body(b"HTTP/1.1 200 OK\nContent-Length: 1\n\nab").unwrap(), b"a");
        assert_eq!(body(b"HTTP/1.0 200\r\n\r\nab").unwrap(), b"ab");
    }

    #[test]
    fn a_response_that_is_cut_anywhere_is_an_error() {
        for length in 0..CHUNKED.len() {
            assert!(body(&CHUNKED[..length]).is_err(), "{length}");
        }
    }

    #[test]
    fn a_head_has_a_limit() {
        let endless = format!("HTTP/1.1 200 OK\r\nA: {}", "a".repeat(1 << 20));
        assert!(body(endless.as_bytes()).unwrap_err().to_string().contains("longer than 1 MiB"));
        let crowded = format!("HTTP/1.1 200 OK\r\n{}\r\n", "A: a\r\n".repeat(257));
        assert!(body(crowded.as_bytes()).unwrap_err().to_string().contains("too many headers"));
    }

    #[test]
    fn no_damage_to_a_response_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut damaged = CHUNKED.to_vec();
            damaged[random.usize(..CHUNKED.len())] = random.u8(..);
            assert!(body(&damaged).unwrap_or_default().len() < damaged.len());
        }
    }
}
