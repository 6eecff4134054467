//! Layers of bits on the plane, for taking ash apart.
//!
//! Ash is a few patches of cells, some of them far out, so the bits lie in 64x64 chunks that are
//! made when first drawn on. A fixed directory finds a chunk without hashing or branching: every
//! place that has no chunk names chunk 0, which stays empty.

/// The side of a chunk.
const SIDE: usize = 64;
/// The chunks along each side of the directory.
const CHUNKS: usize = 512;
/// What is added to a coordinate to make it an index. Soups start in the middle of a chunk.
const OFFSET: i64 = (CHUNKS * SIDE / 2 + 20) as i64;
/// No coordinate of a drawn cell is larger, so that its surroundings are in the directory too.
pub const RADIUS: i64 = OFFSET - 4 * SIDE as i64;

/// One layer of a chunk. Bit x of word y is the cell at (x, y).
type Chunk = [u64; SIDE];

/// Layers of bits that share their chunks.
pub struct Bitmap {
    layers: usize,
    /// For each place, the index in `chunks` of its first layer.
    directory: Vec<u32>,
    chunks: Vec<Chunk>,
    /// The places that have chunks.
    places: Vec<usize>,
}

impl Bitmap {
    pub fn new(layers: usize) -> Self {
        let (directory, chunks) = (vec![0; CHUNKS * CHUNKS], vec![[0; SIDE]; layers]);
        Self { layers, directory, chunks, places: Vec::new() }
    }

    pub fn layers(&self) -> usize {
        self.layers
    }

    pub fn clear(&mut self) {
        self.places.drain(..).for_each(|place| self.directory[place] = 0);
        self.chunks.truncate(self.layers);
    }

    /// Sets the bits of `rows`, whose first bit is the cell at (`x`, `y`). There are at most 64.
    #[inline(always)]
    pub fn draw(&mut self, layer: usize, x: i64, y: i64, rows: &[u32]) {
        let (place, column, row) = locate(x, y);
        let (upper, lower) = rows.split_at(rows.len().min(SIDE - row));
        for (place, row, rows) in [(place, row, upper), (place + CHUNKS, 0, lower)] {
            let any = u64::from(rows.iter().fold(0, |any, row| any | row));
            if any << column != 0 {
                let words = &mut self.chunk_at(place, layer)[row..];
                words.iter_mut().zip(rows).for_each(|(word, &it)| *word |= u64::from(it) << column);
            }
            if spill(any, column) != 0 {
                let words = &mut self.chunk_at(place + 1, layer)[row..];
                words
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(word, &it)| *word |= spill(it.into(), column));
            }
        }
    }

    fn chunk_at(&mut self, place: usize, layer: usize) -> &mut Chunk {
        if self.directory[place] == 0 {
            self.directory[place] = self.chunks.len() as u32;
            self.chunks.resize(self.chunks.len() + self.layers, [0; SIDE]);
            self.places.push(place);
        }
        &mut self.chunks[self.directory[place] as usize + layer]
    }

    /// Sets the bits of layer `to` that are set in layer `from`.
    #[inline(always)]
    pub fn add_layer(&mut self, from: usize, to: usize) {
        for layers in self.chunks.chunks_exact_mut(self.layers).skip(1) {
            (0..SIDE).for_each(|row| layers[to][row] |= layers[from][row]);
        }
    }

    #[inline]
    pub fn get(&self, layer: usize, x: i64, y: i64) -> bool {
        let (place, column, row) = locate(x, y);
        self.chunks[self.directory[place] as usize + layer][row] >> column & 1 == 1
    }

    /// The 8x8 cells from (`x`, `y`), a row to a byte.
    #[inline(always)]
    pub fn square(&self, layer: usize, x: i64, y: i64) -> u64 {
        let (place, column, row) = locate(x, y);
        if column <= SIDE - 8 && row <= SIDE - 8 {
            let words = &self.chunks[self.directory[place] as usize + layer][row..row + 8];
            return u64::from_le_bytes(std::array::from_fn(|i| (words[i] >> column) as u8));
        }
        u64::from_le_bytes(std::array::from_fn(|i| {
            let (place, row) = (place + (row + i) / SIDE * CHUNKS, (row + i) % SIDE);
            let word = |place: usize| self.chunks[self.directory[place] as usize + layer][row];
            (word(place) >> column | word(place + 1) << 1 << (SIDE - 1 - column)) as u8
        }))
    }

    /// Clears the cells that are set in `square`, which is laid out as by [`Bitmap::square`].
    #[inline(always)]
    pub fn erase(&mut self, layer: usize, x: i64, y: i64, square: u64) {
        let (place, column, row) = locate(x, y);
        let rows = square.to_le_bytes().map(u64::from);
        if column <= SIDE - 8 && row <= SIDE - 8 {
            let words = &mut self.chunks[self.directory[place] as usize + layer][row..row + 8];
            return words.iter_mut().zip(rows).for_each(|(word, bits)| *word &= !(bits << column));
        }
        for (i, bits) in rows.into_iter().enumerate() {
            let (place, row) = (place + (row + i) / SIDE * CHUNKS, (row + i) % SIDE);
            self.chunks[self.directory[place] as usize + layer][row] &= !(bits << column);
            self.chunks[self.directory[place + 1] as usize + layer][row] &= !spill(bits, column);
        }
    }

    /// Calls `visit` with a set bit of `layer`, which it must clear, until none is left. The chunks
    /// go in reading order, and so do the bits of each.
    #[inline(always)]
    pub fn drain(&mut self, layer: usize, mut visit: impl FnMut(&mut Self, i64, i64)) {
        self.places.sort_unstable();
        for index in 0..self.places.len() {
            let place = self.places[index];
            let chunk = self.directory[place] as usize + layer;
            let [left, top] =
                [place % CHUNKS, place / CHUNKS].map(|it| (it * SIDE) as i64 - OFFSET);
            let words = self.chunks[chunk].iter().enumerate();
            let mut rows = words.fold(0, |rows, (row, &word)| rows | u64::from(word != 0) << row);
            while rows != 0 {
                let row = rows.trailing_zeros() as usize;
                match self.chunks[chunk][row] {
                    0 => rows &= rows - 1,
                    word => visit(self, left + i64::from(word.trailing_zeros()), top + row as i64),
                }
            }
        }
    }
}

/// A cell's place in the directory, and its column and row in that chunk.
#[inline]
fn locate(x: i64, y: i64) -> (usize, usize, usize) {
    let (x, y) = ((x + OFFSET) as usize, (y + OFFSET) as usize);
    (y / SIDE * CHUNKS + x / SIDE, x % SIDE, y % SIDE)
}

/// The bits that `bits << column` pushes into the next word.
#[inline]
fn spill(bits: u64, column: usize) -> u64 {
    bits >> 1 >> (SIDE - 1 - column)
}
