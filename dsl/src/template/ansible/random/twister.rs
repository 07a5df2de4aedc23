//! MT19937, seeded as Python's `random.Random(seed)` seeds it.

use pycompat::set::HASH_MODULUS;
use sha2::{Digest, Sha512};

use crate::template::Result;
use crate::value::Value;

const SIZE: usize = 624;
const SHIFT: usize = 397;

pub struct Twister {
    state: [u32; SIZE],
    next: usize,
}

impl Twister {
    pub fn new(seed: &Value) -> Result<Self> {
        let number = match (seed, seed.as_integer()) {
            (_, Some(number)) => number.magnitude().to_bytes_be(),
            (Value::Float(number), _) => float_hash(*number).to_be_bytes().to_vec(),
            (Value::Str(text), _) => {
                let bytes = pycompat::codec::to_bytes(text);
                [&*bytes, &Sha512::digest(&bytes)].concat()
            }
            _ => return Err(format!("a {} cannot be a seed", seed.type_name()).into()),
        };
        let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let mut key: Vec<u32> = number.rchunks(4).map(word).collect();
        while key.len() > 1 && key.pop_if(|word| *word == 0).is_some() {}
        Ok(Self::from_key(&key))
    }

    fn from_key(key: &[u32]) -> Self {
        let scramble = |word: u32, factor: u32| (word ^ word >> 30).wrapping_mul(factor);
        let mut state = [19_650_218_u32; SIZE];
        for index in 1..SIZE {
            state[index] = scramble(state[index - 1], 1_812_433_253).wrapping_add(index as u32);
        }
        let mut indexes = (1..SIZE).cycle();
        let words = key.iter().enumerate().cycle().take(SIZE.max(key.len()));
        for ((place, word), index) in words.zip(&mut indexes) {
            let mixed = state[index] ^ scramble(state[index - 1], 1_664_525);
            state[index] = mixed.wrapping_add(*word).wrapping_add(place as u32);
            if index == SIZE - 1 {
                state[0] = state[index];
            }
        }
        for index in indexes.take(SIZE - 1) {
            let mixed = state[index] ^ scramble(state[index - 1], 1_566_083_941);
            state[index] = mixed.wrapping_sub(index as u32);
            if index == SIZE - 1 {
                state[0] = state[index];
            }
        }
        state[0] = 1 << 31;
        Self { state, next: 0 }
    }

    pub fn next_word(&mut self) -> u32 {
        let (index, after) = (self.next, (self.next + 1) % SIZE);
        let joined = self.state[index] & 0x8000_0000 | self.state[after] & 0x7fff_ffff;
        let mut word =
            self.state[(index + SHIFT) % SIZE] ^ joined >> 1 ^ ((joined & 1) * 0x9908_b0df);
        (self.state[index], self.next) = (word, after);
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }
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
