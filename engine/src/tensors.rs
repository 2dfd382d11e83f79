//! The files of the built-in models.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

/// The values of an `f32` tensor, row by row.
pub fn floats(tensors: &SafeTensors, name: &str) -> Vec<f32> {
    let tensor = tensors.tensor(name).expect("the built-in models are whole");
    tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

/// A safetensors file of `f32` tensors, each given by its name, its shape and its values row by row.
///
/// # Panics
/// If a shape does not fit its values.
pub fn tensor_file<'a>(tensors: impl IntoIterator<Item = (&'a str, Vec<usize>, &'a [f32])>) -> Vec<u8> {
    let views = tensors.into_iter().map(|(name, shape, values)| {
        (name, TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values)).expect("the shape fits the values"))
    });
    safetensors::serialize(views, None).expect("the header is small")
}
