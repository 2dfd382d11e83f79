//! Arithmetic and estimators, each written once. Nothing here knows of rooms or engines.

pub mod bands;
pub mod floor;
pub mod forward;
pub mod level;
pub mod likeness;
pub mod math;
pub mod minimum;
pub mod novelty;
pub mod spectrum;
pub mod voicing;

pub(crate) use self::{
    bands::*, floor::*, forward::*, level::*, likeness::*, math::*, minimum::*, novelty::*, spectrum::*, voicing::*,
};
