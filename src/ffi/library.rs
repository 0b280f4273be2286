//! What a program can ask of the library itself.

use std::ffi::c_char;

/// The ABI's number, which is the SONAME's. It changes only when programs must be rebuilt.
pub const PARABIONT_ABI: u32 = 0;

/// A bit of parabiont_features(): the store, receiver and node are there.
pub const PARABIONT_FEATURE_STORE: u32 = 1;

/// A bit of parabiont_features(): a store can be on PostgreSQL.
pub const PARABIONT_FEATURE_POSTGRES: u32 = 2;

/// The PARABIONT_ABI of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_abi() -> u32 {
    PARABIONT_ABI
}

/// The release of the library that is loaded, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The PARABIONT_FEATURE_ bits of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn parabiont_features() -> u32 {
    let features = [
        (cfg!(feature = "store"), PARABIONT_FEATURE_STORE),
        (cfg!(feature = "postgres"), PARABIONT_FEATURE_POSTGRES),
    ];
    features.iter().filter(|(built, _)| *built).map(|(_, bit)| bit).sum()
}
