//! Steps one tile.

use super::count::{Count, Counter, LANES, Window, sum_runs};
use super::filter::{Filter, Mask, RUN};
use super::patch::Patch;
use super::tiling::TileJob;
use super::verdict::{Rows, Verdict};
use crate::kernel::Cpu;
use crate::rule::larger::{Larger, Stencil};

/// Counts are made about this many at a time, so that they stay in the nearest cache.
const STRETCH: usize = 4096;

/// A rule in the form in which it is run.
pub struct Compiled {
    pub reach: [i64; 2],
    /// For each phase of the background, its verdict and how far cells can spread under it.
    pub phases: Vec<(Verdict, [i64; 2])>,
    /// For the cells with x + y even and, if theirs differs, for the others.
    filters: Vec<Filter>,
    /// The bytes in a count.
    size: usize,
    /// `None` if each state weighs itself.
    state_weights: Option<Vec<u8>>,
    cpu: Cpu,
}

/// One thread's windows: of states, of their weights, and of sums of those.
#[derive(Default)]
pub struct Windows([Vec<u8>; 3]);

/// How a job's cells are laid out in a window.
struct Layout {
    stride: usize,
    /// The rows whose counts are made at a time.
    rows: usize,
    /// The zeros at either end.
    padding: usize,
    length: usize,
}

impl Compiled {
    pub fn new(rule: &Larger, cpu: Cpu) -> Self {
        // Counting the cell itself fills a hole in most shapes, which would take terms of its own.
        let own =
            !matches!(rule.stencil, Stencil::Checkerboard | Stencil::Gaussian | Stencil::Listed(_));
        let mask = Mask::new(rule, own.into());
        let heaviest = rule.heaviest_state();
        let [lowest, highest] = mask.totals().map(|total| total * heaviest);
        let size = match highest - lowest {
            ..0xff => 1,
            0xff..0xffff => 2,
            _ => 4,
        };
        let reach = [rule.reach().0.into(), rule.reach().1.into()];
        let with_growth = |verdict: Verdict| {
            let growth = match verdict.least_birth() {
                Some(least @ 1..) => mask.furthest((least + heaviest - 1) / heaviest),
                Some(_) => reach,
                None => [0, 0],
            };
            (verdict, growth)
        };
        let phases = Verdict::phases(rule, own.into(), &(lowest..=highest));
        let mut filters = vec![Filter::new(rule, &mask, size)];
        filters.extend(rule.checkered.then(|| Filter::new(rule, &mask.upside_down(), size)));
        let state_weights = Some(rule.state_weights.clone()).filter(|weights| *weights != [0, 1]);
        let phases = phases.into_iter().map(with_growth).collect();
        Self { reach, phases, filters, size, state_weights, cpu }
    }

    fn layout(&self, TileJob { input, output, .. }: &TileJob) -> Layout {
        // No cell of the output may see past the end of a row into the next one's cells.
        let seen = output.with_margins(self.reach);
        let width = (seen.end[0] - input.start[0]).max(input.end[0] - seen.start[0]) as usize;
        let goes_left = self.filters.iter().flat_map(|it| &it.steps).any(|step| step.0 < 0);
        let width = width.max(input.sides()[0]).max(output.sides()[0]);
        let stride = width.max(LANES + usize::from(goes_left)).next_multiple_of(LANES);
        let rows = (STRETCH / stride)
            .max(2)
            .min((output.end[1] - input.start[1] + self.reach[1] + 1) as usize);
        let padding = rows * stride;
        Layout { stride, rows, padding, length: 2 * padding + input.sides()[1] * stride + LANES }
    }

    /// The bytes that a thread's windows need for `job`, and those of its result.
    pub fn bytes(&self, job: &TileJob) -> [usize; 2] {
        let windows =
            1 + usize::from(self.state_weights.is_some()) + usize::from(self.along_rows());
        let [width, height] = job.output.sides();
        [windows * self.layout(job).length, width.next_multiple_of(LANES) * height]
    }

    fn along_rows(&self) -> bool {
        self.filters.iter().any(|filter| filter.along_rows)
    }

    /// The next cells of a tile, in the vector `cells`; or that vector back if there are none.
    pub fn step(
        &self,
        verdict: &Verdict,
        job: &TileJob,
        patches: &[Patch],
        windows: &mut Windows,
        mut cells: Vec<u8>,
    ) -> Result<Patch, Vec<u8>> {
        let stride = job.output.sides()[0].next_multiple_of(LANES);
        resize(&mut cells, self.bytes(job)[1]);
        self.cpu.widened(
            #[inline(always)]
            || {
                let windows = self.gather(job, patches, windows);
                match self.size {
                    1 => self.decide::<u8>(verdict, job, windows, &mut cells),
                    2 => self.decide::<u16>(verdict, job, windows, &mut cells),
                    _ => self.decide::<u32>(verdict, job, windows, &mut cells),
                }
                Patch::new(cells, stride, job.output.start)
            },
        )
    }

    /// The windows of `job`, in each of which the input's first cell has index 0.
    #[inline(always)]
    fn gather<'a>(
        &self,
        job: &TileJob,
        patches: &[Patch],
        windows: &'a mut Windows,
    ) -> [Window<'a>; 3] {
        let Layout { stride, padding, length, .. } = self.layout(job);
        let input = job.input;
        let [states, weights, sums] = &mut windows.0;
        states.clear();
        resize(states, length);
        for source in job.sources {
            let patch = &patches[source.patch];
            let [x, y] = source.shift;
            let Some(part) = patch.bounds.moved([x, y]).meet(&input) else { continue };
            let [left, top] = [0, 1].map(|axis| (part.start[axis] - input.start[axis]) as usize);
            let targets = states[padding + top * stride + left..].chunks_mut(stride);
            for (row, target) in patch.rows(&part.moved([-x, -y])).zip(targets) {
                target[..row.len()].copy_from_slice(row);
            }
        }
        let weights: &[u8] = match &self.state_weights {
            None => states,
            Some(table) => {
                resize(weights, length);
                let cells = weights.iter_mut().zip(states.iter());
                if table[2..].iter().all(|&weight| weight == 0) {
                    let live = table[1];
                    cells.for_each(|(weight, &state)| *weight = if state == 1 { live } else { 0 });
                } else {
                    cells.for_each(|(weight, &state)| *weight = table[usize::from(state)]);
                }
                weights
            }
        };
        if self.along_rows() {
            const { assert!(RUN <= LANES, "a run ends within the padding") };
            resize(sums, length);
            sum_runs(weights, sums);
        }
        [states, weights, sums].map(|bytes| Window { bytes, padding, stride })
    }

    /// Fills `next`, a stretch of rows at a time.
    #[inline(always)]
    fn decide<T: Count>(
        &self,
        verdict: &Verdict,
        job: &TileJob,
        windows: [Window; 3],
        next: &mut [u8],
    ) {
        let TileJob { input, output, .. } = job;
        let [states, weights, sums] = windows;
        let Layout { stride, rows, padding, .. } = self.layout(job);
        let counter = |filter| {
            Counter::<T>::new(filter, if filter.along_rows { sums } else { weights }, padding)
        };
        let mut counters = Vec::from_iter(self.filters.iter().map(counter));
        let mut columns = vec![u8::MAX; output.sides()[0]];
        columns.resize(columns.len().next_multiple_of(LANES), 0);

        // The running sums start above the first cell that sees anything.
        let first = input.start[1] - self.reach[1] - 1;
        for top in (first..output.end[1]).step_by(rows) {
            let length = rows.min((output.end[1] - top) as usize) * stride;
            let index = (top - input.start[1]) * stride as i64 + output.start[0] - input.start[0];
            let (even, odd) = counters.split_at_mut(1);
            let counts = even[0].next(index, length);
            for odd in odd {
                let odd = odd.next(index, length).chunks(stride);
                for ((row, odd), y) in counts.chunks_mut(stride).zip(odd).zip(top..) {
                    let parity = (output.start[0] + y) as usize;
                    for (x, (count, &other)) in row.iter_mut().zip(odd).enumerate() {
                        *count = if (x ^ parity) & 1 == 1 { other } else { *count };
                    }
                }
            }
            let skipped = ((output.start[1] - top).max(0) as usize * stride).min(length);
            verdict.apply(Rows {
                states: &states.slice(index, length)[skipped..],
                counts: &counts[skipped..],
                stride,
                next: &mut next[(top - output.start[1]).max(0) as usize * columns.len()..],
                columns: &columns,
            });
        }
    }
}

/// Like [`Vec::resize`], but takes no more memory than that needs.
#[inline(always)]
fn resize(bytes: &mut Vec<u8>, length: usize) {
    bytes.reserve_exact(length.saturating_sub(bytes.len()));
    bytes.resize(length, 0);
}
