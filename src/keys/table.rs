//! Fast verification under a key that is used again and again.
//!
//! `verify_strict` spends most of its time doubling points. With the multiples of the key and of
//! the base point laid out per window of the scalar, a check needs additions only. The lookups
//! take variable time, which is sound for public inputs and never for signing.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use arrayvec::ArrayVec;
use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT, EIGHT_TORSION};
use curve25519_dalek::{EdwardsPoint, Scalar};
use sha2::{Digest as _, Sha512};

use super::{PublicKey, Signature};

/// Good signatures after which a key counts as being in steady use.
const WARM_UP: u32 = 75;

/// All the tables of a process stay within this, and so within 32 MiB with the allocator's share.
const BUDGET_BYTES: usize = 31 << 20;
/// A key gets the widest table that takes no more than this part of what is left, so that the first keys
/// are the fastest and later ones still gain. Keys that find no room use `verify_strict`.
const SHARE: usize = 6;

const WIDEST: Width = Width(11);
const NARROWEST: Width = Width(6);

const LOOK_AHEAD: usize = 6;

/// A point, and whether to subtract it.
type Term<'a> = (bool, &'a EdwardsPoint);
type Terms<'a> = ArrayVec<Term<'a>, { WIDEST.windows() + NARROWEST.windows() }>;

static SMALL_ORDER: LazyLock<[[u8; 32]; 8]> = LazyLock::new(|| EIGHT_TORSION.map(|point| point.compress().0));
static BASE: OnceLock<Table> = OnceLock::new();
static BASE_CLAIMED: AtomicBool = AtomicBool::new(false);
static BYTES_LEFT: AtomicUsize = AtomicUsize::new(BUDGET_BYTES - WIDEST.bytes());

/// A public key that gets faster once it has proved to be in use.
pub(crate) struct TrustedKey {
    key: PublicKey,
    good: AtomicU32,
    /// Multiples of the negated key.
    table: OnceLock<Table>,
}

impl TrustedKey {
    pub fn new(key: PublicKey) -> Self {
        Self { key, good: AtomicU32::new(0), table: OnceLock::new() }
    }

    pub fn public_key(&self) -> &PublicKey {
        &self.key
    }

    /// Gives the same answer as `verify_strict` on every input.
    pub fn signed(&self, message: &[u8], signature: &Signature) -> bool {
        if let (Some(base), Some(table)) = (BASE.get(), self.table.get()) {
            return check(base, table, &self.key, message, signature);
        }
        let good = self.key.signed(message, signature);
        if good && self.good.fetch_add(1, Relaxed) % WARM_UP == WARM_UP - 1 {
            self.build_tables();
        }
        good
    }

    /// No thread waits for another's table, so a fork in mid-build leaves nobody stuck.
    fn build_tables(&self) {
        if !BASE_CLAIMED.swap(true, Relaxed) {
            let _ = BASE.set(Table::of(ED25519_BASEPOINT_POINT, WIDEST));
        }
        let spend = |left| Some(left - Width::afforded(left)?.bytes());
        if self.table.get().is_none()
            && let Some(width) =
                BYTES_LEFT.fetch_update(Relaxed, Relaxed, spend).ok().and_then(Width::afforded)
            && self.table.set(Table::of(-self.key.0.to_edwards(), width)).is_err()
        {
            BYTES_LEFT.fetch_add(width.bytes(), Relaxed);
        }
    }
}

impl Drop for TrustedKey {
    fn drop(&mut self) {
        if let Some(table) = self.table.get() {
            BYTES_LEFT.fetch_add(table.width.bytes(), Relaxed);
        }
    }
}

/// Whether `[s]B - [k]A` encodes to the signature's `R`, with `s` reduced and `R` of large order.
fn check(base: &Table, table: &Table, key: &PublicKey, message: &[u8], signature: &Signature) -> bool {
    let r = signature.0.r_bytes();
    let Some(s) = Scalar::from_canonical_bytes(*signature.0.s_bytes()).into_option() else {
        return false;
    };
    // The tables outgrow the nearer caches, so each entry is asked for a few additions before its turn.
    let mut terms = ArrayVec::new();
    base.select(&s, &mut terms);
    terms.iter().take(1 + LOOK_AHEAD).for_each(prefetch);
    let hash = Sha512::new().chain_update(r).chain_update(key.0.as_bytes()).chain_update(message);
    table.select(&Scalar::from_bytes_mod_order_wide(&hash.finalize().into()), &mut terms);

    let mut sum = terms
        .first()
        .map_or_else(Default::default, |&(negative, point)| if negative { -point } else { *point });
    for (at, &(negative, point)) in terms.iter().enumerate().skip(1) {
        terms.get(at + LOOK_AHEAD).into_iter().for_each(prefetch);
        if negative { sum -= point } else { sum += point }
    }
    // An `R` that equals a compressed point is in its one canonical encoding.
    sum.compress().as_bytes() == r && !SMALL_ORDER.contains(r)
}

fn prefetch(&(_, point): &Term<'_>) {
    for offset in [0, 64, 128] {
        branches::prefetch_read_data::<_, 0>(std::ptr::from_ref(point).wrapping_byte_add(offset));
    }
}

/// The bits of a scalar that one lookup covers.
#[derive(Clone, Copy)]
struct Width(usize);

impl Width {
    fn afforded(bytes_left: usize) -> Option<Self> {
        (NARROWEST.0..=WIDEST.0).map(Self).rfind(|width| width.bytes() <= bytes_left / SHARE)
    }

    /// A reduced scalar is barely over 2^252 at most, so its top digit never carries.
    const fn windows(self) -> usize {
        253usize.div_ceil(self.0)
    }

    const fn row(self) -> usize {
        1 << (self.0 - 1)
    }

    const fn bytes(self) -> usize {
        self.windows() * self.row() * size_of::<Aligned>()
    }
}

/// For each window `w`, the points `d * 2^(width * w) * P` for `d` from 1 to `2^(width - 1)`.
struct Table {
    width: Width,
    points: Box<[Aligned]>,
}

/// So placed, a point lies in three cache lines and never four.
#[repr(align(32))]
struct Aligned(EdwardsPoint);

impl Table {
    fn of(mut unit: EdwardsPoint, width: Width) -> Self {
        let mut points = Vec::with_capacity(width.windows() * width.row());
        for _ in 0..width.windows() {
            let mut multiple = EdwardsPoint::default();
            for _ in 0..width.row() {
                multiple += unit;
                points.push(Aligned(multiple));
            }
            unit = multiple + multiple;
        }
        Self { width, points: points.into() }
    }

    /// Adds to `terms` the points whose signed sum is `[scalar]P`.
    fn select<'a>(&'a self, scalar: &Scalar, terms: &mut Terms<'a>) {
        let mut bytes = [0; 36];
        bytes[..32].copy_from_slice(scalar.as_bytes());
        let (width, mut carry) = (self.width.0, false);
        for (window, row) in self.points.chunks_exact(self.width.row()).enumerate() {
            let (at, shift) = (window * width / 8, window * width % 8);
            let bits = u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], 0]) as usize;
            let digit = (bits >> shift) % (1 << width) + usize::from(carry);
            carry = digit > row.len();
            let size = if carry { (1 << width) - digit } else { digit };
            terms.extend(size.checked_sub(1).map(|index| (carry, &row[index].0)));
        }
    }
}

#[cfg(test)]
mod tests;
