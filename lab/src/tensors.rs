//! Writes the files of the built-in models.

use safetensors::Dtype;
use safetensors::tensor::TensorView;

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
