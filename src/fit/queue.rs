//! Where suspended work leaves its questions, and the driver leaves the answers.

use std::collections::BTreeMap;
use std::future::{Future, poll_fn};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use crate::backend::lock;
use crate::error::Result;

/// Tells one question from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

struct Contents<Question, Answer> {
    asked: u64,
    questions: Vec<(Ticket, Question)>,
    answers: BTreeMap<Ticket, Answer>,
}

/// A clone is the same queue.
pub struct RequestQueue<Question, Answer>(Arc<Mutex<Contents<Question, Answer>>>);

impl<Question, Answer> Clone for RequestQueue<Question, Answer> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Question, Answer> RequestQueue<Question, Answer> {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Contents { asked: 0, questions: Vec::new(), answers: BTreeMap::new() })))
    }

    /// The question joins the queue at once, so several can be asked before the first answer is awaited.
    pub fn ask(&self, question: Question) -> impl Future<Output = Answer> {
        let mut contents = lock(&self.0);
        let ticket = Ticket(contents.asked);
        contents.asked += 1;
        contents.questions.push((ticket, question));
        poll_fn(move |_| lock(&self.0).answers.remove(&ticket).map_or(Poll::Pending, Poll::Ready))
    }

    /// In the order in which they were asked.
    pub fn take_questions(&self) -> Vec<(Ticket, Question)> {
        std::mem::take(&mut lock(&self.0).questions)
    }

    pub fn answer(&self, ticket: Ticket, answer: Answer) {
        lock(&self.0).answers.insert(ticket, answer);
    }
}

/// Runs all of these together, so that their questions are asked at the same time. They take turns in a fixed order.
pub async fn join_all<T>(tasks: impl IntoIterator<Item = impl Future<Output = T>>) -> Vec<T> {
    let mut running: Vec<_> = tasks.into_iter().map(|task| (Box::pin(task), None)).collect();
    poll_fn(|context| {
        for (task, outcome) in running.iter_mut().filter(|(_, outcome)| outcome.is_none()) {
            if let Poll::Ready(value) = task.as_mut().poll(context) {
                *outcome = Some(value);
            }
        }
        match running.iter().all(|(_, outcome)| outcome.is_some()) {
            true => Poll::Ready(running.iter_mut().filter_map(|(_, outcome)| outcome.take()).collect()),
            false => Poll::Pending,
        }
    })
    .await
}

/// The same for tasks that can fail.
pub async fn try_join_all<T>(tasks: impl IntoIterator<Item = impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    join_all(tasks).await.into_iter().collect()
}
