import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("pyroomacoustics")

from safetensors.torch import load_file  # noqa: E402

from hushmark_lab.audio import InputError  # noqa: E402
from hushmark_lab.network import export, weights  # noqa: E402
from hushmark_lab.network.dereverb import DereverbNet, FirstStage, dry_share  # noqa: E402
from hushmark_lab.network.model import GainNet  # noqa: E402
from hushmark_lab.training import voices as recipes  # noqa: E402
from hushmark_lab.training.bank import Library  # noqa: E402
from hushmark_lab.training.dereverb import rooms, simulation, trainer, voices  # noqa: E402
from hushmark_lab.training.trainer import Recipe, prepare  # noqa: E402


@pytest.fixture
def network(repository):
    return weights.load(repository / export.WEIGHTS, GainNet)[0]


@pytest.fixture
def tiny(monkeypatch):
    monkeypatch.setattr(rooms, "SIMULATED_ROOMS", 1)
    monkeypatch.setattr(trainer, "POOL_CLIPS", 2)
    monkeypatch.setattr(trainer, "STOCK_CHUNKS", 1)


@pytest.mark.parametrize("scale", [1, 1e-4, 1e4])
def test_the_engines_vector_is_this_stages_share_at_any_level(repository, network, scale):
    stage, _ = weights.load(repository / export.DEREVERB_WEIGHTS, DereverbNet)
    vector = load_file(repository / export.VECTOR)
    assert torch.allclose(dry_share(network, stage, vector["power"][None] * scale)[0], vector["dry_share"], atol=1e-3)


def test_the_shipped_stage_was_trained_on_the_shipped_network(repository, network):
    assert weights.record(repository / export.DEREVERB_WEIGHTS)[-1]["first_stage"] == weights.fingerprint(network)


def test_export_refuses_a_stage_that_was_trained_on_another_network(repository, network, tmp_path):
    network.head.bias.data += 0.1
    weights.save(network, [], tmp_path / "other")
    with pytest.raises(InputError, match="was not trained on"):
        export.export(tmp_path / "other", repository / export.DEREVERB_WEIGHTS, tmp_path)


def test_memory_joins_the_cues_without_a_seam(repository, network):
    first, power = FirstStage(network), load_file(repository / export.VECTOR)["power"][None]
    _, whole, _ = first(power, first.cold(1))
    *_, memory = first(power[:, :60], first.cold(1))
    assert torch.allclose(first(power[:, 60:], memory)[1], whole[:, 60:], atol=1e-2)


def test_simulated_responses_start_a_millisecond_before_their_direct_sound():
    responses = simulation.simulate(2, 24_000, seed=0)
    assert ((responses[:, :60].abs().argmax(1) - simulation.LEAD_SAMPLES).abs() <= 1).all()


def test_the_target_keeps_a_click_and_drops_its_tail(folder, tiny, monkeypatch):
    monkeypatch.setattr(voices, "HIDDEN_ODDS", 0)
    pool = trainer.echoing_scenes(Library.load(folder, prepare(Recipe(1, 1, 1))), folder, 0).pools[0]
    for _ in range(6):
        wet, dry = pool.wet_and_dry((pool.studio.sample == 0).float())[:, 0]
        assert torch.allclose(wet[:160], dry[:160], atol=1e-5)
        assert dry[2400:].norm() < 0.01 * wet[2400:].norm()


def test_a_voice_with_no_room_is_its_own_target(folder, tiny, monkeypatch):
    monkeypatch.setattr(voices, "DRY_ODDS", 1)
    pool = trainer.echoing_scenes(Library.load(folder, prepare(Recipe(1, 1, 1))), folder, 0).pools[0]
    wet, dry = pool.make(recipes.whisper).chunk(2, -1)
    assert wet.any() and torch.equal(wet, dry)


def test_training_moves_a_new_stage_and_records_its_first_stage(folder, repository, network, tiny):
    target = folder / "stage.safetensors"
    trainer.train(folder, repository / export.WEIGHTS, target, Recipe(minutes=0.001, batch=2, rate=0.5))
    stage, (run,) = weights.load(target, DereverbNet)
    assert 0 < stage.head.weight.abs().max() < 0.01
    assert run["first_stage"] == weights.fingerprint(network)
