//! The one hash by which code is compared. Finding ids are made from it, so it must never change.

use std::hash::{Hash, Hasher};

use siphasher::sip::SipHasher13;

/// SipHash-1-3 with a key of zeros. The standard library's own hasher is not specified, and may change.
pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish()
}
