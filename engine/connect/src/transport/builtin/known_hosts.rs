//! Picks a host's acceptable keys from known_hosts.
//!
//! russh's own reader accepts a revoked key, and refuses wildcards and a stale line beside a
//! good one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub algorithm: String,
    pub base64: String,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct OnFile {
    /// None of these is revoked.
    pub acceptable: Vec<Key>,
    pub has_revoked: bool,
    pub has_authority: bool,
}

/// `name` is `host`, or `[host]:port` for any port but 22.
pub fn look_up(text: &str, name: &str) -> OnFile {
    let name = name.to_lowercase();
    let (mut found, mut revoked) = (OnFile::default(), Vec::new());
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let mut fields = line.split_whitespace().peekable();
        let marker = fields.next_if(|field| field.starts_with('@'));
        let (Some(hosts), Some(algorithm), Some(base64)) =
            (fields.next(), fields.next(), fields.next())
        else {
            continue;
        };
        if !names_host(hosts, &name) {
            continue;
        }
        // Spelled one way, so that no other spelling of a revoked key gets past.
        let Ok(blob) = BASE64_STANDARD.decode(base64) else { continue };
        let key = Key { algorithm: algorithm.into(), base64: BASE64_STANDARD.encode(blob) };
        match marker {
            None if !found.acceptable.contains(&key) => found.acceptable.push(key),
            Some("@revoked") => revoked.push(key.base64),
            Some("@cert-authority") => found.has_authority = true,
            _ => {}
        }
    }
    let listed = found.acceptable.len();
    found.acceptable.retain(|key| !revoked.contains(&key.base64));
    found.has_revoked = found.acceptable.len() < listed;
    found
}

fn names_host(hosts: &str, name: &str) -> bool {
    if let Some(hashed) = hosts.strip_prefix("|1|") {
        return matches_hash(hashed, name).is_some();
    }
    let hosts = hosts.to_lowercase();
    let mut excluded = hosts.split(',').filter_map(|pattern| pattern.strip_prefix('!'));
    let fits = |pattern: &str| matches_pattern(pattern.as_bytes(), name.as_bytes());
    hosts.split(',').any(fits) && !excluded.any(fits)
}

fn matches_hash(hashed: &str, name: &str) -> Option<()> {
    let (salt, hash) = hashed.split_once('|')?;
    let mac = Hmac::<Sha1>::new_from_slice(&BASE64_STANDARD.decode(salt).ok()?).ok()?;
    mac.chain_update(name).verify_slice(&BASE64_STANDARD.decode(hash).ok()?).ok()
}

/// Only `*` and `?` are special. A glob would misread the brackets of `[host]:port`.
fn matches_pattern(pattern: &[u8], name: &[u8]) -> bool {
    // `reached[n]`: the pattern so far matches the first n bytes of the name.
    let mut reached = vec![false; name.len() + 1];
    reached[0] = true;
    for &symbol in pattern {
        if symbol == b'*' {
            (1..reached.len()).for_each(|end| reached[end] |= reached[end - 1]);
        } else {
            for (index, &byte) in name.iter().enumerate().rev() {
                reached[index + 1] = reached[index] && (symbol == b'?' || symbol == byte);
            }
            reached[0] = false;
        }
    }
    reached[name.len()]
}

#[cfg(test)]
mod tests {
    use super::look_up;

    fn keys(text: &str, name: &str) -> Vec<String> {
        look_up(text, name).acceptable.into_iter().map(|key| key.base64).collect()
    }

    #[test]
    fn host_patterns() {
        for (hosts, name, fits) in [
            ("web1,10.0.0.1", "10.0.0.1", true),
            ("WEB1", "Web1", true),
            ("web1", "web10", false),
            ("web1", "[web1]:2222", false),
            ("[web?]:22*", "[web1]:2222", true),
            ("*.example.org,!db.*", "web.example.org", true),
            ("*.example.org,!db.*", "db.example.org", false),
            ("!db", "web", false),
            ("|1|brjy6Y03QrIhL2e9BL8GZW41XwY=|/Pdrwmb/xMV+4DqzbsW0b/185eY=", "web1", true),
            ("|1|brjy6Y03QrIhL2e9BL8GZW41XwY=|/Pdrwmb/xMV+4DqzbsW0b/185eY=", "web2", false),
        ] {
            assert_eq!(
                !keys(&format!("{hosts}\tssh-ed25519\tAAAA a comment"), name).is_empty(),
                fits,
                "{hosts} {name}"
            );
        }
    }

    #[test]
    fn a_revoked_key_is_never_acceptable_wherever_its_line_stands() {
        let text = "web ssh-ed25519 AAAA\n# web ssh-rsa CCCC\nweb ssh-ed25519 BBBB\r\n@revoked * ssh-ed25519 AAAA";
        assert_eq!(keys(text, "web"), ["BBBB"]);
        assert!(look_up(text, "web").has_revoked);
    }

    #[test]
    fn an_authority_is_no_host_key() {
        let found =
            look_up("@cert-authority * ssh-ed25519 AAAA\n@other web ssh-ed25519 BBBB\nweb", "web");
        assert!(found.has_authority && found.acceptable.is_empty());
    }
}
