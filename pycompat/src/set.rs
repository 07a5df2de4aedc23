//! The order in which CPython lists a set of integers.
//!
//! It is an accident of the hash table, but the same on every run, so files that were rendered
//! from a set of ports or ids depend on it. A set of strings has no such order.

const SMALLEST_TABLE: usize = 8;
const LINEAR_PROBES: usize = 9;
/// Python hashes numbers modulo this prime.
pub const HASH_MODULUS: i128 = (1 << 61) - 1;

/// Python's `hash(number)`.
pub fn hash(number: i128) -> i64 {
    match (number % HASH_MODULUS) as i64 {
        -1 => -2,
        hash => hash,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Empty,
    Removed,
    Holds(i128),
}

#[derive(Clone)]
pub struct IntSet {
    slots: Vec<Slot>,
    /// The slots that are not empty.
    filled: usize,
    len: usize,
}

impl FromIterator<i128> for IntSet {
    fn from_iter<I: IntoIterator<Item = i128>>(numbers: I) -> Self {
        let mut set = Self::larger_than(0);
        numbers.into_iter().for_each(|number| set.insert(number));
        set
    }
}

impl IntSet {
    fn larger_than(size: usize) -> Self {
        let size = (size + 1).next_power_of_two().max(SMALLEST_TABLE);
        Self { slots: vec![Slot::Empty; size], filled: 0, len: 0 }
    }

    pub fn iter(&self) -> impl Iterator<Item = i128> {
        self.slots.iter().filter_map(|slot| match slot {
            Slot::Holds(number) => Some(*number),
            _ => None,
        })
    }

    fn mask(&self) -> usize {
        self.slots.len() - 1
    }

    /// The slot that holds the number, or else the one that it would go into.
    fn find(&self, number: i128) -> Result<usize, usize> {
        let mut perturbation = hash(number) as u64;
        let mut start = perturbation as usize & self.mask();
        let mut reusable = None;
        loop {
            let run = if start + LINEAR_PROBES <= self.mask() { LINEAR_PROBES } else { 0 };
            for index in start..=start + run {
                match self.slots[index] {
                    Slot::Empty => return Err(reusable.unwrap_or(index)),
                    Slot::Removed => reusable = Some(index),
                    Slot::Holds(held) if held == number => return Ok(index),
                    Slot::Holds(_) => {}
                }
            }
            perturbation >>= 5;
            start = (start * 5 + 1).wrapping_add(perturbation as usize) & self.mask();
        }
    }

    fn contains(&self, number: i128) -> bool {
        self.find(number).is_ok()
    }

    fn place(&mut self, number: i128) {
        if let Err(index) = self.find(number) {
            self.filled += usize::from(self.slots[index] == Slot::Empty);
            self.len += 1;
            self.slots[index] = Slot::Holds(number);
        }
    }

    fn is_crowded_with(&self, more: usize) -> bool {
        (self.filled + more) * 5 >= self.mask() * 3
    }

    fn insert(&mut self, number: i128) {
        self.place(number);
        if self.is_crowded_with(0) {
            self.grow();
        }
    }

    fn remove(&mut self, number: i128) -> bool {
        let Ok(index) = self.find(number) else { return false };
        self.slots[index] = Slot::Removed;
        self.len -= 1;
        true
    }

    fn grow(&mut self) {
        self.resize(self.len * if self.len > 50_000 { 2 } else { 4 });
    }

    fn resize(&mut self, size: usize) {
        let old = std::mem::replace(self, Self::larger_than(size));
        old.iter().for_each(|number| self.place(number));
    }

    fn merge(mut self, other: &Self) -> Self {
        if self.is_crowded_with(other.len) {
            self.resize((self.len + other.len) * 2);
        }
        if self.filled == 0 && self.mask() == other.mask() && other.filled == other.len {
            return other.clone();
        }
        other.iter().for_each(|number| self.insert(number));
        self
    }

    /// Python's copy, which may have another size and so another order.
    fn copy(&self) -> Self {
        Self::larger_than(0).merge(self)
    }

    pub fn union(&self, other: &Self) -> Self {
        self.copy().merge(other)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let (small, large) = if other.len > self.len { (self, other) } else { (other, self) };
        small.iter().filter(|&number| large.contains(number)).collect()
    }

    pub fn difference(&self, other: &Self) -> Self {
        if self.len / 4 <= other.len {
            return self.iter().filter(|&number| !other.contains(number)).collect();
        }
        let mut rest = self.copy();
        for number in other.iter() {
            rest.remove(number);
        }
        if rest.filled - rest.len > rest.mask() / 4 {
            rest.grow();
        }
        rest
    }

    pub fn symmetric_difference(&self, other: &Self) -> Self {
        let mut result = other.copy();
        for number in self.iter() {
            if !result.remove(number) {
                result.insert(number);
            }
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::IntSet;

    #[test]
    fn lists_in_the_order_of_python() {
        let set = |numbers: &[i128]| numbers.iter().copied().collect::<IntSet>();
        let union = set(&[100, 8, 3, 17]).union(&set(&[64, -1, 1000]));
        assert_eq!(union.iter().collect::<Vec<_>>(), [64, 17, 3, 100, 8, 1000, -1]);
        let either = set(&[80, 443, 22]).symmetric_difference(&set(&[22, 8080, 25]));
        assert_eq!(either.iter().collect::<Vec<_>>(), [8080, 80, 25, 443]);
    }
}
