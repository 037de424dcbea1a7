//! Finds where a Triton kernel loads what it has stored, in another layout and with no barrier in between.
//!
//! Triton spreads a tile over a program's threads as it sees fit. A store and a load with the same indexes give each
//! thread its own elements back. With other indexes, or around `tl.dot`, threads read what others wrote.

use std::hash::BuildHasher;

use rocready_core::Span;
use ruff_python_ast::{self as ast, Expr, Operator, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Walker;
use crate::python::{ReadBack, Site, last_part, span_of};

/// How deep into an expression an address is worked out.
const MAX_DEPTH: usize = 64;

/// What is known of a value in a kernel.
#[derive(Clone, Default)]
struct Tile<'a> {
    /// The parameter that it is an offset from, if it is an address.
    base: Option<&'a str>,
    /// A hash of how it varies across the tile, linear in its terms. It is zero for a scalar.
    layout: u64,
    is_product: bool,
    /// The load that it came from, if that read back a store.
    read_back: Option<(Span, &'a str)>,
}

struct Kernel<'a> {
    text: &'a str,
    variables: FxHashMap<&'a str, Tile<'a>>,
    /// The last store through each parameter since the last barrier.
    stored: FxHashMap<&'a str, Tile<'a>>,
    found: Vec<(Span, &'a str)>,
}

impl<'a> Walker<'a> {
    /// Call this once the function's body has been walked, for the guards of its loads.
    pub(super) fn find_read_backs(&mut self, parameters: Vec<&'a str>, body: &[Stmt], mut loads: Vec<Site>) {
        loads.sort_unstable_by_key(|site| site.span);
        let variables =
            parameters.into_iter().map(|name| (name, Tile { base: Some(name), ..Tile::default() })).collect();
        let mut kernel = Kernel { text: self.text, variables, stored: FxHashMap::default(), found: Vec::new() };
        kernel.block(body);
        kernel.found.sort_unstable();
        kernel.found.dedup();
        for (span, pointer) in kernel.found {
            let site = loads.binary_search_by_key(&span, |site| site.span).map(|at| loads[at]);
            self.module.read_backs.extend(site.map(|site| ReadBack { site, pointer: pointer.into() }));
        }
    }
}

impl<'a> Kernel<'a> {
    fn block(&mut self, body: &'a [Stmt]) {
        for statement in body {
            match statement {
                Stmt::Assign(assign)
                    if let ([Expr::Tuple(targets)], Expr::Tuple(values)) = (&*assign.targets, &*assign.value) =>
                {
                    let tiles: Vec<Tile> = values.iter().map(|value| self.tile(value, MAX_DEPTH)).collect();
                    targets.iter().zip(tiles).for_each(|(target, tile)| self.assign(target, tile));
                }
                Stmt::Assign(assign) => {
                    let tile = self.tile(&assign.value, MAX_DEPTH);
                    assign.targets.iter().for_each(|target| self.assign(target, tile.clone()));
                }
                Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                    let tile = self.tile(value, MAX_DEPTH);
                    self.assign(target, tile);
                }
                Stmt::AugAssign(assign) => {
                    let tile = self.arithmetic(&assign.target, assign.op, &assign.value, MAX_DEPTH);
                    self.assign(&assign.target, tile);
                }
                Stmt::Expr(ast::StmtExpr { value, .. }) | Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                    self.tile(value, MAX_DEPTH);
                }
                Stmt::For(ast::StmtFor { body, .. }) | Stmt::While(ast::StmtWhile { body, .. }) => self.block(body),
                Stmt::If(chain) => self.branches(chain),
                _ => {}
            }
        }
    }

    /// What one branch stores, its siblings do not see. A barrier in any of them is taken to be the one that is needed.
    fn branches(&mut self, chain: &'a ast::StmtIf) {
        let before = self.stored.clone();
        let mut after = before.clone();
        for body in std::iter::once(&chain.body).chain(chain.elif_else_clauses.iter().map(|clause| &clause.body)) {
            self.stored = before.clone();
            self.block(body);
            if !body.last().is_some_and(Stmt::is_return_stmt) {
                after.retain(|base, _| self.stored.contains_key(base) || !before.contains_key(base));
                after.extend(self.stored.drain().filter(|(base, _)| !before.contains_key(base)));
            }
        }
        self.stored = after;
    }

    fn assign(&mut self, target: &'a Expr, tile: Tile<'a>) {
        match target {
            Expr::Name(name) => drop(self.variables.insert(&name.id, tile)),
            Expr::Tuple(names) => names.iter().for_each(|name| self.assign(name, Tile::default())),
            _ => {}
        }
    }

    fn hash(&self, syntax: &impl Ranged) -> u64 {
        FxBuildHasher.hash_one(self.text[syntax.range()].replace(char::is_whitespace, "")) | 1
    }

    fn tile(&mut self, expression: &'a Expr, depth: usize) -> Tile<'a> {
        let Some(depth) = depth.checked_sub(1) else { return Tile::default() };
        match expression {
            Expr::Name(name) => self.variables.get(&*name.id).cloned().unwrap_or_default(),
            Expr::BinOp(binary) => self.arithmetic(&binary.left, binary.op, &binary.right, depth),
            Expr::UnaryOp(unary) => self.tile(&unary.operand, depth),
            Expr::Subscript(axis) => {
                let tile = self.tile(&axis.value, depth);
                Tile { layout: tile.layout.wrapping_mul(self.hash(&*axis.slice)), ..tile }
            }
            Expr::Call(call) => self.call(call, depth),
            _ => Tile::default(),
        }
    }

    fn arithmetic(&mut self, left: &'a Expr, operator: Operator, right: &'a Expr, depth: usize) -> Tile<'a> {
        let (one, other) = (self.tile(left, depth), self.tile(right, depth));
        let (base, layout) = match operator {
            Operator::Add | Operator::Sub => (one.base, one.layout.wrapping_add(other.layout)),
            _ => {
                let scaled = [(&one, right), (&other, left)].map(|(tile, by)| tile.layout.wrapping_mul(self.hash(by)));
                (None, scaled[0].wrapping_add(scaled[1]))
            }
        };
        Tile {
            base,
            layout,
            is_product: one.is_product || other.is_product,
            read_back: one.read_back.or(other.read_back),
        }
    }

    fn call(&mut self, call: &'a ast::ExprCall, depth: usize) -> Tile<'a> {
        let method = call.func.as_attribute_expr();
        let is_value =
            |of: &&Expr| of.as_name_expr().map_or(!of.is_attribute_expr(), |it| self.variables.contains_key(&*it.id));
        let receiver = method.map(|method| &*method.value).filter(is_value);
        let written = receiver.into_iter().chain(call.arguments.iter_source_order().map(|argument| argument.value()));
        let arguments: Vec<Tile> = written.map(|argument| self.tile(argument, depth)).collect();
        let first = arguments.first().cloned().unwrap_or_default();
        match last_part(&self.text[call.func.range()]) {
            "arange" => Tile { layout: self.hash(&call.arguments), ..Tile::default() },
            "make_block_ptr" => {
                let shape = call.arguments.find_argument_value("block_shape", 4);
                Tile { base: first.base, layout: shape.map_or(0, |shape| self.hash(shape)), ..Tile::default() }
            }
            "store" => {
                let is_product = arguments.get(1).is_some_and(|value| value.is_product);
                self.stored.extend(first.base.map(|base| (base, Tile { is_product, ..first.clone() })));
                Tile::default()
            }
            "load" => {
                let read_back =
                    first.base.filter(|base| self.stored.contains_key(base)).map(|base| (span_of(call.range()), base));
                // One scalar beside a stored tile is more often a neighbour of it than a part.
                let differs =
                    |stored: &Tile| stored.is_product || (stored.layout != first.layout && stored.layout != 0);
                self.found.extend(read_back.filter(|(_, base)| first.layout != 0 && differs(&self.stored[base])));
                Tile { read_back, ..Tile::default() }
            }
            "dot" => {
                self.found.extend(arguments.iter().take(2).filter_map(|operand| operand.read_back));
                Tile { is_product: true, ..Tile::default() }
            }
            function if function.contains("barrier") || function.contains("sync") => {
                self.stored.clear();
                Tile::default()
            }
            "sum" | "max" | "min" => Tile::default(),
            "to" | "advance" | "multiple_of" | "max_contiguous" | "trans" => first,
            _ => Tile { is_product: arguments.iter().any(|it| it.is_product), layout: first.layout, ..Tile::default() },
        }
    }
}
