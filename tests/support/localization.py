"""Grades one part with full localization, and summarizes a part's report."""

from functools import partial

from grader.grading.grader import Grader
from grader.grading.spec import GradingSpec
from grader.submission.loader import load_candidates_from_path
from support.environment import ROOT
from support.submissions import write_tree

OCTAVE_HEADERS = {
    "computeCost": "J = computeCost(X, y, theta)",
    "designMatrix": "X = designMatrix(x)",
    "normalEqn": "theta = normalEqn(X, y)",
    "gradientDescent": "[theta, J] = gradientDescent(X, y, theta, alpha, n)",
    "featureNormalize": "[Z, mu, sigma] = featureNormalize(X)",
}


def localize_files(key, pool, directory, files, part_name):
    """Return the report of `part_name` for `files`, which are written to `directory`."""
    grader = Grader(GradingSpec(ROOT, key.exercise.name, localization="full"), pool, key)
    load = partial(load_candidates_from_path, write_tree(directory, files))
    return grader.grade_submission(load).part(part_name)


def create_octave_files(part_name, body):
    """Return a solution of `part_name` whose `body` starts on line 2."""
    return {f"{part_name}.m": f"function {OCTAVE_HEADERS[part_name]}\n{body}\nend\n"}


def grade_python_part(key, pool, directory, part_name, code):
    """Write `code` to `directory`, and return the report of its part `part_name`."""
    return localize_files(key, pool, directory, {"ex1.py": code}, part_name)


def list_lines(part):
    """Return the line of each location, and whether it is confirmed."""
    return [(each.line, each.confirmed) for each in part.locations]


def join_titles(part):
    """Return the titles of all diagnoses as one string."""
    return " ".join(each.title for each in part.diagnoses)
