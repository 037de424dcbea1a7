//! What CUDA's Math API and PTX manuals say that each function gives, as C++ for the host.

/// One call. Both expressions see its arguments as `a`, `b` and `c`, and the helpers of `programs/definitions.h`.
pub struct Definition {
    pub name: String,
    pub types: Vec<String>,
    pub on_device: String,
    pub on_host: String,
    /// The manual promises only a bound on the error.
    pub is_approximate: bool,
}

impl Definition {
    fn new(name: &str, types: &str, on_device: &str, on_host: &str) -> Self {
        let types: Vec<String> = types.split(' ').map(str::to_owned).collect();
        let on_device = match on_device {
            "" => format!("{name}({})", ["a", "b", "c"][..types.len()].join(", ")),
            written => written.replace('@', name),
        };
        let (is_approximate, on_host) = (on_host.starts_with('~'), on_host.trim_start_matches('~').to_owned());
        Self { name: name.to_owned(), types, on_device, on_host, is_approximate }
    }
}

pub fn all() -> Vec<Definition> {
    let mut all = listed();
    for family in [rounded, conversions, packed, three_way, atomics, ptx] {
        family(&mut |name, types, on_device, on_host| all.push(Definition::new(name, types, on_device, on_host)));
    }
    all
}

type Add<'a> = &'a mut dyn FnMut(&str, &str, &str, &str);

/// The rows of `definitions.txt`: names, types, the call if it is not the plain one, and the value.
fn listed() -> Vec<Definition> {
    let rows = include_str!("definitions.txt").lines().filter(|line| !line.starts_with('#'));
    let of_row = |row: &'static str| {
        let [names, types, on_device, on_host] = row.split(" ; ").map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("not four columns: {row}")
        };
        names.split(' ').map(move |name| Definition::new(name, types, on_device, on_host))
    };
    rows.flat_map(of_row).collect()
}

const MODES: [(&str, &str, &str); 4] = [
    ("rn", "FE_TONEAREST", "rint"),
    ("rz", "FE_TOWARDZERO", "trunc"),
    ("ru", "FE_UPWARD", "ceil"),
    ("rd", "FE_DOWNWARD", "floor"),
];

/// The host's processor rounds as IEEE 754 says, in each mode.
fn rounded(add: Add) {
    let operations =
        [("add", 2, "a + b"), ("sub", 2, "a - b"), ("mul", 2, "a * b"), ("div", 2, "a / b"), ("rcp", 1, "1 / a")];
    let operations = operations.into_iter().chain([("sqrt", 1, "std::sqrt(a)"), ("fma", 3, "std::fma(a, b, c)")]);
    for (operation, count, value) in operations {
        for (letter, of) in [("f", "float"), ("d", "double")] {
            let stem = if operation == "fma" { ["fmaf", "fma"][usize::from(letter == "d")] } else { "" };
            let stem = if stem.is_empty() { format!("{letter}{operation}") } else { stem.to_owned() };
            for (suffix, mode, _) in MODES {
                add(
                    &format!("__{stem}_{suffix}"),
                    &vec![of; count].join(" "),
                    "",
                    &format!("ROUNDED({mode}, {value})"),
                );
            }
        }
    }
}

fn conversions(add: Add) {
    let integers = [("int", "int"), ("uint", "unsigned"), ("ll", "LL"), ("ull", "ULL")];
    for (suffix, mode, round) in MODES {
        add(&format!("__double2float_{suffix}"), "double", "", &format!("ROUNDED({mode}, float(a))"));
        for real in ["float", "double"] {
            for (short, integer) in integers {
                add(&format!("__{real}2{short}_{suffix}"), real, "", &format!("saturated<{integer}>(std::{round}(a))"));
                if real == "float" || short.ends_with("ll") || suffix == "rn" {
                    let value = format!("ROUNDED({mode}, {real}((long double)a))");
                    add(&format!("__{short}2{real}_{suffix}"), integer, "", &value);
                }
            }
        }
    }
}

/// In each value, `x` and `y` are the elements of type `E`.
fn packed(add: Add) {
    let signed_only = [("abs", "abs(x)"), ("absss", "clamped<E>(abs(x))"), ("neg", "-x"), ("negss", "clamped<E>(-x)")];
    let comparisons = [("ge", ">="), ("gt", ">"), ("le", "<="), ("lt", "<")];
    for (count, bits) in [(2, 16), (4, 8)] {
        let mut one = |stem: &str, sign: &str, arity: usize, value: &str| {
            let element = format!("{}int{bits}_t", if sign == "u" { "u" } else { "" });
            let (how, second) = (if stem.starts_with("sad") { "SUMMED" } else { "EACH" }, ["0", "b"][arity - 1]);
            let types = vec!["Packed"; arity].join(" ");
            add(&format!("__v{stem}{count}"), &types, "", &format!("{how}({element}, a, {second}, {value})"));
        };
        signed_only.iter().for_each(|(stem, value)| one(stem, "s", 1, value));
        for (stem, value) in [("add", "x + y"), ("sub", "x - y"), ("haddu", "(x + y) >> 1")] {
            one(stem, "u", 2, value);
        }
        for (stem, operator) in [("eq", "=="), ("ne", "!=")] {
            one(&format!("cmp{stem}"), "u", 2, &format!("x {operator} y ? ~0 : 0"));
            one(&format!("set{stem}"), "u", 2, &format!("x {operator} y"));
        }
        for sign in ["s", "u"] {
            for (stem, operator) in comparisons {
                one(&format!("cmp{stem}{sign}"), sign, 2, &format!("x {operator} y ? ~0 : 0"));
                one(&format!("set{stem}{sign}"), sign, 2, &format!("x {operator} y"));
            }
            one(&format!("add{sign}s"), sign, 2, "clamped<E>(x + y)");
            one(&format!("sub{sign}s"), sign, 2, "clamped<E>(x - y)");
            for (stem, value) in [
                ("absdiff", "abs(x - y)"),
                ("sad", "abs(x - y)"),
                ("avg", "int(std::round((x + y) / 2.0))"),
                ("max", "std::max(x, y)"),
                ("min", "std::min(x, y)"),
            ] {
                one(&format!("{stem}{sign}"), sign, 2, value);
            }
        }
    }
}

/// The DPX instructions. `z` is the element of the third argument.
fn three_way(add: Add) {
    let kinds = [("s32", "int32_t"), ("u32", "uint32_t"), ("s16x2", "int16_t"), ("u16x2", "uint16_t")];
    for (best, keeps_first) in [("max", ">="), ("min", "<=")] {
        for (kind, element) in kinds {
            let of = if kind == "s32" { "int" } else { "unsigned" };
            let each = |third: &str, value: &str| format!("{of}(EACH3({element}, a, b, {third}, {value}))");
            let both = format!("std::{best}(x, y)");
            let of_three = [
                (format!("{best}3"), format!("std::{best}({both}, z)")),
                (format!("add{best}"), format!("std::{best}(E(unsigned(x) + y), z)")),
            ];
            for (stem, value) in of_three {
                add(&format!("__vi{stem}_{kind}"), &[of; 3].join(" "), "", &each("c", &value));
                if kind.starts_with('s') {
                    let value = format!("std::max({value}, E(0))");
                    add(&format!("__vi{stem}_{kind}_relu"), &[of; 3].join(" "), "", &each("c", &value));
                }
            }
            let types = [of; 2].join(" ");
            if kind.starts_with('s') {
                add(&format!("__vi{best}_{kind}_relu"), &types, "", &each("0", &format!("std::max({both}, E(0))")));
            }
            let flags = if kind.ends_with("x2") { "&high, &low" } else { "&low" };
            let call = format!("({{ bool high = 0, low; unsigned r = @(a, b, {flags}); both(r, high << 16 | low); }})");
            let value = format!("both({}, {})", each("0", &both), each("0", &format!("x {keeps_first} y")));
            add(&format!("__vib{best}_{kind}"), &types, &call, &value);
        }
    }
}

/// `a` is in memory. Each gives the old value and the new one.
fn atomics(add: Add) {
    let operations = [
        ("Add", "a + b"),
        ("Sub", "a - b"),
        ("And", "a & b"),
        ("Or", "a | b"),
        ("Xor", "a ^ b"),
        ("Min", "std::min(a, b)"),
        ("Max", "std::max(a, b)"),
        ("Exch", "b"),
        ("Inc", "a >= b ? 0 : a + 1"),
        ("Dec", "a == 0 || a > b ? b : a - 1"),
        ("CAS", "b & 1 ? b : a"),
    ];
    for (operation, value) in operations {
        let operands = if operation == "CAS" { "a + 1 - (b & 1), b" } else { "b" };
        let call =
            format!("({{ cells[input] = a; unsigned old = @(cells + input, {operands}); both(old, cells[input]); }})");
        for scope in ["", "_block", "_system"] {
            add(&format!("atomic{operation}{scope}"), "unsigned unsigned", &call, &format!("both(a, {value})"));
        }
    }
}

/// Each instruction with the constraints of its operands.
fn ptx(add: Add) {
    let rows = include_str!("ptx.txt").lines().filter(|line| !line.starts_with('#'));
    for row in rows {
        let [instruction, constraints, value] = row.split(" ; ").collect::<Vec<_>>()[..] else { panic!("{row}") };
        let of = |constraint: char| match constraint {
            'f' if value.starts_with('~') => "Tame",
            'f' => "float",
            'l' => "ULL",
            'h' => "uint16_t",
            _ => "unsigned",
        };
        let (result, operands) = (constraints.chars().next().unwrap(), &constraints[1..]);
        let places: String = (1..=operands.len()).map(|place| format!(", %{place}")).collect();
        let inputs = operands.chars().zip(["a", "b", "c", "a ^ b"]).map(|(kind, name)| format!("\"{kind}\"({name})"));
        let inputs = inputs.collect::<Vec<_>>().join(", ");
        let call = format!(
            "[&] {{ {} r;\nasm(\"{instruction} %0{places};\" : \"={result}\"(r) : {inputs});\nreturn r; }}()",
            of(result).replace("Tame", "float")
        );
        let types: Vec<&str> = operands.chars().take(3).map(of).collect();
        let types = if types.is_empty() { "unsigned".to_owned() } else { types.join(" ") };
        match instruction.split_once('%') {
            Some((_, register)) => {
                let call = call
                    .replace(&format!("{instruction} %0"), &format!("mov.u32 %0, %%{register}"))
                    .replace(" : )", ")");
                add(instruction, &types, &call, value);
            }
            None if result == 'h' => add(instruction, &types, &format!("as<__half>({call})"), value),
            None => add(instruction, &types, &call, value),
        }
    }
}
