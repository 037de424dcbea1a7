//! Matrix instructions. They ignore EXEC, and the lanes that hold each value are those of AMD's matrix instruction calculator.
//!
//! No manual says how hardware rounds. Here each sum is a chain of fused multiply-adds, from the first column on.

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use multiversion::multiversion;

use crate::instruction::{Element, Factor, Family, Matrix, Operand};
use crate::ops::scale_of;
use crate::wave::{Wave, join, low_bits, sign_extend};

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

/// What a product is summed in.
trait Sum: Copy + Default + std::ops::Neg<Output = Self> {
    /// One value from each lane, given as the bits from its own on.
    fn widen(element: Element, bits: &[u64; 64], flushes: bool) -> [Self; 64];
    fn narrow(self, matrix: &Matrix) -> u64;
    fn add_product(self, a: Self, b: Self) -> Self;
    fn abs(self) -> Self;
}

impl Sum for f32 {
    #[inline(always)]
    fn widen(element: Element, bits: &[u64; 64], flushes: bool) -> [Self; 64] {
        let flushed = |bits: u64, exponent: u16| {
            if flushes && bits as u16 & exponent == 0 { bits as u16 & 0x8000 } else { bits as u16 }
        };
        match element {
            Element::F16 => {
                let mut wide = [0.0; 64];
                each(bits, |bits| f16::from_bits(flushed(bits, 0x7c00))).convert_to_f32_slice(&mut wide);
                wide
            }
            Element::Bf16 => each(bits, |bits| Self::from_bits(u32::from(flushed(bits, 0x7f80)) << 16)),
            Element::Small(format) => each(bits, |bits| format.widen(bits as u32)),
            Element::Xf32 => each(bits, |bits| Self::from_bits(bits as u32 & !0x1fff)),
            _ => each(bits, |bits| Self::from_bits(bits as u32)),
        }
    }

    #[inline(always)]
    fn narrow(self, matrix: &Matrix) -> u64 {
        match matrix.result {
            Element::F16 => f16::from_f32(self).to_bits().into(),
            Element::Bf16 => bf16::from_f32(self).to_bits().into(),
            _ if matrix.flushes_denormals && self.is_subnormal() => (self.to_bits() & 1 << 31).into(),
            _ => self.to_bits().into(),
        }
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }

    fn abs(self) -> Self {
        self.abs()
    }
}

impl Sum for f64 {
    fn widen(_: Element, bits: &[u64; 64], _: bool) -> [Self; 64] {
        each(bits, Self::from_bits)
    }

    fn narrow(self, _: &Matrix) -> u64 {
        self.to_bits()
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }

    fn abs(self) -> Self {
        self.abs()
    }
}

impl Sum for i64 {
    #[inline(always)]
    fn widen(element: Element, bits: &[u64; 64], _: bool) -> [Self; 64] {
        let width = element.bits() as u32;
        match element {
            Element::Integer { is_signed: false, .. } => each(bits, |bits| (bits & low_bits(width)) as Self),
            _ => each(bits, |bits| sign_extend(bits, width)),
        }
    }

    fn narrow(self, matrix: &Matrix) -> u64 {
        (if matrix.clamp { self.clamp(i32::MIN.into(), i32::MAX.into()) } else { self }) as u32 as u64
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        self + a * b
    }

    fn abs(self) -> Self {
        self.abs()
    }
}

#[inline(always)]
fn each<T: Copy + Default>(bits: &[u64; 64], convert: impl Fn(u64) -> T) -> [T; 64] {
    let mut values = [T::default(); 64];
    values.iter_mut().zip(bits).for_each(|(value, &bits)| *value = convert(bits));
    values
}

#[multiversion(targets("x86_64+avx2+fma+f16c"))]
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

/// The value that starts at a bit of a run of registers, in each lane.
#[inline(always)]
fn read<T: Sum>(wave: &Wave, first: u16, bit: usize, element: Element, flushes: bool) -> [T; 64] {
    let register = first + (bit / 32) as u16;
    let (low, high) = (wave.vgpr(register), wave.vgpr(register + u16::from(bit % 32 + element.bits() > 32)));
    let mut bits = [0; 64];
    for lane in 0..64 {
        bits[lane] = join(low[lane], high[lane]) >> (bit % 32);
    }
    T::widen(element, &bits, flushes)
}

#[inline(always)]
fn unpack<T: Sum>(factor: &Factor, matrix: &Matrix, wave: &Wave, items: &mut Items<T>) {
    for (item, values) in items.iter_mut().enumerate().take(factor.items) {
        *values = read(wave, factor.register, item * factor.element.bits(), factor.element, matrix.flushes_denormals);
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
            scale_of((word >> (8 * scale.byte)) as u8).to_bits().into()
        });
        let scales = T::widen(Element::F32, &bits, false);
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

    for item in 0..32 * usize::from(matrix.result_dwords(wave.size)) / stride {
        let bit = item * stride + 16 * usize::from(matrix.is_high);
        let shift = bit % 32;
        let mut sums: [T; 64] = match matrix.addend {
            Operand::Vgpr(first) => read(wave, first, bit, matrix.result, false),
            constant => T::widen(matrix.result, &[wave.scalar(constant); 64], false),
        };
        if matrix.takes_absolute_addend || matrix.negates_addend {
            let sized = sums.map(|sum| if matrix.takes_absolute_addend { sum.abs() } else { sum });
            sums = sized.map(|sum| if matrix.negates_addend { -sum } else { sum });
        }
        for (group, sums) in sums.as_chunks_mut::<SIZE>().0.iter_mut().enumerate().take(groups) {
            let (block, row) = row_of::<SIZE>(matrix, item, group, groups);
            let block_of_a = block & !broadcast | usize::from(matrix.broadcast_from) & broadcast;
            let mut totals = *sums;
            for part in (0..matrix.depth / items).map(|part| part * matrix.blocks) {
                for (a, b) in a.iter().zip(&*b).take(items) {
                    let (a, b) = (a[SIZE * (part + block_of_a) + row], &b.as_chunks::<SIZE>().0[part + block]);
                    for column in 0..SIZE {
                        totals[column] = totals[column].add_product(a, b[column]);
                    }
                }
            }
            *sums = totals;
        }
        let kept = if matrix.result.bits() == 16 { 0xffff_0000_u32 >> shift } else { 0 };
        for dword in 0..dwords {
            let register = wave.vgpr_mut(matrix.destination + (bit / 32 + dword) as u16);
            for (word, sum) in register.iter_mut().zip(&sums) {
                *word = *word & kept | ((sum.narrow(matrix) >> (32 * dword)) as u32) << shift;
            }
        }
    }
}
