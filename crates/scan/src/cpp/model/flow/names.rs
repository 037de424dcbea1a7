//! What a name comes to: a built-in variable, a constant or an alias of the project, a class, or a member.

use std::sync::Arc;

use rocready_syntax::cpp::body::{self, Expression, Name, Node, Path, Place, Segment, Site};
use rocready_syntax::cpp::{Definition, Form, names_in};

use super::Flow;
use super::frames::Call;
use crate::cpp::model::facts::{Event, WaveSource};
use crate::cpp::model::index::{EntryKind, Symbol};
use crate::cpp::model::library;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Divergence, Memory, Number, Parts, Role, Type, Value};
use crate::cpp::project::FileId;

impl Flow<'_> {
    /// A type as a value: one that knows its size, and for a class its constants.
    pub(super) fn type_of(&mut self, declared: &body::Type) -> Value {
        let (path, site) = (&declared.path, declared.site);
        let builtin = Type::of(path.last());
        if builtin.bytes.is_some() && path.local.is_none() {
            return Value::of_type(Type { pointers: declared.pointers, ..builtin });
        }
        let mut value = match path.name() {
            "" | "auto" => Value::default(),
            _ => self.resolve(path, site).unwrap_or_else(|| Value::of_type(builtin)),
        };
        value.declared.pointers = value.declared.pointers.saturating_add(declared.pointers);
        Value { declared: value.declared, role: value.role, parts: value.parts, ..Value::default() }
    }

    pub(super) fn path(&mut self, path: &Path, site: Site) -> Value {
        if let Some(value) = self.resolve(path, site).or_else(|| self.builtin(path.last(), site)) {
            return value;
        }
        let symbol = path.last().symbol;
        let this = self.frame().this.clone();
        let mut value = self.load_member(&this, symbol, site.used);
        if !self.kernel.is_on_device {
            let arguments = self.template_arguments(path.segments.last(), site);
            value.parts = Some(Parts::Function { name: symbol, arguments, file: self.frame().file as u32 }.into());
        }
        Value { number: Number::of(symbol), ..value }
    }

    fn builtin(&mut self, word: &Name, site: Site) -> Option<Value> {
        let (name, declared) = (word.text, Type::of(word));
        self.host.knows_shared_limit |= library::is_shared_limit(name);
        Some(match name {
            "warpSize" => self.wave_size(site, WaveSource::WarpSize),
            "ROCREADY_WARP_SIZE" => Value::warp_of_32(),
            "this" => self.frame().this.clone(),
            "UINT_MAX" | "UINT32_MAX" => Value::constant(u32::MAX.into(), Type::integer(4, true)),
            "ULLONG_MAX" | "UINT64_MAX" | "ULONG_MAX" => Value::constant(-1, Type::integer(8, true)),
            "CHAR_BIT" => Value::int(8),
            _ if declared.bytes.is_some() => Value::of_type(declared),
            // Of CUB's algorithms, only whether they go through whole warps is told apart.
            _ if name.starts_with("BLOCK_LOAD_") || name.starts_with("BLOCK_STORE_") => {
                Value::int(name.contains("WARP").into())
            }
            _ if name.contains("WA") => {
                self.wave_size(site, WaveSource::Library(library::find(library::WAVE_SIZE_NAMES, name)?))
            }
            _ => {
                let (variable, axis) = name.strip_prefix("hip")?.split_once('_')?;
                return self.coordinate(&[&variable.get(..1)?.to_ascii_lowercase(), variable.get(1..)?].concat(), axis);
            }
        })
    }

    /// `threadIdx.x` and its kin.
    pub(super) fn coordinate(&mut self, variable: &str, axis: &str) -> Option<Value> {
        let axis = ["x", "y", "z"].iter().position(|name| *name == axis)?;
        let size = self.block_size(axis);
        let mut value =
            Value { declared: Type::integer(4, true), number: Number::of((variable, axis)), ..Value::default() };
        (value.range, value.divergence, value.role) = match (variable, axis) {
            ("threadIdx", 0) => (Range { low: 0, high: size.high - 1, ..size }, Divergence::PerLane, Role::ThreadIndex),
            ("threadIdx", _) => {
                let divergence = match self.block_size(0).constant() {
                    Some(row) if row % 64 == 0 => Divergence::PerWave,
                    Some(row) if row % 32 == 0 => Divergence::PerWarp,
                    _ => Divergence::PerLane,
                };
                self.kernel.reads_row |= axis == 1;
                (
                    Range { low: 0, high: size.high - 1, ..size },
                    divergence,
                    if axis == 1 { Role::Row } else { Role::None },
                )
            }
            ("blockDim", _) => (size, Divergence::Uniform, Role::BlockSize),
            ("blockIdx", _) => (Range::within(0, i64::MAX), Divergence::Uniform, Role::BlockIndex),
            ("gridDim", _) => (Range::within(1, i64::MAX), Divergence::Uniform, Role::None),
            _ => return None,
        };
        if variable == "threadIdx" {
            value.number = Number::thread(axis);
        }
        if let Some(block) = self.kernel.block.as_ref().filter(|_| value.role == Role::BlockSize) {
            value.taint.wave_size = block[axis].taint.wave_size;
        }
        self.kernel.reads_block_index |= value.role == Role::BlockIndex;
        // A specifier from outside the project may hide `__device__`.
        self.kernel.is_on_device = true;
        Some(self.narrowed(value))
    }

    pub(super) fn member(&mut self, object: &Expression, &Name { text: name, symbol, .. }: &Name, site: Site) -> Value {
        if let Node::Path(path) = &object.kind
            && let Some(value) = self.coordinate(path.name(), name)
        {
            return value;
        }
        let object = self.evaluate(object);
        if let Some(field) = object.field(symbol).filter(|field| {
            field.range != Range::ANY
                || field.role != Role::None
                || field.memory.is_none()
                || field.declared.pointers > 0
        }) {
            return self.narrowed(field.clone());
        }
        self.host.knows_shared_limit |= library::is_shared_limit(name);
        match name {
            "warpSize" => self.wave_size(site, WaveSource::WarpSize),
            _ => {
                let mut value = self.load_member(&object, symbol, site.used);
                value.taint.is_ptx_version = matches!(name, "ptxVersion" | "binaryVersion");
                value
            }
        }
    }

    pub(super) fn template_arguments(&mut self, segment: Option<&Segment>, site: Site) -> Vec<Value> {
        let Some(arguments) = segment.and_then(|segment| segment.arguments.as_ref()) else { return Vec::new() };
        let mut values = self.evaluate_all(arguments);
        for value in values.iter_mut().filter(|value| value.as_constant().is_some() && value.taint.chosen_at.is_none())
        {
            value.taint.chosen_at = Some(self.remember_place(site.used));
        }
        values
    }

    /// What the project, or CUB, means by a path. Segments that name nothing are taken for namespaces.
    pub(super) fn resolve(&mut self, path: &Path, site: Site) -> Option<Value> {
        self.resolve_start(path, path.segments.len(), site)
    }

    /// The same for its first segments.
    pub(super) fn resolve_start(&mut self, path: &Path, count: usize, site: Site) -> Option<Value> {
        let mut owner: Option<Value> = path.local.map(|slot| self.variables[self.frame().base + slot].clone());
        if owner.is_none() && path.segments.first().is_some_and(|first| first.name.text == "std") {
            return None;
        }
        for (index, segment) in path.segments.iter().enumerate().take(count).skip(usize::from(owner.is_some())) {
            let symbol = segment.name.symbol;
            owner = match owner {
                Some(Value { role: Role::CollectiveType | Role::Collective(_), .. })
                    if segment.name.text == "TempStorage" =>
                {
                    Some(Value { role: Role::StorageType, ..Value::default() })
                }
                Some(owner) => Some(match owner.field(symbol) {
                    Some(field) => field.clone(),
                    // An enumerator is declared outside its enumeration.
                    None if owner.parts.is_none() && owner.declared.is_unsigned.is_some() => {
                        self.global(segment, site).unwrap_or_default()
                    }
                    None => Value::default(),
                }),
                None => {
                    let qualifier = index.checked_sub(1).map(|before| path.segments[before].name.text);
                    let is_qualifier = index + 1 < path.segments.len();
                    let own =
                        self.frame().this.field(symbol).filter(|field| index == 0 && field.memory.is_none()).cloned();
                    let found = own
                        .or_else(|| graphics_type(qualifier, segment))
                        .or_else(|| self.collective(qualifier, segment, site))
                        .or_else(|| self.class(segment, is_qualifier, site));
                    let found = found.or_else(|| self.global(segment, site));
                    // What a template from outside the project holds is unknown.
                    found.or_else(|| (is_qualifier && segment.arguments.is_some()).then(Value::default))
                }
            };
        }
        owner
    }

    /// A class of the project. Its constants are worked out where it has template arguments or a member is asked for.
    fn class(&mut self, segment: &Segment, is_qualifier: bool, site: Site) -> Option<Value> {
        let (name, index) = (segment.name.symbol, self.reader.program.index);
        let is_class = |id: &_| index.entry(*id).kind == EntryKind::Class;

        let classes: Vec<_> =
            self.reader.entries(name, self.frame().file).iter().copied().filter(is_class).take(2).collect();
        let mut value = match classes[..] {
            [] => return None,
            [only] if is_qualifier || segment.arguments.is_some() => {
                let template_arguments = self.template_arguments(Some(segment), site);
                self.enter_once(only, Call { template_arguments, place: site.used, ..Call::default() })
            }
            // Which specialisation applies is not worked out.
            _ => Value::default(),
        };
        value.declared = Type { name: Some(name), ..Type::default() };
        Some(value)
    }

    /// A constant, an alias or a variable outside functions, or a macro with several possible values.
    fn global(&mut self, segment: &Segment, site: Site) -> Option<Value> {
        let (name, file) = (segment.name.text, self.frame().file);
        let key = (file, segment.name.symbol);
        if self.unknown_names.contains(&key) {
            return None;
        }
        let mut found = self.reader.declarations(name, Place { file: file as u32, span: site.used.span });
        found.retain(|(_, definition)| matches!(definition.form, Form::Constant | Form::Alias | Form::Variable));
        if found.is_empty() && !library::is_opaque_macro(name) {
            found = self.reader.macros(name, file, site.used.span.start);
            found.retain(|(_, definition)| {
                definition.form == Form::Macro && definition.body.starts_with(|c: char| c.is_ascii_digit())
            });
        }
        if found.is_empty() && !self.reader.defines(name, file) {
            self.unknown_names.insert(key);
        }
        let values: Vec<Value> =
            found.into_iter().map(|(file, definition)| self.definition(file, definition)).collect();
        let mut value = values.into_iter().reduce(|a, b| a.join(&b))?;
        if let Some(read) = value.taint.wave_size.map(|index| self.wave_reads[index.index()]) {
            value.taint.wave_size = self.wave_size(Site { used: site.used, ..read.site }, read.source).taint.wave_size;
        }
        if value.as_constant().is_none() {
            // Whatever it was compared or calculated with, that happened outside any kernel.
            self.calculate_with(&value);
        }
        self.check_host_use(&mut value, site.used);
        Some(if value.memory.is_some_and(|memory| memory.is_loaded) { self.load(value, site.used) } else { value })
    }

    fn definition(&mut self, file: FileId, definition: &Definition) -> Value {
        let key = (file, definition.span.start, Symbol::of(&definition.name));
        if let Some(known) = self.globals.get(&key) {
            return known.clone();
        }
        // A definition that names itself finds this.
        self.globals.insert(key, Value::default());
        let evaluate = |flow: &mut Self, text: &str| {
            let body = Arc::new(flow.reader.parse_definition(file, definition, text));
            flow.evaluate_apart(body, file)
        };
        // `const` makes the head read as a type.
        let declared = if definition.head.is_empty() {
            Type::default()
        } else {
            evaluate(self, &format!("const {}", definition.head)).declared
        };
        let value = match definition.form {
            Form::Variable => {
                let has = |wanted: &str| names_in(&definition.head).any(|word| word == wanted);
                let (is_shared, is_volatile) = (has("__shared__"), has("volatile"));
                let memory =
                    Memory { object: Number::of(key), is_shared, is_volatile, is_loaded: true, ..Memory::default() };
                Value { memory: Some(memory), ..Value::of_type(declared) }
            }
            Form::Alias => evaluate(self, &format!("const {}", definition.body)),
            _ => {
                let value = evaluate(self, &definition.body);
                self.convert(value, declared)
            }
        };
        self.globals.insert(key, value.clone());
        value
    }

    /// Marks a name that a rule would otherwise report as unjudged.
    pub(super) fn mark_read(&mut self, site: Site) {
        self.note_even_if_dead(site.written, Event::Read);
    }
}

/// The vectors and matrices of GLM, by their size.
fn graphics_type(qualifier: Option<&str>, segment: &Segment) -> Option<Value> {
    // Inside the library, its templates have no qualifier.
    qualifier.map_or(segment.arguments.is_some(), |namespace| namespace == "glm").then_some(())?;
    let name = segment.name.text.trim_start_matches('f');
    let literal = |argument: &Expression| {
        if let Node::Integer { value: side @ 1..=4, .. } = argument.kind { Some(side) } else { None }
    };
    let is_of_floats = |arguments: &[Expression]| {
        arguments.iter().any(|it| matches!(&it.kind, Node::Path(path) if matches!(path.name(), "float" | "f32")))
    };
    let floats = match (name.get(..3)?, name[3..].parse::<i64>().ok().filter(|side| *side <= 4), &segment.arguments) {
        ("vec", Some(side), _) => side,
        ("mat", Some(side), _) => side * side,
        ("vec" | "mat", None, Some(arguments)) if is_of_floats(arguments) => {
            arguments.iter().take(2).filter_map(literal).product()
        }
        _ => return None,
    };
    Some(Value::of_type(Type { bytes: Some(4 * floats as u8), ..Type::of(segment.name) }))
}
