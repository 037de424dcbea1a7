//! PyTorch's databases of operators and modules, from whose entries tests are generated.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::values::Purpose;
use super::{Reader, tolerances};
use crate::guard::Term;
use crate::suite::{Covers, Kind, Loss, Naming, Step};

const INTEGERS: [&str; 5] = ["uint8", "int8", "int16", "int32", "int64"];
const FLOATS: [&str; 2] = ["float32", "float64"];
const COMPLEX: [&str; 2] = ["complex64", "complex128"];
const OLD_NAMES: [(&str, &str); 8] = [
    ("half", "float16"),
    ("float", "float32"),
    ("double", "float64"),
    ("chalf", "complex32"),
    ("cfloat", "complex64"),
    ("cdouble", "complex128"),
    ("int", "int32"),
    ("long", "int64"),
];

impl<'a> Reader<'a> {
    /// Reads an `OpInfo(...)`, a `DecorateInfo(...)` or one of their kin, and says whether the call is one.
    pub(super) fn operator_entry(&mut self, call: &'a ast::ExprCall) -> bool {
        match self.head(&call.func) {
            "DecorateInfo" => self.decoration(call),
            head if head.ends_with("Info") && !call.arguments.keywords.is_empty() => self.operator(call),
            _ => return false,
        }
        true
    }

    fn operator(&mut self, call: &'a ast::ExprCall) {
        let written = |expression: &'a Expr| self.code(expression).trim_matches(['"', '\'']);
        let variant = call.arguments.find_keyword("variant_test_name").map(|variant| written(&variant.value));
        let name = call.arguments.find_argument_value("name", 0).map(written);
        let case = name.into_iter().chain(variant).collect::<Vec<_>>().join(".");
        let covers = Covers::Case { class: "".into(), test: self.head(&call.func).into(), case: case.into() };
        let outer = std::mem::replace(&mut self.owner.covers, covers);
        for keyword in &call.arguments.keywords {
            match keyword.arg.as_deref().unwrap_or("") {
                "decorators" | "skips" => {
                    self.apply_marks(&keyword.value, true);
                    self.inspect(&keyword.value, Purpose::Plain);
                }
                name if name.ends_with("dtypesIfROCM") => self.narrower_types(call, keyword, name),
                name if name.contains("dtypes") => self.inspect(&keyword.value, Purpose::Parameter),
                name => self
                    .inspect(&keyword.value, tolerances::sense_of(name).map_or(Purpose::Setting, Purpose::Tolerance)),
            }
        }
        self.owner.covers = outer;
    }

    fn decoration(&mut self, call: &'a ast::ExprCall) {
        let argument = |name: &str, position: usize| call.arguments.find_argument_value(name, position);
        let text = |name: &str, position: usize| {
            argument(name, position).and_then(Expr::as_string_literal_expr).map_or("", |it| it.value.to_str())
        };
        let Some(action) = argument("decorators", 0) else { return };
        let mut case =
            if let Covers::Case { case, .. } = &self.owner.covers { case.to_string() } else { String::new() };
        let types = call.arguments.find_keyword("dtypes").and_then(|types| self.types(&types.value));
        types.iter().flatten().for_each(|name| case += &format!("-{name}"));
        let covers =
            Covers::Case { class: text("cls_name", 1).into(), test: text("test_name", 2).into(), case: case.into() };
        let active = call.arguments.find_keyword("active_if").map(|active| self.step(&active.value));
        let marks = self.marks(action).into_iter();
        let mut losses: Vec<Loss> = marks.map(|mark| self.loss_of(mark)).collect();
        if tolerances::sense_of_call(self.head(action)).is_some() {
            losses = vec![self.loss_here(Kind::Tolerance, call)];
        }
        for mut loss in losses {
            loss.steps.extend(active.clone());
            loss.steps.iter_mut().for_each(|step| step.start = u32::MAX);
            self.record(Loss {
                action: crate::python::span_of(call.range()),
                covers: covers.clone(),
                is_partial: true,
                ..loss
            });
        }
    }

    fn narrower_types(&mut self, call: &'a ast::ExprCall, keyword: &'a ast::Keyword, name: &str) {
        let on_cuda = [&name.replace("ROCM", "CUDA"), &name.replace("IfROCM", ""), "dtypesIfCUDA", "dtypes"];
        let on_cuda = on_cuda.iter().find_map(|name| call.arguments.find_keyword(name));
        let Some((kept, wanted)) = self.types(&keyword.value).zip(on_cuda.and_then(|it| self.types(&it.value))) else {
            return;
        };
        let lost: Vec<&str> = wanted.into_iter().filter(|name| !kept.contains(name)).collect();
        if !lost.is_empty() {
            let step = Step { term: Term::IS_ROCM, start: keyword.start().into(), naming: Naming::Rocm };
            let loss = self.under(step, |reader| reader.loss_here(Kind::DroppedParameter, keyword));
            self.record(Loss { reason: Term::text(&format!("{name} lacks {}", lost.join(", "))), ..loss });
        }
    }

    /// The names of the types in `floating_types_and(torch.half)` or a list.
    fn types(&self, expression: &'a Expr) -> Option<Vec<&'a str>> {
        let head = self.head(expression);
        let mut types: Vec<&str> = Vec::new();
        let groups: [(&[&str], &[&str]); 4] = [
            (&["all", "integral"], &INTEGERS),
            (&["all", "floating"], &FLOATS),
            (&["complex"], &COMPLEX),
            (&["half"], &["float16"]),
        ];
        if expression.is_call_expr() && head.contains("types") {
            let is_in = |words: &[&str]| head.split('_').any(|word| words.contains(&word));
            types.extend(groups.iter().filter(|group| is_in(group.0)).flat_map(|group| group.1));
        } else if !expression.is_list_expr() && !expression.is_tuple_expr() {
            return None;
        }
        for written in self.code(expression).split("torch.").skip(1) {
            let name = crate::cpp::names_in(written).next().unwrap_or("");
            types.push(OLD_NAMES.iter().find(|names| names.0 == name).map_or(name, |names| names.1));
        }
        Some(types)
    }
}
