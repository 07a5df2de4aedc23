//! Base64, digests and UUIDs.

use base64::Engine;
use base64::alphabet;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD, URL_SAFE};
use pycompat::codec::{self, Codec};
use sha2::Digest;

use crate::template::{Call, Function, Result, python};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("b64decode", b64decode),
    Function::new("b64encode", b64encode),
    Function::new("checksum", digest_filter::<sha1::Sha1>),
    Function::new("hash", hash),
    Function::new("md5", digest_filter::<md5::Md5>),
    Function::new("sha1", digest_filter::<sha1::Sha1>),
    Function::new("to_uuid", to_uuid),
];

fn b64encode(call: &Call) -> Result<Value> {
    let [encoding, urlsafe] = call.arguments(["encoding", "urlsafe"])?;
    let bytes = Codec::named(encoding.str_or("utf-8")?)?.encode(&python::text(call.input)?)?;
    Ok(if urlsafe.flag_or(false) { URL_SAFE } else { STANDARD }.encode(bytes).into())
}

fn b64decode(call: &Call) -> Result<Value> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let [encoding, urlsafe] = call.arguments(["encoding", "urlsafe"])?;
    let mut text = python::text(call.input)?;
    if urlsafe.flag_or(false) {
        text = text.replace('-', "+").replace('_', "/").into();
    }
    let bytes = LENIENT.decode(base64_digits(&text)?).map_err(|error| error.to_string())?;
    Ok(Codec::named(encoding.str_or("utf-8")?)?.decode(&bytes)?.into())
}

/// Python skips whatever is no digit, and stops at the first padding that completes a group.
fn base64_digits(text: &str) -> Result<Vec<u8>> {
    let (mut digits, mut padding) = (Vec::with_capacity(text.len()), 0);
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/') {
            digits.push(byte);
            padding = 0;
        } else if byte == b'=' && digits.len() % 4 >= 2 {
            padding += 1;
            if digits.len() % 4 + padding == 4 {
                return Ok(digits);
            }
        }
    }
    if digits.len().is_multiple_of(4) { Ok(digits) } else { Err("Incorrect padding".into()) }
}

fn digest<D: Digest>(text: &str) -> Value {
    hex::encode(D::digest(codec::to_bytes(text))).into()
}

fn digest_filter<D: Digest>(call: &Call) -> Result<Value> {
    call.arguments([])?;
    Ok(digest::<D>(&python::text(call.input)?))
}

fn hash(call: &Call) -> Result<Value> {
    let [name] = call.arguments(["hashtype"])?;
    let name = name.str_or("sha1")?;
    let digest = match name.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
        "md5" => digest::<md5::Md5>,
        "sha1" => digest::<sha1::Sha1>,
        "sha224" => digest::<sha2::Sha224>,
        "sha256" => digest::<sha2::Sha256>,
        "sha384" => digest::<sha2::Sha384>,
        "sha512" => digest::<sha2::Sha512>,
        "sha512224" => digest::<sha2::Sha512_224>,
        "sha512256" => digest::<sha2::Sha512_256>,
        "sha3224" => digest::<sha3::Sha3_224>,
        "sha3256" => digest::<sha3::Sha3_256>,
        "sha3384" => digest::<sha3::Sha3_384>,
        "sha3512" => digest::<sha3::Sha3_512>,
        "blake2b" => digest::<blake2::Blake2b512>,
        "blake2s" => digest::<blake2::Blake2s256>,
        _ => return Err(format!("unsupported hash type {name}").into()),
    };
    Ok(digest(&python::text(call.input)?))
}

/// A UUID of version 5.
fn to_uuid(call: &Call) -> Result<Value> {
    let [namespace] = call.arguments(["namespace"])?;
    let namespace = namespace.or("361E6D51-FAEC-444A-9079-341386DA8E2E").to_string();
    let digits = namespace.trim_start_matches("urn:uuid:").replace(['{', '}', '-'], "");
    let mut prefix = [0; 16];
    hex::decode_to_slice(digits, &mut prefix)
        .map_err(|_| format!("Invalid value '{namespace}' for 'namespace': it is not a UUID"))?;

    let name = python::text(call.input)?;
    let mut id =
        sha1::Sha1::new().chain_update(prefix).chain_update(codec::to_bytes(&name)).finalize();
    id[6] = id[6] & 0x0f | 0x50;
    id[8] = id[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex::encode(&id[part])).join("-").into())
}
