//! The flags of `allot serve --http`.

use std::path::PathBuf;
use std::time::Duration;

use crate::rule_args::duration;

#[derive(clap::Args)]
#[command(next_help_heading = "HTTP")]
pub struct HttpArgs {
    /// Serve HTTP: on a port of loopback, such as 8080, or on an address, such as 0.0.0.0:8443
    #[arg(long, value_name = "ADDRESS")]
    pub http: Option<String>,
    /// A file with the token that callers must send as `Authorization: Bearer TOKEN`
    #[arg(long, value_name = "FILE", requires = "http")]
    pub token_file: Option<String>,
    /// Serve HTTPS with this chain of certificates, as PEM
    #[arg(long, value_name = "FILE", requires_all = ["http", "tls_key"])]
    pub tls_cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Let in the callers whose certificates this authority has signed
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub client_ca: Option<PathBuf>,
    /// Let anyone in, even on an address that is not loopback
    #[arg(long, requires = "http", conflicts_with_all = ["token_file", "client_ca"])]
    pub no_auth: bool,
    /// Where pools are counted: `memory`, or a URL such as valkey://localhost:6379/0 [default: the rules'
    /// `resource_pool_store`, or memory]
    #[arg(long, value_name = "STORE", requires = "http")]
    pub pool_store: Option<String>,
    /// How long a job that is never released keeps its share of a pool
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = duration, requires = "http")]
    pub hold: Duration,
    /// Append each job to this file, for `allot diff --jobs`
    #[arg(long, value_name = "FILE", requires = "http")]
    pub record_jobs: Option<PathBuf>,
    /// Change and refuse no Pod, and log what would happen
    #[arg(long, requires = "http")]
    pub shadow: bool,
    /// How many decisions to make at once [default: one for each core]
    #[arg(long, value_name = "N", requires = "http")]
    pub threads: Option<std::num::NonZeroUsize>,
}
