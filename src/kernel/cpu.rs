//! Chooses the vector instructions, once, at run time.
#![allow(unsafe_code)]

use super::vector::Vector;
#[cfg(target_arch = "x86_64")]
use super::x86;
use crate::host::fork::Once;
use crate::host::system;

/// Code that is compiled once for each instruction set.
pub trait Work {
    /// Does the work with vectors of type `V`. It must be `#[inline(always)]`.
    fn run<V: Vector>(self);
}

/// An instruction set that this processor has. Only [`Cpu::available`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Cpu {
    /// The instruction sets that this processor has, the slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            (Set::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx512, x86::has_avx512()),
        ];
        sets.into_iter().filter_map(|(set, present)| present.then_some(Self(set)))
    }

    /// The one that `LIFEJUMP_KERNEL` names, if the processor has it, and otherwise the fastest.
    pub fn chosen() -> Self {
        static CHOSEN: Once<Cpu> = Once::new();
        *CHOSEN.get_or_init(|| {
            let wanted = system::variable("LIFEJUMP_KERNEL");
            let forced = Self::available().find(|cpu| cpu.name().eq_ignore_ascii_case(&wanted));
            forced.or_else(|| Self::available().last()).unwrap_or(Self(Set::Portable))
        })
    }

    /// Its name in `LIFEJUMP_KERNEL`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Set::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "avx512",
        }
    }

    /// About how many times [`Kernel::cost`](super::Kernel::cost) it takes for a 64x64 square.
    pub(super) fn tiles_per_large_square(self) -> u64 {
        match self.0 {
            Set::Portable => 28,
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => 12,
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => 8,
        }
    }

    /// Whether it includes AVX2.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn has_avx2(self) -> bool {
        self.0 != Set::Portable
    }

    /// Whether it includes AVX-512.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn has_avx512(self) -> bool {
        self.0 == Set::Avx512
    }

    /// Runs `work`, compiled for wider vectors as far as it is inlined.
    #[inline(always)]
    pub fn widened<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Set::Portable => work(),
            // SAFETY: a `Cpu` holds these sets only if the processor reported AVX2, BMI and POPCNT.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 | Set::Avx512 => unsafe { x86::widened(work) },
        }
    }

    /// Does `work` with the widest vectors.
    #[inline]
    pub fn run(self, work: impl Work) {
        match self.0 {
            Set::Portable => run_portable(work),
            // SAFETY: a `Cpu` holds this set only if `has_avx2` said so.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { x86::run_avx2(work) },
            // SAFETY: a `Cpu` holds this set only if `has_avx512` said so.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { x86::run_avx512(work) },
        }
    }
}

#[inline(never)]
fn run_portable(work: impl Work) {
    work.run::<wide::u32x8>();
}
