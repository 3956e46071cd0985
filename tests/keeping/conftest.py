import pytest

import auditor
from tests.keeping.awkward import shoppers


@pytest.fixture(scope="package")
def audited():
    return auditor.audit(shoppers())


@pytest.fixture(scope="package")
def stored_path(audited, tmp_path_factory):
    audited.write(path := tmp_path_factory.mktemp("stored") / "result.json")
    return str(path)


@pytest.fixture(scope="package")
def stored(stored_path):
    return auditor.load(stored_path)
