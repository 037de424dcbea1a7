use super::{Evaluator, Term, Truth};

/// The conditions under which a place runs, as an index into its file's [`Guards`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Guard(u32);

impl Guard {
    pub const ALWAYS: Self = Self(0);
}

/// Every guard of one file. Each adds a condition to an earlier one, so deciding them all takes one pass at any depth.
#[derive(Clone, Debug, Default)]
pub struct Guards {
    conditions: Vec<(Guard, Term)>,
}

/// Whether each guard of a file is passed on one platform.
#[derive(Clone, Debug)]
pub struct Decisions(Vec<Truth>);

impl Guards {
    /// The guard of a place inside `outer` that also needs `condition`.
    pub fn within(&mut self, outer: Guard, condition: Term) -> Guard {
        if condition == Term::TRUE {
            return outer;
        }
        self.conditions.push((outer, condition));
        Guard(self.conditions.len() as u32)
    }

    /// The guard of what follows a return, raise or exit that is taken where `left` holds.
    /// An exit that cannot be decided is taken to be passed, or one argument check would cast doubt on a whole function.
    pub fn after_exit(&mut self, outer: Guard, left: Term) -> Guard {
        self.within(outer, !left.surely())
    }

    pub fn count(&self) -> usize {
        self.conditions.len()
    }

    /// The conditions that make up `guard`, innermost first.
    pub fn conditions(&self, guard: Guard) -> impl Iterator<Item = &Term> {
        let entry = |guard: Guard| self.conditions.get((guard.0 as usize).checked_sub(1)?);
        std::iter::successors(entry(guard), move |(outer, _)| entry(*outer)).map(|(_, condition)| condition)
    }

    /// Whether every place under `inner` is under `outer` too.
    pub fn encloses(&self, outer: Guard, inner: Guard) -> bool {
        let around = |guard: &Guard| Some(self.conditions.get((guard.0 as usize).checked_sub(1)?)?.0);
        std::iter::successors(Some(inner), around).any(|guard| guard == outer)
    }

    pub fn decide(&self, evaluator: &Evaluator) -> Decisions {
        let mut truths = Vec::with_capacity(self.conditions.len() + 1);
        truths.push(Truth::Yes);
        for (outer, condition) in &self.conditions {
            truths.push(match truths[outer.0 as usize] {
                Truth::No => Truth::No,
                outer => outer.and(evaluator.truth(condition)),
            });
        }
        Decisions(truths)
    }
}

impl std::ops::Index<Guard> for Decisions {
    type Output = Truth;

    fn index(&self, guard: Guard) -> &Truth {
        &self.0[guard.0 as usize]
    }
}
