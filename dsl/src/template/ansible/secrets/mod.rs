//! Password hashes, vault texts and masking.

mod crypt;

use std::sync::Arc;

use pycompat::codec;

pub use crypt::{HashOptions, HashScheme};

use crate::secrets;
use crate::template::{Accepts, Argument, Call, Function, Result, deadline};
use crate::value::Value;
use crate::vault::{self, IdMatch, Secret, Vault};

pub const FILTERS: &[Function] = &[
    Function::new("mask_secrets", mask_secrets),
    Function::new("password_hash", password_hash),
    Function::new("register_secret", register_secret),
    Function::new("unvault", unvault).accepting(Accepts::Missing),
    Function::new("vault", vault),
];

pub const TESTS: &[Function] =
    &[Function::new("vault_encrypted", is_vault_encrypted).accepting(Accepts::Missing)];

fn mask_secrets(call: &Call) -> Result<Value> {
    let [placeholder] = call.arguments(["mask_placeholder"])?;
    Ok(secrets::mask_with(placeholder.str_or(secrets::PLACEHOLDER)?, call.subject().str()?)
        .as_ref()
        .into())
}

fn register_secret(call: &Call) -> Result<Value> {
    let [action] = call.arguments(["validation_action"])?;
    let fault = match call.input.as_str() {
        None => Some("Secret must be a string"),
        Some(text) if text.trim().is_empty() => {
            Some("Secret must not be empty after trimming whitespace")
        }
        Some(_) => None,
    };
    match (action.str_or("error")?, fault) {
        ("error" | "warn" | "ignore", None) => secrets::register_all(call.input),
        ("error", Some(fault)) => return Err(fault.into()),
        ("warn", Some(fault)) => call.renderer.warn(fault),
        ("ignore", Some(_)) => {}
        (other, _) => {
            return Err(format!(
                "validation_action must be one of error, warn, ignore, not '{other}'"
            )
            .into());
        }
    }
    Ok(call.input.clone())
}

fn is_vault_encrypted(call: &Call) -> Result<Value> {
    call.arguments([])?;
    Ok(call.input.present()?.vault_text().is_some().into())
}

fn secret(password: Argument, id: Argument) -> Result<Secret> {
    Ok(Secret::new(id.str_or("filter_default")?, codec::to_bytes(password.str()?)))
}

fn vault(call: &Call) -> Result<Value> {
    let [password, salt, id, wrap] =
        call.arguments(["secret", "salt", "vault_id", "wrap_object"])?;
    let secret = secret(password, id)?;
    let salt = salt.given().map(Value::to_string);
    if salt.as_deref() == Some("") {
        return Err("the salt is empty".into());
    }
    secrets::register(call.subject().str()?);
    let plaintext = codec::to_bytes(call.subject().str()?);
    let sealed = secret.encrypt(&plaintext, salt.as_deref().map(str::as_bytes));
    let sealed = sealed.map_err(|cause| format!("Unable to encrypt: {cause}"))?;
    if wrap.flag_or(false) {
        return Ok(Arc::new(Vault::new(vec![secret], IdMatch::Prefer)).value(&sealed));
    }
    Ok(sealed.into())
}

fn unvault(call: &Call) -> Result<Value> {
    let [password, id] = call.arguments(["secret", "vault_id"])?;
    let keys = Vault::new(vec![secret(password, id)?], IdMatch::Prefer);
    let text = call.input.vault_text().map_or_else(|| call.subject().str(), Ok)?;
    if !vault::is_encrypted(text.as_bytes()) {
        return Ok(call.input.clone());
    }
    let bytes =
        keys.decrypt(text.as_bytes()).map_err(|cause| format!("Unable to decrypt: {cause}"))?;
    let plaintext = codec::from_vec(bytes);
    secrets::register(&plaintext);
    Ok(plaintext.into())
}

/// A count that may be spelled as a string. Zero is "not given".
fn count(argument: Argument) -> Result<Option<u32>> {
    let Some(value) = argument.value.filter(|value| value.is_truthy()) else { return Ok(None) };
    let count = value.to_string().parse();
    count.map(Some).map_err(|_| format!("{} must be a positive integer", argument.name).into())
}

fn password_hash(call: &Call) -> Result<Value> {
    let [name, salt, salt_size, rounds, ident] =
        call.arguments(["hashtype", "salt", "salt_size", "rounds", "ident"])?;
    let name = name.str_or("sha512")?;
    let scheme = HashScheme::named(name).ok_or_else(|| {
        if !call.renderer.release().reworded_filter_errors && !crypt::is_known_to_passlib(name) {
            return format!("passlib does not support '{name}' algorithm");
        }
        let known = "md5, blowfish, sha256, sha512";
        format!("{name} is not in the list of supported passlib algorithms: {known}")
    })?;
    let salt = match salt.value.filter(|salt| salt.is_truthy()) {
        Some(salt) => scheme.salt_for(&salt.to_string(), call.renderer.release())?,
        None => scheme.random_salt(count(salt_size)?)?,
    };
    let ident = ident.given().map(Value::to_string);
    let (password, rounds) = (call.subject().text()?.clone(), count(rounds)?);
    let hash = deadline::detached(move || {
        scheme.hash(&password, &HashOptions { salt: &salt, rounds, ident: ident.as_deref() })
    });
    Ok(hash??.into())
}
