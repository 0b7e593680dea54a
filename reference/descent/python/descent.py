import numpy as np


def loss(w, x, z):
    return np.sum((z - w * x) ** 2)


def slope(w, x, z):
    return -2 * np.sum(x * (z - w * x))


def step(w, slope, alpha):
    return w - alpha * slope


def minimize(w, x, z, alpha, threshold, max_steps):
    path = [w]
    while len(path) <= max_steps and loss(w, x, z) >= threshold:
        w = step(w, slope(w, x, z), alpha)
        path.append(w)
    return w, path
