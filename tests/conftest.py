import pytest
from helpers import Outcome
from hypothesis import HealthCheck, settings

from boostsvm.cli.main import exit_status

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
