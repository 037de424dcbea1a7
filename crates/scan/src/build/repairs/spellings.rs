//! The options that nvcc and nvc++ share with other compilers, but spell in their own way.

use rocready_core::lists;

/// Each takes a list with commas. The second string stands before every item.
const WITH_LIST: [(&str, &str); 11] = [
    ("output-file", "-o"),
    ("include-path", "-I"),
    ("system-include", "-isystem"),
    ("pre-include", "-include"),
    ("define-macro", "-D"),
    ("undefine-macro", "-U"),
    ("library-path", "-L"),
    ("optimize O", "-O"),
    ("machine m", "-m"),
    ("dependency-output", "-MF"),
    ("dependency-target-name", "-MT"),
];

const PLAIN: [(&str, &str); 9] = [
    ("compile device-w dw", "-c"),
    ("debug", "-g"),
    ("disable-warnings", "-w"),
    ("generate-dependencies", "-M"),
    ("generate-nonsystem-dependencies", "-MM"),
    ("generate-dependencies-with-compile", "-MD"),
    ("generate-nonsystem-dependencies-with-compile", "-MMD"),
    ("no-exceptions noeh", "-fno-exceptions"),
    (
        "link restrict src-in-ptx no-compress use-local-env keep-device-functions extensible-whole-program ewp \
         Wext-lambda-captures-this Wdefault-stream-launch",
        "",
    ),
];

/// nvc++'s own options. No other compiler of a GPU build takes them, so they count wherever they stand.
const OF_NVHPC: [(&str, &str); 4] = [
    ("fast", "-O3"),
    ("mp", "-fopenmp"),
    ("Mnofma", "-ffp-contract=off"),
    ("Minfo Mneginfo Minform Mcuda Minline Munroll Mvect Mipa Mfma Mlarge_arrays Kieee tp", ""),
];

fn find(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(names, _)| lists(names, name)).map(|(_, new)| *new)
}

pub fn takes_value(name: &str) -> bool {
    find(&WITH_LIST, name).is_some()
}

pub fn is_of_nvhpc(name: &str) -> bool {
    find(&OF_NVHPC, name).is_some()
}

/// The option as clang spells it. `name` has no dashes in front.
pub fn usual(name: &str, value: &str, separator: &str) -> Option<String> {
    let Some(start) = find(&WITH_LIST, name) else {
        return find(&PLAIN, name).or(find(&OF_NVHPC, name)).map(str::to_owned);
    };
    // A comma inside one of Make's functions parts no items.
    let items: Vec<&str> = if value.contains(' ') { vec![value] } else { value.split(',').collect() };
    let quote = if value.contains(' ') && !value.starts_with('$') { "\"" } else { "" };
    let options: Vec<String> = items.iter().map(|item| format!("{start}{quote}{item}{quote}")).collect();
    (!value.is_empty()).then(|| options.join(separator))
}
