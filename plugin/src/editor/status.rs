//! What the plugin is doing, in words.

use egui::Color32;
use hushmark_engine::{AMBIENCE, Event};

use super::Scene;
use super::theme::{ACCENT, ALARM, CAUTION, FAINT, STATES};
use crate::notice::Notice;

/// How long the status line dwells on an event.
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
        let mut recent = live.history.events.iter().rev().take_while(|(frame, _)| live.history.age_s(*frame) < NEWS_S);
        recent.find_map(|&(_, event)| match event {
            Event::Born { slot, id } | Event::Recalled { slot, id } | Event::Taught { slot, id } => {
                let state = room.state(slot).filter(|state| state.id() == id)?;
                Some(Self::new(STATES[slot], describe(event), state.name().as_str()))
            }
            _ => None,
        })
    }
}

pub fn describe(event: Event) -> String {
    match event {
        Event::Born { slot, .. } => format!("New sound: state {}", slot + 1),
        Event::Recalled { slot, .. } => format!("Sound returned: state {}", slot + 1),
        Event::Taught { slot, .. } => format!("Taught: state {}", slot + 1),
        Event::Merged { slot, into, .. } => format!("State {} merged into state {}", slot + 1, into + 1),
        Event::Displaced { slot, .. } => format!("State {} gave up its slot, and is remembered", slot + 1),
        Event::Settled { slot, .. } => format!("State {} became part of the room tone", slot + 1),
        Event::Refused => "Refused: too faint or too brief for a state of its own".into(),
        Event::Full => "A new sound got no state, because all slots are pinned. Forget a state to make room.".into(),
        Event::LessonLikeVoice => {
            "That lesson seems to be the speaker's own voice, so nothing was taught. Try a stretch with no words."
                .into()
        }
        Event::LessonTooShort => {
            "That lesson was too short to teach anything. Hold Learn while the noise plays.".into()
        }
    }
}

/// The events that the user must not miss.
pub fn warning(event: Event) -> Option<Notice> {
    matches!(event, Event::LessonLikeVoice | Event::LessonTooShort).then(|| Notice::Warning(describe(event)))
}
