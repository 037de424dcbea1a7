//! Code that is compiled for each width of the processor's vectors, and masks of lanes in those vectors.

use std::hint::black_box;

use wide::u8x16;

use crate::wave::{GROUP, Lanes};

/// Plain x86-64 cannot shift each lane differently, and calls a library to round or to fuse. What the function calls
/// gains only if it is inlined.
macro_rules! for_each_processor {
    ($($function:tt)*) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx2+fma+f16c+bmi1+bmi2+lzcnt+popcnt",
            "x86_64+avx2+fma+f16c+bmi1+bmi2+lzcnt+popcnt",
        ))]
        $($function)*
    };
}

pub(crate) use for_each_processor;

/// The numbers of the lanes of a group. The compiler makes worse code if it can see that the first is zero.
#[inline(always)]
pub fn lanes_of_a_group() -> &'static [u32; GROUP] {
    black_box(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// Gives each lane a word of ones if its bit is set.
#[inline(always)]
pub fn expand(mask: u64, words: &mut Lanes) {
    let bits = *lanes_of_a_group();
    for (group, words) in words.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        let mask = (mask >> (GROUP * group)) as u32;
        for lane in 0..GROUP {
            words[lane] = (mask.wrapping_shr(bits[lane]) & 1).wrapping_neg();
        }
    }
}

/// The mask of the lanes whose flag is not zero.
#[inline(always)]
pub fn pack(flags: &[u8; 64]) -> u64 {
    let mut zeros = 0;
    for (group, flags) in flags.as_chunks::<GROUP>().0.iter().enumerate() {
        zeros |= u64::from(u8x16::from_array(*flags).simd_eq(u8x16::ZERO).to_bitmask()) << (GROUP * group);
    }
    !zeros
}

/// The mask of the lanes that pass a test, which is made for all of them.
#[inline(always)]
pub fn mask_where(words: &Lanes, test: impl Fn(u32) -> bool) -> u64 {
    let mut flags = [0; 64];
    for lane in 0..64 {
        flags[lane] = u8::from(test(words[lane])).wrapping_neg();
    }
    pack(&flags)
}
