import pytest
from helpers import Outcome
from hypothesis import HealthCheck, settings

from boostsvm.cli.main import exit_status
from boostsvm.model.trainer import Trainer
from boostsvm.report import folder

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=120,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Tables are folded to the terminal's width, which must not be that of whoever runs the tests.
    monkeypatch.setenv("COLUMNS", "100")


@pytest.fixture(autouse=True)
def figures_on_request(request, monkeypatch):
    """A study's figures take seconds to draw, so only tests marked `figures` get them."""
    if not request.node.get_closest_marker("figures"):
        monkeypatch.setattr(folder, "can_plot", lambda: False)


@pytest.fixture
def work(monkeypatch):
    """A log of the searches and fits that run, each with its training rows."""
    log = []
    tune, fit = Trainer.tune, Trainer.fit

    def logged_tune(self, settings):
        log.append(("tuning", self.data))
        return tune(self, settings)

    def logged_fit(self, recipe, tuned, **keywords):
        log.append((recipe.method.name, self.data))
        return fit(self, recipe, tuned, **keywords)

    monkeypatch.setattr(Trainer, "tune", logged_tune)
    monkeypatch.setattr(Trainer, "fit", logged_fit)
    return log


@pytest.fixture
def cli(capfd):
    """Run a command in this process. Unless `status` says otherwise, it must succeed."""

    def run(*arguments, status=0):
        capfd.readouterr()
        found = exit_status([str(argument) for argument in arguments])
        outcome = Outcome(*capfd.readouterr())
        assert found == status, outcome.err
        return outcome

    return run
