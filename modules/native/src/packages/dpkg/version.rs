//! The order of Debian's version numbers, as deb-version(7) defines it.

use std::cmp::Ordering;

pub fn compare(left: &str, right: &str) -> Ordering {
    let parts = split(left).into_iter().zip(split(right));
    parts.fold(Ordering::Equal, |order, (left, right)| order.then(compare_part(left, right)))
}

/// The epoch, the upstream version and the revision.
fn split(version: &str) -> [&str; 3] {
    let (epoch, rest) = version.split_once(':').unwrap_or(("", version));
    let (upstream, revision) = rest.rsplit_once('-').unwrap_or((rest, ""));
    [epoch, upstream, revision]
}

fn compare_part(mut left: &str, mut right: &str) -> Ordering {
    while !left.is_empty() || !right.is_empty() {
        let order = next_key(&mut left).cmp(&next_key(&mut right));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// Takes a run of other characters and a run of digits, in a form that sorts rightly.
fn next_key<'a>(rest: &mut &'a str) -> (Vec<i32>, usize, &'a str) {
    let is_digit = |character: char| character.is_ascii_digit();
    let (word, tail) = rest.split_at(rest.find(is_digit).unwrap_or(rest.len()));
    let (digits, tail) = tail.split_at(tail.find(|it| !is_digit(it)).unwrap_or(tail.len()));
    *rest = tail;
    let weight = |byte: u8| match byte {
        b'~' => -1,
        _ if byte.is_ascii_alphabetic() => i32::from(byte),
        _ => i32::from(byte) + 256,
    };
    let digits = digits.trim_start_matches('0');
    (word.bytes().map(weight).chain([0]).collect(), digits.len(), digits)
}

#[cfg(test)]
mod tests {
    use super::compare;

    #[test]
    fn versions_sort_as_dpkg_sorts_them() {
        let rising = ["1~~", "1~rc1", "1", "1-1", "1-1+b1", "1a", "1+b", "1.2", "1.10", "9", "1:0"];
        for (place, left) in rising.iter().enumerate() {
            for (other, right) in rising.iter().enumerate() {
                assert_eq!(compare(left, right), place.cmp(&other), "{left} and {right}");
            }
        }
        assert!(compare("0:1.01-0", "1.1").is_eq());
    }
}
