//! TLS, verified against the host's own certificate authorities.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use pycompat::codec;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use super::{Client, Failure};

/// Where distributions keep all their authorities in one file.
const BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];
/// Where an administrator may drop one more.
const FOLDERS: [&str; 3] = ["/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/ansible"];

/// The verdict on a certificate that signed itself, and is not among the trusted ones.
pub(super) const SELF_SIGNED: CertificateError = CertificateError::ApplicationVerificationFailure;

pub(super) fn provider() -> CryptoProvider {
    #[expect(deprecated, reason = "the provider with post-quantum key exchange is far larger")]
    ring::default_provider()
}

pub(super) fn configure(client: &Client) -> Result<ClientConfig, Failure> {
    let provider = Arc::new(provider());
    let verifier = match client.options.validate_certs {
        true => Verifier::trusting(authorities(client)?, &provider)?,
        false => Verifier { checks: None, trusted: Vec::new(), provider: provider.clone() },
    };
    let builder = (ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions())
    .map_err(io::Error::other)?
    .dangerous()
    .with_custom_certificate_verifier(Arc::new(verifier));
    let Some(certificate) = &client.options.client_cert else {
        return Ok(builder.with_no_client_auth());
    };
    let key = client.options.client_key.as_ref().unwrap_or(certificate);
    let key = PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, error))?;
    let key = (provider.key_provider.load_private_key(key))
        .map_err(|_| Failure::unsupported("the kind of the client's key is not implemented"))?;
    // rustls can send a version 1 certificate, but cannot read it to compare it with the key.
    let identity = CertifiedKey::new(read(certificate)?, key);
    if let Err(error @ (Error::InconsistentKeys(_) | Error::NoCertificatesPresented)) =
        identity.keys_match()
    {
        return Err(unreadable(certificate, error).into());
    }
    Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("could not load {}: {error}", path.display()))
}

fn read(path: &Path) -> io::Result<Vec<CertificateDer<'static>>> {
    let certificates =
        CertificateDer::pem_file_iter(path).map_err(|error| unreadable(path, error))?;
    Ok(certificates.map_while(Result::ok).collect())
}

fn authorities(client: &Client) -> io::Result<Vec<CertificateDer<'static>>> {
    if let Some(path) = client.ca_path {
        return read(path);
    }
    let setting = |name| client.task.variable(name).map(|path| codec::to_path(&path));
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let bundle = BUNDLES.iter().map(PathBuf::from).find(|path| path.exists());
    let mut files: Vec<_> = setting("SSL_CERT_FILE").into_iter().chain(bundle).collect();
    files.extend(setting("SSL_CERT_DIR").iter().flat_map(|it| entries(it)).map(|it| it.path()));
    for entry in FOLDERS.iter().flat_map(|folder| entries(folder.as_ref())) {
        let path = entry.path();
        let is_pem = path.extension().is_some_and(|it| it == "pem" || it == "crt" || it == "cer");
        if is_pem && path.is_file() && !files.contains(&path) {
            files.push(path);
        }
    }
    Ok(files.iter().filter_map(|path| read(path).ok()).flatten().collect())
}

/// `openssl req -x509` marks a self-signed certificate as an authority, which webpki refuses for a
/// server (once it has checked the dates). OpenSSL takes such a certificate if it is trusted.
fn is_self_signed(certificate: &CertificateDer, refusal: &CertificateError) -> bool {
    let CertificateError::Other(cause) = refusal else { return false };
    matches!(cause.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
        && webpki::EndEntityCert::try_from(certificate).is_ok_and(|it| it.issuer() == it.subject())
}

#[derive(Debug)]
struct Verifier {
    /// Absent only under `validate_certs: false`.
    checks: Option<Arc<WebPkiServerVerifier>>,
    trusted: Vec<CertificateDer<'static>>,
    provider: Arc<CryptoProvider>,
}

impl Verifier {
    fn trusting(
        trusted: Vec<CertificateDer<'static>>,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Self, Failure> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let checks =
            WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build();
        let checks =
            checks.map_err(|_| Failure::unsupported("found no certificate authority to trust"))?;
        Ok(Self { checks: Some(checks), trusted, provider: provider.clone() })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(checks) = &self.checks else { return Ok(ServerCertVerified::assertion()) };
        match checks.verify_server_cert(certificate, chain, name, ocsp, now) {
            Err(Error::InvalidCertificate(cause)) if is_self_signed(certificate, &cause) => {
                if !self.trusted.iter().any(|known| known == certificate) {
                    return Err(SELF_SIGNED.into());
                }
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let Some(checks) = &self.checks else { return Ok(HandshakeSignatureValid::assertion()) };
        checks.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let Some(checks) = &self.checks else { return Ok(HandshakeSignatureValid::assertion()) };
        checks.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
