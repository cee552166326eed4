//! The directives that bundlers read, such as `"use client"`.

use super::Changed;
use crate::analysis::rules::directives::{Directive, Facts};
use crate::model::Side;

impl Facts for Changed<'_> {
    fn directives(&self, side: Side) -> &[Directive] {
        &self.modules[side].directives
    }
}
