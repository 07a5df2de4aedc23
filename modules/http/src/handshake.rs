//! Tells a TLS handshake that would fail under Ansible too from one that only rustls cannot make.

use std::io::{self, Read, Write};
use std::sync::{Arc, LazyLock};

use rustls::crypto::{CipherSuiteCommon, CryptoProvider, ring};
use rustls::pki_types::ServerName;
use rustls::{
    AlertDescription as Alert, CertificateError as Cause, ClientConfig, ClientConnection,
    ContentType, Error, RootCertStore, SupportedCipherSuite, Tls12CipherSuite,
};

use super::{Failure, tls};

pub(super) fn failure(error: io::Error, host: &str) -> Failure {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(Error::InvalidCertificate(cause)) => match distrust(cause, host) {
            Some(why) => Failure::Request(io::Error::other(format!(
                "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {why}"
            ))),
            None => Failure::unsupported(format!("the certificate cannot be verified ({cause})")),
        },
        Some(
            Error::PeerIncompatible(_)
            | Error::PeerMisbehaved(_)
            | Error::AlertReceived(
                Alert::HandshakeFailure
                | Alert::IllegalParameter
                | Alert::InsufficientSecurity
                | Alert::ProtocolVersion,
            ),
        ) => Failure::unsupported(format!("the server wants other TLS algorithms ({error})")),
        _ => Failure::Request(error),
    }
}

/// OpenSSL's words, if it refuses such a certificate too.
fn distrust(cause: &Cause, host: &str) -> Option<String> {
    Some(match cause {
        // OpenSSL then looks for the name in the subject.
        Cause::NotValidForNameContext { expected: ServerName::DnsName(_), presented }
            if !presented.iter().any(|name| name.starts_with("DnsName")) =>
        {
            return None;
        }
        Cause::NotValidForNameContext { .. } => {
            format!("Hostname mismatch, certificate is not valid for '{host}'.")
        }
        Cause::UnknownIssuer => "unable to get local issuer certificate".into(),
        Cause::ExpiredContext { .. } => "certificate has expired".into(),
        Cause::NotValidYetContext { .. } => "certificate is not yet valid".into(),
        _ if *cause == tls::SELF_SIGNED => "self-signed certificate".into(),
        _ => return None,
    })
}

/// Suites with CBC, DHE or RSA key exchange, of which only the numbers are real.
static OLDER_SUITES: LazyLock<Vec<Tls12CipherSuite>> = LazyLock::new(|| {
    let numbers = [0xc023, 0xc024, 0xc027, 0xc028, 0xc013, 0xc014, 0x9e, 0x9f, 0x9c, 0x9d, 0x3d];
    let disguise = |number: u16| match ring::cipher_suite::TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 {
        SupportedCipherSuite::Tls12(model) => Some(Tls12CipherSuite {
            common: CipherSuiteCommon { suite: number.into(), ..model.common },
            ..*model
        }),
        SupportedCipherSuite::Tls13(_) => None,
    };
    numbers.into_iter().filter_map(disguise).collect()
});

/// Windows hangs up when it shares no cipher with a client, but so does a service that is still
/// starting. Only the first answers this greeting, which goes no further.
pub(super) fn takes_older_ciphers(
    stream: &mut (impl Read + Write),
    name: ServerName<'static>,
) -> bool {
    let cipher_suites = OLDER_SUITES.iter().map(SupportedCipherSuite::Tls12).collect();
    let provider = Arc::new(CryptoProvider { cipher_suites, ..tls::provider() });
    let greet = || -> Result<_, Box<dyn std::error::Error>> {
        let configuration = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&[&rustls::version::TLS12])?
            .with_root_certificates(RootCertStore::empty())
            .with_no_client_auth();
        ClientConnection::new(Arc::new(configuration), name)?.write_tls(stream)?;
        let mut kind = [0];
        stream.read_exact(&mut kind)?;
        Ok(ContentType::from(kind[0]))
    };
    greet().is_ok_and(|answer| answer == ContentType::Handshake)
}
