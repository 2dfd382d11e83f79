//! Starting points. They leave the room, its Keep amounts, Room Tone, the curve and the engine alone.

use nice_plug::prelude::{FloatParam, Param, ParamSetter};

use super::widgets::gesture;
use crate::params::Parameters;

pub struct Preset {
    pub name: &'static str,
    pub help: &'static str,
    /// Reduction, De-reverb, Novelty, Adaptation, Speech Guard and Keep Effects as the knobs show them. `None` is their defaults.
    values: Option<[f32; 6]>,
}

pub const PRESETS: [Preset; 4] = [
    Preset { name: "Default", help: "A clear cut in the noise that still leaves some room.", values: None },
    Preset {
        name: "Gentle room tone",
        help: "For drama and documentary: lowers the room a little, keeps doors and steps, and favours the voice.",
        values: Some([9.0, 0.0, 3.5, 1.0, 75.0, 100.0]),
    },
    Preset {
        name: "Podcast",
        help: "For a close microphone: less of the room, and pauses that are nearly silent.",
        values: Some([32.0, 50.0, 2.5, 0.32, 55.0, 0.0]),
    },
    Preset {
        name: "Rescue",
        help: "For bad locations: removes all the noise and echo that it can, and reacts at once, at some cost to the voice.",
        values: Some([48.0, 100.0, 1.8, 0.2, 25.0, 0.0]),
    },
];

impl Preset {
    fn targets<'a>(&self, params: &'a Parameters) -> impl Iterator<Item = (&'a FloatParam, f32)> {
        let knobs = [
            &params.reduction,
            &params.dereverb,
            &params.novelty,
            &params.adaptation,
            &params.speech_guard,
            &params.keep_effects,
        ];
        knobs.into_iter().zip(self.values.unwrap_or(knobs.map(Param::default_plain_value)))
    }

    /// As gestures, because nice-plug would load a whole state on the audio thread.
    pub fn apply(&self, params: &Parameters, setter: &ParamSetter) {
        self.targets(params).for_each(|(param, value)| gesture::set(setter, param, value));
    }

    pub fn is_set(&self, params: &Parameters) -> bool {
        const HALF_THE_FINEST_STEP: f32 = 0.005;
        self.targets(params)
            .all(|(param, value)| (param.unmodulated_plain_value() - value).abs() < HALF_THE_FINEST_STEP)
    }
}
