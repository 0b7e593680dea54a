import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def costFunction(theta, X, y):
    h = sigmoid(X @ theta)
    J = -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))
    return J, X.T @ (h - y) / len(y)


def predict(theta, X):
    return sigmoid(X @ theta) >= 0.5


def costFunctionReg(theta, X, y, lambda_):
    J, grad = costFunction(theta, X, y)
    weights = np.r_[0, theta[1:]]
    return J + lambda_ * (weights @ weights) / (2 * len(y)), grad + lambda_ * weights / len(y)
