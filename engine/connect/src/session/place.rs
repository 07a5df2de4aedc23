//! The run's place in a host's queue, as that host's sessions share it.

use std::sync::{Arc, Mutex};

use engine_core::lock;
use futures_util::future::BoxFuture;
use wire::queue::{Request, Turn};

use super::Session;
use crate::link::Link;
use crate::{LinkError, Result};

/// One for all the sessions of a machine.
pub(crate) type SharedPlace = Arc<Mutex<Option<Arc<Place>>>>;

pub(crate) struct Place {
    session: Session,
    /// Takes the place back.
    request: Request,
    /// Or why the place is lost for good.
    held: tokio::sync::Mutex<Result<Held>>,
}

#[derive(Clone)]
struct Held {
    /// The link whose agent has taken the place.
    link: Option<Arc<Link>>,
    turn: Turn,
}

impl Session {
    /// From now on no request of any session goes to this host unless the run has its place there.
    /// The future takes the place back with `request` as soon as a link drops, task or no task.
    pub fn guard_place(&self, turn: Turn, request: Request) -> impl Future<Output = ()> + use<> {
        let session = Self { place: Arc::default(), ..self.clone() };
        let held = tokio::sync::Mutex::new(Ok(Held::new(&session, &request, turn)));
        let place = Arc::new(Place { session, request, held });
        *lock(&self.place) = Some(place.clone());
        async move {
            while let Ok(Held { link: Some(link), .. }) = place.keep().await {
                link.ended().await;
            }
        }
    }

    /// Makes the tasks on `link` hold the place, if the run has one here.
    pub(super) async fn enlist(&self, link: &Link) -> Result<()> {
        let place = lock(&self.place).clone();
        if let Some(place) = place {
            link.enlist(place.keep().await?.turn);
        }
        Ok(())
    }

    /// The turn in which a `raw` command runs, if the run queues.
    pub(crate) async fn turn(&self) -> Result<Option<Turn>> {
        let Some(place) = lock(&self.place).clone() else { return Ok(None) };
        let turn = self.queue(place.request.clone()).await?.into_held();
        turn.map(Some).map_err(LinkError::Failed)
    }
}

impl Place {
    // Boxed, because it asks through a session and every session asks it.
    fn keep(&self) -> BoxFuture<'_, Result<Held>> {
        Box::pin(async {
            let mut held = self.held.lock().await;
            if !held.clone()?.link.is_some_and(|link| link.is_up()) {
                let turn = self.session.queue(self.request.clone()).await?.into_held();
                *held = turn
                    .map(|turn| Held::new(&self.session, &self.request, turn))
                    .map_err(LinkError::Failed);
            }
            held.clone()
        })
    }
}

impl Held {
    fn new(session: &Session, take_back: &Request, turn: Turn) -> Self {
        let link = session.agent.latest_link().inspect(|link| link.note_place(take_back.clone()));
        Self { link, turn }
    }
}
