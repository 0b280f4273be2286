//! The C ABI of the shared library, under the header's names less their prefix.

use std::ffi::{CStr, c_char, c_void};
use std::hint::black_box;
use std::ptr::null_mut;

type Raw = *mut c_void;
pub type Result<T> = std::result::Result<T, String>;

#[repr(C)]
#[derive(Clone, Copy)]
struct Str {
    ptr: *const u8,
    len: usize,
}

#[link(name = "parabiont")]
unsafe extern "C" {
    pub safe fn parabiont_features() -> u32;
    fn parabiont_error_message(err: Raw) -> *const c_char;
    fn parabiont_error_free(err: Raw);
    fn parabiont_capsule_item_count(capsule: Raw) -> usize;
    fn parabiont_capsule_item(capsule: Raw, index: usize, out: *mut [Str; 4], err: *mut Raw) -> i32;
    fn parabiont_capsule_render(it: Raw, max: usize, omitted: Raw, out: *mut Raw, err: *mut Raw) -> i32;
    fn parabiont_packed_withheld_count(packed: Raw) -> usize;
    fn parabiont_verifier_builder_policy(builder: Raw, policy: Raw, err: *mut Raw) -> i32;
    fn parabiont_verifier_builder_clock(builder: Raw, clock: i64, err: *mut Raw) -> i32;
    fn parabiont_verifier_builder_key(builder: Raw, key: Raw, err: *mut Raw) -> i32;
    fn parabiont_receiver_accept_batch(
        it: Raw,
        all: *const Str,
        n: usize,
        out: *mut Raw,
        err: *mut Raw,
    ) -> i32;
    fn parabiont_receiver_hand_over(
        it: Raw,
        options: *const u8,
        len: usize,
        decision_ref: *mut Raw,
        out: *mut Raw,
        err: *mut Raw,
    ) -> i32;
    fn parabiont_store_revoke(it: Raw, id: *const u8, len: usize, out: *mut [bool; 2], err: *mut Raw) -> i32;
    fn parabiont_node_close(node: Raw, err: *mut Raw) -> i32;
}

pub const FEATURE_POSTGRES: u32 = 2;

fn checked(call: impl FnOnce(*mut Raw) -> i32) -> Result<()> {
    let mut err = null_mut();
    if call(&mut err) == 0 {
        return Ok(());
    }
    // SAFETY: a failed call leaves an error that we own, and its message is copied before the free.
    unsafe {
        let message = CStr::from_ptr(parabiont_error_message(err)).to_string_lossy().into_owned();
        parabiont_error_free(err);
        Err(message)
    }
}

fn made(call: impl FnOnce(*mut Raw, *mut Raw) -> i32) -> Result<Raw> {
    let mut out = null_mut();
    checked(|err| call(&mut out, err)).map(|()| out)
}

macro_rules! handles {
    ($($Handle:ident $name:ident),* $(,)?) => {$(
        pub struct $Handle(Raw);
        // SAFETY: the header allows every handle on any thread.
        unsafe impl Send for $Handle {}
        // SAFETY: and on many at once.
        unsafe impl Sync for $Handle {}

        impl Drop for $Handle {
            fn drop(&mut self) {
                unsafe extern "C" {
                    #[link_name = concat!("parabiont_", stringify!($name), "_free")]
                    fn free(handle: Raw);
                }
                // SAFETY: we own the handle, and nothing borrows it now.
                unsafe { free(self.0) }
            }
        }
    )*};
}

handles! {
    Buffer buffer, Builder verifier_builder, Capsule capsule, Decision decision, Issuer issuer, Node node,
    Packed packed, Policy policy, PrivateKey private_key, PublicKey public_key, Receiver receiver,
    Store store, Verifier verifier,
}

pub const NO_IDENTITY: PrivateKey = PrivateKey(null_mut());

/// Functions of the regular shape: handles, [byte strings], a plain value, then `out` and `err`.
macro_rules! functions {
    ($($name:ident($($handle:ident: $H:ty),*)[$($text:ident),*] $(($plain:ident: $P:ty))? -> $Out:ident;)*) => {$(
        pub fn $name($($handle: &$H,)* $($text: impl AsRef<[u8]>,)* $($plain: $P)?) -> Result<$Out> {
            unsafe extern "C" {
                #[link_name = concat!("parabiont_", stringify!($name))]
                fn call(
                    $($handle: Raw,)* $($text: *const u8, _: usize,)* $($plain: $P,)? out: *mut Raw, err: *mut Raw
                ) -> i32;
            }
            $(let $text = $text.as_ref();)*
            // SAFETY: the handles are live and of the header's types, and each slice outlives the call.
            made(|out, err| unsafe { call($($handle.0,)* $($text.as_ptr(), $text.len(),)* $($plain,)? out, err) })
                .map($Out)
        }
    )*};
}

functions! {
    inspect()[object] -> Buffer;
    issuer_new(policy: Policy, key: PrivateKey)[] -> Issuer;
    issuer_notice(issuer: Issuer)[object, options] -> Buffer;
    issuer_pack(issuer: Issuer)[candidate, review, options] -> Packed;
    issuer_parcel(issuer: Issuer)[envelope, options] -> Buffer;
    issuer_renew(issuer: Issuer)[previous, options] -> Buffer;
    node_attest(node: Node)[options] -> Buffer;
    node_start(store: Store, identity: PrivateKey)[options] -> Node;
    policy_describe(policy: Policy)[] -> Buffer;
    policy_load()[file] -> Policy;
    private_key_from_raw()[seed] -> PrivateKey;
    private_key_load()[file] -> PrivateKey;
    private_key_save(key: PrivateKey)[folder] -> Buffer;
    public_key_from_raw()[raw] -> PublicKey;
    public_key_load()[file] -> PublicKey;
    publish()[object, folder, options] -> Buffer;
    receiver_accept(receiver: Receiver)[object, options] -> Decision;
    receiver_countersign(receiver: Receiver)[object] -> Buffer;
    receiver_new(verifier: Verifier, store: Store, identity: PrivateKey)[options] -> Receiver;
    receiver_offer(receiver: Receiver, peer: PublicKey)[options] -> Buffer;
    receiver_read(receiver: Receiver)[bond_id](latest: bool) -> Capsule;
    receiver_receive(receiver: Receiver)[folder, options] -> Buffer;
    review_approve()[candidate, options] -> Buffer;
    store_at(store: Store)[](now: i64) -> Store;
    store_backup(store: Store)[options] -> Buffer;
    store_bonds(store: Store)[options] -> Buffer;
    store_export_history(store: Store)[options] -> Buffer;
    store_history(store: Store)[options] -> Buffer;
    store_newest(store: Store)[options] -> Buffer;
    store_open()[location](create: bool) -> Store;
    store_prune(store: Store)[options] -> Buffer;
    store_record_outcome(store: Store)[options] -> Buffer;
    store_verify_history(store: Store)[options] -> Buffer;
    verifier_builder_build(builder: Builder)[] -> Verifier;
    verifier_builder_new()[] -> Builder;
    verifier_new(policy: Policy, key: PublicKey)[] -> Verifier;
    verifier_verify(verifier: Verifier)[envelope] -> Capsule;
}

impl Buffer {
    pub fn bytes(&self) -> &[u8] {
        unsafe extern "C" {
            fn parabiont_buffer_str(buffer: Raw) -> Str;
        }
        // SAFETY: the text is never NULL, and lives as long as the buffer.
        unsafe {
            let text = parabiont_buffer_str(self.0);
            std::slice::from_raw_parts(text.ptr, text.len)
        }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(self.bytes()).expect("the header promises JSON")
    }
}

impl Packed {
    pub fn envelope(&self) -> String {
        unsafe extern "C" {
            fn parabiont_packed_envelope(packed: Raw) -> Str;
        }
        // SAFETY: the text is never NULL, and lives as long as the handle.
        let bytes = unsafe {
            let text = parabiont_packed_envelope(self.0);
            std::slice::from_raw_parts(text.ptr, text.len)
        };
        String::from_utf8_lossy(bytes).into_owned()
    }
}

impl Capsule {
    /// Fetches every item, as a caller who uses the context must.
    pub fn read_items(&self) -> Result<()> {
        let mut item = [Str { ptr: std::ptr::null(), len: 0 }; 4];
        // SAFETY: the capsule is live.
        for index in 0..unsafe { parabiont_capsule_item_count(self.0) } {
            // SAFETY: a parabiont_item is four strings.
            checked(|err| unsafe { parabiont_capsule_item(self.0, index, &mut item, err) })?;
            black_box(&item);
        }
        Ok(())
    }

    pub fn render(&self) -> Result<Buffer> {
        // SAFETY: the capsule is live, and `omitted` may be NULL.
        made(|out, err| unsafe { parabiont_capsule_render(self.0, usize::MAX, null_mut(), out, err) })
            .map(Buffer)
    }
}

impl Verifier {
    pub fn of(policy: &Policy, keys: &[PublicKey]) -> Result<Self> {
        Self::built(verifier_builder_new()?, policy, keys)
    }

    /// The same, by a fixed clock.
    pub fn at(clock: i64, policy: &Policy, keys: &[PublicKey]) -> Result<Self> {
        let builder = verifier_builder_new()?;
        // SAFETY: the handle is live.
        checked(|err| unsafe { parabiont_verifier_builder_clock(builder.0, clock, err) })?;
        Self::built(builder, policy, keys)
    }

    fn built(builder: Builder, policy: &Policy, keys: &[PublicKey]) -> Result<Self> {
        // SAFETY: both handles are live.
        checked(|err| unsafe { parabiont_verifier_builder_policy(builder.0, policy.0, err) })?;
        for key in keys {
            // SAFETY: both handles are live.
            checked(|err| unsafe { parabiont_verifier_builder_key(builder.0, key.0, err) })?;
        }
        verifier_builder_build(&builder)
    }

    pub fn naming(policy: &Policy, name: &str, key: &PublicKey) -> Result<Self> {
        unsafe extern "C" {
            fn parabiont_verifier_builder_issuer(
                builder: Raw,
                name: *const u8,
                len: usize,
                key: Raw,
                err: *mut Raw,
            ) -> i32;
        }
        let builder = verifier_builder_new()?;
        // SAFETY: both handles are live.
        checked(|err| unsafe { parabiont_verifier_builder_policy(builder.0, policy.0, err) })?;
        // SAFETY: both handles are live, and the name outlives the call.
        checked(|err| unsafe {
            parabiont_verifier_builder_issuer(builder.0, name.as_ptr(), name.len(), key.0, err)
        })?;
        verifier_builder_build(&builder)
    }

    /// Verifies, and reads the items.
    pub fn verify(&self, envelope: impl AsRef<[u8]>) -> Result<()> {
        verifier_verify(self, envelope)?.read_items()
    }
}

impl Issuer {
    /// Fails if anything is withheld, since that would be less work than the peers do.
    pub fn pack(&self, candidate: impl AsRef<[u8]>, review: impl AsRef<[u8]>) -> Result<()> {
        let packed = issuer_pack(self, candidate, review, "")?;
        // SAFETY: the handle is live.
        match unsafe { parabiont_packed_withheld_count(packed.0) } {
            0 => Ok(()),
            count => Err(format!("{count} items were withheld")),
        }
    }
}

impl Receiver {
    pub fn accept(&self, object: impl AsRef<[u8]>) -> Result<()> {
        receiver_accept(self, object, "").map(drop)
    }

    /// Reads a bond, and its items.
    pub fn read(&self, bond_id: &str) -> Result<()> {
        receiver_read(self, bond_id, false)?.read_items()
    }

    /// Hands a bond over, reads its items, and gives the decision's reference.
    pub fn hand_over(&self, options: &str) -> Result<Buffer> {
        let mut reference = Buffer(null_mut());
        // SAFETY: the receiver is live, and the options outlive the call.
        let capsule = made(|out, err| unsafe {
            parabiont_receiver_hand_over(self.0, options.as_ptr(), options.len(), &mut reference.0, out, err)
        });
        Capsule(capsule?).read_items().map(|()| reference)
    }

    /// Fails unless every object is accepted.
    pub fn accept_batch(&self, objects: &[impl AsRef<[u8]>]) -> Result<()> {
        let all: Vec<_> =
            objects.iter().map(AsRef::as_ref).map(|it| Str { ptr: it.as_ptr(), len: it.len() }).collect();
        // SAFETY: the receiver is live, and the objects outlive the call.
        let results = made(|out, err| unsafe {
            parabiont_receiver_accept_batch(self.0, all.as_ptr(), all.len(), out, err)
        });
        let results = Buffer(results?).json();
        match results.as_array().into_iter().flatten().find(|result| result["decision"].is_null()) {
            Some(refused) => Err(refused.to_string()),
            None => Ok(()),
        }
    }
}

impl Store {
    /// Fails if the store never saw the bond, since then there is no text to erase.
    pub fn revoke(&self, bond_id: &str) -> Result<()> {
        let mut out = [false; 2];
        // SAFETY: the store is live, and a parabiont_revocation is two booleans.
        checked(|err| unsafe {
            parabiont_store_revoke(self.0, bond_id.as_ptr(), bond_id.len(), &mut out, err)
        })?;
        if out[0] { Ok(()) } else { Err(format!("{bond_id} is not in the store")) }
    }
}

impl Node {
    pub fn close(&self) -> Result<()> {
        // SAFETY: the node is live.
        checked(|err| unsafe { parabiont_node_close(self.0, err) })
    }
}
