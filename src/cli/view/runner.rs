//! Runs the engine on a thread of its own, so that the viewer always answers.
//!
//! Every job says which pattern to start from, so a job can be abandoned at any moment and the next
//! does not depend on how far it got. Only the newest job is wanted: a new one stops the old one,
//! and news of old ones is dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;

use lifejump::render::Painter;
use lifejump::{BigUint, Context, Control, Limits, Pattern, Rect, Universe};

/// One generation, with everything about it that is too slow to work out while drawing.
pub struct Snapshot {
    pub painter: Painter,
    pub population: BigUint,
    pub bounds: Option<Rect>,
}

impl Snapshot {
    pub fn of(pattern: &Pattern) -> Self {
        let painter = Painter::new(pattern);
        Self { painter, population: pattern.population(), bounds: pattern.bounds() }
    }

    pub fn pattern(&self) -> &Pattern {
        self.painter.pattern()
    }

    pub fn generation(&self) -> &BigUint {
        self.pattern().generation()
    }
}

/// What has become of the newest job.
pub enum News {
    Passed(BigUint),
    Arrived(Arc<Snapshot>),
    Failed(lifejump::Error),
    /// The engine's thread has panicked.
    Lost,
}

struct Jump {
    ticket: u64,
    from: Pattern,
    count: BigUint,
}

pub struct Runner {
    jobs: Sender<Jump>,
    news: Receiver<(u64, News)>,
    /// The ticket of the job that is wanted.
    wanted: Arc<AtomicU64>,
}

impl Runner {
    pub fn spawn(start: Pattern, limits: Limits) -> std::io::Result<Self> {
        let (jobs, inbox) = mpsc::channel();
        let (outbox, news) = mpsc::channel();
        let wanted = Arc::new(AtomicU64::new(0));
        let runner = Self { jobs, news, wanted: Arc::clone(&wanted) };
        thread::Builder::new().name("engine".into()).spawn(move || {
            let mut universe = Universe::with_limits(start, limits);
            for job in inbox {
                let ticket = job.ticket;
                if wanted.load(Ordering::Relaxed) != ticket {
                    continue;
                }
                let (wanted, reports) = (Arc::clone(&wanted), outbox.clone());
                universe.set_context(Context::default().observer(move |progress| {
                    _ = reports.send((ticket, News::Passed(progress.generation.clone())));
                    let is_wanted = wanted.load(Ordering::Relaxed) == ticket;
                    if is_wanted { Control::Continue } else { Control::Stop }
                }));
                _ = outbox.send((ticket, work(&mut universe, job).unwrap_or_else(News::Failed)));
            }
        })?;
        Ok(runner)
    }

    /// Starts to advance `from` by `count` generations.
    pub fn start(&self, from: Pattern, count: BigUint) {
        let ticket = self.wanted.fetch_add(1, Ordering::Relaxed) + 1;
        // If the thread is gone, `news` says so.
        let _ = self.jobs.send(Jump { ticket, from, count });
    }

    pub fn cancel(&self) {
        self.wanted.fetch_add(1, Ordering::Relaxed);
    }

    /// The next news, without waiting for any.
    pub fn news(&self) -> Option<News> {
        loop {
            match self.news.try_recv() {
                Ok((ticket, news)) if ticket == self.wanted.load(Ordering::Relaxed) => {
                    return Some(news);
                }
                Ok(_) => {}
                Err(TryRecvError::Empty) => return None,
                Err(TryRecvError::Disconnected) => return Some(News::Lost),
            }
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn work(universe: &mut Universe, job: Jump) -> lifejump::Result<News> {
    // All jobs belong to one history, so equal generations have equal cells.
    if universe.generation() != job.from.generation() {
        universe.load(job.from);
    }
    universe.advance(job.count)?;
    Ok(News::Arrived(Arc::new(Snapshot::of(&universe.pattern()?))))
}
