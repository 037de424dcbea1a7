//! Managed memory, which HSA calls shared virtual memory. The mock's never has to move.

use std::sync::Mutex;

use super::{Block, Map, Memory, Origin};
use crate::boundary::Span;
use crate::call_site::CallSite;
use crate::lock;

/// The attributes that were set, oldest first. They only have to be given back.
#[derive(Default)]
pub struct Advice(Mutex<Vec<(Span, Topic, u64)>>);

/// An attribute, and for access the agent that it is about.
type Topic = (u64, u64);

impl Memory {
    /// Lets GPUs touch a range of the host's memory.
    pub fn manage(&self, span: Span) {
        let mut map = lock(&self.0);
        let covers = |block: &mut Block| block.span.end() >= span.end();
        if !map.holding(span.start()).is_some_and(covers) {
            map.locked.push(Block::new(span, Origin::Managed));
        }
    }
}

impl Map {
    pub(super) fn forget_managed(&mut self, is_gone: impl Fn(Span) -> bool) {
        let is_gone = |block: &mut Block| matches!(block.origin, Origin::Managed) && is_gone(block.span);
        for block in self.locked.extract_if(.., is_gone).collect::<Vec<_>>() {
            self.remember(block, CallSite::unknown());
        }
    }
}

impl Advice {
    pub fn set(&self, span: Span, topic: Topic, value: u64) {
        let mut advice = lock(&self.0);
        advice
            .retain(|&(old, old_topic, _)| old_topic != topic || old.start() < span.start() || old.end() > span.end());
        advice.push((span, topic, value));
    }

    pub fn get(&self, address: u64, topic: Topic) -> Option<u64> {
        let advice = lock(&self.0);
        advice.iter().rev().find(|(span, found, _)| *found == topic && span.contains(address)).map(|(.., value)| *value)
    }
}
