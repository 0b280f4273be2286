//! What each `sslmode` checks. The meanings are libpq's.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::address::{Address, SslMode};
use crate::error::{Error, Reason, Result};

pub(super) fn config(address: &Address, mode: SslMode) -> Result<ClientConfig> {
    #[allow(deprecated, reason = "the alternative, AWS-LC, is a large C library to build into every wheel")]
    let provider = ring::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(|cause| Reason::Internal.because(cause.to_string()))?;
    let roots = match &address.sslrootcert {
        Some(path) if mode != SslMode::Disable => {
            let mut roots = RootCertStore::empty();
            let pems = CertificateDer::pem_file_iter(path).map_err(|cause| Error::file(path, cause))?;
            roots.add_parsable_certificates(pems.map_while(Result::ok));
            if roots.is_empty() {
                return Err(Error::file(path, "sslrootcert holds no PEM certificate"));
            }
            Some(roots)
        }
        _ => None,
    };
    let builder = if mode == SslMode::VerifyFull {
        let public = || RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
        builder.with_root_certificates(roots.unwrap_or_else(public))
    } else {
        builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms }))
    };
    Ok(builder.with_no_client_auth())
}

/// The weaker modes: the chain is checked if there are roots, and the host's name never.
#[derive(Debug)]
struct AnyName {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                roots,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
