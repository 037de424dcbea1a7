use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A file whose macros are its lines that start with `#define`.
struct File<'a>(&'a str);

impl Preprocessor for File<'_> {
    fn left_out(&self, _: rocready_core::Span) -> Vec<rocready_core::Span> {
        let dead = self.0.split_once("#if 0").and_then(|(_, rest)| rest.split_once("#endif"));
        Vec::from_iter(dead.map(|(text, _)| rocready_core::Span::of_slice(self.0, text)))
    }

    fn find_macro(&self, name: &str, _: u32) -> Option<Macro<'_>> {
        let defines =
            |line: &&str| line.strip_prefix("#define ").and_then(|rest| rest.split([' ', '(']).next()) == Some(name);
        let text = self.0.lines().find(defines)?;
        let start = rocready_core::Span::of_slice(self.0, text).start;
        Some(Macro { directive: Excerpt { text, file: 0, start }, is_transparent: false })
    }
}

/// Asks about the calls of `f`.
struct Calls;

impl Criterion for Calls {
    fn need(&self, word: &str) -> Need {
        if word == "f" { Need::Values } else { Need::Nothing }
    }

    fn need_of_assembly(&self, _: &str) -> Need {
        Need::Nothing
    }

    fn takes_references(&self, function: &str) -> bool {
        function == "swap"
    }

    fn passed_through(&self, _: &str) -> Option<usize> {
        None
    }
}

#[test]
fn a_slice_keeps_what_a_call_depends_on() {
    let locals = |text: &str| {
        let [none, body] = ["", text].map(|text| Excerpt { text, file: 0, start: 0 });
        let parts = Parts { template: none, specifiers: none, parameters: none, trailer: none, body };
        let parsed = parse_function(parts, &File(text), Some(&Calls));
        parsed.body().locals.iter().map(|local| local.name.text).collect::<Vec<_>>().join(" ")
    };
    let start = "int a = 1, b; int c = 2; int d = 3; int e = 4;";
    assert_eq!(locals(&format!("{start} if (c) b = 1; else e++; out[d] = b; f(b);")), "a b c");
    assert_eq!(locals(&format!("{start} swap(c, d); g(c, e); f(c);")), "c d");
    assert_eq!(
        locals(&format!("{start} asm(\"\" : \"=r\"(c) : \"r\"(e)); for (int i = 0; i < d; i++) f(c);")),
        "c d e i"
    );
    assert_eq!(locals(&format!("#define HIDDEN (c + 1)\n{start} f(HIDDEN);")), "c");
    assert_eq!(locals(&format!("{start}\n#if 0\nc = d;\n#endif\nf(c);")), "c");
    let assembly = "asm volatile(\"\" : \"=r\"(c)); asm volatile(\"\" : \"=r\"(d)); int x = e * c;";
    assert_eq!(locals(&format!("{start} {assembly} f(c);")), "c");
    assert_eq!(locals(&format!("{start} if (e)\n#if 0\nc = a;\n#endif\nc = d; if (b) c[0] = a; f(c);")), "c d e");
    let loops =
        "for (int i = 0; i < c; i++) { if (e) break; g(i); } for (int i = 0; i < d; i++) { if (b) continue; f(i); }";
    assert_eq!(locals(&format!("{start} {loops}")), "a b d i");
    assert_eq!(locals(&format!("{start} {{ int c = d; g(c); }} f(c);")), "c");
    assert_eq!(locals(&format!("{start} {{ int c = c + d; f(c); }}")), "c d c");
    assert_eq!(locals(&format!("#define HIDDEN (c + 1)\n{start} g(HIDDEN); {{ int c = d; f(HIDDEN); }}")), "c d c");
}

fn parse(text: &str) -> Parsed {
    parse_statements(Excerpt { text, file: 0, start: 0 }, &File(text))
}

fn only_loop<'a>(mut statements: &'a [Statement<'a>]) -> &'a Loop<'a> {
    loop {
        match statements.iter().find(|statement| matches!(statement, Statement::Loop(_) | Statement::Block(_))) {
            Some(Statement::Loop(found)) => return found,
            Some(Statement::Block(inner)) => statements = inner,
            _ => panic!("no loop in {statements:#?}"),
        }
    }
}

#[test]
fn every_kind_of_loop_has_one_form() {
    for text in [
        "for (int d = 16; d; d /= 2) f(d);",
        "int d = 16; while (d) { f(d); d = d / 2; }",
        "int d = 16; do { f(d); d /= 2; } while (d);",
        "int d = 16; again: f(d); d /= 2; if (d) goto again;",
    ] {
        let parsed = parse(text);
        let body = parsed.body();
        assert!(matches!(only_loop(body.statements).changes[..], [(0, Change::Step(Operator::Divide, _))]), "{text}");
        assert!(!body.is_partial, "{text}");
    }
}

#[test]
fn a_node_from_a_macro_knows_both_its_places() {
    let text = "#define CALL(f, ...) f##_sync(0, __VA_ARGS__)\n#define SWAP(v) g(v, 1)\nSWAP(a); CALL(h, 1, 2);";
    let parsed = parse(text);
    let body = parsed.body();
    let [Statement::Expression(swap), Statement::Expression(pasted)] = body.statements else { panic!("{body:#?}") };
    assert_eq!((swap.site.written.span.text(text), swap.site.used.span.text(text)), ("g(v, 1)", "SWAP(a)"));
    let Node::Call(Call { callee, arguments }) = &pasted.kind else { panic!("{pasted:#?}") };
    assert!(matches!(&callee.kind, Node::Path(path) if path.name() == "h_sync"));
    assert_eq!(arguments.len(), 3);
}

#[test]
fn declarations_keep_their_types() {
    let parsed = parse("const long unsigned int a = 1, *b; volatile __shared__ ns::T<int, 2>** c[4]; a * b;");
    let body = parsed.body();
    let types = body.statements.iter().filter_map(|statement| match statement {
        Statement::Declaration(found) => {
            Some((found.declared.path.name(), found.declared.pointers, found.bounds.len()))
        }
        _ => None,
    });
    assert_eq!(types.collect::<Vec<_>>(), [("unsigned long", 0, 0), ("unsigned long", 1, 0), ("T", 2, 1)]);
}

#[test]
fn what_cannot_be_read_costs_one_statement() {
    let parsed = parse("a(); ? ? return; b();");
    let body = parsed.body();
    assert_eq!((body.statements.len(), body.is_partial), (2, true));
}

#[test]
fn macros_that_multiply_and_deep_nesting_end() {
    let doubling: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    assert!(parse(&format!("{doubling}M0;")).body().is_partial);
    for piece in ["{", "(", "if (a) ", "a<", "-", "a + ", "[] {", "a ? b : ", "(T)", "f<g("] {
        let text = format!(
            "{} return; {}",
            piece.repeat(5000),
            if piece.ends_with('{') { "}".repeat(5000) } else { String::new() }
        );
        let is_partial = std::thread::Builder::new().stack_size(16 << 20).spawn(move || parse(&text).body().is_partial);
        assert!(is_partial.unwrap().join().unwrap(), "{piece}");
    }
}

const SAMPLE: &str = "#define EACH(i, n) for (int i = 0; i < (n); ++i)\n#define NAME(a, ...) a##_x(#a, __VA_ARGS__)\n\
    using R = cub::WarpReduce<float, (32 >> 0)>; __shared__ typename R::TempStorage s[4]; enum { A = 1, B }; \
    auto [p, q] = f<int>(x); float (*t)[3] = (float(*)[3])y; EACH(i, 4) { if (int k = g(i); k > 2) continue; else break; } \
    switch (a->b.c<1>()) { case 1: NAME(u, 1, 2); default: return; } top: do { v = v ? ~v : static_cast<unsigned>(-1); } \
    while (v--); if (v) goto top; asm volatile(\"mov %0, 1;\" : \"=r\"(v) :: \"memory\"); \
    k<T, 2><<<dim3{1, 2}, sizeof(int*)>>>([=] __device__ (int i) -> int { return i; });";

#[test]
fn the_sample_is_read_whole() {
    let parsed = parse(SAMPLE);
    let body = parsed.body();
    assert!(!body.is_partial);
    assert!(matches!(body.statements.last(), Some(Statement::Expression(Expression { kind: Node::Launch(_), .. }))));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_text_is_read_without_a_panic(
        cuts in prop::collection::vec((0..SAMPLE.len(), 0..12usize, "[(){}<>\\[\\];,:=#*&.a1\"]{0,3}"), 1..8),
        end in 0..2 * SAMPLE.len(),
    ) {
        let mut text = SAMPLE.to_owned();
        for (at, length, instead) in cuts {
            let at = at.min(text.len());
            text.replace_range(at..(at + length).min(text.len()), &instead);
        }
        text.truncate(end);
        let excerpt = Excerpt { text: &text, file: 0, start: 0 };
        let parts = Parts { template: excerpt, specifiers: excerpt, parameters: excerpt, trailer: excerpt, body: excerpt };
        let file = File(&text);
        for parsed in [parse_function(parts, &file, Some(&Calls)), parse_class(parts, &file), parse_expression(excerpt, &file)] {
            prop_assert!(parsed.body().locals.iter().all(|local| local.place.span.end as usize <= text.len()));
        }
    }
}
