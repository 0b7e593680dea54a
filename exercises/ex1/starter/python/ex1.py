import matplotlib.pyplot as plt
import numpy as np


def warmUpExercise():
    """Return the 5x5 identity matrix."""
    A = None
    # Your code goes here.
    return A


def plotData(x, y):
    """Draw y against x as markers with no line, and label both axes."""
    plt.figure()
    # Your code goes here.


def designMatrix(x):
    """Optional. Return a column of ones, with x beside it."""
    X = None
    # Your code goes here.
    return X


def computeCost(X, y, theta):
    """Return half the mean squared error of the predictions that theta makes."""
    J = 0
    # Your code goes here.
    return J


def gradientDescent(X, y, theta, alpha, num_iters):
    """Take num_iters steps downhill. Return theta, and the cost after each step."""
    J_history = np.zeros(num_iters)
    # Your code goes here.
    return theta, J_history


def featureNormalize(X):
    """Optional. Give each column mean 0 and deviation 1, and return what was used."""
    X_norm, mu, sigma = X, None, None
    # Your code goes here.
    return X_norm, mu, sigma


def computeCostMulti(X, y, theta):
    """Optional. The cost, for any number of features."""
    J = 0
    # Your code goes here.
    return J


def gradientDescentMulti(X, y, theta, alpha, num_iters):
    """Optional. Gradient descent, for any number of features."""
    J_history = np.zeros(num_iters)
    # Your code goes here.
    return theta, J_history


def normalEqn(X, y):
    """Optional. Return the theta with the least cost, without any descent."""
    theta = None
    # Your code goes here.
    return theta
