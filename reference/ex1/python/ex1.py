import numpy as np


def warmUpExercise():
    return np.eye(5)


def plotData(x, y):
    import matplotlib.pyplot as plt

    plt.figure()
    plt.plot(x, y, "rx")
    plt.xlabel("Population of City in 10,000s")
    plt.ylabel("Profit in $10,000s")


def designMatrix(x):
    return np.column_stack([np.ones(len(x)), x])


def computeCost(X, y, theta):
    errors = X @ theta - y
    return errors @ errors / (2 * len(y))


def gradientDescent(X, y, theta, alpha, num_iters):
    J_history = np.zeros(num_iters)
    for step in range(num_iters):
        theta = theta - alpha / len(y) * ((X @ theta - y) @ X)
        J_history[step] = computeCost(X, y, theta)
    return theta, J_history


def featureNormalize(X):
    mu, sigma = X.mean(axis=0), X.std(axis=0, ddof=1)
    return (X - mu) / sigma, mu, sigma


def computeCostMulti(X, y, theta):
    return computeCost(X, y, theta)


def gradientDescentMulti(X, y, theta, alpha, num_iters):
    return gradientDescent(X, y, theta, alpha, num_iters)


def normalEqn(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]
