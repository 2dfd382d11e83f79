import shutil

import numpy as np
import pytest

pytest.importorskip("pesq")

from hushmark_lab.audio import RATE
from hushmark_lab.scoring import gate, jobs, measures, report, sets
from hushmark_lab.scoring.items import read_all


def test_an_unchanged_voice_scores_the_top_marks(folder):
    shutil.copytree(folder / "speech", folder / "studio")
    figures = report.score(lambda noisy: noisy, jobs.dry(folder))["dry"]
    assert figures == pytest.approx({"pesq": 4.64, "stoi": 1, "si_sdr": 50}, abs=0.01)


def test_muted_words_count_as_lost_and_lowered_ones_do_not(folder):
    [voice] = read_all(folder / "speech")
    noise, muted = np.zeros_like(voice), voice.copy()
    muted[: round(2.4 * RATE)] = 0  # the first of three sentences
    assert measures.words_lost_pct(voice, noise, voice / 2) == 0
    assert 20 < measures.words_lost_pct(voice, noise, muted) < 40


def test_the_gate_names_a_figure_that_is_missed_or_was_not_measured():
    limits = [gate.Limit("a", "pesq", least=2), gate.Limit("b", "lost_pct", most=3), gate.Limit("c", "pesq", least=1)]
    assert list(gate.misses({"a": {"pesq": 2.0}, "b": {"lost_pct": 3.5}}, limits)) == [
        "b lost_pct is 3.500, and must be at most 3",
        "c pesq is nan, and must be at least 1",
    ]


def test_the_gate_fails_a_second_pass_that_loses_more():
    one = {f"voices/{kind}": {"lost_pct": 1.0} for kind in gate.WORDS_LOST_PCT}
    assert not list(gate.second_pass_misses(one, one))
    assert len(list(gate.second_pass_misses(one, one | {"voices/far": {"lost_pct": 1.1}}))) == 1


def test_noise_that_comes_back_in_a_pause_is_reported(folder):
    def forgetful(noisy):
        output = noisy / 10
        output[len(noisy) // 2 :] *= 2
        return output

    figures = report.score(forgetful, sets.pause(folder))["pause"]
    assert figures["worst_swell_db"] == pytest.approx(6.02, abs=0.01)
