//! Everything that only tests and fuzzers use, and the generators of the manual's reference pages.

#[cfg(test)]
mod checker;
#[cfg(test)]
mod config_schema;
pub mod fuzzing;
#[cfg(test)]
pub mod oracle;
#[cfg(test)]
pub mod reference;
#[cfg(test)]
mod sample;

#[cfg(test)]
pub use sample::*;
