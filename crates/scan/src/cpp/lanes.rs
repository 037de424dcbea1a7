//! How wide each function takes a warp to be: 32 lanes, as many as the hardware has, or both at once.

use rocready_syntax::cpp::{Code, Definition, Form, Item, Items, Kind, Launch, Space, Tokens, names_in};
use rocready_syntax::guard::words;
use rustc_hash::{FxHashMap, FxHashSet};

use super::project::Project;
use super::rules::shuffles::Shuffle;
use super::rules::warp_size_mixed;
use super::unit::Unit;
use super::values::{WAVE_SIZE_FUNCTIONS, WAVE_SIZE_NAMES};
use rocready_core::lists;

/// How many calls an assumption is followed through, each way.
const MAX_CALL_DEPTH: usize = 4;
/// How many signs of 32 lanes are looked for in one function.
const MAX_SIGNS: usize = 64;
/// These count up to the hardware's last lane.
const LANE_FUNCTIONS: &str = "__lane_id LaneId";

/// Whether a name says that it holds the number of lanes, as `WARP_SIZE`, `kWaveSize` and `THREADS_PER_WARP` do.
pub fn is_width_name(name: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    if !name.as_bytes().windows(2).any(|pair| pair.eq_ignore_ascii_case(b"wa")) {
        return false;
    }
    let parts: Vec<&str> = words(name).filter(|word| !is_in("k get", word)).collect();
    let is_warp = |word: &str| is_in("warp wave wavefront", word);
    let names_width = match parts[..] {
        [.., last] if is_in("warpsize wavesize wavefrontsize", last) => true,
        [only] => is_warp(only) && only.contains(char::is_uppercase),
        [.., warp, size] if is_warp(warp) => is_in("size threads width lanes sz", size),
        [.., count, per, warp] => is_in("threads lanes", count) && is_in("per", per) && is_warp(warp),
        _ => false,
    };
    names_width && !parts.iter().any(|word| is_in("max min log log2 half double", word))
}

/// The names in a project that may follow the hardware's width.
pub fn width_words<'a>(project: &'a Project<'a>) -> Vec<&'a str> {
    let follows = |found: &&Definition| is_width_name(&found.name) || found.body.contains("warpSize");
    let own = project.definitions().filter(follows).map(|found| &*found.name);
    let helpers = project.files.iter().flat_map(|file| &file.summary.lane_helpers).map(|(name, _)| &**name);
    let known =
        [WAVE_SIZE_NAMES, WAVE_SIZE_FUNCTIONS, LANE_FUNCTIONS, "cudaDevAttrWarpSize hipDeviceAttributeWarpSize"];
    known.into_iter().flat_map(str::split_whitespace).chain(own).chain(helpers).collect()
}

/// A header's functions that shuffle or use `warpSize`, each with the word that gives it its width.
pub fn helpers(code: &Code, items: &Items) -> Vec<(Box<str>, Box<str>)> {
    let plain = items.iter().filter(|item| item.parameters.is_some() && item.outer.is_none());
    let helper = |item: &Item| {
        let body = || code.inside(item.body).map(|at| code.text(at));
        let shuffles = body().any(|word| word.starts_with("__shfl"));
        let width =
            body().find(|&word| word == "warpSize").or_else(|| body().find(|word| shuffles && is_width_name(word)));
        let width = width.or_else(|| body().any(|word| shuffles && word == "16").then_some("32"))?;
        // A width that the caller passes is the caller's choice.
        (!code.contains(item.start..item.body, width)).then(|| (code.text(item.name).into(), width.into()))
    };
    plain.filter_map(helper).collect()
}

/// A place that counts in 32 lanes.
#[derive(Clone)]
pub struct Sign {
    pub tokens: Tokens,
    pub kind: SignKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SignKind {
    /// `threadIdx.x % 32`, `& 31`, `/ 32` or `>> 5`.
    Arithmetic,
    /// A shuffle of width 32, or a call of a helper that has one.
    Collective,
    /// A shuffle with no width whose steps start at 16.
    Tree,
}

/// What a function, with its callers and what they call, takes the width to be.
#[derive(Clone, Copy, Default)]
pub struct Assumption {
    /// A token that follows the hardware's width.
    pub hardware: Option<usize>,
    pub counts_in_32: bool,
}

impl Assumption {
    pub fn follows_hardware(self) -> bool {
        self.hardware.is_some() && !self.counts_in_32
    }

    fn with(self, other: Self) -> Self {
        Self { hardware: self.hardware.or(other.hardware), counts_in_32: self.counts_in_32 || other.counts_in_32 }
    }
}

/// A function, a class or a macro.
pub struct Group {
    pub tokens: Tokens,
    name: usize,
    space: Space,
    pub signs: Vec<Sign>,
    /// Its own first token that follows the hardware's width.
    pub hardware: Option<usize>,
    pub assumption: Assumption,
}

/// Empty where nothing in the file follows the hardware's width.
#[derive(Default)]
pub struct Lanes {
    pub groups: Vec<Group>,
}

impl Lanes {
    fn new(unit: &Unit) -> Self {
        let hardware = hardware_tokens(unit);
        if hardware.is_empty() {
            return Self::default();
        }
        let mut lanes = Self { groups: groups(unit) };
        for at in hardware {
            if let Some(index) = lanes.index_at(at) {
                lanes.groups[index].hardware.get_or_insert(at);
            }
        }
        for group in &mut lanes.groups {
            group.signs = signs(unit, group.tokens.clone());
            group.assumption = Assumption { hardware: group.hardware, counts_in_32: !group.signs.is_empty() };
        }
        lanes.mark_rows_of_32(unit);
        lanes.share_along_calls(unit.code);
        lanes
    }

    fn index_at(&self, at: usize) -> Option<usize> {
        let index = self.groups.partition_point(|group| group.tokens.start <= at).checked_sub(1)?;
        self.groups[index].tokens.contains(&at).then_some(index)
    }

    /// A kernel that is launched with blocks of 32 takes a block for a warp; with `dim3(32, 8)`, each row of the block.
    fn mark_rows_of_32(&mut self, unit: &Unit) {
        let code = unit.code;
        let kernel_with_rows = |launch: Launch| {
            let block = unit.dimensions(launch.configuration.get(1).cloned().unwrap_or_default());
            let is_one_row = block.get(1).is_none_or(|y| unit.int(y.clone()) == Some(1));
            (unit.int(block.first()?.clone()) == Some(32)).then_some((code.text(launch.kernel?), is_one_row))
        };
        let launches = code.noted().filter_map(|at| code.launch(at)).filter(|launch| unit.is_live(launch.open));
        let kernels: FxHashSet<(&str, bool)> = launches.filter_map(kernel_with_rows).collect();
        for group in self.groups.iter_mut().filter(|_| !unit.knows_amd()) {
            let is_launched = |in_one_row: bool| kernels.contains(&(code.text(group.name), in_one_row));
            let reads_its_row = || group.tokens.clone().any(|at| code.is(at, "threadIdx") && code.is(at + 2, "y"));
            group.assumption.counts_in_32 |=
                is_launched(true) && group.hardware.is_some() || is_launched(false) && reads_its_row();
        }
    }

    fn share_along_calls(&mut self, code: &Code) {
        const MAX_OVERLOADS: usize = 16;
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, group) in self.groups.iter().enumerate() {
            by_name.entry(code.text(group.name)).or_default().push(index);
        }
        let mut calls: Vec<(usize, usize)> = Vec::new();
        for (caller, group) in self.groups.iter().enumerate() {
            let names = code.names(group.tokens.clone()).filter(|&(at, _)| at != group.name && !code.is_member(at));
            let callees =
                names.filter_map(|(_, name)| by_name.get(name)).flat_map(|all| all.iter().take(MAX_OVERLOADS));
            calls.extend(callees.map(|&callee| (caller, callee)));
        }
        // A host function that launches two kernels does not make them agree, so nothing flows up from a kernel.
        let is_inlined = |&&(_, callee): &&(usize, usize)| self.groups[callee].space != Space::Kernel;
        let upward: Vec<(usize, usize)> =
            calls.iter().filter(is_inlined).map(|&(caller, callee)| (callee, caller)).collect();
        for flows in [&upward, &calls] {
            for &(from, to) in std::iter::repeat_n(flows, MAX_CALL_DEPTH).flatten() {
                self.groups[to].assumption = self.groups[to].assumption.with(self.groups[from].assumption);
            }
        }
        // It does hear of a kernel that counts in 32s, once that can go no further.
        for (caller, callee) in calls {
            if self.groups[callee].space == Space::Kernel && self.groups[callee].hardware.is_none() {
                self.groups[caller].assumption.counts_in_32 |= self.groups[callee].assumption.counts_in_32;
            }
        }
    }
}

impl Unit<'_> {
    pub fn lanes(&self) -> &Lanes {
        self.lanes.get_or_init(|| Lanes::new(self))
    }

    /// What the code around a token assumes. Signs of 32 lanes are looked for only in a file that also follows the hardware.
    pub fn assumption(&self, at: usize) -> Assumption {
        let lanes = self.lanes();
        lanes.index_at(at).map(|index| lanes.groups[index].assumption).unwrap_or_default()
    }

    /// Whether the function around a token, or what shares its lanes, counts in 32.
    pub fn counts_in_32(&self, at: usize) -> bool {
        const MAX_DISTANCE: usize = 1500;
        let near = |all: Tokens| all.start.max(at.saturating_sub(MAX_DISTANCE))..all.end.min(at + MAX_DISTANCE);
        self.assumption(at).counts_in_32
            || self.function_at(at).is_some_and(|function| !signs(self, near(function.tokens())).is_empty())
    }

    /// Whether an expression is built from the thread's index in its block.
    pub fn is_thread_index(&self, tokens: Tokens) -> bool {
        let known = "threadIdx blockDim hipThreadIdx_x thread_rank tid lane lane_id laneId linear_tid thread_id";
        self.derives_from(tokens, &|at| lists(known, self.code.text(at)))
    }

    /// The tokens of `x % 32`, `x & 31`, `x / 32` or `x >> 5` on a thread's index, from the operator.
    pub fn lane_arithmetic(&self, operator: usize) -> Option<Tokens> {
        let code = self.code;
        let wanted = match code.text(operator) {
            "*" if code.is(operator - 1, "y") && code.is(operator - 3, "threadIdx") => 32,
            "%" | "/" => 32,
            "&" => 31,
            ">>" => 5,
            _ => return None,
        };
        let right = operator + 1..code.after(operator + 1);
        let mut left = code.before(operator);
        while code.is_member(left) || code.is(left, "(") && code.is_name(left - 1) && !code.is(left - 1, "return") {
            left = if code.is(left, "(") { left - 1 } else { code.before(left - 1) };
        }
        let may_be_constant = match code.kind(right.start) {
            Kind::Name => code.text(right.start).contains(char::is_uppercase) || is_width_name(code.text(right.start)),
            kind => kind == Kind::Number || right.len() < 8,
        };
        let is_lane =
            may_be_constant && self.int(right.clone()) == Some(wanted) && self.is_thread_index(left..operator);
        is_lane.then_some(left..right.end)
    }

    /// The width of the header's function that is called here.
    fn helper_width(&self, at: usize) -> Option<i64> {
        let name = self.code.text(at);
        let holders = self.project.lane_helpers.get(name).filter(|_| self.code.call_bracket(at).is_some())?;
        let is_in_sight =
            |&&(file, _): &&(usize, usize)| file != self.id && self.headers_in_sight().contains_key(&file);
        let &(file, index) = holders.iter().find(is_in_sight)?;
        self.int_named(&self.project.files[file].summary.lane_helpers[index].1, at)
    }
}

fn groups(unit: &Unit) -> Vec<Group> {
    let code = unit.code;
    let group = |tokens, name, space| Group {
        tokens,
        name,
        space,
        signs: Vec::new(),
        hardware: None,
        assumption: Assumption::default(),
    };
    let items = unit.items.iter().filter(|item| item.outer.is_none() && item.end < code.main.end);
    let space = |item: &Item| if item.parameters.is_some() { item.space } else { Space::Device };
    let macros = code.macros.iter().filter(|found| found.body.len() > 1);
    let all = items.map(|item| group(item.tokens(), item.name, space(item)));
    all.chain(macros.map(|found| group(found.body.clone(), found.name, Space::Device))).collect()
}

/// The tokens that come to the hardware's width, or count up to it.
pub fn hardware_tokens(unit: &Unit) -> Vec<usize> {
    let code = unit.code;
    let wave = Some(unit.target.gpu.wave.into());
    let follows = |at: usize, word: &str| match word {
        "warpSize" if code.is_member(at) => true,
        "cudaDevAttrWarpSize" | "hipDeviceAttributeWarpSize" => true,
        _ if lists(LANE_FUNCTIONS, word) => code.is(at + 1, "("),
        _ if code.is_member(at) => false,
        _ => {
            let uses_warp_size =
                |(_, found): (usize, &Definition)| names_in(&found.body).any(|name| name == "warpSize");
            unit.helper_width(at).or_else(|| unit.int_named(word, at)) == wave || unit.macros(at).any(uses_warp_size)
        }
    };
    // A name means the same throughout a function, but for members.
    let mut known = FxHashMap::default();
    let mut found = Vec::new();
    for &(at, word) in unit.words_of(&warp_size_mixed::RULE) {
        let key = (word, code.is_member(at), unit.function_at(at).map_or(at, |function| function.start));
        if *known.entry(key).or_insert_with(|| follows(at, word)) && !is_printed(code, at) {
            found.push(at);
        }
    }
    // The lexer cannot note the constants of a source file, which no earlier pass has seen.
    let constants = unit.declared().iter().filter(|found| found.form == Form::Constant && is_width_name(&found.name));
    let own: FxHashSet<&str> =
        constants.map(|found| &*found.name).filter(|name| unit.int_named(name, code.main.end - 1) == wave).collect();
    if !own.is_empty() {
        found.extend(
            code.names(code.all()).filter(|&(at, name)| own.contains(name) && unit.is_live(at)).map(|(at, _)| at),
        );
    }
    found
}

/// Whether a value is only written out.
pub fn is_printed(code: &Code, at: usize) -> bool {
    let is_output = |name: &str| {
        name.contains("print")
            || words(name)
                .any(|word| ["log", "cout", "cerr", "format"].iter().any(|known| known.eq_ignore_ascii_case(word)))
    };
    code.enclosing(at).take(3).filter_map(|open| code.callee(open)).any(|name| is_output(code.text(name)))
        || code.statement(at).take(3).any(|first| is_output(code.text(first)))
}

fn signs(unit: &Unit, tokens: Tokens) -> Vec<Sign> {
    let code = unit.code;
    let sign = |at: usize| {
        let (tokens, kind) = match code.kind(at) {
            Kind::Punctuation => (unit.lane_arithmetic(at)?, SignKind::Arithmetic),
            Kind::Name if let Some(shuffle) = Shuffle::at(unit, at, code.text(at)) => match &shuffle.width {
                Some(width) if unit.int(width.clone()) == Some(32) => (code.call(at), SignKind::Collective),
                None if shuffle.first_step(unit) == Some(16) => (code.call(at), SignKind::Tree),
                _ => return None,
            },
            Kind::Name if unit.helper_width(at) == Some(32) => (code.call(at), SignKind::Collective),
            _ => return None,
        };
        (unit.is_live(at) && unit.can_run(at)).then_some(Sign { tokens, kind })
    };
    tokens.filter_map(sign).take(MAX_SIGNS).collect()
}
