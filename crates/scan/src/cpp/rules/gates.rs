//! Finds the `#if`s that ROCm decides otherwise than CUDA only because it lacks nvcc's macros.

use rocready_syntax::cpp::{Branch, Conditional, DEFINED, Tokens, names_in};
use rocready_syntax::guard::{Comparison, Evaluator, Scope, Term, Truth, Value};

use crate::cpp::predefined::{ConditionScope, mentions, names_amd};
use crate::cpp::project::Table;
use crate::cpp::sight::Sight;
use crate::cpp::unit::Unit;

/// How many branches of one `#if` are judged.
const MAX_BRANCHES: usize = 32;
/// How many macros may stand between a condition and nvcc's macro.
const MAX_HOPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// `__CUDACC__`.
    Compiler,
    /// Whether `__CUDA_ARCH__` is defined.
    DevicePass,
    /// `CUDA_VERSION` and its kin.
    Version,
    /// The value of `__CUDA_ARCH__`.
    Architecture,
}

pub struct Gate<'a> {
    /// The first branch whose condition goes the other way.
    pub at: &'a Branch,
    pub cause: Cause,
    /// Whether it singles out one NVIDIA generation, so that the others take the same branch as ROCm.
    pub is_for_one_gpu: bool,
    /// What a current NVIDIA GPU compiles and ROCm does not.
    pub lost: Option<&'a Branch>,
    /// What ROCm compiles instead.
    pub taken: Option<&'a Branch>,
}

impl<'a> Gate<'a> {
    pub fn of(unit: &Unit<'a>, conditional: &Conditional) -> Option<Self> {
        let worlds = [&unit.worlds.rocm, &unit.worlds.with_nvcc_macros];
        let truths = |region| worlds.map(|world| world.truth(unit.id, region));
        let indices = || conditional.branches.iter().copied().take(MAX_BRANCHES);
        let branch = |index: usize| &unit.file.outline.branches[index];
        if truths(conditional.outer).contains(&Truth::No) || indices().any(|index| names_amd(&branch(index).condition))
        {
            return None;
        }
        let goes_the_other_way = |[rocm, nvcc]: [Truth; 2]| rocm != nvcc && [rocm, nvcc] != [Truth::Maybe, Truth::Yes];
        let at = indices().find(|&index| goes_the_other_way(truths(Some(index))))?;
        let lost = indices().filter(|&index| matches!(truths(Some(index)), [Truth::No, nvcc] if nvcc != Truth::No));
        let lost = lost.map(branch).reduce(|first, next| if first.has_code { first } else { next });
        let taken = indices().find(|&index| truths(Some(index))[0] != Truth::No).map(branch);
        let (cause, is_for_one_gpu) = cause(unit, &branch(at).condition)?;
        Some(Self { at: branch(at), cause, is_for_one_gpu, lost, taken })
    }

    /// Whether the condition has nvcc's macro itself, and not one of the project that rests on it.
    pub fn is_direct(&self) -> bool {
        mentions(&self.at.condition, &|name| direct_cause(name, true).is_some())
    }
}

fn direct_cause(name: &str, is_compared: bool) -> Option<Cause> {
    match name {
        "__CUDA_ARCH__" if !is_compared => Some(Cause::DevicePass),
        "__CUDACC__" => Some(Cause::Compiler),
        "__CUDA_ARCH_LIST__" => None,
        "CUDA_VERSION" | "CUDART_VERSION" | "__CUDA_API_VERSION" => Some(Cause::Version),
        _ if name.starts_with("__CUDACC_VER") => Some(Cause::Version),
        _ => name.starts_with("__CUDA_ARCH_").then_some(Cause::Architecture),
    }
}

/// The cause, and whether each comparison of the architecture is one for equality.
fn cause(unit: &Unit, condition: &Term) -> Option<(Cause, bool)> {
    let mut pending = vec![(condition.clone(), false, 0)];
    let (mut cause, mut comparisons) = (None, Vec::new());
    let mut budget = 200;
    while let Some((term, is_compared, hops)) = pending.pop().filter(|_| budget > 0) {
        budget -= 1;
        match &term {
            Term::Value(Value::Reference(name)) if &**name == DEFINED => {}
            Term::Name(name) | Term::Value(Value::Text(name)) => match direct_cause(name, is_compared) {
                Some(direct) => cause = cause.max(Some(direct)),
                None if hops < MAX_HOPS => {
                    for source in sources(unit, name) {
                        // The project has thought of AMD where it sets this switch.
                        if names_amd(&source) {
                            return None;
                        }
                        pending.push((source, is_compared, hops + 1));
                    }
                }
                None => {}
            },
            Term::Compare(comparison, sides) => {
                if mentions(&term, &|name| name == "__CUDA_ARCH__") {
                    comparisons.push(*comparison);
                }
                let is_against_zero = sides.contains(&Term::int(0));
                pending.extend(sides.iter().map(|side| (side.clone(), !is_against_zero, hops)));
            }
            _ => pending.extend(term.operands().iter().map(|operand| (operand.clone(), is_compared, hops))),
        }
    }
    Some((cause?, comparisons.iter().all(|it| *it == Comparison::Equal) && !comparisons.is_empty()))
}

/// What a macro of the project depends on: the conditions around its definitions, and nvcc's macros in their bodies.
fn sources(unit: &Unit, name: &str) -> Vec<Term> {
    const MAX_DEFINITIONS: usize = 8;
    let holders = unit.project.holders(name, Table::Macros).iter().copied();
    let in_sight = holders.filter(|&file| file != unit.id && unit.headers_in_sight().contains_key(&file));
    let mut terms = Vec::new();
    for outline in
        [unit.id].into_iter().chain(in_sight).take(MAX_DEFINITIONS).map(|file| &unit.project.files[file].outline)
    {
        for definition in outline.macros.named(name).iter().take(MAX_DEFINITIONS) {
            let around = outline.branches_around(definition.span.start).filter(|branch| branch.defaults.is_none());
            let tests = around.flat_map(|branch| outline.siblings(branch));
            terms.extend(tests.map(|branch| branch.condition.clone()));
            if names_in(&definition.body).any(|name| name.contains("CUDA")) {
                terms.push(match definition.term().clone() {
                    Term::Value(Value::Function(result)) => (*result).clone(),
                    term => term,
                });
            }
        }
    }
    terms
}

/// The code of a branch.
pub fn code_of(unit: &Unit, branch: Option<&Branch>) -> Tokens {
    branch.map_or(0..0, |branch| unit.code.tokens_in(branch.body))
}

/// Where host code asks for a kernel's generation, a port answers with this one and compiles its branches. It is the
/// newest whose features AMD GPUs come close to.
const PINNED_ARCHITECTURE: i64 = 800;

/// The branch that the pinned generation takes, if any. `None` where no generation is pinned, or that is not decided.
pub fn pinned_branch(unit: &Unit, conditional: &Conditional) -> Option<Option<usize>> {
    if !unit.project.reads_generation {
        return None;
    }
    let (world, rank) = (&unit.worlds.with_nvcc_macros, |file| unit.headers_in_sight().get(&file).copied());
    for &index in &conditional.branches {
        let branch = &unit.file.outline.branches[index];
        let sight = Sight { project: unit.project, world, file: unit.id, rank: &rank };
        let scope =
            Pinned(ConditionScope { sight, branch, builder: unit.builder, builds: unit.builds, by_default: false });
        match Evaluator::new(&world.platform, &scope).truth(&branch.condition) {
            Truth::Yes => return Some(Some(index)),
            Truth::Maybe => return None,
            Truth::No => {}
        }
    }
    Some(None)
}

struct Pinned<'a, 'r>(ConditionScope<'a, 'r>);

impl Scope for Pinned<'_, '_> {
    fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
        if name == "__CUDA_ARCH__" { Value::Int(PINNED_ARCHITECTURE) } else { self.0.name(name, evaluator) }
    }

    fn call(&self, callee: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        self.0.call(callee, arguments, evaluator)
    }
}
