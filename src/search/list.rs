//! A list in the place of seeds: finding where a search goes on in it, and one thread's part of it.

use std::iter;
use std::task::Poll;

use super::listed::Listed;
use super::plan::Plan;
use super::result::SearchResult;
use super::soups::Soups;
use super::worker::{Answer, Counted, Worker};
use crate::context::Context;
use crate::context::pipeline::Queued;
use crate::error::{Error, Result};
use crate::format::{Entry, List};

/// For how many rules a thread keeps what it has learnt.
const RULES_KEPT: usize = 4;
/// How many notes about the patterns of a list are given. More would hide the first.
pub const MAX_NOTES: usize = 10;

/// A pattern of a list, with its number.
pub struct Numbered(u64, Entry);

impl Queued for Numbered {
    fn bytes(&self) -> u64 {
        self.1.bytes()
    }
}

/// Passes the patterns of `list` before the first that `result` lacks. Fails unless those that it has
/// are the list's.
pub fn catch_up(list: &mut List, result: &SearchResult, context: &Context) -> Result<()> {
    let range = &result.ranges[0];
    if list.first > range.first {
        return Err(Error::Invalid(format!("the list starts only at pattern {}", list.first)));
    }
    let mut fingerprint = 0u64;
    for number in list.first..range.end() {
        let Some(entry) = list.next_entry(context).transpose()? else { break };
        if number >= range.first {
            let listed = Listed::new(entry, number, context, &mut Vec::new())?;
            fingerprint = fingerprint.wrapping_add(listed.fingerprint);
        }
    }
    if result.list != Some(fingerprint) {
        let cause =
            format!("the {} patterns that were counted before are of another list", range.soups);
        return Err(Error::Invalid(cause));
    }
    Ok(())
}

/// The next patterns of `list`, which get the numbers from `first` up to the one before `end`.
pub fn numbered(
    list: &mut List,
    first: u64,
    end: u64,
) -> impl Iterator<Item = Poll<Result<Numbered>>> {
    let mut entries = list.entries();
    let mut next = first;
    iter::from_fn(move || {
        if next == end {
            return None;
        }
        Some(entries.next()?.map_ok(|entry| {
            next += 1;
            Numbered(next - 1, entry)
        }))
    })
}

/// One thread's part of a list.
pub struct ListWorker<'a> {
    plan: &'a Plan,
    /// One for each of the latest rules, the very latest last.
    workers: Vec<Worker>,
}

impl<'a> ListWorker<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, workers: Vec::new() }
    }

    /// What the patterns of `run` leave, up to the first that cannot be read.
    pub fn count(&mut self, run: Vec<Numbered>) -> Result<Answer> {
        let context = self.plan.context();
        let mut answer = Answer::default();
        // Patterns of one rule, from the one numbered `first` on.
        let mut gathered: Vec<Listed> = Vec::with_capacity(run.len());
        let mut first = run[0].0;
        for Numbered(number, entry) in run {
            let listed = match Listed::new(entry, number, &context, &mut answer.notes) {
                Ok(listed) => listed,
                Err(error) => {
                    answer.fault = Some(error);
                    break;
                }
            };
            answer.notes.truncate(MAX_NOTES);
            // Large patterns are not held many at a time.
            if gathered.last().is_some_and(|last| last.rule != listed.rule || last.rows.is_none()) {
                answer.parts.push(self.count_gathered(&gathered, first)?);
                gathered.clear();
                first = number;
            }
            gathered.push(listed);
        }
        if !gathered.is_empty() {
            answer.parts.push(self.count_gathered(&gathered, first)?);
        }
        Ok(answer)
    }

    fn count_gathered(&mut self, patterns: &[Listed], first: u64) -> Result<Counted> {
        let rule = &patterns[0].rule;
        let mut worker = match self.workers.iter().position(|worker| worker.plan.rule == *rule) {
            Some(index) => self.workers.remove(index),
            None => Worker::new(&self.plan.under(rule.clone())),
        };
        let counted = worker.count(&Soups::Listed { patterns, first })?;
        if self.workers.len() == RULES_KEPT {
            self.workers.remove(0);
        }
        self.workers.push(worker);
        let fingerprint = patterns.iter().fold(0, |sum, it| it.fingerprint.wrapping_add(sum));
        Ok(Counted { fingerprint, ..counted })
    }
}
