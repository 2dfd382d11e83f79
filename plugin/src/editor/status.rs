//! What the plugin is doing, in words.

use egui::Color32;
use hushmark_engine::{AMBIENCE, RoomChange};

use super::Scene;
use super::theme::{ACCENT, ALARM, CAUTION, FAINT, STATES};
use crate::notice::Notice;

/// How long the status line dwells on a change.
const NEWS_S: f32 = 3.0;

pub struct Status {
    pub headline: String,
    pub detail: String,
    pub colour: Color32,
}

impl Status {
    fn new(colour: Color32, headline: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { headline: headline.into(), detail: detail.into(), colour }
    }

    /// The most pressing thing that is true.
    pub fn of(scene: &Scene) -> Self {
        let Scene { settings, live, room, .. } = scene;
        if settings.learn {
            Self::new(
                ALARM,
                "Learning",
                if live.has_input() { "All that plays now is noise" } else { "Play the noise" },
            )
        } else if scene.choosing {
            Self::new(CAUTION, "Choosing a room", "Play dialogue with some pauses")
        } else if settings.bypass {
            Self::new(CAUTION, "Bypassed", "You hear the input")
        } else if let Some(slot) = settings.solo {
            Self::new(CAUTION, format!("Solo: state {}", slot + 1), "You hear what is removed of it")
        } else if settings.listen {
            Self::new(CAUTION, "Listen", "You hear what is removed")
        } else if !live.has_input() {
            Self::new(FAINT, "No input", "Play some dialogue")
        } else if let Some(news) = Self::news(scene) {
            news
        } else if settings.freeze {
            Self::new(STATES[2], "Frozen", "Learning nothing new")
        } else if room.is_full() {
            Self::new(CAUTION, "All slots pinned", "Forget a state to make room")
        } else if let Some(hum) = live.latest().and_then(|moment| moment.hum) {
            let fate = if settings.keep_hum { "kept" } else { "cancelled" };
            Self::new(
                ACCENT,
                format!("{:.0} Hz hum {fate}", hum.frequency_hz),
                format!("At {:.0} dBFS", hum.level_dbfs),
            )
        } else {
            let known = match room.states().filter(|(slot, _)| *slot != AMBIENCE).count() {
                0 => "Following the room tone".into(),
                1 => "Room tone and 1 sound known".into(),
                sounds => format!("Room tone and {sounds} sounds known"),
            };
            Self::new(ACCENT, "Listening", known)
        }
    }

    fn news(Scene { live, room, .. }: &Scene) -> Option<Self> {
        let mut recent = live.history.changes.iter().rev().take_while(|(frame, _)| live.history.age_s(*frame) < NEWS_S);
        recent.find_map(|&(_, change)| match change {
            RoomChange::Born { slot, id } | RoomChange::Recalled { slot, id } | RoomChange::Taught { slot, id } => {
                let state = room.state(slot).filter(|state| state.id() == id)?;
                Some(Self::new(STATES[slot], describe(change), state.name().as_str()))
            }
            _ => None,
        })
    }
}

pub fn describe(change: RoomChange) -> String {
    match change {
        RoomChange::Born { slot, .. } => format!("New sound: state {}", slot + 1),
        RoomChange::Recalled { slot, .. } => format!("Sound returned: state {}", slot + 1),
        RoomChange::Taught { slot, .. } => format!("Taught: state {}", slot + 1),
        RoomChange::Merged { slot, into, .. } => format!("State {} merged into state {}", slot + 1, into + 1),
        RoomChange::Displaced { slot, .. } => format!("State {} gave up its slot, and is remembered", slot + 1),
        RoomChange::Settled { slot, .. } => format!("State {} became part of the room tone", slot + 1),
        RoomChange::Refused => "Refused: too faint or too brief for a state of its own".into(),
        RoomChange::Full => {
            "A new sound got no state, because all slots are pinned. Forget a state to make room.".into()
        }
        RoomChange::LessonLikeVoice => {
            "That lesson seems to be the speaker's own voice, so nothing was taught. Try a stretch with no words."
                .into()
        }
        RoomChange::LessonTooShort => {
            "That lesson was too short to teach anything. Hold Learn while the noise plays.".into()
        }
    }
}

/// The changes that the user must not miss.
pub fn warning(change: RoomChange) -> Option<Notice> {
    matches!(change, RoomChange::LessonLikeVoice | RoomChange::LessonTooShort)
        .then(|| Notice::Warning(describe(change)))
}
