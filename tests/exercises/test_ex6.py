"""The exercise ex6: its supplied functions, and solutions as students write them."""

import runpy
import subprocess
from itertools import product

import numpy as np
import pytest
from support.bundled_exercises import create_seeded_key, read_reference, replace_text
from support.environment import ROOT

SUPPLIED_DIRECTORY = ROOT / "exercises/ex6/supplied"
#: Examples from Porter's paper, with the stems that all of its steps give.
STEMS = {
    "caresses": "caress",
    "ponies": "poni",
    "feed": "feed",
    "agreed": "agre",
    "hopping": "hop",
    "filing": "file",
    "sky": "sky",
    "relational": "relat",
    "adoption": "adopt",
    "controll": "control",
    "generalizations": "gener",
    "oscillators": "oscil",
}
GRIDS = {
    "statement": [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30],
    "decades": [0.001, 0.01, 0.1, 1, 10, 100, 1000],
    "threes": [0.03, 0.3, 3, 30],
    "fives": [0.05, 0.5, 5, 50],
}
TOKENISING_LOOP = r"""
function word_indices = processEmail(email_contents)
  vocabList = getVocabList();
  word_indices = [];
  text = regexprep(lower(email_contents), '<[^<>]+>', ' ');
  text = regexprep(text, {'\d+', 'https?://\S*', '\S+@\S+', '[$]+'}, ...
                   {'number', 'httpaddr', 'emailaddr', 'dollar'});
  while ~isempty(text)
    [word, text] = strtok(text, [' .,!?:/-', char(10)]);
    word = porterStemmer(word)
    for i = 1:length(vocabList)
      if strcmp(word, vocabList{i})
        word_indices = [word_indices, i];
      end
    end
  end
end
"""
#: Replacements in the reference's source.
WRONG_SEARCHES = {
    "swapped outputs": ("key=compute_error)", "key=compute_error)[::-1]"),
    "training error": ("(model, Xval) != yval", "(model, X) != y"),
    "next larger C": ("key=compute_error)", "key=compute_error) * np.array([3, 1])"),
    "second-best pair": (
        "min(product(GRID, GRID), key=compute_error)",
        "sorted(product(GRID, GRID), key=compute_error)[1]",
    ),
}
CONSTANT_PAIR = "function [C, sigma] = dataset3Params(X, y, Xval, yval)\n C = {}; sigma = {};\nend"


def create_svc(**options):
    # Collection resolves a test module's lazy imports, and every process would pay for this one.
    from sklearn.svm import SVC

    return SVC(**options)


@pytest.fixture(scope="module")
def ex6_key():
    return create_seeded_key("ex6")


@pytest.fixture(scope="module")
def svm():
    return runpy.run_path(str(SUPPLIED_DIRECTORY / "python/svm_helpers.py"))


def run_octave(code):
    command = ["octave-cli", "--norc", "--path", SUPPLIED_DIRECTORY / "octave", "--eval", code]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_vocabulary_has_1899_distinct_stems():
    stems = (SUPPLIED_DIRECTORY / "vocab.txt").read_text().split()[1::2]
    assert len(stems) == len(set(stems)) == 1899


def test_both_stemmers_follow_porter():
    stem_word = runpy.run_path(str(SUPPLIED_DIRECTORY / "python/text_helpers.py"))["porterStemmer"]
    code = f"for word = strsplit('{' '.join(STEMS)}') disp(porterStemmer(word{{1}})); end"
    assert list(map(stem_word, STEMS)) == run_octave(code) == list(STEMS.values())


def test_both_solvers_match_scikit_learn(svm):
    X = np.sin(np.arange(60.0) ** 2).reshape(30, 2)
    y = (X[:, 0] * X[:, 1] + 0.3 * np.cos(np.arange(30)) > 0).astype(float)
    kernels = {
        "a' * b": lambda a, b: a @ b,
        "exp(-2 * sumsq(a - b))": lambda a, b: np.exp(-2 * np.sum((a - b) ** 2)),
        "exp(-norm(a - b))": lambda a, b: np.exp(-np.linalg.norm(a - b)),
        "(1 + a' * b) ^ 2": lambda a, b: (1 + a @ b) ** 2,
    }
    expected, actual = [], []
    code = f"X = reshape({X.ravel().tolist()}, 2, 30)'; y = {y.tolist()};"
    for source, kernel in kernels.items():
        matrix = np.array([[kernel(a, b) for b in X] for a in X])
        expected += list(create_svc(C=3, kernel="precomputed").fit(matrix, y).predict(matrix))
        actual += list(svm["svmPredict"](svm["svmTrain"](X, y, 3, kernel), X))
        code += f"disp(svmPredict(svmTrain(X, y, 3, @(a, b) {source}), X));"
    assert actual == list(map(float, run_octave(code))) == expected


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_every_best_pair_is_accepted(ex6_key, grid):
    part = ex6_key.definition.get_part("dataset3Params")
    for case in part.fixed_cases:
        X, y, Xval, yval = (case.arguments[name] for name in part.arguments)
        accuracies = {
            (C, sigma): np.mean(
                create_svc(C=C, gamma=0.5 / sigma**2).fit(X, y).predict(Xval) == yval
            )
            for C, sigma in product(grid, grid)
        }
        best_pairs = [pair for pair in accuracies if accuracies[pair] == max(accuracies.values())]
        assert all(part.compare(pair, None, **case.arguments) for pair in best_pairs)


def test_no_constant_pair_is_accepted(ex6_key):
    part = ex6_key.definition.get_part("dataset3Params")
    for pair in product([1, 3, 10, 30, 100], [0.03, 0.1, 0.2, 0.3, 0.5, 1, 3]):
        assert not all(part.compare(pair, None, **case.arguments) for case in part.fixed_cases)


@pytest.mark.parametrize("offset", [-1, 1])
def test_adjacent_sigma_is_rejected(ex6_key, offset):
    part, grid = ex6_key.definition.get_part("dataset3Params"), GRIDS["statement"]
    verdicts = []
    # The last data set has no acceptable sigma for C = 3.
    for case in part.fixed_cases[:-1]:
        X, y, Xval, yval = (case.arguments[name] for name in part.arguments)
        models = {sigma: create_svc(C=3, gamma=0.5 / sigma**2).fit(X, y) for sigma in grid}
        accuracies = [np.mean(model.predict(Xval) == yval) for model in models.values()]
        best_indices = np.flatnonzero(np.equal(accuracies, max(accuracies)))
        pairs = [(3, grid[index + offset]) for index in best_indices]
        verdicts.append(any(part.compare(pair, None, **case.arguments) for pair in pairs))
    assert not all(verdicts)


@pytest.mark.parametrize("C", [0.3, 1, 3, 10, 30])
def test_constant_c_is_rejected(ex6_key, C):
    part = ex6_key.definition.get_part("dataset3Params")
    assert not all(
        any(part.compare((C, sigma), None, **case.arguments) for sigma in GRIDS["statement"])
        for case in part.fixed_cases
    )


@pytest.mark.parametrize(
    ("selection", "expected_status"), [("E == min(E(:))", "passed"), ("E < 0.5", "failed")]
)
def test_each_tied_pair_is_judged(grade_files, ex6_key, selection, expected_status):
    source = f"""function [C, sigma] = dataset3Params(X, y, Xval, yval)
      [C, sigma] = meshgrid([1 10], [0.1 1]);
      train = @(C, s) svmTrain(X, y, C, @(a, b) exp(-sumsq(a - b) / (2 * s ^ 2)));
      E = arrayfun(@(C, s) mean(svmPredict(train(C, s), Xval) != yval), C, sigma);
      [C, sigma] = deal(C({selection}), sigma({selection}));
    end"""
    report = grade_files({"dataset3Params.m": source}, ex6_key)
    assert report.part("dataset3Params").status == expected_status


@pytest.mark.parametrize("search", WRONG_SEARCHES)
def test_wrong_search_fails(grade_files, ex6_key, search):
    source = read_reference("ex6", "python")["ex6.py"]
    source = replace_text(source, *WRONG_SEARCHES[search])
    assert grade_files({"ex6.py": source}, ex6_key).part("dataset3Params").status == "failed"


@pytest.mark.parametrize("pair", [(1, 0.1), (5, 0.2)])
def test_constant_pair_is_told_to_search(grade_files, ex6_key, pair):
    report = grade_files({"dataset3Params.m": CONSTANT_PAIR.format(*pair)}, ex6_key)
    part = report.part("dataset3Params")
    assert part.status == "failed"
    assert "Keep the search in the function" in part.diagnoses[0].message


def test_supplied_files_replace_the_students(grade_files, ex6_key):
    files = {
        "processEmail.m": TOKENISING_LOOP,
        "vocab.txt": "1\tother\n",
        "porterStemmer.m": "function word = porterStemmer(word)\n  error('replaced');\nend\n",
    }
    assert grade_files(files, ex6_key).part("processEmail").status == "passed"


def test_missing_delimiter_fails(grade_files, ex6_key):
    source = replace_text(TOKENISING_LOOP, ", char(10)", "")
    assert grade_files({"processEmail.m": source}, ex6_key).part("processEmail").status == "failed"


def test_python_may_count_from_one(grade_files, ex6_key):
    source = read_reference("ex6", "python")["ex6.py"]
    source = replace_text(source, "vocabulary.index(stem)", "vocabulary.index(stem) + 1")
    source = replace_text(source, "x[word_indices]", "x[word_indices - 1]")
    assert grade_files({"ex6.py": source}, ex6_key).score == 100
