"""Quality measures of one cleaned item."""

import numpy as np
import soxr
from pesq import pesq
from pystoi import stoi
from scipy import signal

from hushmark_lab.audio import RATE, Samples
from hushmark_lab.scoring.items import Figures

NARROW_RATE = 16_000
HIGHEST_SI_SDR_DB = 50.0
SEGMENT, ACTIVE_SHARE = 512, 1e-3
TINY_ENERGY = 1e-12
WORD_FRAME, FRAMES_PER_WORD = 1536, 6  # a "word" is 0.1 s
LOST_RATIO, LOUD_WORD_SHARE = 10 ** (-10 / 20), 0.01


def narrow(samples: Samples) -> Samples:
    return soxr.resample(samples, RATE, NARROW_RATE)


def ratio_db(wanted: Samples, error: Samples) -> float:
    return float(10 * np.log10(np.sum(wanted**2) / (np.sum(error**2) + TINY_ENERGY)))


def si_sdr(clean: Samples, output: Samples) -> float:
    """Scale-invariant signal-to-distortion ratio over the full band."""
    target = clean * (np.dot(output, clean) / np.dot(clean, clean))
    return min(HIGHEST_SI_SDR_DB, ratio_db(target, output - target))


def segmental_snr(clean: Samples, output: Samples) -> float:
    """Mean SNR of the 32 ms frames within 30 dB of the loud speech, not clamped."""
    length = len(clean) // SEGMENT * SEGMENT
    speech, error = ((x[:length].reshape(-1, SEGMENT) ** 2).sum(1) for x in (clean, output - clean))
    active = speech > np.percentile(speech, 95) * ACTIVE_SHARE
    return float(np.mean(10 * np.log10(speech[active] / (error[active] + TINY_ENERGY))))


def raw_pesq(clean: Samples, output: Samples, rate_hz: int = NARROW_RATE) -> float:
    """The narrow-band P.862 score without the P.862.1 mapping, as Bai's thesis reports it."""
    mapped = pesq(rate_hz, clean, output, "nb")
    return float((4.6607 - np.log(4 / (mapped - 0.999) - 1)) / 1.4945)


def dnsmos(output: Samples) -> Figures:
    from speechmos import dnsmos as model  # slow to import, and only one set needs it

    scores = model.run(np.clip(narrow(output), -1, 1), NARROW_RATE)
    return {f"dnsmos_{part}": float(scores[f"{part}_mos"]) for part in ("sig", "bak", "ovrl")}


def fidelity(clean: Samples, output: Samples) -> Figures:
    pair = narrow(clean), narrow(output)
    return {
        "pesq": float(pesq(NARROW_RATE, *pair, "wb")),
        "stoi": float(stoi(*pair, NARROW_RATE)),
        "si_sdr": si_sdr(clean, output),
    }


def spectra(samples: Samples) -> np.ndarray:
    """[bins, frames]."""
    return signal.stft(samples, nperseg=WORD_FRAME, window="cosine")[2]


def by_word(values: np.ndarray) -> np.ndarray:
    totals = values.sum(0)
    return totals[: len(totals) // FRAMES_PER_WORD * FRAMES_PER_WORD].reshape(-1, FRAMES_PER_WORD).sum(1)


def lost_pct(words: np.ndarray, kept: np.ndarray, ideal: np.ndarray) -> float:
    loud = words > np.percentile(words[words > 0], 95) * LOUD_WORD_SHARE
    return 100 * float(np.mean(kept[loud] < LOST_RATIO * ideal[loud]))


def words_lost_pct(voice: Samples, noise: Samples, output: Samples) -> float:
    """The share of the voice's loud words that come out 10 dB under what an ideal gain keeps."""
    wanted, unwanted, got = map(spectra, (voice, noise, output))
    power = abs(wanted) ** 2
    ideal = by_word(power**2 / (power + abs(unwanted) ** 2 + 1e-30))
    return lost_pct(by_word(power), by_word((got * wanted.conj()).real), ideal)


def direct_words_lost_pct(direct: Samples, voice: Samples, noise: Samples, output: Samples) -> float:
    """The same for the direct sound of a voice in a room. Magnitudes count, since the room has scrambled its phase."""
    wanted, wet, unwanted, got = (abs(spectra(x)) for x in (direct, voice, noise, output))
    words, ideal = by_word(wanted**2), by_word(wanted * wet**3 / (wet**2 + unwanted**2 + 1e-30))
    return lost_pct(words, by_word(got * wanted), np.minimum(ideal, words))
