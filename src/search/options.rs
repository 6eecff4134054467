//! The public way in to a search.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::codes;
use super::entries::Entries;
use super::plan::Plan;
use super::progress::{Collector, SearchProgress};
use super::range::SoupRange;
use super::result::SearchResult;
use super::shares::Shares;
use super::symmetry::Symmetry;
use super::threads::Search;
use crate::context::pipeline::Pipeline;
use crate::context::{Context, Limits};
use crate::error::{Error, Result};
use crate::format::List;
use crate::host::clock::Instant;
use crate::rule::Rule;

/// Which soups to search. The defaults are Life, `C1`, a random root, and every soup from 0 on.
///
/// ```
/// let result = lifejump::SearchOptions::default().root("lifejump_a").soups(100).search()?;
/// let commonest = &result.census()[0];
/// assert_eq!((commonest.name, commonest.count), (Some("block"), 733));
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    pub(super) rule: Rule,
    symmetry: Symmetry,
    root: Option<String>,
    first: u64,
    soups: Option<u64>,
    list: Option<ListOpener>,
    wanted: Option<Arc<BTreeSet<String>>>,
    pub(super) context: Context,
}

#[derive(Clone)]
struct ListOpener(Arc<dyn Fn() -> Result<List> + Send + Sync>);

impl fmt::Debug for ListOpener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ListOpener")
    }
}

impl SearchOptions {
    /// Runs the soups under this rule. A History, Super or Investigator rule stands for its base,
    /// since marks are no part of an object.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: rule.base(), ..self }
    }

    /// Gives the soups this symmetry.
    #[must_use]
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Makes each soup's seed of this text and the soup's number.
    #[must_use]
    pub fn root(self, root: impl Into<String>) -> Self {
        Self { root: Some(root.into()), ..self }
    }

    /// Starts at the soup with this number.
    #[must_use]
    pub fn first(self, first: u64) -> Self {
        Self { first, ..self }
    }

    /// Ends after this many soups. Without it, only the end of a list or the context ends the search.
    #[must_use]
    pub fn soups(self, soups: u64) -> Self {
        Self { soups: Some(soups), ..self }
    }

    /// Runs the patterns of a list in the place of random soups, each under its own rule. They are
    /// numbered from 0, and the root is empty unless one is set.
    ///
    /// `open` gives the list from its start, and is called each time that the search starts or
    /// resumes. A result resumes only if the patterns that it has counted are still the same. At a
    /// pattern that cannot be read the search fails, with all before it counted.
    ///
    /// ```
    /// use lifejump::{ReadOptions, SearchOptions};
    ///
    /// let list = || ReadOptions::default().read_list("xq4_153\n3o$bo!\n".as_bytes());
    /// let result = SearchOptions::default().list(list).search()?;
    /// assert_eq!((result.soups(), result.samples("xp2_7")), (2, vec!["1".into()]));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    #[must_use]
    pub fn list(self, open: impl Fn() -> Result<List> + Send + Sync + 'static) -> Self {
        Self { list: Some(ListOpener(Arc::new(open))), ..self }
    }

    /// Also reports each soup that leaves any of the `wanted` codes, or every soup if there are none,
    /// in the [`SearchProgress::soups`] of [`resume`](Self::resume).
    #[must_use]
    pub fn each(self, wanted: impl IntoIterator<Item = String>) -> Self {
        Self { wanted: Some(Arc::new(wanted.into_iter().collect())), ..self }
    }

    /// Keeps within the limits of `context`, which do not change the result, and stops for it. At its
    /// time limit, or a [`Pause`](crate::Control::Pause), the search gives the soups that are done.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Short for a [`context`](Self::context) with these limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { context: self.context.with_limits(limits), ..self }
    }

    /// Runs the soups and counts what they leave.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if nothing could end the search, or as for
    /// [`resume`](Self::resume).
    pub fn search(&self) -> Result<SearchResult> {
        self.check_has_end()?;
        let mut result = self.start()?;
        self.resume(&mut result, |_| {})?;
        Ok(result)
    }

    pub(super) fn check_has_end(&self) -> Result<()> {
        if self.soups.is_none() && self.list.is_none() && !self.context.can_stop() {
            return Err(Error::Invalid(
                "a search that cannot be stopped needs a number of soups".into(),
            ));
        }
        Ok(())
    }

    /// The result before the first soup, with a random root if none is set.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if the root holds a control character, a soup's number would
    /// reach 2^64-1, the rule lacks the symmetry, its grid is too small for a soup, a list is given
    /// a symmetry, or something is wanted that is no code.
    pub fn start(&self) -> Result<SearchResult> {
        if self.list.is_none() {
            self.symmetry.check(&self.rule)?;
        } else if self.symmetry != Symmetry::default() {
            return Err(Error::Invalid(
                "a symmetry is for random soups, and not for a list".into(),
            ));
        }
        self.wanted
            .iter()
            .flat_map(|wanted| wanted.iter())
            .try_for_each(|code| codes::check(code))?;
        let default_root = || if self.list.is_some() { String::new() } else { random_root() };
        let root = self.root.clone().unwrap_or_else(default_root);
        let range = SoupRange::new(&root, self.first, self.soups.unwrap_or_default())?;
        Ok(SearchResult {
            rule: self.rule.to_string(),
            table: self.rule.table_digest(),
            symmetry: self.symmetry,
            list: self.list.as_ref().map(|_| 0),
            ranges: vec![SoupRange { soups: 0, ..range }],
            mirrored: Vec::new(),
            unsettled: 0,
            entries: Entries::default(),
            outdated: None,
        })
    }

    /// Fails unless `result` is the beginning of this search, so that [`resume`](Self::resume)
    /// would take it. If no root is set, any will do.
    pub fn check(&self, result: &SearchResult) -> Result<()> {
        result.check_kind(&self.start()?)?;
        let cause = match &result.ranges[..] {
            [range] if self.root.as_ref().is_some_and(|root| *root != range.root) => {
                format!("it has another root, {}", range.root)
            }
            [range] if range.first != self.first => format!("it starts at soup {}", range.first),
            [range] if self.soups.is_some_and(|soups| soups < range.soups) => {
                format!("it already has {} soups", range.soups)
            }
            [_] => return Ok(()),
            _ => "its soups are not one range".into(),
        };
        Err(Error::Invalid(cause))
    }

    /// Searches on from `result`, which came from [`start`](Self::start) or an earlier search.
    /// However this ends, `result` holds the soups that were finished. `on_progress` is shown it on
    /// this thread, several times a second and at the end.
    ///
    /// # Errors
    /// As for [`check`](Self::check), [`Cancelled`](Error::Cancelled) if the context stops it, and
    /// [`Memory`](Error::Memory) if the result outgrows the budget, or a soup does not fit in a
    /// thread's share of what the result leaves.
    pub fn resume(
        &self,
        result: &mut SearchResult,
        mut on_progress: impl FnMut(&SearchProgress),
    ) -> Result<()> {
        self.check(result)?;
        let end = self.soups.map_or(u64::MAX, |soups| self.first + soups);
        let range = &result.ranges[0];
        let shares = Shares::new(self.context.limits, end - range.end());
        let memory = shares.share(result.memory());
        let pipeline = Pipeline::new(&self.context, shares.threads, shares.for_waiting());
        let mut plan = Plan::new(self.rule.clone(), self.symmetry, memory, &pipeline.context);
        plan.wanted.clone_from(&self.wanted);
        let list = self.list.as_ref().map(|open| open.0()).transpose()?;
        if list.is_none() {
            // A table may have been renamed.
            result.rule = self.rule.to_string();
        }
        let search = Search {
            plan: &plan,
            pipeline: &pipeline,
            shares,
            collector: Collector::new(result),
            on_progress: &mut on_progress,
        };
        search.run(list, end)
    }
}

/// `k_` and twelve letters or digits, like apgsearch's roots.
fn random_root() -> String {
    const SYMBOLS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    // In WebAssembly the hasher's keys are the same in every run, and only the time differs.
    let (hasher, now) = (RandomState::new(), Instant::now());
    let symbol =
        |place: u8| char::from(SYMBOLS[hasher.hash_one((now, place)) as usize % SYMBOLS.len()]);
    "k_".chars().chain((0..12).map(symbol)).collect()
}
