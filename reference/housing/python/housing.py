import numpy as np


def predict(x, w, b):
    return w * x + b


def compute_cost(x, y, w, b):
    errors = predict(x, w, b) - y
    return errors @ errors / (2 * len(y))


def compute_gradient(x, y, w, b):
    errors = predict(x, w, b) - y
    return errors @ x / len(y), errors.sum() / len(y)


def gradient_descent(x, y, w, b, cost_function, gradient_function, alpha, num_iters):
    J_history = np.zeros(num_iters)
    for step in range(num_iters):
        dj_dw, dj_db = gradient_function(x, y, w, b)
        w, b = w - alpha * dj_dw, b - alpha * dj_db
        J_history[step] = cost_function(x, y, w, b)
    return w, b, J_history
