//! The functions that probes and mutants call. The project's own compiler builds this, as the crate `__verdiff`.
//!
//! Each is a `const fn` where the language allows, and the three at the top do nothing. That is what the compiler
//! sees as it evaluates a constant. The linker sends their calls to `recorder.rs`, so that running code is recorded.

#![no_std]

use core::ops::ControlFlow;
use core::task::Poll;

#[inline(never)]
#[export_name = "__verdiff_hit"]
pub const fn hit(_id: u32) {}

/// Whether the mutant with this slot is switched on.
#[inline(never)]
#[export_name = "__verdiff_on"]
pub const fn on(_slot: u32) -> bool {
    false
}

/// Makes a value wrong, given the name of its type. Returns whether it could.
#[inline(never)]
#[export_name = "__verdiff_alter"]
pub fn alter(_type_name: &str, _value: *mut ()) -> bool {
    false
}

#[inline(always)]
pub const fn pass(id: u32) -> bool {
    hit(id);
    true
}

#[inline(always)]
pub const fn when(value: bool, wanted: bool, id: u32) -> bool {
    if value == wanted {
        hit(id);
    }
    value
}

#[inline(always)]
pub const fn seen<T>(id: u32, value: T) -> T {
    hit(id);
    value
}

/// Writes a call of `matches!` out as a `match`, with more arms before its own.
#[macro_export]
macro_rules! with_arms {
    ([$($arms:tt)*] __verdiff::with_arms!([$($more:tt)*] $($call:tt)*)) => {
        $crate::with_arms!([$($arms)* $($more)*] $($call)*)
    };
    ([$($arms:tt)*] matches!($subject:expr, $pattern:pat $(if $guard:expr)? $(,)?)) => {
        match $subject {
            $($arms)*
            $pattern $(if $guard)? => true,
            _ => false,
        }
    };
}

#[inline(always)]
pub fn returns<T: Attempt>(value: T, wanted: bool, id: u32) -> T {
    when(value.returns_early(), wanted, id);
    value
}

#[inline(always)]
pub fn altered<T>(slot: u32, mut value: T) -> T {
    if on(slot) && !alter(core::any::type_name::<T>(), (&mut value as *mut T).cast()) {
        panic!("verdiff cannot alter a value of this type");
    }
    value
}

/// What `?` can be applied to.
pub trait Attempt {
    fn returns_early(&self) -> bool;
}

impl<T> Attempt for Option<T> {
    fn returns_early(&self) -> bool {
        self.is_none()
    }
}

impl<T, E> Attempt for Result<T, E> {
    fn returns_early(&self) -> bool {
        self.is_err()
    }
}

impl<B, C> Attempt for ControlFlow<B, C> {
    fn returns_early(&self) -> bool {
        matches!(self, Self::Break(_))
    }
}

impl<T, E> Attempt for Poll<Result<T, E>> {
    fn returns_early(&self) -> bool {
        matches!(self, Self::Ready(Err(_)))
    }
}

impl<T, E> Attempt for Poll<Option<Result<T, E>>> {
    fn returns_early(&self) -> bool {
        matches!(self, Self::Ready(Some(Err(_))))
    }
}
