//! What each backend has cost so far, in nanoseconds as the backends count them.

/// A rate is taken over at least this much work.
const SHORTEST_SAMPLE: f64 = 1e6;
/// Beyond that, it is taken over this share of all the work.
const RECENT_SHARE: f64 = 0.25;

/// Some work, and how far it went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub cost: f64,
    pub generations: f64,
}

impl Spent {
    fn add(&mut self, more: Self) {
        self.cost += more.cost;
        self.generations += more.generations;
    }
}

/// What one backend has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Account {
    /// The cost of all its work.
    pub total: f64,
    /// The cost of its present or last turn.
    pub turn: f64,
    /// The latest part of that turn.
    recent: Spent,
}

impl Account {
    pub fn add(&mut self, spent: Spent) {
        self.total += spent.cost;
        self.turn += spent.cost;
        if self.recent.cost > SHORTEST_SAMPLE.max(RECENT_SHARE * self.total) {
            self.recent.cost /= 2.0;
            self.recent.generations /= 2.0;
        }
        self.recent.add(spent);
    }

    /// Forgets the last turn, which says nothing about the next.
    pub fn start_turn(&mut self) {
        self.turn = 0.0;
        self.forget_rate();
    }

    pub fn forget_rate(&mut self) {
        self.recent = Spent::default();
    }

    /// The recent cost of a generation, if there has been any work in this turn. The generation in
    /// progress counts as done.
    pub fn rate(&self) -> Option<f64> {
        let Spent { cost, generations } = self.recent;
        (cost > 0.0).then(|| cost / (generations + 1.0))
    }
}
