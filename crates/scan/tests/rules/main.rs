//! The rules, tested through whole scans of small projects.

mod build_repairs;
mod case;
mod cases;
mod pages;
mod python_flow;
mod python_repairs;
mod python_works;
mod respelling;
mod rounds;
mod variant_updates;
