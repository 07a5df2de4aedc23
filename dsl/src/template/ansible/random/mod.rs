//! `random` and `shuffle`. With a seed they give what Python gives, since fleets use them to
//! spread cron jobs and the like.

mod twister;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use rand_mt::Mt;

use crate::template::dispatch::prepare;
use crate::template::long_range::LongRange;
use crate::template::{Accepts, Call, Function, Result, iterate};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("random", random).accepting(Accepts::Lazy),
    Function::new("shuffle", shuffle).accepting(Accepts::Partial),
];

/// Python's generator if there is a seed, and otherwise the system's, which is fit for passwords.
pub struct Random(Option<Box<Mt>>);

impl Random {
    pub fn new(seed: Option<&Value>) -> Result<Self> {
        Ok(Self(seed.map(twister::seeded).transpose()?.map(Box::new)))
    }

    fn word(&mut self) -> Result<u32> {
        match &mut self.0 {
            Some(twister) => Ok(twister.next_u32()),
            None => getrandom::u32().map_err(|cause| format!("no random bytes: {cause}").into()),
        }
    }

    /// Draws as many bits as the bound has until they fall below it. The bound is not zero.
    fn below(&mut self, bound: &BigUint) -> Result<BigUint> {
        let bits = bound.bits();
        loop {
            let word = |low| Ok(self.word()? >> 32_u64.saturating_sub(bits - low));
            let number = BigUint::new((0..bits).step_by(32).map(word).collect::<Result<_>>()?);
            if number < *bound {
                return Ok(number);
            }
        }
    }

    fn index(&mut self, length: usize) -> Result<usize> {
        Ok(self.below(&length.into())?.to_usize().unwrap_or_default())
    }

    pub fn choice<'a, T>(&mut self, items: &'a [T]) -> Result<&'a T> {
        if items.is_empty() {
            return Err("Cannot choose from an empty sequence".into());
        }
        Ok(&items[self.index(items.len())?])
    }

    pub fn text(&mut self, alphabet: &str, length: usize) -> Result<String> {
        let alphabet: Vec<char> = alphabet.chars().collect();
        (0..length).map(|_| self.choice(&alphabet)).collect()
    }

    fn in_range(&mut self, start: &BigInt, end: &BigInt, step: &BigInt) -> Result<BigInt> {
        let count = (end - start).div_ceil(step);
        if !count.is_positive() {
            return Err(format!("empty range for randrange() ({start}, {end}, {step})").into());
        }
        Ok(start + step * BigInt::from(self.below(count.magnitude())?))
    }
}

fn random(call: &Call) -> Result<Value> {
    let [start, step, seed] = call.arguments(["start", "step", "seed"])?;
    let seed = seed.given().map(|seed| prepare(seed, Accepts::Finished)).transpose()?;
    let mut random = Random::new(seed.as_deref())?;
    if let Some(range) = call.input.as_object::<LongRange>() {
        return Ok(random.in_range(&range.start, &range.stop, &range.step)?.into());
    }
    let input = prepare(call.input, Accepts::Partial)?;
    if let Some(end) = input.as_integer() {
        let step = Some(step.integer_or(1)?).filter(|step| !step.is_zero()).unwrap_or(1.into());
        return Ok(random.in_range(&start.integer_or(0)?, &end, &step)?.into());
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
    if !matches!(call.input.type_name(), "str" | "list" | "tuple" | "dict") {
        return Ok(call.input.clone());
    }
    let items = iterate(call.input)?;
    let mut random = Random::new(seed.given().filter(|seed| seed.is_truthy()))?;
    let mut items = items.to_vec();
    for last in (1..items.len()).rev() {
        items.swap(last, random.index(last + 1)?);
    }
    Ok(items.into())
}
