//! The jobs that wait for the engine, and the one that it runs.

use std::collections::VecDeque;
use std::time::Duration;

use num_bigint::BigUint;
use num_traits::Zero;

use super::Editor;
use super::chart::share;
use super::engine::{Answer, Job, News, Report, Sent, Task, Ticket};
use super::opening::Opening;
use super::protocol::Event;
use super::scene::is_same;
use crate::context::CancelHandle;
use crate::count::brief;
use crate::host::clock::Instant;
use crate::pattern::Pattern;

/// A job is worth a mention once it has taken this long.
pub const LONG: Duration = Duration::from_millis(250);

/// What a job is for.
pub enum Purpose {
    /// The pattern at a later generation.
    Run {
        from: BigUint,
        target: BigUint,
        then_fit: bool,
    },
    /// The selected cells at a later generation.
    Selection,
    Open(Opening),
    Restore,
    File {
        name: String,
        mime: &'static str,
    },
    Store {
        revision: u64,
    },
    Identify,
    Names,
    /// The populations of the run from this pattern.
    Chart {
        start: Pattern,
        target: BigUint,
    },
}

impl Purpose {
    /// Whether later commands are meant for the pattern that it gives.
    pub fn makes_pattern(&self) -> bool {
        matches!(self, Self::Selection | Self::Open(_) | Self::Restore)
    }

    pub fn is_run(&self) -> bool {
        matches!(self, Self::Run { .. })
    }

    pub fn is_store(&self) -> bool {
        matches!(self, Self::Store { .. })
    }

    pub fn is_chart(&self) -> bool {
        matches!(self, Self::Chart { .. })
    }

    /// What it is called, unless the user has not asked for it.
    fn label(&self) -> Option<String> {
        Some(match self {
            Self::Run { target, .. } => format!("Going to generation {}", brief(target)),
            Self::Selection => "Advancing the selection".into(),
            Self::Open(_) | Self::Restore => "Opening".into(),
            Self::File { name, .. } => format!("Writing {name}"),
            Self::Identify => "Identifying".into(),
            Self::Chart { .. } => "Charting".into(),
            Self::Store { .. } | Self::Names => return None,
        })
    }

    /// The generations that it goes from and to.
    fn span(&self) -> Option<(&BigUint, &BigUint)> {
        match self {
            Self::Run { from, target, .. } => Some((from, target)),
            Self::Chart { start, target } => Some((start.generation(), target)),
            _ => None,
        }
    }
}

/// A job that is slow enough to notice.
#[derive(Clone, Debug)]
pub struct LongJob {
    pub label: String,
    /// The generation that it has reached, and the one that it ends at.
    pub generation: Option<BigUint>,
    pub target: Option<BigUint>,
    pub fraction: Option<f64>,
}

/// The job that the engine has.
struct Running {
    /// None once it is no longer wanted.
    purpose: Option<Purpose>,
    cancel: CancelHandle,
    began: Instant,
    is_advance: bool,
    generation: BigUint,
    /// The share of its frames that are done, if it has any.
    fraction: Option<f64>,
}

#[derive(Default)]
pub struct Jobs {
    waiting: VecDeque<(Purpose, Task)>,
    running: Option<Running>,
    /// That of the running job.
    ticket: Ticket,
    /// The answer of the engine's last job, if that was an advance, which can go on from there.
    in_engine: Option<Pattern>,
}

impl Jobs {
    pub fn push(&mut self, purpose: Purpose, task: Task) {
        // Nothing waits for these, which an idle editor asks for again.
        self.drop_where(|purpose| matches!(purpose, Purpose::Names | Purpose::Chart { .. }));
        self.waiting.push_back((purpose, task));
    }

    /// Gives up the jobs, waiting or running, that are for such a purpose.
    pub fn drop_where(&mut self, is_dropped: impl Fn(&Purpose) -> bool) {
        self.waiting.retain(|(purpose, _)| !is_dropped(purpose));
        if let Some(running) = &mut self.running
            && running.purpose.take_if(|purpose| is_dropped(purpose)).is_some()
        {
            running.cancel.cancel();
        }
    }

    /// Gives up all that the user has asked for.
    pub fn drop_all(&mut self) {
        self.drop_where(|purpose| !purpose.is_store());
    }

    pub fn purposes(&self) -> impl Iterator<Item = &Purpose> {
        let running = self.running.iter().flat_map(|running| &running.purpose);
        running.chain(self.waiting.iter().map(|(purpose, _)| purpose))
    }

    pub fn is_busy(&self) -> bool {
        self.purposes().next().is_some()
    }

    pub fn is_making_pattern(&self) -> bool {
        self.purposes().any(Purpose::makes_pattern)
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.drop_where(|_| true);
    }
}

impl Editor {
    /// The next job, if there is one and the engine has reported the end of the last.
    pub fn take_job(&mut self) -> Option<Job> {
        let jobs = &mut self.jobs;
        if jobs.running.is_some() {
            return None;
        }
        let (purpose, mut task) = jobs.waiting.pop_front()?;
        let in_engine = jobs.in_engine.take();
        if let (Task::Advance { from, .. }, Some(in_engine)) = (&mut task, in_engine) {
            from.take_if(|Sent(from)| is_same(from, &in_engine));
        }
        let cancel = CancelHandle::default();
        jobs.ticket.0 += 1;
        jobs.running = Some(Running {
            purpose: Some(purpose),
            cancel: cancel.clone(),
            began: Instant::now(),
            is_advance: matches!(task, Task::Advance { .. }),
            generation: BigUint::ZERO,
            fraction: None,
        });
        Some(Job { ticket: jobs.ticket, task, cancel })
    }

    /// Whether the job that was taken last still matters.
    pub fn wants_job(&self) -> bool {
        self.jobs.running.as_ref().is_some_and(|running| running.purpose.is_some())
    }

    /// Learns that the engine has been replaced by a new one. If its job was wanted, that has
    /// failed for this `cause`.
    pub fn engine_lost(&mut self, cause: &str) {
        self.jobs.in_engine = None;
        self.report(Report { ticket: self.jobs.ticket, news: News::Failed(cause.into()) });
    }

    /// Takes in what the engine says of its job.
    pub fn report(&mut self, report: Report) {
        let is_current = report.ticket == self.jobs.ticket;
        let Some(mut running) = self.jobs.running.take_if(|_| is_current) else { return };
        let outcome = match report.news {
            News::Progress { generation, done, total } => {
                running.generation = generation;
                running.fraction = (total > 0).then(|| done as f64 / total as f64);
                self.jobs.running = Some(running);
                return;
            }
            News::Done(answer) => Ok(*answer),
            News::Failed(cause) => Err(cause),
        };
        let Some(purpose) = running.purpose else { return };
        if let (true, Ok(Answer::Pattern { scene, .. })) = (running.is_advance, &outcome) {
            self.jobs.in_engine = Some(scene.pattern().clone());
        }
        match outcome {
            Ok(answer) => {
                if let Err(error) = self.take_answer(purpose, answer) {
                    self.tell(Event::error(error));
                }
            }
            Err(cause) => self.take_failure(&purpose, &cause),
        }
        self.obey_deferred();
    }

    /// The running job, if the user has asked for it and it is slow enough to notice.
    pub fn long_job(&self) -> Option<LongJob> {
        let running = self.jobs.running.as_ref().filter(|it| it.began.elapsed() >= LONG)?;
        let purpose = running.purpose.as_ref()?;
        let mut job = LongJob {
            label: purpose.label()?,
            generation: Some(running.generation.clone()).filter(|reached| !reached.is_zero()),
            target: None,
            fraction: running.fraction,
        };
        if let Some((from, target)) = purpose.span() {
            let reached = from.max(&running.generation);
            job.fraction = Some(share(&(reached - from), &(target - from)));
            job.generation = Some(reached.clone());
            job.target = Some(target.clone());
        }
        Some(job)
    }
}
