//! Walks ahead of each host that waits for a distant answer, and has its next tasks asked early.

use std::collections::HashMap;
use std::sync::Arc;

use connect::{Lead, SendingAhead};
use dsl::guess;
use dsl::inventory::HostId;
use dsl::model::Meta;
use dsl::parser::Parser;
use engine_core::{Dispatch, Effect};
use execute::{Prospect, Scout, Services};
use strategy::{Outlook, Strategy};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::task::AbortOnDropHandle;

/// How many tasks are looked at behind one lead, most of which may be skipped.
const FARTHEST: usize = 256;

pub(super) struct Scouts {
    services: Arc<Services>,
    parser: Arc<Parser>,
    leads: UnboundedReceiver<Lead>,
    /// A host's new scout takes the place of its last.
    out: HashMap<HostId, AbortOnDropHandle<Option<()>>>,
}

impl Scouts {
    pub fn new(services: Arc<Services>, parser: Parser) -> Self {
        let leads = match services.means.rehearsal {
            // A scout has means of its own, which are not behind the fence.
            Some(_) => tokio::sync::mpsc::unbounded_channel().1,
            None => services.means.connections.traffic().leads(),
        };
        Self { services, parser: parser.into(), leads, out: HashMap::new() }
    }

    pub async fn next_lead(&mut self) -> Option<Lead> {
        self.leads.recv().await
    }

    pub async fn send_out(&mut self, lead: Lead, strategy: &Strategy<'_>) -> Option<()> {
        let host = strategy.state().world.inventory.find(lead.target().name())?;
        let outlook = strategy.outlook(host)?;
        let scout = Scout::new(&self.services, lead, &outlook.current);
        let walk = AbortOnDropHandle::new(tokio::spawn(walk(scout, outlook, self.parser.clone())));
        match self.services.means.connections.traffic().sending_ahead {
            // A host nearby would answer before the scout had got far.
            SendingAhead::Always => walk.await.ok()?,
            _ => self.out.insert(host, walk).map(drop),
        }
    }
}

async fn walk(mut scout: Scout, mut outlook: Outlook, parser: Arc<Parser>) -> Option<()> {
    for _ in 0..FARTHEST {
        let dispatch = outlook.advance().filter(|_| scout.is_of_use())?;
        match scout.foresee(&dispatch).await {
            Prospect::Known(effects) => {
                guess::over(async { take_in(effects, &dispatch, &mut outlook, &parser) }).await?
            }
            Prospect::Open => {}
            Prospect::Barrier => break,
        }
        tokio::task::yield_now().await;
    }
    Some(())
}

/// `None` for an effect that only the strategy can follow.
fn take_in(
    effects: Vec<Effect>,
    Dispatch { host, task, .. }: &Dispatch,
    outlook: &mut Outlook,
    parser: &Parser,
) -> Option<()> {
    let mut included = Vec::new();
    for effect in effects {
        match effect {
            Effect::Facts(_) | Effect::Variables(..) => {
                effect.set_variables(&mut outlook.world, *host)
            }
            Effect::Include { request, .. } => included
                .push(parser.include(&mut outlook.play, &outlook.world, task, &request).ok()?.node),
            Effect::Meta(Meta::FlushHandlers) if !outlook.has_notifications() => {}
            Effect::Meta(Meta::Noop) | Effect::Stats { .. } => {}
            _ => return None,
        }
    }
    outlook.splice(included);
    Some(())
}
