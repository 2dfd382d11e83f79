//! The files of the built-in models.

use safetensors::SafeTensors;

/// The values of an `f32` tensor, row by row.
pub fn floats(tensors: &SafeTensors, name: &str) -> Vec<f32> {
    let tensor = tensors.tensor(name).expect("the built-in models are whole");
    tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}
