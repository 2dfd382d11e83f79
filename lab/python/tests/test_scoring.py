import pytest

from hushmark_lab.scoring import sets

report = pytest.importorskip("hushmark_lab.scoring.report")


def test_an_unchanged_voice_scores_the_top_marks(folder):
    figures = report.score(lambda noisy: noisy, sets.untouched(folder))["untouched"]
    assert figures == pytest.approx({"pesq": 4.64, "stoi": 1, "si_sdr": 50}, abs=0.01)


def test_noise_that_comes_back_in_a_pause_is_reported(folder):
    def forgetful(noisy):
        output = noisy / 10
        output[len(noisy) // 2 :] *= 2
        return output

    figures = report.score(forgetful, sets.pause(folder))["pause"]
    assert figures["worst_swell_db"] == pytest.approx(6.02, abs=0.01)
