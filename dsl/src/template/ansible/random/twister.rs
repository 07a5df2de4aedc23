//! How Python's `random.Random(seed)` seeds its Mersenne Twister.

use num_bigint::BigUint;
use pycompat::set::HASH_MODULUS;
use rand_mt::Mt;
use sha2::{Digest, Sha512};

use crate::template::Result;
use crate::value::Value;

pub fn seeded(seed: &Value) -> Result<Mt> {
    let number = match (seed, seed.as_integer()) {
        (_, Some(number)) => number.magnitude().clone(),
        (Value::Float(number), _) => float_hash(*number).cast_unsigned().into(),
        (Value::Str(text), _) => {
            let bytes = pycompat::codec::to_bytes(text);
            BigUint::from_bytes_be(&[&*bytes, &Sha512::digest(&bytes)].concat())
        }
        _ => return Err(format!("a {} cannot be a seed", seed.type_name()).into()),
    };
    let key = number.to_u32_digits();
    Ok(Mt::new_with_key(if key.is_empty() { vec![0] } else { key }))
}

/// Python's `hash` of a float: its exact value, modulo a prime.
fn float_hash(number: f64) -> i64 {
    if number == 0.0 {
        return 0;
    }
    let bits = number.to_bits();
    let mantissa = i128::from(bits & ((1 << 52) - 1) | 1 << 52);
    let exponent = (bits >> 52 & 0x7ff) as i32 - 1075;
    let size = (mantissa << exponent.rem_euclid(61)) % HASH_MODULUS;
    pycompat::set::hash(if number < 0.0 { -size } else { size })
}
