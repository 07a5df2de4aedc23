//! Python's `<`.

use std::cmp::Ordering;

use super::{TimeDelta, Value};

impl Value {
    /// The order of two values, or the names of the first two types in them that have none.
    pub(crate) fn order(&self, other: &Self) -> Result<Ordering, [&'static str; 2]> {
        let order = match (self, other) {
            (Self::Str(a), Self::Str(b)) => Some(a.cmp(b)),
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::List(a), Self::List(b)) | (Self::Tuple(a), Self::Tuple(b)) => {
                return match a.iter().zip(b.iter()).find(|(a, b)| a != b) {
                    Some((a, b)) => a.order(b),
                    None => Ok(a.len().cmp(&b.len())),
                };
            }
            (Self::Date(a), Self::Date(b)) => Some(a.cmp(b)),
            (Self::DateTime(a), Self::DateTime(b)) => a.since(b).map(|delta| delta.micros.cmp(&0)),
            (Self::Object(_), Self::Object(_)) => (self.as_object::<TimeDelta>())
                .zip(other.as_object::<TimeDelta>())
                .map(|(a, b)| a.micros.cmp(&b.micros)),
            _ => self.order_numbers(other),
        };
        order.ok_or_else(|| [self.type_name(), other.type_name()])
    }
}
