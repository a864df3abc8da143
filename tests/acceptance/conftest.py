import pytest
from sample_phase import BUILT


@pytest.fixture
def built(shop):
    """Phase 01 is carried out, and has had no QA."""
    shop.commit(BUILT | {".gitignore": "__pycache__/\n"})
    return shop


@pytest.fixture
def passed_qa(built):
    assert built.pytest("--drift-qa=1").report["qa"]["result"] == "PASS"
    return built
