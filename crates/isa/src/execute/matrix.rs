//! Matrix instructions. They ignore EXEC, and the lanes that hold each value are those of AMD's matrix instruction calculator.
//!
//! No manual says how hardware rounds. Here each sum is a chain of fused multiply-adds, from the first column on.

use super::sums::Sum;
use crate::instruction::{Element, Factor, Family, Matrix, Operand};
use crate::ops::scale_of;
use crate::simd::for_each_processor;
use crate::wave::{Lanes, Wave};

/// The most values of A or B that a lane holds.
const MOST_ITEMS: usize = 32;

/// Each of a lane's values of A or B, for all lanes.
type Items<T> = [[T; 64]; MOST_ITEMS];

/// Room for A and B, which is too large to clear for each instruction.
#[derive(Default)]
pub struct Workspace {
    singles: Vec<Items<f32>>,
    doubles: Vec<Items<f64>>,
    integers: Vec<Items<i64>>,
}

/// How many results of each lane are summed at once. Their chains of additions then overlap in the processor.
const TOGETHER: usize = 4;

for_each_processor! {
    pub fn run(matrix: &Matrix, wave: &mut Wave, room: &mut Workspace) {
        match (matrix.result, matrix.size) {
            (Element::F64, 4) => multiply::<f64, 4>(matrix, wave, &mut room.doubles),
            (Element::F64, _) => multiply::<f64, 16>(matrix, wave, &mut room.doubles),
            (Element::Integer { .. }, 4) => multiply::<i64, 4>(matrix, wave, &mut room.integers),
            (Element::Integer { .. }, 16) => multiply::<i64, 16>(matrix, wave, &mut room.integers),
            (Element::Integer { .. }, _) => multiply::<i64, 32>(matrix, wave, &mut room.integers),
            (_, 4) => multiply::<f32, 4>(matrix, wave, &mut room.singles),
            (_, 16) => multiply::<f32, 16>(matrix, wave, &mut room.singles),
            _ => multiply::<f32, 32>(matrix, wave, &mut room.singles),
        }
    }
}

/// The value that starts at a bit of a run of registers, in each lane.
#[inline(always)]
fn read<T: Sum>(wave: &Wave, first: u16, bit: usize, element: Element, flushes: bool, values: &mut [T; 64]) {
    let register = first + (bit / 32) as u16;
    let next = register + u16::from(bit % 32 + element.bits() > 32);
    T::widen(element, [wave.vgpr(register), wave.vgpr(next)], bit as u32 % 32, flushes, values);
}

#[inline(always)]
fn unpack<T: Sum>(factor: &Factor, matrix: &Matrix, wave: &Wave, items: &mut Items<T>) {
    for (item, values) in items.iter_mut().enumerate().take(factor.items) {
        read(wave, factor.register, item * factor.element.bits(), factor.element, matrix.flushes_denormals, values);
        if factor.negated[item % 2] {
            values.iter_mut().for_each(|value| *value = -*value);
        }
    }
    if matrix.family == Family::Mfma && factor.dwords() == 8 {
        gather_halves(factor.items, matrix.size, items);
    }
    if let Some(scale) = factor.scale {
        let bits = std::array::from_fn(|lane| {
            let word = if let Operand::Vgpr(it) = scale.operand {
                wave.vgpr(it)[lane]
            } else {
                wave.scalar(scale.operand) as u32
            };
            scale_of((word >> (8 * scale.byte)) as u8).to_bits()
        });
        let mut scales = [T::default(); 64];
        T::widen(Element::F32, [&bits; 2], 0, false, &mut scales);
        for (value, &scale) in items.iter_mut().flat_map(|values| values.iter_mut().zip(&scales)) {
            *value = T::default().add_product(*value, scale);
        }
    }
}

/// In a factor of eight registers, the first four of all lanes hold the first half of the depth. This gives each lane
/// neighbouring values, as all other factors have them.
fn gather_halves<T: Sum>(count: usize, size: usize, items: &mut Items<T>) {
    let (held, half, groups) = (*items, count / 2, 64 / size);
    for (item, values) in items.iter_mut().enumerate().take(count) {
        for (group, values) in values.chunks_mut(size).enumerate() {
            let run = (group * count + item) / half;
            values.copy_from_slice(&held[run / groups * half + item % half][run % groups * size..][..size]);
        }
    }
}

/// Puts each pair of a sparse A at its two places among four.
fn spread<T: Sum>(matrix: &Matrix, indexes: &[u32; 64], first: usize, items: &mut Items<T>) {
    let (pairs, count) = (std::mem::replace(items, [[T::default(); 64]; MOST_ITEMS]), matrix.factors[0].items);
    for (item, values) in pairs.iter().enumerate().take(count) {
        for (lane, index) in indexes.iter().enumerate() {
            items[item / 2 * 4 + (index >> (first + 2 * item) & 3) as usize][lane] = values[lane];
        }
    }
}

fn lane_of_pattern(pattern: u8, lane: usize) -> usize {
    match pattern {
        1 => lane % 32,
        2 => lane % 32 + 32,
        3 => (lane + 16) % 64,
        _ => lane % 16 + 16 * usize::from(pattern % 4),
    }
}

/// The block and the row that one of a lane's results belongs to. Each group of `SIZE` lanes holds a whole row.
#[inline(always)]
fn row_of<const SIZE: usize>(matrix: &Matrix, item: usize, group: usize, groups: usize) -> (usize, usize) {
    match (matrix.family, matrix.result) {
        (_, Element::F64) if SIZE == 4 => (group % 4, group / 4),
        (Family::Wmma, _) => (0, group * SIZE / groups + item),
        (Family::Repeated, _) | (_, Element::F64) => (0, item * groups + group),
        _ => {
            let row = (item / 4 * groups + group) * 4 + item % 4;
            (row / SIZE, row % SIZE)
        }
    }
}

#[inline(always)]
fn multiply<T: Sum, const SIZE: usize>(matrix: &Matrix, wave: &mut Wave, room: &mut Vec<Items<T>>) {
    room.resize_with(2, || [[T::default(); 64]; MOST_ITEMS]);
    let [a, b] = &mut room[..] else { return };
    unpack(&matrix.factors[0], matrix, wave, a);
    unpack(&matrix.factors[1], matrix, wave, b);
    let items = matrix.factors[1].items;
    if let Some((indexes, first)) = matrix.sparse {
        spread(matrix, wave.vgpr(indexes), first, a);
    }
    for values in b.iter_mut().take(items).filter(|_| matrix.lane_pattern != 0) {
        *values = std::array::from_fn(|lane| values[lane_of_pattern(matrix.lane_pattern, lane)]);
    }
    let broadcast = ((1 << matrix.broadcast_size) - 1) & (matrix.blocks - 1);
    let (dwords, stride) = (matrix.result.bits().div_ceil(32), matrix.result_stride());
    let groups = wave.size / SIZE;

    let count = 32 * usize::from(matrix.result_dwords(wave.size)) / stride;
    let bit_of = |item: usize| item * stride + 16 * usize::from(matrix.is_high);
    let mut sums = [[T::default(); 64]; TOGETHER];
    for first in (0..count).step_by(TOGETHER) {
        for (item, sums) in (first..count).zip(&mut sums) {
            match matrix.addend {
                Operand::Vgpr(register) => read(wave, register, bit_of(item), matrix.result, false, sums),
                constant => {
                    let bits = wave.scalar(constant);
                    T::widen(matrix.result, [&[bits as u32; 64], &[(bits >> 32) as u32; 64]], 0, false, sums);
                }
            }
            for sum in sums.iter_mut().filter(|_| matrix.takes_absolute_addend || matrix.negates_addend) {
                let size = if matrix.takes_absolute_addend { sum.abs() } else { *sum };
                *sum = if matrix.negates_addend { -size } else { size };
            }
        }
        for group in 0..groups {
            let (mut totals, mut rows) = ([[T::default(); SIZE]; TOGETHER], [0; TOGETHER]);
            for index in 0..TOGETHER {
                totals[index] = sums[index].as_chunks().0[group];
                rows[index] = row_of::<SIZE>(matrix, (first + index).min(count - 1), group, groups).1;
            }
            let block = row_of::<SIZE>(matrix, first, group, groups).0;
            let block_of_a = block & !broadcast | usize::from(matrix.broadcast_from) & broadcast;
            for part in (0..matrix.depth / items).map(|part| part * matrix.blocks) {
                for (a, b) in a[..items].iter().zip(&b[..items]) {
                    let (a, b) = (&a.as_chunks::<SIZE>().0[part + block_of_a], b.as_chunks::<SIZE>().0[part + block]);
                    for index in 0..TOGETHER {
                        add_row(&mut totals[index], a[rows[index] % SIZE], &b);
                    }
                }
            }
            for index in 0..TOGETHER {
                sums[index].as_chunks_mut().0[group] = totals[index];
            }
        }
        for (item, sums) in (first..count).zip(&sums) {
            let (register, shift) = (matrix.destination + (bit_of(item) / 32) as u16, bit_of(item) % 32);
            for dword in 0..dwords {
                write(wave.vgpr_mut(register + dword as u16), sums, matrix, dword, shift);
            }
        }
    }
}

#[inline(always)]
fn add_row<T: Sum, const SIZE: usize>(totals: &mut [T; SIZE], a: T, b: &[T; SIZE]) {
    for column in 0..SIZE {
        totals[column] = totals[column].add_product(a, b[column]);
    }
}

#[inline(always)]
fn write<T: Sum>(register: &mut Lanes, sums: &[T; 64], matrix: &Matrix, dword: usize, shift: usize) {
    if matrix.result == Element::F32 && !matrix.flushes_denormals {
        return register.iter_mut().zip(sums).for_each(|(word, sum)| *word = sum.bits() as u32);
    }
    let kept = if matrix.result.bits() == 16 { 0xffff_0000_u32 >> shift } else { 0 };
    for (word, sum) in register.iter_mut().zip(sums) {
        *word = *word & kept | ((sum.narrow(matrix) >> (32 * dword)) as u32) << shift;
    }
}
