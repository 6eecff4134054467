//! The other half of the editor, which does its long work.

use std::time::Duration;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::export::Export;
use super::identity::identify;
use super::scene::Scene;
use super::stored::{Settings, Stored};
use super::{MEMORY_SHARE, Options, chart, naming, transfer};
use crate::context::{CancelHandle, Context, Control};
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::universe::{Checkpoint, Universe};

const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// Tells the reports of one job from those of another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ticket(pub u64);

/// A piece of long work. To reach another worker it can be serialized, as can a [`Report`].
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub(super) ticket: Ticket,
    pub(super) task: Task,
    /// It does not reach another worker, which is stopped by ending it.
    #[serde(skip)]
    pub(super) cancel: CancelHandle,
}

/// A pattern that can be serialized.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sent(#[serde(with = "transfer")] pub Pattern);

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    /// With no pattern, it goes on from where the last advance ended.
    Advance {
        from: Option<Sent>,
        count: BigUint,
    },
    /// `rule` takes the place of the file's own. Both may be defined by `rule_file`.
    Read {
        file: Vec<u8>,
        rule: Option<String>,
        rule_file: Option<String>,
    },
    Export(Sent, Export),
    Store(Box<Stored>),
    Restore(Vec<u8>),
    Identify(Sent),
    Name(Sent),
    Chart {
        from: Sent,
        count: BigUint,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Pattern { scene: Scene, notes: Vec<String> },
    File { bytes: Vec<u8>, notes: Vec<String> },
    Restored { pattern: Sent, start: Option<Sent>, settings: Settings },
    Identified { summary: String, facts: Vec<(String, String)> },
    Names(Vec<(Rect, String)>),
    Populations(Vec<(BigUint, BigUint)>),
}

/// What has become of a job.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub(super) ticket: Ticket,
    pub(super) news: News,
}

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Progress { generation: BigUint, done: u64, total: u64 },
    Done(Box<Answer>),
    Failed(String),
}

/// Runs the jobs of one [`Editor`](super::Editor), one at a time.
pub struct Engine {
    options: Options,
    universe: Option<Universe>,
}

impl Engine {
    pub fn new(mut options: Options) -> Self {
        // A memo takes all that it may, and must leave room for the history and for edits.
        if options.remembers {
            let memory = options.limits.max_memory();
            options.limits = options.limits.memory(memory - memory / MEMORY_SHARE);
        }
        Self { options, universe: None }
    }

    /// Runs `job`, tells `progress` how far it has got, and gives the last report.
    pub fn run(&mut self, job: Job, mut progress: impl FnMut(Report) + Send + 'static) -> Report {
        let Job { ticket, task, cancel } = job;
        let context = Context::new(self.options.limits).cancel_handle(cancel);
        let context = context.observer_every(REPORT_INTERVAL, move |seen| {
            let generation = seen.generation.clone();
            let news = News::Progress { generation, done: seen.done, total: seen.total };
            progress(Report { ticket, news });
            Control::Continue
        });
        let news = match self.answer(task, context) {
            Ok(answer) => News::Done(Box::new(answer)),
            Err(Error::Cancelled) => News::Failed(Error::Cancelled.to_string()),
            Err(error) => {
                self.universe = None;
                News::Failed(error.to_string())
            }
        };
        Report { ticket, news }
    }

    fn answer(&mut self, task: Task, context: Context) -> Result<Answer> {
        // Other work has the whole budget too, so a large memo must make way for it.
        let is_large = |universe: &Universe| universe.memory() > context.limits.max_memory() / 4;
        if task.may_drop_memo() && self.universe.as_ref().is_some_and(is_large) {
            self.universe = None;
        }
        match task {
            Task::Advance { from, count } => {
                let universe = self.universe_at(from, context)?;
                universe.advance(count)?;
                let pattern = universe.pattern()?;
                self.pattern_answer(pattern, Vec::new())
            }
            Task::Read { file, rule, rule_file } => {
                let rules = self.options.rules.clone();
                let rules = rule_file.iter().fold(rules, |all, text| all.inline(text, 1));
                let mut options = ReadOptions::default().context(context);
                if let Some(rule) = rule {
                    options = options.rule(Rule::parse_with(&rule, &rules)?);
                }
                let loaded = options.rules(rules).read_post(&file)?;
                self.pattern_answer(Checkpoint::unmarked(loaded.pattern), loaded.notes)
            }
            Task::Export(Sent(pattern), export) => {
                let mut bytes = Vec::new();
                let most = self.options.largest_answer.min(context.limits.max_memory() / 4);
                let notes = export.write(pattern, most, context, &mut bytes)?;
                Ok(Answer::File { bytes, notes })
            }
            Task::Store(stored) => {
                Ok(Answer::File { bytes: stored.write(&context)?, notes: Vec::new() })
            }
            Task::Restore(bytes) => {
                let options = ReadOptions::default().rules(self.options.rules.clone());
                let Stored { pattern, start, settings } =
                    Stored::read(&bytes, &options.context(context))?;
                Ok(Answer::Restored { pattern, start, settings })
            }
            Task::Identify(Sent(pattern)) => identify(pattern, context),
            Task::Name(Sent(pattern)) => Ok(Answer::Names(naming::names(pattern, context)?)),
            Task::Chart { from, count } => {
                let universe = self.universe_at(Some(from), context)?;
                Ok(Answer::Populations(chart::populations(universe, &count)?))
            }
        }
    }

    /// The universe, with all that it remembers, and with the cells `from` if there are any.
    fn universe_at(&mut self, from: Option<Sent>, context: Context) -> Result<&mut Universe> {
        match (from, &mut self.universe) {
            (Some(Sent(pattern)), Some(universe)) => universe.load(pattern),
            (Some(Sent(pattern)), None) => {
                self.universe = Some(Universe::with_limits(pattern, self.options.limits));
            }
            (None, _) => {}
        }
        let lost = || Error::Invalid("the engine has lost the pattern".into());
        let universe = self.universe.as_mut().ok_or_else(lost)?;
        universe.set_context(context);
        Ok(universe)
    }

    fn pattern_answer(&self, pattern: Pattern, notes: Vec<String>) -> Result<Answer> {
        let (needed, limit) = (pattern.memory(), self.options.largest_answer);
        if needed > limit {
            return Err(Error::Memory { needed, limit });
        }
        Ok(Answer::Pattern { scene: Scene::prepared(pattern), notes })
    }
}

impl Task {
    fn may_drop_memo(&self) -> bool {
        matches!(self, Self::Read { .. } | Self::Restore(_) | Self::Export(..) | Self::Identify(_))
    }
}
