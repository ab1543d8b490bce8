//! The threads that decide. An engine cannot be shared, so each has its own, and takes up new rules between two tasks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use allot_core::api::Engine;
use crossbeam_channel::{Receiver, Sender};
use tokio::sync::oneshot;

use super::service::Service;
use super::tasks::{Answer, Task, Worker};
use crate::chance;

const MOST_WAITING: usize = 512;
/// A task that has waited this long is turned away, since more are coming than can be done.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// As a main thread has, which the engine's limits on nesting assume.
pub const STACK_BYTES: usize = 8 << 20;

type Order = (Task, Instant, oneshot::Sender<Answer>);

pub struct Workers(Sender<Order>);

impl Workers {
    pub fn start(service: &Arc<Service>, count: usize) -> std::io::Result<Self> {
        let (sender, orders) = crossbeam_channel::bounded(MOST_WAITING);
        for _ in 0..count {
            let (service, orders) = (service.clone(), orders.clone());
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work(&service, &orders))?;
        }
        Ok(Self(sender))
    }

    /// Nothing if the workers are too busy. The task was then not begun.
    pub async fn run(&self, task: Task) -> Option<Answer> {
        let (reply, answer) = oneshot::channel();
        self.0.try_send((task, Instant::now(), reply)).ok()?;
        answer.await.ok()
    }
}

fn work(service: &Arc<Service>, orders: &Receiver<Order>) {
    let (mut edition, mut worker) = (0, Worker::new(service, Engine::default().with_clock(chance::now)));
    let mut catch_up = |worker: &mut Worker| {
        let present = service.editions.present();
        // They have been loaded once already, so this does not fail.
        if let Some(Ok(engine)) = (present.number != edition).then(|| worker.engine.load(&present.rules)) {
            (edition, *worker) = (present.number, Worker::new(service, engine));
        }
    };
    catch_up(&mut worker);
    for (task, since, reply) in orders {
        if since.elapsed() < LONGEST_WAIT && !reply.is_closed() {
            catch_up(&mut worker);
            let _ = reply.send(worker.answer(task));
        }
    }
}
