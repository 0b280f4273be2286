//! The token libraries that a user could pick instead, each set up to do as little as is sound:
//! check the signature, parse the claims into typed values and compare the lease with the clock.

use std::borrow::Cow;
use std::cell::Cell;
use std::hint::black_box;
use std::sync::LazyLock;

use base64::prelude::{BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD, Engine};
use biscuit_auth::{Biscuit, KeyPair};
use ed25519_dalek::pkcs8::EncodePrivateKey;
use ed25519_dalek::{Signer, SigningKey};
use jsonwebtoken::crypto::{CryptoProvider, KeyUtils, aws_lc, rust_crypto};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use pasetors::keys::{AsymmetricPublicKey, AsymmetricSecretKey};
use pasetors::token::UntrustedToken;
use pasetors::version4::{PublicToken, V4};
use serde::Deserialize;

use crate::Result;
use crate::claims::Claims;
use crate::scene::now;

/// Text that is copied only if it has escapes.
#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

fn check_lease<S>(claims: &Claims<S>) -> Result<()> {
    if (black_box(claims).issued_at..claims.expires_at).contains(&now()) {
        Ok(())
    } else {
        Err("expired".into())
    }
}

fn parse(payload: &str) -> Result<()> {
    let claims: Claims<Borrowed> = serde_json::from_str(payload)?;
    black_box(claims.state.iter().map(|item| item.text.0.len()).sum::<usize>());
    check_lease(&claims)
}

#[derive(Clone, Copy)]
pub enum Backend {
    AwsLc,
    RustCrypto,
}

thread_local!(static BACKEND: Cell<Backend> = const { Cell::new(Backend::AwsLc) });

/// jsonwebtoken takes one backend for the life of the process, so this one forwards to either.
static EITHER: CryptoProvider = CryptoProvider {
    signer_factory: |algorithm, key| (chosen().signer_factory)(algorithm, key),
    verifier_factory: |algorithm, key| (chosen().verifier_factory)(algorithm, key),
    key_utils: KeyUtils::new_unimplemented(),
};
static INSTALLED: LazyLock<()> = LazyLock::new(|| EITHER.install_default().expect("no backend was in use"));

fn chosen() -> &'static CryptoProvider {
    match BACKEND.get() {
        Backend::AwsLc => &aws_lc::DEFAULT_PROVIDER,
        Backend::RustCrypto => &rust_crypto::DEFAULT_PROVIDER,
    }
}

pub struct Peers {
    key: SigningKey,
    jwt_private: EncodingKey,
    jwt_public: DecodingKey,
    jwt_validation: Validation,
    paseto_private: AsymmetricSecretKey<V4>,
    paseto_public: AsymmetricPublicKey<V4>,
    biscuit_pair: KeyPair,
    biscuit_public: biscuit_auth::PublicKey,
}

impl Peers {
    pub fn new(key: &SigningKey) -> Result<Self> {
        LazyLock::force(&INSTALLED);
        let public = key.verifying_key().to_bytes();
        let mut jwt_validation = Validation::new(Algorithm::EdDSA);
        jwt_validation.required_spec_claims.clear();
        jwt_validation.validate_exp = false;
        jwt_validation.validate_aud = false;
        let biscuit_pair = KeyPair::new();
        Ok(Self {
            key: key.clone(),
            jwt_private: EncodingKey::from_ed_der(
                key.to_pkcs8_der().map_err(|it| it.to_string())?.as_bytes(),
            ),
            jwt_public: DecodingKey::from_ed_der(&public),
            jwt_validation,
            paseto_private: AsymmetricSecretKey::from(&key.to_keypair_bytes())?,
            paseto_public: AsymmetricPublicKey::from(&public)?,
            biscuit_public: biscuit_pair.public(),
            biscuit_pair,
        })
    }

    /// Made by hand, since `encode` would spell the payload its own way.
    pub fn jwt(&self, payload: &str) -> String {
        let [header, payload] =
            [r#"{"alg":"EdDSA"}"#, payload].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part));
        let message = format!("{header}.{payload}");
        format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(self.key.sign(message.as_bytes()).to_bytes()))
    }

    pub fn encode_jwt(&self, backend: Backend, claims: &Claims) -> Result<String> {
        BACKEND.set(backend);
        Ok(jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), claims, &self.jwt_private)?)
    }

    pub fn verify_jwt(&self, backend: Backend, token: &str) -> Result<()> {
        BACKEND.set(backend);
        check_lease(&jsonwebtoken::decode::<Claims>(token, &self.jwt_public, &self.jwt_validation)?.claims)
    }

    pub fn paseto(&self, payload: &str) -> String {
        PublicToken::sign(&self.paseto_private, payload.as_bytes(), None, None)
            .expect("any text can be signed")
    }

    pub fn verify_paseto(&self, token: &str) -> Result<()> {
        parse(
            PublicToken::verify(&self.paseto_public, &UntrustedToken::try_from(token)?, None, None)?
                .payload(),
        )
    }

    /// The payload is the block's context and the token stays binary, which spares Datalog and base64.
    pub fn biscuit(&self, payload: &str) -> Vec<u8> {
        let token = Biscuit::builder().context(payload.into()).build(&self.biscuit_pair);
        token.and_then(|token| token.to_vec()).expect("any text can be signed")
    }

    /// The same token in base64, as it travels wherever the others can.
    pub fn biscuit_text(&self, payload: &str) -> String {
        BASE64_URL_SAFE.encode(self.biscuit(payload))
    }

    pub fn verify_biscuit_text(&self, token: &str) -> Result<()> {
        let context = Biscuit::from_base64(token, self.biscuit_public)?.context();
        parse(context[0].as_deref().ok_or("no payload")?)
    }

    pub fn verify_biscuit(&self, token: &[u8]) -> Result<()> {
        let context = Biscuit::from(token, self.biscuit_public)?.context();
        parse(context[0].as_deref().ok_or("no payload")?)
    }
}
