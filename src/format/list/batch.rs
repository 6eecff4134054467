//! One question asked of every pattern of a list.

use super::{Entry, List};
use crate::context::pipeline::{Pipeline, Queued};
use crate::context::{Batch, Budget, Context};
use crate::error::Result;
use crate::format::options::Loaded;

/// The memory for the patterns and the answers that wait, for each worker.
const ROOM: u64 = 2 << 20;
/// What an answer is taken to hold beside its own size.
const ANSWER_BYTES: u64 = 1 << 10;
/// One pattern can take a million times as long as the one before it.
const LONGEST_RUN: u64 = 32;

/// Where a pattern stands in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListPlace {
    /// It counts the patterns from 0.
    pub index: u64,
    /// The line on which it starts, if the list is a file.
    pub line: Option<u64>,
}

impl Queued for (ListPlace, Entry) {
    fn bytes(&self) -> u64 {
        self.1.bytes()
    }
}

impl<T: Send, E: Send> Queued for (ListPlace, Result<T, E>) {
    fn bytes(&self) -> u64 {
        size_of::<Self>() as u64 + ANSWER_BYTES
    }
}

impl Batch {
    /// Like [`for_each`](Self::for_each) for the patterns of `list`, as they arrive. `job` gets
    /// each pattern, or why it cannot be read. `receive` gets the answers in order, a few at a time.
    ///
    /// ```
    /// use lifejump::{Batch, Limits, ReadOptions};
    ///
    /// let mut list = ReadOptions::default().read_list("3o!\nxq4_153\n".as_bytes())?;
    /// let mut kinds = Vec::new();
    /// Batch::new(Limits::default()).for_each_listed(
    ///     &mut list,
    ///     |_, loaded, _| loaded?.pattern.identify(),
    ///     |answers| answers.into_iter().try_for_each(|(_, answer)| Ok(kinds.push(answer?.kind))),
    /// )?;
    /// assert_eq!(kinds, [lifejump::Kind::Oscillator, lifejump::Kind::Spaceship]);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the list itself cannot be read on, `receive` fails, or the context stops.
    pub fn for_each_listed<T: Send, E: std::error::Error + Send + 'static>(
        &self,
        list: &mut List,
        job: impl Fn(ListPlace, Result<Loaded>, Context) -> Result<T, E> + Sync,
        mut receive: impl FnMut(Vec<(ListPlace, Result<T, E>)>) -> Result<()>,
    ) -> Result<()> {
        let limits = self.context.limits;
        // The default is looked up once, and not for each pattern.
        let limits = limits.memory(limits.max_memory()).threads(limits.max_threads());
        let budget = Budget::new(limits, usize::MAX);
        let room = (ROOM * budget.workers as u64).min(limits.max_memory() / 8);
        let context = self.context.clone().with_limits(limits);
        let pipeline = Pipeline::new(&context, budget.workers, room).longest_run(LONGEST_RUN);

        let mut indices = list.first..;
        let mut placed = |entry: Entry| {
            let index = indices.next().expect("a list has under 2^64 patterns");
            (ListPlace { index, line: entry.line() }, entry)
        };
        let source = list.entries().map(|entry| entry.map_ok(&mut placed));
        let answer = |(place, entry): (ListPlace, Entry)| {
            let ask = |context: Context| job(place, entry.load(&context), context);
            let answer = budget.attempt(&pipeline.context, ask);
            // What a stopped job says is not about its pattern.
            pipeline.context.poll()?;
            Ok((place, answer))
        };
        let worker = || |run: Vec<_>| run.into_iter().map(&answer).collect::<Result<Vec<_>>>();
        let mut done = 0;
        pipeline.run(source, worker, |answers| {
            let Some(answers) = answers else { return Ok(()) };
            done += answers.len() as u64;
            self.context.set_progress(|progress| progress.done = done);
            receive(answers)
        })
    }
}
