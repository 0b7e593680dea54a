import matplotlib.pyplot as plt
import numpy as np


def warmUpExercise():
    A = []
    return A


def plotData(x, y):
    fig = plt.figure()


def computeCost(X, y, theta):
    m = y.size
    J = 0
    return J


def gradientDescent(X, y, theta, alpha, num_iters):
    m = len(y)
    J_history = []
    for _ in range(num_iters):
        J_history.append(computeCost(X, y, theta))
    return theta, J_history
