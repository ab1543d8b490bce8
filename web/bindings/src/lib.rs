//! What the three engines for JavaScript share. They only convert: `web/package/src` gives the requests their form.
//!
//! Each engine names the requests that it answers, and the code of all others is left out of its download.

#![cfg(target_family = "wasm")]

mod convert;
#[cfg(feature = "history")]
mod history;

pub use convert::{Failure, clock, read, write};
#[cfg(feature = "history")]
pub use history::History;

#[global_allocator]
static ALLOCATOR: allot_allocator::Recycler = allot_allocator::Recycler;

/// Defines the class `Engine`, whose `ask` takes these requests of the one API by their names.
#[macro_export]
macro_rules! engine {
    ($($name:literal: $request:ty,)*) => {
        #[wasm_bindgen]
        pub struct Engine(allot_core::api::Engine);

        #[wasm_bindgen]
        impl Engine {
            pub fn without_rules() -> Self {
                Self(allot_core::api::Engine::default().with_clock($crate::clock))
            }

            pub fn load(&self, rules: JsValue) -> Result<Engine, $crate::Failure> {
                Ok(Self(self.0.load(&$crate::read(rules)?)?))
            }

            pub fn warnings(&self) -> Result<JsValue, $crate::Failure> {
                $crate::write(&self.0.warnings())
            }

            pub fn ask(&self, name: &str, request: JsValue) -> Result<JsValue, $crate::Failure> {
                match name {
                    $($name => $crate::write(&self.0.call($crate::read::<$request>(request)?)?),)*
                    _ => Err(allot_core::api::Error::new(format!("this engine has no request `{name}`")).into()),
                }
            }

            /// The commonest request, without the cost of reading an object.
            pub fn decide(&self, job: &str, seed: Option<f64>) -> Result<JsValue, $crate::Failure> {
                $crate::write(&self.0.decide(job.into(), seed.map(|seed| seed as u64))?)
            }
        }
    };
}
