//! Who may call: the holder of the token or of a signed certificate, or anyone who can reach the port.

use std::fmt::Display;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::sync::Arc;

use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, ORIGIN};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;

use crate::failure::{Failure, Outcome};
use crate::http_args::HttpArgs;
use crate::{files, output};

pub struct Access {
    token: Option<String>,
    takes_certificates: bool,
}

/// On a request whose connection has a certificate that the clients' authority signed.
#[derive(Clone, Copy)]
pub struct Certified(pub bool);

impl Access {
    /// With the address to listen on.
    pub fn new(args: &HttpArgs) -> Outcome<(Self, SocketAddr)> {
        let given = args.http.as_deref().unwrap_or_default();
        let port = given.trim_start_matches(':').parse::<u16>().ok();
        let address = port.map(|port| ([127, 0, 0, 1], port).into()).or_else(|| given.to_socket_addrs().ok()?.next());
        let address: SocketAddr = address.ok_or_else(|| {
            Failure::with_help(format_args!("`{given}` is no address"), "give a port, or one such as 0.0.0.0:8443")
        })?;
        let token = args
            .token_file
            .as_ref()
            .map(|path| files::read_text(path, 1 << 20))
            .transpose()?
            .map(|text| text.trim().to_owned());
        if token.as_ref().is_some_and(|token| token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Failure::with_help(
                "the token's file must hold one word",
                "make one with `openssl rand -hex 32`",
            ));
        }
        let access = Self { token, takes_certificates: args.client_ca.is_some() };
        if !address.ip().is_loopback() && access.is_open() && !args.no_auth {
            let help = "give `--token-file` or `--client-ca`, or waive both with `--no-auth`";
            return Err(Failure::with_help(format_args!("anyone who can reach {address} could use the service"), help));
        }
        if !address.ip().is_loopback() && access.token.is_some() && args.tls_cert.is_none() {
            output::warning("without `--tls-cert`, the token crosses the network in the clear");
        }
        Ok((access, address))
    }

    pub fn is_open(&self) -> bool {
        self.token.is_none() && !self.takes_certificates
    }

    pub fn admits(&self, headers: &HeaderMap, Certified(is_certified): Certified) -> bool {
        if self.is_open() {
            // Any web page can have a browser post to loopback, and it then says so.
            return !headers.contains_key(ORIGIN);
        }
        let sent = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let sent = sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.as_bytes());
        is_certified || self.token.as_ref().zip(sent).is_some_and(|(token, sent)| token.as_bytes().ct_eq(sent).into())
    }
}

fn unusable(path: &Path, error: impl Display) -> Failure {
    Failure::with_help(
        format_args!("cannot use `{}`: {error}", path.display()),
        "it should be a PEM file, as openssl writes",
    )
}

fn certificates(path: &Path) -> Outcome<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(|error| unusable(path, error))
}

/// A client without a certificate may connect, since a health probe has none.
pub fn tls(args: &HttpArgs) -> Outcome<Option<TlsAcceptor>> {
    let Some((chain, key)) = args.tls_cert.as_ref().zip(args.tls_key.as_ref()) else { return Ok(None) };
    #[allow(deprecated, reason = "rustls frowns on ring for its lack of post-quantum ciphers")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let clients = match &args.client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => {
            let mut roots = RootCertStore::empty();
            certificates(path)?
                .into_iter()
                .try_for_each(|root| roots.add(root))
                .map_err(|error| unusable(path, error))?;
            let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
            verifier.allow_unauthenticated().build().map_err(|error| unusable(path, error))?
        }
    };
    let key = PrivateKeyDer::from_pem_file(key).map_err(|error| unusable(key, error))?;
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().map_err(Failure::new)?;
    let config = config.with_client_cert_verifier(clients).with_single_cert(certificates(chain)?, key);
    Ok(Some(Arc::new(config.map_err(|error| unusable(chain, error))?).into()))
}
