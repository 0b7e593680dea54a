"""Logistic regression. X is the design matrix: a column of ones, then the features."""

import numpy as np
from cases import draw_models, draw_prediction_cases, draw_regularised_cases, draw_sigmoid_cases
from drawings import applicants, predicted_boundary, trained_boundary

from grader.exercise import Case, Exercise, Lesson, Part
from grader.exercise.figures import Curve

small_model = {"theta": [-1, 0.5, 2], "X": [[1, 1, 0], [1, 2, 0], [1, 0, 1]]}
small_problem = {**small_model, "y": [0, 1, 1]}

exercise = Exercise(
    title="Logistic regression",
    data=["X"],
    parameters=["theta"],
    figures=[
        Curve("sigmoid", "z", case=Case(z=np.linspace(-8, 8, 81))),
        trained_boundary,
        predicted_boundary,
    ],
    aliases={
        "theta": ["initial_theta", "w", "weights", "params", "beta"],
        "lambda_": ["lam", "lamb", "lamda", "lmbda", "lmd", "l", "reg", "reg_param"],
    },
    parts=[
        Part(
            "g = sigmoid(z)",
            points=5,
            task="Return the sigmoid of each entry of z: a number, a vector or a matrix.",
            published=[Case(z=0.0, show="sigmoid(0) = {g:g}"), Case(z=[-1, 0, 2])],
            random=draw_sigmoid_cases,
        ),
        Part(
            "J, grad = costFunction(theta, X, y)",
            points={"J": 30, "grad": 30},
            independent_outputs=True,
            task="Return the mean log loss J, and its gradient with respect to theta.",
            uses=["sigmoid"],
            published=[
                Case(**small_problem),
                Case("On the 100 applicants", theta=[0, 0, 0], **applicants, show="J(0) = {J:.3f}"),
            ],
            random=lambda rng: (Case(**model) for model in draw_models(rng)),
            tolerance=2e-4,  # Accepts a guard such as log(h + 1e-5).
        ),
        Part(
            "p = predict(theta, X)",
            points=5,
            task="Return 1 for each row of X whose probability is at least 0.5, and else 0.",
            uses=["sigmoid"],
            lessons=[
                Lesson(
                    "0.5 counts as 1",
                    "Row 2's probability is exactly 0.5, which the threshold must include.",
                    Case(**small_model),
                    lambda p: p[1] == 1,
                )
            ],
            random=draw_prediction_cases,
        ),
        Part(
            "J, grad = costFunctionReg(theta, X, y, lambda_)",
            points={"J": 15, "grad": 15},
            independent_outputs=True,
            task="Return J and its gradient, with a penalty on each parameter but the intercept.",
            uses=["costFunction", "sigmoid"],
            published=[Case(**small_problem, lambda_=3.0)],
            random=draw_regularised_cases,
            tolerance=2e-4,
        ),
    ],
)
