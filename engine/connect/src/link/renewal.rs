//! A link whose agent is not what a new one would be.

use engine_core::lock;
use wire::protocol::ToAgent;
use wire::queue;

use super::Link;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Age {
    #[default]
    Current,
    Outdated,
    /// No other login could be made, so it serves as it is.
    CarryingOn,
    /// It only finishes what it has begun.
    Replaced,
    Dismissed,
}

impl Link {
    pub fn note_outdated(&self) {
        let age = &mut lock(&self.requests).age;
        if *age == Age::Current {
            *age = Age::Outdated;
        }
    }

    pub fn takes_tasks(&self) -> bool {
        self.is_up() && matches!(lock(&self.requests).age, Age::Current | Age::CarryingOn)
    }

    /// Whether its agent has had cause to turn a request away.
    pub fn was_outdated(&self) -> bool {
        lock(&self.requests).age != Age::Current
    }

    pub fn carry_on(&self) {
        self.send(ToAgent::CarryOn);
        lock(&self.requests).age = Age::CarryingOn;
    }

    pub fn note_replaced(&self) {
        lock(&self.requests).age = Age::Replaced;
        self.dismiss_if_spent();
    }

    /// It then stays until the run ends, even if it is replaced.
    pub fn note_place(&self, take_back: queue::Request) {
        lock(&self.requests).place = Some(take_back);
    }

    pub fn place(&self) -> Option<queue::Request> {
        lock(&self.requests).place.clone()
    }

    pub(super) fn dismiss_if_spent(&self) {
        let mut requests = lock(&self.requests);
        if requests.age == Age::Replaced && requests.open.is_empty() && requests.place.is_none() {
            requests.age = Age::Dismissed;
            self.say_goodbye();
        }
    }
}
