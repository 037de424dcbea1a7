//! Finds a kind of byte, sixteen bytes at a time. Over the length of a name or a line, a call of `memchr` costs more than
//! the search, and a loop over the bytes mispredicts its end.

pub use wide::u8x16 as Chunk;

const CHUNK_BYTES: usize = 16;
pub const WINDOW_BYTES: usize = u64::BITS as usize;

#[inline(always)]
pub fn chunk_at(bytes: &[u8], at: usize) -> Chunk {
    Chunk::from_array(array_at(bytes, at))
}

/// The bytes from `at`, with zeros past the end.
#[inline(always)]
pub fn array_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    #[cold]
    fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
        std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))
    }
    let rest = bytes.get(at..).unwrap_or(&[]);
    rest.first_chunk().copied().unwrap_or_else(|| padded(rest))
}

/// The first offset from `at` on that `marks` marks, or else the end. `marks` is given the offset of each chunk.
#[inline(always)]
pub fn first_marked(bytes: &[u8], mut at: usize, marks: impl Fn(usize) -> Chunk) -> usize {
    while at < bytes.len() {
        let marked = marks(at).to_bitmask();
        if marked != 0 {
            at += marked.trailing_zeros() as usize;
            break;
        }
        at += CHUNK_BYTES;
    }
    at.min(bytes.len())
}

/// The first offset from `at` on that holds one of `wanted`, or else the end.
#[inline(always)]
pub fn first_of<const N: usize>(bytes: &[u8], at: usize, wanted: &[u8; N]) -> usize {
    first_marked(bytes, at, |at| one_of(chunk_at(bytes, at), wanted))
}

#[inline(always)]
pub fn one_of<const N: usize>(chunk: Chunk, wanted: &[u8; N]) -> Chunk {
    wanted.iter().fold(Chunk::splat(0), |marked, &byte| marked | chunk.simd_eq(Chunk::splat(byte)))
}

/// A bit for each place in the window that `marks` marks.
#[inline(always)]
pub fn marks_in_window(window: &[u8; WINDOW_BYTES], marks: impl Fn(Chunk) -> Chunk) -> u64 {
    let chunks = window.as_chunks().0.iter().map(|&chunk| u64::from(marks(Chunk::from_array(chunk)).to_bitmask()));
    chunks.rev().fold(0, |later, marked| later << CHUNK_BYTES | marked)
}

#[inline(always)]
pub fn between(chunk: Chunk, least: u8, most: u8) -> Chunk {
    let above = chunk - Chunk::splat(least);
    above.min(Chunk::splat(most - least)).simd_eq(above)
}

#[inline(always)]
pub fn name_bytes(chunk: Chunk) -> Chunk {
    let letters = between(chunk | Chunk::splat(0x20), b'a', b'z');
    letters | between(chunk, b'0', b'9') | between(chunk, 0x80, 0xff) | one_of(chunk, b"_$")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_search_finds_what_a_loop_would(bytes in prop::collection::vec(0..40u8, 0..70), at in 0..80usize) {
            let by_loop = |is_wanted: fn(u8) -> bool| (at..bytes.len()).find(|&at| is_wanted(bytes[at])).unwrap_or(bytes.len());
            prop_assert_eq!(first_of(&bytes, at, &[0, 7]), by_loop(|byte| byte == 0 || byte == 7));
            let in_range = first_marked(&bytes, at, |at| between(chunk_at(&bytes, at), 3, 5));
            prop_assert_eq!(in_range, by_loop(|byte| (3..=5).contains(&byte)));
        }
    }
}
