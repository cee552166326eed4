//! What follows from the evidence. Each module answers one question, and names the runs that its answer needs.
//!
//! The plan collects those requests, and the findings put the answers into words.

pub mod affected;
pub mod assertions;
pub mod blame;
pub mod checks;
pub mod comparison;
pub mod cross;
pub mod drift;
pub mod freshness;
pub mod interference;
pub mod lineage;
pub mod migrations;
pub mod mutants;
pub mod partial_base;
pub mod piecing;
pub mod proofs;
pub mod results;
pub mod reuse;
pub mod reverts;
pub mod roles;
pub mod scope;
pub mod succession;
pub mod suites;
pub mod templates;
