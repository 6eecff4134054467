//! Chooses the vector instructions, once, at run time.
#![allow(unsafe_code)]

use std::sync::OnceLock;

use super::lanes::Word;
use super::{Job, Kernel, Scratch};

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
            (Set::Avx2, has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx512, has_avx2() && is_x86_feature_detected!("avx512f")),
        ];
        sets.into_iter().filter_map(|(set, present)| present.then_some(Self(set)))
    }

    /// The one that `LIFEJUMP_KERNEL` names, if the processor has it, and otherwise the fastest.
    pub fn chosen() -> Self {
        static CHOSEN: OnceLock<Cpu> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let wanted = std::env::var("LIFEJUMP_KERNEL").unwrap_or_default();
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

    /// Runs `work`, compiled for wider vectors as far as it is inlined.
    #[inline(always)]
    pub fn widened<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Set::Portable => work(),
            // SAFETY: a `Cpu` holds these sets only if the processor reported AVX2, BMI and POPCNT.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 | Set::Avx512 => unsafe { with_avx2(work) },
        }
    }

    /// Runs `job`. The last three parameters are the lanes in 128, 256 and 512 bits.
    pub(super) fn run<
        W: Word,
        const SIDE: usize,
        const A: usize,
        const B: usize,
        const C: usize,
    >(
        self,
        kernel: &Kernel,
        scratch: &mut Scratch,
        job: Job<'_, W, SIDE>,
    ) {
        match self.0 {
            Set::Portable => kernel.run::<W, SIDE, A>(scratch, job),
            // SAFETY: a `Cpu` holds this set only if the processor reported AVX2.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2::<W, SIDE, B>(kernel, scratch, job) },
            // SAFETY: a `Cpu` holds this set only if the processor reported AVX-512F.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { avx512::<W, SIDE, C>(kernel, scratch, job) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn avx2<W: Word, const SIDE: usize, const N: usize>(
    kernel: &Kernel,
    scratch: &mut Scratch,
    job: Job<'_, W, SIDE>,
) {
    kernel.run::<W, SIDE, N>(scratch, job);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn avx512<W: Word, const SIDE: usize, const N: usize>(
    kernel: &Kernel,
    scratch: &mut Scratch,
    job: Job<'_, W, SIDE>,
) {
    kernel.run::<W, SIDE, N>(scratch, job);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}
