//! Shares the soups among threads, and adds up their counts in the order of the soups.

use std::task::Poll;
use std::time::Duration;

use super::list::{self, ListWorker};
use super::plan::Plan;
use super::progress::{Collector, SearchProgress};
use super::shares::Shares;
use super::soups::{Seeds, Soups};
use super::worker::{Answer, Worker};
use crate::context::pipeline::{Pipeline, Queued, at_hand};
use crate::error::Result;
use crate::format::List;
use crate::host::clock::Instant;

const REPORT_EVERY: Duration = Duration::from_millis(20);

/// A search under way.
pub struct Search<'a> {
    pub plan: &'a Plan,
    pub pipeline: &'a Pipeline,
    pub shares: Shares,
    pub collector: Collector<'a>,
    pub on_progress: &'a mut dyn FnMut(&SearchProgress),
}

impl Search<'_> {
    /// Extends the result up to the soup before `end`, with those of `list` if there is one.
    pub fn run(mut self, list: Option<List>, end: u64) -> Result<()> {
        let outcome = match list {
            Some(list) => self.run_list(list, end),
            None => self.run_seeds(end),
        };
        self.collector.report(self.on_progress);
        self.pipeline.allow_pause(outcome)
    }

    fn run_seeds(&mut self, end: u64) -> Result<()> {
        let plan = self.plan;
        let seeds = &Seeds::new(plan.symmetry, &self.collector.result.ranges[0].root, &plan.rule);
        let worker = || {
            let mut worker = Worker::new(plan);
            move |run: Vec<u64>| {
                let numbers = run[0]..run[0] + run.len() as u64;
                let counted = worker.count(&Soups::Seeded { seeds, numbers })?;
                Ok(Answer { parts: vec![counted], ..Answer::default() })
            }
        };
        self.add_up(at_hand(self.collector.end()..end), worker)
    }

    fn run_list(&mut self, mut list: List, end: u64) -> Result<()> {
        let plan = self.plan;
        list::catch_up(&mut list, self.collector.result, &plan.context())?;
        let worker = || {
            let mut worker = ListWorker::new(plan);
            move |run| worker.count(run)
        };
        let outcome = self.add_up(list::numbered(&mut list, self.collector.end(), end), worker);
        self.collector.notes.extend(list.notes());
        outcome
    }

    fn add_up<I: Queued, Count: FnMut(Vec<I>) -> Result<Answer>>(
        &mut self,
        soups: impl Iterator<Item = Poll<Result<I>>>,
        worker: impl Fn() -> Count + Sync,
    ) -> Result<()> {
        let Self { plan, pipeline, shares, collector, on_progress } = self;
        let mut reported = Instant::now();
        pipeline.run(soups, worker, |answer| {
            if let Some(answer) = answer {
                shares.check_result(collector.result.memory())?;
                collector.add(answer)?;
                plan.set_memory(shares.share(collector.result.memory() + pipeline.held()));
            }
            if !collector.soups.is_empty() || reported.elapsed() >= REPORT_EVERY {
                collector.report(on_progress);
                reported = Instant::now();
            }
            Ok(())
        })
    }
}
