"""Quality measures of one cleaned item."""

import numpy as np
import soxr
from pesq import pesq
from pystoi import stoi

from hushmark_lab.audio import RATE, InputError, Samples
from hushmark_lab.scoring.sets import Item

NARROW_RATE = 16_000
HIGHEST_SI_SDR_DB = 50.0
SEGMENT, ACTIVE_SHARE = 512, 1e-3
TINY_ENERGY = 1e-12

Figures = dict[str, float]


def narrow(samples: Samples) -> Samples:
    return soxr.resample(samples, RATE, NARROW_RATE)


def ratio_db(signal: Samples, error: Samples) -> float:
    return float(10 * np.log10(np.sum(signal**2) / (np.sum(error**2) + TINY_ENERGY)))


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


def measure(item: Item, output: Samples) -> Figures:
    if output.shape != item.noisy.shape or not np.isfinite(output).all():
        raise InputError(f"{item.row}: the output must be finite, mono and as long as the input")
    if item.clean is None:
        return dnsmos(output)
    clean, noisy = item.clean, item.noisy
    removed_db = [ratio_db((noisy - clean)[span], (output - clean)[span]) for span in item.spans]
    match item.row.split("/")[0]:
        case "recurring":
            events = {"first_db": removed_db[0], "repeat_db": float(np.mean(removed_db[1:]))}
            return fidelity(clean, output) | events
        case "vocal":
            lost_db = ratio_db(clean[item.spans[0]], output[item.spans[0]])
            return {"lost_db": lost_db, "worst_lost_db": lost_db}
        case "pause":
            swell_db = removed_db[0] - min(removed_db)
            return {"removed_db": float(np.mean(removed_db)), "worst_swell_db": swell_db}
        case "thesis":
            clean, before, after = narrow(clean), narrow(noisy), narrow(output)
            return {
                "pesq_gain": raw_pesq(clean, after) - raw_pesq(clean, before),
                "segsnr_gain": segmental_snr(clean, after) - segmental_snr(clean, before),
            }
        case _:
            return fidelity(clean, output)
