"""`Diagnosis`, and the catalogue of those that any exercise can give: `diagnoses.toml`."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal
lazy import tomllib

from grader.text import escape_control_characters

#: The flags that an entry of the catalogue can have. The file's header explains them.
type Trait = Literal["unrecoverable", "layout_dependent", "shape_error", "withholds_grade"]


@dataclass(frozen=True)
class Diagnosis:
    """Why a part failed: a stable id, a one-line title, and a message on how to fix it."""

    __pydantic_config__: ClassVar = {"use_attribute_docstrings": True}

    id: str
    title: str
    message: str
    needs_review: bool = False
    """Whether the mathematics may be right, so that an instructor should look."""

    def __post_init__(self) -> None:
        """Escape control characters, since the text may quote a student's names or errors."""
        for name in ("id", "title", "message"):
            object.__setattr__(self, name, escape_control_characters(getattr(self, name)))


@cache
def _load_catalogue() -> dict[str, Any]:
    """Return the entries of `diagnoses.toml` by id. It is read at the first failure."""
    return tomllib.loads(Path(__file__).with_name("diagnoses.toml").read_text(encoding="utf-8"))


def create_diagnosis(entry: str, /, **fields: object) -> Diagnosis:
    """Return the catalogue's `entry`, "ID" or "ID.VARIANT", with `fields` in its placeholders.

    Raises `KeyError` for an unknown entry, or a placeholder that has no field.
    """
    diagnosis_id, _, variant = entry.partition(".")
    texts = _load_catalogue()[diagnosis_id]
    if variant:
        texts = texts | texts["variants"][variant]
    title, message = (texts[name].format(**fields) for name in ("title", "message"))
    return Diagnosis(diagnosis_id, title, message, texts.get("needs_review", False))


def has_default_title(diagnosis: Diagnosis) -> bool:
    """Return whether `diagnosis` has the catalogue's title for its id, and not a variant's."""
    return bool(_load_catalogue().get(diagnosis.id, {}).get("title") == diagnosis.title)


def has_trait(diagnosis: Diagnosis | None, trait: Trait) -> bool:
    """Return whether the catalogue sets the flag `trait` for `diagnosis`."""
    return diagnosis is not None and _load_catalogue().get(diagnosis.id, {}).get(trait, False)
