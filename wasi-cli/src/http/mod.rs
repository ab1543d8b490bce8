//! The HTTP service and the Kubernetes webhook. One thread speaks HTTP, and hands each request to a worker that has an
//! engine of its own.

mod access;
mod connections;
mod ledger;
mod metrics;
mod openapi;
mod routes;
mod service;
mod tasks;
mod valkey;
mod workers;

pub use connections::serve;
