//! Import statements, and the calls that do the same.

use ruff_python_ast as ast;
use ruff_text_size::{Ranged, TextRange};

use super::{Walker, root_of};
use crate::guard::Term;
use crate::python::{Import, Reference, Referent};

impl<'a> Walker<'a> {
    pub(super) fn import(&mut self, import: &'a ast::StmtImport) {
        for alias in &import.names {
            let range = if import.names.len() == 1 { import.range() } else { alias.range() };
            let whole = self.add_import(range, 0, &alias.name, Vec::new(), import.is_lazy);
            let (name, module) = match &alias.asname {
                Some(name) => (self.spelling(name), whole),
                // `import a.b` binds `a`, under whatever name the project's `a.b` is known by.
                None => {
                    let tail = &alias.name[root_of(&alias.name).len()..];
                    let root = root_of(self.spelling(&alias.name)).trim_end();
                    (root, whole.strip_suffix(tail).unwrap_or(root).to_owned())
                }
            };
            let term = self.symbol(&module).term.clone();
            self.bind(name, term);
        }
    }

    pub(super) fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let written = import.module.as_deref().unwrap_or("");
        let members = import.names.iter().map(|alias| alias.name.as_str().into()).collect();
        let module = self.add_import(import.range(), import.level, written, members, import.is_lazy);
        for alias in &import.names {
            let symbol = self.symbol(&[&module, ".", &alias.name].concat());
            // What a package imports, it offers to its users.
            if symbol.own && self.frames.len() == 1 && self.surroundings.is_package() {
                let (from, guard, manner) = (self.place.owner, self.place.guard, self.place.manner());
                self.module.references.push(Reference {
                    from,
                    guard,
                    manner,
                    to: Referent::Exported(symbol.name.clone()),
                });
            }
            self.bind(
                self.spelling(alias.asname.as_ref().unwrap_or(&alias.name)),
                if alias.name.as_str() == "*" { Term::UNKNOWN } else { symbol.term.clone() },
            );
        }
    }

    /// Records an import, and returns the qualified name of its module.
    pub(super) fn add_import(
        &mut self,
        range: TextRange,
        level: u32,
        written: &str,
        members: Vec<Box<str>>,
        lazy: bool,
    ) -> String {
        let (module, own) = self.find_module(level, written);
        let site = self.site(&range);
        self.module.imports.push(Import {
            site,
            module: module.as_str().into(),
            members,
            own,
            deferred: lazy || self.place.import_deferred,
        });
        module
    }

    /// The qualified name of a module, and whether it is the project's own. A relative one is, even if it is not there.
    pub(super) fn find_module(&mut self, level: u32, written: &str) -> (String, bool) {
        let missing = || (level > 0).then(|| format!("{}.?{written}", self.surroundings.module_name()));
        let Some(module) = self.surroundings.resolve(level, written).or_else(missing) else {
            return (written.to_owned(), false);
        };
        if !self.own_roots.contains(root_of(&module)) {
            self.own_roots.insert(root_of(&module).into());
        }
        (module, true)
    }
}
