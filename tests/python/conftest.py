import pytest
from hypothesis import settings
from shifting_shop import build_shifting_shop
from user_project import UserProject

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    """A project with a draft plan, not yet built."""
    return UserProject.create(tmp_path / "shop")


@pytest.fixture(scope="session")
def frozen_original(tmp_path_factory):
    original = UserProject.create(tmp_path_factory.mktemp("frozen") / "shop")
    original.evalstrata("freeze").expect(0)
    return original


@pytest.fixture
def frozen(frozen_original, tmp_path):
    """A project whose set `march` is frozen, without verdicts."""
    return frozen_original.copy(tmp_path / "shop")


@pytest.fixture(scope="session")
def shifting_shop(tmp_path_factory):
    """Two frozen sets with runs, newer traffic and discovery. Copy it before changing it."""
    return build_shifting_shop(tmp_path_factory.mktemp("shifting") / "shop")
