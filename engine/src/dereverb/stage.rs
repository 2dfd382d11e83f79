//! From a frame to the share of its voice that is dry.

use fearless_simd::Level;

use super::cues::Cues;
use crate::dsp::{BINS, Spectrum, rate};
use crate::nn::branch::Branch;
use crate::nn::features::{BANDS, spread};
use crate::nn::network::{Findings, Network};

/// After a reset the share leaves one no faster than this, since the stage may start in the middle of a word.
const FADE_IN_RATE: f32 = rate(0.128);

/// Tells a voice from its reverberation, with no look-ahead.
pub struct Dereverb {
    /// For the engines that run no gain network.
    own_network: Network,
    cues: Cues,
    branch: Branch,
    faded_in: f32,
    share: Spectrum,
}

impl Dereverb {
    /// Allocates. Nothing else here does.
    pub fn new() -> Self {
        Self::on(Level::new())
    }

    fn on(simd: Level) -> Self {
        let (own_network, branch) = (Network::new(simd), Branch::new(simd));
        Self { own_network, cues: Cues::new(), branch, faded_in: 0.0, share: [1.0; BINS] }
    }

    /// Forgets all audio. Due whenever frames that held sound were skipped, or the engine has changed.
    pub fn reset(&mut self) {
        self.own_network.reset();
        self.branch.reset();
        (self.cues, self.faded_in) = (Cues::new(), 0.0);
    }

    /// Per bin, from 0 to 1: the gain that leaves the dry voice, over the gain that leaves the voice in its room.
    ///
    /// Takes each frame that is not silence, with the `hybrid` engine's findings on it if that engine is running.
    pub fn dry_share(&mut self, power: &Spectrum, findings: Option<&Findings>) -> &Spectrum {
        let shares = self.infer(power, findings).map(|share| 1.0 - self.faded_in * (1.0 - share));
        self.faded_in = (self.faded_in + FADE_IN_RATE).min(1.0);
        spread(&shares, &mut self.share);
        &self.share
    }

    fn infer(&mut self, power: &Spectrum, findings: Option<&Findings>) -> [f32; BANDS] {
        let findings = findings.unwrap_or_else(|| self.own_network.run(power));
        self.branch.run(findings, &self.cues.extract(findings))
    }
}

impl Default for Dereverb {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use hushmark_scenes::quick::*;
    use hushmark_scenes::voices::{AH_HZ, glottis, mouth};

    use super::*;
    use crate::dereverb::rooms::{in_room, powers};
    use crate::dsp::sum;
    use crate::nn::vector::{assert_matches_python, stored};

    fn shares(stage: &mut Dereverb, powers: &[Spectrum]) -> Vec<Spectrum> {
        powers.iter().map(|power| *stage.dry_share(power, None)).collect()
    }

    /// How far the frames that `counts` picks by their time are lowered.
    fn removed_db(sound: &[f32], counts: impl Fn(f32) -> bool) -> f32 {
        let (powers, mut before, mut after) = (powers(sound), 0.0, 0.0);
        for (frame, (power, share)) in powers.iter().zip(shares(&mut Dereverb::new(), &powers)).enumerate() {
            if counts(frame as f32 * crate::HOP_S) {
                before += sum(power);
                after += power.iter().zip(share).map(|(power, share)| power * share * share).sum::<f32>();
            }
        }
        10.0 * (before / after).log10()
    }

    #[test]
    fn shares_match_the_python_network_on_every_instruction_set() {
        assert_matches_python("dry_share", Dereverb::on, |stage, power, share| {
            spread(&stage.infer(power, None), share)
        });
    }

    #[test]
    fn the_engines_findings_give_the_same_shares_as_its_own_and_so_does_a_reset() {
        let (powers, mut stage, mut network) = (stored("power"), Dereverb::new(), Network::new(Level::new()));
        let own = shares(&mut stage, &powers);
        stage.reset();
        assert!(shares(&mut stage, &powers) == own);
        stage.reset();
        assert!(powers.iter().zip(&own).all(|(power, own)| stage.dry_share(power, Some(network.run(power))) == own));
    }

    #[test]
    fn a_start_in_mid_stream_leaves_one_gradually() {
        let shares = shares(&mut Dereverb::new(), &powers(&in_room(&speech(4.0), 0.8, 1))[70..]);
        let least = |frame: usize| shares[frame].into_iter().fold(1.0, f32::min);
        assert!(least(0) > 0.999 && least(1) > 0.85 && least(2) > 0.7);
        assert!(least(60) < 0.3, "{}", least(60));
    }

    #[test]
    fn the_tails_of_sentences_go_and_the_sentences_stay() {
        let wet = in_room(&speech(8.5), 0.8, 1);
        let tails_db = removed_db(&wet, |time_s| SENTENCES_S.iter().any(|it| (0.05..0.4).contains(&(time_s - it.end))));
        let whole_db = removed_db(&wet, |_| true);
        assert!(tails_db > 10.0 && whole_db < 6.0, "{tails_db} {whole_db}");
    }

    #[test]
    fn dry_talk_and_held_notes_pass() {
        let note = mouth(glottis(5.0, |_| (180.0, 1.0)), AH_HZ);
        for (sound, most_db) in [(speech(8.5), 0.3), (in_room(&note, 0.6, 2), 2.0), (note, 0.5)] {
            let removed_db = removed_db(&sound, |_| true);
            assert!(removed_db < most_db, "{removed_db} against {most_db}");
        }
    }

    #[test]
    fn extremes_of_level_give_shares_in_range() {
        let mut stage = Dereverb::new();
        for level in [1e-20, 1e12, 0.0, 1e-20, 1e-3, 1e12, 1e12] {
            let share = stage.dry_share(&std::array::from_fn(|bin| if bin < 200 { level } else { 0.0 }), None);
            assert!(share.iter().all(|share| (0.0..1.001).contains(share)), "{level}");
        }
    }
}
