//! What a running search shows on standard error: its rate, and what it finds.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use lifejump::{Discovery, SearchProgress, SearchResult};

use crate::cli::flags::RuleFlags;
use crate::cli::input;
use crate::cli::progress::Bar;
use crate::cli::session::Session;

/// This many soups that never settle, if they are most, show that the rule explodes.
const EXPLOSIVE: u64 = 5;
/// A shorter search says nothing of its rate.
const WORTH_TIMING: Duration = Duration::from_secs(1);

pub struct Monitor<'a> {
    session: &'a Session,
    bar: Bar,
    started: Instant,
    /// The soups that were done before this process started.
    resumed: u64,
    total: Option<u64>,
    /// The command that makes a soup, up to its seed.
    command: String,
    /// What messages call the list, if the soups are from one.
    list: Option<String>,
    warned: bool,
}

impl<'a> Monitor<'a> {
    pub fn new(
        session: &'a Session,
        rules: &RuleFlags,
        result: &SearchResult,
        total: Option<u64>,
        list: Option<&Path>,
    ) -> Self {
        let mut command = format!("lifejump soup --symmetry {}", result.symmetry());
        if let Some(rule) = &rules.rule {
            command += &format!(" --rule {}", quoted(rule));
        }
        for folder in &rules.rules_dir {
            command += &format!(" --rules-dir {}", quoted(&folder.to_string_lossy()));
        }
        if rules.keep_history {
            command += " --keep-history";
        }
        let (bar, started, resumed) = (session.bar(), Instant::now(), result.soups());
        Self {
            session,
            bar,
            started,
            resumed,
            total,
            command,
            list: list.map(input::label),
            warned: false,
        }
    }

    pub fn show(&mut self, progress: &SearchProgress) {
        for discovery in progress.discoveries {
            let (news, seed) = match discovery {
                Discovery::Rare { code, seed, .. } => (format!("found {code}"), seed),
                Discovery::LongLived { generations, seed, .. } => {
                    (format!("the longest life so far, about {generations} generations"), seed)
                }
            };
            self.session.note(format_args!("{news}: {}", self.way_to(seed)));
        }
        for note in progress.notes {
            self.session.note(format_args!("{}: {note}", self.list.as_deref().unwrap_or_default()));
        }
        let (soups, unsettled) = (progress.result.soups(), progress.result.unsettled());
        if !self.warned && self.list.is_none() && unsettled >= EXPLOSIVE && unsettled > soups / 2 {
            self.warned = true;
            self.session.note(format_args!(
                "{unsettled} of the first {soups} soups never settle: the rule explodes, so the \
                 search will be slow and find little"
            ));
        }
        let rate = self.rate(soups);
        self.bar.update(|| {
            let fraction = self.total.map_or(0.0, |total| soups as f64 / total.max(1) as f64);
            let of =
                self.total.map(|total| format!(" of {}", HumanCount(total))).unwrap_or_default();
            (fraction, format!("{}{of} soups, {} a second", HumanCount(soups), rounded(rate)))
        });
    }

    pub fn finish(self, result: &SearchResult) {
        let time = self.started.elapsed();
        if time >= WORTH_TIMING {
            let soups = HumanCount(result.soups() - self.resumed);
            let rate = rounded(self.rate(result.soups()));
            self.session.note(format_args!("{soups} soups in {time:.1?}, {rate} a second"));
        }
    }

    /// How to get the soup with this `seed`.
    fn way_to(&self, seed: &str) -> String {
        if self.list.is_some() {
            return format!("pattern {seed}");
        }
        let joint = if seed.starts_with('-') { '=' } else { ' ' };
        format!("{} --seed{joint}{}", self.command, quoted(seed))
    }

    fn rate(&self, soups: u64) -> f64 {
        (soups - self.resumed) as f64 / self.started.elapsed().as_secs_f64()
    }
}

fn rounded(rate: f64) -> String {
    if rate < 10.0 { format!("{rate:.1}") } else { HumanCount(rate as u64).to_string() }
}

/// `word` as a shell would need it typed.
fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "_-+/:,.".contains(c)) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
