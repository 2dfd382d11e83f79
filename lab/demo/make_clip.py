"""Makes the demo clip and the tests' speech fixture: a synthetic voice over synthesised noises.

    pip install piper-tts==1.8.0 huggingface_hub scipy soundfile
    python lab/demo/make_clip.py

The voice draws its own random numbers, so each run speaks slightly differently; the noises are seeded.
"""

from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice
from scipy import signal

Samples = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[2]
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RATE_HZ = 22_050

# Each sentence with the pause before it, in seconds.
DEMO_SCRIPT = [
    (0.7, "We recorded this scene in a small office, with the fan still running."),
    (0.9, "Nobody thought to switch off the telephone."),
    (1.3, "It was our best take, so we kept it."),
]
FIXTURE_SCRIPT = [
    (0.3, "She found the first ferry waiting."),
    (0.6, "Six sailors pushed it past the bridge."),
    (0.7, "Then the morning was calm again."),
]
CLOSING_PAUSE_S = 0.5

SPEECH_DBFS = -24.0
FAN_DBFS = -38.0
HUM_DBFS = -47.0
RING_DBFS = -27.0
RING_STARTS_S = (2.3, 7.2, 10.0)
RING_S = 1.3


def at_level(samples: Samples, dbfs: float) -> Samples:
    return samples * float(10 ** (dbfs / 20) / samples.std())


def speak(voice: PiperVoice, script: list[tuple[float, str]]) -> Samples:
    parts = []
    for pause_s, sentence in script:
        spoken = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(sentence)])
        parts += [np.zeros(round(pause_s * RATE_HZ)), at_level(spoken, SPEECH_DBFS)]
    return np.concatenate([*parts, np.zeros(round(CLOSING_PAUSE_S * RATE_HZ))])


def room(length: int, random: np.random.Generator) -> Samples:
    """A fan's pink rush, and the first harmonics of 50 Hz mains."""
    frequency_hz = np.fft.rfftfreq(length, 1 / RATE_HZ)
    fan = np.fft.irfft(np.fft.rfft(random.standard_normal(length)) / np.sqrt(frequency_hz + 80), length)
    time_s = np.arange(length) / RATE_HZ
    hum = np.sum([np.sin(2 * np.pi * 50 * harmonic * time_s) / harmonic for harmonic in (1, 2, 3, 5)], axis=0)
    return at_level(fan, FAN_DBFS) + at_level(hum, HUM_DBFS)


def ring(random: np.random.Generator) -> Samples:
    """A desk phone's ringer, which warbles between two notes 16 times a second, in a small room."""
    time_s = np.arange(round(RING_S * RATE_HZ)) / RATE_HZ
    phase = 2 * np.pi * np.cumsum(np.where(time_s * 16 % 1 < 0.5, 1300, 1650)) / RATE_HZ
    dry = (np.sin(phase) + 0.2 * np.sin(2 * phase) + 0.3 * np.sin(3 * phase)) * signal.windows.tukey(len(phase), 0.02)
    echo_s = time_s[time_s < 0.25]
    response = 0.015 * random.standard_normal(len(echo_s)) * 10 ** (-3 * echo_s / echo_s[-1])
    response[0] = 1
    return at_level(signal.fftconvolve(dry, response), RING_DBFS)


def main() -> None:
    model, config = (hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json"))
    voice = PiperVoice.load(model, config)
    soundfile.write(ROOT / "engine/tests/data/speech.wav", speak(voice, FIXTURE_SCRIPT), RATE_HZ, "PCM_16")

    random = np.random.default_rng(1)
    clip = speak(voice, DEMO_SCRIPT)
    clip += room(len(clip), random)
    phone = ring(random)
    for start_s in RING_STARTS_S:
        stretch = clip[round(start_s * RATE_HZ) :][: len(phone)]
        stretch += phone[: len(stretch)]
    soundfile.write(ROOT / "assets/demo.flac", clip, RATE_HZ, "PCM_16", compression_level=1.0)


if __name__ == "__main__":
    main()
