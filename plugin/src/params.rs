//! The parameters. Projects store their IDs, which must never change.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hushmark_engine::{Channels, Engine, SLOTS, Settings};
use nice_plug::prelude::*;

pub const PERCENT: f32 = 100.0;
const ROOM_TONE_OFF: f32 = *Settings::ROOM_TONE_DBFS.start();

#[derive(Params)]
pub struct Parameters {
    #[id = "reduction"]
    pub reduction: FloatParam,
    #[id = "novelty"]
    pub novelty: FloatParam,
    #[id = "adaptation"]
    pub adaptation: FloatParam,
    #[id = "speech_guard"]
    pub speech_guard: FloatParam,
    #[id = "engine"]
    pub engine: EnumParam<EngineChoice>,
    #[id = "freeze"]
    pub freeze: BoolParam,
    #[id = "learn"]
    pub learn: BoolParam,
    #[id = "listen"]
    pub listen: BoolParam,
    #[id = "bypass"]
    pub bypass: BoolParam,
    #[nested(array, group = "State")]
    pub slots: [SlotParameters; SLOTS],
    /// Flips at each edit of the room, and does nothing else. nice-plug has no other way to tell a host that its
    /// project needs saving.
    #[id = "room_edited"]
    pub room_edited: BoolParam,
    // Later parameters go last, since some hosts address them by position.
    #[id = "channels"]
    pub channels: EnumParam<ChannelsChoice>,
    #[id = "keep_hum"]
    pub keep_hum: BoolParam,
    #[id = "keep_effects"]
    pub keep_effects: FloatParam,
    /// Its lowest value is Off.
    #[id = "room_tone"]
    pub room_tone: FloatParam,
    #[nested(array, group = "Curve")]
    pub curve: [CurvePoint; Settings::CURVE_HZ.len()],
    #[id = "dereverb"]
    pub dereverb: FloatParam,
}

/// nice-plug numbers these IDs: `curve_1` to `curve_6`.
#[derive(Params)]
pub struct CurvePoint {
    #[id = "curve"]
    pub offset: FloatParam,
}

/// nice-plug numbers these IDs: `keep_1` to `keep_8`.
#[derive(Params)]
pub struct SlotParameters {
    #[id = "keep"]
    pub keep: FloatParam,
}

/// In the order of [`Engine::ALL`].
#[derive(Enum, Clone, Copy, Debug, PartialEq)]
pub enum EngineChoice {
    #[id = "hybrid"]
    Hybrid,
    #[id = "classic"]
    Classic,
    #[id = "trended"]
    Trended,
}

/// In the order of [`Channels::ALL`].
#[derive(Enum, Clone, Copy, Debug, PartialEq)]
pub enum ChannelsChoice {
    #[id = "auto"]
    Auto,
    #[id = "linked"]
    Linked,
    #[id = "separate"]
    Separate,
}

impl Default for Parameters {
    fn default() -> Self {
        let default = Settings::default();
        // Logarithmic enough that a second lies near the middle.
        let (min, max) = Settings::ADAPTATION_S.into_inner();
        let seconds = FloatRange::Skewed { min, max, factor: 0.3 };
        Self {
            reduction: FloatParam::new("Reduction", default.reduction_db, linear(Settings::REDUCTION_DB))
                .with_step_size(0.1)
                .with_unit(" dB")
                // To an editor, "-18" and "18" are the same cut.
                .with_string_to_value(Arc::new(|text| leading_number(text).map(f32::abs))),
            novelty: FloatParam::new("Novelty", default.novelty, linear(Settings::NOVELTY))
                .with_step_size(0.01)
                .with_string_to_value(Arc::new(leading_number)),
            adaptation: FloatParam::new("Adaptation", default.adaptation_s, seconds)
                .with_step_size(0.01)
                .with_unit(" s")
                .with_string_to_value(Arc::new(parse_seconds)),
            speech_guard: percentage("Speech Guard".into(), default.speech_guard),
            engine: EnumParam::new("Engine", EngineChoice::from_index(default.engine as usize)),
            channels: EnumParam::new("Channels", ChannelsChoice::from_index(default.channels as usize)),
            keep_hum: BoolParam::new("Keep Hum", default.keep_hum),
            keep_effects: percentage("Keep Effects".into(), default.keep_effects),
            room_tone: FloatParam::new("Room Tone", ROOM_TONE_OFF, linear(Settings::ROOM_TONE_DBFS))
                .with_step_size(0.5)
                .with_value_to_string(Arc::new(|dbfs| {
                    if dbfs > ROOM_TONE_OFF { format!("{dbfs} dBFS") } else { "Off".into() }
                }))
                .with_string_to_value(Arc::new(parse_room_tone)),
            curve: Settings::CURVE_HZ.map(|hz| {
                let name = if hz < 1e3 { format!("Curve {hz} Hz") } else { format!("Curve {} kHz", hz / 1e3) };
                let offset = FloatParam::new(name, 0.0, linear(Settings::CURVE_DB)).with_unit(" dB");
                let offset = offset.with_value_to_string(formatters::v2s_f32_rounded(1));
                CurvePoint { offset: offset.with_string_to_value(Arc::new(leading_number)) }
            }),
            dereverb: percentage("De-reverb".into(), default.dereverb),
            freeze: BoolParam::new("Freeze", default.freeze),
            learn: BoolParam::new("Learn", default.learn),
            listen: BoolParam::new("Listen", default.listen),
            bypass: BoolParam::new("Bypass", default.bypass).make_bypass(),
            room_edited: BoolParam::new("Room Edited", false).non_automatable(),
            slots: std::array::from_fn(|slot| SlotParameters {
                keep: percentage(format!("Keep {}", slot + 1), default.keep[slot]),
            }),
        }
    }
}

impl Parameters {
    /// The values as they stand. The engine does the smoothing.
    pub fn settings(&self) -> Settings {
        Settings {
            engine: Engine::ALL[self.engine.value().to_index()],
            reduction_db: self.reduction.value(),
            novelty: self.novelty.value(),
            adaptation_s: self.adaptation.value(),
            speech_guard: self.speech_guard.value() / PERCENT,
            keep: self.slots.each_ref().map(|slot| slot.keep.value() / PERCENT),
            channels: Channels::ALL[self.channels.value().to_index()],
            keep_hum: self.keep_hum.value(),
            keep_effects: self.keep_effects.value() / PERCENT,
            room_tone_dbfs: Some(self.room_tone.value()).filter(|&dbfs| dbfs > ROOM_TONE_OFF),
            curve_db: self.curve.each_ref().map(|point| point.offset.value()),
            dereverb: self.dereverb.value() / PERCENT,
            freeze: self.freeze.value(),
            learn: self.learn.value(),
            listen: self.listen.value(),
            solo: None,
            bypass: self.bypass.value(),
        }
    }
}

fn linear(range: RangeInclusive<f32>) -> FloatRange {
    FloatRange::Linear { min: *range.start(), max: *range.end() }
}

fn percentage(name: String, default_amount: f32) -> FloatParam {
    FloatParam::new(name, default_amount * PERCENT, linear(0.0..=PERCENT))
        .with_step_size(1.0)
        .with_unit(" %")
        .with_string_to_value(Arc::new(leading_number))
}

/// The number that a typed value starts with, whatever its unit and decimal mark.
fn leading_number(text: &str) -> Option<f32> {
    let text = text.trim().replace(',', ".").replace('−', "-");
    text.split(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).next()?.parse().ok()
}

/// To an editor, "60" and "-60" are the same floor.
fn parse_room_tone(text: &str) -> Option<f32> {
    if text.trim().eq_ignore_ascii_case("off") {
        Some(ROOM_TONE_OFF)
    } else {
        leading_number(text).map(|dbfs| -dbfs.abs())
    }
}

fn parse_seconds(text: &str) -> Option<f32> {
    let number = leading_number(text)?;
    Some(if text.to_lowercase().ends_with("ms") { number / 1000.0 } else { number })
}
