//! `random` and `shuffle`. With a seed they give what Python gives, since fleets use them to
//! spread cron jobs and the like.

mod twister;

use crate::template::dispatch::prepare;
use crate::template::long_range::LongRange;
use crate::template::{Accepts, Call, Function, Result, iterate};
use crate::value::Value;
use twister::Twister;

pub const FILTERS: &[Function] = &[
    Function::new("random", random).accepting(Accepts::Lazy),
    Function::new("shuffle", shuffle).accepting(Accepts::Partial),
];

/// Python's generator if there is a seed, and otherwise the system's, which is fit for passwords.
pub struct Random(Option<Box<Twister>>);

impl Random {
    pub fn new(seed: Option<&Value>) -> Result<Self> {
        Ok(Self(seed.map(Twister::new).transpose()?.map(Box::new)))
    }

    fn word(&mut self) -> Result<u32> {
        match &mut self.0 {
            Some(twister) => Ok(twister.next_word()),
            None => getrandom::u32().map_err(|cause| format!("no random bytes: {cause}").into()),
        }
    }

    /// Draws as many bits as the bound has until they fall below it. The bound is not zero.
    fn below(&mut self, bound: u128) -> Result<u128> {
        let bits = u128::BITS - bound.leading_zeros();
        loop {
            let mut number = 0;
            for low in (0..bits).step_by(32) {
                number |= u128::from(self.word()? >> 32_u32.saturating_sub(bits - low)) << low;
            }
            if number < bound {
                return Ok(number);
            }
        }
    }

    pub fn choice<'a, T>(&mut self, items: &'a [T]) -> Result<&'a T> {
        if items.is_empty() {
            return Err("Cannot choose from an empty sequence".into());
        }
        Ok(&items[self.below(items.len() as u128)? as usize])
    }

    pub fn text(&mut self, alphabet: &str, length: usize) -> Result<String> {
        let alphabet: Vec<char> = alphabet.chars().collect();
        (0..length).map(|_| self.choice(&alphabet)).collect()
    }

    fn in_range(&mut self, start: i128, end: i128, step: i128) -> Result<i128> {
        if end.cmp(&start) != step.cmp(&0) {
            return Err(format!("empty range for randrange() ({start}, {end}, {step})").into());
        }
        let steps = self.below(end.abs_diff(start).div_ceil(step.unsigned_abs()))?;
        Ok(start.wrapping_add(step.wrapping_mul(steps as i128)))
    }
}

fn random(call: &Call) -> Result<Value> {
    let [start, step, seed] = call.arguments(["start", "step", "seed"])?;
    let seed = seed.given().map(|seed| prepare(seed, Accepts::Finished)).transpose()?;
    let mut random = Random::new(seed.as_deref())?;
    if let Some(range) = call.input.as_object::<LongRange>() {
        return Ok(random.in_range(range.start, range.stop, range.step)?.into());
    }
    let input = prepare(call.input, Accepts::Partial)?;
    if let Some(end) = input.as_int() {
        let step = Some(step.int_or(1)?).filter(|&step| step != 0).unwrap_or(1);
        return Ok(random.in_range(start.int_or(0)?, end, step)?.into());
    }
    if input.as_map().is_some() {
        return Err("random cannot choose from a dictionary: use its keys or values".into());
    }
    let items = iterate(&input).map_err(|_| "random can only be used on sequences and integers")?;
    if start.flag_or(false) || step.flag_or(false) {
        return Err("start and step can only be used with integer values".into());
    }
    random.choice(&items).cloned()
}

fn shuffle(call: &Call) -> Result<Value> {
    let [seed] = call.arguments(["seed"])?;
    let Ok(items) = iterate(call.input) else { return Ok(call.input.clone()) };
    let mut random = Random::new(seed.given().filter(|seed| seed.is_truthy()))?;
    let mut items = items.to_vec();
    for last in (1..items.len()).rev() {
        items.swap(last, random.below(last as u128 + 1)? as usize);
    }
    Ok(items.into())
}
