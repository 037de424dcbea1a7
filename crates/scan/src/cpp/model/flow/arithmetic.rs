//! Arithmetic, and the roles that it gives to a thread's index.

use std::num::NonZeroI32;

use rocready_syntax::cpp::body::{Operator, Place};

use super::Flow;
use crate::cpp::model::facts::{BallotUse, Event, Sign};
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Divergence, Memory, Number, Role, Type, Value};

/// What an operation does to a thread's index, whichever way it is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Split {
    /// `% n` or `& (n - 1)`.
    Remainder,
    /// `/ n` or `>> log n`.
    Quotient,
    /// `& ~(n - 1)`.
    RoundDown,
}

/// The size of the groups that an operation with this constant splits an index into.
fn split(operator: Operator, constant: i64) -> Option<(Split, i64)> {
    let is_power = |value: i64| value > 0 && value.count_ones() == 1;
    let negated = i64::from((constant as i32).wrapping_neg());
    match operator {
        Operator::Remainder if constant > 0 => Some((Split::Remainder, constant)),
        Operator::Divide if constant > 0 => Some((Split::Quotient, constant)),
        Operator::ShiftRight if (0..31).contains(&constant) => Some((Split::Quotient, 1 << constant)),
        Operator::BitAnd if is_power(constant.wrapping_add(1)) => Some((Split::Remainder, constant + 1)),
        Operator::BitAnd if is_power(negated) => Some((Split::RoundDown, negated)),
        _ => None,
    }
}

impl Flow<'_> {
    pub(super) fn calculate(&mut self, operator: Operator, left: &Value, right: &Value, place: Place) -> Value {
        if operator.is_comparison() {
            return self.compare(operator, left, right, place);
        }
        // A constant goes to the right where the order makes no difference.
        let commutes = matches!(operator, Operator::Add | Operator::Multiply | Operator::BitAnd | Operator::BitOr);
        let (left, right) = if commutes && left.as_constant().is_some() { (right, left) } else { (left, right) };
        let is_shift = matches!(operator, Operator::ShiftLeft | Operator::ShiftRight);
        let mut value = Value {
            range: left.range.calculate(operator, right.range),
            declared: left.declared.common(if is_shift { Type::integer(4, false) } else { right.declared }),
            divergence: left.divergence.max(right.divergence),
            number: left.number.derived(operator as u8, right.number),
            taint: left.taint.with(right.taint),
            ..Value::default()
        };
        value.taint.shuffle = None;
        self.follow_ballot(operator, &mut value);
        if let (Operator::Add | Operator::Subtract, Some(pointer)) =
            (operator, [left, right].into_iter().find(|it| is_address(it)))
        {
            let index = if std::ptr::eq(pointer, left) { right } else { left };
            value.memory = self.offset(pointer, index, place).memory.map(|memory| Memory { lengths: [0; 3], ..memory });
        }
        let divides =
            right.as_plain_constant().and_then(|constant| split(operator, constant)) == Some((Split::Quotient, 32));
        if let Some(dividend) = left.as_plain_constant().filter(|_| divides) {
            value.taint.divided_by_32 = i32::try_from(dividend).ok().and_then(NonZeroI32::new);
        }
        if left.role == Role::LaneOfWave && operator == Operator::BitAnd && right.as_plain_constant() == Some(32) {
            // This is how a thread finds its half of the wave, in code that counts in 32s on purpose.
            value.taint.wave_size = None;
        } else if left.divergence != Divergence::Uniform || value.as_constant().is_none() {
            self.calculate_with(left);
            self.calculate_with(right);
            self.give_role(operator, left, right, &mut value, place);
        }
        if let Some(constant) = value.as_constant().filter(|_| value.divergence == Divergence::Uniform) {
            return Value { taint: value.taint, ..Value::constant(value.declared.wrap(constant), value.declared) };
        }
        self.narrowed(value)
    }

    fn follow_ballot(&mut self, operator: Operator, value: &mut Value) {
        if !matches!(operator, Operator::BitAnd | Operator::BitOr | Operator::BitXor | Operator::ShiftLeft)
            && let Some(ballot) = value.taint.ballot.take()
            && operator == Operator::ShiftRight
        {
            self.use_ballot(ballot, BallotUse::Shifted);
        }
    }

    fn give_role(&mut self, operator: Operator, left: &Value, right: &Value, value: &mut Value, place: Place) {
        let constant = right.as_constant();
        let groups = constant.and_then(|constant| split(operator, constant));
        let factor = match operator {
            Operator::Multiply => constant,
            Operator::ShiftLeft => constant.filter(|count| (0..31).contains(count)).map(|count| 1 << count),
            _ => None,
        };
        match (operator, left.role, right.role) {
            (_, Role::ThreadIndex | Role::LaneOfWave | Role::BlockSize, _) if let Some((how, size)) = groups => {
                self.split_index(how, size, left, right, value, place);
            }
            _ if let Some(factor) = factor => self.scale(factor, left, right, value, place),
            (Operator::Multiply, Role::BlockSize, Role::BlockSize) => value.role = Role::BlockSize,
            (Operator::Add | Operator::Subtract, ..) => self.add(operator == Operator::Add, left, right, value, place),
            (Operator::Divide | Operator::ShiftRight, ..) => value.role = Role::Quotient,
            _ => {}
        }
    }

    /// A thread's index, or the block's size, is split into groups of `size`.
    fn split_index(&mut self, how: Split, size: i64, index: &Value, by: &Value, value: &mut Value, place: Place) {
        let is_hardware = by.taint.wave_size.is_some() && size == self.wave;
        if size == 32 && by.taint.wave_size.is_none() && by.taint.is_written_32 {
            self.count_in_32(place, Some(Sign::Arithmetic));
        }
        if let Some(literal) = by.taint.literal_64.filter(|_| size == 64 && self.runs) {
            self.kernel.divisors_of_64.push(self.places[literal.index()]);
        }
        if index.role == Role::BlockSize {
            value.role = Role::Quotient;
        } else if how == Split::Remainder {
            // A block is taken to fill its waves, unless its launch says otherwise.
            value.range = Range::tight(0, value.range.high.min(size - 1));
            value.range.is_tight = size <= 64 || index.range.is_tight;
            if is_hardware {
                value.role = Role::LaneOfWave;
            } else if size == 32 {
                (value.role, value.number) = (Role::LaneOf32, Number::LANE_OF_32);
            }
        } else if size % 32 == 0 {
            value.divergence = if is_hardware || size % 64 == 0 { Divergence::PerWave } else { Divergence::PerWarp };
            value.role = Role::Quotient;
        }
    }

    fn scale(&mut self, factor: i64, left: &Value, right: &Value, value: &mut Value, place: Place) {
        let is_plain = right.taint.wave_size.is_none();
        let stride = i32::try_from(factor).ok().and_then(NonZeroI32::new).filter(|_| is_plain);
        match left.role {
            Role::Row if factor == 32 && is_plain => self.count_in_32(place, Some(Sign::Arithmetic)),
            Role::LaneOfWave if left.range.high >= 32 => value.taint.lane_stride = stride,
            Role::BlockIndex => value.taint.tile_stride = stride,
            _ if left.divergence == Divergence::PerWave && left.taint.wave_size.is_some() => {
                value.taint.tile_stride = stride
            }
            Role::None if factor == 32 && is_plain && left.divergence <= Divergence::Unknown => {
                value.role = Role::Times32
            }
            _ => {}
        }
    }

    fn add(&mut self, is_added: bool, left: &Value, right: &Value, value: &mut Value, place: Place) {
        value.role = match (left.role, right.role) {
            (Role::ThreadIndex, Role::ThreadIndex) => Role::None,
            (Role::ThreadIndex, Role::LaneOf32) if !is_added => {
                value.divergence = Divergence::PerWarp;
                Role::None
            }
            (Role::ThreadIndex, _) => Role::ThreadIndex,
            (_, Role::ThreadIndex) if is_added => Role::ThreadIndex,
            (Role::LaneOf32, _) => Role::MovedLane { by: right.number, is_added },
            (_, Role::LaneOf32) if is_added => Role::MovedLane { by: left.number, is_added },
            (Role::BlockSize | Role::Quotient, _) if right.as_constant().is_some() => left.role,
            _ => Role::None,
        };
        let lane_stride = |it: &Value| {
            it.taint.lane_stride.or(NonZeroI32::new(1).filter(|_| it.role == Role::LaneOfWave && it.range.high >= 32))
        };
        let lane = lane_stride(left).or(lane_stride(right));
        let tile = left.taint.tile_stride.into_iter().chain(right.taint.tile_stride).min();
        if lane.is_some() && lane.and_then(|lane| lane.get().checked_mul(32)) == tile.map(NonZeroI32::get) {
            self.count_in_32(place, Some(Sign::Stride));
        } else {
            (value.taint.lane_stride, value.taint.tile_stride) = (lane, tile);
        }
    }

    /// Notes a shift whose count reaches the width of what it shifts.
    pub(super) fn check_shift(&mut self, shifted: &Value, count: &Value, place: Place) {
        let Some(bits) = shifted.declared.integer_bytes().map(|bytes| 8 * bytes.max(4)) else { return };
        let reaches = count.range.is_tight && count.range.most().is_some_and(|most| most >= bits);
        // A constant beyond the width draws a compiler's warning, so there the type is more likely misjudged.
        if reaches && count.range.low <= bits && self.kernel.is_on_device && shifted.as_constant() != Some(0) {
            self.calculate_with(count);
            let is_by_lane = bits == 32 && self.wave == 64 && count.taint.wave_size.is_some();
            self.note(place, Event::Shift { bits, count: count.range, is_by_lane });
        }
    }
}

fn is_address(value: &Value) -> bool {
    value.memory.is_some_and(|memory| !memory.is_loaded)
        && (value.declared.pointers > 0
            || value.declared.name.is_none() && value.role == Role::None && value.range == Range::ANY)
}
