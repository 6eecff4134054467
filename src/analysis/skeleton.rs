//! The shape of a pattern that grows linearly, seen from far away: a few hubs, each moving at its
//! own velocity, and straight streams between them. The shape only scales up as time passes.

/// A place or a direction, measured from where the pattern started.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector(pub f64, pub f64);

impl Vector {
    pub fn to(self, other: Self) -> Self {
        Self(other.0 - self.0, other.1 - self.1)
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    pub fn dot(self, other: Self) -> f64 {
        self.0 * other.0 + self.1 * other.1
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    fn cross(self, other: Self) -> f64 {
        self.0 * other.1 - self.1 * other.0
    }
}

/// The indexes of the hubs at the two ends of a stream.
pub type Stream = [usize; 2];

/// Hubs and the streams between them.
pub struct Skeleton {
    pub hubs: Vec<Vector>,
    pub streams: Vec<Stream>,
}

impl Skeleton {
    /// The hub within `radius` of `place`.
    pub fn hub_at(&self, place: Vector, radius: f64) -> Option<usize> {
        self.hubs.iter().position(|hub| hub.to(place).length() <= radius)
    }

    /// The stream within `width` of `place`.
    pub fn stream_at(&self, place: Vector, width: f64) -> Option<Stream> {
        self.streams.iter().copied().find(|&stream| self.distance(place, stream) <= width)
    }

    /// The distance from `place` to the segment between the two hubs.
    pub fn distance(&self, place: Vector, [a, b]: Stream) -> f64 {
        let (along, out) = (self.hubs[a].to(self.hubs[b]), self.hubs[a].to(place));
        along.scaled((out.dot(along) / along.dot(along)).clamp(0.0, 1.0)).to(out).length()
    }

    /// A radius for discs round the hubs that keeps each well clear of the other discs, and of the
    /// streams that do not end in it. It is zero if two streams cross.
    pub fn radius(&self) -> f64 {
        let side = |[a, b]: Stream, hub: usize| {
            self.hubs[a].to(self.hubs[b]).cross(self.hubs[a].to(self.hubs[hub]))
        };
        let parts = |a: Stream, b: Stream| side(a, b[0]) * side(a, b[1]) < 0.0;
        if self.streams.iter().any(|&a| self.streams.iter().any(|&b| parts(a, b) && parts(b, a))) {
            return 0.0;
        }
        let mut least = f64::INFINITY;
        for (index, &hub) in self.hubs.iter().enumerate() {
            let hubs = self.hubs[..index].iter().map(|other| other.to(hub).length());
            let passing = self.streams.iter().filter(|stream| !stream.contains(&index));
            let streams = passing.map(|&stream| self.distance(hub, stream));
            least = hubs.chain(streams).fold(least, f64::min);
        }
        least / 4.0
    }

    /// A half-width for bands along the streams that leaves more than its own size between any two
    /// bands, outside discs of `radius`.
    pub fn width(&self, radius: f64) -> f64 {
        // The sine of half the sharpest angle between two streams that share a hub.
        let mut sine = 1.0_f64;
        for (index, hub) in self.hubs.iter().enumerate() {
            let leaving = self.streams.iter().filter(|stream| stream.contains(&index));
            let ways = leaving.map(|&[a, b]| hub.to(self.hubs[a + b - index]));
            let ways: Vec<Vector> = ways.map(|way| way.scaled(1.0 / way.length())).collect();
            for (place, way) in ways.iter().enumerate() {
                sine = ways[..place].iter().map(|w| w.to(*way).length() / 2.0).fold(sine, f64::min);
            }
        }
        radius * sine / 2.0
    }
}
