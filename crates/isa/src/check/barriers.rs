//! Barriers that only part of a block reaches. Each wave notes where it arrived and with which lanes, and the notes are
//! compared as the barrier opens.

use super::finding::{Finding, Findings, Step, actor};
use crate::launch::Block;
use crate::wave::{State, Wave};

#[derive(Default)]
pub struct Arrivals {
    waves: Vec<Arrival>,
    /// Such code shifts some of its waves by one barrier on purpose.
    pub is_scheduled_by_hand: bool,
}

struct Arrival {
    pc: u64,
    /// The lanes that the wave started with, and those of them that were switched off at the barrier.
    lanes: u64,
    missing: u64,
}

impl Arrivals {
    pub fn start(&mut self, waves: &[Wave]) {
        self.waves.clear();
        self.waves.extend(waves.iter().map(|wave| Arrival { pc: 0, lanes: wave.exec(), missing: 0 }));
        self.is_scheduled_by_hand = false;
    }

    pub fn arrive(&mut self, index: usize, wave: &Wave) {
        let arrival = &mut self.waves[index];
        (arrival.pc, arrival.missing) = (wave.pc, arrival.lanes & !wave.exec());
    }

    pub fn judge(&self, block: &Block, findings: &mut Findings) {
        let Some(first) = block.waves.iter().position(|wave| wave.state == State::AtBarrier) else { return };
        let pc = self.waves[first].pc;
        let step = |label, wave: usize| Step { label, pc: self.waves[wave].pc, actor: actor(block.id, wave) };
        let astray =
            self.waves.iter().zip(&block.waves).enumerate().find_map(|(index, (arrival, wave))| match wave.state {
                State::Ended => Some((format!("wave {index} has ended without it"), None)),
                _ if arrival.pc != pc && !self.is_scheduled_by_hand => {
                    Some((format!("wave {index} waits at another"), Some(step("the other", index))))
                }
                _ => (arrival.missing != 0)
                    .then(|| (format!("{} lanes of wave {index} go around it", arrival.missing.count_ones()), None)),
            });
        if let Some((how, other)) = astray {
            findings.add([pc, 0], None, || Finding {
                headline: format!("race: only part of a block reaches a barrier; {how}"),
                memory: None,
                steps: [step("barrier", first)].into_iter().chain(other).collect(),
                identifying_steps: 1,
            });
        }
    }
}
