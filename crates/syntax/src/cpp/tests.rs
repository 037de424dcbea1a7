use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::guard::{Evaluator, NoNames, Platform, Value};

fn texts(source: &str) -> Vec<&str> {
    let code = Code::plain(source);
    code.main.clone().map(|at| code.text(at)).collect()
}

fn space_of(word: &str) -> Space {
    match word {
        "__global__" => Space::Kernel,
        "__device__" => Space::Device,
        _ => Space::Host,
    }
}

fn value(text: &str) -> Value {
    Evaluator::new(&Platform::Cuda, &NoNames).value(&lower_text(text, &[]))
}

#[test]
fn comments_and_literals_hide_what_they_hold() {
    let source = "a /* b */ \"c // \\\" d\" // e \\\n f\nR\"x(g \"\n#if)x\" 1'000 '\"' h";
    assert_eq!(texts(source), ["a", "\"c // \\\" d\"", "R", "\"x(g \"\n#if)x\"", "1'000", "'\"'", "h"]);
    assert!(Outline::new(source).branches.is_empty());
}

#[test]
fn a_launch_is_read_with_blanks_or_without() {
    for source in ["k<int, 2><<<n, (m << 1) >> 1>>>(p);", "k<int, 2> << < n, (m << 1) >> 1 >> > (p);"] {
        let code = Code::plain(source);
        let launch = code.noted().find_map(|at| code.launch(at)).unwrap();
        let configuration: Vec<&str> = launch.configuration.into_iter().map(|part| code.text_of(part)).collect();
        assert_eq!((code.text(launch.kernel.unwrap()), configuration), ("k", vec!["n", "(m << 1) >> 1"]));
    }
    assert_eq!(Code::plain("friend S& operator<<<T>(S&, T);\n<<<<<<< HEAD").noted().count(), 0);
}

#[test]
fn functions_are_found_in_namespaces_classes_and_macros() {
    let code = Code::plain(
        "namespace n { template <class T, int N = 1> struct __align__(8) S : B<T> { public:\n\
         __device__ S() : a{1}, b(2) {} bool operator()(int) const { return 1; } };\n\
         extern \"C\" { __global__ void __launch_bounds__(64) k(int* p) {\n#if A\nif (p) {\n#else\nif (!p) {\n#endif\n} } } }\n\
         int table[] = {1, 2}; REGISTER(x) static auto f() -> int { return 0; }\n\
         #define KERNEL(name) __global__ void name() {}\n",
    );
    let found: Vec<_> = Items::new(&code, space_of).iter().map(|item| (code.text(item.name), item.space)).collect();
    let (host, device, kernel) = (Space::Host, Space::Device, Space::Kernel);
    assert_eq!(found, [("S", host), ("S", device), ("operator", host), ("k", kernel), ("f", host), ("name", kernel)]);
}

#[test]
fn a_variable_is_the_nearest_one_in_scope() {
    let code = Code::plain("void f(long m, int w = 8) { int a = 1, n = 2; { char m; } g(a * m, n, w); }");
    let declared = |name| {
        let variable = code.variable(name, code.main.end - 1 - 2, 0).unwrap();
        (code.text_of(variable.specifiers), variable.value.map(|value| code.text_of(value)))
    };
    assert_eq!(["m", "n", "w"].map(declared), [("long", None), ("int", Some("2")), ("int", Some("8"))]);
}

#[test]
fn casts_sizes_and_literals_have_values() {
    let cases = [("uint32_t(-1)", -1), ("(size_t)96 << 10", 98_304), ("4 * sizeof(float2)", 32), ("0x1fu + 010", 39)];
    for (text, expected) in cases {
        assert_eq!(value(text), Value::Int(expected), "{text}");
    }
}

#[test]
fn a_place_belongs_to_the_innermost_branch() {
    let source = "#ifndef G\n#define G\n#if A\n#define X\n#elif B\nb\n#endif\nc\n#endif\nd";
    let outline = Outline::new(source);
    let region = |text| outline.region_at(source.find(text).unwrap() as u32);
    assert_eq!(["#define X", "#elif", "b\n", "c\n"].map(region), [Some(1), Some(0), Some(2), Some(0)]);
    let facts: Vec<_> = outline.branches.iter().map(|branch| (branch.has_code, branch.defaults.is_some())).collect();
    assert_eq!(facts, [(true, true), (false, false), (true, false)]);
}

fn soup() -> impl Strategy<Value = String> {
    let pieces = "\n#define |\n#if |\n#else\n|\n#endif\n|#|\n|\\\n| |/*|*/|//|\"|R\"(|)\"|'|(|)|{|}|[|]|<|>|<<<|>>>|;|,|=|:|::|\
                  a|1|é|template|struct|operator|typedef|using|enum|if|else|return|defined|sizeof|?|.|*";
    prop::collection::vec(prop::sample::select(pieces.split('|').collect::<Vec<_>>()), 0..40)
        .prop_map(|all| all.concat())
}

/// An expression with no more brackets than C needs, and its value.
fn sums() -> impl Strategy<Value = (String, i64)> {
    let product = prop::collection::vec(0..9i64, 1..4).prop_map(|factors| {
        (factors.iter().map(i64::to_string).collect::<Vec<_>>().join(" * "), factors.iter().product::<i64>())
    });
    prop::collection::vec((any::<bool>(), product), 1..6).prop_map(|terms| {
        terms.into_iter().fold(("0".to_owned(), 0), |(text, sum), (adds, (term, value))| match adds {
            true => (format!("{text} + {term}"), sum + value),
            false => (format!("{text} - {term}"), sum - value),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn both_passes_see_the_same_macros(source in soup()) {
        prop_assert_eq!(Code::plain(&source).macros.len(), Outline::new(&source).macros.iter().count());
    }

    #[test]
    fn tokens_are_the_same_wherever_a_window_of_the_lexer_ends(source in soup(), blanks in 1..64usize) {
        let tokens = |source: &str| {
            let code = Code::plain(source);
            code.all().map(|at| (code.kind(at), code.text(at).to_owned(), code.parent(at))).collect::<Vec<_>>()
        };
        prop_assert_eq!(tokens(&source), tokens(&(" ".repeat(blanks) + &source)));
    }

    #[test]
    fn any_text_gives_ordered_tokens_and_paired_brackets(source in soup()) {
        let code = Code::plain(&source);
        Items::new(&code, space_of).definitions(&code);
        for at in code.all().filter(|&at| code.kind(at) != Kind::End) {
            prop_assert!(!code.text(at).is_empty() && code.span(at).end <= code.span(at + 1).start);
            prop_assert!(code.closer(at).is_none_or(|close| code.parent(close) == Some(at)));
            code.term(code.statement(at));
            let _ = (code.launch(at), code.declared_at(at), code.arguments(at), code.conditions(at).count());
        }
    }

    #[test]
    fn operators_bind_as_in_c((text, expected) in sums()) {
        prop_assert_eq!(value(&text), Value::Int(expected));
    }
}
