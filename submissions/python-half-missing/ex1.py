import matplotlib.pyplot as plt
import numpy as np


def warmUpExercise():
    return np.eye(5)


def plotData(x, y):
    plt.plot(x, y, "rx")
    plt.xlabel("Population of City in 10,000s")
    plt.ylabel("Profit in $10,000s")


def computeCost(X, y, theta):
    m = len(y)
    return np.sum((X @ theta - y) ** 2) / m


def gradientDescent(X, y, theta, alpha, num_iters):
    m = len(y)
    J_history = []
    for _ in range(num_iters):
        theta = theta - alpha / m * X.T @ (X @ theta - y)
        J_history.append(computeCost(X, y, theta))
    return theta, J_history
