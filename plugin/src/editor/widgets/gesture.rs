//! Parameter changes as the host wants them: each between a begin and an end, so that automation can record it.

use egui::Response;
use nice_plug::prelude::{FloatParam, Param, ParamSetter};

/// Sets a parameter in one complete gesture.
pub fn set<P: Param>(setter: &ParamSetter, param: &P, value: P::Plain) {
    setter.begin_set_parameter(param);
    setter.set_parameter(param, value);
    setter.end_set_parameter(param);
}

/// Makes a drag one gesture. `moved` takes the normalised value so far, and gives the next.
///
/// The value is carried here, because a host may echo an edit back only with its next block of audio.
pub fn drag(response: &Response, setter: &ParamSetter, param: &FloatParam, moved: impl FnOnce(f32) -> f32) {
    let id = response.id.with("dragged value");
    let held: Option<f32> = response.ctx.data(|data| data.get_temp(id));
    if response.dragged() {
        let from = held.unwrap_or_else(|| {
            setter.begin_set_parameter(param);
            param.unmodulated_normalized_value()
        });
        let to = moved(from).clamp(0.0, 1.0);
        if to != from {
            setter.set_parameter(param, param.preview_plain(to));
        }
        response.ctx.data_mut(|data| data.insert_temp(id, to));
    } else if held.is_some() {
        setter.end_set_parameter(param);
        response.ctx.data_mut(|data| data.remove::<f32>(id));
    } else if response.double_clicked() {
        set(setter, param, param.default_plain_value());
    }
}
