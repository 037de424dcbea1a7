use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A lone module whose every fact is wanted.
struct Alone;

impl Surroundings for Alone {
    fn module_name(&self) -> &str {
        "app"
    }

    fn is_package(&self) -> bool {
        false
    }

    fn resolve(&self, _: u32, _: &str) -> Option<String> {
        None
    }

    fn wants_word(&self, _: &str) -> bool {
        true
    }

    fn wants_float(&self, _: f64) -> bool {
        true
    }

    fn wants_text(&self, _: &str) -> bool {
        true
    }
}

fn imported(module: &Module) -> Vec<&str> {
    module.imports.iter().map(|import| &*import.module).collect()
}

#[test]
fn names_are_resolved_through_imports_and_aliases() {
    let module =
        read("import triton.language as tl\nextra = tl.extra\ndef f(tl):\n    extra.cuda.erf(tl.dot)\n", &Alone);
    assert_eq!(module.calls[0].name(), Some("triton.language.extra.cuda.erf"));
    assert!(module.uses.iter().all(|used| !used.name.ends_with("dot")), "a parameter hides the import");
}

#[test]
fn a_statement_that_nests_too_deeply_is_left_out_and_the_rest_is_read() {
    let deep = [
        "[".repeat(50_000) + &"]".repeat(50_000),
        "a".to_owned() + &"+a".repeat(50_000),
        "not ".repeat(50_000) + "a",
        "a".to_owned() + &"+a".repeat(5000),
    ];
    for expression in deep {
        let text = format!("import before\nx = {expression}\nimport after\n");
        let worker = std::thread::Builder::new().stack_size(64 << 20).spawn(move || read(&text, &Alone));
        let module = worker.unwrap().join().unwrap();
        assert_eq!(imported(&module), ["before", "after"]);
        assert!(module.flaws[0].message.contains("limit of 2000"), "{:?}", module.flaws);
    }
}

#[test]
fn long_flat_data_is_not_nesting() {
    let text = format!("x = [{}]\ny = ({})\n", "(1, ']['), ".repeat(30_000), "\n  'text'".repeat(30_000));
    assert_eq!(read(&text, &Alone).flaws, []);
}

#[test]
fn the_body_of_a_cute_kernel_is_read_like_any_other() {
    let module = read("import cutlass, torch\n@cutlass.cute.jit\ndef launch():\n    torch.cuda.cudart()\n", &Alone);
    assert_eq!(module.calls[0].name(), Some("torch.cuda.cudart"));
}

#[test]
fn a_notebook_is_read_though_its_outputs_hold_numbers_that_json_lacks() {
    let file =
        r#"{"cells": [{"outputs": [NaN, -Infinity, Infinity, "\"NaN"], "cell_type": "code", "source": "x = NaN"}]}"#;
    let notebook = Notebook::read(file).unwrap();
    assert_eq!(notebook.code(), "x = NaN\n");
    assert_eq!(notebook.in_file(Span::new(0, 7)).text(file), "x = NaN");
}

#[test]
fn a_carriage_return_ends_a_line_of_a_notebook() {
    let file = r##"{"cells": [{"cell_type": "code", "source": ["# note\rimport first\r\n", "import second"]}]}"##;
    assert_eq!(Notebook::read(file).unwrap().code(), "# note\nimport first\nimport second\n");
}

const PIECES: [&str; 32] = [
    "\n",
    "\n    ",
    "if ",
    "else",
    ":",
    "def f",
    "class C",
    "try",
    "except",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "'é\\n'",
    "f'{x}{{'",
    "\"\"\"",
    "x",
    " = ",
    ".",
    ",",
    "import ",
    "from ",
    "torch.version.hip",
    " and ",
    "return ",
    "lambda",
    " for x in ",
    "os.system",
    "!ls",
    "\\",
];

fn token_soup() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_follows_an_import_it_is_found_and_copies_fit_their_spans(soup in token_soup()) {
        let text = format!("import first\n{soup}");
        let module = read(&text, &Alone);
        prop_assert_eq!(imported(&module)[0], "first");
        for copy in module.texts.iter().chain(&module.scripts) {
            prop_assert!(copy.value.len() <= copy.site.span.text(&text).len());
        }
    }

    #[test]
    fn a_notebook_gives_back_its_code_and_where_it_stands(soup in token_soup()) {
        let lines: Vec<String> = format!("{soup}\nmarker").split_inclusive('\n').map(String::from).collect();
        let file = serde_json::json!({"cells": [{"cell_type": "code", "source": lines}]}).to_string().replace('é', "\\u00e9");
        let notebook = Notebook::read(&file).unwrap();
        prop_assert_eq!(notebook.code(), lines.concat() + "\n");
        let marker = notebook.code().find("marker").unwrap();
        prop_assert_eq!(notebook.in_file(Span::new(marker, marker + 6)).text(&file), "marker");
        let end = read_notebook(&notebook, &Alone).imports.iter().map(|import| import.site.span.end).max();
        prop_assert!(end.unwrap_or(0) as usize <= notebook.code().len());
    }
}
