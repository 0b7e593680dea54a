"""A private copy of the stored data for each test."""

import pytest
from support.stored_data import restore_fixtures


@pytest.fixture
def root(tmp_path):
    return restore_fixtures(tmp_path)
