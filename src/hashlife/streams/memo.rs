//! The results of layered squares, for one tier and span.

use hashbrown::HashMap;

use super::Layers;
use crate::tree::NodeId;

/// No node has these ids.
const UNKNOWN: Layers<NodeId> = [NodeId(u32::MAX); 2];
const PENDING: Layers<NodeId> = [NodeId(u32::MAX - 1); 2];

/// What the memo knew of some squares.
pub struct Found {
    pub results: Vec<Layers<NodeId>>,
    /// The places in `results` that have to be read again, once the misses are solved.
    pub open: Vec<usize>,
    pub misses: Vec<Layers<NodeId>>,
}

/// See the module.
#[derive(Clone, Default)]
pub struct Memo {
    /// By id, for the many squares that have only one layer. Which one makes no difference to the
    /// cells of the result.
    single: Vec<Layers<NodeId>>,
    double: HashMap<Layers<NodeId>, Layers<NodeId>>,
}

impl Memo {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.single[..]) + self.double.allocation_size()
    }

    /// Looks up `squares`, whose ids are all below `ids`, and claims those never asked about.
    pub fn look_up(&mut self, squares: &[Layers<NodeId>], ids: usize) -> Found {
        self.single.resize(ids.max(self.single.len()), UNKNOWN);
        self.single[0] = Layers::default();
        // Without branches here, the reads overlap.
        let first_look = |&[ships, rest]: &Layers<NodeId>| {
            let single = self.single[ships.max(rest).index()];
            std::hint::select_unpredictable(ships.min(rest).is_empty(), single, UNKNOWN)
        };
        let mut results: Vec<_> = squares.iter().map(first_look).collect();
        let (mut open, mut count) = (vec![0; squares.len()], 0);
        for (at, result) in results.iter().enumerate() {
            open[count] = at;
            count += usize::from(result[0] >= PENDING[0]);
        }
        open.truncate(count);
        let mut misses = Vec::with_capacity(count);
        open.retain(|&at| {
            let result = self.result(squares[at]);
            if *result == UNKNOWN {
                *result = PENDING;
                misses.push(squares[at]);
            }
            results[at] = *result;
            *result == PENDING
        });
        Found { results, open, misses }
    }

    /// The place for the result of a square that was claimed.
    #[inline]
    pub fn result(&mut self, square @ [ships, rest]: Layers<NodeId>) -> &mut Layers<NodeId> {
        if ships.min(rest).is_empty() {
            &mut self.single[ships.max(rest).index()]
        } else {
            self.double.entry(square).or_insert(UNKNOWN)
        }
    }
}
