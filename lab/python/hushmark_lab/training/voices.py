"""Recipes for what must be kept. Each gives [rows, CLIP_FRAMES, BINS] spectra at unit power."""

import torch
from torch import Tensor

from hushmark_lab.network.spectrum import HOP, HOP_S, istft, stft
from hushmark_lab.training.dice import amplitude
from hushmark_lab.training.studio import CLIP_FRAMES, CLIP_S, Studio, sine
from hushmark_lab.training.throat import envelope, modelled_vowels, phonate

QUIET_SHARE = 0.12  # of a clip's hops: the gaps between words, where a pause may go


def with_pauses(studio: Studio, samples: Tensor) -> Tensor:
    """Starts late and opens pauses between words, since corpora are trimmed of silence."""
    hops = samples.unflatten(1, (CLIP_FRAMES, HOP))
    power = hops.square().sum(-1)
    quiet = power <= power.kthvalue(round(QUIET_SHARE * CLIP_FRAMES), keepdim=True).values
    pauses = studio.spread(0.1, 2, CLIP_FRAMES) * quiet * studio.chance(0.02, CLIP_FRAMES)
    # Two clips in three skip to a gap and wait there; the rest start in mid-word.
    waits = studio.chance(0.66)
    lengths = (1 + (pauses / HOP_S).long()) * ((quiet.cumsum(1) > 0) | ~waits)
    ends = lengths.cumsum(1) + (studio.uniform(0.05, 1.3) / HOP_S).long() * waits
    now = torch.arange(CLIP_FRAMES, device=studio.device).repeat(studio.rows, 1)
    source = torch.searchsorted(ends, now, right=True).clamp(max=CLIP_FRAMES - 1)
    sounding = now == ends.gather(1, source) - 1
    sounding &= lengths.gather(1, source) > 0
    return (hops.gather(1, source[..., None].expand_as(hops)) * sounding[..., None]).flatten(1)


def with_breaths(studio: Studio, samples: Tensor) -> Tensor:
    """Lets some talkers breathe in towards the end of each pause."""
    sounding = samples.unflatten(1, (CLIP_FRAMES, HOP)).any(-1)
    now_s = studio.time_s[:, ::HOP]
    until_s = torch.where(sounding, now_s, 2 * CLIP_S).flip(1).cummin(1).values.flip(1) - now_s
    left = ((until_s - studio.uniform(0.03, 0.15)) / studio.uniform(0.2, 0.55)).clamp(0, 1)
    thinning = 1 / (1 + (studio.spread(700, 2500) / (studio.hz + 1)) ** 2)
    mouth = (modelled_vowels(studio)[:, 0] * studio.uniform(0.4, 0.7)).exp() * thinning
    mouth = mouth / mouth.square().mean(1, keepdim=True).sqrt()
    level = samples.std(1, keepdim=True) * amplitude(studio.uniform(-34, -17)) * studio.chance(0.3)
    swell = 4 * left * (1 - left) * level
    return samples + istft(stft(studio.hiss()) * mouth[:, None] * swell[..., None])


def recorded(studio: Studio, samples: Tensor) -> Tensor:
    """Through a room and a microphone, now and then overdriven."""
    samples = studio.in_room(samples, 0.33)
    limit = samples.abs().amax(1, keepdim=True) * studio.spread(0.15, 1) + 1e-9
    samples = torch.where(studio.chance(0.06), torch.tanh(samples / limit) * limit, samples)
    return studio.coloured(samples, 6, studio.uniform(-1.5, 1.5))


def speech(studio: Studio) -> Tensor:
    """Samples of a corpus, less its own rumble, which is not voice."""
    return studio.band_passed(studio.excerpt(studio.banks["speech"], 1.22), 50, 1e6, 6)


def lines(studio: Studio) -> Tensor:
    return with_pauses(studio, speech(studio))


def talk(studio: Studio) -> Tensor:
    """One talker, or two in turn."""
    handover = ((studio.time_s - studio.uniform(2, 3 * CLIP_S)) * 30).clamp(0, 1)
    samples = torch.lerp(speech(studio), speech(studio) * studio.spread(0.1, 3), handover)
    return recorded(studio, with_breaths(studio, with_pauses(studio, samples)))


def short_answers(studio: Studio) -> Tensor:
    """A word or two at a time, loud or murmured, as in a meeting."""
    words = studio.bursts(studio.spread(0.18, 0.9, 24), studio.spread(0.3, 3, 24))
    samples = speech(studio) * words.gate(0.02, 0.06) * words.each(studio.spread(0.3, 1, 24))
    samples = torch.where(studio.chance(0.6), studio.from_afar(samples), samples)
    return studio.coloured(samples, 6, studio.uniform(-3, 1))


def overlap(studio: Studio) -> Tensor:
    """Two or three talkers at once, not all as loud or as near."""
    second, third = lines(studio), lines(studio) * studio.chance(0.15)
    others = studio.band_passed(second + third, studio.spread(30, 250), studio.spread(3000, 40_000), 2)
    others = torch.where(studio.chance(0.25), studio.from_afar(others), others)
    return recorded(studio, lines(studio) + others * studio.spread(0.12, 1))


def far(studio: Studio) -> Tensor:
    """A talker across a room, who in some clips answers a near one."""
    distant = studio.from_afar(lines(studio)) * studio.spread(0.2, 0.8)
    turn = ((studio.time_s - studio.uniform(-CLIP_S, 0.5 * CLIP_S)) * 30).clamp(0, 1)
    return studio.coloured(torch.lerp(lines(studio), distant, turn), 6, studio.uniform(-2.5, 1))


def through_a_device(studio: Studio) -> Tensor:
    """Radios, telephones and loudspeakers: narrow, often overdriven, and heard near or through a hall."""
    band = studio.spread(150, 800), studio.spread(2000, 7000), studio.spread(2.5, 24)
    samples = studio.band_passed(lines(studio), *band)
    samples = samples / (samples.std(1, keepdim=True) + 1e-9)
    driven = studio.band_passed(torch.tanh(samples * studio.spread(0.5, 12)), *band)
    samples = torch.where(studio.chance(0.5), driven, samples)
    return studio.coloured(torch.where(studio.chance(0.55), studio.from_afar(samples), samples), 7)


def whisper(studio: Studio) -> Tensor:
    """Real speech with noise in place of its pitch, other depths of formant, and little under the first of them."""
    spoken = stft(with_pauses(studio, studio.excerpt(studio.banks["speech"], 1.35)))
    thinning = 1 / (1 + (studio.spread(150, 1400) / (studio.hz + 1)) ** studio.uniform(1.5, 4))
    shape = (envelope(spoken) * studio.uniform(0.55, 1.4)[..., None]).exp() * thinning[:, None]
    # Without voicing, vowels are hardly louder than consonants, or much quieter.
    treble = 1 / (1 + (studio.spread(100, 2500) / (studio.hz + 1)) ** 1.5)
    loudness = (spoken * treble[:, None]).norm(dim=-1, keepdim=True)
    loudness = loudness / (loudness.mean(1, keepdim=True) + 1e-9)
    loudness = torch.minimum(loudness ** studio.uniform(0.5, 1.1)[..., None], 2 * loudness)
    breath = stft(studio.hiss() * torch.exp(studio.drift(60) * studio.uniform(0, 0.3)))
    return recorded(studio, istft(breath * shape * loudness / (shape.norm(dim=-1, keepdim=True) + 1e-9)))


def outbursts(studio: Studio) -> Tensor:
    """Real laughs, screams, sighs and sung notes."""
    gaps_s = studio.spread(0.02, 1.5, 32) * studio.spread(0.1, 1.5)
    samples = studio.collage(studio.banks["vocal"], studio.uniform(3, 8), gaps_s, 1.45)
    return recorded(studio, samples)


def held_vowel(studio: Studio) -> Tensor:
    """A vowel held through the clip, or sung phrases, from nearly steady to wide vibrato."""
    phrase_s = torch.where(studio.chance(0.55), 2 * CLIP_S, studio.uniform(1, 5, 12))
    phrases = studio.bursts(phrase_s, studio.uniform(-0.4, 1, 12).clamp(min=0))
    notes = studio.bursts(studio.spread(0.3, 2.5, 32), studio.uniform(0, 0, 32))
    semitones = (studio.normal(32) * 2.5).round() * studio.chance(0.3)
    slide = (notes.within_s / studio.uniform(0.05, 0.2)).clamp(0, 1)
    tune = torch.lerp(notes.each(semitones.roll(1, 1)), notes.each(semitones), slide) / 12
    vibrato = sine(studio.cycles(studio.uniform(4, 7) * (1 + 0.05 * studio.drift(1))))
    vibrato = vibrato * studio.spread(0.003, 0.06) * studio.chance(0.6)
    jitter = studio.drift(100) * studio.spread(0.0007, 0.015)
    sway = studio.drift(1) * studio.spread(0.0007, 0.03)
    sway = sway + studio.drift(8) * studio.spread(0.0005, 0.008)
    base_hz = torch.where(studio.chance(0.75), studio.spread(75, 330), studio.spread(250, 900))
    pitch_hz = base_hz * tune.exp2() * torch.exp(vibrato + jitter + sway)
    voicing = phrases.gate(studio.spread(0.015, 0.2), studio.spread(0.03, 0.3))
    voicing = voicing * torch.exp(studio.drift(2) * studio.spread(0.01, 0.3) + 2 * vibrato)
    return recorded(studio, phonate(studio, pitch_hz, voicing, voicing * studio.spread(0.004, 0.2)))


def scream(studio: Studio) -> Tensor:
    """Shouts and screams: a high, arching, rough pitch."""
    cries = studio.bursts(studio.spread(0.35, 4, 20), studio.spread(0.1, 1.5, 20))
    arch = torch.sin(torch.pi * cries.progress()).clamp(min=0) ** studio.spread(0.15, 1) - 1
    contour = arch * studio.uniform(0.05, 0.5) + cries.each(studio.normal(20)) * 0.1
    contour = contour - cries.progress() * studio.uniform(-0.1, 0.25)
    contour = contour + studio.drift(10) * studio.spread(0.003, 0.04)
    contour = contour + studio.drift(250) * studio.spread(0.002, 0.035)
    pitch_hz = studio.spread(220, 1700) * contour.exp()
    flutter = sine(studio.cycles(studio.uniform(30, 150) * torch.exp(0.2 * studio.drift(20))))
    voicing = cries.gate(studio.spread(0.015, 0.15), studio.spread(0.04, 0.4))
    voicing = voicing * (1 + flutter * studio.uniform(-0.5, 0.7).clamp(min=0))
    voicing = voicing * torch.exp(studio.drift(6) * studio.uniform(0, 0.3))
    return recorded(studio, phonate(studio, pitch_hz, voicing, voicing * studio.spread(0.015, 0.35)))


def laughter(studio: Studio) -> Tensor:
    """Bouts of breathy syllables that fall in pitch and level."""
    bouts = studio.bursts(studio.uniform(0.7, 3.5, 14), studio.spread(0.1, 1.2, 14))
    beat = studio.cycles(studio.uniform(3.5, 7) * torch.exp(0.08 * studio.drift(3))).frac().float()
    syllable = (beat / studio.uniform(0.35, 0.85)).clamp(max=1)
    swell = torch.sin(torch.pi * syllable).clamp(min=0) ** studio.spread(0.5, 2)
    contour = swell * studio.uniform(0, 0.2) - syllable * studio.uniform(-0.05, 0.3)
    contour = contour - bouts.progress() * studio.uniform(0, 0.5)
    contour = contour + studio.drift(5) * studio.uniform(0, 0.12)
    contour = contour + studio.drift(150) * studio.spread(0.003, 0.04)
    effort = bouts.gate(0.02, 0.1) * torch.exp(-bouts.progress() * studio.uniform(0, 1.5))
    effort = effort * torch.exp(studio.drift(5) * studio.uniform(0, 0.4))
    breath = effort * (studio.uniform(0, 1) + swell + sine(beat + 0.3).relu())
    pitch_hz = studio.spread(150, 700) * contour.exp()
    samples = phonate(studio, pitch_hz, effort * swell, breath * studio.spread(0.02, 0.6))
    return recorded(studio, samples)
