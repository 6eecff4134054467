//! Splits any pattern into bodies and the parts that are left, whatever will become of them.
//!
//! It starts from small islands. A piece is *unsettled* if it is not periodic alone, or will soon
//! meet another. It may then belong to a larger body, which is looked for among ever more of its
//! neighbours, and at last among the cells that it has to do with as the pattern runs: see
//! [`lineage`]. Where none is found, the piece stays as it is.

use std::cmp::Reverse;

use hashbrown::HashSet;

use super::bodies::{self, Body, Piece, Splitter};
use super::cells::{self, Cell, Sets};
use super::encounters::Envelopes;
use super::lineage;
use super::runner::Runner;
use crate::error::Result;
use crate::pattern::Pattern;

/// The longest period that is looked for.
pub const MAX_PERIOD: u64 = 1 << 12;

/// Lineages are followed among the pieces this near to an unsettled one, in units of [`cells::reach`].
const SURROUNDINGS: i64 = 32;

/// Which pieces are tried as parts of a larger body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    /// All that are unsettled, which gives whole objects.
    Whole,
    /// Only those that are not periodic alone, which is quick however many are about to meet.
    WhereNotPeriodic,
}

/// `cells` as bodies and loose islands. `like` lends them its rule, on the plane, and its generation.
pub fn split(
    runner: &mut Runner,
    cells: &[Cell],
    like: &Pattern,
    joining: Joining,
) -> Result<Vec<Piece>> {
    let mut parts =
        Parts { splitter: Splitter::new(like, MAX_PERIOD), like, joining, pieces: Vec::new() };
    parts.add_islands(runner, cells)?;
    if joining == Joining::Whole {
        parts.join_neighbours(runner)?;
    }
    let unsettled = parts.widen(runner)?;
    if unsettled.contains(&true) {
        parts.follow_lineages(runner, &unsettled)?;
    }
    Ok(parts.pieces)
}

struct Parts<'a> {
    splitter: Splitter,
    like: &'a Pattern,
    joining: Joining,
    pieces: Vec<Piece>,
}

impl Parts<'_> {
    fn reach(&self) -> i64 {
        cells::reach(self.like.rule())
    }

    fn add_islands(&mut self, runner: &mut Runner, cells: &[Cell]) -> Result<()> {
        let limit = bodies::longest_period(self.reach());
        for island in cells::islands(cells, self.reach()) {
            let body = self.splitter.body(runner, &island, limit)?;
            self.pieces.push(body.map_or(Piece::Loose(island), Piece::Body));
        }
        Ok(())
    }

    /// The boxes of the bodies. This puts the bodies first, so that they are numbered as the pieces are.
    fn envelopes(&mut self) -> Envelopes {
        self.pieces.sort_by_key(Piece::is_loose);
        Envelopes::new(self.pieces.iter().filter_map(Piece::body), self.like.rule())
    }

    /// Makes one body of those that move alike and may touch, since they may be one object.
    fn join_neighbours(&mut self, runner: &mut Runner) -> Result<()> {
        let Some(mut sets) = self.envelopes().neighbours(runner)? else { return Ok(()) };
        for _ in self.pieces.iter().filter(|piece| piece.is_loose()) {
            sets.add();
        }
        let all = vec![true; self.pieces.len()];
        self.join_periodic(runner, sets, &all, MAX_PERIOD).map(drop)
    }

    /// Whether each piece is unsettled.
    fn unsettled(&mut self, runner: &mut Runner) -> Result<Vec<bool>> {
        if self.joining == Joining::WhereNotPeriodic {
            return Ok(self.pieces.iter().map(Piece::is_loose).collect());
        }
        let mut unsettled = self.envelopes().colliding(runner, 0..=MAX_PERIOD.into())?;
        unsettled.resize(self.pieces.len(), true);
        Ok(unsettled)
    }

    /// Tries each unsettled piece with its neighbours from ever further away. Tells which pieces are
    /// unsettled in the end.
    fn widen(&mut self, runner: &mut Runner) -> Result<Vec<bool>> {
        // Nothing crosses a wider gap within a period.
        let widest = self.reach() * MAX_PERIOD as i64;
        let mut unsettled = self.unsettled(runner)?;
        let mut reach = self.reach();
        while reach < widest && unsettled.contains(&true) {
            reach *= 4;
            runner.spend(self.pieces.len())?;
            // At last every piece takes in its neighbours, since a stream of ships can have any length.
            let sets = bodies::gather(&self.pieces, reach, |it| unsettled[it] || reach >= widest);
            if self.join_periodic(runner, sets, &unsettled, bodies::longest_period(reach))? {
                unsettled = self.unsettled(runner)?;
            }
        }
        Ok(unsettled)
    }

    /// Makes a body of each set of pieces that has a `wanted` one and a period of at most `limit`.
    /// Tells whether there was any. If not, the pieces keep their order.
    fn join_periodic(
        &mut self,
        runner: &mut Runner,
        sets: Sets,
        wanted: &[bool],
        limit: u64,
    ) -> Result<bool> {
        let mut is_joined = vec![false; self.pieces.len()];
        let mut joined = Vec::new();
        for group in sets.group(0..self.pieces.len()) {
            let is_one_body = group.len() == 1 && !self.pieces[group[0]].is_loose();
            if is_one_body || !group.iter().any(|&piece| wanted[piece]) {
                continue;
            }
            let cells = Vec::from_iter(group.iter().flat_map(|&piece| self.pieces[piece].cells()));
            if let Some(body) = self.splitter.body(runner, &cells, limit)? {
                group.iter().for_each(|&piece| is_joined[piece] = true);
                joined.push(Piece::Body(body));
            }
        }
        let mut is_joined = is_joined.into_iter();
        self.pieces.retain(|_| is_joined.next() == Some(false));
        let any_joined = !joined.is_empty();
        self.pieces.append(&mut joined);
        Ok(any_joined)
    }

    /// Splits the surroundings of the unsettled pieces anew, with the bodies that their lineages show.
    fn follow_lineages(&mut self, runner: &mut Runner, unsettled: &[bool]) -> Result<()> {
        let sets = bodies::gather(&self.pieces, SURROUNDINGS * self.reach(), |it| unsettled[it]);
        let pieces = std::mem::take(&mut self.pieces);
        let mut cells = Vec::new();
        let mut bodies = Vec::new();
        for group in sets.group(pieces.into_iter().zip(unsettled)) {
            let is_unsettled = group.iter().any(|&(_, &unsettled)| unsettled);
            for (piece, _) in group {
                if !is_unsettled {
                    self.pieces.push(piece);
                    continue;
                }
                cells.extend(piece.cells());
                bodies.extend(piece.into_body());
            }
        }
        cells.sort_unstable();
        bodies.extend(lineage::bodies(runner, &mut self.splitter, &cells, self.like)?);

        // A body may have parts that are periodic too, as a ship has its escorts.
        bodies.sort_by_key(|body: &Body| Reverse(body.prototype.cells.len()));
        let mut taken = HashSet::new();
        for body in bodies {
            runner.spend(body.prototype.cells.len())?;
            if !body.cells().any(|cell| taken.contains(&cell)) {
                taken.extend(body.cells());
                self.pieces.push(Piece::Body(body));
            }
        }
        cells.retain(|cell| !taken.contains(cell));
        self.add_islands(runner, &cells)
    }
}
