//! Shares the soups among threads, and adds up their counts in the order of the soups.

use std::time::Duration;

use super::plan::Plan;
use super::progress::{Collector, SearchProgress};
use super::result::SearchResult;
use super::shares::Shares;
use super::worker::Worker;
use crate::context::Control;
use crate::context::pipeline::{Pipeline, at_hand};
use crate::error::{Error, Result};
use crate::host::clock::Instant;

const REPORT_EVERY: Duration = Duration::from_millis(20);

/// Extends `result`, which is one range, up to the soup before `end`.
pub fn run(
    plan: &Plan,
    pipeline: &Pipeline,
    shares: Shares,
    end: u64,
    result: &mut SearchResult,
    on_progress: &mut dyn FnMut(&SearchProgress),
) -> Result<()> {
    let mut collector = Collector::new(result);
    let soups = at_hand(collector.end()..end);
    let mut report = |collector: &mut Collector| {
        let discoveries = &std::mem::take(&mut collector.discoveries);
        on_progress(&SearchProgress { result: collector.result, discoveries });
    };
    let mut reported = Instant::now();
    let receive = |subtotal| {
        if let Some(subtotal) = subtotal {
            shares.check_result(collector.result.memory())?;
            collector.add(subtotal);
            plan.set_memory(shares.share(collector.result.memory() + pipeline.held()));
        }
        if reported.elapsed() >= REPORT_EVERY {
            report(&mut collector);
            reported = Instant::now();
        }
        Ok(())
    };
    let worker = || {
        let mut worker = Worker::new(plan);
        move |soups: Vec<u64>| worker.count(soups[0]..soups[0] + soups.len() as u64)
    };
    let outcome = pipeline.run(soups, worker, receive);
    report(&mut collector);
    match outcome {
        Err(Error::Cancelled) if pipeline.context.control() == Control::Pause => Ok(()),
        outcome => outcome,
    }
}
