//! What the walker writes down for the value-flow graph, when one is asked for.

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::{Symbol, Walker, is_about_platform};
use crate::python::{Site, span_of};

impl<'a> Walker<'a> {
    /// A site that makes no variable its holder.
    pub(super) fn plain_site(&self, node: &impl Ranged) -> Site {
        let super::Place { guard, owner, caught, .. } = self.place;
        Site { span: span_of(node.range()), guard, owner, holder: owner, caught }
    }

    #[inline]
    pub(super) fn note_site(&mut self, node: &impl Ranged) {
        if self.notes.is_some() {
            let site = self.plain_site(node);
            self.notes.iter_mut().for_each(|notes| _ = notes.sites.insert(site.span, site));
        }
    }

    /// Notes the place after the last test of a statement has failed.
    pub(super) fn note_untaken(&mut self, statement: &impl Ranged) {
        let site = self.plain_site(statement);
        self.notes.iter_mut().for_each(|notes| _ = notes.untaken.insert(site.span, site));
    }

    #[inline]
    pub(super) fn note_name(&mut self, expression: &Expr, symbol: &Symbol) {
        if let Some(notes) = &mut self.notes {
            notes.names.insert(span_of(expression.range()), (symbol.name.clone(), symbol.own));
        }
    }

    #[inline]
    pub(super) fn note_term(&mut self, expression: &'a Expr) {
        if let Some(term) = self.notes.is_some().then(|| self.lower(expression)).filter(is_about_platform) {
            self.notes.iter_mut().for_each(|notes| _ = notes.terms.insert(span_of(expression.range()), term.clone()));
        }
    }
}
