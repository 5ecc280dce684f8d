"""A run builds again when a file that dbt reads has changed."""

import pytest

from sepsisdb_warehouse.dbt_project import project_digest
from sepsisdb_warehouse.errors import SepsisdbError
from sepsisdb_warehouse.settings import read_settings


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dbt" / "models").mkdir(parents=True)
    (tmp_path / "dbt" / "dbt_project.yml").write_text("name: hospital\nmodel-paths: [models, ../common]")
    (tmp_path / "team").mkdir()
    (tmp_path / "dbt" / "macros").symlink_to(tmp_path / "team")
    for name, target in {"loop": ".", "another_loop": ".", "broken.sql": "nowhere"}.items():
        (tmp_path / "dbt" / "models" / name).symlink_to(target)
    return tmp_path / "dbt"


@pytest.mark.parametrize(
    ("folder", "is_read"),
    [
        *((folder, True) for folder in ("models", "models/.hidden", "../team", "../common", "dbt_packages/theirs")),
        *((folder, False) for folder in ("target", "dbt_packages/sepsisdb", ".git", "../notes")),
    ],
)
def test_the_digest_changes_with_the_files_that_dbt_reads(project, folder, is_read):
    (project / folder).mkdir(parents=True, exist_ok=True)
    digests = set()
    for query in ("select 1", "select 2"):
        (project / folder / "mine.sql").write_text(query)
        digests.add(project_digest(read_settings()))
    assert len(digests) == 1 + is_read


def test_a_project_file_that_is_no_yaml_is_named(project):
    (project / "dbt_project.yml").write_text("name: [hospital")
    with pytest.raises(SepsisdbError, match=r"dbt_project\.yml is not valid YAML"):
        project_digest(read_settings())
