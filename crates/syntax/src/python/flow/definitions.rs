//! Modules, functions and classes.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::lowering::{Lowering, Scope};
use super::{Class, Function, Kind, Mention, Owner, Parameter, Step, Takes};
use crate::python::{Name, Site, last_part};

impl<'a> Lowering<'a> {
    pub(super) fn module(&mut self, body: &'a [Stmt]) {
        self.block(body);
        for (variable, value) in std::mem::take(&mut self.scopes[0].variables) {
            let global = self.node(Kind::Global { name: self.qualified(variable), is_read: false });
            self.link(value, Step::Copy, global);
            self.scopes[0].variables.insert(variable, global);
        }
        self.waiting_functions();
        let Scope { variables, read, .. } = &self.scopes[0];
        for global in read.iter().filter_map(|variable| variables.get(variable)) {
            if let Kind::Global { is_read, .. } = &mut self.flow.nodes[*global as usize].kind {
                *is_read = true;
            }
        }
    }

    fn qualified(&self, name: &str) -> Name {
        [&self.scopes[self.scopes.len() - 1].name, ".", name].concat().into()
    }

    /// The walker resolves what is imported. Only an import that passes a name on, to a package's users or under
    /// another name, is an assignment here.
    pub(super) fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        self.effect(Kind::Load);
        let written = import.module.as_deref().unwrap_or("");
        let Some(module) = self.surroundings.resolve(import.level, written).filter(|_| self.scopes.len() == 1) else {
            return;
        };
        for alias in import.names.iter().filter(|alias| alias.asname.is_some() || self.surroundings.is_package()) {
            let name = Some([&module, ".", &alias.name].concat().into());
            let of = Mention { word: alias.name.as_str().into(), name, owner: Owner::Nothing };
            let read = self.node(Kind::Read { of, call: None });
            self.bind(alias.asname.as_ref().unwrap_or(&alias.name), read);
        }
    }

    fn define(&mut self, name: &'a str) -> Name {
        self.effect(Kind::Load);
        let qualified = self.qualified(name);
        self.scope().defined.insert(name, qualified.clone());
        qualified
    }

    fn has_decorator(&self, function: &ast::StmtFunctionDef, wanted: &str) -> bool {
        function
            .decorator_list
            .iter()
            .any(|decorator| last_part(&self.text[decorator.expression.range()]).ends_with(wanted))
    }

    /// The parameter that stands for an instance. An autograd function's context does, in effect.
    fn receiver(&self, function: &'a ast::StmtFunctionDef) -> Option<&'a str> {
        let first = function.parameters.iter().next().filter(|first| !first.is_variadic())?.name().as_str();
        (first == "ctx" || !self.has_decorator(function, "staticmethod")).then_some(first)
    }

    pub(super) fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        let name = self.define(&function.name);
        let class = Some(self.scope()).filter(|scope| scope.is_class).map(|scope| scope.name.clone());
        let index = self.flow.functions.len();
        let start = function.body.first().map_or(self.site, |first| self.site_of(first));
        let ast::Parameters { posonlyargs, args, vararg, kwonlyargs, kwarg, .. } = &*function.parameters;
        let plain = |takes| move |it: &'a ast::ParameterWithDefault| (&it.parameter, it.default(), takes);
        let declared = (posonlyargs.iter().chain(args).map(plain(Takes::PositionOrKeyword)))
            .chain(vararg.as_deref().map(|rest| (rest, None, Takes::Positions)))
            .chain(kwonlyargs.iter().map(plain(Takes::Keyword)))
            .chain(kwarg.as_deref().map(|rest| (rest, None, Takes::Keywords)));
        let mut parameters = Vec::new();
        for (parameter, default, takes) in
            declared.skip(usize::from(class.is_some() && self.receiver(function).is_some()))
        {
            let node = self.node_at(start, Kind::Parameter { function: index });
            if let Some(default) = default.map(|default| self.value(default)) {
                self.link(default, Step::Copy, node);
            }
            parameters.push(Parameter { name: parameter.name.as_str().into(), node, takes });
        }
        for decorator in &function.decorator_list {
            if !self.parameter_mark(&decorator.expression, &parameters) {
                self.value(&decorator.expression);
            }
        }
        let result = self.node_at(start, Kind::Return { function: index });
        let is_property = self.has_decorator(function, "property");
        self.flow.functions.push(Function { name, class, parameters, result, is_property, calls: 0..0 });
        self.waiting.push((function, index));
    }

    fn waiting_functions(&mut self) {
        for (function, index) in std::mem::take(&mut self.waiting) {
            let Function { name, class, parameters, result, .. } = &self.flow.functions[index];
            let receiver = self.receiver(function).zip(class.clone());
            let names = function.parameters.iter().skip(usize::from(receiver.is_some()));
            let variables = names.zip(parameters).map(|(written, it)| (written.name().as_str(), it.node)).collect();
            let result = *result;
            self.scopes.push(Scope {
                name: name.clone(),
                variables,
                receiver,
                result: Some(result),
                ..Scope::default()
            });
            (self.control, self.site) = (None, self.flow.node(result).site);
            let first_call = self.flow.calls.len();
            self.block(&function.body);
            self.waiting_functions();
            self.flow.functions[index].calls = first_call..self.flow.calls.len();
            self.scopes.pop();
        }
        (self.control, self.site) = (None, Site::default());
    }

    pub(super) fn class(&mut self, class: &'a ast::StmtClassDef) {
        let name = self.define(&class.name);
        class.decorator_list.iter().for_each(|decorator| _ = self.value(&decorator.expression));
        let bases = class.bases().iter().filter_map(|base| Some(self.noted_name(base)?.0.into())).collect();
        self.scopes.push(Scope { name: name.clone(), is_class: true, ..Scope::default() });
        self.block(&class.body);
        let member = |word: &str| Mention { word: word.into(), name: None, owner: Owner::Instance(name.clone()) };
        for (variable, value) in self.scopes.pop().unwrap_or_default().variables {
            let store = self.node(Kind::Store(member(variable)));
            self.link(value, Step::Copy, store);
        }
        let annotated = class.body.iter().filter_map(|statement| statement.as_ann_assign_stmt()?.target.as_name_expr());
        let field = |field: &ast::ExprName| Parameter {
            name: field.id.as_str().into(),
            node: self.node(Kind::Store(member(&field.id))),
            takes: Takes::PositionOrKeyword,
        };
        let fields = annotated.map(field).collect();
        self.flow.classes.push(Class { name, bases, fields });
    }
}
