"""Recipes for what must go. Each gives [rows, CLIP_FRAMES, BINS] spectra at about unit power."""

import torch
from torch import Tensor

from hushmark_lab.audio import RATE
from hushmark_lab.training.dice import amplitude
from hushmark_lab.training.studio import CLIP_S, Bursts, Studio, pulses, sine

REPEATS, NOTES = 32, 160  # enough to fill a clip
BEHIND_TALKER = 0.3  # amplitude: only its level tells a background voice from a wanted one


def ambience(studio: Studio) -> Tensor:
    samples = studio.in_room(studio.excerpt(studio.banks["noise"], 1.8), 0.5)
    return studio.coloured(samples, 12, studio.uniform(-3, 1))


def babble(studio: Studio) -> Tensor:
    """Six to about forty talkers at various distances."""
    crowd = studio.uniform(0, 1.2)
    samples = torch.zeros_like(studio.time_s)
    for _ in range(6):
        talker = studio.excerpt(studio.banks["speech"], 1.2)
        samples = samples + talker * amplitude(studio.uniform(-5, 0))
    for lag_s in (4.7, 2.9, 0.73):
        samples = samples + samples.roll(round(lag_s * RATE), 1) * studio.chance(crowd)
    return studio.coloured(studio.in_room(samples, 0.8, 10), 8, studio.uniform(-2.5, 1))


def distant_talk(studio: Studio) -> Tensor:
    """Several people across a room or a square, too buried in its own noise for a word to be made out."""
    talkers = sum(studio.excerpt(studio.banks["speech"], 1.2) for _ in range(4))
    voices = studio.coloured(studio.in_room(talkers, 1, 40), 6, studio.uniform(-3, 0))
    place = torch.where(studio.chance(0.5)[..., None], ambience(studio), machinery(studio))
    share = studio.uniform(0.1, 0.6)[..., None]
    return voices * share.sqrt() + place * (1 - share).sqrt()


def chatter(studio: Studio) -> Tensor:
    """A crowd in which a voice or two come to the surface, well under the talker and on through the talker's lines."""
    first, second = (studio.excerpt(studio.banks["speech"], 1.25) for _ in range(2))
    talkers = first * studio.drift(0.7).mul(0.6).exp() + second * studio.drift(0.7).exp() * studio.uniform(0, 0.7)
    near = studio.coloured(studio.in_room(talkers, 1, 8), 8, studio.uniform(-2.5, 1.5))
    crowd = torch.where(studio.chance(0.7)[..., None], babble(studio), distant_talk(studio))
    return (near + crowd * studio.spread(0.25, 1)[..., None]) * BEHIND_TALKER


def machinery(studio: Studio) -> Tensor:
    """Coloured noise that may swell and flutter, with the hum or buzz of a motor or the mains."""
    swell = studio.drift(1) * studio.uniform(0, 0.5) + studio.drift(15) * studio.spread(0.01, 0.6)
    hiss = studio.hiss() * torch.exp(swell * studio.chance(0.7))
    mains_hz = (50 + 10 * studio.chance(0.5)) * (1 + studio.chance(0.4))
    base_hz = torch.where(studio.chance(0.4), mains_hz, studio.spread(25, 400))
    cycles = studio.cycles(base_hz)
    hum = sum(sine(cycles * order) * studio.uniform(-1, 1) for order in (1, 2, 3, 4, 5, 7, 9, 12))
    buzz = pulses(cycles, studio.spread(1500, 16_000) / base_hz)
    whine = sine(studio.cycles(studio.spread(500, 14_000))) * studio.chance(0.1)
    tones = torch.where(studio.chance(0.6), hum, buzz * 2) * studio.chance(0.3) + whine
    return studio.coloured(hiss + tones * studio.spread(0.05, 2), 12, studio.uniform(-6.5, 2))


def steady_tones(studio: Studio) -> Tensor:
    """Hum, whine or a line-up tone that never stops, with next to nothing beside it."""
    base_hz = torch.where(studio.chance(0.35), 50 + 10 * studio.chance(0.5), studio.spread(90, 9000))
    cycles, last_order = studio.cycles(base_hz), studio.spread(0.5, 9).clamp(min=1)
    tones = sine(studio.cycles(studio.spread(90, 12_000))) * studio.chance(0.25)
    for order in range(1, 9):
        strength = studio.spread(0.1, 1) * (order <= last_order) * (order * base_hz < RATE / 2)
        tones = tones + sine(cycles * order + studio.uniform(0, 1)) * strength
    return studio.coloured(tones + studio.hiss() * studio.spread(3e-4, 0.2), 3)


def wind(studio: Studio) -> Tensor:
    """Gusts and handling: rumble whose brightness follows its strength."""
    force = studio.drift(1.5) * studio.uniform(0.1, 0.9) + studio.drift(12) * studio.uniform(0, 0.6)
    spectrum = studio.coloured(studio.hiss() * force.exp(), 6)
    corner_hz = studio.spread(40, 400) * spectrum.norm(dim=-1) ** studio.uniform(0, 0.7)
    slope = studio.uniform(1, 2.5)[..., None]
    spectrum = spectrum / (1 + (studio.hz / (corner_hz[..., None] + 1)) ** slope)
    rms = spectrum.abs().square().sum(-1).mean(1, keepdim=True).sqrt()
    return spectrum * (studio.spread(1, 4) / rms)[..., None]


def rumble(studio: Studio) -> Tensor:
    """Traffic or ventilation through the floor, alone or far louder than the ambience above it.

    It is shaped before the transform, so that it leaks upwards as real rumble does, most of all where it drops out.
    """
    swelling = studio.hiss() * torch.exp(studio.drift(2) * studio.uniform(-0.4, 0.6).relu())
    samples = studio.band_passed(swelling, 0, studio.spread(12, 160), studio.uniform(1.5, 5))
    samples = samples * ((studio.time_s - studio.uniform(0, 2 * CLIP_S)).abs() > 0.02)
    above = torch.where(studio.chance(0.6)[..., None], ambience(studio), distant_talk(studio))
    above = above * (studio.spread(0.1, 1) * studio.chance(0.65))[..., None]
    return studio.coloured(samples, 2) * studio.spread(1, 3)[..., None] + above


def clatter(studio: Studio) -> Tensor:
    """Unrelated short sounds, as in a kitchen or an office: recordings, and struck dishes."""
    gaps_s = studio.spread(0.02, 1, 64) * studio.spread(0.1, 2)
    foley = studio.collage(studio.banks["noise"], studio.spread(0.08, 1.5, 64), gaps_s, 1.7)
    knocks = studio.bursts(studio.spread(0.03, 1.5, 64), studio.uniform(0, 0, 64))
    ringing = studio.hiss() * torch.exp(-knocks.within_s * studio.spread(60, 600))
    for _ in range(4):
        mode = sine(knocks.within_s * knocks.each(studio.spread(700, 9000, 64)))
        decay = torch.exp(-knocks.within_s * knocks.each(studio.spread(10, 120, 64)))
        ringing = ringing + mode * decay * studio.uniform(0, 0.7)
    ringing = ringing * knocks.each(studio.spread(0.1, 4, 64)) * knocks.gate(1e-4, 0.01)
    samples = foley * studio.chance(0.85) + ringing * studio.chance(0.4) + studio.hiss() * 1e-3
    return studio.coloured(studio.in_room(samples, 0.6), 9)


def repeats(studio: Studio) -> Bursts:
    """The times of a sound that recurs."""
    length_s = studio.spread(0.08, 3) * studio.uniform(0.9, 1.1, REPEATS)
    gaps_s = studio.spread(0.2, 3) * studio.uniform(0.6, 1.4, REPEATS)
    return studio.bursts(length_s, gaps_s)


def sounded(studio: Studio, samples: Tensor, times: Bursts) -> Tensor:
    level = times.each(amplitude(studio.uniform(-3.5, 3.5, REPEATS)))
    return studio.coloured(studio.in_room(samples * times.gate(0.001, 0.03) * level, 0.5), 9)


def recurring(studio: Studio) -> Tensor:
    """One recording again and again, from the same point or another."""
    bank, times = studio.banks["noise"], repeats(studio)
    clip = bank.draw((studio.rows, 1), by_length=0.5)
    start = studio.uniform(0, 1) + studio.uniform(0, 1, REPEATS) * studio.chance(0.4)
    offset = times.each(start).double() * bank.length[clip] * studio.chance(0.7)
    samples = bank.play(clip, offset + times.within_s.double() * RATE * studio.spread(0.6, 1.7))
    return sounded(studio, samples, times)


def partials(studio: Studio, pitch_hz: Tensor) -> Tensor:
    """An electronic or struck tone: a few partials, harmonic or not, or two tones at once."""
    cycles, stretch = studio.cycles(pitch_hz), studio.chance(0.35)
    tone = sine(cycles) + sine(cycles * studio.uniform(1.05, 2.1)) * studio.chance(0.25)
    brightness = studio.uniform(0, 1)
    for order in range(2, 8):
        ratio = order + studio.uniform(-0.4, 0.8) * stretch
        strength = studio.uniform(0, 1) * brightness ** (order / 2) * (pitch_hz * ratio < RATE / 2)
        tone = tone + sine(cycles * ratio) * strength
    return tone


def alarm(studio: Studio) -> Tensor:
    """Beeps, trills, sirens, bells, horns and puffs of noise."""
    times = repeats(studio)
    within_s = times.within_s.clamp(min=0)
    wobble = torch.tanh(torch.sin(within_s * studio.spread(3, 150)) * studio.spread(0.5, 20))
    warble = wobble * studio.uniform(0.05, 0.3) * studio.chance(0.4)
    tone = partials(studio, studio.spread(280, 4200) * (1 + warble))
    source = torch.where(studio.chance(0.15), studio.hiss(), tone)
    source = source * (1 + wobble * studio.chance(0.25))
    return sounded(studio, source * torch.exp(-within_s * studio.spread(0.03, 40)), times)


def signal_tones(studio: Studio) -> Tensor:
    """Dial tones, key tones and bleeps: one or two level sines, at the pitches of speech and song."""
    times = repeats(studio)
    cycles = studio.cycles(studio.spread(140, 1300))
    second = sine(cycles * studio.uniform(1.04, 2)) * studio.chance(0.35)
    overtone = sine(cycles * studio.uniform(2, 4).floor()) * studio.spread(0.003, 0.7) * studio.chance(0.5)
    return sounded(studio, sine(cycles) + second + overtone, times)


def notes_played(studio: Studio, beat_s: Tensor, root_hz: Tensor, decay: Tensor, parts: int) -> Tensor:
    """Samples of exactly pitched notes, plucked or held, in up to that many parts."""
    samples = torch.zeros_like(studio.time_s)
    for level in (1, *(studio.uniform(-1, 1).relu() for _ in range(parts - 1))):
        lengths_s = beat_s * studio.uniform(1, 2.6, NOTES).floor()
        notes = studio.bursts(lengths_s, beat_s * studio.chance(0.2, NOTES))
        pitch_hz = root_hz * torch.exp2(notes.each(studio.uniform(-7, 9, NOTES).round()) / 12)
        loudness = notes.gate(0.003, 0.008) * torch.exp(-notes.within_s.clamp(min=0) * decay)
        samples = samples + partials(studio, pitch_hz) * loudness * level
    return samples


def ringtone(studio: Studio) -> Tensor:
    samples = notes_played(studio, studio.spread(0.07, 0.4), studio.spread(300, 1800), studio.spread(0.3, 25), 2)
    phrase_s = studio.uniform(1, CLIP_S / 2, REPEATS)
    return sounded(studio, samples, studio.bursts(phrase_s, studio.uniform(0.2, 2.5, REPEATS)))


def distant_music(studio: Studio) -> Tensor:
    """A radio in the room, over the room's own noise."""
    samples = notes_played(studio, studio.spread(0.15, 1), studio.spread(110, 600), studio.spread(0.2, 6), 4)
    if "music" in studio.banks:
        samples = torch.where(studio.chance(0.5), studio.excerpt(studio.banks["music"], 1.3), samples)
    music = studio.coloured(studio.in_room(samples, 1, 10), 8, studio.uniform(-1, 3))
    return 0.7 * (music + ambience(studio) * studio.spread(0.2, 1.5)[..., None])


def background_voices(studio: Studio) -> Tensor:
    gaps_s = studio.spread(0.1, 3, 16)
    samples = studio.collage(studio.banks["background"], studio.uniform(1, 5), gaps_s, 1.1)
    return studio.coloured(studio.in_room(samples, 0.7, 5), 6) * BEHIND_TALKER
