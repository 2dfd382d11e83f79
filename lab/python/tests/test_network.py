import pytest

torch = pytest.importorskip("torch")

from safetensors.torch import load_file  # noqa: E402

from hushmark_lab.audio import InputError  # noqa: E402
from hushmark_lab.network import export, weights  # noqa: E402
from hushmark_lab.network.model import GainNet  # noqa: E402
from hushmark_lab.network.scan import scan  # noqa: E402
from hushmark_lab.training import trainer  # noqa: E402


@pytest.fixture
def shipped(repository):
    vector = load_file(repository / export.VECTOR)
    return weights.load(repository / export.WEIGHTS, GainNet)[0], vector["power"][None], vector["gain"][None]


@pytest.mark.parametrize("scale", [1, 1e-4, 1e4])
def test_the_engines_vector_is_this_networks_gain_at_any_level(shipped, scale):
    model, power, gain = shipped
    assert torch.allclose(model(power * scale, model.cold(1))[0], gain, atol=1e-3)


def test_memory_joins_chunks_without_a_seam(shipped):
    model, power, gain = shipped
    _, memory = model(power[:, :100], model.cold(1))
    assert torch.allclose(model(power[:, 100:], memory)[0], gain[:, 100:], atol=1e-3)


def test_the_scan_has_the_right_gradient():
    torch.manual_seed(0)
    rate, value = (torch.rand(2, 5, 3, dtype=torch.double, requires_grad=True) for _ in range(2))
    assert torch.autograd.gradcheck(scan, (rate, value, torch.rand(2, 3, dtype=torch.double)))


def test_averaging_takes_the_mean_and_records_each_branch(shipped, tmp_path):
    model, paths = shipped[0], [tmp_path / name for name in "abc"]
    for path, bias, first in zip(paths, (1, 3, 5), ("same", "same", "other"), strict=True):
        model.head.bias.data.fill_(bias)
        weights.save(model, [{"run": first}, {"run": bias}], path)
    mean, runs = weights.average(paths[:2])
    assert (mean.head.bias == 2).all()
    assert runs == [{"run": "same"}, {"mean_of": [[{"run": 1}], [{"run": 3}]]}]
    with pytest.raises(InputError, match="same training run"):
        weights.average(paths)


def test_fine_tuning_moves_the_weights_and_adds_to_their_record(folder, repository, monkeypatch):
    monkeypatch.setitem(trainer.POOL_CLIPS, "cpu", 12)
    start, target = repository / export.WEIGHTS, folder / "tuned.safetensors"
    trainer.train(folder, target, trainer.Recipe(minutes=0.001, batch=1, rate=0.1), start)
    (before, earlier), (after, runs) = weights.load(start, GainNet), weights.load(target, GainNet)
    assert 0 < (after.head.weight - before.head.weight).abs().max() < 0.01
    assert runs[:-1] == earlier
    assert runs[-1]["data"]["noise"]["seconds"] == {"fans": 1}
