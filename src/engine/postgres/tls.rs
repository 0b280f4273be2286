//! What each `sslmode` checks. The meanings are libpq's.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::address::{Address, Roots, SslMode};
use crate::error::{Error, Reason, Result};

/// Where Debian and Alpine, Red Hat, SUSE, and macOS and the BSDs keep the authorities that they trust.
///
/// The crates that find them go by environment variables, which the library does not read.
const SYSTEM_ROOTS: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

pub(super) fn config(address: &Address, mode: SslMode) -> Result<ClientConfig> {
    #[allow(deprecated, reason = "the alternative, AWS-LC, is a large C library to build into every wheel")]
    let provider = ring::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(|cause| Reason::Internal.because(cause.to_string()))?;
    let roots =
        address.sslrootcert.as_ref().filter(|_| mode != SslMode::Disable).map(authorities).transpose()?;
    let builder = if mode == SslMode::VerifyFull {
        let public = || RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
        builder.with_root_certificates(roots.unwrap_or_else(public))
    } else {
        builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms }))
    };
    match (&address.sslcert, &address.sslkey) {
        (Some(chain), Some(key)) if mode != SslMode::Disable => {
            // The parser's own error can quote a line of the file.
            let secret = PrivateKeyDer::from_pem_file(key).map_err(|cause| match cause {
                rustls::pki_types::pem::Error::Io(cause) => Error::file(key, cause),
                _ => Error::file(key, "sslkey must hold a PEM private key that is not encrypted"),
            })?;
            builder
                .with_client_auth_cert(certificates(chain)?, secret)
                .map_err(|cause| Error::file(chain, cause))
        }
        _ => Ok(builder.with_no_client_auth()),
    }
}

fn authorities(roots: &Roots) -> Result<RootCertStore> {
    let path = match roots {
        Roots::File(path) => path,
        Roots::System => SYSTEM_ROOTS.iter().map(Path::new).find(|path| path.exists()).ok_or_else(|| {
            Error::file(
                Path::new(SYSTEM_ROOTS[0]),
                "sslrootcert=system found no authorities; install ca-certificates",
            )
        })?,
    };
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(certificates(path)?);
    if store.is_empty() {
        Err(Error::file(path, "sslrootcert holds no valid certificate"))
    } else {
        Ok(store)
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pems = CertificateDer::pem_file_iter(path).map_err(|cause| Error::file(path, cause))?;
    let found: Vec<_> = pems.map_while(Result::ok).collect();
    if found.is_empty() { Err(Error::file(path, "it holds no PEM certificate")) } else { Ok(found) }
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
